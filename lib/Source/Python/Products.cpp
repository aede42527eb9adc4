#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {

using namespace python;

namespace {

std::string fixedValue(const CallPattern &pattern, std::string_view role) {
  auto found = pattern.fixed.find(role);
  return found == pattern.fixed.end() ? "" : found->second;
}

/// As a project would write it.
std::string shortName(const std::string &name) {
  if (name.ends_with("__matmul__"))
    return "this product";
  for (const auto &[prefix, usual] : pairsIn("usual-prefixes"))
    if (name.starts_with(prefix))
      return usual + name.substr(prefix.size());
  return name;
}

bool areMixed(const std::vector<ChosenType> &one, const std::vector<ChosenType> &other) {
  const Libraries &libraries = Libraries::builtin();
  return one.size() == 1 && other.size() == 1 &&
         std::set{libraries.info(one[0].type).bits, libraries.info(other[0].type).bits} ==
             std::set{8U, 16U};
}

bool isImportedIfPresent(Span call, const std::string &function) {
  bool found = false;
  walk(syntaxOf(*call.file).root, [&](const Node &node) {
    found |= node.is(NodeKind::Try) && contains(node[0].span.text(), "import ") &&
             contains(node[0].span.text(), function);
    return node.is(NodeKind::Block) || node.is(NodeKind::If);
  });
  return found;
}

/// Whether the place is in a `try` with a handler, a `suppress`, or a test that expects an
/// exception.
bool expectsFailure(Span place) {
  return std::ranges::any_of(syntaxAround(place), [&](const Node *node) {
    if (node->is(NodeKind::Try))
      return node->children.size() > 3 && (*node)[0].span.contains(place);
    std::string manager = node->is(NodeKind::With) ? toLower((*node)[0].span.text()) : "";
    return contains(manager, "raises") || contains(manager, "suppress(");
  });
}

/// The names that the call gives to a number: `num_classes` in `nn.Linear(512, num_classes)`.
void addNamesAtCall(Interpreter &py, Size &size) {
  std::vector<const Node *> around = syntaxAround(py.place());
  if (around.empty() || !around.back()->is(NodeKind::Call) || py.callStack().empty())
    return;
  for (const Node &child : std::span(around.back()->children).subspan(1)) {
    const Node &argument = child.is(NodeKind::Keyword) ? child[0] : child;
    Value value = peek(py, argument);
    // A property, or a default that the class holds, cannot be read without running something.
    if (value ? value.isInteger() && value.asInteger() == size.value
              : Libraries::builtin().matches("class-count", toLower(lastName(argument))) &&
                    &child != &(*around.back())[1])
      size.addName(lastName(argument));
  }
}

} // namespace

void Torch::defineProducts() {
  using Model = Value (Torch::*)(const std::string &, const CallPattern &, const Arguments &);
  const std::map<std::string_view, Model> models{{"product", &Torch::product},
                                                 {"einsum", &Torch::einsum},
                                                 {"attention", &Torch::attention},
                                                 {"convolution", &Torch::convolution},
                                                 {"gemm", &Torch::wrapper}};
  py_.defineClass("cudnn.pygraph");
  for (const auto &entry : options_.patterns)
    if (auto model = models.find(entry.second.action); model != models.end())
      define(entry.first, [this, &entry, use = model->second](const Arguments &args) {
        return (this->*use)(entry.first, entry.second, args);
      });
}

bool Torch::isFailureHandled() const {
  return expectsFailure(py_.place()) ||
         std::ranges::any_of(py_.callStack(), expectsFailure, &Activation::caller);
}

FoundCall Torch::startCall(const std::string &name, const CallPattern &pattern) {
  FoundCall found{.call = {.library = pattern.library,
                           .function = shortName(name),
                           .place = py_.place().place(),
                           .entry = file_.path(),
                           .failureHandled = isFailureHandled(),
                           .behindDeviceTest = deviceTested_},
                  .speculative = speculating_};
  if (py_.place().file == &file_)
    linesCalling_.insert(found.call.place.line);
  if (const Node *loop = busyLoop())
    found.call.loop = headOf(*loop);
  return found;
}

void Torch::noteNumbersUsed(const Value &size) {
  for (const Value &choice : eachChoiceOf(size))
    for (const Value &operand : operandsOf(choice))
      report_.numbersUsed.emplace(operand.origin().file->path(), operand.origin().begin);
}

