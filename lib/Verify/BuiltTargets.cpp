#include "Verify/BuiltTargets.h"

#include "Support/Collections.h"
#include "Support/Walk.h"
#include "Verify/DefaultGoal.h"

namespace cuarch {
namespace {

/// The containers of the commands that compiled the target's sources for its list.
std::set<uint64_t> compiledFor(const Target &target, const BuildRun &run) {
  std::set<std::string> sources;
  for (const Source &source : target.sources)
    sources.insert(realPath(source.path));
  std::set<uint64_t> digests;
  for (const NvccCall &call : run.calls)
    if (call.containers && sources.contains(call.sources.front()) &&
        (!target.request.isKnown() || !call.images ||
         call.images == imageNames(target.request.images())))
      digests.insert(call.containers->begin(), call.containers->end());
  return digests;
}

/// A plain nvcc command is never up to date, so one that did not run was not meant to.
bool mayBeUpToDate(const PlannedTarget &planned, FileSystem &files) {
  return planned.configuration.invocation.kind != BuildKind::Nvcc && !mayBeLeftOut(planned, files);
}

} // namespace

BuiltTargets findBuiltTargets(const BuildPlan &plan, const Outputs &outputs, const BuildRun &run) {
  std::multimap<std::string, const Artifact *> byName;
  for (const Artifact *artifact : outputs.built()) {
    byName.emplace(artifact->target, artifact);
    byName.emplace(artifact->file.path, artifact);
  }
  std::set<uint64_t> unclaimed;
  for (const Artifact &artifact : outputs.finals)
    for (const Module &module : artifact.file.modules)
      for (const Container &container : module.containers)
        if (container.holdsCode && container.role != Container::Role::DeviceLink)
          unclaimed.insert(container.digest());

  BuiltTargets built;
  for (const PlannedTarget &planned : plan.targets()) {
    const Target &target = planned.target;
    std::set<uint64_t> digests;
    for (const std::string &name : {target.name, target.output})
      for (auto [each, end] = byName.equal_range(name); each != end && !name.empty(); ++each)
        digests.merge(digestsOf(each->second->file));
    // A target with a file of its own is not built by another's command on the same source.
    const bool hasOwnFile =
        target.output.empty() && holds(run.named, target.name, &NamedOutput::target);
    if (digests.empty() && !hasOwnFile)
      digests = compiledFor(target, run);
    for (const uint64_t digest : digests)
      unclaimed.erase(digest);
    if (!digests.empty())
      built[planned.ref] = std::move(digests);
  }

  // Code that was up to date, in a file that names no target, can be that of any that the build
  // must make.
  FileSystem files;
  for (const PlannedTarget &planned : plan.targets())
    if (!unclaimed.empty() && !built.contains(planned.ref) && mayBeUpToDate(planned, files))
      built[planned.ref] = unclaimed;
  return built;
}

std::set<TargetRef> findMissingTargets(const BuildPlan &plan, const BuiltTargets &built,
                                       const BuildRun &run) {
  std::set<TargetRef> missing;
  FileSystem files;
  for (const PlannedTarget &planned : plan.targets()) {
    const BuildKind kind = planned.configuration.invocation.kind;
    // A condition that cuarch could not decide may leave a target out. CMake says which it has, and
    // setuptools is forced to make all that it has.
    const bool exists = kind == BuildKind::CMake
                            ? holds(run.named, planned.target.name, &NamedOutput::target)
                            : kind == BuildKind::Make;
    if (exists && !built.contains(planned.ref) && mayBeUpToDate(planned, files))
      missing.insert(planned.ref);
  }
  return missing;
}

} // namespace cuarch
