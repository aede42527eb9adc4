#include "Source/Cuda/Front/Syntax.h"

#include "Model/HostPaths.h"
#include "Support/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr size_t longestDisplayName = 60;
constexpr int maxAliasDepth = 8;

/// Whether Clang's evaluator may be given the expression.
bool isCheckable(const Expr &expression) {
  return !expression.getType().isNull() && !expression.isInstantiationDependent() &&
         !expression.containsErrors();
}

bool hasUsableArguments(const OverloadExpr &overloads) {
  return overloads.hasExplicitTemplateArgs() &&
         llvm::none_of(overloads.template_arguments(), [](const TemplateArgumentLoc &argument) {
           return argument.getArgument().isInstantiationDependent();
         });
}

const FunctionDecl *onlyCandidate(const OverloadExpr &overloads) {
  if (overloads.getNumDecls() != 1)
    return nullptr;
  return (*overloads.decls_begin())->getUnderlyingDecl()->getAsFunction();
}

const FunctionDecl *resolve(const OverloadExpr &overloads, Ast &ast) {
  // To deduce a result, Clang would instantiate an overload that the call's arguments rule out.
  bool deducesResult = llvm::any_of(overloads.decls(), [](const NamedDecl *candidate) {
    const FunctionDecl *function = candidate->getUnderlyingDecl()->getAsFunction();
    return function && function->getReturnType()->getContainedAutoType();
  });
  if (hasUsableArguments(overloads) && !deducesResult)
    if (const FunctionDecl *chosen = ast.sema().ResolveSingleFunctionTemplateSpecialization(
            const_cast<OverloadExpr *>(&overloads)))
      return chosen;
  return onlyCandidate(overloads);
}

/// Clang forgets which function was named where its declaration is invalid.
const FunctionDecl *onlyInvalidFunction(StringRef name, const Ast &ast) {
  const FunctionDecl *found = nullptr;
  for (const FunctionDecl *function : ast.functions()) {
    if (!function->isInvalidDecl() || !function->getIdentifier() || function->getName() != name)
      continue;
    if (found)
      return nullptr;
    found = function;
  }
  return found;
}

const Expr *withoutDecoration(const Expr *expression) {
  while (true) {
    expression = expression->IgnoreParenCasts();
    const auto *unary = dyn_cast<UnaryOperator>(expression);
    if (!unary || (unary->getOpcode() != UO_AddrOf && unary->getOpcode() != UO_Deref))
      return expression;
    expression = unary->getSubExpr();
  }
}

Call uncheckedCall(const Expr *function, ArrayRef<const Expr *> arguments, Ast &ast) {
  const FunctionDecl *pointee = constantFunction(function, ast.context());
  Call call{.callee = pointee ? pointee : namedFunction(function, ast),
            .name = writtenName(function, ast),
            .function = function,
            .arguments = SmallVector<const Expr *, 6>(arguments)};
  // Where types are missing, Clang may have dropped the overload that is meant.
  if (call.callee && !pointee && !isKernel(call.callee) && ast.hasLostOverload(*call.callee))
    call.callee = nullptr;
  call.isGuess = call.callee && call.callee->isTemplated();
  if (const auto *member = dyn_cast<MemberExpr>(function->IgnoreParenImpCasts()))
    call.object = member->getBase();
  return call;
}

Call checkedCall(const CallExpr &expression, const FunctionDecl &callee) {
  Call call{.callee = &callee, .function = expression.getCallee()};
  if (callee.getIdentifier())
    call.name = callee.getName();
  call.arguments.assign(expression.arg_begin(), expression.arg_end());
  if (const auto *member = dyn_cast<CXXMemberCallExpr>(&expression)) {
    call.object = member->getImplicitObjectArgument();
  } else if (isa<CXXOperatorCallExpr>(expression) && isa<CXXMethodDecl>(callee)) {
    call.object = call.arguments.front();
    call.arguments.erase(call.arguments.begin());
  }
  return call;
}

/// Whether the parser made the placeholder out of a call, whose first part is then the callee.
bool isBrokenCall(const RecoveryExpr &broken, const Ast &ast) {
  ArrayRef<const Expr *> parts = broken.subExpressions();
  if (parts.empty() || broken.getEndLoc().isInvalid())
    return false;
  const SourceManager &sources = ast.source().sources();
  return *sources.getCharacterData(sources.getSpellingLoc(broken.getEndLoc())) == ')' ||
         writtenName(parts.front(), ast) == launchName;
}

} // namespace

