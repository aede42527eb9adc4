#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <ranges>

namespace cuarch {

using namespace python;

namespace {

constexpr size_t maxRowsPerLayer = 4;
constexpr int maxOutlineDepth = 4;

/// A container module keeps its children in a list or dict under this name.
constexpr const char *childrenName = "_modules";

bool isModule(const Value &value) { return isInstanceOf(value, "torch.nn.Module"); }

/// "classifier" in `self.classifier = nn.Linear(...)`.
std::string nameGivenTo(Span call) {
  std::vector<const Node *> around = syntaxAround(call);
  const Node *parent = around.size() < 2 ? nullptr : around[around.size() - 2];
  return parent && parent->is(NodeKind::Assign) ? lastName((*parent)[1]) : "";
}

/// Tells apart the arguments that could give a module other sizes or types.
std::string outline(Interpreter &py, const Value &value, int depth = 0) {
  Values parts = value.choices();
  const Object *object = value.object();
  if (Tensor::isOne(value)) {
    Tensor tensor = Tensor::of(py, value);
    parts = tensor.sizes;
    appendAll(parts, Values{tensor.type, tensor.onGpu, Value::boolean(tensor.hasAllSizes),
                            Value::boolean(tensor.transposed), Tensor::offsetOf(value)});
  } else if (object) {
    parts = object->items();
    parts.push_back(object->attribute("name"));
    for (const Table::Entry &entry : object->table().entries())
      parts.push_back(entry.value);
  }
  std::string text = concat('(', static_cast<int>(value.kind()),
                            value.isInteger() ? concat(value.asInteger()) : value.str());
  for (size_t i = 0; i < parts.size() && depth < maxOutlineDepth; ++i)
    text += outline(py, parts[i], depth + 1);
  return text + ')';
}

Value childrenOf(const Arguments &args) { return args[0].object()->attribute(childrenName); }

} // namespace

void Torch::defineModules() {
  defineMethod("torch.nn.Module.__init__", [this](const Arguments &args) {
    modules_.push_back(args[0].object());
    return Value::none();
  });
  defineMethod("torch.nn.Module.__call__", [this](const Arguments &args) {
    if (Value onGpu = args[0].object()->attribute("_on_gpu");
        onGpu.isInteger() && onGpu.asInteger())
      queueWork();
    return callForward(args);
  });
  for (const char *name : {"train", "eval", "apply", "requires_grad_", "to_empty"})
    define(concat("torch.nn.Module.", name), [](const Arguments &args) { return args[0]; });
  for (const char *name : {"add_module", "register_buffer", "register_parameter"})
    define(concat("torch.nn.Module.", name), [this](const Arguments &args) {
      if (args[0].object() && args[2])
        py_.store(args[0].object(), toText(py_, args[1]).str(), args[2]);
      return Value::none();
    });
  auto keepShape = [this](const std::string &name) {
    py_.defineClass("torch.nn." + name, "torch.nn.Module");
    define("torch.nn." + name + ".forward", [](const Arguments &args) { return args[1]; });
  };
  std::ranges::for_each(libraries_.words("same-shape-layers"), keepShape);
  for (const auto &[name, keyword] : pairsIn("normalisations")) {
    keepShape(name);
    define("torch.nn." + name + ".__init__", [this, keyword](const Arguments &args) {
      Value width = args.get(1, keyword);
      if (const Object *shape = width.object(); shape && !shape->items().empty())
        width = shape->items().back();
      require(py_, Constraint::Kind::Expected, width, width);
      return Value::none();
    });
  }
  py_.defineClass("torch.nn.Unflatten", "torch.nn.Module");
  define("torch.nn.Unflatten.__init__", [this](const Arguments &args) {
    Value width;
    bool hasFreeSize = false;
    for (const Value &size : withSizesFrom({}, {{args.get(2, "unflattened_size")}}, 0).sizes)
      if (size.isInteger() && size.asInteger() > 0)
        width = width ? binary(py_, "*", width, size) : size;
      else
        hasFreeSize = true;
    require(py_, hasFreeSize ? Constraint::Kind::Quotient : Constraint::Kind::Expected,
            hasFreeSize ? lastOutputSize_ : width, width);
    return Value::none();
  });
  keepShape("GroupNorm");
  define("torch.nn.GroupNorm.__init__", [this](const Arguments &args) {
    Value channels = args.get(2, "num_channels");
    require(py_, Constraint::Kind::Expected, channels, channels);
    require(py_, Constraint::Kind::Divides, channels, args.get(1, "num_groups"));
    return Value::none();
  });
  // It follows the convolution whose channels it spreads.
  py_.defineClass("torch.nn.PixelShuffle", "torch.nn.Module");
  define("torch.nn.PixelShuffle.__init__", [this](const Arguments &args) {
    if (Value factor = args.get(1, "upscale_factor"); factor.isInteger())
      require(py_, Constraint::Kind::Quotient, lastOutputSize_, binary(py_, "*", factor, factor));
    return Value::none();
  });
  const std::string rearrange = "einops.layers.torch.Rearrange";
  py_.defineClass(rearrange, "torch.nn.Module");
  defineMethod(rearrange + ".__init__", [this](const Arguments &args) {
    py_.store(args[0].object(), "forward",
              py_.function(Needs::Anything, [given = args.withoutFirst()](Interpreter &py,
                                                                          const Arguments &input) {
                return py.call(py.lookUp("einops.rearrange"), given.withFirst(input[0]));
              }));
    return Value::none();
  });
  for (std::string stack : {"Encoder", "Decoder"}) {
    py_.defineClass("torch.nn.Transformer" + stack, "torch.nn.Module");
    defineMethod(
        "torch.nn.Transformer" + stack + ".__init__", [this, stack](const Arguments &args) {
          Value layer = args.get(1, toLower(stack) + "_layer");
          Value count = args.get(2, "num_layers");
          if (const auto *index =
                  isModule(layer) ? std::any_cast<size_t>(&layer.object()->payload) : nullptr) {
            layers_[*index].multiplications *= count.isInteger() ? count.asReal() : 0;
            py_.store(args[0].object(), "_layer", layer);
          }
          return Value::none();
        });
  }
  py_.alias("torch.nn.modules.Module", "torch.nn.Module");
  defineContainers();
  for (const auto &[name, pattern] : options_.patterns)
    if (pattern.action == "layer" || pattern.action == "table")
      defineLayer(name, pattern);
}

Value Torch::callForward(const Arguments &args) {
  auto forward = [&] {
    return py_.call(getAttribute(py_, args[0], "forward"), args.withoutFirst());
  };
  // The rules on overhead need every call, and a library's layer is quick.
  const Object *module = args[0].object();
  if (options_.overhead || !module->type || module->type->isLibrary)
    return forward();
  std::string key = concat(speculating_, deviceTested_, unreached_, py_.pathDoubt() != nullptr,
                           isFailureHandled());
  for (const char *kind : {"autocast", "fp8"})
    if (const Object *context = autocastInForce(kind))
      key += concat(kind, context->origin.begin, outline(py_, context->attribute("_type")));
  for (const Value &argument : args.withoutFirst().positional)
    key += outline(py_, argument);
  for (const auto &[name, argument] : args.keywords)
    key += name + outline(py_, argument);
  if (auto found = forwards_.find({module, key}); found != forwards_.end())
    return found->second;
  Value result = forward();
  forwards_[{module, key}] = result;
  return result;
}

void Torch::defineContainers() {
  for (std::string name : {"torch.nn.Sequential", "torch.nn.ModuleList", "torch.nn.ModuleDict"}) {
    py_.defineClass(name, "torch.nn.Module");
    for (const char *method : {"append", "extend", "insert", "update", "items", "keys", "values"})
      defineMethod(concat(name, ".", method), [this, method](const Arguments &args) {
        return py_.call(getAttribute(py_, childrenOf(args), method), args.withoutFirst());
      });
    defineMethod(name + ".__getitem__",
                 [this](const Arguments &args) { return getItem(py_, childrenOf(args), args[1]); });
    defineMethod(name + ".__setitem__", [this](const Arguments &args) {
      setItem(py_, childrenOf(args), args[1], args[2]);
      return Value::none();
    });
    defineMethod(name + ".__len__",
                 [this](const Arguments &args) { return lengthOf(py_, childrenOf(args)); });
    defineMethod(name + ".__iter__", [this](const Arguments &args) {
      return py_.iterator(elementsOf(py_, childrenOf(args)));
    });
  }

  defineMethod("torch.nn.Sequential.__init__", [this](const Arguments &args) {
    modules_.push_back(args[0].object());
    Values layers = args.withoutFirst().positional;
    if (objectOf(args[1], Object::Kind::Dict))
      layers = elementsOf(py_, callMethod(py_, args[1], "values"));
    if (args.more)
      layers.push_back(unknown());
    py_.store(args[0].object(), childrenName, py_.list(std::move(layers)));
    return Value::none();
  });
  defineMethod("torch.nn.Sequential.forward", [this](const Arguments &args) {
    Value value = args[1];
    for (const Value &layer : elementsOf(py_, childrenOf(args)))
      value = py_.call(layer.certainly(), {{value}});
    return value;
  });
  defineMethod("torch.nn.ModuleList.__init__", [this](const Arguments &args) {
    Value given = args.get(1, "modules");
    py_.store(args[0].object(), childrenName,
              py_.list(given.isGiven() ? elementsOf(py_, given) : Values()));
    return Value::none();
  });
  defineMethod("torch.nn.ModuleDict.__init__", [this](const Arguments &args) {
    py_.store(args[0].object(), childrenName, py_.call(py_.lookUp("dict"), args.withoutFirst()));
    return Value::none();
  });
  defineMethod("torch.nn.ModuleDict.__getattr__", [this](const Arguments &args) {
    return callMethod(py_, childrenOf(args), "get", {args[1], unknown()});
  });
}

void Torch::defineLayer(const std::string &name, const CallPattern &pattern) {
  py_.defineClass(name, "torch.nn.Module");
  defineMethod(name + ".__init__", [this, &name, &pattern](const Arguments &args) {
    makeLayer(name, pattern, args);
    return Value::none();
  });
  define(name + ".forward",
         [this, &pattern](const Arguments &args) { return applyLayer(pattern, args); });
}

void Torch::makeLayer(const std::string &name, const CallPattern &pattern, const Arguments &args) {
  auto argument = [&](std::string_view role) { return argumentFor(pattern, role, args, 1); };
  Object *object = args[0].object();
  for (const auto &[role, source] : pattern.arguments)
    if (Value value = argument(role); value && isOneOf(role, {"in", "out"}))
      py_.store(object, source.keyword, value);
  // A model may multiply by the matrix itself, as one whose output is tied to its table does.
  if (auto shape = pattern.fixed.find("weight"); shape != pattern.fixed.end()) {
    Tensor weight{.hasAllSizes = true, .onGpu = unknown()};
    for (const std::string &role : splitWords(shape->second))
      weight.sizes.push_back(argument(role) ? argument(role) : unknown());
    py_.store(object, "weight", weight.toValue(py_));
  }
  if (pattern.action == "table") {
    require(py_, Constraint::Kind::Produced, argument("out"), argument("out"));
    return noteNumbersUsed(argument("rows"));
  }

  // A grouped convolution is as many smaller ones.
  Value groups = argument("groups");
  bool isGrouped = groups && !(groups.isInteger() && groups.asInteger() == 1) && !args.more;
  auto inGroup = [&](const Value &size) {
    require(py_, Constraint::Kind::Divides, size, groups);
    return isGrouped && size.isGiven() ? binary(py_, "//", size, groups) : size;
  };
  Value head = argument("head");
  if (Value heads = argument("heads");
      !head.isGiven() && heads.isInteger() && heads.asInteger() > 0 && argument("in")) {
    require(py_, Constraint::Kind::Divides, argument("in"), heads);
    head = binary(py_, "//", argument("in"), heads);
  }
  double multiplications = multiplicationsOf(name, pattern, args) * repeatsHere();
  Layer &layer = addLayer(object, startCall(name, pattern),
                          {{Role::InChannels, inGroup(argument("in"))},
                           {Role::OutChannels, inGroup(argument("out"))},
                           {Role::OutChannels, argument("inner")},
                           {Role::Head, head}});
  layer.multiplications = multiplications;
  lastOutputSize_ = argument("out");
  if (std::string name = nameGivenTo(py_.place()); libraries_.matches("class-count", toLower(name)))
    for (Dimension &dimension : layer.found.call.dimensions)
      if (dimension.role == Role::OutChannels)
        dimension.size.names.push_back(name);

  Value type = argument("type");
  if (type.isGiven()) {
    layer.types = typesOf(type, py_.place());
    rememberType(object, type);
  }
  if (Value device = argument("device"); device.isGiven()) {
    py_.store(object, "_on_gpu", isGpu(device));
    layer.mayBeOnGpu = true;
  }
}

Torch::Layer &Torch::addLayer(Object *object, FoundCall found,
                              const std::vector<std::pair<Role, Value>> &sizes) {
  std::string hiddenBy;
  for (const auto &[role, size] : sizes) {
    addSizes(found, {role}, size);
    if (size.doubt() && hiddenBy.empty() &&
        !std::ranges::all_of(eachChoiceOf(size), &Value::isInteger))
      hiddenBy = size.doubt()->reason;
  }
  if (speculating_ && !hiddenBy.empty())
    hiddenBy = LayersSeen::noCaller;
  report_.facts.seen.add(found.call.place, hiddenBy);
  object->payload = layers_.size();
  return layers_.emplace_back(
      Layer{.found = std::move(found),
            .types = typesOf(state_->attribute("type"), state_->attribute("type_place").origin()),
            .model = modelHere()});
}

Value Torch::applyLayer(const CallPattern &pattern, const Arguments &args) {
  const Object *object = args[0].object();
  if (!object)
    return unknown();
  Tensor input = Tensor::of(py_, args[1]);
  Tensor output = input.resized({}, false);
  if (input.isOnGpu())
    queueWork();
  auto out = pattern.arguments.find("out");
  Value width = out == pattern.arguments.end() ? Value() : object->attribute(out->second.keyword);
  bool isLinear = width && pattern.library != "torch-convolution";
  if (isLinear) {
    require(py_, Constraint::Kind::Equal, input.fromEnd(1), object->attribute("in_features"));
    output = input.resized(input.sizes, input.hasAllSizes);
    if (pattern.action != "table" && !output.sizes.empty())
      output.sizes.pop_back();
    output.sizes.push_back(width);
  }
  const auto *index = std::any_cast<size_t>(&object->payload);
  if (!index) {
    output.type = Value::none();
    return typedAs(*object, output).toValue(py_);
  }

  Layer &layer = layers_[*index];
  std::vector<ChosenType> types = autocastTypes("autocast");
  layer.calledUnderAutocast |= !types.empty();
  // One that an option turns off may be on in another run.
  if (const Object *context = autocastInForce("autocast"))
    layer.calledWithAutocastOff |= contains(context->origin.text(), "False");
  layer.calledPlainly |= types.empty() && !speculating_;
  // Autocast changes the output's type, and may be out of sight.
  if (!types.empty() || holds(typesOf(output.type, {}), DataType::Fp32, &ChosenType::type))
    output.type = types.empty() ? Value::none() : autocastInForce("autocast")->attribute("_type");
  if (!types.empty() && types[0].place)
    output.typePlace = autocastInForce("autocast")->origin;
  if (pattern.library == "transformer-engine" && !autocastTypes("fp8").empty()) {
    appendAll(types, autocastTypes("fp8"));
    layer.recipes.insert(autocastInForce("fp8")->attribute("_library").str());
  }
  for (ChosenType type : types) {
    type.certain &= !py_.pathDoubt() && !unreached_;
    if (!holds(layer.types | std::views::transform(&ChosenType::type), type.type))
      layer.types.push_back(type);
    layer.found.call.behindDeviceTest |= deviceTested_;
    layer.found.call.failureHandled |= isFailureHandled();
  }
  if (isLinear && output.hasAllSizes && layer.rows.size() < maxRowsPerLayer) {
    Value rows = Value::integer(1);
    for (size_t position = 2; position <= output.sizes.size(); ++position)
      rows = position == 2 ? output.fromEnd(2) : binary(py_, "*", output.fromEnd(position), rows);
    FoundCall scratch;
    addSizes(scratch, {.role = Role::M, .contiguous = false}, rows);
    appendAll(layer.rows, scratch.call.dimensions);
  }
  if (output.type.isUnknown() && !layer.types.empty())
    output.type = Value::none();
  return typedAs(*object, output).toValue(py_);
}

void Torch::rememberType(Object *module, const Value &type) {
  // An FP32 model may yet run under an autocast that is out of sight.
  bool isPlain = holds(typesOf(type, {}), DataType::Fp32, &ChosenType::type);
  py_.store(module, "_type", isPlain ? Value::none() : type);
  py_.store(module, "_type_place", Value::integer(0, py_.place()));
}

Tensor Torch::typedAs(const Object &module, Tensor tensor) {
  if (Value type = module.attribute("_type"); type.isGiven() && !type.presenceDoubt()) {
    tensor.type = type;
    tensor.typePlace = module.attribute("_type_place").origin();
  }
  return tensor;
}

void Torch::convertModule(const Value &module, const Value &type, const Value &onGpu) {
  std::vector<ChosenType> types = type ? typesOf(type, py_.place()) : std::vector<ChosenType>();
  bool replaces = !types.empty() && !py_.pathDoubt();
  if (type)
    forwards_.clear();
  std::set<const Object *> seen;
  Values pending{module};
  while (!pending.empty()) {
    Value value = std::move(pending.back());
    pending.pop_back();
    appendAll(pending, value.choices());
    Object *object = value.object();
    if (!object || !seen.insert(object).second)
      continue;
    py_.heap().spend(1);
    if (Tensor::isOne(value) && type) {
      Tensor tensor = Tensor::of(py_, value);
      tensor.type = type;
      tensor.typePlace = py_.place();
      tensor.storeIn(py_, object);
    }
    if (isModule(value) && type)
      rememberType(object, type);
    if (onGpu && (isModule(value) || Tensor::isOne(value)))
      py_.store(object, isModule(value) ? "_on_gpu" : "is_cuda", onGpu);
    if (const auto *index = isModule(value) ? std::any_cast<size_t>(&object->payload) : nullptr) {
      if (replaces)
        layers_[*index].types.clear();
      appendAll(layers_[*index].types, types);
      layers_[*index].found.call.behindDeviceTest |= deviceTested_;
      notePlacement(layers_[*index], onGpu);
    }

    if (isModule(value))
      appendAll(pending, object->attributes() | std::views::values);
    else if (object->isSequence())
      appendAll(pending, object->items());
    for (const Table::Entry &entry : object->table().entries())
      pending.push_back(entry.value);
  }
}

void Torch::notePlacement(Layer &layer, const Value &onGpu) {
  if (onGpu)
    (onGpu.isInteger() && !onGpu.asInteger() ? layer.wasOnCpu : layer.mayBeOnGpu) = true;
}

void Torch::reportLayers() {
  // A call is known to run outside autocast only where every autocast was evaluated.
  bool knowsAutocasts = autocastsMade_ > 0 && autocastsEntered_ >= autocastsMade_;
  for (Layer &layer : layers_) {
    if ((layer.wasOnCpu && !layer.mayBeOnGpu) || layer.isReplaced)
      continue;
    if (layer.recipes.size() == 1 && !layer.recipes.contains(""))
      layer.found.call.library = *layer.recipes.begin();
    std::erase_if(layer.types, [](const ChosenType &type) { return type.type == DataType::Fp32; });
    bool staysPlain = !layer.calledUnderAutocast &&
                      (layer.calledWithAutocastOff || (knowsAutocasts && layer.calledPlainly));
    layer.found.takesModelType = layer.types.empty() && !staysPlain;
    if (layer.types.empty())
      layer.types.emplace_back();
    for (const ChosenType &type : layer.types)
      for (size_t row = 0; row < std::max<size_t>(layer.rows.size(), 1); ++row) {
        FoundCall found = layer.found;
        found.call.type = type;
        if (row < layer.rows.size())
          found.call.dimensions.push_back(layer.rows[row]);
        report_.calls.push_back(std::move(found));
      }
  }
}

} // namespace cuarch
