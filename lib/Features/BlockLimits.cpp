#include "Features/BlockLimits.h"

#include "Support/RulesTable.h"

namespace cuarch {

const BlockLimits &BlockLimits::builtin() {
  static const BlockLimits limits = [] {
    const RulesTable table = RulesTable::read("blocks.yaml");
    return BlockLimits{.warpSize = table["warp"].number(),
                       .sharedBytes = table["shared"].number() * kib,
                       .reservedBytes = table["reserved"]["shared"].number() * kib,
                       .reservedSince = table["reserved"]["since"].number()};
  }();
  return limits;
}

} // namespace cuarch
