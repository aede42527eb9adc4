#include "Verify/CMakeRules.h"

#include "Script/Core/CommandLine.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"
#include "Verify/CMakeFolder.h"
#include "Verify/Disk.h"

#include <algorithm>
#include <map>

namespace cuarch {
namespace {

std::vector<std::string> linesOfFile(const std::string &file) {
  return split(readFile(file).value_or(""), '\n');
}

/// The target and the prerequisite of a rule. CMake writes at most one of each on a line.
std::optional<std::pair<std::string, std::string>> ruleOn(const std::string &line) {
  const size_t colon = line.find(':');
  if (colon == line.npos || line.starts_with('\t') || line.starts_with('#'))
    return std::nullopt;
  const std::string_view text = line;
  return std::pair(replaceAll(text.substr(0, colon), "\\", ""),
                   replaceAll(trim(text.substr(colon + 1)), "\\", ""));
}

/// The build.make of each target that `all` needs.
std::vector<std::string> defaultMakefiles(const std::string &folder) {
  std::map<std::string, std::vector<std::string>> needs;
  for (const std::string &line : linesOfFile(folder + "/CMakeFiles/Makefile2"))
    if (const auto rule = ruleOn(line))
      needs[rule->first].push_back(rule->second);
  std::vector<std::string> goals{"all"}, makefiles;
  for (size_t index = 0; index < goals.size(); ++index) {
    const std::string goal = goals[index];
    if (goal.ends_with(".dir/all"))
      makefiles.push_back(path::parent(path::resolve(folder, goal)) + "/build.make");
    for (const std::string &needed : needs[goal])
      appendNew(goals, needed);
  }
  return makefiles;
}

} // namespace

CMakeRules readCMakeRules(const std::string &folder, const Environment &environment) {
  CMakeRules rules;
  if (auto cache = readCMakeCache(folder); cache["CMAKE_GENERATOR"].value.starts_with("Ninja")) {
    const std::string &ninja = cache["CMAKE_MAKE_PROGRAM"].value;
    if (!findProgram(ninja, environment))
      return rules;
    for (std::string &output : ninjaOutputs({{ninja}, folder, environment}, folder))
      rules.outputs.insert(std::move(output));
    rules.commands = split(capture({{ninja, "-t", "commands"}, folder, environment}).output, '\n');
    return rules;
  }
  for (const std::string &makefile : defaultMakefiles(folder))
    for (const std::string &line : linesOfFile(makefile))
      if (const auto rule = ruleOn(line))
        rules.outputs.insert(path::resolve(folder, rule->first));
      // Only CMake's own bookkeeping goes through that variable.
      else if (line.starts_with('\t') && !contains(line, "$(CMAKE_COMMAND)"))
        rules.commands.push_back(
            replaceAll(replaceAll(trim(line, "\t@"), "$(MAKE)", "make"), "$$", "$"));
  return rules;
}

std::vector<std::string> ninjaOutputs(Command command, const std::string &folder) {
  appendAll(command.arguments, std::vector<std::string>{"-t", "targets", "all"});
  std::vector<std::string> outputs;
  for (const std::string &line : split(capture(command).output, '\n'))
    if (const size_t colon = line.rfind(": "); colon != line.npos && !line.ends_with(": phony"))
      outputs.push_back(path::resolve(folder, line.substr(0, colon)));
  return outputs;
}

std::vector<std::string> cmakeFoldersIn(const std::string &command, const std::string &folder) {
  std::vector<std::string> found;
  std::string directory = folder, before;
  for (const Text &word : splitCommandLine(command)) {
    if (isOneOf(before, {"cd", "-C", "--build"})) {
      const std::string named = path::resolve(directory, word.str());
      if (before == "cd")
        directory = named;
      if (diskFile(named + "/CMakeCache.txt") && realPath(named) != realPath(folder))
        appendNew(found, named);
    }
    before = word.str();
  }
  return found;
}

bool mayRunMake(const std::string &command) {
  return std::ranges::any_of(splitCommandLine(command), [](const Text &word) {
    return isOneOf(path::filename(word.str()), {"make", "gmake"}) || word.str().ends_with(".sh");
  });
}

} // namespace cuarch
