#pragma once

#include "Run/Sources/Nvcc.h"
#include "Support/Process.h"

namespace cuarch {

/// One question, put to nvcc in a folder of its own. nvcc hands its steps to a shell, so the source
/// and the definitions reach it through generated files, and the include folders through symlinks.
class NvccRun {
public:
  /// `nvcc` holds the program and its environment. The folder is made, and removed again.
  NvccRun(const NvccQuestion &question, Command nvcc, std::string folder);
  NvccRun(const NvccRun &) = delete;
  NvccRun &operator=(const NvccRun &) = delete;
  ~NvccRun();

  NvccAnswer answer();
  /// The files that nvcc read, and those that would hide one if they were there. Empty where it
  /// did not get through them.
  const std::set<std::string> &inputs() const { return inputs_; }

private:
  void prepare();
  Finished compile(Arch arch);
  /// The project's path for one that nvcc printed; empty for a generated file.
  std::string pathOf(const std::string &spelt) const;
  Place mapped(Place place) const;
  void collectInputs();
  std::string unknownMacroInInputs() const;
  NvccAnswer readSuccess() const;
  NvccAnswer readFailure(const std::string &output);
  bool compilesForAnother();

  const NvccQuestion &question_;
  Command nvcc_;
  std::string folder_;
  std::set<std::string> inputs_;
};

} // namespace cuarch
