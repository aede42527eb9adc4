#include "Source/Python/Tensor.h"

#include "Model/Libraries.h"
#include "Source/Python/Constraints.h"
#include "Source/Python/Sizes.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {

using namespace python;

namespace {

Tensor transposed(Tensor tensor, const Value &one, const Value &other) {
  std::optional<size_t> first = tensor.indexOf(one);
  std::optional<size_t> second = tensor.indexOf(other);
  auto isLeading = [](const Value &dimension) {
    return dimension.isInteger() && dimension.asInteger() >= 0 && dimension.asInteger() <= 2;
  };
  // Heads that were just split off are swapped with the sequence.
  if (!tensor.hasAllSizes && tensor.sizes.size() >= 2 && isLeading(one) && isLeading(other))
    return tensor.resized({tensor.sizes.back()}, false);
  if (!first || !second)
    return tensor.shapeless();
  std::swap(tensor.sizes[*first], tensor.sizes[*second]);
  tensor.transposed ^= *first + *second + 3 == 2 * tensor.sizes.size();
  return tensor;
}

Tensor permuted(const Tensor &tensor, const Arguments &args) {
  Values sizes;
  for (const Value &dimension : withSizesFrom(tensor, args, 1).sizes) {
    std::optional<size_t> index = tensor.indexOf(dimension);
    if (!index)
      return tensor.shapeless();
    sizes.push_back(tensor.sizes[*index]);
  }
  return tensor.resized(sizes, sizes.size() == tensor.sizes.size());
}

/// The -1 of `x.view(batch, length, heads, -1)`, where only the last size of x is known.
Value splitOfLastSize(Interpreter &py, const Tensor &tensor, const Tensor &result) {
  auto known = std::ranges::find_if(result.sizes, &Value::isInteger);
  Value size = tensor.fromEnd(1);
  if (!size.isInteger() || tensor.fromEnd(2).isInteger() || result.sizes.end() - known < 2 ||
      (known == result.sizes.begin() && result.hasAllSizes))
    return unknownSize(py);
  for (; known != result.sizes.end(); ++known) {
    if (known->isInteger() && known->asInteger() == -1)
      continue;
    if (!known->isInteger() || known->asInteger() <= 0 ||
        size.asInteger() % known->asInteger() != 0)
      return unknownSize(py);
    size = binary(py, "//", size, *known);
  }
  return size;
}

/// Where only the last sizes are known, they are taken to be split or joined among themselves.
void requireSameElements(Interpreter &py, const Tensor &tensor, const Tensor &result) {
  bool isFree = false;
  auto productOf = [&](const Values &sizes) {
    Value product;
    for (auto size = sizes.rbegin(); size != sizes.rend() && size->isInteger(); ++size)
      if (size->asInteger() == -1)
        isFree = true;
      else
        product = product ? binary(py, "*", product, *size) : *size;
    return product;
  };
  Value before = productOf(tensor.sizes);
  Value after = productOf(result.sizes);
  if (!isFree || (before.isInteger() && after.isInteger() && after.asInteger() > 0 &&
                  before.asInteger() % after.asInteger() == 0))
    require(py, isFree ? Constraint::Kind::Divides : Constraint::Kind::Equal, before, after);
  // A width that its heads do not divide today is still meant to be divided.
  if (Value width = tensor.fromEnd(1); result.fromEnd(1).isInteger() &&
                                       result.fromEnd(1).asInteger() == -1 &&
                                       result.sizes.size() > tensor.sizes.size())
    require(py, Constraint::Kind::Quotient, width, result.fromEnd(2));
}

Tensor reshaped(Interpreter &py, const Tensor &tensor, const Arguments &args) {
  Tensor result = withSizesFrom(tensor, args, 1);
  auto isFree = [](const Value &size) { return size.isInteger() && size.asInteger() == -1; };
  auto free = std::ranges::find_if(result.sizes, isFree);
  requireSameElements(py, tensor, result);
  if (free == result.sizes.end())
    return result;
  Value size = tensor.hasAllSizes && result.hasAllSizes ? Value::integer(1) : unknownSize(py);
  for (const Value &factor : tensor.sizes)
    size = binary(py, "*", size, factor);
  for (const Value &divisor : result.sizes)
    size = isFree(divisor) ? size : binary(py, "//", size, divisor);
  *free = size.isInteger() ? size : splitOfLastSize(py, tensor, result);
  return result;
}

/// `batch, length, width = x.shape` says how many sizes there are.
Value partialShape(Interpreter &py, const Tensor &tensor) {
  std::vector<const Node *> around = syntaxAround(py.place());
  const Node *parent = around.size() < 2 ? nullptr : around[around.size() - 2];
  Values sizes = tensor.sizes;
  if (!parent || sizes.empty())
    return unknownSize(py);
  size_t count = 0;
  if (parent->is(NodeKind::Assign) && !holds((*parent)[1].children, NodeKind::Starred, &Node::kind))
    count = (*parent)[1].is(NodeKind::Tuple) ? (*parent)[1].children.size() : 0;
  else if (parent->is(NodeKind::Subscript) && (*parent)[1].span.text() == "-1")
    count = sizes.size();
  if (count < sizes.size())
    return unknownSize(py);
  sizes.insert(sizes.begin(), count - sizes.size(), unknownSize(py));
  return py.tuple(std::move(sizes));
}

/// einops, as far as it keeps or splits the last size: "b n (h d) -> b h n d".
Tensor rearranged(Interpreter &py, const Arguments &args) {
  Tensor tensor = Tensor::of(py, args[0]);
  const std::string pattern = args.get(1, "pattern").str();
  size_t arrow = pattern.find("->");
  if (arrow == std::string::npos)
    return tensor.shapeless();
  std::string_view before = trim(std::string_view(pattern).substr(0, arrow));
  std::vector<std::string> after = splitWords(pattern.substr(arrow + 2));
  size_t start = before.ends_with(')') ? before.rfind('(') : before.rfind(' ');
  std::vector<std::string> axes = splitWords(before.substr(start + 1), " )");
  if (after.empty() || !holds(axes, after.back()))
    return tensor.shapeless();
  if (Value given = args.keyword(after.back()))
    return tensor.resized({given}, false);
  Value size = tensor.fromEnd(1);
  for (const std::string &axis : axes)
    require(py, Constraint::Kind::Divides, size, args.keyword(axis));
  for (const std::string &axis : axes)
    if (Value divisor = args.keyword(axis); axis != after.back())
      size = size && divisor.isInteger() && divisor.asInteger() > 0
                 ? binary(py, "//", size, divisor)
                 : Value();
  return size ? tensor.resized({size}, false) : tensor.shapeless();
}

Value sizeOf(Interpreter &py, const Tensor &tensor, const Value &dimension) {
  if (!dimension)
    return tensor.hasAllSizes ? py.tuple(tensor.sizes) : partialShape(py, tensor);
  std::optional<size_t> index = tensor.indexOf(dimension);
  return index ? tensor.sizes[*index] : unknownSize(py);
}

} // namespace

