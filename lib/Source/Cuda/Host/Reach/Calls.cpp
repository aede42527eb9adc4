#include "Features/BlockLimits.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"

#include <clang/AST/ASTLambda.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The value of cudaFuncAttributeMaxDynamicSharedMemorySize.
constexpr int64_t maxDynamicSharedMemorySize = 8;

constexpr size_t maxSizeCallDepth = 4;

/// These take a kernel without launching it.
bool onlyInspectsKernel(StringRef function) {
  return function.starts_with("cudaFunc") || function.starts_with("cudaOccupancy");
}

} // namespace

Quantity HostWalker::FunctionWalker::evaluateLaunch(const Expr &site, const Launch &launch) {
  if (!launch.call)
    return {};
  // A pointer to the kernel may have been changed for some GPUs.
  Gpus before = gpus_;
  if (launch.call->function && values_.lookup(storageOf(launch.call->function)).isOfDevice())
    gpus_ = gpus_.inDoubt();
  record(HostStep::Kind::Launch, launch.call->callee, site,
         launch.sharedBytes ? evaluate(launch.sharedBytes) : Quantity::constant(0),
         evaluate(launch.block));
  gpus_ = before;
  return {};
}

std::optional<Quantity> HostWalker::FunctionWalker::evaluateRuntimeCall(const Expr &site,
                                                                        const Call &call) {
  ArrayRef<const Expr *> arguments = call.arguments;
  if (call.name.ends_with("DeviceGetAttribute") && arguments.size() == 3) {
    StringRef attribute = writtenName(arguments[1], ast_);
    bool isOfCapability = attribute.contains_insensitive("capability") ||
                          attribute.contains("Cluster") || attribute.contains("SHARED");
    Quantity value = Quantity::ofProperty(attribute).value_or(isOfCapability ? Quantity::undecided()
                                                                             : Quantity());
    walk_.asksDevice |= value.isOfDevice();
    if (const ValueDecl *storage = storageOf(arguments[0]))
      values_[storage] = value;
    return Quantity();
  }
  if (call.name == "cudaFuncSetAttribute" && arguments.size() == 3 &&
      foldedValue(arguments[1], ast_.context()).value_or(maxDynamicSharedMemorySize) ==
          maxDynamicSharedMemorySize) {
    Quantity bytes = evaluate(arguments[2]);
    record(HostStep::Kind::OptIn, namedFunction(arguments[0], ast_), site, bytes);
    // Outside a macro that checks every call, a look at the result is a test of the device.
    return lastError_ = site.getBeginLoc().isMacroID() ? Quantity() : Quantity::ofOptIn(bytes);
  }
  if (isOneOf(call.name, {"cudaGetLastError", "cudaPeekAtLastError"})) {
    Quantity error = site.getBeginLoc().isMacroID() ? Quantity() : lastError_;
    lastError_ = call.name == "cudaGetLastError" ? Quantity() : lastError_;
    return error;
  }
  if (isOneOf(call.name, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) &&
      arguments.size() > 4) {
    record(HostStep::Kind::Launch, namedFunction(arguments[0], ast_), site, evaluate(arguments[4]),
           evaluate(arguments[2]));
    return Quantity();
  }
  return onlyInspectsKernel(call.name) ? std::optional(Quantity()) : std::nullopt;
}

Quantity HostWalker::FunctionWalker::evaluateCall(const Expr &site, const Call &call) {
  if (std::optional<Quantity> result = evaluateRuntimeCall(site, call))
    return *result;
  Quantity inputs = call.object ? Quantity::derived(evaluate(call.object)) : Quantity();
  if (!call.callee && call.function)
    inputs = Quantity::derived(inputs, evaluate(call.function));
  bool isStandIn = call.callee && ast_.source().isStandIn(call.callee->getLocation());
  std::vector<Quantity> arguments;
  for (const Expr *argument : call.arguments) {
    const Quantity &value = arguments.emplace_back(evaluate(argument));
    inputs = Quantity::derived(inputs, value);
    // A function that is handed the outcome of a test, and gives nothing back, checks it.
    if (value.isOfDevice() && !isStandIn &&
        argument->IgnoreImpCasts()->isKnownToHaveBooleanValue() &&
        (!call.callee || call.name.contains_insensitive("check") ||
         call.name.contains_insensitive("assert")))
      gpus_.sure &= Outcome::of(value).whenTrue.sure;
  }

  // The callee may test what it is told of the device.
  Gpus before = std::exchange(gpus_, inputs.isOfDevice() ? gpus_.inDoubt() : gpus_);
  if (call.callee &&
      (!isLambdaCallOperator(call.callee) ||
       isGenericLambdaCallOperatorSpecialization(dyn_cast<CXXMethodDecl>(call.callee))))
    record(HostStep::Kind::Call, call.callee, site);
  followSizes(call, arguments);
  gpus_ = neverReturns(call) ? Gpus() : before;

  Quantity result = isStandIn ? inputs : resultOf(call, inputs);
  for (const Expr *argument : call.arguments)
    if (argument->isLValue() ? !argument->getType().isConstQualified()
                             : isa<UnaryOperator>(argument->IgnoreParenCasts())) {
      if (const ValueDecl *storage = storageOf(argument);
          storage && storage->getType()->isIntegralOrEnumerationType())
        values_[storage] = asksDevice(call) ? Quantity::undecided() : Quantity::derived(result);
      else if (auto object = values_.find(storage); object != values_.end())
        object->second = Quantity::derived(object->second);
    }
  return result;
}

