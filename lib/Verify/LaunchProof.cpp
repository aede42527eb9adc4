#include "Binary/Contents.h"
#include "Binary/Coverage.h"
#include "Binary/KernelNames.h"
#include "Features/BlockLimits.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Verify/SourceProof.h"

#include <llvm/ADT/STLExtras.h>

namespace cuarch {
namespace {

using Problem = Proof::Problem;

/// A kernel as one GPU gets it.
struct LoadedKernel {
  BuiltKernel code;
  Signature signature;
  const Artifact *artifact = nullptr;
  /// The image that the GPU picks, which may be the PTX that `code` was assembled from.
  Image picked;
  /// The digests of the containers that it may have been compiled into.
  std::shared_ptr<const std::set<uint64_t>> origins;
};

/// By their qualified names.
using KernelTable = std::multimap<std::string, LoadedKernel>;

void addModule(KernelTable &table, const Artifact &artifact, const Module &module, Arch capability,
               const AssembledKernels &assembled) {
  std::map<const Entry *, std::set<uint64_t>> picked;
  for (const Load &load :
       loadsOf(module, capability, DriverNeeds::of(module).support(artifact.targetGpus.driver)))
    if (load.entry)
      picked[load.picked()].insert(load.container->digest());
  for (const auto &[entry, digests] : picked) {
    const auto origins = std::make_shared<const std::set<uint64_t>>(digests);
    const auto compiled = assembled.find({entry->payload, capability.number});
    for (BuiltKernel &kernel :
         compiled == assembled.end() ? readKernels(*entry) : std::vector(compiled->second)) {
      const Signature signature = parseSignature(stableKernelName(kernel.name));
      table.emplace(signature.name,
                    LoadedKernel{std::move(kernel), signature, &artifact, entry->image, origins});
    }
  }
}

/// How many template arguments are spelled alike; null where the two cannot be one function. Clang
/// and the demangler spell some types and all enumerators differently, so only numbers can rule
/// out.
std::optional<size_t> likeness(const Signature &written, const Signature &built) {
  if ((built.parameters && built.parameters != written.parameters) ||
      written.templateArguments.empty() != built.templateArguments.empty())
    return std::nullopt;
  size_t alike = 0;
  for (const auto [one, other] : llvm::zip(written.templateArguments, built.templateArguments)) {
    if (one != other && parseInteger(one) && parseInteger(other))
      return std::nullopt;
    alike += one == other;
  }
  return alike;
}

/// The kernels that the launch may be of. `own` holds the digests of its target's containers.
std::vector<const LoadedKernel *> candidatesFor(const HostStep &launch, const KernelTable &table,
                                                const std::set<uint64_t> &own) {
  // The fields are those of `functionIdentity`.
  const std::vector<std::string> identity = split(launch.to, '\n');
  Signature written = parseSignature(identity.at(1));
  written.parameters = parseInteger(identity.at(2));
  // A kernel in the target's own code comes before one that is only linked with it.
  std::map<std::pair<bool, size_t>, std::vector<const LoadedKernel *>> ranked;
  for (const std::string &name : std::set{written.name, unqualifiedName(launch.to)})
    for (const auto &[key, kernel] : llvm::make_range(table.equal_range(name))) {
      const bool isOwn =
          llvm::any_of(*kernel.origins, [&](uint64_t digest) { return own.contains(digest); });
      // Only `extern "C"` drops the scope.
      const bool isNamedSo = name == written.name || !kernel.signature.parameters;
      if (const auto alike = likeness(written, kernel.signature);
          alike && isNamedSo && (isOwn || !isFileLocal(launch.to)))
        ranked[{isOwn, *alike}].push_back(&kernel);
    }
  return ranked.empty() ? std::vector<const LoadedKernel *>{} : ranked.rbegin()->second;
}

std::optional<Problem> faultOfShape(std::string_view name, const std::vector<uint64_t> &extents,
                                    const std::array<uint64_t, 3> &limits) {
  for (const auto [axis, extent, most] : llvm::zip(std::string_view("xyz"), extents, limits))
    if (extent > most)
      return Problem{.message = concat("its ", name, " is ", extent, " in ", axis,
                                       ", and no GPU takes over ", most),
                     .symptom = "invalid configuration argument"};
  return std::nullopt;
}

/// The message completes "this launch of k fails on H100 (9.0): ".
std::optional<Problem> faultOf(const KernelLaunch &launch, const LoadedKernel &kernel,
                               const Gpu &gpu) {
  const BlockLimits &limits = BlockLimits::builtin();
  const BuiltKernel &code = kernel.code;
  const std::string image = kernel.picked.kind == Image::Kind::Ptx
                                ? concat("as ptxas compiles its ", kernel.picked.name(), " PTX")
                                : "in its " + kernel.picked.name() + " cubin";
  if (const uint64_t threads = launch.step.threads.value_or(0); threads > 0) {
    const std::string block = concat("it has ", threads, " threads a block, and ");
    if (threads > limits.threads)
      return Problem{.message = concat(block, "no GPU takes over ", limits.threads),
                     .symptom = "invalid configuration argument"};
    if ((code.maxThreads && threads > code.maxThreads) ||
        (code.requiredThreads && threads != code.requiredThreads))
      return Problem{.message =
                         concat(block, image, " the kernel's bounds are ",
                                code.requiredThreads ? code.requiredThreads : code.maxThreads),
                     .symptom = "invalid argument",
                     .advice = "give the launch and the kernel's bounds the same size"};
    if (const uint64_t most = limits.threadsWith(code.registers); threads > most)
      return Problem{.message = concat(block, image, " the kernel takes ", code.registers,
                                       " registers a thread, which allows ", most),
                     .symptom = "too many resources requested for launch",
                     .advice = concat("give the kernel __launch_bounds__(", threads,
                                      "), or launch at most ", most, " threads")};
  }
  for (const std::optional<Problem> &fault :
       {faultOfShape("block", launch.step.block, limits.block),
        faultOfShape("grid", launch.step.grid, limits.grid)})
    if (fault)
      return fault;
  const Architecture *known = Catalog::builtin().architecture(gpu.capability);
  const uint64_t most =
      launch.mayOptIn ? (known ? known->sharedMemoryKib * kib : 0) : limits.sharedBytes;
  if (const uint64_t dynamic = launch.step.bytes.value_or(0);
      dynamic > 0 && most > 0 && dynamic + code.staticSharedBytes > most)
    return Problem{.message = concat("it asks for ", dynamic, " bytes of shared memory, ", image,
                                     " the kernel has ", code.staticSharedBytes,
                                     " more, and a block gets ", most,
                                     launch.mayOptIn ? " at most" : " with no opt-in"),
                   .symptom = "invalid argument",
                   .advice = launch.mayOptIn ? "use less on that GPU"
                                             : "use less, or opt in with cudaFuncSetAttribute"};
  return std::nullopt;
}

/// Without the sizes that the GPU may never be launched with.
KernelLaunch certainPartOf(KernelLaunch launch, const Gpu &gpu) {
  HostStep &step = launch.step;
  const bool isReached = step.gpus & maskOf(gpu.capability);
  if (!isReached)
    step.bytes.reset();
  if (!isReached || step.isSizeInDoubt) {
    step.threads.reset();
    step.block.clear();
    step.grid.clear();
  }
  return launch;
}

class LaunchChecker {
public:
  LaunchChecker(const std::vector<Artifact> &artifacts, const AssembledKernels &assembled)
      : artifacts_(artifacts), assembled_(assembled) {}

