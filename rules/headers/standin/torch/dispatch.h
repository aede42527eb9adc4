// AT_DISPATCH_*: a switch whose cases each name one scalar type and call the lambda.
#pragma once

#define AT_DISPATCH_SWITCH(type, name, ...)                                                        \
  [&] {                                                                                            \
    switch (::c10::ScalarType(type)) {                                                             \
      __VA_ARGS__                                                                                  \
    default:                                                                                       \
      throw 0;                                                                                     \
    }                                                                                              \
  }()
#define AT_PRIVATE_CASE_TYPE_USING_HINT(value, alias, ...)                                         \
  case value: {                                                                                    \
    using alias = ::c10::impl::ScalarTypeToCPPTypeT<value>;                                        \
    return __VA_ARGS__();                                                                          \
  }
#define AT_DISPATCH_CASE(value, ...) AT_PRIVATE_CASE_TYPE_USING_HINT(value, scalar_t, __VA_ARGS__)
#define THO_DISPATCH_SWITCH AT_DISPATCH_SWITCH
#define THO_DISPATCH_CASE AT_DISPATCH_CASE
#define THO_PRIVATE_CASE_TYPE_USING_HINT AT_PRIVATE_CASE_TYPE_USING_HINT
#define AT_DISPATCH_INDEX_TYPES(type, name, ...)                                                   \
  AT_DISPATCH_SWITCH(type, name,                                                                   \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(::c10::kInt, index_t, __VA_ARGS__)            \
                     AT_PRIVATE_CASE_TYPE_USING_HINT(::c10::kLong, index_t, __VA_ARGS__))

#define __CUARCH_CASES2(a, b, ...) AT_DISPATCH_CASE(a, __VA_ARGS__) AT_DISPATCH_CASE(b, __VA_ARGS__)
#define __CUARCH_CASES3(a, b, c, ...) \
  __CUARCH_CASES2(a, b, __VA_ARGS__) AT_DISPATCH_CASE(c, __VA_ARGS__)
#define __CUARCH_CASES4(a, b, c, d, ...) \
  __CUARCH_CASES2(a, b, __VA_ARGS__) __CUARCH_CASES2(c, d, __VA_ARGS__)

