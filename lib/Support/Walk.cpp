#include "Support/Walk.h"

#include "Support/Path.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>

#include <algorithm>
#include <dirent.h>
#include <memory>
#include <sys/stat.h>

namespace cuarch {
namespace {

std::optional<DiskFile> describe(const std::string &path, struct stat status) {
  const bool isSymlink = S_ISLNK(status.st_mode);
  if ((isSymlink && stat(path.c_str(), &status) != 0) || !S_ISREG(status.st_mode))
    return std::nullopt;
  return DiskFile{.path = path,
                  .identity = {status.st_dev, status.st_ino},
                  .size = static_cast<uint64_t>(status.st_size),
                  .modified = status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec,
                  .isSymlink = isSymlink};
}

std::vector<std::string> pathsIn(const std::string &folder) {
  std::vector<std::string> paths;
  const auto close = [](DIR *stream) { closedir(stream); };
  const std::unique_ptr<DIR, decltype(close)> stream(opendir(folder.c_str()), close);
  while (const dirent *entry = stream ? readdir(stream.get()) : nullptr)
    if (const std::string_view name = entry->d_name; name != "." && name != "..")
      paths.push_back(path::resolve(folder, name));
  return paths;
}

} // namespace

std::optional<DiskFile> diskFile(const std::string &path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? describe(path, status) : std::nullopt;
}

std::string realPath(const std::string &path) {
  llvm::SmallString<256> real;
  return llvm::sys::fs::real_path(path, real) ? path : real.str().str();
}

std::vector<DiskFile> filesUnder(const std::string &folder,
                                 const std::function<bool(const std::string &)> &enter) {
  std::vector<DiskFile> files;
  for (std::vector<std::string> pending = pathsIn(folder); !pending.empty();) {
    const std::string path = std::move(pending.back());
    pending.pop_back();
    struct stat status{};
    if (lstat(path.c_str(), &status) != 0)
      continue;
    if (S_ISDIR(status.st_mode) && enter(path))
      std::ranges::move(pathsIn(path), std::back_inserter(pending));
    else if (auto file = describe(path, status))
      files.push_back(std::move(*file));
  }
  std::ranges::sort(files, {}, &DiskFile::path);
  return files;
}

} // namespace cuarch
