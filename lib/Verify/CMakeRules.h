#pragma once

#include "Support/Process.h"

#include <set>
#include <string>
#include <vector>

namespace cuarch {

/// The rules that CMake wrote for Make or Ninja. Its file API leaves out the custom commands, and
/// so the builds that they start.
struct CMakeRules {
  /// Absolute.
  std::set<std::string> outputs;
  /// Those of the default targets, as lines for a shell in the build folder.
  std::vector<std::string> commands;
};

CMakeRules readCMakeRules(const std::string &folder, const Environment &environment);

/// The files that Ninja's rules make, where `command` would run it in `folder`.
std::vector<std::string> ninjaOutputs(Command command, const std::string &folder);

/// The other configured CMake folders that a command of `folder` names, as ExternalProject's do.
std::vector<std::string> cmakeFoldersIn(const std::string &command, const std::string &folder);

/// Whether the command runs Make, or a shell script that may.
bool mayRunMake(const std::string &command);

} // namespace cuarch
