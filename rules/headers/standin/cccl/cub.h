// CUB's types and thread-level functions.
#pragma once
#include <cuda_bf16.h>
#include <standin/c/stdio.h>
#include <standin/cccl/iterators.h>

#define CUB_MAJOR_VERSION __CUARCH_CCCL_MAJOR
#define CUB_MINOR_VERSION __CUARCH_CCCL_MINOR
#define CUB_VERSION (CUB_MAJOR_VERSION * 100000 + CUB_MINOR_VERSION * 100)
#define CUB_NS_QUALIFIER ::cub
#define CubDebug(status) (status)
#define CubDebugExit(status) (status)
#ifdef __CUDA_ARCH__
#define CUB_PTX_ARCH __CUDA_ARCH__
#else
#define CUB_PTX_ARCH 0
#endif
#define CUB_PTX_WARP_THREADS 32
#define CUB_PTX_LOG_WARP_THREADS 5
#define CUB_WARP_THREADS(unused) 32
#if __CUARCH_TOOLKIT < 13000
#define CUB_MIN(a, b) ((b) < (a) ? (b) : (a))
#define CUB_MAX(a, b) ((b) > (a) ? (b) : (a))
#endif

namespace cub {

enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG, LOAD_VOLATILE };
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

struct NullType {};
template <int __n> struct Log2 { enum { VALUE = __cuarch::bits::bit_width(unsigned(__n - 1)) }; };
template <int __n> struct PowerOfTwo { enum { VALUE = (__n & (__n - 1)) == 0 }; };
template <class _Tp> struct Uninitialized {
  alignas(_Tp) char __bytes[sizeof(_Tp)];
  _Tp &Alias();
};
template <class _Tp> struct UnitWord {
  template <class _Wide, class _Narrow>
  using __widest =
      std::conditional_t<sizeof(_Tp) % sizeof(_Wide) == 0 && alignof(_Tp) % alignof(_Wide) == 0,
                         _Wide, _Narrow>;
  using ShuffleWord = __widest<unsigned, __widest<unsigned short, unsigned char>>;
  using VolatileWord = __widest<unsigned long long, ShuffleWord>;
  using DeviceWord = __widest<ulonglong2, VolatileWord>;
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
template <class _Tp> struct FutureValue {
  explicit FutureValue(_Tp *);
  operator _Tp() const;
};
template <class _Tp> struct NumericTraits {
  using UnsignedBits = __type_pack_element<Log2<sizeof(_Tp)>::VALUE, uint8_t, uint16_t, unsigned,
                                           unsigned long long>;
  static UnsignedBits TwiddleIn(UnsignedBits), TwiddleOut(UnsignedBits);
  static _Tp Max(), Lowest();
};
template <class _Tp> struct Traits : NumericTraits<_Tp> {};

template <class _Key> struct BFEDigitExtractor {
  explicit BFEDigitExtractor(unsigned = 0, unsigned = 0);
  unsigned Digit(typename Traits<_Key>::UnsignedBits) const;
};

struct ArgMin { template <class _Tp> _Tp operator()(const _Tp &, const _Tp &) const; };
struct ArgMax : ArgMin {};

// api.txt says which toolkits have these. A project's own, in namespace cub, hide them.
namespace __removed {
struct Sum : std::plus<> {};
struct Difference : std::minus<> {};
struct Equality : std::equal_to<> {};
struct Inequality : std::not_equal_to<> {};
struct Min : __cuarch::minimum<> {};
struct Max : __cuarch::maximum<> {};
unsigned LaneId(), WarpId(), LaneMaskLt(), LaneMaskLe(), LaneMaskGt(), LaneMaskGe();
void CTA_SYNC(), WARP_SYNC(unsigned);
} // namespace __removed
using namespace __removed;

#define __CUARCH_ARRANGEMENT(name)                                                            \
  template <int = 0, class _It, class... _As> void LoadDirect##name(int, _It __from, _As &&...) { \
    *__from;                                                                                  \
  }                                                                                           \
  template <int = 0, class _It, class... _As> void StoreDirect##name(int, _It __to, _As &&...) { \
    *__to, __cuarch::store(__to);                                                             \
  }
__CUARCH_ARRANGEMENT(Blocked) __CUARCH_ARRANGEMENT(Striped) __CUARCH_ARRANGEMENT(WarpStriped)
template <CacheLoadModifier, class _It> __cuarch::Value<_It> ThreadLoad(_It __from) { return *__from; }
template <CacheStoreModifier, class _It, class _Tp> void ThreadStore(_It, _Tp);
template <int, class _Tp> _Tp ShuffleUp(_Tp, int, int, unsigned);
template <int, class _Tp> _Tp ShuffleDown(_Tp, int, int, unsigned);
template <int, class _Tp> _Tp ShuffleIndex(_Tp, int, unsigned);
template <int> unsigned WarpMask(unsigned);
int RowMajorTid(int, int, int), CurrentDevice();

template <CacheLoadModifier __how, class _Tp, class = ptrdiff_t>
__CUARCH_ITERATOR(CacheModifiedInputIterator,
                  __cuarch::Iterator<CacheModifiedInputIterator<__how, _Tp>, _Tp>)
template <class _It, class _Index = ptrdiff_t, class _Tp = __cuarch::Value<_It>>
__CUARCH_ITERATOR(ArgIndexInputIterator,
                  __cuarch::Iterator<ArgIndexInputIterator<_It, _Index, _Tp>,
                                     KeyValuePair<_Index, _Tp>, __cuarch::Plan<>, _It>)

#if __CUARCH_TOOLKIT < 13000
template <int __n> struct Int2Type { enum { VALUE = __n }; };
template <class _Tp> using FpLimits = Traits<_Tp>;
template <class _Tp> unsigned BFE(_Tp, unsigned, unsigned);
template <class _Tp, class _Up> constexpr _Tp DivideAndRoundUp(_Tp __a, _Up __b) {
  return (__a + __b - 1) / __b;
}
template <class _Tp, class = ptrdiff_t>
__CUARCH_ITERATOR(CountingInputIterator, __cuarch::Iterator<CountingInputIterator<_Tp>, _Tp>)
template <class _Tp, class = ptrdiff_t>
__CUARCH_ITERATOR(ConstantInputIterator, __cuarch::Iterator<ConstantInputIterator<_Tp>, _Tp>)
template <class = ptrdiff_t>
__CUARCH_ITERATOR(DiscardOutputIterator, __cuarch::Output<DiscardOutputIterator<>>)
template <class _Tp, class _Fn, class _It, class = ptrdiff_t>
__CUARCH_ITERATOR(TransformInputIterator,
                  __cuarch::Iterator<TransformInputIterator<_Tp, _Fn, _It>, _Tp,
                                     __cuarch::Plan<__cuarch::steps::__gives<0, 1>>, _Fn, _It>)
#endif

cudaError_t PtxVersion(int &, int = 0), PtxVersionUncached(int &, int = 0),
    SmVersion(int &, int = 0), SmVersionUncached(int &, int = 0);

struct CachingDeviceAllocator {
  CachingDeviceAllocator(...);
  static __cuarch::Method<cudaError_t> DeviceAllocate, DeviceFree, FreeAllCached;
};

} // namespace cub

#include <standin/cccl/cub_algorithms.h>
#include <standin/cccl/cub_collectives.h>
