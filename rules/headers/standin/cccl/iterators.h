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

// A library's kernel, which gives each functor among its arguments one item or two.
template <class _Fn, class _Item> __device__ void __apply(_Fn &__fn, _Item &&__item) {
  if constexpr (std::is_invocable_v<_Fn &, _Item &>)
    __fn(__item);
  else
    __cuarch::reach(__fn, __item, __item);
}
template <class _It, class... _As> __global__ void __algorithm(_It __first, _As... __arguments) {
  (__cuarch::__apply(__arguments, *__first), ...);
}

} // namespace __cuarch

#define __CUARCH_ITERATOR(name, ...)                                     \
  struct name : __cuarch::Iterator<__VA_ARGS__> {                        \
    template <class... _As> explicit name(_As...);                       \
  };
