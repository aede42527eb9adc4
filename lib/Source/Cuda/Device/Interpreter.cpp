#include "Source/Cuda/Device/Interpreter.h"

#include "Features/Ptx.h"
#include "Model/Libraries.h"
#include "Support/Collections.h"

#include <clang/AST/ASTContext.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr size_t maxSteps = 600'000;
/// A search for an instruction is repeated, and a pass has a budget for all. This runs once.
constexpr size_t maxStepsForWork = 5'000'000;
constexpr size_t maxCallDepth = 200;

/// Whether a kernel that only called this could not be said to do its work.
bool isNoWork(StringRef name) {
  return name == "printf" || name == "sync" || name.starts_with("__sync") ||
         (name.starts_with("__builtin") && !name.starts_with("__builtin_mem")) ||
         name.starts_with("cudaGridDependency") || name.starts_with("cudaTriggerProgrammatic");
}

bool storesGlobally(StringRef instruction) {
  bool isBlocksOwn = instruction.contains(".local") ||
                     (instruction.contains(".shared") && !instruction.contains(".global"));
  return !isBlocksOwn && Libraries::builtin().matches("global-store", instruction);
}

/// A guard around a whole function, with no other arm, chooses nothing within it.
const Branch *choiceOfArchAt(SourceLocation location, Ast &ast) {
  const Branch *guard = ast.source().directives().archGuardAt(location);
  bool chooses = guard && (guard->previous || guard->next ||
                           ast.outline().declarationAround(guard->firstToken));
  return chooses ? guard : nullptr;
}

bool isTrivialCopy(const FunctionDecl &function) {
  if (!function.isTrivial() && function.hasBody())
    return false;
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(&function))
    return constructor->isCopyOrMoveConstructor() && constructor->isDefaulted();
  const auto *method = dyn_cast<CXXMethodDecl>(&function);
  return method && method->isDefaulted() &&
         (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator());
}

/// Libraries such as CuTe compute with types, in thousands of calls that leave no code.
bool onlyComputesType(const FunctionDecl &function) {
  const CXXRecordDecl *result = function.getReturnType()->getAsCXXRecordDecl();
  return function.isConstexpr() && result && result->hasDefinition() && result->isEmpty() &&
         !result->isLambda();
}

bool isThroughPointer(const Expr &site) {
  const auto *call = dyn_cast<CallExpr>(&site);
  return call && !call->getDirectCallee() && !call->isInstantiationDependent();
}

bool mayBeOverridden(const Call &call) {
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
  if (!method || !method->isVirtual() || !call.object)
    return false;
  const auto *member = dyn_cast<MemberExpr>(call.function->IgnoreParenImpCasts());
  return !(member && member->hasQualifier()) &&
         method->getDevirtualizedMethod(call.object, false) != method;
}

bool canChange(QualType parameter) {
  return parameter->isPointerOrReferenceType() && !parameter->getPointeeType().isConstQualified();
}

} // namespace

Interpreter::Result Interpreter::run(CallGraph &calls, const FunctionDecl *kernel,
                                     const Task &task) {
  Interpreter interpreter(calls, task);
  interpreter.enterBlind(kernel, {}, Value::runtime());
  Result &result = interpreter.result_;
  if (result.traps && !interpreter.stopped_ && !result.gaveUp)
    result.hasEffect = interpreter.state_.isAlive && interpreter.state_.hasEffect;
  return std::move(result);
}

bool Interpreter::isFinished() {
  result_.gaveUp |= !stopped_ && ++result_.steps > (task_.asksForWork ? maxStepsForWork : maxSteps);
  return stopped_ || result_.gaveUp;
}

void Interpreter::noteEffect() {
  if (!state_.isAlive || stopped_ || result_.gaveUp)
    return;
  result_.hasEffect = state_.hasEffect = true;
  stopped_ |= task_.asksForWork && task_.leads.empty();
}

void Interpreter::noteTrap(SourceLocation location) {
  // nvcc keeps the code that follows a trap, though it never runs.
  if (!task_.asksForWork || !state_.isAlive)
    return;
  result_.traps = true;
  state_.isAlive = false;
  for (const Frame &caller : llvm::reverse(frames_)) {
    const Branch *guard = choiceOfArchAt(location, ast_);
    bool isConditional = caller.conditions != conditions_;
    if (guard && (!isConditional || ast_.source().sources().getExpansionLoc(condition_) <
                                        guard->directive.getBegin())) {
      ++guardedTraps_;
      result_.guardedTrap = location;
    }
    if (guard || isConditional)
      return;
    location = caller.link.range.getBegin();
  }
}

