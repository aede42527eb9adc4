// <tuple> and <array>.
#pragma once
#include <standin/std/iterator.h>

namespace std {

template <class _Tp, size_t __n> struct array {
  using value_type = _Tp;
  using size_type = size_t;
  using reference = _Tp &;
  using const_reference = const _Tp &;
  using difference_type = ptrdiff_t;
  using pointer = _Tp *;
  using const_pointer = const _Tp *;
  using iterator = _Tp *;
  using const_iterator = const _Tp *;
  _Tp __items[__n ? __n : 1];

  constexpr size_t size() const { return __n; }
  constexpr size_t max_size() const { return __n; }
  constexpr bool empty() const { return __n == 0; }
  constexpr void fill(const _Tp &__value) {
    for (_Tp &__item : __items)
      __item = __value;
  }
#define __CUARCH_ACCESS(qualifier)                                                      \
  constexpr qualifier _Tp &operator[](size_t __i) qualifier { return __items[__i]; }    \
  constexpr qualifier _Tp &at(size_t __i) qualifier { return __items[__i]; }            \
  constexpr qualifier _Tp &front() qualifier { return __items[0]; }                     \
  constexpr qualifier _Tp &back() qualifier { return __items[__n - 1]; }                \
  constexpr qualifier _Tp *data() qualifier { return __items; }                         \
  constexpr qualifier _Tp *begin() qualifier { return __items; }                        \
  constexpr qualifier _Tp *end() qualifier { return __items + __n; }
  __CUARCH_ACCESS() __CUARCH_ACCESS(const)
  const _Tp *cbegin() const, *cend() const, *rbegin() const, *rend() const;
  bool operator==(const array &) const, operator!=(const array &) const,
      operator<(const array &) const;
  void swap(array &);
};
template <class _Tp, class... _Ts> array(_Tp, _Ts...) -> array<_Tp, 1 + sizeof...(_Ts)>;
template <class _Tp, size_t __n>
struct tuple_size<array<_Tp, __n>> : integral_constant<size_t, __n> {};
template <size_t __i, class _Tp, size_t __n>
struct tuple_element<__i, array<_Tp, __n>> { using type = _Tp; };

template <size_t, class _Tp> struct __leaf { _Tp __value; };
template <class, class...> struct __leaves;
template <size_t... __is, class... _Ts>
struct __leaves<index_sequence<__is...>, _Ts...> : __leaf<__is, _Ts>... {
  constexpr __leaves() : __leaf<__is, _Ts>()... {}
  template <class... _Us>
  constexpr __leaves(int, _Us &&...__values)
      : __leaf<__is, _Ts>{static_cast<_Ts>(std::forward<_Us>(__values))}... {}
};

template <class... _Ts> struct tuple : __leaves<index_sequence_for<_Ts...>, _Ts...> {
  using __base = __leaves<index_sequence_for<_Ts...>, _Ts...>;
  constexpr tuple() {}
  template <size_t __n = sizeof...(_Ts), class = enable_if_t<__n != 0>>
  constexpr tuple(const _Ts &...__values) : __base(0, __values...) {}
  template <class... _Us, class = enable_if_t<(sizeof...(_Us) > 1) &&
                                              (is_constructible_v<_Ts, _Us> && ...)>>
  constexpr tuple(_Us &&...__values) : __base(0, std::forward<_Us>(__values)...) {}
  template <class... _Us, class = enable_if_t<sizeof...(_Us) == sizeof...(_Ts)>>
  tuple(const tuple<_Us...> &);
  template <class _Ap, class _Bp> tuple(const pair<_Ap, _Bp> &);
  tuple(const tuple &) = default;
  tuple &operator=(const tuple &);
  template <class... _Us> tuple &operator=(const tuple<_Us...> &);
  template <class _Ap, class _Bp> tuple &operator=(const pair<_Ap, _Bp> &);
  bool operator==(const tuple &) const, operator!=(const tuple &) const,
      operator<(const tuple &) const;
};
template <class... _Ts> tuple(_Ts...) -> tuple<_Ts...>;
template <class... _Ts>
struct tuple_size<tuple<_Ts...>> : integral_constant<size_t, sizeof...(_Ts)> {};
template <size_t __i, class... _Ts> struct tuple_element<__i, tuple<_Ts...>> {
  using type = __type_pack_element<__i, _Ts...>;
};

#define __CUARCH_GET(qualifier, reference)                                                        \
  template <size_t __i, class _Tp>                                                                \
  constexpr qualifier _Tp reference get(qualifier __leaf<__i, _Tp> reference __from) {            \
    return static_cast<qualifier _Tp reference>(__from.__value);                                  \
  }                                                                                               \
  template <class _Tp, size_t __i>                                                                \
  constexpr qualifier _Tp reference get(qualifier __leaf<__i, _Tp> reference __from) {            \
    return static_cast<qualifier _Tp reference>(__from.__value);                                  \
  }                                                                                               \
  template <size_t __i, class _Tp, size_t __n>                                                    \
  constexpr qualifier _Tp reference get(qualifier array<_Tp, __n> reference __from) {             \
    return static_cast<qualifier _Tp reference>(__from[__i]);                                     \
  }
__CUARCH_GET(, &) __CUARCH_GET(const, &) __CUARCH_GET(, &&) __CUARCH_GET(const, &&)

inline constexpr struct __ignore {
  template <class _Tp> constexpr const __ignore &operator=(const _Tp &) const { return *this; }
} ignore;
template <class... _Ts> constexpr tuple<_Ts...> make_tuple(_Ts... __values) {
  return tuple<_Ts...>(__values...);
}
template <class... _Ts> constexpr tuple<_Ts &...> tie(_Ts &...__values) { return {__values...}; }
template <class... _Ts> tuple<_Ts &&...> forward_as_tuple(_Ts &&...);

template <class _Fn, class _Tuple, size_t... __is>
constexpr decltype(auto) __apply(_Fn &&__fn, _Tuple &&__values, index_sequence<__is...>) {
  return __fn(std::get<__is>(std::forward<_Tuple>(__values))...);
}
template <class _Fn, class _Tuple> constexpr decltype(auto) apply(_Fn &&__fn, _Tuple &&__values) {
  return std::__apply(__fn, std::forward<_Tuple>(__values),
                      make_index_sequence<tuple_size_v<decay_t<_Tuple>>>());
}
template <class _Tp, class _Tuple> constexpr _Tp make_from_tuple(_Tuple &&__values) {
  return std::apply([](auto &&...__each) { return _Tp(__each...); }, __values);
}

template <class... _Ts> constexpr tuple<_Ts...> tuple_cat(tuple<_Ts...> __one) { return __one; }
template <class... _Ts, class... _Us, class... _Rest>
constexpr auto tuple_cat(tuple<_Ts...> __a, tuple<_Us...> __b, _Rest... __rest) {
  return std::apply([&](auto &...__left) {
    return std::apply([&](auto &...__right) {
      return tuple_cat(tuple<_Ts..., _Us...>(__left..., __right...), __rest...);
    }, __b);
  }, __a);
}

} // namespace std
