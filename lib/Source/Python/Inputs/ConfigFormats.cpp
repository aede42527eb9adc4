#include "Source/Python/Inputs/ConfigFormats.h"

#include "Build/Machine/Machine.h"
#include "Script/Python/Syntax.h"
#include "Source/Python/Sizes.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <toml++/toml.h>

#include <algorithm>
#include <map>
#include <span>

namespace cuarch {

using namespace python;

namespace {

using ConfigTree = scripts::Value;
using NamedTrees = std::map<std::string, ConfigTree, std::less<>>;

ConfigTree treeOfToml(const toml::node &node, const SourceFile &file) {
  if (const toml::table *table = node.as_table()) {
    ConfigTree::Entries entries;
    for (const auto &[key, inner] : *table)
      entries.emplace_back(key.str(), treeOfToml(inner, file));
    return ConfigTree::map(std::move(entries));
  }
  if (const toml::array *array = node.as_array()) {
    std::vector<ConfigTree> items;
    for (const toml::node &inner : *array)
      items.push_back(treeOfToml(inner, file));
    return ConfigTree::list(std::move(items));
  }
  if (node.is_boolean())
    return ConfigTree::boolean(node.value_or(false));
  // toml++ counts columns in characters.
  auto offsetOf = [&](toml::source_position position) {
    size_t at = file.line(position.line).begin;
    for (size_t column = 1; column < position.column && at < file.text().size(); ++column)
      for (++at; (file.text()[at] & 0xC0) == 0x80;)
        ++at;
    return at;
  };
  Span span = file.span(offsetOf(node.source().begin), offsetOf(node.source().end));
  return node.is_number() ? ConfigTree::number(Text::at(span))
                          : ConfigTree::string({node.value_or(std::string(span.text())), span});
}

ConfigTree readToml(const SourceFile &file) {
  if (Span line = scripts::lineTooDeepForToml(file))
    throw script::EvaluationError{line, "this line is too long to read as TOML"};
  try {
    return treeOfToml(toml::parse(file.text()), file);
  } catch (const toml::parse_error &error) {
    throw script::EvaluationError{file.line(error.source().begin.line),
                                  concat("this is not valid TOML: ", error.description())};
  }
}

ConfigTree computedAt(Span place) {
  return ConfigTree::string(
      Text::unknown(Doubt{.place = place, .reason = "its configuration file computes it"}));
}

ConfigTree targetNamed(std::string_view name) { return ConfigTree::string(concat('.', name)); }

ConfigTree treeOfLiteral(const Node &node, const NamedTrees &variables) {
  if (node.is(NodeKind::Integer) || node.is(NodeKind::Float))
    return ConfigTree::number(Text::at(node.span));
  if (node.is(NodeKind::String))
    return ConfigTree::string(node.text);
  if (node.is(NodeKind::True) || node.is(NodeKind::False))
    return ConfigTree::boolean(node.is(NodeKind::True));
  if (node.is(NodeKind::None))
    return {};
  if (auto found = variables.find(node.name); node.is(NodeKind::Name) && found != variables.end())
    return found->second;
  if (node.is(NodeKind::List) || node.is(NodeKind::Tuple)) {
    std::vector<ConfigTree> items;
    items.reserve(node.children.size());
    for (const Node &item : node.children)
      items.push_back(treeOfLiteral(item, variables));
    return ConfigTree::list(std::move(items));
  }
  bool isCall = node.is(NodeKind::Call) && dottedName(node[0]) == "dict";
  if (!isCall && !node.is(NodeKind::Dict))
    return computedAt(node.span);
  ConfigTree::Entries entries;
  for (const Node &entry : std::span(node.children).subspan(isCall)) {
    if (!entry.is(NodeKind::Keyword) && !entry.is(NodeKind::Pair))
      return computedAt(node.span);
    std::string key = isCall ? entry.name : entry[0].text.str();
    const Node &value = entry.children.back();
    if (key == "type")
      entries.emplace_back(
          "_target_", targetNamed(value.is(NodeKind::String) ? value.text.str() : lastName(value)));
    else
      entries.emplace_back(key, treeOfLiteral(value, variables));
  }
  return ConfigTree::map(std::move(entries));
}

ConfigTree readAssignedLiterals(const SourceFile &file) {
  NamedTrees variables;
  for (const Node &statement : syntaxOf(file).root.children)
    if (statement.is(NodeKind::Assign) && statement[1].is(NodeKind::Name))
      variables[statement[1].name] = treeOfLiteral(statement[0], variables);
  return ConfigTree::map({variables.begin(), variables.end()});
}

/// What follows the "=" at `equals`, to the end of the line on which its brackets close.
Span ginValueAfter(const SourceFile &file, size_t equals) {
  const std::string &text = file.text();
  size_t begin = std::min(text.find_first_not_of(" \t\\\n", equals + 1), text.size());
  size_t end = begin;
  for (int depth = 0; end < text.size() && (text[end] != '\n' || depth > 0); ++end) {
    if (text[end] == '#')
      end = std::min(text.find('\n', end), text.size()) - 1;
    else if (isAnyOf(text[end], "'\""))
      end = std::min(text.find(text[end], end + 1), text.size() - 1);
    else
      depth += isAnyOf(text[end], "([{") - isAnyOf(text[end], ")]}");
  }
  return file.span(begin, end);
}

/// Each class or function has a section, of its `Class.parameter = value` lines and its blocks.
ConfigTree readGin(const SourceFile &file) {
  // By owner and parameter; a macro has no owner. A later binding replaces an earlier one.
  std::map<std::string, std::map<std::string, Span, std::less<>>> bindings;
  std::string block;
  for (unsigned number = 1; number <= file.lineCount(); ++number) {
    Span line = file.line(number);
    std::string_view text = line.text().substr(0, line.text().find('#'));
    if (trim(text).empty())
      continue;
    if (!isSpace(text.front()))
      block = trim(text).ends_with(':') ? trim(trim(text), ":") : "";
    size_t equals = text.find('=');
    if (equals == std::string_view::npos)
      continue;
    std::string name = concat(block, block.empty() ? "" : ".", trim(text.substr(0, equals)));
    size_t dot = name.rfind('.');
    Span value = ginValueAfter(file, line.begin + equals);
    bindings[dot == std::string::npos ? "" : name.substr(0, dot)][name.substr(dot + 1)] = value;
    number = std::max(number, file.lineOf(value.end));
  }

  const auto &macros = bindings[""];
  auto treeOf = [&](Span value) {
    std::string_view word = value.text().substr(0, findAny(value.text(), " \t#"));
    if (auto macro = word.starts_with('%') ? macros.find(word.substr(1)) : macros.end();
        macro != macros.end())
      value = macro->second;
    Syntax syntax = parseText(Text::at(value), value);
    return syntax.error || syntax.root.children.size() != 1 ? computedAt(value)
                                                            : treeOfLiteral(syntax.root[0], {});
  };
  ConfigTree::Entries sections;
  for (const auto &[owner, parameters] : bindings) {
    if (owner.empty())
      continue;
    // Less its scope.
    ConfigTree::Entries entries{{"_target_", targetNamed(owner.substr(owner.rfind('/') + 1))}};
    for (const auto &[parameter, value] : parameters)
      entries.emplace_back(parameter, treeOf(value));
    sections.emplace_back(owner, ConfigTree::map(std::move(entries)));
  }
  return ConfigTree::map(std::move(sections));
}

} // namespace

const scripts::Value &configTreeOf(const SourceFile &file) {
  return file.parsed<ConfigTree>([](const SourceFile &source) {
    std::string_view extension = path::extension(source.path());
    return extension == ".toml"  ? readToml(source)
           : extension == ".gin" ? readGin(source)
           : extension == ".py"
               ? readAssignedLiterals(source)
               : scripts::parseYaml(Text::at(source.span(0, source.text().size())));
  });
}

} // namespace cuarch
