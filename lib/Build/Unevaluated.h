#pragma once

#include "Model/Reading.h"
#include "Support/FileSystem.h"

/// Build files of the kinds in rules/unevaluated.yaml, such as Meson's and Bazel's.
namespace cuarch {

struct UnevaluatedKind {
  /// "Meson".
  std::string name;
  bool writesDatabase = false;
};

/// By the file's name alone.
bool isUnevaluatedBuildFile(const std::string &path);
/// Nothing unless the file is of such a kind and speaks of CUDA.
std::optional<UnevaluatedKind> unevaluatedCudaBuild(const std::string &path, FileSystem &files);

/// The file as unresolved, and a target for each list that stands in it literally.
Reading readUnevaluated(const Invocation &invocation, FileSystem &files);

} // namespace cuarch
