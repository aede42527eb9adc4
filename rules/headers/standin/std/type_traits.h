// <type_traits>, on the compiler's own traits.
#pragma once
#include <standin/c/types.h>

namespace std {

template <class _Tp, _Tp __v> struct integral_constant {
  static constexpr _Tp value = __v;
  using value_type = _Tp;
  using type = integral_constant;
  constexpr operator _Tp() const noexcept { return __v; }
  constexpr _Tp operator()() const noexcept { return __v; }
};
template <bool __b> using bool_constant = integral_constant<bool, __b>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class...> using void_t = void;
template <bool, class = void> struct enable_if {};
template <class _Tp> struct enable_if<true, _Tp> { using type = _Tp; };
template <bool __b, class _Tp = void> using enable_if_t = typename enable_if<__b, _Tp>::type;
template <bool, class _Tp, class> struct conditional { using type = _Tp; };
template <class _Tp, class _Up> struct conditional<false, _Tp, _Up> { using type = _Up; };
template <bool __b, class _Tp, class _Up>
using conditional_t = typename conditional<__b, _Tp, _Up>::type;
template <class _Tp> __add_rvalue_reference(_Tp) declval() noexcept;

#define __CUARCH_TRAIT(name, ...)                                      \
  template <class _Tp> struct name : bool_constant<__VA_ARGS__> {};    \
  template <class _Tp> inline constexpr bool name##_v = name<_Tp>::value;
#define __CUARCH_IS(what) __CUARCH_TRAIT(is_##what, __is_##what(_Tp))
#define __CUARCH_RELATION(what)                                                                  \
  template <class _Tp, class _Up> struct is_##what : bool_constant<__is_##what(_Tp, _Up)> {};    \
  template <class _Tp, class _Up> inline constexpr bool is_##what##_v = __is_##what(_Tp, _Up);
#define __CUARCH_SPECIAL_MEMBERS(how)                                                            \
  template <class _Tp, class... _As>                                                             \
  struct is_##how##constructible : bool_constant<__is_##how##constructible(_Tp, _As...)> {};     \
  template <class _Tp, class... _As>                                                             \
  inline constexpr bool is_##how##constructible_v = __is_##how##constructible(_Tp, _As...);      \
  __CUARCH_RELATION(how##assignable) __CUARCH_IS(how##destructible)                              \
  __CUARCH_TRAIT(is_##how##default_constructible, __is_##how##constructible(_Tp))                \
  __CUARCH_TRAIT(is_##how##copy_constructible, __is_##how##constructible(_Tp, const _Tp &))      \
  __CUARCH_TRAIT(is_##how##move_constructible, __is_##how##constructible(_Tp, _Tp &&))           \
  __CUARCH_TRAIT(is_##how##copy_assignable, __is_##how##assignable(_Tp &, const _Tp &))          \
  __CUARCH_TRAIT(is_##how##move_assignable, __is_##how##assignable(_Tp &, _Tp &&))

__CUARCH_IS(void) __CUARCH_IS(integral) __CUARCH_IS(floating_point) __CUARCH_IS(arithmetic)
__CUARCH_IS(fundamental) __CUARCH_IS(scalar) __CUARCH_IS(object) __CUARCH_IS(compound)
__CUARCH_IS(array) __CUARCH_IS(enum) __CUARCH_IS(union) __CUARCH_IS(class) __CUARCH_IS(function)
__CUARCH_IS(pointer) __CUARCH_IS(reference) __CUARCH_IS(lvalue_reference)
__CUARCH_IS(rvalue_reference) __CUARCH_IS(member_pointer) __CUARCH_IS(member_function_pointer)
__CUARCH_IS(const) __CUARCH_IS(volatile) __CUARCH_IS(signed) __CUARCH_IS(unsigned)
__CUARCH_IS(trivial) __CUARCH_IS(trivially_copyable) __CUARCH_IS(standard_layout)
__CUARCH_IS(pod) __CUARCH_IS(empty) __CUARCH_IS(polymorphic) __CUARCH_IS(abstract)
__CUARCH_IS(final) __CUARCH_IS(aggregate)
__CUARCH_IS(scoped_enum) __CUARCH_IS(bounded_array) __CUARCH_IS(unbounded_array)
__CUARCH_IS(member_object_pointer) __CUARCH_IS(literal_type) __CUARCH_RELATION(nothrow_convertible)
__CUARCH_TRAIT(has_virtual_destructor, __has_virtual_destructor(_Tp))
__CUARCH_TRAIT(has_unique_object_representations, __has_unique_object_representations(_Tp))
__CUARCH_TRAIT(is_null_pointer, __is_same(__remove_cv(_Tp), nullptr_t))
__CUARCH_TRAIT(negation, !bool(_Tp::value))
__CUARCH_RELATION(same) __CUARCH_RELATION(base_of) __CUARCH_RELATION(convertible)
__CUARCH_SPECIAL_MEMBERS() __CUARCH_SPECIAL_MEMBERS(trivially_) __CUARCH_SPECIAL_MEMBERS(nothrow_)

#define __CUARCH_TRANSFORM(name, ...)                               \
  template <class _Tp> struct name { using type = __VA_ARGS__; };   \
  template <class _Tp> using name##_t = typename name<_Tp>::type;
#define __CUARCH_BUILT_IN(name) __CUARCH_TRANSFORM(name, __##name(_Tp))

__CUARCH_BUILT_IN(remove_const) __CUARCH_BUILT_IN(remove_volatile) __CUARCH_BUILT_IN(remove_cv)
__CUARCH_BUILT_IN(remove_pointer) __CUARCH_BUILT_IN(remove_extent) __CUARCH_BUILT_IN(decay)
__CUARCH_BUILT_IN(remove_all_extents) __CUARCH_BUILT_IN(add_pointer)
__CUARCH_BUILT_IN(add_lvalue_reference) __CUARCH_BUILT_IN(add_rvalue_reference)
__CUARCH_BUILT_IN(make_signed) __CUARCH_BUILT_IN(make_unsigned)
__CUARCH_TRANSFORM(remove_reference, __remove_reference_t(_Tp))
__CUARCH_TRANSFORM(add_const, const _Tp) __CUARCH_TRANSFORM(add_volatile, volatile _Tp)
__CUARCH_TRANSFORM(add_cv, const volatile _Tp)
__CUARCH_BUILT_IN(remove_cvref) __CUARCH_TRANSFORM(type_identity, _Tp)

template <class _Tp, bool = __is_enum(_Tp)> struct underlying_type {};
template <class _Tp> struct underlying_type<_Tp, true> { using type = __underlying_type(_Tp); };
template <class _Tp> using underlying_type_t = typename underlying_type<_Tp>::type;

template <class _Tp> struct alignment_of : integral_constant<size_t, alignof(_Tp)> {};
template <class _Tp> inline constexpr size_t alignment_of_v = alignof(_Tp);
template <class _Tp> struct rank : integral_constant<size_t, __array_rank(_Tp)> {};
template <class _Tp> inline constexpr size_t rank_v = __array_rank(_Tp);
template <class _Tp, unsigned __i = 0>
struct extent : integral_constant<size_t, __array_extent(_Tp, __i)> {};
template <class _Tp, unsigned __i = 0> inline constexpr size_t extent_v = extent<_Tp, __i>::value;
template <size_t __size, size_t __align = 16> struct aligned_storage {
  struct type { alignas(__align) unsigned char __bytes[__size]; };
};
template <size_t __size, size_t __align = 16>
using aligned_storage_t = typename aligned_storage<__size, __align>::type;

template <class...> struct conjunction : true_type {};
template <class _Tp, class... _Ts>
struct conjunction<_Tp, _Ts...> : conditional_t<bool(_Tp::value), conjunction<_Ts...>, _Tp> {};
template <class...> struct disjunction : false_type {};
template <class _Tp, class... _Ts>
struct disjunction<_Tp, _Ts...> : conditional_t<bool(_Tp::value), _Tp, disjunction<_Ts...>> {};
template <class... _Ts> inline constexpr bool conjunction_v = conjunction<_Ts...>::value;
template <class... _Ts> inline constexpr bool disjunction_v = disjunction<_Ts...>::value;

template <class...> struct common_type;
template <class... _Ts> using common_type_t = typename common_type<_Ts...>::type;
struct __no_type {};
template <class... _Ts>
struct common_type : __builtin_common_type<common_type_t, type_identity, __no_type, _Ts...> {};

template <class _Fn, class... _As>
using invoke_result_t = decltype(__builtin_invoke(std::declval<_Fn>(), std::declval<_As>()...));
template <class, class...> struct __invocation { static constexpr bool __valid = false; };
template <class _Fn, class... _As>
struct __invocation<void_t<invoke_result_t<_Fn, _As...>>, _Fn, _As...> {
  static constexpr bool __valid = true;
  using type = invoke_result_t<_Fn, _As...>;
};
template <class... _Ts> struct invoke_result : __invocation<void, _Ts...> {};
template <class... _Ts> inline constexpr bool is_invocable_v = __invocation<void, _Ts...>::__valid;
template <class... _Ts> struct is_invocable : bool_constant<is_invocable_v<_Ts...>> {};
template <class _Result, class... _Ts> constexpr bool __yields() {
  if constexpr (is_invocable_v<_Ts...>)
    return __is_void(_Result) || __is_convertible(typename invoke_result<_Ts...>::type, _Result);
  return false;
}
template <class... _Ts> inline constexpr bool is_invocable_r_v = std::__yields<_Ts...>();
template <class... _Ts> struct is_invocable_r : bool_constant<is_invocable_r_v<_Ts...>> {};
template <class> struct result_of;
template <class _Fn, class... _As> struct result_of<_Fn(_As...)> : invoke_result<_Fn, _As...> {};
template <class _Tp> using result_of_t = typename result_of<_Tp>::type;

constexpr bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }

#if __cplusplus >= 202002L
template <class _Tp, class _Up> concept same_as = __is_same(_Tp, _Up);
template <class _Tp, class _Up> concept convertible_to = __is_convertible(_Tp, _Up);
template <class _Tp, class _Up> concept derived_from = __is_base_of(_Up, _Tp);
template <class _Tp> concept integral = __is_integral(_Tp);
template <class _Tp> concept signed_integral = integral<_Tp> && __is_signed(_Tp);
template <class _Tp> concept unsigned_integral = integral<_Tp> && __is_unsigned(_Tp);
template <class _Tp> concept floating_point = __is_floating_point(_Tp);
template <class... _Ts> concept invocable = is_invocable_v<_Ts...>;
template <class... _Ts> concept regular_invocable = is_invocable_v<_Ts...>;
template <class... _Ts> concept predicate = is_invocable_r_v<bool, _Ts...>;
template <class _Tp, class... _As> concept constructible_from = __is_constructible(_Tp, _As...);
template <class _Tp> concept default_initializable = __is_constructible(_Tp);
template <class _Tp> concept copy_constructible = is_copy_constructible_v<_Tp>;
template <class _Tp> concept move_constructible = is_move_constructible_v<_Tp>;
template <class _Tp> concept copyable = copy_constructible<_Tp> && is_copy_assignable_v<_Tp>;
template <class _Tp> concept equality_comparable = requires(const _Tp &__x) { __x == __x; };
template <class _Tp> concept totally_ordered = requires(const _Tp &__x) { __x < __x; };
#endif

} // namespace std

// A macro of <version> that is never defined here is unknown, so those that must be absent are
// defined and then taken back.
#define __cpp_lib_void_t 201411L
#define __cpp_lib_is_invocable 201703L
#define __cpp_lib_integer_sequence 201304L
#define __cpp_lib_bool_constant 201505L
#define __cpp_lib_logical_traits 201510L
#define __cpp_lib_transformation_trait_aliases 201304L
#define __cpp_lib_type_trait_variable_templates 201510L
#define __cpp_lib_remove_cvref 201711L
#define __cpp_lib_type_identity 201806L
#define __cpp_lib_is_constant_evaluated 201811L
#define __cpp_lib_char8_t 201907L
#if __cplusplus < 202002L
#define __cpp_lib_concepts
#define __cpp_lib_span
#define __cpp_lib_bit_cast
#define __cpp_lib_ranges
#define __cpp_lib_source_location
#define __cpp_lib_three_way_comparison
#undef __cpp_lib_remove_cvref
#undef __cpp_lib_type_identity
#undef __cpp_lib_is_constant_evaluated
#undef __cpp_lib_char8_t
#undef __cpp_lib_concepts
#undef __cpp_lib_span
#undef __cpp_lib_bit_cast
#undef __cpp_lib_ranges
#undef __cpp_lib_source_location
#undef __cpp_lib_three_way_comparison
#endif
// nvcc has no C++23.
#define __cpp_lib_is_scoped_enum
#undef __cpp_lib_is_scoped_enum
#define __cpp_lib_to_underlying
#undef __cpp_lib_to_underlying
#define __cpp_lib_unreachable
#undef __cpp_lib_unreachable
#define __cpp_lib_mdspan
#undef __cpp_lib_mdspan
