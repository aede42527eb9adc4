#pragma once

#include <string>
#include <string_view>
#include <vector>

/// The one way in which cuarch writes a file for the user. A file is replaced whole or not at all,
/// through any symlink, and keeps its mode and owner. A failure throws `Error`.
namespace cuarch {

/// Creates or replaces a file. A pipe or a device, which cannot be replaced, is written to.
void saveFile(const std::string &path, std::string_view bytes);

struct Rewrite {
  std::string path;
  /// What the file held when it was read.
  std::string_view oldBytes;
  std::string_view newBytes;
  /// The hard links that are to stay the same file. Any other keeps the old bytes.
  std::vector<std::string> otherNames;
};

bool hasHardLinks(const std::string &path);

/// None is replaced until all are written out and found unchanged since they were read, and where
/// one cannot be, the others are put back.
void saveRewrites(const std::vector<Rewrite> &rewrites);

} // namespace cuarch
