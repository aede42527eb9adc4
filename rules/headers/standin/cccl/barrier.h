// Barriers, pipelines, latches and semaphores.
#pragma once
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "CUDA synchronization primitives are only supported for sm_70 and up."
#endif
#include <standin/cccl/atomic.h>
#include <standin/cccl/functors.h>

namespace cuda {

// One for a block, with no completion function, is the hardware's word.
template <thread_scope __scope, class _Completion = __cuarch::Any>
struct __CUARCH_AT_MOST(__scope == thread_scope_block && __is_same(_Completion, __cuarch::Any)
                            ? 8
                            : 64 + sizeof(_Completion)) barrier {
  using arrival_token = uint64_t;
  barrier() = default;
  barrier(ptrdiff_t);
  barrier(ptrdiff_t, _Completion __completion) { __cuarch::reach<>(__completion); }
  friend void init(barrier *, ptrdiff_t) {}
  friend void init(barrier *, ptrdiff_t, _Completion __completion) { __cuarch::reach<>(__completion); }
  static __cuarch::Method<arrival_token> arrive;
  static __cuarch::Method<bool> wait, wait_parity, try_wait, try_wait_parity, try_wait_for,
      try_wait_parity_for, arrive_and_wait, arrive_and_drop;
  uint64_t __state;
};
template <thread_scope> struct latch {
  latch(ptrdiff_t);
  static __cuarch::Method<bool> count_down, wait, try_wait, arrive_and_wait;
  ptrdiff_t __count;
};
template <thread_scope, ptrdiff_t = INT_MAX> struct __CUARCH_AT_MOST(8) counting_semaphore {
  constexpr counting_semaphore(int __initial = 0) : __count(__initial) {}
  static __cuarch::Method<bool> acquire, try_acquire, release;
  int __count;
};
template <thread_scope __scope> using binary_semaphore = counting_semaphore<__scope, 1>;
namespace std {
template <class _Completion = __cuarch::Any> using barrier = cuda::barrier<thread_scope_system, _Completion>;
}

enum class pipeline_role { producer, consumer };
template <thread_scope __scope, uint8_t __stages>
struct __CUARCH_AT_MOST((__scope == thread_scope_block ? 16 : 128) * __stages + 8)
    pipeline_shared_state {
  uint64_t __barriers[2 * __stages], __references;
};
template <thread_scope> struct __CUARCH_AT_MOST(32) pipeline {
  static __cuarch::Method<bool> producer_acquire, producer_commit, consumer_wait, consumer_release,
      quit;
};
pipeline<thread_scope_thread> make_pipeline();
template <class _Group, thread_scope __scope, uint8_t __stages>
pipeline<__scope> make_pipeline(const _Group &, pipeline_shared_state<__scope, __stages> *, ...);
template <uint8_t> void pipeline_consumer_wait_prior(pipeline<thread_scope_thread> &);
template <class... _As> void pipeline_producer_commit(_As &&...);
template <class... _As> void memcpy_async(_As &&...);

namespace device {

#define __CUARCH_DEVICE(result, name) \
  template <class... _As> __CUARCH_ROW(cuda::device::name) result name(_As &&...);
__CUARCH_DEVICE(uint64_t *, barrier_native_handle) __CUARCH_DEVICE(uint64_t, barrier_arrive_tx)
__CUARCH_DEVICE(void, barrier_expect_tx) __CUARCH_DEVICE(void, memcpy_async_tx)

namespace experimental {
#define __CUARCH_BULK(name) \
  template <int = 0, class... _As> __CUARCH_ROW(cuda::device::experimental) void name(_As &&...);
__CUARCH_BULK(fence_proxy_async_shared_cta) __CUARCH_BULK(cp_async_bulk_commit_group)
__CUARCH_BULK(cp_async_bulk_wait_group_read)
#define __CUARCH_BULK_COPIES(shape)                                              \
  __CUARCH_BULK(cp_async_bulk##shape##_global_to_shared) \
  __CUARCH_BULK(cp_async_bulk##shape##_shared_to_global)
__CUARCH_BULK_COPIES() __CUARCH_BULK_COPIES(_tensor_1d) __CUARCH_BULK_COPIES(_tensor_2d)
__CUARCH_BULK_COPIES(_tensor_3d) __CUARCH_BULK_COPIES(_tensor_4d) __CUARCH_BULK_COPIES(_tensor_5d)
} // namespace experimental

} // namespace device
} // namespace cuda
