#include "Verify/Driving.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/WorkerPool.h"
#include "Verify/Interception.h"
#include "Verify/Tree.h"

namespace cuarch {
namespace {

using Kind = Recipe::Kind;
using Arguments = std::vector<std::string>;

std::set<unsigned> capabilitiesOf(const std::vector<Gpu> &gpus) {
  std::set<unsigned> numbers;
  for (const Gpu &gpu : gpus)
    numbers.insert(gpu.capability.number);
  return numbers;
}

Orders ordersFor(const Recipe &recipe, const Expectation &expectation) {
  if (!recipe.retarget)
    return {};
  Orders orders{capabilitiesOf(recipe.settings->gpus)};
  for (const Expectation::Planned &target : expectation.targets())
    for (const std::string &source : target.sources)
      orders.bySource[source].merge(capabilitiesOf(recipe.settings->gpusFor(target.name)));
  std::erase_if(orders.bySource,
                [&](const auto &entry) { return entry.second == orders.capabilities; });
  return orders;
}

/// The folder that CMake says it configured, which a preset chooses.
std::string configuredFolder(const std::string &output) {
  constexpr std::string_view label = "-- Build files have been written to: ";
  const size_t at = output.rfind(label);
  if (at == std::string::npos)
    throw Error("cannot tell which folder the preset builds in; name one with --build-dir");
  const size_t start = at + label.size();
  return std::string(trim(output.substr(start, output.find('\n', start) - start)));
}

class Driver {
public:
  Driver(const Recipe &recipe, const Build &plan, const Console &console)
      : recipe_(recipe), plan_(plan), console_(console), expectation_(plan, recipe.retarget),
        interception_(ordersFor(recipe, expectation_)), environment_(recipe.environment),
        run_{.buildFolder = recipe.buildFolder, .compiler = recipe.compiler} {
    if (recipe.jobs > 0) {
      const std::string jobs = std::to_string(recipe.jobs);
      environment_["MAX_JOBS"] = environment_["CMAKE_BUILD_PARALLEL_LEVEL"] = jobs;
      if (recipe.kind == Kind::Command)
        environment_["MAKEFLAGS"] += concat(" -j", jobs);
    }
  }

  Run drive() {
    switch (recipe_.kind) {
    case Kind::CMake:
      driveCMake();
      break;
    case Kind::Setuptools:
      driveSetuptools();
      break;
    case Kind::Pip:
      drivePip();
      break;
    case Kind::Make:
      buildInPlace(makeCommand(recipe_));
      break;
    case Kind::Sources:
      compileSources();
      break;
    case Kind::Command:
      buildInPlace(recipe_.arguments);
      break;
    }
    collect();
    return std::move(run_);
  }

private:
  enum class Stage { Configuring, Building };

  void driveCMake() {
    if (!configure())
      return;
    const auto cache = readCMakeCache(run_.buildFolder);
    if (const auto entry = cache.find("CMAKE_CUDA_COMPILER"); entry != cache.end())
      run_.compiler = askCompiler(entry->second.value, environment_);
    interception_.takeCalls();
    // CMake knows when flags change, but never sees the rewritten ones, of this run or the last.
    watch(run_.buildFolder);
    Arguments command = {"cmake", "--build", shown(run_.buildFolder)};
    if (!environment_.contains("CMAKE_BUILD_PARALLEL_LEVEL"))
      appendAll(command, Arguments{"--parallel", concat(availableWorkers())});
    run(Stage::Building, command);
    run_.named = readCMakeTargets(run_.buildFolder).value_or(run_.named);
  }

  bool configure() {
    Arguments command = {"cmake", "-S", "."};
    if (!recipe_.preset.empty())
      appendAll(command, Arguments{"--preset", recipe_.preset});
    for (const auto &[name, value] : recipe_.defines)
      command.push_back(concat("-D", name, '=', value));
    if (run_.buildFolder.empty()) {
      const std::string output = run(Stage::Configuring, command);
      if (run_.status != 0)
        return false;
      run_.buildFolder = configuredFolder(output);
      const bool answered = readCMakeTargets(run_.buildFolder).has_value();
      requestCMakeTargets(run_.buildFolder);
      if (answered)
        return true;
    }
    requestCMakeTargets(run_.buildFolder);
    appendAll(command, Arguments{"-B", shown(run_.buildFolder)});
    run(Stage::Configuring, command);
    return run_.status == 0;
  }

  void driveSetuptools() {
    watch(run_.buildFolder);
    // It must be forced, or it keeps a library that is newer than the sources whatever the flags.
    // Under torch, Ninja still compiles only what changed.
    const std::string libraries = run_.buildFolder + "/lib";
    Arguments command = {python(),       std::string(path::filename(recipe_.buildFile)),
                         "build_ext",    "--force",
                         "--build-lib",  shown(libraries),
                         "--build-temp", shown(run_.buildFolder + "/temp")};
    appendAll(command, recipe_.arguments);
    run(Stage::Building, command);
  }

  void drivePip() {
    Arguments command = {python(),
                         "-m",
                         "pip",
                         "wheel",
                         "--verbose",
                         "--no-deps",
                         "--no-build-isolation",
                         "--wheel-dir",
                         shown(run_.buildFolder),
                         "."};
    for (const std::string &option : recipe_.arguments)
      command.push_back("--config-settings=--build-option=" + option);
    buildInPlace(command);
  }

