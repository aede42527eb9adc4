#include "Source/Cuda/Front/Packing.h"

#include <clang/Lex/Preprocessor.h>
#include <llvm/Support/MathExtras.h>

namespace cuarch::cuda {

using namespace clang;

void Packing::HandlePragma(Preprocessor &preprocessor, PragmaIntroducer, Token &token) {
  const unsigned before = at(tokens_.size());
  // `pack()` goes back to the default.
  unsigned bytes = 0;
  for (preprocessor.Lex(token); token.isNot(tok::eod); preprocessor.Lex(token)) {
    const std::string word = preprocessor.getSpelling(token);
    if (word == "push") {
      pushed_.push_back(bytes = before);
    } else if (word == "pop" && !pushed_.empty()) {
      bytes = pushed_.back();
      pushed_.pop_back();
    } else if (unsigned number = 0; !StringRef(word).getAsInteger(0, number)) {
      bytes = llvm::isPowerOf2_32(number) && number <= 16 ? number : before;
    }
  }
  changes_[tokens_.size()] = bytes;
}

unsigned Packing::at(size_t token) const {
  const auto next = changes_.upper_bound(token);
  return next == changes_.begin() ? 0 : std::prev(next)->second;
}

} // namespace cuarch::cuda