void HostWalker::FunctionWalker::followSizes(const Call &call,
                                             const std::vector<Quantity> &arguments) {
  auto isLarge = [](const Quantity &value) {
    return value.kind == Quantity::Kind::Constant &&
           std::cmp_greater(value.values[0], BlockLimits::builtin().sharedBytes);
  };
  if (llvm::none_of(arguments, isLarge) || !call.callee || isKernel(call.callee) ||
      !owner_.isOfInterest_(call.callee) || owner_.depth_ > maxSizeCallDepth)
    return;
  const Body &body = ast_.bodyOf(call.callee);
  if (body.state != Body::State::Whole)
    return;
  Walk walk;
  FunctionWalker callee(owner_, identity_, walk);
  callee.gpus_ = gpus_;
  for (auto [parameter, value] : llvm::zip(body.function->parameters(), arguments))
    callee.values_[parameter] = value;
  ++owner_.depth_;
  callee.run(body);
  --owner_.depth_;
  llvm::copy_if(walk.steps, std::back_inserter(walk_.steps),
                [](const HostStep &step) { return step.bytes > 0; });
}

bool HostWalker::FunctionWalker::asksDevice(const Call &call) {
  const Declaration *written = call.callee ? ast_.declarationOf(call.callee) : nullptr;
  return written && !written->isStandIn
             ? owner_.deviceAware_.contains(*written) && owner_.walk(call.callee).asksDevice
             : soundsLikeDeviceTest(call.name);
}

Quantity HostWalker::FunctionWalker::resultOf(const Call &call, const Quantity &inputs) {
  if (call.callee && ast_.declarationOf(call.callee)) {
    if (!asksDevice(call))
      return soundsLikeDeviceTest(call.name) ? Quantity::undecided() : inputs;
    const Walk &callee = owner_.walk(call.callee);
    gpus_ &= callee.returning;
    walk_.asksDevice = true;
    return inputs.isOfDevice() ? inputs : callee.result;
  }
  bool isVoid = call.callee && call.callee->getReturnType()->isVoidType();
  if (isVoid && (asksDevice(call) || call.name.contains_insensitive("require")) &&
      call.arguments.size() <= 1)
    gpus_ = gpus_.inDoubt();
  bool isQuestion = call.callee && call.arguments.empty() && !call.object && !isVoid &&
                    !isa<CXXMethodDecl>(call.callee);
  return asksDevice(call) || isQuestion ? Quantity::undecided() : inputs;
}

void HostWalker::FunctionWalker::record(HostStep::Kind kind, const FunctionDecl *to,
                                        const Expr &site, const Quantity &bytes,
                                        const Quantity &threads) {
  if (to && to->isTemplated())
    to = nullptr;
  if (to ? !owner_.isOfInterest_(to) : kind != HostStep::Kind::OptIn)
    return;
  HostStep step{kind,
                identity_,
                to ? identityOf(to, ast_) : "",
                ast_.source().placeOf(site.getSourceRange()),
                gpus_.sure,
                gpus_.possible};
  if (bytes.kind == Quantity::Kind::Constant && bytes.values[0] >= 0)
    step.bytes = bytes.values[0];
  if (threads.kind == Quantity::Kind::Constant && threads.values[0] > 0)
    step.threads = threads.values[0];
  walk_.steps.push_back(std::move(step));
  if (to)
    walk_.callees.push_back(to);
}

} // namespace cuarch::cuda
