#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Host/Reach/DeviceTests.h"

namespace cuarch::cuda {

/// Follows host functions for the GPUs on which they get to each call and launch.
class HostWalker {
public:
  struct Walk {
    std::vector<HostStep> steps;
    /// The functions that the steps name.
    std::vector<const clang::FunctionDecl *> callees;
    /// The GPUs on which the function returns, and what it returns.
    Gpus returning = Gpus::all();
    Quantity result;
    /// It met a value that rests on the device, and may have stored it.
    bool asksDevice = false;
  };

  /// Calls are recorded where `isOfInterest` holds for the callee.
  HostWalker(Scan &scan, std::function<bool(const clang::FunctionDecl *)> isOfInterest);

  const Walk &walk(const clang::FunctionDecl *function);
  /// For a variable outside any function, such as a table of launchers.
  Walk walkInitialiser(const clang::VarDecl &variable);

private:
  class FunctionWalker;

  Scan &scan_;
  std::function<bool(const clang::FunctionDecl *)> isOfInterest_;
  /// The declarations that ask what the device is, and all that could use those.
  DeclarationSet asking_;
  DeclarationSet deviceAware_;
  std::unordered_map<const clang::FunctionDecl *, Walk> walks_;
  size_t depth_ = 0;
};

/// Whether the tokens show a launch with dynamic shared memory, or an opt-in to more of it.
bool asksForSharedMemory(Scan &scan);

/// By the code that mattered, so that passes which differ elsewhere are followed once.
using KnownHostSteps = std::map<uint64_t, std::vector<HostStep>>;

/// The steps of every host function that could lead to a kernel, or to a function of one of the
/// names. `scan` is the host pass.
std::vector<HostStep> findHostSteps(Scan &scan, const std::set<std::string> &otherFunctions,
                                    KnownHostSteps &known);

} // namespace cuarch::cuda
