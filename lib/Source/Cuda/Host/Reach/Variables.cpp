#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::host {

using namespace clang;

namespace {

/// Bounds the nesting of values, which a linked list could deepen without end.
constexpr size_t maxPathLength = 8;

bool isConstant(const ValueDecl &variable) {
  QualType type = variable.getType().getNonReferenceType();
  return variable.getASTContext().getBaseElementType(type).isConstQualified();
}

DeviceValue replaced(const DeviceValue &whole, ArrayRef<std::string> path, DeviceValue part) {
  if (path.empty())
    return part;
  return whole.withMember(path.front(),
                          replaced(whole.member(path.front()), path.drop_front(), std::move(part)));
}

/// Whether it names a variable or a part of one, with no call on the way.
bool isAccess(const Node &node) {
  return !anyNode(node, [](const Node &part) {
    return part.op == Op::Assign || (part.op >= Op::Append && !part.has(Node::Folded));
  });
}

} // namespace

std::optional<LValue> FunctionWalker::locate(const Node &node) {
  std::optional<LValue> location;
  switch (node.op) {
  case Op::Local:
    if (!node.declaration && functions_.empty())
      return std::nullopt;
    return LValue{node.declaration ? node.declaration : functions_.back()};
  case Op::Global:
    return LValue{node.declaration, {}, true};
  case Op::Field:
    location = locate(node[0]);
    if (location)
      location->path.push_back(node.name);
    break;
  case Op::Deref:
  case Op::Index:
    location = locate(node[0].op == Op::AddressOf ? node[0][0] : node[0]);
    if (location && node[0].op != Op::AddressOf) {
      DeviceValue pointer = read(*location);
      // One of several variables cannot be written to as one.
      if (pointer.kind == DeviceValue::Kind::Guarded && pointer.holdsReference())
        return std::nullopt;
      location->isShared = true;
      location = pointer.target ? pointer.target : location;
    }
    if (location && node.op == Op::Index) {
      DeviceValue index = isAccess(node[1]) ? evaluate(node[1]) : DeviceValue();
      if (index.kind != DeviceValue::Kind::Constant)
        return std::nullopt;
      location->path.push_back(concat(index.values[0]));
    }
    break;
  default:
    break;
  }
  return location && location->path.size() <= maxPathLength ? location : std::nullopt;
}

DeviceValue FunctionWalker::read(const LValue &location) {
  DeviceValue value;
  if (auto found = state_.variables.find(location.variable); found != state_.variables.end())
    value = *found->second;
  else if (const auto *global = dyn_cast_or_null<VarDecl>(location.variable);
           global && !global->isLocalVarDeclOrParm())
    value = initialValue(*global);
  for (const std::string &step : location.path)
    value = value.member(step);
  return value;
}

DeviceValue FunctionWalker::load(const DeviceValue &pointer) {
  return pointer.map([&](const DeviceValue &one) {
    DeviceValue value = one.target ? read(*one.target) : one;
    // The pointer has kept what the name of its object suggested.
    if (value.kind == DeviceValue::Kind::Unrelated && one.isOfDevice())
      value.kind = DeviceValue::Kind::Undecided;
    return value;
  });
}

void FunctionWalker::write(const LValue &location, DeviceValue value) {
  if (location.isShared && !value.isOfDevice())
    value = {};
  value = std::move(value).distinct();
  DeviceValue whole = location.path.empty() ? DeviceValue() : read({location.variable});
  // The callables and pointers of its other cases are about to be lost.
  if (whole.kind == DeviceValue::Kind::Guarded)
    whole = release(whole);
  state_.variables[location.variable] =
      std::make_shared<const DeviceValue>(replaced(whole, location.path, std::move(value)));
}

void FunctionWalker::declare(const ValueDecl *variable, DeviceValue value) {
  if (value.isOfDevice() && !isa<ParmVarDecl>(variable))
    owner_.heldDeviceValue_.insert(variable);
  if (value == DeviceValue())
    state_.variables.erase(variable);
  else
    state_.variables[variable] = std::make_shared<const DeviceValue>(std::move(value));
}

void FunctionWalker::initialiseStatic(const VarDecl &variable) {
  DeviceValue value = evaluate(owner_.lowered(variable));
  // An earlier call may have changed a number.
  declare(&variable, isConstant(variable) || value.isOfDevice() || value.holdsCallable()
                         ? std::move(value)
                         : DeviceValue::derived(release(value)));
}

DeviceValue FunctionWalker::initialValue(const VarDecl &global) {
  QualType type = global.getType().getNonReferenceType();
  cuda::Name name = global.getIdentifier();
  bool isScalar = type->isIntegralOrEnumerationType() || type->isPointerType();
  if (!(isScalar && isConstant(global)) && !owner_.leading_.declares(name) &&
      !owner_.context_.deviceAware.declares(name))
    return {};
  const DeviceValue &value = owner_.walk(global).result;
  if (isConstant(global))
    return value;
  if (!value.holdsCallable())
    return DeviceValue::derived(value);
  return owner_.isSetFromDevice(global) ? DeviceValue::oneOf({{value, Gpus::all().inDoubt()}})
                                        : value;
}

