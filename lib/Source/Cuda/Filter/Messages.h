#pragma once

#include "Source/Cuda/Front/Outline.h"

#include <llvm/ADT/DenseSet.h>

namespace cuarch::cuda {

/// The numbers that are only there for a message, so that their values cannot matter: the
/// architecture's in a call of printf, and a line's beside the name of its file.
struct MessageNumbers {
  MessageNumbers(const Preprocessed &source, const Outline &outline);

  llvm::DenseSet<size_t> tokens;
  /// The value of `__CUDA_ARCH__` goes nowhere else, but into tests.
  bool onlyShowsArch = true;
  /// The files that use `__LINE__` for anything else.
  std::set<std::string> numberedFiles;
};

} // namespace cuarch::cuda
