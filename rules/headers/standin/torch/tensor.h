// at::Tensor, with the types that its members take and give.
#pragma once
#include <standin/std/containers.h>
#include <standin/std/optional.h>
#include <standin/std/thread.h>
#include <standin/torch/scalars.h>

namespace at { class Tensor; }

namespace caffe2 {
struct TypeMeta {
  operator c10::ScalarType() const;
  c10::ScalarType toScalarType() const;
  size_t itemsize() const;
  std::string_view name() const;
  template <class> static TypeMeta Make();
  friend std::ostream &operator<<(std::ostream &, TypeMeta);
};
} // namespace caffe2

namespace c10 {

using std::optional, std::nullopt, std::nullopt_t, std::make_optional, std::string_view,
    std::call_once, std::once_flag;
template <class _Tp, unsigned = 0> struct SmallVector : std::vector<_Tp> {
  using std::vector<_Tp>::vector;
};
template <class _Tp> struct List : std::vector<_Tp> { using std::vector<_Tp>::vector; };
template <class _Key, class _Value> using Dict = std::map<_Key, _Value>;
template <class _Tp> using intrusive_ptr = std::shared_ptr<_Tp>;
template <class _Tp, class... _As> intrusive_ptr<_Tp> make_intrusive(_As &&...);
template <class... _As> std::string str(const _As &...);
template <class _Tp> std::vector<_Tp> irange(_Tp);
template <class _From, class _Tp> std::vector<_Tp> irange(_From, _Tp);
int64_t multiply_integers(__CUARCH_ANY_ARGUMENTS), maybe_wrap_dim(int64_t, int64_t);
struct Error : std::exception {};
using SymInt = int64_t;

template <class _Tp> struct ArrayRef : __cuarch::Sequence<_Tp> {
  ArrayRef();
  ArrayRef(const _Tp &);
  ArrayRef(const _Tp *, size_t);
  ArrayRef(std::initializer_list<_Tp>);
  template <class _Range, class = decltype(std::begin(std::declval<_Range &>()))>
  ArrayRef(const _Range &);
  std::vector<_Tp> vec() const;
  ArrayRef slice(size_t, size_t = 0) const;
  bool equals(ArrayRef) const;
  friend std::ostream &operator<<(std::ostream &, ArrayRef);
};
using IntArrayRef = ArrayRef<int64_t>;
using IntList = IntArrayRef;
using SymIntArrayRef = IntArrayRef;
using OptionalIntArrayRef = optional<IntArrayRef>;
using DimVector = std::vector<int64_t>;

enum class DeviceType : int8_t { CPU, CUDA, Meta, HIP, XPU, MPS, PrivateUse1 };
constexpr DeviceType kCPU = DeviceType::CPU, kCUDA = DeviceType::CUDA, kMeta = DeviceType::Meta;
enum class Layout : int8_t { Strided, Sparse, SparseCsr };
constexpr Layout kStrided = Layout::Strided, kSparse = Layout::Sparse, kSparseCsr = Layout::SparseCsr;
enum class MemoryFormat : int8_t { Contiguous, Preserve, ChannelsLast, ChannelsLast3d };
enum class DispatchKey : uint16_t {
  CPU, CUDA, Meta, Autograd, AutogradCUDA, Autocast, CompositeExplicitAutograd
};
using DeviceIndex = int8_t;

struct Device {
  Device(DeviceType, DeviceIndex = -1);
  Device(const std::string &);
  DeviceType type() const;
  DeviceIndex index() const;
  std::string str() const;
  bool is_cuda() const, is_cpu() const, is_meta() const, has_index() const,
      operator==(const Device &) const, operator!=(const Device &) const;
};
std::ostream &operator<<(std::ostream &, const Device &);

struct Scalar {
  Scalar();
  template <class _Tp, class = decltype(double(std::declval<_Tp>()))> Scalar(_Tp);
  template <class _Tp> _Tp to() const;
  float toFloat() const;
  double toDouble() const;
  int toInt() const;
  int64_t toLong() const;
  bool toBool() const, isIntegral(bool) const, isFloatingPoint() const;
  ScalarType type() const;
};

struct TensorOptions {
  TensorOptions(__cuarch::Any = {});
  caffe2::TypeMeta dtype() const;
  Device device() const;
  template <class> TensorOptions dtype() const;
  TensorOptions dtype(__cuarch::Any) const, device(__cuarch::Any, int = 0) const;
  static __cuarch::Method<TensorOptions> layout, requires_grad, pinned_memory, memory_format;
};
TensorOptions dtype(__cuarch::Any), device(__cuarch::Any), requires_grad(bool = true);
template <class> TensorOptions dtype();
std::ostream &operator<<(std::ostream &, const TensorOptions &);
ScalarType typeMetaToScalarType(caffe2::TypeMeta);

struct IValue : Scalar {
  IValue();
  template <class _Tp> IValue(const _Tp &);
  bool isNone() const;
  at::Tensor toTensor() const;
  template <class _Tp> intrusive_ptr<_Tp> toCustomClass() const;
};
struct DataPtr { void *get() const, *mutable_get(); };
struct Allocator { DataPtr allocate(size_t); };
struct Storage {
  void *data() const, *mutable_data() const;
  DataPtr &data_ptr() const;
  size_t nbytes() const;
};
template <class _Tp> struct MaybeOwned { const _Tp &operator*() const, *operator->() const; };
struct DeviceGuard { explicit DeviceGuard(__cuarch::Any = {}); };
using OptionalDeviceGuard = DeviceGuard;

} // namespace c10

