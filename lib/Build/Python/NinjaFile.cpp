#include "Build/Python/NinjaFile.h"

#include "Support/Strings.h"

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>

namespace cuarch::python {
namespace {

/// Stand for an escaped space and colon while a `build` line is split.
constexpr const char *keptSpace = "\x1e";
constexpr const char *keptColon = "\x1f";

Text expandNinja(const Text &text, llvm::function_ref<Text(const std::string &)> valueOf) {
  const std::string &raw = text.str();
  Text result;
  size_t at = 0;
  for (size_t dollar; (dollar = raw.find('$', at)) != Text::npos && dollar + 1 < raw.size();) {
    result += text.substr(at, dollar - at);
    const bool isBraced = raw[dollar + 1] == '{';
    const size_t begin = dollar + 1 + isBraced;
    size_t end = begin;
    while (end < raw.size() &&
           (isIdentifierChar(raw[end]) || raw[end] == '-' || (isBraced && raw[end] == '.')))
      ++end;
    result += end == begin ? text.substr(end++, 1) : valueOf(raw.substr(begin, end - begin));
    at = end + isBraced;
  }
  return result + text.substr(at);
}

/// A `$` at the end of a line joins the next to it.
std::vector<Text> logicalLines(const Text &text) {
  std::vector<Text> lines;
  bool continues = false;
  for (Text line : text.split("\n")) {
    const bool joins = continues;
    const size_t dollars = line.size() - (line.str().find_last_not_of('$') + 1);
    continues = dollars % 2 == 1;
    line = line.substr(0, line.size() - continues);
    if (joins)
      lines.back() += line.substr(line.str().find_first_not_of(' '));
    else
      lines.push_back(std::move(line));
  }
  return lines;
}

struct BuildStatement {
  std::string input;
  std::string rule;
  Variables bindings;
};

} // namespace

Variables commandsOfNinjaFile(const Text &text) {
  Variables globals;
  std::map<std::string, Variables> rules;
  std::vector<BuildStatement> builds;
  auto global = [&](const std::string &name) {
    return globals.contains(name) ? globals.at(name) : Text();
  };
  // Where an indented binding goes. A rule's are expanded only when it is used.
  Variables *block = nullptr;
  Variables ignored;
  bool isRule = false;
  for (const Text &line : logicalLines(text)) {
    const std::vector<Text> words = line.words(" ");
    if (words.empty() || words[0].str().starts_with('#'))
      continue;
    const bool isIndented = line.str().starts_with(' ');
    const std::string keyword = isIndented ? "" : words[0].str();
    const size_t equals = line.str().find('=');
    if (keyword == "rule" && words.size() == 2 && line.isKnown()) {
      block = &rules[words[1].str()];
      isRule = true;
    } else if (keyword == "build") {
      const std::vector<Text> sides =
          expandNinja(line.replaced("$ ", keptSpace).replaced("$:", keptColon), global).split(":");
      const std::vector<Text> uses = sides.size() == 2 ? sides[1].words(" ") : std::vector<Text>();
      if (uses.empty() || !sides[1].isKnown())
        return {};
      const Text input = uses.size() > 1 ? uses[1] : Text();
      builds.push_back(
          {input.replaced(keptSpace, " ").replaced(keptColon, ":").str(), uses[0].str(), {}});
      block = &builds.back().bindings;
      isRule = false;
    } else if (keyword == "default" || keyword == "pool") {
      block = &ignored;
    } else if (const Text name = line.substr(0, equals).trimmed();
               equals != Text::npos && name.isKnown() && !contains(name.str(), " ") &&
               (block || !isIndented)) {
      const Text value = line.substr(equals + 1).trimmed();
      const Text bound = isIndented && isRule ? value : expandNinja(value, global);
      (isIndented ? *block : globals)[name.str()] = bound;
    } else {
      return {};
    }
  }

  Variables commands;
  for (const BuildStatement &build : builds) {
    // Taking a binding out as it is expanded ends a cycle.
    Variables unexpanded = rules[build.rule];
    std::function<Text(const std::string &)> valueOf = [&](const std::string &name) -> Text {
      if (name == "in" || name == "out")
        return name;
      if (build.bindings.contains(name))
        return build.bindings.at(name);
      auto own = unexpanded.extract(name);
      if (!own)
        return global(name);
      Text value = expandNinja(own.mapped(), valueOf);
      unexpanded.insert(std::move(own));
      return value;
    };
    commands[build.input] = valueOf("command");
  }
  return commands;
}

} // namespace cuarch::python
