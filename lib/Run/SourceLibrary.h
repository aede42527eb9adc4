#pragma once

#include "Rules/Source/SourceRules.h"
#include "Run/Cache.h"
#include "Run/Pipeline.h"
#include "Run/Stage.h"
#include "Source/Cuda/Analysis.h"

namespace cuarch {

/// The facts of a project's CUDA sources. Each source is one job, whatever the number of targets,
/// options, toolkits and architectures.
class SourceLibrary {
public:
  /// Analyses the selected sources. What could not be read or analysed goes to `result`.
  SourceLibrary(const Project &project, const Request &request, FileSystem &files,
                StageResult &result);

  /// The facts of the target's sources, as far as they were analysed. The target may be of a plan
  /// that was read again with another list, so the sources are found by `wantedArch` where given.
  const TargetFacts &factsOf(const PlannedTarget &planned,
                             std::optional<Arch> wantedArch = {}) const;
  /// Those of the sources that no build compiles.
  std::vector<const SourceFacts *> unbuiltFacts() const;
  /// The same for two libraries only where they know the same.
  const std::string &digest() const { return digest_; }

private:
  struct Entry {
    cuda::SourceJob job;
    bool isBuilt = true;
    /// One for each compilation; empty where the worker failed.
    std::vector<SourceFacts> facts;
    /// Their host steps, which are taken out of them.
    std::vector<std::vector<HostStep>> stepLists;
  };

  void addTarget(const PlannedTarget &planned, const Selection &selection, FileSystem &files,
                 StageResult &result);
  void addUnbuilt(const Project &project, FileSystem &files);
  std::vector<JobResult> run(const std::vector<CachedJob> &jobs, const Request &request,
                             FileSystem &files, const WorkerOptions &limits = {});
  void analyse(const Request &request, FileSystem &files, StageResult &result);
  void findCallers(const BuildPlan &plan, const Request &request, FileSystem &files);
  const SourceFacts *factsOf(const Source &source, const PlannedTarget &planned,
                             std::optional<Arch> wantedArch) const;

  std::map<std::string, Entry> entries_;
  std::set<std::string> namedHeaders_;
  std::map<const SourceFacts *, const std::vector<HostStep> *> hostSteps_;
  std::string digest_;
  /// The steps by which a file calls into others, by its path.
  std::map<std::string, std::vector<HostStep>> callers_;
  /// What a target's facts are made of: those of each source, and the steps of its callers.
  using FactsKey =
      std::pair<std::vector<const SourceFacts *>, std::vector<const std::vector<HostStep> *>>;
  mutable std::map<FactsKey, TargetFacts> targetFacts_;
};

} // namespace cuarch
