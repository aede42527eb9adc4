#include "Source/Cuda/Device/Folding.h"
#include "Source/Cuda/Device/Interpreter.h"

#include <clang/AST/StmtCXX.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr int maxUnrolledTurns = 64;
/// How often a loop's body is run for its variables to settle.
constexpr int maxMergedTurns = 8;
/// After this many steps no more loops are unrolled, so that the rest can still be reached.
constexpr size_t unrollingSteps = 300'000;

Reach reachUnder(Value test) {
  if (test.is(Value::Kind::Lost))
    return Reach::Doubtful;
  return test.is(Value::Kind::Opaque) ? Reach::Possible : Reach::Certain;
}

Value lessFoldable(Value one, Value other) { return one.kind < other.kind ? other : one; }

bool takes(const CaseStmt &label, int64_t number, Ast &ast) {
  return label.getRHS() ? ast.fold(label.getLHS()) <= number && number <= ast.fold(label.getRHS())
                        : ast.fold(label.getLHS()) == number;
}

} // namespace

void Interpreter::execute(const Stmt *statement) {
  if (!statement || isFinished())
    return;
  if (const auto *block = dyn_cast<CompoundStmt>(statement)) {
    for (const Stmt *inner : block->body())
      execute(inner);
    destroyLocals(*block);
  } else if (const auto *label = dyn_cast<SwitchCase>(statement)) {
    executeLabel(*label);
  } else if (const auto *target = dyn_cast<LabelStmt>(statement)) {
    join(frame().labels[target->getDecl()]);
    frame().passedLabels.insert(target->getDecl());
    execute(target->getSubStmt());
  } else if (!state_.isAlive) {
    return;
  } else if (const auto *expression = dyn_cast<Expr>(statement)) {
    discarded_ = expression->IgnoreParenCasts();
    evaluate(expression);
  } else if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *declaration : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        declare(*variable);
  } else {
    executeControl(*statement);
  }
}

void Interpreter::executeControl(const Stmt &statement) {
  if (const auto *choice = dyn_cast<IfStmt>(&statement)) {
    execute(choice->getInit());
    execute(choice->getConditionVariableDeclStmt());
    auto arm = [&](const Stmt *body, bool holds) {
      assume(choice->getCond(), holds);
      execute(body);
    };
    branch(
        test(choice->getCond()), [&] { arm(choice->getThen(), true); },
        [&] { arm(choice->getElse(), false); });
  } else if (const auto *counted = dyn_cast<ForStmt>(&statement)) {
    execute(counted->getInit());
    executeLoop(counted->getCond(), {counted->getBody()}, counted->getInc(), true,
                counted->getConditionVariableDeclStmt());
  } else if (const auto *loop = dyn_cast<WhileStmt>(&statement)) {
    executeLoop(loop->getCond(), {loop->getBody()}, nullptr, true,
                loop->getConditionVariableDeclStmt());
  } else if (const auto *repeat = dyn_cast<DoStmt>(&statement)) {
    executeLoop(repeat->getCond(), {repeat->getBody()}, nullptr, false);
  } else if (const auto *range = dyn_cast<CXXForRangeStmt>(&statement)) {
    for (const Stmt *part : {range->getRangeStmt(), range->getBeginStmt(), range->getEndStmt()})
      execute(part);
    executeLoop(range->getCond(), {range->getLoopVarStmt(), range->getBody()}, range->getInc(),
                true);
  } else if (const auto *selection = dyn_cast<SwitchStmt>(&statement)) {
    executeSwitch(*selection);
  } else if (const auto *exit = dyn_cast<ReturnStmt>(&statement)) {
    if (exit->getRetValue())
      initialise(Value::address(frame().result), frame().body->function->getReturnType(),
                 exit->getRetValue());
    jump(frame().returned);
  } else if (const auto *go = dyn_cast<GotoStmt>(&statement)) {
    result_.skippedCode |= frame().passedLabels.contains(go->getLabel());
    jump(frame().labels[go->getLabel()]);
  } else if (isa<BreakStmt>(statement) && frame().broken) {
    jump(*frame().broken);
  } else if (isa<ContinueStmt>(statement) && frame().continued) {
    jump(*frame().continued);
  } else {
    for (const Stmt *child : statement.children())
      execute(child);
  }
}

