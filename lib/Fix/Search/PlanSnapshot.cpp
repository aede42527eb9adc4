#include "Fix/Search/PlanSnapshot.h"

#include "Arch/Loading.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::fix {
namespace {

/// A configuration's label may hold its list, so those that are otherwise alike are numbered.
std::vector<std::string> namesOf(const std::vector<Configuration> &configurations) {
  std::vector<std::string> names;
  std::map<std::pair<std::string, bool>, size_t> seen;
  for (const Configuration &configuration : configurations) {
    std::string name = concat(configuration.toolkit().name(), '\n', configuration.via, '\n',
                              configuration.invocation.path, '\n', configuration.noGpuBecause);
    for (const Switch &turnedOn : configuration.with)
      name += '\n' + turnedOn.spelling();
    names.push_back(concat(name, '\n', seen[{name, configuration.invocation.gpuVisible}]++));
  }
  return names;
}

size_t countUnresolved(const Build &build) {
  std::set<std::string> reasons;
  for (const Unresolved &item : build.unresolved)
    reasons.insert(item.reason);
  return reasons.size();
}

/// The findings of each rule that has more of them than it had, or more that fail a check.
std::vector<const Finding *> newFindings(const PlanSnapshot::Entry &before,
                                         const PlanSnapshot::Entry &after) {
  auto countLike = [](const PlanSnapshot::Entry &entry, const Finding &model) {
    return std::ranges::count_if(entry.findings, [&](const Finding *finding) {
      return finding->rule == model.rule &&
             (model.level == Level::Note || finding->level != Level::Note);
    });
  };
  std::vector<const Finding *> found;
  for (const Finding *finding : after.findings)
    if (countLike(after, *finding) > countLike(before, *finding))
      found.push_back(finding);
  return found;
}

/// As when a flag is added inside a helper that is called for each architecture.
bool repeatsNewImage(const ArchRequest &request, const ImageSet &old) {
  ImageSet seen;
  return std::ranges::any_of(request.requested, [&](const RequestedImage &each) {
    return !old.contains(each.image) && !seen.insert(each.image).second;
  });
}

/// Whether the subject's configuration had targets, and no list of theirs was refused.
bool wasBuilding(const PlanSnapshot &before, const Subject &subject) {
  bool hasTargets = false;
  for (auto entry = before.entries().lower_bound({subject.build, subject.configuration});
       entry != before.entries().end() && entry->first.build == subject.build &&
       entry->first.configuration == subject.configuration;
       ++entry)
    for (TargetRef ref : entry->second.targets) {
      if (before.plan.at(ref).isRefused())
        return false;
      hasTargets = true;
    }
  return hasTargets;
}

class TargetComparison {
public:
  TargetComparison(const PlannedTarget &before, const PlannedTarget &after,
                   AddedImageCheck &addedImages, Difference &difference)
      : before_(before), after_(after), addedImages_(addedImages), difference_(difference),
        old_(before.target.request.images()), new_(after.target.request.images()) {}

  /// Whether there is any difference.
  bool run() {
    const ArchRequest &was = before_.target.request, &now = after_.target.request;
    bool sameInputs = hasSameInputs(before_.target, after_.target);
    difference_.before = old_;
    difference_.after = new_;
    difference_.wasRefused |= before_.isRefused();
    difference_.broken |= now.status > was.status || (after_.isRefused() && !before_.isRefused()) ||
                          (old_.size() == was.requested.size() && repeatsNewImage(now, old_));
    if (!sameInputs)
      difference_.caveat = concat("it changes other flags or sources of ", before_.target.name);
    if (now.status < was.status && before_.configuration.noGpuBecause.empty())
      difference_.caveat = "the build machine's own GPU may not be among these";
    if (old_ != new_) {
      judgeNewImages();
      judgeSurroundings();
      judgeGpus();
    }
    return old_ != new_ || !sameInputs || now.status != was.status || difference_.broken ||
           after_.isRefused() != before_.isRefused();
  }

private:
  void judgeNewImages() {
    for (Image image : new_) {
      if (old_.contains(image) || difference_.broken || !hasConsumer())
        continue;
      AddedImageCheck::Objection objection = addedImages_.judge(before_, after_, image);
      difference_.broken |= objection.isFatal;
      if (!objection.caveat.empty())
        difference_.caveat = std::move(objection.caveat);
    }
  }

  bool hasConsumer() const {
    return after_.configuration.invocation.kind != BuildKind::StandaloneList;
  }

  bool isToolkitCertain() const {
    ToolkitOrigin origin = before_.configuration.toolkitOrigin;
    return origin != ToolkitOrigin::NvccOnPath && origin != ToolkitOrigin::Assumed;
  }

  /// A list that the toolkit at hand refuses was written for another, which must still take it.
  bool leavesItsToolkits() const {
    bool hadOne = false;
    for (const Toolkit &toolkit : Catalog::builtin().toolkits) {
      auto isTaken = [&](Image image) { return toolkit.supports(image.virtualArch); };
      if (!std::ranges::all_of(old_, isTaken))
        continue;
      if (std::ranges::all_of(new_, isTaken))
        return false;
      hadOne = true;
    }
    return hadOne;
  }

