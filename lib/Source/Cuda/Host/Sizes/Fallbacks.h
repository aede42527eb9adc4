#pragma once

#include "Source/Cuda/Host/Sizes/Sketch.h"

namespace cuarch::dims {

/// Whether the code tests a library's status, and on a refusal does more than report it.
bool fallsBack(const Node &body);

} // namespace cuarch::dims
