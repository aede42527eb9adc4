#include "Review/Review.h"

#include "Fix/Driver/Fixing.h"
#include "Project/Exclusion.h"
#include "Review/SupportLost.h"
#include "Run/Baselines.h"
#include "Run/Finishing.h"
#include "Support/Collections.h"
#include "Support/Error.h"
#include "Support/FileKinds.h"

namespace cuarch {
namespace review {
namespace {

/// A source that only loses an image is read just to count its kernels. Past so many, the number of
/// sources says enough.
constexpr size_t maxSourcesCounted = 12;

constexpr size_t firstBatch = 6;

class Reviewer {
public:
  Reviewer(const Difference &difference, Request request, FileSystem &files)
      : difference_(difference), request_(std::move(request)), change_(difference, files),
        before_{change_.before(), {}, change_.renames()}, after_{files} {
    for (const auto &[old, now] : change_.renames())
      after_.renames[now] = old;
  }

  Review run(const ReviewOptions &options) {
    plan();
    const Baselines baselines(options.baseline, after_.project, after_.files);
    const Scope whole = scopeOf(change_, counterpartsOf(after_, before_, change_.paths()), before_,
                                after_, difference_.files);
    for (size_t batch = 0; options.failFast; batch = std::max(firstBatch, batch * firstBatch)) {
      Scope part = whole;
      size_t others = 0;
      size_t left = std::erase_if(part.files, [&](const std::string &file) {
        return isCudaSource(file) && !change_.paths().contains(file) && ++others > batch;
      });
      if (left == 0)
        break;
      Review review = compare(part, baselines, /*isPartial=*/true);
      if (std::ranges::none_of(review.analysis.findings,
                               [](const Finding &each) { return each.level >= Level::Warning; }))
        continue;
      review.change.unreadSources = left;
      return review;
    }
    return compare(whole, baselines, /*isPartial=*/false);
  }

private:
  Review compare(const Scope &scope, const Baselines &baselines, bool isPartial) {
    before_.facts = after_.facts = {};
    std::deque<Counterpart> forward = counterpartsOf(before_, after_, change_.paths());
    std::deque<Counterpart> backward = counterpartsOf(after_, before_, change_.paths());
    const std::set<std::string> oldFiles = oldFilesOf(scope, forward);
    Review review{analyseSide(after_, scope.files)};
    const Analysis old = analyseSide(before_, oldFiles);
    // The sources that are left could show that no PTX would serve.
    std::erase_if(review.analysis.findings, [&](const Finding &finding) {
      return isPartial && traitsOf(finding.rule).wants == RuleTraits::Wants::FallbackPtx;
    });
    keepWhatIsNew(review, old, baselines);
    addUnbuilt(forward, before_, old.project, after_, review.analysis.project);
    addUnbuilt(backward, after_, review.analysis.project, before_, old.project);

    const std::vector<Loss> losses = lossesOf(forward, before_, after_, scope.edited);
    StageResult lost = reportLosses(losses, before_, after_, change_, scope.edited);
    Analysis &analysis = review.analysis;
    appendAll(analysis.findings, lost.findings);
    sortByPlace(analysis.findings);
    appendAll(analysis.unresolved, lost.unresolved);
    appendAll(analysis.unresolved, difference_.unresolved);
    for (const Unresolved &each : old.unresolved)
      if (each.kind == Unresolved::Kind::WorkerFailed)
        analysis.unresolved.push_back(
            {{each.place.path}, "before the change, " + each.reason, each.kind});
    sortUnique(analysis.unresolved);
    review.change.changedFiles = change_.fileCount();
    review.change.gpus = changesByGpu(losses, lossesOf(backward, after_, before_, scope.edited),
                                      analysis.findings, before_, after_);
    return review;
  }

  void plan() {
    after_.project = readProject(request_, after_.files);
    // A build that lies above the selection is tried on a `FileSystem` of its own.
    const bool selectsAll =
        after_.project.selection.covers(repositoryRoot(request_.directory, after_.files));
    if (selectsAll && !change_.altersListings() &&
        std::ranges::none_of(after_.files.consulted().contents, [&](const std::string &file) {
          return change_.paths().contains(file);
        })) {
      before_.project = after_.project;
      return;
    }
    // A database records one side only.
    if (!request_.databaseFolder.empty() && editsBuildFile()) {
      request_.databaseFolder.clear();
      after_.project = readProject(request_, after_.files);
    }
    Request request = request_;
    request.paths.clear();
    for (const std::string &given :
         request_.paths.empty() ? std::vector<std::string>{"."} : request_.paths)
      if (std::string old = after_.otherPathOf(path::resolve(request_.directory, given));
          before_.files.exists(old))
        request.paths.push_back(old);
    if (request.paths.empty())
      return;
    try {
      before_.project = readProject(request, before_.files);
    } catch (const Error &) {
      // The change may be the one that mends the configuration.
      if (!change_.useNewConfigurations())
        throw;
      before_.project = readProject(request, before_.files);
    }
  }