void Torch::addSizes(FoundCall &found, Dimension dimension, const Value &value) {
  if (padding_.blurs(value))
    return;
  noteNumbersUsed(value);
  // The script that was not followed may override a default, such as the number of heads.
  if (section_ && (dimension.role == Role::Head || dimension.role == Role::ValueHead))
    for (const Value &operand : operandsOf(value))
      if (!sizesOf(py_, operand).front().defaults.empty())
        return;
  for (WrittenSize &written : sizesOf(py_, value)) {
    bool isAssumed = std::ranges::any_of(assumedDefinitions_, [&](Span definition) {
      return std::ranges::any_of(written.defaults,
                                 [&](Span at) { return definition.contains(at); });
    });
    // So is a default that stands beside arguments that are not known, as under `**options`.
    isAssumed |=
        !written.defaults.empty() && std::ranges::any_of(value.choices(), &Value::isUnknown);
    if (isAssumed)
      found.assumed.insert(dimension.role);
    dimension.size = std::move(written.size);
    dimension.isFixedByTask = written.isFixedByTask;
    bool isDefault = inputs_.usesHydra() && isConfigFile(dimension.size.place.path);
    dimension.size.certain &= !isAssumed && !unreached_ && !isGuess_ && !isDefault;
    for (const Value &choice : options_.keepsConstraints ? eachChoiceOf(value) : Values())
      if (choice.isInteger() && choice.asInteger() == dimension.size.value &&
          dimension.role != Role::Batch)
        keep({Constraint::Kind::Sized,
              choice,
              {},
              py_.place(),
              dimension.role,
              dimension.size.place});
    if (mayBeUnaligned(dimension.size.value))
      addNamesAtCall(py_, dimension.size);
    found.call.dimensions.push_back(dimension);
  }
}

void Torch::record(FoundCall found, const CallPattern &pattern, const Tensor &a, const Tensor &b) {
  if (a.isOnCpu() && !b.isOnGpu() && !b.onGpu.isUnknown())
    return;
  if (a.isOnGpu() || b.isOnGpu())
    queueWork();
  DataType fixed = libraries_.typeNamed(fixedValue(pattern, "type"));
  std::vector<ChosenType> types;
  if (fixed == DataType::Unknown && pattern.library.starts_with("torch"))
    types = autocastTypes("autocast");
  for (const Tensor *operand : {&a, &b})
    if (types.empty())
      types = typesOf(operand->type, operand->typePlace);
  if (types.empty())
    types.push_back({fixed});

  auto isForward = [](const Activation &call) {
    return call.callee && call.callee->name == "forward";
  };
  bool hasDefaultType = a.type.isNone() || b.type.isNone();
  found.call.isOptional = !pattern.library.starts_with("torch") && py_.place() &&
                          isImportedIfPresent(py_.place(), found.call.function);
  bool isCertain = !py_.pathDoubt() && !unreached_ && !found.call.isOptional;
  for (const ChosenType &type : types) {
    found.call.type = type;
    found.call.type.certain &= isCertain;
    found.takesModelType = !type && (std::ranges::any_of(py_.callStack(), isForward) ||
                                     (hasDefaultType && allowsTf32()));
    report_.calls.push_back(found);
  }
}

bool Torch::allowsTf32() {
  Value allows = getAttribute(py_, py_.lookUp("torch.backends.cuda.matmul"), "allow_tf32");
  return std::ranges::any_of(Values{allows, state_->attribute("tf32")}, [](const Value &value) {
    return value.isInteger() && value.asInteger() != 0;
  });
}

Value Torch::product(const std::string &name, const CallPattern &pattern, const Arguments &args) {
  Value second = argumentFor(pattern, "b", args);
  Tensor a = Tensor::of(py_, argumentFor(pattern, "a", args));
  Tensor b = Tensor::of(py_, second ? second : argumentFor(pattern, "b2", args));
  if (pattern.fixed.contains("transb") && b.sizes.size() == 2) {
    std::swap(b.sizes[0], b.sizes[1]);
    b.transposed = !b.transposed;
  }
  auto isVector = [](const Tensor &tensor) {
    return tensor.hasAllSizes && tensor.sizes.size() == 1;
  };
  if (isVector(a) && isVector(b))
    return a.resized({}, false).toValue(py_);
  Value m = isVector(a) ? Value::integer(1) : a.fromEnd(2);
  Value n = isVector(b) ? Value::integer(1) : b.fromEnd(1);
  Value k = a.fromEnd(1).isInteger() || !b.fromEnd(2) ? a.fromEnd(1) : b.fromEnd(2);

  require(py_, Constraint::Kind::Equal, a.fromEnd(1), b.fromEnd(isVector(b) ? 1 : 2));

  FoundCall found = startCall(name, pattern);
  for (const char *operand : {"a", "b"})
    if (pattern.library == "torch-scaled-mm")
      addSizes(found, {Role::Offset}, Tensor::offsetOf(argumentFor(pattern, operand, args)));
  // A project's own linear layer.
  if (pattern.fixed.contains("transb"))
    report_.facts.seen.add(found.call.place, n.isInteger() && k.isInteger() ? ""
                                             : speculating_ ? LayersSeen::noCaller
                                                            : "the weight's shape is not known");
  found.call.batched = a.sizes.size() != 2 || b.sizes.size() > 2 || !a.hasAllSizes;
  addSizes(found, {.role = Role::M, .contiguous = a.transposed}, m);
  addSizes(found, {.role = Role::N}, n);
  addSizes(found, {.role = Role::K, .contiguous = !a.transposed || b.transposed}, k);
  if (a.sizes.size() == 3 && a.hasAllSizes)
    addSizes(found, {.role = Role::Batch, .contiguous = false}, a.fromEnd(3));
  // In a product of two activations, a multiple of a small number is taken for a sequence length.
  if (pattern.library == "torch" && b.sizes.size() != 2 && !pattern.fixed.contains("transb"))
    std::erase_if(found.call.dimensions, [&](const Dimension &dimension) {
      return dimension.size.written < std::min(dimension.size.value, libraries_.smallestPaddedSize);
    });
  if (pattern.library == "cudnn" && areMixed(typesOf(a.type, {}), typesOf(b.type, {})))
    found.call.library = "cudnn-mixed";
  record(std::move(found), pattern, a, b);

  Tensor result = a.resized({}, false);
  if (!a.sizes.empty() && n && !isVector(b)) {
    result = a.resized(a.sizes, a.hasAllSizes && b.hasAllSizes && b.sizes.size() <= a.sizes.size());
    result.sizes.back() = n;
  }
  if (pattern.fixed.contains("type") || !autocastTypes("autocast").empty())
    result.type = unknown();
  return result.toValue(py_);
}

