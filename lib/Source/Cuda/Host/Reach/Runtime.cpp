#include "Source/Cuda/Host/Reach/DeviceQueries.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::host {

using namespace clang;

namespace {

/// The value of cudaFuncAttributeMaxDynamicSharedMemorySize.
constexpr int64_t maxDynamicSharedMemorySize = 8;
/// A launch with more attributes than this is not decided.
constexpr int64_t maxLaunchAttributes = 16;

/// These take a kernel without launching it.
bool onlyInspectsKernel(StringRef function) {
  return function.starts_with("cudaFunc") || function.starts_with("cudaOccupancy");
}

/// The GPUs on which the condition is known to hold, and those on which it may.
Gpus holding(const DeviceValue &condition) {
  Outcome outcome = Outcome::of(condition);
  return {outcome.whenTrue.sure & ~outcome.whenFalse.possible, outcome.whenTrue.possible};
}

} // namespace

DeviceValue volumeOf(const DeviceValue &size) {
  return size.members
             ? combine("*", size.member("x"), combine("*", size.member("y"), size.member("z")))
             : size;
}

DeviceValue FunctionWalker::evaluateLaunch(const Node &node) {
  const Request request{.bytes = consume(node[2]),
                        .block = consume(node[1]),
                        .grid = owner_.context_.wantsShapes ? consume(node[3]) : DeviceValue()};
  // A kernel's arguments go to the device, which calls no host function.
  for (const Node &argument : node[0].call().children)
    evaluate(argument);
  if (node[0].op == Op::Call || node[0].op == Op::Dispatch)
    forEachCallee(node[0], [&](const FunctionDecl *kernel) {
      record(HostStep::Kind::Launch, kernel, node, state_.gpus, request);
      return DeviceValue();
    });
  return {};
}

std::optional<DeviceValue> FunctionWalker::callRuntime(const Node &node,
                                                       const Arguments &arguments) {
  if (!node.has(Node::Foreign))
    return std::nullopt;
  StringRef name = node.name;
  auto answer = [&](const DeviceValue &value) {
    summary_.asksDevice |= value.isOfDevice();
    assign(node[0].op == Op::AddressOf ? node[0][0] : wrap(Op::Deref, node[0]), value);
    return DeviceValue();
  };

  if (name == "dim3" && node.op == Op::Construct && arguments.size() == 3)
    return DeviceValue::derived(DeviceValue::derived(arguments[0], arguments[1]), arguments[2])
        .withMember("x", arguments[0])
        .withMember("y", arguments[1])
        .withMember("z", arguments[2]);
  if (isOneOf(name, {"min", "max"}) && arguments.size() == 2)
    return combine(name, release(load(arguments[0])), release(load(arguments[1])));
  if (name.ends_with("DeviceGetAttribute") && arguments.size() == 3) {
    const Node *attribute = &node[1];
    while (attribute->op == Op::Named)
      attribute = &(*attribute)[0];
    if (const DeviceValue *query = deviceQuery(attribute->name))
      return answer(*query);
    bool isOther = attribute->op == Op::Symbol || arguments[1] == DeviceValue();
    return answer(isOther ? DeviceValue() : DeviceValue::undecided());
  }
  if (const DeviceValue *query = deviceQuery(name);
      query && query->isKnown() && !arguments.empty() && !node.has(Node::Broken))
    return answer(*query);

  if (name == "cudaFuncSetAttribute" && arguments.size() == 3 &&
      (!arguments[1].isKnown() || arguments[1].values[0] == maxDynamicSharedMemorySize)) {
    recordEach(HostStep::Kind::OptIn, arguments[0], node, state_.gpus, {arguments[2]});
    // Outside a macro that checks every call, a look at the result is a test of the device.
    return lastError_ =
               node.has(Node::InMacro) ? DeviceValue() : combine(">", arguments[2], optInLimit());
  }
  if (isOneOf(name, {"cudaGetLastError", "cudaPeekAtLastError"})) {
    DeviceValue error = node.has(Node::InMacro) ? DeviceValue() : lastError_;
    lastError_ = name == "cudaGetLastError" ? DeviceValue() : lastError_;
    return error;
  }
  if (isOneOf(name, {"cudaLaunchKernel", "cudaLaunchCooperativeKernel"}) && arguments.size() > 3) {
    recordEach(HostStep::Kind::Launch, arguments[0], node, state_.gpus,
               {arguments.size() > 4 ? arguments[4] : DeviceValue::constant(0), arguments[2],
                arguments[1]});
    return DeviceValue();
  }
  if (isOneOf(name, {"cudaLaunchKernelEx", "cudaLaunchKernelExC"}) && arguments.size() > 1)
    return launchWithAttributes(node, arguments);
  if (!onlyInspectsKernel(name))
    return std::nullopt;
  for (const DeviceValue &argument : arguments)
    if (argument.target)
      forget(*argument.target);
  return DeviceValue();
}

