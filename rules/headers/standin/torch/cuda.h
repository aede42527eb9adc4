// c10::cuda and at::cuda.
#pragma once
#include <cublas_v2.h>
#include <cuda.h>
#include <standin/torch/tensor.h>

namespace c10::cuda {

struct CUDAStream {
  operator cudaStream_t() const;
  cudaStream_t stream() const;
  DeviceIndex device_index() const;
  Device device() const;
  int64_t id() const;
  void synchronize() const;
};
CUDAStream getCurrentCUDAStream(DeviceIndex = -1), getDefaultCUDAStream(DeviceIndex = -1),
    getStreamFromPool(bool = false, DeviceIndex = -1),
    getStreamFromExternal(cudaStream_t, DeviceIndex);
void setCurrentCUDAStream(CUDAStream), set_device(DeviceIndex), device_synchronize(),
    stream_synchronize(cudaStream_t);
DeviceIndex current_device(), device_count();

struct CUDAGuard {
  explicit CUDAGuard(__cuarch::Any = {});
  static __cuarch::Method<void> set_device, set_index, reset_stream;
};
typedef CUDAGuard OptionalCUDAGuard, CUDAStreamGuard, OptionalCUDAStreamGuard;

enum class CaptureStatus { None, Active, Invalidated };
CaptureStatus currentStreamCaptureStatusMayInitCtx();

namespace CUDACachingAllocator {
Allocator *get();
void *raw_alloc(size_t), raw_delete(void *), emptyCache();
} // namespace CUDACachingAllocator

} // namespace c10::cuda

namespace at {

struct PhiloxCudaState {
  union Payload { uint64_t val; int64_t *ptr; } seed_, offset_;
  uint32_t offset_intragraph_;
  bool captured_;
};
struct CUDAGeneratorImpl {
  std::mutex mutex_;
  PhiloxCudaState philox_cuda_state(uint64_t);
  std::pair<uint64_t, uint64_t> philox_engine_inputs(uint64_t);
  uint64_t current_seed() const;
};
struct Generator {
  std::mutex &mutex();
  template <class _Tp> _Tp *get() const;
};
template <class _Tp> _Tp *get_generator_or_default(const optional<Generator> &, const Generator &);
template <class _Tp> _Tp *check_generator(const optional<Generator> &);

namespace cuda {

using namespace c10::cuda;
cudaDeviceProp *getCurrentDeviceProperties(), *getDeviceProperties(DeviceIndex);
cublasHandle_t getCurrentCUDABlasHandle();
Allocator *getCUDADeviceAllocator();
int warp_size(), getNumGPUs();
cudaDataType ScalarTypeToCudaDataType(ScalarType);
bool is_available();
template <class _Tp> _Tp ATenCeilDiv(_Tp __a, _Tp __b) { return (__a + __b - 1) / __b; }

struct CUDAEvent {
  CUDAEvent(unsigned = 0);
  static __cuarch::Method<float> record, block, synchronize, query, elapsed_time;
};
namespace philox { std::tuple<uint64_t, uint64_t> unpack(PhiloxCudaState); }

namespace detail {

const Generator &getDefaultCUDAGenerator(DeviceIndex = -1);
bool canUse32BitIndexMath(const Tensor &, int64_t = INT_MAX);
template <class _Tp, class _Index> struct TensorInfo {
  _Tp *data;
  _Index sizes[25], strides[25];
  int dims;
  static __cuarch::Method<int> collapseDims, reduceDim, isContiguous;
};
template <class _Tp, class _Index> TensorInfo<_Tp, _Index> getTensorInfo(const Tensor &);
template <class _Tp, class _Index, int> struct IndexToOffset {
  static _Index get(_Index, const TensorInfo<_Tp, _Index> &);
};

} // namespace detail
} // namespace cuda

namespace native {
template <class _Tp, class _Index>
void fastAtomicAdd(_Tp *, _Index, _Index, std::type_identity_t<_Tp>, bool);
namespace memory {
template <class _Tp, int __n> struct alignas(sizeof(_Tp) * __n) aligned_vector { _Tp val[__n]; };
} // namespace memory
} // namespace native

} // namespace at