Value unknownSize(Interpreter &py) { return py.unknown("the size is not known"); }

std::optional<size_t> Tensor::indexOf(const Value &dimension) const {
  auto count = static_cast<int64_t>(sizes.size());
  if (!dimension.isInteger() || (dimension.asInteger() >= 0 && !hasAllSizes))
    return std::nullopt;
  int64_t index = dimension.asInteger() + (dimension.asInteger() < 0 ? count : 0);
  return index >= 0 && index < count ? std::optional<size_t>(index) : std::nullopt;
}

Tensor Tensor::of(Interpreter &py, const Value &value) {
  if (!isOne(value)) {
    Value unknown = py.unknown("the tensor is not known");
    return {.type = unknown, .onGpu = unknown};
  }
  const Object &object = *value.object();
  auto isSet = [&](std::string_view name) {
    return object.attribute(name).isInteger() && object.attribute(name).asInteger() != 0;
  };
  const Object *sizes = objectOf(object.attribute("_sizes"), Object::Kind::Tuple);
  return {.sizes = sizes ? sizes->items() : Values(),
          .hasAllSizes = sizes && isSet("_all"),
          .type = object.attribute("_type"),
          .typePlace = object.attribute("_type_place").origin(),
          .onGpu = object.attribute("is_cuda"),
          .transposed = isSet("_transposed")};
}

