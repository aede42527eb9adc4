// The uses of a list in shell commands, and in the Dockerfiles and workflows around them.

#include "Fix/Search/Uses.h"
#include "Fix/Write/ShellLines.h"
#include "Fix/Write/ShellNodes.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::fix {
namespace {

using ShellNode = shell::Node;
using ShellKind = shell::Node::Kind;

bool containsAnyOf(std::string_view text, std::initializer_list<std::string_view> parts) {
  return std::ranges::any_of(parts, [&](std::string_view part) { return contains(text, part); });
}

/// The name that `text` last gives a value: `NAME=`, `NAME +=` or `-DNAME=`. Else empty.
std::string_view lastNameSetIn(std::string_view text) {
  for (size_t sign = text.size(); (sign = text.substr(0, sign).rfind('=')) != Text::npos;) {
    const size_t end = text.substr(0, sign).find_last_not_of("+ \t\"") + 1;
    size_t begin = end;
    while (begin > 0 && isIdentifierChar(text[begin - 1]))
      --begin;
    const std::string_view name = text.substr(begin, end - begin);
    const bool isOption = begin > 0 && text[begin - 1] == '-';
    if (isOption ? name.starts_with('D') : !name.empty() && !isOneOf(name, {"arch", "code"}))
      return name.substr(isOption);
  }
  return {};
}

/// The word that names the program of a simple command. Null where it only assigns.
const shell::Word *programWordOf(const ShellNode &command) {
  for (const shell::Word &word : command.words)
    if (!word.isAssignment() &&
        !isOneOf(trim(word.place.text(), "$(){}\""),
                 {"env", "time", "sudo", "exec", "ccache", "sccache", "CCACHE", "Q"}))
      return &word;
  return nullptr;
}

std::string programOf(const ShellNode &command) {
  const shell::Word *word = programWordOf(command);
  return word ? std::string(trim(path::filename(word->place.text()), "\"'")) : "";
}

bool onlyAssigns(const ShellNode &command) {
  return isOneOf(programOf(command), {"", "export", "local", "declare", "readonly"});
}

/// Whether all that it does is to print something.
bool isTextFilter(const ShellNode &command) {
  const std::string program = programOf(command);
  return command.kind == ShellKind::Simple &&
         isOneOf(program, {"echo", "printf", "tr", "sed", "sort", "uniq", "cut", "awk", "head",
                           "tail", "paste", "grep", "expr", "bc", "wc"}) &&
         !(program == "sed" && contains(command.place.text(), " -i"));
}

bool writesFile(const ShellNode &command) {
  return std::ranges::any_of(command.redirections, [](const shell::Redirection &redirection) {
    return (redirection.kind == shell::Redirection::Kind::Write ||
            redirection.kind == shell::Redirection::Kind::Append) &&
           !containsAnyOf(redirection.target->place.text(), {"/dev/", "GITHUB_"});
  });
}

bool isBuildTool(const ShellNode &command) {
  const std::string program = programOf(command);
  return isOneOf(trim(program, "$(){}"),
                 {"cmake", "CMAKE", "make", "MAKE", "pip", "pip3", "uv", "docker"}) ||
         (contains(toLower(program), "python") &&
          containsAnyOf(command.place.text(), {"setup.py", "pip", "build"}));
}

/// Whether the trial reads the command's flags, or they cannot matter to it, as to a link.
bool takesAnyList(const ShellNode &command, const ListFlow &flow) {
  const std::string program = programOf(command);
  const bool isRead = flow.isCompilation(command.place);
  if (contains(toLower(program), "nvcc") || contains(program, "clang"))
    return isRead ||
           !containsAnyOf(command.place.text(), {"-ptx", "-cubin", "-optix-ir", " -E ", " -cuda "});
  return program.starts_with('$') &&
         !containsAnyOf(toLower(program), {"ptxas", "nvlink", "dump"}) &&
         (isRead || containsAnyOf(program, {"CC", "CXX", "LINK", "LD", "EXEC"}));
}

/// Reaches the variable that the word sets, and one that is set within its value.
bool reachNamesSetBy(const ShellNode &command, Span word, Span use, ListFlow::Share share,
                     ListFlow &flow) {
  const std::string_view before = cover(word, startOf(use)).text();
  const std::string_view outer = lastNameSetIn(before.substr(0, before.find('=') + 1));
  flow.reach(outer, share, programOf(command) == "export");
  flow.reach(lastNameSetIn(before), share);
  return !lastNameSetIn(before).empty();
}

/// For the commands that run once for each entry, or with the list as an argument.
Span followCommands(const ShellNode &body, ListFlow &flow) {
  Span unseen;
  if (flow.enter(&body))
    walkShell(body, [&](const ShellNode &node) {
      if (unseen || node.kind != ShellKind::Simple) {
        unseen = unseen || !writesFile(node) ? unseen : node.place;
      } else if (onlyAssigns(node)) {
        for (const shell::Word &word : node.words)
          reachNamesSetBy(node, word.place, endOf(word.place), ListFlow::Share::Derived, flow);
      } else if (!(isTextFilter(node) && !writesFile(node)) && !flow.isCompilation(node.place) &&
                 !flow.isEvaluatedBuild(node.place) &&
                 !isOneOf(programOf(node),
                          {"[", "test", ":", "true", "break", "continue", "return", "shift"})) {
        unseen = node.place;
      }
    });
  return unseen;
}

/// The word of the command that holds `use`, with its elements if it is an array.
Span wordHolding(const ShellNode &command, Span use) {
  for (const shell::Word &word : command.words)
    if (Span whole =
            word.elements.empty() ? word.place : cover(word.place, word.elements.back().place);
        whole.contains(startOf(use)))
      return whole;
  return {};
}

/// Whether the test or `case` gives one answer for all lists of numbers.
bool isBlindTest(const ShellNode &test, Span word) {
  if (test.kind == ShellKind::Case)
    return std::ranges::all_of(test.children, [](const shell::NodeRef &arm) {
      return std::ranges::all_of(arm->words, [](const shell::Word &pattern) {
        return pattern.place.text() == "*" || isListKeyword(pattern.place.text());
      });
    });
  const auto at = std::ranges::find(test.words, word, &shell::Word::place);
  auto textAt = [&](ptrdiff_t distance) {
    const size_t index = at - test.words.begin() + distance;
    return index < test.words.size() ? test.words[index].place.text() : "";
  };
  // Unquoted, a list with a blank in it would be several operands.
  if (test.kind == ShellKind::Simple && !word.text().starts_with('"'))
    return false;
  for (ptrdiff_t side : {1, -1})
    if (isOneOf(textAt(side), {"=", "==", "!="}))
      return isListKeyword(textAt(2 * side));
  return isOneOf(textAt(-1), {"-z", "-n"}) || (textAt(-1) == "[" && textAt(1) == "]");
}

Span followInCommand(const std::vector<const ShellNode *> &nodes, size_t at, Span use,
                     ListFlow::Share share, ListFlow &flow);

/// For what the command `nodes[at]` prints.
Span followOutput(const std::vector<const ShellNode *> &nodes, size_t at, Span use,
                  ListFlow &flow) {
  const bool isEcho = isOneOf(programOf(*nodes[at]), {"echo", "printf"});
  bool picks = !isEcho;
  if (contains(nodes[at]->place.text(), "GITHUB_"))
    flow.reach(lastNameSetIn(cover(nodes[at]->place, startOf(use)).text()), ListFlow::Share::Whole,
               true);
  for (size_t i = at + 1; i-- > 0;) {
    const ShellNode &node = *nodes[i];
    if (i < at && wordHolding(node, use))
      return followInCommand(nodes, i, use,
                             picks ? ListFlow::Share::Derived : ListFlow::Share::Whole, flow);
    if (writesFile(node))
      return use;
    for (const shell::NodeRef &stage : node.children)
      if (node.kind == ShellKind::Pipeline) {
        if (!isTextFilter(*stage) || writesFile(*stage))
          return use;
        picks |= isOneOf(programOf(*stage), {"grep", "awk", "sed"});
      }
  }
  // Outside a substitution, another filter is run for its exit status or for the files it names.
  return picks && languageOf(*use.file) != Language::Make ? use : Span();
}

Span followFunctionCall(const ShellNode &call, Span use, ListFlow &flow) {
  Span unseen = use;
  for (const shell::NodeRef &script : shellScriptsOf(*use.file))
    walkShell(*script, [&](const ShellNode &node) {
      if (node.kind == ShellKind::Function && node.name == programOf(call))
        unseen = followCommands(node, flow);
    });
  return unseen;
}

Span followInCommand(const std::vector<const ShellNode *> &nodes, size_t at, Span use,
                     ListFlow::Share share, ListFlow &flow) {
  const ShellNode &command = *nodes[at];
  const Span word = wordHolding(command, use);
  const std::string program = command.kind == ShellKind::Simple ? programOf(command) : "";
  if (!word)
    return use;
  if (command.kind == ShellKind::For) {
    flow.reach(command.name, ListFlow::Share::Derived);
    return followCommands(*command.children[0], flow);
  }
  if (command.kind == ShellKind::Condition || command.kind == ShellKind::Case ||
      isOneOf(program, {"[", "test"})) {
    // In the body of a loop over the entries, the test has been followed with all that it decides.
    if (std::ranges::any_of(nodes, [&](const ShellNode *node) { return flow.hasEntered(node); }))
      return {};
    return share == ListFlow::Share::Whole && !flow.isDerived() && isBlindTest(command, word)
               ? Span()
               : use;
  }
  if (command.kind != ShellKind::Simple)
    return use;
  if (onlyAssigns(command) || program == ":") {
    reachNamesSetBy(command, word, use, share, flow);
    return {};
  }
  if (isTextFilter(command))
    return followOutput(nodes, at, use, flow);
  // A build tool may be given it as a setting, or among arguments that a variable holds, but not as
  // a part of the name of a folder or an image.
  if (isBuildTool(command))
    return reachNamesSetBy(command, word, use, share, flow) ||
                   (trim(word.text(), "\"").starts_with('$') &&
                    flow.isEvaluatedBuild(command.place))
               ? Span()
               : use;
  if (takesAnyList(command, flow))
    return word.text().starts_with("-D") && !flow.isCompilation(command.place) ? use : Span();
  return followFunctionCall(command, use, flow);
}

bool isInArithmetic(Span name, const std::vector<const ShellNode *> &nodes) {
  const std::string_view before = cover(linesOf(name), startOf(name)).text();
  const size_t open = before.rfind("((");
  return !nodes.empty() && open != Text::npos && !contains(before.substr(open), "))");
}

bool isExpansion(Span name) {
  const std::string_view before = cover(linesOf(name), startOf(name)).text();
  const size_t expression = before.rfind("${{");
  return name.text().starts_with('$') || before.ends_with('$') || before.ends_with("${") ||
         before.ends_with("${#") || before.ends_with("${!") ||
         (before.ends_with('.') &&
          (trim(before, " -").starts_with("if:") ||
           (expression != Text::npos && !contains(before.substr(expression), "}}"))));
}

/// For a value outside any command: that of an ENV or ARG, or of a key in YAML, JSON or TOML.
Span followInDeclaration(Span use, ListFlow &flow) {
  const Span line = logicalLineOf(use);
  const std::string_view before = cover(line, startOf(use)).text();
  if (languageOf(*use.file) == Language::Dockerfile) {
    const std::vector<std::string> words = splitWords(line.text(), " \t=");
    const std::string keyword = toUpper(words[0]);
    if (!isOneOf(keyword, {"ENV", "ARG"}) || words.size() < 2)
      return keyword == "LABEL" ? Span() : use;
    const Assignment assignment = assignmentBefore(use, false);
    flow.reach(assignment ? assignment.name.text() : words[1], ListFlow::Share::Whole, true);
    flow.reach(lastNameSetIn(before));
    return {};
  }
  flow.reach(lastNameSetIn(before));
  std::vector<std::string> keys = yamlKeysAround(use);
  if (keys.size() > 1 && isOneOf(keys.back(), {"default", "value"}))
    keys.pop_back();
  if (keys.empty() || keys.back() == "build-args")
    return keys.empty() ? use : Span();
  // The name of a job or a step is only shown.
  if (keys.back().ends_with("name") && !holds(keys, "with") && !holds(keys, "env"))
    return {};
  flow.reach(keys.back(), ListFlow::Share::Whole, holds(keys, "env"));
  return holds(keys, "env") || holds(keys, "matrix") || holds(keys, "outputs") ? Span() : use;
}

/// A file that a command in `script` names. It runs in its own folder, or in the project's.
const SourceFile *fileNamedIn(const SourceFile &script, std::string_view name, FileSystem &files) {
  for (const char *up : {".", "..", "../.."})
    if (const SourceFile *file =
            files.read(path::resolve(path::resolve(path::parent(script.path()), up), name)))
      return file;
  return nullptr;
}

/// Files call and include each other no deeper than this.
constexpr unsigned maxFileDepth = 4;

/// Whether pip's arguments, or the words of a requirements file, name a folder, an archive or a
/// repository. What cannot be read may.
bool namesSourcePackage(const std::vector<std::string> &words, const SourceFile &script,
                        FileSystem &files, unsigned depth) {
  for (size_t i = 0; i < words.size(); ++i) {
    const std::string &word = words[i];
    if (isOneOf(word, {"-r", "--requirement"}) && ++i < words.size()) {
      const SourceFile *list =
          depth < maxFileDepth ? fileNamedIn(script, words[i], files) : nullptr;
      if (!list)
        return true;
      for (const std::string &line : split(list->text(), '\n'))
        if (namesSourcePackage(splitWords(line.substr(0, line.find_first_of("#;")), " \t\r="),
                               *list, files, depth + 1))
          return true;
    } else if (isOneOf(word, {"-i", "--index-url", "--extra-index-url", "--index", "-f",
                              "--find-links", "-c", "--constraint", "-t", "--target", "--prefix",
                              "--python", "--cache-dir", "-w", "--wheel-dir"})) {
      ++i;
    } else if (isOneOf(word, {"-e", "--editable", "--no-binary", "--no-build-isolation"}) ||
               containsAnyOf(word, {"git+", ".tar.gz", ".zip"}) ||
               (!word.ends_with(".whl") && (isAnyOf(word[0], ".$") || contains(word, "/")))) {
      return true;
    }
  }
  return false;
}

/// Whether the command compiles a package that it fetches or is pointed at.
bool buildsFromSource(const ShellNode &command, std::string_view variable, FileSystem &files) {
  const std::string_view text = command.place.text();
  if (programOf(command) == "cmake")
    return variable != "TORCH_CUDA_ARCH_LIST" &&
           !containsAnyOf(text, {"--build", "--install", "--version", " -E ", " -P "});
  if (!isBuildTool(command) || programOf(command) == "docker")
    return false;
  if (findWord(command.place, "setup.py") || contains(text, " -m build"))
    return true;
  std::vector<std::string> arguments;
  bool installs = false;
  for (const shell::Word &word : command.words) {
    const std::string_view argument = trim(word.place.text(), "\"'");
    if (installs && !argument.empty())
      appendAll(arguments, argument.starts_with("--") ? splitWords(argument, "=\"'")
                                                      : std::vector{std::string(argument)});
    installs |=
        isOneOf(argument, {"install", "wheel"}) && !contains(toLower(programOf(command)), "make");
  }
  return namesSourcePackage(arguments, *command.place.file, files, 0);
}

/// Whether the command hands an exported variable to a build that was not read, or to a script that
/// names it or starts such a build.
bool handsToUnseen(const ShellNode &command, std::string_view variable, bool isToolSetting,
                   ListFlow &flow, unsigned depth) {
  if (command.kind != ShellKind::Simple || contains(command.place.text(), concat(variable, '=')))
    return false;
  const bool isEvaluated = flow.isEvaluatedBuild(command.place);
  if (isToolSetting && !isEvaluated && buildsFromSource(command, variable, flow.files()))
    return true;
  const bool runsScript = programOf(command).ends_with(".sh") ||
                          isOneOf(programOf(command), {"bash", "sh", "source", "."});
  for (const shell::Word &word : command.words) {
    const std::string_view name = trim(word.place.text(), "\"'");
    if (!name.ends_with(".sh") && !name.ends_with(".py"))
      continue;
    const SourceFile *file = fileNamedIn(*command.place.file, name, flow.files());
    if (file && !isEvaluated && !holds(flow.scripts(), file) &&
        findWord(file->span(0, file->text().size()), variable))
      return true;
    if (!isToolSetting || !runsScript || !name.ends_with(".sh"))
      continue;
    // The build's readers find a script whose folder is computed.
    for (const SourceFile *known : flow.scripts())
      if (!file && path::filename(known->path()) == path::filename(name))
        file = known;
    if (!file || depth == maxFileDepth)
      return true;
    bool hands = false;
    for (const shell::NodeRef &script : shellScriptsOf(*file))
      walkShell(*script, [&](const ShellNode &node) {
        hands = hands || handsToUnseen(node, variable, isToolSetting, flow, depth + 1);
      });
    if (hands)
      return true;
  }
  return false;
}

} // namespace

