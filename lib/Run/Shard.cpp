#include "Run/Shard.h"

#include <algorithm>

namespace cuarch {

Shard::Shard(const BuildPlan &plan, const Request &request) : index_(request.shardIndex) {
  if (request.shardCount < 2)
    return;
  std::vector<PlannedTarget> targets = plan.targets();
  std::vector<size_t> loads(std::min<size_t>(request.shardCount, targets.size()));
  std::map<std::pair<Place, std::string>, size_t> shardOf;
  for (const PlannedTarget &planned : targets) {
    size_t lightest = std::ranges::min_element(loads) - loads.begin();
    size_t shard =
        shardOf.try_emplace({planned.target.place.place(), planned.target.name}, lightest)
            .first->second;
    loads[shard] += planned.target.sources.size() + 1;
    if (shard != index_)
      others_.insert(planned.ref);
  }
}

bool Shard::reports(const Finding &finding) const {
  return finding.targets.empty() ? isFirst() : holds(finding.targets.front());
}

} // namespace cuarch
