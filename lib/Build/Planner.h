#pragma once

#include "Model/BuildPlan.h"
#include "Support/FileSystem.h"

namespace cuarch {

/// Reads a root under each toolkit, with a GPU and without where it asks, turning CUDA on where it
/// is off, and follows it into the builds that it starts.
Build planBuild(const BuildRoot &root, const std::shared_ptr<const Settings> &settings,
                FileSystem &files);

/// Reads one run of a build tool with these settings added.
Reading readWith(Invocation invocation, const std::vector<Switch> &switches, FileSystem &files);

} // namespace cuarch
