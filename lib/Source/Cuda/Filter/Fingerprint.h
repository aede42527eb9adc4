#pragma once

#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// Equal for passes whose slices have the same tokens, in the same places, and the same members in
/// each of `sets`, whose options compile them alike, and whose preprocessors had the same doubts
/// and diagnostics.
uint64_t fingerprintOf(const Scan &scan, const Slice &slice,
                       llvm::ArrayRef<const DeclarationSet *> sets);

} // namespace cuarch::cuda
