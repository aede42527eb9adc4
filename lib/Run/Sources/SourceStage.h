#pragma once

#include "Project/IgnoreComments.h"
#include "Run/Shard.h"
#include "Run/Stage.h"

namespace cuarch {

struct SourceAnalysis {
  StageResult result;
  std::vector<JudgedSource> verdicts;
  /// Answers for the architectures that a target compiles, their plain forms, and those of its
  /// declared GPUs. It goes by a target's sources, so it serves a plan that was read again too.
  SourceQuery support;
  FactsQuery facts;
  /// Changes whenever an answer of `support` may.
  std::string digest;
  std::map<TargetRef, HostPaths> hostPaths;
  bool wasStopped = false;
};

/// Analyses the selected CUDA sources, and gives each its findings and its verdict:
///
///   JudgedTargets  which architectures each source is judged for
///   HeaderSearch   its include folders, where no build gives them
///   SourceLibrary  its facts, from the workers
///   Confirm        what the real nvcc makes of those facts
///   Judge          the rules' findings, and the verdicts
///   PythonGates    the tests in the project's Python that may keep a GPU from an empty kernel
///   Preview        the findings that are certain before the end. `earlyFlags` gives it those on
///                  flags
SourceAnalysis analyseSources(const Project &project, const Request &request, const Shard &shard,
                              IgnoreComments &comments, FileSystem &files,
                              const std::function<std::vector<Finding>()> &earlyFlags = {});

} // namespace cuarch
