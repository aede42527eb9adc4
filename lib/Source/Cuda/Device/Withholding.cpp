#include "Source/Cuda/Device/Withholding.h"

#include "Source/Cuda/Device/Interpreter.h"

#include <clang/Basic/OperatorPrecedence.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

class WithholdingFinder {
public:
  explicit WithholdingFinder(Scan &scan)
      : scan_(scan), outline_(scan.outline()), tokens_(outline_.tokens()), found_(outline_) {
    for (StringRef trap : trapNames)
      addRefusal(scan.source().name(trap));
    addRefusal(scan.source().name("printf"));
    for (const Declaration &function : outline_.declarations())
      if (function.hasBody() && !function.isStandIn && isInert(function))
        inertFunctions_.insert(outline_.nameAt(function.nameToken));
  }

  DeclarationSet find() {
    const Directives &directives = scan_.source().directives();
    for (const Branch &branch : directives.branches())
      if (branch.restsOnArch && (branch.taken || !hasTakenArm(branch)))
        readArm(branch);
    for (const ArchExpansion &expansion : directives.archExpansions())
      if (!isInDefiningArm(expansion))
        found_.add(outline_.declarationAt(expansion.token));
    return scan_.graph().usersOf(std::move(found_));
  }

private:
  void addRefusal(Name name) {
    refusals_.insert(name);
    for (const Declaration *caller : scan_.graph().mentioning(name).members())
      if (caller->hasBody())
        refusals_.insert(outline_.nameAt(caller->nameToken));
  }

  bool isInert(const Declaration &function) const {
    return llvm::none_of(llvm::seq(function.body, function.end), [&](size_t at) {
      return tokens_[at].is(tok::kw_asm) ||
             getBinOpPrecedence(tokens_[at].getKind(), true, true) == prec::Assignment ||
             (tokens_[at].is(tok::l_paren) &&
              tokens_[at - 1].isOneOf(tok::identifier, tok::greater)) ||
             tokens_[at].is(tok::kw_return);
    });
  }

  static bool spellsTrap(const Token &token) {
    return token.is(tok::string_literal) && token.getLiteralData() &&
           llvm::any_of(trapNames, [&](StringRef trap) {
             return StringRef(token.getLiteralData(), token.getLength()).contains(trap);
           });
  }

  /// There it is judged with the rest of the arm.
  static bool isInDefiningArm(const ArchExpansion &expansion) {
    const Branch *arm = expansion.origin;
    return arm && arm->firstToken <= expansion.token && expansion.token < arm->endToken;
  }

  static bool hasTakenArm(const Branch &branch) {
    for (const Branch *arm = &branch.first(); arm; arm = arm->next)
      if (arm->taken && arm->restsOnArch)
        return true;
    return false;
  }

  void readArm(const Branch &arm) {
    const Declaration *holder = outline_.declarationAround(arm.firstToken);
    if (holder && !(isPlainFunction(*holder) && arm.firstToken > holder->body &&
                    isBusy(arm.firstToken, arm.endToken)))
      found_.add(holder);
    for (const Declaration &inside : outline_.declarationsIn(arm.firstToken, arm.endToken))
      if (!isPlainFunction(inside) || !isBusy(inside.body, inside.end))
        found_.add(&inside);
  }

  static bool isPlainFunction(const Declaration &declaration) {
    return declaration.hasBody() && !declaration.isKernel && !declaration.isConstexpr;
  }

  /// Whether the tokens pass a variable to a function or an instruction, and neither refuse nor
  /// settle a constant.
  bool isBusy(size_t begin, size_t end) const {
    bool works = false;
    for (size_t at = begin; at < end; ++at) {
      const Token &token = tokens_[at];
      Name name = outline_.nameAt(at);
      if ((name && refusals_.contains(name) && tokens_[at + 1].isOneOf(tok::l_paren, tok::less)) ||
          spellsTrap(token) ||
          token.isOneOf(tok::kw_constexpr, tok::kw_using, tok::kw_typedef, tok::kw_goto,
                        tok::kw_true, tok::kw_false) ||
          (token.is(tok::kw_return) && !holdsName(at, endOfStatement(at))))
        return false;
      if (token.is(tok::kw_asm) ? holdsName(at, endOfStatement(at)) : isCallAt(at))
        works = true;
    }
    return works;
  }

  bool isCallAt(size_t at) const {
    Name name = outline_.nameAt(at);
    if (!name || inertFunctions_.contains(name) || isNoWork(name->getName()))
      return false;
    size_t paren = at + 1;
    if (tokens_[paren].is(tok::less))
      paren = outline_.closingAngle(paren).value_or(at) + 1;
    // `Functor<T>()(x)`.
    if (tokens_[paren].is(tok::l_paren) && outline_.closing(paren) == paren + 1)
      paren = std::min(paren + 2, tokens_.size() - 1);
    return tokens_[paren].is(tok::l_paren) && holdsName(paren, outline_.closing(paren));
  }

  size_t endOfStatement(size_t at) const {
    while (!tokens_[at].isOneOf(tok::semi, tok::eof))
      ++at;
    return at;
  }

  bool holdsName(size_t begin, size_t end) const {
    return llvm::any_of(llvm::seq(begin, end), [&](size_t at) { return outline_.nameAt(at); });
  }

  Scan &scan_;
  const Outline &outline_;
  const std::vector<Token> &tokens_;
  /// The traps, printf, and the functions that call them.
  NameSet refusals_;
  NameSet inertFunctions_;
  DeclarationSet found_;
};

} // namespace

DeclarationSet findWithholding(Scan &scan) { return WithholdingFinder(scan).find(); }

} // namespace cuarch::cuda
