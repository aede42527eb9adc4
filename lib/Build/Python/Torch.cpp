// torch as a build script sees it: a CUDA build for the toolkit being judged.

#include "Arch/Loading.h"
#include "Arch/Spellings.h"
#include "Build/Machine/Probe.h"
#include "Build/Python/ScriptRun.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::python {
namespace {

NativeFunction giving(const Value &result) {
  return [result](Interpreter &, const Arguments &) { return result; };
}

Value installedPath(Interpreter &py, std::string_view tail) {
  return Text::unknown(py.doubt("where torch is installed is not known", Doubt::Kind::Incidental)) +
         concat("/torch", tail);
}

NativeFunction listing(const char *tail) {
  return [tail](Interpreter &py, const Arguments &) { return py.list({installedPath(py, tail)}); };
}

} // namespace

void ScriptRun::defineTorch() {
  const Version &cuda = invocation_.toolkit.version;
  Value version =
      Value::versionString(concat(invocation_.torch.full(), "+cu", cuda.major, cuda.minor));
  Value none = Value::none();
  py_.define("torch.__version__", version);
  py_.define("torch.version",
             py_.instance("types.SimpleNamespace", {{"__version__", version.text()},
                                                    {"cuda", cuda.majorMinor()},
                                                    {"hip", none},
                                                    {"xpu", none},
                                                    {"debug", Value::boolean(false)},
                                                    {"git_version", installedPath(py_, "")}}));
  py_.define("torch.torch_version.TorchVersion", Needs::Known,
             [](Interpreter &py, const Arguments &args) {
               return Value::versionString(toText(py, args[0]));
             });
  py_.define("torch.__file__", installedPath(py_, "/__init__.py"));
  py_.define("torch.__path__", py_.list({installedPath(py_, "")}));
  py_.define("torch.utils.cmake_prefix_path", installedPath(py_, "/share/cmake"));
  py_.define("torch.__config__.parallel_info", Needs::Anything,
             giving("ATen parallel backend: OpenMP\n"));
  py_.define("torch._C._GLIBCXX_USE_CXX11_ABI", Value::boolean(true));
  for (const char *name : {"compiled_with_cxx11_abi", "cuda._is_compiled", "backends.cuda.is_built",
                           "backends.openmp.is_available", "distributed.is_available"})
    py_.define(concat("torch.", name), Needs::Anything, giving(Value::boolean(true)));
  for (const char *name :
       {"cuda.is_initialized", "cuda._is_in_bad_fork", "xpu.is_available", "xpu._is_compiled",
        "backends.mps.is_available", "backends.mps.is_built", "mps.is_available"})
    py_.define(concat("torch.", name), Needs::Anything, giving(Value::boolean(false)));
  py_.define("torch.mps.current_allocated_memory", Needs::Anything,
             [](Interpreter &py, const Arguments &) -> Value {
               py.raise("RuntimeError",
                        "Cannot execute getCurrentAllocatedMemory() without MPS backend.");
             });
  py_.define("torch._C._cuda_getCompiledVersion", Needs::Anything,
             giving(Value::integer(cuda.major * 1000 + cuda.minor * 10)));
  py_.define("importlib.metadata.version", Needs::Known,
             [version](Interpreter &py, const Arguments &args) {
               return args[0].str() == "torch"
                          ? version.text()
                          : py.unknown("which packages are installed is not known",
                                       Doubt::Kind::Incidental);
             });
  // The packages for other accelerators add these to torch.
  py_.define("hasattr", Needs::Known,
             [builtin = py_.lookUp("hasattr")](Interpreter &py, const Arguments &args) {
               bool isForeign = args[0].isSame(py.lookUp("torch")) &&
                                holds(pythonNames("absent-from-torch"), args[1].str());
               return isForeign ? Value::boolean(false) : py.call(builtin, args);
             });
  defineGpuQueries();
  defineCppExtension();
  py_.define("cuarch.gencode_flags", Needs::Known,
             [this](Interpreter &, const Arguments &args) { return coveringFlags(args); });
  py_.alias("cuarch.build_ext", "torch.utils.cpp_extension.BuildExtension");
}

void ScriptRun::defineGpuQueries() {
  auto define = [&](const char *name, const std::function<Value()> &answer) {
    py_.define(concat("torch.cuda.", name), Needs::Anything,
               [answer](Interpreter &, const Arguments &) { return answer(); });
  };
  define("is_available", [this] { return Value::boolean(isGpuVisible()); });
  define("device_count", [this] { return Value::integer(isGpuVisible()); });
  define("current_device", [this] { return askGpu(), Value::integer(0); });
  define("get_device_capability", [this] {
    const std::optional<Arch> &gpu = invocation_.gpu;
    return gpu ? py_.tuple({Value::integer(gpu->major()), Value::integer(gpu->number % 10)})
               : py_.tuple({askGpu(), askGpu()});
  });
  for (const char *name : {"get_device_properties", "get_device_name", "is_bf16_supported"})
    define(name, [this] { return askGpu(); });
  define("get_arch_list", [this] {
    return isGpuVisible() ? py_.unknown("the list is that of the installed torch") : py_.list();
  });
}