namespace at {

template <class _Tp> struct DefaultPtrTraits { using PtrType = _Tp *; };
template <class _Tp> struct RestrictPtrTraits { using PtrType = _Tp *__restrict; };

template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct __CUARCH_AT_MOST(24) TensorAccessor {
  TensorAccessor(_Tp *, const void *, const void *);
  std::conditional_t<__rank == 1, _Tp &, TensorAccessor<_Tp, __rank - 1, _Traits, _Index>>
  operator[](_Index) const;
  _Index size(_Index) const, stride(_Index) const;
  _Tp *data() const;
  _Tp *__data;
};
template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
struct __CUARCH_AT_MOST(8 + 16 * __rank) GenericPackedTensorAccessor
    : TensorAccessor<_Tp, __rank, _Traits, _Index> {
  using TensorAccessor<_Tp, __rank, _Traits, _Index>::TensorAccessor;
};
template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits,
          class _Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<_Tp, __rank, _Traits, _Index>;
template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<_Tp, __rank, _Traits, int32_t>;
template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<_Tp, __rank, _Traits, int64_t>;

struct DeprecatedTypeProperties {
  operator ScalarType() const;
  ScalarType scalarType() const;
  bool is_cuda() const;
};

class Tensor {
public:
  Tensor();
  Tensor &operator=(Scalar);
  Tensor operator[](__cuarch::Any) const, operator-() const, operator~() const;
  ScalarType scalar_type() const;
  caffe2::TypeMeta dtype() const;
  DeprecatedTypeProperties &type() const;
  TensorOptions options() const;
  Device device() const;
  Layout layout() const;
  Storage storage() const;
  MemoryFormat suggest_memory_format() const;
  IntArrayRef sizes() const, strides() const, sym_sizes() const;
  int64_t size(int64_t) const, sym_size(int64_t) const, stride(int64_t) const, dim() const,
      ndimension() const, numel() const, element_size() const, itemsize() const, nbytes() const,
      storage_offset() const, get_device() const, get_device_index() const;

