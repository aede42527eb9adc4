#pragma once

#include "Model/Reading.h"
#include "Support/FileSystem.h"

namespace cuarch::cmake {

/// `invocation` with the variables of its preset under its own. What goes wrong is added to
/// `reading`.
Invocation withPreset(Invocation invocation, FileSystem &files, Reading &reading);
/// The `binaryDir` of the invocation's preset; empty where it has none.
Text buildFolderOfPreset(const Invocation &invocation, FileSystem &files);

} // namespace cuarch::cmake
