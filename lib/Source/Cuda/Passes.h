#pragma once

#include "Source/Cuda/Analysis.h"
#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// With more tokens than this, a source holds a library such as CUTLASS, and takes seconds a pass.
inline constexpr size_t smallPassTokens = 250'000;

/// One run of nvcc's preprocessor.
struct Pass {
  const Compilation &compilation;
  /// The compilation's place in the job.
  size_t index = 0;
  /// The compilation's own, but for a probe of another.
  const Toolkit &toolkit;
  /// Null for the host's.
  std::optional<Arch> arch;
  /// What `__CUDA_ARCH_LIST__` holds.
  ArchSet allArchs;
  MacroValues macros;
  /// It is run only where the wanted passes leave a question open.
  bool isProbe = false;
  bool isDone = false;

  /// Otherwise only its guards are read.
  bool isCompiled() const { return !compilation.wanted.empty(); }
  bool givesTokensOf(const Scan &scan) const;
};

/// Runs a pass, and notes in `inputs` what it rests on.
std::unique_ptr<Scan> scanOf(const Input &input, FileSystem &files, Computed &inputs);

/// The passes of a job, and the paths that running them has consulted.
class Passes {
public:
  /// Holds the host's passes at first, then those of the wanted architectures, and then a probe of
  /// each other architecture.
  Passes(const SourceJob &job, FileSystem &files, Computed &inputs);

  std::deque<Pass> &all() { return passes_; }
  Pass &addProbe(size_t compilation, const Toolkit &toolkit, Arch arch);
  std::unique_ptr<Scan> scan(const Pass &pass);

private:
  Pass &add(size_t compilation, const Toolkit &toolkit, std::optional<Arch> arch, ArchSet list);
  Input inputOf(const Pass &pass) const;

  const SourceJob &job_;
  FileSystem &files_;
  Computed &inputs_;
  std::deque<Pass> passes_;
};

} // namespace cuarch::cuda
