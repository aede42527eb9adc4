#pragma once
#define __CUDA_BF16_H__
#define __CUDA_BF16_TYPES_EXIST__
#include <cuda_fp16.h>

struct __nv_bfloat16_raw { unsigned short x; };
struct alignas(4) __nv_bfloat162_raw { unsigned short x, y; };

struct __nv_bfloat16 {
  __CUARCH_HALF_STORAGE(__nv_bfloat16)
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
  __CUARCH_HALF_NUMBER(__nv_bfloat16)
  explicit __nv_bfloat16(__half);
#endif
};
__CUARCH_HALF_PAIR(__nv_bfloat16, __nv_bfloat162)
typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;

__CUARCH_HALF_CONVERSIONS(__nv_bfloat16, __nv_bfloat162, bfloat16, bfloat162)
__CUARCH_HALF_ARITHMETIC(__nv_bfloat16, __nv_bfloat162)
__CUARCH_HALF_EXCHANGES(__nv_bfloat16) __CUARCH_HALF_EXCHANGES(__nv_bfloat162)
#define __CUARCH_BF16_ACCESS(type)                                                                 \
  __CUARCH_LISTED(type, __ldg(const type *)) __CUARCH_LISTED(type, __ldca(const type *))           \
  __CUARCH_LISTED(type, __ldcg(const type *)) __CUARCH_LISTED(type, __ldcs(const type *))          \
  __CUARCH_LISTED(type, __ldlu(const type *)) __CUARCH_LISTED(type, __ldcv(const type *))
__CUARCH_BF16_ACCESS(__nv_bfloat16) __CUARCH_BF16_ACCESS(__nv_bfloat162)
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
__CUARCH_HALF_OPERATORS(__nv_bfloat16)
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
__CUARCH_HALF_OPERATORS(__nv_bfloat162)
#endif

#if __CUARCH_TOOLKIT >= 12020
#define CUDART_ZERO_BF16 __ushort_as_bfloat16(0)
#define CUDART_NEG_ZERO_BF16 __ushort_as_bfloat16(0x8000)
#define CUDART_MIN_DENORM_BF16 __ushort_as_bfloat16(1)
#define CUDART_ONE_BF16 __ushort_as_bfloat16(0x3f80)
#define CUDART_MAX_NORMAL_BF16 __ushort_as_bfloat16(0x7f7f)
#define CUDART_INF_BF16 __ushort_as_bfloat16(0x7f80)
#define CUDART_NAN_BF16 __ushort_as_bfloat16(0x7fff)
#endif
