#pragma once

#include "Run/Pipeline.h"

namespace cuarch {

/// One share of a project's targets. A target is never split, since a verdict on one of its sources
/// can rest on another.
class Shard {
public:
  Shard(const BuildPlan &plan, const Request &request);

  /// The first also does the work that belongs to no target.
  bool isFirst() const { return index_ == 0; }
  bool holds(TargetRef target) const { return !others_.contains(target); }
  bool reports(const Finding &finding) const;

private:
  unsigned index_;
  std::set<TargetRef> others_;
};

} // namespace cuarch