  bool editsBuildFile() const {
    return std::ranges::any_of(after_.project.plan.builds, [&](const Build &build) {
      return std::ranges::any_of(
          build.filesRead, [&](const std::string &file) { return change_.paths().contains(file); });
    });
  }

  std::set<std::string> oldFilesOf(const Scope &scope,
                                   const std::deque<Counterpart> &forward) const {
    std::set<std::string> files;
    for (const Loss &loss : lossesOf(forward, before_, after_, scope.edited))
      if ((loss.kind == Loss::Kind::Source || loss.kind == Loss::Kind::Image) &&
          !scope.files.contains(loss.pair->own.subject()))
        files.insert(loss.pair->own.subject());
    if (files.size() > maxSourcesCounted)
      files.clear();
    files.insert(scope.files.begin(), scope.files.end());
    return files;
  }

  Analysis analyseSide(Side &side, const std::set<std::string> &files) const {
    Project project = narrowedTo(files, side.project);
    Request request = request_;
    request.changedFilesOnly = true;
    request.paths = project.selection.paths;
    Analysis analysis = analyse(std::move(project), request, side.files);
    appendAll(analysis.unresolved, unresolvedOf(side.project));
    sortUnique(analysis.unresolved);
    side.facts = analysis.sourceFacts;
    return analysis;
  }

  void keepWhatIsNew(Review &review, const Analysis &old, const Baselines &baselines) {
    Analysis &analysis = review.analysis;
    Baseline known(old.findings, old.unresolved, request_.directory, before_.files);
    known.rename(change_.renames());
    std::vector<bool> isHeld = known.holds(analysis.findings, after_.files);
    review.change.oldFindings = std::ranges::count(isHeld, true);
    const std::vector<bool> isBaselined = baselines.holds(analysis.findings);
    for (size_t index = 0; index < isHeld.size(); ++index)
      isHeld[index] = isHeld[index] || isBaselined[index];
    // A trial compares all the findings, so the old ones stay until the fixes are found.
    if (holds(isHeld, false)) {
      // No further source is read for a fix's sake, so one that needs that is not called safe.
      analysis.project.selection.wholeBuilds.clear();
      attachFixes(analysis, request_, after_.files);
    }
    review.baselinedFindings = eraseHeld(analysis.findings, isHeld) - review.change.oldFindings;

    // An edit of an open source, or of a line that is not understood, was not checked.
    isHeld = known.holds(analysis.unresolved);
    const std::vector<bool> isAccepted = baselines.holds(analysis.unresolved);
    for (size_t index = 0; index < isHeld.size(); ++index) {
      const Unresolved &each = analysis.unresolved[index];
      bool isOld = isHeld[index] && each.kind == Unresolved::Kind::Other && !isEdited(each.place);
      review.change.oldUnresolved += isOld;
      review.baselinedUnresolved += !isOld && isAccepted[index];
      isHeld[index] = isOld || isAccepted[index];
    }
    eraseHeld(analysis.unresolved, isHeld);
  }

  bool isEdited(const Place &place) {
    return std::ranges::any_of(change_.hunks(), [&](const Hunk &hunk) {
      Place edit = hunk.after.place();
      return edit.path == place.path && edit.line <= place.line && place.line <= edit.endLine &&
             !(hunk.before.text().empty() && hunk.after.text().empty());
    });
  }

  const Difference &difference_;
  Request request_;
  Change change_;
  Side before_;
  Side after_;
};

} // namespace
} // namespace review

Review reviewChange(const ReviewOptions &options, const Request &request, FileSystem &files) {
  const std::string root = repositoryRoot(request.directory, files);
  if (root.empty())
    throw Error("--against compares with a commit, and this folder is in no git repository");
  // A hook is told of a commit, which takes in no untracked file.
  const review::Difference difference =
      review::differenceFrom(options.ref, root, !request.changedFilesOnly);
  Request whole = request;
  whole.findDatabase = whole.changedFilesOnly = false;
  whole.wantsKernels = true;
  if (request.changedFilesOnly)
    whole.paths.clear();
  Review result = review::Reviewer(difference, whole, files).run(options);
  result.change.ref = options.ref;
  result.change.commit = difference.commit;
  result.namesUnchangedFile =
      request.changedFilesOnly && std::ranges::any_of(request.paths, [&](const std::string &given) {
        std::string file = path::resolve(request.directory, given);
        return !difference.oldBytes.contains(file) && !difference.added.contains(file) &&
               !difference.changedModes.contains(file);
      });
  return result;
}

} // namespace cuarch
