#include "Source/Cuda/Front/Repair.h"

#include <clang/Basic/DiagnosticSema.h>

namespace cuarch::cuda {
namespace {

using namespace clang;

/// Tokens `begin` to `end` give way to the placeholder.
struct Cut {
  enum class Kind { Expression, LoopHead, Launch };
  size_t begin = 0;
  size_t end = 0;
  Kind kind = Kind::Expression;
};

class FaultFinder {
public:
  explicit FaultFinder(const Tokens &body) : tokens_(body), closing_(body.size(), body.size()) {
    std::vector<size_t> open;
    for (size_t at = 0; at < body.size(); ++at) {
      if (opens(at)) {
        open.push_back(at);
      } else if (body[at].isOneOf(tok::r_paren, tok::r_square, tok::r_brace) && !open.empty()) {
        closing_[open.back()] = at;
        open.pop_back();
      }
      positions_.try_emplace(body[at].getLocation(), at);
    }
  }

  /// The innermost place of the diagnostic that lies in this body.
  std::optional<size_t> tokenOf(const ClangDiagnostic &diagnostic) const {
    if (auto found = positions_.find(diagnostic.location); found != positions_.end())
      return found->second;
    for (SourceLocation location : llvm::reverse(diagnostic.trail))
      if (auto found = positions_.find(location); found != positions_.end())
        return found->second;
    return std::nullopt;
  }

  std::optional<Cut> cutAround(size_t fault) const {
    for (size_t brace = fault; brace-- > 0;)
      if (opensBlock(brace) && closing_[brace] > fault && closing_[brace] < tokens_.size())
        return cutInBlock(brace, fault);
    return std::nullopt;
  }

private:
  bool opens(size_t at) const {
    return tokens_[at].isOneOf(tok::l_paren, tok::l_square, tok::l_brace);
  }

  bool isNamed(size_t at, StringRef name) const {
    return tokens_[at].is(tok::identifier) && tokens_[at].getIdentifierInfo()->getName() == name;
  }

  bool opensBlock(size_t at) const {
    if (tokens_[at].isNot(tok::l_brace))
      return false;
    if (at == 0 || tokens_[at - 1].isOneOf(tok::r_paren, tok::semi, tok::r_brace, tok::kw_else,
                                           tok::kw_do, tok::kw_try, tok::colon, tok::kw_mutable))
      return true;
    // `[&] {` begins a lambda, and `x[2] {` an array.
    if (tokens_[at - 1].is(tok::r_square))
      return at > 1 && tokens_[at - 2].isOneOf(tok::amp, tok::equal, tok::l_square);
    return tokens_[at - 1].is(tok::l_brace) && opensBlock(at - 1);
  }

  size_t skipTo(tok::TokenKind kind, size_t at, size_t end) const {
    while (at < end && tokens_[at].isNot(kind))
      at = (opens(at) ? closing_[at] : at) + 1;
    return std::min(at, end);
  }

  std::optional<Cut> cutInBlock(size_t brace, size_t fault) const {
    size_t end = closing_[brace];
    for (size_t at = brace + 1; at <= fault;) {
      const Token &token = tokens_[at];
      if (token.isOneOf(tok::kw_if, tok::kw_while, tok::kw_switch, tok::kw_for, tok::kw_catch)) {
        size_t paren = skipTo(tok::l_paren, at, end);
        if (paren < end && fault <= closing_[paren])
          return Cut{paren + 1, closing_[paren],
                     token.is(tok::kw_for) ? Cut::Kind::LoopHead : Cut::Kind::Expression};
        at = closing_[paren] + 1;
      } else if (token.isOneOf(tok::kw_else, tok::kw_do, tok::kw_try, tok::semi)) {
        ++at;
      } else if (token.isOneOf(tok::kw_case, tok::kw_default)) {
        at = skipTo(tok::colon, at, end) + 1;
      } else if (token.is(tok::l_brace)) {
        at = closing_[at] + 1;
      } else {
        size_t semi = skipTo(tok::semi, at, end);
        if (fault <= semi)
          return cutInStatement(at + token.is(tok::kw_return), semi, fault);
        at = semi + 1;
      }
    }
    return std::nullopt;
  }

  Cut cutInStatement(size_t begin, size_t end, size_t fault) const {
    for (size_t launch = begin + 2; launch + 1 < end; ++launch) {
      if (!isNamed(launch, launchName) || fault > closing_[launch + 1])
        continue;
      size_t paren = launch + 1;
      if (fault < launch - 1)
        paren = std::find(closing_.begin(), closing_.end(), launch - 2) - closing_.begin();
      if (paren < end && closing_[paren] < end && !isNamed(paren + 1, lostName))
        return {paren + 1, closing_[paren], Cut::Kind::Launch};
    }
    return {begin, end};
  }

