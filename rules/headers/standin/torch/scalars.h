// c10's scalar types, and the traits that map them to and from ScalarType.
#pragma once
#include <cuda_bf16.h>
#include <standin/std/bit.h>
#include <standin/std/complex.h>
#include <standin/std/streams.h>
#include <standin/torch/macros.h>

namespace c10 {

#define __CUARCH_MIXED(type, op, other, result)                                                    \
  result operator op(type, other), operator op(other, type);
#define __CUARCH_SCALAR_OPERATOR(type, op)                                                         \
  type operator op(const type &, const type &), &operator op##=(type &, const type &);             \
  float &operator op##=(float &, const type &);                                                    \
  __CUARCH_MIXED(type, op, float, float) __CUARCH_MIXED(type, op, double, double)                  \
  __CUARCH_MIXED(type, op, int, type) __CUARCH_MIXED(type, op, int64_t, type)
#define __CUARCH_SCALAR(type, storage, ...)                                                        \
  struct type {                                                                                    \
    storage x;                                                                                     \
    struct from_bits_t {};                                                                         \
    static constexpr from_bits_t from_bits() { return {}; }                                        \
    type() = default;                                                                              \
    constexpr type(storage __bits, from_bits_t) : x(__bits) {}                                     \
    type(float);                                                                                   \
    operator float() const;                                                                        \
    __VA_ARGS__                                                                                    \
  };                                                                                               \
  type operator-(const type &);                                                                    \
  __CUARCH_SCALAR_OPERATOR(type, +) __CUARCH_SCALAR_OPERATOR(type, -)                              \
  __CUARCH_SCALAR_OPERATOR(type, *) __CUARCH_SCALAR_OPERATOR(type, /)

__CUARCH_SCALAR(Half, uint16_t, Half(const __half &); operator __half() const;)
__CUARCH_SCALAR(BFloat16, uint16_t, BFloat16(const __nv_bfloat16 &);
                explicit operator __nv_bfloat16() const;)
__CUARCH_SCALAR(Float8_e4m3fn, uint8_t) __CUARCH_SCALAR(Float8_e5m2, uint8_t)
__CUARCH_SCALAR(Float8_e4m3fnuz, uint8_t) __CUARCH_SCALAR(Float8_e5m2fnuz, uint8_t)
struct Float8_e8m0fnu { uint8_t x; };
struct Float4_e2m1fn_x2 { uint8_t val_; };

template <class _Tp> struct alignas(2 * sizeof(_Tp)) complex : std::complex<_Tp> {
  using std::complex<_Tp>::complex;
  complex() = default;
  complex(const std::complex<_Tp> &);
};

#define __CUARCH_SCALAR_TYPES(each)                                                                \
  each(uint8_t, Byte) each(int8_t, Char) each(int16_t, Short) each(int, Int) each(int64_t, Long)   \
  each(c10::Half, Half) each(float, Float) each(double, Double)                                    \
  each(c10::complex<c10::Half>, ComplexHalf) each(c10::complex<float>, ComplexFloat)               \
  each(c10::complex<double>, ComplexDouble) each(bool, Bool) each(c10::BFloat16, BFloat16)         \
  each(c10::Float8_e5m2, Float8_e5m2) each(c10::Float8_e4m3fn, Float8_e4m3fn)                      \
  each(c10::Float8_e5m2fnuz, Float8_e5m2fnuz) each(c10::Float8_e4m3fnuz, Float8_e4m3fnuz)          \
  each(uint16_t, UInt16) each(uint32_t, UInt32) each(uint64_t, UInt64)                             \
  each(c10::Float8_e8m0fnu, Float8_e8m0fnu) each(c10::Float4_e2m1fn_x2, Float4_e2m1fn_x2)

#define __CUARCH_ENUMERATOR(cpp, name) name,
enum class ScalarType : int8_t { __CUARCH_SCALAR_TYPES(__CUARCH_ENUMERATOR) Undefined };

template <class> struct CppTypeToScalarType;
namespace impl {
template <ScalarType> struct ScalarTypeToCPPType;
template <ScalarType __type> using ScalarTypeToCPPTypeT = typename ScalarTypeToCPPType<__type>::type;
} // namespace impl
#define __CUARCH_MAPPING(cpp, name)                                                                \
  constexpr ScalarType k##name = ScalarType::name;                                                 \
  template <> struct CppTypeToScalarType<cpp> { static constexpr ScalarType value = k##name; };    \
  template <> struct impl::ScalarTypeToCPPType<k##name> { using type = cpp; static cpp t; };
__CUARCH_SCALAR_TYPES(__CUARCH_MAPPING)

const char *toString(ScalarType);
size_t elementSize(ScalarType);
bool isReducedFloatingType(ScalarType), isFloat8Type(ScalarType), isFloatingType(ScalarType),
    isIntegralType(ScalarType, bool), isComplexType(ScalarType);
ScalarType promoteTypes(ScalarType, ScalarType);
std::ostream &operator<<(std::ostream &, ScalarType), &operator<<(std::ostream &, const Half &),
    &operator<<(std::ostream &, const BFloat16 &);
template <class _To, class _From> _To convert(_From);
template <class _Tp> _Tp load(const void *);
template <class _Tp> _Tp load(const _Tp *);
using __cuarch::bits::bit_cast;
template <class _Tp> struct scalar_value_type { using type = _Tp; };
template <class _Tp> struct scalar_value_type<complex<_Tp>> { using type = _Tp; };
template <class> struct is_complex : std::false_type {};
template <class _Tp> struct is_complex<complex<_Tp>> : std::true_type {};

namespace cuda::compat {
using ::abs, ::exp, ::log, ::log1p, ::sqrt, ::rsqrt, ::pow, ::tanh, ::floor, ::ceil, ::min, ::max,
    ::sincos, ::copysign, ::normcdf;
}

} // namespace c10

template <> struct std::numeric_limits<c10::Half> {
  static constexpr bool is_specialized = true, is_signed = true, is_integer = false,
                        has_infinity = true, has_quiet_NaN = true;
#define __CUARCH_LIMIT(type, name, bits) \
  static constexpr type name() { return {bits, type::from_bits()}; }
#define __CUARCH_LIMITS(type, least, most, step, infinite)                                         \
  __CUARCH_LIMIT(type, min, least) __CUARCH_LIMIT(type, max, most)                                 \
  __CUARCH_LIMIT(type, lowest, most | 1 << (8 * sizeof(type) - 1))                                 \
  __CUARCH_LIMIT(type, epsilon, step) __CUARCH_LIMIT(type, infinity, infinite)                     \
  __CUARCH_LIMIT(type, quiet_NaN, infinite | 1)
  __CUARCH_LIMITS(c10::Half, 0x400, 0x7bff, 0x1400, 0x7c00)
};
template <> struct std::numeric_limits<c10::BFloat16> : std::numeric_limits<c10::Half> {
  __CUARCH_LIMITS(c10::BFloat16, 0x80, 0x7f7f, 0x3c00, 0x7f80)
};
template <> struct std::numeric_limits<c10::Float8_e4m3fn> : std::numeric_limits<c10::Half> {
  static constexpr bool has_infinity = false;
  __CUARCH_LIMITS(c10::Float8_e4m3fn, 0x08, 0x7e, 0x20, 0x7f)
};
template <> struct std::numeric_limits<c10::Float8_e4m3fnuz> : std::numeric_limits<c10::Half> {
  static constexpr bool has_infinity = false;
  __CUARCH_LIMITS(c10::Float8_e4m3fnuz, 0x08, 0x7f, 0x28, 0x80)
};
template <> struct std::numeric_limits<c10::Float8_e5m2> : std::numeric_limits<c10::Half> {
  __CUARCH_LIMITS(c10::Float8_e5m2, 0x04, 0x7b, 0x34, 0x7c)
};

namespace at {

using namespace c10;
template <class _Tp> struct OpMathType {
  using type = std::conditional_t<__is_class(_Tp) && sizeof(_Tp) <= 2, float, _Tp>;
};
template <class _Tp> using opmath_type = typename OpMathType<_Tp>::type;
template <class _Tp, bool = true> struct AccumulateType {
  using type = std::conditional_t<__is_integral(_Tp), int64_t, opmath_type<_Tp>>;
};
template <class _Tp, bool __cuda> using acc_type = typename AccumulateType<_Tp, __cuda>::type;
ScalarType toOpMathType(ScalarType), toAccumulateType(ScalarType, bool);
template <class _Tp> struct numeric_limits : std::numeric_limits<_Tp> {
  static _Tp lower_bound(), upper_bound();
};
template <class _Tp> bool _isnan(_Tp);
template <class _Tp> bool _isinf(_Tp);
template <class _Tp> constexpr _Tp ceil_div(_Tp __a, _Tp __b) { return (__a + __b - 1) / __b; }
template <class _Tp> constexpr _Tp round_up(_Tp __a, _Tp __b) { return ceil_div(__a, __b) * __b; }

} // namespace at
