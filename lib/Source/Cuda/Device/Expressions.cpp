#include "Source/Cuda/Device/Folding.h"
#include "Source/Cuda/Device/Interpreter.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/ASTLambda.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The expression that a wrapper with no meaning of its own stands for, else null.
const Expr *wrapped(const Expr &expression) {
  if (const auto *parens = dyn_cast<ParenExpr>(&expression))
    return parens->getSubExpr();
  if (const auto *full = dyn_cast<FullExpr>(&expression))
    return full->getSubExpr();
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(&expression))
    return bound->getSubExpr();
  if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(&expression))
    return argument->getExpr();
  if (const auto *member = dyn_cast<CXXDefaultInitExpr>(&expression))
    return member->getExpr();
  if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(&expression))
    return parameter->getReplacement();
  return nullptr;
}

void addBases(const CXXRecordDecl &record, SmallVectorImpl<const CXXRecordDecl *> &bases) {
  for (const CXXBaseSpecifier &base : record.bases())
    if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl();
        parent && parent->hasDefinition() && !parent->isEmpty()) {
      bases.push_back(parent);
      addBases(*parent, bases);
    }
}

/// A field has one cell in an object, which is wrong for a base that is virtual or there twice.
bool sharesFields(QualType type) {
  const CXXRecordDecl *record =
      type->isPointerType() ? type->getPointeeCXXRecordDecl() : type->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition())
    return false;
  SmallVector<const CXXRecordDecl *> bases;
  addBases(*record, bases);
  return record->getNumVBases() > 0 ||
         llvm::any_of(bases, [&](const CXXRecordDecl *one) { return llvm::count(bases, one) > 1; });
}

/// Whether a cast of a field's address may be meant to reach the fields beside it.
bool reachesFurther(const CastExpr &cast, const ASTContext &context) {
  auto objectOf = [&](QualType type) { return cast.isGLValue() ? type : type->getPointeeType(); };
  const QualType from = objectOf(cast.getSubExpr()->getType());
  const QualType to = objectOf(cast.getType());
  return !from.isNull() && !to.isNull() &&
         (from->isScalarType() ||
          (!from->isDependentType() && !to->isDependentType() &&
           context.getTypeSizeInCharsIfKnown(to) > context.getTypeSizeInCharsIfKnown(from)));
}

} // namespace

Value Interpreter::evaluate(const Expr *expression) {
  if (!expression || !state_.isAlive || isFinished())
    return Value::opaque();
  visit(*expression);
  // An initialiser in parentheses has no type where Clang could not check it.
  if (const auto *unchecked = dyn_cast<ParenListExpr>(expression)) {
    for (const Stmt *part : unchecked->children())
      execute(part);
    return Value::lost();
  }
  if (const auto *inherited = dyn_cast<CXXInheritedCtorInitExpr>(expression))
    return evaluateInherited(*inherited);
  Value value = compute(*expression);
  for (const FunctionDecl *callee : implicitCalleesOf(*expression))
    if (state_.isAlive)
      enterBlind(callee, expression->getSourceRange(), value);
  return value;
}

