#pragma once

#include "Source/Cuda/Device/Reading.h"
#include "Source/Cuda/Filter/Relevance.h"

namespace cuarch::cuda {

/// Adds the errors of a parse that nvcc would give too, if they turn out to be the architecture's
/// or the toolkit's doing.
void readClangErrors(Scan &scan, const Relevance &relevance, DeviceReading &reading);

} // namespace cuarch::cuda
