#include "Verify/Prediction.h"

#include "Model/SourceFacts.h"
#include "Project/IgnoreComments.h"

#include <algorithm>
#include <functional>

namespace cuarch {

Prediction revised(const Prediction &before, Prediction after) {
  const auto isOfSources = [](const Finding &finding) {
    return traitsOf(finding.rule).input == RuleTraits::Input::Sources;
  };
  const auto isOpen = [&](TargetRef ref) {
    return std::ranges::any_of(after.plan.at(ref).target.sources, [&](const Source &source) {
      return after.openSources.contains(source.path);
    });
  };
  std::erase_if(after.findings, std::not_fn(isOfSources));
  std::set<std::pair<Rule, Place>> found;
  for (const Finding &finding : after.findings)
    found.emplace(finding.rule, finding.place);
  for (const Finding &finding : before.findings)
    if (!isOfSources(finding) || (!found.contains({finding.rule, finding.place}) &&
                                  std::ranges::any_of(finding.targets, isOpen)))
      after.findings.push_back(finding);
  std::set<std::pair<TargetRef, Place>> launched;
  for (const KernelLaunch &launch : after.launches)
    launched.emplace(launch.target, launch.step.place);
  for (const KernelLaunch &launch : before.launches)
    if (isOpen(launch.target) && !launched.contains({launch.target, launch.step.place}))
      after.launches.push_back(launch);
  return after;
}

std::vector<KernelLaunch> launchesToJudge(const BuildPlan &plan,
                                          const std::map<TargetRef, HostPaths> &hostPaths,
                                          const std::vector<Finding> &findings, FileSystem &files) {
  std::set<Place> reported;
  for (const Finding &finding : findings)
    if (finding.rule == Rule::ResourceLimit && finding.level == Level::Error)
      reported.insert(finding.place);
  IgnoreComments comments(files);
  std::vector<KernelLaunch> launches;
  // Whoever takes a kernel's address may opt in. An empty name stands for any kernel.
  std::set<std::string> optedIn;
  for (const auto &[ref, paths] : hostPaths) {
    const PlannedTarget planned = plan.at(ref);
    const bool isJudged = planned.settings()
                              .levelFor(Rule::ResourceLimit, planned.target.name)
                              .value_or(Level::Error) == Level::Error;
    for (HostStep step : paths.steps()) {
      if (step.kind != HostStep::Kind::Launch && !step.isSizeInDoubt) {
        optedIn.insert(step.to);
      } else if (isJudged && step.place &&
                 (step.hasShape() || step.isSizeInDoubt || step.bytes.value_or(0) > 0) &&
                 !reported.contains(step.place) &&
                 !comments.silences({.rule = Rule::ResourceLimit, .place = step.place})) {
        step.gpus = paths.gpusReaching(step);
        step.possibleGpus &= paths.gpusPossiblyReaching(step.from);
        launches.push_back({ref, std::move(step)});
      }
    }
  }
  for (KernelLaunch &launch : launches)
    launch.mayOptIn = optedIn.contains("") || optedIn.contains(launch.step.to);
  return launches;
}

std::map<std::string, std::set<std::string>> optionalKernelsOf(const BuildPlan &plan,
                                                               const FactsQuery &factsOf) {
  std::map<std::string, std::set<std::string>> kernels;
  for (const PlannedTarget &planned : plan.targets())
    for (const Source &source : planned.target.sources)
      for (Arch arch : virtualArchsOf(planned.target.request.images()))
        if (const SourceFacts *facts =
                source.presenceDoubt ? factsOf(planned, source, arch) : nullptr)
          for (const auto &[name, family] : facts->device.at(arch).families)
            kernels[source.path].insert(name);
  return kernels;
}

} // namespace cuarch
