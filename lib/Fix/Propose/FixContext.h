#pragma once

#include "Fix/Write/ArchSpec.h"
#include "Model/SourceVerdict.h"

namespace cuarch::fix {

/// What fixes need of the other stages.
struct Services {
  SourceQuery sourceSupport;
  /// The same for an architecture that an edit adds. It reads what the analysis did not.
  SourceQuery addedArchSupport;
  /// Runs the rules that judge flags.
  std::function<std::vector<Finding>(const BuildPlan &, FileSystem &)> judge;
  /// Whether a file is the project's own.
  std::function<bool(const std::string &path)> mayEdit;
  /// A source, and the files that it may include.
  std::function<std::vector<std::string_view>(const Source &, const Settings &)> filesOf;
};

/// A spec that may be edited, with all that depends on it.
struct UsedSpec {
  ArchSpec spec;
  ImageSet images;
  std::set<TargetRef> targets;
  /// It names its images by a word, such as `all` or `Ampere`.
  bool isKeyword = false;
};

/// Where one image of a target is written. Either spec may be null.
struct Use {
  Image image;
  const UsedSpec *whole = nullptr;
  const UsedSpec *number = nullptr;

  auto operator<=>(const Use &) const = default;
};

/// A plan with the files that it was read from: the project as it is, or with edits on trial.
class FixContext {
public:
  FixContext(const BuildPlan &plan, FileSystem &files, const Services &services)
      : plan(plan), files(files), services(services) {}

  const BuildPlan &plan;
  FileSystem &files;
  const Services &services;

  const std::vector<Use> &usesOf(TargetRef target);
  /// The indices of the builds that read the file, in order.
  const std::vector<size_t> &buildsReading(const std::string &path);

private:
  void index();
  const UsedSpec *record(const std::optional<ArchSpec> &spec, const RequestedImage &requested,
                         TargetRef target);

  std::map<std::tuple<const SourceFile *, uint32_t, uint32_t, ArchSpec::Form>, UsedSpec> specs_;
  std::map<TargetRef, std::vector<Use>> uses_;
  std::map<std::string_view, std::vector<size_t>> readers_;
};

} // namespace cuarch::fix
