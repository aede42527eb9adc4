#include "Run/Sources.h"

#include "Project/Exclusion.h"
#include "Run/SourceLibrary.h"
#include "Support/FileKinds.h"
#include "Support/Path.h"

namespace cuarch {
namespace {

/// A file is the project's own where it is under the repository, else under the folder that the
/// build and the command have in common, and not in a vendored folder.
OwnFileTest ownFilesOf(const PlannedTarget &planned, const Request &request, FileSystem &files) {
  const BuildRoot &build = planned.build.root;
  std::string folder = build.path.empty() ? build.directory : path::parent(build.path);
  std::string root = repositoryRoot(folder, files);
  if (root.empty())
    root = path::isWithin(request.directory, folder) ? request.directory : folder;
  return [root, &settings = planned.settings(), &request, &files,
          known = std::map<std::string, bool>()](const std::string &file) mutable {
    auto [entry, isNew] = known.try_emplace(file);
    if (isNew)
      entry->second = isOwnFile(file, root, settings, files) ||
                      std::ranges::any_of(request.paths, [&](const std::string &named) {
                        return path::resolve(request.directory, named) == file;
                      });
    return entry->second;
  };
}

void judgeTarget(const PlannedTarget &planned, const SourceLibrary &library, const Project &project,
                 const OwnFileTest &isOwn, StageResult &result) {
  const TargetFacts &facts = library.factsOf(planned);
  bool isSourceSelected = std::ranges::any_of(planned.target.sources, [&](const Source &source) {
    return project.selection.covers(source.path);
  });
  // Where only a header is named, its sources are read for its sake, and their own faults are left.
  for (Finding &finding : checkSources(planned, facts, isOwn))
    if (isSourceSelected || liesInSelection(finding, project.selection))
      result.findings.push_back(std::move(finding));
  if (!planned.target.request.isKnown())
    return;
  ArchSet compiled = virtualArchsOf(planned.target.request.images());
  std::set<Unresolved> gaps;
  for (const SourceFacts *source : facts.sources)
    for (const auto &[arch, device] : source->device)
      for (const Gap &gap : device.gaps)
        if (compiled.contains(arch) &&
            (isSourceSelected || project.selection.covers(gap.place.path)))
          gaps.insert({gap.place, gap.reason,
                       gap.cause == Gap::Cause::MissingHeader ? Unresolved::Kind::MissingHeader
                                                              : Unresolved::Kind::Other});
  appendAll(result.unresolved, gaps);
}

} // namespace

SourceAnalysis analyseSources(const Project &project, const Request &request, FileSystem &files) {
  StageResult result;
  auto library = std::make_shared<const SourceLibrary>(project, request, files, result);
  for (const PlannedTarget &planned : project.plan.targets())
    if (!planned.isRefused())
      judgeTarget(planned, *library, project, ownFilesOf(planned, request, files), result);
  sortUnique(result.unresolved);
  for (const SourceFacts *source : library->unbuiltFacts())
    for (const GuardFault &fault : source->guardFaults)
      if (project.selection.covers(fault.place.path))
        result.findings.push_back(describeGuardFault(fault));
  for (const std::string &named : project.selection.paths)
    if (path::extension(named) == ".cuh" && !result.checked.contains(named))
      result.unresolved.push_back(
          {{named},
           "no CUDA source that was analysed includes this header, so it was not checked"});

  return {std::move(result),
          [library](const PlannedTarget &planned, Arch virtualArch, std::optional<Arch> gpu) {
            return supportOf(library->factsOf(planned, virtualArch), virtualArch, gpu);
          },
          library->digest()};
}

} // namespace cuarch
