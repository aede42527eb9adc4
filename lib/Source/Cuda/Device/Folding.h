#pragma once

#include "Source/Cuda/Device/Store.h"

#include <clang/AST/Expr.h>

/// The arithmetic that nvcc's optimiser does on constants, and on the ranges of other integers.
namespace cuarch::cuda {

/// A value as one of `type`. Only integers and addresses are followed.
Value converted(Value value, clang::QualType type, const clang::ASTContext &context);

Value combine(clang::BinaryOperatorKind op, Value left, Value right, clang::QualType operandType);

/// What is left of a run-time value where `value op bound` holds.
Value narrowed(Value value, clang::BinaryOperatorKind op, int64_t bound, clang::QualType type);

/// The value of `a < b ? a : b` and its kin, where the choice is of that form.
std::optional<Value> extremeOf(const clang::ConditionalOperator &choice, Value whenTrue,
                               Value whenFalse, const clang::ASTContext &context);

} // namespace cuarch::cuda
