#include "Source/Cuda/Front/Outline.h"

#include "Support/Error.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr size_t maxBracketDepth = 2000;
constexpr size_t maxTemplateArgumentTokens = 4000;

bool opens(const Token &token) { return token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace); }

/// A bracket that is never closed runs to the brace that closes its block.
std::vector<uint32_t> matchBrackets(const std::vector<Token> &tokens,
                                    std::optional<size_t> &stray) {
  std::vector<uint32_t> closing(tokens.size(), tokens.size() - 1);
  std::vector<uint32_t> open;
  for (size_t at = 0; at < tokens.size(); ++at) {
    tok::TokenKind kind = tokens[at].getKind();
    if (kind == tok::l_paren || kind == tok::l_square || kind == tok::l_brace) {
      open.push_back(at);
      if (open.size() > maxBracketDepth)
        throw Error("its brackets are nested too deeply");
    } else if (kind == tok::r_brace || kind == tok::r_paren || kind == tok::r_square) {
      auto isInBlock = [&] { return !open.empty() && tokens[open.back()].is(tok::l_brace); };
      for (; kind == tok::r_brace && !open.empty() && !isInBlock(); open.pop_back()) {
        closing[open.back()] = at - 1;
        stray = stray.value_or(open.back());
      }
      if (open.empty() || isInBlock() != (kind == tok::r_brace)) {
        stray = stray.value_or(at);
        continue;
      }
      closing[open.back()] = at;
      open.pop_back();
    }
  }
  if (!open.empty())
    stray = stray.value_or(open.back());
  return closing;
}

} // namespace

class Outline::Reader {
public:
  Reader(Outline &outline, const Preprocessed &source)
      : outline_(outline), source_(source), tokens_(source.tokens()),
        global_(source.name("__global__")), device_(source.name("__device__")) {}

  void readScope(size_t begin, size_t end, Name owner) {
    while (begin < end)
      begin = readDeclaration(begin, end, owner);
  }

private:
  /// What has been seen of a declaration so far.
  struct Head {
    Declaration declaration;
    bool hasParameters = false;
    bool hasInitialiser = false;
    bool isNamespace = false;
    bool isEnum = false;
    bool isOperator = false;
    bool hasBases = false;
    bool isClass = false;
    std::optional<size_t> constructorColon;

    bool isFunction() const { return hasParameters && !hasInitialiser; }
    bool isSettled() const { return hasParameters || hasInitialiser || hasBases || isOperator; }
  };

  size_t readDeclaration(size_t begin, size_t end, Name owner) {
    Head head{.declaration = {.begin = begin,
                              .nameToken = begin,
                              .owner = owner,
                              .space = space_,
                              .isMember = classDepth_ > 0,
                              .isPattern = isInPattern_}};
    for (size_t at = begin; at < end; ++at) {
      const Token &token = tokens_[at];
      if (token.is(tok::semi))
        return finish(head, at + 1, at + 1);
      if (token.is(tok::colon) && at > begin &&
          tokens_[at - 1].isOneOf(tok::kw_public, tok::kw_private, tok::kw_protected))
        return at + 1;
      if (token.is(tok::l_brace))
        if (std::optional<size_t> next = readBraces(head, at))
          return *next;
      at = readToken(head, at);
    }
    return finish(head, end, end);
  }

  /// Returns the last token that it read.
  size_t readToken(Head &head, size_t at) {
    Declaration &declaration = head.declaration;
    switch (tokens_[at].getKind()) {
    case tok::identifier:
      readName(head, at);
      break;
    case tok::less:
      declaration.isPattern |= at > declaration.begin && tokens_[at - 1].is(tok::kw_template) &&
                               tokens_[at + 1].isNot(tok::greater);
      if (!head.hasInitialiser)
        return outline_.closingAngle(at).value_or(at);
      break;
    case tok::l_paren:
      // `void (*name)(int)`.
      if (!head.isSettled() && at + 3 < tokens_.size() &&
          tokens_[at + 1].isOneOf(tok::star, tok::amp))
        for (size_t inner = at + 2; inner < outline_.closing(at); ++inner)
          if (Name name = outline_.nameAt(inner))
            declaration.names.push_back(name);
      head.hasParameters |=
          at > declaration.begin && !head.hasInitialiser &&
          (head.isOperator || tokens_[at - 1].isOneOf(tok::identifier, tok::greater,
                                                      tok::greatergreater, tok::r_paren));
      break;
    case tok::kw_decltype:
      declaration.needsBody |= at + 2 < tokens_.size() && tokens_[at + 2].is(tok::kw_auto);
      // Its parenthesis opens no parameters.
      return tokens_[at + 1].is(tok::l_paren) ? outline_.closing(at + 1) : at;
    case tok::kw_operator:
      head.isOperator = true;
      declaration.nameToken = at;
      return tokens_[at + 1].is(tok::eof) ? at : at + 1 + opens(tokens_[at + 1]);
    case tok::colon:
      if (head.isFunction() && !head.constructorColon)
        head.constructorColon = at;
      head.hasBases |= head.isClass || head.isEnum;
      break;
    case tok::equal:
      head.hasInitialiser = true;
      break;
    default:
      readKeyword(head, tokens_[at].getKind());
    }
    return opens(tokens_[at]) ? outline_.closing(at) : at;
  }

