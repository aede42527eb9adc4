#pragma once

#include "Script/Shell/Shell.h"

/// Commands that change files which a build reads. The changes are noticed, and not made.
namespace cuarch::scripts {

bool appliesPatch(const shell::Call &call);
/// Whether a `sed -i` or a patch changes a line of a build file that names architectures.
bool rewritesArchs(const shell::Call &call, shell::Shell &shell);
/// Whether the text names a file that a shell or conda may read as it starts.
bool namesStartUpFile(std::string_view text);

} // namespace cuarch::scripts