  void check(const KernelLaunch &launch, const Gpu &gpu, const std::set<uint64_t> &own) {
    const HostStep &step = launch.step;
    if (step.kind != HostStep::Kind::Launch) {
      unjudged.try_emplace(step.place,
                           concat("the size that ", unqualifiedName(step.to),
                                  " is given was not followed to its launch, so it is not judged"));
      return;
    }
    const std::vector<const LoadedKernel *> candidates =
        candidatesFor(step, tableFor(gpu.capability), own);
    const auto failingUnder = [&](const KernelLaunch &tried) {
      std::vector<const LoadedKernel *> found = candidates;
      std::erase_if(found,
                    [&](const LoadedKernel *kernel) { return !faultOf(tried, *kernel, gpu); });
      return found;
    };
    if (candidates.empty())
      return;
    const KernelLaunch certain = certainPartOf(launch, gpu);
    const std::vector<const LoadedKernel *> failing = failingUnder(certain);
    if (const auto mayFail = failingUnder(launch); failing.empty() && !mayFail.empty()) {
      unjudged.try_emplace(step.place,
                           concat("the launch of ", unqualifiedName(step.to),
                                  " is not judged, as a test that was not decided may keep it from "
                                  "failing on ",
                                  gpu.label(), ": ", faultOf(launch, *mayFail[0], gpu)->message));
      return;
    }
    judged.emplace(step.place, step.to);
    if (failing.empty())
      return;
    if (failing.size() < candidates.size()) {
      doubtful.insert(unqualifiedName(step.to));
      return;
    }
    // A line is reported once, for its first GPU and instantiation.
    if (holds(problems, step.place, &Problem::place))
      return;
    Problem problem = *faultOf(certain, *candidates.front(), gpu);
    problem.kind = Problem::Kind::LaunchFails;
    problem.path = candidates.front()->artifact->file.path;
    problem.place = step.place;
    problem.message = concat("this launch of ", unqualifiedName(step.to), " fails on ", gpu.label(),
                             ": ", problem.message);
    problems.push_back(std::move(problem));
  }

