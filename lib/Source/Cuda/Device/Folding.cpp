#include "Source/Cuda/Device/Folding.h"

#include "Source/Cuda/Front/Arithmetic.h"

#include <clang/AST/ASTContext.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// Results that hold whatever the operand that is not constant may be.
std::optional<int64_t> identity(BinaryOperatorKind op, Value left, Value right, bool isUnsigned) {
  Value zero = Value::constant(0);
  if (((op == BO_Mul || op == BO_And) && (left == zero || right == zero)) ||
      (op == BO_Rem && right == Value::constant(1)))
    return 0;
  if (isUnsigned && right == zero && (op == BO_LT || op == BO_GE))
    return op == BO_GE;
  if (isUnsigned && left == zero && (op == BO_GT || op == BO_LE))
    return op == BO_LE;
  if ((op == BO_EQ || op == BO_NE) &&
      ((left.isLocal() && right == zero) || (right.isLocal() && left == zero)))
    return op == BO_NE;
  return std::nullopt;
}

/// Small enough that no sum or product of two overflows.
bool isNarrow(Value value) { return value.number >= INT32_MIN && value.highest <= INT32_MAX; }

/// For integers of which one at least is decided at run time.
std::optional<Value> combineRanges(BinaryOperatorKind op, Value left, Value right,
                                   bool isUnsigned) {
  bool isByConstant = right.is(Value::Kind::Constant) && right.number > 0;
  if (op == BO_And && (left.number >= 0 || right.number >= 0))
    return Value::between(0, std::min(left.number >= 0 ? left.highest : INT64_MAX,
                                      right.number >= 0 ? right.highest : INT64_MAX));
  if (op == BO_Rem && isByConstant)
    return Value::between(isUnsigned || left.number >= 0 ? 0 : 1 - right.number, right.number - 1);
  // The top half of 64-bit unsigned numbers is not followed.
  if (isUnsigned && (left.number < 0 || right.number < 0))
    return std::nullopt;
  if (op == BO_EQ || op == BO_NE) {
    bool areApart = left.highest < right.number || right.highest < left.number;
    return areApart ? Value::constant(op == BO_NE) : Value::between(0, 1);
  }
  bool isMonotonic = op == BO_Add || op == BO_Sub || op == BO_Mul ||
                     ((op == BO_Div || op == BO_Shr) && isByConstant);
  if (!BinaryOperator::isRelationalOp(op) && !(isMonotonic && isNarrow(left) && isNarrow(right)))
    return std::nullopt;
  SmallVector<int64_t, 4> corners;
  for (int64_t one : {left.number, left.highest})
    for (int64_t other : {right.number, right.highest})
      if (std::optional<int64_t> corner = calculate(op, one, other))
        corners.push_back(*corner);
  if (corners.size() < 4)
    return std::nullopt;
  return Value::between(std::ranges::min(corners), std::ranges::max(corners));
}

bool isSameValue(const Expr *one, const Expr *other, const ASTContext &context) {
  llvm::FoldingSetNodeID left;
  llvm::FoldingSetNodeID right;
  one->IgnoreParenCasts()->Profile(left, context, true);
  other->IgnoreParenCasts()->Profile(right, context, true);
  return left == right;
}

} // namespace

Value converted(Value value, QualType type, const ASTContext &context) {
  if (type->isBooleanType() && (value.isLocal() || value.is(Value::Kind::Constant)))
    return Value::constant(value.isLocal() || value.number != 0);
  if (type->isPointerType() || type->isNullPtrType())
    return value;
  if (!value.hasRange() || !type->isIntegralOrEnumerationType())
    return Value::derived(value);
  unsigned width = std::min(context.getIntWidth(type), 64U);
  auto wrapped = [&](uint64_t bits) -> int64_t {
    return type->isUnsignedIntegerOrEnumerationType()
               ? bits & llvm::maskTrailingOnes<uint64_t>(width)
               : llvm::SignExtend64(bits, width);
  };
  if (value.is(Value::Kind::Constant))
    return Value::constant(wrapped(value.number));
  // One end of a signed range may be open.
  auto fits = [&](int64_t end) {
    return wrapped(end) == end ||
           (type->isSignedIntegerType() && width >= 32 && (end == INT64_MIN || end == INT64_MAX));
  };
  return fits(value.number) && fits(value.highest) ? value : Value::runtime();
}

Value combine(BinaryOperatorKind op, Value left, Value right, QualType operandType) {
  bool isUnsigned = operandType->isUnsignedIntegerType();
  if (std::optional<int64_t> result = identity(op, left, right, isUnsigned))
    return Value::constant(*result);
  if ((op == BO_Add || op == BO_Sub) && left.isLocal() != right.isLocal())
    return {Value::Kind::Interior, left.isLocal() ? left.number : right.number};
  if (left.is(Value::Kind::Constant) && right.is(Value::Kind::Constant)) {
    std::optional<int64_t> result = calculate(op, left.number, right.number);
    return result && !(isUnsigned && (left.number < 0 || right.number < 0))
               ? Value::constant(*result)
               : Value::opaque();
  }
  if (left.hasRange() && right.hasRange() && operandType->isIntegralOrEnumerationType())
    if (std::optional<Value> range = combineRanges(op, left, right, isUnsigned))
      return *range;
  return Value::derived(left, right);
}

Value narrowed(Value value, BinaryOperatorKind op, int64_t bound, QualType type) {
  if (!isNarrow(Value::constant(bound)) || (type->isUnsignedIntegerType() && bound < 0))
    return value;
  int64_t lowest =
      type->isUnsignedIntegerType() ? std::max<int64_t>(value.number, 0) : value.number;
  int64_t highest = type->isBooleanType() ? 1 : value.highest;
  if (op == BO_GT || op == BO_GE || op == BO_EQ || (op == BO_NE && lowest == bound))
    lowest = std::max(lowest, bound + (op == BO_GT || op == BO_NE));
  if (op == BO_LT || op == BO_LE || op == BO_EQ)
    highest = std::min(highest, bound - (op == BO_LT));
  return lowest <= highest ? Value::between(lowest, highest) : value;
}

std::optional<Value> extremeOf(const ConditionalOperator &choice, Value whenTrue, Value whenFalse,
                               const ASTContext &context) {
  const auto *test = dyn_cast<BinaryOperator>(choice.getCond()->IgnoreParenImpCasts());
  if (!test || !test->isRelationalOp() || !whenTrue.hasRange() || !whenFalse.hasRange() ||
      !choice.getType()->isIntegerType())
    return std::nullopt;
  auto picks = [&](const Expr *first, const Expr *second) {
    return isSameValue(first, choice.getTrueExpr(), context) &&
           isSameValue(second, choice.getFalseExpr(), context);
  };
  bool picksLeft = picks(test->getLHS(), test->getRHS());
  if (!picksLeft && !picks(test->getRHS(), test->getLHS()))
    return std::nullopt;
  bool isUnsigned = test->getLHS()->getType()->isUnsignedIntegerType();
  for (Value *arm : {&whenTrue, &whenFalse})
    if (isUnsigned && arm->number < 0)
      *arm = Value::between(0, INT64_MAX);
  bool isLeast = picksLeft == (test->getOpcode() == BO_LT || test->getOpcode() == BO_LE);
  auto pick = [&](int64_t one, int64_t other) {
    return isLeast ? std::min(one, other) : std::max(one, other);
  };
  return Value::between(pick(whenTrue.number, whenFalse.number),
                        pick(whenTrue.highest, whenFalse.highest));
}

} // namespace cuarch::cuda
