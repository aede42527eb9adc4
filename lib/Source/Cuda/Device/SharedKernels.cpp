#include "Source/Cuda/Device/SharedKernels.h"

#include "Source/Cuda/Filter/Fingerprint.h"

#include <llvm/Support/xxhash.h>

namespace cuarch::cuda {

inline auto serialFields(SharedKernels::MetFeature &feature) {
  return std::tie(feature.name, feature.operandCount, feature.kind);
}
inline auto serialFields(SharedKernels::Kernels &kernels) {
  return std::tie(kernels.bodies, kernels.features, kernels.reading);
}

namespace {

/// Calls `use` with each definition and its key: a digest of its head, and those of its classes.
/// Functions that share a key are remembered together.
void forEachBody(const Scan &scan, llvm::function_ref<void(const Declaration &, uint64_t)> use) {
  std::vector<std::pair<size_t, uint64_t>> classes{{SIZE_MAX, 0}};
  std::string head;
  for (const Declaration &one : scan.outline().declarations()) {
    while (classes.back().first < one.begin)
      classes.pop_back();
    bool isClass = one.kind == Declaration::Kind::Class;
    if (!isClass && !one.hasBody())
      continue;
    head.clear();
    serial::write(head, classes.back().second);
    appendTokens(scan, one.begin, one.body, head);
    if (isClass)
      classes.emplace_back(scan.outline().closing(one.end), llvm::xxh3_64bits(head));
    else
      use(one, llvm::xxh3_64bits(head));
  }
}

std::string keyOfPass(const Scan &scan) {
  const Input &input = scan.source().input();
  return storeKey("kernels", scan, serialise(input.arch, input.options));
}

bool agreesOn(const SharedKernels::Features &features, const FeatureTest &isSuspect) {
  return llvm::all_of(features, [&](const auto &entry) {
    const auto &[name, operandCount, kind] = entry.first;
    return isSuspect({{.name = name, .operandCount = operandCount}, kind}) == entry.second;
  });
}

} // namespace

DeclarationSet kernelsAndLaunchers(const Scan &scan, const Relevance &relevance) {
  DeclarationSet found = scan.kernels();
  for (const Declaration *one : relevance.launching.members())
    if (!one->isDevice &&
        (one->hasBody() || (one->kind == Declaration::Kind::Other && !one->isMember)))
      found.add(one);
  return found;
}

SharedKernels::Bodies SharedKernels::keysOf(const Scan &scan,
                                            const llvm::DenseSet<const Declaration *> &bodies) {
  Bodies keys;
  forEachBody(scan, [&](const Declaration &one, uint64_t key) {
    if (bodies.contains(&one))
      keys.insert(key);
  });
  return keys;
}

SharedKernels::Signatures SharedKernels::signaturesOf(const Query &pass, const Bodies &bodies) {
  const Scan &scan = pass.scan;
  DeclarationSet used(scan.outline());
  forEachBody(scan, [&](const Declaration &one, uint64_t key) {
    if (bodies.contains(key))
      used.add(&one);
  });
  Slice slice(scan.source(), scan.outline(), pass.roots, Slice::Reading::Device, &used);
  SliceDigests digests = fingerprintOf(
      scan, slice,
      {&pass.relevance.varying, &pass.relevance.byToolkit, &pass.relevance.namedKernels});
  return {serialise(digests.code, digests.places), serialise(digests.acrossEdits())};
}

void SharedKernels::remember(const Query &pass, Kernels kernels) {
  const DeviceReading &reading = kernels.reading;
  if (isUnfiltered() || !reading.uses.empty() || !reading.failures.empty() ||
      !reading.suspectedFailures.empty() || !reading.gaps.empty())
    return;
  Signatures signatures = signaturesOf(pass, kernels.bodies);
  if (reading.isPlain())
    store_.keep(keyOfPass(pass.scan), std::pair(signatures.acrossEdits, kernels));
  if (llvm::none_of(known_, [&](const Known &other) {
        return other.signatures == signatures && other.kernels.features == kernels.features;
      }))
    known_.push_back({std::move(signatures), std::move(kernels)});
}

std::optional<SharedKernels::Kernels> SharedKernels::find(const Query &pass) {
  if (auto stored = store_.recall<std::pair<Signature, Kernels>>(keyOfPass(pass.scan));
      stored && agreesOn(stored->second.features, pass.isSuspect) &&
      signaturesOf(pass, stored->second.bodies).acrossEdits == stored->first)
    return std::move(stored->second);
  // Passes mostly have the same bodies, and then the same slice.
  std::map<Bodies, Signatures> tried;
  for (const auto &[signatures, kernels] : llvm::reverse(known_)) {
    if (!agreesOn(kernels.features, pass.isSuspect))
      continue;
    auto [own, isNew] = tried.try_emplace(kernels.bodies);
    if (isNew)
      own->second = signaturesOf(pass, kernels.bodies);
    // Why a kernel is empty rests on its guards too.
    if (own->second.withinRun == signatures.withinRun &&
        (kernels.reading.emptyKernels.empty() || own->second == signatures)) {
      Kernels shared = kernels;
      shared.reading.treeBytes = 0;
      return shared;
    }
  }
  return std::nullopt;
}

} // namespace cuarch::cuda
