#pragma once

#include "Project/SettingsResolver.h"
#include "Run/Pipeline.h"

namespace cuarch {

struct SelectedFiles {
  /// Sorted.
  const std::vector<std::string> &all;
  /// Those that were given one by one.
  const std::set<std::string> &named;
  /// Adds a root's builds to the plan, unless they are there.
  std::function<void(const BuildRoot &)> plan;
};

/// Adds what uses the selected files and is not selected itself: the builds that compile or read
/// them, and the sources that include them.
void readUsersOfSelection(Project &project, const SelectedFiles &selected, const Request &request,
                          SettingsResolver &settings, FileSystem &files);

} // namespace cuarch
