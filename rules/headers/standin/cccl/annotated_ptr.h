// <cuda/annotated_ptr> and <cuda/discard_memory>. A target that has no such hints ignores them.
#pragma once
#include <standin/cccl/barrier.h>

namespace cuda {

struct access_property {
  struct shared {};
  struct global {};
  struct normal {};
  struct persisting {};
  struct streaming {};
  template <class... _As> constexpr access_property(_As...) {}
  uint64_t __descriptor = 0;
};
template <class _Tp, class _Property> struct __CUARCH_AT_MOST(16) annotated_ptr {
  annotated_ptr() = default;
  explicit annotated_ptr(_Tp *, access_property = {});
  template <class _Up, class _Other> annotated_ptr(const annotated_ptr<_Up, _Other> &);
  _Tp *get() const, *operator->() const, &operator*() const, &operator[](ptrdiff_t) const;
  explicit operator bool() const;
  _Tp *__pointer;
};
template <class _Tp> _Tp *associate_access_property(_Tp *, access_property);
void apply_access_property(const volatile void *, size_t, access_property),
    discard_memory(volatile void *, size_t);

} // namespace cuda
