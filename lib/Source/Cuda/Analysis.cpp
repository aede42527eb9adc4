#include "Source/Cuda/Analysis.h"

#include "Source/Cuda/Device/Redefinitions.h"
#include "Source/Cuda/Device/Verdict.h"
#include "Source/Cuda/Guards/GuardFaults.h"
#include "Source/Cuda/Guards/SkippedPaths.h"
#include "Source/Cuda/Host/Reach/Launches.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"

#include <malloc.h>

namespace cuarch::cuda {
namespace {

/// How many other readings are tried, to learn whether a fault is the architecture's.
constexpr size_t maxProbes = 5;
/// A source with more tokens gets one.
constexpr size_t maxTokensForProbes = 60'000;

using Readings = std::vector<const DeviceReading *>;

/// The likeliest to differ first: the special targets that begin a generation, then the rest.
std::vector<Arch> probeOrder(const Compilation &compilation) {
  std::vector<Arch> archs;
  for (Arch arch : compilation.toolkit.archs)
    if (!compilation.wanted.contains(arch))
      archs.push_back(arch);
  std::ranges::stable_partition(
      archs, [](Arch arch) { return arch.suffix == Arch::Suffix::Specific && arch.minor() == 0; });
  return archs;
}

class Analyser {
public:
  Analyser(const SourceJob &job, FileSystem &files, std::set<std::string> &paths)
      : job_(job), paths_(paths), passes_(job, files, paths), facts_(job.compilations.size()),
        progress_(job.compilations.size()), launches_(passes_, facts_) {}

  std::vector<SourceFacts> run() {
    if (!isOfInterest())
      return {};
    for (Pass &pass : passes_.all())
      if (!pass.isDone)
        runPass(pass);
    if (asksForSharedMemory_)
      launches_.follow();
    probe();
    for (size_t index = 0; index < facts_.size(); ++index)
      finish(index);
    return std::move(facts_);
  }

private:
  /// What has been read for one compilation.
  struct Progress {
    std::map<Arch, const DeviceReading *> readings;
    std::vector<FeatureUse> hostRedefinitions;
  };

  bool isOfInterest() {
    if (job_.isSelected)
      return true;
    std::set<CompileOptions> tried;
    for (const Pass &pass : llvm::reverse(passes_.all()))
      if (tried.insert(pass.compilation.options).second)
        passes_.scan(pass);
    return llvm::any_of(job_.namedHeaders, [&](auto &header) { return paths_.contains(header); });
  }

  /// Runs a pass, for itself and all others that give the same tokens.
  void runPass(Pass &first) {
    std::unique_ptr<Scan> scan = passes_.scan(first);
    tokens_ = scan->source().tokens().size();
    std::vector<const Pass *> hosts;
    std::vector<const Pass *> devices;
    std::vector<GuardFault> faults = findMiswrittenGuards(*scan);
    for (Pass &pass : passes_.all()) {
      if (&pass != &first && (pass.isDone || !pass.givesTokensOf(*scan)))
        continue;
      pass.isDone = true;
      if (!pass.isProbe)
        appendAll(facts_[pass.index].guardFaults, faults);
      if (!pass.arch)
        hosts.push_back(&pass);
      else if (pass.isCompiled())
        devices.push_back(&pass);
    }
    if (!hosts.empty())
      readHost(*scan, hosts, devices.empty());
    if (!devices.empty())
      readDevice(*scan, devices);
    if (!hosts.empty() && !scan->isParsed())
      launches_.keep(*hosts.front(), std::move(scan));
  }

  void readHost(Scan &scan, const std::vector<const Pass *> &passes, bool mayParse) {
    std::vector<GuardFault> faults = findHostGuards(scan);
    for (const Pass *pass : passes)
      appendAll(facts_[pass->index].guardFaults, faults);
    if (llvm::none_of(passes, std::mem_fn(&Pass::isCompiled)))
      return;
    asksForSharedMemory_ |= asksForSharedMemory(scan);
    if (scan.markedByArch().empty() || findNamesakes(scan).empty())
      return;
    std::vector<FeatureUse> redefinitions =
        parseRedefinitions(mayParse ? scan : *passes_.scan(*passes.front()));
    for (const Pass *pass : passes)
      progress_[pass->index].hostRedefinitions = redefinitions;
  }

  void readDevice(Scan &scan, const std::vector<const Pass *> &passes) {
    std::vector<DeviceTarget> targets;
    for (const Pass *pass : passes)
      targets.push_back({&pass->compilation.toolkit, *pass->arch});
    const DeviceReading &reading = readings_.emplace_back(
        readDevicePass(scan, targets, passes.front()->isProbe, judge_, launches_, known_));

    std::vector<SkippedPath> skipped;
    if (job_.wantsSkippedPaths && !passes.front()->isProbe)
      skipped = findSkippedPaths(scan);
    for (const Pass *pass : passes) {
      Readings &peers = peersOf(pass->compilation);
      if (!holds(peers, &reading))
        peers.push_back(&reading);
      if (pass->isProbe)
        continue;
      progress_[pass->index].readings[*pass->arch] = &reading;
      facts_[pass->index].device[*pass->arch].skippedPaths = skipped;
    }
  }

