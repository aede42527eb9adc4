#pragma once

#include "Features/Ptx.h"

#include <map>

namespace cuarch::cuda {

/// An instruction, or a row of the table of intrinsics.
struct Feature {
  /// For an intrinsic, only its name is set.
  PtxInstruction instruction;
  bool isIntrinsic = false;

  /// What a stand-in's annotation marks it as: "cuarch:" and a row, or "ptx:" and an instruction.
  static std::optional<Feature> ofAnnotation(std::string_view annotation);
  std::string name() const { return isIntrinsic ? instruction.name : instruction.shortName(); }
};

/// What a device pass compiles for.
struct DeviceTarget {
  const Toolkit *toolkit = nullptr;
  Arch arch;
};

/// Asks the tables about features, once for each.
class FeatureJudge {
public:
  const Availability &judge(const Feature &feature, DeviceTarget target);
  /// Whether any of the targets may refuse it.
  bool isSuspect(const Feature &feature, const std::vector<DeviceTarget> &targets);

private:
  std::map<std::tuple<std::string, unsigned, Version, Arch>, Availability> answers_;
};

} // namespace cuarch::cuda
