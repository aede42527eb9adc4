#pragma once

#include "Source/Cuda/Device/Reading.h"

namespace cuarch::cuda {

/// The device functions that the source defines under the name of a listed intrinsic.
DeclarationSet findNamesakes(const Scan &scan);

/// Those of them that have its parameters too. The namesakes must have been parsed.
std::vector<FeatureUse> findRedefinitions(Scan &scan);

/// The same, for a pass that is parsed for nothing else.
std::vector<FeatureUse> parseRedefinitions(Scan &scan);

} // namespace cuarch::cuda
