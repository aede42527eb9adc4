#include "Source/Cuda/Front/ImplicitCalls.h"

#include "Support/Collections.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Overload.h>
#include <clang/Sema/Sema.h>

#include <set>

namespace cuarch::cuda {

using namespace clang;

namespace {

void addFunctors(QualType type, const Ast &ast, Functions &found);

void addFunctors(ArrayRef<TemplateArgument> arguments, const Ast &ast, Functions &found) {
  for (const TemplateArgument &argument : arguments)
    if (argument.getKind() == TemplateArgument::Type)
      addFunctors(argument.getAsType(), ast, found);
    else if (argument.getKind() == TemplateArgument::Pack)
      addFunctors(argument.pack_elements(), ast, found);
}

void addFunctors(QualType type, const Ast &ast, Functions &found) {
  const CXXRecordDecl *record =
      type.isNull() ? nullptr : type.getNonReferenceType()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition())
    return;
  if (ast.source().isStandIn(record->getLocation())) {
    if (const auto *wrapper = dyn_cast<ClassTemplateSpecializationDecl>(record))
      addFunctors(wrapper->getTemplateArgs().asArray(), ast, found);
    return;
  }
  for (const NamedDecl *member :
       record->lookup(ast.context().DeclarationNames.getCXXOperatorName(OO_Call)))
    if (const FunctionDecl *function = member->getUnderlyingDecl()->getAsFunction())
      found.push_back(function);
  for (const CXXBaseSpecifier &base : record->bases())
    if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
        parent && !ast.source().isStandIn(parent->getLocation()))
      addFunctors(base.getType(), ast, found);
}

/// Whether the arguments of a base's constructor can come from outside the class.
bool opensBaseConstructors(const CXXRecordDecl &record) {
  return !record.hasUserDeclaredConstructor() ||
         llvm::any_of(record.decls(), [](const Decl *member) {
           return isa<UsingDecl, UnresolvedUsingValueDecl>(member) &&
                  cast<NamedDecl>(member)->getDeclName().getNameKind() ==
                      DeclarationName::CXXConstructorName;
         });
}

/// Gathers the members that a stand-in's real counterpart could call.
class OpenMembers {
public:
  OpenMembers(const FunctionDecl &standIn, const Ast &ast)
      : ast_(ast), forwards_(standIn.getIdentifier() && standIn.getName().contains("emplace")) {}

  void add(ArrayRef<TemplateArgument> arguments) {
    for (const TemplateArgument &argument : arguments)
      if (argument.getKind() == TemplateArgument::Pack)
        add(argument.pack_elements());
      else if (argument.getKind() == TemplateArgument::Type)
        add(argument.getAsType()->getAsCXXRecordDecl(), Role::Named);
  }

  /// An algorithm works on what its iterators point to, and the stand-ins' are pointers.
  void addItems(const FunctionDecl &algorithm) {
    const FunctionTemplateDecl *pattern = algorithm.getPrimaryTemplate();
    if (!pattern)
      return;
    for (auto [parameter, argument] :
         llvm::zip(*pattern->getTemplateParameters(),
                   algorithm.getTemplateSpecializationArgs()->asArray()))
      if (argument.getKind() == TemplateArgument::Type &&
          isOneOf(parameter->getName(), {"_It", "_Out"}))
        add(argument.getAsType()->getPointeeCXXRecordDecl(), Role::Named);
  }

  Functions found;

private:
  enum class Role {
    /// The library is given the class, or one that is derived from it and is never constructed.
    Named,
    /// A base whose constructors the derived class inherits.
    OpenBase,
    /// A base that gets its arguments from the derived class's constructors.
    ClosedBase,
  };

  void add(const CXXRecordDecl *record, Role role) {
    if (!record || record->isLambda() || !seen_.insert({record, role}).second)
      return;
    const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(record);
    if (ast_.source().isStandIn(record->getLocation())) {
      if (special && isOneOf(record->getName(), {"pair", "tuple", "array", "optional", "variant"}))
        add(special->getTemplateArgs().asArray());
      return;
    }
    // The class need not have been instantiated yet.
    if (special && !record->hasDefinition())
      record = special->getSpecializedTemplate()->getTemplatedDecl();
    record = record->getDefinition();
    if (!record)
      return;
    const bool isConstructed = role != Role::Named || !record->isAbstract();
    for (const Decl *member : record->decls())
      if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(member->getAsFunction());
          method && !method->isDefaulted() && isOpen(*method, isConstructed) &&
          !(role == Role::ClosedBase && takesOwnArguments(*method)))
        found.push_back(method);
    const Role ofBases = !isConstructed ? Role::Named
                         : role != Role::ClosedBase && opensBaseConstructors(*record)
                             ? Role::OpenBase
                             : Role::ClosedBase;
    for (const CXXBaseSpecifier &base : record->bases())
      add(classOrTemplateOf(base.getType()), ofBases);
  }

  /// A derived class's implicit constructors call the others.
  static bool takesOwnArguments(const CXXMethodDecl &method) {
    const auto *constructor = dyn_cast<CXXConstructorDecl>(&method);
    return constructor && !constructor->isDefaultConstructor() &&
           !constructor->isCopyOrMoveConstructor();
  }

  static const CXXRecordDecl *classOrTemplateOf(QualType type) {
    if (const CXXRecordDecl *record = type->getAsCXXRecordDecl())
      return record;
    const auto *dependent = type->getAs<TemplateSpecializationType>();
    const auto *named = dyn_cast_or_null<ClassTemplateDecl>(
        dependent ? dependent->getTemplateName().getAsTemplateDecl() : nullptr);
    return named ? named->getTemplatedDecl() : nullptr;
  }

  bool isOpen(const CXXMethodDecl &method, bool isConstructed) const {
    if (method.getDescribedFunctionTemplate())
      return forwards_ && isConstructed && isa<CXXConstructorDecl>(method);
    return isa<CXXDestructorDecl>(method) || method.isStatic() ||
           (isConstructed && (isa<CXXConstructorDecl>(method) || method.isVirtual())) ||
           holds(std::array{OO_Call, OO_Equal, OO_Less, OO_EqualEqual},
                 method.getOverloadedOperator());
  }

  const Ast &ast_;
  /// It passes its arguments on to a constructor, which may be a template.
  bool forwards_;
  std::set<std::pair<const CXXRecordDecl *, Role>> seen_;
};

