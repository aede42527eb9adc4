#include "Source/Cuda/Host/Reach/DecidedNames.h"

#include "Model/Libraries.h"
#include "Source/Cuda/Host/Reach/DeviceQueries.h"

namespace cuarch::host {

using namespace clang;
using cuda::Declaration;
using cuda::Name;
using cuda::NameSet;

namespace {

/// Reads one function, a statement at a time.
class DecisionReader {
public:
  DecisionReader(const cuda::Outline &outline, const NameSet &deciding, const Declaration &function)
      : outline_(outline), tokens_(outline.tokens()), deciding_(deciding) {
    size_t at = function.body;
    // A constructor's initialisers.
    while (at + 2 < function.end && tokens_[at].isOneOf(tok::colon, tok::comma) &&
           tokens_[at + 2].isOneOf(tok::l_paren, tok::l_brace)) {
      const size_t close = outline.closing(at + 2);
      if (asks(at + 2, close))
        stored.insert(outline.nameAt(at + 1));
      at = close + 1;
    }
    for (size_t begin = at; at < function.end; ++at) {
      if (tokens_[at].isOneOf(tok::kw_if, tok::kw_switch) && tokens_[at + 1].is(tok::l_paren) &&
          asks(at + 1, outline.closing(at + 1)))
        testedUntil_ = std::max(testedUntil_, outline.endOfStatement(at) + 1);
      if (tokens_[at].isOneOf(tok::semi, tok::l_brace, tok::r_brace))
        readStatement(std::exchange(begin, at + 1), at);
    }
    stored.erase(nullptr);
  }

  NameSet stored;
  bool decides = false;

private:
  bool asks(size_t begin, size_t end) const {
    return llvm::any_of(llvm::seq(begin, std::max(begin, end)), [&](size_t at) {
      const Name name = outline_.nameAt(at);
      return name &&
             (deciding_.contains(name) || stored.contains(name) || deviceQuery(name->getName()));
    });
  }

  void readStatement(size_t begin, size_t end) {
    const bool isTested = begin < testedUntil_;
    if (!isTested && !asks(begin, end))
      return;
    for (size_t at = begin; at < end; ++at) {
      const Name name = outline_.nameAt(at);
      // A query may answer through a pointer.
      if (name && (tokens_[at + 1].isOneOf(tok::equal, tok::pipeequal, tok::ampequal) ||
                   (!isTested && tokens_[at - 1].is(tok::amp) &&
                    tokens_[at - 2].isOneOf(tok::l_paren, tok::comma))))
        stored.insert(name);
      decides |= (tokens_[at].is(tok::kw_return) && tokens_[at + 1].isNot(tok::semi)) ||
                 (at == begin && deciding_.contains(name) && tokens_[at + 1].is(tok::l_paren)) ||
                 (isTested && (tokens_[at].is(tok::kw_throw) ||
                               (name && Libraries::builtin().matches("stops", name->getName()))));
    }
  }

  const cuda::Outline &outline_;
  const std::vector<Token> &tokens_;
  const NameSet &deciding_;
  size_t testedUntil_ = 0;
};

} // namespace

DecidedNames::DecidedNames(const cuda::Outline &outline, const cuda::DeclarationSet &deviceAware) {
  NameSet deciding;
  for (bool grew = true; std::exchange(grew, false);)
    for (const Declaration *function : deviceAware.members()) {
      if (function->isStandIn || !function->isHostFunction())
        continue;
      const DecisionReader read(outline, deciding, *function);
      for (Name name : read.stored)
        stored.insert(name->getName().str());
      if (const Name name = outline.nameAt(function->nameToken); name && read.decides)
        grew |= deciding.insert(name).second;
    }
  for (Name name : deciding)
    functions.insert(name->getName().str());
}

} // namespace cuarch::host
