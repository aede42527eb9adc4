#pragma once

#include "Model/BuildPlan.h"
#include "Script/CMake/Syntax.h"
#include "Support/FileSystem.h"

#include <set>

namespace cuarch::fix {

/// The files at `paths`, and those that their `add_subdirectory` and `include` commands name,
/// whether or not the build took that branch.
std::vector<const SourceFile *> withFilesOfOtherBranches(const std::set<std::string> &paths,
                                                         FileSystem &files);

/// The path that the command's first argument names, where only the folder of the script or of the
/// project is computed in it. Else empty.
std::string pathNamedBy(const cmake::Command &command, FileSystem &files);

struct NamedSource {
  std::string path;
  const SourceFile *script = nullptr;
};
/// The `.cu` files that the words of the build's files can mean, in any branch. A part of a name
/// that is computed, or is a wildcard, stands for any text.
std::vector<NamedSource> cudaSourcesNamedBy(const Configuration &configuration, FileSystem &files);

} // namespace cuarch::fix
