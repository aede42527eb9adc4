#pragma once

#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// The declarations through which a test of the architecture could withhold a kernel's work in this
/// pass, and all that could use them. Most tests only choose between two ways of doing the same
/// thing, and a function that holds such a test is not among these.
DeclarationSet findWithholding(Scan &scan);

} // namespace cuarch::cuda
