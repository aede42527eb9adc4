#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// What is read from the commands that a build runs.
namespace cuarch {

/// The values that a command gives an option of these names: "-o x", "--output=x", and for a name
/// of one letter "-Lx".
std::vector<std::string> optionValues(const std::vector<std::string> &arguments,
                                      std::initializer_list<std::string_view> names);

/// The file that a linker or `ar` writes, as its command names it.
std::optional<std::string> outputOfLink(const std::vector<std::string> &words);

/// Whether the command is `cmake --build`, Make or Ninja, and names no target.
bool buildsDefaultTargets(const std::vector<std::string> &command);

} // namespace cuarch
