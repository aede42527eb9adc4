// {fmt} and spdlog.
#pragma once
#include <standin/std/streams.h>

#define FMT_STRING(text) text

namespace fmt {

using std::string_view;
template <class... _As> std::string format(_As &&...);
template <class... _As> void print(_As &&...);
template <class _Tp> std::string to_string(const _Tp &);
std::string join(__CUARCH_ANY_ARGUMENTS), runtime(__cuarch::Any), arg(const char *, __cuarch::Any);
template <class... _As> char *format_to(_As &&...);
struct format_context { char *out(); };
struct format_parse_context { const char *begin() const, *end() const; };
template <class, class = char, class = void> struct formatter {
  static __cuarch::Method<char *> parse, format;
};
struct __format {
  template <class _Tp, class = std::enable_if_t<std::is_convertible_v<const _Tp &, string_view>>>
  constexpr __format(const _Tp &) {}
  string_view get() const;
};
template <class... _As> using format_string = std::conditional_t<true, __format, void(_As...)>;
using format_args = __cuarch::Any;
template <class... _As> format_args make_format_args(_As &&...);
std::string vformat(__cuarch::Any, format_args);
template <class _Tp> const void *ptr(const _Tp &);

struct __named_argument { __named_argument &operator=(__cuarch::Any); };
inline namespace literals { __named_argument operator""_a(const char *, size_t); }

} // namespace fmt

namespace spdlog {
namespace fmt_lib = fmt;
#define __CUARCH_LOG(level) template <class... _As> void level(_As &&...);
__CUARCH_LOG(trace) __CUARCH_LOG(debug) __CUARCH_LOG(info) __CUARCH_LOG(warn) __CUARCH_LOG(error)
__CUARCH_LOG(critical)
} // namespace spdlog
