#pragma once

#include "Binary/Coverage.h"
#include "Model/Images.h"

#include <unordered_map>

namespace cuarch {

/// The kernels in images, under their stable names. What is read of an image is remembered.
class KernelIndex {
public:
  using Names = std::vector<std::string>;

  const Names &in(const Entry &entry);
  /// Those of every image of the container, with repeats.
  Names in(const Container &container);
  /// The kernels that a GPU gets by this load.
  Names loadedBy(const Load &load);
  /// The same with their code, as it is in the images that the GPU runs.
  std::vector<BuiltKernel> builtFor(const std::vector<Load> &loads);
  /// Those that do no work there, and have a body for another architecture.
  std::vector<CompiledOutKernel> compiledOutOf(const std::vector<Load> &loads);

private:
  /// With mangled names.
  const std::vector<BuiltKernel> &codeIn(const Entry &entry);
  std::optional<Image> imageWithBody(const BuiltKernel &kernel, const Container &container);
  const std::string &stableName(const std::string &mangled);

  std::unordered_map<const Entry *, Names> kernels_;
  std::unordered_map<const Entry *, std::vector<BuiltKernel>> code_;
  std::unordered_map<std::string, std::string> stableNames_;
};

} // namespace cuarch