#define AT_DISPATCH_CASE_FLOATING_TYPES(...) \
  __CUARCH_CASES2(::c10::kDouble, ::c10::kFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_REDUCED_FLOATING_TYPES(...) \
  __CUARCH_CASES2(::c10::kHalf, ::c10::kBFloat16, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND_HALF(...) \
  __CUARCH_CASES3(::c10::kDouble, ::c10::kFloat, ::c10::kHalf, __VA_ARGS__)
#define AT_DISPATCH_CASE_COMPLEX_TYPES(...) \
  __CUARCH_CASES2(::c10::kComplexDouble, ::c10::kComplexFloat, __VA_ARGS__)
#define AT_DISPATCH_CASE_INTEGRAL_TYPES(...)                                                       \
  __CUARCH_CASES3(::c10::kByte, ::c10::kChar, ::c10::kShort, __VA_ARGS__)                          \
  __CUARCH_CASES2(::c10::kInt, ::c10::kLong, __VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES(...) \
  AT_DISPATCH_CASE_INTEGRAL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_AND_COMPLEX_TYPES(...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_ALL_TYPES_AND_COMPLEX(...) \
  AT_DISPATCH_CASE_ALL_TYPES(__VA_ARGS__) AT_DISPATCH_CASE_COMPLEX_TYPES(__VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND(a, ...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) AT_DISPATCH_CASE(a, __VA_ARGS__)
#define AT_DISPATCH_CASE_FLOATING_TYPES_AND2(a, b, ...) \
  AT_DISPATCH_CASE_FLOATING_TYPES(__VA_ARGS__) __CUARCH_CASES2(a, b, __VA_ARGS__)

#define __CUARCH_DISPATCH(family, type, name, ...) \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__))
#define __CUARCH_DISPATCH1(family, a, type, name, ...)                                             \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     AT_DISPATCH_CASE(a, __VA_ARGS__))
#define __CUARCH_DISPATCH2(family, a, b, type, name, ...)                                          \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     __CUARCH_CASES2(a, b, __VA_ARGS__))
#define __CUARCH_DISPATCH3(family, a, b, c, type, name, ...)                                       \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     __CUARCH_CASES3(a, b, c, __VA_ARGS__))
#define __CUARCH_DISPATCH4(family, a, b, c, d, type, name, ...)                                    \
  AT_DISPATCH_SWITCH(type, name, AT_DISPATCH_CASE_##family(__VA_ARGS__)                            \
                     __CUARCH_CASES4(a, b, c, d, __VA_ARGS__))

#define AT_DISPATCH_REDUCED_FLOATING_TYPES(...) \
  __CUARCH_DISPATCH(REDUCED_FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND_HALF(...) \
  __CUARCH_DISPATCH(FLOATING_TYPES_AND_HALF, __VA_ARGS__)
#define AT_DISPATCH_COMPLEX_TYPES(...) __CUARCH_DISPATCH(COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES(...) __CUARCH_DISPATCH(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND(...) __CUARCH_DISPATCH1(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND2(...) __CUARCH_DISPATCH2(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND3(...) __CUARCH_DISPATCH3(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_TYPES_AND4(...) __CUARCH_DISPATCH4(FLOATING_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES(...) __CUARCH_DISPATCH(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_INTEGRAL_TYPES_AND(...) __CUARCH_DISPATCH1(INTEGRAL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES(...) __CUARCH_DISPATCH(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND(...) __CUARCH_DISPATCH1(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND2(...) __CUARCH_DISPATCH2(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND3(...) __CUARCH_DISPATCH3(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND4(...) __CUARCH_DISPATCH4(ALL_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES(...) \
  __CUARCH_DISPATCH(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND1(...) \
  __CUARCH_DISPATCH1(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND2(...) \
  __CUARCH_DISPATCH2(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND3(...) \
  __CUARCH_DISPATCH3(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_FLOATING_AND_COMPLEX_TYPES_AND4(...) \
  __CUARCH_DISPATCH4(FLOATING_AND_COMPLEX_TYPES, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX(...) __CUARCH_DISPATCH(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND(...) \
  __CUARCH_DISPATCH1(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND2(...) \
  __CUARCH_DISPATCH2(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND3(...) \
  __CUARCH_DISPATCH3(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)
#define AT_DISPATCH_ALL_TYPES_AND_COMPLEX_AND4(...) \
  __CUARCH_DISPATCH4(ALL_TYPES_AND_COMPLEX, __VA_ARGS__)

// The newer form lists its types after the lambda. Macros cannot loop, so a fold does.
#define AT_WRAP(...) (__VA_ARGS__)
#define AT_EXPAND(...) __VA_ARGS__
#define AT_FLOATING_TYPES ::c10::kDouble, ::c10::kFloat
#define AT_INTEGRAL_TYPES ::c10::kByte, ::c10::kChar, ::c10::kShort, ::c10::kInt, ::c10::kLong
#define AT_COMPLEX_TYPES ::c10::kComplexDouble, ::c10::kComplexFloat
#define AT_FLOAT8_TYPES \
  ::c10::kFloat8_e5m2, ::c10::kFloat8_e5m2fnuz, ::c10::kFloat8_e4m3fn, ::c10::kFloat8_e4m3fnuz
#define AT_ALL_TYPES AT_INTEGRAL_TYPES, AT_FLOATING_TYPES
#define AT_ALL_TYPES_AND_COMPLEX AT_ALL_TYPES, AT_COMPLEX_TYPES
#define AT_BAREBONES_UNSIGNED_TYPES ::c10::kUInt16, ::c10::kUInt32, ::c10::kUInt64
#define AT_DISPATCH_V2(type, name, body, ...)                                                      \
  __cuarch::forEachScalar<__VA_ARGS__>([&](auto *__tag) {                                          \
    using scalar_t = std::remove_pointer_t<decltype(__tag)>;                                       \
    return body();                                                                                 \
  })
#define THO_DISPATCH_V2 AT_DISPATCH_V2

namespace __cuarch {
template <c10::ScalarType... __types, class _Fn> auto forEachScalar(_Fn __fn) {
  return (__fn(static_cast<c10::impl::ScalarTypeToCPPTypeT<__types> *>(nullptr)), ...);
}
} // namespace __cuarch
