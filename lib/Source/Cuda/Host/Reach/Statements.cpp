#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"

namespace cuarch::cuda {

using namespace clang;

void HostWalker::FunctionWalker::run(const Body &body) {
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(body.function))
    for (const CXXCtorInitializer *initialiser : constructor->inits())
      evaluate(initialiser->getInit());
  if (body.state != Body::State::Whole)
    allowForDamage(*body.function);
  execute(body.statement);
  walk_.returning = gpus_ | returned_;
  walk_.result = Quantity::oneOf(std::move(results_));
}

void HostWalker::FunctionWalker::allowForDamage(const FunctionDecl &function) {
  const Declaration *written = ast_.declarationOf(&function);
  Scan &scan = owner_.scan_;
  if (!written || !scan.source().directives().missingHeaders().empty() ||
      scan.graph().mentioning(scan.source().name("cudaFuncSetAttribute")).contains(*written))
    walk_.steps.push_back({.kind = HostStep::Kind::OptIn, .from = identity_});
  if (written && owner_.asking_.contains(*written)) {
    gpus_ = gpus_.inDoubt();
    walk_.asksDevice = true;
  }
}

void HostWalker::FunctionWalker::execute(const Stmt *statement) {
  if (!statement)
    return;
  if (const auto *expression = dyn_cast<Expr>(statement)) {
    evaluate(expression);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration); variable && variable->getInit())
        declare(*variable);
  } else if (const auto *choice = dyn_cast<IfStmt>(statement)) {
    execute(choice->getInit());
    execute(choice->getConditionVariableDeclStmt());
    branch(choice->getCond(), choice->getThen(), choice->getElse());
  } else if (const auto *exit = dyn_cast<ReturnStmt>(statement)) {
    executeReturn(*exit);
  } else if (isa<BreakStmt, ContinueStmt, GotoStmt>(statement)) {
    jumped_ |= std::exchange(gpus_, {});
  } else if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(statement)) {
    executeLoopOrSwitch(*statement);
  } else {
    if (isa<SwitchCase>(statement))
      gpus_ |= selected_;
    else if (isa<LabelStmt>(statement))
      gpus_ |= jumped_;
    for (const Stmt *child : statement->children())
      if (!isa_and_nonnull<CXXCatchStmt>(child))
        execute(child);
  }
}

void HostWalker::FunctionWalker::declare(const VarDecl &variable) {
  if (const auto *lambda = dyn_cast<LambdaExpr>(variable.getInit()->IgnoreUnlessSpelledInSource());
      lambda && !lambda->isGenericLambda() && variable.isReferenced()) {
    lambdas_[&variable] = lambda;
    return;
  }
  // `auto kernel = &scale<float>;` launches nothing: what counts is where the variable is used.
  if (const FunctionDecl *named = namedFunction(variable.getInit(), ast_);
      !named || !isKernel(named) || asCall(variable.getInit()->IgnoreParenCasts(), ast_))
    values_[&variable] = evaluate(variable.getInit());
}

void HostWalker::FunctionWalker::executeReturn(const ReturnStmt &exit) {
  Quantity value = exit.getRetValue() ? evaluate(exit.getRetValue()) : Quantity();
  if (gpus_.possible)
    appendNew(results_, GuardedValue{std::move(value), gpus_});
  returned_ |= std::exchange(gpus_, {});
}

void HostWalker::FunctionWalker::executeLoopOrSwitch(const Stmt &statement) {
  Gpus before = gpus_;
  Gpus outerJumped = std::exchange(jumped_, {});
  Gpus outerSelected = selected_;
  bool wasUnderTest = underDeviceTest_;
  if (const auto *selection = dyn_cast<SwitchStmt>(&statement)) {
    bool isOfDevice = evaluate(selection->getCond()).isOfDevice();
    underDeviceTest_ |= isOfDevice;
    selected_ = isOfDevice ? gpus_.inDoubt() : gpus_;
    gpus_ = {};
    execute(selection->getBody());
    gpus_ |= selected_;
  } else {
    ++conditions_;
    forgetAssigned(&statement);
    for (const Stmt *part : statement.children())
      execute(part);
    --conditions_;
    gpus_ |= isa<DoStmt>(statement) ? Gpus() : before;
  }
  gpus_ |= jumped_;
  jumped_ = outerJumped;
  selected_ = outerSelected;
  underDeviceTest_ = wasUnderTest;
}

void HostWalker::FunctionWalker::forgetAssigned(const Stmt *statement) {
  const Expr *target = nullptr;
  if (const auto *binary = dyn_cast<BinaryOperator>(statement); binary && binary->isAssignmentOp())
    target = binary->getLHS();
  else if (const auto *unary = dyn_cast<UnaryOperator>(statement);
           unary && unary->isIncrementDecrementOp())
    target = unary->getSubExpr();
  if (target)
    changing_.insert(storageOf(target));
  for (const Stmt *child : statement->children())
    if (child)
      forgetAssigned(child);
}

void HostWalker::FunctionWalker::branch(const Expr *condition, const Stmt *whenTrue,
                                        const Stmt *whenFalse) {
  Outcome outcome = test(condition);
  Gpus before = gpus_;
  bool wasUnderTest = underDeviceTest_;
  underDeviceTest_ |= outcome.whenTrue.sure != everyGpu && outcome.whenFalse.sure != everyGpu;
  ++conditions_;
  // With an arm that cannot be decided, all that matters is whether it comes back.
  auto runArm = [&](const Stmt *arm, Gpus gpus) {
    gpus_ = before & gpus;
    execute(arm);
    return gpus_;
  };
  GpuMask undecided = before.sure & ~(outcome.whenTrue | outcome.whenFalse).sure;
  Gpus after = runArm(whenTrue, outcome.whenTrue);
  gpus_ = after | runArm(whenFalse, outcome.whenFalse);
  if (!mayLeave(whenTrue) && !mayLeave(whenFalse))
    gpus_.sure |= undecided & gpus_.possible;
  --conditions_;
  underDeviceTest_ = wasUnderTest;
}

bool HostWalker::FunctionWalker::mayLeave(const Stmt *statement) const {
  if (!statement || isa<LambdaExpr>(statement))
    return false;
  if (isa<ReturnStmt, CXXThrowExpr, ContinueStmt, BreakStmt, GotoStmt>(statement))
    return true;
  std::optional<Call> call = asCall(statement, ast_);
  return (call && neverReturns(*call)) ||
         llvm::any_of(statement->children(), [&](const Stmt *child) { return mayLeave(child); });
}

bool HostWalker::FunctionWalker::neverReturns(const Call &call) {
  return isOneOf(call.name, {"exit", "abort", "_exit", "_Exit", "terminate", "__assert_fail"}) ||
         (call.callee && call.callee->isNoReturn());
}

Outcome HostWalker::FunctionWalker::test(const Expr *condition) {
  condition = condition->IgnoreParenImpCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(condition);
      unary && unary->getOpcode() == UO_LNot) {
    Outcome inner = test(unary->getSubExpr());
    return {inner.whenFalse, inner.whenTrue};
  }
  const auto *binary = dyn_cast<BinaryOperator>(condition);
  if (!binary || !binary->isLogicalOp())
    return Outcome::of(evaluate(condition));
  Outcome left = test(binary->getLHS());
  Outcome right = test(binary->getRHS());
  if (binary->getOpcode() == BO_LAnd)
    return {left.whenTrue & right.whenTrue, left.whenFalse | (left.whenTrue & right.whenFalse)};
  return {left.whenTrue | (left.whenFalse & right.whenTrue), left.whenFalse & right.whenFalse};
}

} // namespace cuarch::cuda
