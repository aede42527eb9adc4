#include "Run/Pipeline.h"

#include "Rules/Flags/FlagRules.h"
#include "Rules/Matrix.h"
#include "Run/Finishing.h"
#include "Run/Shard.h"
#include "Run/SizeStage.h"
#include "Run/Sources/SourceStage.h"
#include "Run/Toolchain/ToolchainStage.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// Whether a finding on flags belongs in a run on these paths.
bool isSelected(const Finding &finding, const Project &project, const Request &request) {
  const Selection &selection = project.selection;
  if (liesInSelection(finding, selection))
    return true;
  if (finding.targets.empty())
    return std::ranges::any_of(project.plan.builds, [&](const Build &build) {
      return selection.wholeBuilds.contains(build.root) &&
             build.filesRead.contains(finding.place.path);
    });
  return std::ranges::any_of(finding.targets, [&](TargetRef ref) {
    PlannedTarget planned = project.plan.at(ref);
    return request.changedFilesOnly ? selection.wholeBuilds.contains(planned.build.root)
                                    : selection.covers(planned);
  });
}

/// The patterns under `targets` and `sources` that match nothing, in each configuration whose whole
/// folder is selected.
void reportIdlePatterns(const Project &project, std::vector<Unresolved> &unresolved) {
  std::map<Place, std::pair<std::string, bool>> patterns;
  auto see = [&](const Settings &settings, const TargetSettings &entry, const char *kind,
                 bool matches) {
    if (std::ranges::none_of(project.selection.paths, [&](const std::string &named) {
          return path::isWithin(named, settings.root);
        }))
      return;
    auto &[reason, hasMatched] = patterns[entry.place];
    reason = concat("no ", kind, " matches the pattern '", entry.pattern, "'");
    hasMatched |= matches;
  };
  for (const PlannedTarget &planned : project.plan.targets()) {
    const Settings &settings = planned.settings();
    for (const TargetSettings &entry : settings.targets)
      see(settings, entry, "target", path::matchesWildcard(entry.pattern, planned.target.name));
    for (const TargetSettings &entry : settings.sources)
      for (const Source &source : planned.target.sources)
        see(settings, entry, "source", settings.matchesSource(entry, source.path));
  }
  for (const Selection::File &file : project.selection.files)
    for (const auto &settings : file.profiles)
      for (const TargetSettings &entry : settings->sources)
        see(*settings, entry, "source", settings->matchesSource(entry, file.path));
  for (const auto &[place, state] : patterns)
    if (!state.second)
      unresolved.push_back({place, state.first});
}

/// Where nothing names a list, that is the one cause, and the JIT only follows from it. Trials of
/// fixes still see a warning, or a list that leaves some of that JIT would seem to bring it.
void lowerJitOfDefaults(std::vector<Finding> &findings, const BuildPlan &plan) {
  for (Finding &finding : findings)
    if (finding.rule == Rule::GpuNeedsJit && finding.level == Level::Warning &&
        std::ranges::all_of(finding.targets,
                            [&](TargetRef ref) { return plan.at(ref).target.request.isDefault(); }))
      finding.level = Level::Note;
}

/// An unsettled finding on a source is listed already, since it leaves that source open.
void reportUnsettledLists(Analysis &analysis) {
  for (const Finding &finding : analysis.findings)
    if (finding.isUnsettled && finding.level == Level::Note &&
        traitsOf(finding.rule).input == RuleTraits::Input::Flags)
      analysis.unresolved.push_back(
          {finding.place, concat(finding.message,
                                 ", and only its name says that it is meant for another GPU; name "
                                 "its GPUs under targets: in .cuarch.yaml")});
}

void reportUnusedIgnores(Analysis &analysis, IgnoreComments &comments, const Request &request) {
  const Project &project = analysis.project;
  // An ignore comment may silence a finding in a part of the project that was not checked.
  if (request.changedFilesOnly || request.shardCount > 1 || analysis.wasStopped)
    return;
  std::vector<Finding> unused;
  bool isAnyOpen = holds(analysis.unresolved, Unresolved::Kind::OpenSource, &Unresolved::kind);
  for (const std::string &file : analysis.checked) {
    if (!project.selection.covers(file) ||
        (isAnyOpen && project.selection.headers.contains(file)) ||
        holds(analysis.unresolved, file, [](const Unresolved &each) { return each.place.path; }))
      continue;
    appendAll(unused, comments.unused(file, [&](Rule rule) {
      const Settings *settings = settingsAt(file, project.plan, project.selection);
      bool needsGpus = traitsOf(rule).wants == RuleTraits::Wants::DeclaredGpus;
      return settings && settings->isEnabled(rule) && !(needsGpus && settings->gpus.empty()) &&
             traitsOf(rule).input != RuleTraits::Input::Commit;
    }));
  }
  appendAll(analysis.findings,
            finishFindings(std::move(unused), project.plan, project.selection, comments));
  sortByPlace(analysis.findings);
}

} // namespace

