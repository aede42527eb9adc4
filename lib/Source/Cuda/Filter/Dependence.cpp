#include "Source/Cuda/Filter/Dependence.h"

namespace cuarch::cuda {

using namespace clang;

Dependences::Dependences(const Outline &outline) : outline_(outline), tokens_(outline.tokens()) {
  for (const Declaration &declaration : outline.declarations()) {
    Name name = outline.nameAt(declaration.nameToken);
    if (declaration.kind == Declaration::Kind::Class)
      classes_.insert(name);
    else if (declaration.kind == Declaration::Kind::Other &&
             !tokens_[afterTemplateHead(declaration)].isOneOf(tok::kw_class, tok::kw_struct,
                                                              tok::kw_friend))
      aliases_.insert(name);
  }
}

size_t Dependences::afterTemplateHead(const Declaration &declaration) const {
  size_t at = declaration.begin;
  while (tokens_[at].is(tok::kw_template) && tokens_[at + 1].is(tok::less)) {
    std::optional<size_t> close = outline_.closingAngle(at + 1);
    if (!close)
      break;
    at = *close + 1;
  }
  return at;
}

bool Dependences::isClassName(Name name, const Declaration &user) const {
  if (!name || !classes_.contains(name) || aliases_.contains(name))
    return false;
  // A template's parameter may have a class's name.
  for (size_t at = user.begin, end = afterTemplateHead(user); at < end; ++at)
    if (outline_.nameAt(at) == name)
      return false;
  return true;
}

/// An operator is used without being named, but only on the classes that it takes.
Dependence Dependences::ofOperator(const Declaration &declaration) const {
  Dependence dependence;
  for (size_t at = declaration.nameToken; at < declaration.body; ++at) {
    Name name = outline_.nameAt(at);
    bool isType = !tokens_[at + 1].isOneOf(tok::comma, tok::r_paren) ||
                  tokens_[at - 1].isOneOf(tok::comma, tok::l_paren, tok::kw_const, tok::coloncolon);
    if (name && isType && aliases_.contains(name))
      return {};
    if (isClassName(name, declaration))
      dependence.anyOf.push_back(name);
    if (tokens_[at].is(tok::r_paren))
      break;
  }
  return dependence;
}

Name Dependences::gateOf(const Declaration &declaration) const {
  size_t at = declaration.nameToken;
  if (at > declaration.begin + 1 && tokens_[at - 1].isOneOf(tok::coloncolon, tok::tilde)) {
    for (size_t owner = at - 2; owner > declaration.begin; --owner)
      if (owner == at - 2
              ? outline_.nameAt(owner) != nullptr
              : tokens_[owner + 1].is(tok::less) && outline_.closingAngle(owner + 1) == at - 2)
        return isClassName(outline_.nameAt(owner), declaration) ? outline_.nameAt(owner) : nullptr;
    return nullptr;
  }
  if (declaration.kind != Declaration::Kind::Class || tokens_[at + 1].isNot(tok::less))
    return nullptr;
  size_t argument = at + 2;
  while (outline_.isNamespace(outline_.nameAt(argument)) &&
         tokens_[argument + 1].is(tok::coloncolon))
    argument += 2;
  size_t last = argument;
  if (tokens_[argument + 1].is(tok::less))
    last = outline_.closingAngle(argument + 1).value_or(argument);
  bool isWhole = tokens_[last + 1].isNot(tok::coloncolon);
  return isWhole && isClassName(outline_.nameAt(argument), declaration) ? outline_.nameAt(argument)
                                                                        : nullptr;
}

/// Adds every name that the head might declare, which is more than it does.
void Dependences::addDeclarators(const Declaration &declaration, Dependence &dependence) const {
  bool isInInitialiser = false;
  for (size_t at = afterTemplateHead(declaration); at < declaration.body; ++at) {
    const Token &token = tokens_[at];
    if (token.isOneOf(tok::equal, tok::comma)) {
      isInInitialiser = token.is(tok::equal);
    } else if (token.is(tok::less)) {
      at = outline_.closingAngle(at).value_or(at);
    } else if (token.isOneOf(tok::l_paren, tok::l_square, tok::l_brace)) {
      // `void (*name)(int)`, and `void (name)(int)`.
      size_t close = outline_.closing(at);
      if (!tokens_[at + 1].isOneOf(tok::star, tok::amp) &&
          (token.isNot(tok::l_paren) || close + 1 >= declaration.body ||
           tokens_[close + 1].isNot(tok::l_paren)))
        at = close;
    } else if (outline_.nameAt(at) && !isInInitialiser &&
               tokens_[at + 1].isOneOf(tok::semi, tok::comma, tok::equal, tok::l_square,
                                       tok::l_paren, tok::r_paren, tok::l_brace, tok::colon,
                                       tok::kw___attribute, tok::kw_alignas)) {
      dependence.anyOf.push_back(outline_.nameAt(at));
    }
  }
}

/// Whether its class is the same without it. Data, friends and special members are not.
bool Dependences::isOptionalMember(const Declaration &member) const {
  bool isOptional = member.kind == Declaration::Kind::Function;
  for (size_t at = afterTemplateHead(member); at < member.nameToken; ++at) {
    if (tokens_[at].isOneOf(tok::kw_virtual, tok::kw_enum, tok::kw_struct, tok::kw_union))
      return false;
    isOptional |= tokens_[at].isOneOf(tok::kw_using, tok::kw_typedef, tok::kw_static);
  }
  Name name = outline_.nameAt(member.nameToken);
  const Token &next = tokens_[member.nameToken + 1];
  return isOptional && name && name != member.owner &&
         (member.kind != Declaration::Kind::Function ||
          (next.is(tok::l_paren) && !tokens_[member.nameToken + 2].isOneOf(tok::star, tok::amp)));
}

Dependence Dependences::of(const Declaration &declaration) const {
  size_t first = afterTemplateHead(declaration);
  size_t at = declaration.nameToken;
  if (declaration.isMember ? !isOptionalMember(declaration)
                           : tokens_[first].is(tok::kw_using) &&
                                 tokens_[first + 1].isOneOf(tok::kw_namespace, tok::kw_enum))
    return {};
  Dependence dependence;
  bool isQualified = at > first && tokens_[at - 1].isOneOf(tok::coloncolon, tok::tilde) &&
                     tokens_[first].isNot(tok::kw_using);
  if (tokens_[at].is(tok::kw_operator)) {
    dependence = isQualified ? Dependence() : ofOperator(declaration);
  } else if (tokens_[first].is(tok::kw_static_assert)) {
    dependence.anyOf.push_back(tokens_[first].getIdentifierInfo());
  } else {
    for (Name name : declaration.names)
      if (name != declaration.owner)
        dependence.anyOf.push_back(name);
    if (declaration.kind != Declaration::Kind::Class)
      addDeclarators(declaration, dependence);
  }
  dependence.isQualified = isQualified;
  if (!declaration.isMember && tokens_[first].isNot(tok::kw_using))
    dependence.gate = gateOf(declaration);
  return dependence;
}

} // namespace cuarch::cuda
