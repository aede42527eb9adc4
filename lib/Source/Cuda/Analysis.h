#pragma once

#include "Arch/Catalog.h"
#include "Model/SourceFacts.h"
#include "Model/Target.h"
#include "Support/CachedJob.h"
#include "Support/FileSystem.h"

/// Predicts what nvcc makes of a CUDA source.
///
///   Front/     preprocesses as nvcc would, and has Clang read CUDA as standard C++
///   Filter/    what a pass may skip, and which passes share a reading
///   Summary/   what each function holds and calls
///   Device/    what the kernels reach, and what that means for a target
///   Host/      which GPUs get to each launch (Reach/), and with which sizes (Sizes/)
///   Guards/    tests of the architecture that cannot work, or that leave a path out
///   Api/       the names that some toolkit or torch lacks
///   Passes     nvcc's passes over a source; Readings runs them, and Analysis gives the facts
namespace cuarch::cuda {

/// What a worker may take for a job without `onlyIfSmall`. One kernel on CuTe can need 500 MB.
inline constexpr uint64_t largeSourceMemory = uint64_t{4000} << 20;

/// A source under one set of options, one toolkit and one list of architectures.
struct Compilation {
  CompileOptions options;
  Toolkit toolkit;
  /// The virtual architectures that the build asks for. With none, only its guards are read.
  ArchSet listed;
  /// Those to analyse: `listed`, and any that a fix might add.
  ArchSet wanted;
};

/// All that is asked about one source. Passes that give the same tokens are analysed once,
/// whichever compilation they belong to.
struct SourceJob {
  std::string path;
  std::vector<Compilation> compilations;
  /// The capabilities for which the paths that a list leaves out are looked for.
  ArchSet declaredGpus;
  /// Follow the host to every launch, and not only where a rule needs it.
  bool wantsLaunches = false;
  /// List the kernels even of a source that a missing header leaves open.
  bool wantsKernels = false;
  /// Where there are any, the source is of interest only if it includes one of them.
  std::set<std::string> onlyIfIncludes;
  /// A source that holds a library of CUTLASS's size gets a `Gap::Cause::TooLarge`, and is not
  /// read.
  bool onlyIfSmall = false;
};

/// The facts for each of the job's compilations, or none where the source is of no interest. It
/// runs Clang, so call it in a worker. Notes in `inputs` what they rest on. A pass whose code an
/// earlier run has read is taken from `store`.
std::vector<SourceFacts> analyseSource(const SourceJob &job, FileSystem &files, ResultStore &store,
                                       Computed &inputs);

/// What the toolkit, or some torch, refuses in a C or C++ file. `device` has one entry, for the
/// host.
SourceFacts analyseHostSource(const Source &source, const Toolkit &toolkit, FileSystem &files,
                              Computed &inputs);

/// How a CUDA, C or C++ file comes to call the functions with these unqualified names.
std::vector<HostStep> findCallers(const Source &source, bool isCuda, const Toolkit &toolkit,
                                  const std::set<std::string> &functions, FileSystem &files,
                                  ResultStore &store, Computed &inputs);

/// The names that such a file decides by a test of the device, as `HostStep::Kind::Decides`.
std::vector<HostStep> findDecisions(const Source &source, bool isCuda, const Toolkit &toolkit,
                                    FileSystem &files, Computed &inputs);

} // namespace cuarch::cuda
