#include "Rules/Source/Gaps.h"

#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {

std::vector<Gap> gapsOf(const DeviceFacts &device, const HostPaths &paths, GpuMask gpus) {
  std::vector<Gap> gaps = device.gaps;
  for (const KernelFacts &kernel : device.kernels) {
    GpuMask undecided =
        paths.gpusPossiblyReaching(kernel.identity) & ~paths.gpusReaching(kernel.identity);
    if (kernel.work != KernelFacts::Work::Some && (undecided & gpus))
      gaps.push_back({Gap::Cause::HostTest, unqualifiedName(kernel.identity), kernel.place,
                      concat("kernel ", unqualifiedName(kernel.identity),
                             " does no work on some GPUs, and whether the host launches it there "
                             "rests on a test that was not decided")});
    if (kernel.guardedTrap && (paths.gpusPossiblyReaching(kernel.identity) & gpus))
      gaps.push_back({Gap::Cause::HostTest, unqualifiedName(kernel.identity), kernel.place,
                      concat("kernel ", unqualifiedName(kernel.identity),
                             " can reach a trap that only some architectures have, at ",
                             path::filename(kernel.guardedTrap.path), ':', kernel.guardedTrap.line,
                             "; whether it does is decided as it runs")});
  }
  return gaps;
}

} // namespace cuarch
