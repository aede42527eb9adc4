#pragma once

#include "Model/BuildPlan.h"
#include "Support/FileSystem.h"

namespace cuarch::fix {

bool hasSameInputs(const Target &one, const Target &other);
/// Whether the device link of `linker`, which is for its own list, may take the objects of `part`.
bool mayDeviceLink(const Target &linker, const Target &part);

/// A configuration, read again under its switches.
class SwitchedBuild {
public:
  SwitchedBuild(const Configuration &plain, const std::vector<Switch> &switches, FileSystem &files);

  /// A target with only those sources that a switch brings in, or gives other flags.
  struct SwitchedTarget {
    std::string setting;
    Target target;
  };
  const std::vector<SwitchedTarget> &targets() const { return targets_; }
  size_t readingCount() const { return runs_.size(); }

  /// What an edit does under one setting of the switches.
  struct Effect {
    std::string setting;
    /// The list of the target that it concerns, before the edit. Null where any list may cause it.
    const ArchRequest *was = nullptr;
    /// That target after the edit. Where there is no harm, with only the sources to judge.
    Target now;
    std::string harm;
  };
  /// Reads the `edited` configuration under the same settings, and compares.
  std::vector<Effect> effectsOf(const Configuration &edited, FileSystem &patched) const;

private:
  struct Run {
    std::string words;
    std::vector<Switch> settings;
    Reading reading;
  };

  std::vector<Run> runs_;
  std::vector<SwitchedTarget> targets_;
};

} // namespace cuarch::fix
