#include "Source/Cuda/Analysis.h"

#include "Arch/Loading.h"
#include "Source/Cuda/Api/ApiCheck.h"
#include "Source/Cuda/Device/Redefinitions.h"
#include "Source/Cuda/Guards/GuardFaults.h"
#include "Source/Cuda/Guards/SkippedPaths.h"
#include "Source/Cuda/Host/Reach/HostSteps.h"
#include "Source/Cuda/Host/Reach/HostWalker.h"
#include "Source/Cuda/Readings.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <malloc.h>

namespace cuarch::cuda {
namespace {

class Analyser {
public:
  Analyser(const SourceJob &job, FileSystem &files, ResultStore &store, Computed &inputs)
      : job_(job), store_(store), paths_(inputs.paths), passes_(job, files, inputs),
        readings_(passes_, store, job.wantsKernels), api_(job, files),
        facts_(job.compilations.size()), hostRedefinitions_(job.compilations.size()),
        followsHost_(job.wantsLaunches) {}

  std::vector<SourceFacts> run() {
    if (!isOfInterest())
      return {};
    for (Pass &pass : passes_.all())
      if (!pass.isDone && !pass.isProbe && !runPass(pass))
        return std::move(facts_);
    if (readings_.asksAboutKernels()) {
      followHost();
      if (!isUnfiltered())
        excuseUnlaunched();
    }
    readings_.probe();
    for (const Pass *pass : devicePasses())
      judge(*pass);
    if (followsHost_)
      followHost();
    for (size_t index = 0; index < facts_.size(); ++index)
      finish(index);
    return std::move(facts_);
  }

private:
  std::vector<const Pass *> devicePasses() {
    std::vector<const Pass *> found;
    for (const Pass &pass : passes_.all())
      if (pass.arch && !pass.isProbe && pass.isCompiled())
        found.push_back(&pass);
    return found;
  }

  bool isOfInterest() {
    if (job_.onlyIfIncludes.empty())
      return true;
    auto includesHeader = [&] {
      return llvm::any_of(job_.onlyIfIncludes,
                          [&](auto &header) { return paths_.contains(header); });
    };
    bool isCutShort = false;
    for (Pass &pass : passes_.all()) {
      if (pass.isDone || pass.isProbe || isCutShort || includesHeader())
        continue;
      std::unique_ptr<Scan> scan = passes_.scan(pass);
      isCutShort = scan->source().isCutShort();
      for (Pass &other : passes_.all())
        other.isDone |= !other.isProbe && other.givesTokensOf(*scan);
    }
    for (Pass &pass : passes_.all())
      pass.isDone = false;
    return isCutShort || includesHeader();
  }

  /// Runs a pass, for itself and all others that give the same tokens. False where it is too long.
  bool runPass(Pass &first) {
    // What a fix might add is not worth a minute of a large source's time.
    if (const ArchSet &listed = first.compilation.listed;
        !isSmall_ && first.arch && !listed.empty() && !listed.contains(*first.arch)) {
      first.isProbe = true;
      facts_[first.index].device[*first.arch].gaps = {
          {Gap::Cause::Limit,
           "",
           {job_.path},
           "a large source is read only for the architectures of its list"}};
      return true;
    }
    std::unique_ptr<Scan> scan = passes_.scan(first);
    if (scan->source().isCutShort()) {
      giveUp();
      return false;
    }
    isSmall_ &= scan->source().tokens().size() <= smallPassTokens;
    std::vector<Pass *> hosts;
    std::vector<Pass *> devices;
    std::vector<GuardFault> faults = findMiswrittenGuards(*scan);
    for (Pass &pass : passes_.all()) {
      if (&pass != &first && (pass.isDone || pass.isProbe || !pass.givesTokensOf(*scan)))
        continue;
      pass.isDone = true;
      appendAll(facts_[pass.index].guardFaults, faults);
      if (!pass.arch)
        hosts.push_back(&pass);
      else if (pass.isCompiled())
        devices.push_back(&pass);
    }
    api_.read(*scan, hosts, devices);
    if (!hosts.empty())
      readHost(*scan, hosts, devices.empty());
    if (!devices.empty())
      readDevice(*scan, devices);
    if (!hosts.empty() && !scan->isParsed() && !keptScan_) {
      keptPass_ = hosts.front();
      keptScan_ = std::move(scan);
    }
    return true;
  }

