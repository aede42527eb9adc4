// Atomic functions, but for those on half types.
#pragma once

#define __CUARCH_EVERYWHERE(result, ...) result __VA_ARGS__;
#define __CUARCH_SCOPED(declare, type, name, ...)                          \
  declare(type, name(type *, __VA_ARGS__))                                 \
  __CUARCH_LISTED(type, name##_block(type *, __VA_ARGS__))                 \
  __CUARCH_LISTED(type, name##_system(type *, __VA_ARGS__))
#define __CUARCH_ATOMIC(name, type) __CUARCH_SCOPED(__CUARCH_EVERYWHERE, type, name, type)
#define __CUARCH_ORDERED_ATOMICS(type)                                                        \
  __CUARCH_ATOMIC(atomicMin, type) __CUARCH_ATOMIC(atomicMax, type)                           \
  __CUARCH_ATOMIC(atomicAnd, type) __CUARCH_ATOMIC(atomicOr, type) __CUARCH_ATOMIC(atomicXor, type)
#define __CUARCH_INTEGER_ATOMICS(type)                                                        \
  __CUARCH_ORDERED_ATOMICS(type) __CUARCH_ATOMIC(atomicAdd, type)                             \
  __CUARCH_ATOMIC(atomicExch, type) __CUARCH_SCOPED(__CUARCH_EVERYWHERE, type, atomicCAS, type, type)

__CUARCH_INTEGER_ATOMICS(int) __CUARCH_INTEGER_ATOMICS(unsigned)
__CUARCH_INTEGER_ATOMICS(unsigned long long) __CUARCH_ORDERED_ATOMICS(long long)
__CUARCH_ATOMIC(atomicSub, int) __CUARCH_ATOMIC(atomicSub, unsigned)
__CUARCH_ATOMIC(atomicInc, unsigned) __CUARCH_ATOMIC(atomicDec, unsigned)
__CUARCH_ATOMIC(atomicAdd, float) __CUARCH_ATOMIC(atomicExch, float)
__CUARCH_SCOPED(__CUARCH_LISTED, double, atomicAdd, double)
__CUARCH_SCOPED(__CUARCH_LISTED, float2, atomicAdd, float2)
__CUARCH_SCOPED(__CUARCH_LISTED, float4, atomicAdd, float4)
__CUARCH_LISTED(unsigned short, atomicCAS(unsigned short *, unsigned short, unsigned short))

namespace __cuarch {
template <class _Tp> using Wide = std::enable_if_t<sizeof(_Tp) == 16 && alignof(_Tp) >= 16, _Tp>;
}
template <class _Tp> __CUARCH_ROW(128-bit atomicCAS) __cuarch::Wide<_Tp> atomicCAS(_Tp *, _Tp, _Tp);
template <class _Tp> __CUARCH_ROW(128-bit atomicExch) __cuarch::Wide<_Tp> atomicExch(_Tp *, _Tp);

#if __CUARCH_TOOLKIT >= 12080
enum {
  __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE, __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE, __NV_THREAD_SCOPE_SYSTEM
};
// Other sizes need newer targets.
#define __CUARCH_BUILT_IN_ATOMIC(name)                                              \
  template <class _Tp, class = std::enable_if_t<sizeof(_Tp) == 4 || sizeof(_Tp) == 8>> \
  __CUARCH_ROW(__nv_atomic_*) _Tp __nv_atomic_##name(_Tp *, ...);
__CUARCH_BUILT_IN_ATOMIC(add) __CUARCH_BUILT_IN_ATOMIC(exchange_n)
__CUARCH_BUILT_IN_ATOMIC(compare_exchange_n) __CUARCH_BUILT_IN_ATOMIC(fetch_add)
__CUARCH_BUILT_IN_ATOMIC(fetch_sub) __CUARCH_BUILT_IN_ATOMIC(fetch_min)
__CUARCH_BUILT_IN_ATOMIC(fetch_max) __CUARCH_BUILT_IN_ATOMIC(fetch_and)
__CUARCH_BUILT_IN_ATOMIC(fetch_or) __CUARCH_BUILT_IN_ATOMIC(fetch_xor)
template <class _Tp, class = std::enable_if_t<sizeof(_Tp) <= 8>>
__CUARCH_ROW(__nv_atomic_*) _Tp __nv_atomic_load_n(_Tp *, ...);
template <class _Tp, class = std::enable_if_t<sizeof(_Tp) <= 8>>
__CUARCH_ROW(__nv_atomic_*) void __nv_atomic_store_n(_Tp *, ...);
template <int = 0>
__CUARCH_ROW(__nv_atomic_*) void __nv_atomic_thread_fence(int, int = __NV_THREAD_SCOPE_SYSTEM);
#endif
