#pragma once
#include <cuda_bf16.h>

namespace __CUARCH_ROW(nvcuda) nvcuda {
namespace __CUARCH_ROW(nvcuda::wmma) wmma {

struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };

namespace precision { struct tf32; }
namespace experimental {
namespace precision { struct u4; struct s4; struct b1; }
enum bmmaBitOp { bmmaBitOpXOR = 1 }; // bmmaBitOpAND needs sm_80, and an enumerator takes no row.
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

// `__packed` elements share one `_Stored`.
template <class _Use, int __m, int __n, int __k, class _Stored, int __packed = 1>
struct __fragment_storage {
  using element_type = _Stored;
  using storage_element_type = _Stored;
  static constexpr int __cells = __is_same(_Use, matrix_a)   ? __m * __k
                                 : __is_same(_Use, matrix_b) ? __n * __k
                                                             : __m * __n;
  static constexpr int num_elements =
      __is_same(_Stored, __half) && !__is_same(_Use, accumulator) ? 16 : __cells / 32;
  static constexpr int num_storage_elements = num_elements / __packed;
  _Stored x[num_storage_elements];
};

template <class _Use, int __m, int __n, int __k, class _Tp, class _Layout = void> class fragment;
#define __CUARCH_FRAGMENT(element, ...)                                                          \
  template <class _Use, int __m, int __n, int __k, class _Layout>                                \
  class __CUARCH_ROW(wmma::fragment of element) fragment<_Use, __m, __n, __k, element, _Layout>  \
      : public __fragment_storage<_Use, __m, __n, __k, __VA_ARGS__> {};
__CUARCH_FRAGMENT(__half, __half) __CUARCH_FRAGMENT(float, float) __CUARCH_FRAGMENT(int, int)
__CUARCH_FRAGMENT(signed char, signed char) __CUARCH_FRAGMENT(unsigned char, unsigned char)
__CUARCH_FRAGMENT(__nv_bfloat16, __nv_bfloat16) __CUARCH_FRAGMENT(double, double)
__CUARCH_FRAGMENT(precision::tf32, float) __CUARCH_FRAGMENT(experimental::precision::s4, int, 8)
__CUARCH_FRAGMENT(experimental::precision::u4, unsigned, 8)
__CUARCH_FRAGMENT(experimental::precision::b1, unsigned, 32)
// Only TF32 has this shape.
template <>
class __CUARCH_ROW(wmma::fragment of precision::tf32) fragment<accumulator, 16, 16, 8, float>
    : public __fragment_storage<accumulator, 16, 16, 8, float> {};

template <class _Fragment, class _Tp> void fill_fragment(_Fragment &, const _Tp &);
template <class _Fragment, class _Tp> void load_matrix_sync(_Fragment &, const _Tp *, unsigned);
template <class _Fragment, class _Tp>
void load_matrix_sync(_Fragment &, const _Tp *, unsigned, layout_t);
template <class _Fragment, class _Tp>
void store_matrix_sync(_Tp *, const _Fragment &, unsigned, layout_t);
template <class _Dp, class _Ap, class _Bp, class _Cp>
void mma_sync(_Dp &, const _Ap &, const _Bp &, const _Cp &, bool = false);
template <class _Dp, class _Ap, class _Bp, class _Cp>
void bmma_sync(_Dp &, const _Ap &, const _Bp &, const _Cp &, ...);
template <int = 0> __CUARCH_ROW(wmma::__float_to_tf32) float __float_to_tf32(float);

} // namespace wmma
} // namespace nvcuda
