// What the iterators of Thrust, CUB and libcu++ have in common.
#pragma once
#include <standin/cccl/functors.h>

namespace __cuarch {

// Reading an item runs `_Plan` on the iterators and functors that this one is made of.
template <class _Self, class _Reference, class _Plan = Plan<>, class... _Parts>
struct __CUARCH_AT_MOST() Iterator {
  using value_type = std::decay_t<_Reference>;
  using reference = _Reference;
  using pointer = value_type *;
  using difference_type = ptrdiff_t;
  using iterator_category = std::random_access_iterator_tag;
  _Reference operator*() const {
    _Plan::run(std::index_sequence_for<_Parts...>(), std::__cuarch_value<_Parts &>()...);
    return __item();
  }
  _Reference operator[](ptrdiff_t) const { return **this; }
  _Self &operator++(), operator++(int), &operator--(), operator--(int), &operator+=(ptrdiff_t),
      &operator-=(ptrdiff_t), operator+(ptrdiff_t) const, operator-(ptrdiff_t) const;
  ptrdiff_t operator-(const Iterator &) const;
  bool operator==(const Iterator &) const, operator!=(const Iterator &) const,
      operator<(const Iterator &) const, operator>(const Iterator &) const,
      operator<=(const Iterator &) const, operator>=(const Iterator &) const;
  static _Reference __item();
};

// What an output iterator's item is.
struct Sink { template <class _Tp> const Sink &operator=(const _Tp &) const; };
// One that gives its functor what is written, of a type that is not known here.
template <class _Self, class... _Parts> using Output = Iterator<_Self, Sink, Plan<>, _Parts...>;

template <class _Fn, class _It> using Mapped = std::invoke_result_t<_Fn &, Reference<_It>>;
template <class _Self, class... _Its>
Iterator<_Self, std::tuple<Reference<_Its>...>, Plan<>, _Its...> __zipping(std::tuple<_Its...>);

} // namespace __cuarch

#define __CUARCH_ITERATOR(name, ...)                                     \
  struct name : __VA_ARGS__ {                                            \
    name();                                                              \
    template <class... _As> explicit name(_As...);                       \
  };

// The iterators that Thrust and libcu++ both have.
#define __CUARCH_FANCY_ITERATORS                                                                   \
  template <class _Tp, class... _Rest>                                                             \
  __CUARCH_ITERATOR(counting_iterator, __cuarch::Iterator<counting_iterator<_Tp, _Rest...>, _Tp>)  \
  template <class _Tp, class... _Rest>                                                             \
  __CUARCH_ITERATOR(constant_iterator, __cuarch::Iterator<constant_iterator<_Tp, _Rest...>, _Tp>)  \
  template <class _It, class _Index>                                                               \
  __CUARCH_ITERATOR(permutation_iterator,                                                          \
                    __cuarch::Iterator<permutation_iterator<_It, _Index>,                          \
                                       __cuarch::Reference<_It>, __cuarch::Plan<>, _It, _Index>)   \
  template <class _Fn, class _It, class... _Rest>                                                  \
  __CUARCH_ITERATOR(transform_iterator,                                                            \
                    __cuarch::Iterator<transform_iterator<_Fn, _It, _Rest...>,                     \
                                       __cuarch::Mapped<_Fn, _It>,                                 \
                                       __cuarch::Plan<__cuarch::steps::__gives<0, 1>>, _Fn, _It>)  \
  template <class _Fn, class _It>                                                                  \
  __CUARCH_ITERATOR(transform_output_iterator,                                                     \
                    __cuarch::Output<transform_output_iterator<_Fn, _It>, _Fn, _It>)               \
  template <class _Tp> counting_iterator(_Tp) -> counting_iterator<_Tp>;                           \
  template <class _Tp> constant_iterator(_Tp) -> constant_iterator<_Tp>;                           \
  template <class _It, class _Fn> transform_iterator(_It, _Fn) -> transform_iterator<_Fn, _It>;    \
  template <class _It, class _Index>                                                               \
  permutation_iterator(_It, _Index) -> permutation_iterator<_It, _Index>;                          \
  template <class _Tp> counting_iterator<_Tp> make_counting_iterator(_Tp);                         \
  template <class _Tp> constant_iterator<_Tp> make_constant_iterator(_Tp, ptrdiff_t = 0);          \
  template <class _It, class _Index>                                                               \
  permutation_iterator<_It, _Index> make_permutation_iterator(_It, _Index);                        \
  template <class _It, class _Fn> transform_iterator<_Fn, _It> make_transform_iterator(_It, _Fn);  \
  template <class _It, class _Fn>                                                                  \
  transform_output_iterator<_Fn, _It> make_transform_output_iterator(_It, _Fn);
#define __CUARCH_TABULATE_OUTPUT                                                                   \
  template <class _Fn, class...>                                                                   \
  __CUARCH_ITERATOR(tabulate_output_iterator, __cuarch::Output<tabulate_output_iterator<_Fn>, _Fn>) \
  template <class _Fn> tabulate_output_iterator<_Fn> make_tabulate_output_iterator(_Fn);

#if __CUARCH_TOOLKIT >= 13010
namespace cuda {
__CUARCH_FANCY_ITERATORS __CUARCH_TABULATE_OUTPUT
__CUARCH_ITERATOR(discard_iterator, __cuarch::Output<discard_iterator>)
discard_iterator make_discard_iterator(ptrdiff_t = 0);
template <class _It> _It make_strided_iterator(_It, ptrdiff_t);
template <class... _Its>
__CUARCH_ITERATOR(zip_iterator,
                  decltype(__cuarch::__zipping<zip_iterator<_Its...>>(std::declval<std::tuple<_Its...>>())))
template <class... _Its> zip_iterator<_Its...> make_zip_iterator(_Its...);
} // namespace cuda
#endif
