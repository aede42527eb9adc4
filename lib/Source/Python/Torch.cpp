#include "Source/Python/Torch.h"

#include "Support/Collections.h"
#include "Support/RulesTable.h"
#include "Support/Strings.h"

#include <ranges>

namespace cuarch {

using namespace python;

namespace {

constexpr size_t maxRank = 8;

bool isType(const Value &value) {
  return isInstanceOf(value, "torch.dtype") || std::ranges::any_of(value.choices(), isType);
}

/// A list of rules/python.yaml. Sizes are judged for NVIDIA's GPUs, so other accelerators are
/// absent.
std::vector<std::string> otherMakers(std::string_view list) {
  static const RulesTable table = RulesTable::read("python.yaml");
  return table[list].texts();
}

bool isPrinted(Span place) {
  return std::ranges::any_of(syntaxAround(place), [](const Node *node) {
    return node->is(NodeKind::Call) && isOneOf(lastName((*node)[0]), {"print", "info", "debug"});
  });
}

} // namespace

std::vector<std::pair<std::string, std::string>> pairsIn(std::string_view list) {
  std::vector<std::pair<std::string, std::string>> pairs;
  for (const std::string &word : Libraries::builtin().words(list))
    pairs.emplace_back(split(word, '=').front(), split(word, '=').back());
  return pairs;
}

Value argumentFor(const CallPattern &pattern, std::string_view role, const Arguments &arguments,
                  size_t skipped) {
  auto found = pattern.arguments.find(role);
  if (found == pattern.arguments.end())
    return {};
  const auto &[position, keyword] = found->second;
  return position ? arguments.get(*position + skipped, keyword) : arguments.keyword(keyword);
}

void Torch::define(const std::string &name, Method method) {
  py_.define(
      name, Needs::Anything,
      [method = std::move(method)](Interpreter &, const Arguments &args) { return method(args); });
}

void Torch::defineMethod(const std::string &name, Method method) {
  define(name, [this, method = std::move(method)](const Arguments &args) {
    return args[0].object() ? method(args) : unknown();
  });
}

std::optional<bool> Torch::isInstalled(std::string_view package) {
  if (holds(otherMakers("absent"), package))
    return false;
  // A project's folder of gin's files is no package.
  return isOneOf(package, {"torch", "numpy", "gin"}) ? std::optional(true) : std::nullopt;
}

Value Torch::callExternal(Interpreter &, const std::string &name, const Arguments &args) {
  std::string last = name.substr(name.rfind('.') + 1);
  if (libraries_.matches("device-test", toLower(last)) && !isPrinted(py_.place()))
    deviceTested_ = report_.testsDevice = true;
  if (auto found = options_.patterns.find(last);
      found != options_.patterns.end() && found->second.library == "wrapper")
    return wrapper(last, found->second, args);
  // These are not defined, since that would hide a project's own copy of the package.
  if (auto found = options_.patterns.find(concat(name.substr(0, name.find('.')), '.', last));
      found != options_.patterns.end() && found->second.action == "block") {
    Value block = py_.instance("torch.nn.Module");
    makeLayer(found->first, found->second, args.withFirst(block));
    return block;
  }
  if (Value made = callTransformers(name, args))
    return made;
  if (name.starts_with("transformer_engine.") && contains(name, ".recipe."))
    for (const auto &[recipe, library] : pairsIn("fp8-recipes"))
      if (last == recipe)
        return py_.instance("transformer_engine._Recipe", {{"_library", library}});
  if (name.starts_with("torch.") && std::ranges::any_of(args.positional, [&](const Value &value) {
        return Tensor::of(py_, value).isOnGpu();
      }))
    queueWork();
  if (options_.keepsConstraints && !name.starts_with("torch.") && last != toLower(last))
    noteUnseenSizes(last, args);
  return {};
}

void Torch::noteUnseenSizes(const std::string &name, const Arguments &args) {
  if (name.ends_with("Error") || contains(name, "Norm"))
    return;
  Values sizes = args.positional;
  appendAll(sizes, args.keywords | std::views::values);
  for (const Value &size : sizes) {
    require(py_, Constraint::Kind::Unseen, size, size);
    for (const auto &[keyword, count] : args.keywords)
      if (libraries_.matches("head-settings", keyword))
        require(py_, Constraint::Kind::Quotient, size, count);
  }
}

void Torch::defineTypes() {
  for (const std::string &name : libraries_.words("torch-types"))
    py_.define("torch." + name, py_.instance("torch.dtype", {{"name", name}}));
  for (const auto &[alias, name] : pairsIn("torch-type-aliases"))
    py_.alias("torch." + alias, "torch." + name);
  py_.store(state_, "type", Value::none());
  py_.store(state_, "on_gpu", Value::boolean(false));
  define("torch.set_default_dtype", [this](const Arguments &args) {
    py_.store(state_, "type", args.get(0, "d"));
    py_.store(state_, "type_place", Value::integer(0, py_.place()));
    return Value::none();
  });
  define("torch.set_float32_matmul_precision", [this](const Arguments &args) {
    py_.store(state_, "tf32", Value::boolean(args[0].str() != "highest"));
    return Value::none();
  });
  for (const char *name : {"torch.set_default_device", "torch.set_default_tensor_type"})
    define(name, [this](const Arguments &args) {
      py_.store(state_, "on_gpu", args[0].isText() ? isGpu(args[0]) : unknown());
      return Value::none();
    });
}

std::vector<ChosenType> Torch::typesOf(const Value &type, Span place) const {
  std::vector<ChosenType> types;
  for (const Value &choice : eachChoiceOf(type)) {
    const Object *object = choice.object();
    // cuDNN's types are externals, such as cudnn.data_type.HALF.
    std::string name = !object                              ? ""
                       : object->is(Object::Kind::External) ? split(object->name, '.').back()
                                                            : object->attribute("name").str();
    if (DataType named = libraries_.typeNamed(name); named != DataType::Unknown)
      types.push_back({named, place ? place.place() : Place(), type.choices().empty()});
  }
  return types;
}

Value Torch::isGpu(const Value &device) {
  return py_.forEachChoice(device, [&](const Value &choice) {
    if (isInstanceOf(choice, "torch.device"))
      return choice.object()->attribute("_is_gpu");
    if (choice.isInteger() || choice.str().starts_with("cuda"))
      return Value::boolean(true);
    return isOneOf(choice.str(), {"cpu", "mps"}) ? Value::boolean(false) : unknown();
  });
}

Value Torch::makeTensor(const Tensor &shape, const Arguments &args) {
  Tensor tensor = shape;
  if (Value type = args.keyword("dtype"); type.isGiven()) {
    tensor.type = type;
    tensor.typePlace = py_.place();
  }
  if (Value device = args.keyword("device"); device.isGiven())
    tensor.onGpu = isGpu(device);
  return tensor.toValue(py_);
}

Value Torch::convert(const Value &object, const Value &type, const Value &onGpu) {
  if (type && !typesOf(type, {}).empty() && !py_.pathDoubt())
    followedCasts_.push_back(py_.place());
  if (!Tensor::isOne(object)) {
    convertModule(object, type, onGpu);
    return object;
  }
  Tensor tensor = Tensor::of(py_, object);
  if (type) {
    tensor.type = type;
    tensor.typePlace = py_.place();
  }
  if (onGpu) {
    bool wasOnCpu = tensor.isOnCpu();
    tensor.onGpu = onGpu;
    if (wasOnCpu && tensor.isOnGpu())
      noteTransfer();
  }
  return tensor.toValue(py_);
}

Value Torch::convertByArguments(const Arguments &args) {
  Value type = args.keyword("dtype");
  Value device = args.keyword("device");
  for (size_t index = 1; index < std::min<size_t>(args.size(), 3); ++index) {
    const Value &given = args.positional[index];
    bool isDevice = given.isText() || given.isInteger() || isInstanceOf(given, "torch.device");
    // What is not known is taken by the name that the call gives it.
    if (isType(given) ||
        (!isDevice && !type.isGiven() && (index == 2 || !contains(py_.place().text(), "dev"))))
      type = given;
    if (!isType(given) && index == 1)
      device = given;
  }
  return convert(args[0], type.isGiven() ? type : Value(),
                 device.isGiven() ? isGpu(device) : Value());
}

void Torch::defineTensors() {
  py_.defineClass("torch.Tensor");
  py_.defineClass("torch.nn.Module");
  defineShapeMethods(py_);
  defineSlicing(py_);
  auto blank = [this] {
    return Tensor{.type = state_->attribute("type"),
                  .typePlace = state_->attribute("type_place").origin(),
                  .onGpu = state_->attribute("on_gpu")};
  };
  for (const std::string &name : libraries_.words("torch-factories")) {
    define("torch." + name, [this, blank](const Arguments &args) {
      return makeTensor(withSizesFrom(blank(), args, 0), args);
    });
    define("torch." + name + "_like",
           [this](const Arguments &args) { return makeTensor(Tensor::of(py_, args[0]), args); });
  }
  for (const char *name : {"torch.full", "torch.randint"})
    define(name, [this, blank](const Arguments &args) {
      auto isShape = [](const Value &value) {
        return value.object() && value.object()->isSequence();
      };
      auto shape = std::ranges::find_if(args.positional, isShape);
      Value sizes = shape == args.positional.end() ? args.keyword("size") : *shape;
      return makeTensor(withSizesFrom(blank(), {{sizes}}, 0), args);
    });
  define("torch.tensor", [this, blank](const Arguments &args) {
    Values sizes;
    Value inner = args[0];
    for (const Object *list = inner.object();
         list && list->isSequence() && !list->items().empty() && !countDoubt(list->items()) &&
         sizes.size() < maxRank;
         list = inner.object()) {
      sizes.push_back(Value::integer(static_cast<int64_t>(list->items().size()), list->origin));
      inner = list->items().front();
    }
    return makeTensor(inner.isNumber() ? blank().resized(sizes, true) : blank(), args);
  });
  define("torch.arange", [this, blank](const Arguments &args) {
    bool isPlain = args.size() == 1 && args[0].isInteger() && !args.keyword("end");
    Tensor tensor = blank().resized({isPlain ? args[0] : unknown()}, true);
    tensor.type = unknown();
    return makeTensor(tensor, args);
  });
  for (const char *list : {"pass-through", "same-shape-functions"})
    for (const std::string &name : libraries_.words(list))
      define(name, [this](const Arguments &args) { return args[0] ? args[0] : unknown(); });

  for (std::string owner : {"torch.Tensor.", "torch.nn.Module."}) {
    for (const auto &[method, type] : pairsIn("torch-casts"))
      define(owner + method, [this, name = "torch." + type](const Arguments &args) {
        return convert(args[0], py_.lookUp(name), {});
      });
    for (bool onGpu : {true, false})
      define(owner + (onGpu ? "cuda" : "cpu"), [this, onGpu](const Arguments &args) {
        return convert(args[0], {}, Value::boolean(onGpu));
      });
    define(owner + "to", [this](const Arguments &args) { return convertByArguments(args); });
    define(owner + "type", [this](const Arguments &args) {
      return args.size() > 1 ? convert(args[0], isType(args[1]) ? args[1] : unknown(), {})
                             : unknown();
    });
  }
}

void Torch::defineAutocast() {
  auto defineContext = [this](const std::string &name, const char *kind, Method typeOf) {
    py_.defineClass(name);
    defineMethod(name + ".__init__", [this, typeOf = std::move(typeOf)](const Arguments &args) {
      Value enabled = args.keyword("enabled");
      Truth truth = enabled ? truthOf(py_, enabled) : Truth{true};
      Value type = truth.isFalse() ? Value::none() : typeOf(args);
      py_.store(args[0].object(), "_type",
                truth.doubt ? py_.heap().merge(type, Value::none(), truth.doubt) : type);
      autocastsMade_ += !type.isNone();
      return Value::none();
    });
    defineMethod(name + ".__enter__", [this, kind](const Arguments &args) {
      Value outer = state_->attribute(kind);
      py_.store(args[0].object(), "_outer", outer ? outer : Value::none());
      py_.store(state_, kind, args[0]);
      autocastsEntered_ += !autocastTypes(kind).empty();
      return args[0];
    });
    defineMethod(name + ".__exit__", [this, kind](const Arguments &args) {
      py_.store(state_, kind, args[0].object()->attribute("_outer"));
      return Value::boolean(false);
    });
    // As a decorator.
    defineMethod(name + ".__call__", [this, kind](const Arguments &args) {
      if (Object *function = objectOf(args[1], Object::Kind::Function))
        py_.store(function, kind, args[0]);
      return args[1];
    });
  };
  for (const std::string &name : libraries_.words("autocast"))
    defineContext(name, "autocast", [this, &name](const Arguments &args) {
      Value type = contains(name, ".cuda.") ? args.keyword("dtype") : args.get(2, "dtype");
      if (args.get(1, "device_type").str() == "cpu")
        return Value::none();
      return type.isGiven() ? type : py_.lookUp("torch.float16");
    });
  for (const std::string &name : libraries_.words("fp8-autocast"))
    defineContext(name, "fp8", [this](const Arguments &args) {
      bool isOff = args.size() > 1 && !truthOf(py_, args[1]).isTrue();
      Value recipe = args.get(3, args.keyword("recipe") ? "recipe" : "fp8_recipe");
      Value library = !recipe.isGiven() ? Value("transformer-engine-default")
                      : recipe.object() ? recipe.object()->attribute("_library")
                                        : Value();
      py_.store(args[0].object(), "_library", library ? library : "");
      return isOff ? Value::none()
                   : py_.lookUp(library.str().ends_with("fp4") ? "torch.float4_e2m1fn_x2"
                                                               : "torch.float8_e4m3fn");
    });
}

const Object *Torch::autocastInForce(const char *kind) const {
  const Object *block = state_->attribute(kind).object();
  for (const Activation &call : py_.callStack() | std::views::reverse) {
    if (!call.callee || !call.callee->is(Object::Kind::Function))
      continue;
    if (block && call.callee->definition->span.contains(block->origin))
      break;
    if (const Object *decorator = call.callee->attribute(kind).object())
      return decorator;
  }
  return block;
}

std::vector<ChosenType> Torch::autocastTypes(const char *kind) const {
  const Object *context = autocastInForce(kind);
  std::vector<ChosenType> types;
  if (context)
    types = typesOf(context->attribute("_type"), context->origin);
  std::erase_if(types, [](const ChosenType &type) { return type.type == DataType::Fp32; });
  return types;
}

void Torch::noteDeviceTests(const Node &statement) {
  walk(statement, [&](const Node &node) {
    if (node.is(NodeKind::Call) && node[0].is(NodeKind::Attribute) &&
        peek(py_, node[0][0]).isUnknown() &&
        libraries_.matches("device-test", toLower(node[0].name)) && !isPrinted(node.span))
      deviceTested_ = report_.testsDevice = true;
    return !node.is(NodeKind::Block);
  });
}

void Torch::defineDevice() {
  py_.defineClass("torch.device");
  defineMethod("torch.device.__init__", [this](const Arguments &args) {
    py_.store(args[0].object(), "_is_gpu", isGpu(args.get(1, "type")));
    return Value::none();
  });
  define("torch.cuda.is_available", [](const Arguments &) { return Value::boolean(true); });
  std::vector<std::string> others = otherMakers("absent-from-torch");
  appendAll(others, libraries_.words("other-devices"));
  for (const std::string &device : others)
    define(concat("torch.", device, ".is_available"),
           [](const Arguments &) { return Value::boolean(false); });
  auto capability = [this]() -> Values {
    report_.testsDevice = true;
    if (options_.gpu)
      return {Value::integer(options_.gpu->major()), Value::integer(options_.gpu->minor())};
    deviceTested_ = true;
    return {unknown(), unknown()};
  };
  define("torch.cuda.get_device_capability",
         [this, capability](const Arguments &) { return py_.tuple(capability()); });
  define("torch.cuda.get_device_properties", [this, capability](const Arguments &) {
    Values parts = capability();
    return py_.instance("torch.cuda._Properties", {{"major", parts[0]}, {"minor", parts[1]}});
  });
  // These may be tested in ways that a capability does not settle.
  py_.define("torch.cuda._Properties.name", Needs::Property,
             [this](Interpreter &, const Arguments &) {
               deviceTested_ |= !isPrinted(py_.place());
               return unknown();
             });
  define("pytest.skip",
         [this](const Arguments &) -> Value { py_.raise(py_.instance("SystemExit"), true); });
}

} // namespace cuarch
