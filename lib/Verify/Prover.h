#pragma once

#include "Verify/Artifact.h"
#include "Verify/BuildDriver.h"
#include "Verify/Prediction.h"
#include "Verify/Recording.h"

/// lib/Verify runs a project's own build, and proves the result from the bytes of its outputs:
///
///   Recipe        which build is meant, and how it is run
///   Planning      what this run should compile; with the findings, that is the Prediction
///   BuildDriver   runs it. Interception and Shim record each nvcc and linker, Rewriting retargets
///                 them, and OutputWatcher sees what changed on the disk
///   Outputs       the files that it made or names, and the LoadedLibraries of those
///   Recording     the commands behind those, with whose flags the sources are read again
///   *Proof        one step each: Output, Plan, Coverage, Ptx, Load, Launch and Finding
namespace cuarch {

/// How the project is read again once the build has run.
struct Predictor {
  /// For a build that turns out to use another toolkit than was expected.
  std::function<Prediction(const Recipe &)> predict;
  /// Reads the sources as the build left them, with the flags of its commands.
  std::function<Prediction(const Prediction &, const std::vector<NvccCall> &, const Outputs &)>
      revise;
};

/// Runs the build, adds its commands to `history`, and proves what it made against the prediction.
Proof buildAndProve(Recipe recipe, const Prediction &expected, const Predictor &predictor,
                    CallHistory &history, const Console &console);

/// Proves files that are built already, with the libraries in their run paths: the steps that need
/// no build files or sources.
Proof proveFiles(std::vector<BinaryFile> files, const TargetGpus &targetGpus, unsigned jobs);

} // namespace cuarch
