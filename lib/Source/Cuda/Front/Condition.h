#pragma once

#include <clang/Lex/Preprocessor.h>

#include <map>
#include <optional>

namespace cuarch::cuda {

/// The macros that nvcc defines for one pass.
using MacroValues = std::map<std::string, std::string, std::less<>>;

using Name = const clang::IdentifierInfo *;
using NameSet = llvm::DenseSet<Name>;

/// The condition of an `#if`, with every macro expanded but those that vary from pass to pass. It
/// tells what another pass would decide, without running that pass.
class Condition {
public:
  enum class Form { Expression, Defined, NotDefined };

  /// An identifier that was met while expanding.
  struct Mention {
    Name name = nullptr;
    bool isDefined = false;
    /// Its value was asked for, and not only whether it is defined.
    bool asValue = false;
  };

  /// A macro that varies, compared with a constant.
  struct Threshold {
    Name macro = nullptr;
    int64_t value = 0;
    /// The macro is a major version, in `major * 1000 + minor * 10`.
    bool isOnThousands = false;
  };

  Condition() = default;
  /// Reads the directive whose keyword is at `keyword`, with the macros as they are now.
  Condition(const clang::Preprocessor &preprocessor, clang::SourceLocation keyword, Form form,
            const NameSet &varying);

  const std::vector<Mention> &mentions() const { return mentions_; }
  bool varies() const { return !nodes_.empty(); }
  /// For a condition that varies. Null where that cannot be told.
  std::optional<bool> holds(const MacroValues &macros) const;
  std::vector<Threshold> thresholds() const;
  /// The end of the directive's last token.
  clang::SourceLocation end() const { return end_; }

  struct Node {
    enum class Kind { Opaque, Number, Value, Defined, Unary, Binary, Choice };
    Kind kind = Kind::Opaque;
    clang::tok::TokenKind op = clang::tok::unknown;
    int64_t number = 0;
    Name macro = nullptr;
    std::array<size_t, 3> operands{};
  };

private:
  std::optional<int64_t> valueOf(size_t node, const MacroValues &macros) const;

  std::vector<Mention> mentions_;
  /// Operands come before their operator, so the root is last.
  std::vector<Node> nodes_;
  clang::SourceLocation end_;
};

/// The value of a C++ integer literal.
std::optional<int64_t> integerLiteral(llvm::StringRef spelling);

/// Reads the tokens of a file from a place on, with no preprocessing.
clang::Lexer rawLexerAt(const clang::Preprocessor &preprocessor, clang::SourceLocation location);

} // namespace cuarch::cuda
