#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuarch::fix {

struct Rewrite {
  std::string path;
  /// What the file held when it was read.
  std::string_view oldBytes;
  std::string_view newBytes;
  /// The hard links that are to stay the same file. Any other keeps the old bytes.
  std::vector<std::string> otherNames;
};

bool hasHardLinks(const std::string &path);

/// Replaces each file in one step, keeping its mode, owner and links. None is replaced until all
/// are written out and found unchanged since they were read, and where one cannot be, the others
/// are put back. Throws `Error`.
void save(const std::vector<Rewrite> &rewrites);

} // namespace cuarch::fix
