// <random>.
#pragma once
#include <standin/std/string.h>

namespace std {

#define __CUARCH_ENGINE(name)                                \
  struct __CUARCH_AT_MOST() name {                           \
    using result_type = unsigned long;                       \
    explicit name(__cuarch::Any = {});                       \
    result_type operator()();                                \
    void seed(__cuarch::Any = {});                           \
    void discard(unsigned long long);                        \
    static result_type min(), max();                         \
  };
__CUARCH_ENGINE(random_device) __CUARCH_ENGINE(default_random_engine) __CUARCH_ENGINE(mt19937)
__CUARCH_ENGINE(mt19937_64) __CUARCH_ENGINE(minstd_rand)
struct __CUARCH_AT_MOST() seed_seq {
  seed_seq(__cuarch::Any = {}, __cuarch::Any = {});
  template <class _Tp> seed_seq(initializer_list<_Tp>);
  void generate(__cuarch::Any, __cuarch::Any);
};

#define __CUARCH_DISTRIBUTION(name, usual)                   \
  template <class _Tp = usual> struct __CUARCH_AT_MOST(4 * sizeof(_Tp)) name { \
    explicit name(type_identity_t<_Tp> = {}, type_identity_t<_Tp> = {});  \
    _Tp operator()(__cuarch::Any);                           \
  };
__CUARCH_DISTRIBUTION(uniform_int_distribution, int)
__CUARCH_DISTRIBUTION(uniform_real_distribution, double)
__CUARCH_DISTRIBUTION(normal_distribution, double)
__CUARCH_DISTRIBUTION(exponential_distribution, double)
__CUARCH_DISTRIBUTION(lognormal_distribution, double) __CUARCH_DISTRIBUTION(gamma_distribution, double)
__CUARCH_DISTRIBUTION(poisson_distribution, int) __CUARCH_DISTRIBUTION(geometric_distribution, int)
struct bernoulli_distribution {
  explicit bernoulli_distribution(double = 0.5);
  bool operator()(__cuarch::Any);
};

} // namespace std
