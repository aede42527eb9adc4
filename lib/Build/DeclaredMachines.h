#pragma once

#include "Model/BuildPlan.h"
#include "Support/FileSystem.h"

namespace cuarch {

/// A target whose script asks the build machine's GPU, or whose list is unknown, as it is built for
/// each of the declared GPUs. The list often decides macros and sources too.
class DeclaredMachines {
public:
  explicit DeclaredMachines(FileSystem &files) : files_(files) {}

  /// The target's rows, each meant for one GPU. Empty unless every such build is understood, and
  /// some of them compiles each of its sources. A GPU for which the build stops has no row, and is
  /// added to `stops`.
  std::vector<Target> rowsOf(const PlannedTarget &planned, std::vector<Unresolved> &stops);

private:
  FileSystem &files_;
  std::map<std::tuple<const Configuration *, Arch, std::string>, Reading> readings_;
};

} // namespace cuarch