  const Tokens &tokens_;
  std::vector<size_t> closing_;
  llvm::DenseMap<SourceLocation, size_t> positions_;
};

Tokens placeholderFor(const Cut &cut, SourceLocation location, const Dialect &dialect) {
  Token lost = dialect.identifier(lostName, location);
  if (cut.kind != Cut::Kind::LoopHead)
    return {lost};
  Token semi = Dialect::punctuation(tok::semi, location);
  return {semi, lost, semi};
}

/// Writes each `object.member` of an `if constexpr` as a member of the object's type.
bool qualifyMembers(Tokens &body, SourceLocation condition, const Dialect &dialect) {
  size_t at =
      llvm::find_if(body, [&](const Token &one) { return one.getLocation() == condition; }) -
      body.begin();
  while (at > 0 && at < body.size() && !body[at].isOneOf(tok::kw_if, tok::semi))
    --at;
  if (at + 2 >= body.size() || body[at].isNot(tok::kw_if) || body[at + 1].isNot(tok::kw_constexpr))
    return false;
  bool changed = false;
  at += 3;
  for (int depth = 1; depth > 0 && at + 2 < body.size(); ++at) {
    depth += body[at].is(tok::l_paren) - body[at].is(tok::r_paren);
    if (body[at].isNot(tok::identifier) || body[at + 1].isNot(tok::period) ||
        body[at - 1].isOneOf(tok::period, tok::arrow, tok::coloncolon))
      continue;
    SourceLocation place = body[at].getLocation();
    auto mark = [&](tok::TokenKind kind) { return Dialect::punctuation(kind, place); };
    body[at + 1].setKind(tok::coloncolon);
    body.insert(body.begin() + at + 1, {mark(tok::r_paren), mark(tok::greater)});
    body.insert(body.begin() + at, {dialect.identifier(bareTypeName, place), mark(tok::less),
                                    dialect.identifier("decltype", place), mark(tok::l_paren)});
    changed = true;
  }
  return changed;
}

/// Puts `typename` before the qualified name that holds the place.
bool supplyTypename(Tokens &body, SourceLocation place, const Dialect &dialect) {
  auto at = llvm::find_if(body, [&](const Token &one) { return one.getLocation() == place; });
  if (at == body.end())
    return false;
  at -= at != body.begin() && at[-1].is(tok::kw_template);
  while (at - body.begin() > 2 && at[-1].is(tok::coloncolon) && at[-2].is(tok::identifier))
    at -= 2;
  // The name may begin with `decltype(...)`.
  if (at - body.begin() > 2 && at[-1].is(tok::coloncolon) && at[-2].is(tok::r_paren)) {
    at -= 2;
    for (int depth = 1; depth > 0 && at - body.begin() > 1;) {
      --at;
      depth += at->is(tok::r_paren) - at->is(tok::l_paren);
    }
    if ((--at)->isNot(tok::kw_decltype))
      return false;
  }
  if (at == body.begin() || at[-1].isOneOf(tok::kw_typename, tok::coloncolon))
    return false;
  body.insert(at, dialect.identifier("typename", at->getLocation()));
  return true;
}

/// Writes the parentheses around the place as braces, which may leave out an array's own.
bool useBraces(Tokens &body, SourceLocation place) {
  auto open = llvm::find_if(body, [&](const Token &one) { return one.getLocation() == place; });
  if (open == body.end())
    return false;
  for (int depth = 0; depth >= 0 && open != body.begin();) {
    --open;
    depth += open->is(tok::r_paren) - open->is(tok::l_paren);
  }
  if (open == body.begin() || open[-1].isNot(tok::greater))
    return false;
  auto close = open;
  for (int depth = 1; depth > 0 && ++close != body.end();)
    depth += close->is(tok::l_paren) - close->is(tok::r_paren);
  if (close == body.end())
    return false;
  open->setKind(tok::l_brace);
  close->setKind(tok::r_brace);
  return true;
}

} // namespace

bool relaxToNvcc(Tokens &body, ArrayRef<ClangDiagnostic> diagnostics, const Dialect &dialect) {
  bool changed = false;
  for (const ClangDiagnostic &diagnostic : diagnostics) {
    if (diagnostic.id == diag::err_constexpr_if_condition_expression_is_not_constant)
      changed |= qualifyMembers(body, diagnostic.location, dialect);
    if (diagnostic.id == diag::err_typename_missing ||
        diagnostic.id == diag::err_typename_missing_template ||
        diagnostic.id == diag::err_template_kw_refers_to_type_template)
      changed |= supplyTypename(body, diagnostic.location, dialect);
    if (diagnostic.id == diag::err_array_init_not_init_list)
      changed |= useBraces(body, diagnostic.location);
    if (diagnostic.id != diag::err_constexpr_var_requires_const_init)
      continue;
    auto token = llvm::find_if(llvm::reverse(body), [&](const Token &one) {
      return one.getLocation() == diagnostic.location;
    });
    token = std::find_if(token, body.rend(), [](const Token &one) {
      return one.isOneOf(tok::kw_constexpr, tok::semi, tok::l_brace);
    });
    if (token != body.rend() && token->is(tok::kw_constexpr)) {
      *token = dialect.identifier("const", token->getLocation());
      changed = true;
    }
  }
  return changed;
}

bool removeFaults(Tokens &body, ArrayRef<ClangDiagnostic> diagnostics, const Dialect &dialect,
                  bool launchesOnly) {
  FaultFinder finder(body);
  std::vector<Cut> cuts;
  for (const ClangDiagnostic &diagnostic : diagnostics)
    if (std::optional<size_t> fault = finder.tokenOf(diagnostic))
      if (std::optional<Cut> cut = finder.cutAround(*fault))
        if (cut->end < body.size() && (!launchesOnly || cut->kind == Cut::Kind::Launch))
          cuts.push_back(*cut);
  llvm::sort(cuts, [](const Cut &one, const Cut &other) {
    return std::tie(one.begin, other.end) < std::tie(other.begin, one.end);
  });

  Tokens repaired;
  size_t next = 0;
  for (const Cut &cut : cuts) {
    if (cut.begin < next)
      continue;
    repaired.insert(repaired.end(), body.begin() + next, body.begin() + cut.begin);
    llvm::append_range(repaired, placeholderFor(cut, body[cut.begin].getLocation(), dialect));
    next = cut.end;
  }
  repaired.insert(repaired.end(), body.begin() + next, body.end());
  bool changed = !llvm::equal(repaired, body, [](const Token &one, const Token &other) {
    return one.getKind() == other.getKind() && one.getLength() == other.getLength();
  });
  body = std::move(repaired);
  return changed;
}

} // namespace cuarch::cuda
