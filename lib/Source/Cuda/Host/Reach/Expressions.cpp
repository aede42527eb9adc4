#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"

namespace cuarch::cuda {

using namespace clang;

const ValueDecl *storageOf(const Expr *expression) {
  expression = expression->IgnoreParenCasts();
  if (const auto *unary = dyn_cast<UnaryOperator>(expression))
    return storageOf(unary->getSubExpr());
  const Decl *named =
      expression->containsErrors() ? nullptr : expression->getReferencedDeclOfCallee();
  return isa_and_nonnull<VarDecl, FieldDecl>(named) ? cast<ValueDecl>(named) : nullptr;
}

Quantity HostWalker::FunctionWalker::evaluate(const Expr *expression) {
  if (!expression)
    return {};
  Quantity value = compute(expression);
  walk_.asksDevice |= value.isOfDevice();
  return value;
}

Quantity HostWalker::FunctionWalker::compute(const Expr *expression) {
  expression = expression->IgnoreParenCasts()->IgnoreImplicit()->IgnoreParenCasts();
  if (std::optional<Launch> launch = asLaunch(expression, ast_))
    return evaluateLaunch(*expression, *launch);
  // An initialiser in parentheses has no type where Clang could not check it.
  if (!expression->getType().isNull() && expression->getType()->isIntegralOrEnumerationType())
    if (std::optional<int64_t> number = foldedValue(expression, ast_.context()))
      return Quantity::constant(*number);
  if (const auto *construction = dyn_cast<CXXConstructExpr>(expression);
      construction &&
      isOneOf(construction->getConstructor()->getParent()->getName(), {"dim3", "__cuarch_ignored"}))
    return evaluateDim3(*construction);
  if (std::optional<Call> call = asCall(expression, ast_))
    return evaluateCall(*expression, *call);
  if (const auto *binary = dyn_cast<BinaryOperator>(expression))
    return evaluateBinary(*binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(expression);
      unary && unary->getOpcode() == UO_LNot)
    return combine(BO_EQ, evaluate(unary->getSubExpr()), Quantity::constant(0));
  if (const auto *lambda = dyn_cast<LambdaExpr>(expression))
    return evaluateLambda(*lambda);
  if (const auto *choice = dyn_cast<ConditionalOperator>(expression)) {
    branch(choice->getCond(), choice->getTrueExpr(), choice->getFalseExpr());
    return Quantity::derived(evaluate(choice->getCond()));
  }

  // What is stored in a table may be picked from it by the GPU.
  Gpus before = gpus_;
  if (isa<InitListExpr>(expression) && !owner_.asking_.empty())
    gpus_ = gpus_.inDoubt();
  Quantity value;
  for (const Stmt *child : expression->children()) {
    if (const auto *part = dyn_cast_or_null<Expr>(child))
      value = Quantity::derived(value, evaluate(part));
    else
      execute(child);
  }
  if (isa<InitListExpr>(expression))
    gpus_ = before;
  if (isa<CXXThrowExpr>(expression))
    gpus_ = {};
  return isa<UnaryOperator>(expression) ? value : evaluateName(*expression, value);
}

Quantity HostWalker::FunctionWalker::evaluateDim3(const CXXConstructExpr &construction) {
  Quantity threads = Quantity::constant(1);
  for (const Expr *extent : construction.arguments())
    if (!isa<CXXDefaultArgExpr>(extent))
      threads = combine(BO_Mul, threads, evaluate(extent));
  return threads;
}

Quantity HostWalker::FunctionWalker::evaluateName(const Expr &expression, const Quantity &parts) {
  const ValueDecl *storage = storageOf(&expression);
  if (isa<DeclRefExpr, OverloadExpr>(expression))
    record(HostStep::Kind::Call, namedFunction(&expression, ast_), expression);
  // It is taken out while it runs, since it may name itself.
  if (const LambdaExpr *lambda = lambdas_.lookup(storage)) {
    lambdas_.erase(storage);
    Quantity result = evaluateLambda(*lambda);
    lambdas_[storage] = lambda;
    return result;
  }
  if (const auto *binding = dyn_cast_or_null<BindingDecl>(expression.getReferencedDeclOfCallee()))
    return Quantity::derived(values_.lookup(binding->getDecomposedDecl()));
  StringRef name = writtenName(&expression, ast_);
  if (auto known = values_.find(storage); storage && known != values_.end()) {
    const Quantity &value = known->second;
    if ((value.isKnown() || value.kind == Quantity::Kind::Guarded) && !changing_.contains(storage))
      return value;
    if (value.isOfDevice())
      return Quantity::undecided();
  }
  bool isOfRuntime = !storage || ast_.source().isStandIn(storage->getLocation());
  if (std::optional<Quantity> property = Quantity::ofProperty(name); property && isOfRuntime)
    return *property;
  return soundsLikeDeviceTest(name) || isSetFromDevice(storage) ? Quantity::undecided() : parts;
}

bool HostWalker::FunctionWalker::isSetFromDevice(const ValueDecl *storage) const {
  const auto *variable = dyn_cast_or_null<VarDecl>(storage);
  if (!storage || (variable && variable->isLocalVarDeclOrParm()) ||
      !storage->getType()->isIntegralOrEnumerationType() ||
      ast_.source().isStandIn(storage->getLocation()))
    return false;
  Name name = storage->getIdentifier();
  const Outline &outline = owner_.scan_.outline();
  for (const Declaration *asker : owner_.asking_.members())
    for (size_t at = asker->begin; at < asker->end; ++at)
      if (outline.nameAt(at) == name && outline.tokens()[at + 1].is(tok::equal))
        return true;
  return false;
}

Quantity HostWalker::FunctionWalker::evaluateBinary(const BinaryOperator &binary) {
  Quantity right = evaluate(binary.getRHS());
  if (binary.getOpcode() == BO_Assign)
    return assign(binary.getLHS(), right);
  Quantity left = evaluate(binary.getLHS());
  if (binary.isCompoundAssignmentOp())
    return assign(
        binary.getLHS(),
        combine(BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()), left, right));
  return combine(binary.getOpcode(), left, right);
}

Quantity HostWalker::FunctionWalker::assign(const Expr *target, Quantity value) {
  const ValueDecl *storage = storageOf(target);
  if (underDeviceTest_ && !value.isOfDevice())
    value = Quantity::undecided();
  else if (conditions_ > 0 && value.kind == Quantity::Kind::Constant)
    value = {};
  if (storage)
    values_[storage] = value;
  // The whole is no longer what it was made as.
  if (const auto *member = dyn_cast<MemberExpr>(target->IgnoreParenCasts()))
    if (auto whole = values_.find(storageOf(member->getBase())); whole != values_.end())
      whole->second = Quantity::derived(whole->second);
  return value;
}

Quantity HostWalker::FunctionWalker::evaluateLambda(const LambdaExpr &lambda) {
  if (lambda.isGenericLambda())
    return {};
  Gpus outerReturned = std::exchange(returned_, {});
  std::vector<GuardedValue> outerResults = std::exchange(results_, {});
  Gpus before = gpus_;
  execute(lambda.getBody());
  gpus_ = before;
  returned_ = outerReturned;
  return Quantity::derived(Quantity::oneOf(std::exchange(results_, std::move(outerResults))));
}

} // namespace cuarch::cuda
