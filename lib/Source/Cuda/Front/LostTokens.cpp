#include "Source/Cuda/Front/LostTokens.h"

#include <clang/AST/ExprCXX.h>

namespace cuarch::cuda {
namespace {

using namespace clang;

bool isBroken(const Decl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  return declaration->isInvalidDecl() ||
         (variable && variable->getInit() && variable->getInit()->containsErrors());
}

class LostTokenFinder {
public:
  LostTokenFinder(const Outline &outline, const TokenIndex &index, const ASTContext &context)
      : outline_(outline), tokens_(outline.tokens()), index_(index), context_(context) {}

  void read(const Stmt *statement) {
    if (!statement)
      return;
    if (const auto *block = dyn_cast<CompoundStmt>(statement))
      return readBlock(*block);
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement))
      return readLambda(*lambda);
    if (isUnchecked(*statement))
      if (std::optional<size_t> begin = index_.find(statement->getBeginLoc()))
        lose(*begin, endOf(*statement, *begin));

    const Stmt *discarded = nullptr;
    if (const auto *choice = dyn_cast<IfStmt>(statement);
        choice && choice->getCond() && !choice->getCond()->containsErrors())
      if (std::optional<const Stmt *> kept = choice->getNondiscardedCase(context_))
        discarded = *kept == choice->getThen() ? choice->getElse() : choice->getThen();
    for (const Stmt *child : statement->children())
      if (child != discarded)
        read(child);
  }

  std::vector<size_t> lost() const { return {lost_.begin(), lost_.end()}; }

private:
  bool isUnchecked(const Stmt &statement) const {
    if (const auto *expression = dyn_cast<Expr>(&statement))
      return expression->containsErrors();
    if (const auto *declarations = dyn_cast<DeclStmt>(&statement))
      return llvm::any_of(declarations->decls(), isBroken);
    // An empty statement takes the place of one that was dropped.
    std::optional<size_t> at =
        isa<NullStmt>(statement) ? index_.find(statement.getBeginLoc()) : std::nullopt;
    return at && tokens_[*at].isNot(tok::semi);
  }

  /// A lambda's body is read as a function of its own, though a generic one only if it is called.
  void readLambda(const LambdaExpr &lambda) {
    std::optional<size_t> begin = index_.find(lambda.getBody()->getBeginLoc());
    if (begin && !lambda.isGenericLambda() && !lambda.getCallOperator()->isInvalidDecl())
      lost_.erase(lost_.lower_bound(*begin), lost_.lower_bound(outline_.closing(*begin)));
  }

  void readBlock(const CompoundStmt &block) {
    std::optional<size_t> open = index_.find(block.getLBracLoc());
    if (!open || tokens_[*open].isNot(tok::l_brace))
      return;
    size_t next = *open + 1;
    for (const Stmt *statement : block.body()) {
      size_t begin = index_.find(statement->getBeginLoc()).value_or(next);
      loseStatements(next, begin);
      next = std::max(next, endOf(*statement, begin) + 1);
      read(statement);
    }
    loseStatements(next, outline_.closing(*open));
  }

  /// The last token of the statement, or of the one that the expression is part of.
  size_t endOf(const Stmt &statement, size_t begin) const {
    size_t at = std::max(index_.find(statement.getEndLoc()).value_or(begin), begin);
    if (tokens_[at].is(tok::r_brace))
      return at;
    for (; !tokens_[at].isOneOf(tok::semi, tok::eof); ++at) {
      if (tokens_[at].isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
        at = std::min(outline_.closing(at), tokens_.size() - 2);
      if (tokens_[at + 1].isOneOf(tok::r_paren, tok::r_brace) && isa<Expr>(statement))
        break;
    }
    return at;
  }

  /// What follows the last whole statement is the next one's attributes.
  void loseStatements(size_t begin, size_t end) {
    while (end > begin && !tokens_[end - 1].isOneOf(tok::semi, tok::r_brace))
      --end;
    if (end > begin)
      lose(begin, end - 1);
  }

  void lose(size_t first, size_t last) {
    for (size_t at = first; at <= last; ++at)
      if (outline_.nameAt(at) || tokens_[at].is(tok::kw_asm))
        lost_.insert(at);
  }

  const Outline &outline_;
  const std::vector<Token> &tokens_;
  const TokenIndex &index_;
  const ASTContext &context_;
  std::set<size_t> lost_;
};

} // namespace

TokenIndex::TokenIndex(const Outline &outline, const Declaration &declaration) {
  for (size_t at = declaration.begin; at < declaration.end; ++at)
    tokens_[outline.tokens()[at].getLocation()] = at;
}

std::optional<size_t> TokenIndex::find(SourceLocation location) const {
  auto found = tokens_.find(location);
  return found == tokens_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<size_t> findLostTokens(const Stmt &body, const Outline &outline,
                                   const TokenIndex &index, const ASTContext &context) {
  LostTokenFinder finder(outline, index, context);
  finder.read(&body);
  return finder.lost();
}

} // namespace cuarch::cuda
