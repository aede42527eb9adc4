#include "Run/SizeStage.h"

#include "Model/Libraries.h"
#include "Project/Discovery.h"
#include "Rules/Sizes/SizeRules.h"
#include "Run/Cache.h"
#include "Run/Sources/Checkout.h"
#include "Source/Python/ModelConfig.h"
#include "Source/Sizes/Defines.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <functional>

namespace cuarch {
namespace {

using Scopes = std::map<std::pair<std::string, std::string>, SizeScope>;

void addSource(SizeScope &scope, const PlannedTarget &planned, const Source &source, bool isCuda) {
  SizeScope::File &file = scope.members[source.path];
  file.targets.push_back(planned.ref);
  file.isCuda |= isCuda;
  if (!file.toolkit || file.toolkit->version < planned.toolkit().version)
    file.toolkit = planned.toolkit();
  file.archs.merge(virtualArchsOf(planned.target.request.images()));
  auto isSame = [&](const auto &options) {
    return options->defines == source.options->defines &&
           options->includeDirs == source.options->includeDirs &&
           options->forcedIncludes == source.options->forcedIncludes;
  };
  if (source.options && std::ranges::none_of(file.options, isSame))
    file.options.push_back(source.options);
}

Scopes findScopes(const Project &project, const Request &request, FileSystem &files) {
  Scopes scopes;
  auto runJobs = [&](const std::vector<CachedJob> &jobs) {
    return runCached(jobs, request, files);
  };
  auto discover = [&](const std::string &folder) {
    SettingsResolver settings(request.overrides, files);
    return discoverFiles(folder, settings, files);
  };
  auto scopeOf = [&](const Settings &settings, const std::vector<Gpu> &gpus) -> SizeScope & {
    SizeScope &scope = scopes
                           .try_emplace({settings.root, settings.profile},
                                        SizeScope{settings, request.directory, request.paths, files,
                                                  runJobs, discover})
                           .first->second;
    for (const Gpu &gpu : gpus)
      scope.capabilities.insert(gpu.capability);
    return scope;
  };
  for (const PlannedTarget &planned : project.plan.targets()) {
    SizeScope &scope = scopeOf(planned.settings(), planned.gpus());
    for (const Source &source : planned.target.sources)
      addSource(scope, planned, source, true);
    for (const Source &source : planned.target.hostSources)
      addSource(scope, planned, source, false);
  }
  for (const Selection::File &file : project.selection.files)
    scopeOf(file.settings(), file.settings().gpus).members.try_emplace(file.path);
  return scopes;
}

SizeFacts readModels(const SizeScope &scope) {
  SizeFacts facts;
  for (const auto &[path, file] : scope.members)
    if (const SourceFile *json =
            path::extension(path) == ".json" ? scope.files.read(path) : nullptr)
      facts.append(readModelConfig(*json));
  return facts;
}

std::vector<std::pair<Place, int64_t>> findUnaligned(const SizeFacts &facts,
                                                     const SizeScope &scope) {
  std::vector<UnalignedSize> sizes = findUnalignedSizes(facts, scope.settings);
  std::ranges::stable_sort(sizes, std::greater(), &UnalignedSize::level);
  std::vector<std::pair<Place, int64_t>> places;
  places.reserve(sizes.size());
  for (const UnalignedSize &size : sizes)
    places.emplace_back(size.place, size.multiple);
  return places;
}

/// For the oracle, which compares these with the shapes that torch sees.
void traceSizes(const SizeFacts &facts) {
  for (const LibraryCall &call : facts.calls)
    for (const Dimension &dimension : call.dimensions)
      std::fputs(concat("size: ", call.place.path, ':', call.place.line, ": ",
                        roleInWords(dimension.role), " is ", dimension.size.value, '\n')
                     .c_str(),
                 stderr);
}

/// Whether the project's Python loads saved weights, and nothing in it trains any.
bool onlyRunsSavedWeights(const std::string &file, const SizeScope &scope) {
  bool loads = false;
  for (const std::string &path :
       scope.discover(checkoutRootOf(file, scope.settings, scope.directory, scope.files))) {
    if (!path.ends_with(".py") && !path.ends_with(".ipynb"))
      continue;
    auto hasAny = [text = scope.textOf(path)](std::string_view list) {
      return std::ranges::any_of(Libraries::builtin().words(list),
                                 [&](const std::string &word) { return contains(text, word); });
    };
    if (hasAny("python-training"))
      return false;
    loads |= path::parent(path) == path::parent(file) && hasAny("python-loading-weights");
  }
  return loads;
}

/// A width that model code computes has no number to change, and a checkpoint holds its result.
bool isFixedByCheckpoint(const Finding &finding, const SizeFacts &facts, const SizeScope &scope) {
  auto isComputedHere = [&](const Dimension &dimension) {
    return dimension.size.place == finding.place && !dimension.size.literal &&
           (dimension.role == Role::InChannels || dimension.role == Role::OutChannels);
  };
  return finding.rule == Rule::UnalignedDim && finding.level > Level::Note &&
         finding.place.path.ends_with(".py") &&
         std::ranges::any_of(facts.calls,
                             [&](const LibraryCall &call) {
                               return std::ranges::any_of(call.dimensions, isComputedHere);
                             }) &&
         onlyRunsSavedWeights(finding.place.path, scope);
}

/// Judges each call against the GPUs of the targets that compile the file that it was reached from.
std::vector<Finding> judge(SizeFacts facts, const SizeScope &scope, const BuildPlan &plan) {
  // By the targets, and whether a test makes the call.
  std::map<std::pair<std::vector<TargetRef>, bool>, SizeFacts> parts;
  std::vector<LibraryCall> calls = std::exchange(facts.calls, {});
  std::map<Place, Repair> repairs = facts.repairs;
  parts[{}] = std::move(facts);
  for (LibraryCall &call : calls) {
    auto file = scope.members.find(call.entry);
    std::vector<TargetRef> targets;
    if (file != scope.members.end())
      targets = file->second.targets;
    parts[{targets, scope.isTest(call.entry)}].calls.push_back(std::move(call));
  }

  std::vector<Finding> findings;
  for (auto &[key, part] : parts) {
    part.repairs = repairs;
    const auto &[targets, isFromTest] = key;
    std::vector<Gpu> gpus = targets.empty() ? scope.settings.gpus : std::vector<Gpu>();
    for (TargetRef target : targets)
      for (const Gpu &gpu : plan.at(target).gpus())
        appendNew(gpus, gpu);
    for (Finding &finding : judgeSizes(part, scope.settings, gpus)) {
      finding.targets = targets;
      const RuleTraits &traits = traitsOf(finding.rule);
      if ((traits.isNoteInTests && (isFromTest || scope.isTest(finding.place.path))) ||
          (traits.isNoteInSideScripts && scope.isSideScript(finding.place.path)))
        finding.level = Level::Note;
      if (isFixedByCheckpoint(finding, part, scope))
        finding.assumption = "the size can change, though the project only runs saved weights";
      findings.push_back(std::move(finding));
    }
  }
  return findings;
}

} // namespace

StageResult analyseSizes(const Project &project, const Request &request, FileSystem &files,
                         LayersSeen &seen) {
  StageResult result;
  auto isSelected = [&](const Place &place) { return project.selection.covers(place.path); };
  for (const auto &[name, scope] : findScopes(project, request, files)) {
    if (!scope.settings.needs(RuleTraits::Input::Sizes) && !scope.wantsOverhead())
      continue;
    SizeFacts facts = readModels(scope);
    facts.append(followCpp(scope, project.selection));
    placeDefinedSizes(facts, scope, project.plan);
    auto query = [&](const SizeFacts &found) { return findUnaligned(found, scope); };
    repairCppSizes(facts, scope, query);
    facts.append(followPython(scope, query));
    if (std::getenv("CUARCH_TRACE"))
      traceSizes(facts);
    std::erase_if(facts.seen.layers, [&](const auto &layer) {
      return !isSelected(layer.first) || scope.isTest(layer.first.path);
    });
    seen.append(facts.seen);
    for (const Unresolved &unresolved : facts.unresolved)
      if (unresolved.kind == Unresolved::Kind::WorkerFailed ||
          (isSelected(unresolved.place) && !scope.isTest(unresolved.place.path)))
        result.unresolved.push_back(unresolved);
    for (Finding &finding : judge(std::move(facts), scope, project.plan))
      if (isSelected(finding.place) ||
          std::ranges::any_of(finding.related, isSelected, &Related::place))
        result.findings.push_back(std::move(finding));
    for (const auto &[path, file] : scope.members)
      if (project.selection.covers(path) && files.read(path))
        result.checked.insert(path);
  }
  return result;
}

} // namespace cuarch
