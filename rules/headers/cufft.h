// cuFFT, whose element types kernels use too.
#pragma once
#include <cuComplex.h>

#define CUFFT_FORWARD -1
#define CUFFT_INVERSE 1

typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;
typedef int cufftHandle;
typedef enum cufftResult_t {
  CUFFT_SUCCESS, CUFFT_INVALID_PLAN, CUFFT_ALLOC_FAILED, CUFFT_INVALID_TYPE, CUFFT_INVALID_VALUE,
  CUFFT_INTERNAL_ERROR, CUFFT_EXEC_FAILED, CUFFT_SETUP_FAILED, CUFFT_INVALID_SIZE,
  CUFFT_UNALIGNED_DATA
} cufftResult;
typedef enum cufftType_t {
  CUFFT_C2C = 0x29, CUFFT_R2C, CUFFT_C2R = 0x2c, CUFFT_Z2Z = 0x69, CUFFT_D2Z, CUFFT_Z2D = 0x6c
} cufftType;

#define __CUARCH_CALLBACKS(letter, item)                                   \
  typedef item (*cufftCallbackLoad##letter)(void *, size_t, void *, void *); \
  typedef void (*cufftCallbackStore##letter)(void *, size_t, item, void *, void *);
__CUARCH_CALLBACKS(C, cufftComplex) __CUARCH_CALLBACKS(Z, cufftDoubleComplex)
__CUARCH_CALLBACKS(R, cufftReal) __CUARCH_CALLBACKS(D, cufftDoubleReal)

typedef cufftResult __cuarch_fft_call(...);
__cuarch_fft_call cufftCreate, cufftDestroy, cufftPlan1d, cufftPlan2d, cufftPlan3d, cufftPlanMany,
    cufftMakePlan1d, cufftMakePlan2d, cufftMakePlan3d, cufftMakePlanMany, cufftGetSize,
    cufftSetStream, cufftSetWorkArea, cufftSetAutoAllocation, cufftExecC2C, cufftExecR2C,
    cufftExecC2R, cufftExecZ2Z, cufftExecD2Z, cufftExecZ2D;