bool canBeDereferenced(const CXXRecordDecl &record, const Ast &ast) {
  const DeclarationName star = ast.context().DeclarationNames.getCXXOperatorName(OO_Star);
  auto lacksStar = [&](const CXXRecordDecl *each) { return each->lookup(star).empty(); };
  return !lacksStar(&record) || !record.forallBases(lacksStar);
}

/// Whether a library that is given a `given` could get a `wanted` out of it.
bool mayYield(QualType given, QualType wanted, const Ast &ast) {
  given = given.getNonReferenceType();
  wanted = wanted.getNonReferenceType();
  const CXXRecordDecl *record = given->getAsCXXRecordDecl();
  // A pointer, an iterator, a tuple or a functor may lead to anything.
  if (given->isDependentType() || wanted->isDependentType() ||
      (record ? !record->hasDefinition() || ast.source().isStandIn(record->getLocation()) ||
                    record->isLambda() || canBeDereferenced(*record, ast)
              : !given->isArithmeticType() && !given->isEnumeralType()))
    return true;
  for (ExprValueKind kind : {VK_LValue, VK_XValue}) {
    OpaqueValueExpr argument({}, given, kind);
    if (!ast.sema()
             .TryImplicitConversion(&argument, wanted, false, Sema::AllowedExplicit::All, true,
                                    false, false)
             .isBad())
      return true;
  }
  return false;
}

} // namespace

bool mayCallMember(const FunctionDecl &standIn, const FunctionDecl &member, const Ast &ast) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&member);
  if (!constructor || constructor->getMinRequiredArguments() == 0 ||
      constructor->isCopyOrMoveConstructor() || standIn.isVariadic())
    return true;
  return llvm::any_of(standIn.parameters(), [&](const ParmVarDecl *given) {
    return mayYield(given->getType(), constructor->getParamDecl(0)->getType(), ast);
  });
}

Functions membersOpenTo(const Call &call, const Ast &ast) {
  if (!call.callee || !ast.source().isStandIn(call.callee->getLocation()))
    return {};
  OpenMembers members(*call.callee, ast);
  if (const TemplateArgumentList *arguments = call.callee->getTemplateSpecializationArgs())
    members.add(arguments->asArray());
  members.addItems(*call.callee);
  const CXXRecordDecl *object =
      call.object ? call.object->IgnoreImpCasts()->getType()->getAsCXXRecordDecl() : nullptr;
  for (const DeclContext *owner :
       {call.callee->getParent(), static_cast<const DeclContext *>(object)})
    if (const auto *wrapper = dyn_cast_or_null<ClassTemplateSpecializationDecl>(owner))
      members.add(wrapper->getTemplateArgs().asArray());
  return std::move(members.found);
}

Functions destructorsOf(QualType type) {
  const CXXRecordDecl *record =
      type.isNull() ? nullptr : type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  Functions found;
  if (!record || record->isInvalidDecl() || record->isDependentContext() ||
      record->hasTrivialDestructor())
    return found;
  if (const CXXDestructorDecl *own = record->getDestructor(); own && !own->isDefaulted())
    found.push_back(own);
  if (!record->isUnion())
    for (const FieldDecl *field : record->fields())
      found.append(destructorsOf(field->getType()));
  for (const CXXBaseSpecifier &base : record->bases())
    found.append(destructorsOf(base.getType()));
  return found;
}

Functions implicitCalleesOf(const Expr &expression) {
  Functions found;
  if (isa<CXXBindTemporaryExpr>(expression)) {
    found = destructorsOf(expression.getType());
  } else if (const auto *deletion = dyn_cast<CXXDeleteExpr>(&expression)) {
    found = destructorsOf(deletion->getDestroyedType());
    found.push_back(deletion->getOperatorDelete());
  } else if (const auto *allocation = dyn_cast<CXXNewExpr>(&expression)) {
    found.push_back(allocation->getOperatorNew());
  } else if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(&expression)) {
    found.push_back(inherited->getConstructor());
  } else if (const auto *call = dyn_cast<CXXMemberCallExpr>(&expression);
             call && isa_and_nonnull<CXXDestructorDecl>(call->getDirectCallee())) {
    found = destructorsOf(call->getObjectType());
  }
  llvm::erase_if(found, [](const FunctionDecl *function) {
    return !function || function->isReplaceableGlobalAllocationFunction();
  });
  return found;
}

Functions virtualFunctionsMadeBy(const FunctionDecl *function) {
  Functions found;
  if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(function))
    for (const CXXMethodDecl *method : constructor->getParent()->methods())
      if (method->isVirtual() && !method->isPureVirtual())
        found.push_back(method);
  return found;
}

Functions functorsGivenTo(const Call &call, const Ast &ast) {
  Functions found;
  if (call.callee && ast.source().isStandIn(call.callee->getLocation()))
    for (const Expr *argument : call.arguments)
      addFunctors(argument->IgnoreUnlessSpelledInSource()->getType(), ast, found);
  return found;
}

} // namespace cuarch::cuda
