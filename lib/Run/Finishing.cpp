#include "Run/Finishing.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// More related places would bury the finding. Ignore comments are matched before the rest are
/// dropped.
constexpr size_t maxMergedRelated = 12;

Level configuredLevel(const Finding &finding, const Settings *settings, std::string_view target,
                      const std::string &source) {
  Level usual = ruleInfo(finding.rule).defaultLevel;
  std::optional<Level> chosen =
      settings ? settings->levelFor(finding.rule, target, source) : std::nullopt;
  if (!chosen)
    return usual == Level::Off ? Level::Off : finding.level;
  // A finding on weak evidence is never raised.
  bool isWeak = finding.level < (usual == Level::Off ? Level::Warning : usual);
  return isWeak ? std::min(*chosen, finding.level) : *chosen;
}

void assumePresence(Finding &finding, const BuildPlan &plan) {
  auto presenceDoubtOf = [&](TargetRef ref) { return plan.at(ref).target.presenceDoubt(); };
  if (finding.assumption.empty() && !finding.targets.empty() &&
      std::ranges::all_of(finding.targets,
                          [&](TargetRef ref) { return presenceDoubtOf(ref) != nullptr; }))
    finding.assumption = assumedPresence(*presenceDoubtOf(finding.targets[0]));
}

void settleLevel(Finding &finding, const BuildPlan &plan, const Selection &selection) {
  Level gravest = Level::Off;
  bool toolkitIsAssumed = true;
  if (finding.targets.empty()) {
    const Settings *settings = settingsAt(finding.place.path, plan, selection);
    gravest = configuredLevel(finding, settings, {}, finding.place.path);
    toolkitIsAssumed = settings && settings->toolkitOrigin == ToolkitOrigin::Assumed;
  }
  for (TargetRef ref : finding.targets) {
    PlannedTarget planned = plan.at(ref);
    // The sources of one row match the same entries of the `sources` key.
    const std::vector<Source> &sources = planned.target.sources;
    bool isOnFlags = traitsOf(finding.rule).input == RuleTraits::Input::Flags && !sources.empty();
    Level level = configuredLevel(finding, &planned.settings(), planned.target.name,
                                  isOnFlags ? sources[0].path : finding.place.path);
    // Of a build that is not evaluated, it is not known what becomes of a list.
    bool isEvaluated = planned.build.root.kind != BuildKind::StandaloneList;
    gravest = std::max(gravest, isEvaluated ? level : std::min(level, Level::Note));
    toolkitIsAssumed &= planned.configuration.toolkitOrigin == ToolkitOrigin::Assumed;
  }
  finding.level = gravest;
  auto assumptionOf = [&](TargetRef ref) { return plan.at(ref).configuration.toolkitAssumption; };
  if (finding.needsNewToolkit && !finding.targets.empty() &&
      std::ranges::none_of(finding.targets, &std::string::empty, assumptionOf))
    finding.assumption = assumptionOf(finding.targets[0]);
  if (!finding.assumption.empty()) {
    // The user may have lowered the rule too.
    finding.isUnsettled &= gravest > Level::Note;
    finding.level = gravest = std::min(gravest, Level::Note);
    finding.advice.push_back({"assumed", finding.assumption});
  }
  if (finding.needsNewToolkit && toolkitIsAssumed && gravest > Level::Note) {
    finding.level = Level::Note;
    finding.advice.push_back({"to be sure", "say which toolkit you build with: --cuda VERSION"});
  }
}

void merge(Finding &kept, Finding other) {
  if (other.level > kept.level)
    std::swap(kept, other);
  // No PTX is added where the sources of one of the targets cannot take it.
  if (other.level < kept.level && other.imagesToAdd.empty() && kept.rule == Rule::MissingPtx)
    kept.imagesToAdd.clear();
  if (traitsOf(kept.rule).wants == RuleTraits::Wants::DeclaredGpus)
    kept.imagesToAdd.merge(other.imagesToAdd);
  kept.isUnsettled |= other.isUnsettled;
  kept.archs.merge(other.archs);
  kept.gpus.merge(other.gpus);
  appendAll(kept.targets, other.targets);
  for (Related &related : other.related)
    if (kept.related.size() < maxMergedRelated &&
        !holds(kept.related, related.place, &Related::place))
      kept.related.push_back(std::move(related));
}

