#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Front/Syntax.h"
#include "Source/Cuda/Summary/Feature.h"

#include <llvm/ADT/MapVector.h>

namespace cuarch::cuda {

/// A place where a suspect feature is written.
struct Use {
  Feature feature;
  /// The expression that uses it; null for a declaration.
  const clang::Expr *site = nullptr;
  clang::SourceLocation location;
  unsigned length = 0;
  /// It has no effect but on what its function returns.
  bool onlyFeedsResult = false;
};

/// A place where a static shared variable is read.
struct SharedRead {
  const clang::VarDecl *variable = nullptr;
  const clang::Expr *site = nullptr;
};

/// A function calls, or names, another.
struct Link {
  const clang::FunctionDecl *from = nullptr;
  const clang::FunctionDecl *to = nullptr;
  clang::SourceRange range;
};

/// What a function's text holds, whether or not it can run.
struct Summary {
  const Body *body = nullptr;
  std::vector<Use> uses;
  std::vector<SharedRead> sharedReads;
  std::vector<Link> links;
  /// A launch whose kernel, or whose instantiation, is not known.
  std::optional<clang::SourceRange> lostLaunch;
};

/// Each function that can be reached from a start, with the link through which it is first found.
using Reachable = llvm::MapVector<const clang::FunctionDecl *, const Link *>;

/// Reads the functions that matter for what they use and call, with no regard to conditions.
class Survey {
public:
  using Test = std::function<bool(const Feature &)>;

  Survey(Scan &scan, Test isSuspect) : scan_(scan), isSuspect_(std::move(isSuspect)) {}

  const Summary &summaryOf(const clang::FunctionDecl *function);
  /// What a declaration outside any function uses, such as a `using namespace`.
  std::vector<Use> usesOf(const clang::Decl *declaration);
  /// Goes on only through the functions that could use a declaration of `relevant`, and launches
  /// no kernel.
  Reachable reachableFrom(const clang::FunctionDecl *start, const DeclarationSet &relevant);
  /// Reads every function of the source that could use a declaration of `relevant`, and
  /// instantiates what those ask for. Returns them, with all kernels that they name.
  std::vector<const clang::FunctionDecl *> explore(const DeclarationSet &relevant);

private:
  Scan &scan_;
  Test isSuspect_;
  std::unordered_map<const clang::FunctionDecl *, Summary> summaries_;
};

/// The intrinsic that a stand-in declaration is marked as, if any.
std::optional<Feature> intrinsicOf(const clang::Decl *declaration);

} // namespace cuarch::cuda
