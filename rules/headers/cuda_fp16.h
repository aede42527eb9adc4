#pragma once
#define __CUDA_FP16_H__
#define __CUDA_FP16_TYPES_EXIST__
#include <standin/cuda/half_families.h>

struct __half_raw { unsigned short x; };
struct alignas(4) __half2_raw { unsigned short x, y; };
struct __nv_bfloat16;

struct __half {
  __CUARCH_HALF_STORAGE(__half)
#ifndef __CUDA_NO_HALF_CONVERSIONS__
  __CUARCH_HALF_NUMBER(__half)
  explicit __half(__nv_bfloat16);
#endif
};
__CUARCH_HALF_PAIR(__half, __half2)
typedef __half __nv_half, nv_half;
typedef __half2 __nv_half2, nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
#ifndef CUDA_NO_HALF
typedef __half half;
typedef __half2 half2;
#endif

__CUARCH_HALF_CONVERSIONS(__half, __half2, half, half2)
__CUARCH_HALF_ARITHMETIC(__half, __half2)
__CUARCH_HALF_EXCHANGES(__half) __CUARCH_HALF_EXCHANGES(__half2)
#ifndef __CUDA_NO_HALF_OPERATORS__
__CUARCH_HALF_OPERATORS(__half)
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
__CUARCH_HALF_OPERATORS(__half2)
#endif

#if __CUARCH_TOOLKIT >= 12020
#define CUDART_ZERO_FP16 __ushort_as_half(0)
#define CUDART_NEG_ZERO_FP16 __ushort_as_half(0x8000)
#define CUDART_MIN_DENORM_FP16 __ushort_as_half(1)
#define CUDART_ONE_FP16 __ushort_as_half(0x3c00)
#define CUDART_MAX_NORMAL_FP16 __ushort_as_half(0x7bff)
#define CUDART_INF_FP16 __ushort_as_half(0x7c00)
#define CUDART_NAN_FP16 __ushort_as_half(0x7fff)
#endif
