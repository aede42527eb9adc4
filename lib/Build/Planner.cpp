#include "Build/Planner.h"

#include "Build/DeviceLinks.h"
#include "Build/Readers.h"
#include "Build/Unevaluated.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <deque>

namespace cuarch {
namespace {

constexpr unsigned maxLaunchDepth = 4;
constexpr size_t maxSwitchTrials = 24;
constexpr size_t maxSwitchesAtOnce = 3;

using Configurations = std::vector<Configuration>;

Reading read(const Invocation &invocation, FileSystem &files) {
  switch (invocation.kind) {
  case BuildKind::CMake:
    return readCMake(invocation, files);
  case BuildKind::Python:
    return readPython(invocation, files);
  case BuildKind::Pyproject:
    return readPyproject(invocation, files);
  case BuildKind::Make:
    return readMake(invocation, files);
  case BuildKind::CompileDatabase:
    return readCompileDatabase(invocation, files);
  case BuildKind::Nvcc:
    return readNvcc(invocation, files);
  case BuildKind::LooseList:
    // A script hands its list on as a variable; a root has only its text.
    return invocation.defines.empty() ? readUnevaluated(invocation, files)
                                      : readLooseList(invocation, files);
  case BuildKind::Presets:
    return readPresets(invocation, files);
  case BuildKind::Shell:
    return readShell(invocation, files);
  case BuildKind::Dockerfile:
    return readDockerfile(invocation, files);
  case BuildKind::Workflow:
    return readWorkflow(invocation, files);
  }
  return {};
}

/// A build's own path to nvcc outranks the toolkit that was merely found or assumed.
bool adoptOwnToolkit(Configuration &way) {
  bool isGuess =
      way.toolkitOrigin == ToolkitOrigin::NvccOnPath || way.toolkitOrigin == ToolkitOrigin::Assumed;
  if (!isGuess || !way.reading.ownToolkit)
    return false;
  const auto &[version, place] = *way.reading.ownToolkit;
  std::optional<Toolkit> own = Catalog::builtin().toolkit(version);
  if (!own)
    return false;
  way.toolkitOrigin = ToolkitOrigin::Pinned;
  way.toolkitPin = place;
  if (own->name() == way.toolkit().name())
    return false;
  way.invocation.toolkit = *own;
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

bool hasTargets(const Configurations &ways) {
  return std::ranges::any_of(ways,
                             [](const Configuration &way) { return !way.reading.targets.empty(); });
}

/// Equal for two configurations that would read alike: a matrix repeats most of its rows.
std::string identityOf(const Configuration &configuration) {
  const Invocation &invocation = configuration.invocation;
  std::string key =
      concat(static_cast<int>(invocation.kind), invocation.path, '\n', invocation.directory, '\n',
             invocation.preset, '\n', invocation.toolkit.version.full(), '\n',
             invocation.torch.full(), '\n', configuration.noGpuBecause, '\n',
             configuration.understood ? 1 : 0, invocation.place.begin);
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

class Planner {
public:
  Planner(Build &build, FileSystem &files) : build_(build), files_(files) {}

  void plan(const Toolkit &toolkit) {
    Configuration start = startingPoint(toolkit);
    Configurations ways = readEachWay(start, 0);
    if (!hasTargets(ways) && start.via.empty())
      if (Configurations switched = searchSwitches(start, ways); !switched.empty())
        ways = std::move(switched);
    for (Configuration &way : ways)
      keep(std::move(way));
  }

  bool presetsNameArchs(const Toolkit &toolkit) {
    Invocation presets = startingPoint(toolkit).invocation;
    presets.kind = BuildKind::Presets;
    presets.path = path::resolve(presets.directory, "CMakePresets.json");
    return files_.isFile(presets.path) &&
           std::ranges::any_of(read(presets, files_).launches, [](const Launch &launch) {
             return launch.invocation.defines.contains("CMAKE_CUDA_ARCHITECTURES") ||
                    launch.invocation.environment.contains("CUDAARCHS");
           });
  }

private:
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
    if (startsOtherBuilds(root.kind) || root.kind == BuildKind::LooseList) {
      start.via = root.path;
    } else {
      start.invocation.defines = settings.defines;
      start.invocation.environment = settings.environment;
    }
    return start;
  }

  /// With a GPU and, if the build asks, without; each followed by the builds that it starts.
  Configurations readEachWay(const Configuration &start, unsigned depth) {
    Configurations ways;
    for (bool gpuVisible : {true, false}) {
      if (gpuVisible && !start.noGpuBecause.empty())
        continue;
      Configuration way = start;
      way.invocation.gpuVisible = gpuVisible;
      way.reading = read(way.invocation, files_);
      if (adoptOwnToolkit(way))
        way.reading = read(way.invocation, files_);
      bool asked = way.reading.askedForGpu;
      if (way.reading.stop) {
        way.reading.targets.clear();
        way.reading.launches.clear();
      }
      Configurations started;
      for (const Launch &launch : way.reading.launches)
        std::ranges::move(follow(way, launch, depth), std::back_inserter(started));
      if (holds(way.reading.launches, BuildKind::Nvcc,
                [](const Launch &launch) { return launch.invocation.kind; }))
        joinDeviceLinks(started, files_);
      ways.push_back(std::move(way));
      std::ranges::move(started, std::back_inserter(ways));
      if (!asked)
        break;
    }
    // A way that stops says nothing where the other goes on.
    if (hasTargets(ways) && !startsOtherBuilds(start.invocation.kind))
      std::erase_if(ways, [&](const Configuration &way) {
        return way.reading.stop && way.invocation.path == start.invocation.path;
      });
    return ways;
  }

  Configurations follow(const Configuration &parent, const Launch &launch, unsigned depth) {
    if (depth >= maxLaunchDepth) {
      build_.unresolved.push_back(
          {launch.invocation.place.place(),
           concat("builds start builds more than ", maxLaunchDepth, " deep")});
      return {};
    }
    Configuration child{
        .invocation = launch.invocation,
        .toolkitOrigin = launch.toolkitPin ? ToolkitOrigin::Pinned : parent.toolkitOrigin,
        .toolkitPin = launch.toolkitPin ? launch.toolkitPin : parent.toolkitPin,
        .via = parent.via,
        .label = launch.label.empty() ? parent.label : launch.label,
        .noGpuBecause = launch.noGpuBecause.empty() ? parent.noGpuBecause : launch.noGpuBecause,
        .understood = parent.understood && launch.understood,
        .with = parent.with};
    Invocation &invocation = child.invocation;
    if (!launch.toolkitPin)
      invocation.toolkit = parent.toolkit();
    if (invocation.cmake == Version{})
      invocation.cmake = parent.invocation.cmake;
    if (invocation.torch == Version{})
      invocation.torch = parent.invocation.torch;
    if (!child.via.empty()) {
      // Findings about the machine belong at the outermost command.
      if (parent.invocation.place && !startsOtherBuilds(parent.invocation.kind))
        invocation.place = parent.invocation.place;
      if (!launched_.insert(identityOf(child)).second)
        return {};
    } else if (invocation.kind == BuildKind::CMake) {
      // A wrapper hands on the caller's -D.
      for (const auto &[name, value] : parent.invocation.defines)
        invocation.defines[name] = value;
    }
    return readEachWay(child, depth + 1);
  }

  /// The fewest switches that give a CUDA target, breadth first.
  Configurations searchSwitches(const Configuration &start, const Configurations &plain) {
    std::deque<std::vector<Switch>> queue;
    if (!lastSwitches_.empty())
      queue.push_back(lastSwitches_);
    std::vector<Switch> first = switchesOf(plain);
    for (const Switch &each : first)
      queue.push_back({each});
    if (queue.size() > maxSwitchTrials / 2)
      queue.resize(maxSwitchTrials / 2);
    for (size_t trial = 0; trial < maxSwitchTrials && !queue.empty(); ++trial, queue.pop_front()) {
      Configuration switched = start;
      switched.with = queue.front();
      for (const Switch &each : switched.with)
        turnOn(each, switched.invocation);
      Configurations ways = readEachWay(switched, 0);
      if (hasTargets(ways)) {
        lastSwitches_ = switched.with;
        return ways;
      }
      // Those that this setting brought to light are likelier than those seen before.
      std::vector<Switch> next = switchesOf(ways);
      std::ranges::stable_partition(next, [&](const Switch &each) { return !holds(first, each); });
      next.resize(switched.with.size() < maxSwitchesAtOnce ? std::min<size_t>(next.size(), 3) : 0);
      for (const Switch &each : next) {
        queue.push_back(switched.with);
        queue.back().push_back(each);
      }
    }
    return {};
  }

  static std::vector<Switch> switchesOf(const Configurations &ways) {
    std::vector<Switch> switches;
    for (const Configuration &way : ways)
      for (const Switch &each : way.reading.switches)
        if (!isGiven(each, ways.front().invocation))
          appendNew(switches, each);
    return switches;
  }

  void keep(Configuration way) {
    const Reading &reading = way.reading;
    build_.filesRead.insert(reading.filesRead.begin(), reading.filesRead.end());
    appendAll(build_.unresolved, reading.unresolved);
    bool isFinding = !reading.refusals.empty() ||
                     (reading.stop && reading.stop->forLackOfGpu && !way.noGpuBecause.empty());
    if (reading.stop && !isFinding)
      build_.unresolved.push_back({placeOr(reading.stop->place, way),
                                   concat("the build stops here under CUDA ", way.toolkit().name(),
                                          ": ", trim(reading.stop->message))});
    if (way.toolkit().extrapolated && !reading.targets.empty())
      build_.unresolved.push_back(
          {placeOr(way.toolkitPin, way),
           concat("CUDA ", way.toolkit().name(),
                  " is newer than cuarch's tables, so the architectures that it takes are not "
                  "known; describe it under custom-toolkits in .cuarch.yaml")});
    build_.configurations.push_back(std::move(way));
  }

  static Place placeOr(Span span, const Configuration &way) {
    return span ? span.place() : Place{way.invocation.path, 1, 1, 1, 1};
  }

  Build &build_;
  FileSystem &files_;
  std::set<std::string> launched_;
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
  for (const Toolkit &toolkit : settings->toolkits)
    planner.plan(toolkit);
  build.presetsNameArchs =
      root.kind == BuildKind::CMake && planner.presetsNameArchs(settings->toolkits[0]);
  sortUnique(build.unresolved);
  return build;
}

} // namespace cuarch
