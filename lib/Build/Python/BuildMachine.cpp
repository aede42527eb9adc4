// What a script finds when it looks at the build machine, and the builds that it starts there.

#include "Build/AbsentSources.h"
#include "Build/Machine/Probe.h"
#include "Build/NvccCommand.h"
#include "Build/Python/ScriptRun.h"
#include "Build/Shell/BuildCommands.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/RulesTable.h"
#include "Support/Strings.h"

#include <utility>

namespace cuarch::python {
namespace {

/// Answers a command as any script's would be, and keeps the compilations and builds in it.
class CommandWatcher : public scripts::Machine {
public:
  using Machine::Machine;

  std::optional<shell::Status> run(const shell::Call &call, shell::Shell &shell) override {
    if (std::optional<shell::Status> answered = Machine::run(call, shell))
      return answered;
    if (scripts::isNvcc(call))
      return compile(call, shell), shell::Status{};
    std::optional<scripts::BuildCommand> build = scripts::readBuildCommand(call, shell);
    // With no arguments a Dockerfile is built as it stands, and it is read so anyway.
    if (!build ||
        (build->invocation.kind == BuildKind::Dockerfile && build->invocation.defines.empty()))
      return std::nullopt;
    if (!build->invocation.path.empty())
      children.push_back({.invocation = std::move(build->invocation)});
    else if (build->invocation.kind == BuildKind::CMake)
      lostCMakeProject = true;
    for (Invocation &other : build->others)
      children.push_back({.invocation = std::move(other)});
    return shell::Status{};
  }

