#include "Build/CMake/Configure.h"

#include "Arch/ApiTable.h"
#include "Build/AbsentSources.h"
#include "Build/CMake/Tables.h"
#include "Build/Machine/Probe.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::cmake {
namespace {

const Models &models() {
  static const Models all = [] {
    Models table;
    for (auto add : {addLanguageModels, addPackageModels, addDependencyModels, addFindCudaModels,
                     addProbeModels, addListHelperModels})
      add(table);
    return table;
  }();
  return all;
}

/// A build folder that hides none of the project's own files.
std::string buildFolderFor(const std::string &source, FileSystem &files) {
  std::string usual = path::resolve(source, "build");
  for (const FileSystem::Entry &entry : files.list(usual))
    if (entry.name == "CMakeCache.txt")
      return usual;
  return files.list(usual).empty() ? usual : path::resolve(source, "cmake-build");
}

bool containsAny(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

bool concernsArchs(std::string_view name) {
  const std::string rest = replaceAll(replaceAll(toLower(name), "search", ""), "archiv", "");
  return containsAny(rest, {"arch", "gencode"});
}

bool concernsCuda(std::string_view name) {
  return mentionsAny("cuda words", replaceAll(toLower(name), "search", "")) || concernsArchs(name);
}

bool isIdentifier(std::string_view word) {
  return !word.empty() && !isDigit(word.front()) && std::ranges::all_of(word, isIdentifierChar);
}

void addModule(Configure &configure, const Call &call) {
  List arguments{call[0], "MODULE"};
  for (const Text &argument : call.from(1))
    if (!isListed("module keywords", argument.str()))
      arguments.push_back(argument);
  configure.cmake.invoke(call.forward("add_library", std::move(arguments)));
}

std::optional<size_t> resultIndex(const Call &call) {
  if (isListed("commands with result second", call.name))
    return 1;
  if (isListed("commands with result first", call.name))
    return 0;
  return isListed("commands with result last", call.name) ? std::optional(call.size() - 1)
                                                          : std::nullopt;
}

/// The text of the conditions of the innermost `if`, in lower case.
std::string conditionsAround(const Interpreter &cmake) {
  std::string text;
  if (!cmake.guards().empty() && cmake.guards().back().statement)
    for (const Statement::Arm &arm : cmake.guards().back().statement->arms)
      text += toLower(arm.head.span.text());
  return text;
}

} // namespace

Text gpuAnswer(Span place, std::string_view asker) {
  return unknownText(Doubt::Kind::BuildMachine, place,
                     concat(asker, " asks the build machine's GPU"));
}

Configure::Configure(Invocation given, FileSystem &files, CompilerDefault compilerDefault)
    : invocation(std::move(given)), compilerDefault(compilerDefault),
      cmake(*this, files, invocation.cmake, path::parent(invocation.path),
            buildFolderFor(path::parent(invocation.path), files)) {
  setDefaults("start", cmake.scope());
  cmake.set("CMAKE_VERSION", invocation.cmake.full());
  cmake.set("CMAKE_MAJOR_VERSION", std::to_string(invocation.cmake.major));
  cmake.set("CMAKE_MINOR_VERSION", std::to_string(invocation.cmake.minor));
  cmake.set("CMAKE_PATCH_VERSION", std::to_string(invocation.cmake.patch));
  cmake.set("CMAKE_HOME_DIRECTORY", cmake.directory().source);
  for (auto [table, settings] : {std::pair{&cmake.project.cache, &invocation.defines},
                                 std::pair{&cmake.project.environment, &invocation.environment}})
    for (const auto &[name, text] : *settings)
      cmake.store.set(*table, name.substr(0, name.find(':')),
                      std::make_shared<Value>(Value{
                          .text = text, .fromCaller = true, .lacksType = !contains(name, ":")}));
}

void Configure::runScripts() {
  if (!cmake.configure(invocation.path))
    reading.stop = lastStop_;
}

bool Configure::setDefaults(std::string_view group, Table &table) {
  auto found = Tables::get().variables.find(group);
  if (found == Tables::get().variables.end())
    return false;
  const Version &version = toolkit().version;
  const Tables::Settings facts{{"${ROOT}", std::string(modelledCudaHome)},
                               {"${VERSION}", version.full()},
                               {"${MAJOR}", std::to_string(version.major)},
                               {"${MINOR}", std::to_string(version.minor)},
                               {"${PATCH}", std::to_string(version.patch)}};
  // A platform's own group comes first, and an empty value in it leaves the variable unset.
  Tables::Settings settings;
  const char *suffix = invocation.platform == Platform::Arm64     ? " aarch64"
                       : invocation.platform == Platform::Windows ? " windows"
                                                                  : " x86_64";
  if (auto own = Tables::get().variables.find(concat(group, suffix));
      own != Tables::get().variables.end())
    settings = own->second;
  appendAll(settings, found->second);
  std::set<std::string_view> seen;
  for (const auto &[name, written] : settings) {
    if (!seen.insert(name).second || written.empty())
      continue;
    if (ValueRef old = cmake.find(name); old && !old->mayBeUnset && !old->text.empty())
      continue;
    std::string value = written;
    for (const auto &[placeholder, fact] : facts)
      if (contains(value, placeholder))
        value = replaceAll(value, placeholder, fact);
    cmake.store.set(table, name, makeValue(std::move(value)));
  }
  return true;
}

bool Configure::isFirstTime(const std::string &step) {
  ValueRef taken = cmake.project.globalProperties.find(step);
  cmake.store.set(cmake.project.globalProperties, step, makeValue({}));
  return !taken || taken->mayBeUnset;
}

void Configure::stop(Span place, std::string message) {
  lastStop_ = Stop{place, std::move(message)};
  cmake.leave(Interpreter::Flow::Stop);
}

bool Configure::askForGpu() {
  reading.askedForGpu = true;
  return invocation.gpuVisible;
}

void Configure::addExternalPackage(std::string_view name, Span place) {
  externalPackages.emplace(toLower(name), place);
}

void Configure::addUnreadCudaCode(Span place, std::string reason) {
  if (!unreadCudaCode)
    unreadCudaCode = unknownText(Doubt::Kind::Unknown, place, std::move(reason),
                                 "pass -p with a configured build folder")
                         .doubt();
}

Variables Configure::environment() const {
  Variables variables;
  for (const std::string &name : cmake.project.environment.namesStartingWith(""))
    variables[name] = cmake.project.environment.text(name);
  return variables;
}

void Configure::run(const Call &call) {
  if (auto model = models().find(call.name); model != models().end())
    return model->second(*this, call);
  if (isListed("inert commands", call.name))
    return;
  if (isListed("module commands", call.name))
    return addModule(*this, call);
  std::optional<size_t> result = resultIndex(call);
  if (!result)
    return runUnknown(call);
  if (!call.name.starts_with("check_") || !cmake.find(call.word(*result)))
    cmake.set(call.word(*result),
              unknownText(Doubt::Kind::Incidental, call.place,
                          concat(call.word(*result), " comes from ", call.name, "()"),
                          concat("pass -D ", call.word(*result), "=...")));
}

/// A command from a package or submodule that is not there may set any variable that it is given.
void Configure::runUnknown(const Call &call) {
  const std::string reason = concat(call.name, "() is defined outside the project");
  if (concernsCuda(call.name))
    addUnreadCudaCode(call.place, reason);
  if (concernsArchs(call.name))
    for (const Text &argument : call.arguments)
      if (const std::string &word = argument.str();
          word.ends_with(".cu") || cmake.project.findTarget(word))
        listsSetUnread[word.ends_with(".cu") ? cmake.absolute(word) : word] =
            unknownText(Doubt::Kind::Unknown, call.place, reason,
                        "pass -p with a configured build folder")
                .doubt();
  for (size_t i = 0; i < call.size(); ++i) {
    const std::string &word = call.word(i);
    if (word.ends_with(".cu"))
      return unresolved(call.place, reason + ", so how it compiles its CUDA sources is not known");
    bool isFreeName = !call.sources[i].quoted && isIdentifier(word) && !cmake.find(word) &&
                      !cmake.project.findTarget(word) && contains(word, "_");
    if (isFreeName || word == listVariable) {
      Doubt::Kind kind = concernsCuda(call.name) || concernsCuda(word) ? Doubt::Kind::Unknown
                                                                       : Doubt::Kind::Incidental;
      cmake.set(word, unknownText(kind, call.place, reason));
    }
  }
}

bool Configure::hasCommand(std::string_view name) {
  // These exist only once their package is loaded, and projects test for them to find that out.
  if (name.starts_with("cuda_") || name.starts_with("cpm") || name.starts_with("rapids_"))
    return false;
  return models().contains(name) || isListed("inert commands", name);
}

void Configure::includeAbsent(const Call &call) {
  const Text &name = call[0];
  std::string stem(path::stem(name.display()));
  if (stem.starts_with("Find") && stem != "FindPackageHandleStandardArgs")
    return findPackage(*this, call.forward("find_package", {stem.substr(4)}));
  if (stem == "select_compute_arch")
    return loadFindCuda(*this);
  if (setDefaults("module " + stem, cmake.project.cache) || stem.starts_with("Check") ||
      toLower(stem).starts_with("rapids"))
    return;
  std::string reason = concat(path::filename(name.display()), " is not in the project");
  // A bare name is most likely one of CMake's own modules.
  if (!unreadCode && containsAny(name.str(), {"/", "."}))
    unreadCode = unknownText(Doubt::Kind::Unknown, call.place, reason).doubt();
  if (concernsCuda(stem))
    addUnreadCudaCode(call.place, std::move(reason));
}

void Configure::addAbsentDirectory(const Call &call) {
  if (DoubtRef doubt = call[0].doubt(); doubt && doubt->kind == Doubt::Kind::Unknown)
    unresolved(call.place, "the folder to add is not known: " + doubt->reason);
  addExternalPackage(path::filename(call.word(0)), call.place);
  absentProject = absentProject ? absentProject : call.place;
}

/// Whether the scripts so far only take the variable's value, and never set or test it.
bool Configure::isOnlyExpanded(std::string_view name) {
  for (const std::string &file : cmake.scriptsRead()) {
    const SourceFile &script = *cmake.files.read(file);
    const std::string &text = script.text();
    cmake.charge(text.size() / 1024, {});
    for (size_t at = 1; (at = text.find(name, at)) != Text::npos; at += name.size()) {
      const Command *command = Script::of(script).commandAt(at);
      bool isWhole = !isIdentifierChar(text[at - 1]) && !isIdentifierChar(text[at + name.size()]);
      if (command && isWhole && command->name != "message" &&
          (text[at - 1] != '{' || command->name.ends_with("if")))
        return false;
    }
  }
  return true;
}

std::optional<Text> Configure::unsetVariable(std::string_view name, Span place) {
  if (name == "CMAKE_CUDA_ARCHITECTURES_NATIVE" && cudaEnabledAt)
    return nativeArchitectures(*this, place);
  needsOptionalTorch |= !optionalTorch.empty() && isListed("torch results", name);
  if (absentProject && !name.starts_with("CMAKE_") && !name.starts_with("CUDA_") &&
      isListed("list variables", name) && isOnlyExpanded(name))
    return unknownText(Doubt::Kind::Unknown, absentProject,
                       concat(name, " may come from this project, which is not there"),
                       concat("fetch it, or pass -D ", name, "=..."));
  for (size_t end = 0;
       !externalPackages.empty() && (end = name.find('_', end + 1)) != Text::npos;) {
    auto package = externalPackages.find(toLower(name.substr(0, end)));
    if (package != externalPackages.end() && isListed("package results", name.substr(end + 1)) &&
        !contains(name, "NVCC_FLAGS"))
      return unknownText(Doubt::Kind::Incidental, package->second,
                         concat(name, " comes from a package outside the project"),
                         concat("pass -D ", name, "=..."));
  }
  return std::nullopt;
}

std::optional<Text> Configure::unsetEnvironment(std::string_view name, Span place) {
  if (isListed("machine environment", name))
    return unknownText(Doubt::Kind::Incidental, place, concat(name, " is the build machine's"));
  if (invocation.environmentDoubt)
    return Text::unknown(invocation.environmentDoubt);
  return std::nullopt;
}

Truth Configure::hasTarget(const Text &name) {
  if (!name.isKnown())
    return Truth(name.doubt());
  if (name.str().starts_with("CUDA::")) {
    const ApiEntry *entry = ApiTable::builtin().find(name.str());
    return cmake.find("CUDAToolkit_FOUND") != nullptr &&
           (!entry || presenceIn(*entry, toolkit().version) == Presence::Present);
  }
  std::string lower = toLower(name.str());
  for (const auto &[package, place] : externalPackages)
    if (package != "cuda" && lower.starts_with(package))
      return Truth(unknownText(Doubt::Kind::Incidental, place,
                               concat(name.str(), " may be made outside the project"))
                       .doubt());
  return false;
}

std::optional<Truth> Configure::machineHas(const std::string &path, Span place) {
  const Directory &top = cmake.project.directories.front();
  if (path::isWithin(top.source, path))
    return path::isWithin(top.binary + "/_deps", path) ? std::optional<Truth>(true) : std::nullopt;
  // A project under /opt still reaches the files beside it.
  std::string grandparent = path::parent(path::parent(top.source));
  if (!isListed("machine folders", path.substr(0, path.find('/', 1))) ||
      (std::ranges::count(grandparent, '/') > 1 && path::isWithin(grandparent, path)) ||
      (path::parent(top.source).size() > 4 && path::isWithin(path::parent(top.source), path)))
    return std::nullopt;
  // An Arm machine may or may not be a Jetson.
  if (isListed("foreign files", path) &&
      (invocation.platform != Platform::Arm64 || contains(path, "rocm")))
    return false;
  if (path::isWithin(modelledCudaHome, path))
    return true;
  if (path.starts_with("/dev/nvidia") || path.starts_with("/proc/driver/nvidia"))
    return askForGpu();
  return Truth(unknownText(Doubt::Kind::Incidental, place, concat(path, " is on the build machine"))
                   .doubt());
}

/// The machine is assumed to have every library and submodule, so only a complaint about the
/// toolkit, the architectures or the GPU is believed.
bool Configure::stopsAt(const Call &message) {
  std::string text = joinList(message.from(1), {}).display();
  std::string conditions = conditionsAround(cmake);
  std::string both = replaceAll(conditions + toLower(text), "search", "");
  bool aboutArchs = containsAny(both, {"arch", "gpu", "capabilit", "sm_", "nvidia-smi"});
  bool aboutToolkit = contains(conditions, "version") && containsAny(conditions, {"cuda", "nvcc"});
  bool aboutAbsence = containsAny(conditions, {"exists", "found", "is_directory", "target "});
  bool lacksGpu = aboutArchs && reading.askedForGpu && !invocation.gpuVisible;
  needsOptionalTorch |= !optionalTorch.empty() && contains(both, "torch");
  lastStop_ = Stop{message.place, text, lacksGpu};
  return lacksGpu || (!aboutAbsence && (aboutArchs || aboutToolkit));
}

void Configure::assigned(std::string_view name, const Value &value) {
  bool isEnvironment = name.starts_with("ENV{");
  if (!containsAny(name, {"ARCH", "arch", "Arch", "NVCC_FLAGS"}) &&
      !(isEnvironment ? invocation.environment.contains(name.substr(4, name.size() - 5))
                      : invocation.defines.contains(name)))
    return;
  auto same = std::ranges::find_if(assignments, [&](const Assignment &each) {
    return each.place == value.setAt && each.name == name;
  });
  cmake.charge(assignments.size() / 64 + value.text.size() / bytesPerStep, value.setAt);
  if (same != assignments.end())
    assignments.erase(same);
  assignments.push_back({std::string(name), value.text, value.setAt, &cmake.directory(),
                         cmake.project.targets.size(),
                         &cmake.scope() != &cmake.directory().variables});
}

void Configure::tested(const Call &condition, const Statement::Arm &arm) {
  switches.see(cmake, condition, arm);
  testsList |= condition.has(listVariable);
}

void Configure::created(BuildTarget &target) {
  for (const char *property : {listProperty, "CUDA_RESOLVE_DEVICE_SYMBOLS",
                               "CUDA_SEPARABLE_COMPILATION", "CUDA_STANDARD", "CXX_STANDARD"})
    if (ValueRef value = cmake.find(concat("CMAKE_", property)))
      cmake.store.set(target.properties, property, value);
  if (cudaEnabledAt && contains(target.properties.text("SOURCES").str() + ";", ".cu;"))
    switches.stopLooking();
}

void Configure::globbedNothing(const std::string &pattern, Span place) {
  if (!pattern.ends_with(".cu"))
    return;
  const std::string sources =
      "the sources " + path::relative(cmake.project.directories.front().source, pattern);
  if (generatorAt)
    unresolved(place, sources + " are generated by a script that is not run; configure the "
                                "project once, and check again");
  else if (isInAbsentFolder(pattern, cmake.files))
    unresolved(place, concat(sources, absentSourcesReason));
}

void Configure::settingProperties(const Call &call) {
  auto namesList = [](const Text &word) {
    return word.size() < 32 && contains(word.str(), "CUDA_ARCH");
  };
  auto isSamePlace = [&](const Call &each) { return each.place == call.place; };
  if (std::ranges::any_of(call.arguments, namesList) &&
      std::ranges::none_of(listPropertyCalls, isSamePlace)) {
    listPropertyCalls.push_back(call);
    listPropertyCalls.back().command = nullptr;
  }
}

void Configure::unresolved(Span place, std::string reason) {
  appendNew(reading.unresolved,
            {place ? place.place() : Place{invocation.path, 1, 1, 1, 1}, std::move(reason)});
}

} // namespace cuarch::cmake
