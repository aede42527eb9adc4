#include "Source/Cuda/Device/Redefinitions.h"

#include <clang/AST/ASTContext.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

bool haveSameParameters(const FunctionDecl &one, const FunctionDecl &other) {
  return llvm::equal(one.parameters(), other.parameters(), [&](auto *left, auto *right) {
    return one.getASTContext().hasSameUnqualifiedType(left->getType(), right->getType());
  });
}

bool isListed(const Outline &outline, const Declaration &declaration) {
  if (!declaration.isStandIn || !declaration.isTemplate || declaration.owner ||
      declaration.hasBody() || declaration.kind != Declaration::Kind::Function)
    return false;
  for (size_t at = declaration.begin; at < declaration.nameToken; ++at)
    if (outline.nameAt(at) && outline.nameAt(at)->isStr("annotate"))
      return true;
  return false;
}

/// The stand-ins' classes among `names`, and their aliases.
NameSet typesAmong(const NameSet &names, const Outline &outline) {
  NameSet types;
  for (const Declaration &one : outline.declarations()) {
    if (!one.isStandIn || one.isMember)
      continue;
    Name name = outline.nameAt(one.nameToken);
    if (one.kind == Declaration::Kind::Class && names.contains(name))
      types.insert(name);
    else if (outline.tokens()[one.begin].isOneOf(tok::kw_typedef, tok::kw_using))
      for (size_t at = one.begin; at < one.end; ++at)
        if (types.contains(outline.nameAt(at)))
          types.insert(one.names.begin(), one.names.end());
  }
  return types;
}

} // namespace

DeclarationSet findNamesakes(const Scan &scan) {
  const Outline &outline = scan.outline();
  llvm::DenseSet<std::pair<Name, Name>> listed;
  NameSet inOperators;
  for (const Declaration &declaration : outline.declarations())
    if (isListed(outline, declaration)) {
      Name name = outline.nameAt(declaration.nameToken);
      listed.insert({declaration.space, name});
      if (!name)
        inOperators.insert(declaration.names.begin(), declaration.names.end());
    }
  // An operator goes by the types that it takes.
  NameSet operands = typesAmong(inOperators, outline);
  return scan.select([&](const Declaration &one) {
    Name name = outline.nameAt(one.nameToken);
    return one.hasBody() && one.isDevice && !one.isTemplate && !one.owner &&
           listed.contains({one.space, name}) &&
           (name || llvm::any_of(one.names, [&](Name type) { return operands.contains(type); }));
  });
}

std::vector<FeatureUse> findRedefinitions(Scan &scan) {
  std::vector<FeatureUse> found;
  for (const FunctionDecl *function : scan.ast().functions()) {
    if (function->isInvalidDecl() || function->isTemplated() || isa<CXXMethodDecl>(function))
      continue;
    if (const Declaration *written = scan.ast().declarationOf(function);
        !written || !written->isDevice)
      continue;
    for (const NamedDecl *other :
         function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName())) {
      const FunctionDecl *standIn = other->getAsFunction();
      std::optional<Feature> feature = standIn ? intrinsicOf(standIn) : std::nullopt;
      if (feature && haveSameParameters(*function, *standIn))
        found.push_back(
            {.feature = std::move(*feature),
             .isDefinition = true,
             .place = scan.source().placeOf(SourceRange(function->getLocation())),
             .isDoubtful = scan.source().directives().doubtAt(function->getLocation()) != nullptr});
    }
  }
  return found;
}

std::vector<FeatureUse> parseRedefinitions(Scan &scan) {
  scan.parse({scan.source(), scan.outline(), findNamesakes(scan), Slice::Reading::Signatures},
             "searched for second definitions");
  return findRedefinitions(scan);
}

} // namespace cuarch::cuda