  void compileSources() {
    for (const std::string &source : recipe_.sources) {
      Arguments command = argumentsForSource(recipe_, source);
      const std::string object = path::resolve(recipe_.directory, command.back());
      makeFolder(path::parent(object));
      command.insert(command.begin(), recipe_.compiler->path);
      run(Stage::Building, command);
      if (run_.status != 0)
        return;
      run_.named.push_back({"", object});
    }
  }

  void buildInPlace(const Arguments &command) {
    if (path::filename(command.front()) != "nvcc")
      watch(recipe_.directory);
    if (!run_.buildFolder.empty())
      watch(run_.buildFolder);
    cmakeFolder_ = cmakeFolderBuiltBy(command, recipe_.directory);
    if (!cmakeFolder_)
      cmakeFolder_ = plannedCMakeFolder();
    if (cmakeFolder_ && !path::isWithin(recipe_.directory, *cmakeFolder_))
      watch(*cmakeFolder_);
    run(Stage::Building, command);
    for (const Expectation::Planned &target : expectation_.targets())
      if (!target.output.empty())
        run_.named.push_back({target.name, target.output});
  }

  void watch(const std::string &folder) {
    tree_.watch(folder);
    if (expectation_.isComplete())
      tree_.outdateStaleFiles(expectation_);
  }

  std::optional<std::string> plannedCMakeFolder() const {
    for (const Configuration &configuration : plan_.configurations)
      if (configuration.invocation.kind == BuildKind::CMake)
        return onlyCMakeFolderOf(path::parent(configuration.invocation.path), recipe_.directory);
    return std::nullopt;
  }

  /// For a CMake build that another command drove, and found up to date.
  void nameOutputsIn(const std::string &folder) {
    if (const auto targets = readCMakeTargets(folder))
      return appendAll(run_.named, *targets);
    for (const DiskFile &file : possibleOutputsUnder(folder))
      if (!contains(file.path, "/CMakeFiles/") && readIfDeviceCode(file.path))
        run_.named.push_back({"", file.path});
  }

  /// For a Make build that was up to date. The plan names only what nvcc writes, so the programs
  /// and libraries are known by holding the planned images, under a name that the Makefiles have.
  void nameMakeOutputs() {
    FileSystem files;
    std::set<std::string> words;
    for (const Configuration &configuration : plan_.configurations)
      for (const std::string &name : configuration.reading.filesRead)
        if (const SourceFile *file = files.read(name);
            file && configuration.invocation.kind == BuildKind::Make)
          for (std::string &word : splitWords(file->text(), " \t\n:=/"))
            words.insert(std::move(word));
    for (const std::string &file : tree_.untouchedFiles())
      if (words.contains(std::string(path::filename(file))) && isAsPlanned(file, expectation_))
        run_.named.push_back({"", file});
  }

  void collect() {
    run_.calls = interception_.takeCalls();
    std::erase_if(run_.calls, [](const NvccCall &call) {
      return call.step == NvccCommand::Step::NoCode || isCMakeProbe(call.directory) ||
             std::ranges::any_of(call.outputs, [](const std::string &output) {
               return output.starts_with("/dev/null") || isCMakeProbe(output);
             });
    });
    if (cmakeFolder_ && std::ranges::none_of(run_.calls, &NvccCall::compiles))
      nameOutputsIn(*cmakeFolder_);
    else if (run_.calls.empty())
      nameMakeOutputs();
    run_.written = tree_.changedFiles();
    for (const NvccCall &call : run_.calls)
      appendAll(run_.written, call.outputs);
    if (!run_.calls.empty())
      run_.compiler = {run_.calls.back().compiler,
                       Version::parse(run_.calls.back().version).value_or(Version{})};
  }

  std::string run(Stage stage, const Arguments &arguments) {
    // CMake's trials of the compiler are no part of the record, and matter only to a rewrite.
    const bool intercepts = recipe_.retarget || stage != Stage::Configuring;
    const Command command{arguments, recipe_.directory,
                          intercepts ? interception_.enter(environment_) : environment_};
    run_.commands.push_back(command.display());
    console_.announce(stage == Stage::Building ? "building" : "configuring", run_.commands.back());
    Finished finished = stream(command, console_.output);
    run_.status = finished.status;
    return std::move(finished.output);
  }

  std::string python() const { return findProgram("python", environment_) ? "python" : "python3"; }

  std::string shown(const std::string &folder) const {
    return path::isWithin(recipe_.directory, folder) ? path::relative(recipe_.directory, folder)
                                                     : folder;
  }

  const Recipe &recipe_;
  const Build &plan_;
  const Console &console_;
  Expectation expectation_;
  Interception interception_;
  Environment environment_;
  Tree tree_;
  /// The folder of the CMake build that the command is known to drive.
  std::optional<std::string> cmakeFolder_;
  Run run_;
};

} // namespace

Run drive(const Recipe &recipe, const Build &plan, const Console &console) {
  return Driver(recipe, plan, console).drive();
}

} // namespace cuarch