  std::vector<Problem> problems;
  std::set<std::pair<Place, std::string>> judged;
  /// The names of kernels that could not be told apart, and of which only some would fail.
  std::set<std::string> doubtful;
  /// Why each launch that may fail was not judged.
  std::map<Place, std::string> unjudged;

private:
  const KernelTable &tableFor(Arch capability) {
    const auto [slot, isNew] = tables_.try_emplace(capability);
    if (isNew)
      for (const Artifact &artifact : artifacts_)
        for (const Module &module : artifact.file.modules)
          withErrorPath(artifact.file.path, module.name, [&, &table = slot->second] {
            addModule(table, artifact, module, capability, assembled_);
          });
    return slot->second;
  }

  const std::vector<Artifact> &artifacts_;
  const AssembledKernels &assembled_;
  std::map<Arch, KernelTable> tables_;
};

} // namespace

void proveLaunches(const Prediction &prediction, const BuiltTargets &built,
                   const std::vector<Artifact> &artifacts, const AssembledKernels &assembled,
                   Proof &proof) {
  LaunchChecker checker(artifacts, assembled);
  for (const KernelLaunch &launch : prediction.launches)
    if (const auto own = built.find(launch.target); own != built.end())
      for (const Gpu &gpu : prediction.plan.at(launch.target).gpus())
        if ((launch.step.gpus | launch.step.possibleGpus) & maskOf(gpu.capability))
          checker.check(launch, gpu, own->second);
  for (const std::string &name : checker.doubtful)
    proof.notes.push_back(concat("a launch of ", name,
                                 " would fail with some of the kernels of that name, "
                                 "and cuarch cannot tell which it is of"));
  for (const auto &[place, why] : checker.unjudged)
    if (!holds(checker.problems, place, &Problem::place))
      proof.notes.push_back(concat(path::filename(place.path), ':', place.line, ": ", why));
  if (checker.judged.empty())
    return proof.skipStep("launches", !proof.gpusDeclared        ? "no GPU is declared"
                                      : checker.unjudged.empty() ? "none of constant size was found"
                                                                 : "none could be judged");
  proof.addStep("launches",
                concat(counted(checker.judged.size(), "launch", "launches"),
                       " of constant size compared with the built kernels"),
                checker.problems);
}

} // namespace cuarch
