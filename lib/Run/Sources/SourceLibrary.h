#pragma once

#include "Rules/Source/SourceRules.h"
#include "Run/Cache.h"
#include "Run/Shard.h"
#include "Run/Sources/HeaderSearch.h"
#include "Run/Sources/JudgedTargets.h"
#include "Source/Cuda/Analysis.h"

namespace cuarch {

class Mentions;
struct PackedFacts;

/// The facts of a project's CUDA sources. Each source is one job, whatever the number of targets,
/// options, toolkits and architectures.
class SourceLibrary {
public:
  /// A source under one set of options, one toolkit and one list.
  struct Unit {
    /// The build's own options, with the configuration's include folders.
    CompileOptions given;
    /// With what was inferred.
    cuda::Compilation compilation;
    std::vector<std::string> inferredFolders;
    /// It is only swept, to learn which architectures the source takes.
    bool isSwept = true;
    /// The host steps are taken out of them, into `steps`.
    SourceFacts facts;
    /// Null where the source was not read.
    std::shared_ptr<const std::vector<HostStep>> steps;
    /// Why nvcc's answer settled nothing.
    std::map<Arch, Ground> unsettled;
  };
  struct Entry {
    cuda::SourceJob job;
    std::vector<Unit> units;
    /// Why it was not read, though it was of interest.
    std::optional<Ground> whyUnread;
    bool workerFailed = false;
    /// It is read for the sake of a named header, if it includes one.
    bool isSelected = true;
    /// The `.cu` files that it includes, and those of the headers that were named.
    std::set<std::string> included;
    /// Roughly how long it takes. Asking is itself costly.
    std::function<uint64_t()> cost;
  };

  /// Called every so often while the workers run.
  using Watcher = std::function<void(SourceLibrary &)>;

  /// Analyses the shard's selected sources, and those that may include a named header.
  SourceLibrary(const std::vector<JudgedTarget> &targets, const Selection &selection,
                const Request &request, FileSystem &files, const Shard &shard = {},
                const Watcher &watch = {});

  const std::map<std::string, Entry> &entries() const { return entries_; }
  /// Null where the source was not read for the target. That may be of a plan that was read again
  /// with another list, so the unit is found by `wantedArch` where given.
  const Unit *unitOf(const Source &source, const PlannedTarget &planned,
                     std::optional<Arch> wantedArch = {}) const;
  /// The facts of the target's sources, as far as they were analysed.
  TargetFacts factsOf(const PlannedTarget &planned, std::optional<Arch> wantedArch = {}) const;
  /// The same for two libraries only where they know the same.
  const std::string &digest() const { return digest_; }
  /// The request kept a job from its end.
  bool wasStopped() const { return wasStopped_; }
  /// Whether the callers of launches were followed into other files. Until then, no finding that
  /// rests on which GPUs get to a launch is certain.
  bool knowsCallers() const { return knowsCallers_; }
  /// How many of the sources read so far do not compile or have a faulty guard, and how many have a
  /// kernel or a launch that is at fault if a GPU gets there.
  size_t faultyCount() const { return faultyCount_; }
  size_t suspectCount() const { return suspectCount_; }
  /// For a `Watcher`: calls `use` with the callers of what was read so far, or with none. If
  /// that returns true, no further source is read.
  void preview(bool withCallers, const std::function<bool()> &use);
  /// The build's own options, with the configuration's include folders.
  static CompileOptions givenOptions(const Source &source, const Settings &settings);

private:
  /// The target, and its siblings where they may keep a GPU away from it.
  static std::vector<const Target *> callingParts(const PlannedTarget &planned);
  void addTarget(const JudgedTarget &judged, const Shard &shard);
  void describeJob(Entry &entry, const Settings &settings);
  std::vector<JobResult> run(const std::vector<CachedJob> &jobs, WorkerOptions options);
  /// Runs the entries' jobs, and gives the facts of each to `take` as they come.
  void runJobsOf(const std::vector<Entry *> &entries, const Watcher &watch,
                 const std::function<void(Entry &, PackedFacts)> &take);
  void analyse(const Watcher &watch);
  void take(Entry &entry, PackedFacts packed);
  void sweepSpecificArchs();
  /// With the include folders that its own analysis inferred, if it had one.
  Source asAnalysed(const Source &source, const PlannedTarget &planned) const;
  void findCallers();
  void followCalls(Mentions &mentions);
  /// Reads the files that may set, by a test of the device, what the way to a launch relies on.
  void findDecisions(Mentions &mentions);
  void confirm(const Request &request, FileSystem &files);

  /// What it is made from, for as long as the constructor runs.
  struct Making {
    const std::vector<JudgedTarget> &targets;
    const Selection &selection;
    const Request &request;
    FileSystem &files;
    HeaderSearch search;
    /// For the readings of single passes.
    Cache store;
  };

  Making *making_ = nullptr;
  std::map<std::string, Entry> entries_;
  bool hasEnough_ = false;
  bool wasStopped_ = false;
  bool knowsCallers_ = false;
  size_t faultyCount_ = 0;
  size_t suspectCount_ = 0;
  std::string digest_;
  /// The steps by which a file calls into others, by its path.
  std::map<std::string, std::vector<HostStep>> callers_;
  /// By the lists of steps that they are made of: each source's, and those of its callers.
  mutable std::map<std::vector<const std::vector<HostStep> *>, HostPaths> paths_;
};

Ground whyUnreadable(const std::string &path, FileSystem &files);
/// Why a source is open that the request kept from being read.
Ground stoppedBefore(const std::string &path);

/// Whether any rule on sources is on.
bool readsSources(const Settings &settings);

} // namespace cuarch
