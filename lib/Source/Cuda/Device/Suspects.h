#pragma once

#include "Source/Cuda/Filter/Scan.h"
#include "Source/Cuda/Summary/Feature.h"

namespace cuarch::cuda {

/// The declarations whose tokens give a rule reason to look closer, for some targets.
struct Suspects {
  /// They hold an instruction, or declare an intrinsic, that a target may refuse.
  DeclarationSet features;
  /// They declare static shared memory.
  DeclarationSet sharedMemory;
  /// They hold a `static_assert` that may rest on the architecture, or a name that may be declared
  /// only for another.
  DeclarationSet frontEnd;
  /// Kernels whose launch bounds ask for a number of blocks.
  DeclarationSet launchBounds;
  /// The features in question. Passes with the same tokens and the same of these have the same
  /// code to follow.
  std::set<std::string> featureNames;
};

Suspects findSuspects(Scan &scan, const std::vector<DeviceTarget> &targets, FeatureJudge &judge);

} // namespace cuarch::cuda
