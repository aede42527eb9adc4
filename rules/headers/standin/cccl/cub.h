// CUB. Its storage is one byte here, which understates a kernel's shared memory and never
// overstates it.
#pragma once
#include <cuda_bf16.h>
#include <standin/c/stdio.h>
#include <standin/cccl/iterators.h>

#define CUB_MAJOR_VERSION CCCL_MAJOR_VERSION
#define CUB_MINOR_VERSION CCCL_MINOR_VERSION
#define CUB_VERSION (CUB_MAJOR_VERSION * 100000 + CUB_MINOR_VERSION * 100)
#define CUB_PTX_WARP_THREADS 32
#define CUB_WARP_THREADS(unused) 32
#define CUB_NS_QUALIFIER ::cub
#define CubDebug(status) (status)
#define CubDebugExit(status) (status)

namespace cub {

enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS
};
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };
enum WarpLoadAlgorithm {
  WARP_LOAD_DIRECT, WARP_LOAD_STRIPED, WARP_LOAD_VECTORIZE, WARP_LOAD_TRANSPOSE
};
enum WarpStoreAlgorithm {
  WARP_STORE_DIRECT, WARP_STORE_STRIPED, WARP_STORE_VECTORIZE, WARP_STORE_TRANSPOSE
};
enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG, LOAD_VOLATILE };
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

struct NullType {};
template <int __n> struct Int2Type { enum { VALUE = __n }; };
template <int __n> struct Log2 { enum { VALUE = cuda::std::bit_width(unsigned(__n - 1)) }; };
template <int __n> struct PowerOfTwo { enum { VALUE = (__n & (__n - 1)) == 0 }; };
template <class _Tp> struct Uninitialized {
  alignas(_Tp) char __bytes[sizeof(_Tp)];
  _Tp &Alias();
};
template <class _Key, class _Value> struct KeyValuePair {
  using Key = _Key;
  using Value = _Value;
  _Key key;
  _Value value;
  KeyValuePair() = default;
  KeyValuePair(const _Key &, const _Value &);
};
template <class _Tp> struct DoubleBuffer {
  _Tp *d_buffers[2];
  int selector;
  DoubleBuffer(_Tp * = nullptr, _Tp * = nullptr);
  _Tp *Current(), *Alternate();
};
template <class _Tp> struct Traits { static _Tp Max(), Lowest(); };
template <class _Tp> using FpLimits = Traits<_Tp>;

using Sum = std::plus<>;
using Equality = std::equal_to<>;
using Min = cuda::minimum<>;
using Max = cuda::maximum<>;
struct ArgMin { template <class _Tp> _Tp operator()(const _Tp &, const _Tp &) const; };
struct ArgMax : ArgMin {};

#define __CUARCH_MOVES(name) template <class... _As> void name(_As &&...);
#define __CUARCH_SCANS(name)                                                                    \
  template <class _Items, class... _As> void name(_Items &&, _As &&...__arguments) {            \
    (__cuarch::reach(__arguments, __item, __item), ...);                                        \
  }

template <class _Tp> struct __collective {
  struct TempStorage { char __byte; };
  __collective();
  __collective(TempStorage &);
  static _Tp __item;

  template <class... _As> _Tp Sum(_As &&...);
  template <class _Items, class _Op, class... _As> _Tp Reduce(_Items &&, _Op __op, _As...) {
    return __op(__item, __item);
  }
  template <class... _As> _Tp HeadSegmentedSum(_As &&...);
  template <class... _As> _Tp TailSegmentedSum(_As &&...);
  _Tp Broadcast(_Tp, unsigned);
  __CUARCH_SCANS(InclusiveScan) __CUARCH_SCANS(ExclusiveScan) __CUARCH_SCANS(Scan)
  __CUARCH_SCANS(Sort) __CUARCH_SCANS(StableSort) __CUARCH_SCANS(FlagHeads)
  __CUARCH_SCANS(FlagTails) __CUARCH_SCANS(SubtractLeft) __CUARCH_SCANS(SubtractRight)
  __CUARCH_MOVES(InclusiveSum) __CUARCH_MOVES(ExclusiveSum) __CUARCH_MOVES(Load)
  __CUARCH_MOVES(Store) __CUARCH_MOVES(SortDescending) __CUARCH_MOVES(SortBlockedToStriped)
  __CUARCH_MOVES(SortDescendingBlockedToStriped) __CUARCH_MOVES(BlockedToStriped)
  __CUARCH_MOVES(StripedToBlocked) __CUARCH_MOVES(ScatterToBlocked) __CUARCH_MOVES(ScatterToStriped)
  __CUARCH_MOVES(BlockedToWarpStriped) __CUARCH_MOVES(WarpStripedToBlocked)
  __CUARCH_MOVES(Histogram) __CUARCH_MOVES(RankKeys)
};

#define __CUARCH_PRIMITIVE(name, ...)                                            \
  template <class _Tp, __VA_ARGS__> struct name : __collective<_Tp> {            \
    using __collective<_Tp>::__collective;                                       \
  };
