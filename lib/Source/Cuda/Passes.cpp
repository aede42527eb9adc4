#include "Source/Cuda/Passes.h"

#include "Source/Cuda/Filter/Relevance.h"

namespace cuarch::cuda {
namespace {

/// The likeliest to differ first: the special targets that begin a generation, then the rest.
std::vector<Arch> probeOrder(const Toolkit &toolkit) {
  std::vector<Arch> archs(toolkit.archs.begin(), toolkit.archs.end());
  std::ranges::stable_partition(
      archs, [](Arch arch) { return arch.suffix == Arch::Suffix::Specific && arch.minor() == 0; });
  return archs;
}

} // namespace

bool Pass::givesTokensOf(const Scan &scan) const {
  return !isUnfiltered() && scan.source().wouldRepeat(compilation.options, toolkit.version, macros);
}

std::unique_ptr<Scan> scanOf(const Input &input, FileSystem &files, Computed &inputs) {
  auto scan = std::make_unique<Scan>(input, files);
  inputs.paths.insert(scan->source().pathsConsulted().begin(),
                      scan->source().pathsConsulted().end());
  inputs.numberedFiles.insert(scan->messageNumbers().numberedFiles.begin(),
                              scan->messageNumbers().numberedFiles.end());
  return scan;
}

Passes::Passes(const SourceJob &job, FileSystem &files, Computed &inputs)
    : job_(job), files_(files), inputs_(inputs) {
  for (auto [index, compilation] : llvm::enumerate(job.compilations)) {
    add(index, compilation.toolkit, std::nullopt, compilation.listed);
    // A pass can stand for another only while a folder that tells them apart is missing.
    inputs.paths.insert(compilation.options.includeDirs.begin(),
                        compilation.options.includeDirs.end());
  }
  std::map<std::pair<CompileOptions, Version>, ArchSet> covered;
  for (auto [index, compilation] : llvm::enumerate(job.compilations)) {
    for (Arch arch : compilation.wanted) {
      add(index, compilation.toolkit, arch, compilation.listed);
      covered[{compilation.options, compilation.toolkit.version}].insert(arch);
    }
    // Guards that stand under `#ifdef __CUDA_ARCH__` are met in a device pass alone.
    if (compilation.wanted.empty())
      add(index, compilation.toolkit, compilation.toolkit.defaultArch, compilation.listed);
  }
  // The probes are the passes of one build for every architecture, so that many give the same code.
  for (auto [index, compilation] : llvm::enumerate(job.compilations))
    if (!compilation.wanted.empty())
      for (Arch arch : probeOrder(compilation.toolkit))
        if (covered[{compilation.options, compilation.toolkit.version}].insert(arch).second)
          add(index, compilation.toolkit, arch, compilation.toolkit.archs).isProbe = true;
}

Input Passes::inputOf(const Pass &pass) const {
  Input input{job_.path, pass.compilation.options, pass.toolkit, pass.arch, pass.allArchs};
  if (job_.onlyIfSmall)
    input.maxTokens = smallPassTokens;
  else
    input.maxTreeBytes = largeSourceMemory / 8 * 5;
  return input;
}

Pass &Passes::add(size_t compilation, const Toolkit &toolkit, std::optional<Arch> arch,
                  ArchSet list) {
  if (arch || list.empty())
    list.insert(arch.value_or(toolkit.defaultArch));
  Pass &pass = passes_.emplace_back(
      Pass{job_.compilations[compilation], compilation, toolkit, arch, std::move(list)});
  pass.macros = inputOf(pass).macros();
  return pass;
}

Pass &Passes::addProbe(size_t compilation, const Toolkit &toolkit, Arch arch) {
  Pass &pass = add(compilation, toolkit, arch, job_.compilations[compilation].listed);
  pass.isProbe = true;
  return pass;
}

std::unique_ptr<Scan> Passes::scan(const Pass &pass) {
  return scanOf(inputOf(pass), files_, inputs_);
}

} // namespace cuarch::cuda