void ScriptRun::defineCppExtension() {
  auto name = [](const char *member) { return concat("torch.utils.cpp_extension.", member); };
  std::string home(modelledCudaHome);
  py_.define(name("CUDA_HOME"), home);
  py_.define(name("_find_cuda_home"), Needs::Anything, giving(home));
  for (const char *member : {"ROCM_HOME", "HIP_HOME", "ROCM_VERSION", "SYCL_HOME", "CUDNN_HOME"})
    py_.define(name(member), Value::none());
  for (const char *member : {"IS_HIP_EXTENSION", "IS_MACOS"})
    py_.define(name(member), Value::boolean(false));
  py_.define(name("IS_WINDOWS"), Value::boolean(invocation_.platform == Platform::Windows));
  py_.define(name("IS_LINUX"), Value::boolean(invocation_.platform != Platform::Windows));
  py_.define(name("COMMON_NVCC_FLAGS"),
             py_.list({"-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF_CONVERSIONS__",
                       "-D__CUDA_NO_BFLOAT16_CONVERSIONS__", "-D__CUDA_NO_HALF2_OPERATORS__",
                       "--expt-relaxed-constexpr"}));
  py_.define(name("include_paths"), Needs::Anything, listing("/include"));
  py_.define(name("library_paths"), Needs::Anything, listing("/lib"));
  py_.define(name("is_ninja_available"), Needs::Anything, giving(Value::boolean(true)));
  for (const char *member : {"_get_build_directory", "get_default_build_root"})
    py_.define(name(member), Needs::Anything, giving(installedPath(py_, "_extensions")));
  py_.define(name("_join_cuda_home"), Needs::Anything,
             [home](Interpreter &py, const Arguments &args) {
               return py.call(py.lookUp("os.path.join"), args.withFirst(home));
             });
  py_.define(name("_get_cuda_arch_flags"), Needs::Anything,
             [this](Interpreter &, const Arguments &args) { return torchArchFlags(args); });
  for (auto [member, isInline] : {std::pair("load", false), {"load_inline", true}})
    py_.define(
        name(member), Needs::Anything,
        [this, isInline](Interpreter &, const Arguments &args) { return load(args, isInline); });
  defineNinjaHelpers();
  // Scripts patch this module, so it must be there before any path forks.
  py_.lookUp("torch.utils.cpp_extension");
}

Value ScriptRun::load(const Arguments &args, bool isInline) {
  loadsReached_.push_back(py_.place());
  // The position of `extra_cflags`; the other lists follow it.
  size_t first = isInline ? 5 : 2;
  TorchExtension extension = {.name = toText(py_, args.get(0, "name")),
                              .place = py_.place(),
                              .nvccFlags = listed(py_, args.get(first + 1, "extra_cuda_cflags")),
                              .hostFlags = listed(py_, args.get(first, "extra_cflags")),
                              .isLoaded = true};
  if (isInline)
    extension.hasInlineSource = !truthOf(py_, args.get(2, "cuda_sources")).isFalse();
  else
    extension.sources = listed(py_, args.get(1, "sources"));
  for (const Value &folder : listed(py_, args.get(first + 4, "extra_include_paths")))
    extension.sharedFlags.push_back("-I" + toText(py_, folder));
  addExtension(extension);
  return py_.unknown("the extension is not built", Doubt::Kind::Incidental);
}

Value ScriptRun::torchArchFlags(const Arguments &args) {
  ArchRequest request =
      listedImages(toArguments(listed(py_, args.get(0, "cflags")), false), py_.place());
  if (!request.refusals.empty()) {
    appendAll(reading_.refusals, request.refusals);
    py_.raise("ValueError", request.refusals.front().message);
  }
  if (request.status == ArchRequest::Status::BuildMachine && !isGpuVisible())
    py_.raise("IndexError", "list index out of range");
  std::map<std::string, Text> sorted;
  for (const RequestedImage &each : request.requested) {
    Text number(each.image.arch.name(), each.place());
    Text flag = "-gencode=arch=compute_" + number +
                (each.image.kind == Image::Kind::Ptx ? ",code=compute_" : ",code=sm_") + number;
    sorted.emplace(flag.str(), flag);
  }
  Values flags;
  for (const auto &entry : sorted)
    flags.emplace_back(entry.second);
  if (request.doubt)
    flags.push_back(Value::unknown(request.doubt).perhaps(request.doubt));
  return py_.list(std::move(flags));
}

Value ScriptRun::coveringFlags(const Arguments &args) {
  const Catalog &catalog = Catalog::builtin();
  Value given = args.get(0, "gpus");
  if (given.isText())
    given = callMethod(py_, given, "split", {","});
  if (DoubtRef doubt = deepDoubt(given))
    return Value::unknown(doubt);
  std::vector<Gpu> gpus;
  for (const Value &name : listed(py_, given)) {
    std::optional<Gpu> gpu = catalog.findGpu(trim(toText(py_, name).str()));
    if (!gpu)
      return py_.unknown(concat(toText(py_, name).str(), " is not a GPU that cuarch knows"));
    gpus.push_back(*gpu);
  }
  if (gpus.empty())
    return py_.unknown("gencode_flags() takes its GPUs from .cuarch.yaml as the build runs");
  std::optional<Version> version = Version::parse(args.keyword("cuda").str());
  Toolkit toolkit =
      (version ? catalog.toolkit(*version) : std::nullopt).value_or(invocation_.toolkit);
  Values flags;
  for (const std::string &flag : writeNvccFlags(smallestCover(gpus, toolkit)))
    flags.emplace_back(Text(flag, py_.place()));
  return py_.list(std::move(flags));
}

} // namespace cuarch::python
