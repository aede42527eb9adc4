#pragma once

#include "Arch/Loading.h"
#include "Model/Reading.h"
#include "Model/Settings.h"

/// lib/Model holds the plain values that pass between the stages, in the order of the pipeline:
///
///   Settings, Selection            what the user asked for
///   Reading, Target, BuildPlan     what the build files ask of nvcc, with the Pins of scripts
///   SourceFacts, HostPaths         what the CUDA sources need, and SourceVerdict on each
///   SizeFacts, Size, Libraries     the sizes and types that reach GPU libraries
///   Rule, Finding, Matrix          what is reported, and Fingerprint for baselines
///   Images, Proof                  what a built file holds, and whether that was verified
namespace cuarch {

/// One way that a build runs: a toolkit, a parent script, some switches, with a GPU or without.
struct Configuration {
  Invocation invocation;
  ToolkitOrigin toolkitOrigin = ToolkitOrigin::Assumed;
  Span toolkitPin;
  /// The Dockerfile, script, preset file or workflow that starts it, else empty.
  std::string via;
  /// These three are those of the `ChildBuild`.
  std::string label;
  std::string noGpuBecause;
  bool isFullyEvaluated = true;
  /// The switches that cuarch turned on.
  std::vector<Switch> with;
  Reading reading;
  /// That of the `ChildBuild`.
  std::string toolkitAssumption;
  /// Those on which the build gives this reading.
  std::set<Platform> platforms;

  const Toolkit &toolkit() const { return invocation.toolkit; }
};

/// A file that is read on its own.
struct BuildRoot {
  BuildKind kind = BuildKind::CMake;
  std::string path;
  /// For `Nvcc`: the command, and its working folder.
  std::vector<std::string> arguments;
  std::string directory;

  auto operator<=>(const BuildRoot &) const = default;
};

/// Every way that one root builds, under one profile.
struct Build {
  BuildRoot root;
  std::shared_ptr<const Settings> settings;
  std::vector<Configuration> configurations;
  /// Of every reading, those that gave no configuration too.
  std::vector<Unresolved> unresolved;
  std::set<std::string> filesRead;
  /// Presets beside it name architectures, so a plain configure is not how it is meant to be built.
  bool presetsNameArchs = false;
};

/// A target with all that surrounds it.
struct PlannedTarget {
  TargetRef ref;
  const Build &build;
  const Configuration &configuration;
  const Target &target;

  const Settings &settings() const { return *build.settings; }
  const Toolkit &toolkit() const { return configuration.toolkit(); }
  /// The declared GPUs; may be empty.
  const std::vector<Gpu> &gpus() const {
    return target.gpus ? *target.gpus : settings().gpusFor(target.name);
  }
  std::optional<unsigned> driver() const { return settings().driverFor(target.name); }
  DriverSupport driverSupport() const;
  /// Where the image or architecture is requested, else the list's use, else the target.
  Place placeOf(Image image) const;
  Place placeOf(Arch virtualArch) const;
  /// The requested architectures that the toolkit lacks.
  ArchSet unsupportedArchs() const;
  /// Whether a tool refuses the list, so that nothing is compiled.
  bool isRefused() const;

  /// The other sources of the same library or program, which have lists of their own.
  std::vector<const Target *> siblings() const;
  /// Whether a script builds this target again for other GPUs alone, as a release with a package
  /// for each GPU does, and `other` is that.
  bool isSplitWith(const PlannedTarget &other) const;
  /// Whether some sibling has an image for the GPU.
  bool siblingServes(Arch capability) const;
  /// Whether it lacks a declared GPU that a sibling serves, so that the host may choose between
  /// them.
  bool leavesGpuToSiblings() const;
};

struct BuildPlan {
  std::vector<Build> builds;

  PlannedTarget at(TargetRef ref) const;
  std::vector<PlannedTarget> targets() const;
};

} // namespace cuarch
