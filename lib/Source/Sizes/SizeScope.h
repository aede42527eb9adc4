#pragma once

#include "Model/Selection.h"
#include "Model/SizeFacts.h"
#include "Support/CachedJob.h"
#include "Support/FileSystem.h"
#include "Support/WorkerPool.h"

/// Follows sizes and types through a project, into its calls of GPU libraries:
///
///   followCpp          picks the C++ files that can feed a call (CppFiles, CppLinks), and has
///                      Source/Cuda/Host lower and interpret them
///   placeDefinedSizes  moves a size that comes from a -D flag to the build file
///   repairCppSizes     finds sizes that keep the divisions and checks which a number reaches
///   followPython       picks the model code, and has Source/Python interpret it: alone, and with
///                      the arguments that OtherRuns finds. StraySizes are those that no run took
///
/// Run/SizeStage groups the files into scopes, and Rules/Sizes judges the result.
namespace cuarch {

/// The files that share one configuration and profile, and are followed together.
struct SizeScope {
  struct File {
    /// The targets that compile it, and the distinct options that they do it with.
    std::vector<TargetRef> targets;
    std::vector<std::shared_ptr<const CompileOptions>> options;
    std::optional<Toolkit> toolkit;
    ArchSet archs;
    bool isCuda = false;
  };

  const Settings &settings;
  /// The working folder, and the paths that were given on the command line.
  std::string directory;
  std::vector<std::string> namedPaths;
  FileSystem &files;
  /// Gives the jobs' values in order, from the cache or from workers.
  std::function<std::vector<JobResult>(const std::vector<CachedJob> &)> runJobs;
  /// The project's own files under a folder.
  std::function<std::vector<std::string>(const std::string &folder)> discover;
  std::map<std::string, File> members;
  /// Those of every GPU that is declared for it.
  ArchSet capabilities;

  bool wantsOverhead() const { return settings.needs(RuleTraits::Input::Overhead); }
  /// Empty where the file cannot be read.
  std::string_view textOf(const std::string &path) const;
  bool isTest(const std::string &file) const;
  /// A benchmark or an example that no build ships. It is run by hand, on the GPU that it was
  /// written for.
  bool isSideScript(const std::string &file) const;
  /// Python that only holds settings, which a framework such as mmengine or an `exec` loads.
  bool isPythonConfig(const std::string &file) const;
  /// The settings that a cached result depends on.
  std::string cacheKey() const;
  /// Where a test of the device hides a call that a declared GPU could fail, has `follow` run the
  /// calls' entries again for that GPU, and adds what it finds.
  void decideDeviceTests(
      SizeFacts &facts,
      const std::function<SizeFacts(Arch, const std::set<std::string> &entries)> &follow) const;
};

Unresolved workerFailure(const std::string &path, const JobResult &result);

SizeFacts followCpp(const SizeScope &scope, const Selection &selection);
/// The numbers that the rules find unaligned, each with the multiple that it lacks; the gravest
/// first.
using UnalignedQuery = std::function<std::vector<std::pair<Place, int64_t>>(const SizeFacts &)>;
void repairCppSizes(SizeFacts &facts, const SizeScope &scope, const UnalignedQuery &findUnaligned);
SizeFacts followPython(const SizeScope &scope, const UnalignedQuery &findUnaligned);

} // namespace cuarch
