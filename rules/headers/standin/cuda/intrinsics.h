// The device intrinsics that need no #include.
#pragma once

void __trap(), __brkpt(), __syncthreads(), __syncwarp(unsigned = ~0u), __threadfence(),
    __threadfence_block(), __threadfence_system(), __barrier_sync(unsigned),
    __barrier_sync_count(unsigned, unsigned), __prof_trigger(int);
int __syncthreads_count(int), __syncthreads_and(int), __syncthreads_or(int);
long long clock64();
__CUARCH_LISTED(void, __nanosleep(unsigned))

// Floating point.
float __expf(float), __exp10f(float), __logf(float), __log2f(float), __log10f(float), __sinf(float),
    __cosf(float), __tanf(float), __powf(float, float), __fdividef(float, float),
    __saturatef(float), __frsqrt_rn(float), __int_as_float(int), __uint_as_float(unsigned);
void __sincosf(float, float *, float *);
int __float_as_int(float), __double2hiint(double), __double2loint(double);
unsigned __float_as_uint(float);
long long __double_as_longlong(double);
double __longlong_as_double(long long), __hiloint2double(int, int), __int2double_rn(int),
    __uint2double_rn(unsigned);
__CUARCH_LISTED(float, __tanhf(float))

#define __CUARCH_ROUNDED(mode)                                                                     \
  float __fadd_##mode(float, float), __fsub_##mode(float, float), __fmul_##mode(float, float),     \
      __fdiv_##mode(float, float), __fmaf_##mode(float, float, float), __frcp_##mode(float),       \
      __fmaf_ieee_##mode(float, float, float), __fsqrt_##mode(float), __int2float_##mode(int),     \
      __uint2float_##mode(unsigned), __ll2float_##mode(long long),                                 \
      __ull2float_##mode(unsigned long long), __double2float_##mode(double);                       \
  double __dadd_##mode(double, double), __dsub_##mode(double, double), __drcp_##mode(double),      \
      __dmul_##mode(double, double), __ddiv_##mode(double, double), __dsqrt_##mode(double),        \
      __fma_##mode(double, double, double), __ll2double_##mode(long long),                         \
      __ull2double_##mode(unsigned long long);                                                     \
  int __float2int_##mode(float), __double2int_##mode(double);                                      \
  unsigned __float2uint_##mode(float), __double2uint_##mode(double);                               \
  long long __float2ll_##mode(float), __double2ll_##mode(double);                                  \
  unsigned long long __float2ull_##mode(float), __double2ull_##mode(double);                       \
  __CUARCH_LISTED(float2, __fadd2_##mode(float2, float2))                                          \
  __CUARCH_LISTED(float2, __fmul2_##mode(float2, float2))                                          \
  __CUARCH_LISTED(float2, __ffma2_##mode(float2, float2, float2))
__CUARCH_ROUNDED(rn) __CUARCH_ROUNDED(rz) __CUARCH_ROUNDED(ru) __CUARCH_ROUNDED(rd)

// Integers.
int __popc(unsigned), __popcll(unsigned long long), __clz(int), __clzll(long long), __ffs(int),
    __ffsll(long long), __mul24(int, int), __mulhi(int, int), __hadd(int, int), __rhadd(int, int);
long long __mul64hi(long long, long long);
unsigned long long __brevll(unsigned long long), __umul64hi(unsigned long long, unsigned long long);

typedef unsigned __cuarch_unary(unsigned), __cuarch_binary(unsigned, unsigned),
    __cuarch_ternary(unsigned, unsigned, unsigned);
__cuarch_unary __brev;
__cuarch_binary __umul24, __umulhi, __uhadd, __urhadd, __vhaddu2, __vhaddu4;
__cuarch_ternary __byte_perm, __sad, __usad, __fns, __funnelshift_l, __funnelshift_lc,
    __funnelshift_r, __funnelshift_rc;

#define __CUARCH_SIGNED_AND_NOT(name, lanes) name##s##lanes, name##u##lanes
#define __CUARCH_LANE_TESTS(kind, lanes)                                                           \
  kind##eq##lanes, kind##ne##lanes, __CUARCH_SIGNED_AND_NOT(kind##ge, lanes),                      \
      __CUARCH_SIGNED_AND_NOT(kind##gt, lanes), __CUARCH_SIGNED_AND_NOT(kind##le, lanes),          \
      __CUARCH_SIGNED_AND_NOT(kind##lt, lanes)
#define __CUARCH_LANES(lanes)                                                                      \
  __cuarch_unary __vabs##lanes, __vabsss##lanes, __vneg##lanes, __vnegss##lanes;                   \
  __cuarch_binary __vadd##lanes, __vaddss##lanes, __vaddus##lanes, __vsub##lanes, __vsubss##lanes, \
      __vsubus##lanes, __CUARCH_SIGNED_AND_NOT(__vabsdiff, lanes),                                 \
      __CUARCH_SIGNED_AND_NOT(__vavg, lanes), __CUARCH_SIGNED_AND_NOT(__vmax, lanes),              \
      __CUARCH_SIGNED_AND_NOT(__vmin, lanes), __CUARCH_SIGNED_AND_NOT(__vsad, lanes),              \
      __CUARCH_LANE_TESTS(__vcmp, lanes), __CUARCH_LANE_TESTS(__vset, lanes);
__CUARCH_LANES(2) __CUARCH_LANES(4)

#if __CUARCH_TOOLKIT >= 12000
#define __CUARCH_DYNAMIC_PROGRAMMING(best, type, suffix)                                           \
  type __vi##best##3_##suffix(type, type, type), __viadd##best##_##suffix(type, type, type),       \
      __vib##best##_##suffix(type, type, bool *, bool * = nullptr);
#define __CUARCH_CLAMPED(best, type, suffix)                                                       \
  __CUARCH_DYNAMIC_PROGRAMMING(best, type, suffix)                                                 \
  type __vi##best##3_##suffix##_relu(type, type, type), __vi##best##_##suffix##_relu(type, type),  \
      __viadd##best##_##suffix##_relu(type, type, type);
#define __CUARCH_MIN_AND_MAX(declare, type, suffix) \
  declare(min, type, suffix) declare(max, type, suffix)
__CUARCH_MIN_AND_MAX(__CUARCH_CLAMPED, int, s32) __CUARCH_MIN_AND_MAX(__CUARCH_CLAMPED, unsigned, s16x2)
__CUARCH_MIN_AND_MAX(__CUARCH_DYNAMIC_PROGRAMMING, unsigned, u32)
__CUARCH_MIN_AND_MAX(__CUARCH_DYNAMIC_PROGRAMMING, unsigned, u16x2)
#endif

#define __CUARCH_DOT_PRODUCTS(word, halves, bytes)                                                 \
  __CUARCH_LISTED(word, __dp4a(word, word, word)) __CUARCH_LISTED(word, __dp4a(bytes, bytes, word)) \
  __CUARCH_LISTED(word, __dp2a_lo(word, word, word))                                               \
  __CUARCH_LISTED(word, __dp2a_hi(word, word, word))                                               \
  __CUARCH_LISTED(word, __dp2a_lo(halves, bytes, word))                                            \
  __CUARCH_LISTED(word, __dp2a_hi(halves, bytes, word))
__CUARCH_DOT_PRODUCTS(int, short2, char4) __CUARCH_DOT_PRODUCTS(unsigned, ushort2, uchar4)

// Warps.
unsigned __activemask(), __ballot_sync(unsigned, int);
int __all_sync(unsigned, int), __any_sync(unsigned, int), __uni_sync(unsigned, int);
__CUARCH_LISTED(int, __all(int)) __CUARCH_LISTED(int, __any(int))
__CUARCH_LISTED(unsigned, __ballot(int))

#define __CUARCH_OLD_SHUFFLE(name, type) \
  __CUARCH_LISTED(type, name(type, int)) __CUARCH_LISTED(type, name(type, int, int))
#define __CUARCH_EXCHANGES(type)                                                                   \
  type __shfl_sync(unsigned, type, int, int = 32), __shfl_xor_sync(unsigned, type, int, int = 32), \
      __shfl_up_sync(unsigned, type, unsigned, int = 32),                                          \
      __shfl_down_sync(unsigned, type, unsigned, int = 32);                                        \
  __CUARCH_OLD_SHUFFLE(__shfl, type) __CUARCH_OLD_SHUFFLE(__shfl_xor, type)                        \
  __CUARCH_OLD_SHUFFLE(__shfl_up, type) __CUARCH_OLD_SHUFFLE(__shfl_down, type)                    \
  __CUARCH_LISTED(unsigned, __match_any_sync(unsigned, type))                                      \
  __CUARCH_LISTED(unsigned, __match_all_sync(unsigned, type, int *))
__CUARCH_EXCHANGES(int) __CUARCH_EXCHANGES(unsigned) __CUARCH_EXCHANGES(long)
__CUARCH_EXCHANGES(unsigned long) __CUARCH_EXCHANGES(long long)
__CUARCH_EXCHANGES(unsigned long long) __CUARCH_EXCHANGES(float) __CUARCH_EXCHANGES(double)

#define __CUARCH_REDUCE(operation, type) \
  __CUARCH_LISTED(type, __reduce_##operation##_sync(unsigned, type))
__CUARCH_REDUCE(add, int) __CUARCH_REDUCE(min, int) __CUARCH_REDUCE(max, int)
__CUARCH_REDUCE(add, unsigned) __CUARCH_REDUCE(min, unsigned) __CUARCH_REDUCE(max, unsigned)
__CUARCH_REDUCE(and, unsigned) __CUARCH_REDUCE(or, unsigned) __CUARCH_REDUCE(xor, unsigned)

// Memory. The toolkit has overloads for the built-in types only, and a project may add its own.
namespace __cuarch {
template <class _Tp> using Plain = std::enable_if_t<__is_trivially_copyable(_Tp), _Tp>;
}
#define __CUARCH_LOAD(name) template <class _Tp, class... _None> \
  __cuarch::Plain<_Tp> name(const _Tp *, _None...);
#define __CUARCH_STORE(name) template <class _Tp> void name(_Tp *, __cuarch::Plain<_Tp>);
__CUARCH_LOAD(__ldg) __CUARCH_LOAD(__ldca) __CUARCH_LOAD(__ldcg) __CUARCH_LOAD(__ldcs)
__CUARCH_LOAD(__ldlu) __CUARCH_LOAD(__ldcv)
__CUARCH_STORE(__stwb) __CUARCH_STORE(__stcg) __CUARCH_STORE(__stcs) __CUARCH_STORE(__stwt)

#define __CUARCH_SPACE(space, Space)                                                               \
  size_t __cvta_generic_to_##space(const void *);                                                  \
  void *__cvta_##space##_to_generic(size_t);                                                       \
  unsigned __is##Space(const void *);
__CUARCH_SPACE(global, Global) __CUARCH_SPACE(shared, Shared) __CUARCH_SPACE(local, Local)
__CUARCH_SPACE(constant, Constant)
__CUARCH_LISTED(unsigned, __isGridConstant(const void *))
__CUARCH_LISTED(void *, __nv_associate_access_property(const void *, unsigned long long))
__CUARCH_LISTED(size_t, __cvta_generic_to_grid_constant(const void *))
__CUARCH_LISTED(void *, __cvta_grid_constant_to_generic(size_t))

// Clusters.
__CUARCH_LISTED(unsigned, __isCtaShared(const void *))
__CUARCH_LISTED(unsigned, __isClusterShared(const void *))
__CUARCH_LISTED(void *, __cluster_map_shared_rank(const void *, unsigned))
__CUARCH_LISTED(unsigned, __cluster_query_shared_rank(const void *))
__CUARCH_LISTED(unsigned, __clusterDimIsSpecified()) __CUARCH_LISTED(dim3, __clusterDim())
__CUARCH_LISTED(dim3, __clusterRelativeBlockIdx()) __CUARCH_LISTED(dim3, __clusterIdx())
__CUARCH_LISTED(dim3, __clusterGridDimInClusters())
__CUARCH_LISTED(unsigned, __clusterRelativeBlockRank())
__CUARCH_LISTED(unsigned, __clusterSizeInBlocks()) __CUARCH_LISTED(void, __threadfence_cluster())
__CUARCH_LISTED(void, __cluster_barrier_arrive()) __CUARCH_LISTED(void, __cluster_barrier_wait())
__CUARCH_LISTED(void, __cluster_barrier_arrive_relaxed())
