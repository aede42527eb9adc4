// With its reduce.h, scan.h and memcpy_async.h.
#pragma once
#include <cuda_runtime.h>
#define _COOPERATIVE_GROUPS_H_

namespace cooperative_groups {

class __CUARCH_AT_MOST(32) thread_group {
public:
  static void sync();
  static unsigned size(), num_threads(), thread_rank();
};

struct __arrival_token {};
class __splittable_group : public thread_group {
public:
  using arrival_token = __arrival_token;
  template <int = 0> __CUARCH_ROW(thread_block::barrier_arrive) static arrival_token barrier_arrive();
  static void barrier_wait(arrival_token = {});
};

class thread_block : public __splittable_group {
public:
  static dim3 group_index(), thread_index(), group_dim(), dim_threads();
};

class grid_group : public __splittable_group {
public:
  static bool is_valid();
  static unsigned long long size(), num_threads(), thread_rank(), num_blocks(), block_rank();
  static dim3 group_dim(), dim_blocks(), block_index();
#define __CUARCH_GRID(result, name) template <int = 0> __CUARCH_ROW(grid_group::name) static result name();
  __CUARCH_GRID(dim3, dim_threads) __CUARCH_GRID(dim3, thread_index)
  __CUARCH_GRID(dim3, dim_clusters) __CUARCH_GRID(dim3, cluster_index)
  __CUARCH_GRID(unsigned long long, num_clusters) __CUARCH_GRID(unsigned long long, cluster_rank)
};

class __CUARCH_ROW(cooperative_groups::cluster_group) cluster_group : public __splittable_group {
public:
  static arrival_token barrier_arrive();
  static unsigned num_blocks(), block_rank(), query_shared_rank(const void *);
  static dim3 block_index(), dim_blocks(), dim_threads(), thread_index();
  template <class _Tp> static _Tp *map_shared_rank(_Tp *, int);
};

class coalesced_group : public thread_group {
public:
  unsigned meta_group_rank() const, meta_group_size() const, ballot(int) const;
  int any(int) const, all(int) const;
  template <class _Tp> _Tp shfl(_Tp, int) const;
  template <class _Tp> _Tp shfl_up(_Tp, int) const;
  template <class _Tp> _Tp shfl_down(_Tp, int) const;
  template <class _Tp> _Tp shfl_xor(_Tp, int) const;
  template <class _Tp> __CUARCH_ROW(coalesced_group::match_any) unsigned match_any(_Tp) const;
  template <class _Tp> __CUARCH_ROW(coalesced_group::match_all) unsigned match_all(_Tp, int &) const;
};

template <unsigned __size, class _Parent = void> class thread_block_tile : public coalesced_group {
public:
  template <class _Other> thread_block_tile(const thread_block_tile<__size, _Other> &);
  static constexpr unsigned size() { return __size; }
  static constexpr unsigned num_threads() { return __size; }
};
// From sm_80 on, the toolkit reserves this itself.
template <unsigned __threads = 1024> struct __CUARCH_AT_MOST(__threads / 2 + 64) block_tile_memory {};

thread_block this_thread_block();
template <unsigned __size> thread_block this_thread_block(block_tile_memory<__size> &);
thread_block_tile<1> this_thread();
coalesced_group coalesced_threads();
grid_group this_grid();
template <int = 0> __CUARCH_ROW(cooperative_groups::this_cluster) cluster_group this_cluster();

template <unsigned __size, class _Group>
thread_block_tile<__size, _Group> tiled_partition(const _Group &);
coalesced_group tiled_partition(const thread_group &, unsigned);
template <class _Group, class _Label>
__CUARCH_ROW(cooperative_groups::labeled_partition)
coalesced_group labeled_partition(const _Group &, _Label);
template <class _Group>
__CUARCH_ROW(cooperative_groups::binary_partition)
coalesced_group binary_partition(const _Group &, bool);

template <class _Group> void sync(const _Group &);
template <class _Group> unsigned thread_rank(const _Group &);
template <class _Group> unsigned group_size(const _Group &);
template <class _Group> void wait(const _Group &);
template <unsigned, class _Group> void wait_prior(const _Group &);
template <class... _As> void memcpy_async(const thread_group &, _As &&...);
template <class _Fn, class... _As>
__CUARCH_ROW(cooperative_groups::invoke_one)
auto invoke_one(const thread_group &, _Fn &&__fn, _As &&...__as) { return __fn(__as...); }
template <class _Fn, class... _As>
__CUARCH_ROW(cooperative_groups::invoke_one)
auto invoke_one_broadcast(const thread_group &, _Fn &&__fn, _As &&...__as) { return __fn(__as...); }

#define __CUARCH_GROUP_OPERATOR(name) \
  template <class _Tp> struct name { _Tp operator()(_Tp, _Tp) const; };
__CUARCH_GROUP_OPERATOR(plus) __CUARCH_GROUP_OPERATOR(less) __CUARCH_GROUP_OPERATOR(greater)
__CUARCH_GROUP_OPERATOR(bit_and) __CUARCH_GROUP_OPERATOR(bit_or) __CUARCH_GROUP_OPERATOR(bit_xor)

#define __CUARCH_COLLECTIVE(name)                                              \
  template <class _Group, class _Tp, class _Op = plus<_Tp>>                    \
  auto name(const _Group &, _Tp __value, _Op &&__op = {}) { return __op(__value, __value); }
__CUARCH_COLLECTIVE(reduce) __CUARCH_COLLECTIVE(inclusive_scan) __CUARCH_COLLECTIVE(exclusive_scan)
// These update a cuda::atomic, whose header turns old targets away.
#define __CUARCH_UPDATE(name)                                                  \
  template <class _Total, class _Tp, class _Op = plus<_Tp>>                    \
  _Tp name(const thread_group &, _Total &&, _Tp __value, _Op &&__op = {}) {    \
    return __op(__value, __value);                                             \
  }
__CUARCH_UPDATE(reduce_update_async) __CUARCH_UPDATE(reduce_store_async)
__CUARCH_UPDATE(inclusive_scan_update) __CUARCH_UPDATE(exclusive_scan_update)

} // namespace cooperative_groups
