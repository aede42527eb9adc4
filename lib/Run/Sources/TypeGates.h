#pragma once

#include "Model/Finding.h"
#include "Model/SourceVerdict.h"
#include "Run/Request.h"
#include "Support/FileSystem.h"

#include <map>

namespace cuarch {

/// A library often compiles a kernel out for a type that the GPU has no arithmetic for, and refuses
/// that type in its Python. Python is not followed to a launch, so such a test is only looked for.
class TypeGates {
public:
  TypeGates(const Request &request, FileSystem &files) : request_(request), files_(files) {}

  /// For a kernel that is empty only for such types, where the project may refuse each of them.
  std::optional<Ground> doubtOn(const Finding &finding, const Settings &settings);

private:
  /// For each type's label, a Python file that names it and asks about the GPU.
  using Gates = std::map<std::string, std::string>;

  Gates gatesUnder(const std::string &root) const;

  const Request &request_;
  FileSystem &files_;
  std::map<std::string, Gates> gatesByRoot_;
};

} // namespace cuarch
