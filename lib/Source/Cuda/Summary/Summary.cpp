#include "Source/Cuda/Summary/Summary.h"

#include "Support/Collections.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Sema/Sema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The local variable that an `asm` output `&(x)` or `&(x[1].y)` is part of, if any.
const VarDecl *localOutput(const Expr *operand) {
  while (true) {
    operand = operand->IgnoreParenCasts();
    if (const auto *address = dyn_cast<UnaryOperator>(operand);
        address && address->getOpcode() == UO_AddrOf)
      operand = address->getSubExpr();
    else if (const auto *member = dyn_cast<MemberExpr>(operand))
      operand = member->getBase();
    else if (const auto *element = dyn_cast<ArraySubscriptExpr>(operand))
      operand = element->getBase();
    else
      break;
  }
  const auto *reference = dyn_cast<DeclRefExpr>(operand);
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  bool isPrivate = variable && variable->hasLocalStorage() && !isSharedVariable(variable) &&
                   !variable->getType()->isPointerOrReferenceType();
  return isPrivate ? variable : nullptr;
}

/// The array or variable that an assignment writes to.
const Expr *assignedBase(const Expr *target) {
  target = target->IgnoreParenImpCasts();
  const auto *element = dyn_cast<ArraySubscriptExpr>(target);
  return element ? assignedBase(element->getBase()) : target;
}

/// Its initialiser leaves no code.
bool isConstantNumber(const Decl *declaration) {
  const auto *variable = dyn_cast<VarDecl>(declaration);
  const APValue *value =
      variable && variable->isConstexpr() ? variable->getEvaluatedValue() : nullptr;
  return value && value->isInt();
}

class Reader {
public:
  Reader(Ast &ast, const FeatureTest &isSuspect, const FunctionDecl *function, Summary &summary)
      : ast_(ast), isSuspect_(isSuspect), function_(function), summary_(summary) {}

  void readFunction(const Body &body) {
    readDeclaration(body.function);
    for (const ParmVarDecl *parameter : body.function->parameters())
      readDeclaration(parameter);
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(body.function))
      for (const CXXCtorInitializer *initialiser : constructor->inits())
        read(initialiser->getInit());
    read(body.statement);
    // One that Clang did resolve, perhaps to a specialisation, needs no guess.
    for (auto [callee, location] : body.likelyCalls)
      if (isDeviceFunction(callee) && llvm::none_of(summary_.links, [&](const Link &known) {
            return known.to->getIdentifier() == callee->getIdentifier() && !known.to->isTemplated();
          })) {
        link(callee, location);
        summary_.likelyCalls.push_back(summary_.links.back());
      }
    summary_.traps = trapsAlways(body.statement);
    if (!ast_.source().input().options.unoptimised)
      dropUnusedAsm();
  }

  void readDeclaration(const Decl *declaration) {
    const Decl *named = declaration;
    if (const auto *directive = dyn_cast<UsingDirectiveDecl>(declaration))
      named = directive->getNominatedNamespace();
    else if (const auto *alias = dyn_cast<NamespaceAliasDecl>(declaration))
      named = alias->getNamespace();
    useIntrinsic(named, nullptr, declaration->getLocation());

    // A third bound is the size of a cluster.
    if (const AnnotateAttr *bounds = findAnnotation(declaration, "bounds");
        bounds && bounds->args_size() > 2 && isSuspect_(Feature::clusters()))
      summary_.uses.push_back(
          {{{.name = "a cluster size in __launch_bounds__"}, Feature::Kind::Intrinsic},
           nullptr,
           declaration->getLocation()});

    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (!variable)
      return;
    if (const auto *array = ast_.context().getAsConstantArrayType(variable->getType());
        array && array->isZeroSize() && !variable->hasExternalStorage())
      summary_.emptyArray = variable;
    useIntrinsic(variable->getType()->getBaseElementTypeUnsafe()->getAsCXXRecordDecl(), nullptr,
                 variable->getTypeSpecStartLoc());
    // The host destroys a kernel's arguments.
    if (!function_ || !isKernel(function_) || !isa<ParmVarDecl>(variable))
      for (const FunctionDecl *destructor : destructorsOf(variable->getType()))
        link(destructor, variable->getLocation());
    if (const auto *unpacked = dyn_cast<DecompositionDecl>(variable))
      for (const BindingDecl *binding : unpacked->bindings())
        if (const VarDecl *holder = binding->getHoldingVar())
          read(holder->getInit());
    if (!function_)
      read(variable->getInit());
  }

