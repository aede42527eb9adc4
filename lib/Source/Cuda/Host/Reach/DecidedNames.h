#pragma once

#include "Source/Cuda/Filter/NameGraph.h"

#include <set>

namespace cuarch::host {

/// What a pass's tokens show to rest on a test of the device. It errs towards "does".
struct DecidedNames {
  /// `deviceAware` holds the declarations that could come to ask the device.
  DecidedNames(const cuda::Outline &outline, const cuda::DeclarationSet &deviceAware);

  /// The variables and fields that are written with such a value, or under such a test.
  std::set<std::string> stored;
  /// The functions whose result rests on it, or that only some GPUs come back from.
  std::set<std::string> functions;
};

} // namespace cuarch::host
