#pragma once

#include "Source/Cuda/Front/Outline.h"

#include <llvm/ADT/BitVector.h>

namespace cuarch::cuda {

using Tokens = std::vector<clang::Token>;

/// The names that rules/headers/dialect.h declares.
inline constexpr llvm::StringLiteral launchName = "__cuarch_launch";
inline constexpr llvm::StringLiteral asmName = "__cuarch_asm";
inline constexpr llvm::StringLiteral volatileAsmName = "__cuarch_volatile_asm";
inline constexpr llvm::StringLiteral bareTypeName = "__cuarch_bare";
inline constexpr llvm::StringLiteral lostName = "__cuarch_lost";

/// Translates what nvcc takes into standard C++, token for token. Launches and `asm` statements
/// become calls, and a missing `template` keyword is supplied. Every token keeps its place.
class Dialect {
public:
  Dialect(const Preprocessed &source, const Outline &outline);

  /// The `kept` declarations, with an empty body for each function that can be given its own later.
  Tokens declarations(const llvm::BitVector &kept) const;
  Tokens bodyOf(const Declaration &function) const;
  /// Whether a "<<<" begins at the token.
  bool startsLaunch(size_t token) const;

  clang::Token identifier(llvm::StringRef name, clang::SourceLocation location) const;
  static clang::Token punctuation(clang::tok::TokenKind kind, clang::SourceLocation location);

private:
  void translate(size_t begin, size_t end, bool inBody, Tokens &out) const;
  /// These two return the last token that they read, or null where the syntax is something else.
  std::optional<size_t> translateLaunch(size_t at, size_t end, Tokens &out) const;
  std::optional<size_t> translateAsm(size_t at, size_t end, Tokens &out) const;
  bool lacksTemplateKeyword(size_t name, bool inBody) const;

  const Preprocessed &source_;
  const Outline &outline_;
  const Tokens &tokens_;
  NameSet keywords_;
};

} // namespace cuarch::cuda