  void giveUp() {
    Gap gap{Gap::Cause::TooLarge,
            "",
            {job_.path},
            concat("it expands to more than ", smallPassTokens, " tokens")};
    for (auto [facts, compilation] : llvm::zip(facts_, job_.compilations))
      for (Arch arch : compilation.wanted)
        facts.device[arch] = {.gaps = {gap}};
    for (size_t index = 0; index < facts_.size(); ++index)
      finish(index);
  }

  void readHost(Scan &scan, const std::vector<Pass *> &passes, bool mayParse) {
    std::vector<GuardFault> faults = findHostGuards(scan);
    for (const Pass *pass : passes)
      appendAll(facts_[pass->index].guardFaults, faults);
    if (llvm::none_of(passes, std::mem_fn(&Pass::isCompiled)))
      return;
    followsHost_ |= host::asksForResources(scan);
    if (findNamesakes(scan).empty())
      return;
    std::vector<FeatureUse> redefinitions =
        parseRedefinitions(mayParse ? scan : *passes_.scan(*passes.front()));
    for (const Pass *pass : passes)
      hostRedefinitions_[pass->index] = redefinitions;
  }

  void readDevice(Scan &scan, const std::vector<Pass *> &passes) {
    readings_.read(scan, passes);
    std::vector<SkippedPath> skipped;
    if (!job_.declaredGpus.empty())
      skipped = findSkippedPaths(scan);
    for (const Pass *pass : passes)
      facts_[pass->index].device[*pass->arch].skippedPaths = skipped;
  }

  void judge(const Pass &pass) {
    DeviceFacts &device = facts_[pass.index].device[*pass.arch];
    readings_.judge(pass, device);
    judgeHostRedefinitions(hostRedefinitions_[pass.index], {&pass.toolkit, *pass.arch},
                           readings_.featureJudge(), device);
    followsHost_ |= llvm::any_of(device.kernels, [](const KernelFacts &kernel) {
      return kernel.work != KernelFacts::Work::Some || kernel.guardedTrap;
    });
  }

  /// Host code is costly to follow, so that is done only where a rule asks which GPUs get to a
  /// launch.
  void followHost() {
    if (std::exchange(followedHost_, true))
      return;
    std::vector<const Pass *> waiting;
    for (const Pass &pass : passes_.all())
      if (!pass.arch && pass.isCompiled())
        waiting.push_back(&pass);
    host::KnownHostSteps known{store_, job_.wantsLaunches};
    while (!waiting.empty()) {
      const Pass *first = keptScan_ ? keptPass_ : waiting.front();
      std::unique_ptr<Scan> scan = keptScan_ ? std::move(keptScan_) : passes_.scan(*first);
      auto alike = std::ranges::stable_partition(
          waiting, [&](const Pass *pass) { return pass != first && !pass->givesTokensOf(*scan); });
      std::vector<HostStep> steps = host::findHostSteps(*scan, {}, known);
      for (const Pass *pass : alike)
        facts_[pass->index].hostSteps = steps;
      waiting.erase(alike.begin(), alike.end());
    }
    // The code that instantiates it was not followed, as where a library constructs its class.
    for (const Pass *pass : devicePasses())
      for (const EmptyKernel &kernel : readings_.emptyKernelsOf(*pass))
        if (std::vector<HostStep> &steps = facts_[pass->index].hostSteps;
            kernel.isImplicit && !holds(steps, kernel.identity, &HostStep::to))
          steps.push_back({.from = unknownCaller(), .to = kernel.identity, .gpus = 0});
  }