private:
  /// An `asm` that is not volatile, with outputs that only local variables receive.
  struct PureAsm {
    const Expr *site = nullptr;
    std::vector<const VarDecl *> outputs;
  };

  bool isDeviceFunction(const FunctionDecl *function) const {
    const Declaration *written = ast_.declarationOf(function);
    return written && written->isDevice;
  }

  bool trapsAlways(const Stmt *statement) const {
    if (traps_.empty() || !statement || isa<LambdaExpr>(statement))
      return false;
    if (traps_.contains(statement))
      return true;
    auto inTakenArm = [&](const Expr *condition, const Stmt *whenTrue, const Stmt *whenFalse) {
      std::optional<int64_t> value =
          condition ? foldedValue(condition, ast_.context()) : std::nullopt;
      return value && trapsAlways(*value ? whenTrue : whenFalse);
    };
    if (const auto *choice = dyn_cast<IfStmt>(statement))
      return inTakenArm(choice->getCond(), choice->getThen(), choice->getElse());
    if (const auto *choice = dyn_cast<ConditionalOperator>(statement))
      return inTakenArm(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    return llvm::any_of(statement->children(),
                        [&](const Stmt *child) { return trapsAlways(child); });
  }

  void read(const Stmt *statement) {
    if (!statement || isa<UnaryExprOrTypeTraitExpr, CXXNoexceptExpr>(statement))
      return;
    if (const auto *lambda = dyn_cast<LambdaExpr>(statement)) {
      if (!lambda->isGenericLambda() || (function_ && function_->isTemplated()))
        link(lambda->getCallOperator(), lambda->getBeginLoc());
      for (const Expr *capture : lambda->capture_inits())
        read(capture);
      return;
    }
    if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
      for (const Decl *declaration : declarations->decls())
        readDeclaration(declaration);
      if (llvm::all_of(declarations->decls(), isConstantNumber))
        return;
    } else if (const auto *expression = dyn_cast<Expr>(statement))
      readExpression(*expression);
    else if (const auto *exit = dyn_cast<ReturnStmt>(statement); exit && exit->getRetValue())
      returned_.insert(exit->getRetValue()->IgnoreParenCasts()->getReferencedDeclOfCallee());
    for (const Stmt *child : statement->children())
      read(child);
  }

  void readExpression(const Expr &expression) {
    if (const auto *reference = dyn_cast<DeclRefExpr>(&expression))
      readReference(*reference);
    else if (const auto *assignment = dyn_cast<BinaryOperator>(&expression);
             assignment && assignment->getOpcode() == BO_Assign)
      written_.insert(assignedBase(assignment->getLHS()));
    else if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expression))
      read(argument->getExpr());
    else if (const auto *member = dyn_cast<CXXDefaultInitExpr>(&expression))
      read(member->getExpr());
    else if (isa<OverloadExpr>(expression) && !called_.contains(&expression))
      link(namedFunction(&expression, ast_), expression.getSourceRange());
    else if (const auto *list = dyn_cast<InitListExpr>(&expression))
      read(list->getArrayFiller());

    if (!expression.getType().isNull() && expression.getType()->isFloat128Type())
      summary_.uses.push_back({{{.name = "__float128"}, Feature::Kind::Intrinsic},
                               &expression,
                               expression.getExprLoc()});
    for (const FunctionDecl *callee : implicitCalleesOf(expression))
      link(callee, expression.getSourceRange());
    if (std::optional<Call> call = asCall(&expression, ast_))
      readCall(expression, *call);
  }

  void readReference(const DeclRefExpr &reference) {
    const ValueDecl *named = reference.getDecl();
    if (const auto *variable = dyn_cast<VarDecl>(named)) {
      readInstance(*variable);
      if (isSharedVariable(variable) && !variable->hasExternalStorage() &&
          !written_.contains(&reference))
        summary_.sharedVariables.push_back(variable);
      else if (variable->getType()->isFunctionPointerType())
        link(constantFunction(&reference, ast_.context()), reference.getSourceRange());
      else if (variable->isFileVarDecl() && !variable->getType().isConstant(ast_.context()))
        summary_.globals.push_back(&reference);
    } else if (const auto *function = dyn_cast<FunctionDecl>(named);
               function && !called_.contains(&reference)) {
      link(function, reference.getSourceRange());
    }
  }

  /// No declaration of the source stands for a variable that a template gives. It may hold the
  /// address of a function.
  void readInstance(const VarDecl &variable) {
    if (!variable.isFileVarDecl() || !variable.getTemplateInstantiationPattern() ||
        variable.isTemplated() || variable.isInvalidDecl() ||
        !variable.getType()->getBaseElementTypeUnsafe()->isFunctionPointerType() ||
        !instances_.insert(&variable).second)
      return;
    if (!variable.getAnyInitializer())
      ast_.sema().InstantiateVariableDefinition(variable.getLocation(),
                                                const_cast<VarDecl *>(&variable));
    read(variable.getAnyInitializer());
  }

  void readCall(const Expr &site, const Call &call) {
    if (call.function)
      called_.insert(call.function->IgnoreParenImpCasts());
    if (call.name == asmName || call.name == volatileAsmName)
      return readAsm(site, call);
    if (isTrap(call.name))
      traps_.insert(&site);
    if (!call.callee)
      return;
    const Expr *named = call.function ? call.function->IgnoreParenImpCasts() : &site;
    useIntrinsic(call.callee, &site, named->getExprLoc());
    link(call.callee, named->getSourceRange());
    for (const FunctionDecl *method : virtualFunctionsMadeBy(call.callee))
      link(method, named->getSourceRange());
    // Among themselves, stand-ins call a functor only with the types that it is sure to get.
    if (!ast_.source().isStandIn(site.getBeginLoc()))
      for (const FunctionDecl *functor : functorsGivenTo(call, ast_))
        summary_.givenFunctors.push_back({call.callee, functor, named->getSourceRange()});
    if (!ast_.source().isStandIn(site.getBeginLoc()))
      for (const FunctionDecl *member : membersOpenTo(call, ast_))
        summary_.openMembers.push_back({call.callee, member, named->getSourceRange()});
    if (!site.isInstantiationDependent() && isUndefined(*call.callee))
      summary_.uses.push_back({{{.name = call.callee->getNameAsString()}, Feature::Kind::Undefined},
                               &site,
                               named->getExprLoc()});
  }

  /// With relocatable code another source may define it.
  bool isUndefined(const FunctionDecl &callee) const {
    const FunctionDecl *pattern = callee.getTemplateInstantiationPattern();
    return !(pattern ? pattern : &callee)->isDefined() && !callee.isDefined() &&
           !callee.isImplicit() && !callee.isDefaulted() && !callee.isPureVirtual() &&
           !callee.getBuiltinID() && !isKernel(&callee) && !isTrap(callee.getNameAsString()) &&
           !ast_.source().input().options.relocatable &&
           !ast_.source().isStandIn(callee.getCanonicalDecl()->getLocation());
  }

  void readAsm(const Expr &site, const Call &call) {
    const auto *text = call.arguments.empty()
                           ? nullptr
                           : dyn_cast<StringLiteral>(call.arguments[0]->IgnoreParenImpCasts());
    if (!text || !text->isOrdinary()) {
      summary_.unreadAsm = site.getSourceRange();
      return;
    }
    const ASTContext &context = ast_.context();
    for (PtxInstruction &instruction : parsePtx(text->getString())) {
      if (isTrap(instruction.name) && !text->getString().contains('@'))
        traps_.insert(&site);
      Use use{.feature = {std::move(instruction)}, .site = &site};
      if (!isSuspect_(use.feature))
        continue;
      use.location =
          text->getLocationOfByte(use.feature.instruction.offset, context.getSourceManager(),
                                  context.getLangOpts(), context.getTargetInfo());
      use.length = use.feature.instruction.name.size();
      fillInOperands(use.feature.instruction.name, call);
      summary_.uses.push_back(std::move(use));
    }
    if (call.name == asmName)
      notePureAsm(site, call);
  }

  /// A constant operand may complete an instruction's name, as in `mma.m16n8k%4`.
  void fillInOperands(std::string &name, const Call &call) const {
    for (size_t at = 0; (at = name.find('%', at + 1)) != std::string::npos;) {
      StringRef digits = StringRef(name).drop_front(at + 1).take_while(llvm::isDigit);
      size_t operand = 0;
      if (digits.getAsInteger(10, operand) || operand + 1 >= call.arguments.size())
        continue;
      if (std::optional<int64_t> value = ast_.fold(call.arguments[operand + 1]))
        name.replace(at, digits.size() + 1, std::to_string(*value));
    }
  }

  void notePureAsm(const Expr &site, const Call &call) {
    PureAsm pure{&site};
    for (const Expr *operand : llvm::drop_begin(call.arguments))
      if (isa<UnaryOperator>(operand->IgnoreImpCasts()))
        pure.outputs.push_back(localOutput(operand));
    if (!llvm::is_contained(pure.outputs, nullptr))
      pureAsms_.push_back(std::move(pure));
  }

  /// nvcc drops an `asm` that is not volatile where nothing uses its outputs.
  void dropUnusedAsm() {
    for (const PureAsm &pure : pureAsms_) {
      auto otherUses = [&](const VarDecl *output) {
        return countLiveUses(*output, summary_.body->statement) - llvm::count(pure.outputs, output);
      };
      auto isUnused = [&](const VarDecl *output) { return otherUses(output) <= 0; };
      auto isOnlyReturned = [&](const VarDecl *output) {
        return otherUses(output) == returned_.contains(output);
      };
      if (llvm::all_of(pure.outputs, isUnused))
        llvm::erase_if(summary_.uses, [&](const Use &use) { return use.site == pure.site; });
      for (Use &use : summary_.uses)
        use.onlyFeedsResult |= use.site == pure.site && llvm::all_of(pure.outputs, isOnlyReturned);
    }
  }

  void useIntrinsic(const Decl *declaration, const Expr *site, SourceLocation location) {
    std::optional<Feature> feature = declaration ? intrinsicOf(declaration) : std::nullopt;
    if (feature && isSuspect_(*feature) && (site || !ast_.source().isStandIn(location)))
      summary_.uses.push_back({std::move(*feature), site, location});
  }

  void link(const FunctionDecl *to, SourceRange range) {
    if (!to)
      return;
    if (linked_.insert(to->getCanonicalDecl()).second && !isKernel(to))
      summary_.calls.push_back(summary_.links.size());
    summary_.links.push_back({function_, to->getCanonicalDecl(), range});
  }

  Ast &ast_;
  const FeatureTest &isSuspect_;
  const FunctionDecl *function_;
  Summary &summary_;
  llvm::SmallPtrSet<const FunctionDecl *, 8> linked_;
  llvm::DenseSet<const Expr *> called_;
  llvm::DenseSet<const Expr *> written_;
  llvm::DenseSet<const Stmt *> traps_;
  llvm::DenseSet<const Decl *> returned_;
  llvm::DenseSet<const VarDecl *> instances_;
  std::vector<PureAsm> pureAsms_;
};

