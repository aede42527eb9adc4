#pragma once

#include "Model/Images.h"
#include "Support/Place.h"

namespace cuarch {

/// What a build made, and whether that was shown to run.
struct Proof {
  /// A reason why it is not verified.
  struct Problem {
    enum class Kind {
      WouldNotCompile,
      BuildFailed,
      NoDeviceCode,
      NotCompiled,
      NotAsPlanned,
      GpuNotServed,
      BadPtx,
      LoadFailed,
      NotRead,
      WrongToolkit,
      LaunchFails,
      FindingStands,
    };
    Kind kind = Kind::BuildFailed;
    /// The output at fault, if there is one.
    std::string path;
    std::string message;
    /// The line at fault, where that is not in an output.
    Place place;
    /// Where the images that were expected are requested.
    Place planned;
    /// The real tool's words for it.
    std::string symptom;
    /// The line of a tool's output that says why it failed.
    std::string cause;
    std::string advice;
  };

  /// One of the tests that make the proof.
  struct Step {
    enum class Result { Passed, Failed, NotRun };
    std::string name;
    Result result = Result::NotRun;
    std::string detail;
  };

  struct Output {
    FileImages images;
    /// The build system's name for it, if it has one.
    std::string target;
    std::string sha256;
  };

  /// An nvcc command that the build ran, as nvcc got it.
  struct Compilation {
    std::string directory;
    std::vector<std::string> arguments;
    /// NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS, where set.
    std::map<std::string, std::string> environment;
  };

  std::vector<Problem> problems;
  std::vector<Step> steps;
  std::vector<Output> outputs;
  /// Each GPU's worst verdict among the outputs.
  std::vector<GpuOutcome> gpus;
  bool gpusDeclared = false;
  /// What the user should know, and that fails nothing.
  std::vector<std::string> notes;

  /// The record of a build, which a proof of files alone lacks.
  std::string compiler;
  std::optional<Version> toolkit;
  std::vector<std::string> commands;
  std::vector<Compilation> compilations;
  /// Retargeted files that a plain build would take for its own.
  std::vector<std::string> leftovers;

  bool verified() const { return problems.empty(); }

  /// Records a step that ran, with the problems that it found.
  void addStep(std::string name, std::string detail, const std::vector<Problem> &found) {
    steps.push_back({std::move(name), found.empty() ? Step::Result::Passed : Step::Result::Failed,
                     std::move(detail)});
    problems.insert(problems.end(), found.begin(), found.end());
  }
  void skipStep(std::string name, std::string why) {
    steps.push_back({std::move(name), Step::Result::NotRun, std::move(why)});
  }
};

} // namespace cuarch
