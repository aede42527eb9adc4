#pragma once

#include <clang/Lex/Pragma.h>
#include <clang/Lex/Token.h>

#include <map>
#include <vector>

namespace cuarch::cuda {

/// Follows `#pragma pack` while a pass is preprocessed. Clang's own handler belongs to its parser,
/// which only sees the tokens afterwards.
class Packing : public clang::PragmaHandler {
public:
  explicit Packing(const std::vector<clang::Token> &tokens)
      : PragmaHandler("pack"), tokens_(tokens) {}

  void HandlePragma(clang::Preprocessor &preprocessor, clang::PragmaIntroducer,
                    clang::Token &token) override;
  bool isUsed() const { return !changes_.empty(); }
  /// The largest alignment of a field that is declared at a token, in bytes. 0 where any will do.
  unsigned at(size_t token) const;

private:
  const std::vector<clang::Token> &tokens_;
  /// By the first token that it holds for.
  std::map<size_t, unsigned> changes_;
  std::vector<unsigned> pushed_;
};

} // namespace cuarch::cuda
