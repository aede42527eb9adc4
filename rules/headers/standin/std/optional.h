// <optional>, <variant> and <any>.
#pragma once
#include <standin/marks.h>
#include <standin/std/functional.h>

namespace std {

inline constexpr struct nullopt_t { explicit constexpr nullopt_t(int) {} } nullopt(0);

template <class _Tp> class optional {
  bool __engaged = false;
  alignas(_Tp) char __bytes[sizeof(_Tp)] = {};

public:
  using value_type = _Tp;
  constexpr optional() {}
  constexpr optional(nullopt_t) {}
  template <class _Up = _Tp, class = enable_if_t<conjunction_v<
                                 negation<is_same<decay_t<_Up>, optional>>,
                                 is_constructible<_Tp, _Up>>>>
  constexpr optional(_Up &&) : __engaged(true) {}
  template <class _Up> optional(const optional<_Up> &);
  constexpr bool has_value() const { return __engaged; }
  constexpr explicit operator bool() const { return __engaged; }
  _Tp &value(), &operator*(), *operator->(), &emplace(__CUARCH_ANY_ARGUMENTS);
  const _Tp &value() const, &operator*() const, *operator->() const;
  _Tp value_or(__cuarch::Any) const;
  void reset();
  template <class _Up> bool operator==(const _Up &) const;
  template <class _Up> bool operator!=(const _Up &) const;
};
template <class _Tp> optional(_Tp) -> optional<_Tp>;
template <class _Tp> optional<decay_t<_Tp>> make_optional(_Tp &&);

struct monostate {};
template <class... _Ts> struct __CUARCH_AT_MOST((sizeof(_Ts) + ... + 32)) variant {
  constexpr variant() {}
  template <class _Up, class = enable_if_t<(is_convertible_v<_Up, _Ts> || ...)>> variant(_Up &&);
  size_t index() const;
};
template <class _Tp, class... _Ts> _Tp &get(const variant<_Ts...> &);
template <size_t __i, class... _Ts> __type_pack_element<__i, _Ts...> &get(const variant<_Ts...> &);
template <class _Tp, class... _Ts> _Tp *get_if(const variant<_Ts...> *);
template <class _Tp, class... _Ts> bool holds_alternative(const variant<_Ts...> &);
template <class> struct variant_size;
template <class... _Ts>
struct variant_size<variant<_Ts...>> : integral_constant<size_t, sizeof...(_Ts)> {};
template <class _Tp> inline constexpr size_t variant_size_v = variant_size<remove_cv_t<_Tp>>::value;
template <size_t, class> struct variant_alternative;
template <size_t __i, class... _Ts> struct variant_alternative<__i, variant<_Ts...>> {
  using type = __type_pack_element<__i, _Ts...>;
};
template <size_t __i, class _Tp>
using variant_alternative_t = typename variant_alternative<__i, _Tp>::type;

// Calls the visitor with every combination, since each may launch another kernel.
template <class _Fn> decltype(auto) visit(_Fn &&__fn) { return __fn(); }
template <class _Fn, class... _Ts, class... _Rest>
decltype(auto) visit(_Fn &&__fn, const variant<_Ts...> &__first, const _Rest &...__rest) {
  auto __with = [&](auto &__value) -> decltype(auto) {
    return visit([&](auto &...__others) -> decltype(auto) { return __fn(__value, __others...); },
                 __rest...);
  };
  return (__with(std::get<_Ts>(__first)), ...);
}

class type_info;
struct any {
  any();
  template <class _Tp> any(_Tp &&);
  bool has_value() const;
  const type_info &type() const;
};
template <class _Tp> _Tp any_cast(const any &);

} // namespace std
