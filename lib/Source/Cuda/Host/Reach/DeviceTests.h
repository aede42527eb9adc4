#pragma once

#include "Model/HostPaths.h"
#include "Source/Cuda/Front/Syntax.h"

namespace cuarch::cuda {

/// The GPUs that get somewhere: those that surely do, and those too that only a test which cannot
/// be decided may turn away.
struct Gpus {
  GpuMask sure = 0;
  GpuMask possible = 0;

  static Gpus all() { return {everyGpu, everyGpu}; }
  Gpus inDoubt() const { return {0, possible}; }
  Gpus operator&(Gpus other) const { return {sure & other.sure, possible & other.possible}; }
  Gpus operator|(Gpus other) const { return {sure | other.sure, possible | other.possible}; }
  bool operator==(const Gpus &) const = default;
  Gpus &operator&=(Gpus other) { return *this = *this & other; }
  Gpus &operator|=(Gpus other) { return *this = *this | other; }
};

struct GuardedValue;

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
    /// It is one of `alternatives`, as a function's result is one of those that it returns.
    Guarded,
  };

  Kind kind = Kind::Unrelated;
  /// One for a constant, else one for each architecture of the catalogue.
  std::vector<int64_t> values;
  std::vector<GuardedValue> alternatives;

  static Quantity constant(int64_t value);
  static Quantity undecided();
  static Quantity oneOf(std::vector<GuardedValue> alternatives);
  /// What is computed from two values in some way that is not followed.
  static Quantity derived(const Quantity &one, const Quantity &other);
  static Quantity derived(const Quantity &one);
  /// What cudaFuncSetAttribute returns for an opt-in to so much shared memory.
  static Quantity ofOptIn(const Quantity &bytes);
  /// The property of a device that a field of `cudaDeviceProp`, or an attribute, names.
  static std::optional<Quantity> ofProperty(llvm::StringRef name);

  bool isOfDevice() const { return kind != Kind::Constant && kind != Kind::Unrelated; }
  bool isKnown() const { return !values.empty(); }
  int64_t on(size_t gpu) const { return values[kind == Kind::Constant ? 0 : gpu]; }
  bool operator==(const Quantity &) const;
};

/// A value, with the GPUs on which it can be the one.
struct GuardedValue {
  Quantity value;
  Gpus gpus;

  bool operator==(const GuardedValue &) const = default;
};

Quantity combine(clang::BinaryOperatorKind op, const Quantity &left, const Quantity &right);

/// The GPUs on which a condition lets each of its arms run.
struct Outcome {
  Gpus whenTrue = Gpus::all();
  Gpus whenFalse = Gpus::all();

  static Outcome of(const Quantity &condition);
};

/// Whether a variable's or function's name says that it tells which GPU is there: `cc`, `is_sm90`.
/// That only ever turns a finding into a doubt.
bool soundsLikeDeviceTest(llvm::StringRef name);

/// The identifiers through which host code asks the runtime what a device is.
llvm::ArrayRef<llvm::StringLiteral> devicePropertyNames();

} // namespace cuarch::cuda
