#pragma once

#include "Source/Cuda/Device/Reading.h"
#include "Source/Cuda/Filter/Relevance.h"
#include "Support/Relocation.h"

namespace cuarch::cuda {

/// A library such as CUTLASS gives other tokens for each architecture, mostly in functions that no
/// kernel of the source instantiates, and so does an edit of a shared header. So once the kernels
/// were read without a fault, the bodies that this took are remembered. A pass that has the same
/// bodies, the same declarations for every name in them, and the same suspects among the features
/// that they were found to use, has the same kernels.
class SharedKernels {
public:
  /// The definitions, by keys that are the same in every pass and outlast an edit.
  using Bodies = std::set<uint64_t>;
  /// A feature, as far as the tables tell one from another.
  struct MetFeature {
    std::string name;
    unsigned operandCount = 0;
    Feature::Kind kind = Feature::Kind::Instruction;

    auto operator<=>(const MetFeature &) const = default;
  };
  /// Whether each is suspect.
  using Features = std::map<MetFeature, bool>;
  struct Kernels {
    Bodies bodies;
    Features features;
    DeviceReading reading;
  };
  /// One pass. `roots` is `kernelsAndLaunchers`.
  struct Query {
    const Scan &scan;
    const Relevance &relevance;
    const DeclarationSet &roots;
    const FeatureTest &isSuspect;
  };

  explicit SharedKernels(ResultStore &store) : store_(store) {}

  static Bodies keysOf(const Scan &scan, const llvm::DenseSet<const Declaration *> &bodies);
  /// After a complete reading.
  void remember(const Query &pass, Kernels kernels);
  /// The kernels of another pass, of this run or an earlier one, that are this pass's too.
  std::optional<Kernels> find(const Query &pass);

private:
  using Signature = std::string;
  struct Signatures {
    Signature withinRun;
    Signature acrossEdits;

    bool operator==(const Signatures &) const = default;
  };
  struct Known {
    Signatures signatures;
    Kernels kernels;
  };

  static Signatures signaturesOf(const Query &pass, const Bodies &bodies);

  ResultStore &store_;
  std::vector<Known> known_;
};

/// The kernels, and the host code that could instantiate one.
DeclarationSet kernelsAndLaunchers(const Scan &scan, const Relevance &relevance);

} // namespace cuarch::cuda