std::optional<Feature> ownIntrinsic(const Decl *declaration) {
  if (declaration)
    for (const auto *annotation : declaration->specific_attrs<AnnotateAttr>())
      if (std::optional<Feature> feature = Feature::ofAnnotation(annotation->getAnnotation()))
        return feature;
  return std::nullopt;
}

} // namespace

bool isTrap(StringRef name) {
  return isOneOf(name, {"__trap", "__brkpt", "__assert_fail", "__assertfail", "abort",
                        "__builtin_trap", "trap", "brkpt"});
}

std::optional<Feature> intrinsicOf(const Decl *declaration) {
  if (std::optional<Feature> feature = ownIntrinsic(declaration))
    return feature;
  if (const auto *record = dyn_cast<CXXRecordDecl>(declaration))
    return ownIntrinsic(record->getTemplateInstantiationPattern());
  if (const auto *space = dyn_cast<NamespaceDecl>(declaration))
    for (const NamespaceDecl *part : space->redecls())
      if (std::optional<Feature> feature = ownIntrinsic(part))
        return feature;
  return std::nullopt;
}

Summary summarise(const FunctionDecl *function, Ast &ast, const FeatureTest &isSuspect) {
  Summary summary{.body = &ast.bodyOf(function)};
  if (summary.body->statement)
    Reader(ast, isSuspect, function, summary).readFunction(*summary.body);
  return summary;
}

Summary summariseDeclaration(const Decl *declaration, Ast &ast, const FeatureTest &isSuspect) {
  Summary summary;
  Reader(ast, isSuspect, nullptr, summary).readDeclaration(declaration);
  return summary;
}

} // namespace cuarch::cuda
