#include "Build/Planner.h"

#include "Build/Audience.h"
#include "Build/DeviceLinks.h"
#include "Build/Machine/CondaPins.h"
#include "Build/Machine/Machine.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <deque>

namespace cuarch {
namespace {

constexpr unsigned maxChildDepth = 4;
constexpr size_t maxSwitchTrials = 24;
/// Once the likeliest switch has turned CUDA on and been refused, others seldom help.
constexpr size_t maxTrialsAfterRefusal = 6;
constexpr size_t maxSwitchesAtOnce = 3;

using Configurations = std::vector<Configuration>;

Reading read(const Invocation &invocation, FileSystem &files) {
  return buildSystem(invocation.kind).read(invocation, files);
}

/// A build's own path to nvcc outranks the toolkit that was merely found or assumed.
bool adoptOwnToolkit(Configuration &configuration) {
  bool isGuess = configuration.toolkitOrigin == ToolkitOrigin::NvccOnPath ||
                 configuration.toolkitOrigin == ToolkitOrigin::Assumed;
  if (!isGuess || !configuration.reading.ownToolkit)
    return false;
  const auto &[version, place] = *configuration.reading.ownToolkit;
  std::optional<Toolkit> own = Catalog::builtin().toolkit(version);
  if (!own)
    return false;
  configuration.toolkitOrigin = ToolkitOrigin::Pinned;
  configuration.toolkitPin = place;
  if (own->name() == configuration.toolkit().name())
    return false;
  configuration.invocation.toolkit = *own;
  return true;
}

void turnOn(const Switch &setting, Invocation &invocation) {
  if (setting.kind == Switch::Kind::Argument)
    invocation.arguments.emplace_back(setting.name);
  else if (setting.kind == Switch::Kind::Define)
    invocation.defines[setting.name] = setting.value;
  else
    invocation.environment[setting.name] = setting.value;
}

bool isGiven(const Switch &setting, const Invocation &invocation) {
  if (setting.kind == Switch::Kind::Argument)
    return holds(invocation.arguments, setting.name, &Text::str);
  return (setting.kind == Switch::Kind::Define ? invocation.defines : invocation.environment)
      .contains(setting.name);
}

bool hasTargets(const Configurations &configurations) {
  return std::ranges::any_of(configurations, [](const Configuration &configuration) {
    return !configuration.reading.targets.empty();
  });
}

bool hasUnknownList(const Target &target) {
  return target.request.status == ArchRequest::Status::Unknown;
}

bool stops(const Configurations &configurations) {
  return std::ranges::any_of(
      configurations, [](const Configuration &each) { return each.reading.stop.has_value(); });
}

/// Equal for two configurations that would read alike: a matrix repeats most of its rows.
std::string identityOf(const Configuration &configuration) {
  const Invocation &invocation = configuration.invocation;
  std::string key = concat(static_cast<int>(invocation.kind), invocation.path, '\n',
                           invocation.directory, '\n', invocation.preset, '\n',
                           invocation.toolkit.version.full(), '\n', invocation.torch.full(), '\n',
                           configuration.noGpuBecause, '\n', configuration.isFullyEvaluated ? 1 : 0,
                           static_cast<int>(invocation.platform), invocation.place.begin);
  auto add = [&](const Text &text) { key += concat('\n', text.str(), '@', text.origin().begin); };
  for (const Variables *variables : {&invocation.defines, &invocation.environment}) {
    for (const auto &[name, value] : *variables) {
      key += name;
      add(value);
    }
  }
  std::ranges::for_each(invocation.arguments, add);
  return key;
}

/// Where a condition stands around all of a build's CUDA, whoever asks about that takes it to hold.
/// What the build machine's GPU decides is judged for each declared one.
void settlePresence(Reading &reading) {
  const bool isAnyCertain = std::ranges::any_of(reading.targets, [](const Target &target) {
    return !target.sources.empty() && !target.presenceDoubt();
  });
  for (Target &target : reading.targets)
    for (Source &source : target.sources)
      if (source.presenceDoubt &&
          (!isAnyCertain || source.presenceDoubt->kind == Doubt::Kind::BuildMachine))
        source.presenceDoubt = nullptr;
}

class Planner {
public:
  Planner(Build &build, FileSystem &files) : build_(build), files_(files) {}

