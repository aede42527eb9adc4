#include "Source/Python/Sections.h"

#include "Source/Python/Filter.h"
#include "Source/Python/Inputs/ConfigFormats.h"
#include "Source/Python/Torch.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>
#include <ranges>

namespace cuarch {

using namespace python;

namespace {

/// The best may be a wrapper that hands the section on in a way that is not followed.
constexpr size_t maxUsesPerNumber = 3;
/// This many keys in common are no accident, however many others there are.
constexpr size_t manyKeys = 4;

/// A mapping on the way to the number, and its key that leads on.
struct Enclosure {
  const scripts::Value *mapping = nullptr;
  std::vector<std::string> path;
  std::string key;
};

bool findLevels(const scripts::Value &node, size_t offset, std::vector<std::string> &path,
                std::vector<Enclosure> &levels) {
  if (node.kind == scripts::Value::Kind::Number)
    return node.text.origin() && node.text.origin().begin == offset;
  auto descend = [&](const std::string &key, const scripts::Value &inner) {
    path.push_back(key);
    bool isFound = findLevels(inner, offset, path, levels);
    path.pop_back();
    return isFound;
  };
  for (size_t i = 0; i < node.items().size(); ++i)
    if (descend(concat(i), node.items()[i]))
      return true;
  for (const auto &[key, inner] : node.entries())
    if (descend(key, inner)) {
      levels.push_back({&node, path, key});
      return true;
    }
  return false;
}

/// A function itself, a class's `__init__`, or null.
const Node *constructorOf(const Node &definition) {
  if (!definition.is(NodeKind::Class))
    return definition.is(NodeKind::Function) ? &definition : nullptr;
  auto found = std::ranges::find(definition[1].children, "__init__", &Node::name);
  return found != definition[1].children.end() && found->is(NodeKind::Function) ? &*found : nullptr;
}

/// Whether it has a `**kwargs`, which most often goes on to a base class.
bool takesAnyKeyword(const Node &function) {
  return !function[0].children.empty() && function[0].children.back().name.starts_with("**");
}

/// The `key` of each `parameter.key`, `parameter["key"]` and `parameter.get("key")`.
std::set<std::string> keysReadFrom(const std::string &parameter, const Node &function) {
  std::set<std::string> keys;
  walk(function[1], [&](const Node &node) {
    if ((node.is(NodeKind::Attribute) || node.is(NodeKind::Subscript)) &&
        lastName(node[0]) == parameter)
      keys.insert(lastName(node));
    if (node.is(NodeKind::Call) && node.children.size() > 1 &&
        dottedName(node[0]) == parameter + ".get")
      keys.insert(node[1].text.str());
    return true;
  });
  return keys;
}

size_t keysInCommon(const Enclosure &level, const std::set<std::string> &names) {
  return names.contains(level.key)
             ? std::ranges::count_if(level.mapping->entries(),
                                     [&](const auto &entry) { return names.contains(entry.first); })
             : 0;
}

/// The class that the section itself names, if any.
std::string targetOf(const Enclosure &level) {
  for (const char *key : {"_target_", "target"})
    if (const std::string &name = (*level.mapping)[key].text.str(); contains(name, "."))
      return split(name, '.').back();
  return {};
}

/// How well the section serves as the function's keywords; 0 for too little.
size_t fitAsKeywords(const Enclosure &level, const Node &definition, const Node &function) {
  std::set<std::string> parameters;
  for (const Node &parameter : function[0].children)
    parameters.insert(parameter.name);
  size_t common = keysInCommon(level, parameters);
  if (std::string target = targetOf(level); !target.empty())
    return target == definition.name ? (common + takesAnyKeyword(function)) * manyKeys : 0;
  size_t keys = level.mapping->entries().size();
  return common >= 2 && (common * 3 >= keys * 2 || (common >= manyKeys && common * 3 >= keys))
             ? common
             : 0;
}

size_t fitAsObject(const Enclosure &level, const std::set<std::string> &read) {
  size_t common = keysInCommon(level, read);
  size_t most = std::min(read.size(), level.mapping->entries().size());
  return common >= manyKeys || (common >= 2 && common * 2 >= most) ? common : 0;
}

const Node *definitionNamed(const SourceFile &file, const std::string &name) {
  for (const Node &definition : syntaxOf(file).root.children)
    if (definition.name == name && constructorOf(definition))
      return &definition;
  return nullptr;
}

} // namespace

std::vector<SectionUse> findSectionUses(const SourceFile &config, size_t offset,
                                        const std::vector<const SourceFile *> &code) {
  // From the number outwards.
  std::vector<Enclosure> levels;
  try {
    std::vector<std::string> path;
    findLevels(configTreeOf(config), offset, path, levels);
  } catch (const script::EvaluationError &) {
    return {};
  }
  if (levels.empty())
    return {};
  // A `card` or `tokens` may as well count the rows of a table, so its class must be plain to see.
  size_t least =
      Libraries::builtin().matches("size-settings", toLower(levels[0].key)) ? 1 : manyKeys;
  std::multimap<size_t, SectionUse, std::greater<>> byFit;
  const std::string target = targetOf(levels[0]);
  for (const SourceFile *file : code) {
    if (!contains(file->text(), levels[0].key) &&
        (target.empty() || !contains(file->text(), target)))
      continue;
    for (const Node &definition : syntaxOf(*file).root.children) {
      const Node *function = constructorOf(definition);
      if (!function ||
          (!contains(function->span.text(), levels[0].key) && definition.name != target))
        continue;
      auto add = [&](size_t fit, const Enclosure &level, const std::string &parameter) {
        // Of two that fit alike, the one that makes layers itself is the surer.
        if (fit >= least)
          byFit.emplace(
              fit * (mayMultiply(function->span.text()) ? 3 : 2),
              SectionUse{config.path(), level.path, file->path(), definition.name, parameter});
      };
      add(fitAsKeywords(levels[0], definition, *function), levels[0], "");
      for (const Node &parameter : (*function)[0].children) {
        if (parameter.name == "self")
          continue;
        std::set<std::string> read = keysReadFrom(parameter.name, *function);
        for (const Enclosure &level : levels)
          add(fitAsObject(level, read), level, parameter.name);
      }
    }
  }
  std::vector<SectionUse> uses;
  for (const auto &[fit, use] : byFit | std::views::take(maxUsesPerNumber))
    if (2 * fit >= byFit.begin()->first)
      uses.push_back(use);
  return uses;
}

void Torch::callWithSection(const SectionUse &use) {
  report_.isOfSection = true;
  speculating_ = true;
  const Object *module = nullptr;
  run([&] { module = py_.importFile(file_, "imported"); });
  const Node *definition = definitionNamed(file_, use.definition);
  Value callee = module ? module->attribute(use.definition) : Value();
  if (!definition || !callee)
    return;
  run([&] {
    Value section = inputs_.section(use.config, use.keys);
    const Object *entries = objectOf(section, Object::Kind::Dict);
    if (!entries)
      return;
    Arguments arguments;
    for (const Node &parameter : (*constructorOf(*definition))[0].children) {
      const Value *entry = use.parameter.empty() ? entries->table().find(parameter.name) : nullptr;
      if (entry)
        arguments.keywords.emplace_back(parameter.name, *entry);
      else if (parameter.name == use.parameter)
        arguments.keywords.emplace_back(parameter.name,
                                        inputs_.asRecord(section, peek(py_, parameter[1], module)));
    }
    if (use.parameter.empty() && entries->table().find("_target_") &&
        takesAnyKeyword(*constructorOf(*definition)))
      for (const auto &[key, value] : entries->table().entries())
        if (!key.str().starts_with('_') && !arguments.keyword(key.str()))
          arguments.keywords.emplace_back(key.str(), value);
    py_.callWithUnknowns(callee, arguments);
  });
}

void Torch::keepSizesOfSection(const SectionUse &use) {
  const Node *definition = definitionNamed(file_, use.definition);
  if (!definition)
    return;
  size_t name = file_.text().find(" " + use.definition, definition->span.begin) + 1;
  Related step{file_.span(name, name + use.definition.size()).place(),
               concat(use.definition, " takes these keys, though no script was followed to it")};
  for (FoundCall &found : report_.calls) {
    // What the GPUs make of its types is for the script to say.
    found.call.behindDeviceTest = true;
    std::erase_if(found.call.dimensions,
                  [&](const Dimension &each) { return each.size.place.path != use.config; });
    for (Dimension &dimension : found.call.dimensions)
      dimension.size.trail.insert(dimension.size.trail.begin(), step);
  }
  std::erase_if(report_.calls,
                [](const FoundCall &found) { return found.call.dimensions.empty(); });
  report_.testsDevice = false;
}

} // namespace cuarch
