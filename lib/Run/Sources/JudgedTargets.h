#pragma once

#include "Run/Pipeline.h"

namespace cuarch {

/// Sources with the architectures that they are judged for. Where the build gives no usable list,
/// the target is a copy of the plan's with another one, and its request's status is not `Known`.
struct JudgedTarget {
  enum class Basis {
    List,
    /// The entries that no tool refuses.
    RestOfList,
    /// The declared GPUs' own architectures, which a tool is sure to take on such a machine.
    Native,
    /// The same, where nothing says that the sources are built so.
    DeclaredGpus,
    /// Each plain architecture of the toolkit, to learn which the sources take.
    Sweep,
  };

  Basis basis;
  PlannedTarget planned;
  /// False for sources that no build compiles: `planned.ref` then refers to nothing.
  bool isBuilt = true;
  /// They keep alive what `planned` refers to, where that is not in the plan.
  std::shared_ptr<const Target> ownTarget;
  std::shared_ptr<const Build> ownBuild;
  /// A large build around them leaves them out, so they may be dead, or for another vendor.
  bool isLeftOut = false;
  /// Those of the sources to which another reading of the build gives a list of their own.
  std::set<std::string> haveOwnLists;
  /// Where the build stops for a declared GPU, which the sources may then not be judged for.
  std::vector<Unresolved> stops;
};

/// The plan's targets, then the sources that no build compiles, with a target for each folder,
/// profile and toolkit. Those with a list come first.
std::vector<JudgedTarget> judgedTargetsOf(const Project &project, FileSystem &files);

/// Where a build refuses a declared toolkit, the targets that it has under another, with the
/// refused configuration. Their sources are the next thing that a port meets.
std::vector<PlannedTarget> targetsBehindStops(const BuildPlan &plan);

} // namespace cuarch
