// With the host API of <curand.h>.
#pragma once
#include <cuda_runtime.h>

typedef enum curandStatus { CURAND_STATUS_SUCCESS } curandStatus_t;
typedef struct curandGenerator_st *curandGenerator_t;
typedef enum curandRngType {
  CURAND_RNG_PSEUDO_DEFAULT = 100, CURAND_RNG_PSEUDO_XORWOW, CURAND_RNG_PSEUDO_MRG32K3A = 121,
  CURAND_RNG_PSEUDO_MTGP32 = 141, CURAND_RNG_PSEUDO_PHILOX4_32_10 = 161,
  CURAND_RNG_QUASI_SOBOL32 = 201, CURAND_RNG_QUASI_SOBOL64 = 203
} curandRngType_t;
typedef curandStatus_t __cuarch_random_call(...);
__cuarch_random_call curandCreateGenerator, curandCreateGeneratorHost, curandDestroyGenerator,
    curandSetStream, curandSetPseudoRandomGeneratorSeed, curandSetGeneratorOffset, curandGenerate,
    curandGenerateUniform, curandGenerateUniformDouble, curandGenerateNormal,
    curandGenerateNormalDouble;

#define __CUARCH_RANDOM_STATE(name, size) \
  typedef struct name { alignas(size % 8 ? 4 : 8) char __bytes[size]; } name##_t;
__CUARCH_RANDOM_STATE(curandStateXORWOW, 48) __CUARCH_RANDOM_STATE(curandStateMRG32k3a, 48)
__CUARCH_RANDOM_STATE(curandStateSobol32, 140)
__CUARCH_RANDOM_STATE(curandStateSobol64, 536)
typedef struct curandStatePhilox4_32_10 {
  uint4 ctr, output;
  uint2 key;
  unsigned STATE, __rest[5];
} curandStatePhilox4_32_10_t;
typedef curandStateXORWOW curandState, curandState_t;
typedef unsigned curandDirectionVectors32_t[32];
typedef unsigned long long curandDirectionVectors64_t[64];

void curand_init(...), skipahead(unsigned long long, void *),
    skipahead_sequence(unsigned long long, void *), skipahead_subsequence(unsigned long long, void *);
unsigned curand(void *), curand_poisson(void *, double);
float curand_uniform(void *), curand_normal(void *), curand_log_normal(void *, float, float);
double curand_uniform_double(void *), curand_normal_double(void *),
    curand_log_normal_double(void *, double, double);
uint4 curand4(void *), curand_Philox4x32_10(uint4, uint2);
float2 curand_normal2(void *), curand_log_normal2(void *, float, float);
uint4 curand_poisson4(void *, double);
float _curand_uniform(unsigned);
float4 curand_uniform4(void *), curand_normal4(void *), curand_log_normal4(void *, float, float);
double4 curand_uniform4_double(void *), curand_normal4_double(void *);
double2 curand_uniform2_double(void *), curand_normal2_double(void *);
