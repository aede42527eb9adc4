#pragma once

#include "Source/Cuda/Host/Reach/HostWalker.h"
#include "Source/Cuda/Passes.h"

namespace cuarch::cuda {

/// Which GPUs get to each launch of a source. Host code is costly to follow, so that is done only
/// when something asks.
class Launches {
public:
  /// The steps that are found go to `facts`, which has an entry for each compilation.
  Launches(Passes &passes, std::vector<SourceFacts> &facts) : passes_(passes), facts_(facts) {}

  /// Takes a host pass that was not parsed, so that it need not be run again.
  void keep(const Pass &pass, std::unique_ptr<Scan> scan);
  void follow();

  /// False where the source launches the kernel, and always behind a test that no GPU is known to
  /// pass.
  bool mayLaunch(const std::string &identity);
  bool mayLaunchAnyNamed(const std::string &name);

private:
  void follow(const Pass &first, Scan &scan, std::vector<const Pass *> &waiting);

  Passes &passes_;
  std::vector<SourceFacts> &facts_;
  const Pass *keptPass_ = nullptr;
  std::unique_ptr<Scan> keptScan_;
  KnownHostSteps known_;
  bool isFollowed_ = false;
  std::map<std::string, bool> byIdentity_;
  std::map<std::string, bool> byName_;
};

} // namespace cuarch::cuda
