// Thrust. An algorithm makes its functors device code, unless its policy is the host's.
#pragma once
#include <standin/cccl/iterators.h>
#include <standin/std/random.h>
#include <standin/std/streams.h>

#define THRUST_MAJOR_VERSION CCCL_MAJOR_VERSION
#define THRUST_MINOR_VERSION CCCL_MINOR_VERSION
#define THRUST_VERSION (THRUST_MAJOR_VERSION * 100000 + THRUST_MINOR_VERSION * 100)

namespace thrust {

using std::pair, std::make_pair, std::tuple, std::make_tuple, std::tie, std::get, std::tuple_size,
    std::tuple_element, std::complex, std::min, std::max, std::swap, std::abs, std::conj, std::norm,
    std::exp, std::sqrt, std::distance, std::advance, std::next, std::prev, std::iterator_traits,
    std::plus, std::minus, std::multiplies, std::divides, std::modulus, std::negate, std::less,
    std::greater, std::less_equal, std::greater_equal, std::equal_to, std::not_equal_to,
    std::logical_and, std::logical_or, std::bit_and, std::bit_or, std::system_error,
    ::cuda::minimum, ::cuda::maximum;
template <class _Tp = void> struct identity : ::cuda::std::identity {};
template <class, class _Result> struct unary_function { using result_type = _Result; };
template <class, class, class _Result> struct binary_function { using result_type = _Result; };
struct use_default;

namespace random {
using std::default_random_engine, std::minstd_rand, std::uniform_int_distribution,
    std::uniform_real_distribution, std::normal_distribution;
}
using namespace random;

struct __policy {
  __policy on(cudaStream_t) const, operator()(__cuarch::Any) const;
};
struct __host_policy : __policy {};
inline constexpr __policy device;
inline constexpr __host_policy host, seq;
namespace cuda { inline constexpr __policy par, par_nosync; }
namespace system { namespace cuda = thrust::cuda; }

template <class _Tp> struct device_ptr : __cuarch::Iterator<device_ptr<_Tp>, _Tp &> {
  device_ptr(_Tp * = nullptr);
  template <class _Up> device_ptr(const device_ptr<_Up> &);
  _Tp *get() const;
};
template <class _Tp> device_ptr<_Tp> device_pointer_cast(_Tp *);
template <class _Tp> _Tp *raw_pointer_cast(_Tp *);
template <class _Tp> _Tp *raw_pointer_cast(device_ptr<_Tp>);
template <class _Tp> device_ptr<_Tp> device_malloc(size_t);
void device_free(__cuarch::Any);

#define __CUARCH_VECTOR(name, ...)                                                               \
  template <class _Tp, class = void> struct name : __cuarch::Sequence<_Tp> {                     \
    using __cuarch::Sequence<_Tp>::Sequence;                                                     \
    name();                                                                                      \
    template <class _Up> name(const __cuarch::Sequence<_Up> &);                                  \
    __VA_ARGS__                                                                                  \
  };
__CUARCH_VECTOR(host_vector) __CUARCH_VECTOR(device_vector, device_ptr<_Tp> data() const;)
__CUARCH_VECTOR(universal_vector, device_ptr<_Tp> data() const;)

template <class _Tp, class...> __CUARCH_ITERATOR(counting_iterator, counting_iterator<_Tp>, _Tp)
template <class _Tp, class...> __CUARCH_ITERATOR(constant_iterator, constant_iterator<_Tp>, _Tp)
template <class = void> __CUARCH_ITERATOR(discard_iterator, discard_iterator<>, __cuarch::Any &)
template <class _It, class _Index>
__CUARCH_ITERATOR(permutation_iterator, permutation_iterator<_It, _Index>, __cuarch::Reference<_It>)
template <class _Fn, class _It, class...>
__CUARCH_ITERATOR(transform_iterator, transform_iterator<_Fn, _It>,
                  std::invoke_result_t<_Fn &, __cuarch::Reference<_It>>)
template <class... _Its> tuple<__cuarch::Reference<_Its>...> __zipped(tuple<_Its...>);
template <class _Tuple>
__CUARCH_ITERATOR(zip_iterator, zip_iterator<_Tuple>,
                  decltype(thrust::__zipped(std::declval<_Tuple>())))
template <class _Tp> counting_iterator(_Tp) -> counting_iterator<_Tp>;
template <class _Tp> counting_iterator<_Tp> make_counting_iterator(_Tp);
template <class _Tp> constant_iterator<_Tp> make_constant_iterator(_Tp);
discard_iterator<> make_discard_iterator();
template <class _It> _It make_reverse_iterator(_It);
template <class _It> using reverse_iterator = _It;
template <class _It, class _Index>
permutation_iterator<_It, _Index> make_permutation_iterator(_It, _Index);
template <class _It, class _Fn> transform_iterator<_Fn, _It> make_transform_iterator(_It, _Fn);
template <class _It, class _Fn> _It make_transform_output_iterator(_It, _Fn);
template <class... _Its> zip_iterator<tuple<_Its...>> make_zip_iterator(tuple<_Its...>);
template <class... _Its> zip_iterator<tuple<_Its...>> make_zip_iterator(_Its...);

// The type of an argument, not counting the execution policy.
template <size_t __i, class _First, class... _Rest>
using __argument = __type_pack_element<__i + __is_base_of(__policy, _First), _First, _Rest...>;
#define __CUARCH_ARGUMENT(index) __argument<index, _First, _As...>

template <class _First, class... _As> void __run(_First __first, _As... __arguments) {
  if constexpr (__is_same(_First, __policy))
    thrust::__run(__arguments...);
  else if constexpr (!__is_same(_First, __host_policy))
    __cuarch::__algorithm<<<1, 1>>>(__first, __arguments...);
}
#define __CUARCH_THRUST(name, ...)                                                            \
  template <class _First, class... _As> __VA_ARGS__ name(_First __first, _As... __arguments) { \
    thrust::__run(__first, __arguments...);                                                   \
  }
#define __CUARCH_RETURNS(index, name) __CUARCH_THRUST(name, __CUARCH_ARGUMENT(index))
#define __CUARCH_RETURNS_TWO(left, right, name) \
  __CUARCH_THRUST(name, pair<__CUARCH_ARGUMENT(left), __CUARCH_ARGUMENT(right)>)
#define __CUARCH_ACTS(name) __CUARCH_THRUST(name, void)

__CUARCH_ACTS(sort) __CUARCH_ACTS(stable_sort) __CUARCH_ACTS(sort_by_key) __CUARCH_ACTS(fill)
__CUARCH_ACTS(stable_sort_by_key) __CUARCH_ACTS(sequence) __CUARCH_ACTS(generate)
__CUARCH_ACTS(tabulate) __CUARCH_ACTS(reverse) __CUARCH_ACTS(replace) __CUARCH_ACTS(replace_if)
__CUARCH_ACTS(scatter) __CUARCH_ACTS(scatter_if) __CUARCH_ACTS(gather) __CUARCH_ACTS(gather_if)
__CUARCH_ACTS(unique_by_key_copy) __CUARCH_ACTS(set_difference) __CUARCH_ACTS(set_intersection)
__CUARCH_ACTS(shuffle) __CUARCH_ACTS(uninitialized_fill) __CUARCH_ACTS(merge)
__CUARCH_ACTS(inclusive_scan_by_key) __CUARCH_ACTS(exclusive_scan_by_key)
__CUARCH_ACTS(transform_inclusive_scan) __CUARCH_ACTS(transform_exclusive_scan)
__CUARCH_RETURNS(0, for_each) __CUARCH_RETURNS(0, for_each_n) __CUARCH_RETURNS(0, fill_n)
__CUARCH_RETURNS(0, find) __CUARCH_RETURNS(0, find_if) __CUARCH_RETURNS(0, min_element)
__CUARCH_RETURNS(0, max_element) __CUARCH_RETURNS(0, lower_bound) __CUARCH_RETURNS(0, upper_bound)
__CUARCH_RETURNS(0, unique) __CUARCH_RETURNS(0, remove) __CUARCH_RETURNS(0, remove_if)
__CUARCH_RETURNS(0, partition) __CUARCH_RETURNS(0, stable_partition)
__CUARCH_RETURNS(2, copy) __CUARCH_RETURNS(2, copy_n) __CUARCH_RETURNS(2, transform)
__CUARCH_RETURNS(2, inclusive_scan) __CUARCH_RETURNS(2, exclusive_scan)
__CUARCH_RETURNS(2, adjacent_difference) __CUARCH_RETURNS(2, unique_copy)
__CUARCH_RETURNS(3, transform_reduce) __CUARCH_RETURNS(3, inner_product)
__CUARCH_RETURNS_TWO(0, 0, minmax_element) __CUARCH_RETURNS_TWO(0, 2, unique_by_key)
__CUARCH_RETURNS_TWO(3, 4, reduce_by_key)
__CUARCH_THRUST(copy_if, __type_pack_element<sizeof...(_As) - 2, _As...>)
__CUARCH_THRUST(reduce, __cuarch::Value<__CUARCH_ARGUMENT(0)>)
__CUARCH_THRUST(count, ptrdiff_t) __CUARCH_THRUST(count_if, ptrdiff_t) __CUARCH_THRUST(equal, bool)
__CUARCH_THRUST(all_of, bool) __CUARCH_THRUST(any_of, bool) __CUARCH_THRUST(is_sorted, bool)
__CUARCH_THRUST(binary_search, bool)

} // namespace thrust

namespace cuda {
using thrust::counting_iterator, thrust::constant_iterator, thrust::transform_iterator,
    thrust::make_counting_iterator, thrust::make_constant_iterator, thrust::make_transform_iterator;
template <class _It> _It make_strided_iterator(_It, ptrdiff_t);
} // namespace cuda
