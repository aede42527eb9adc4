// <cuda/atomic> and <cuda/std/atomic>.
#pragma once
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
#error "CUDA atomics are only supported for sm_60 and up on *nix and sm_70 and up on Windows."
#endif
#include <standin/cccl/std.h>
#include <standin/std/atomic.h>

#define __CUARCH_ATOMIC_WAIT \
  template <class... _As> __CUARCH_ROW(cuda::atomic::wait) void wait(_As...) const;

namespace cuda {

using ::std::memory_order, ::std::memory_order_relaxed, ::std::memory_order_consume,
    ::std::memory_order_acquire, ::std::memory_order_release, ::std::memory_order_acq_rel,
    ::std::memory_order_seq_cst;

// A small value takes a word, and a large one a lock too.
template <class _Tp, thread_scope = thread_scope_system>
struct __CUARCH_AT_MOST(sizeof(_Tp) <= 4 ? 4 : sizeof(_Tp) == 8 ? 8 : 2 * sizeof(_Tp) + 8) atomic
    : ::std::atomic<_Tp> {
  using ::std::atomic<_Tp>::atomic, ::std::atomic<_Tp>::operator=;
  __CUARCH_ATOMIC_WAIT
};
template <class _Tp, thread_scope = thread_scope_system>
struct atomic_ref : ::std::atomic_ref<_Tp> {
  __CUARCH_ONLY_IF(sizeof(_Tp) <= 8 && (sizeof(_Tp) >= 4 || __CUARCH_TOOLKIT >= 13000))
  using ::std::atomic_ref<_Tp>::operator=;
  explicit atomic_ref(_Tp &);
  __CUARCH_ATOMIC_WAIT
};
void atomic_thread_fence(memory_order, thread_scope = thread_scope_system);

namespace std {
template <class _Tp> using atomic = cuda::atomic<_Tp>;
template <class _Tp> using atomic_ref = cuda::atomic_ref<_Tp>;
} // namespace std

} // namespace cuda
