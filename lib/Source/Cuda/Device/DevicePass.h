#pragma once

#include "Model/SourceFacts.h"
#include "Source/Cuda/Device/Interpreter.h"
#include "Source/Cuda/Device/Suspects.h"

namespace cuarch::cuda {

class Launches;

/// A suspect feature that the source uses, before it is judged for a target.
struct FeatureUse {
  Feature feature;
  /// The source defines it, and does not use it.
  bool isDefinition = false;
  Place place;
  /// The `asm` statement or call that it is part of.
  Place statement;
  std::vector<CallStep> chain;
  Place guard;
  /// Null where nvcc emits no code for it.
  std::optional<Reach> reach;
  /// Whether the text is compiled at all rests on something that is missing.
  bool isDoubtful = false;
};

/// What one set of tokens means as device code. Several architectures may share it.
struct DeviceReading {
  std::vector<FeatureUse> uses;
  /// `#error`s on the architecture.
  std::vector<Failure> failures;
  /// Errors of Clang's that are nvcc's too, if another architecture turns out not to have them.
  std::vector<Failure> suspectedFailures;
  /// A kernel's `work` is as it is here, whatever it is on other architectures.
  std::vector<KernelFacts> kernels;
  std::vector<Unresolved> unresolved;
  /// The kernels that were found to do work, by identity, or by place where the tokens show it.
  std::set<std::string> working;
  std::set<Place> workingPlaces;
  /// Those that no test takes work from here. Whether they have any was not looked into.
  std::set<Place> sparedPlaces;
  /// The names that are declared under a test of the architecture.
  std::set<std::string> guardedNames;
};

/// By the code that mattered and the suspect features, so that passes which differ elsewhere are
/// parsed once.
using KnownReadings = std::map<std::pair<uint64_t, std::set<std::string>>, DeviceReading>;

/// `launches` tells which kernels are worth asking whether they do any work. A probe spares none.
DeviceReading readDevicePass(Scan &scan, const std::vector<DeviceTarget> &targets, bool isProbe,
                             FeatureJudge &judge, Launches &launches, KnownReadings &known);

} // namespace cuarch::cuda
