#pragma once

#include "Source/Cuda/Device/Reading.h"

namespace cuarch::cuda {

/// A reading of the same source with the same options, and a target that it holds for.
struct Peer {
  const DeviceReading *reading = nullptr;
  DeviceTarget target;
};

/// What other architectures or toolkits must be read for, before a reading can be judged.
struct Questions {
  /// The identities of empty kernels that no peer shows at work.
  std::set<std::string> kernels;
  /// A suspected failure, which only a complete reading can answer.
  bool hasFailure = false;
  bool asksArchs = false;
  bool asksToolkits = false;

  bool empty() const { return kernels.empty() && !hasFailure; }
};

/// Nothing is asked about the `unlaunched` kernels.
void addQuestions(const Peer &own, const std::vector<Peer> &peers,
                  const std::set<std::string> &unlaunched, Questions &questions);

/// Adds to `facts` what a reading means for its target. `wereAllRead` says that the peers hold
/// every reading that could differ.
void judgeReading(const Peer &own, const std::vector<Peer> &peers, bool wereAllRead,
                  FeatureJudge &judge, DeviceFacts &facts);

/// The host pass sees every intrinsic of the toolkit, so what it defines again fails on any target.
void judgeHostRedefinitions(const std::vector<FeatureUse> &definitions, DeviceTarget target,
                            FeatureJudge &judge, DeviceFacts &facts);

} // namespace cuarch::cuda
