#pragma once

#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// The kernels that a test of the architecture could leave without work, going by their tokens.
/// `varying` holds the declarations that could differ between architectures.
DeclarationSet findPossiblyIdleKernels(Scan &scan, const DeclarationSet &varying);

} // namespace cuarch::cuda
