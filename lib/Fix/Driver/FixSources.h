#pragma once

#include "Run/Sources/SourceLibrary.h"

namespace cuarch {

/// What a fix asks about sources beyond the analysis: an architecture that was not foreseen, a
/// source behind a switch, nvcc's word on one that is open. They are read when they are asked for.
class FixSources {
public:
  /// A run that only reports fixes reads a few small sources, and one that applies them reads all.
  enum class Effort { Report, Apply, ApplyAndConfirm };

  FixSources(const Analysis &analysis, const Request &request, Effort effort, FileSystem &files);

  /// See `SourceQuery`.
  SourceVerdict verdictOn(const PlannedTarget &planned, Arch virtualArch, std::optional<Arch> gpu);
  /// Takes out of what a finding asks for the images of GPUs that the host turns away.
  void dropUnlaunchedImages(Finding &finding);

private:
  /// Stops at the first sources that are open or fail. Null where they are too many for a report.
  std::optional<SourceVerdict> readUntilFault(const PlannedTarget &planned, Arch virtualArch,
                                              std::optional<Arch> gpu);
  /// Whether the host's tests of the device keep the GPU from every launch of the target.
  bool turnsAway(const PlannedTarget &planned, Arch gpu);
  /// Null where the sources are too many for a report.
  /// Only the first `count` sources are analysed.
  const SourceLibrary *libraryOf(const PlannedTarget &planned, bool wantsLaunches,
                                 size_t count = SIZE_MAX);
  /// Each longer run of sources then takes the earlier ones from the cache.
  bool readsInSteps() const { return effort_ != Effort::Report && request_.useCache; }

  using Key = std::tuple<std::vector<std::pair<std::string, CompileOptions>>, size_t,
                         const Settings *, Version, ImageSet, bool>;

  const Analysis &analysis_;
  Request request_;
  Effort effort_;
  FileSystem &files_;
  size_t sourcesRead_ = 0;
  std::map<Key, SourceLibrary> libraries_;
};

} // namespace cuarch
