#pragma once

#include "Model/SourceFacts.h"

namespace cuarch {

/// All that leaves a source open for one architecture, where `gpus` load its code: what was not
/// read of the device code, and what was not decided of the host's paths to it.
std::vector<Gap> gapsOf(const DeviceFacts &device, const HostPaths &paths, GpuMask gpus);

} // namespace cuarch