std::optional<Call> asCall(const Stmt *statement, Ast &ast) {
  if (const auto *call = dyn_cast<CallExpr>(statement)) {
    if (const FunctionDecl *callee = call->getDirectCallee())
      return checkedCall(*call, *callee);
    // An operator whose operands' types are not known.
    if (isa<CXXOperatorCallExpr>(call))
      return std::nullopt;
    return uncheckedCall(call->getCallee(), ArrayRef(call->getArgs(), call->getNumArgs()), ast);
  }
  if (const auto *construction = dyn_cast<CXXConstructExpr>(statement)) {
    Call call{.callee = construction->getConstructor()};
    call.arguments.assign(construction->arg_begin(), construction->arg_end());
    return call;
  }
  if (const auto *broken = dyn_cast<RecoveryExpr>(statement); broken && isBrokenCall(*broken, ast))
    return uncheckedCall(broken->subExpressions().front(), broken->subExpressions().drop_front(),
                         ast);
  return std::nullopt;
}

std::optional<Launch> asLaunch(const Stmt *statement, Ast &ast) {
  const Expr *left = nullptr;
  const Expr *right = nullptr;
  if (const auto *comma = dyn_cast<BinaryOperator>(statement); comma && comma->isCommaOp())
    std::tie(left, right) = std::pair(comma->getLHS(), comma->getRHS());
  else if (const auto *call = dyn_cast<CXXOperatorCallExpr>(statement);
           call && call->getOperator() == OO_Comma)
    std::tie(left, right) = std::pair(call->getArg(0), call->getArg(1));
  std::optional<Call> configuration = right ? asCall(right->IgnoreImplicit(), ast) : std::nullopt;
  if (!configuration || configuration->name != launchName)
    return std::nullopt;
  Launch launch{asCall(left->IgnoreImplicit(), ast)};
  if (configuration->arguments.size() > 1) {
    launch.grid = configuration->arguments[0];
    launch.block = configuration->arguments[1];
  }
  if (configuration->arguments.size() > 2 && !isa<CXXDefaultArgExpr>(configuration->arguments[2]))
    launch.sharedBytes = configuration->arguments[2];
  return launch;
}

const FunctionDecl *namedFunction(const Expr *expression, Ast &ast) {
  for (int depth = 0; expression && depth < maxAliasDepth; ++depth) {
    expression = withoutDecoration(expression);
    if (const auto *overloads = dyn_cast<OverloadExpr>(expression))
      return resolve(*overloads, ast);
    if (isa<RecoveryExpr>(expression))
      return onlyInvalidFunction(writtenName(expression, ast), ast);
    const Decl *named = expression->getReferencedDeclOfCallee();
    if (const auto *function = dyn_cast_or_null<FunctionDecl>(named))
      return function;
    const auto *variable = dyn_cast_or_null<VarDecl>(named);
    expression = variable && !isa<ParmVarDecl>(variable) ? variable->getAnyInitializer() : nullptr;
  }
  return nullptr;
}

StringRef writtenName(const Expr *expression, const Ast &ast) {
  expression = expression->IgnoreParenImpCasts();
  DeclarationName name;
  if (const auto *reference = dyn_cast<DeclRefExpr>(expression))
    name = reference->getDecl()->getDeclName();
  else if (const auto *member = dyn_cast<MemberExpr>(expression))
    name = member->getMemberDecl()->getDeclName();
  else if (const auto *overloads = dyn_cast<OverloadExpr>(expression))
    name = overloads->getName();
  else if (const auto *dependent = dyn_cast<CXXDependentScopeMemberExpr>(expression))
    name = dependent->getMember();
  else if (const auto *scoped = dyn_cast<DependentScopeDeclRefExpr>(expression))
    name = scoped->getDeclName();
  const IdentifierInfo *identifier = name.getAsIdentifierInfo();
  if (identifier && identifier->getName() != lostName)
    return identifier->getName();
  return identifier || isa<RecoveryExpr>(expression) ? ast.source().wordAt(expression->getEndLoc())
                                                     : StringRef();
}

