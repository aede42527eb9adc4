#pragma once

#include "Model/BuildPlan.h"
#include "Model/HostPaths.h"
#include "Model/SourceVerdict.h"
#include "Support/FileSystem.h"

namespace cuarch {

/// A launch in a target's sources, with a constant size of block or of dynamic shared memory. Or
/// a call that passes such a size towards a launch, and was not followed.
struct KernelLaunch {
  TargetRef target;
  /// Its masks hold the GPUs that get to it from outside the target.
  HostStep step;
  /// Something may raise the kernel's limit on dynamic shared memory.
  bool mayOptIn = false;
};

/// What reading the project says of one run of its build.
struct Prediction {
  /// Of one build, which is `planRecipe`'s.
  BuildPlan plan;
  /// Without those that an ignore comment or the baseline accepts.
  std::vector<Finding> findings;
  std::vector<KernelLaunch> launches;
  std::set<std::string> openSources;
  /// The names of the kernels of each source that may not be built.
  std::map<std::string, std::set<std::string>> optionalKernels;

  const Build &build() const { return plan.builds.front(); }
};

/// What stands once the sources have been read again, as `after`, with the same `TargetRef`s. The
/// findings on flags stay those of the build files. A target that is open now keeps what was known.
Prediction revised(const Prediction &before, Prediction after);

/// The launches that are left for the built code to judge: not those that `findings` already speak
/// of, nor those for which `resource-limit` is ignored.
std::vector<KernelLaunch> launchesToJudge(const BuildPlan &plan,
                                          const std::map<TargetRef, HostPaths> &hostPaths,
                                          const std::vector<Finding> &findings, FileSystem &files);

/// See `Prediction::optionalKernels`.
std::map<std::string, std::set<std::string>> optionalKernelsOf(const BuildPlan &plan,
                                                               const FactsQuery &factsOf);

} // namespace cuarch
