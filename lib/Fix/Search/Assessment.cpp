#include "Fix/Search/Assessment.h"

#include "Arch/Loading.h"
#include "Build/Machine/CondaPins.h"
#include "Fix/Propose/ImageDelta.h"
#include "Fix/Search/Uses.h"
#include "Fix/Search/Wording.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch::fix {
namespace {

using Differences = std::map<Subject, const Difference *>;

enum class Progress { None, Some, Settled };

size_t countOf(Rule rule, const PlanSnapshot::Entry &entry) {
  return std::ranges::count(entry.findings, rule, &Finding::rule);
}

Progress progressOn(const Subject &subject, const Finding &finding, const PlanSnapshot &before,
                    const PlanSnapshot &after) {
  const PlanSnapshot::Entry &was = before.at(subject), &now = after.at(subject);
  size_t count = countOf(finding.rule, was);
  bool wasRead = subject.build == Subject::noBuild || !now.targets.empty();
  if (wasRead && countOf(finding.rule, now) < count)
    return Progress::Settled;
  if (was.targets.empty() || now.targets.empty())
    return Progress::None;
  PlannedTarget target = before.plan.at(was.targets[0]);
  ImageDelta delta = deltaOf(finding, target);
  ImageSet images = after.plan.at(now.targets[0]).target.request.images();
  auto isBuilt = [&](Image image) { return images.contains(image); };
  if ((delta.add.empty() && delta.remove.empty()) || !std::ranges::all_of(delta.add, isBuilt) ||
      std::ranges::any_of(delta.remove, isBuilt))
    return Progress::None;
  // A trial does not run the rules on sources, so the images that they ask for settle them.
  return count == 0 ? Progress::Settled : Progress::Some;
}

bool dropsOnlyWhatItMeans(const Candidate &candidate, const Difference &difference) {
  return !candidate.drops || std::ranges::all_of(difference.before, [&](Image image) {
    return difference.after.contains(image) || candidate.drops->contains(image);
  });
}

/// Whether an `a` or `f` target goes that the finding is not about.
bool dropsSuffixedTarget(const Finding &finding, const Difference &difference) {
  if (difference.wasRefused || !addsImages(finding.rule))
    return false;
  const ArchSet kept = virtualArchsOf(difference.after);
  return std::ranges::any_of(virtualArchsOf(difference.before),
                             [&](Arch arch) { return !arch.isPlain() && !kept.contains(arch); });
}

/// Notes which of the line's other findings the fix settles, and gives the most urgent of the rest.
const Finding *countSiblings(ProvedFix &fix, const std::set<Rule> &siblings,
                             const PlanSnapshot &after) {
  const Finding *next = nullptr;
  fix.alsoSettles = siblings;
  for (const Subject &subject : fix.subjects)
    for (const Finding *left : after.at(subject).findings)
      if (fix.alsoSettles.erase(left->rule) > 0 &&
          (!next || traitsOf(left->rule).fixOrder < traitsOf(next->rule).fixOrder))
        next = left;
  fix.leftOnLine = siblings.size() - fix.alsoSettles.size();
  return next;
}

/// Whether a build that fails today is taken to serve no GPU. It is not where cuarch only assumed
/// the toolkit, or where the list is right and the source at fault.
bool ignoresLostGpus(const Finding &finding, const PlanSnapshot &before) {
  return traitsOf(finding.rule).stops == RuleTraits::Stops::List &&
         std::ranges::none_of(finding.targets, [&](TargetRef target) {
           return finding.needsNewToolkit &&
                  before.plan.at(target).configuration.toolkitOrigin == ToolkitOrigin::Assumed;
         });
}

/// Why the change would harm a build with a toolkit that a conda file pins, which no trial reads.
std::string caveatOfPins(const std::vector<scripts::ToolkitPin> &pins, const ListChange &change,
                         const ImageSet &guarded) {
  const ArchSet before = virtualArchsOf(change.before), after = virtualArchsOf(change.after);
  for (const scripts::ToolkitPin &pin : pins) {
    const std::optional<Toolkit> toolkit = Catalog::builtin().toolkit(*pin.version);
    auto isTaken = [&](Arch arch) { return toolkit->supports(arch); };
    if (!toolkit || !std::ranges::all_of(before, isTaken))
      continue;
    const std::string who =
        concat(path::filename(pin.place.file->path()), " pins CUDA ", toolkit->name());
    for (Arch arch : after)
      if (!isTaken(arch) && !virtualArchsOf(guarded).contains(arch))
        return concat(who, ", which lacks ", arch.sm());
    for (Arch arch : before)
      if (!loadedImage(change.after, arch.plain()) && !virtualArchsOf(guarded).contains(arch))
        return concat(who, ", which still builds ", arch.sm());
  }
  return {};
}

/// Why the patch is unsafe for what lies outside the trial, else empty.
std::string caveatBeyondTrial(const Candidate &candidate, FixContext &original,
                              const PlanSnapshot &before, const Differences &differences) {
  bool wasBuilt = false;
  ListEdit edit{candidate.patch};
  std::map<std::string, std::vector<scripts::ToolkitPin>> pinsByFolder;
  for (const auto &[subject, difference] : differences) {
    wasBuilt |= !difference->wasRefused;
    if (difference->before == difference->after)
      continue;
    const PlannedTarget target = before.plan.at(before.at(subject).targets[0]);
    const Configuration &build = target.configuration;
    if (!std::ranges::includes(virtualArchsOf(difference->before),
                               virtualArchsOf(difference->after))) {
      edit.addsArchitecture = true;
      for (const Use &use : original.usesOf(target.ref))
        if (use.number && (!use.whole || use.whole->spec.computed))
          appendNew(edit.numbers, use.number->spec.core);
    }
    // A list in a script that starts the build is not the one that a conda recipe builds with.
    if (!build.via.empty() || build.toolkitOrigin == ToolkitOrigin::Pinned)
      continue;
    auto [pins, isNew] = pinsByFolder.try_emplace(path::parent(build.invocation.path));
    if (isNew)
      pins->second = scripts::condaPinsOfProject(pins->first, original.files);
    if (std::string caveat =
            caveatOfPins(pins->second, {difference->before, difference->after}, candidate.guarded);
        !caveat.empty())
      return caveat;
  }
  return wasBuilt ? caveatOfUses(edit, original) : "";
}

/// Sets the fix's safety, and words its title with its cost.
void setSafetyAndTitle(ProvedFix &fix, const Finding &finding, const Candidate &candidate,
                       FixContext &original, const PlanSnapshot &before, const PlanSnapshot &after,
                       const Differences &differences) {
  FixCost cost{.caveat = candidate.caveat};
  bool ignoresLosses = ignoresLostGpus(finding, before), costsGpus = false;
  std::vector<ListChange> lists;
  for (const auto &[subject, difference] : differences) {
    bool isLossIgnored = ignoresLosses && difference->wasRefused;
    costsGpus |= !isLossIgnored && (!difference->lost.empty() || !difference->slowed.empty());
    costsGpus |= std::ranges::any_of(
        difference->lostDeclared, [&](Arch gpu) { return !loadedImage(candidate.guarded, gpu); });
    // A test of the version keeps them for the toolkits that have them.
    if (!isLossIgnored || candidate.title.empty()) {
      cost.lost.insert(difference->lost.begin(), difference->lost.end());
      cost.slowed.insert(difference->slowed.begin(), difference->slowed.end());
    }
    if (cost.caveat.empty())
      cost.caveat = difference->caveat;
    if (difference->before != difference->after)
      lists.push_back({difference->before, difference->after,
                       spellingOf(after.plan.at(after.at(subject).targets[0]).target.request)});
  }
  if (!costsGpus && cost.caveat.empty() && !lists.empty())
    cost.caveat = caveatBeyondTrial(candidate, original, before, differences);
  if (cost.caveat.empty() && !finding.assumption.empty())
    cost.caveat = "it rests on an assumption";
  fix.isHarmless = !costsGpus && cost.caveat.empty();
  fix.safety = std::max(fix.isHarmless ? Fix::Safety::Safe : Fix::Safety::Unsafe,
                        traitsOf(finding.rule).bestSafety);
  fix.title = candidate.title.empty() ? describe(lists) : candidate.title;
  fix.title += describe(cost);
}

} // namespace

