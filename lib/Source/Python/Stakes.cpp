#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <cmath>

namespace cuarch {

using namespace python;

namespace {

bool isConstructor(const Activation &call) {
  return call.callee && isOneOf(call.callee->name, {"__init__", "__post_init__"});
}

} // namespace

double Torch::multiplicationsOf(const std::string &name, const CallPattern &pattern,
                                const Arguments &args) {
  // One of several sizes counts as the largest.
  auto number = [](const Value &value) {
    Values choices = eachChoiceOf(value);
    return std::ranges::all_of(choices, &Value::isInteger)
               ? std::ranges::max(choices, {}, &Value::asInteger).asReal()
               : 0.0;
  };
  auto size = [&](std::string_view role) { return number(argumentFor(pattern, role, args, 1)); };
  auto has = [&](std::string_view role) { return pattern.arguments.contains(role); };
  double in = size("in");
  if (has("heads") || has("inner")) {
    // A recurrent layer's gates and depth are not modelled.
    bool isKnown =
        !has("inner") || (size("inner") > 0 && (has("heads") || pattern.library != "torch"));
    return isKnown ? (has("heads") ? 4 * in * in : 0) + 2 * in * size("inner") : 0;
  }
  double window = 1;
  if (Value kernel = argumentFor(pattern, "kernel", args, 1); kernel.object())
    for (const Value &side : kernel.object()->items())
      window *= number(side);
  else if (kernel)
    window =
        std::pow(number(kernel), isDigit(name[name.size() - 2]) ? name[name.size() - 2] - '0' : 2);
  return in * size("out") * window / std::max(size("groups"), 1.0);
}

double Torch::repeatsHere() {
  const std::vector<Activation> &stack = py_.callStack();
  double repeats = 1;
  for (size_t i = 0; i < stack.size(); ++i)
    for (const Node *node :
         syntaxAround(i + 1 < stack.size() ? stack[i + 1].caller : py_.place())) {
      if (!node->is(NodeKind::For) || !(*node)[1].is(NodeKind::Call) ||
          (*node)[1].children.size() != 2 || dottedName((*node)[1][0]) != "range" ||
          !isConstructor(stack[i]))
        continue;
      // The round after the last that is followed stands for the rest.
      if (Value rounds = peek(py_, (*node)[1][1], stack[i].scope); rounds.isInteger())
        repeats *= std::max(1.0, rounds.asReal() / (loopRounds + 1));
    }
  return repeats;
}

Torch::ModelKey Torch::modelHere() const {
  for (const Activation &call : py_.callStack())
    if (isConstructor(call))
      return {call.scope, 0};
  const Object *scope = py_.callStack().empty() ? nullptr : py_.callStack().back().scope;
  return {scope, scope && scope->is(Object::Kind::Module) ? reached_ : 0};
}

void Torch::weighLayers() {
  struct Model {
    size_t layers = 0;
    double all = 0;
    bool isPartial = false;
    /// By the place of a number; not a number where one of its layers cannot be weighed.
    std::map<Place, double> touched;
  };
  std::map<ModelKey, Model> models;
  for (const Layer &layer : layers_) {
    if (layer.isReplaced)
      continue;
    Model &model = models[layer.model];
    ++model.layers;
    model.all += layer.multiplications;
    model.isPartial |= layer.multiplications <= 0;
    std::set<Place> places;
    for (const Dimension &dimension : layer.found.call.dimensions)
      if (places.insert(dimension.size.place).second)
        model.touched[dimension.size.place] +=
            layer.multiplications > 0 ? layer.multiplications : NAN;
  }
  for (Layer &layer : layers_)
    for (Dimension &dimension : layer.found.call.dimensions)
      if (Model &model = models[layer.model];
          model.layers > 1 && model.touched[dimension.size.place] > 0)
        dimension.share =
            Share::of(model.touched[dimension.size.place], model.all, model.isPartial);
}

} // namespace cuarch
