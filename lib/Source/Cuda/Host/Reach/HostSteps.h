#pragma once

#include "Model/HostPaths.h"
#include "Source/Cuda/Filter/Scan.h"
#include "Support/Relocation.h"

/// Finds the GPUs on which host code gets to each call and launch.
///
///   HostSteps        chooses the functions that could lead to a kernel
///   HostWalker       lowers and walks each of them once, and keeps its summary
///   FunctionWalker   runs a function's HostIR for all GPUs at once, and records `HostStep`s
///   DeviceValue      its values: constant, known for each GPU, unrelated to it, or undecided
///   DeviceQueries    the fields, attributes and functions that such values come from
///   DecidedNames     the variables and functions that pass them on, out of a walk's sight
///
/// A GPU *surely* gets somewhere if a path leads there on which every test of the device is
/// decided. It *possibly* does if only an undecided test is in the way. A rule accuses by the
/// first, and clears by the second.
namespace cuarch::host {

/// Whether the tokens show a launch that some GPU may lack the means for: one with dynamic shared
/// memory or with attributes, or an opt-in.
bool asksForResources(cuda::Scan &scan);

struct KnownHostSteps {
  ResultStore &store;
  /// The size of every launch is asked for, and not only of those that need resources.
  bool wantsAllSizes = false;
  /// By the code that mattered, so that passes which differ elsewhere are followed once.
  std::map<std::string, std::vector<HostStep>> ofThisRun;
};

/// The steps of every host function that could lead to a kernel, or to a function of one of the
/// names. `scan` is the host pass.
std::vector<HostStep> findHostSteps(cuda::Scan &scan, const std::set<std::string> &otherFunctions,
                                    KnownHostSteps &known);

/// A `Decides` step for each name that a test of the device in this pass decides.
std::vector<HostStep> findDecisions(cuda::Scan &scan);

} // namespace cuarch::host
