// <chrono> and <ratio>.
#pragma once
#include <standin/std/utility.h>

namespace std {

template <intmax_t __num, intmax_t __den = 1> struct ratio {
  static constexpr intmax_t num = __num, den = __den;
};
using atto = ratio<1, 1000000000000000000>;
using femto = ratio<1, 1000000000000000>;
using pico = ratio<1, 1000000000000>;
using nano = ratio<1, 1000000000>;
using micro = ratio<1, 1000000>;
using milli = ratio<1, 1000>;

namespace chrono {

template <class _Rep, class _Period = ratio<1>> struct duration {
  using rep = _Rep;
  using period = _Period;
  static duration zero(), max();
  duration(__cuarch::Any = {});
  template <class _Other, class _Unit> duration(const duration<_Other, _Unit> &);
  _Rep count() const;
  _Rep __count;
  duration operator+(__cuarch::Any) const, operator-(__cuarch::Any) const,
      operator/(__cuarch::Any) const, &operator+=(__cuarch::Any);
  bool operator<(__cuarch::Any) const, operator>(__cuarch::Any) const,
      operator<=(__cuarch::Any) const, operator>=(__cuarch::Any) const;
};
using nanoseconds = duration<long, nano>;
using microseconds = duration<long, micro>;
using milliseconds = duration<long, milli>;
using seconds = duration<long>;
using minutes = duration<long, ratio<60>>;
using hours = duration<long, ratio<3600>>;
template <class _To> _To duration_cast(__cuarch::Any);

template <class _Clock, class = nanoseconds> struct time_point {
  nanoseconds operator-(const time_point &) const, time_since_epoch() const;
  long __since_epoch;
  time_point operator+(__cuarch::Any) const;
  bool operator<(const time_point &) const, operator>(const time_point &) const;
};
#define __CUARCH_CLOCK(name)                                 \
  struct name {                                              \
    using duration = nanoseconds;                            \
    using time_point = chrono::time_point<name>;             \
    static time_point now();                                 \
    static time_t to_time_t(const time_point &);             \
  };
__CUARCH_CLOCK(system_clock) __CUARCH_CLOCK(steady_clock)
using high_resolution_clock = system_clock;

} // namespace chrono

inline namespace literals {
inline namespace chrono_literals {
chrono::seconds operator""s(unsigned long long);
chrono::milliseconds operator""ms(unsigned long long);
chrono::microseconds operator""us(unsigned long long);
} // namespace chrono_literals
} // namespace literals
} // namespace std