bool liesInSelection(const Finding &finding, const Selection &selection) {
  return selection.covers(finding.place.path) ||
         std::ranges::any_of(finding.related, [&](const Related &each) {
           return selection.covers(each.place.path);
         });
}

std::vector<Unresolved> unresolvedOf(const Project &project) {
  std::vector<Unresolved> unresolved;
  for (const Build &build : project.plan.builds)
    for (const Unresolved &each : build.unresolved)
      if (project.selection.wholeBuilds.contains(build.root) ||
          project.selection.covers(each.place.path))
        unresolved.push_back(each);
  for (const PlannedTarget &planned : project.plan.targets())
    if (planned.target.request.status == ArchRequest::Status::Unknown &&
        project.selection.covers(planned))
      unresolved.push_back(doubtOf(planned));
  reportIdlePatterns(project, unresolved);
  sortUnique(unresolved);
  return unresolved;
}

Analysis analyse(Project project, const Request &request, FileSystem &files) {
  Analysis analysis{.project = std::move(project)};
  const Project &read = analysis.project;
  analysis.unresolved = unresolvedOf(read);
  for (const Build &build : read.plan.builds)
    analysis.checked.insert(build.filesRead.begin(), build.filesRead.end());

  const Shard shard(read, request, files);
  IgnoreComments comments(files);
  auto checkSelectedFlags = [&](const SourceQuery &support) {
    std::vector<Finding> raw =
        shard.isFirst() ? checkFlags(read.plan, support) : std::vector<Finding>();
    std::erase_if(raw, [&](const Finding &finding) { return !isSelected(finding, read, request); });
    return raw;
  };
  SourceAnalysis sources = analyseSources(read, request, shard, comments, files,
                                          [&] { return checkSelectedFlags(noSourcesRead); });
  analysis.wasStopped = sources.wasStopped;
  StageResult workloads = shard.isFirst() && !analysis.wasStopped
                              ? analyseSizes(read, request, files, analysis.layers)
                              : StageResult{};
  analysis.sources = std::move(sources.verdicts);
  analysis.sourceSupport = sources.support;
  analysis.sourceFacts = sources.facts;
  analysis.sourceDigest = sources.digest;
  analysis.hostPaths = std::move(sources.hostPaths);
  std::vector<Finding> raw = checkSelectedFlags(sources.support);
  StageResult toolchains = shard.isFirst() && !analysis.wasStopped
                               ? analyseToolchains(read, request, files)
                               : StageResult{};
  std::erase_if(toolchains.findings,
                [&](const Finding &finding) { return !isSelected(finding, read, request); });
  // The sources that were not read could show that no PTX would serve.
  std::erase_if(raw, [&](const Finding &finding) {
    return analysis.wasStopped && traitsOf(finding.rule).wants == RuleTraits::Wants::FallbackPtx;
  });
  for (StageResult *stage : {&sources.result, &workloads, &toolchains}) {
    appendAll(raw, stage->findings);
    appendAll(analysis.unresolved, stage->unresolved);
    analysis.checked.merge(stage->checked);
  }

  allowForSpecialisations(raw, read, files);
  analysis.findings = finishFindings(std::move(raw), read.plan, read.selection, comments);
  reportUnsettledLists(analysis);
  sortUnique(analysis.unresolved);
  lowerJitOfDefaults(analysis.findings, read.plan);
  offerApiFixes(analysis.findings, read, files);
  reportUnusedIgnores(analysis, comments, request);
  return analysis;
}

std::vector<Finding> judgeFlags(const BuildPlan &plan, const SourceQuery &sourceSupport,
                                FileSystem &files) {
  IgnoreComments comments(files);
  return finishFindings(checkFlags(plan, sourceSupport), plan, {}, comments);
}

} // namespace cuarch
