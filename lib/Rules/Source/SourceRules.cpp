#include "Arch/Loading.h"
#include "Rules/Source/Common.h"
#include "Rules/Source/Gaps.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

std::vector<Placement> placementsOf(const PlannedTarget &planned, const std::vector<Gpu> &gpus) {
  ImageSet images = planned.target.request.images();
  DriverSupport driver = DriverSupport::of(planned.driver(), planned.toolkit());
  std::vector<Placement> placed;
  for (const Gpu &gpu : gpus)
    if (std::optional<Image> image = loadedImage(images, gpu.capability, driver))
      placed.push_back({gpu, *image});
  return placed;
}

/// The GPUs that could be given code compiled for an architecture, by JIT too.
GpuMask gpusThatCouldLoad(Arch virtualArch) {
  GpuMask gpus = 0;
  for (const Architecture &known : Catalog::builtin().architectures)
    if (canLoad(Image::ptx(virtualArch), known.arch))
      gpus |= maskOf(known.arch);
  return gpus;
}

SourceSupport supportOf(const DeviceFacts &device, const HostPaths &paths, Arch arch,
                        GpuMask gpus) {
  SourceSupport support =
      gapsOf(device, paths, gpus).empty() ? SourceSupport::Works : SourceSupport::Unknown;
  for (const Failure &failure : device.failures)
    support = std::max(support, failure.certain ? SourceSupport::Fails : SourceSupport::Unknown);
  for (const KernelFacts &kernel : device.kernels) {
    if (kernel.sharedIsCertain && kernel.sharedBytes > staticSharedLimit(arch))
      return SourceSupport::Fails;
    if (kernel.work != KernelFacts::Work::Some && (paths.gpusReaching(kernel.identity) & gpus))
      support = std::max(support, SourceSupport::EmptyKernel);
  }
  return support;
}

} // namespace

std::vector<Placement> declaredPlacements(const PlannedTarget &planned) {
  return placementsOf(planned, planned.gpus());
}

std::vector<Placement> coveredPlacements(const PlannedTarget &planned) {
  if (!planned.gpus().empty())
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
          .level = ruleInfo(rule).defaultLevel,
          .message = std::move(message),
          .place = std::move(place),
          .targets = {planned.ref}};
}

void relateRequest(Finding &finding, const PlannedTarget &planned, Arch virtualArch) {
  relate(finding, planned.placeOf(virtualArch),
         planned.target.request.isDefault()
             ? concat("no architecture is named here, so nvcc builds ", virtualArch.sm())
             : concat(virtualArch.sm(), " is requested here"));
}

std::vector<Finding> checkSources(const PlannedTarget &planned, const TargetFacts &facts,
                                  const OwnFileTest &isOwn) {
  std::vector<Finding> findings;
  for (const SourceFacts *source : facts.sources)
    for (const GuardFault &fault : source->guardFaults)
      if (isOwn(fault.place.path))
        findings.emplace_back(describeGuardFault(fault)).targets = {planned.ref};
  if (planned.target.request.isKnown())
    for (auto rule : {checkFeatures, checkEmptyKernels, checkFastPaths, checkResources})
      rule({planned, facts, isOwn, findings});
  return findings;
}

SourceSupport supportOf(const TargetFacts &facts, Arch virtualArch, std::optional<Arch> gpu) {
  GpuMask gpus = gpu ? maskOf(*gpu) : gpusThatCouldLoad(virtualArch);
  SourceSupport support = facts.isComplete ? SourceSupport::Works : SourceSupport::Unknown;
  for (const SourceFacts *source : facts.sources) {
    const DeviceFacts *device = deviceFactsOf(*source, virtualArch);
    support = std::max(support, device ? supportOf(*device, facts.paths, virtualArch, gpus)
                                       : SourceSupport::Unknown);
  }
  return support;
}

std::set<std::string> entriesInQuestion(const PlannedTarget &planned, const TargetFacts &facts) {
  std::set<std::string> kernels;
  for (const SourceFacts *source : facts.sources)
    for (const auto &[arch, device] : source->device)
      for (const KernelFacts &kernel : device.kernels)
        if (kernel.work != KernelFacts::Work::Some && facts.paths.gpusReaching(kernel.identity))
          kernels.insert(kernel.identity);
  for (const HostStep &step : facts.paths.steps())
    if (step.kind == HostStep::Kind::OptIn && step.bytes && !planned.gpus().empty() &&
        facts.paths.gpusReaching(step))
      kernels.insert(step.from);

  std::set<std::string> entries = facts.paths.entriesTo(kernels);
  std::erase_if(entries, [](const std::string &entry) {
    return isFileLocal(entry) || unqualifiedName(entry) == "main";
  });
  return entries;
}

} // namespace cuarch