  void plan(const Toolkit &toolkit, Span pin = {}) {
    Configurations all;
    for (Platform platform : platformsOf(*build_.settings)) {
      size_t earlier = all.size();
      for (Configuration &each : planOn(toolkit, pin, platform)) {
        auto twin =
            std::find_if(all.begin(), all.begin() + earlier,
                         [&](const Configuration &other) { return compileAlike(each, other); });
        Platform own = each.invocation.platform;
        (twin == all.begin() + earlier ? all.emplace_back(std::move(each)) : *twin)
            .platforms.insert(own);
      }
    }
    for (Configuration &each : all)
      keep(std::move(each));
  }

  bool presetsNameArchs(const Toolkit &toolkit) {
    Invocation presets = startingPoint(toolkit).invocation;
    presets.kind = BuildKind::Presets;
    presets.path = path::resolve(presets.directory, "CMakePresets.json");
    return files_.isFile(presets.path) &&
           std::ranges::any_of(read(presets, files_).children, [](const ChildBuild &child) {
             return child.invocation.defines.contains("CMAKE_CUDA_ARCHITECTURES") ||
                    child.invocation.environment.contains("CUDAARCHS");
           });
  }

private:
  Configurations planOn(const Toolkit &toolkit, Span pin, Platform platform) {
    Configuration start = startingPoint(toolkit);
    start.invocation.platform = platform;
    if (pin) {
      start.toolkitOrigin = ToolkitOrigin::Pinned;
      start.toolkitPin = pin;
    }
    Configurations configurations = readWithAndWithoutGpu(start, 0);
    if (!start.via.empty())
      return configurations;
    if (!hasTargets(configurations))
      if (Configurations switched = searchSwitches(start, configurations); !switched.empty())
        configurations = std::move(switched);
    suggestRemedy(start, configurations);
    return configurations;
  }

  /// Gives each unknown list that has no remedy the usual setting that is seen to settle it, if
  /// any.
  void suggestRemedy(Configuration start, Configurations &configurations) {
    std::vector<ArchRequest *> unknown;
    for (Configuration &each : configurations)
      for (Target &target : each.reading.targets)
        if (hasUnknownList(target) && target.request.doubt->remedy.empty())
          unknown.push_back(&target.request);
    if (unknown.empty() || !isOneOf(path::filename(start.invocation.path),
                                    {"CMakeLists.txt", "setup.py", "pyproject.toml"}))
      return;
    for (const Switch &each : configurations.front().with)
      turnOn(each, start.invocation);
    for (const Switch &list : {Switch{Switch::Kind::Define, "CMAKE_CUDA_ARCHITECTURES", "80"},
                               Switch{Switch::Kind::Environment, "TORCH_CUDA_ARCH_LIST", "8.0"}}) {
      Configuration trial = start;
      turnOn(list, trial.invocation);
      Configurations found =
          isGiven(list, start.invocation) ? Configurations() : readWithAndWithoutGpu(trial, 0);
      if (!hasTargets(found) || std::ranges::any_of(found, [](const Configuration &each) {
            return std::ranges::any_of(each.reading.targets, hasUnknownList);
          }))
        continue;
      for (ArchRequest *request : unknown) {
        auto doubt = std::make_shared<Doubt>(*request->doubt);
        doubt->remedy = concat("pass ", list.kind == Switch::Kind::Define ? "-D " : "--env ",
                               list.name, "=...");
        request->doubt = doubt;
      }
      return;
    }
  }

  Configuration startingPoint(const Toolkit &toolkit) const {
    const BuildRoot &root = build_.root;
    const Settings &settings = *build_.settings;
    Configuration start{.toolkitOrigin = settings.toolkitOrigin};
    start.invocation = {.kind = root.kind,
                        .path = root.path,
                        .directory =
                            root.directory.empty() ? path::parent(root.path) : root.directory,
                        .arguments = {root.arguments.begin(), root.arguments.end()},
                        .toolkit = toolkit,
                        .cmake = settings.cmake,
                        .torch = settings.torch};
    if (startsOtherBuilds(root.kind) || root.kind == BuildKind::StandaloneList) {
      start.via = root.path;
    } else {
      start.invocation.defines = settings.defines;
      start.invocation.environment = settings.environment;
    }
    return start;
  }

