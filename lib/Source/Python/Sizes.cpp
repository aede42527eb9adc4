#include "Source/Python/Sizes.h"

#include "Support/Strings.h"

namespace cuarch {

using namespace python;

namespace {

constexpr int maxDerivationDepth = 6;
constexpr size_t maxCallerSteps = 3;

/// What the syntax around a number says of it.
struct Binding {
  std::string name;
  bool isLiteral = false;
  bool isDefault = false;
  bool isOption = false;
};

Binding bindingAt(Span origin) {
  std::vector<const Node *> around = syntaxAround(origin);
  Binding binding{.isLiteral = !around.empty() && around.back()->is(NodeKind::Integer)};
  while (!around.empty() &&
         (around.back()->span == origin || around.back()->is(NodeKind::Conditional)))
    around.pop_back();
  if (around.empty())
    return binding;
  const Node &parent = *around.back();
  auto ancestor = [&](size_t up) {
    return up < around.size() ? around[around.size() - 1 - up] : &parent;
  };

  if (parent.is(NodeKind::Keyword) && parent.name == "default" && ancestor(1)->is(NodeKind::Call)) {
    // add_argument("--vocab", default=...), or a dataclass's field(default=...).
    for (const Node &argument : ancestor(1)->children)
      if (argument.is(NodeKind::String) && argument.text.str().size() > binding.name.size())
        binding.name = argument.text.str();
    binding.isOption = !binding.name.empty();
    if (!binding.isOption && ancestor(2)->is(NodeKind::AnnotatedAssign))
      binding.name = lastName((*ancestor(2))[0]);
    binding.isDefault = true;
  } else if (parent.is(NodeKind::Keyword) || parent.is(NodeKind::Parameter)) {
    binding.name = parent.name;
    binding.isDefault = parent.is(NodeKind::Parameter);
  } else if (parent.is(NodeKind::Pair)) {
    binding.name = parent[0].text.str();
  } else if (parent.is(NodeKind::Assign) || parent.is(NodeKind::AnnotatedAssign)) {
    binding.name = lastName(parent[parent.is(NodeKind::Assign) ? 1 : 0]);
    binding.isDefault = ancestor(2)->is(NodeKind::Class);
  }
  return binding;
}

Size writtenAt(const Value &value) {
  Binding binding = bindingAt(value.origin());
  Size size = Size::writtenAt(value.origin() ? value.origin().place() : Place(), value.asInteger(),
                              binding.name);
  size.literal = binding.isLiteral;
  size.certain = !binding.isOption;
  return size;
}

Size historyOf(const Value &value, int depth) {
  const Derivation *derivation = value.derivation();
  if (!derivation || !value.origin() || depth > maxDerivationDepth ||
      !derivation->left.isInteger() || !derivation->right.isInteger())
    return writtenAt(value);
  Place expression = value.origin().place();
  Size size = Size::computed(value.asInteger(), derivation->operation,
                             historyOf(derivation->left, depth + 1),
                             historyOf(derivation->right, depth + 1), expression);
  if (size.place == expression)
    size.addName(bindingAt(value.origin()).name);
  return size;
}

/// Adds the calls between the code that holds the number and the code that uses it.
void addCallers(Interpreter &py, Size &size, Span origin) {
  std::vector<const Activation *> callers;
  for (const Activation &activation : py.callStack()) {
    const Object *callee = activation.callee;
    if (!callee || !callee->is(Object::Kind::Function) || !activation.caller)
      continue;
    callers.push_back(&activation);
    if (callee->definition->span.contains(origin))
      callers.clear();
  }
  if (callers.size() > maxCallerSteps)
    callers.erase(callers.begin() + 1, callers.end() - (maxCallerSteps - 1));
  for (const Activation *activation : callers) {
    std::vector<const Node *> around = syntaxAround(activation->caller);
    bool isCall = !around.empty() && around.back()->is(NodeKind::Call);
    std::string name = isCall ? lastName((*around.back())[0]) : "";
    size.addStep(activation->caller.place(),
                 concat("by way of ", name.empty() ? activation->callee->name : name));
  }
}

} // namespace

std::vector<const Node *> syntaxAround(Span place) {
  return place ? nodesAround(syntaxOf(*place.file).root, place) : std::vector<const Node *>();
}

Place headOf(const Node &loop) {
  return loop.span.file->span(loop.span.begin, loop[0].span.end).place();
}

Values eachChoiceOf(const Value &value) {
  return value.choices().empty() ? Values{value} : value.choices();
}

Value peek(Interpreter &py, const Node &node) {
  if (node.is(NodeKind::Attribute)) {
    const Object *owner = peek(py, node[0]).object();
    return owner ? owner->attribute(node.name) : Value();
  }
  for (const Object *scope = py.callStack().back().scope; scope && node.is(NodeKind::Name);
       scope = scope->enclosing)
    if (Value value = scope->attribute(node.name))
      return value;
  return {};
}

std::string lastName(const Node &node) {
  if (node.is(NodeKind::Subscript))
    return node[1].text.str();
  return node.is(NodeKind::Name) || node.is(NodeKind::Attribute) ? node.name : "";
}

std::vector<WrittenSize> sizesOf(Interpreter &py, const Value &value) {
  std::vector<WrittenSize> sizes;
  for (const Value &choice : eachChoiceOf(value)) {
    if (choice.kind() != Value::Kind::Integer)
      continue;
    Size size = historyOf(choice, 0);
    size.certain &= value.isInteger() && !py.pathDoubt();
    const SourceFile *file = size.place ? py.files().read(size.place.path) : nullptr;
    Span origin = file ? file->spanOf(size.place) : Span();
    addCallers(py, size, origin);
    sizes.push_back({std::move(size), bindingAt(origin).isDefault ? origin : Span()});
  }
  return sizes;
}

} // namespace cuarch
