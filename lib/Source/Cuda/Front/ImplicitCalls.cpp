#include "Source/Cuda/Front/ImplicitCalls.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Overload.h>
#include <clang/Sema/Sema.h>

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

void addMembers(ArrayRef<TemplateArgument> arguments, const Ast &ast, Functions &found) {
  for (const TemplateArgument &argument : arguments) {
    if (argument.getKind() == TemplateArgument::Pack)
      addMembers(argument.pack_elements(), ast, found);
    const CXXRecordDecl *record = argument.getKind() == TemplateArgument::Type
                                      ? argument.getAsType()->getAsCXXRecordDecl()
                                      : nullptr;
    if (!record || record->isLambda() || ast.source().isStandIn(record->getLocation()))
      continue;
    // The class need not have been instantiated yet.
    if (const auto *special = dyn_cast<ClassTemplateSpecializationDecl>(record);
        special && !record->hasDefinition())
      record = special->getSpecializedTemplate()->getTemplatedDecl();
    if (record->hasDefinition())
      for (const CXXMethodDecl *method : record->getDefinition()->methods())
        if (!method->isDefaulted() &&
            (isa<CXXConstructorDecl, CXXDestructorDecl>(method) || method->isStatic() ||
             method->isVirtual() || method->getOverloadedOperator() == OO_Call))
          found.push_back(method);
  }
}

/// Whether a library that is given a `given` could get a `wanted` out of it.
bool mayYield(QualType given, QualType wanted, const Ast &ast) {
  given = given.getNonReferenceType();
  wanted = wanted.getNonReferenceType();
  const CXXRecordDecl *record = given->getAsCXXRecordDecl();
  // A pointer, an iterator, a tuple or a functor may lead to anything.
  if (given->isDependentType() || wanted->isDependentType() ||
      (record
           ? !record->hasDefinition() || ast.source().isStandIn(record->getLocation()) ||
                 record->isLambda() ||
                 !record->lookup(ast.context().DeclarationNames.getCXXOperatorName(OO_Star)).empty()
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
  const auto &method = cast<CXXMethodDecl>(member);
  const auto *constructor = dyn_cast<CXXConstructorDecl>(&method);
  if (method.getParent()->isAbstract() &&
      (constructor || (method.isVirtual() && !isa<CXXDestructorDecl>(method))))
    return false;
  if (!constructor || constructor->getMinRequiredArguments() == 0 ||
      constructor->isCopyOrMoveConstructor() || standIn.isVariadic())
    return true;
  return llvm::any_of(standIn.parameters(), [&](const ParmVarDecl *given) {
    return mayYield(given->getType(), constructor->getParamDecl(0)->getType(), ast);
  });
}

Functions membersOpenTo(const Call &call, const Ast &ast) {
  Functions found;
  if (!call.callee || !ast.source().isStandIn(call.callee->getLocation()))
    return found;
  if (const TemplateArgumentList *arguments = call.callee->getTemplateSpecializationArgs())
    addMembers(arguments->asArray(), ast, found);
  const CXXRecordDecl *object =
      call.object ? call.object->IgnoreImpCasts()->getType()->getAsCXXRecordDecl() : nullptr;
  for (const DeclContext *owner :
       {call.callee->getParent(), static_cast<const DeclContext *>(object)})
    if (const auto *wrapper = dyn_cast_or_null<ClassTemplateSpecializationDecl>(owner))
      addMembers(wrapper->getTemplateArgs().asArray(), ast, found);
  return found;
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
