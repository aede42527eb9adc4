#include "Script/Python/Library/Library.h"

#include "Support/Strings.h"

namespace cuarch::python {

const Library &Library::standard() {
  static const Library library = [] {
    Library all;
    for (auto add :
         {addBuiltins, addIteration, addNumbers, addStrings, addContainers, addExceptions,
          addRecords, addFunctional, addArgparse, addSystem, addEnvironment, addFiles, addOsPath,
          addPathlib, addProcesses, addPools, addRegex, addVersions, addImporting})
      add(all);
    return all;
  }();
  return library;
}

void Library::function(const std::string &name, Needs needs, NativeFunction native) {
  definitions_[name] = {.needs = needs, .native = std::move(native)};
}

void Library::constant(const std::string &name, const std::function<Value(Interpreter &)> &make) {
  definitions_[name] = {.kind = Definition::Kind::Constant,
                        .native = [make](Interpreter &py, const Arguments &) { return make(py); }};
}

void Library::constant(const std::string &name, const Value &value) {
  constant(name, [value](Interpreter &) { return value; });
}

void Library::openClass(const std::string &name, const std::string &base) {
  definitions_[name] = {.kind = Definition::Kind::Class, .target = base};
}

void Library::completeClass(const std::string &name, const std::string &base) {
  definitions_[name] = {.kind = Definition::Kind::Class, .target = base, .isComplete = true};
}

void Library::alias(const std::string &name, const std::string &target) {
  definitions_[name] = {.kind = Definition::Kind::Alias, .target = target};
}

void Library::ignored(const std::string &prefix, std::string_view names) {
  for (const std::string &name : splitWords(names))
    function(prefix + name, Needs::Anything,
             [](Interpreter &, const Arguments &) { return Value::none(); });
}

void Library::identities(const std::string &prefix, std::string_view names) {
  for (const std::string &name : splitWords(names))
    function(prefix + name, Needs::Anything,
             [](Interpreter &, const Arguments &arguments) { return arguments[0]; });
}

void Library::unknowns(const std::string &prefix, std::string_view names, Doubt::Kind kind) {
  std::string_view why =
      kind == Doubt::Kind::Incidental ? "() depends on the build machine" : "() is not modelled";
  for (const std::string &name : splitWords(names))
    function(prefix + name, Needs::Anything,
             [reason = concat(prefix, name, why), kind](Interpreter &py, const Arguments &) {
               return py.unknown(reason, kind);
             });
}

const Library::Definition *Library::find(std::string_view name) const {
  auto found = definitions_.find(name);
  return found == definitions_.end() ? nullptr : &found->second;
}

bool Library::hasMembers(const std::string &name) const {
  std::string prefix = name + ".";
  auto next = definitions_.lower_bound(prefix);
  return next != definitions_.end() && next->first.starts_with(prefix);
}

int64_t integerArgument(Interpreter &py, const Value &value) {
  if (!value.isInteger())
    py.raise("TypeError", "an integer is required");
  return value.asInteger();
}

int64_t integerArgument(Interpreter &py, const Value &value, int64_t fallback) {
  return value.isGiven() ? integerArgument(py, value) : fallback;
}

const Text &textArgument(Interpreter &py, const Value &value) {
  if (!value.isText())
    py.raise("TypeError", "a string is required");
  return value.text();
}

Object *self(Interpreter &py, const Arguments &arguments) {
  Object *object = arguments[0].object();
  if (!object)
    py.raise("TypeError", "the method needs an object of its class");
  return object;
}

bool isSet(Interpreter &py, const Value &flag) { return flag && truthOf(py, flag).isTrue(); }

Text pathArgument(Interpreter &py, const Value &path) {
  if (path.isText() || path.doubt())
    return toText(py, path);
  Value method = specialMethod(py, path, "__fspath__");
  if (!method)
    py.raise("TypeError", "expected str, bytes or os.PathLike object");
  return toText(py, py.call(method));
}

Value textLike(const Value &model, Text text) {
  return model.kind() == Value::Kind::Bytes ? Value::bytes(std::move(text)) : std::move(text);
}

Value listOfParts(Interpreter &py, const Value &model, const std::vector<Text> &parts) {
  Values items;
  for (const Text &part : parts) {
    DoubtRef doubt = part.size() == 1 ? part.doubt() : nullptr;
    items.push_back(doubt ? Value::unknown(doubt).perhaps(doubt) : textLike(model, part));
  }
  return py.list(std::move(items));
}

Value mapElement(Interpreter &py, const Value &element,
                 const std::function<Value(const Value &)> &use) {
  if (!element.presenceDoubt())
    return use(element);
  return py.either(
      element.presenceDoubt(), [&] { return use(element.certainly()); }, [] { return Value(); });
}

} // namespace cuarch::python
