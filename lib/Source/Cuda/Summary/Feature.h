#pragma once

#include "Features/Ptx.h"

#include <map>

namespace cuarch::cuda {

/// Something in device code that a target may refuse.
struct Feature {
  enum class Kind {
    Instruction,
    /// A row of the table of intrinsics.
    Intrinsic,
    /// A function of the project's that is declared and not defined.
    Undefined,
  };

  /// Only an instruction has more than its name set.
  PtxInstruction instruction;
  Kind kind = Kind::Instruction;

  /// What a stand-in's annotation marks it as: "cuarch:" and a row.
  static std::optional<Feature> ofAnnotation(std::string_view annotation);
  static Feature clusters() { return {{.name = "__cluster_dims__"}, Kind::Intrinsic}; }
  std::string name() const {
    return kind == Kind::Instruction ? instruction.shortName() : instruction.name;
  }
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
