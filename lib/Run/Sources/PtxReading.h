#pragma once

#include "Support/Place.h"

#include <string_view>
#include <vector>

/// What the PTX of `nvcc -lineinfo` tells. The paths in its places are as nvcc spelt them.
namespace cuarch {

struct PtxEntry {
  /// Mangled.
  std::string name;
  Place place;
  /// It writes something that outlives it, itself or in a function that it calls. This clears a
  /// source, so it asks for more than the binary reader, which must not accuse a kernel.
  bool doesWork = false;
};

std::vector<PtxEntry> entriesOfPtx(std::string_view ptx);

/// The source of a line of the PTX, then each call that it was inlined at, outwards.
std::vector<Place> sourcesOfPtxLine(std::string_view ptx, unsigned line);

} // namespace cuarch
