#pragma once

#include "Project/IgnoreComments.h"
#include "Rules/Source/Verdicts.h"
#include "Run/Sources/PythonGates.h"
#include "Run/Sources/SourceLibrary.h"

namespace cuarch {

/// Runs the rules on each target's sources, and gathers each source's verdict over its targets.
class Judge {
public:
  /// The `.cu` files in `included` are no sources of their own, unless a build compiles them.
  Judge(const Project &project, const Request &request, const SourceLibrary &library,
        const Shard &shard, const std::set<std::string> &included, IgnoreComments &comments,
        FileSystem &files)
      : project_(project), request_(request), library_(library), shard_(shard), included_(included),
        comments_(comments), files_(files), pythonGates_(request, files) {}

  void judge(const JudgedTarget &judged);

  std::vector<Finding> takeFindings() { return std::move(findings_); }
  /// Whether a finding was left out, since the callers of its launch are not known.
  bool hasWithheld() const { return hasWithheld_; }
  /// Those that something was learnt of, by their paths.
  const std::map<std::string, JudgedSource> &sources() const { return sources_; }
  /// Whether all of a source's faults are asked for, and not only those in a named header.
  bool isReported(const std::string &source) const;

private:
  /// Reports one of a source's findings as far as it is earned, and counts it in the verdict.
  void weigh(Finding finding, const std::string &path, const SourceLibrary::Unit &unit,
             const JudgedTarget &judged);
  /// Takes out the findings that a caller in another file could refute.
  void withhold(std::vector<Finding> &findings, const std::string &path);
  void judgeUnread(const std::string &path, const PlannedTarget &planned);
  void sweep(const std::string &path, const SourceLibrary::Unit &unit,
             const SourceInTarget &subject);
  /// Fits a finding to what is known of the list. False where it is no finding then.
  bool adapt(Finding &finding, const JudgedTarget &judged) const;
  Level levelOf(Finding finding, const JudgedTarget &judged) const;
  SourceVerdict verdictBy(const Finding &finding, const JudgedTarget &judged) const;
  void report(Finding finding, bool isSourceReported);
  void record(const std::string &path, const SourceVerdict &verdict, std::optional<Arch> arch = {});

  const Project &project_;
  const Request &request_;
  const SourceLibrary &library_;
  const Shard &shard_;
  const std::set<std::string> &included_;
  IgnoreComments &comments_;
  FileSystem &files_;
  PythonGates pythonGates_;
  std::vector<Finding> findings_;
  bool hasWithheld_ = false;
  std::map<std::string, JudgedSource> sources_;
};

} // namespace cuarch
