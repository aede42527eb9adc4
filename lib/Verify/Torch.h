#pragma once

#include "Verify/Recipe.h"

/// The torch that a build will import.
namespace cuarch {

/// The Python that runs the recipe, or that its command is likeliest to.
std::string pythonOf(const Recipe &recipe);

/// Asks that Python, without importing torch. Null where it has none.
std::optional<Version> installedTorch(const Recipe &recipe);

/// A TORCH_CUDA_ARCH_LIST that this torch takes, as near to `images` as it can be.
std::string torchListNear(const ImageSet &images, Version torch);

} // namespace cuarch
