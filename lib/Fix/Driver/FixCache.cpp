#include "Fix/Driver/FixCache.h"

#include "Model/Serial.h"
#include "Model/Size.h"

namespace cuarch {

// These name every member through a binding, so a new one cannot be left out of the key unnoticed.
inline auto serialFields(Image &image) {
  auto &[kind, arch, virtualArch] = image;
  return std::tie(kind, arch, virtualArch);
}
inline auto serialFields(Gpu &gpu) {
  auto &[name, capability, product, smCount, memoryGb] = gpu;
  return std::tie(name, capability, product, smCount, memoryGb);
}
inline auto serialFields(Toolkit &toolkit) {
  auto &[version, archs, defaultArch, isa, cubinDriver, ptxDriver, extrapolated, root] = toolkit;
  return std::tie(version, archs, defaultArch, isa, cubinDriver, ptxDriver, extrapolated, root);
}
inline auto serialFields(TargetSettings &settings) {
  auto &[pattern, gpus, driver, levels, place] = settings;
  return std::tie(pattern, gpus, driver, levels, place);
}
inline auto serialFields(BuildRoot &root) {
  auto &[kind, path, arguments, directory] = root;
  return std::tie(kind, path, arguments, directory);
}
inline auto serialFields(Finding &finding) {
  auto &[rule, level, message, place, cause, archs, gpus, guard, related, symptom, advice, fix,
         targets, toAdd, toRemove, needsNewToolkit, assumption, lackedTypes, isUnsettled] = finding;
  return std::tie(rule, level, message, place, cause, archs, gpus, guard, related, symptom, advice,
                  fix, targets, toAdd, toRemove, needsNewToolkit, assumption, lackedTypes,
                  isUnsettled);
}
inline auto serialFields(Fix &fix) {
  auto &[safety, title, edits] = fix;
  return std::tie(safety, title, edits);
}
inline auto serialFields(Edit &edit) { return std::tie(edit.place, edit.text); }
inline auto serialFields(Advice &advice) { return std::tie(advice.label, advice.text); }
inline auto serialFields(TargetRef &ref) {
  return std::tie(ref.build, ref.configuration, ref.target);
}
inline auto serialFields(FileSystem::Consulted &consulted) {
  auto &[kinds, contents, listings] = consulted;
  return std::tie(kinds, contents, listings);
}

namespace {

struct StoredFixes {
  FileSystem::Consulted consulted;
  std::set<std::string> candidates;
  std::string state;
  std::vector<Finding> findings;
};
auto serialFields(StoredFixes &stored) {
  return std::tie(stored.consulted, stored.candidates, stored.state, stored.findings);
}

std::string keyOfSettings(const Settings &settings) {
  // A GEMM wrapper bears only on sizes, and a baseline only on the report.
  const auto &[root, profile, baseline, gpus, toolkits, origin, driver, cmake, torch,
               isTorchDeclared, cudnn, tensorParallel, gemmWrappers, defines, environment,
               includeDirs, exclude, levels, targets, sources, platform] = settings;
  std::string key =
      serialise(root, profile, gpus, toolkits, origin, driver, cmake, torch, isTorchDeclared, cudnn,
                tensorParallel, includeDirs, exclude, levels, targets, sources, platform);
  for (const Variables *variables : {&defines, &environment}) {
    key += serialise(variables->size());
    for (const auto &[name, value] : *variables)
      key += serialise(name, value.str(), value.origin().place());
  }
  return key;
}

std::string keyOfFixes(const BuildPlan &plan, const Request &request) {
  std::string key = serialise(std::string("fixes"), request.directory, request.paths,
                              request.databaseFolder, request.findDatabase);
  std::map<const Settings *, std::string> digests;
  for (const Build &build : plan.builds) {
    auto [known, isNew] = digests.try_emplace(build.settings.get());
    if (isNew)
      known->second = digest(keyOfSettings(*build.settings));
    key += serialise(build.root, known->second);
  }
  return key;
}

std::string digestOfAnalysis(const Analysis &analysis) {
  std::string all = serialise(analysis.sourceDigest, analysis.findings, analysis.unresolved);
  // Whether a compile database outranks the build files goes by their times, which nothing records.
  for (const PlannedTarget &planned : analysis.project.plan.targets())
    all += serialise(planned.ref, planned.target.name, planned.target.request.status,
                     planned.target.request.images());
  return digest(all);
}

} // namespace

FixCache::FixCache(const Analysis &analysis, const Request &request, FileSystem &files)
    : files_(files), ownership_(analysis.project, request, files),
      // What nvcc answers is not among the things that an entry records.
      cache_(request.useCache && !request.confirm ? Cache::defaultFolder() : "", files),
      key_(keyOfFixes(analysis.project.plan, request)),
      analysisDigest_(digestOfAnalysis(analysis)) {}

std::string FixCache::stateOf(const FileSystem::Consulted &consulted,
                              const std::set<std::string> &candidates) {
  std::string answers = analysisDigest_;
  for (const std::string &path : consulted.kinds)
    answers += serialise(files_.kindOf(path));
  for (const std::string &path : consulted.contents) {
    const SourceFile *file = files_.read(path);
    answers += file ? digest(file->bytes()) : "-";
  }
  for (const std::string &folder : consulted.listings) {
    answers += serialise(files_.list(folder).size());
    for (const FileSystem::Entry &entry : files_.list(folder))
      answers += serialise(entry.name, entry.kind, entry.isSymlink);
  }
  for (const std::string &file : candidates)
    answers += serialise(ownership_.mayEdit(file));
  return digest(answers);
}

std::optional<std::vector<Finding>> FixCache::find() {
  std::optional<std::string> bytes = cache_.find(key_);
  if (!bytes)
    return std::nullopt;
  auto stored = deserialise<StoredFixes>(*bytes);
  if (stateOf(stored.consulted, stored.candidates) != stored.state)
    return std::nullopt;
  return std::move(stored.findings);
}

void FixCache::store(const std::vector<Finding> &findings,
                     const std::set<std::string> &candidates) {
  StoredFixes stored{files_.consulted(), candidates, {}, findings};
  stored.state = stateOf(stored.consulted, candidates);
  cache_.store(key_, {serialise(stored)});
  cache_.trim({key_});
}

} // namespace cuarch
