#include "Source/Cuda/Passes.h"

namespace cuarch::cuda {
namespace {

Input inputOf(const std::string &path, const Compilation &compilation, std::optional<Arch> arch) {
  Input input{path, compilation.options, compilation.toolkit, arch, compilation.listed};
  if (arch || input.allArchs.empty())
    input.allArchs.insert(arch.value_or(compilation.toolkit.defaultArch));
  return input;
}

} // namespace

bool Pass::givesTokensOf(const Scan &scan) const {
  return scan.source().wouldRepeat(compilation.options, compilation.toolkit.version, macros);
}

Passes::Passes(const SourceJob &job, FileSystem &files, std::set<std::string> &paths)
    : job_(job), files_(files), paths_(paths) {
  for (auto [index, compilation] : llvm::enumerate(job.compilations)) {
    add(index, std::nullopt);
    // A pass can stand for another only while a folder that tells them apart is missing.
    paths.insert(compilation.options.includeDirs.begin(), compilation.options.includeDirs.end());
  }
  for (auto [index, compilation] : llvm::enumerate(job.compilations)) {
    for (Arch arch : compilation.wanted)
      add(index, arch);
    // Guards that stand under `#ifdef __CUDA_ARCH__` are met in a device pass alone.
    if (compilation.wanted.empty())
      add(index, compilation.toolkit.defaultArch);
  }
}

Pass &Passes::add(size_t compilation, std::optional<Arch> arch) {
  const Compilation &own = job_.compilations[compilation];
  return passes_.emplace_back(Pass{own, compilation, arch, inputOf(job_.path, own, arch).macros()});
}

std::unique_ptr<Scan> Passes::scan(const Pass &pass) {
  auto scan = std::make_unique<Scan>(inputOf(job_.path, pass.compilation, pass.arch), files_);
  paths_.insert(scan->source().pathsConsulted().begin(), scan->source().pathsConsulted().end());
  return scan;
}

} // namespace cuarch::cuda