  std::vector<Target> targets;
  std::vector<ChildBuild> children;
  bool lostCMakeProject = false;

private:
  void compile(const shell::Call &call, shell::Shell &shell) {
    std::string directory = shell.resolve(".").value_or(invocation().directory);
    NvccCommand command =
        readNvccCommand(call.from(1).arguments, directory, shell.state().environment(),
                        invocation().toolkit, files());
    if (!command.cudaSources.empty() && command.step != NvccCommand::Step::NoCode)
      targets.push_back(command.target(call.place, directory));
  }
};

} // namespace

std::vector<std::string> pythonNames(std::string_view list) {
  static const RulesTable table = RulesTable::read("python.yaml");
  return table[list].texts();
}

std::optional<bool> ScriptRun::isInstalled(std::string_view package) {
  if (holds(pythonNames("installed"), package))
    return true;
  if (holds(pythonNames("absent"), package))
    return false;
  return std::nullopt;
}

CommandResult ScriptRun::runCommand(Interpreter &, const Command &command) {
  Invocation context = invocation_;
  context.directory = command.directory;
  context.environment = command.environment;
  context.environmentDoubt = graver(context.environmentDoubt, dotenvDoubt_);
  CommandWatcher watcher(context, files_);
  script::Budget budget;
  shell::Shell shell(watcher, budget, watcher.initialState());
  Span place = py_.place();
  shell::Status status;
  try {
    status = command.shell ? shell.evaluate(command.words.front().placedAt(place))
                           : shell.call({command.words, place});
  } catch (const script::EvaluationError &error) {
    return {.output = Text::unknown(py_.doubt(error.reason))};
  }
  reading_.askedForGpu = reading_.askedForGpu || watcher.askedForGpu();
  // A file in a temporary folder, compiled with no list, only tries the compiler.
  std::erase_if(watcher.targets, [](const Target &target) {
    return target.request.isDefault() && target.name.starts_with("?/");
  });
  for (Target &target : watcher.targets)
    addCompilation(std::move(target));
  for (ChildBuild &child : watcher.children) {
    child.invocation.place = place;
    if (child.invocation.path != invocation_.path)
      reading_.children.push_back(std::move(child));
  }
  if (watcher.lostCMakeProject)
    noteUnresolved(place, "the CMake project that this configures was not found");
  using Status = CommandResult::Status;
  return {status.doubt                                    ? Status::Unknown
          : status.code == 0                              ? Status::Succeeds
          : status.code == shell::Status::commandNotFound ? Status::NotFound
                                                          : Status::Fails,
          shell.state().output.placedAt(place)};
}

void ScriptRun::globbedNothing(Interpreter &, const std::string &pattern) {
  if (pattern.ends_with(".cu") && isInAbsentFolder(pattern, files_))
    noteUnresolved(py_.place(),
                   concat("the sources ", path::relative(path::parent(invocation_.path), pattern),
                          absentSourcesReason));
}

/// A target that may not be built at all is judged as if it were, unless it would then fail the
/// build, or is one of two ways to build the same thing.
void ScriptRun::doubtIfDecisive(Target &target, const DoubtRef &doubt) {
  auto forget = [&](ArchRequest &request) {
    DoubtRef own = request.doubt;
    request = {};
    request.addDoubt(graver(own, doubt));
  };
  ImageSet images = target.request.images();
  bool isDecisive =
      !target.request.refusals.empty() || std::ranges::any_of(images, [&](Image image) {
        return !invocation_.toolkit.supports(image.arch);
      });
  isDecisive = isDecisive && py_.pathDoubt()->kind != Doubt::Kind::Incidental;
  for (Target &earlier : reading_.targets) {
    if (earlier.name == target.name && earlier.request.images() != images &&
        (earlier.sources.empty() ||
         holds(target.sources, earlier.sources[0].path, &Source::path))) {
      forget(earlier.request);
      isDecisive = true;
    }
  }
  if (isDecisive)
    forget(target.request);
}

/// The commands that build one extension make one target.
void ScriptRun::addCompilation(Target target) {
  if (const Object *extension = currentExtension_.object()) {
    target.name = toText(py_, extension->attribute("name")).display();
    target.listUse = std::exchange(target.place, extension->origin);
    target.output.clear();
  }
  if (DoubtRef doubt = py_.pathDoubt()) {
    target.dependsOnGpu = doubt->kind == Doubt::Kind::BuildMachine;
    doubtIfDecisive(target, significant(doubt));
    for (Source &source : target.sources)
      source.presenceDoubt = doubt;
  }
  for (Target &earlier : reading_.targets) {
    if (earlier.name == target.name && earlier.place == target.place &&
        earlier.request.status == target.request.status &&
        earlier.request.images() == target.request.images()) {
      for (const Source &source : target.sources)
        if (!holds(earlier.sources, source.path, &Source::path))
          earlier.sources.push_back(source);
      return;
    }
  }
  reading_.targets.push_back(std::move(target));
}

Value ScriptRun::findProgram(Interpreter &py, const std::string &name) {
  std::optional<std::string> found = machine_.which(path::filename(name));
  if (!found)
    return py.heap().merge(concat("/usr/bin/", name), Value::none(),
                           Host::findProgram(py, name).doubt());
  return found->empty() ? Value::none() : *found;
}

Value ScriptRun::pathExists(Interpreter &py, const std::string &path) {
  auto inDoubt = [&](std::string_view why) {
    return toValue(Truth{py.doubt(concat(path::filename(path), why), Doubt::Kind::Incidental)});
  };
  if (path::isWithin(py.options().root, path)) {
    foundFileAbsent_ = true;
    return doubtsAbsence_ ? inDoubt(" is not in the project") : Value::boolean(false);
  }
  // A toolkit has version.json, where the oldest had version.txt.
  if (path::parent(path) == modelledCudaHome && path::stem(path) == "version")
    return Value::boolean(path.ends_with(".json"));
  shell::Location location = machine_.locate(path);
  return location.isKnown ? Value::boolean(location.kind != FileSystem::Kind::Missing)
                          : inDoubt(" may or may not be on the build machine");
}

std::optional<Text> ScriptRun::readOutsideFile(Interpreter &, const std::string &path) {
  const Version &version = invocation_.toolkit.version;
  unsigned number = version.major * 1000 + version.minor * 10;
  if (path == concat(modelledCudaHome, "/include/cuda.h"))
    return concat("#define CUDA_VERSION ", number, "\n");
  if (path == concat(modelledCudaHome, "/include/cuda_runtime_api.h"))
    return concat("#define CUDART_VERSION  ", number, "\n");
  if (path == concat(modelledCudaHome, "/version.json"))
    return concat(R"({"cuda": {"version": ")", version.withoutPatch().full(), "\"}}");
  return std::nullopt;
}

