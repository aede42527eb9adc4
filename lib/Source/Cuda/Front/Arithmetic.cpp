#include "Source/Cuda/Front/Arithmetic.h"

namespace cuarch::cuda {

using namespace clang;

std::optional<int64_t> calculate(BinaryOperatorKind op, int64_t left, int64_t right) {
  auto bits = [](int64_t value) { return static_cast<uint64_t>(value); };
  bool isShift = op == BO_Shl || op == BO_Shr;
  if (((op == BO_Div || op == BO_Rem) && right <= 0) || (isShift && bits(right) >= 64))
    return std::nullopt;
  switch (op) {
  case BO_Add:
    return bits(left) + bits(right);
  case BO_Sub:
    return bits(left) - bits(right);
  case BO_Mul:
    return bits(left) * bits(right);
  case BO_Div:
    return left / right;
  case BO_Rem:
    return left % right;
  case BO_Shl:
    return bits(left) << right;
  case BO_Shr:
    return left >> right;
  case BO_And:
    return left & right;
  case BO_Or:
    return left | right;
  case BO_Xor:
    return left ^ right;
  case BO_LT:
    return left < right;
  case BO_LE:
    return left <= right;
  case BO_GT:
    return left > right;
  case BO_GE:
    return left >= right;
  case BO_EQ:
    return left == right;
  case BO_NE:
    return left != right;
  default:
    return std::nullopt;
  }
}

} // namespace cuarch::cuda
