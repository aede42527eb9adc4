#pragma once

#include "Source/Cuda/Filter/NameGraph.h"

namespace cuarch::cuda {

/// The declarations that Clang must read in order to understand some others. Most of what a source
/// includes is never named by it, and is left out.
class Slice {
public:
  enum class Reading {
    /// The wanted templates count only where other wanted code names them.
    Device,
    /// The same, without the bodies of kernels.
    Host,
    /// The wanted functions' signatures alone.
    Signatures,
    /// Every wanted declaration counts.
    Everything,
  };

  Slice(const Preprocessed &source, const Outline &outline, const DeclarationSet &wanted,
        Reading reading);

  /// Whether nothing that was wanted is compiled.
  bool empty() const { return isEmpty_; }
  const llvm::BitVector &kept() const { return kept_; }
  bool contains(const Declaration &declaration) const {
    return kept_[outline_.indexOf(declaration)];
  }
  /// Whether all that the function's body needs is here.
  bool containsBody(const Declaration &function) const {
    return bodies_[outline_.indexOf(function)];
  }

private:
  class Builder;

  const Outline &outline_;
  llvm::BitVector kept_;
  llvm::BitVector bodies_;
  bool isEmpty_ = true;
};

} // namespace cuarch::cuda