void Interpreter::declare(const VarDecl &variable) {
  if (!variable.hasLocalStorage() || isSharedVariable(&variable))
    return;
  Value address = local(&variable);
  const Expr *initialiser = variable.getInit();
  // Clang has already worked a constant out, perhaps through a long table.
  const APValue *constant = variable.isConstexpr() ? variable.getEvaluatedValue() : nullptr;
  if (constant && constant->isInt())
    return store_.write(state_.contents, address,
                        Value::constant(constant->getInt().extOrTrunc(64).getSExtValue()));
  auto isUnused = [&] {
    return !variable.isReferenced() ||
           (watchesResults_ && isa<CallExpr>(initialiser->IgnoreParenCasts()) &&
            countLiveUses(variable, frame().body->statement) == 0);
  };
  if (initialiser && isUnused())
    discarded_ = initialiser->IgnoreParenCasts();
  if (initialiser)
    initialise(address, variable.getType(), initialiser);
  else
    store_.write(state_.contents, address,
                 variable.isInvalidDecl() ? Value::lost() : Value::opaque());
  if (const auto *unpacked = dyn_cast<DecompositionDecl>(&variable))
    for (const BindingDecl *binding : unpacked->bindings())
      if (const VarDecl *holder = binding->getHoldingVar())
        declare(*holder);
  // This stands for every jump out of its block.
  for (const FunctionDecl *destructor : destructorsOf(variable.getType())) {
    store_.escapeHeld(state_.contents, address);
    if (!task_.asksForWork)
      enterBlind(destructor, variable.getLocation(), Value::opaque());
  }
}

void Interpreter::destroyLocals(const CompoundStmt &block) {
  for (const Stmt *statement : llvm::reverse(block.body()))
    if (const auto *declarations = dyn_cast<DeclStmt>(statement))
      for (const Decl *declaration : declarations->decls())
        if (const auto *variable = dyn_cast<VarDecl>(declaration);
            variable && variable->hasLocalStorage())
          destroy(*variable);
}

void Interpreter::destroy(const VarDecl &variable) {
  for (const FunctionDecl *destructor : destructorsOf(variable.getType())) {
    // A destructor that a jump runs may be all the work that the kernel does.
    if (state_.isAlive)
      enterBlind(destructor, variable.getLocation(), Value::address(store_.cellOf(&variable)));
    else
      result_.skippedCode |= task_.asksForWork && !result_.traps;
  }
}

void Interpreter::absorb(State &into, State other, Value chooser) {
  if (!other.isAlive)
    return;
  if (!into.isAlive) {
    into = std::move(other);
    return;
  }
  store_.merge(into.contents, other.contents, chooser);
  into.reach = std::min(into.reach, other.reach);
  into.hasEffect |= other.hasEffect;
}

void Interpreter::assume(const Expr *condition, bool holds) {
  condition = condition->IgnoreParenImpCasts();
  if (const auto *negation = dyn_cast<UnaryOperator>(condition);
      negation && negation->getOpcode() == UO_LNot)
    return assume(negation->getSubExpr(), !holds);
  const auto *comparison = dyn_cast<BinaryOperator>(condition);
  if (comparison && (!comparison->isComparisonOp() || comparison->getOpcode() == BO_Cmp))
    return;
  const auto *reference = dyn_cast<DeclRefExpr>(
      comparison ? comparison->getLHS()->IgnoreParenLValueCasts() : condition);
  const auto *variable = reference ? dyn_cast<VarDecl>(reference->getDecl()) : nullptr;
  if (!variable || !variable->hasLocalStorage() || isSharedVariable(variable) ||
      !variable->getType()->isIntegerType() || ast_.source().input().options.unoptimised)
    return;
  Value address = Value::address(store_.cellOf(variable));
  Value value = store_.read(state_.contents, address);
  std::optional<int64_t> bound = !value.is(Value::Kind::Runtime) ? std::nullopt
                                 : comparison                    ? ast_.fold(comparison->getRHS())
                                                                 : 0;
  if (!bound)
    return;
  BinaryOperatorKind op = comparison ? comparison->getOpcode() : BO_NE;
  store_.write(state_.contents, address,
               narrowed(value, holds ? op : BinaryOperator::negateComparisonOp(op), *bound,
                        variable->getType()));
}

void Interpreter::jump(Junction &junction) {
  ++jumps_;
  Value chooser = junction ? lessFoldable(junction->chooser, control_) : control_;
  State leaving{std::exchange(state_.contents, Contents()), state_.reach, state_.isAlive,
                state_.hasEffect};
  if (junction)
    absorb(*junction, std::move(leaving), chooser);
  else
    junction = std::move(leaving);
  junction->chooser = chooser;
  state_.isAlive = false;
}

void Interpreter::join(Junction &junction) {
  if (junction) {
    Value chooser = junction->chooser;
    absorb(state_, std::move(*junction), chooser);
  }
  junction.reset();
}

void Interpreter::branch(Value test, llvm::function_ref<void()> whenTrue,
                         llvm::function_ref<void()> whenFalse) {
  if (test.is(Value::Kind::Constant))
    return test.number ? whenTrue() : whenFalse();
  Reach before = state_.reach;
  size_t jumpsBefore = jumps_;
  Value outer = std::exchange(control_, lessFoldable(control_, test));
  state_.reach = std::max(before, reachUnder(test));
  State other = state_;
  ++conditions_;
  SourceLocation outerCondition = std::exchange(condition_, tested_);
  whenTrue();
  std::swap(state_, other);
  whenFalse();
  condition_ = outerCondition;
  --conditions_;
  absorb(state_, std::move(other), test);
  control_ = outer;
  // Whichever way the test goes, what follows is reached.
  if (jumps_ == jumpsBefore)
    state_.reach = before;
}