DeviceValue FunctionWalker::addressOf(const Node &node) {
  DeviceValue value = evaluate(node[0]);
  if (node.has(Node::ReadOnly))
    return value;
  std::optional<LValue> target = locate(node[0]);
  if (!target) {
    // What is written through this pointer will not be seen.
    forget(node[0]);
    const Node *whole = &node[0];
    while (holds(std::array{Op::Field, Op::Index, Op::Element, Op::AddressOf}, whole->op))
      whole = &(*whole)[0];
    if (whole->op == Op::Local && whole->declaration)
      appendNew(released_, LValue{whole->declaration});
    return value;
  }
  if (target->isShared && isConstant(*target->variable) && !isa<ParmVarDecl>(target->variable))
    return value;
  DeviceValue pointer = DeviceValue::derived(value);
  pointer.target = std::move(target);
  return pointer;
}

DeviceValue FunctionWalker::assign(const Node &target, DeviceValue value) {
  // A function that returns a reference stands for what it refers to.
  const Node &named = target.op == Op::Deref && target[0].op == Op::Call ? target[0] : target;
  if (value.isOfDevice() && named.declaration)
    owner_.heldDeviceValue_.insert(named.declaration);
  std::optional<LValue> location = locate(target);
  if (!location || location->isShared)
    value = release(value);
  else
    // The next round of a loop may call it, where the walk does not come again.
    handOver(value, Gpus::all().inDoubt());
  if (location) {
    write(*location, value);
  } else {
    consume(target);
    forget(target, value);
  }
  if ((!location || location->isShared) && anyNode(target, [](const Node &part) {
        return part.op == Op::Deref || part.op == Op::Index;
      }))
    lose(value);
  return value.holdsReference() ? DeviceValue::derived(value) : value;
}

void FunctionWalker::forget(const LValue &location, const DeviceValue &cause) {
  if (isa<VarDecl>(location.variable) && isConstant(*location.variable) &&
      !location.variable->getType()->isPointerType())
    return;
  DeviceValue old = read(location);
  // It is written first, since it may point to itself.
  write(location, DeviceValue::derived(old, cause));
  release(old);
}

void FunctionWalker::forget(const Node &target, const DeviceValue &cause) {
  if (std::optional<LValue> location = locate(target))
    return forget(*location, cause);
  switch (target.op) {
  case Op::Deref:
  case Op::Index:
    if (target[0].op != Op::AddressOf && isAccess(target[0])) {
      for (const Alternative &pointer : evaluate(target[0]).cases())
        if (pointer.value.target)
          forget(*pointer.value.target, cause);
      return;
    }
    [[fallthrough]];
  case Op::Field:
  case Op::AddressOf:
  case Op::Element:
    return forget(target[0], cause);
  case Op::Conditional:
    forget(target[1], cause);
    return forget(target[2], cause);
  default:
    return;
  }
}

void FunctionWalker::lose(const DeviceValue &value) {
  // Forgetting one may release another.
  for (size_t next = 0; value.isOfDevice() && next < released_.size(); ++next)
    forget(LValue(released_[next]), value);
}

void FunctionWalker::forgetAssigned(const Node &loop) {
  // An index may itself change, so the whole array goes.
  auto forgetWhole = [&](const Node &target) {
    const Node *whole = &target;
    for (const Node *part = &target;
         part->op == Op::Field || part->op == Op::Index || part->op == Op::AddressOf;
         part = &(*part)[0])
      if (part->op == Op::Index && (*part)[1].op != Op::Integer)
        whole = &(*part)[0];
    forget(*whole);
    if (whole != &target && whole->op != Op::AddressOf)
      forget(wrap(Op::Deref, *whole));
  };
  walk(loop, [&](const Node &node) {
    if (node.op == Op::Assign || node.op == Op::Append)
      forgetWhole(node[0]);
    if (node.op == Op::Index)
      return;
    for (const Node &operand : node.children)
      if ((operand.op == Op::AddressOf && !operand.has(Node::ReadOnly)) ||
          (node.op == Op::Call && node.has(Node::Broken)))
        forgetWhole(operand);
  });
}

DeviceValue FunctionWalker::release(const DeviceValue &value) {
  if (!value.holdsReference())
    return value;
  DeviceValue result = DeviceValue::derived(value);
  for (const auto &[one, gpus] : value.cases()) {
    Gpus before = std::exchange(state_.gpus, state_.gpus & gpus);
    if (one.callable)
      result = DeviceValue::derived(result, handOver(one, Gpus::all().inDoubt()));
    if (one.target) {
      // Arithmetic may lead from one part of a variable to another.
      appendNew(released_, LValue{one.target->variable, {}, one.target->isShared});
      forget(*one.target);
    }
    if (one.members)
      for (const auto &[name, member] : *one.members)
        release(member);
    state_.gpus = before;
  }
  return result;
}

} // namespace cuarch::host
