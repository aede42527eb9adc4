// <atomic>.
#pragma once
#include <standin/std/utility.h>

namespace std {
enum memory_order {
  memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release,
  memory_order_acq_rel, memory_order_seq_cst
};
}

namespace __cuarch {

template <class _Tp> struct Atomic {
  using value_type = _Tp;
  operator _Tp() const;
  // A kernel is seen to write by the overloads that are not const.
#define __CUARCH_UPDATES(qualifier)                                                              \
  _Tp operator=(_Tp) qualifier, operator++() qualifier, operator++(int) qualifier,               \
      operator--() qualifier, operator--(int) qualifier, operator+=(Any) qualifier,              \
      operator-=(Any) qualifier, operator|=(Any) qualifier, operator&=(Any) qualifier,           \
      operator^=(Any) qualifier, exchange(Any, Any = 0) qualifier,                               \
      fetch_add(Any, Any = 0) qualifier, fetch_sub(Any, Any = 0) qualifier,                      \
      fetch_and(Any, Any = 0) qualifier, fetch_or(Any, Any = 0) qualifier,                       \
      fetch_xor(Any, Any = 0) qualifier, fetch_min(Any, Any = 0) qualifier,                      \
      fetch_max(Any, Any = 0) qualifier;                                                         \
  bool compare_exchange_weak(_Tp &, Any, Any = 0, Any = 0) qualifier,                            \
      compare_exchange_strong(_Tp &, Any, Any = 0, Any = 0) qualifier;
  __CUARCH_UPDATES() __CUARCH_UPDATES(const volatile)
  static Method<_Tp> load;
  static Method<bool> is_lock_free;
  static Method<void> store, wait, notify_one, notify_all;
};

} // namespace __cuarch

namespace std {

template <class _Tp> struct atomic : __cuarch::Atomic<_Tp> {
  using __cuarch::Atomic<_Tp>::operator=;
  atomic() = default;
  constexpr atomic(_Tp __initial) : __value(__initial) {}
  _Tp __value;
};
template <class _Tp> struct atomic_ref : __cuarch::Atomic<_Tp> {
  using __cuarch::Atomic<_Tp>::operator=;
  explicit atomic_ref(_Tp &);
  _Tp *__pointer;
};
using atomic_bool = atomic<bool>;
using atomic_int = atomic<int>;
using atomic_uint = atomic<unsigned>;
using atomic_size_t = atomic<size_t>;
struct atomic_flag { static __cuarch::Method<bool> test_and_set, clear; };
void atomic_thread_fence(memory_order);

} // namespace std
