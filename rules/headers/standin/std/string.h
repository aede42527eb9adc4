// <string>, <string_view>, <exception>, <stdexcept> and <typeinfo>.
#pragma once
#include <standin/c/stdio.h>
#include <standin/std/containers.h>

namespace std {

template <class _Char> struct char_traits {
  using char_type = _Char;
  using int_type = int;
  static constexpr size_t length(const _Char *__text) { return *__text ? 1 + length(__text + 1) : 0; }
  static constexpr int eof() { return -1; }
  static __cuarch::Method<int> compare, to_int_type, to_char_type, eq;
};

template <class _Char, class = char_traits<_Char>> struct basic_string_view {
  static constexpr size_t npos = -1;
  const _Char *__first = nullptr;
  size_t __count = 0;

  constexpr basic_string_view() = default;
  constexpr basic_string_view(const _Char *__text, size_t __n) : __first(__text), __count(__n) {}
  constexpr basic_string_view(const _Char *__text) : __first(__text) {
    while (__text[__count])
      ++__count;
  }
  constexpr size_t size() const { return __count; }
  constexpr size_t length() const { return __count; }
  constexpr bool empty() const { return __count == 0; }
  constexpr const _Char *data() const { return __first; }
  constexpr const _Char &operator[](size_t __i) const { return __first[__i]; }
  constexpr const _Char *begin() const { return __first; }
  constexpr const _Char *end() const { return __first + __count; }
  constexpr const _Char &front() const { return __first[0]; }
  constexpr const _Char &back() const { return __first[__count - 1]; }
  constexpr void remove_prefix(size_t __n) { __first += __n, __count -= __n; }
  constexpr void remove_suffix(size_t __n) { __count -= __n; }
  // Type names are cut out of __PRETTY_FUNCTION__ with these, in constant expressions.
  constexpr basic_string_view substr(size_t __at = 0, size_t __n = npos) const {
    return {__first + __at, __n < __count - __at ? __n : __count - __at};
  }
  constexpr bool __has(basic_string_view __part, size_t __at) const {
    size_t __i = 0;
    while (__i < __part.__count && __first[__at + __i] == __part[__i])
      ++__i;
    return __i == __part.__count;
  }
  constexpr size_t find(basic_string_view __part, size_t __at = 0) const {
    for (; __at <= __count && __part.__count <= __count - __at; ++__at)
      if (__has(__part, __at))
        return __at;
    return npos;
  }
  constexpr size_t rfind(basic_string_view __part, size_t __last = npos) const {
    for (size_t __end = __count + 1; __end-- > __part.__count;)
      if (__end - __part.__count <= __last && __has(__part, __end - __part.__count))
        return __end - __part.__count;
    return npos;
  }
  constexpr size_t find(_Char __one, size_t __at = 0) const { return find({&__one, 1}, __at); }
  constexpr size_t rfind(_Char __one, size_t __at = npos) const { return rfind({&__one, 1}, __at); }
  size_t find(const _Char *, size_t, size_t) const, rfind(const _Char *, size_t, size_t) const;
  static __cuarch::Method<size_t> find_first_of, find_last_of, find_first_not_of, find_last_not_of;
  static __cuarch::Method<int> compare, starts_with, ends_with;
  friend bool operator<(basic_string_view, basic_string_view);
  friend bool operator==(basic_string_view, basic_string_view);
  friend bool operator!=(basic_string_view, basic_string_view);
};
using string_view = basic_string_view<char>;
using wstring_view = basic_string_view<wchar_t>;

template <class _Char, class = char_traits<_Char>, class = allocator<_Char>>
class basic_string : public __cuarch::Sequence<_Char> {
public:
  static constexpr size_t npos = -1;
  // Libraries ask what a string is constructible from, so it takes no lone size.
  basic_string();
  basic_string(size_t, _Char);
  basic_string(initializer_list<_Char>);
  template <class _It, class = decltype(*std::declval<_It>())> basic_string(_It, _It);
  basic_string &operator=(_Char);
  template <class _View, class = enable_if_t<is_same_v<_View, basic_string_view<_Char>>>>
  basic_string &operator=(const _View &);
  basic_string(const _Char *, size_t = npos);
  basic_string(const basic_string &, size_t, size_t = npos);
  explicit basic_string(basic_string_view<_Char>);
  operator basic_string_view<_Char>() const;
  const _Char *c_str() const;
  size_t length() const;
  using traits_type = char_traits<_Char>;
  basic_string substr(size_t = 0, size_t = npos) const, &operator+=(__cuarch::Any),
      &operator+=(const basic_string &), &operator+=(const _Char *), &operator+=(_Char);
  static __cuarch::Method<basic_string &> append, replace, insert, erase;
  static __cuarch::Method<size_t> find, rfind, find_first_of, find_last_of, find_first_not_of,
      find_last_not_of;
  static __cuarch::Method<int> compare, starts_with, ends_with;

#define __CUARCH_STRING_OPERATOR(result, op)                               \
  friend result operator op(const basic_string &, const basic_string &);   \
  friend result operator op(const basic_string &, const _Char *);          \
  friend result operator op(const _Char *, const basic_string &);
  __CUARCH_STRING_OPERATOR(basic_string, +) __CUARCH_STRING_OPERATOR(bool, ==)
  __CUARCH_STRING_OPERATOR(bool, !=) __CUARCH_STRING_OPERATOR(bool, <)
  friend basic_string operator+(const basic_string &, _Char);
  friend basic_string operator+(_Char, const basic_string &);
};
using string = basic_string<char>;
using wstring = basic_string<wchar_t>;
using u16string = basic_string<char16_t>;
using u32string = basic_string<char32_t>;
#if __cplusplus >= 202002L
using u8string = basic_string<char8_t>;
#endif
inline namespace literals {
inline namespace string_literals { string operator""s(const char *, size_t); }
inline namespace string_view_literals {
constexpr string_view operator""sv(const char *__text, size_t __n) { return {__text, __n}; }
}
} // namespace literals

string to_string(long double);
int stoi(const string &, size_t * = nullptr, int = 10);
long stol(const string &, size_t * = nullptr, int = 10), stoll(const string &, ...);
unsigned long stoul(const string &, size_t * = nullptr, int = 10), stoull(const string &, ...);
float stof(const string &, size_t * = nullptr);
double stod(const string &, size_t * = nullptr);

class exception {
public:
  virtual ~exception();
  virtual const char *what() const noexcept;
};
#define __CUARCH_EXCEPTION(name, base)                                           \
  class name : public base {                                                     \
  public:                                                                        \
    explicit name(const char * = nullptr);                                       \
    explicit name(const string &);                                               \
  };
__CUARCH_EXCEPTION(runtime_error, exception) __CUARCH_EXCEPTION(logic_error, exception)
__CUARCH_EXCEPTION(bad_alloc, exception) __CUARCH_EXCEPTION(invalid_argument, logic_error)
__CUARCH_EXCEPTION(out_of_range, logic_error) __CUARCH_EXCEPTION(domain_error, logic_error)
__CUARCH_EXCEPTION(length_error, logic_error) __CUARCH_EXCEPTION(overflow_error, runtime_error)
__CUARCH_EXCEPTION(underflow_error, runtime_error) __CUARCH_EXCEPTION(bad_cast, exception)
__CUARCH_EXCEPTION(range_error, runtime_error)
enum class errc { invalid_argument = 22, result_out_of_range = 34, value_too_large = 75 };
struct error_category { virtual const char *name() const noexcept; };
struct error_code {
  error_code();
  error_code(int, const error_category &);
  int value() const;
  string message() const;
  explicit operator bool() const;
  bool operator==(const error_code &) const, operator!=(const error_code &) const;
};
const error_category &system_category(), &generic_category();
struct system_error : runtime_error {
  system_error(__CUARCH_ANY_ARGUMENTS);
  error_code code() const;
};
[[noreturn]] void terminate();
int uncaught_exceptions();
using exception_ptr = void *;
exception_ptr current_exception();
[[noreturn]] void rethrow_exception(exception_ptr);

class type_info {
public:
  const char *name() const;
  size_t hash_code() const;
  bool operator==(const type_info &) const, operator!=(const type_info &) const;
};
struct type_index {
  type_index(const type_info &);
  const char *name() const;
  size_t hash_code() const;
  bool operator==(const type_index &) const, operator!=(const type_index &) const,
      operator<(const type_index &) const;
};

} // namespace std
