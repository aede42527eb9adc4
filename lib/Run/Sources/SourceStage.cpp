#include "Run/Sources/SourceStage.h"

#include "Run/Finishing.h"
#include "Run/Sources/HostChoices.h"
#include "Run/Sources/Includes.h"
#include "Run/Sources/Preview.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// Of a source's gaps, so many are listed.
constexpr size_t maxGapsListed = 8;

/// The named headers and the `.cu` files that an analysed source includes. Of two files that
/// include each other, the first stays a source.
std::set<std::string> includedFiles(const SourceLibrary &library,
                                    const std::vector<JudgedTarget> &targets,
                                    const Selection &selection, FileSystem &files) {
  std::map<std::string, std::set<std::string>> includers;
  for (const auto &[path, entry] : library.entries())
    for (const std::string &header : entry.included)
      includers[header].insert(path);
  // The text must tell what a source includes that is another shard's, or is not yet read.
  if (holds(targets, false, &JudgedTarget::isBuilt))
    for (const JudgedTarget &judged : targets)
      for (const Source &source : judged.planned.target.sources)
        if (selection.covers(source.path) && readsSources(judged.planned.settings()) &&
            !library.unitOf(source, judged.planned))
          for (const std::string &file : cudaSourcesIncludedBy(source, files))
            includers[file].insert(source.path);
  std::set<std::string> included;
  for (const auto &[file, users] : includers)
    if (std::ranges::any_of(users, [&](const std::string &user) {
          auto back = includers.find(user);
          return user < file || back == includers.end() || !back->second.contains(file) ||
                 !isCudaSource(file);
        }))
      included.insert(file);
  return included;
}

void listGaps(const JudgedSource &source, Unresolved::Kind kind, const Request &request,
              std::vector<Unresolved> &unresolved) {
  std::set<std::string> listed;
  for (const Ground &gap : source.verdict.gaps()) {
    if (listed.size() == maxGapsListed || !listed.insert(gap.reason).second)
      continue;
    bool isElsewhere = gap.place && gap.place.path != source.path;
    std::string where = isElsewhere
                            ? concat(" (at ", path::relative(request.directory, gap.place.path),
                                     ':', std::max(gap.place.line, 1U), ')')
                            : "";
    unresolved.push_back({gap.place.path == source.path ? gap.place : Place{source.path},
                          concat(gap.reason, where, "; ", gap.remedy), kind});
  }
}

/// A selected source that no target gave a verdict is open, whatever the reason.
std::map<std::string, JudgedSource> withUnjudged(std::map<std::string, JudgedSource> sources,
                                                 const std::vector<JudgedTarget> &targets,
                                                 const std::set<std::string> &included,
                                                 const Selection &selection, const Shard &shard) {
  for (const JudgedTarget &judged : targets)
    for (const Source &source : judged.planned.target.sources) {
      if (!selection.covers(source.path) || !shard.holds(source.path) ||
          (!judged.isBuilt && included.contains(source.path)) || sources.contains(source.path))
        continue;
      const PlannedTarget &planned = judged.planned;
      sources.emplace(
          source.path,
          JudgedSource{source.path,
                       !planned.target.request.requested.empty()
                           ? notAnalysed(source.path)
                           : SourceVerdict::open({{source.path},
                                                  concat("CUDA ", planned.toolkit().name(),
                                                         " builds for none of the declared GPUs"),
                                                  "the toolkit builds for no declared GPU",
                                                  "pass --cuda"})});
    }
  return sources;
}

} // namespace

SourceAnalysis analyseSources(const Project &project, const Request &request, const Shard &shard,
                              IgnoreComments &comments, FileSystem &files,
                              const std::function<std::vector<Finding>()> &earlyFlags) {
  const Selection &selection = project.selection;
  const std::vector<JudgedTarget> targets = judgedTargetsOf(project, files);
  std::set<std::string> included;
  auto judgeAll = [&](const SourceLibrary &library) {
    included = includedFiles(library, targets, selection, files);
    Judge judge(project, request, library, shard, included, comments, files);
    for (const JudgedTarget &judged : targets)
      judge.judge(judged);
    return judge;
  };
  Preview preview(request, judgeAll, earlyFlags, [&](std::vector<Finding> raw) {
    return finishFindings(std::move(raw), project.plan, selection, comments);
  });
  // nvcc may yet refute a finding.
  SourceLibrary::Watcher watch;
  if (request.onEarlyFindings && earlyFlags && !request.confirm)
    watch = std::bind_front(&Preview::watch, &preview);
  auto library =
      std::make_shared<const SourceLibrary>(targets, selection, request, files, shard, watch);
  Judge judge = judgeAll(*library);

  SourceAnalysis analysis{{judge.takeFindings(), {}, included}};
  analysis.wasStopped = library->wasStopped();
  StageResult &result = analysis.result;
  for (auto &[path, source] : withUnjudged(judge.sources(), targets, included, selection, shard)) {
    auto entry = library->entries().find(path);
    bool hasEntry = entry != library->entries().end();
    listGaps(source,
             hasEntry && entry->second.workerFailed ? Unresolved::Kind::WorkerFailed
                                                    : Unresolved::Kind::OpenSource,
             request, result.unresolved);
    // A source that is read for a header's sake counts only where it leaves that header in doubt.
    if (!judge.isReported(path) && !source.verdict.isOpen())
      continue;
    if (hasEntry && !entry->second.whyUnread)
      result.checked.insert(path);
    analysis.verdicts.push_back(std::move(source));
  }
  for (const JudgedTarget &judged : targets)
    if (shard.isFirst() && !judged.stops.empty() && selection.covers(judged.planned))
      appendAll(result.unresolved, judged.stops);
  for (const std::string &header : selection.headers)
    if (!included.contains(header) && !library->entries().contains(header) &&
        !library->wasStopped() && shard.isFirst())
      result.unresolved.push_back(
          {{header},
           "no CUDA source that was analysed includes this header, so it was not checked"});

  auto choices = std::make_shared<HostChoices>(project.plan, files);
  analysis.support = [library, choices](const PlannedTarget &planned, Arch virtualArch,
                                        std::optional<Arch> gpu) {
    const TargetFacts facts = library->factsOf(planned, virtualArch);
    SourceVerdict verdict = verdictOf(facts, virtualArch, gpu);
    verdict.isTurnedAway = gpu && planned.leavesGpuToSiblings() && turnsAway(facts, *gpu);
    if (gpu && verdict.isClear() && !verdict.isTurnedAway)
      if (std::optional<Ground> choice = choices->unfollowed(planned, *gpu, facts))
        return SourceVerdict::open(std::move(*choice));
    return verdict;
  };
  analysis.facts = [library](const PlannedTarget &planned, const Source &source, Arch virtualArch) {
    const SourceLibrary::Unit *unit = library->unitOf(source, planned, virtualArch);
    return unit && unit->facts.device.contains(virtualArch) ? &unit->facts : nullptr;
  };
  analysis.digest = library->digest();
  for (const JudgedTarget &judged : targets)
    if (request.wantsLaunches && judged.isBuilt && !judged.planned.gpus().empty())
      analysis.hostPaths.emplace(judged.planned.ref, library->factsOf(judged.planned).paths);
  return analysis;
}

} // namespace cuarch
