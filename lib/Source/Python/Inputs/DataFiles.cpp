#include "Script/Python/Library/Library.h"
#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Inputs/ConfigFormats.h"
#include "Source/Python/Inputs/ScriptInputs.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <cstdlib>

namespace cuarch {

using namespace python;

namespace {

Value scalarOfYaml(const Text &text, bool isNumber) {
  Span origin = text.origin();
  std::string written(isNumber && origin ? origin.text() : text.str());
  if (isNumber || (contains(written, "_") && isDigit(written.front())))
    if (std::optional<int64_t> whole = parseInteger(replaceAll(written, "_", "")))
      return Value::integer(*whole, origin);
  return isNumber ? Value::real(std::strtod(text.str().c_str(), nullptr), origin) : Value(text);
}

Value valueOfYaml(Interpreter &py, const scripts::Value &node) {
  using Kind = scripts::Value::Kind;
  py.heap().spend(1);
  if (node.kind == Kind::Null || node.kind == Kind::Boolean)
    return node.isNull() ? Value::none() : Value::boolean(node.isTrue());
  if (DoubtRef doubt = node.text.doubt())
    return Value::unknown(doubt);
  if (node.kind == Kind::Number || node.kind == Kind::String)
    return scalarOfYaml(node.text, node.kind == Kind::Number);
  Values items;
  for (const scripts::Value &item : node.items())
    items.push_back(valueOfYaml(py, item));
  if (node.kind == Kind::List)
    return py.list(std::move(items));

  Table table;
  for (const auto &[key, entry] : node.entries()) {
    Value value = valueOfYaml(py, entry);
    if (key != "<<") {
      std::optional<int64_t> number = parseInteger(key);
      table.set(number ? Value::integer(*number) : Value(key), value);
    } else if (const Object *bases = value.object()) {
      for (const Value &base : bases->isSequence() ? bases->items() : Values{value})
        for (size_t i = 0; base.object() && i < base.object()->table().entries().size(); ++i)
          if (const Table::Entry &each = base.object()->table().entries()[i]; !table.find(each.key))
            table.set(each.key, each.value);
    }
  }
  return py.dict(std::move(table));
}

} // namespace

void ScriptInputs::define(const std::string &name, Method method) {
  py_.define(
      name, Needs::Anything,
      [method = std::move(method)](Interpreter &, const Arguments &args) { return method(args); });
}

void ScriptInputs::define() {
  auto read = [this](const Value &source) {
    Value text = source.object() ? callMethod(py_, source, "read") : source;
    return py_.forEachChoice(text, [&](const Value &one) {
      return one.doubt() ? Value::unknown(one.doubt()) : parse(one.text());
    });
  };
  for (const char *name : {"yaml.load", "yaml.safe_load", "yaml.full_load", "yaml.unsafe_load"})
    define(name, [read](const Arguments &args) { return read(args.get(0, "stream")); });
  for (const char *name : {"tomllib.load", "tomli.load", "toml.load", "tomlkit.load"})
    define(name, [this](const Arguments &args) { return loadPath(args.get(0, "f")); });
  for (const char *name :
       {"tomllib.loads", "tomli.loads", "toml.loads", "tomlkit.loads", "tomlkit.parse"})
    define(name, [this, read](const Arguments &args) {
      Span origin = args[0].text().verbatimOrigin();
      return origin && origin.file->path().ends_with(".toml")
                 ? read(args[0])
                 : py_.unknown("its TOML is not a file of the project");
    });
  py_.defineClass("ruamel.yaml.YAML");
  define("ruamel.yaml.YAML.load", [read](const Arguments &args) { return read(args[1]); });
  define("importlib.resources.files", [this](const Arguments &args) {
    Value package = py_.call(py_.lookUp("importlib.import_module"), {{args[0]}});
    Value folders = getAttribute(py_, package, "__path__");
    return py_.call(py_.lookUp("pathlib.Path"), {{getItem(py_, folders, Value::integer(0))}});
  });
  defineOmegaConf();
  defineHydra();
  defineCommandLines();
  defineStarters();
}

const SourceFile *ScriptInputs::findFile(const Value &path) {
  Text absolute = path.isGiven() ? absolutePath(py_, pathArgument(py_, path)) : Text();
  if (absolute.empty() || !absolute.isKnown())
    return nullptr;
  const Options &options = py_.options();
  std::string way = path::relative(options.directory, absolute.str());
  for (std::string folder = options.directory;; folder = path::parent(folder)) {
    std::string file = path::resolve(folder, way);
    if (path::isWithin(options.root, file) && py_.consult(file).isFile(file))
      return py_.files().read(file);
    if (folder == options.root || way.starts_with("..") || !path::isWithin(options.root, folder))
      return nullptr;
  }
}

ScriptInputs::Value ScriptInputs::load(const SourceFile &file) {
  return parse(Text::at(file.span(0, file.text().size())));
}

ScriptInputs::Value ScriptInputs::loadPath(const Value &source) {
  return py_.forEachChoice(source, [&](const Value &one) {
    if (isInstanceOf(one, "io.TextIOWrapper"))
      return py_.call(py_.lookUp("yaml.load"), {{one}});
    if (const SourceFile *file = findFile(one))
      return load(*file);
    return one.doubt() ? Value::unknown(one.doubt())
                       : py_.unknown("its configuration file is not in the project");
  });
}

ScriptInputs::Value ScriptInputs::parse(const Text &yaml) {
  if (yaml.size() > maxConfigBytes)
    return py_.unknown(concat("it comes from a file of over ", maxConfigBytes >> 10, " KiB"));
  Span whole = yaml.verbatimOrigin();
  bool isFile = whole && yaml.size() == whole.file->text().size();
  scripts::Value tree;
  try {
    tree = isFile ? configTreeOf(*whole.file) : scripts::parseYaml(yaml);
  } catch (const script::EvaluationError &error) {
    if (isFile)
      report_.facts.unresolved.push_back(
          {error.place ? error.place.place() : Place{whole.file->path()},
           error.reason + ", so its sizes are not checked"});
    return py_.unknown("its configuration is not understood");
  }
  return valueOfYaml(py_, tree);
}

ScriptInputs::Value ScriptInputs::parseWord(const Text &word) {
  if (!word.isKnown())
    return Value::unknown(word.doubt());
  if (word.str() == "None")
    return Value::none();
  Value value = word.empty() || contains(word.str(), "${") ? Value() : parse(word);
  return value && !value.isUnknown() ? value : Value(word);
}

ChosenType ScriptInputs::precision() const {
  std::vector<Text> texts{Text::join(py_.options().arguments, " ")};
  for (const std::string &path : py_.pathsConsulted())
    if (const SourceFile *file = isConfigFile(path) ? py_.files().read(path) : nullptr;
        file && file->text().size() <= maxConfigBytes)
      texts.push_back(Text::at(file->span(0, file->text().size())));
  for (const Text &text : texts)
    for (const Assignment &each : assignmentsIn(text.str()))
      if (DataType type = precisionSetBy(each); type != DataType::Unknown) {
        size_t end = findAny(text.str(), " \n\"',", each.offset);
        Span place = text.substr(each.offset, end - each.offset).origin();
        return {type, place ? place.place() : Place(), false};
      }
  return {};
}

} // namespace cuarch
