#pragma once

#include "Support/SourceFile.h"
#include "Support/Version.h"

#include <optional>
#include <string>

namespace cuarch {

/// A prebuilt torch that a project asks for.
struct TorchPin {
  /// The newest that the requirement takes.
  Version release;
  /// The toolkit that its index, tag or label names. Unset for PyPI's.
  std::optional<Version> cuda;
  bool isFromConda = false;
  Span place;
  /// Its list of packages also brings nvcc.
  bool comesWithCompiler = false;
};

/// The Linux distribution of a container image.
struct SystemPin {
  /// "Debian 13".
  std::string name;
  /// Each is zero once a command may have changed it.
  Version glibc;
  unsigned gcc = 0;
  Span place;
};

} // namespace cuarch
