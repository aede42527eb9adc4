#include "Source/Cuda/Host/Reach/DeviceQueries.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuarch::host {

using namespace clang;

namespace {

bool isLogical(const Node &node) {
  return (node.op == Op::Binary && isOneOf(node.name, {"&&", "||"})) ||
         (node.op == Op::Unary && node.name == "!");
}

bool isFieldOfDeviceRecord(const Node &node) {
  const auto *field = dyn_cast_or_null<FieldDecl>(node.declaration);
  return field && holds(Libraries::builtin().words("device-record-fields"), node.name) &&
         holds(Libraries::builtin().words("device-records"), field->getParent()->getName());
}

} // namespace

DeviceValue FunctionWalker::evaluate(const Node &node) {
  owner_.inlinedWork_ += functions_.size() > 1;
  DeviceValue value = node.has(Node::Folded) ? DeviceValue::constant(node.value) : compute(node);
  summary_.asksDevice |= value.isOfDevice();
  return value;
}

DeviceValue FunctionWalker::compute(const Node &node) {
  if (isLogical(node)) {
    Outcome outcome = test(node);
    return DeviceValue::oneOf({{DeviceValue::constant(1), outcome.whenTrue},
                               {DeviceValue::constant(0), outcome.whenFalse}});
  }
  switch (node.op) {
  case Op::Integer:
  case Op::Checked:
    return DeviceValue::constant(node.value);
  case Op::Symbol:
    if (node.has(Node::Literal))
      return {};
    if (holds(Libraries::builtin().words("cluster-attribute"), node.name))
      owner_.clusterAttribute_ = node.value;
    // Whatever is given an attribute's name may ask for it.
    return deviceQuery(node.name) ? DeviceValue::undecided() : DeviceValue::constant(node.value);
  case Op::Named:
    return evaluate(node[0]);
  case Op::Capability:
    return *deviceQuery(node.name);
  case Op::Address:
    return takeAddress(node);
  case Op::Lambda:
    if (!node.has(Node::Invoked))
      return {.callable = &node};
    // Its writer has run it already, with the captures in sight.
    if (node.has(Node::Detached) && functions_.size() <= 1) {
      for (const Node &parameter : node.children)
        if (parameter.op == Op::Declare)
          consume(parameter[0]);
      return {};
    }
    return activate(node);
  case Op::Local:
  case Op::Global:
    return judgeByName(node, read(locate(node).value_or(LValue())));
  case Op::Field:
    return judgeByName(node, evaluate(node[0]).member(node.name));
  case Op::Index:
    return evaluateIndex(node);
  case Op::Deref:
    return load(evaluate(node[0]));
  case Op::AddressOf:
    return addressOf(node);
  case Op::New:
    // Its members may change through any copy of the pointer, but its virtual methods stay.
    return evaluate(node[0]).map([&](const DeviceValue &object) {
      DeviceValue kept = object.callable ? object : DeviceValue::derived(object);
      for (const auto &[name, value] : object.members ? *object.members : DeviceValue::Members())
        kept = kept.withMember(name, value.holdsCallable() ? value
                                                           : DeviceValue::derived(release(value)));
      return kept;
    });
  case Op::Unary:
    return evaluateUnary(node);
  case Op::Binary:
    return evaluateBinary(node);
  case Op::Conditional:
    return branch(
        test(node[0]), [&] { return evaluate(node[1]); }, [&] { return evaluate(node[2]); });
  case Op::Assign:
    return assign(node[0], evaluate(node[1]));
  case Op::Record:
    return evaluateRecord(node);
  case Op::Append:
    forget(node[0], consume(node[1]));
    return {};
  case Op::Element:
    if (std::optional<DeviceValue> element = std::exchange(element_, std::nullopt))
      return *element;
    return consumeAll(node);
  case Op::Call:
  case Op::Construct:
  case Op::Dispatch:
    return evaluateCall(node);
  case Op::Launch:
    return evaluateLaunch(node);
  case Op::Unknown:
    return judgeByName(node, consumeAll(node));
  case Op::Block:
  case Op::Member:
  case Op::LibraryCall:
    return consumeAll(node);
  default:
    execute(node);
    return {};
  }
}

