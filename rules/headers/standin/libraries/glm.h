// GLM, which graphics kernels take from a submodule.
#pragma once
#include <standin/c/math.h>
#include <standin/std/utility.h>

namespace glm {

typedef int length_t;
enum qualifier { packed_highp, highp = packed_highp, defaultp = packed_highp };

template <length_t, class _Tp> struct __components;
template <class _Tp> struct __components<1, _Tp> { union { _Tp x, r; }; };
template <class _Tp> struct __components<2, _Tp> { union { _Tp x, r; }; union { _Tp y, g; }; };
template <class _Tp> struct __components<3, _Tp> : __components<2, _Tp> { union { _Tp z, b; }; };
template <class _Tp> struct __components<4, _Tp> : __components<3, _Tp> { union { _Tp w, a; }; };

#define __CUARCH_GLM_OPERATOR(type, op)                                                            \
  friend type operator op(const type &, _Tp) { return {}; }                                        \
  friend type operator op(_Tp, const type &) { return {}; }                                        \
  template <class _Up> type &operator op##=(const _Up &);
#define __CUARCH_GLM_VALUE(type, item)                                                             \
  using value_type = _Tp;                                                                          \
  type() = default;                                                                                \
  template <class _Up> constexpr explicit type(const _Up &) : type{} {}                            \
  template <class _Up, class _Vp, class... _Ws>                                                    \
  constexpr type(const _Up &, const _Vp &, const _Ws &...) : type{} {}                             \
  item &operator[](length_t);                                                                      \
  const item &operator[](length_t) const;                                                          \
  type operator-() const, operator+(const type &) const, operator-(const type &) const,            \
      operator/(const type &) const;                                                               \
  bool operator==(const type &) const, operator!=(const type &) const;                             \
  __CUARCH_GLM_OPERATOR(type, +) __CUARCH_GLM_OPERATOR(type, -) __CUARCH_GLM_OPERATOR(type, *)     \
  __CUARCH_GLM_OPERATOR(type, /)

template <length_t __n, class _Tp, qualifier = defaultp> struct vec : __components<__n, _Tp> {
  __CUARCH_GLM_VALUE(vec, _Tp)
  template <length_t __m, class _Up, class = std::enable_if_t<__m >= __n>>
  vec(const vec<__m, _Up> &);
  vec operator*(const vec &) const;
  static constexpr length_t length() { return __n; }
};

template <length_t __columns, length_t __rows, class _Tp, qualifier = defaultp> struct mat {
  using col_type = vec<__rows, _Tp>;
  using row_type = vec<__columns, _Tp>;
  __CUARCH_GLM_VALUE(mat, col_type)
  template <class _Up> mat(const mat<__columns, __rows, _Up> &);
  col_type operator*(const row_type &) const;
  friend row_type operator*(const col_type &, const mat &) { return {}; }
  template <length_t __n> mat<__n, __rows, _Tp> operator*(const mat<__n, __columns, _Tp> &) const;
  col_type __values[__columns];
};

template <class _Tp, qualifier = defaultp> struct qua {
  __CUARCH_GLM_VALUE(qua, _Tp)
  qua operator*(const qua &) const;
  template <length_t __n> vec<__n, _Tp> operator*(const vec<__n, _Tp> &) const;
  _Tp x, y, z, w;
};
typedef qua<float> quat, fquat;
typedef qua<double> dquat;
template <class _Tp> using tquat = qua<_Tp>;

#define __CUARCH_GLM_SHAPE(columns, rows)                                                          \
  typedef mat<columns, rows, float> mat##columns##x##rows, fmat##columns##x##rows;                 \
  typedef mat<columns, rows, double> dmat##columns##x##rows;                                       \
  template <class _Tp> mat<columns, rows, _Tp> make_mat##columns##x##rows(const _Tp *);
#define __CUARCH_GLM_SIZE(n)                                                                       \
  typedef vec<n, float> vec##n, fvec##n;                                                           \
  typedef vec<n, double> dvec##n;                                                                  \
  typedef vec<n, int> ivec##n;                                                                     \
  typedef vec<n, unsigned> uvec##n;                                                                \
  typedef vec<n, bool> bvec##n;                                                                    \
  typedef mat<n, n, float> mat##n, fmat##n;                                                        \
  typedef mat<n, n, double> dmat##n;                                                               \
  template <class _Tp> using tvec##n = vec<n, _Tp>;                                                \
  template <class _Tp> vec<n, _Tp> make_vec##n(const _Tp *);                                       \
  template <class _Tp> mat<n, n, _Tp> make_mat##n(const _Tp *);                                    \
  template <class _Tp> mat<n, n, _Tp> mat##n##_cast(const qua<_Tp> &);                             \
  template <class _Tp> mat<n, n, _Tp> diagonal##n##x##n(const vec<n, _Tp> &);                      \
  __CUARCH_GLM_SHAPE(n, 2) __CUARCH_GLM_SHAPE(n, 3) __CUARCH_GLM_SHAPE(n, 4)
__CUARCH_GLM_SIZE(2) __CUARCH_GLM_SIZE(3) __CUARCH_GLM_SIZE(4)

// The pack makes these lose to the functions of <cmath>, and to a project's own.
#define __CUARCH_GLM_SAME(name) template <class _Tp, class... _As> _Tp name(const _Tp &, _As...);
__CUARCH_GLM_SAME(abs) __CUARCH_GLM_SAME(sign) __CUARCH_GLM_SAME(floor) __CUARCH_GLM_SAME(ceil)
__CUARCH_GLM_SAME(round) __CUARCH_GLM_SAME(fract) __CUARCH_GLM_SAME(mod) __CUARCH_GLM_SAME(min)
__CUARCH_GLM_SAME(max) __CUARCH_GLM_SAME(clamp) __CUARCH_GLM_SAME(mix) __CUARCH_GLM_SAME(lerp)
__CUARCH_GLM_SAME(slerp) __CUARCH_GLM_SAME(sqrt) __CUARCH_GLM_SAME(inversesqrt)
__CUARCH_GLM_SAME(pow) __CUARCH_GLM_SAME(exp) __CUARCH_GLM_SAME(log) __CUARCH_GLM_SAME(sin)
__CUARCH_GLM_SAME(cos) __CUARCH_GLM_SAME(tan) __CUARCH_GLM_SAME(asin) __CUARCH_GLM_SAME(acos)
__CUARCH_GLM_SAME(atan) __CUARCH_GLM_SAME(radians) __CUARCH_GLM_SAME(degrees)

// These take only GLM's own types, so that lookup by argument cannot offer them for others.
#define __CUARCH_GLM_OF(result, name)                                                              \
  template <length_t __n, class _Tp, class... _As> result name(const vec<__n, _Tp> &, _As...);
#define __CUARCH_GLM_OF_QUATERNION(result, name)                                                   \
  template <class _Tp, class... _As> result name(const qua<_Tp> &, _As...);
#define __CUARCH_GLM_MEASURE(name) __CUARCH_GLM_OF(_Tp, name) __CUARCH_GLM_OF_QUATERNION(_Tp, name)
__CUARCH_GLM_MEASURE(dot) __CUARCH_GLM_MEASURE(length) __CUARCH_GLM_MEASURE(length2)
__CUARCH_GLM_MEASURE(distance) __CUARCH_GLM_OF(bool, any) __CUARCH_GLM_OF(bool, all)
template <length_t __n, class _Tp> vec<__n, _Tp> normalize(const vec<__n, _Tp> &);
template <length_t __n, class _Tp>
vec<__n, _Tp> reflect(const vec<__n, _Tp> &, const vec<__n, _Tp> &);
template <class _Tp> vec<3, _Tp> cross(const vec<3, _Tp> &, const vec<3, _Tp> &);
__CUARCH_GLM_OF_QUATERNION(qua<_Tp>, normalize) __CUARCH_GLM_OF_QUATERNION(qua<_Tp>, inverse)
__CUARCH_GLM_OF_QUATERNION(qua<_Tp>, conjugate)
template <class _Tp, length_t __n> vec<__n, _Tp> rotate(const qua<_Tp> &, const vec<__n, _Tp> &);
template <class _Tp, length_t __n> qua<_Tp> quat_cast(const mat<__n, __n, _Tp> &);
template <class _Tp> qua<_Tp> make_quat(const _Tp *);

template <length_t __c, length_t __r, class _Tp>
mat<__r, __c, _Tp> transpose(const mat<__c, __r, _Tp> &);
template <length_t __c, length_t __r, class _Tp>
mat<__c, __r, _Tp> outerProduct(const vec<__r, _Tp> &, const vec<__c, _Tp> &);
template <length_t __n, class _Tp> mat<__n, __n, _Tp> inverse(const mat<__n, __n, _Tp> &);
template <length_t __n, class _Tp> _Tp determinant(const mat<__n, __n, _Tp> &);
template <class _Value> typename _Value::value_type *value_ptr(const _Value &);
template <class _Tp> constexpr _Tp pi() { return M_PI; }
template <class _Tp> constexpr _Tp epsilon() { return std::numeric_limits<_Tp>::epsilon(); }

} // namespace glm