Value Interpreter::compute(const Expr &expression) {
  if (const Expr *inner = wrapped(expression))
    return evaluate(inner);
  if (const auto *cast = dyn_cast<CastExpr>(&expression))
    return evaluateCast(*cast);
  if (const auto *reference = dyn_cast<DeclRefExpr>(&expression))
    return evaluateReference(*reference);
  if (const auto *binary = dyn_cast<BinaryOperator>(&expression))
    return evaluateBinary(*binary);
  if (const auto *unary = dyn_cast<UnaryOperator>(&expression))
    return evaluateUnary(*unary);
  if (const auto *choice = dyn_cast<ConditionalOperator>(&expression))
    return evaluateChoice(*choice);
  if (const auto *member = dyn_cast<MemberExpr>(&expression))
    return evaluateMember(*member);
  if (const auto *subscript = dyn_cast<ArraySubscriptExpr>(&expression)) {
    const Expr *base = subscript->getBase()->IgnoreParenImpCasts();
    const bool isArray = base->getType()->isArrayType();
    const Value start = isArray ? evaluate(base) : load(subscript->getBase());
    const Value index = load(subscript->getIdx());
    if (isArray || !start.isLocal())
      return store_.element(start, index);
    return index == Value::constant(0) ? start : store_.around(start);
  }
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(&expression)) {
    Value value = evaluate(temporary->getSubExpr());
    return isObject(temporary->getType()) ? value : materialise(expression, value);
  }
  if (const auto *list = dyn_cast<InitListExpr>(&expression))
    return evaluateList(*list);
  if (isa<CXXThisExpr>(expression))
    return captured(nullptr).value_or(isLambdaCallOperator(frame().body->function) ? Value::opaque()
                                                                                   : frame().self);
  if (const auto *lambda = dyn_cast<LambdaExpr>(&expression))
    return evaluateLambda(*lambda);
  if (isa<ImplicitValueInitExpr, CXXScalarValueInitExpr, CXXNullPtrLiteralExpr>(expression))
    return materialise(expression, Value::constant(0));
  if (expression.isPRValue() && expression.getType()->isIntegralOrEnumerationType())
    if (std::optional<int64_t> number = ast_.fold(&expression);
        number && !task_.sites.contains(&expression) && !isa<CallExpr>(expression))
      return Value::constant(*number);
  if (std::optional<Call> call = asCall(&expression, ast_))
    return evaluateCall(expression, *call);
  return evaluateParts(expression);
}

Value Interpreter::evaluateLambda(const LambdaExpr &lambda) {
  const Value closure =
      materialise(lambda, lambda.isInstantiationDependent() ? Value::lost() : Value::opaque());
  for (auto [field, initialiser] :
       llvm::zip(lambda.getLambdaClass()->fields(), lambda.capture_inits()))
    if (initialiser && !initialiser->isTypeDependent())
      initialise(store_.member(closure, field), field->getType(), initialiser);
  return closure;
}

std::optional<Value> Interpreter::captured(const ValueDecl *variable) {
  const auto *call = dyn_cast<CXXMethodDecl>(frame().body->function);
  if (!call || !isLambdaCallOperator(call))
    return std::nullopt;
  const CXXRecordDecl *closure = call->getParent();
  for (auto [capture, field] : llvm::zip(closure->captures(), closure->fields())) {
    if (variable ? !capture.capturesVariable() || capture.getCapturedVar() != variable
                 : !capture.capturesThis())
      continue;
    const Value address = store_.member(frame().self, field);
    const bool isCopy =
        capture.getCaptureKind() == LCK_ByCopy || capture.getCaptureKind() == LCK_StarThis;
    return isCopy ? address : store_.read(state_.contents, address);
  }
  return std::nullopt;
}

Value Interpreter::evaluateParts(const Expr &expression) {
  Value value = expression.isInstantiationDependent() ? Value::lost() : Value::opaque();
  if (expression.containsErrors())
    noteEffect();
  for (const Stmt *child : expression.children()) {
    const auto *part = dyn_cast_or_null<Expr>(child);
    if (!part) {
      execute(child);
      continue;
    }
    const Value own = evaluate(part);
    value = Value::derived(value, store_.summary(state_.contents, own));
    // What was not understood is a gap, and takes no constant away.
    if (!expression.isInstantiationDependent())
      store_.escape(state_.contents, own);
  }
  return materialise(expression, value);
}

Value Interpreter::local(const void *owner) {
  Cell cell = store_.cellOf(owner);
  frame().locals.insert(cell);
  return Value::address(cell);
}

Value Interpreter::materialise(const Expr &expression, Value value) {
  bool isTemporary = isa<MaterializeTemporaryExpr>(expression) ||
                     (expression.isPRValue() && isObject(expression.getType()));
  if (!isTemporary)
    return value;
  Value address = local(&expression);
  store_.write(state_.contents, address, value);
  return address;
}

Value Interpreter::load(const Expr *expression) {
  loaded_ = expression ? expression->IgnoreParens() : nullptr;
  Value value = evaluate(expression);
  if (!expression || !expression->isGLValue() || isObject(expression->getType()))
    return value;
  noteRead(value);
  if (expression->getType().isVolatileQualified())
    return Value::runtime();
  value = store_.read(state_.contents, value);
  if (value.is(Value::Kind::Opaque) && expression->getType()->isIntegralOrEnumerationType())
    if (std::optional<int64_t> number = ast_.fold(expression))
      return Value::constant(*number);
  return value;
}

