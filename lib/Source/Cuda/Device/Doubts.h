#pragma once

#include "Source/Cuda/Device/Reading.h"
#include "Source/Cuda/Filter/Relevance.h"

namespace cuarch::cuda {

/// Adds what the preprocessor alone tells: the missing headers, the tests that rest on something
/// unknown, and the names that the tests of the architecture declare.
void readDirectives(Scan &scan, const Relevance &relevance, DeviceReading &reading);

} // namespace cuarch::cuda
