#pragma once

#include "Support/FileSystem.h"
#include "Support/Path.h"

namespace cuarch {

/// Whether a pattern looks into a folder that is missing or empty, as a submodule's or a
/// generator's is in a fresh checkout. That it matches nothing then says nothing of the build.
inline bool isInAbsentFolder(const std::string &pattern, FileSystem &files) {
  const size_t slash = pattern.rfind('/', pattern.find_first_of("*?["));
  return files.list(path::normalise(pattern.substr(0, slash))).empty();
}

/// Completes "the sources src/*.cu".
inline constexpr std::string_view absentSourcesReason =
    " lie in a folder that is missing or empty; generate or fetch them first";

} // namespace cuarch
