#pragma once

#include "Verify/Outputs.h"

namespace cuarch {

/// The planned targets that a build made or found up to date, each with the digests of the
/// containers that may be its code.
using BuiltTargets = std::map<TargetRef, std::set<uint64_t>>;

BuiltTargets findBuiltTargets(const BuildPlan &plan, const Outputs &outputs, const BuildRun &run);

/// The targets that the build has to make, and whose code is in no output.
std::set<TargetRef> findMissingTargets(const BuildPlan &plan, const BuiltTargets &built,
                                       const BuildRun &run);

} // namespace cuarch