void Tensor::storeIn(Interpreter &py, Object *object) const {
  py.store(object, "_sizes", py.tuple(sizes));
  py.store(object, "_all", Value::boolean(hasAllSizes));
  py.store(object, "_type", type);
  py.store(object, "_type_place", Value::integer(0, typePlace));
  py.store(object, "is_cuda", onGpu);
  py.store(object, "_transposed", Value::boolean(transposed));
}

Value Tensor::toValue(Interpreter &py) const {
  Value value = py.instance("torch.Tensor");
  storeIn(py, value.object());
  return value;
}

Tensor Tensor::resized(Values newSizes, bool all) const {
  return {std::move(newSizes), all, type, typePlace, onGpu};
}

Tensor elementwise(Interpreter &py, const Arguments &args) {
  Tensor result = Tensor::of(py, args[0]);
  if (args[1].isNumber())
    return result;
  Tensor other = Tensor::of(py, args[1]);
  for (size_t position = 1; position <= result.sizes.size(); ++position) {
    Value &size = result.sizes[result.sizes.size() - position];
    Value partner = other.fromEnd(position);
    if (size.isInteger() && size.asInteger() != 1)
      require(py, Constraint::Kind::Equal, size, partner);
    else if (partner.isInteger() && (size.isInteger() || partner.asInteger() != 1))
      size = partner;
    else if (partner || !other.hasAllSizes)
      size = unknownSize(py);
  }
  result.hasAllSizes &= other.hasAllSizes && other.sizes.size() <= result.sizes.size();
  // An operand of which nothing is known was most likely made to match.
  if (Tensor::isOne(args[1]) && !result.type.isSame(other.type))
    result.type = py.unknown("the types differ");
  return result;
}

Tensor withSizesFrom(const Tensor &tensor, const Arguments &arguments, size_t first) {
  Value given = arguments.get(first, "size");
  const Object *list = given.object() && given.object()->isSequence() ? given.object() : nullptr;
  Values sizes = list ? list->items() : Values();
  for (size_t index = first; !list && index < arguments.size(); ++index)
    sizes.push_back(arguments[index]);
  // One unknown may be a whole shape.
  bool mayBeShape = !list && sizes.size() == 1 && !sizes.front().isInteger();
  // `(*x.shape[:-1], heads, size)`.
  if (auto doubtful =
          std::find_if(sizes.rbegin(), sizes.rend(), std::mem_fn(&Value::presenceDoubt));
      list && doubtful != sizes.rend())
    return tensor.resized({doubtful.base(), sizes.end()}, false);
  if (mayBeShape || (!list && sizes.empty()) || countDoubt(sizes) ||
      (!list && arguments.more && arguments.keywords.empty() && sizes.size() < 2))
    return tensor.shapeless();
  return tensor.resized(std::move(sizes), true);
}