  /// Only between readings with the same options is a difference the architecture's doing.
  Readings &peersOf(const Compilation &compilation) { return peers_[compilation.options]; }

  Pass *addProbe(size_t compilation, Arch arch) {
    Pass &pass = passes_.add(compilation, arch);
    pass.isProbe = true;
    return &pass;
  }

  /// A pass that spared a kernel which is idle in a peer is the likeliest to show it at work.
  std::vector<Pass *> repeatSparingPasses(const Compilation &compilation) {
    std::set<Place> idle;
    for (const DeviceReading *peer : peersOf(compilation))
      for (const KernelFacts &kernel : peer->kernels)
        if (kernel.work != KernelFacts::Work::Some)
          idle.insert(kernel.place);
    std::vector<Pass *> repeats;
    for (auto [index, other] : llvm::enumerate(job_.compilations))
      for (const auto &[arch, reading] : progress_[index].readings)
        if (other.options == compilation.options &&
            llvm::any_of(reading->sparedPlaces, [&](auto &place) { return idle.contains(place); }))
          repeats.push_back(addProbe(index, arch));
    return repeats;
  }

  /// An empty kernel or a failed assertion is the architecture's fault only if another differs.
  void probe() {
    struct Question {
      Readings wanted;
      std::vector<Pass *> repeats;
      std::vector<Pass *> probes;
    };
    auto isOpen = [](const Readings &wanted, const Readings &peers) {
      return llvm::any_of(wanted, [&](auto *reading) { return hasOpenQuestion(*reading, peers); });
    };
    // All are added before any is run, so that one run can answer several.
    std::map<CompileOptions, Question> questions;
    for (size_t index = job_.compilations.size(); index-- > 0;) {
      const Compilation &compilation = job_.compilations[index];
      const Readings &peers = peersOf(compilation);
      if (compilation.wanted.empty() || questions.contains(compilation.options) ||
          !isOpen(peers, peers))
        continue;
      Question &question = questions[compilation.options] = {peers};
      question.repeats = repeatSparingPasses(compilation);
      for (Arch arch : probeOrder(compilation))
        question.probes.push_back(addProbe(index, arch));
    }
    for (const auto &[options, question] : questions) {
      for (Pass *pass : question.repeats)
        if (!pass->isDone && isOpen(question.wanted, peers_[options]))
          runPass(*pass);
      size_t most = known_.size() + (tokens_ > maxTokensForProbes ? 1 : maxProbes);
      for (Pass *pass : question.probes)
        if (!pass->isDone && known_.size() < most && isOpen(question.wanted, peers_[options]))
          runPass(*pass);
    }
  }

  void finish(size_t index) {
    const Compilation &compilation = job_.compilations[index];
    SourceFacts &facts = facts_[index];
    sortUnique(facts.guardFaults);
    for (const auto &[arch, reading] : progress_[index].readings) {
      DeviceTarget target{&compilation.toolkit, arch};
      DeviceFacts &device = facts.device[arch];
      judgeReading(*reading, peersOf(compilation), target, judge_, device);
      judgeHostRedefinitions(progress_[index].hostRedefinitions, target, judge_, device);
    }
    for (const std::string &path : paths_)
      if (job_.namedHeaders.contains(path) || (isCudaSource(path) && path != job_.path))
        facts.headers.insert(path);
  }

  const SourceJob &job_;
  std::set<std::string> &paths_;
  Passes passes_;
  std::vector<SourceFacts> facts_;
  std::vector<Progress> progress_;
  Launches launches_;
  FeatureJudge judge_;
  KnownReadings known_;
  std::deque<DeviceReading> readings_;
  std::map<CompileOptions, Readings> peers_;
  size_t tokens_ = 0;
  bool asksForSharedMemory_ = false;
};

} // namespace

std::vector<SourceFacts> analyseSource(const SourceJob &job, FileSystem &files,
                                       std::set<std::string> &paths) {
  // Each pass frees what the next needs, so the memory is kept from the system.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  return Analyser(job, files, paths).run();
}

std::vector<HostStep> findCallers(const Source &source, bool isCuda, const Toolkit &toolkit,
                                  const std::set<std::string> &functions, FileSystem &files,
                                  std::set<std::string> &paths) {
  Scan scan({.path = source.path,
             .options = *source.options,
             .toolkit = toolkit,
             .allArchs = {toolkit.defaultArch},
             .isCuda = isCuda},
            files);
  paths.insert(scan.source().pathsConsulted().begin(), scan.source().pathsConsulted().end());
  KnownHostSteps known;
  return findHostSteps(scan, functions, known);
}

} // namespace cuarch::cuda