Assessment assess(const Finding &finding, const std::set<Rule> &siblings,
                  const Candidate &candidate, FixContext &original, const PlanSnapshot &before,
                  const Trial &trial, const Differences &differences) {
  ProvedFix fix{.patch = candidate.patch, .subjects = before.subjectsOf(finding)};
  Progress best = Progress::None;
  for (const Subject &subject : fix.subjects) {
    Progress progress = progressOn(subject, finding, before, trial.snapshot());
    best = std::max(best, progress);
    fix.incomplete |= progress != Progress::Settled;
  }
  if (best == Progress::None || trial.snapshot().indices.empty())
    return {};

  Assessment assessment;
  bool doesHarm = false;
  for (const auto &[subject, difference] : differences) {
    if (difference->broken || !dropsOnlyWhatItMeans(candidate, *difference) ||
        dropsSuffixedTarget(finding, *difference))
      return {};
    fix.subjects.insert(subject);
    for (const Finding *brought : difference->newFindings) {
      if (brought->level == Level::Note) {
        fix.addsNotes = true;
        continue;
      }
      (difference->wasRefused ? fix.incomplete : doesHarm) = true;
      if (!assessment.toRepair ||
          traitsOf(brought->rule).fixOrder < traitsOf(assessment.toRepair->rule).fixOrder)
        assessment.toRepair = brought;
    }
  }
  if (!doesHarm) {
    if (const Finding *left = countSiblings(fix, siblings, trial.snapshot()); !assessment.toRepair)
      assessment.toRepair = left;
    setSafetyAndTitle(fix, finding, candidate, original, before, trial.snapshot(), differences);
    assessment.fix = std::move(fix);
  }
  return assessment;
}

} // namespace cuarch::fix
