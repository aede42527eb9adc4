#pragma once

#include "Source/Python/ModelCode.h"

namespace cuarch {

/// The ways to start a project's scripts, other than with no arguments, that could show a fault.
class OtherRuns {
public:
  /// `paths` are the selected files, of any kind.
  OtherRuns(const std::vector<std::string> &paths, std::string root, FileSystem &files);

  const std::vector<std::string> &configs() const { return configs_; }
  /// Files that may hold sizes in a format that is not followed.
  const std::vector<std::string> &unread() const { return unread_; }
  /// The first type for Tensor Cores that a configuration file or job script chooses, if any. With
  /// `ofLauncher`, only in what Accelerate or DeepSpeed read.
  ChosenType chosenType(bool ofLauncher = false) const;
  /// Whether one of them names a class of torch's to be made.
  bool namesLayers() const;

  /// What job scripts start, and the configuration files that the entries' own runs offer to take.
  std::vector<ModelRun> find(const std::vector<ModelCodeReport> &reports,
                             std::vector<Unresolved> &unresolved);

private:
  struct Summary {
    bool mayHoldOddSize = false;
    size_t sizes = 0;
    /// Its odd numbers, with their keys.
    std::string oddNumbers;
    bool isNamedLikeSize = false;
  };
  using Runs = std::map<std::string, std::vector<ModelRun>>;

  const Summary &summaryOf(const std::string &file);
  /// A family of files repeats the same odd numbers, and a few of its members stand for all.
  bool isWorthRun(const std::string &entry, const std::string &file);
  void addJobs(Runs &runs, std::vector<Unresolved> &unresolved);
  void addGuesses(const ModelCodeReport &report, const std::vector<std::string> &takers,
                  Runs &runs);

  std::string root_;
  FileSystem &files_;
  std::vector<std::string> configs_;
  std::vector<std::string> unread_;
  std::vector<std::string> scripts_;
  std::map<std::string, Summary> summaries_;
  /// By entry and `Summary::oddNumbers`.
  std::map<std::pair<std::string, std::string>, size_t> tries_;
};

} // namespace cuarch
