#pragma once

#include "Model/SourceFacts.h"
#include "Model/SourceVerdict.h"

/// The rules that judge a target's sources against its architectures and GPUs.
namespace cuarch {

/// What is known of the sources of one target.
struct TargetFacts {
  std::vector<const SourceFacts *> sources;
  /// Through all of the target's files, as far as they matter.
  const HostPaths &paths;
  /// Every source of the target was analysed.
  bool isComplete = true;
};

/// Whether a file is the project's own, and not part of a library that it uses.
using OwnFileTest = std::function<bool(const std::string &path)>;

/// The findings that one source of the target gives.
std::vector<Finding> checkSource(const PlannedTarget &planned, const SourceFacts &source,
                                 const HostPaths &paths, const OwnFileTest &isOwn);
/// Those of the sources together: on the host's calls, and on paths that no image enables.
std::vector<Finding> checkTarget(const PlannedTarget &planned, const TargetFacts &facts,
                                 const OwnFileTest &isOwn);
/// The findings on launches that would stand if each host test that was not decided let every GPU
/// through. They are no findings, but leave their sources open.
std::vector<Finding> doubtfulLaunches(const PlannedTarget &planned, const TargetFacts &facts,
                                      const OwnFileTest &isOwn);
/// Whether nvcc would refuse what the finding is about.
bool isCompileFault(const Finding &finding);

Finding describeGuardFault(const GuardFault &fault, const PlannedTarget &planned);

/// The kernels and host functions that have something to report if a GPU gets there.
std::set<std::string> functionsInQuestion(const PlannedTarget &planned, const TargetFacts &facts,
                                          bool withLaunches);
/// The functions from which the host gets to something that a rule would report, or `withLaunches`
/// to a launch of constant size. Their callers in other files could still turn a GPU away.
std::set<std::string> entriesInQuestion(const PlannedTarget &planned, const TargetFacts &facts,
                                        bool withLaunches);

} // namespace cuarch
