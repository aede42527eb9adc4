#pragma once

#include "Run/Pipeline.h"
#include "Run/Stage.h"

namespace cuarch {

struct SourceAnalysis {
  StageResult result;
  /// Answers for the architectures that a target compiles, their plain forms, and those of its
  /// declared GPUs. It goes by a target's sources, so it serves a plan that was read again too.
  SourceQuery support;
  /// Changes whenever an answer of `support` may.
  std::string digest;
};

/// Analyses the selected CUDA sources of every target, and judges them against its architectures.
SourceAnalysis analyseSources(const Project &project, const Request &request, FileSystem &files);

} // namespace cuarch
