#include "Features/BlockLimits.h"
#include "Source/Cuda/Host/Reach/DeviceQueries.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"

namespace cuarch::host {

using namespace clang;

namespace {

/// Past either limit a call gets its callee's summary, which decides less.
constexpr size_t maxInlineDepth = 5;
constexpr size_t maxInlinedWork = 200'000;
/// How many functions a launch's size is followed through.
constexpr size_t maxHelperDepth = 3;

const FunctionDecl *functionOf(const Node &node) {
  return cast_or_null<FunctionDecl>(node.declaration);
}

bool isLargerThanUsualSharedMemory(const DeviceValue &value) {
  return value.kind == DeviceValue::Kind::Constant &&
         std::cmp_greater(value.values[0], BlockLimits::builtin().sharedBytes);
}

/// 0 where it is no positive constant.
uint64_t countOf(const DeviceValue &value) {
  return value.kind == DeviceValue::Kind::Constant ? std::max<int64_t>(value.values[0], 0) : 0;
}

/// Empty where none is constant.
std::vector<uint64_t> extentsOf(const DeviceValue &size) {
  std::vector<uint64_t> extents;
  for (const char *axis : {"x", "y", "z"})
    extents.push_back(size.members ? countOf(size.member(axis)) : *axis == 'x' ? countOf(size) : 0);
  return llvm::count(extents, 0) == 3 ? std::vector<uint64_t>() : extents;
}

bool isDecided(const DeviceValue &value) {
  return value.kind != DeviceValue::Kind::Undecided &&
         llvm::all_of(value.alternatives, [](const Alternative &one) {
           return one.gpus.sure == one.gpus.possible && isDecided(one.value);
         });
}

bool isComparison(const Node &node) {
  return (node.op == Op::Unary || node.op == Op::Binary) &&
         isOneOf(node.name, {"!", "&&", "||", "==", "!=", "<", ">", "<=", ">="});
}

/// The variable or field that an argument is, or points to.
const ValueDecl *storageOf(const Node &argument) {
  const Node &object = argument.op == Op::AddressOf ? argument[0] : argument;
  return holds(std::array{Op::Local, Op::Global, Op::Field}, object.op) ? object.declaration
                                                                        : nullptr;
}

/// A number or a text, either of which could tell one GPU from another.
bool canNameDevice(const ValueDecl *storage) {
  if (!storage)
    return false;
  QualType type = storage->getType();
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return type->isIntegralOrEnumerationType() || (record && record->getName().ends_with("string")) ||
         (type->isArrayType() && type->getBaseElementTypeUnsafe()->isCharType());
}

bool takesDeviceRecord(const FunctionDecl &function) {
  return llvm::any_of(function.parameters(), [](const ParmVarDecl *parameter) {
    const CXXRecordDecl *record = parameter->getType()
                                      .getNonReferenceType()
                                      ->getPointeeOrArrayElementType()
                                      ->getAsCXXRecordDecl();
    return record && holds(Libraries::builtin().words("device-records"), record->getName());
  });
}

} // namespace

DeviceValue FunctionWalker::takeAddress(const Node &address) {
  const FunctionDecl *function = functionOf(address);
  if (!owner_.isOfInterest_(function))
    return {};
  owner_.addressTaken_.insert(function->getCanonicalDecl());
  // A function with no step at all would count as called from outside. A `Call` of a kernel would
  // allow for an opt-in.
  if (isDamaged_)
    record(HostStep::Kind::Call, function, address, state_.gpus.inDoubt());
  else
    record(cuda::isKernel(function) ? HostStep::Kind::Launch : HostStep::Kind::Call, function,
           address, {});
  return {.callable = &address};
}

DeviceValue FunctionWalker::handOver(const DeviceValue &value, Gpus gpus) {
  DeviceValue result;
  for (const auto &[one, own] : value.cases()) {
    if (one.members)
      for (const auto &[name, member] : *one.members)
        handOver(member, (gpus & own).inDoubt());
    if (!one.callable || holds(activations_, one.callable, &Activation::body))
      continue;
    if (one.callable->op == Op::Address) {
      record(HostStep::Kind::Call, functionOf(*one.callable), *one.callable,
             state_.gpus & gpus & own);
      continue;
    }
    // It may run or not, so it turns no GPU away, and what it writes is not known.
    PathState before = state_;
    state_.gpus &= gpus & own;
    result = DeviceValue::derived(result, release(activate(*one.callable)));
    state_.gpus = before.gpus;
    state_.join(std::move(before));
  }
  return result;
}

DeviceValue
FunctionWalker::forEachCallee(const Node &node,
                              llvm::function_ref<DeviceValue(const FunctionDecl *)> use) {
  const FunctionDecl *written = functionOf(node.call());
  if (node.op != Op::Dispatch)
    return use(written);
  DeviceValue target = evaluate(node[1]);
  PathState before = std::exchange(state_, {});
  PathState after;
  std::vector<Alternative> results;
  for (const auto &[one, gpus] : target.cases()) {
    state_ = before;
    state_.gpus &= one.isOfDevice() ? gpus.inDoubt() : gpus;
    DeviceValue result;
    if (one.callable && one.callable->op == Op::Address)
      result = use(functionOf(*one.callable));
    else if (one.callable)
      result = handOver(one, Gpus::all());
    else if (DeviceValue rest = release(one); !target.holdsCallable())
      result = DeviceValue::derived(use(written), rest);
    results.push_back({std::move(result), state_.gpus});
    after.join(std::move(state_));
  }
  Gpus returning = after.gpus;
  state_ = returning.possible ? std::move(after) : before;
  // Whichever function was picked, the GPUs come back from it.
  state_.gpus = target.isOfDevice() ? before.gpus : returning;
  return DeviceValue::oneOf(results);
}

DeviceValue FunctionWalker::evaluateCall(const Node &node) {
  const Node &site = node.call();
  Arguments arguments;
  arguments.reserve(site.children.size());
  for (const Node &argument : site.children)
    arguments.push_back(evaluate(argument));
  if (std::optional<DeviceValue> result = callRuntime(site, arguments))
    return *result;
  return forEachCallee(node,
                       [&](const FunctionDecl *callee) { return call(site, callee, arguments); });
}

DeviceValue FunctionWalker::call(const Node &node, const FunctionDecl *callee,
                                 const Arguments &arguments) {
  if (!callee || !shouldInline(node, *callee, arguments)) {
    if (callee && owner_.context_.wantsShapes)
      addLaunchesSizedBy(node, *callee, arguments);
    return callOpaque(node, callee, arguments);
  }
  DeviceValue result = callInline(node, *callee, arguments);
  return node.has(Node::DeviceLike) && result == DeviceValue() ? DeviceValue::undecided() : result;
}

void FunctionWalker::addLaunchesSizedBy(const Node &node, const FunctionDecl &helper,
                                        const Arguments &arguments) {
  auto isSize = [&](const DeviceValue &argument) {
    return countOf(volumeOf(load(argument))) > BlockLimits::builtin().warpSize;
  };
  if (!state_.gpus.possible || llvm::none_of(arguments, isSize) ||
      !owner_.leadsToUnsizedLaunch(&helper, maxHelperDepth) || holds(functions_, &helper))
    return;
  if (!canInline(helper) || owner_.trialWork_ > maxInlinedWork || !isWholeAndIdle(helper)) {
    summary_.steps.push_back({.from = identity_,
                              .to = cuda::identityOf(&helper, ast_),
                              .place = owner_.unit_.expand(node.place),
                              .gpus = 0,
                              .possibleGpus = state_.gpus.possible,
                              .isSizeInDoubt = true});
    return;
  }
  // Nothing else is taken from the trial, so that `build` finds what `check` does.
  FunctionSummary tried;
  FunctionWalker trial(owner_, identity_, tried);
  trial.state_ = state_;
  trial.functions_ = functions_;
  trial.isTrial_ = true;
  trial.metUnknownTest_ = isTrial_ && metUnknownTest_;
  const size_t workBefore = std::exchange(owner_.inlinedWork_, 0);
  trial.callInline(node, helper, arguments);
  owner_.trialWork_ += std::exchange(owner_.inlinedWork_, workBefore);
  for (HostStep &step : tried.steps)
    if (step.isSizeInDoubt || (step.kind == HostStep::Kind::Launch && step.hasShape())) {
      step.bytes.reset();
      summary_.steps.push_back(std::move(step));
    }
}

bool FunctionWalker::canInline(const FunctionDecl &callee) const {
  const cuda::Declaration *written = ast_.declarationOf(&callee);
  return written && !written->isStandIn && !callee.isTemplated() && !cuda::isKernel(&callee) &&
         !callee.isVariadic() && functions_.size() <= maxInlineDepth;
}

bool FunctionWalker::isWholeAndIdle(const FunctionDecl &callee) const {
  const cuda::Body &body = ast_.bodyOf(&callee);
  return body.state == cuda::Body::State::Whole && !holds(functions_, body.function);
}

bool FunctionWalker::mayHaveTestedSize() const {
  return metUnknownTest_ &&
         (isTrial_ || llvm::any_of(functions_, [&](const FunctionDecl *function) {
            const cuda::Declaration *written = ast_.holderOf(function);
            return written && owner_.context_.askingLimits.contains(*written);
          }));
}

bool FunctionWalker::shouldInline(const Node &node, const FunctionDecl &callee,
                                  const Arguments &arguments) {
  if (!canInline(callee) || owner_.inlinedWork_ > maxInlinedWork)
    return false;
  // An undecided argument decides nothing, but a launcher may turn out not to test it.
  if (!llvm::all_of(arguments, isDecided) && !owner_.leadsToLaunch(&callee))
    return false;

  const bool isUnderDeviceTest = state_.gpus.possible && state_.gpus.possible != everyGpu;
  bool isUseful = llvm::any_of(arguments, std::mem_fn(&DeviceValue::holdsCallable)) ||
                  llvm::any_of(arguments, std::mem_fn(&DeviceValue::isOfDevice));
  if (owner_.isOfInterest_(&callee))
    // Under a test of the device, a constant may tell the callee how the test came out.
    isUseful = isUseful || llvm::any_of(arguments, isLargerThanUsualSharedMemory) ||
               callee.getReturnType()->isFunctionPointerType() ||
               (isUnderDeviceTest && llvm::any_of(arguments, std::mem_fn(&DeviceValue::isKnown)));
  else if (asksDevice(node, &callee))
    isUseful = isUseful || llvm::any_of(arguments, [](const DeviceValue &argument) {
                 return argument.isKnown() || argument.target;
               });
  else if (owner_.context_.wantsSizes && callee.getReturnType()->isIntegerType() &&
           !callee.getReturnType()->isEnumeralType())
    isUseful = isUseful || llvm::all_of(arguments, [&](const DeviceValue &argument) {
                 return argument.isKnown() || load(argument).members;
               });
  return isUseful && isWholeAndIdle(callee);
}

DeviceValue FunctionWalker::callInline(const Node &node, const FunctionDecl &callee,
                                       const Arguments &arguments) {
  // The callee's steps become this function's, so the call itself leads no GPU to it.
  record(HostStep::Kind::Call, &callee, node, {});
  const cuda::Body &body = ast_.bodyOf(&callee);
  ArrayRef<DeviceValue> rest = arguments;
  const auto *method = dyn_cast<CXXMethodDecl>(&callee);
  if (method && method->isInstance() && node.op == Op::Call && !rest.empty())
    declare(body.function, rest.consume_front());
  for (const ParmVarDecl *parameter : body.function->parameters())
    declare(parameter, rest.empty() ? DeviceValue() : rest.consume_front());

  functions_.push_back(body.function);
  DeviceValue result = activate(owner_.lowered(body));
  functions_.pop_back();
  state_.variables.erase(body.function);
  if (node.op != Op::Construct)
    return result;
  return llvm::any_of(arguments, std::mem_fn(&DeviceValue::isOfDevice)) ? DeviceValue::undecided()
                                                                        : DeviceValue();
}

DeviceValue FunctionWalker::callOpaque(const Node &node, const FunctionDecl *callee,
                                       const Arguments &arguments) {
  bool isStandIn = callee && ast_.source().isStandIn(callee->getLocation());
  DeviceValue inputs;
  for (auto [argument, value] : llvm::zip(node.children, arguments)) {
    inputs = DeviceValue::derived(inputs, value);
    metUnknownTest_ |= isComparison(argument);
    // A function that is handed the outcome of a test, and is named like a check, checks it.
    if (value.isOfDevice() && !isStandIn && isComparison(argument) &&
        (!callee || StringRef(node.name).contains_insensitive("check") ||
         StringRef(node.name).contains_insensitive("assert")))
      state_.gpus.sure &= Outcome::of(value).whenTrue.sure;
  }

  // The callee may test what it is told of the device.
  Gpus reaching = inputs.isOfDevice() ? Gpus::all().inDoubt() : Gpus::all();
  record(HostStep::Kind::Call, callee, node, state_.gpus & reaching);
  if (callee && !isStandIn && !ast_.declarationOf(callee))
    reliedOn_.insert(callee->getNameAsString());
  // One with no body in sight may register a function for later, as a container does.
  bool keeps = isStandIn ? node.has(Node::OfContainer) : callee && !ast_.declarationOf(callee);
  for (const DeviceValue &argument : arguments)
    inputs = DeviceValue::derived(inputs,
                                  handOver(load(argument), keeps ? reaching.inDoubt() : reaching));

  // A container may keep what it is given.
  if (node.has(Node::OfContainer) && node[0].op == Op::AddressOf &&
      llvm::any_of(llvm::drop_begin(arguments), std::mem_fn(&DeviceValue::isOfDevice)))
    forget(node[0][0], inputs);

  DeviceValue result = isStandIn ? inputs : resultOf(node, callee, inputs);
  if (!isStandIn && owner_.heldDeviceValue_.contains(callee))
    result = DeviceValue::undecided();
  for (auto [argument, value] : llvm::zip(node.children, arguments)) {
    // A call that was not resolved may take a variable by reference.
    bool mayBeReference = node.has(Node::Broken) && storageOf(argument) && !value.target;
    if (!mayBeReference && !value.holdsReference())
      continue;
    DeviceValue written;
    if (canNameDevice(storageOf(argument)))
      written = asksDevice(node, callee) ? DeviceValue::undecided() : DeviceValue::derived(result);
    if (mayBeReference)
      forget(argument, written);
    else if (value.target)
      forget(*value.target, written);
    else if (!argument.has(Node::ReadOnly) && !value.holdsCallable())
      release(value);
  }
  return result;
}

bool FunctionWalker::asksDevice(const Node &node, const FunctionDecl *callee) {
  const cuda::Declaration *written = callee ? ast_.declarationOf(callee) : nullptr;
  if (written && !written->isStandIn)
    return (owner_.context_.deviceAware.contains(*written) ||
            Libraries::builtin().matches("may-stop", node.name)) &&
           owner_.walk(callee).asksDevice;
  return node.has(Node::DeviceLike) || deviceQuery(node.name) ||
         (callee && !node.has(Node::Foreign) && takesDeviceRecord(*callee));
}

DeviceValue FunctionWalker::resultOf(const Node &node, const FunctionDecl *callee,
                                     const DeviceValue &inputs) {
  bool asks = asksDevice(node, callee);
  if (callee && ast_.declarationOf(callee)) {
    if (!asks)
      return node.has(Node::DeviceLike) ? DeviceValue::undecided() : inputs;
    const FunctionSummary &summary = owner_.walk(callee);
    state_.gpus &= summary.returning;
    summary_.asksDevice = true;
    return inputs.isOfDevice() ? inputs : summary.result;
  }
  bool isVoid = callee && callee->getReturnType()->isVoidType();
  if (isVoid && callee->getNumParams() <= 1 &&
      (asks || Libraries::builtin().matches("may-stop", node.name))) {
    state_.gpus = state_.gpus.inDoubt();
    summary_.asksDevice = true;
  }
  bool isQuestion = callee && !isVoid && node.children.empty() && !isa<CXXMethodDecl>(callee);
  return asks || isQuestion ? DeviceValue::undecided() : inputs;
}

void FunctionWalker::record(HostStep::Kind kind, const FunctionDecl *to, const Node &site,
                            Gpus gpus, const Request &request) {
  if (to && to->isTemplated())
    to = nullptr;
  if (to ? !owner_.isOfInterest_(to) : kind != HostStep::Kind::OptIn)
    return;
  if (kind != HostStep::Kind::ClusterLaunch && kind != HostStep::Kind::OptIn)
    noteFallback(gpus);
  if (gpus.sure)
    for (const std::string &name : std::exchange(reliedOn_, {}))
      summary_.steps.push_back(
          {.kind = HostStep::Kind::Relies, .from = identity_, .to = name, .gpus = 0});
  HostStep step{kind, identity_, to ? cuda::identityOf(to, ast_) : "",
                owner_.unit_.expand(site.place)};
  if (owner_.context_.wantsShapes) {
    if (const uint64_t threads = countOf(volumeOf(request.block)))
      step.threads = threads;
    step.block = extentsOf(request.block);
    step.grid = extentsOf(request.grid);
    step.isSizeInDoubt = step.hasShape() && mayHaveTestedSize();
  }
  const DeviceValue &bytes = request.bytes;
  auto add = [&](Gpus own, int64_t size) {
    step.gpus = own.sure;
    step.possibleGpus = own.possible;
    step.bytes = size >= 0 ? std::optional<uint64_t>(size) : std::nullopt;
    summary_.steps.push_back(step);
  };
  if (bytes.kind != DeviceValue::Kind::PerGpu || !gpus.possible)
    add(gpus, bytes.kind == DeviceValue::Kind::Constant ? bytes.values[0] : -1);
  else
    for (int64_t size : std::set(bytes.values.begin(), bytes.values.end()))
      if (Gpus own = gpus & Outcome::of(combine("==", bytes, DeviceValue::constant(size))).whenTrue;
          own.possible)
        add(own, size);
  if (to)
    summary_.callees.push_back(to);
}

} // namespace cuarch::host
