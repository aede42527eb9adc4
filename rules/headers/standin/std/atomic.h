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
  _Tp operator=(_Tp), operator=(_Tp) const, operator++() const, operator++(int) const, operator--() const,
      operator--(int) const, operator+=(Any) const, operator-=(Any) const, operator|=(Any) const,
      operator&=(Any) const, operator^=(Any) const;
  static Method<_Tp> load, exchange, fetch_add, fetch_sub, fetch_and, fetch_or, fetch_xor,
      fetch_min, fetch_max;
  static Method<bool> compare_exchange_weak, compare_exchange_strong, is_lock_free;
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
