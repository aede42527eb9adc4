#pragma once

#include "Source/Cuda/Device/DevicePass.h"
#include "Source/Cuda/Device/Verdict.h"
#include "Source/Cuda/Passes.h"

namespace cuarch::cuda {

/// The device readings of a job. An empty kernel or an error of Clang's is a target's fault only if
/// another target differs, so more are read where the wanted ones do not tell.
class Readings {
public:
  Readings(Passes &passes, ResultStore &store, bool wantsKernels)
      : passes_(passes), known_(store, wantsKernels) {}

  /// Reads a scan for the wanted passes that give its tokens, and for the probes that do.
  void read(Scan &scan, const std::vector<Pass *> &wanted);
  /// Whether some empty kernel was not seen at work in a pass that was read.
  bool asksAboutKernels();
  /// For a wanted pass. An empty kernel that none of its GPUs gets to needs no probe.
  void excuseUnlaunched(const Pass &pass, const HostPaths &paths);
  /// Reads other architectures and toolkits until each question is answered, or none is left.
  void probe();
  /// For a wanted pass, after `probe`.
  void judge(const Pass &pass, DeviceFacts &facts);
  /// Whether the source compiles for an architecture that was not asked for, as far as is known.
  /// With `mayRead` false, one that was not read yet does not.
  bool compiles(size_t compilation, Arch arch, bool mayRead);

  /// For a wanted pass.
  const std::vector<EmptyKernel> &emptyKernelsOf(const Pass &pass) const {
    return readingOf_.at(&pass)->emptyKernels;
  }

  FeatureJudge &featureJudge() { return judge_; }

private:
  /// Only between readings with the same options is a difference the target's doing.
  struct Group {
    std::vector<const Pass *> wanted;
    std::vector<Peer> peers;
    bool wereAllRead = true;
  };

  void record(Scan &scan, std::vector<Pass *> passes, const std::set<std::string> *onlyKernels);
  Questions questionsOf(const Group &group);
  void answer(Group &group, const std::vector<Pass *> &probes, bool Questions::*asks);
  Peer peerOf(const Pass &pass) const {
    return {readingOf_.at(&pass), {&pass.toolkit, *pass.arch}};
  }

  Passes &passes_;
  FeatureJudge judge_;
  KnownReadings known_;
  std::deque<DeviceReading> readings_;
  std::map<const Pass *, const DeviceReading *> readingOf_;
  std::map<const Pass *, std::set<std::string>> unlaunched_;
  std::map<CompileOptions, Group> groups_;
  std::map<std::tuple<CompileOptions, Version, Arch>, bool> compiles_;
};

} // namespace cuarch::cuda
