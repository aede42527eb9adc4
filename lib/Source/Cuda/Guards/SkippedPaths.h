#pragma once

#include "Model/SourceFacts.h"
#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// The code that a device pass leaves out of its kernels and of what they could call, because of
/// the architecture.
std::vector<SkippedPath> findSkippedPaths(Scan &scan);

} // namespace cuarch::cuda
