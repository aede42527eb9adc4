// <memory>.
#pragma once
#include <standin/std/vector.h>

namespace __cuarch {

template <class _Tp> struct Owner {
  using element_type = std::remove_extent_t<_Tp>;
  Owner(std::nullptr_t = nullptr);
  template <class _Up> explicit Owner(_Up *);
  Owner(element_type *, Any);
  template <class _Up> Owner(const Owner<_Up> &);
  template <class _Up> Owner(const Owner<_Up> &, element_type *);
  element_type *get() const, *operator->() const, *release();
  std::add_lvalue_reference_t<element_type> operator*() const, operator[](size_t) const;
  void reset(Any = {}, Any = {}), swap(Owner &);
  long use_count() const;
  explicit operator bool() const;
  bool operator==(Any) const, operator!=(Any) const, operator<(Any) const;

  element_type *__pointer;
};

} // namespace __cuarch

namespace std {

template <class _Tp> struct default_delete { void operator()(_Tp *) const; };
template <class _Tp, class = default_delete<_Tp>> struct unique_ptr : __cuarch::Owner<_Tp> {
  using pointer = remove_extent_t<_Tp> *;
  using __cuarch::Owner<_Tp>::Owner;
};
template <class _Tp> struct shared_ptr : __cuarch::Owner<_Tp> {
  using __cuarch::Owner<_Tp>::Owner;
};
template <class _Tp> struct weak_ptr : __cuarch::Owner<_Tp> {
  using __cuarch::Owner<_Tp>::Owner;
  shared_ptr<_Tp> lock() const;
  bool expired() const;
};
template <class _Tp> struct enable_shared_from_this { shared_ptr<_Tp> shared_from_this() const; };

// Constructing the object instantiates its virtual functions, and the kernels that they launch.
template <class _Tp, class... _As> _Tp *__construct(_As &&...__arguments) {
  if constexpr (is_constructible_v<_Tp, _As...>)
    return new _Tp(std::forward<_As>(__arguments)...);
  return nullptr;
}
#define __CUARCH_MAKE(kind)                                                                  \
  template <class _Tp, class... _As> kind##_ptr<_Tp> make_##kind(_As &&...__arguments) {     \
    return kind##_ptr<_Tp>(                                                                  \
        std::__construct<remove_extent_t<_Tp>>(std::forward<_As>(__arguments)...));          \
  }
__CUARCH_MAKE(unique) __CUARCH_MAKE(shared)
template <class _Tp, class _Up> shared_ptr<_Tp> static_pointer_cast(const shared_ptr<_Up> &);
template <class _Tp, class _Up> shared_ptr<_Tp> dynamic_pointer_cast(const shared_ptr<_Up> &);
template <class _Tp, class _Up> shared_ptr<_Tp> const_pointer_cast(const shared_ptr<_Up> &);
template <class _Tp, class _Up> shared_ptr<_Tp> reinterpret_pointer_cast(const shared_ptr<_Up> &);
template <class _Tp> void destroy_at(_Tp *__p) { __p->~_Tp(); }
void *align(size_t, size_t, void *&, size_t &);

} // namespace std