using ToolkitsByTarget = std::map<std::string_view, std::set<Version>>;

ToolkitsByTarget toolkitsByTarget(const BuildPlan &plan) {
  ToolkitsByTarget toolkits;
  for (const PlannedTarget &planned : plan.targets())
    toolkits[planned.target.name].insert(planned.toolkit().version.withoutPatch());
  return toolkits;
}

/// Says under which toolkits it holds, where its targets are built with others too.
void nameToolkits(Finding &finding, const BuildPlan &plan, const ToolkitsByTarget &toolkits) {
  std::set<Version> own;
  std::set<Version> all;
  for (TargetRef ref : finding.targets) {
    PlannedTarget planned = plan.at(ref);
    own.insert(planned.toolkit().version.withoutPatch());
    all.insert(toolkits.at(planned.target.name).begin(), toolkits.at(planned.target.name).end());
  }
  if (own == all || contains(finding.message, "CUDA 1"))
    return;
  std::vector<std::string> names;
  names.reserve(own.size());
  for (Version version : own)
    names.push_back(version.majorMinor());
  finding.message += ", under CUDA " + listInWords(names);
}

void noteOtherTargets(Finding &finding, const BuildPlan &plan) {
  std::vector<std::string> names;
  std::set<std::string_view> seen;
  for (TargetRef ref : finding.targets)
    if (const std::string &name = plan.at(ref).target.name; seen.insert(name).second)
      names.push_back(name);
  if (names.size() > 1)
    finding.advice.insert(finding.advice.begin(), {"targets", listInWords(names, "and", 4)});
}

} // namespace

const Settings *settingsAt(const std::string &path, const BuildPlan &plan,
                           const Selection &selection) {
  for (const Build &build : plan.builds)
    if (build.filesRead.contains(path))
      return build.settings.get();
  auto file = std::ranges::lower_bound(selection.files, path, {}, &Selection::File::path);
  if (file != selection.files.end() && file->path == path)
    return &file->settings();
  if (auto list = std::ranges::find(selection.packageLists, path, &Selection::File::path);
      list != selection.packageLists.end())
    return &list->settings();
  if (!plan.builds.empty())
    return plan.builds.front().settings.get();
  return selection.files.empty() ? nullptr : &selection.files.front().settings();
}

Level reportedLevel(Finding finding, const BuildPlan &plan, const Selection &selection,
                    IgnoreComments &comments) {
  settleLevel(finding, plan, selection);
  return comments.silences(finding) ? Level::Off : finding.level;
}

std::vector<Finding> finishFindings(std::vector<Finding> raw, const BuildPlan &plan,
                                    const Selection &selection, IgnoreComments &comments) {
  std::vector<Finding> findings;
  std::map<std::tuple<Place, Rule, std::string>, size_t> indexOf;
  for (Finding &finding : raw) {
    assumePresence(finding, plan);
    settleLevel(finding, plan, selection);
    if (comments.silences(finding) || finding.level == Level::Off)
      continue;
    auto [slot, isNew] =
        indexOf.try_emplace({finding.place, finding.rule, finding.cause}, findings.size());
    if (isNew)
      findings.push_back(std::move(finding));
    else
      merge(findings[slot->second], std::move(finding));
  }
  const ToolkitsByTarget toolkits = toolkitsByTarget(plan);
  for (Finding &finding : findings) {
    sortUnique(finding.targets);
    noteOtherTargets(finding, plan);
    nameToolkits(finding, plan, toolkits);
  }
  sortByPlace(findings);
  return findings;
}

void sortByPlace(std::vector<Finding> &findings) {
  std::ranges::sort(findings, {}, [](const Finding &finding) {
    return std::tie(finding.place.path, finding.place.line, finding.place.column, finding.rule,
                    finding.cause, finding.message);
  });
}

} // namespace cuarch
