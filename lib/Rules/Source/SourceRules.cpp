#include "Arch/Loading.h"
#include "Rules/Source/Common.h"
#include "Rules/Toolchain/ToolchainRules.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

std::vector<Placement> placementsOf(const PlannedTarget &planned, const std::vector<Gpu> &gpus) {
  ImageSet images = planned.target.request.images();
  DriverSupport driver = planned.driverSupport();
  std::vector<Placement> placed;
  for (const Gpu &gpu : gpus)
    if (std::optional<Image> image = loadedImage(images, gpu.capability, driver))
      placed.push_back({gpu, *image});
  return placed;
}

} // namespace

std::vector<Placement> declaredPlacements(const PlannedTarget &planned) {
  return placementsOf(planned, planned.gpus());
}

std::vector<Placement> coveredPlacements(const PlannedTarget &planned) {
  // A build for another platform has none of the declared GPUs.
  if (!planned.gpus().empty() || planned.target.gpus)
    return declaredPlacements(planned);
  // A system on a chip is covered only where the list names it.
  ArchSet named = virtualArchsOf(planned.target.request.images());
  std::vector<Gpu> gpus;
  for (const Architecture &known : Catalog::builtin().architectures)
    if (!known.integrated || named.contains(known.arch))
      gpus.push_back({.name = known.arch.dotted(), .capability = known.arch});
  return placementsOf(planned, gpus);
}

std::string placementsInWords(const PlannedTarget &planned, const std::vector<Placement> &placed) {
  std::vector<Gpu> gpus;
  std::vector<std::string> capabilities;
  for (const Placement &placement : placed) {
    gpus.push_back(placement.gpu);
    capabilities.push_back(placement.gpu.capability.dotted());
  }
  return planned.gpus().empty() ? "compute capability " + listInWords(capabilities, "and", 4)
                                : gpusInWords(gpus);
}

const DeviceFacts *deviceFactsOf(const SourceFacts &source, Arch virtualArch) {
  auto found = source.device.find(virtualArch);
  return found == source.device.end() ? nullptr : &found->second;
}

Finding sourceFinding(const PlannedTarget &planned, Rule rule, Place place, std::string message) {
  return {.rule = rule,
          .level = levelOfRule(rule),
          .message = std::move(message),
          .place = std::move(place),
          .targets = {planned.ref}};
}

void relateRequest(Finding &finding, const PlannedTarget &planned, Arch virtualArch) {
  const ArchRequest &request = planned.target.request;
  if (request.isKnown() || request.placeOf(virtualArch))
    relate(finding, planned.placeOf(virtualArch),
           request.isDefault()
               ? concat("no architecture is named here, so nvcc builds ", virtualArch.sm())
               : concat(virtualArch.sm(), " is requested here"));
  else if (request.doubt)
    relate(finding, request.doubt->place.place(), request.doubt->reason);
}

std::vector<Finding> checkSource(const PlannedTarget &planned, const SourceFacts &source,
                                 const HostPaths &paths, const OwnFileTest &isOwn) {
  std::vector<Finding> findings;
  for (const GuardFault &fault : source.guardFaults)
    if (isOwn(fault.place.path))
      findings.push_back(describeGuardFault(fault, planned));
  for (const Failure &use : source.torchUses)
    if (std::optional<Finding> finding =
            describeTorchUse(use, planned.configuration, planned.settings(),
                             planned.target.hostCompiler.standard, true))
      findings.emplace_back(std::move(*finding)).targets = {planned.ref};
  if (std::ranges::all_of(source.device, [](const auto &entry) {
        return entry.second.failures.empty() && entry.second.kernels.empty();
      }))
    return findings;
  TargetFacts alone{{&source}, paths};
  checkFeatures({planned, alone, isOwn, findings});
  checkEmptyKernels({planned, alone, isOwn, findings});
  // With no steps, only the kernels' own resources are judged.
  static const HostPaths noSteps({});
  checkResources({planned, {{&source}, noSteps}, isOwn, findings});
  return findings;
}

std::vector<Finding> checkTarget(const PlannedTarget &planned, const TargetFacts &facts,
                                 const OwnFileTest &isOwn) {
  std::vector<Finding> findings;
  checkResources({planned, facts, isOwn, findings});
  std::erase_if(findings, [](const Finding &finding) { return finding.cause != "dynamic"; });
  if (planned.target.request.isKnown())
    checkFastPaths({planned, facts, isOwn, findings});
  return findings;
}

std::vector<Finding> doubtfulLaunches(const PlannedTarget &planned, const TargetFacts &facts,
                                      const OwnFileTest &isOwn) {
  auto isUndecided = [](const HostStep &step) { return step.gpus != step.possibleGpus; };
  if (std::ranges::none_of(facts.paths.steps(), isUndecided))
    return {};
  std::vector<HostStep> steps = facts.paths.steps();
  std::erase_if(steps, [](const HostStep &step) { return step.kind == HostStep::Kind::Decides; });
  for (HostStep &step : steps)
    step.gpus = step.possibleGpus;
  const HostPaths lenient(std::move(steps));
  std::vector<Finding> findings;
  checkResources({planned, {facts.sources, lenient, facts.isComplete}, isOwn, findings});
  std::erase_if(findings, [](const Finding &finding) { return finding.cause != "dynamic"; });
  return findings;
}

bool isCompileFault(const Finding &finding) {
  return traitsOf(finding.rule).stops == RuleTraits::Stops::Source ||
         (finding.rule == Rule::ResourceLimit && finding.cause == "static");
}

std::set<std::string> functionsInQuestion(const PlannedTarget &planned, const TargetFacts &facts,
                                          bool withLaunches) {
  std::set<std::string> kernels;
  for (const SourceFacts *source : facts.sources)
    for (const auto &[arch, device] : source->device)
      for (const KernelFacts &kernel : device.kernels)
        if (kernel.work != KernelFacts::Work::Some)
          kernels.insert(kernel.identity);
  const bool isPartial = planned.leavesGpuToSiblings();
  auto isJudged = [&](const HostStep &step) {
    bool restsOnGpus = (step.kind == HostStep::Kind::OptIn && step.bytes) ||
                       (isPartial && step.kind == HostStep::Kind::Launch) ||
                       (withLaunches && step.hasShape());
    return step.kind == HostStep::Kind::ClusterLaunch || (restsOnGpus && !planned.gpus().empty());
  };
  for (const HostStep &step : facts.paths.steps())
    if (isJudged(step) && facts.paths.gpusReaching(step))
      kernels.insert(step.from);
  return kernels;
}

std::set<std::string> entriesInQuestion(const PlannedTarget &planned, const TargetFacts &facts,
                                        bool withLaunches) {
  std::set<std::string> entries =
      facts.paths.entriesTo(functionsInQuestion(planned, facts, withLaunches));
  // A source that was not read may hold the kernel's opt-in.
  for (const HostStep &step : facts.paths.steps())
    if (!facts.isComplete && step.kind == HostStep::Kind::Launch && step.bytes.value_or(0) > 0)
      entries.insert(step.to);
  std::erase_if(entries, [](const std::string &entry) {
    return isFileLocal(entry) || unqualifiedName(entry) == "main";
  });
  return entries;
}

} // namespace cuarch
