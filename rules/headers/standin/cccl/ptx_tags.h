// The tag types that pick an overload in cuda::ptx. ptx.h lists the tags.
#pragma once
#include <standin/cccl/std.h>

struct __half;
struct __nv_bfloat16;

#define __CUARCH_TAGS(family, ...)                                                     \
  enum class dot_##family { __VA_ARGS__ };                                             \
  template <dot_##family __v> using family##_t = std::integral_constant<dot_##family, __v>;
#define __CUARCH_TAG(name, family, value)                                              \
  using name##_t = family##_t<dot_##family::value>;                                    \
  constexpr name##_t name{};

namespace cuda::ptx {
template <int __n> using n32_t = std::integral_constant<int, __n>;
}
