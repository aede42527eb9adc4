#pragma once

#include "Source/Cuda/Front/Outline.h"

namespace clang {
class ASTContext;
class Stmt;
} // namespace clang

namespace cuarch::cuda {

/// The tokens of one declaration, by their places.
class TokenIndex {
public:
  TokenIndex(const Outline &outline, const Declaration &declaration);

  std::optional<size_t> find(clang::SourceLocation location) const;

private:
  llvm::DenseMap<clang::SourceLocation, size_t> tokens_;
};

/// The identifiers of a function's body that stand in statements which Clang dropped or could not
/// check. It does so without a word wherever an invalid declaration is used.
std::vector<size_t> findLostTokens(const clang::Stmt &body, const Outline &outline,
                                   const TokenIndex &index, const clang::ASTContext &context);

} // namespace cuarch::cuda
