// <numbers>.
#pragma once
#include <standin/c/math.h>

namespace std::numbers {

#define __CUARCH_NUMBER(name, value)                                  \
  template <class _Tp> inline constexpr _Tp name##_v = _Tp(value);    \
  inline constexpr double name = value;
__CUARCH_NUMBER(e, M_E) __CUARCH_NUMBER(log2e, M_LOG2E) __CUARCH_NUMBER(log10e, M_LOG10E)
__CUARCH_NUMBER(pi, M_PI) __CUARCH_NUMBER(inv_pi, M_1_PI) __CUARCH_NUMBER(inv_sqrtpi, M_2_SQRTPI / 2)
__CUARCH_NUMBER(ln2, M_LN2) __CUARCH_NUMBER(ln10, M_LN10) __CUARCH_NUMBER(sqrt2, M_SQRT2)
__CUARCH_NUMBER(sqrt3, 1.7320508075688772) __CUARCH_NUMBER(phi, 1.618033988749895)

} // namespace std::numbers
