// <functional>.
#pragma once
#include <standin/std/tuple.h>

namespace std {

#define __CUARCH_FUNCTOR(name, result, op)                                                       \
  template <class _Tp = void> struct name {                                                      \
    constexpr result operator()(const _Tp &__a, const _Tp &__b) const { return __a op __b; }     \
  };                                                                                             \
  template <> struct name<void> {                                                                \
    template <class _Ap, class _Bp> constexpr auto operator()(_Ap &&__a, _Bp &&__b) const {      \
      return __a op __b;                                                                         \
    }                                                                                            \
  };
__CUARCH_FUNCTOR(plus, _Tp, +) __CUARCH_FUNCTOR(minus, _Tp, -) __CUARCH_FUNCTOR(multiplies, _Tp, *)
__CUARCH_FUNCTOR(divides, _Tp, /) __CUARCH_FUNCTOR(modulus, _Tp, %)
__CUARCH_FUNCTOR(bit_and, _Tp, &) __CUARCH_FUNCTOR(bit_or, _Tp, |) __CUARCH_FUNCTOR(bit_xor, _Tp, ^)
__CUARCH_FUNCTOR(less, bool, <) __CUARCH_FUNCTOR(greater, bool, >)
__CUARCH_FUNCTOR(less_equal, bool, <=) __CUARCH_FUNCTOR(greater_equal, bool, >=)
__CUARCH_FUNCTOR(equal_to, bool, ==) __CUARCH_FUNCTOR(not_equal_to, bool, !=)
__CUARCH_FUNCTOR(logical_and, bool, &&) __CUARCH_FUNCTOR(logical_or, bool, ||)
template <class _Tp = void> struct negate {
  template <class _Up> constexpr auto operator()(const _Up &__x) const { return -__x; }
};
template <class _Tp = void> struct logical_not { bool operator()(const _Tp &) const; };
template <class _Fn> _Fn not_fn(_Fn __fn) { return __fn; }
template <class _Tp = void> struct bit_not { _Tp operator()(const _Tp &) const; };
template <class _Tp> struct hash { size_t operator()(const _Tp &) const; };

template <class _Fn, class... _As>
constexpr invoke_result_t<_Fn, _As...> invoke(_Fn &&__fn, _As &&...__arguments) {
  return __builtin_invoke(std::forward<_Fn>(__fn), std::forward<_As>(__arguments)...);
}

template <class> class function;
template <class _Tp> _Tp &&__cuarch_value();
template <class _Result, class... _As> class function<_Result(_As...)> {
public:
  function(nullptr_t = nullptr);
  template <class _Fn, class = invoke_result_t<_Fn &, _As...>> function(_Fn __fn) {
    // Storing the functor instantiates its call, and the kernels that it launches.
    if constexpr (is_class_v<_Fn>)
      __fn(__cuarch_value<_As>()...);
  }
  _Result operator()(_As...) const;
  explicit operator bool() const;
  bool operator==(nullptr_t) const, operator!=(nullptr_t) const;
};

template <class _Tp> struct reference_wrapper {
  reference_wrapper(_Tp &);
  operator _Tp &() const;
  _Tp &get() const;
};
template <class _Tp> reference_wrapper<_Tp> ref(_Tp &);
template <class _Tp> reference_wrapper<const _Tp> cref(const _Tp &);

} // namespace std
