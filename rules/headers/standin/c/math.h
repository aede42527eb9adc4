// <math.h> and <cmath>, with the functions that CUDA adds to them.
#pragma once
#include <standin/c/stdlib.h>
#include <standin/std/type_traits.h>

#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))
#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define MAXFLOAT FLT_MAX
#define FP_NAN 0
#define FP_INFINITE 1
#define FP_ZERO 2
#define FP_SUBNORMAL 3
#define FP_NORMAL 4
#define M_E 2.718281828459045
#define M_LOG2E 1.4426950408889634
#define M_LOG10E 0.4342944819032518
#define M_LN2 0.6931471805599453
#define M_LN10 2.302585092994046
#define M_PI 3.141592653589793
#define M_PI_2 1.5707963267948966
#define M_PI_4 0.7853981633974483
#define M_1_PI 0.3183098861837907
#define M_2_PI 0.6366197723675814
#define M_2_SQRTPI 1.1283791670955126
#define M_SQRT2 1.4142135623730951
#define M_SQRT1_2 0.7071067811865476

namespace __cuarch {
template <class... _Ts>
using Promoted = std::enable_if_t<(__is_arithmetic(_Ts) && ...), double>;
}

#define __CUARCH_UNARY(name)                                  \
  double name(double);                                        \
  float name(float), name##f(float);                          \
  template <class _Tp> __cuarch::Promoted<_Tp> name(_Tp);     \
  namespace std { using ::name, ::name##f; }
#define __CUARCH_BINARY(name)                                                   \
  double name(double, double);                                                  \
  float name(float, float), name##f(float, float);                              \
  template <class _Tp, class _Up> __cuarch::Promoted<_Tp, _Up> name(_Tp, _Up);  \
  namespace std { using ::name, ::name##f; }
#define __CUARCH_TO(result, name)                                                      \
  result name(double), name(float), name##f(float);                                    \
  template <class _Tp, class = __cuarch::Promoted<_Tp>> result name(_Tp);              \
  namespace std { using ::name, ::name##f; }
#define __CUARCH_EXTRA(name) double name(double); float name(float), name##f(float);

__CUARCH_UNARY(sqrt) __CUARCH_UNARY(cbrt) __CUARCH_UNARY(exp) __CUARCH_UNARY(exp2)
__CUARCH_UNARY(expm1) __CUARCH_UNARY(log) __CUARCH_UNARY(log2) __CUARCH_UNARY(log10)
__CUARCH_UNARY(log1p) __CUARCH_UNARY(logb) __CUARCH_UNARY(sin) __CUARCH_UNARY(cos)
__CUARCH_UNARY(tan) __CUARCH_UNARY(asin) __CUARCH_UNARY(acos) __CUARCH_UNARY(atan)
__CUARCH_UNARY(sinh) __CUARCH_UNARY(cosh) __CUARCH_UNARY(tanh) __CUARCH_UNARY(asinh)
__CUARCH_UNARY(acosh) __CUARCH_UNARY(atanh) __CUARCH_UNARY(erf) __CUARCH_UNARY(erfc)
__CUARCH_UNARY(lgamma) __CUARCH_UNARY(tgamma) __CUARCH_UNARY(fabs) __CUARCH_UNARY(floor)
__CUARCH_UNARY(ceil) __CUARCH_UNARY(trunc) __CUARCH_UNARY(round) __CUARCH_UNARY(rint)
__CUARCH_UNARY(nearbyint)
__CUARCH_BINARY(pow) __CUARCH_BINARY(atan2) __CUARCH_BINARY(hypot) __CUARCH_BINARY(fmod)
__CUARCH_BINARY(remainder) __CUARCH_BINARY(fmin) __CUARCH_BINARY(fmax) __CUARCH_BINARY(fdim)
__CUARCH_BINARY(copysign) __CUARCH_BINARY(nextafter)
__CUARCH_TO(bool, isnan) __CUARCH_TO(bool, isinf) __CUARCH_TO(bool, isfinite)
__CUARCH_TO(bool, isnormal) __CUARCH_TO(bool, signbit) __CUARCH_TO(int, fpclassify)
__CUARCH_TO(int, ilogb) __CUARCH_TO(long, lround) __CUARCH_TO(long, lrint)
__CUARCH_TO(long long, llround) __CUARCH_TO(long long, llrint)
__CUARCH_EXTRA(rsqrt) __CUARCH_EXTRA(rcbrt) __CUARCH_EXTRA(exp10) __CUARCH_EXTRA(sinpi)
__CUARCH_EXTRA(cospi) __CUARCH_EXTRA(erfinv) __CUARCH_EXTRA(erfcinv) __CUARCH_EXTRA(erfcx)
__CUARCH_EXTRA(normcdf) __CUARCH_EXTRA(normcdfinv) __CUARCH_EXTRA(cyl_bessel_i0)
__CUARCH_EXTRA(cyl_bessel_i1) __CUARCH_EXTRA(j0) __CUARCH_EXTRA(j1)

#define __CUARCH_OTHERS(real, f)                                                                  \
  real fma##f(real, real, real), ldexp##f(real, int), scalbn##f(real, int),                       \
      frexp##f(real, int *), modf##f(real, real *), remquo##f(real, real, int *);                 \
  void sincos##f(real, real *, real *), sincospi##f(real, real *, real *);
__CUARCH_OTHERS(double, ) __CUARCH_OTHERS(float, ) __CUARCH_OTHERS(float, f)
template <class _Tp, class _Up, class _Vp> __cuarch::Promoted<_Tp, _Up, _Vp> fma(_Tp, _Up, _Vp);
template <class _Tp> __cuarch::Promoted<_Tp> ldexp(_Tp, int);
template <class _Tp> __cuarch::Promoted<_Tp> frexp(_Tp, int *);
template <class _Tp> __cuarch::Promoted<_Tp> scalbn(_Tp, int);
long double modf(long double, long double *), fabsl(long double), sqrtl(long double),
    expl(long double), logl(long double), powl(long double, long double), abs(long double);
typedef float float_t;
typedef double double_t;

float nanf(const char *), rhypotf(float, float), norm3df(float, float, float),
    rnorm3df(float, float, float), norm4df(float, float, float, float),
    rnorm4df(float, float, float, float), normf(int, const float *),
    rnormf(int, const float *), fdividef(float, float),
    y0f(float), y1f(float), jnf(int, float), ynf(int, float), abs(float);
double nan(const char *), rhypot(double, double), norm3d(double, double, double),
    rnorm3d(double, double, double), norm4d(double, double, double, double),
    rnorm4d(double, double, double, double), jn(int, double),
    yn(int, double), abs(double);
long abs(long);
long long abs(long long);
int __isnanf(float), __isinff(float), __finitef(float), __signbitf(float), __isnan(double),
    __isinf(double), __finite(double), __signbit(double);

namespace std {
template <class _Tp> _Tp hypot(_Tp, _Tp, _Tp);
#if __cplusplus >= 202002L
template <class _Tp, class = __cuarch::Promoted<_Tp>> _Tp lerp(_Tp, _Tp, _Tp);
#endif
bool isgreater(double, double), isgreaterequal(double, double), isless(double, double),
    islessequal(double, double), isunordered(double, double);
using ::abs, ::fma, ::fmaf, ::ldexp, ::ldexpf, ::scalbn, ::frexp, ::modf, ::remquo, ::frexpf,
    ::modff, ::scalbnf, ::float_t, ::double_t, ::nan, ::nanf;
}

// Their bodies let a loop bound or a guard be folded.
#define __CUARCH_MIN_MAX(result, left, right)                                                    \
  inline result min(left __a, right __b) { return result(__a) < result(__b) ? __a : __b; }       \
  inline result max(left __a, right __b) { return result(__a) < result(__b) ? __b : __a; }
#define __CUARCH_MIN_MAX_MIXED(wide, narrow)                                                     \
  __CUARCH_MIN_MAX(narrow, narrow, narrow) __CUARCH_MIN_MAX(wide, wide, wide)                    \
  __CUARCH_MIN_MAX(wide, wide, narrow) __CUARCH_MIN_MAX(wide, narrow, wide)
namespace __cuarch { typedef long long llong; typedef unsigned long long ullong; }
__CUARCH_MIN_MAX_MIXED(uint, int) __CUARCH_MIN_MAX_MIXED(ulong, long)
__CUARCH_MIN_MAX_MIXED(__cuarch::ullong, __cuarch::llong) __CUARCH_MIN_MAX_MIXED(double, float)
unsigned umin(unsigned, unsigned), umax(unsigned, unsigned);
long long llmin(long long, long long), llmax(long long, long long);
__cuarch::ullong ullmin(__cuarch::ullong, __cuarch::ullong),
    ullmax(__cuarch::ullong, __cuarch::ullong);