Value Interpreter::noteRead(Value address) {
  const VarDecl *variable = address.isLocal() ? sharedCells_.lookup(address.number) : nullptr;
  if (!variable || !task_.sharedVariables.contains(variable) || !state_.isAlive)
    return address;
  Reach &reach = result_.sharedReads[variable];
  if (state_.reach == Reach::Certain && reach != Reach::Certain)
    stopped_ |= ++certainSites_ == task_.sharedVariables.size();
  reach = std::min(reach, state_.reach);
  return address;
}

void Interpreter::visit(const Expr &site) {
  auto watched = task_.sites.find(&site);
  if (watched == task_.sites.end() || (watched->second && frame().isResultUnused))
    return;
  Visit visit{state_.reach, {}};
  const Directives &directives = ast_.source().directives();
  for (const Frame &caller : llvm::drop_begin(frames_)) {
    visit.chain.push_back(caller.link);
    if (directives.doubtAt(caller.link.range.getBegin()))
      visit.reach = Reach::Doubtful;
  }
  auto [entry, isNew] = result_.visits.try_emplace(&site, visit);
  if (!isNew && visit.reach >= entry->second.reach)
    return;
  certainSites_ += visit.reach == Reach::Certain;
  stopped_ |= certainSites_ == task_.sites.size();
  entry->second = std::move(visit);
}

Value Interpreter::enter(const Body &body, Frame callee, llvm::function_ref<void()> bind) {
  Reach before = state_.reach;
  size_t jumpsBefore = jumps_;
  if (body.state == Body::State::Pattern)
    state_.reach = std::max(before, Reach::Possible);
  if (body.lacksCode()) {
    result_.skippedCode |= task_.asksForWork;
    noteEffect();
  }
  callee.conditions = conditions_;
  callee.body = &body;
  callee.result = store_.cellOf(body.statement);
  frames_.push_back(std::move(callee));
  bind();
  if (const auto *constructor = dyn_cast<CXXConstructorDecl>(body.function))
    for (const CXXCtorInitializer *initialiser : constructor->inits()) {
      const FieldDecl *field = initialiser->getAnyMember();
      if (field)
        initialise(store_.member(frame().self, field), field->getType(), initialiser->getInit());
      else if (const Type *base = initialiser->getBaseClass())
        copyFields(base->getAsCXXRecordDecl(), frame().self, evaluate(initialiser->getInit()));
      else
        store_.copy(state_.contents, frame().self, evaluate(initialiser->getInit()));
    }
  if (!task_.asksForWork && !body.likelyCalls.empty())
    for (const Link &likely : calls_.summaryOf(frame().link.to).likelyCalls)
      if (task_.leads.contains(likely.to))
        enterPerhaps({likely.to}, likely.range);
  Selection *selection = std::exchange(selection_, nullptr);
  execute(body.statement);
  selection_ = selection;
  join(frame().returned);
  for (const ParmVarDecl *parameter : body.function->parameters())
    destroy(*parameter);

  Value result = Value::address(frame().result);
  for (Cell local : frame().locals)
    store_.release(state_.contents, local);
  frames_.pop_back();
  state_.reach = before;
  jumps_ = jumpsBefore;
  return result;
}

/// Runs a function without knowing who calls it, or with what.
void Interpreter::enterBlind(const FunctionDecl *function, SourceRange range, Value arguments) {
  const Body &body = ast_.bodyOf(function);
  if (!body.statement || llvm::any_of(frames_, [&](const Frame &f) { return f.body == &body; }))
    return noteEffect();
  Link link{frames_.empty() ? nullptr : frame().link.to, function, range};
  enter(body, {.link = link, .self = arguments}, [&] {
    for (const ParmVarDecl *parameter : body.function->parameters())
      store_.write(state_.contents, local(parameter), Value::derived(arguments));
  });
}

void Interpreter::enterPerhaps(const Functions &functions, SourceRange range) {
  for (const FunctionDecl *function : functions)
    if (!isKernel(function))
      branch(Value::opaque(), [&] { enterBlind(function, range, Value::opaque()); }, [] {});
}

bool Interpreter::cannotMatter(const FunctionDecl &callee) const {
  return !task_.leads.contains(callee.getCanonicalDecl()) &&
         (onlyComputesType(callee) || (task_.asksForWork && state_.hasEffect &&
                                       !callee.getReturnType()->isIntegralOrEnumerationType()));
}

