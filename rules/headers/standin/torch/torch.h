// All of c10, ATen and torch that an extension's CUDA sources commonly use.
#pragma once
#include <standin/torch/cuda.h>
#include <standin/torch/dispatch.h>

namespace torch {

using namespace at;
using Dtype = ScalarType;
constexpr ScalarType kUInt8 = kByte, kInt8 = kChar, kInt16 = kShort, kInt32 = kInt, kInt64 = kLong,
                     kFloat16 = kHalf, kFloat32 = kFloat, kFloat64 = kDouble, kU8 = kByte,
                     kI8 = kChar, kI16 = kShort, kI32 = kInt, kI64 = kLong, kF16 = kHalf,
                     kF32 = kFloat, kF64 = kDouble;

namespace cuda {
using at::cuda::is_available, at::cuda::device_count;
void synchronize(int64_t = -1);
} // namespace cuda

struct Library { static __cuarch::Method<Library &> def, impl, set_python_module; };
struct CustomClassHolder {};

namespace autograd {
using Variable = Tensor;
using variable_list = std::vector<Tensor>;
using tensor_list = variable_list;
struct AutogradContext {
  void save_for_backward(variable_list), mark_dirty(variable_list),
      mark_non_differentiable(variable_list);
  std::map<std::string, IValue> saved_data;
  variable_list get_saved_variables() const;
  bool needs_input_grad(size_t) const;
};
template <class _Self> struct Function {
  template <class _Late = _Self, class... _As>
  static auto apply(_As &&...__arguments) -> decltype(_Late::forward(nullptr, __arguments...));
};
} // namespace autograd

// The stable ABI.
namespace headeronly { using namespace c10; }
namespace stable {
using at::Tensor, at::empty, at::empty_like, c10::Device, c10::DeviceType;
Tensor new_empty(const Tensor &, __CUARCH_ANY_ARGUMENTS),
    new_zeros(const Tensor &, __CUARCH_ANY_ARGUMENTS), contiguous(const Tensor &),
    zero_(const Tensor &), fill_(const Tensor &, double), copy_(const Tensor &, const Tensor &, ...),
    to(const Tensor &, __CUARCH_ANY_ARGUMENTS), view(const Tensor &, IntArrayRef);
using at::full, at::from_blob, at::clone, at::reshape, at::transpose, at::narrow, at::flatten,
    at::squeeze, at::unsqueeze, at::sum, at::sum_out, at::amax, at::matmul, at::pad;
namespace accelerator {
using c10::DeviceGuard, c10::DeviceIndex;
c10::cuda::CUDAStream getCurrentStream(DeviceIndex);
DeviceIndex getCurrentDeviceIndex();
} // namespace accelerator
} // namespace stable

} // namespace torch

int aoti_torch_get_current_cuda_stream(int32_t, void **);
#define TORCH_ERROR_CODE_CHECK C10_CUDA_CHECK

// Projects' dispatch macros copy this call from ATen's own.
namespace detail { c10::ScalarType scalar_type(c10::ScalarType); }