  void *data_ptr() const, *mutable_data_ptr() const;
  const void *const_data_ptr() const;
  Tensor data() const;
  Scalar item() const;
  MaybeOwned<Tensor> expect_contiguous() const;
  template <class _Tp> _Tp *data_ptr() const;
  template <class _Tp> _Tp *mutable_data_ptr() const;
  template <class _Tp> const _Tp *const_data_ptr() const;
  template <class _Tp> _Tp *data() const;
  template <class _Tp> _Tp item() const;
  template <class _Tp, size_t __rank> TensorAccessor<_Tp, __rank> accessor() const;
#define __CUARCH_ACCESSOR(name, index)                                                             \
  template <class _Tp, size_t __rank, template <class> class _Traits = DefaultPtrTraits,           \
            class _Index = index>                                                                  \
  GenericPackedTensorAccessor<_Tp, __rank, _Traits, _Index> name() const;
  __CUARCH_ACCESSOR(packed_accessor32, int32_t) __CUARCH_ACCESSOR(packed_accessor64, int64_t)
  __CUARCH_ACCESSOR(packed_accessor, int64_t) __CUARCH_ACCESSOR(generic_packed_accessor, int64_t)

  static __cuarch::Method<bool> defined, is_cuda, is_cpu, is_meta, is_contiguous, is_sparse,
      is_pinned, is_floating_point, is_complex, is_same, is_same_size, is_non_overlapping_and_dense,
      requires_grad, equal, allclose, has_storage, is_privateuseone, is_xpu, is_mps, is_quantized,
      is_nested, is_leaf, is_signed, is_alias_of, is_inference, is_conj;
  static __cuarch::Method<Tensor> contiguous, clone, detach, to, toType, type_as, cpu, cuda,
      pin_memory, view, view_as, reshape, reshape_as, flatten, unflatten, squeeze, unsqueeze,
      transpose, t, permute, movedim, expand, expand_as, repeat, repeat_interleave, narrow, slice,
      select, index, index_select, gather, masked_select, masked_fill, as_strided, flip, roll,
      new_empty, new_zeros, new_ones, new_full, sum, mean, prod, cumsum, amax, amin, argmax, argmin,
      argsort, all, any, norm, abs, neg, exp, log, sqrt, rsqrt, pow, sigmoid, tanh, softmax, floor,
      ceil, round, clamp, clamp_min, clamp_max, add, sub, mul, div, matmul, mm, bmm, eq, ne, lt, le,
      gt, ge, nonzero, isnan, grad, inverse, triu, tril, logical_not, coalesce, values, indices,
      tile, diagonal, diag, unfold, swapaxes, permute_copy, scatter, scatter_add, index_put,
      index_add, take, where, square, reciprocal, relu, sign, sin, cos, log2, log_softmax, logsumexp,
      std, var, cumprod, bincount, count_nonzero, isinf, isfinite, logical_and, logical_or,
      bitwise_and, bitwise_or, remainder, floor_divide, maximum, minimum, dot, mv, addmm, baddbmm,
      conj, ravel, new_empty_strided, to_dense, to_sparse, crow_indices, col_indices, _values,
      _indices, dequantize, broadcast_to, nan_to_num, mT;
  static __cuarch::Method<Tensor &> zero_, fill_, copy_, resize_, resize_as_, set_, add_, sub_,
      mul_, div_, addmm_, clamp_, squeeze_, unsqueeze_, transpose_, masked_fill_, index_put_,
      index_add_, index_copy_, index_fill_, scatter_, scatter_add_, uniform_, normal_, random_,
      bernoulli_, requires_grad_, set_requires_grad, record_stream, reset, neg_, abs_, exp_, sqrt_,
      pow_, t_, baddbmm_, addcmul_, clamp_min_, clamp_max_, as_strided_, detach_, masked_scatter_,
      exponential_, backward, print;
  static __cuarch::Method<std::vector<Tensor>> split, split_with_sizes, chunk, unbind;
  static __cuarch::Method<std::tuple<Tensor, Tensor>> sort, topk;
  Tensor min() const, max() const;
  std::tuple<Tensor, Tensor> min(int64_t, bool = false) const, max(int64_t, bool = false) const;

