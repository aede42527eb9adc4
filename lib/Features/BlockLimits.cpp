#include "Features/BlockLimits.h"

#include "Support/RulesTable.h"

#include <llvm/Support/MathExtras.h>

namespace cuarch {

const BlockLimits &BlockLimits::builtin() {
  static const BlockLimits limits = [] {
    const RulesTable table = RulesTable::read("blocks.yaml");
    auto extentsOf = [](const RulesTable &list) {
      return std::array<uint64_t, 3>{list.at(0).number(), list.at(1).number(), list.at(2).number()};
    };
    return BlockLimits{.warpSize = table["warp"].number(),
                       .sharedBytes = table["shared"].number() * kib,
                       .reservedBytes = table["reserved"]["shared"].number() * kib,
                       .reservedSince = table["reserved"]["since"].number(),
                       .reservedInCubinsSince = table["reserved"]["in-cubins"].number(),
                       .clustersSince = table["clusters"].number(),
                       .threads = table["threads"].number(),
                       .block = extentsOf(table["block"]),
                       .grid = extentsOf(table["grid"]),
                       .registers = table["registers"]["most"].number(),
                       .registerUnit = table["registers"]["unit"].number(),
                       .warpUnit = table["registers"]["warps"].number()};
  }();
  return limits;
}

uint64_t BlockLimits::threadsWith(uint64_t registersPerThread) const {
  const uint64_t perWarp =
      llvm::alignTo(std::max<uint64_t>(registersPerThread, 1) * warpSize, registerUnit);
  return std::min(threads, llvm::alignDown(registers / perWarp, warpUnit) * warpSize);
}

} // namespace cuarch
