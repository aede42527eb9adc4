#pragma once

#include "Fix/Propose/FixContext.h"
#include "Fix/Search/BuildFiles.h"
#include "Fix/Search/SwitchedBuild.h"

namespace cuarch::fix {

/// The work of one reading: a unit for each target and each kilobyte of build file.
size_t costOf(const Configuration &configuration, FileSystem &files);

/// Judges the sources that an edit compiles for a further architecture.
class AddedImageCheck {
public:
  /// `budget` bounds the readings under switches, in the units of `costOf`.
  AddedImageCheck(FileSystem &files, const Services &services, size_t budget)
      : files_(files), services_(services), budget_(budget) {}

  /// Names the edited files, which the plan of each later `after` was read from.
  void startTrial(FileSystem &patched);

  struct Objection {
    /// The build would fail, or launch an empty kernel.
    bool isFatal = false;
    /// Why the image is not safe to add, else empty.
    std::string caveat;
  };
  /// Judges an image that `after` has and `before` lacks. The plan of `before` outlives this.
  Objection judge(const PlannedTarget &before, const PlannedTarget &after, Image image);

  /// The name of an archive in the checkout that the build files of a relocatable target name.
  std::string prebuiltArchiveOf(const PlannedTarget &planned);
  /// Whether a conda recipe starts the build, and so picks a toolkit that cuarch did not see.
  bool isInRecipe(const Configuration &configuration) const;

private:
  /// Null where the budget does not cover its switches.
  const SwitchedBuild *switchedBuildOf(const Configuration &plain);
  /// The sources that the build's files name, and that none of its readings compiles or includes.
  const std::vector<NamedSource> &unreachedSourcesOf(const PlannedTarget &planned);
  bool spend(size_t readings, const Configuration &configuration);
  /// The first of the build's files whose text has one of the words, or null.
  const SourceFile *fileNaming(const Configuration &configuration,
                               std::initializer_list<std::string_view> words);
  /// A verdict is for one architecture, and says nothing of warnings or of the list as a whole.
  std::string caveatOfClearSources(const PlannedTarget &planned);
  std::string caveatOfSwitches(const PlannedTarget &before, const PlannedTarget &after,
                               Image image);
  /// These two need a build whose switches were read.
  std::string caveatOfUnreachedSources(const PlannedTarget &before, const PlannedTarget &after,
                                       Image image);
  std::string caveatOfEditUnderSwitches(const PlannedTarget &before, const PlannedTarget &after,
                                        Image image);
  /// Why the sources of `target` are not clear for the image, if they get the list of `after`.
  std::string caveatOfSources(Target target, const PlannedTarget &after, Image image) const;

  FileSystem &files_;
  FileSystem *patched_ = nullptr;
  const Services &services_;
  size_t budget_;
  /// By the place that asks for the image, and the text of its line.
  std::map<std::tuple<Place, std::string, Image>, std::string> caveats_;
  std::map<const Configuration *, std::optional<SwitchedBuild>> switched_;
  std::map<const Configuration *, std::vector<NamedSource>> unreached_;
  /// Of the present trial, by the edited configuration.
  std::map<const Configuration *, std::vector<SwitchedBuild::Effect>> effects_;
};

} // namespace cuarch::fix
