// The library's jobs, which run Clang in workers.

#include "Features/BlockLimits.h"
#include "Rules/Source/Verdicts.h"
#include "Run/Sources/SourceLibrary.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>

namespace cuarch {

/// A job's result. The host steps run to megabytes and are mostly the same in each compilation, so
/// each list is held once.
struct PackedFacts {
  std::vector<SourceFacts> facts;
  std::vector<std::vector<HostStep>> stepLists;
  std::vector<size_t> listOfEach;
  std::vector<std::string> filesRead;
};
inline auto serialFields(PackedFacts &packed) {
  return std::tie(packed.facts, packed.stepLists, packed.listOfEach, packed.filesRead);
}

namespace {

constexpr unsigned largePassSeconds = 600;

std::string keyOf(const cuda::SourceJob &job) {
  std::string key = serialise(std::string("source"), job.path, job.declaredGpus, job.wantsLaunches,
                              job.wantsKernels, job.onlyIfIncludes);
  for (const cuda::Compilation &each : job.compilations)
    key += serialise(each.options, each.toolkit.version, each.toolkit.archs,
                     each.toolkit.defaultArch, each.listed, each.wanted);
  return key;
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

Computed compute(cuda::SourceJob job, bool isLarge, FileSystem &files, ResultStore &store) {
  job.onlyIfSmall = !isLarge;
  Computed computed;
  PackedFacts packed = pack(cuda::analyseSource(job, files, store, computed));
  std::ranges::copy_if(computed.paths, std::back_inserter(packed.filesRead),
                       [&](const std::string &path) { return files.isFile(path); });
  computed.value = serialise(packed);
  return computed;
}

template <class Test> bool anyDevice(const std::vector<SourceFacts> &facts, Test test) {
  return std::ranges::any_of(facts, [&](const SourceFacts &each) {
    return std::ranges::any_of(each.device, [&](const auto &entry) { return test(entry.second); });
  });
}

bool wasTooLarge(const DeviceFacts &device) {
  return holds(device.gaps, Gap::Cause::TooLarge, &Gap::cause);
}

bool isFaulty(const DeviceFacts &device) {
  return !device.failures.empty() ||
         std::ranges::any_of(device.kernels, [](const KernelFacts &kernel) {
           return kernel.sharedBytes > BlockLimits::builtin().sharedBytes;
         });
}

bool hasEmptyKernel(const DeviceFacts &device) {
  return std::ranges::any_of(device.kernels, [](const KernelFacts &kernel) {
    return kernel.work != KernelFacts::Work::Some;
  });
}

/// The device passes that it may need: one for each set of options and architecture.
unsigned countPasses(const cuda::SourceJob &job) {
  std::map<CompileOptions, ArchSet> archs;
  for (const cuda::Compilation &each : job.compilations)
    archs[each.options].insert(each.wanted.begin(), each.wanted.end());
  unsigned passes = 0;
  for (const auto &[options, wanted] : archs)
    passes += wanted.size();
  return passes;
}

bool takesNoListedArch(const SourceLibrary::Unit &unit) {
  HostPaths paths(*unit.steps);
  return std::ranges::all_of(unit.compilation.listed, [&](Arch arch) {
    return verdictOf({unit.facts, paths}, arch, maskOf(arch)).isFailing();
  });
}

} // namespace

std::vector<JobResult> SourceLibrary::run(const std::vector<CachedJob> &jobs,
                                          WorkerOptions options) {
  std::vector<std::string> digests(jobs.size());
  options.onResult = [&, take = std::move(options.onResult)](size_t index, JobResult &result) {
    digests[index] = serialise(result.ok(), cuarch::digest(result.output));
    if (take && result.ok())
      take(index, result);
  };
  std::vector<JobResult> outcomes = runCached(jobs, making_->request, making_->files, options);
  for (auto [job, outcome, result] : llvm::zip(jobs, outcomes, digests)) {
    digest_ = cuarch::digest(serialise(digest_, job.key, result));
    wasStopped_ |= outcome.wasStopped();
  }
  return outcomes;
}

void SourceLibrary::runJobsOf(const std::vector<Entry *> &entries, const Watcher &watch,
                              const std::function<void(Entry &, PackedFacts)> &take) {
  // The few sources that need much memory are run apart, by as many workers as it allows.
  std::vector<Entry *> waiting = entries;
  for (bool areLarge : {false, true}) {
    const std::vector<Entry *> round = std::exchange(waiting, {});
    std::vector<CachedJob> jobs;
    WorkerOptions options;
    if (areLarge)
      options = {.cpuSeconds = largePassSeconds, .memoryBytes = cuda::largeSourceMemory};
    unsigned mostPasses = 1;
    for (const Entry *entry : round) {
      mostPasses = std::max(mostPasses, countPasses(entry->job));
      jobs.push_back({serialise(keyOf(entry->job), areLarge),
                      [this, entry, areLarge] {
                        return compute(entry->job, areLarge, making_->files, making_->store);
                      },
                      relocated<PackedFacts>, entry->cost});
    }
    options.cpuSeconds *= mostPasses;
    options.wallSeconds *= mostPasses;
    options.onResult = [&](size_t index, JobResult &result) {
      auto packed = deserialise<PackedFacts>(std::exchange(result.output, {}));
      if (!round[index]->job.onlyIfSmall && anyDevice(packed.facts, wasTooLarge))
        waiting.push_back(round[index]);
      else
        take(*round[index], std::move(packed));
    };
    options.progress = [&](size_t done, size_t total) {
      if (watch && done < total)
        watch(*this);
    };
    options.isStopped = [this] { return hasEnough_; };
    const std::vector<JobResult> outcomes =
        hasEnough_ ? std::vector(jobs.size(), JobResult{{}, std::string(JobResult::stopped)})
                   : run(jobs, options);
    for (auto [entry, outcome] : llvm::zip(round, outcomes))
      if (outcome.wasStopped()) {
        entry->whyUnread = stoppedBefore(entry->job.path);
        wasStopped_ = true;
      } else if (!outcome.ok()) {
        entry->workerFailed = true;
        entry->whyUnread = {{entry->job.path},
                            "this source was not analysed: the worker " + outcome.failure,
                            "the worker failed",
                            "please report it"};
      }
    std::ranges::sort(waiting, {}, [](const Entry *entry) { return entry->job.path; });
  }
}

void SourceLibrary::analyse(const Watcher &watch) {
  std::vector<Entry *> readable;
  for (auto &[path, entry] : entries_) {
    for (const Unit &unit : entry.units)
      entry.job.compilations.push_back(unit.compilation);
    if (!entry.units.empty())
      readable.push_back(&entry);
  }
  runJobsOf(readable, watch, std::bind_front(&SourceLibrary::take, this));
}

void SourceLibrary::take(Entry &entry, PackedFacts packed) {
  const std::set<std::string> &headers = making_->selection.headers;
  auto isNamed = [&](const std::string &path) { return headers.contains(path); };
  if (!entry.isSelected && std::ranges::none_of(packed.filesRead, isNamed) &&
      !anyDevice(packed.facts, wasTooLarge))
    return;
  for (const std::string &path : packed.filesRead)
    if (isNamed(path) || (isCudaSource(path) && path != entry.job.path))
      entry.included.insert(path);
  faultyCount_ += anyDevice(packed.facts, isFaulty) ||
                  !std::ranges::all_of(packed.facts, &std::vector<GuardFault>::empty,
                                       &SourceFacts::guardFaults);
  suspectCount_ += anyDevice(packed.facts, hasEmptyKernel) ||
                   !std::ranges::all_of(packed.stepLists, &std::vector<HostStep>::empty);

  std::vector<std::shared_ptr<const std::vector<HostStep>>> stepLists;
  for (std::vector<HostStep> &steps : packed.stepLists)
    stepLists.push_back(std::make_shared<std::vector<HostStep>>(std::move(steps)));
  for (auto [unit, facts, list] : llvm::zip(entry.units, packed.facts, packed.listOfEach)) {
    unit.facts = std::move(facts);
    unit.steps = stepLists[list];
  }
}

/// A swept source that takes no plain architecture may take one such as 90a.
void SourceLibrary::sweepSpecificArchs() {
  std::vector<Entry *> again;
  std::map<const Entry *, std::vector<Unit *>> unitsOf;
  for (auto &[path, entry] : entries_) {
    std::vector<Unit *> units;
    entry.job.compilations.clear();
    for (Unit &unit : entry.units) {
      if (!unit.isSwept || !unit.steps || !takesNoListedArch(unit))
        continue;
      ArchSet archs = unit.compilation.toolkit.archs;
      std::erase_if(archs, [](Arch arch) { return arch.suffix != Arch::Suffix::Specific; });
      if (archs.empty())
        continue;
      entry.job.compilations.push_back(
          {unit.compilation.options, unit.compilation.toolkit, archs, archs});
      units.push_back(&unit);
    }
    if (!units.empty()) {
      again.push_back(&entry);
      unitsOf[&entry] = std::move(units);
    }
  }
  runJobsOf(again, {}, [&](const Entry &entry, PackedFacts packed) {
    for (auto [unit, facts] : llvm::zip(unitsOf[&entry], packed.facts))
      unit->facts.device.merge(facts.device);
  });
}

} // namespace cuarch
