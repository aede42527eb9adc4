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

} // namespace

DeclarationSet findNamesakes(const Scan &scan) {
  const Outline &outline = scan.outline();
  llvm::DenseSet<std::pair<Name, Name>> standIns;
  for (const Declaration &declaration : outline.declarations())
    if (declaration.isStandIn && declaration.isTemplate && !declaration.owner &&
        !declaration.hasBody() && declaration.kind == Declaration::Kind::Function)
      for (size_t at = declaration.begin; at < declaration.nameToken; ++at)
        if (outline.nameAt(at) && outline.nameAt(at)->isStr("annotate"))
          standIns.insert({declaration.space, outline.nameAt(declaration.nameToken)});
  return scan.select([&](const Declaration &one) {
    return one.hasBody() && one.isDevice && !one.isTemplate && !one.owner &&
           standIns.contains({one.space, outline.nameAt(one.nameToken)});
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
  scan.parse({scan.source(), scan.outline(), findNamesakes(scan), Slice::Reading::Signatures});
  return findRedefinitions(scan);
}

} // namespace cuarch::cuda