void FunctionWalker::recordEach(HostStep::Kind kind, const DeviceValue &kernel, const Node &site,
                                Gpus gpus, const Request &request) {
  for (const auto &[one, own] : load(kernel).cases()) {
    bool isNamed = one.callable && one.callable->op == Op::Address;
    record(kind, isNamed ? cast<FunctionDecl>(one.callable->declaration) : nullptr, site,
           gpus & own, request);
  }
}

DeviceValue FunctionWalker::launchWithAttributes(const Node &node, const Arguments &arguments) {
  DeviceValue configuration = load(arguments[0]);
  recordEach(HostStep::Kind::Launch, arguments[1], node, state_.gpus,
             {configuration.member("dynamicSmemBytes"), configuration.member("blockDim"),
              configuration.member("gridDim")});
  Gpus failing = clustered(configuration) & Outcome::of(hasClusters()).whenFalse;
  if (!(failing & state_.gpus).possible)
    return {};
  recordEach(HostStep::Kind::ClusterLaunch, arguments[1], node, failing & state_.gpus);
  return lastError_ = node.has(Node::InMacro)
                          ? DeviceValue()
                          : DeviceValue::oneOf(
                                {{DeviceValue::constant(1), failing},
                                 {DeviceValue::constant(0), {~failing.possible, ~failing.sure}}});
}

Gpus FunctionWalker::clustered(const DeviceValue &configuration) {
  if (llvm::none_of(functions_, [&](const FunctionDecl *function) {
        const cuda::Declaration *written = ast_.holderOf(function);
        return written && owner_.context_.usingClusters.contains(*written);
      }))
    return {};
  DeviceValue attributes = load(configuration.member("attrs"));
  DeviceValue cluster = DeviceValue::constant(owner_.clusterAttribute_.value_or(-1));
  Gpus result;
  for (int64_t index = 0; index <= maxLaunchAttributes; ++index) {
    // It may point to one attribute, and not to an array.
    bool isSingle = index == 0 && attributes.members && attributes.members->contains("id");
    DeviceValue attribute = isSingle ? attributes : attributes.member(concat(index));
    DeviceValue blocks = volumeOf(attribute.member("val").member("clusterDim"));
    result |=
        holding(combine(">", configuration.member("numAttrs"), DeviceValue::constant(index))) &
        holding(combine("==", attribute.member("id"), cluster)) &
        holding(combine(">", blocks, DeviceValue::constant(1)));
  }
  return result;
}

void FunctionWalker::noteFallback(Gpus gpus) {
  if (!summary_.asksDevice)
    return;
  for (HostStep &step : summary_.steps)
    if (step.kind == HostStep::Kind::ClusterLaunch && gpus.possible &&
        !(gpus.possible & ~step.possibleGpus)) {
      step.gpus &= ~gpus.possible;
      step.possibleGpus &= ~gpus.sure | assumed_;
    }
}

} // namespace cuarch::host
