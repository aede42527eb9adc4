// <thread>, <mutex>, <future> and <condition_variable>.
#pragma once
#include <standin/std/atomic.h>
#include <standin/std/chrono.h>
#include <standin/std/memory.h>

namespace std {

struct mutex { static __cuarch::Method<bool> lock, unlock, try_lock; };
struct recursive_mutex : mutex {};
struct shared_mutex : mutex {};
#define __CUARCH_LOCK(name) \
  template <class _Mutex> struct name : mutex { explicit name(_Mutex &, ...); };
__CUARCH_LOCK(lock_guard) __CUARCH_LOCK(unique_lock) __CUARCH_LOCK(shared_lock)
__CUARCH_LOCK(scoped_lock)
struct condition_variable { static __cuarch::Method<bool> wait, wait_for, notify_one, notify_all; };
struct once_flag {};
template <class _Fn, class... _As> void call_once(once_flag &, _Fn &&__fn, _As &&...__arguments) {
  std::invoke(__fn, __arguments...);
}

struct thread {
  using id = size_t;
  thread();
  template <class _Fn, class... _As> explicit thread(_Fn &&__fn, _As &&...__arguments) {
    if constexpr (is_invocable_v<_Fn &, _As &...>)
      std::invoke(__fn, __arguments...);
  }
  static __cuarch::Method<bool> join, detach, joinable;
  static unsigned hardware_concurrency();
};
enum class future_status { ready, timeout, deferred };
template <class _Tp> struct future {
  _Tp get();
  bool valid() const;
  static __cuarch::Method<future_status> wait, wait_for;
};
enum class launch { async = 1, deferred };
template <class _Fn, class... _As> auto async(launch, _Fn &&__fn, _As &&...__arguments) {
  std::invoke(__fn, __arguments...);
  return future<invoke_result_t<_Fn &, _As &...>>();
}
template <class _Tp> struct promise {
  future<_Tp> get_future();
  static __cuarch::Method<void> set_value, set_exception;
};

namespace this_thread {
void sleep_for(__cuarch::Any), yield();
thread::id get_id();
} // namespace this_thread

} // namespace std