  static void readKeyword(Head &head, tok::TokenKind kind) {
    auto is = [kind](auto... kinds) { return ((kind == kinds) || ...); };
    head.declaration.isTemplate |= is(tok::kw_template);
    head.declaration.isConstexpr |= is(tok::kw_constexpr, tok::kw_consteval);
    head.declaration.needsBody |= is(tok::kw_constexpr, tok::kw_consteval, tok::kw_auto,
                                     tok::kw_try, tok::kw_catch, tok::kw_friend);
    head.declaration.isVirtual |= is(tok::kw_virtual);
    head.isNamespace |= is(tok::kw_namespace);
    head.isEnum |= is(tok::kw_enum);
    head.isClass |= is(tok::kw_class, tok::kw_struct, tok::kw_union) && !head.isEnum;
  }

  void readName(Head &head, size_t at) {
    Name name = outline_.nameAt(at);
    Declaration &declaration = head.declaration;
    declaration.isKernel |= name == global_;
    declaration.isDevice |= name == device_;
    declaration.isVirtual |=
        head.hasParameters && (name->isStr("override") || name->isStr("final"));
    if (head.isNamespace)
      outline_.namespaces_.insert(name);
    if (!head.isSettled() && !name->isStr("final"))
      declaration.nameToken = at;
    // In an initialiser, only a further declarator declares a name. An alias or a template has
    // none.
    const bool mayDeclare =
        !head.hasInitialiser ||
        (!declaration.isTemplate && tokens_[declaration.begin].isNot(tok::kw_using) &&
         tokens_[at - 1].isOneOf(tok::comma, tok::star, tok::amp, tok::kw_const));
    if (mayDeclare && !head.hasParameters &&
        tokens_[at + 1].isOneOf(tok::comma, tok::equal, tok::l_square))
      declaration.names.push_back(name);
  }

  /// Where the braces end the declaration, returns the token after it.
  std::optional<size_t> readBraces(Head &head, size_t at) {
    size_t close = outline_.closing(at);
    const Token &before = tokens_[at > 0 ? at - 1 : at];
    if (head.isNamespace || before.is(tok::string_literal)) {
      Name outer = space_;
      if (head.isNamespace)
        space_ = outline_.nameAt(head.declaration.nameToken);
      readScope(at + 1, close, nullptr);
      space_ = outer;
      return close + 1;
    }
    if (head.isFunction()) {
      if (head.constructorColon && before.isOneOf(tok::identifier, tok::greater))
        return std::nullopt;
      head.declaration.needsBody |= head.constructorColon || tokens_[close].isNot(tok::r_brace);
      return finish(head, head.constructorColon.value_or(at), close + 1);
    }
    if (head.isClass && !head.hasInitialiser) {
      head.declaration.kind = Declaration::Kind::Class;
      Name name = outline_.nameAt(head.declaration.nameToken);
      bool wasInPattern = std::exchange(isInPattern_, head.declaration.isPattern);
      finish(head, at, at);
      ++classDepth_;
      readScope(at + 1, close, name);
      isInPattern_ = wasInPattern;
      --classDepth_;
      return close + 1;
    }
    for (size_t inner = at; head.isEnum && inner < close; ++inner)
      if (outline_.nameAt(inner) && tokens_[inner - 1].isOneOf(tok::l_brace, tok::comma))
        head.declaration.names.push_back(outline_.nameAt(inner));
    return std::nullopt;
  }

