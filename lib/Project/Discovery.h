#pragma once

#include "Model/BuildPlan.h"
#include "Project/SettingsResolver.h"

namespace cuarch {

/// The project's own files under `folder`, sorted, folder by folder. Those that `exclude` names are
/// left out.
std::vector<std::string> discoverFiles(const std::string &folder, SettingsResolver &settings,
                                       FileSystem &files);

/// What kind of build the file starts, if it can be read on its own.
std::optional<BuildKind> buildKindOf(const std::string &path, FileSystem &files);

/// Whether it is C, C++, CUDA, Python or a model's configuration.
bool isCheckedSource(const std::string &path);

/// Whether it can only be a part of some build: an included file, or a subdirectory's list.
bool isBuildFragment(const std::string &path);

} // namespace cuarch
