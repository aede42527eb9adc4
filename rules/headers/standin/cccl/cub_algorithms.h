// CUB's device-wide algorithms. Each says what its functors get: see functors.h. Arguments are
// counted from 0, without the temporary storage and its size.
#pragma once

namespace cub {

using namespace __cuarch::steps;

// The items may be in a DoubleBuffer.
template <class _Tp> _Tp __items_of(_Tp);
template <class _Tp> _Tp *__items_of(DoubleBuffer<_Tp>);
template <class _Plan, class... _As> void __run(const void *, size_t, _As... __arguments) {
  __cuarch::__algorithm<_Plan><<<1, 1>>>(cub::__items_of(__arguments)...);
}

#define __CUARCH_CUB(name, ...)                                                  \
  template <int... __ns, class... _As> static cudaError_t name(_As... __arguments) { \
    cub::__run<__cuarch::Plan<__VA_ARGS__>>(__arguments...);                     \
  }
#define __CUARCH_CUB_EXTREMES \
  __CUARCH_CUB(Min) __CUARCH_CUB(Max) __CUARCH_CUB(ArgMin) __CUARCH_CUB(ArgMax)
#define __CUARCH_CUB_SORTS(how)                                                  \
  __CUARCH_CUB(how##Keys) __CUARCH_CUB(how##KeysDescending) __CUARCH_CUB(how##Pairs) \
  __CUARCH_CUB(how##PairsDescending)

struct DeviceReduce {
  __CUARCH_CUB_EXTREMES __CUARCH_CUB(Sum, __adds<3, 0>) __CUARCH_CUB(Reduce, __gives<3, 4, 4>)
  __CUARCH_CUB(ReduceByKey, __equates<6, 0>, __gives<5, 2, 2>)
#if __CUARCH_TOOLKIT >= 12060
  __CUARCH_CUB(TransformReduce, __gives<3, 5, 5>, __gives<4, 0>)
#endif
};
struct DeviceSegmentedReduce {
  __CUARCH_CUB_EXTREMES __CUARCH_CUB(Sum, __adds<5, 0>) __CUARCH_CUB(Reduce, __gives<5, 6, 6>)
};
struct DeviceScan {
  __CUARCH_CUB(InclusiveSum, __adds<2, 0>) __CUARCH_CUB(ExclusiveSum, __adds<2, 0>)
  __CUARCH_CUB(InclusiveScan, __gives<1, 0, 0>, __gives<2, 0, 0>)
  __CUARCH_CUB(ExclusiveScan, __gives<1, 0, 0>, __gives<2, 0, 0>)
  __CUARCH_CUB(InclusiveSumByKey, __equates<4, 0>) __CUARCH_CUB(ExclusiveSumByKey, __equates<4, 0>)
  __CUARCH_CUB(InclusiveScanByKey, __gives<3, 1, 1>, __equates<5, 0>)
  __CUARCH_CUB(ExclusiveScanByKey, __gives<3, 4, 4>, __equates<6, 0>)
};
struct DeviceRadixSort { __CUARCH_CUB_SORTS(Sort) };
struct DeviceSegmentedRadixSort { __CUARCH_CUB_SORTS(Sort) };
struct DeviceSegmentedSort { __CUARCH_CUB_SORTS(Sort) __CUARCH_CUB_SORTS(StableSort) };
struct DeviceMergeSort {
  __CUARCH_CUB(SortKeys, __gives<2, 0, 0>) __CUARCH_CUB(StableSortKeys, __gives<2, 0, 0>)
  __CUARCH_CUB(SortPairs, __gives<3, 0, 0>) __CUARCH_CUB(StableSortPairs, __gives<3, 0, 0>)
  __CUARCH_CUB(SortKeysCopy, __gives<3, 0, 0>) __CUARCH_CUB(SortPairsCopy, __gives<5, 0, 0>)
};
struct DeviceSelect {
  __CUARCH_CUB(If, __gives<3, 0>, __gives<4, 0>) __CUARCH_CUB(Flagged)
  __CUARCH_CUB(Unique, __equates<4, 0>) __CUARCH_CUB(UniqueByKey, __equates<6, 0>)
};
struct DevicePartition {
  __CUARCH_CUB(If, __gives<4, 0>, __gives<6, 0>, __gives<7, 0>) __CUARCH_CUB(Flagged)
};
struct DeviceRunLengthEncode {
  __CUARCH_CUB(Encode, __equates<5, 0>) __CUARCH_CUB(NonTrivialRuns, __equates<5, 0>)
};
struct DeviceHistogram {
  __CUARCH_CUB(HistogramEven) __CUARCH_CUB(HistogramRange) __CUARCH_CUB(MultiHistogramEven)
  __CUARCH_CUB(MultiHistogramRange)
};
struct DeviceAdjacentDifference {
  __CUARCH_CUB(SubtractLeft, __gives<2, 0, 0>) __CUARCH_CUB(SubtractRight, __gives<2, 0, 0>)
  __CUARCH_CUB(SubtractLeftCopy, __gives<3, 0, 0>) __CUARCH_CUB(SubtractRightCopy, __gives<3, 0, 0>)
};
#if __CUARCH_TOOLKIT >= 12020
struct DeviceMemcpy { __CUARCH_CUB(Batched) };
struct DeviceCopy { __CUARCH_CUB(Batched) };
#endif
#if __CUARCH_TOOLKIT >= 12060
// These need no temporary storage, and take it all the same.
#define __CUARCH_CUB_LOOP(name, ...)                                             \
  template <class... _As> static cudaError_t name(_As... __arguments) {          \
    __cuarch::__algorithm<__cuarch::Plan<__VA_ARGS__>><<<1, 1>>>(__arguments...); \
  }
struct DeviceFor {
  __CUARCH_CUB_LOOP(Bulk, __gives<1, 0>, __gives<3, 2>)
  __CUARCH_CUB_LOOP(ForEach, __gives<2, 0>, __gives<4, 2>)
  __CUARCH_CUB_LOOP(ForEachN, __gives<2, 0>, __gives<4, 2>)
};
#endif
#if __CUARCH_TOOLKIT >= 12090
struct DeviceTransform { __CUARCH_CUB_LOOP(Transform, __gives<3, 0>, __gives<5, 2>) };
#endif
#if __CUARCH_TOOLKIT >= 13020
struct DeviceTopK {
  __CUARCH_CUB(MaxKeys) __CUARCH_CUB(MinKeys) __CUARCH_CUB(MaxPairs) __CUARCH_CUB(MinPairs)
};
#endif

} // namespace cub
