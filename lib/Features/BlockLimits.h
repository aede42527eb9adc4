#pragma once

#include "Arch/Catalog.h"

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

  static const BlockLimits &builtin();

  uint64_t sharedBytesOfMultiprocessor(const Architecture &gpu) const {
    return gpu.sharedMemoryKib * kib + (gpu.arch.number >= reservedSince ? reservedBytes : 0);
  }
};

} // namespace cuarch
