#include "Source/Cuda/Filter/Messages.h"

namespace cuarch::cuda {
namespace {

using namespace clang;

/// For the name of each function that a compiler could run or inline into a kernel, whether it does
/// no more with its arguments than print them: printf, and those that go straight to a trap.
llvm::DenseMap<Name, bool> findReporters(const Preprocessed &source, const Outline &outline) {
  Name trap = source.name("__trap");
  llvm::DenseMap<Name, bool> isReporter{{source.name("printf"), true}};
  for (const Declaration &function : outline.declarations()) {
    if (!function.hasBody() || function.isStandIn || function.isHostFunction())
      continue;
    bool traps = false;
    size_t at = function.body;
    for (; at < function.end &&
           !outline.tokens()[at].isOneOf(tok::kw_if, tok::question, tok::kw_switch, tok::kw_while,
                                         tok::kw_for, tok::ampamp);
         ++at)
      traps |= outline.nameAt(at) == trap;
    isReporter.try_emplace(outline.nameAt(function.nameToken), true).first->second &=
        traps && at == function.end && !function.isConstexpr;
  }
  return isReporter;
}

bool isWholeArgument(const std::vector<Token> &tokens, size_t at) {
  return tokens[at].isOneOf(tok::numeric_constant, tok::string_literal) &&
         tokens[at - 1].isOneOf(tok::comma, tok::l_paren) &&
         tokens[at + 1].isOneOf(tok::comma, tok::r_paren);
}

/// The parenthesis that opens the list in which a token stands, if its statement has one.
std::optional<size_t> openingBefore(const std::vector<Token> &tokens, size_t at) {
  for (int depth = 0; at > 1 && tokens[at].isNot(tok::semi); --at) {
    if (tokens[at].is(tok::l_paren) && depth-- == 0)
      return at;
    depth += tokens[at].is(tok::r_paren);
  }
  return std::nullopt;
}

/// Where the macro that gave a token is written, through any arguments that it was passed as.
SourceLocation macroOf(const Token &token, const SourceManager &sources) {
  SourceLocation location = token.getLocation();
  while (sources.isMacroArgExpansion(location))
    location = sources.getImmediateSpellingLoc(location);
  return location.isMacroID() ? sources.getImmediateExpansionRange(location).getBegin()
                              : SourceLocation();
}

} // namespace

MessageNumbers::MessageNumbers(const Preprocessed &source, const Outline &outline) {
  const std::vector<Token> &all = outline.tokens();
  const llvm::DenseMap<Name, bool> isReporter = findReporters(source, outline);
  for (const ArchExpansion &expansion : source.directives().archExpansions()) {
    std::optional<size_t> paren = expansion.origin || expansion.token >= all.size()
                                      ? std::nullopt
                                      : openingBefore(all, expansion.token);
    // The number is one of the arguments, wherever in the call its macro was expanded. Another may
    // be the text of the whole list.
    if (paren && outline.nameAt(*paren - 1) && isReporter.lookup(outline.nameAt(*paren - 1)))
      for (size_t at = *paren + 1; at < outline.closing(*paren); ++at)
        if (isWholeArgument(all, at))
          tokens.insert(at);
    if (expansion.macro->isStr("__CUDA_ARCH__"))
      onlyShowsArch &= tokens.contains(expansion.token) &&
                       macroOf(all[expansion.token], source.sources()) == expansion.location;
  }

  // A use that is not met among the tokens went into a name, a string or a test.
  llvm::DenseMap<SourceLocation, std::optional<bool>> isForMessage;
  for (SourceLocation use : source.directives().lineUses())
    isForMessage.try_emplace(use);
  for (size_t at = 2; !isForMessage.empty() && at + 2 < all.size(); ++at) {
    if (all[at].isNot(tok::numeric_constant) || !all[at].getLocation().isMacroID())
      continue;
    auto use = isForMessage.find(macroOf(all[at], source.sources()));
    if (use == isForMessage.end())
      continue;
    bool isBesideText = isWholeArgument(all, at) && (all[at - 2].is(tok::string_literal) ||
                                                     all[at + 2].is(tok::string_literal));
    std::optional<size_t> paren = isBesideText ? openingBefore(all, at) : std::nullopt;
    Name callee = paren ? outline.nameAt(*paren - 1) : nullptr;
    bool isShown = callee && isReporter.lookup_or(callee, true);
    use->second = use->second.value_or(true) && isShown;
    if (isShown)
      tokens.insert(at);
  }
  for (const auto &[use, isShown] : isForMessage)
    if (!isShown.value_or(false))
      numberedFiles.insert(source.placeOf(source.sources().getExpansionLoc(use), 0).path);
}

} // namespace cuarch::cuda