bool ScriptRun::isGpuVisible() {
  reading_.askedForGpu = true;
  return invocation_.gpuVisible;
}

Value ScriptRun::askGpu() {
  if (!isGpuVisible())
    py_.raise("RuntimeError", "Found no NVIDIA driver on your system");
  return py_.unknown("the script asks the build machine's GPU", Doubt::Kind::BuildMachine);
}

Value ScriptRun::callExternal(Interpreter &, const std::string &name, const Arguments &) {
  for (const std::string &package : pythonNames("gpu-queries"))
    if (name.starts_with(package + "."))
      return askGpu();
  return {};
}

/// Replaces the answers of the standard library, which are those of Linux on x86-64.
void ScriptRun::definePlatform() {
  if (invocation_.platform == Platform::X64)
    return;
  bool isWindows = invocation_.platform == Platform::Windows;
  const char *system = isWindows ? "Windows" : "Linux";
  const char *machine = isWindows ? "AMD64" : "aarch64";
  for (auto [name, answer] :
       {std::pair{"platform.system", system},
        {"platform.machine", machine},
        {"platform.processor", machine},
        {"sysconfig.get_platform", isWindows ? "win-amd64" : "linux-aarch64"}})
    py_.define(name, Needs::Anything,
               [answer](Interpreter &, const Arguments &) { return Value(answer); });
  for (const char *name : {"platform.uname", "os.uname"})
    py_.define(name, Needs::Anything, [=](Interpreter &py, const Arguments &) {
      Value detail = py.unknown("uname depends on the build machine", Doubt::Kind::Incidental);
      Value fields = py.tuple({system, detail, detail, detail, machine});
      for (auto [field, value] :
           {std::pair{"system", system}, {"sysname", system}, {"machine", machine}})
        py.store(fields.object(), field, value);
      return fields;
    });
  if (isWindows) {
    py_.define("sys.platform", "win32");
    py_.define("os.name", "nt");
  }
}

/// ctypes, as far as a script uses it to ask the driver about the GPU.
void ScriptRun::defineDriver() {
  for (const char *type : {"c_int", "c_uint", "c_size_t", "c_char_p", "c_void_p"})
    py_.define(
        concat("ctypes.", type), Needs::Anything, [](Interpreter &py, const Arguments &args) {
          return py.instance("ctypes._Cell", {{"value", args[0] ? args[0] : Value::integer(0)}});
        });
  for (const char *name : {"ctypes.byref", "ctypes.pointer"})
    py_.define(name, Needs::Anything, [](Interpreter &, const Arguments &args) { return args[0]; });
  for (const char *name : {"ctypes.CDLL", "ctypes.cdll.LoadLibrary"})
    py_.define(name, Needs::Known, [this](Interpreter &py, const Arguments &args) {
      std::string library = toText(py, args[0]).str();
      bool isDriver = scripts::mentionsAny(library, {"libcuda.so", "libnvidia-ml.so"});
      if (library.ends_with(".dll") || library.ends_with(".dylib") || (isDriver && !isGpuVisible()))
        py.raise("OSError", library + ": cannot open shared object file");
      return py.instance("ctypes._Library", {{"_isDriver", Value::boolean(isDriver)}});
    });
  py_.define("ctypes._Library.__getattr__", Needs::Anything,
             [this](Interpreter &py, const Arguments &args) {
               bool isDriver = getAttribute(py, args[0], "_isDriver").asInteger();
               return py.function(Needs::Anything, [this, isDriver](Interpreter &py,
                                                                    const Arguments &args) {
                 Value answer =
                     isDriver ? askGpu() : py.unknown("it comes from a library that is not run");
                 for (const Value &argument : args.positional)
                   if (isInstanceOf(argument, "ctypes._Cell"))
                     py.store(argument.object(), "value", answer);
                 return isDriver ? Value::integer(0) : answer;
               });
             });
}

} // namespace cuarch::python