Span followEditInShell(Span edited, ListFlow &flow) {
  const std::vector<const ShellNode *> nodes = shellNodesAround(edited);
  for (const shell::NodeRef &script : shellScriptsOf(*edited.file))
    walkShell(*script, [&](const ShellNode &node) {
      for (const shell::Word &word : node.words)
        if (word.place && edited.contains(word.place))
          reachNamesSetBy(node, word.place, endOf(word.place), ListFlow::Share::Whole, flow);
    });
  // The trial has shown that the edited command or key itself takes the new text.
  for (size_t i = nodes.size(); i-- > 0;)
    if (Span word = wordHolding(*nodes[i], edited)) {
      reachNamesSetBy(*nodes[i], word, endOf(word), ListFlow::Share::Whole, flow);
      const Span unseen = followInCommand(nodes, i, edited, ListFlow::Share::Whole, flow);
      return unseen == edited ? Span() : unseen;
    }
  if (const Assignment assignment = assignmentBefore(edited, false))
    flow.reach(assignment.name.text(), ListFlow::Share::Whole,
               logicalLineOf(edited).text().starts_with("export"));
  if (nodes.empty() && languageOf(*edited.file) != Language::Shell &&
      !logicalLineOf(edited).text().empty())
    followInDeclaration(edited, flow);
  return {};
}

