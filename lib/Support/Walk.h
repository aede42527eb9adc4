#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

/// The disk as it is at this moment, for the stages that watch a build change it.
namespace cuarch {

struct DiskFile {
  /// The device and the inode.
  using Identity = std::pair<uint64_t, uint64_t>;

  std::string path;
  Identity identity;
  uint64_t size = 0;
  /// In nanoseconds since 1970.
  int64_t modified = 0;
  /// The other fields are then those of the file that it leads to.
  bool isSymlink = false;

  bool operator==(const DiskFile &) const = default;
};

/// Null where the path leads to no regular file.
std::optional<DiskFile> diskFile(const std::string &path);

/// With every symlink followed; the path itself where it leads nowhere.
std::string realPath(const std::string &path);

/// The regular files under `folder`, sorted. It enters the folders that `enter` accepts, and never
/// through a symlink.
std::vector<DiskFile> filesUnder(const std::string &folder,
                                 const std::function<bool(const std::string &)> &enter);

} // namespace cuarch
