// What the FP16 and BF16 headers have in common. `one` is the scalar type and `two` the pair;
// `name` and `names` are their words in function names: half and half2, bfloat16 and bfloat162.
#pragma once
#include <cuda_runtime.h>

#define __CUARCH_HALF_ROUNDED(one, name, mode)                                                     \
  __CUARCH_HALF_INTEGER(one, name, mode, short, short)                                             \
  __CUARCH_HALF_INTEGER(one, name, mode, ushort, unsigned short)                                   \
  __CUARCH_HALF_INTEGER(one, name, mode, int, int)                                                 \
  __CUARCH_HALF_INTEGER(one, name, mode, uint, unsigned)                                           \
  __CUARCH_HALF_INTEGER(one, name, mode, ll, long long)                                            \
  __CUARCH_HALF_INTEGER(one, name, mode, ull, unsigned long long)                                  \
  one __float2##name##_##mode(float);
#define __CUARCH_HALF_INTEGER(one, name, mode, word, type)                                         \
  __CUARCH_LISTED(one, __##word##2##name##_##mode(type))                                           \
  __CUARCH_LISTED(type, __##name##2##word##_##mode(one))

#define __CUARCH_HALF_CONVERSIONS(one, two, name, names)                                           \
  one __float2##name(float), __double2##name(double);                                              \
  float __##name##2float(one), __low2float(two), __high2float(two);                                \
  two __float2##names##_rn(float), __floats2##names##_rn(float, float);                            \
  __CUARCH_LISTED(two, __float22##names##_rn(float2))                                              \
  __CUARCH_LISTED(float2, __##names##2float2(two)) __CUARCH_LISTED(two, make_##names(one, one))    \
  __CUARCH_LISTED(two, __##name##2##names(one)) __CUARCH_LISTED(two, __halves2##names(one, one))   \
  __CUARCH_LISTED(one, __low2##name(two)) __CUARCH_LISTED(one, __high2##name(two))                 \
  __CUARCH_LISTED(two, __low2##names(two)) __CUARCH_LISTED(two, __high2##names(two))               \
  __CUARCH_LISTED(two, __lows2##names(two, two)) __CUARCH_LISTED(two, __highs2##names(two, two))   \
  __CUARCH_LISTED(two, __lowhigh2highlow(two)) __CUARCH_LISTED(short, __##name##_as_short(one))    \
  __CUARCH_LISTED(unsigned short, __##name##_as_ushort(one))                                       \
  __CUARCH_LISTED(one, __short_as_##name(short))                                                   \
  __CUARCH_LISTED(one, __ushort_as_##name(unsigned short))                                         \
  __CUARCH_LISTED(signed char, __##name##2char_rz(one))                                            \
  __CUARCH_LISTED(unsigned char, __##name##2uchar_rz(one))                                         \
  __CUARCH_HALF_ROUNDED(one, name, rn) __CUARCH_HALF_ROUNDED(one, name, rz)                        \
  __CUARCH_HALF_ROUNDED(one, name, ru) __CUARCH_HALF_ROUNDED(one, name, rd)

#define __CUARCH_HALF_BINARY(one, two, name, suffix)                                               \
  __CUARCH_LISTED(one, __h##name##suffix(one, one))                                                \
  __CUARCH_LISTED(two, __h##name##2##suffix(two, two))
#define __CUARCH_HALF_BASIC(one, two, name)                                                        \
  __CUARCH_HALF_BINARY(one, two, name, ) __CUARCH_HALF_BINARY(one, two, name, _rn)                 \
  __CUARCH_HALF_BINARY(one, two, name, _sat)
#define __CUARCH_HALF_FMA(one, two, suffix)                                                        \
  __CUARCH_LISTED(one, __hfma##suffix(one, one, one))                                              \
  __CUARCH_LISTED(two, __hfma2##suffix(two, two, two))
#define __CUARCH_HALF_TEST(one, two, name)                                                         \
  __CUARCH_LISTED(bool, __h##name(one, one)) __CUARCH_LISTED(two, __h##name##2(two, two))          \
  __CUARCH_LISTED(bool, __hb##name##2(two, two))                                                   \
  __CUARCH_LISTED(unsigned, __h##name##2_mask(two, two))
#define __CUARCH_HALF_TESTS(one, two, name) \
  __CUARCH_HALF_TEST(one, two, name) __CUARCH_HALF_TEST(one, two, name##u)
#define __CUARCH_HALF_MATH(one, two, name) \
  __CUARCH_LISTED(one, h##name(one)) __CUARCH_LISTED(two, h2##name(two))

#define __CUARCH_HALF_ARITHMETIC(one, two)                                                         \
  __CUARCH_HALF_BASIC(one, two, add) __CUARCH_HALF_BASIC(one, two, sub)                            \
  __CUARCH_HALF_BASIC(one, two, mul) __CUARCH_HALF_FMA(one, two, )                                 \
  __CUARCH_HALF_FMA(one, two, _sat) __CUARCH_HALF_FMA(one, two, _relu)                             \
  __CUARCH_HALF_BINARY(one, two, min, ) __CUARCH_HALF_BINARY(one, two, min, _nan)                  \
  __CUARCH_HALF_BINARY(one, two, max, ) __CUARCH_HALF_BINARY(one, two, max, _nan)                  \
  __CUARCH_LISTED(one, __hdiv(one, one)) __CUARCH_LISTED(two, __h2div(two, two))                   \
  __CUARCH_LISTED(one, __hneg(one)) __CUARCH_LISTED(two, __hneg2(two))                             \
  __CUARCH_LISTED(one, __habs(one)) __CUARCH_LISTED(two, __habs2(two))                             \
  __CUARCH_LISTED(bool, __hisnan(one)) __CUARCH_LISTED(two, __hisnan2(two))                        \
  __CUARCH_LISTED(int, __hisinf(one)) __CUARCH_LISTED(two, __hcmadd(two, two, two))                \
  __CUARCH_HALF_TESTS(one, two, eq) __CUARCH_HALF_TESTS(one, two, ne)                              \
  __CUARCH_HALF_TESTS(one, two, lt) __CUARCH_HALF_TESTS(one, two, le)                              \
  __CUARCH_HALF_TESTS(one, two, gt) __CUARCH_HALF_TESTS(one, two, ge)                              \
  __CUARCH_HALF_MATH(one, two, sqrt) __CUARCH_HALF_MATH(one, two, rsqrt)                           \
  __CUARCH_HALF_MATH(one, two, rcp) __CUARCH_HALF_MATH(one, two, exp)                              \
  __CUARCH_HALF_MATH(one, two, exp2) __CUARCH_HALF_MATH(one, two, exp10)                           \
  __CUARCH_HALF_MATH(one, two, log) __CUARCH_HALF_MATH(one, two, log2)                             \
  __CUARCH_HALF_MATH(one, two, log10) __CUARCH_HALF_MATH(one, two, sin)                            \
  __CUARCH_HALF_MATH(one, two, cos) __CUARCH_HALF_MATH(one, two, tanh)                             \
  __CUARCH_HALF_MATH(one, two, tanh_approx) __CUARCH_HALF_MATH(one, two, ceil)                     \
  __CUARCH_HALF_MATH(one, two, floor) __CUARCH_HALF_MATH(one, two, trunc)                          \
  __CUARCH_HALF_MATH(one, two, rint)

#define __CUARCH_HALF_SHUFFLE(name, type, lane)                                                    \
  __CUARCH_LISTED(type, name(unsigned, type, lane))                                                \
  __CUARCH_LISTED(type, name(unsigned, type, lane, int))
#define __CUARCH_HALF_EXCHANGES(type)                                                              \
  __CUARCH_HALF_SHUFFLE(__shfl_sync, type, int) __CUARCH_HALF_SHUFFLE(__shfl_xor_sync, type, int)  \
  __CUARCH_HALF_SHUFFLE(__shfl_up_sync, type, unsigned)                                            \
  __CUARCH_HALF_SHUFFLE(__shfl_down_sync, type, unsigned)                                          \
  __CUARCH_LISTED(type, atomicAdd(type *, type))

#define __CUARCH_HALF_COMPARISON(type, op) \
  __CUARCH_LISTED(bool, operator op(const type &, const type &))
#define __CUARCH_HALF_OPERATOR(type, op)                                                           \
  __CUARCH_LISTED(type, operator op(const type &, const type &))                                   \
  __CUARCH_LISTED(type &, operator op##=(type &, const type &))
#define __CUARCH_HALF_SIGN(type, op)                                                               \
  __CUARCH_LISTED(type, operator op(const type &)) __CUARCH_LISTED(type &, operator op##op(type &)) \
  template <int = 0> type operator op##op(type &, int);
#define __CUARCH_HALF_OPERATORS(type)                                                              \
  __CUARCH_HALF_OPERATOR(type, +) __CUARCH_HALF_OPERATOR(type, -) __CUARCH_HALF_OPERATOR(type, *)  \
  __CUARCH_HALF_OPERATOR(type, /) __CUARCH_HALF_SIGN(type, +) __CUARCH_HALF_SIGN(type, -)          \
  __CUARCH_HALF_COMPARISON(type, ==) __CUARCH_HALF_COMPARISON(type, !=)                            \
  __CUARCH_HALF_COMPARISON(type, <) __CUARCH_HALF_COMPARISON(type, <=)                             \
  __CUARCH_HALF_COMPARISON(type, >) __CUARCH_HALF_COMPARISON(type, >=)

#define __CUARCH_HALF_STORAGE(one)                                                                 \
  one() = default;                                                                                 \
  constexpr one(const one##_raw &__raw) : __x(__raw.x) {}                                          \
  one &operator=(const one##_raw &);                                                               \
  volatile one &operator=(const one##_raw &) volatile;                                             \
  volatile one &operator=(const volatile one##_raw &) volatile;                                    \
  operator one##_raw() const volatile;                                                             \
  unsigned short __x;
#define __CUARCH_HALF_NUMBER(one)                                                                  \
  one(float);                                                                                      \
  one &operator=(float);                                                                           \
  operator float() const;
#define __CUARCH_HALF_PAIR(one, two)                                                               \
  struct alignas(4) two {                                                                          \
    one x, y;                                                                                      \
    two() = default;                                                                               \
    constexpr two(const one &__x, const one &__y) : x(__x), y(__y) {}                              \
    two(const two##_raw &);                                                                        \
    operator two##_raw() const;                                                                    \
  };