  /// What is not known of where the list goes.
  void judgeSurroundings() {
    // Whatever is built with a list, it cannot have used an entry that the tools refuse.
    if (holds(before_.target.request.refusals, Refusal::Kind::Invalid, &Refusal::kind))
      return;
    bool dropsOnlyRefused =
        before_.isRefused() && isToolkitCertain() && std::ranges::includes(old_, new_);
    if (addedImages_.isInRecipe(before_.configuration) &&
        virtualArchsOf(old_) != virtualArchsOf(new_))
      difference_.caveat = "the conda recipe picks its own toolkit";
    else if (before_.isRefused() && !isToolkitCertain() && leavesItsToolkits())
      difference_.caveat = "the toolkits that take the list today would refuse it; pass --cuda";
    else if (!hasConsumer() && !dropsOnlyRefused)
      difference_.caveat = "what is built with this list was not seen";
  }

  void judgeGpus() {
    DriverSupport driver = before_.driverSupport();
    for (const Architecture &gpu : Catalog::builtin().architectures) {
      Verdict was = loadVerdict(old_, gpu.arch, driver), now = loadVerdict(new_, gpu.arch, driver);
      if (now > was)
        (now == Verdict::Jit ? difference_.slowed : difference_.lost).insert(gpu.arch);
    }
    for (const Gpu &gpu : before_.gpus())
      if (difference_.lost.contains(gpu.capability))
        difference_.lostDeclared.insert(gpu.capability);
  }

  const PlannedTarget &before_;
  const PlannedTarget &after_;
  AddedImageCheck &addedImages_;
  Difference &difference_;
  ImageSet old_;
  ImageSet new_;
};

} // namespace

PlanSnapshot::PlanSnapshot(const BuildPlan &plan, std::vector<size_t> indices,
                           std::vector<Finding> findings)
    : plan(plan), indices(std::move(indices)), findings(std::move(findings)) {
  std::vector<std::vector<std::string>> names;
  names.reserve(plan.builds.size());
  for (const Build &build : plan.builds)
    names.push_back(namesOf(build.configurations));
  for (const PlannedTarget &planned : plan.targets()) {
    const Target &target = planned.target;
    Subject subject{
        this->indices[planned.ref.build], names[planned.ref.build][planned.ref.configuration],
        concat(target.name, '\n', target.sources.empty() ? "" : target.sources[0].path)};
    entries_[subject].targets.push_back(planned.ref);
    subjects_.emplace(planned.ref, std::move(subject));
  }
  for (const Finding &finding : this->findings)
    for (const Subject &subject : subjectsOf(finding))
      entries_[subject].findings.push_back(&finding);
}

const PlanSnapshot::Entry &PlanSnapshot::at(const Subject &subject) const {
  static const Entry none;
  auto found = entries_.find(subject);
  return found == entries_.end() ? none : found->second;
}

Subjects PlanSnapshot::subjectsOf(const Finding &finding) const {
  Subjects subjects;
  for (TargetRef target : finding.targets)
    subjects.insert(subjectOf(target));
  if (subjects.empty())
    subjects.insert({.name = finding.place.path});
  return subjects;
}

std::map<Subject, Difference> compare(const PlanSnapshot &before, const PlanSnapshot &after,
                                      AddedImageCheck &addedImages) {
  std::map<Subject, Difference> differences;
  for (size_t i = 0; i < after.indices.size(); ++i)
    if (countUnresolved(after.plan.builds[i]) >
        countUnresolved(before.plan.builds[after.indices[i]]))
      differences[{after.indices[i]}].broken = true;
  for (const auto &[subject, entry] : before.entries())
    if (holds(after.indices, subject.build) && after.at(subject).targets.empty())
      differences[subject].broken = true;

  for (const auto &[subject, now] : after.entries()) {
    const PlanSnapshot::Entry &was = before.at(subject);
    Difference difference{.newFindings = newFindings(was, now)};
    bool differs = !difference.newFindings.empty();
    // A target that is new was stopped by the fault, or hidden by it.
    difference.wasRefused = was.targets.empty() && !now.targets.empty();
    if (difference.wasRefused && wasBuilding(before, subject)) {
      difference.caveat = "it also builds " + after.plan.at(now.targets[0]).target.name;
      differs = true;
    }
    size_t pairs = was.targets.empty() ? 0 : std::max(was.targets.size(), now.targets.size());
    for (size_t i = 0; i < pairs && !now.targets.empty(); ++i)
      differs |= TargetComparison(before.plan.at(was.targets[std::min(i, was.targets.size() - 1)]),
                                  after.plan.at(now.targets[std::min(i, now.targets.size() - 1)]),
                                  addedImages, difference)
                     .run();
    if (differs)
      differences.emplace(subject, std::move(difference));
  }
  return differences;
}

} // namespace cuarch::fix