Span followInShell(Span name, ListFlow &flow) {
  const Span line = logicalLineOf(startOf(linesOf(name)));
  if (trim(linesOf(name).text()).starts_with('#') || line.end <= name.begin ||
      languageOf(*name.file) == Language::Data)
    return {};
  const std::vector<const ShellNode *> nodes = shellNodesAround(name);
  const bool isMakeReference = languageOf(*name.file) == Language::Make && !nodes.empty() &&
                               name.file->text()[name.begin - 1] == '(';
  if (isInArithmetic(name, nodes))
    return std::ranges::any_of(nodes, [&](const ShellNode *node) { return flow.hasEntered(node); })
               ? Span()
               : name;
  if (isExpansion(name) || isMakeReference) {
    if (!nodes.empty())
      return followInCommand(nodes, nodes.size() - 1, name, ListFlow::Share::Whole, flow);
    return languageOf(*name.file) == Language::Shell ? name : followInDeclaration(name, flow);
  }
  if (nodes.empty() || nodes.back()->kind != ShellKind::Simple)
    return {};
  const ShellNode &command = *nodes.back();
  const Span word = wordHolding(command, name);
  if (programOf(command) == "export" && word && word.begin == name.begin)
    flow.reach(name.text(), ListFlow::Share::Whole, true);
  // A variable that is given the name may be expanded indirectly.
  else if (onlyAssigns(command) && word && word.text().ends_with(concat('=', name.text())))
    reachNamesSetBy(command, word, name, ListFlow::Share::Whole, flow);
  return programOf(command) == "printenv" ? name : Span();
}

Span findInheritorInShell(std::string_view name, bool isToolSetting, Span edited, ListFlow &flow) {
  // A workflow's `env` may stand below the commands that get it.
  const uint32_t start = languageOf(*edited.file) == Language::Yaml ? 0 : edited.begin;
  Span unseen;
  for (const shell::NodeRef &script : shellScriptsOf(*edited.file))
    walkShell(*script, [&](const ShellNode &node) {
      if (!unseen && node.place.end > start && handsToUnseen(node, name, isToolSetting, flow, 0))
        unseen = node.place;
    });
  return unseen;
}

} // namespace cuarch::fix
