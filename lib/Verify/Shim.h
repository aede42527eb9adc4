#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuarch {

/// The first argument with which the preloaded library runs cuarch in place of nvcc.
inline constexpr std::string_view nvccShimCommand = "--nvcc-shim";

/// Records an nvcc command, rewrites it under --retarget, and runs it. `arguments` are the path
/// of nvcc or its launcher, and then that program's own, from its name on. Gives its exit status.
int runNvccShim(const std::vector<std::string> &arguments);

} // namespace cuarch
