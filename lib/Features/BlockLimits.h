#pragma once

#include "Arch/Catalog.h"

#include <array>
#include <cstdint>

namespace cuarch {

inline constexpr uint64_t kib = 1024;

/// rules/blocks.yaml.
struct BlockLimits {
  uint64_t warpSize = 0;
  /// What a block can have with no opt-in.
  uint64_t sharedBytes = 0;
  uint64_t reservedBytes = 0;
  unsigned reservedSince = 0;
  unsigned reservedInCubinsSince = 0;
  unsigned clustersSince = 0;
  uint64_t threads = 0;
  /// The most in x, y and z.
  std::array<uint64_t, 3> block{};
  std::array<uint64_t, 3> grid{};
  uint64_t registers = 0;
  uint64_t registerUnit = 0;
  uint64_t warpUnit = 0;

  static const BlockLimits &builtin();

  /// The largest block that the registers allow, where each thread takes this many.
  uint64_t threadsWith(uint64_t registersPerThread) const;

  /// The most static shared memory that a kernel can have.
  uint64_t staticSharedBytes(Arch arch) const {
    const Architecture *known = Catalog::builtin().architecture(arch);
    return arch.suffix == Arch::Suffix::Specific && known ? known->sharedMemoryKib * kib
                                                          : sharedBytes;
  }
  uint64_t sharedBytesOfMultiprocessor(const Architecture &gpu) const {
    return gpu.sharedMemoryKib * kib + (gpu.arch.number >= reservedSince ? reservedBytes : 0);
  }
};

} // namespace cuarch
