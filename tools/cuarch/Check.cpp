#include "Report/Check.h"

#include "Commands.h"
#include "Console.h"
#include "Fix/Driver/Fixing.h"
#include "Project/Exclusion.h"
#include "Project/Release.h"
#include "Report/MatrixReport.h"
#include "Review/Review.h"
#include "Rules/GpuTable.h"
#include "Rules/Matrix.h"
#include "Run/Baselines.h"
#include "Run/Finishing.h"
#include "Support/Collections.h"
#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/Save.h"
#include "Support/Strings.h"
#include "Watch.h"

#include <llvm/Support/BuryPointer.h>

#include <csignal>

namespace cuarch::tool {
namespace {

/// Taking a large project apart again would be a twentieth of a run that the cache serves.
template <class T> T &keptUntilExit(T *object) {
  llvm::BuryPointer(object);
  return *object;
}

int exitStatus(const std::vector<Finding> &findings, const std::vector<Unresolved> &unresolved,
               const Options &options) {
  if (holds(unresolved, Unresolved::Kind::WorkerFailed, &Unresolved::kind))
    return 2;
  bool fails = std::ranges::any_of(
                   findings, [](const Finding &each) { return each.level >= Level::Warning; }) ||
               (options.failOnUnresolved && !unresolved.empty());
  return fails && !options.exitZero ? 1 : 0;
}

int printDiff(Analysis &analysis, const Options &options, FileSystem &files) {
  // Nothing is written, so the findings are all still there.
  std::vector<Finding> left = analysis.findings;
  std::vector<Unresolved> unresolved = analysis.unresolved;
  const Baselines baselines(options.baseline, analysis.project, files);
  baselines.dropHeld(left);
  baselines.dropHeld(unresolved);
  int status = exitStatus(left, unresolved, options);
  FixOutcome outcome = applyFixes(analysis, options.unsafeFixes, options.request, files);
  print(diffOf(outcome, options.request.directory));
  print(outcome.fixed.empty()
            ? "Nothing to fix.\n"
            : concat("Would apply ", counted(outcome.fixed.size(), "fix", "fixes"), ".\n"),
        Stream::Errors);
  return status;
}

CheckReport reportOf(const Analysis &analysis, const Options &options) {
  const Project &project = analysis.project;
  CheckReport report{.findings = analysis.findings,
                     .unresolved = analysis.unresolved,
                     .checked = analysis.checked,
                     .sources = analysis.sources,
                     .layers = analysis.layers,
                     .toolkits = toolkitsInWords(project.plan)};
  bool declaresGpus = false;
  for (const PlannedTarget &planned : project.plan.targets()) {
    declaresGpus |= !planned.gpus().empty();
    for (const Switch &each : planned.configuration.with)
      appendNew(report.with, each.spelling());
  }
  report.inviteGpus = !declaresGpus && !report.toolkits.empty() &&
                      !options.request.changedFilesOnly && options.against.empty();
  report.hasBuild = !report.toolkits.empty();
  if (!report.hasBuild && !report.sources.empty() && !project.selection.files.empty())
    report.toolkits = toolkitsInWords(project.selection.files.front().settings());
  if (report.inviteGpus && options.format == Format::Text)
    report.served = servedToday(project.plan, project.selection, analysis.sourceSupport);
  return report;
}

/// CI systems want paths from the repository's root.
Terminal terminalForCi(const Options &options, FileSystem &files) {
  std::string root = repositoryRoot(options.request.directory, files);
  return {root.empty() ? options.request.directory : root};
}

std::string render(const CheckReport &report, const Options &options, FileSystem &files) {
  Terminal terminal = terminalFor(options);
  switch (options.format) {
  case Format::Json:
    return renderCheckJson(report, terminal);
  case Format::Sarif:
    return renderCheckSarif(report, terminalForCi(options, files), files);
  case Format::GitHub:
    return renderCheckGitHub(report, terminalForCi(options, files));
  case Format::GitLab:
    return renderCheckGitLab(report, terminalForCi(options, files), files);
  case Format::Markdown:
    return renderCheckMarkdown(report, terminalForCi(options, files));
  default:
    return renderCheckText(report, terminal, files);
  }
}

/// A report on no change has the table of GPUs in place of their gains and losses.
void addToSummary(const CheckReport &report, const Analysis &analysis, const Options &options,
                  FileSystem &files) {
  const std::string file = path::resolve(options.request.directory, options.summary);
  const Terminal terminal = terminalForCi(options, files);
  const SourceFile *earlier = files.read(file);
  std::string text = concat(earlier && !earlier->bytes().empty() ? earlier->bytes() + '\n' : "",
                            renderCheckMarkdown(report, terminal));
  if (const Project &project = analysis.project; !report.change && report.hasBuild)
    text +=
        '\n' + renderGpuTableMarkdown(gpuTableOf(targetsOfRelease(project.plan, project.selection),
                                                 analysis.sourceSupport, analysis.sourceFacts),
                                      terminal);
  saveFile(file, text);
}

int finish(const CheckReport &report, const Analysis &analysis, const Options &options,
           FileSystem &files) {
  print(render(report, options, files), options.diff ? Stream::Errors : Stream::Output);
  if (stopSignal() != 0)
    std::raise(stopSignal());
  if (!options.summary.empty())
    addToSummary(report, analysis, options, files);
  return exitStatus(report.findings, report.unresolved, options);
}

const Review *reviewFor(const Options &options, FileSystem &files) {
  const Request &request = options.request;
  if (options.against.empty())
    return nullptr;
  for (const auto &[isGiven, name] : {std::pair{options.fix && !request.changedFilesOnly, "--fix"},
                                      {options.diff, "--diff"},
                                      {!options.writeBaseline.empty(), "--write-baseline"},
                                      {request.shardCount > 1, "--shard"}})
    if (isGiven)
      throw Error(concat(name, " works on the whole project, and cannot be given with --against"));
  const Watch watch(options, nullptr, files);
  return &keptUntilExit(new Review(
      reviewChange({options.against, options.baseline, options.failFast && !options.exitZero},
                   watch.request(), files)));
}

CheckReport reportOf(const Review &review, const Options &options) {
  CheckReport report = reportOf(review.analysis, options);
  report.change = review.change;
  report.baselined = review.baselinedFindings;
  report.baselinedUnresolved = review.baselinedUnresolved;
  return report;
}

} // namespace

int runCheck(const Options &options) {
  const Request &request = options.request;
  if (options.diff && options.format != Format::Text)
    throw Error("--diff prints a patch, and has no other format");
  FileSystem &files = keptUntilExit(new FileSystem);
  const Review *review = reviewFor(options, files);
  // A hook that fixes, or that is run on all files, checks its files whole and adds the losses.
  if (review && (request.paths.empty() || !(options.fix || review->namesUnchangedFile)))
    return finish(reportOf(*review, options), review->analysis, options, files);

  Project project = readProject(request, files);
  std::optional<Baselines> baselines;
  if (options.writeBaseline.empty())
    baselines.emplace(options.baseline, project, files);
  // A run that writes a baseline shows no finding early.
  auto dropAccepted = [&](std::vector<Finding> &findings) { baselines->dropHeld(findings); };
  std::optional<Watch> watch(std::in_place, options, dropAccepted, files);
  Analysis &analysis =
      keptUntilExit(new Analysis(analyse(std::move(project), watch->request(), files)));
  std::vector<Finding> shown = watch->shown();
  watch.reset();

  const bool isInterrupted = stopSignal() != 0;
  if (options.diff && !isInterrupted)
    return printDiff(analysis, options, files);
  FixOutcome outcome;
  if (options.fix && !isInterrupted) {
    outcome = applyFixes(analysis, options.unsafeFixes, request, files);
    saveFixes(outcome);
  } else if (!isInterrupted) {
    Request rest = request;
    rest.isStopped = [&] { return analysis.wasStopped; };
    attachFixes(analysis, rest, files);
  }
  if (!options.writeBaseline.empty() && !isInterrupted) {
    const std::string file = path::resolve(request.directory, options.writeBaseline);
    const Baseline all(analysis.findings, analysis.unresolved, path::parent(file), files);
    saveFile(file, files.put(file, all.render()).bytes());
    baselines.emplace(file, analysis.project, files);
  }

  CheckReport report = reportOf(analysis, options);
  report.fixed = std::move(outcome.fixed);
  report.shown = std::move(shown);
  if (baselines) {
    report.baselined = baselines->dropHeld(report.findings);
    report.baselinedUnresolved = baselines->dropHeld(report.unresolved);
  }
  // What a fix has written is compared when it is committed.
  if (review && report.fixed.empty()) {
    std::ranges::copy_if(review->analysis.findings, std::back_inserter(report.findings),
                         [](const Finding &each) { return each.rule == Rule::SupportLost; });
    sortByPlace(report.findings);
  }
  return finish(report, analysis, options, files);
}

} // namespace cuarch::tool
