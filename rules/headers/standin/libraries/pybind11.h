// pybind11. Taking a function's address is all that binding it means for the analysis.
#pragma once
#include <standin/std/containers.h>
#include <standin/std/optional.h>
#include <standin/std/streams.h>

#define PYBIND11_MODULE(name, variable, ...) static void __cuarch_bind(pybind11::module_ &variable)

namespace pybind11 {

struct object {
  object();
  template <class _Tp> object(const _Tp &);
  template <class _Tp> _Tp cast() const;
  object operator[](__cuarch::Any) const;
  template <class... _As> object operator()(_As &&...) const;
  static __cuarch::Method<object> attr, doc, append;
  size_t size() const;
  bool is_none() const;
};
typedef object handle, none, list, dict, tuple, str, bytes, int_, float_, bool_, function, capsule;
template <class... _As> object make_tuple(_As &&...);
template <class _Tp> _Tp cast(const object &);
template <class... _As> void print(_As &&...);

struct buffer_info {
  void *ptr;
  ssize_t size, ndim, itemsize;
  std::vector<ssize_t> shape, strides;
};
struct array : object {
  enum { c_style = 1, f_style, forcecast = 16 };
  array(__CUARCH_ANY_ARGUMENTS);
  buffer_info request(bool = false) const;
  ssize_t shape(ssize_t) const, strides(ssize_t) const, ndim() const, nbytes() const;
};
template <class _Tp, int = 0> struct array_t : array {
  using array::array;
  const _Tp *data() const;
  _Tp *mutable_data();
};

struct arg {
  explicit arg(const char *);
  arg &operator=(__cuarch::Any), &noconvert(), &none(bool = true);
};
namespace literals { arg operator""_a(const char *, size_t); }
template <class...> struct init { template <class... _As> init(_As...); };
template <class...> struct call_guard {};
struct gil_scoped_release { gil_scoped_release(); };
struct gil_scoped_acquire { gil_scoped_acquire(); };
struct kw_only {};
enum class return_value_policy { automatic, take_ownership, copy, move, reference, reference_internal };

struct module_ : object {
#define __CUARCH_BINDS(name) template <class... _As> module_ &name(_As &&...);
  __CUARCH_BINDS(def) __CUARCH_BINDS(def_static) __CUARCH_BINDS(def_readwrite)
  __CUARCH_BINDS(def_readonly) __CUARCH_BINDS(def_property) __CUARCH_BINDS(def_property_readonly)
  __CUARCH_BINDS(def_submodule) __CUARCH_BINDS(value) __CUARCH_BINDS(export_values)
  static module_ import(const char *);
};
using module = module_;
template <class...> struct class_ : module_ { template <class... _As> class_(_As &&...); };
template <class _Tp> using enum_ = class_<_Tp>;

} // namespace pybind11
