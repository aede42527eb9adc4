// <algorithm> and <numeric>. Those that a constant expression often needs have bodies.
#pragma once
#include <standin/std/functional.h>

namespace std {

template <class _Tp, class _Less> const _Tp &min(const _Tp &, const _Tp &, _Less);
template <class _Tp, class _Less> const _Tp &max(const _Tp &, const _Tp &, _Less);
#define __CUARCH_BEST(name)                                                      \
  template <class _Tp> constexpr _Tp name(initializer_list<_Tp> __values) {      \
    _Tp __best = *__values.begin();                                              \
    for (const _Tp &__value : __values)                                          \
      __best = std::name(__best, __value);                                       \
    return __best;                                                               \
  }
__CUARCH_BEST(min) __CUARCH_BEST(max)
template <class _Tp> constexpr const _Tp &clamp(const _Tp &__x, const _Tp &__lo, const _Tp &__hi) {
  return std::min(std::max(__x, __lo), __hi);
}
template <class _Tp> pair<const _Tp &, const _Tp &> minmax(const _Tp &, const _Tp &);
template <class _Tp> _Tp midpoint(_Tp, _Tp);
template <class _Tp, class _Up> constexpr common_type_t<_Tp, _Up> gcd(_Tp __a, _Up __b) {
  return __b == 0 ? (__a < 0 ? -__a : __a) : std::gcd(__b, __a % __b);
}
template <class _Tp, class _Up> constexpr common_type_t<_Tp, _Up> lcm(_Tp __a, _Up __b) {
  return __a == 0 ? 0 : __a / std::gcd(__a, __b) * __b;
}

#define __CUARCH_ALGORITHM(result, name) \
  template <class _It, class... _As> result name(_It, _It, _As &&...);
#define __CUARCH_WRITER(name) \
  template <class _It, class _Out, class... _As> _Out name(_It, _It, _Out, _As &&...);
__CUARCH_ALGORITHM(void, sort) __CUARCH_ALGORITHM(void, stable_sort)
__CUARCH_ALGORITHM(void, partial_sort) __CUARCH_ALGORITHM(void, nth_element)
__CUARCH_ALGORITHM(void, reverse) __CUARCH_ALGORITHM(void, shuffle) __CUARCH_ALGORITHM(void, fill)
__CUARCH_ALGORITHM(void, iota) __CUARCH_ALGORITHM(void, generate) __CUARCH_ALGORITHM(void, replace)
__CUARCH_ALGORITHM(void, random_shuffle)
__CUARCH_ALGORITHM(bool, all_of) __CUARCH_ALGORITHM(bool, any_of) __CUARCH_ALGORITHM(bool, none_of)
__CUARCH_ALGORITHM(bool, equal) __CUARCH_ALGORITHM(bool, is_sorted)
__CUARCH_ALGORITHM(bool, binary_search) __CUARCH_ALGORITHM(ptrdiff_t, count)
__CUARCH_ALGORITHM(ptrdiff_t, count_if) __CUARCH_ALGORITHM(_It, find)
__CUARCH_ALGORITHM(_It, find_if) __CUARCH_ALGORITHM(_It, min_element)
__CUARCH_ALGORITHM(_It, max_element) __CUARCH_ALGORITHM(_It, lower_bound)
__CUARCH_ALGORITHM(_It, upper_bound) __CUARCH_ALGORITHM(_It, unique) __CUARCH_ALGORITHM(_It, remove)
__CUARCH_ALGORITHM(_It, remove_if) __CUARCH_ALGORITHM(_It, rotate)
__CUARCH_ALGORITHM(_It, find_if_not) __CUARCH_ALGORITHM(_It, adjacent_find)
__CUARCH_ALGORITHM(_It, partition) __CUARCH_ALGORITHM(_It, stable_partition)
__CUARCH_ALGORITHM(_It, search) __CUARCH_ALGORITHM(bool, next_permutation)
__CUARCH_ALGORITHM(bool, lexicographical_compare) __CUARCH_ALGORITHM(void, replace_if)
__CUARCH_ALGORITHM(void, make_heap) __CUARCH_ALGORITHM(void, push_heap)
__CUARCH_ALGORITHM(void, pop_heap) __CUARCH_ALGORITHM(void, uninitialized_fill)
template <class _It> using __two = pair<_It, _It>;
__CUARCH_ALGORITHM(__two<_It>, minmax_element) __CUARCH_ALGORITHM(__two<_It>, equal_range)
__CUARCH_ALGORITHM(__two<_It>, mismatch) __CUARCH_ALGORITHM(void, set_difference)
__CUARCH_ALGORITHM(void, set_intersection) __CUARCH_ALGORITHM(void, set_union)
__CUARCH_WRITER(adjacent_difference) __CUARCH_WRITER(reverse_copy) __CUARCH_WRITER(copy_backward)
__CUARCH_WRITER(uninitialized_copy) __CUARCH_WRITER(transform_reduce) __CUARCH_WRITER(swap_ranges)
__CUARCH_WRITER(remove_copy) __CUARCH_WRITER(remove_copy_if) __CUARCH_WRITER(replace_copy)
__CUARCH_WRITER(replace_copy_if) __CUARCH_WRITER(unique_copy) __CUARCH_WRITER(move_backward)
__CUARCH_WRITER(transform_inclusive_scan) __CUARCH_WRITER(transform_exclusive_scan)
__CUARCH_ALGORITHM(_It, find_end) __CUARCH_ALGORITHM(_It, find_first_of)
__CUARCH_ALGORITHM(_It, search_n) __CUARCH_ALGORITHM(_It, is_sorted_until)
__CUARCH_ALGORITHM(_It, partition_point) __CUARCH_ALGORITHM(bool, is_partitioned)
template <class _It, class _Out> _Out rotate_copy(_It, _It, _It, _Out);
template <class _It, class _Yes, class _No, class _Fn>
pair<_Yes, _No> partition_copy(_It, _It, _Yes, _No, _Fn);
template <class _It, class _Fn> _It generate_n(_It, size_t, _Fn);
template <class _It> iter_value_t<_It> reduce(_It, _It);
__CUARCH_WRITER(copy) __CUARCH_WRITER(copy_if) __CUARCH_WRITER(move) __CUARCH_WRITER(transform)
__CUARCH_WRITER(accumulate) __CUARCH_WRITER(reduce) __CUARCH_WRITER(partial_sum)
__CUARCH_WRITER(inclusive_scan) __CUARCH_WRITER(exclusive_scan)
template <class _It, class _Out> _Out copy_n(_It, size_t, _Out);
template <class _Out, class _Tp> _Out fill_n(_Out, size_t, const _Tp &);
template <class _It, class _Other, class _Tp> _Tp inner_product(_It, _It, _Other, _Tp);

// Calling the functor instantiates it, and the kernels that it launches.
template <class _It, class _Fn> _Fn for_each(_It __first, _It, _Fn __fn) {
  __fn(*__first);
  return __fn;
}

} // namespace std
