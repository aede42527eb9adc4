#include "Source/Cuda/Host/Reach/Launches.h"

namespace cuarch::cuda {

void Launches::keep(const Pass &pass, std::unique_ptr<Scan> scan) {
  if (isFollowed_ || keptScan_)
    return;
  keptPass_ = &pass;
  keptScan_ = std::move(scan);
}

void Launches::follow() {
  if (std::exchange(isFollowed_, true))
    return;
  std::vector<const Pass *> waiting;
  for (const Pass &pass : passes_.all())
    if (!pass.arch && pass.isCompiled())
      waiting.push_back(&pass);
  if (std::unique_ptr<Scan> kept = std::move(keptScan_))
    follow(*keptPass_, *kept, waiting);
  while (!waiting.empty())
    follow(*waiting.front(), *passes_.scan(*waiting.front()), waiting);
}

void Launches::follow(const Pass &first, Scan &scan, std::vector<const Pass *> &waiting) {
  auto alike = std::ranges::stable_partition(
      waiting, [&](const Pass *pass) { return pass != &first && !pass->givesTokensOf(scan); });
  HostPaths paths(findHostSteps(scan, {}, known_));
  for (const Pass *pass : alike)
    facts_[pass->index].hostSteps = paths.steps();
  waiting.erase(alike.begin(), alike.end());
  for (const HostStep &step : paths.steps())
    if (step.kind != HostStep::Kind::OptIn) {
      bool isReached = paths.gpusReaching(step.to) != 0;
      byIdentity_[step.to] |= isReached;
      byName_[unqualifiedName(step.to)] |= isReached;
    }
}

bool Launches::mayLaunch(const std::string &identity) {
  follow();
  return byIdentity_.try_emplace(identity, true).first->second;
}

bool Launches::mayLaunchAnyNamed(const std::string &name) {
  follow();
  return byName_.try_emplace(name, true).first->second;
}

} // namespace cuarch::cuda
