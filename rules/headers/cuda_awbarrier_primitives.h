#pragma once
#include <cuda_runtime.h>
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error This file requires compute capability 7.0 or greater.
#endif

typedef uint64_t __mbarrier_t, __mbarrier_token_t;
void __mbarrier_init(__mbarrier_t *, uint32_t), __mbarrier_inval(__mbarrier_t *);
__mbarrier_token_t __mbarrier_arrive(__mbarrier_t *), __mbarrier_arrive_and_drop(__mbarrier_t *);
bool __mbarrier_test_wait(__mbarrier_t *, __mbarrier_token_t);
__CUARCH_LISTED(bool, __mbarrier_test_wait_parity(uint64_t *, bool))
__CUARCH_LISTED(bool, __mbarrier_try_wait(uint64_t *, uint64_t, uint32_t))
__CUARCH_LISTED(bool, __mbarrier_try_wait_parity(uint64_t *, bool, uint32_t))
uint32_t __mbarrier_maximum_count(), __mbarrier_token_pending_count(__mbarrier_token_t);
