#include "Source/Python/Filter.h"
#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Precision.h"
#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <cstdio>
#include <cstdlib>

namespace cuarch {

using namespace python;

namespace {

constexpr uint64_t stepsPerRun = 200'000;
/// Past this many in all, no more of a file's unused functions are tried.
constexpr uint64_t stepsPerFile = 600'000;
/// Imports nest deeply in a large package.
constexpr unsigned callDepth = 250;
constexpr size_t maxForwards = 200;

Options interpreterOptions(const ModelRun &run, const ModelCodeOptions &options) {
  std::string folder = path::parent(run.entry);
  Options result{.root = options.root,
                 .directory = run.directory.empty() ? folder : run.directory,
                 .importPaths = {folder},
                 .arguments = {Text(run.entry)},
                 .environment = run.environment,
                 .skipFailingStatements = true,
                 .keepDerivations = true,
                 .loopRounds = loopRounds,
                 .limits = {.steps = stepsPerRun, .callDepth = callDepth}};
  for (; folder != options.root && path::isWithin(options.root, folder);
       folder = path::parent(folder))
    result.importPaths.push_back(path::parent(folder));
  appendAll(result.arguments, run.arguments);
  appendAll(result.importPaths, options.importPaths);
  return result;
}

const Node *methodOf(const Node &definition, std::string_view name) {
  for (const Node &member : definition[1].children)
    if (member.is(NodeKind::Function) && member.name == name)
      return &member;
  return nullptr;
}

bool hasDecorator(const Node &definition, std::initializer_list<std::string_view> words) {
  for (size_t index = 2; index < definition.children.size(); ++index)
    for (std::string_view word : words)
      if (contains(definition[index].span.text(), word))
        return true;
  return false;
}

bool isSettingsName(std::string_view name) {
  std::string lower = toLower(name);
  return lower.ends_with("config") || lower.ends_with("args") || lower.ends_with("cfg");
}

} // namespace

Torch::Torch(const ModelRun &run, const ModelCodeOptions &options, FileSystem &files)
    : file_(files.require(run.entry)),
      hasArguments_(!run.arguments.empty() || !run.environment.empty() || run.section),
      isGuess_(run.isGuess), section_(run.section), options_(options),
      py_(files, *this, interpreterOptions(run, options)), report_{.path = run.entry} {}

ModelCodeReport Torch::follow() {
  if (Span error = syntaxOf(file_).error)
    report_.facts.unresolved.push_back(
        {error.place(), "this is not Python that cuarch can read, so sizes here may be missed"});
  run([&] {
    state_ = py_.instance("torch._State").object();
    for (const auto &[name, target] : pairsIn("module-aliases"))
      py_.alias(name, target);
    inputs_.define();
    defineFiles();
    defineTypes();
    defineTensors();
    defineModules();
    defineProducts();
    defineAutocast();
    defineDevice();
    defineCudnn();
    defineTransformers();
    defineLightning();
    defineClick();
    if (options_.overhead)
      defineClocks();
  });
  if (section_)
    callWithSection(*section_);
  else
    run([&] { py_.importFile(file_); });
  runLightningHooks();

  speculating_ = true;
  for (const Object *module : std::vector(py_.modules()))
    if (module->definition == &syntaxOf(file_).root && !hasArguments_)
      speculateOnDefinitions(*module);
  speculateOnForwards();

  weighLayers();
  reportLayers();
  if (section_)
    keepSizesOfSection(*section_);
  for (Span number : padding_.rounded())
    report_.numbersUsed.emplace(number.file->path(), number.begin);
  for (FoundCall &found : report_.calls)
    found.call.type.certain &= !isGuess_;
  report_.modelType = modelType();
  report_.namesSet = namesSetIn(file_);
  auto hasType = [](const FoundCall &found) { return static_cast<bool>(found.call.type); };
  // Plain FP32 gives no finding, however far it is followed.
  if (!limitMet_.empty() && !section_ &&
      (report_.modelType || mayChooseType(file_.text()) ||
       std::ranges::any_of(report_.calls, hasType)) &&
      ((hasArguments_ && layers_.empty()) || mayHideFinding()))
    report_.facts.unresolved.push_back(
        {{file_.path()}, "sizes were followed only part of the way: " + limitMet_});
  report_.filesEvaluated = py_.filesEvaluated();
  report_.filesOpened = py_.pathsConsulted();
  return std::move(report_);
}

std::optional<Text> Torch::readOutsideFile(Interpreter &, const std::string &path) {
  const SourceFile *file = isConfigFile(path) ? inputs_.findFile(path) : nullptr;
  return file ? std::optional(Text::at(file->span(0, file->text().size()))) : std::nullopt;
}

void Torch::defineFiles() {
  // Data sets and checkpoints are there when the program runs, whatever the checkout holds.
  for (const std::string &name : libraries_.words("file-probes"))
    define(name, [this](const Arguments &) { return unknown(); });
}

void Torch::run(const std::function<void()> &body) {
  if (stepsSpent_ > stepsPerFile) {
    limitMet_ = concat("its functions take more than ", stepsPerFile, " steps");
    return;
  }
  pendingWork_ = {};
  Outcome outcome = py_.run(body);
  stepsSpent_ += py_.heap().stepsSpent();
  if (outcome.place && std::getenv("CUARCH_TRACE"))
    std::fputs(concat("python: ", file_.path(), " stops at ", outcome.place.file->path(), ':',
                      outcome.place.place().line, ": ", outcome.message, '\n')
                   .c_str(),
               stderr);
  if (outcome.kind == Outcome::Kind::OverLimit && limitMet_.empty() && mayHaveMissedCalls())
    limitMet_ = outcome.message;
}

bool Torch::mayHaveMissedCalls() {
  // A recursion over arguments that are not known never ends, so it is cut after a few rounds.
  if (speculating_ && py_.heap().stepsSpent() < stepsPerRun)
    return false;
  // So is a loop that trains or samples a model, once that is built.
  return layers_.empty() || mayMultiply(std::string_view(file_.text()).substr(reached_));
}

bool Torch::mayHideFinding() const {
  std::set<std::string> libraryNames;
  for (const auto &[name, pattern] : options_.patterns)
    if (!isOneOf(pattern.action, {"table", "block"}))
      libraryNames.insert(split(name, '.').back());
  bool found = mayChooseNarrowType(file_.text());
  walk(syntaxOf(file_).root, [&](const Node &node) {
    bool isLibraryCall = node.is(NodeKind::Call) ? libraryNames.contains(lastName(node[0]))
                                                 : node.is(NodeKind::Binary) && node.name == "@";
    found |= isLibraryCall && !linesCalling_.contains(file_.lineOf(node.span.begin));
    found |= node.is(NodeKind::Integer) && mayBeUnaligned(node.integer);
    return !found;
  });
  return found;
}

bool Torch::mayBeUnaligned(int64_t size) const {
  return size >= libraries_.smallestPaddedSize && size % libraries_.alignmentBytes != 0;
}

bool Torch::defers(Interpreter &, const Node &statement) {
  return statement.span.file != &file_ && imports_.defer(py_, statement);
}

void Torch::beforeStatement(Interpreter &, const Node &statement) {
  if (!py_.callStack().empty() && py_.callStack().back().callee)
    executed_.insert(py_.callStack().back().callee->definition);
  if (statement.span.file == &file_)
    reached_ = statement.span.end;
  imports_.supply(py_, statement);
  padding_.note(py_, statement);
  noteDeviceTests(statement);
  if (!speculating_)
    inputs_.noteStatement(statement);
  if (options_.keepsConstraints)
    requireOf(py_, statement);
  if (options_.overhead)
    noteStatement(statement);
}

void Torch::speculateOnDefinitions(const Object &module) {
  // Each with its number of uses in the file. Those with none come first, since they may reach the
  // others with real values.
  std::vector<std::tuple<size_t, Value, const Node *>> candidates;
  const Node &root = *module.definition;
  std::set<std::string> leading = namesLeadingToCalls(filesImported(), options_);
  for (const auto &[name, value] : Attributes(module.attributes())) {
    const Node *definition = value.object() ? value.object()->definition : nullptr;
    if (!definition || definition->span.file != &file_ || definition == &root ||
        !leading.contains(definition->name))
      continue;
    candidates.emplace_back(usesOf(name, file_), value, definition);
    if (!definition->is(NodeKind::Class))
      continue;
    for (const Node &member : (*definition)[1].children)
      if (member.is(NodeKind::Function) && hasDecorator(member, {"classmethod", "staticmethod"}))
        run([&, &owner = value] {
          candidates.emplace_back(usesOf(member.name, file_), getAttribute(py_, owner, member.name),
                                  &member);
        });
  }
  std::ranges::stable_sort(candidates, {}, [](const auto &candidate) {
    return std::pair(std::get<0>(candidate) != 0, std::get<2>(candidate)->is(NodeKind::Class));
  });

  bool wasTested = deviceTested_;
  for (const auto &[uses, callee, definition] : candidates) {
    const Node *function =
        definition->is(NodeKind::Class) ? methodOf(*definition, "__init__") : definition;
    if (!function)
      function = methodOf(*definition, "forward");
    if (!function || executed_.contains(function))
      continue;
    unreached_ = uses != 0;
    deviceTested_ = wasTested || unreached_ || hasDecorator(*definition, {"skip", "require"}) ||
                    contains(file_.text(), "pytestmark");
    assumedDefinitions_ = {function->span};
    run([&, &target = callee] {
      py_.callWithUnknowns(target, function->name == "forward" && function != definition
                                       ? Arguments()
                                       : likelySettings(module, *function));
    });
  }
  unreached_ = false;
  assumedDefinitions_.clear();
  deviceTested_ = wasTested || report_.testsDevice;
}

Arguments Torch::likelySettings(const Object &module, const Node &function) {
  Values classes;
  for (const auto &[name, value] : module.attributes())
    if (const Object *type = objectOf(value, Object::Kind::Class);
        type && type->definition && isSettingsName(name))
      classes.push_back(value);

  Arguments arguments;
  for (const Node &parameter : function[0].children) {
    if (parameter[0] || parameter.name.starts_with('*'))
      continue;
    Value type;
    for (const Value &candidate : classes)
      if (parameter[1] ? lastName(parameter[1]) == candidate.object()->name
                       : classes.size() == 1 && isSettingsName(parameter.name))
        type = candidate;
    if (!type)
      continue;
    assumedDefinitions_.push_back(type.object()->definition->span);
    arguments.keywords.emplace_back(parameter.name, py_.callWithUnknowns(type));
  }
  return arguments;
}

void Torch::speculateOnForwards() {
  std::set<const Node *> called = executed_;
  std::map<const Node *, size_t> tries;
  size_t total = 0;
  for (Object *module : std::vector(modules_))
    run([&] {
      Value forward = findAttribute(py_, module, "forward");
      // A stack that nothing calls still asks that its layers fit each other.
      if (options_.keepsConstraints && module->type->name == "torch.nn.Sequential" &&
          ++total <= maxForwards)
        py_.call(forward, {{Tensor::of(py_, {}).toValue(py_)}});
      const Object *method = objectOf(forward, Object::Kind::BoundMethod);
      const Object *function =
          method ? objectOf(method->items().front(), Object::Kind::Function) : nullptr;
      std::string_view text = function ? function->definition->span.text() : "";
      // A real call seldom knows its input, from which attention takes the size of its heads.
      // FlashAttention's functions are often imported under other names.
      bool isOfUse = mayMultiply(text) ||
                     (function && (options_.keepsConstraints ||
                                   contains(function->definition->span.file->text(), "_func as ")));
      if (!isOfUse || (called.contains(function->definition) && !mayAttend(text)) ||
          ++tries[function->definition] > loopRounds || ++total > maxForwards)
        return;
      const std::vector<Node> &parameters = (*function->definition)[0].children;
      Arguments input;
      if (parameters.size() > 1 && !parameters[1].name.starts_with('*'))
        input.positional.push_back(likelyInput(*module, *function->definition).toValue(py_));
      py_.callWithUnknowns(forward, input);
    });
}

Tensor Torch::likelyInput(Object &module, const Node &forward) {
  Tensor input{.onGpu = unknown()};
  const std::string &name = forward[0][1].name;
  bool isReshaped = false;
  size_t rank = 0;
  walk(forward[1], [&](const Node &node) {
    if (node.is(NodeKind::Call) && node.children.size() == 2 && dottedName(node[1]) == name &&
        dottedName(node[0]).starts_with("self.") && input.sizes.empty() && !isReshaped)
      if (const Object *layer = module.attribute(node[0].name).object();
          layer && layer->attribute("in_features").isInteger())
        input.sizes = {layer->attribute("in_features")};
    if (node.is(NodeKind::Assign) && node[1].is(NodeKind::Tuple) && !isReshaped &&
        isOneOf(node[0].span.text(), {name + ".shape", name + ".size()"}) &&
        !holds(node[1].children, NodeKind::Starred, &Node::kind))
      rank = node[1].children.size();
    if (node.is(NodeKind::Assign) && dottedName(node[1]) == name)
      isReshaped |= !contains(toLower(node[0].span.text()), "norm");
    return true;
  });
  input.hasAllSizes = rank > 0;
  while (input.sizes.size() < rank)
    input.sizes.insert(input.sizes.begin(), unknown());
  return typedAs(module, input);
}

std::vector<const SourceFile *> Torch::filesImported() const {
  std::vector<const SourceFile *> sources{&file_};
  for (const Object *module : py_.modules())
    if (module->definition && module->definition->span.file)
      appendNew(sources, module->definition->span.file);
  return sources;
}

ChosenType Torch::modelType() const {
  ChosenType chosen = inputs_.precision();
  for (const SourceFile *source : filesImported())
    for (const PrecisionSwitch &candidate :
         source->parsed<std::vector<PrecisionSwitch>>(findPrecisionSwitches))
      if (!holds(followedCasts_, candidate.place) &&
          (!chosen || (chosen.type == DataType::Tf32 && candidate.type != DataType::Tf32)))
        chosen = {candidate.type, candidate.place.place(), false};
  return chosen;
}

ModelCodeReport followModelCode(const ModelRun &run, const ModelCodeOptions &options,
                                FileSystem &files) {
  return Torch(run, options, files).follow();
}

} // namespace cuarch
