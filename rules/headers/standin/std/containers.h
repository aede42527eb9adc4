// Maps, sets, lists and queues.
#pragma once
#include <standin/std/vector.h>

namespace __cuarch {

template <class _Key, class _Item> struct Lookup : Container<_Item> {
  using Container<_Item>::Container;
  using key_type = _Key;
  _Item *find(const _Key &) const, *lower_bound(const _Key &) const,
      *upper_bound(const _Key &) const;
  std::pair<_Item *, _Item *> equal_range(const _Key &) const;
  size_t count(const _Key &) const;
  void merge(Any), rehash(size_t);
  bool contains(const _Key &) const;
  std::pair<_Item *, bool> insert(Any, Any = {}), insert_or_assign(Any, Any),
      try_emplace(__CUARCH_ANY_ARGUMENTS);
  template <class... _As> std::pair<_Item *, bool> emplace(_As &&...);
};

template <class _Key, class _Value> struct Map : Lookup<_Key, std::pair<const _Key, _Value>> {
  using Lookup<_Key, std::pair<const _Key, _Value>>::Lookup;
  using mapped_type = _Value;
  _Value &operator[](const _Key &), &at(const _Key &) const;
};

template <class _Tp> struct Queue : Sequence<_Tp> {
  using Sequence<_Tp>::Sequence;
  void push(const _Tp &), push_front(const _Tp &), pop(), pop_front(),
      emplace(__CUARCH_ANY_ARGUMENTS), emplace_front(__CUARCH_ANY_ARGUMENTS);
  _Tp &top() const;
};

} // namespace __cuarch

namespace std {

#define __CUARCH_CONTAINER(name, ...)                                            \
  class name : public __cuarch::__VA_ARGS__ {                                    \
    using __base = __cuarch::__VA_ARGS__;                                        \
                                                                                 \
  public:                                                                        \
    using __base::__base;                                                        \
  };
#define __CUARCH_MAP(name) \
  template <class _Key, class _Value, class...> __CUARCH_CONTAINER(name, Map<_Key, _Value>)
#define __CUARCH_SET(name) \
  template <class _Key, class...> __CUARCH_CONTAINER(name, Lookup<_Key, _Key>)
#define __CUARCH_QUEUE(name) template <class _Tp, class...> __CUARCH_CONTAINER(name, Queue<_Tp>)
__CUARCH_MAP(map) __CUARCH_MAP(multimap) __CUARCH_MAP(unordered_map)
__CUARCH_MAP(unordered_multimap) __CUARCH_SET(unordered_multiset)
__CUARCH_SET(set) __CUARCH_SET(multiset) __CUARCH_SET(unordered_set)
__CUARCH_QUEUE(list) __CUARCH_QUEUE(forward_list) __CUARCH_QUEUE(deque) __CUARCH_QUEUE(queue)
__CUARCH_QUEUE(priority_queue) __CUARCH_QUEUE(stack)

template <size_t __n> struct __CUARCH_AT_MOST(__n / 8 + 8) bitset {
  bitset(unsigned long long = 0);
  bool &operator[](size_t) const, test(size_t) const, any() const, all() const;
  bitset &set(size_t = 0, bool = true), &reset(size_t = 0);
  size_t count() const, to_ulong() const;
  char __bytes[__n / 8 + !(__n / 8)];
};

} // namespace std