  size_t finish(Head &head, size_t body, size_t end) {
    Declaration &declaration = head.declaration;
    declaration.end = std::min(end, tokens_.size() - 1);
    declaration.body = std::min(body, declaration.end);
    if (head.isFunction())
      declaration.kind = Declaration::Kind::Function;
    declaration.isStandIn = source_.isStandIn(tokens_[declaration.nameToken].getLocation());
    addNames(head);
    if (!declaration.isMember && !declaration.isStandIn &&
        tokens_[declaration.begin].isOneOf(tok::kw_using, tok::kw_typedef))
      aliases_[outline_.nameAt(declaration.nameToken)] = typeNamesIn(declaration);
    if (declaration.end > declaration.begin + 1 || declaration.kind == Declaration::Kind::Class)
      outline_.declarations_.push_back(std::move(declaration));
    return end;
  }

  void addNames(Head &head) const {
    Declaration &declaration = head.declaration;
    Name name = outline_.nameAt(declaration.nameToken);
    if (name)
      declaration.names.push_back(name);
    // Operators, virtual functions and a range's ends are used without being named, as are a
    // class's data and types.
    bool isImplicit = head.isOperator || declaration.isVirtual ||
                      (name && (name->isStr("begin") || name->isStr("end")));
    if (declaration.owner && (isImplicit || !head.isFunction()))
      declaration.names.push_back(declaration.owner);
    else if (head.isOperator)
      declaration.names.append(typeNamesIn(declaration));
  }

  /// The names in a declaration's head, and those that the aliases among them stand for.
  SmallVector<Name, 2> typeNamesIn(const Declaration &declaration) const {
    SmallVector<Name, 2> names;
    for (size_t at = declaration.begin; at < declaration.body; ++at)
      if (Name name = outline_.nameAt(at);
          name && !name->hasMacroDefinition() &&
          !(outline_.isNamespace(name) && tokens_[at + 1].is(tok::coloncolon))) {
        names.push_back(name);
        names.append(aliases_.lookup(name));
      }
    llvm::sort(names);
    names.erase(llvm::unique(names), names.end());
    return names;
  }

  Outline &outline_;
  const Preprocessed &source_;
  const std::vector<Token> &tokens_;
  Name global_;
  Name device_;
  llvm::DenseMap<Name, SmallVector<Name, 2>> aliases_;
  Name space_ = nullptr;
  int classDepth_ = 0;
  bool isInPattern_ = false;
};

Outline::Outline(const Preprocessed &source)
    : tokens_(source.tokens()), closing_(matchBrackets(tokens_, strayBracket_)) {
  Reader(*this, source).readScope(0, tokens_.size() - 1, nullptr);
}

const Declaration *Outline::declarationAt(size_t token) const {
  auto found = llvm::partition_point(
      declarations_, [&](const Declaration &declaration) { return declaration.end <= token; });
  return found != declarations_.end() && found->begin <= token ? &*found : nullptr;
}

const Declaration *Outline::declarationAround(size_t token) const {
  const Declaration *declaration = declarationAt(token);
  return declaration && declaration->begin < token ? declaration : nullptr;
}

ArrayRef<Declaration> Outline::declarationsIn(size_t begin, size_t end) const {
  auto countBefore = [&](size_t token) -> size_t {
    return llvm::partition_point(declarations_,
                                 [&](const Declaration &one) { return one.begin < token; }) -
           declarations_.begin();
  };
  return ArrayRef(declarations_).take_front(countBefore(end)).drop_front(countBefore(begin));
}

size_t Outline::endOfStatement(size_t token) const {
  size_t last = tokens_.size() - 1;
  for (size_t at = token; at < last; ++at) {
    bool ends = tokens_[at].isOneOf(tok::semi, tok::l_brace);
    if (opens(tokens_[at]))
      at = closing(at);
    if (ends && (at == last || tokens_[at + 1].isNot(tok::kw_else)))
      return at;
  }
  return last;
}

std::optional<size_t> Outline::closingAngle(size_t token) const {
  int depth = 1;
  size_t end = std::min(tokens_.size(), token + maxTemplateArgumentTokens);
  for (size_t at = token + 1; at < end; ++at) {
    const Token &inner = tokens_[at];
    if (opens(inner))
      at = closing(at);
    else if (inner.isOneOf(tok::semi, tok::r_paren, tok::r_square, tok::r_brace))
      break;
    else if (inner.is(tok::less) &&
             tokens_[at - 1].isOneOf(tok::identifier, tok::kw_template, tok::kw_static_cast))
      ++depth;
    else if (inner.isOneOf(tok::greater, tok::greatergreater))
      depth -= inner.is(tok::greater) ? 1 : 2;
    if (depth <= 0)
      return at;
  }
  return std::nullopt;
}

} // namespace cuarch::cuda