bool Interpreter::keepsEveryArm(const Expr *condition) {
  // Clang has marked the condition of `if constexpr` as constant.
  return ast_.source().input().options.unoptimised && !isa<ConstantExpr>(condition) &&
         !(frame().body->function->hasAttr<AlwaysInlineAttr>() && ast_.fold(condition));
}

/// A test of the function's own data is no constant of a missing header, whatever the data's type.
bool Interpreter::namesVariable(const Expr &broken) {
  const FunctionDecl *function = frame().body->function;
  const Declaration *holder = ast_.holderOf(function);
  if (!holder || !ast_.source().directives().lacksDeviceHeaders())
    return false;
  const TokenIndex &index = ast_.tokensOf(*holder);
  std::optional<size_t> first = index.find(broken.getBeginLoc());
  std::optional<size_t> last = index.find(broken.getEndLoc());
  return first && last && ast_.outline().tokens()[*first - 2].isNot(tok::kw_constexpr) &&
         ast_.namesOwnData(*function, *first, *last + 1);
}

Value Interpreter::test(const Expr *condition) {
  if (keepsEveryArm(condition))
    return Value::derived(load(condition), Value::runtime());
  if (std::optional<int64_t> number = ast_.fold(condition))
    return Value::constant(*number != 0);
  Value value = converted(load(condition), context_.BoolTy, context_);
  tested_ = condition->getBeginLoc();
  if (condition->isInstantiationDependent() && !value.is(Value::Kind::Constant))
    return namesVariable(*condition) ? Value::opaque() : Value::lost();
  // A statement that was dropped may have made it constant.
  return frame().body->state == Body::State::Whole || value.is(Value::Kind::Lost) ? value
                                                                                  : Value::opaque();
}

void Interpreter::initialise(Value address, QualType type, const Expr *initialiser) {
  if (!isObject(type))
    return store_.write(state_.contents, address,
                        type->isReferenceType() ? evaluate(initialiser) : load(initialiser));
  // A constructor may keep `this`.
  if (initialiser && address.is(Value::Kind::Address))
    destination_ = {initialiser->IgnoreImplicit()->IgnoreParenCasts(), address};
  store_.copy(state_.contents, address, noteRead(evaluate(initialiser)));
}

void Interpreter::copyFields(const CXXRecordDecl *record, Value to, Value from) {
  record = record ? record->getDefinition() : nullptr;
  if (!record || record->isUnion() || record->isInvalidDecl())
    return store_.write(state_.contents,
                        to.isLocal() ? Value{Value::Kind::Interior, to.number} : to,
                        store_.summary(state_.contents, from));
  for (const CXXBaseSpecifier &base : record->bases())
    copyFields(base.getType()->getAsCXXRecordDecl(), to, from);
  for (const FieldDecl *field : record->fields())
    store_.copy(state_.contents, store_.member(to, field), store_.member(from, field));
}

void Interpreter::assign(Value address, Value value) {
  if (!address.isLocal())
    noteEffect();
  store_.write(state_.contents, address, value);
}

Value Interpreter::evaluateReference(const DeclRefExpr &reference) {
  const ValueDecl *named = reference.getDecl();
  if (reference.containsErrors())
    return evaluateParts(reference);
  if (const auto *function = dyn_cast<FunctionDecl>(named)) {
    // Whoever gets its address may call it.
    enterPerhaps({function}, reference.getSourceRange());
    return Value::opaque();
  }
  if (reference.refersToEnclosingVariableOrCapture())
    if (std::optional<Value> address = captured(named))
      return *address;
  if (const auto *binding = dyn_cast<BindingDecl>(named); binding && binding->getBinding())
    return evaluate(binding->getBinding());
  const auto *variable = dyn_cast<VarDecl>(named);
  if (!variable) {
    std::optional<int64_t> number = ast_.fold(&reference);
    return number ? Value::constant(*number) : evaluateParts(reference);
  }
  return addressOf(*variable, reference);
}