void defineShapeMethods(Interpreter &py) {
  using Method = std::function<Tensor(Interpreter &, const Tensor &, const Arguments &)>;
  auto define = [&py](const std::string &name, const Method &method,
                      Needs needs = Needs::Anything) {
    py.define(
        "torch.Tensor." + name, needs, [method, name](Interpreter &py, const Arguments &args) {
          Value result = method(py, Tensor::of(py, args[0]), args).toValue(py);
          if (Value offset = Tensor::offsetOf(args[0]);
              offset && isOneOf(name, {"t", "T", "mT", "transpose", "view", "reshape", "detach"}))
            Tensor::setOffset(py, result, offset);
          return result;
        });
  };
  Method swapLast = [](Interpreter &, const Tensor &tensor, const Arguments &) {
    return transposed(tensor, Value::integer(-1), Value::integer(-2));
  };
  define("t", swapLast);
  define("mT", swapLast, Needs::Property);
  define("T", swapLast, Needs::Property);
  define("transpose", [](Interpreter &, const Tensor &tensor, const Arguments &args) {
    return transposed(tensor, args.get(1, "dim0"), args.get(2, "dim1"));
  });
  define("permute", [](Interpreter &, const Tensor &tensor, const Arguments &args) {
    return permuted(tensor, args);
  });
  define("view", reshaped);
  define("as_strided", [](Interpreter &, const Tensor &tensor, const Arguments &args) {
    return withSizesFrom(tensor, {{args.get(1, "size")}}, 0);
  });
  define("type_as", [](Interpreter &py, const Tensor &tensor, const Arguments &args) {
    Tensor other = Tensor::of(py, args[1]);
    return Tensor{tensor.sizes,    tensor.hasAllSizes, other.type,
                  other.typePlace, other.onGpu,        tensor.transposed};
  });
  py.define("einops.rearrange", Needs::Anything, [](Interpreter &py, const Arguments &args) {
    return rearranged(py, args).toValue(py);
  });
  for (std::string name :
       {"transpose", "permute", "reshape", "t", "chunk", "split", "unbind", "flatten", "unsqueeze"})
    py.define("torch." + name, Needs::Anything, [name](Interpreter &py, const Arguments &args) {
      return py.call(getAttribute(py, args[0], name), args.withoutFirst());
    });
  define("reshape", reshaped);
  define("unflatten", [](Interpreter &py, const Tensor &tensor, const Arguments &args) {
    std::optional<size_t> index = tensor.indexOf(args.get(1, "dim"));
    if (!index)
      return tensor.shapeless();
    Tensor whole = tensor.resized({tensor.sizes[*index]}, true);
    Tensor parts = reshaped(py, whole, {{args[0], args.get(2, "sizes")}});
    if (!parts.hasAllSizes)
      return tensor.shapeless();
    Values sizes = tensor.sizes;
    auto at = sizes.erase(sizes.begin() + static_cast<ptrdiff_t>(*index));
    sizes.insert(at, parts.sizes.begin(), parts.sizes.end());
    return tensor.resized(std::move(sizes), tensor.hasAllSizes);
  });
  define("__neg__", [](Interpreter &, const Tensor &tensor, const Arguments &) { return tensor; });
  for (const char *name : {"add", "sub", "mul", "truediv", "pow"})
    for (const char *side : {"__", "__r"})
      define(side + std::string(name) + "__",
             [](Interpreter &py, const Tensor &, const Arguments &args) {
               return elementwise(py, args);
             });
  for (const std::string &name : Libraries::builtin().words("same-shape-methods"))
    define(name, [&name](Interpreter &, Tensor tensor, const Arguments &) {
      tensor.transposed &= name != "contiguous";
      return tensor;
    });

  for (const std::string &name : Libraries::builtin().words("reshaping-in-place"))
    py.define("torch.Tensor." + name, Needs::Anything, [](Interpreter &py, const Arguments &args) {
      if (Tensor::isOne(args[0]))
        Tensor::of(py, args[0]).shapeless().storeIn(py, args[0].object());
      return args[0];
    });
  for (const std::string &name : Libraries::builtin().words("elementwise-losses"))
    py.define("torch.nn.functional." + name, Needs::Anything,
              [](Interpreter &py, const Arguments &args) {
                return elementwise(py, args).shapeless().toValue(py);
              });

  py.define("torch.Tensor.size", Needs::Anything, [](Interpreter &py, const Arguments &args) {
    return sizeOf(py, Tensor::of(py, args[0]), args.get(1, "dim"));
  });
  py.define("torch.Tensor.shape", Needs::Property, [](Interpreter &py, const Arguments &args) {
    return sizeOf(py, Tensor::of(py, args[0]), {});
  });
  py.define("torch.Tensor.dtype", Needs::Property, [](Interpreter &py, const Arguments &args) {
    Value type = Tensor::of(py, args[0]).type;
    return type.isGiven() ? type : py.unknown("the model may be cast");
  });
  // Nothing is known of a tensor's elements.
  for (const char *name : {"bool", "len", "eq", "ne", "lt", "le", "gt", "ge", "setitem"})
    py.define(
        std::string("torch.Tensor.__") + name + "__", Needs::Anything,
        [](Interpreter &py, const Arguments &) { return py.unknown("it is a tensor's data"); });
}

} // namespace cuarch
