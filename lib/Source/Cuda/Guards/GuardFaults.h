#pragma once

#include "Model/SourceFacts.h"
#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// Thresholds on the wrong scale and misspelt macros, among the conditions that a pass evaluated.
std::vector<GuardFault> findMiswrittenGuards(const Scan &scan);

/// Tests of the architecture that decide host code, which is compiled with no architecture at all.
/// `scan` is the host pass.
std::vector<GuardFault> findHostGuards(Scan &scan);

} // namespace cuarch::cuda
