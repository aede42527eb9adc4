#pragma once

#include "Fix/Search/Assessment.h"

/// Fix/Search proves proposals:
///
///   Search         groups the edits that concern different targets, within a budget
///   Trial          applies a group in memory, and reads its builds again
///   PlanSnapshot   compares the targets before and after
///   AddedImages    judges the sources for each added architecture, under the build's Switches
///   SwitchedBuild  reads the build under those, before and after the edit
///   Uses           looks for a use of the edited value that the comparison does not see, in all
///                  the BuildFiles
///   Assessment     decides whether the edit is a fix, and a safe one; Wording gives its title
namespace cuarch::fix {

/// Bounds the trials by the size of the builds, and not by time, so that every machine finds the
/// same fixes.
struct Budget {
  /// How often the whole project may be read again.
  size_t readings = 0;
  /// And how much more, in units of one target or one kilobyte of build file.
  size_t extra = 0;
  /// In the same units, for reading builds under their switches.
  size_t switches = 0;
};

/// Finds and proves fixes. Edits that concern different targets share a trial, so that the builds
/// are read a few times and not once for each finding.
class Search {
public:
  Search(const BuildPlan &plan, FileSystem &files, const Services &services, Budget budget);

  /// The best fix that was found for each finding, the most urgent of which come first. With
  /// `joinsLines`, the findings of one line get one fix where that settles them all.
  std::vector<std::optional<ProvedFix>> run(const std::vector<Finding> &findings, bool joinsLines);

  /// Whether fixes that were proved apart do no harm together.
  bool holdTogether(const Patch &patch, bool mayLoseGpus);

  bool hasRunTrials() const { return hasRunTrials_; }

private:
  struct Attempt;
  struct TrialGroup;

  static void findSiblings(std::vector<Attempt> &attempts);
  Subjects reachOf(const Finding &finding);
  std::vector<TrialGroup> gather(std::vector<Attempt> &attempts);
  bool chargeBudget(const std::vector<size_t> &builds);
  void tryTogether(std::vector<TrialGroup> &groups);
  void recordOutcome(Attempt &attempt, Trial &trial, const Patch &joint,
                     const std::map<Subject, const Difference *> &differences);
  void enqueue(Attempt &attempt, const Candidate &first, const Proposals &proposals,
               const Patch &joint);
  const PlanSnapshot &before();

  FixContext context_;
  AddedImageCheck addedImages_;
  std::optional<PlanSnapshot> before_;
  size_t budget_;
  bool hasRunTrials_ = false;
};

} // namespace cuarch::fix
