#pragma once

#include "Verify/BuiltTargets.h"
#include "Verify/Prediction.h"

/// The steps of the proof that set what was built beside what the sources say.
namespace cuarch {

/// Requires that each launch fits its kernel, as that is in the image that each declared GPU picks.
void proveLaunches(const Prediction &prediction, const BuiltTargets &built,
                   const std::vector<Artifact> &artifacts, const AssembledKernels &assembled,
                   Proof &proof);

/// Whether a finding is grave enough to keep a build from being verified.
bool predictsFailure(const Finding &finding);

/// Requires that no such finding stands for a declared GPU in a target that was built, or is
/// `missing`. It comes after the steps that have the last word on some.
void proveFindings(const Prediction &prediction, const BuiltTargets &built,
                   const std::set<TargetRef> &missing, Proof &proof);

} // namespace cuarch