  void excuseUnlaunched() {
    std::map<size_t, HostPaths> paths;
    for (const Pass *pass : devicePasses()) {
      if (!paths.contains(pass->index)) {
        std::vector<HostStep> steps = facts_[pass->index].hostSteps;
        // Another source may call whatever it can name, on any GPU.
        for (const HostStep &step : facts_[pass->index].hostSteps)
          if (!step.to.empty() && !isFileLocal(step.to))
            steps.push_back({.from = unknownCaller(), .to = step.to});
        paths.try_emplace(pass->index, std::move(steps));
      }
      readings_.excuseUnlaunched(*pass, paths.at(pass->index));
    }
  }

  /// Keeps, for each declared GPU, the oldest target that has the path and compiles the source.
  void narrowToCompiling(SkippedPath &path, size_t index, Arch own) {
    // What the plain target gets in place of a suffixed one's path is the fallback.
    if (path.compiledFor.contains(own.plain()))
      path.compiledFor.clear();
    ArchSet compiling;
    for (Arch gpu : job_.declaredGpus) {
      auto taker = llvm::find_if(path.compiledFor, [&](Arch arch) {
        return arch > own && canLoad(Image::ptx(own), gpu) && canLoad(Image::cubin(arch), gpu) &&
               readings_.compiles(index, arch, isSmall_);
      });
      if (taker != path.compiledFor.end())
        compiling.insert(*taker);
    }
    path.compiledFor = std::move(compiling);
  }

  void finish(size_t index) {
    SourceFacts &facts = facts_[index];
    sortUnique(facts.guardFaults);
    api_.addTo(facts, index);
    for (auto &[arch, device] : facts.device) {
      for (SkippedPath &path : device.skippedPaths)
        narrowToCompiling(path, index, arch);
      std::erase_if(device.skippedPaths,
                    [](const SkippedPath &path) { return path.compiledFor.empty(); });
    }
  }

  const SourceJob &job_;
  ResultStore &store_;
  const std::set<std::string> &paths_;
  Passes passes_;
  Readings readings_;
  ApiCheck api_;
  /// One for each compilation.
  std::vector<SourceFacts> facts_;
  std::vector<std::vector<FeatureUse>> hostRedefinitions_;
  /// A host pass that was not parsed, so that it need not be run again.
  const Pass *keptPass_ = nullptr;
  std::unique_ptr<Scan> keptScan_;
  bool followsHost_;
  bool followedHost_ = false;
  bool isSmall_ = true;
};

std::unique_ptr<Scan> hostScanOf(const Source &source, bool isCuda, const Toolkit &toolkit,
                                 FileSystem &files, Computed &inputs) {
  return scanOf({.path = source.path,
                 .options = *source.options,
                 .toolkit = toolkit,
                 .allArchs = {toolkit.defaultArch},
                 .isCuda = isCuda},
                files, inputs);
}

} // namespace

std::vector<SourceFacts> analyseSource(const SourceJob &job, FileSystem &files, ResultStore &store,
                                       Computed &inputs) {
  // Each pass frees what the next needs, so the memory is kept from the system.
  mallopt(M_TRIM_THRESHOLD, 1 << 30);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  return Analyser(job, files, store, inputs).run();
}

std::vector<HostStep> findCallers(const Source &source, bool isCuda, const Toolkit &toolkit,
                                  const std::set<std::string> &functions, FileSystem &files,
                                  ResultStore &store, Computed &inputs) {
  host::KnownHostSteps known{store};
  return host::findHostSteps(*hostScanOf(source, isCuda, toolkit, files, inputs), functions, known);
}

std::vector<HostStep> findDecisions(const Source &source, bool isCuda, const Toolkit &toolkit,
                                    FileSystem &files, Computed &inputs) {
  return host::findDecisions(*hostScanOf(source, isCuda, toolkit, files, inputs));
}

} // namespace cuarch::cuda