Value Interpreter::evaluateCall(const Expr &site, const Call &call) {
  if (call.name == asmName || call.name == volatileAsmName)
    return evaluateAsm(site, call);
  bool isResultUnused = &site == discarded_;
  bool constructs = isa<CXXConstructExpr>(site);
  Value self = Value::opaque();
  if (constructs && &site == destination_.first) {
    self = std::exchange(destination_, {}).second;
    store_.write(state_.contents, self, Value::opaque());
  } else if (constructs) {
    self = materialise(site, Value::opaque());
  }
  if (call.object)
    self = call.object->getType()->isPointerType() ? load(call.object) : evaluate(call.object);
  if (call.callee && isTrivialCopy(*call.callee) && call.arguments.size() == 1) {
    const Value from = noteRead(evaluate(call.arguments[0]));
    // What is assigned to may be the base of a larger object.
    if (constructs)
      store_.copy(state_.contents, self, from);
    else
      copyFields(cast<CXXMethodDecl>(call.callee)->getParent(), self, from);
    if (!self.isLocal())
      noteEffect();
    return self;
  }

  // They are kept unless the optimiser can follow the object.
  if (!task_.asksForWork)
    enterPerhaps(virtualFunctionsMadeBy(call.callee), site.getSourceRange());
  const Body *body = call.callee && !isKernel(call.callee) && !cannotMatter(*call.callee)
                         ? &ast_.bodyOf(call.callee)
                         : nullptr;
  bool isTooDeep = frames_.size() > maxCallDepth ||
                   llvm::any_of(frames_, [&](const Frame &caller) { return caller.body == body; });
  if (!body || !body->statement || isTooDeep) {
    result_.skippedCode |=
        body && isTooDeep && task_.leads.contains(call.callee->getCanonicalDecl());
    Value result = callUnseen(site, call, self);
    return constructs ? self : materialise(site, result);
  }

  // An argument may call the same function, so the parameters are bound only after all are known.
  ArrayRef<ParmVarDecl *> parameters = body->function->parameters();
  SmallVector<Value> arguments;
  for (auto [argument, parameter] : llvm::zip(call.arguments, parameters))
    arguments.push_back(parameter->getType()->isReferenceType() || isObject(parameter->getType())
                            ? evaluate(argument)
                            : load(argument));
  for (const Expr *variadic : ArrayRef(call.arguments).drop_front(arguments.size()))
    load(variadic);
  if (!state_.isAlive)
    return Value::opaque();
  const Expr *named = call.function ? call.function->IgnoreParenImpCasts() : &site;
  Frame callee{.link = {frame().link.to, call.callee, named->getSourceRange()},
               .self = self,
               .isResultUnused = isResultUnused};
  Value result = enter(*body, std::move(callee), [&] {
    for (auto [argument, parameter] : llvm::zip(arguments, parameters)) {
      if (isObject(parameter->getType()))
        store_.copy(state_.contents, local(parameter), argument);
      else
        store_.write(state_.contents, local(parameter), argument);
    }
  });
  // Another function may run in its place.
  if (isThroughPointer(site) || mayBeOverridden(call)) {
    arguments.append({isThroughPointer(site) ? evaluate(call.function) : self, result});
    for (Value address : arguments)
      store_.escape(state_.contents, address);
  }
  Value value = constructs ? self : store_.read(state_.contents, result);
  if (!constructs && site.isPRValue() && isObject(site.getType())) {
    value = materialise(site, Value::opaque());
    store_.copy(state_.contents, value, result);
  }
  store_.release(state_.contents, result.number);
  return value;
}

Value Interpreter::evaluateInherited(const CXXInheritedCtorInitExpr &site) {
  const Value self = materialise(site, Value::opaque());
  const Body &body = ast_.bodyOf(site.getConstructor());
  ArrayRef<ParmVarDecl *> given = frame().body->function->parameters();
  if (!body.statement || frames_.size() > maxCallDepth) {
    result_.skippedCode |= body.statement != nullptr;
    for (const ParmVarDecl *parameter : given)
      assign({Value::Kind::Interior, self.number},
             store_.summary(state_.contents, local(parameter)));
    if (!ast_.source().isStandIn(site.getConstructor()->getLocation()))
      noteEffect();
    return self;
  }
  const Link link{frame().link.to, site.getConstructor(), site.getSourceRange()};
  enter(body, {.link = link, .self = self}, [&] {
    for (auto [from, to] : llvm::zip(given, body.function->parameters()))
      store_.copy(state_.contents, local(to), Value::address(store_.cellOf(from)));
  });
  return self;
}

