#pragma once

#include "Source/Cuda/Device/DevicePass.h"

namespace cuarch::cuda {

/// Something that was not understood. Where a header is missing, that is taken to be why.
Unresolved gapAt(const Preprocessed &source, clang::SourceRange range, std::string reason);

/// Sorts what went wrong in a pass into what nvcc would refuse too, and what is left unresolved.
/// `varying` holds the declarations that could differ between architectures.
void readDiagnostics(Scan &scan, const DeclarationSet &varying, DeviceReading &reading);

/// Adds what the tests of the architecture declare, and the doubts that they leave.
void readArchBranches(const Scan &scan, DeviceReading &reading);

} // namespace cuarch::cuda
