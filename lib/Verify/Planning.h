#pragma once

#include "Verify/Recipe.h"

namespace cuarch {

/// Stands for the command line, in the places of what a given command asks for.
inline constexpr std::string_view commandFileName = "(command)";

/// What this very run is expected to build: under the nvcc that it uses, with the variables, preset
/// or command that it is given, and for the GPUs under --retarget. It has no configuration where
/// cuarch cannot read the build.
///
/// With `honourCache`, the settings that a CMake folder remembers count as the caller's. After a
/// fix they must not: a remembered list that defeats the fix is a fault to report.
Build planRecipe(const Recipe &recipe, bool honourCache, FileSystem &files);

/// Whether the finding is an error that would stop the compiler, in a target of `plan` that is
/// sure to be built.
bool stopsCompilation(const Finding &finding, const BuildPlan &plan, FileSystem &files);

} // namespace cuarch
