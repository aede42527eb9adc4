#include "Verify/BuildDriver.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/WorkerPool.h"
#include "Verify/CMakeRules.h"
#include "Verify/CommandLines.h"
#include "Verify/Interception.h"
#include "Verify/OutputWatcher.h"
#include "Verify/Planning.h"
#include "Verify/Torch.h"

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

ShimConfig shimConfigFor(const Recipe &recipe, const Expectation &expectation) {
  if (!recipe.retarget)
    return {};
  ShimConfig config{capabilitiesOf(recipe.settings->gpus)};
  for (const Expectation::Planned &target : expectation.targets())
    for (const std::string &source : target.sources) {
      const std::vector<Gpu> *own = recipe.settings->gpusForSource(source);
      config.bySource[source].merge(
          capabilitiesOf(own ? *own : recipe.settings->gpusFor(target.name)));
    }
  std::erase_if(config.bySource,
                [&](const auto &entry) { return entry.second == config.capabilities; });
  return config;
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

bool isPartOfBuild(const NvccCall &call) {
  return call.step != NvccCommand::Step::NoCode && !isCMakeProbe(call.directory) &&
         std::ranges::none_of(call.outputs, [](const std::string &output) {
           return output.starts_with("/dev/null") || isCMakeProbe(output);
         });
}

class BuildDriver {
public:
  BuildDriver(const Recipe &recipe, const Build &plan, const Console &console)
      : recipe_(recipe), plan_(plan), console_(console), expectation_(plan, recipe.retarget),
        interception_(shimConfigFor(recipe, expectation_)), environment_(recipe.environment),
        run_{.buildFolder = recipe.buildFolder, .compiler = recipe.compiler} {
    if (recipe.jobs > 0) {
      const std::string jobs = std::to_string(recipe.jobs);
      environment_["MAX_JOBS"] = environment_["CMAKE_BUILD_PARALLEL_LEVEL"] = jobs;
      if (recipe.kind == Kind::Command)
        environment_["MAKEFLAGS"] += concat(" -j", jobs);
    }
  }

  BuildRun runBuild() {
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
    interception_.takeLinks();
    // CMake knows when flags change, but never sees the rewritten ones, of this run or the last.
    watch(run_.buildFolder);
    Arguments command = {"cmake", "--build", shown(run_.buildFolder)};
    if (!environment_.contains("CMAKE_BUILD_PARALLEL_LEVEL"))
      appendAll(command, Arguments{"--parallel", concat(availableWorkers())});
    run(Stage::Building, command);
    nameCMakeOutputs(run_.buildFolder);
  }

  bool configure() {
    Arguments command = {"cmake", "-S", "."};
    if (!recipe_.preset.empty())
      appendAll(command, Arguments{"--preset", recipe_.preset});
    for (const auto &[name, value] : recipe_.defines)
      command.push_back(concat("-D", name, '=', value));
    if (run_.buildFolder.empty()) {
      run(Stage::Configuring, command);
      if (run_.status != 0)
        return false;
      run_.buildFolder = configuredFolder(run_.log);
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
    Arguments command = {pythonOf(recipe_), std::string(path::filename(recipe_.buildFile)),
                         "build_ext",       "--force",
                         "--build-lib",     shown(libraries),
                         "--build-temp",    shown(run_.buildFolder + "/temp")};
    appendAll(command, recipe_.arguments);
    run(Stage::Building, command);
  }

  void drivePip() {
    Arguments command = {pythonOf(recipe_),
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
    const std::optional<std::string> cmakeFolder = cmakeFolderOf(command);
    for (const Configuration &configuration : plan_.configurations)
      ruleOutputs_.insert(configuration.reading.ruleOutputs.begin(),
                          configuration.reading.ruleOutputs.end());
    for (const std::string &file : ruleOutputs_)
      watcher_.watchFile(file);
    if (path::filename(command.front()) != "nvcc")
      watch(recipe_.directory);
    if (!run_.buildFolder.empty())
      watch(run_.buildFolder);
    if (cmakeFolder && !path::isWithin(recipe_.directory, *cmakeFolder))
      watch(*cmakeFolder);
    run(Stage::Building, command);

    for (const Expectation::Planned &target : expectation_.targets())
      if (!target.output.empty())
        run_.named.push_back({target.name, target.output});
    for (const std::string &file : ruleOutputs_)
      nameRuleOutput(file);
    // A build of some targets says nothing of the others, unless it had nothing else to show.
    const bool buildsAll = buildsDefaultTargets(command);
    if (cmakeFolder && (buildsAll || std::ranges::none_of(run_.calls, &NvccCall::compiles)))
      nameCMakeOutputs(*cmakeFolder);
    else if (buildsAll && path::filename(command.front()) == "ninja")
      nameNinjaOutputs(command);
  }

  void watch(const std::string &folder) {
    watcher_.watch(folder);
    watcher_.outdateStaleFiles(expectation_, recipe_.requiredToolkit);
  }

  /// The folder of the CMake build that the command is known to drive.
  std::optional<std::string> cmakeFolderOf(const Arguments &command) const {
    if (auto folder = cmakeFolderBuiltBy(command, recipe_.directory))
      return folder;
    for (const Configuration &configuration : plan_.configurations)
      if (configuration.invocation.kind == BuildKind::CMake)
        return onlyCMakeFolderOf(path::parent(configuration.invocation.path), recipe_.directory);
    return std::nullopt;
  }

  void nameRuleOutput(const std::string &file) {
    // The rules of a build that compiles no CUDA can only have fetched any that their files hold.
    if (watcher_.isUntouched(file) && !expectation_.targets().empty())
      run_.named.push_back({"", file});
    else
      run_.made.push_back(file);
  }

  void nameCMakeOutputs(const std::string &folder) {
    if (!cmakeFolders_.insert(realPath(folder)).second)
      return;
    const std::optional<std::vector<NamedOutput>> targets = readCMakeTargets(folder);
    if (targets)
      appendAll(run_.named, *targets);
    const auto isScratch = [](const std::string &file) {
      return contains(file, "/CMakeFiles/") || contains(file, "/_deps/");
    };
    for (const DiskFile &file : possibleOutputsUnder(folder)) {
      // A custom command often writes these without declaring them.
      const bool isImage = isOneOf(path::extension(file.path), {".cubin", ".fatbin", ".ptx"});
      if ((!targets || (isImage && watcher_.isUntouched(file.path))) && !isScratch(file.path) &&
          readIfDeviceCode(file.path))
        run_.named.push_back({"", file.path});
    }
    const CMakeRules rules = readCMakeRules(folder, environment_);
    for (const std::string &file : rules.outputs)
      if (!isScratch(file))
        nameRuleOutput(file);
    for (const std::string &command : rules.commands) {
      const Arguments inner = cmakeFoldersIn(command, folder);
      for (const std::string &each : inner)
        nameCMakeOutputs(each);
      if (inner.empty() && mayRunMake(command))
        nameOutputsOfLine(command, folder);
    }
  }

  void nameOutputsOfLine(const std::string &line, const std::string &folder) {
    Recipe inner = recipe_;
    inner.kind = Kind::Command;
    inner.directory = folder;
    inner.arguments = {"sh", "-c", line};
    FileSystem files;
    const Build plan = planRecipe(inner, /*honourCache=*/false, files);
    for (const Configuration &configuration : plan.configurations) {
      for (const Target &target : configuration.reading.targets)
        if (!target.output.empty())
          run_.named.push_back({target.name, target.output});
      appendAll(run_.made, configuration.reading.ruleOutputs);
    }
  }

  void nameNinjaOutputs(const Arguments &command) {
    const Arguments folders = optionValues(command, {"-C"});
    const std::string folder =
        path::resolve(recipe_.directory, folders.empty() ? "." : folders.back());
    for (const std::string &file : ninjaOutputs({command, recipe_.directory, environment_}, folder))
      run_.named.push_back({"", file});
  }

  void collect() {
    run_.written = watcher_.changedFiles();
    for (const NvccCall &call : run_.calls) {
      if (call.succeeded())
        appendAll(run_.made, call.outputs);
      noteLibraryFolders(call.directory, call.arguments);
    }
    for (const LinkCall &link : interception_.takeLinks()) {
      if (isCMakeProbe(link.directory))
        continue;
      if (const std::optional<std::string> output = outputOfLink(link.arguments)) {
        run_.made.push_back(path::resolve(link.directory, *output));
        if (hasFailedToLink(run_.made.back()))
          appendNew(run_.failedLinks, run_.made.back());
      }
      noteLibraryFolders(link.directory, link.arguments);
    }
    if (!run_.calls.empty())
      run_.compiler = {run_.calls.back().compiler,
                       Version::parse(run_.calls.back().version).value_or(Version{})};
  }

  /// A missing file alone does not show it: Make removes intermediates, and a recipe may move one.
  bool hasFailedToLink(const std::string &file) const {
    return ruleOutputs_.contains(file) && !diskFile(file) &&
           (contains(run_.log, "ld returned") || contains(run_.log, "linker command failed"));
  }

  void noteLibraryFolders(const std::string &directory, const Arguments &arguments) {
    for (const std::string &folder : optionValues(arguments, {"-L", "--library-path"}))
      appendNew(run_.libraryFolders, path::resolve(directory, folder));
  }

  void run(Stage stage, const Arguments &arguments) {
    // CMake's trials of the compiler are no part of the record, and matter only to a rewrite.
    const bool intercepts = recipe_.retarget || stage != Stage::Configuring;
    const Command command{arguments, recipe_.directory,
                          intercepts ? interception_.enter(environment_) : environment_};
    run_.commands.push_back(command.display());
    console_.announce(stage == Stage::Building ? "building" : "configuring", run_.commands.back());
    Finished finished = stream(command, console_.output);
    run_.status = finished.status;
    run_.log = std::move(finished.output);
    for (NvccCall &call : interception_.takeCalls())
      if (stage == Stage::Building && isPartOfBuild(call))
        run_.calls.push_back(std::move(call));
  }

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
  OutputWatcher watcher_;
  std::set<std::string> ruleOutputs_;
  /// The real paths of those whose outputs are named.
  std::set<std::string> cmakeFolders_;
  BuildRun run_;
};

} // namespace

BuildRun runBuild(const Recipe &recipe, const Build &plan, const Console &console) {
  return BuildDriver(recipe, plan, console).runBuild();
}

} // namespace cuarch
