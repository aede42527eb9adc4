#pragma once

#include "Verify/Outputs.h"
#include "Verify/Prediction.h"

/// What the recorded nvcc commands say that the build files did not.
namespace cuarch {

/// A command that compiled CUDA, with the times of the files that it left.
struct RememberedCall {
  NvccCall call;
  std::vector<int64_t> modified;
};

inline auto serialFields(RememberedCall &each) { return std::tie(each.call, each.modified); }

/// The commands of this run and earlier ones whose files are still as they left them, oldest first.
/// A build that is up to date runs none, and is judged as the run that compiled it was.
using CallHistory = std::vector<RememberedCall>;

void updateHistory(CallHistory &history, const std::vector<NvccCall> &calls);

/// The commands, of this run or remembered, whose code is in the outputs. A note names the files
/// that an earlier run compiled, and that are no outputs now.
std::vector<NvccCall> callsBehind(const Outputs &outputs, const BuildRun &run,
                                  const CallHistory &history, Proof &proof);

/// The predicted build, with the commands' flags wherever its own were in doubt, and with targets
/// for the commands that it lacks. Its own targets keep their `TargetRef`s. An optional source
/// is certain where a command or the outputs show that it was built.
Build withRecordedFlags(const Prediction &prediction, const std::vector<NvccCall> &calls,
                        const Outputs &outputs, bool retarget, FileSystem &files);

} // namespace cuarch
