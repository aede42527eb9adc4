#include "Fix/Driver/Fixing.h"

#include "Build/BuildSystems.h"
#include "Build/Machine/Machine.h"
#include "Build/Planner.h"
#include "Build/Unevaluated.h"
#include "Fix/Driver/FixCache.h"
#include "Fix/Driver/FixSources.h"
#include "Fix/Driver/Ownership.h"
#include "Fix/Search/Search.h"
#include "Fix/Search/Wording.h"
#include "Fix/Write/Diff.h"
#include "Rules/Flags/FlagRules.h"
#include "Run/Database.h"
#include "Run/Finishing.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Save.h"

namespace cuarch {
namespace {

/// Every `check` pays for the first, and each round of `--fix` for the second.
constexpr fix::Budget reportingBudget{.readings = 4, .extra = 1000, .switches = 10'000};
constexpr fix::Budget fixingBudget{.readings = 12, .extra = 20'000, .switches = 1'000'000};
/// A round applies the fixes that do not depend on each other.
constexpr unsigned maxRounds = 32;

/// The builds as their files have them. A compile database outranks those files only until one is
/// edited, so a trial is compared with this.
BuildPlan withoutDatabase(const BuildPlan &plan, FileSystem &files) {
  BuildPlan written;
  for (const Build &build : plan.builds)
    written.builds.push_back(build.root.kind == BuildKind::CompileDatabase ||
                                     startsOtherBuilds(build.root.kind)
                                 ? build
                                 : planBuild(build.root, build.settings, files));
  return written;
}

/// The builds of the checkout that were not selected, and share a file with one that was.
std::vector<Build> unselectedReadersOf(const BuildPlan &plan, const Request &request,
                                       FileSystem &files) {
  if (request.paths.empty() || plan.builds.empty() || request.nvccFlags)
    return {};
  const Build &first = plan.builds.front();
  Request whole = request;
  whole.paths = {scripts::findRepository(path::parent(first.root.path), files)};
  whole.changedFilesOnly = false;
  if (!path::isWithin(request.directory, whole.paths[0]))
    whole.paths = {first.settings->root};
  if (whole.paths[0].empty() || !path::isWithin(request.directory, whole.paths[0]))
    return {};
  std::set<std::string> selected;
  std::set<BuildRoot> roots;
  for (const Build &build : plan.builds) {
    selected.insert(build.filesRead.begin(), build.filesRead.end());
    roots.insert(build.root);
  }
  std::vector<Build> others = readProject(whole, files).plan.builds;
  std::erase_if(others, [&](const Build &build) {
    return roots.contains(build.root) || build.root.kind == BuildKind::CompileDatabase ||
           std::ranges::none_of(build.filesRead,
                                [&](const std::string &path) { return selected.contains(path); });
  });
  return others;
}

/// The builds that a trial is compared with, where those are not the analysis's own.
std::optional<BuildPlan> planForTrials(const Analysis &analysis, const Request &request,
                                       bool onlyReports, FileSystem &files) {
  if (analysis.findings.empty())
    return std::nullopt;
  std::optional<BuildPlan> plan;
  if (findDatabase(request, files))
    plan = withoutDatabase(analysis.project.plan, files);
  // A report on some files, as in a hook or an editor, cannot afford to read every build.
  if (onlyReports)
    return plan;
  const std::vector<Build> others = unselectedReadersOf(analysis.project.plan, request, files);
  if (!plan && !others.empty())
    plan = analysis.project.plan;
  if (plan)
    appendAll(plan->builds, others);
  return plan;
}

/// The finding, on those targets of `written` that have the images which were recorded.
Finding asWritten(Finding finding, const BuildPlan &plan, const BuildPlan &written) {
  std::vector<TargetRef> targets;
  for (TargetRef ref : finding.targets) {
    const Target &recorded = plan.at(ref).target;
    const auto &configurations = written.builds[ref.build].configurations;
    const std::vector<Target> &all = configurations[ref.configuration].reading.targets;
    for (ref.target = 0; ref.target < all.size(); ++ref.target)
      if (all[ref.target].name == recorded.name &&
          all[ref.target].request.images() == recorded.request.images())
        appendNew(targets, ref);
  }
  finding.targets = targets;
  return finding;
}

/// The search for the fixes of one analysis.
class Fixer {
public:
  Fixer(Analysis &analysis, const Request &request, FileSystem &files, FixSources::Effort effort,
        std::set<std::string> &givenLists)
      : analysis_(analysis), givenLists_(givenLists), files_(files),
        onlyReports_(effort == FixSources::Effort::Report),
        ownership_(analysis.project, request, files), sources_(analysis, request, effort, files),
        headers_(request.directory, files),
        services_{analysis.sourceSupport, std::bind_front(&FixSources::verdictOn, &sources_),
                  [this](const BuildPlan &plan, FileSystem &layer) {
                    return judgeFlags(plan, analysis_.sourceSupport, layer);
                  },
                  [this](const std::string &file) { return mayEdit(file); },
                  [this](const Source &source, const Settings &settings) {
                    return headers_.allFilesOf(
                        source.path, SourceLibrary::givenOptions(source, settings), settings);
                  }},
        written_(planForTrials(analysis, request, onlyReports_, files)),
        search_(written_ ? *written_ : analysis.project.plan, files, services_,
                onlyReports_ ? reportingBudget : fixingBudget) {}

  struct Found {
    Finding *finding;
    fix::ProvedFix fix;
  };

  /// Attaches the fixes, and returns them, the most urgent first.
  std::vector<Found> attach(Fix::Safety boldest) {
    std::vector<Finding *> findings;
    for (Finding &finding : analysis_.findings)
      if (traitsOf(finding.rule).bestSafety <= boldest || isLeftOver(finding))
        findings.push_back(&finding);
    std::ranges::stable_sort(findings, {}, [](const Finding *finding) {
      return std::pair(finding->level == Level::Note, traitsOf(finding->rule).fixOrder);
    });
    std::vector<Finding> toFix;
    toFix.reserve(findings.size());
    for (Finding *finding : findings) {
      sources_.dropUnlaunchedImages(*finding);
      toFix.push_back(written_ ? asWritten(*finding, analysis_.project.plan, *written_) : *finding);
    }
    // The rounds of --fix settle a line's findings one after another.
    std::vector<std::optional<fix::ProvedFix>> fixes =
        search_.run(toFix, /*joinsLines=*/onlyReports_);

    std::vector<Found> found;
    for (size_t i = 0; i < findings.size(); ++i) {
      Finding &finding = *findings[i];
      if (fixes[i])
        finding.fix = Fix{fixes[i]->safety, fixes[i]->title, fixes[i]->patch.edits(files_)};
      else if (finding.fix)
        fixes[i] = adopt(*finding.fix);
      // Removing the flags that switch a list off is one of two ways, and the advice is the other.
      if (!finding.fix || finding.rule == Rule::IgnoredArchSetting)
        if (std::optional<Advice> advice = fix::listToUse(finding, analysis_.project.plan);
            advice && !holds(finding.advice, advice->label, &Advice::label))
          finding.advice.push_back(*advice);
      if (fixes[i])
        found.push_back({&finding, std::move(*fixes[i])});
    }
    return found;
  }

  /// Applies the fixes that can go together, and returns their findings.
  std::vector<Finding> applyRound(bool unsafe, FixOutcome &outcome) {
    std::vector<Found> chosen =
        choose(attach(Fix::Safety::Unsafe), unsafe ? Fix::Safety::Unsafe : Fix::Safety::Safe);
    if (chosen.empty())
      return {};
    fix::Patch first = chosen[0].fix.patch, patch = jointPatchOf(chosen);
    if (patch != first && !search_.holdTogether(patch, unsafe)) {
      std::erase_if(chosen, [&](const Found &other) { return other.fix.patch != first; });
      patch = first;
    }
    for (const auto &[path, replacements] : patch.files())
      if (std::ranges::none_of(outcome.changed,
                               [&path = path](const FixOutcome::ChangedFile &file) {
                                 return file.before->path() == path;
                               }))
        outcome.changed.push_back(
            {.before = &files_.require(path), .otherNames = ownership_.otherNamesOf(path)});
    patch.apply(files_, files_);
    std::vector<Finding> fixed;
    for (const Found &found : chosen) {
      fixed.push_back(*found.finding);
      // A list that was only ignored is the project's own, so later rounds do not tidy it.
      if (found.finding->rule == Rule::IgnoredArchSetting)
        continue;
      for (TargetRef ref : found.finding->targets)
        if (const Target &target = analysis_.project.plan.at(ref).target;
            target.request.isDefault())
          givenLists_.insert(target.name);
    }
    return fixed;
  }

  bool hasRunTrials() const { return search_.hasRunTrials(); }
  /// The files that some fix would have edited, had it been allowed to and proved.
  const std::set<std::string> &candidates() const { return candidates_; }

private:
  bool mayEdit(const std::string &file) {
    candidates_.insert(file);
    return ownership_.mayEdit(file) && !isUnevaluatedBuildFile(file);
  }

  /// A fix keeps nvcc's default beside a new list, and a later one may leave that with no use.
  bool isLeftOver(const Finding &finding) const {
    return finding.rule == Rule::RedundantArch &&
           std::ranges::all_of(finding.targets, [&](TargetRef ref) {
             return givenLists_.contains(analysis_.project.plan.at(ref).target.name);
           });
  }

  /// A rule that reads sources may bring its own fix.
  std::optional<fix::ProvedFix> adopt(const Fix &given) {
    fix::Changes changes;
    for (const Edit &edit : given.edits) {
      const SourceFile *file = files_.read(edit.place.path);
      if (!file || !mayEdit(file->path()))
        return std::nullopt;
      changes.push_back({file->spanOf(edit.place), edit.text});
    }
    std::optional<fix::Patch> patch = fix::Patch().followedBy(changes, {}, files_);
    if (!patch || patch->files().empty())
      return std::nullopt;
    return fix::ProvedFix{*patch, given.safety, given.title};
  }

  /// A fix waits for every more urgent one that concerns the same target.
  std::vector<Found> choose(std::vector<Found> found, Fix::Safety boldest) {
    std::vector<Found> chosen;
    fix::Patch joint;
    fix::Subjects taken;
    for (Found &each : found) {
      const fix::ProvedFix &fix = each.fix;
      if (fix.safety > boldest && !(fix.isHarmless && isLeftOver(*each.finding)))
        continue;
      bool isRepeat = std::ranges::any_of(
          chosen, [&](const Found &other) { return other.fix.patch == fix.patch; });
      size_t expected = taken.size() + fix.subjects.size();
      taken.insert(fix.subjects.begin(), fix.subjects.end());
      if (!isRepeat && (taken.size() < expected || fix.patch.collidesWith(joint, files_)))
        continue;
      if (!isRepeat)
        joint.add(fix.patch);
      chosen.push_back(std::move(each));
    }
    return chosen;
  }

  static fix::Patch jointPatchOf(const std::vector<Found> &chosen) {
    std::vector<fix::Patch> distinct;
    for (const Found &found : chosen)
      appendNew(distinct, found.fix.patch);
    fix::Patch joint;
    for (const fix::Patch &patch : distinct)
      joint.add(patch);
    return joint;
  }

  Analysis &analysis_;
  /// The targets that had only nvcc's default until an earlier round.
  std::set<std::string> &givenLists_;
  FileSystem &files_;
  bool onlyReports_;
  Ownership ownership_;
  FixSources sources_;
  std::set<std::string> candidates_;
  HeaderSearch headers_;
  fix::Services services_;
  std::optional<BuildPlan> written_;
  fix::Search search_;
};

/// The sources are analysed up front for any image that the fixes of these rules add.
bool addsOnlyForeseenImages(const Finding &fixed) {
  return fix::addsImages(fixed.rule) || fixed.rule == Rule::RedundantArch;
}

/// Reads the builds again, and judges their flags by what is known of the sources already. It finds
/// only a part of what `analyse` would.
void judgeFlagsAgain(Analysis &analysis, const Request &request, FileSystem &files) {
  analysis.project = readProject(request, files);
  const auto &[plan, selection] = analysis.project;
  const bool judgesFlags = request.shardIndex == 0;
  std::vector<Finding> raw = checkFlags(plan, analysis.sourceSupport);
  std::erase_if(raw, [&](const Finding &finding) {
    return !selection.covers(finding.place.path) || !judgesFlags;
  });
  IgnoreComments comments(files);
  analysis.findings = finishFindings(std::move(raw), plan, selection, comments);
}

} // namespace

void attachFixes(Analysis &analysis, const Request &request, FileSystem &files) {
  if (analysis.findings.empty())
    return;
  FixCache cache(analysis, request, files);
  if (std::optional<std::vector<Finding>> known = cache.find()) {
    analysis.findings = std::move(*known);
    return;
  }
  std::set<std::string> givenLists;
  Fixer fixer(analysis, request, files, FixSources::Effort::Report, givenLists);
  fixer.attach(Fix::Safety::Suggestion);
  if (fixer.hasRunTrials())
    cache.store(analysis.findings, fixer.candidates());
}

FixOutcome applyFixes(Analysis &analysis, bool unsafe, const Request &request, FileSystem &files,
                      bool confirmsAddedArchs) {
  const auto effort =
      confirmsAddedArchs ? FixSources::Effort::ApplyAndConfirm : FixSources::Effort::Apply;
  FixOutcome outcome;
  std::set<std::string> givenLists;
  bool isPartial = false;
  for (unsigned round = 1; round <= maxRounds; ++round) {
    std::vector<Finding> fixed =
        Fixer(analysis, request, files, effort, givenLists).applyRound(unsafe, outcome);
    if (fixed.empty() && !isPartial)
      break;
    appendAll(outcome.fixed, fixed);
    // The sources cost most, so they are judged again only once the lists have settled.
    isPartial =
        !fixed.empty() && round < maxRounds && std::ranges::all_of(fixed, addsOnlyForeseenImages);
    if (isPartial)
      judgeFlagsAgain(analysis, request, files);
    else
      analysis = analyse(fixed.empty() ? std::move(analysis.project) : readProject(request, files),
                         request, files);
  }
  // These only tidied what other fixes wrote.
  std::erase_if(outcome.fixed,
                [](const Finding &each) { return each.rule == Rule::RedundantArch; });
  for (FixOutcome::ChangedFile &file : outcome.changed)
    file.after = &files.require(file.before->path());
  std::erase_if(outcome.changed, [](const FixOutcome::ChangedFile &file) {
    return file.before->bytes() == file.after->bytes();
  });
  std::ranges::sort(outcome.changed, {},
                    [](const FixOutcome::ChangedFile &file) { return file.before->path(); });
  return outcome;
}

void saveFixes(const FixOutcome &outcome) {
  std::vector<Rewrite> rewrites;
  rewrites.reserve(outcome.changed.size());
  for (const FixOutcome::ChangedFile &file : outcome.changed)
    rewrites.push_back(
        {file.before->path(), file.before->bytes(), file.after->bytes(), file.otherNames});
  saveRewrites(rewrites);
}

std::string diffOf(const FixOutcome &outcome, const std::string &directory) {
  std::string diff;
  for (const auto &[before, after, otherNames] : outcome.changed) {
    // A patch holds the bytes as they are saved, so that it applies. UTF-16 could not be read so.
    bool isWide = before->bytes().find('\0') != std::string::npos;
    diff += fix::unifiedDiff(path::relative(directory, before->path()),
                             isWide ? before->text() : before->bytes(),
                             isWide ? after->text() : after->bytes());
  }
  return diff;
}

} // namespace cuarch