__CUARCH_PRIMITIVE(BlockReduce, int, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int...)
__CUARCH_PRIMITIVE(BlockScan, int, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int...)
__CUARCH_PRIMITIVE(BlockLoad, int, int, BlockLoadAlgorithm = BLOCK_LOAD_DIRECT, int...)
__CUARCH_PRIMITIVE(BlockStore, int, int, BlockStoreAlgorithm = BLOCK_STORE_DIRECT, int...)
__CUARCH_PRIMITIVE(BlockRadixSort, int, int, class = NullType, auto...)
__CUARCH_PRIMITIVE(BlockMergeSort, int, int, class = NullType, int...)
__CUARCH_PRIMITIVE(BlockExchange, auto...) __CUARCH_PRIMITIVE(BlockHistogram, auto...)
__CUARCH_PRIMITIVE(BlockDiscontinuity, int...) __CUARCH_PRIMITIVE(BlockAdjacentDifference, int...)
__CUARCH_PRIMITIVE(WarpReduce, int = 32, int...) __CUARCH_PRIMITIVE(WarpScan, int = 32, int...)
__CUARCH_PRIMITIVE(WarpLoad, auto...) __CUARCH_PRIMITIVE(WarpStore, auto...)
__CUARCH_PRIMITIVE(WarpExchange, auto...)
__CUARCH_PRIMITIVE(WarpMergeSort, int, int = 32, class = NullType, int...)

#define __CUARCH_ARRANGEMENT(name)                                               \
  template <int = 0, class... _As> void LoadDirect##name(_As &&...);             \
  template <int = 0, class... _As> void StoreDirect##name(_As &&...);
__CUARCH_ARRANGEMENT(Blocked) __CUARCH_ARRANGEMENT(Striped) __CUARCH_ARRANGEMENT(WarpStriped)
template <CacheLoadModifier, class _It> __cuarch::Value<_It> ThreadLoad(_It);
template <CacheStoreModifier, class _It, class _Tp> void ThreadStore(_It, _Tp);
template <int, class _Tp> _Tp ShuffleUp(_Tp, int, int, unsigned);
template <int, class _Tp> _Tp ShuffleDown(_Tp, int, int, unsigned);
template <int, class _Tp> _Tp ShuffleIndex(_Tp, int, unsigned);
template <int> unsigned WarpMask(unsigned);
unsigned LaneId(), WarpId(), LaneMaskLt(), LaneMaskLe(), LaneMaskGt(), LaneMaskGe();
int RowMajorTid(int, int, int);
template <class _Tp, int __threads, int = 0> struct BlockRakingLayout {
  static constexpr int SHARED_ELEMENTS = __threads, SEGMENT_LENGTH = (__threads + 31) / 32,
                       RAKING_THREADS = (__threads + SEGMENT_LENGTH - 1) / SEGMENT_LENGTH;
  static constexpr bool UNGUARDED = __threads % RAKING_THREADS == 0;
  struct TempStorage { char __byte; };
  static _Tp *PlacementPtr(TempStorage &, unsigned), *RakingPtr(TempStorage &, unsigned);
};
void CTA_SYNC(), WARP_SYNC(unsigned);

template <class _Tp, class = ptrdiff_t>
__CUARCH_ITERATOR(CountingInputIterator, CountingInputIterator<_Tp>, _Tp)
template <class _Tp, class = ptrdiff_t>
__CUARCH_ITERATOR(ConstantInputIterator, ConstantInputIterator<_Tp>, _Tp)
template <class _Tp, class _Op, class _It, class = ptrdiff_t>
__CUARCH_ITERATOR(TransformInputIterator, TransformInputIterator<_Tp, _Op, _It>, _Tp)

// The items come after the temporary storage and its size. They may be in a DoubleBuffer.
template <class _It, class... _As>
auto __run(const void *, size_t, _It __first, _As... __arguments) -> decltype(void(*__first)) {
  __cuarch::__algorithm<<<1, 1>>>(__first, __arguments...);
}
void __run(...);

struct __device_algorithms {
#define __CUARCH_PASS(name) template <class... _As> static cudaError_t name(_As &&...);
#define __CUARCH_APPLIES(name)                                                   \
  template <class... _As> static cudaError_t name(_As &&...__arguments) {        \
    cub::__run(__arguments...);                                                  \
  }
  __CUARCH_APPLIES(Reduce) __CUARCH_APPLIES(TransformReduce) __CUARCH_APPLIES(InclusiveScan)
  __CUARCH_APPLIES(ExclusiveScan) __CUARCH_APPLIES(If) __CUARCH_APPLIES(SortKeys)
  __CUARCH_APPLIES(SortPairs) __CUARCH_APPLIES(StableSortKeys) __CUARCH_APPLIES(StableSortPairs)
  __CUARCH_PASS(Sum) __CUARCH_PASS(Min) __CUARCH_PASS(Max) __CUARCH_PASS(ArgMin)
  __CUARCH_PASS(ArgMax) __CUARCH_PASS(ReduceByKey) __CUARCH_PASS(InclusiveSum)
  __CUARCH_PASS(ExclusiveSum) __CUARCH_PASS(InclusiveSumByKey) __CUARCH_PASS(ExclusiveSumByKey)
  __CUARCH_PASS(InclusiveScanByKey) __CUARCH_PASS(ExclusiveScanByKey)
  __CUARCH_PASS(SortKeysDescending) __CUARCH_PASS(SortPairsDescending) __CUARCH_PASS(Flagged)
  __CUARCH_PASS(Unique) __CUARCH_PASS(UniqueByKey) __CUARCH_PASS(Encode)
  __CUARCH_PASS(HistogramEven) __CUARCH_PASS(HistogramRange) __CUARCH_PASS(MaxPairs)
};
typedef __device_algorithms DeviceReduce, DeviceScan, DeviceRadixSort, DeviceMergeSort,
    DeviceSelect, DevicePartition, DeviceHistogram, DeviceRunLengthEncode, DeviceSegmentedReduce,
    DeviceSegmentedSort, DeviceSegmentedRadixSort, DeviceTopK;

struct CachingDeviceAllocator {
  CachingDeviceAllocator(...);
  static __cuarch::Method<cudaError_t> DeviceAllocate, DeviceFree, FreeAllCached;
};

} // namespace cub
