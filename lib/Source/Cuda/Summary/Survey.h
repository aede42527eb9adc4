#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Front/ImplicitCalls.h"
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

/// The functions and instructions that end a kernel with an error.
bool isTrap(llvm::StringRef name);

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
  /// The static shared variables that it does more with than assign to.
  std::vector<const clang::VarDecl *> sharedVariables;
  std::vector<Link> links;
  /// It traps, under no condition that is decided as it runs.
  bool traps = false;
  /// The call operators that it gives to a stand-in, and the stand-in.
  std::vector<Link> givenFunctors;
  /// The members that a stand-in it calls could call in turn.
  std::vector<Link> openMembers;
  /// An `asm` statement whose text is no literal.
  std::optional<clang::SourceRange> unreadAsm;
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
  Summary summaryOfDeclaration(const clang::Decl *declaration);
  /// It launches no kernel.
  Reachable reachableFrom(const clang::FunctionDecl *start);
  /// Those of the functions from which one can get to a function for which `test` holds.
  llvm::DenseSet<const clang::FunctionDecl *>
  leadingTo(const Reachable &functions, llvm::function_ref<bool(const Summary &)> test);

private:
  Scan &scan_;
  Test isSuspect_;
  std::unordered_map<const clang::FunctionDecl *, Summary> summaries_;
};

/// The intrinsic that a stand-in declaration is marked as, if any.
std::optional<Feature> intrinsicOf(const clang::Decl *declaration);

} // namespace cuarch::cuda