DeviceValue FunctionWalker::consumeAll(const Node &node) {
  DeviceValue value;
  for (const Node &operand : node.children)
    value = DeviceValue::derived(value, consume(operand));
  return value;
}

Outcome FunctionWalker::test(const Node &condition) {
  const llvm::SaveAndRestore inTest(isInTest_, true);
  if (!isLogical(condition)) {
    const Outcome outcome = Outcome::of(evaluate(condition));
    metUnknownTest_ |= (outcome.whenTrue & outcome.whenFalse).possible != 0;
    return outcome;
  }
  Outcome left = test(condition[0]);
  if (condition.op == Op::Unary)
    return !left;
  // `a || b` is `!(!a && !b)`.
  bool isOr = condition.name == "||";
  left = isOr ? !left : left;
  Outcome right;
  branch(
      left,
      [&] {
        right = test(condition[1]);
        return DeviceValue();
      },
      [] { return DeviceValue(); });
  return isOr ? !(left & !right) : left & right;
}

DeviceValue FunctionWalker::evaluateUnary(const Node &node) {
  return combine("-", DeviceValue::constant(node.name == "~" ? -1 : 0), consume(node[0]));
}

DeviceValue FunctionWalker::evaluateBinary(const Node &node) {
  if (node.name == ",") {
    consume(node[0]);
    return evaluate(node[1]);
  }
  // A comparison hands nothing on.
  bool compares = node.name == "==" || node.name == "!=";
  DeviceValue left = compares ? evaluate(node[0]) : consume(node[0]);
  return combine(node.name, left, compares ? evaluate(node[1]) : consume(node[1]));
}

DeviceValue FunctionWalker::evaluateRecord(const Node &node) {
  DeviceValue record;
  DeviceValue::Members members;
  for (const Node &member : node.children) {
    DeviceValue value = evaluate(member[0]);
    record = DeviceValue::derived(record, value);
    members[member.name] = std::move(value);
  }
  record.members = std::make_shared<const DeviceValue::Members>(std::move(members));
  return record;
}

DeviceValue FunctionWalker::evaluateIndex(const Node &node) {
  DeviceValue list = load(evaluate(node[0]));
  DeviceValue index = consume(node[1]);
  if (index.kind == DeviceValue::Kind::Constant && list.members &&
      list.members->contains(concat(index.values[0])))
    return list.member(concat(index.values[0]));
  if (!list.members || !list.holdsCallable() || index.kind == DeviceValue::Kind::Constant)
    return DeviceValue::derived(release(list), index);

  std::vector<Alternative> elements;
  Gpus unmatched = Gpus::all();
  for (const auto &[name, element] : *list.members) {
    std::optional<int64_t> position = parseInteger(name);
    if (!position)
      return DeviceValue::derived(release(list), index);
    Outcome isPicked = Outcome::of(combine("==", index, DeviceValue::constant(*position)));
    elements.push_back({element, isPicked.whenTrue});
    unmatched &= isPicked.whenFalse;
  }
  if (index.isKnown())
    elements.push_back({DeviceValue::undecided(), unmatched});
  return DeviceValue::oneOf(elements);
}

DeviceValue FunctionWalker::judgeByName(const Node &node, DeviceValue value) {
  if (node.has(Node::Foreign) && !value.isKnown()) {
    if (const DeviceValue *query = deviceQuery(node.name))
      return *query;
    if (isFieldOfDeviceRecord(node))
      return DeviceValue::undecided();
  }
  if (value.kind != DeviceValue::Kind::Unrelated || value.holdsReference())
    return value;
  // A local that this function has not written may be a lambda's capture.
  bool isOwn = node.op == Op::Local && state_.variables.contains(node.declaration);
  if (node.has(Node::DeviceLike) ||
      (node.declaration && !isOwn && owner_.isSetFromDevice(*node.declaration)))
    value.kind = DeviceValue::Kind::Undecided;
  if (const ValueDecl *storage = node.op == Op::Local ? nullptr : node.declaration;
      storage && storage->isExternallyVisible() && !node.has(Node::Foreign) &&
      (storage->getType()->isBooleanType() ||
       (isInTest_ && storage->getType()->isIntegralOrEnumerationType())))
    reliedOn_.insert(storage->getNameAsString());
  return value;
}

} // namespace cuarch::host
