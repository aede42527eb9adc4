#include "Source/Cuda/Readings.h"

#include "Features/BlockLimits.h"
#include "Source/Cuda/Filter/Fingerprint.h"

namespace cuarch::cuda {

namespace {

/// The syntax trees of a group's probes, in all: about a minute's work.
constexpr size_t maxProbeBytes = size_t{2000} << 20;

} // namespace

void Readings::read(Scan &scan, const std::vector<Pass *> &wanted) {
  record(scan, wanted, nullptr);
  for (const Pass *pass : wanted)
    groups_[pass->compilation.options].wanted.push_back(pass);
}

void Readings::record(Scan &scan, std::vector<Pass *> passes,
                      const std::set<std::string> *onlyKernels) {
  std::vector<DeviceTarget> targets;
  for (Pass *pass : passes) {
    targets.push_back({&pass->toolkit, *pass->arch});
    pass->isDone = true;
  }
  const CompileOptions &options = passes.front()->compilation.options;
  for (Pass &other : passes_.all())
    if (other.isProbe && !other.isDone && (!onlyKernels || other.compilation.options == options) &&
        other.givesTokensOf(scan)) {
      other.isDone = true;
      passes.push_back(&other);
    }
  const DeviceReading &reading =
      readings_.emplace_back(readDevicePass(scan, targets, onlyKernels, judge_, known_));
  for (const Pass *pass : passes) {
    readingOf_[pass] = &reading;
    groups_[pass->compilation.options].peers.push_back(peerOf(*pass));
  }
}

Questions Readings::questionsOf(const Group &group) {
  Questions questions;
  for (const Pass *pass : group.wanted)
    addQuestions(peerOf(*pass), group.peers, unlaunched_[pass], questions);
  return questions;
}

bool Readings::asksAboutKernels() {
  return llvm::any_of(llvm::make_second_range(groups_),
                      [&](const Group &group) { return !questionsOf(group).kernels.empty(); });
}

void Readings::excuseUnlaunched(const Pass &pass, const HostPaths &paths) {
  const GpuMask loaders = gpusThatCouldLoad(*pass.arch);
  for (const EmptyKernel &kernel : emptyKernelsOf(pass))
    if (!(paths.gpusPossiblyReaching(kernel.identity) & loaders))
      unlaunched_[&pass].insert(kernel.identity);
}

void Readings::answer(Group &group, const std::vector<Pass *> &probes, bool Questions::*asks) {
  Questions questions = questionsOf(group);
  std::set<uint64_t> ownCode;
  const size_t bytesBefore = known_.treeBytes;
  for (Pass *pass : probes) {
    if (pass->isDone || !(questions.*asks))
      continue;
    std::unique_ptr<Scan> scan = passes_.scan(*pass);
    if (scan->source().isCutShort() || known_.treeBytes - bytesBefore > maxProbeBytes) {
      group.wereAllRead = false;
      return;
    }
    // Only the project's own tests can blame a toolkit, and most toolkits take the same arms.
    if (asks == &Questions::asksToolkits && !isUnfiltered() &&
        !ownCode.insert(digestOfOwnCode(*scan)).second)
      continue;
    record(*scan, {pass}, questions.hasFailure ? nullptr : &questions.kernels);
    questions = questionsOf(group);
  }
}

void Readings::probe() {
  for (auto &[options, group] : groups_) {
    std::vector<Pass *> probes;
    for (Pass &pass : passes_.all())
      if (pass.isProbe && pass.compilation.options == options)
        probes.push_back(&pass);
    answer(group, probes, &Questions::asksArchs);

    Questions left = questionsOf(group);
    if (!left.asksToolkits)
      continue;
    // An older toolkit may pass an assertion, but only a newer one is expected to fill a kernel.
    probes.clear();
    const Pass &own = *group.wanted.back();
    for (const Toolkit &toolkit : llvm::reverse(Catalog::builtin().toolkits))
      if (toolkit.supports(*own.arch) && (probes.empty() || left.hasFailure))
        probes.push_back(&passes_.addProbe(own.index, toolkit, *own.arch));
    answer(group, probes, &Questions::asksToolkits);
  }
}

void Readings::judge(const Pass &pass, DeviceFacts &facts) {
  const Group &group = groups_[pass.compilation.options];
  judgeReading(peerOf(pass), group.peers, group.wereAllRead, judge_, facts);
}

bool Readings::compiles(size_t compilation, Arch arch, bool mayRead) {
  const Compilation &own = passes_.all()[compilation].compilation;
  auto [entry, isNew] = compiles_.try_emplace({own.options, own.toolkit.version, arch}, false);
  if (!isNew)
    return entry->second;
  const std::vector<const Pass *> &wanted = groups_[own.options].wanted;
  auto found = llvm::find_if(wanted, [&](const Pass *pass) {
    return pass->arch == arch && pass->toolkit.version == own.toolkit.version;
  });
  const Pass *pass = found == wanted.end() ? nullptr : *found;
  if (!pass && mayRead) {
    Pass &added = passes_.addProbe(compilation, own.toolkit, arch);
    record(*passes_.scan(added), {&added}, nullptr);
    pass = &added;
  }
  if (!pass)
    return false;
  DeviceFacts facts;
  judge(*pass, facts);
  return entry->second =
             facts.failures.empty() && llvm::all_of(facts.kernels, [&](const KernelFacts &kernel) {
               return kernel.sharedBytes <= BlockLimits::builtin().staticSharedBytes(arch);
             });
}

} // namespace cuarch::cuda
