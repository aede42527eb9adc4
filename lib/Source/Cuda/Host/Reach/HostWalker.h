#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Host/Lowering/Lowering.h"
#include "Source/Cuda/Host/Reach/DeviceValue.h"

namespace cuarch::host {

/// What a function does, whatever its arguments.
struct FunctionSummary {
  std::vector<HostStep> steps;
  /// The functions that the steps name.
  std::vector<const clang::FunctionDecl *> callees;
  /// The GPUs on which the function returns, and what it returns.
  Gpus returning = Gpus::all();
  DeviceValue result;
  /// It met a value that rests on the device, and may have stored it.
  bool asksDevice = false;
};

/// What a walk rests on that lies outside its slice.
struct HostContext {
  HostContext(cuda::Scan &scan, bool wantsAllSizes);

  /// The declarations that ask what the device is, and all that could use those.
  cuda::DeclarationSet asking;
  cuda::DeclarationSet deviceAware;
  /// Those that could use the attribute for clusters.
  cuda::DeclarationSet usingClusters;
  /// Those that could ask how large a launch may be.
  cuda::DeclarationSet askingLimits;
  /// The names that are assigned to in `asking`, or elsewhere by what it learnt.
  std::set<std::string, std::less<>> assignedWhenAsking;
  /// Sizes are worth computing, since something launches with them.
  bool wantsSizes;
  /// So is the shape of every launch.
  bool wantsShapes;
};

/// Lowers and walks the host code of one pass, each function once.
class HostWalker {
public:
  using FunctionTest = std::function<bool(const clang::FunctionDecl *)>;

  /// Calls are recorded where `isOfInterest` holds for the callee. `leading` holds the declarations
  /// that could lead to such a function.
  HostWalker(cuda::Scan &scan, const HostContext &context, const cuda::DeclarationSet &leading,
             FunctionTest isOfInterest);

  const FunctionSummary &walk(const clang::FunctionDecl *function);
  /// The initialiser of a variable outside any function. Its `result` is the variable's value.
  const FunctionSummary &walk(const clang::VarDecl &variable);
  /// The steps to the functions that the variable holds, where code out of sight may call them.
  FunctionSummary release(const clang::VarDecl &variable);

  /// Whether the code walked so far takes the function's address, or makes an object that has it as
  /// a virtual method.
  bool isAddressTaken(const clang::FunctionDecl *function) const {
    return addressTaken_.contains(function->getCanonicalDecl());
  }
  /// Whether a function walked so far has statements that were not understood.
  bool hasDamage() const { return hasDamage_; }

private:
  friend class FunctionWalker;

  const Node &lowered(const cuda::Body &body);
  const Node &lowered(const clang::VarDecl &variable);
  bool leadsToLaunch(const clang::FunctionDecl *function);
  /// Whether a launch within so many calls has a block whose size is not known.
  bool leadsToUnsizedLaunch(const clang::FunctionDecl *function, size_t depth);
  /// Whether a variable or field could hold what some function learnt of the device.
  bool isSetFromDevice(const clang::ValueDecl &storage) const;

  cuda::Scan &scan_;
  const cuda::DeclarationSet &leading_;
  FunctionTest isOfInterest_;
  const HostContext &context_;
  /// The value of the attribute for clusters, once it has been met.
  std::optional<int64_t> clusterAttribute_;

  const CallPatterns noPatterns_;
  /// It holds the paths of the nodes' places.
  HostIR unit_;
  Lowering lowering_;
  std::unordered_map<const clang::Decl *, Node> code_;
  std::unordered_map<const clang::Decl *, FunctionSummary> summaries_;

  llvm::DenseSet<const clang::ValueDecl *> heldDeviceValue_;
  llvm::DenseSet<const clang::Decl *> addressTaken_;
  llvm::DenseMap<const clang::Decl *, bool> leadsToLaunch_;
  bool hasDamage_ = false;
  size_t depth_ = 0;
  /// The nodes evaluated in calls that were followed with their arguments.
  size_t inlinedWork_ = 0;
  size_t trialWork_ = 0;
};

} // namespace cuarch::host
