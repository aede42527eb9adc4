#pragma once

#include "Source/Python/Constraints.h"

#include <functional>

namespace cuarch {

/// A run loses a tensor's shape at each operation that is not modelled, so the layers on either
/// side of one are tied by no `Constraint`. This is what their sizes still show of one number.
struct LooseSizes {
  /// Widths that are written apart from the number, but are a multiple or a part of an unaligned
  /// size that it makes, and which no tensor was seen to reach or to come from otherwise.
  python::Values related;
  /// The number is only ever a layer's input, and nothing in sight makes that input.
  bool isFedUnseen = false;
};

/// `dependsOnNumber` tells the sizes that the number makes.
LooseSizes findLooseSizes(const std::vector<Constraint> &all, int64_t multiple,
                          const std::function<bool(const python::Value &)> &dependsOnNumber);

} // namespace cuarch
