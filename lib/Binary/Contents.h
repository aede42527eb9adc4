#pragma once

#include "Binary/BinaryFile.h"
#include "Model/Images.h"

/// What is inside an image.
namespace cuarch {

struct Contents {
  /// Mangled names.
  std::vector<std::string> kernels;
  std::vector<std::string> deviceFunctions;
  /// The release that assembled a cubin.
  std::optional<Version> toolkit;

  bool holdsCode() const { return !kernels.empty() || !deviceFunctions.empty(); }
};

/// Unpacks a cubin or PTX, and reads what it defines. LTO input is opaque, and gives nothing.
Contents readContents(const Entry &entry);
/// Unpacks a cubin or PTX, and reads each kernel's code and needs. The names are mangled.
std::vector<BuiltKernel> readKernels(const Entry &entry);

bool isCubin(std::string_view bytes);
Arch archOfCubin(std::string_view cubin);
Contents contentsOfCubin(std::string_view cubin);
std::vector<BuiltKernel> kernelsOfCubin(std::string_view cubin, Image image);

/// The image and ISA that PTX declares. Throws `Error` where it declares none.
std::pair<Image, Version> headerOfPtx(std::string_view text);
Contents contentsOfPtx(std::string_view text);
std::vector<BuiltKernel> kernelsOfPtx(std::string_view text, Image image);

} // namespace cuarch
