#pragma once

#include "Model/Finding.h"
#include "Project/Overrides.h"

#include <functional>

namespace cuarch {

/// What a front end asks of the pipeline.
struct Request {
  /// Absolute.
  std::string directory;
  /// As given; empty for `directory`.
  std::vector<std::string> paths;
  Overrides overrides;
  /// The folder of compile_commands.json, as given with -p.
  std::string databaseFolder;
  /// Without -p, look for a database in `directory` and its build/.
  bool findDatabase = true;
  /// The flags after `--`, with which the named sources are compiled.
  std::optional<std::vector<std::string>> nvccFlags;
  /// The paths are a commit's changed files: report only what they bear on.
  bool changedFilesOnly = false;
  /// Ask the nvcc on PATH about the sources that are open or failing.
  bool confirm = false;
  /// Follow the host to every launch, for `Analysis::hostPaths`.
  bool wantsLaunches = false;
  /// List the kernels of open sources too, for `Analysis::sourceFacts`.
  bool wantsKernels = false;
  /// Check only the `shardIndex`th, from 0, of `shardCount` shares of the sources.
  unsigned shardIndex = 0;
  unsigned shardCount = 1;
  /// 0: as many workers as there are cores.
  unsigned jobs = 0;
  bool useCache = true;
  /// Told how many of the sources have been analysed.
  std::function<void(size_t done, size_t total)> progress;
  /// Told of the errors and warnings that are certain while other sources are still being read.
  /// Each call has all that are known so far. If it returns true, no further source is read.
  std::function<bool(std::vector<Finding>)> onEarlyFindings;
  /// Once it is true all work ends at once, and the sources that are left are open.
  std::function<bool()> isStopped = [] { return false; };
};

} // namespace cuarch
