#pragma once

#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// For an intrinsic such as `atomicAdd(float4 *, float4)`, the declarations that call one of its
/// name and could have such a pointer. Null for an intrinsic that takes no pointer to a class
/// first.
std::optional<DeclarationSet> findPossibleCallers(Scan &scan, const Declaration &intrinsic);

} // namespace cuarch::cuda
