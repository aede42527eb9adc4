#pragma once

#include "Model/HostPaths.h"
#include "Source/Cuda/Front/Syntax.h"

namespace cuarch::cuda {

/// A value in host code, as far as the GPU decides it.
struct Quantity {
  enum class Kind {
    Constant,
    /// It is known for each GPU: `properties.major * 10`.
    PerGpu,
    /// It is not known, and has nothing to do with the GPU.
    Unrelated,
    /// It may tell GPUs apart, in a way that is not known.
    Undecided,
  };

  Kind kind = Kind::Unrelated;
  /// One for a constant, else one for each architecture of the catalogue.
  std::vector<int64_t> values;

  static Quantity constant(int64_t value) { return {Kind::Constant, {value}}; }
  static Quantity undecided() { return {Kind::Undecided, {}}; }
  /// What is computed from two values in some way that is not followed.
  static Quantity derived(const Quantity &one, const Quantity &other);
  static Quantity derived(const Quantity &one) { return derived(one, one); }
  /// The property of a device that a field of `cudaDeviceProp`, or an attribute, names.
  static std::optional<Quantity> ofProperty(llvm::StringRef name);

  bool isOfDevice() const { return kind == Kind::PerGpu || kind == Kind::Undecided; }
  bool isKnown() const { return !values.empty(); }
  int64_t on(size_t gpu) const { return values[kind == Kind::Constant ? 0 : gpu]; }
  bool operator==(const Quantity &) const = default;
};

Quantity combine(clang::BinaryOperatorKind op, const Quantity &left, const Quantity &right);

/// The GPUs on which a condition lets each of its arms run. One that cannot be decided lets
/// neither.
struct Outcome {
  GpuMask whenTrue = everyGpu;
  GpuMask whenFalse = everyGpu;

  static Outcome of(const Quantity &condition);
};

/// Whether a variable's or function's name says that it tells which GPU is there: `cc`, `is_sm90`.
bool soundsLikeDeviceTest(llvm::StringRef name);

/// The identifiers through which host code asks the runtime what a device is.
llvm::ArrayRef<llvm::StringLiteral> devicePropertyNames();

} // namespace cuarch::cuda
