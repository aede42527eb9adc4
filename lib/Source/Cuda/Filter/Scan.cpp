#include "Source/Cuda/Filter/Scan.h"

#include "Support/Strings.h"

#include <clang/AST/DeclTemplate.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// Looks through template arguments for a class, function or lambda of a set.
class ArgumentSearch {
public:
  explicit ArgumentSearch(const DeclarationSet &set) : set_(set) {}

  bool inArgumentsOf(const DeclContext *scope) {
    for (; scope && seen_.insert(scope).second; scope = scope->getParent()) {
      const TemplateArgumentList *arguments = nullptr;
      if (const auto *function = dyn_cast<FunctionDecl>(scope))
        arguments = function->getTemplateSpecializationArgs();
      else if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(scope))
        arguments = &record->getTemplateArgs();
      if (arguments && inAny(arguments->asArray()))
        return true;
    }
    return false;
  }

private:
  bool inAny(ArrayRef<TemplateArgument> arguments) {
    return llvm::any_of(arguments, [&](const TemplateArgument &one) { return in(one); });
  }

  bool in(const TemplateArgument &argument) {
    switch (argument.getKind()) {
    case TemplateArgument::Type:
      return in(argument.getAsType().getNonReferenceType());
    case TemplateArgument::Declaration:
      return set_.declares(argument.getAsDecl()->getIdentifier());
    case TemplateArgument::Template: {
      const TemplateDecl *named = argument.getAsTemplate().getAsTemplateDecl();
      return named && set_.declares(named->getIdentifier());
    }
    case TemplateArgument::Pack:
      return inAny(argument.pack_elements());
    default:
      return false;
    }
  }

  bool in(QualType type) {
    const Type *pointee = type->getPointeeOrArrayElementType();
    // A function's address may be that of anything.
    if (pointee->isFunctionType())
      return true;
    const CXXRecordDecl *record = pointee->getAsCXXRecordDecl();
    return record && (record->isLocalClass() || record->isLambda() ||
                      set_.declares(record->getIdentifier()) || inArgumentsOf(record));
  }

  const DeclarationSet &set_;
  llvm::SmallPtrSet<const DeclContext *, 16> seen_;
};

} // namespace

const NameGraph &Scan::graph() { return graph_ ? *graph_ : graph_.emplace(outline_); }

Ast &Scan::parse(const Slice &slice, std::string_view purpose) {
  if (isTracing())
    llvm::errs() << concat(source_.input().path, ": ", purpose, '\n');
  return ast_.emplace(source_, outline_, slice.kept());
}

DeclarationSet Scan::select(llvm::function_ref<bool(const Declaration &)> test) const {
  DeclarationSet selected(outline_);
  for (const Declaration &declaration : outline_.declarations())
    if (!declaration.isStandIn && test(declaration))
      selected.add(&declaration);
  return selected;
}

DeclarationSet Scan::kernels() const {
  DeclarationSet found(outline_);
  for (const Declaration &declaration : outline_.declarations())
    if (declaration.isKernel)
      found.add(&declaration);
  return found;
}

DeclarationSet Scan::markedBy(bool Branch::*restsOn) const {
  DeclarationSet marked(outline_);
  for (const Branch &branch : source_.directives().branches()) {
    if (!(branch.*restsOn))
      continue;
    if (const Declaration *holder = outline_.declarationAround(branch.firstToken))
      marked.add(holder);
    for (const Declaration &inside : outline_.declarationsIn(branch.firstToken, branch.endToken))
      marked.add(&inside);
  }
  return marked;
}

DeclarationSet Scan::markedByToolkit() const {
  DeclarationSet marked = markedBy(&Branch::restsOnToolkit);
  for (size_t token : source_.directives().toolkitExpansions())
    marked.add(outline_.declarationAt(token));
  return select([&](const Declaration &declaration) { return marked.contains(declaration); });
}

DeclarationSet Scan::markedByArch() const {
  DeclarationSet marked = markedBy(&Branch::restsOnArch);
  for (const ArchExpansion &expansion : source_.directives().archExpansions())
    marked.add(outline_.declarationAt(expansion.token));
  return marked;
}

bool Scan::couldUse(const FunctionDecl *function, const DeclarationSet &set) {
  if (set.empty())
    return false;
  const Declaration *declaration = ast().declarationOf(function);
  // An explicit specialisation names what it uses.
  return !declaration || set.contains(*declaration) ||
         (declaration->isPattern && ArgumentSearch(set).inArgumentsOf(function));
}

} // namespace cuarch::cuda
