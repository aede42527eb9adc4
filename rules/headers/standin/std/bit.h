// <bit>. Before C++20 only cuda::std has it, and projects define these names for themselves.
#pragma once
#include <standin/std/utility.h>

namespace __cuarch::bits {

template <class _To, class _From> constexpr _To bit_cast(const _From &__x) {
  return __builtin_bit_cast(_To, __x);
}
template <class _Tp> constexpr int popcount(_Tp __x) { return __builtin_popcountg(__x); }
template <class _Tp> constexpr int countl_zero(_Tp __x) {
  return __builtin_clzg(__x, int(8 * sizeof __x));
}
template <class _Tp> constexpr int countr_zero(_Tp __x) {
  return __builtin_ctzg(__x, int(8 * sizeof __x));
}
template <class _Tp> constexpr int bit_width(_Tp __x) { return 8 * sizeof __x - bits::countl_zero(__x); }
template <class _Tp> constexpr bool has_single_bit(_Tp __x) { return bits::popcount(__x) == 1; }
template <class _Tp> constexpr _Tp bit_ceil(_Tp __x) {
  return __x <= 1 ? 1 : _Tp(1) << bits::bit_width(_Tp(__x - 1));
}
template <class _Tp> constexpr _Tp bit_floor(_Tp __x) {
  return __x ? _Tp(1) << (bits::bit_width(__x) - 1) : 0;
}
template <class _Tp> constexpr int countl_one(_Tp __x) { return bits::countl_zero(_Tp(~__x)); }
template <class _Tp> constexpr int countr_one(_Tp __x) { return bits::countr_zero(_Tp(~__x)); }
template <class _Tp> _Tp rotl(_Tp, int);
template <class _Tp> _Tp rotr(_Tp, int);
template <class _Tp> _Tp byteswap(_Tp);
enum class endian { little, big, native = little };

} // namespace __cuarch::bits

#if __cplusplus >= 202002L
namespace std { using namespace __cuarch::bits; }
#endif
