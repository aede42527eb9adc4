#include "Rules/Source/Verdicts.h"

#include "Arch/Loading.h"
#include "Features/BlockLimits.h"
#include "Rules/Source/Common.h"
#include "Rules/Source/Gaps.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

/// "rmm/" for rmm/mr/pool.hpp: a library's headers go missing together.
std::string libraryOf(const std::string &header) {
  size_t slash = header.find('/', header.find_first_not_of("./"));
  return slash == std::string::npos ? header : header.substr(0, slash + 1);
}

SourceVerdict faultAt(const Place &place, std::string reason, bool isCertain) {
  return isCertain ? SourceVerdict::fails({place, std::move(reason)})
                   : SourceVerdict::open({place, reason + ", unless nvcc drops that code",
                                          "nvcc may drop the code that would fail", askNvccRemedy});
}

std::string failureInWords(const Failure &failure) {
  switch (failure.kind) {
  case Failure::Kind::Feature:
    return concat(failure.name, " needs ", failure.needs);
  case Failure::Kind::Collision:
    return concat("the toolkit defines ", failure.name, " too");
  case Failure::Kind::Undeclared:
    return concat(failure.name, " is declared only for other architectures");
  case Failure::Kind::Assertion:
    return concat("this ", failure.name, " stops the build");
  default:
    return concat("the toolkit refuses this use of ", trim(failure.name, "<>"));
  }
}

bool accepts(const SourceInTarget &source, const Place &kernel) {
  return source.isAccepted && source.isAccepted(kernel);
}

} // namespace

Ground groundOf(const Gap &gap) {
  auto ground = [&](std::string cause, std::string remedy = askNvccRemedy) {
    return Ground{gap.place, gap.reason, std::move(cause), std::move(remedy)};
  };
  switch (gap.cause) {
  case Gap::Cause::MissingHeader:
    return ground(
        concat(gap.subject.empty() ? "a header" : libraryOf(gap.subject), " was not found"),
        "pass -I");
  case Gap::Cause::UnknownName:
    return ground("device code uses a name that cuarch does not know");
  case Gap::Cause::UnknownFlags:
    return ground("the build's flags are not all known", "pass -D, --env or -p");
  case Gap::Cause::NotInTables:
    return ground("an instruction or intrinsic is not in cuarch's tables");
  case Gap::Cause::NotUnderstood:
    return ground("some code was not understood");
  case Gap::Cause::Limit:
    return ground("one of cuarch's limits was reached");
  case Gap::Cause::TooLarge:
    return ground("too large to read without a sound list",
                  "name the file, mend the list, or declare GPUs");
  case Gap::Cause::HostTest:
    break;
  }
  return ground("the host may launch an empty kernel",
                "if it cannot, mark the kernel with // cuarch: ignore[empty-kernel]");
}

SourceVerdict completenessOf(const SourceInTarget &source, Arch virtualArch, GpuMask gpus) {
  const DeviceFacts *device = deviceFactsOf(source.facts, virtualArch);
  if (!device)
    return notAnalysed();
  std::vector<Gap> gaps = gapsOf(*device, source.paths, gpus);
  std::ranges::stable_sort(gaps, {}, &Gap::cause);
  SourceVerdict verdict = SourceVerdict::clear();
  for (const Gap &gap : gaps)
    if (gap.cause != Gap::Cause::HostTest || !accepts(source, gap.place))
      verdict.add(SourceVerdict::open(groundOf(gap)));
  return verdict;
}

SourceVerdict verdictOf(const SourceInTarget &source, Arch virtualArch, GpuMask gpus) {
  SourceVerdict verdict = completenessOf(source, virtualArch, gpus);
  const DeviceFacts *device = deviceFactsOf(source.facts, virtualArch);
  if (!device)
    return verdict;
  for (const Failure &failure : device->failures)
    verdict.add(failure.isOfApi() && !failure.certain
                    ? SourceVerdict::open(
                          {failure.place, failureInWords(failure), failure.needs, askNvccRemedy})
                    : faultAt(failure.place, failureInWords(failure), failure.certain));
  for (const KernelFacts &kernel : device->kernels) {
    if (kernel.sharedBytes > BlockLimits::builtin().staticSharedBytes(virtualArch))
      verdict.add(faultAt(kernel.place,
                          concat("kernel ", kernel.name, " has too much static shared memory"),
                          kernel.sharedIsCertain));
    if (kernel.work != KernelFacts::Work::Some &&
        (source.paths.gpusReaching(kernel.identity) & gpus) && !accepts(source, kernel.place))
      verdict.add(SourceVerdict::emptyKernel(
          {kernel.place, concat("kernel ", kernel.name, " does no work")}));
  }
  return verdict;
}

SourceVerdict verdictOf(const TargetFacts &facts, Arch virtualArch, std::optional<Arch> gpu) {
  GpuMask gpus = gpu ? maskOf(*gpu) : gpusThatCouldLoad(virtualArch);
  SourceVerdict worst = facts.isComplete ? SourceVerdict::clear() : notAnalysed();
  for (const SourceFacts *source : facts.sources)
    if (SourceVerdict verdict = verdictOf({*source, facts.paths}, virtualArch, gpus);
        verdict.support() > worst.support())
      worst = std::move(verdict);
  // ptxas warns of these, which some builds make an error.
  for (const SourceFacts *source : facts.sources)
    if (const DeviceFacts *device = worst.isClear() ? deviceFactsOf(*source, virtualArch) : nullptr)
      for (const KernelFacts &kernel : device->kernels)
        if (exceedsMultiprocessor(kernel, virtualArch))
          return SourceVerdict::open({kernel.boundsPlace,
                                      concat("the launch bounds of ", kernel.name, " ask too much"),
                                      "a kernel's launch bounds ask too much", "lower them"});
  return worst;
}

GpuMask gpusLaunching(const TargetFacts &facts) {
  GpuMask launching = 0;
  for (const HostStep &step : facts.paths.steps())
    if (step.kind == HostStep::Kind::Launch)
      launching |= facts.paths.gpusPossiblyReaching(step.from) & step.possibleGpus;
  // A kernel that no file launches may be launched from outside, on any GPU.
  for (const SourceFacts *source : facts.sources)
    for (const auto &[arch, device] : source->device)
      for (const KernelFacts &kernel : device.kernels)
        launching |= facts.paths.gpusPossiblyReaching(kernel.identity);
  return launching;
}

bool turnsAway(const TargetFacts &facts, Arch gpu) {
  GpuMask launching = gpusLaunching(facts);
  return facts.isComplete && launching != 0 && (launching & maskOf(gpu)) == 0;
}

std::map<Arch, GpuMask> gpusByArch(const PlannedTarget &planned) {
  std::map<Arch, GpuMask> gpus;
  for (Arch arch : virtualArchsOf(planned.target.request.images()))
    gpus[arch] = 0;
  for (const Placement &placement : coveredPlacements(planned))
    gpus[placement.image.virtualArch] |= maskOf(placement.gpu.capability);
  return gpus;
}

} // namespace cuarch