  /// With a GPU and, if the build asks, without; each followed by the builds that it starts.
  Configurations readWithAndWithoutGpu(const Configuration &start, unsigned depth) {
    Configurations configurations;
    for (bool gpuVisible : {true, false}) {
      if (gpuVisible && !start.noGpuBecause.empty())
        continue;
      Configuration configuration = start;
      configuration.invocation.gpuVisible = gpuVisible;
      configuration.reading = read(configuration.invocation, files_);
      if (adoptOwnToolkit(configuration))
        configuration.reading = read(configuration.invocation, files_);
      bool asked = configuration.reading.askedForGpu;
      if (configuration.reading.stop) {
        configuration.reading.targets.clear();
        configuration.reading.children.clear();
      }
      // A list that cuarch made up, to reach a branch of a script, says nothing of the project.
      std::erase_if(configuration.reading.targets,
                    [](const Target &target) { return target.request.isAssumed(); });
      settlePresence(configuration.reading);
      Configurations started;
      // A setup.py may configure one project again for each of its extensions.
      std::set<std::string> seen;
      for (const ChildBuild &child : configuration.reading.children)
        if (!start.via.empty() || seen.insert(identityOf({child.invocation})).second)
          std::ranges::move(follow(configuration, child, depth), std::back_inserter(started));
      if (holds(configuration.reading.children, BuildKind::Nvcc,
                [](const ChildBuild &child) { return child.invocation.kind; }))
        joinDeviceLinks(started, files_);
      configurations.push_back(std::move(configuration));
      std::ranges::move(started, std::back_inserter(configurations));
      if (!asked)
        break;
    }
    // Where only one of the readings with and without a GPU stops, the other is the real build.
    if (hasTargets(configurations) && !startsOtherBuilds(start.invocation.kind))
      std::erase_if(configurations, [&](const Configuration &configuration) {
        return configuration.reading.stop && configuration.invocation.path == start.invocation.path;
      });
    return configurations;
  }

  Configurations follow(const Configuration &parent, const ChildBuild &started, unsigned depth) {
    if (depth >= maxChildDepth) {
      build_.unresolved.push_back(
          {started.invocation.place.place(),
           concat("builds start builds more than ", maxChildDepth, " deep")});
      return {};
    }
    Configuration child{
        .invocation = started.invocation,
        .toolkitOrigin = started.toolkitPin ? ToolkitOrigin::Pinned : parent.toolkitOrigin,
        .toolkitPin = started.toolkitPin ? started.toolkitPin : parent.toolkitPin,
        .via = parent.via,
        .label = started.label.empty() ? parent.label : started.label,
        .noGpuBecause = started.noGpuBecause.empty() ? parent.noGpuBecause : started.noGpuBecause,
        .isFullyEvaluated = parent.isFullyEvaluated && started.isFullyEvaluated,
        .with = parent.with};
    Invocation &invocation = child.invocation;
    invocation.platform = started.platform.value_or(parent.invocation.platform);
    child.toolkitAssumption = started.toolkitPin || !started.toolkitAssumption.empty()
                                  ? started.toolkitAssumption
                                  : parent.toolkitAssumption;
    if (!started.toolkitPin)
      invocation.toolkit = parent.toolkit();
    if (invocation.cmake == Version{})
      invocation.cmake = parent.invocation.cmake;
    if (invocation.torch == Version{})
      invocation.torch = parent.invocation.torch;
    if (!startsOtherBuilds(parent.invocation.kind)) {
      invocation.torchPin = parent.invocation.torchPin;
      invocation.systemPin = parent.invocation.systemPin;
    }
    if (!child.via.empty()) {
      // Findings about the machine belong at the outermost command.
      if (parent.invocation.place && !startsOtherBuilds(parent.invocation.kind) &&
          invocation.kind != BuildKind::StandaloneList)
        invocation.place = parent.invocation.place;
      if (!started_.insert(identityOf(child)).second)
        return {};
    } else if (invocation.kind == BuildKind::CMake && parent.invocation.kind != BuildKind::CMake) {
      // A wrapper hands on the caller's -D.
      for (const auto &[name, value] : parent.invocation.defines)
        invocation.defines[name] = value;
    }
    return readWithAndWithoutGpu(child, depth + 1);
  }

