// What the iterators of Thrust, CUB and libcu++ have in common.
#pragma once
#include <standin/cccl/std.h>

namespace __cuarch {

template <class _Self, class _Reference> struct Iterator {
  using value_type = std::decay_t<_Reference>;
  using reference = _Reference;
  using pointer = value_type *;
  using difference_type = ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;
  _Reference operator*() const, operator[](ptrdiff_t) const;
  _Self &operator++(), operator++(int), &operator+=(ptrdiff_t), operator+(ptrdiff_t) const,
      operator-(ptrdiff_t) const;
  ptrdiff_t operator-(const _Self &) const;
  bool operator==(const _Self &) const, operator!=(const _Self &) const,
      operator<(const _Self &) const;
};

template <class _It> using Reference = decltype(*std::declval<_It &>());
template <class _It> using Value = std::decay_t<Reference<_It>>;

// Calls the functor if it takes these arguments, so that what it uses counts as compiled.
template <class _Fn, class... _As> void reach(_Fn &__fn, _As &&...__arguments) {
  if constexpr (std::is_invocable_v<_Fn &, _As &...>)
    __fn(__arguments...);
}

// Whether an argument leaves no doubt that a functor of two gets the first range's items.
template <class _Item, class _Arg, class = void>
constexpr bool __keeps_type = __is_same(_Arg, _Item) || __is_integral(_Arg) ||
                              std::is_invocable_v<_Arg &, _Item &, _Item &>;
template <class _Item, class _It>
constexpr bool __keeps_type<_Item, _It, std::void_t<Value<_It>>> =
    __is_same(Value<_It>, _Item) || __is_same(_It, cudaStream_t);
template <class _Fn, class = void> constexpr bool __is_generic = true;
template <class _Fn>
constexpr bool __is_generic<_Fn, std::void_t<decltype(&_Fn::operator())>> = false;

// A library's kernel, which gives each functor among its arguments one item or two. A generic one
// could hold other code for the type that it really gets.
template <bool __is_sure, class _Fn, class _Item> __device__ void __apply(_Fn &__fn, _Item &&__item) {
  if constexpr (std::is_invocable_v<_Fn &, _Item &>)
    __fn(__item);
  else if constexpr (__is_sure || !__is_generic<_Fn>)
    __cuarch::reach(__fn, __item, __item);
}
template <class _It, class... _As> __global__ void __algorithm(_It __first, _As... __arguments) {
  constexpr bool __is_sure = (__keeps_type<Value<_It>, _As> && ...);
  (__cuarch::__apply<__is_sure>(__arguments, *__first), ...);
}

} // namespace __cuarch

#define __CUARCH_ITERATOR(name, ...)                                     \
  struct name : __cuarch::Iterator<__VA_ARGS__> {                        \
    template <class... _As> explicit name(_As...);                       \
  };
