#pragma once

#include <csignal>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

/// The few changes that a build makes to the disk itself. Each throws `Error` where it cannot.
namespace cuarch {

/// A private folder from which programs can be run. It is removed with the object, and Ctrl-C and
/// its kin wait for that.
class TemporaryFolder {
public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;
  ~TemporaryFolder();

  const std::string &path() const { return path_; }
  /// Whether one of those is waiting, so that long work should end.
  static bool holdsBackStop();

private:
  std::string path_;
  sigset_t earlierMask_{};
};

void makeFolder(const std::string &path);
/// Makes its folder too.
void writeFile(const std::string &path, std::string_view bytes);
/// The file as it is now, where `FileSystem` would remember it from before the build.
std::optional<std::string> readFile(const std::string &path);
/// In nanoseconds since 1970. False where the file is not the user's to change.
bool setModified(const std::string &path, int64_t time);
std::string workingFolder();

} // namespace cuarch
