#include "Fix/Search/Switches.h"

#include "Fix/Search/BuildFiles.h"
#include "Fix/Write/CMakeCommands.h"
#include "Fix/Write/ListSyntax.h"
#include "Fix/Write/MakeLines.h"
#include "Fix/Write/PythonNodes.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::fix {
namespace {

using Switches = std::vector<Switch>;

bool isSwitchName(std::string_view word) {
  return !word.empty() && isLetter(word.front()) && std::ranges::all_of(word, isIdentifierChar);
}

/// The other of two words such as `yes` and `no`, else empty.
std::string oppositeOf(std::string_view value) {
  for (auto [on, off] : {std::pair{"1", "0"},
                         {"ON", "OFF"},
                         {"on", "off"},
                         {"yes", "no"},
                         {"YES", "NO"},
                         {"y", "n"},
                         {"true", "false"},
                         {"True", "False"},
                         {"TRUE", "FALSE"}})
    if (value == on || value == off)
      return value == on ? off : on;
  return {};
}

/// Adds a value that the build compares the variable with, and its opposite.
void addValue(Switch::Kind kind, std::string_view name, std::string_view value,
              Switches &switches) {
  if (!isSwitchName(name) || contains(value, "$"))
    return;
  for (const std::string &each : {std::string(value), oppositeOf(value)})
    if (!each.empty())
      appendNew(switches, {kind, std::string(name), each});
}

/// Whether the machine decides a CMake variable, and not the caller.
bool isOfPlatform(std::string_view name) {
  return (name.starts_with("CMAKE_") && name != "CMAKE_BUILD_TYPE") || name.ends_with("_FOUND") ||
         isOneOf(name, {"WIN32", "MSVC", "APPLE", "UNIX", "MINGW", "CYGWIN", "ANDROID"});
}

void findInCondition(const cmake::Command &condition, const std::set<std::string_view> &computed,
                     Switches &switches) {
  auto isLogic = [](std::string_view word) {
    return isOneOf(word, {"", "AND", "OR", "NOT", "DEFINED", "(", ")"});
  };
  for (size_t i = 0; i < condition.arguments.size(); ++i) {
    std::string name(trim(argumentText(condition, i), "${}"));
    auto kind = name.starts_with("ENV{") ? Switch::Kind::Environment : Switch::Kind::Define;
    name.erase(0, name.find('{') + 1);
    const bool isLiteral = condition.arguments[i].span.text().starts_with('"') &&
                           !argumentText(condition, i).starts_with('$');
    if (!isSwitchName(name) || isLogic(name) || isLiteral || computed.contains(name) ||
        isOfPlatform(name))
      continue;
    const std::string_view before = argumentText(condition, i - 1);
    const std::string_view test = argumentText(condition, i + 1);
    const std::string_view other = argumentText(condition, i + 2);
    if (before == "IN_LIST" ||
        (before == "STREQUAL" && condition.arguments[i - 2].span.text().starts_with('"')))
      addValue(kind, name, argumentText(condition, i - 2), switches);
    else if (!isLogic(before))
      continue;
    else if (isLogic(test))
      appendNew(switches, {kind, name, "ON"});
    else if (std::optional<int64_t> bound = parseInteger(other);
             bound && isOneOf(test, {"GREATER", "LESS"}))
      addValue(kind, name, concat(*bound + (test == "LESS" ? -1 : 1)), switches);
    else if (isOneOf(test, {"STREQUAL", "MATCHES", "EQUAL", "GREATER_EQUAL", "LESS_EQUAL"}))
      for (const std::string &value : splitWords(other, test == "MATCHES" ? "^$()|" : ""))
        addValue(kind, name, value, switches);
  }
}

/// `$<CONFIG:Debug>` and `$<BOOL:${NAME}>`.
void findInGeneratorExpressions(std::string_view text, const std::set<std::string_view> &computed,
                                Switches &switches) {
  for (size_t at = 0; (at = text.find("$<", at)) != Text::npos; at += 2) {
    const std::vector<std::string> words =
        splitWords(text.substr(at, text.find('>', at) - at), "$<:,{}");
    for (size_t i = 1; i < words.size(); ++i)
      if (words[0] == "CONFIG")
        addValue(Switch::Kind::Define, "CMAKE_BUILD_TYPE", words[i], switches);
      else if (words[0] == "BOOL" && !computed.contains(words[i]) && !isOfPlatform(words[i]))
        addValue(Switch::Kind::Define, words[i], "ON", switches);
  }
}

/// `project` is the name that the last `project` command gave.
void findInCMake(const SourceFile &file, std::string &project, Switches &switches) {
  std::set<std::string_view> computed;
  for (const cmake::Command *command : commandsOf(file)) {
    const std::string_view name = argumentText(*command, 0);
    const bool isCached = command->name == "set" && findArgument(*command, "CACHE");
    findInGeneratorExpressions(command->span.text(), computed, switches);
    if (command->name == "project")
      project = name;
    if (command->name.ends_with("option") || (isCached && findArgument(*command, "BOOL"))) {
      const std::string value = toUpper(argumentText(*command, isCached ? 1 : 2));
      const std::string option = replaceAll(name, "${PROJECT_NAME}", project);
      if (contains(value, "$"))
        addValue(Switch::Kind::Define, option, "ON", switches);
      else if (isSwitchName(replaceAll(option, "-", "_")))
        appendNew(switches, {Switch::Kind::Define, option,
                             isOneOf(value, {"ON", "TRUE", "YES", "1"}) ? "OFF" : "ON"});
      computed.insert(name);
    } else if (isOneOf(command->name, {"if", "elseif"})) {
      findInCondition(*command, computed, switches);
    } else if (std::optional<size_t> choices = findArgument(*command, "STRINGS");
               choices && name == "CACHE" && !isOfPlatform(argumentText(*command, 1))) {
      for (size_t i = *choices + 1; i < command->arguments.size(); ++i)
        for (const std::string &choice : splitWords(argumentText(*command, i), ";"))
          addValue(Switch::Kind::Define, argumentText(*command, 1), choice, switches);
    } else if (const std::string_view set = variableSetBy(*command);
               !isCached && !holds(switches, set, &Switch::name)) {
      // One that was tested first is only given a default here.
      computed.insert(set);
    }
  }
}

/// Adds the variables that `test` expands, with each word that it compares them with.
void findInMakeTest(std::string_view test, Switches &switches) {
  std::vector<std::string> names, values;
  for (const std::string &word : splitWords(test, "$(){}\"', \t"))
    if (contains(test, concat("$(", word, ')')) || contains(test, concat("${", word, '}')))
      names.push_back(word);
    else if (!isOneOf(word, {"strip", "filter", "filter-out", "findstring", "or", "and"}))
      values.push_back(word);
  if (values.empty())
    values.emplace_back("1");
  for (const std::string &name : contains(test, "shell") ? std::vector<std::string>() : names)
    for (const std::string &value : values)
      addValue(Switch::Kind::Define, name, value, switches);
}

/// Adds the targets before the line's colon that are not the names of files.
void addGoalsOf(const MakeLine &line, Switches &switches) {
  const std::string &text = line.text.str();
  if (const size_t colon = text.find(':');
      colon != Text::npos && colon + 1 < text.find('=') && !text.substr(colon).starts_with("::="))
    for (const std::string &goal : splitWords(text.substr(0, colon)))
      if (isSwitchName(replaceAll(goal, "-", "_")))
        appendNew(switches, {Switch::Kind::Argument, goal});
}

void findInMake(const SourceFile &file, Switches &switches) {
  const MakeLine *rule = nullptr;
  for (const MakeLine &line : makeLinesOf(file)) {
    const std::string &text = line.text.str();
    // A goal is a switch where it has variables of its own, or starts make again with some.
    rule = line.kind == MakeLine::Kind::Rule ? &line : rule;
    if (line.kind == MakeLine::Kind::Assignment)
      addGoalsOf(line, switches);
    else if (rule && contains(toLower(text), "make") && contains(text, "="))
      addGoalsOf(*rule, switches);
    if (line.kind == MakeLine::Kind::Conditional) {
      const std::string_view test = text.starts_with("else") ? trim(text.c_str() + 4) : text;
      const std::string_view operands =
          trim(test.substr(std::min(test.find_first_of(" \t("), test.size())));
      if (contains(test.substr(0, 6), "def"))
        addValue(Switch::Kind::Define, operands, "1", switches);
      else
        findInMakeTest(operands, switches);
    } else if (line.assignment && line.assignment->operation == "?=") {
      addValue(Switch::Kind::Define, line.assignment->name.str(),
               oppositeOf(trim(line.assignment->value.str())), switches);
    }
    constexpr std::string_view call = "$(if ";
    for (size_t at = 0; (at = text.find(call, at)) != Text::npos; at += call.size())
      findInMakeTest(make::splitArguments(line.text.substr(at + call.size()), '(', 2)[0].str(),
                     switches);
  }
}

/// The strings in the comparisons that read `variable`, or that hold `lookup` itself.
std::vector<std::string> stringsComparedWith(const python::Node &lookup, std::string_view variable,
                                             const python::Node &root) {
  std::vector<std::string> strings;
  python::walk(root, [&](const python::Node &node) {
    if (node.is(python::NodeKind::Compare) &&
        (node.span.contains(lookup.span) || (!variable.empty() && findWord(node.span, variable))))
      python::walk(node, [&](const python::Node &part) {
        if (part.is(python::NodeKind::String) && &part != &lookup)
          appendNew(strings, part.text.str());
        return true;
      });
    return true;
  });
  return strings;
}

void findInPython(const SourceFile &file, Switches &switches) {
  using python::NodeKind;
  const python::Node &root = python::syntaxOf(file).root;
  const bool readsEnvironment = contains(file.text(), "env");
  const bool readsArguments = contains(file.text(), "argv") || contains(file.text(), "argparse");
  python::walk(root, [&](const python::Node &node) {
    // A lookup has the name first: environ["A"], getenv("A"), "A" in environ, a helper's flag("A").
    const bool isLookup = node.is(NodeKind::Compare) || node.is(NodeKind::Subscript) ||
                          (node.is(NodeKind::Call) && node.children.size() > 1);
    const python::Node &key = !isLookup ? node : node[node.is(NodeKind::Compare) ? 0 : 1];
    const std::string &name = key.text.str();
    if (!isLookup || !key.is(NodeKind::String))
      return true;
    if (readsArguments && name.starts_with("--") &&
        (contains(node.span.text(), "argv") || node[0].name == "add_argument"))
      appendNew(switches, {Switch::Kind::Argument, name});
    if (!readsEnvironment || !isSwitchName(name) || name != toUpper(name) ||
        !oppositeOf(name).empty())
      return true;
    const python::Node *statement = pythonStatementAt(node.span);
    const bool isKept = statement && statement->is(NodeKind::Assign);
    addValue(Switch::Kind::Environment, name, "1", switches);
    for (const std::string &value :
         stringsComparedWith(key, isKept ? (*statement)[1].name : "", root))
      addValue(Switch::Kind::Environment, name, value, switches);
    return true;
  });
}

} // namespace

std::vector<Switch> switchesOf(const Configuration &configuration, FileSystem &files) {
  Switches switches;
  std::string project;
  if (const SourceFile *root = files.read(configuration.invocation.path);
      root && languageOf(*root) == Language::CMake)
    findInCMake(*root, project, switches);
  for (const SourceFile *file : withFilesOfOtherBranches(configuration.reading.filesRead, files)) {
    const Language language = languageOf(*file);
    if (std::string own = project; language == Language::CMake)
      findInCMake(*file, own, switches);
    else if (language == Language::Make)
      findInMake(*file, switches);
    else if (language == Language::Python)
      findInPython(*file, switches);
  }
  // Another list, toolkit or platform is no branch that the edited list reaches.
  std::erase_if(switches, [](const Switch &each) {
    return each.name.ends_with("_HOME") || each.name.ends_with("PATH") ||
           contains(each.name, "ARCH_LIST") ||
           isOneOf(each.name, {"CUDAARCHS", "OS", "UNAME", "UNAME_S"});
  });
  return switches;
}

} // namespace cuarch::fix
