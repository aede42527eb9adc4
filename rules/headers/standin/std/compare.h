// <compare>. Clang builds `<=>` from these very members.
#pragma once
#include <standin/std/type_traits.h>

#if __cplusplus >= 202002L
namespace std {

#define __CUARCH_ORDER_TEST(name, op)                                                        \
  friend constexpr bool operator op(name __a, int) { return __a.__value != 2 && __a.__value op 0; }
#define __CUARCH_ORDERING(name, ...)                                                         \
  struct name {                                                                              \
    signed char __value;                                                                     \
    static const name less, equivalent, greater;                                             \
    __CUARCH_ORDER_TEST(name, ==) __CUARCH_ORDER_TEST(name, <) __CUARCH_ORDER_TEST(name, <=) \
    __CUARCH_ORDER_TEST(name, >) __CUARCH_ORDER_TEST(name, >=)                               \
    friend constexpr bool operator==(name __a, name __b) { return __a.__value == __b.__value; } \
    __VA_ARGS__                                                                              \
  };                                                                                         \
  inline constexpr name name::less{-1};                                                      \
  inline constexpr name name::equivalent{0};                                                 \
  inline constexpr name name::greater{1};
#define __CUARCH_WEAKENS(to) constexpr operator to() const { return {__value}; }
__CUARCH_ORDERING(partial_ordering, static const partial_ordering unordered;)
__CUARCH_ORDERING(weak_ordering, __CUARCH_WEAKENS(partial_ordering))
__CUARCH_ORDERING(strong_ordering, static const strong_ordering equal;
                  __CUARCH_WEAKENS(partial_ordering) __CUARCH_WEAKENS(weak_ordering))
inline constexpr partial_ordering partial_ordering::unordered{2};
inline constexpr strong_ordering strong_ordering::equal{0};

} // namespace std
#endif
