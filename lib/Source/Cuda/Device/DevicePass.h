#pragma once

#include "Source/Cuda/Device/SharedKernels.h"

/// Judges device code. Every kernel, and all that it reaches, is instantiated and read.
///
///   DevicePass     goes through the functions that nvcc compiles, and gives a `DeviceReading`
///   UseFinder      how surely a kernel reaches each instruction or intrinsic in question
///   KernelReader   whether each kernel does any work
///   Resources      a kernel's shared memory and launch bounds
///   Omissions      code that Clang did not take, as gaps
///   Restrictions   code that Clang takes and nvcc may not, as gaps
///   Diagnostics    Clang's errors that may be nvcc's too, and missing headers
///   Interpreter    runs a kernel on what an optimiser could know
///   SharedKernels  which passes have the kernels of an earlier one
///   Verdict        what a reading means for one target, beside the readings of others
namespace cuarch::cuda {

struct KnownReadings {
  KnownReadings(ResultStore &earlierRuns, bool listsKernels)
      : store(earlierRuns), wantsKernels(listsKernels), kernels(earlierRuns) {}

  ResultStore &store;
  /// As in `SourceJob`.
  bool wantsKernels;
  /// By the code that mattered and the features in question, so that passes which differ elsewhere
  /// are parsed once.
  std::map<std::string, DeviceReading> whole;
  SharedKernels kernels;
  /// What those readings took in all.
  size_t treeBytes = 0;
};

/// The targets must give the scan's tokens. With `onlyKernels`, no more is asked than whether the
/// kernels of those identities do any work.
DeviceReading readDevicePass(Scan &scan, const std::vector<DeviceTarget> &targets,
                             const std::set<std::string> *onlyKernels, FeatureJudge &judge,
                             KnownReadings &known);

} // namespace cuarch::cuda