Value Interpreter::addressOf(const VarDecl &variable, const Expr &reference) {
  Value address = Value::address(store_.cellOf(&variable));
  // What a block keeps to itself is no effect of the kernel's.
  if (isSharedVariable(&variable)) {
    sharedCells_[address.number] = &variable;
    result_.sharedReads.try_emplace(&variable, Reach::Unknown);
    store_.write(state_.contents, address, Value::runtime());
    return {Value::Kind::Interior, address.number};
  }
  if (variable.hasLocalStorage())
    return variable.getType()->isReferenceType() ? store_.read(state_.contents, address) : address;
  if (!variable.getType().isConstant(context_) || !variable.getAnyInitializer())
    return Value::runtime();
  std::optional<int64_t> number = ast_.fold(&reference);
  bool isBroken = variable.getAnyInitializer()->containsErrors();
  store_.write(state_.contents, address,
               number ? Value::constant(*number) : (isBroken ? Value::lost() : Value::opaque()));
  return address;
}

Value Interpreter::evaluateMember(const MemberExpr &member) {
  Value object = member.isArrow() ? load(member.getBase()) : evaluate(member.getBase());
  if (const auto *variable = dyn_cast<VarDecl>(member.getMemberDecl()))
    return addressOf(*variable, member);
  const auto *field = dyn_cast<FieldDecl>(member.getMemberDecl());
  if (!field) {
    std::optional<int64_t> number = ast_.fold(&member);
    return number ? Value::constant(*number) : Value::opaque();
  }
  if (field->getParent()->isUnion() && object.isLocal())
    return {Value::Kind::Interior, object.number};
  Value address = store_.member(object, field);
  return field->getType()->isReferenceType() ? store_.read(state_.contents, address) : address;
}

Value Interpreter::evaluateCast(const CastExpr &cast) {
  const Expr *operand = cast.getSubExpr();
  switch (cast.getCastKind()) {
  case CK_LValueToRValue:
    return load(operand);
  case CK_ArrayToPointerDecay:
    return store_.withinArray(evaluate(operand));
  case CK_BitCast:
  case CK_LValueBitCast: {
    const Value address = evaluate(operand);
    return address.is(Value::Kind::Address) && reachesFurther(cast, context_)
               ? store_.around(address)
               : store_.withinArray(address);
  }
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    const Value address = evaluate(operand);
    return address.isLocal() && sharesFields(operand->getType()) ? store_.withinArray(address)
                                                                 : address;
  }
  case CK_PointerToIntegral: {
    const Value address = noteRead(evaluate(operand));
    store_.escape(state_.contents, address);
    return store_.summary(state_.contents, address);
  }
  case CK_Dependent:
    return evaluateParts(cast);
  default:
    Value value = evaluate(operand);
    return cast.isGLValue() || isObject(cast.getType())
               ? value
               : converted(value, cast.getType(), context_);
  }
}

Value Interpreter::evaluateUnary(const UnaryOperator &unary) {
  const Expr *operand = unary.getSubExpr();
  if (unary.getOpcode() == UO_AddrOf)
    return evaluate(operand);
  if (unary.isIncrementDecrementOp()) {
    Value address = evaluate(operand);
    Value before = store_.read(state_.contents, address);
    Value after = combine(unary.isIncrementOp() ? BO_Add : BO_Sub, store_.around(before),
                          Value::constant(1), operand->getType());
    assign(address, converted(after, operand->getType(), context_));
    return unary.isPrefix() ? address : before;
  }
  Value value = load(operand);
  if (unary.getOpcode() == UO_LNot)
    value = combine(BO_EQ, value, Value::constant(0), context_.IntTy);
  else if (unary.getOpcode() == UO_Minus)
    value = combine(BO_Sub, Value::constant(0), value, context_.IntTy);
  else if (unary.getOpcode() == UO_Not)
    value = combine(BO_Xor, value, Value::constant(-1), context_.IntTy);
  return unary.isGLValue() ? value : converted(value, unary.getType(), context_);
}

