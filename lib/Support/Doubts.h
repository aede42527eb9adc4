#pragma once

#include "Support/Text.h"

namespace cuarch {

/// The one that says more about what is built; either may be null.
inline DoubtRef graver(const DoubtRef &one, const DoubtRef &other) {
  return !one || (other && other->kind > one->kind) ? other : one;
}

} // namespace cuarch