Value Torch::einsum(const std::string &name, const CallPattern &pattern, const Arguments &args) {
  std::vector<std::string> terms = splitWords(replaceAll(args[0].str(), " ", ""), ",->");
  if (terms.size() != 3 || args.size() != 3 || !args[0].text().isKnown())
    return unknown();
  std::array operands{Tensor::of(py_, args[1]), Tensor::of(py_, args[2])};
  auto isSummed = [&](char axis) {
    return holds(terms[0], axis) && holds(terms[1], axis) && !holds(terms[2], axis);
  };
  Tensor result = operands[0].resized({}, false);
  if (std::ranges::none_of(terms[0], isSummed))
    return result.toValue(py_);

  FoundCall found = startCall(name, pattern);
  found.call.batched = true;
  for (size_t i = 0; i < operands.size(); ++i) {
    char axis = terms[i].back();
    Value size = operands[i].fromEnd(1);
    if (isSummed(axis) || !holds(terms[1 - i], axis))
      addSizes(found, {isSummed(axis) ? Role::K : Role::N}, size);
    if (size && axis == terms[2].back())
      result.sizes = {size};
  }
  record(std::move(found), pattern, operands[0], operands[1]);
  return result.toValue(py_);
}

Value Torch::attention(const std::string &name, const CallPattern &pattern, const Arguments &args) {
  Tensor q = Tensor::of(py_, argumentFor(pattern, "q", args));
  Tensor v = Tensor::of(py_, argumentFor(pattern, "v", args));
  FoundCall found = startCall(name, pattern);
  addSizes(found, {Role::Head}, q.fromEnd(1));
  addSizes(found, {Role::ValueHead}, v.fromEnd(1));
  record(std::move(found), pattern, q, q);
  bool givesOneTensor = pattern.library == "torch-attention";
  Tensor result = q.resized(q.sizes, q.hasAllSizes);
  if (!result.sizes.empty())
    result.sizes.back() = v.fromEnd(1) ? v.fromEnd(1) : unknown();
  return givesOneTensor ? result.toValue(py_) : unknown();
}

Value Torch::convolution(const std::string &name, const CallPattern &pattern,
                         const Arguments &args) {
  Tensor input = Tensor::of(py_, argumentFor(pattern, "input", args));
  Tensor weight = Tensor::of(py_, argumentFor(pattern, "weight", args));
  FoundCall found = startCall(name, pattern);
  bool hasChannels = weight.hasAllSizes && weight.sizes.size() > 2;
  bool isDepthwise = hasChannels && weight.sizes[1].isInteger() && weight.sizes[1].asInteger() == 1;
  if (hasChannels && !isDepthwise) {
    addSizes(found, {Role::OutChannels}, weight.sizes[0]);
    addSizes(found, {Role::InChannels}, weight.sizes[1]);
  }
  record(std::move(found), pattern, input, weight);
  return input.resized({}, false).toValue(py_);
}

Value Torch::wrapper(const std::string &name, const CallPattern &pattern, const Arguments &args) {
  auto argument = [&](std::string_view role) { return argumentFor(pattern, role, args); };
  auto transposes = [&](std::string_view role) {
    Value given = argument(role);
    return fixedValue(pattern, role) == "T" || toUpper(given.str()) == "T" ||
           (given.isInteger() && given.asInteger() != 0);
  };
  FoundCall found = startCall(name, pattern);
  addSizes(found, {Role::M}, argument("m"));
  addSizes(found, {.role = Role::N, .contiguous = transposes("transb")}, argument("n"));
  addSizes(found, {.role = Role::K, .contiguous = transposes("transa") || !transposes("transb")},
           argument("k"));
  for (std::string_view role : {"lda", "ldb", "ldc"})
    addSizes(found, {roleNamed(role)}, argument(role));
  Value type = argument("type");
  Tensor operand = Tensor::isOne(type)
                       ? Tensor::of(py_, type)
                       : Tensor{.type = type, .typePlace = py_.place(), .onGpu = unknown()};
  record(std::move(found), pattern, operand, operand);
  return unknown();
}

} // namespace cuarch