/// A call whose body is not at hand: its result depends on its arguments, and it may change any
/// that it can.
Value Interpreter::callUnseen(const Expr &site, const Call &call, Value self) {
  if (call.function && !call.callee)
    store_.escape(state_.contents, evaluate(call.function));
  bool isBroken = !call.callee && site.isInstantiationDependent();
  Value result = isBroken ? Value::lost() : Value::opaque();
  SmallVector<Value> changed;
  // It may write through the pointers that its arguments hold. An empty result keeps none for
  // later.
  const bool keepsPointers = !isBroken && !(call.callee && onlyComputesType(*call.callee));
  if (call.object || isa<CXXConstructExpr>(site)) {
    if (!isBroken)
      store_.escapeHeld(state_.contents, self);
    result = Value::derived(result, store_.summary(state_.contents, self));
    if (const auto *method = dyn_cast_or_null<CXXMethodDecl>(call.callee);
        !method || !method->isConst())
      changed.push_back(self);
  }
  // One that returns nothing acts somewhere, unless all that it can reach is the thread's own.
  bool getsOwnMemory = call.arguments.empty();
  bool getsOtherMemory = false;
  for (auto [index, argument] : llvm::enumerate(call.arguments)) {
    Value value = noteRead(evaluate(argument));
    if (!argument->getType().isNull() && !argument->getType()->isArithmeticType())
      (argument->isPRValue() && argument->getType()->isPointerType() && value.isLocal()
           ? getsOwnMemory
           : getsOtherMemory) = true;
    result = Value::derived(result, store_.summary(state_.contents, value));
    if (!isBroken)
      store_.escapeHeld(state_.contents, value);
    if (!call.callee || (index < call.callee->getNumParams() &&
                         canChange(call.callee->getParamDecl(index)->getType())))
      changed.push_back(value);
  }
  bool computesFromArguments = !call.arguments.empty() || call.object;
  if (call.callee && !computesFromArguments && !call.callee->isConstexpr() &&
      !isa<CXXConstructorDecl>(call.callee))
    result = Value::runtime();

  if (call.name == "__builtin_expect" && !call.arguments.empty())
    return load(call.arguments[0]);
  state_.isAlive &= call.name != "__builtin_unreachable";
  result_.hasSlightEffect |= state_.isAlive && call.name == "printf";
  for (Value address : changed)
    if (keepsPointers && (address != self || call.object))
      store_.escape(state_.contents, address);
  if (isTrap(call.name)) {
    noteTrap(site.getBeginLoc());
  } else if (!isNoWork(call.name) && !(call.callee && call.callee->isTrivial())) {
    for (Value address : changed)
      assign(address.isLocal() ? Value{Value::Kind::Interior, address.number} : address, result);
    if (task_.asksForWork && call.callee &&
        Libraries::builtin().matches("no-global-store", call.name) &&
        ast_.source().isStandIn(call.callee->getLocation()))
      result_.hasSlightEffect |= state_.isAlive;
    else if (!call.callee ||
             (!ast_.source().isStandIn(call.callee->getLocation()) &&
              !onlyComputesType(*call.callee)) ||
             (call.callee->getReturnType()->isVoidType() && !isa<CXXConstructExpr>(site) &&
              (getsOtherMemory || !getsOwnMemory)))
      noteEffect();
  }
  return result;
}

Value Interpreter::evaluateAsm(const Expr &site, const Call &call) {
  const auto *text = call.arguments.empty()
                         ? nullptr
                         : dyn_cast<StringLiteral>(call.arguments[0]->IgnoreParenImpCasts());
  bool hasOutputs = false;
  for (const Expr *operand : ArrayRef(call.arguments).drop_front(text ? 1 : 0)) {
    Value value = noteRead(load(operand));
    // An input is in parentheses, and an output's address is taken.
    if (isa<UnaryOperator>(operand->IgnoreImpCasts())) {
      assign(value, Value::runtime());
      hasOutputs = true;
    } else {
      store_.escape(state_.contents, value);
    }
  }
  if (task_.asksForWork && text && text->isOrdinary())
    for (const PtxInstruction &instruction : parsePtx(text->getString())) {
      // One with a predicate may not trap.
      if (isTrap(instruction.name) && !text->getString().contains('@'))
        noteTrap(site.getBeginLoc());
      else if (storesGlobally(instruction.name))
        noteEffect();
      else if (call.name == volatileAsmName && !instruction.name.starts_with('%') &&
               !(hasOutputs && instruction.name.starts_with("mov")))
        result_.hasSlightEffect |= state_.isAlive;
    }
  return Value::opaque();
}

} // namespace cuarch::cuda