  /// The fewest switches that give a CUDA target, breadth first. Where none do, and the likeliest
  /// makes the build refuse its toolkit, that refusal.
  Configurations searchSwitches(const Configuration &start, const Configurations &plain) {
    std::deque<std::vector<Switch>> queue;
    if (!lastSwitches_.empty())
      queue.push_back(lastSwitches_);
    std::vector<Switch> first = switchesOf(plain);
    for (const Switch &each : first)
      queue.push_back({each});
    if (queue.size() > maxSwitchTrials / 2)
      queue.resize(maxSwitchTrials / 2);
    Configurations refused;
    for (size_t trial = 0;
         trial < (refused.empty() ? maxSwitchTrials : maxTrialsAfterRefusal) && !queue.empty();
         ++trial, queue.pop_front()) {
      Configuration switched = start;
      switched.with = queue.front();
      for (const Switch &each : switched.with)
        turnOn(each, switched.invocation);
      Configurations configurations = readWithAndWithoutGpu(switched, 0);
      if (hasTargets(configurations)) {
        lastSwitches_ = switched.with;
        return configurations;
      }
      if (!first.empty() && switched.with == std::vector{first[0]} && stops(configurations) &&
          !stops(plain) && scripts::isCudaSetting(first[0].name + first[0].value))
        refused = configurations;
      // A switch that is tested only once this one is on is the likelier next step.
      std::vector<Switch> next = switchesOf(configurations);
      std::ranges::stable_partition(next, [&](const Switch &each) { return !holds(first, each); });
      next.resize(switched.with.size() < maxSwitchesAtOnce ? std::min<size_t>(next.size(), 3) : 0);
      for (const Switch &each : next) {
        queue.push_back(switched.with);
        queue.back().push_back(each);
      }
    }
    return refused;
  }

  static std::vector<Switch> switchesOf(const Configurations &configurations) {
    std::vector<Switch> switches;
    for (const Configuration &configuration : configurations)
      for (const Switch &each : configuration.reading.switches)
        if (!isGiven(each, configurations.front().invocation))
          appendNew(switches, each);
    return switches;
  }

  void keep(Configuration configuration) {
    const Reading &reading = configuration.reading;
    build_.filesRead.insert(reading.filesRead.begin(), reading.filesRead.end());
    appendAll(build_.unresolved, reading.unresolved);
    bool isFinding = !reading.refusals.empty() || (reading.stop && reading.stop->forLackOfGpu &&
                                                   !configuration.noGpuBecause.empty());
    // The machine is modelled with no ROCm, so a script's build for AMD's GPUs stops.
    bool isForAmd =
        reading.stop && !configuration.via.empty() &&
        scripts::mentionsAny(reading.stop->message, {"ROCm", "ROCM", "hipcc", "hipCUB"}) &&
        !scripts::mentionsCuda(reading.stop->message);
    if (reading.stop && !isFinding && !isForAmd)
      build_.unresolved.push_back(
          {placeOr(reading.stop->place, configuration),
           concat("the build stops here under CUDA ", configuration.toolkit().name(), ": ",
                  trim(reading.stop->message))});
    if (configuration.toolkit().extrapolated && !reading.targets.empty())
      build_.unresolved.push_back(
          {placeOr(configuration.toolkitPin, configuration),
           concat("CUDA ", configuration.toolkit().name(),
                  " is newer than cuarch's tables, so the architectures that it takes are not "
                  "known; describe it under custom-toolkits in .cuarch.yaml")});
    build_.configurations.push_back(std::move(configuration));
  }

  static Place placeOr(Span span, const Configuration &configuration) {
    return span ? span.place() : Place{configuration.invocation.path, 1, 1, 1, 1};
  }

  Build &build_;
  FileSystem &files_;
  std::set<std::string> started_;
  /// What turned CUDA on under the toolkit before.
  std::vector<Switch> lastSwitches_;
};

} // namespace

Reading readWith(Invocation invocation, const std::vector<Switch> &switches, FileSystem &files) {
  for (const Switch &each : switches)
    turnOn(each, invocation);
  return read(invocation, files);
}

Build planBuild(const BuildRoot &root, const std::shared_ptr<const Settings> &settings,
                FileSystem &files) {
  Build build{.root = root, .settings = settings, .filesRead = {root.path}};
  if (!files.read(root.path)) {
    build.unresolved.push_back(
        {{root.path, 1, 1, 1, 1}, "cannot read it: " + files.whyUnreadable(root.path)});
    return build;
  }
  Planner planner(build, files);
  // A conda recipe runs the script beside it with the toolkits that it pins.
  if (path::filename(root.path) == "build.sh")
    for (const scripts::ToolkitPin &pin :
         scripts::pinsOfCondaRecipe(path::parent(root.path), files))
      if (std::optional<Toolkit> toolkit = Catalog::builtin().toolkit(*pin.version))
        planner.plan(*toolkit, pin.place);
  if (build.configurations.empty())
    for (const Toolkit &toolkit : settings->toolkits)
      planner.plan(toolkit);
  assignGpus(build);
  build.presetsNameArchs =
      root.kind == BuildKind::CMake && planner.presetsNameArchs(settings->toolkits[0]);
  sortUnique(build.unresolved);
  return build;
}

} // namespace cuarch