  void *__implementation;
};
using TensorBase = Tensor;
using TensorList = ArrayRef<Tensor>;

#define __CUARCH_TENSOR_TEST(op)                                                                   \
  Tensor operator op(const Tensor &, const Tensor &), operator op(const Tensor &, Scalar),         \
      operator op(Scalar, const Tensor &);
#define __CUARCH_TENSOR_OPERATOR(op) \
  __CUARCH_TENSOR_TEST(op) Tensor &operator op##=(const Tensor &, __cuarch::Any);
__CUARCH_TENSOR_OPERATOR(+) __CUARCH_TENSOR_OPERATOR(-) __CUARCH_TENSOR_OPERATOR(*)
__CUARCH_TENSOR_OPERATOR(/) __CUARCH_TENSOR_OPERATOR(&) __CUARCH_TENSOR_OPERATOR(|)
__CUARCH_TENSOR_TEST(==) __CUARCH_TENSOR_TEST(!=) __CUARCH_TENSOR_TEST(<) __CUARCH_TENSOR_TEST(<=)
__CUARCH_TENSOR_TEST(>) __CUARCH_TENSOR_TEST(>=) __CUARCH_TENSOR_TEST(%)
std::ostream &operator<<(std::ostream &, const Tensor &);

#define __CUARCH_FACTORY(name) Tensor name(__CUARCH_ANY_ARGUMENTS);
#define __CUARCH_LIKE(name) __CUARCH_FACTORY(name) __CUARCH_FACTORY(name##_like)
__CUARCH_LIKE(empty) __CUARCH_LIKE(zeros) __CUARCH_LIKE(ones) __CUARCH_LIKE(full)
__CUARCH_LIKE(rand) __CUARCH_LIKE(randn) __CUARCH_LIKE(randint) __CUARCH_FACTORY(empty_strided)
__CUARCH_FACTORY(from_blob) __CUARCH_FACTORY(arange) __CUARCH_FACTORY(linspace)
__CUARCH_FACTORY(eye) __CUARCH_FACTORY(tensor) __CUARCH_FACTORY(scalar_tensor)
__CUARCH_FACTORY(randperm) __CUARCH_FACTORY(cat) __CUARCH_FACTORY(stack)
__CUARCH_FACTORY(einsum) __CUARCH_FACTORY(sparse_coo_tensor)

#define __CUARCH_OPERATION(name) \
  Tensor name(const Tensor &, __cuarch::Any = {}, __cuarch::Any = {}, __cuarch::Any = {}, ...);
#define __CUARCH_OUT(name) __CUARCH_OPERATION(name) __CUARCH_OPERATION(name##_out)
__CUARCH_OUT(sum) __CUARCH_OUT(mean) __CUARCH_OUT(cumsum) __CUARCH_OUT(matmul) __CUARCH_OUT(mm)
__CUARCH_OUT(bmm) __CUARCH_OUT(addmm) __CUARCH_OUT(add) __CUARCH_OUT(mul) __CUARCH_OUT(sub)
__CUARCH_OUT(index_select) __CUARCH_OPERATION(linear) __CUARCH_OPERATION(softmax)
__CUARCH_OPERATION(where) __CUARCH_OPERATION(clamp) __CUARCH_OPERATION(sigmoid)
__CUARCH_OPERATION(abs) __CUARCH_OPERATION(exp) __CUARCH_OPERATION(log) __CUARCH_OPERATION(sqrt)
__CUARCH_OPERATION(pow) __CUARCH_OPERATION(reshape) __CUARCH_OPERATION(transpose)
__CUARCH_OPERATION(gather) __CUARCH_OPERATION(argsort) __CUARCH_OPERATION(nonzero)
__CUARCH_OPERATION(pad) __CUARCH_OPERATION(constant_pad_nd) __CUARCH_OPERATION(searchsorted)
__CUARCH_OUT(div) __CUARCH_OUT(baddbmm) __CUARCH_OPERATION(tanh) __CUARCH_OPERATION(relu)
__CUARCH_OPERATION(gelu) __CUARCH_OPERATION(silu) __CUARCH_OPERATION(rsqrt)
__CUARCH_OPERATION(norm) __CUARCH_OPERATION(floor) __CUARCH_OPERATION(ceil)
__CUARCH_OPERATION(round) __CUARCH_OPERATION(sin) __CUARCH_OPERATION(cos) __CUARCH_OPERATION(any)
__CUARCH_OPERATION(all) __CUARCH_OPERATION(amax) __CUARCH_OPERATION(argmax)
__CUARCH_OPERATION(maximum) __CUARCH_OPERATION(minimum) __CUARCH_OPERATION(flatten)
__CUARCH_OPERATION(squeeze) __CUARCH_OPERATION(unsqueeze) __CUARCH_OPERATION(narrow)
__CUARCH_OPERATION(permute) __CUARCH_OPERATION(clone) __CUARCH_OPERATION(flip)
__CUARCH_OPERATION(bincount) __CUARCH_OPERATION(masked_select) __CUARCH_OPERATION(layer_norm)
__CUARCH_OPERATION(log_softmax) __CUARCH_OPERATION(repeat_interleave) __CUARCH_OPERATION(conv2d)
__CUARCH_OPERATION(view_as_real) __CUARCH_OPERATION(view_as_complex) __CUARCH_OPERATION(isnan)
__CUARCH_OPERATION(triu) __CUARCH_OPERATION(tril) __CUARCH_OPERATION(inverse)
std::tuple<Tensor, Tensor> sort(const Tensor &, ...), topk(const Tensor &, ...);
Tensor min(const Tensor &), max(const Tensor &), min(const Tensor &, const Tensor &),
    max(const Tensor &, const Tensor &);
std::tuple<Tensor, Tensor> min(const Tensor &, int64_t, bool = false),
    max(const Tensor &, int64_t, bool = false);
bool allclose(const Tensor &, const Tensor &, ...);
optional<Device> device_of(const optional<Tensor> &);

struct TensorArg {
  TensorArg(const Tensor &, const char *, int);
  const Tensor *operator->() const, &operator*() const;
};
using CheckedFrom = const char *;
#define __CUARCH_TENSOR_CHECK(name) void check##name(CheckedFrom, __CUARCH_ANY_ARGUMENTS);
__CUARCH_TENSOR_CHECK(AllSameGPU) __CUARCH_TENSOR_CHECK(AllSameType) __CUARCH_TENSOR_CHECK(SameGPU)
__CUARCH_TENSOR_CHECK(SameType) __CUARCH_TENSOR_CHECK(AllContiguous) __CUARCH_TENSOR_CHECK(Dim)
__CUARCH_TENSOR_CHECK(Contiguous) __CUARCH_TENSOR_CHECK(ScalarType) __CUARCH_TENSOR_CHECK(Size)
__CUARCH_TENSOR_CHECK(SameSize) __CUARCH_TENSOR_CHECK(Numel) __CUARCH_TENSOR_CHECK(DeviceType)

namespace indexing {
constexpr nullopt_t None = nullopt;
constexpr struct EllipsisIndexType {} Ellipsis;
struct Slice { Slice(__CUARCH_ANY_ARGUMENTS); };
} // namespace indexing

struct Context {
  static __cuarch::Method<bool> alertNotDeterministic, deterministicAlgorithms, allowTF32CuBLAS;
};
Context &globalContext();
struct NoGradGuard { NoGradGuard(); };
struct AutoGradMode { AutoGradMode(bool); };
struct AutoDispatchBelowADInplaceOrView { AutoDispatchBelowADInplaceOrView(); };
struct GradMode { static bool is_enabled(); };

} // namespace at
