#pragma once

#include <clang/AST/OperationKinds.h>

#include <cstdint>
#include <optional>

namespace cuarch::cuda {

/// Integer arithmetic and comparison in 64 bits, wrapping round. Null where the result is undefined
/// or the operator is of another kind.
std::optional<int64_t> calculate(clang::BinaryOperatorKind op, int64_t left, int64_t right);

} // namespace cuarch::cuda
