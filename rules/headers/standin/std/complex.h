// <complex>.
#pragma once
#include <standin/c/math.h>
#include <standin/std/streams.h>

namespace std {

template <class _Tp> class complex {
public:
  // The names are those of c10::complex, which is derived from this.
  _Tp real_, imag_;

  using value_type = _Tp;
  constexpr complex(_Tp __re = _Tp(), _Tp __im = _Tp())
      : real_(__re), imag_(__im) {}
  template <class _Up> complex(const complex<_Up> &);
  constexpr _Tp real() const { return real_; }
  constexpr _Tp imag() const { return imag_; }
  void real(_Tp), imag(_Tp);
  complex operator-() const;
#define __CUARCH_COMPLEX_OPERATOR(op)                                \
  friend complex operator op(const complex &, const complex &);      \
  complex &operator op##=(const complex &);
  __CUARCH_COMPLEX_OPERATOR(+) __CUARCH_COMPLEX_OPERATOR(-) __CUARCH_COMPLEX_OPERATOR(*)
  __CUARCH_COMPLEX_OPERATOR(/)
  bool operator==(const complex &) const, operator!=(const complex &) const;
};

#define __CUARCH_OF_COMPLEX(result, name) template <class _Tp> result name(const complex<_Tp> &);
__CUARCH_OF_COMPLEX(_Tp, real) __CUARCH_OF_COMPLEX(_Tp, imag) __CUARCH_OF_COMPLEX(_Tp, abs)
__CUARCH_OF_COMPLEX(_Tp, arg) __CUARCH_OF_COMPLEX(_Tp, norm) __CUARCH_OF_COMPLEX(complex<_Tp>, conj)
__CUARCH_OF_COMPLEX(complex<_Tp>, exp) __CUARCH_OF_COMPLEX(complex<_Tp>, log)
__CUARCH_OF_COMPLEX(complex<_Tp>, sqrt) __CUARCH_OF_COMPLEX(complex<_Tp>, sin)
__CUARCH_OF_COMPLEX(complex<_Tp>, cos) __CUARCH_OF_COMPLEX(complex<_Tp>, tan)
__CUARCH_OF_COMPLEX(complex<_Tp>, sinh) __CUARCH_OF_COMPLEX(complex<_Tp>, cosh)
__CUARCH_OF_COMPLEX(complex<_Tp>, tanh)
template <class _Tp, class _Up> complex<_Tp> pow(const complex<_Tp> &, const _Up &);
template <class _Tp> complex<_Tp> polar(const _Tp &, const _Tp &);
template <class _Tp> ostream &operator<<(ostream &, const complex<_Tp> &);

} // namespace std
