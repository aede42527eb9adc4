#pragma once

#include "Model/Finding.h"
#include "Model/SourceVerdict.h"
#include "Run/Request.h"
#include "Support/FileSystem.h"

#include <functional>
#include <map>

namespace cuarch {

/// A library often compiles a kernel out for a type or a GPU that its Python refuses. Python is not
/// followed to a launch, so such a test is only looked for.
class PythonGates {
public:
  /// Whether a kernel only traps, by architecture.
  using Traps = std::map<Arch, bool>;

  PythonGates(const Request &request, FileSystem &files) : request_(request), files_(files) {}

  /// For a kernel that is empty only for types that the project may refuse, or that traps on just
  /// the GPUs for which it raises.
  std::optional<Ground> doubtOn(const Finding &finding, const Traps &traps,
                                const Settings &settings);

private:
  /// A `raise` or an `assert` that rests on the GPU's major version alone.
  struct Refusal {
    /// "ops/linear.py:12".
    std::string where;
    std::function<bool(Arch)> refuses;
  };
  struct Gates {
    /// For each type's label, a Python file that names it and asks about the GPU.
    std::map<std::string, std::string> byType;
    std::vector<Refusal> refusals;
  };

  static std::vector<Refusal> refusalsIn(const std::string &name, const std::string &text);
  Gates gatesUnder(const std::string &root) const;

  const Request &request_;
  FileSystem &files_;
  std::map<std::string, Gates> gatesByRoot_;
};

} // namespace cuarch