void Interpreter::executeLoop(const Expr *condition, ArrayRef<const Stmt *> body,
                              const Expr *increment, bool testsFirst,
                              const DeclStmt *conditionVariable) {
  Junction broken;
  Junction continued;
  Junction *outerBroken = std::exchange(frame().broken, &broken);
  Junction *outerContinued = std::exchange(frame().continued, &continued);
  Reach before = state_.reach;
  bool hadReturned = frame().returned.has_value();
  size_t jumpsBefore = jumps_;

  auto turn = [&] {
    for (const Stmt *part : body)
      execute(part);
    join(continued);
    execute(increment);
  };
  auto goesOn = [&] {
    execute(conditionVariable);
    return condition ? test(condition) : Value::constant(1);
  };
  const Contents start = state_.contents;
  Value more = testsFirst ? goesOn() : Value::constant(1);
  for (int turns = 0; more == Value::constant(1) && state_.isAlive; ++turns) {
    if (turns > 0 && (!task_.unrolls || turns > maxUnrolledTurns || result_.steps > unrollingSteps))
      break;
    turn();
    more = state_.isAlive ? goesOn() : more;
  }
  // Each turn that is left may or may not happen, and sees what the last changed as no longer
  // constant. They are run until one changes nothing more.
  bool isSettled = false;
  for (int turns = 0; !isSettled && state_.isAlive && more != Value::constant(0); ++turns) {
    if (turns == maxMergedTurns) {
      result_.skippedCode = true;
      break;
    }
    const Contents previous = turns > 0 ? state_.contents : Contents();
    bool isEndless = !condition || ast_.fold(condition);
    size_t traps = guardedTraps_;
    size_t jumps = jumps_;
    bool alwaysTraps = false;
    branch(
        isEndless ? Value::runtime() : Value::derived(more),
        [&] {
          turn();
          alwaysTraps = !state_.isAlive && guardedTraps_ > traps && jumps_ == jumps;
        },
        [] {});
    // A kernel that works only where its loop makes no turn does not work.
    state_.isAlive &= !alwaysTraps;
    isSettled = turns > 0 && !store_.losesMore(start, previous, state_.contents);
    more = state_.isAlive ? goesOn() : more;
  }

  join(broken);
  if (frame().returned.has_value() == hadReturned && frame().labels.empty()) {
    state_.reach = before;
    jumps_ = jumpsBefore;
  }
  frame().broken = outerBroken;
  frame().continued = outerContinued;
}

void Interpreter::executeSwitch(const SwitchStmt &statement) {
  execute(statement.getInit());
  execute(statement.getConditionVariableDeclStmt());
  Selection selection{.value = load(statement.getCond())};
  if (keepsEveryArm(statement.getCond()))
    selection.value = Value::derived(selection.value, Value::runtime());
  bool isConstant = selection.value.is(Value::Kind::Constant);
  bool hasDefault = false;
  for (const SwitchCase *label = statement.getSwitchCaseList(); label;
       label = label->getNextSwitchCase()) {
    const auto *numbered = dyn_cast<CaseStmt>(label);
    hasDefault |= !numbered;
    selection.hasMatch |= isConstant && numbered && takes(*numbered, selection.value.number, ast_);
  }

  Reach before = state_.reach;
  bool hadReturned = frame().returned.has_value();
  state_.reach = std::max(before, reachUnder(selection.value));
  selection.entry = state_;
  state_.isAlive = false;
  Junction broken;
  Junction *outerBroken = std::exchange(frame().broken, &broken);
  Selection *outerSelection = std::exchange(selection_, &selection);
  Value outerControl = std::exchange(control_, lessFoldable(control_, selection.value));
  conditions_ += !isConstant;
  execute(statement.getBody());
  conditions_ -= !isConstant;
  control_ = outerControl;
  selection_ = outerSelection;
  frame().broken = outerBroken;

  join(broken);
  if (!hasDefault && !selection.hasMatch)
    absorb(state_, std::move(selection.entry), selection.value);
  if (frame().returned.has_value() == hadReturned)
    state_.reach = before;
}

void Interpreter::executeLabel(const SwitchCase &label) {
  if (selection_) {
    Value value = selection_->value;
    const auto *numbered = dyn_cast<CaseStmt>(&label);
    if (!value.is(Value::Kind::Constant) ||
        (numbered ? takes(*numbered, value.number, ast_) : !selection_->hasMatch))
      absorb(state_, selection_->entry, value);
  }
  execute(label.getSubStmt());
}

} // namespace cuarch::cuda
