#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Summary/Summary.h"

#include <llvm/ADT/MapVector.h>

namespace cuarch::cuda {

/// Each function that can be reached from a start, with the link through which it is first found.
using Reachable = llvm::MapVector<const clang::FunctionDecl *, const Link *>;

/// The summaries of a pass, and the call graph that they make, with no regard to conditions.
class Survey {
public:
  Survey(Scan &scan, FeatureTest isSuspect) : scan_(scan), isSuspect_(std::move(isSuspect)) {}

  const Summary &summaryOf(const clang::FunctionDecl *function);
  Summary summaryOfDeclaration(const clang::Decl *declaration);
  /// It launches no kernel.
  Reachable reachableFrom(const clang::FunctionDecl *start);
  /// Those of the functions from which one can get to a function for which `test` holds.
  llvm::DenseSet<const clang::FunctionDecl *>
  leadingTo(const Reachable &functions, llvm::function_ref<bool(const Summary &)> test);

private:
  Scan &scan_;
  FeatureTest isSuspect_;
  std::unordered_map<const clang::FunctionDecl *, Summary> summaries_;
};

} // namespace cuarch::cuda
