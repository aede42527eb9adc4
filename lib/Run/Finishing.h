#pragma once

#include "Model/Selection.h"
#include "Project/IgnoreComments.h"

namespace cuarch {

/// The settings that govern a file; null where it belongs to nothing that was read.
const Settings *settingsAt(const std::string &path, const BuildPlan &plan,
                           const Selection &selection);

/// The level at which a raw finding will be reported if its target is built; `Off` where a comment
/// silences it.
Level reportedLevel(Finding finding, const BuildPlan &plan, const Selection &selection,
                    IgnoreComments &comments);

/// Gives raw findings their configured levels, drops those that are off or ignored, merges those of
/// one cause, and sorts them by place.
std::vector<Finding> finishFindings(std::vector<Finding> raw, const BuildPlan &plan,
                                    const Selection &selection, IgnoreComments &comments);

void sortByPlace(std::vector<Finding> &findings);

} // namespace cuarch
