#include "Script/Python/Library/Library.h"
#include "Support/Strings.h"

/// The machine that a program is taken to run on: CPython on Linux x86-64.
namespace cuarch::python {
namespace {

constexpr int64_t pythonMajor = 3;
constexpr int64_t pythonMinor = 12;

Value record(Interpreter &py, const std::vector<std::pair<const char *, Value>> &fields) {
  Value tuple = py.tuple();
  for (const auto &[name, value] : fields) {
    py.heap().edit(tuple.object()).items.push_back(value);
    py.store(tuple.object(), name, value);
  }
  return tuple;
}

Value machineDetail(Interpreter &py, std::string_view what) {
  return Text::unknown(
      py.doubt(concat(what, " depends on the build machine"), Doubt::Kind::Incidental));
}

void addResult(Library &library, const char *name, const Value &result) {
  library.function(name, Needs::Anything,
                   [result](Interpreter &, const Arguments &) { return result; });
}

void addSys(Library &library) {
  library.constant("sys.platform", "linux");
  library.constant("sys.byteorder", "little");
  library.constant("sys.maxsize", Value::integer(INT64_MAX));
  library.constant("sys.executable", "/usr/bin/python3");
  library.constant("sys.version", concat(pythonMajor, '.', pythonMinor, ".0 (main)"));
  library.constant("sys.hexversion", Value::integer(pythonMajor << 24 | pythonMinor << 16 | 0xf0));
  library.constant("sys.version_info", [](Interpreter &py) {
    return record(py, {{"major", Value::integer(pythonMajor)},
                       {"minor", Value::integer(pythonMinor)},
                       {"micro", Value::integer(0)},
                       {"releaselevel", "final"},
                       {"serial", Value::integer(0)}});
  });
  for (const char *name : {"sys.prefix", "sys.base_prefix", "sys.exec_prefix", "sys.abiflags"})
    library.constant(name, [name](Interpreter &py) { return machineDetail(py, name); });
  library.constant("sys.argv", [](Interpreter &py) {
    return py.list({py.options().arguments.begin(), py.options().arguments.end()});
  });
  library.constant("sys.path", [](Interpreter &py) {
    return py.list({py.options().importPaths.begin(), py.options().importPaths.end()});
  });
  library.constant("sys.modules", [](Interpreter &py) {
    Value modules = py.dict();
    updateDict(py, modules.object(),
               py.unknown("sys.modules is not modelled", Doubt::Kind::Incidental));
    return modules;
  });
  library.ignored("sys.", "stdout.write stdout.flush stderr.write stderr.flush setrecursionlimit");
}

void addPlatform(Library &library) {
  addResult(library, "platform.system", "Linux");
  addResult(library, "platform.machine", "x86_64");
  addResult(library, "platform.processor", "x86_64");
  addResult(library, "platform.python_implementation", "CPython");
  addResult(library, "platform.python_version", concat(pythonMajor, '.', pythonMinor, ".0"));
  addResult(library, "sysconfig.get_platform", "linux-x86_64");
  addResult(library, "distutils.util.get_platform", "linux-x86_64");
  library.function("platform.platform", Needs::Anything, [](Interpreter &, const Arguments &) {
    return "Linux-6.1.0-x86_64-with-glibc2.36";
  });
  library.function("platform.architecture", Needs::Anything,
                   [](Interpreter &py, const Arguments &) { return py.tuple({"64bit", "ELF"}); });
  auto uname = [](const char *system, const char *node) {
    return [system, node](Interpreter &py, const Arguments &) {
      Value detail = machineDetail(py, "uname");
      return record(py, {{system, "Linux"},
                         {node, detail},
                         {"release", detail},
                         {"version", detail},
                         {"machine", "x86_64"}});
    };
  };
  library.function("platform.uname", Needs::Anything, uname("system", "node"));
  library.function("os.uname", Needs::Anything, uname("sysname", "nodename"));
  library.constant("os.name", "posix");
}

void addIncidentals(Library &library) {
  constexpr std::pair<const char *, const char *> modules[] = {
      {"platform.", "release version node libc_ver mac_ver python_version_tuple"},
      {"os.", "cpu_count sched_getaffinity getpid getuid sysconf stat access"},
      {"os.path.", "getmtime getsize"},
      {"multiprocessing.", "cpu_count"},
      {"sysconfig.", "get_path get_paths get_config_var get_config_vars get_python_version"},
      {"distutils.sysconfig.", "get_python_inc get_python_lib get_config_var get_config_vars"},
      {"site.", "getsitepackages getusersitepackages"},
      {"tempfile.", "mkdtemp gettempdir TemporaryDirectory NamedTemporaryFile"},
      {"time.", "time strftime gmtime localtime"},
      {"datetime.", "datetime.now datetime.utcnow datetime.today date.today"},
      {"hashlib.", "md5 sha1 sha256"},
      {"threading.", "Lock current_thread"},
      {"logging.", "getLogger"}};
  for (auto [module, names] : modules)
    library.unknowns(module, names, Doubt::Kind::Incidental);
  library.ignored("warnings.", "warn filterwarnings simplefilter");
  library.ignored("logging.", "basicConfig debug info warning warn error critical exception");
  library.ignored("time.", "sleep");
  library.ignored("atexit.", "register");
}

} // namespace

bool isStandardModule(std::string_view name) {
  constexpr std::string_view names =
      " __future__ abc argparse array ast asyncio atexit base64 binascii bisect builtins "
      "bz2 codecs collections concurrent configparser contextlib copy csv ctypes dataclasses "
      "datetime "
      "decimal difflib enum errno fcntl filecmp fileinput fnmatch fractions functools gc getopt "
      "getpass glob gzip hashlib heapq http importlib inspect io itertools json locale logging "
      "lzma math mmap multiprocessing numbers operator optparse os pathlib pickle pkgutil platform "
      "pprint queue random re resource runpy select shlex shutil signal site socket ssl stat "
      "statistics string struct subprocess sys sysconfig tarfile tempfile textwrap threading time "
      "timeit tomllib traceback types typing unittest urllib uuid warnings weakref xml zipfile "
      "zlib ";
  return contains(names, concat(' ', name, ' '));
}

void addSystem(Library &library) {
  addSys(library);
  addPlatform(library);
  addIncidentals(library);
}

} // namespace cuarch::python
