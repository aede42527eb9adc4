#include "Run/SourceLibrary.h"

#include "Arch/Loading.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>

namespace cuarch {
namespace {

/// How many files up the callers of a launch are followed.
constexpr int maxCallerRounds = 6;

constexpr std::array sourceRules{Rule::UnavailableFeature, Rule::EmptyKernel, Rule::BadArchGuard,
                                 Rule::UnbuiltFastPath, Rule::ResourceLimit};

ArchSet listedArchs(const PlannedTarget &planned) {
  const ArchRequest &request = planned.target.request;
  return request.isKnown() ? virtualArchsOf(request.images()) : ArchSet();
}

/// The listed architectures, and those that a fix might add: plain PTX, and the declared GPUs'.
ArchSet wantedArchs(const PlannedTarget &planned) {
  ArchSet wanted = listedArchs(planned);
  // A list that is not known gets no verdict, and has no entry for a fix to stand beside.
  if (!planned.target.request.isKnown())
    return wanted;
  ImageSet images = planned.target.request.images();
  ArchSet ptx = archsOf(images, Image::Kind::Ptx);
  if (std::ranges::none_of(ptx, &Arch::isPlain))
    for (Arch arch : listedArchs(planned))
      wanted.insert(arch.plain());
  for (const Gpu &gpu : planned.gpus())
    if (loadVerdict(images, gpu.capability) != Verdict::Native)
      wanted.merge(virtualArchsOf(smallestCover({gpu}, planned.toolkit())));
  std::erase_if(wanted, [&](Arch arch) { return !planned.toolkit().supports(arch); });
  return wanted;
}

bool readsSources(const Settings &settings) {
  return std::ranges::any_of(sourceRules, [&](Rule rule) { return settings.isEnabled(rule); });
}

std::string keyOf(const cuda::SourceJob &job) {
  std::string key = serialise(std::string("source"), job.path, job.wantsSkippedPaths,
                              job.namedHeaders, job.isSelected, job.onlyIfSmall);
  for (const cuda::Compilation &each : job.compilations)
    key += serialise(each.options, each.toolkit.version, each.toolkit.archs,
                     each.toolkit.defaultArch, each.listed, each.wanted);
  return key;
}

/// A job's result. The host steps run to megabytes and are mostly the same in each compilation, so
/// each list is held once.
struct PackedFacts {
  std::vector<SourceFacts> facts;
  std::vector<std::vector<HostStep>> stepLists;
  std::vector<size_t> listOfEach;
};
auto serialFields(PackedFacts &packed) {
  return std::tie(packed.facts, packed.stepLists, packed.listOfEach);
}

PackedFacts pack(std::vector<SourceFacts> facts) {
  PackedFacts packed{std::move(facts)};
  for (SourceFacts &each : packed.facts) {
    std::vector<HostStep> steps = std::exchange(each.hostSteps, {});
    packed.listOfEach.push_back(std::ranges::find(packed.stepLists, steps) -
                                packed.stepLists.begin());
    if (packed.listOfEach.back() == packed.stepLists.size())
      packed.stepLists.push_back(std::move(steps));
  }
  return packed;
}

unsigned countOptionSets(const cuda::SourceJob &job) {
  std::set<CompileOptions> sets;
  for (const cuda::Compilation &each : job.compilations)
    sets.insert(each.options);
  return sets.size();
}

bool mentions(const SourceFile *file, std::string_view name) {
  return file && contains(file->text(), name);
}

} // namespace

SourceLibrary::SourceLibrary(const Project &project, const Request &request, FileSystem &files,
                             StageResult &result) {
  const Selection &selection = project.selection;
  for (const std::string &path : selection.paths)
    if (isHeader(path))
      namedHeaders_.insert(path);
  for (const PlannedTarget &planned : project.plan.targets())
    addTarget(planned, selection, files, result);
  addUnbuilt(project, files);
  analyse(request, files, result);
  findCallers(project.plan, request, files);
}

void SourceLibrary::addTarget(const PlannedTarget &planned, const Selection &selection,
                              FileSystem &files, StageResult &result) {
  // With no list only the guards could be judged, and the build's own row has those.
  bool addsNothing = !planned.configuration.via.empty() && !planned.target.request.isKnown();
  if (planned.isRefused() || addsNothing || !readsSources(planned.settings()))
    return;
  ArchSet listed = listedArchs(planned);
  ArchSet wanted = wantedArchs(planned);
  for (const Source &source : planned.target.sources) {
    bool isSelected = selection.covers(source.path);
    if (!isSelected && namedHeaders_.empty())
      continue;
    if (!files.read(source.path)) {
      if (isSelected && !listed.empty())
        result.unresolved.push_back(
            {{source.path},
             "this source could not be read: " + files.whyUnreadable(source.path),
             files.exists(source.path) ? Unresolved::Kind::Other
                                       : Unresolved::Kind::MissingHeader});
      continue;
    }
    cuda::SourceJob &job = entries_[source.path].job;
    job.wantsSkippedPaths |= !planned.gpus().empty();
    job.isSelected = isSelected;
    auto same = std::ranges::find_if(job.compilations, [&](const cuda::Compilation &other) {
      return other.toolkit.version == planned.toolkit().version && other.listed == listed &&
             other.options == *source.options;
    });
    if (same == job.compilations.end())
      job.compilations.push_back({*source.options, planned.toolkit(), listed, wanted});
    else
      same->wanted.insert(wanted.begin(), wanted.end());
  }
}

/// A source that no build compiles is judged against no architecture, but its guards can be read.
void SourceLibrary::addUnbuilt(const Project &project, FileSystem &files) {
  for (const Selection::File *file : unbuiltSourcesOf(project)) {
    const SourceFile *source = readsSources(*file->settings) ? files.read(file->path) : nullptr;
    if (!mentions(source, "CUDA_ARCH") && !mentions(source, "CUDA__ARCH"))
      continue;
    Entry &entry = entries_[file->path];
    entry.isBuilt = false;
    entry.job.compilations = {{{.incomplete = true}, file->settings->toolkits.back(), {}, {}}};
  }
}

std::vector<JobResult> SourceLibrary::run(const std::vector<CachedJob> &jobs,
                                          const Request &request, FileSystem &files,
                                          const WorkerOptions &limits) {
  std::vector<JobResult> outcomes = runCached(jobs, request, files, limits);
  for (size_t index = 0; index < jobs.size(); ++index)
    digest_ = cuarch::digest(serialise(digest_, jobs[index].key, outcomes[index].ok(),
                                       cuarch::digest(outcomes[index].output)));
  return outcomes;
}

void SourceLibrary::analyse(const Request &request, FileSystem &files, StageResult &result) {
  std::vector<Entry *> all;
  std::vector<CachedJob> jobs;
  unsigned mostOptionSets = 1;
  for (auto &[path, entry] : entries_) {
    entry.job.path = path;
    entry.job.namedHeaders = namedHeaders_;
    mostOptionSets = std::max(mostOptionSets, countOptionSets(entry.job));
    all.push_back(&entry);
    jobs.push_back({keyOf(entry.job), [&job = entry.job, &files] {
                      Computed computed;
                      computed.value =
                          serialise(pack(cuda::analyseSource(job, files, computed.paths)));
                      return computed;
                    }});
  }
  WorkerOptions limits;
  limits.cpuSeconds *= mostOptionSets;
  limits.wallSeconds *= mostOptionSets;
  std::vector<JobResult> outcomes = run(jobs, request, files, limits);
  for (size_t index = 0; index < all.size(); ++index) {
    Entry &entry = *all[index];
    if (!outcomes[index].ok()) {
      result.unresolved.push_back(
          {{entry.job.path},
           "this source was not analysed: the worker " + outcomes[index].failure,
           Unresolved::Kind::WorkerFailed});
      continue;
    }
    auto packed = deserialise<PackedFacts>(outcomes[index].output);
    entry.facts = std::move(packed.facts);
    entry.stepLists = std::move(packed.stepLists);
    for (auto [facts, list] : llvm::zip(entry.facts, packed.listOfEach))
      hostSteps_[&facts] = &entry.stepLists[list];
    if (!entry.facts.empty() && entry.isBuilt && entry.job.isSelected)
      result.checked.insert(entry.job.path);
    for (const SourceFacts &facts : entry.facts)
      result.checked.insert(facts.headers.begin(), facts.headers.end());
  }
}

/// A test of the device is often in another file than the launch. Such files are read only where a
/// rule has something to report, and only if they name a function on the way to it.
void SourceLibrary::findCallers(const BuildPlan &plan, const Request &request, FileSystem &files) {
  std::set<std::pair<std::string, std::string>> asked;
  for (int round = 0; round < maxCallerRounds; ++round) {
    std::vector<CachedJob> jobs;
    std::vector<std::string> paths;
    for (const PlannedTarget &planned : plan.targets()) {
      // The instantiations of a template are looked for once.
      std::set<std::pair<std::string, std::string>> entries;
      for (const std::string &entry : entriesInQuestion(planned, factsOf(planned)))
        entries.emplace(unqualifiedName(entry), scopeName(entry));
      auto ask = [&](const Source &source, bool isCuda) {
        std::set<std::string> names;
        // A method's name alone, such as `run`, is in too many files: its class must be named too.
        for (const auto &[name, scope] : entries)
          if (!asked.contains({source.path, name}) && mentions(files.read(source.path), name) &&
              mentions(files.read(source.path), scope)) {
            asked.emplace(source.path, name);
            names.insert(name);
          }
        if (names.empty())
          return;
        const Toolkit &toolkit = planned.toolkit();
        paths.push_back(source.path);
        jobs.push_back({serialise(std::string("callers"), source.path, *source.options, isCuda,
                                  toolkit.version, toolkit.defaultArch, names),
                        [&source, isCuda, &toolkit, names, &files] {
                          Computed computed;
                          computed.value = serialise(cuda::findCallers(
                              source, isCuda, toolkit, names, files, computed.paths));
                          return computed;
                        }});
      };
      for (const Source &source : planned.target.sources)
        ask(source, true);
      for (const Source &source : planned.target.hostSources)
        ask(source, false);
    }
    if (jobs.empty())
      return;
    std::vector<JobResult> outcomes = run(jobs, request, files);
    targetFacts_.clear();
    for (size_t index = 0; index < jobs.size(); ++index)
      if (outcomes[index].ok())
        appendAll(callers_[paths[index]],
                  deserialise<std::vector<HostStep>>(outcomes[index].output));
  }
}

const SourceFacts *SourceLibrary::factsOf(const Source &source, const PlannedTarget &planned,
                                          std::optional<Arch> wantedArch) const {
  auto found = entries_.find(source.path);
  if (found == entries_.end())
    return nullptr;
  ArchSet listed = listedArchs(planned);
  const SourceFacts *near = nullptr;
  for (auto [facts, compilation] : llvm::zip(found->second.facts, found->second.job.compilations)) {
    if (compilation.toolkit.version != planned.toolkit().version ||
        compilation.options != *source.options ||
        (wantedArch && !compilation.wanted.contains(*wantedArch)))
      continue;
    if (compilation.listed == listed)
      return &facts;
    near = &facts;
  }
  return wantedArch ? near : nullptr;
}

const TargetFacts &SourceLibrary::factsOf(const PlannedTarget &planned,
                                          std::optional<Arch> wantedArch) const {
  FactsKey key;
  for (const Source &source : planned.target.sources)
    key.first.push_back(factsOf(source, planned, wantedArch));
  for (const auto *sources : {&planned.target.sources, &planned.target.hostSources})
    for (const Source &source : *sources)
      if (auto callers = callers_.find(source.path); callers != callers_.end())
        key.second.push_back(&callers->second);
  auto [entry, isNew] = targetFacts_.try_emplace(key);
  TargetFacts &facts = entry->second;
  if (!isNew)
    return facts;

  std::vector<HostStep> steps;
  for (const SourceFacts *known : key.first) {
    facts.isComplete &= known != nullptr;
    if (known) {
      facts.sources.push_back(known);
      appendAll(steps, *hostSteps_.at(known));
    }
  }
  for (const std::vector<HostStep> *callers : key.second)
    appendAll(steps, *callers);
  sortUnique(steps);
  facts.paths = HostPaths(std::move(steps));
  return facts;
}

std::vector<const SourceFacts *> SourceLibrary::unbuiltFacts() const {
  std::vector<const SourceFacts *> unbuilt;
  for (const auto &[path, entry] : entries_)
    if (!entry.isBuilt && !entry.facts.empty())
      unbuilt.push_back(&entry.facts.front());
  return unbuilt;
}

} // namespace cuarch