Value Interpreter::evaluateBinary(const BinaryOperator &binary) {
  const Expr *left = binary.getLHS();
  const Expr *right = binary.getRHS();
  if (binary.isLogicalOp())
    return evaluateLogical(binary);
  if (binary.isCommaOp()) {
    evaluate(left);
    return evaluate(right);
  }
  if (binary.isPtrMemOp()) {
    const Value object = binary.getOpcode() == BO_PtrMemI ? load(left) : evaluate(left);
    load(right);
    return store_.withinArray(object);
  }
  if (!binary.isAssignmentOp()) {
    const Value first = store_.around(load(left));
    return converted(
        combine(binary.getOpcode(), first, store_.around(load(right)), left->getType()),
        binary.getType(), context_);
  }
  Value value = load(right);
  Value address = evaluate(left);
  if (binary.isCompoundAssignmentOp())
    value = combine(BinaryOperator::getOpForCompoundAssignment(binary.getOpcode()),
                    store_.around(store_.read(state_.contents, address)), value, left->getType());
  assign(address, converted(value, left->getType(), context_));
  return address;
}

Value Interpreter::evaluateLogical(const BinaryOperator &binary) {
  Value decisive = Value::constant(binary.getOpcode() == BO_LOr);
  Value left = test(binary.getLHS());
  if (left == decisive)
    return decisive;
  Value right;
  branch(
      left.is(Value::Kind::Constant) ? Value::constant(1) : left,
      [&] { right = test(binary.getRHS()); }, [] {});
  if (right == decisive || left.is(Value::Kind::Constant))
    return right;
  // Either side that might be constant might decide it.
  return left.kind < right.kind ? right : left;
}

Value Interpreter::evaluateChoice(const ConditionalOperator &choice) {
  // A choice of variables is one of their values, unless it may be written to.
  const bool isRead = !isObject(choice.getType()) && (!choice.isGLValue() || &choice == loaded_ ||
                                                      choice.getType().isConstQualified());
  Value condition = test(choice.getCond());
  auto arm = [&](const Expr *operand) { return isRead ? load(operand) : evaluate(operand); };
  if (condition.is(Value::Kind::Constant))
    return evaluate(condition.number ? choice.getTrueExpr() : choice.getFalseExpr());
  Value one;
  Value other;
  branch(
      condition, [&] { one = arm(choice.getTrueExpr()); },
      [&] { other = arm(choice.getFalseExpr()); });
  Value value = store_.merge(state_.contents, one, other, condition);
  if (value.is(Value::Kind::Runtime) && one.hasRange() && other.hasRange())
    value =
        Value::between(std::min(one.number, other.number), std::max(one.highest, other.highest));
  value = extremeOf(choice, one, other, context_).value_or(value);
  if (!choice.isGLValue() || !isRead)
    return value;
  Value address = local(&choice);
  store_.write(state_.contents, address, value);
  return address;
}

Value Interpreter::evaluateList(const InitListExpr &list) {
  if (!isObject(list.getType()) || (list.isSemanticForm() && list.isTransparent())) {
    if (list.getNumInits() == 1)
      return evaluate(list.getInit(0));
    return list.getNumInits() == 0 ? Value::constant(0) : evaluateParts(list);
  }
  const CXXRecordDecl *record = list.getType()->getAsCXXRecordDecl();
  if (record && (record->isUnion() || record->getNumBases() > list.getNumInits()))
    return evaluateParts(list);
  Value object = materialise(list, Value::constant(0));
  evaluate(list.getArrayFiller());
  ArrayRef<Expr *> initialisers = list.inits();
  if (record) {
    for (const CXXBaseSpecifier &base : record->bases())
      copyFields(base.getType()->getAsCXXRecordDecl(), object,
                 noteRead(evaluate(initialisers.consume_front())));
    for (const FieldDecl *field : record->fields())
      if (!field->isUnnamedBitField() && !initialisers.empty())
        initialise(store_.member(object, field), field->getType(), initialisers.consume_front());
  } else {
    for (auto [index, initialiser] : llvm::enumerate(initialisers))
      if (initialiser)
        initialise(store_.element(object, Value::constant(index)), initialiser->getType(),
                   initialiser);
  }
  return object;
}

} // namespace cuarch::cuda