std::optional<int64_t> foldedValue(const Expr *expression, const ASTContext &context) {
  Expr::EvalResult result;
  if (!isCheckable(*expression) || !expression->EvaluateAsInt(result, context))
    return std::nullopt;
  return result.Val.getInt().extOrTrunc(64).getSExtValue();
}

int64_t countLiveUses(const VarDecl &variable, const Stmt *statement) {
  if (!statement)
    return 0;
  if (const auto *reference = dyn_cast<DeclRefExpr>(statement))
    return reference->getDecl() == &variable;
  auto deadArm = [&](const Expr *condition, const Stmt *whenTrue, const Stmt *whenFalse) {
    std::optional<int64_t> value =
        condition ? foldedValue(condition, variable.getASTContext()) : std::nullopt;
    return !value ? nullptr : *value ? whenFalse : whenTrue;
  };
  const Stmt *dead = nullptr;
  if (const auto *choice = dyn_cast<IfStmt>(statement))
    dead = deadArm(choice->getCond(), choice->getThen(), choice->getElse());
  else if (const auto *ternary = dyn_cast<ConditionalOperator>(statement))
    dead = deadArm(ternary->getCond(), ternary->getTrueExpr(), ternary->getFalseExpr());
  int64_t uses = 0;
  for (const Stmt *child : statement->children())
    uses += child == dead ? 0 : countLiveUses(variable, child);
  return uses;
}

const FunctionDecl *constantFunction(const Expr *expression, const ASTContext &context) {
  Expr::EvalResult result;
  if (!isCheckable(*expression) || !expression->EvaluateAsRValue(result, context) ||
      !result.Val.isLValue())
    return nullptr;
  return dyn_cast_or_null<FunctionDecl>(result.Val.getLValueBase().dyn_cast<const ValueDecl *>());
}

const AnnotateAttr *findAnnotation(const Decl *declaration, StringRef text) {
  for (const auto *annotation : declaration->specific_attrs<AnnotateAttr>())
    if (annotation->getAnnotation() == text)
      return annotation;
  return nullptr;
}

std::string displayName(const FunctionDecl *function) {
  if (isLambdaCallOperator(function))
    return "a lambda";
  std::string owner;
  if (const auto *method = dyn_cast<CXXMethodDecl>(function))
    owner = method->getParent()->getNameAsString() + "::";
  std::string name;
  llvm::raw_string_ostream out(name);
  PrintingPolicy policy = function->getASTContext().getPrintingPolicy();
  policy.SuppressScope = true;
  function->getNameForDiagnostic(out, policy, false);
  bool isReadable = name.size() <= longestDisplayName && !contains(name, "(lambda");
  return owner + (isReadable ? name : function->getNameAsString());
}

std::string identityOf(const FunctionDecl *function, const Ast &ast) {
  std::string name;
  llvm::raw_string_ostream out(name);
  function->getNameForDiagnostic(out, function->getASTContext().getPrintingPolicy(), true);
  if (isLambdaCallOperator(function))
    if (Place place = ast.source().placeOf(function->getLocation()))
      out << "<(lambda at " << place.path << ':' << place.line << ':' << place.column << ")>";
  // Types are named only for overloads that every caller sees, since the identity must be the same
  // in a file that lacks a header.
  auto fileOf = [&](const FunctionDecl *one) {
    const SourceManager &sources = ast.source().sources();
    return sources.getFileID(sources.getExpansionLoc(one->getCanonicalDecl()->getLocation()));
  };
  auto isOverload = [&](const NamedDecl *named) {
    const auto *other = dyn_cast<FunctionDecl>(named);
    return other && other->getCanonicalDecl() != function->getCanonicalDecl() &&
           other->getNumParams() == function->getNumParams() && fileOf(other) == fileOf(function);
  };
  if (function->getIdentifier() && !function->getPrimaryTemplate() &&
      llvm::any_of(function->getDeclContext()->getRedeclContext()->lookup(function->getDeclName()),
                   isOverload))
    for (const ParmVarDecl *parameter : function->parameters())
      out << "<" << parameter->getType().getCanonicalType().getUnqualifiedType() << '>';
  return functionIdentity(function->getNameAsString(), name, function->getNumParams(),
                          function->isExternallyVisible() ? "" : ast.source().input().path);
}

} // namespace cuarch::cuda
