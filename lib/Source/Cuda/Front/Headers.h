#pragma once

#include "Support/FileSystem.h"
#include "Support/Version.h"

#include <llvm/Support/VirtualFileSystem.h>

#include <set>

namespace cuarch::cuda {

/// Where the stand-in headers appear to Clang.
inline constexpr std::string_view standInFolder = "/cuarch-stand-ins";

/// The disk as Clang sees it: the project's files, and cuarch's stand-ins in a folder of their own.
class Headers : public llvm::vfs::FileSystem {
public:
  Headers(cuarch::FileSystem &files, Version toolkit) : files_(files), toolkit_(toolkit) {}

  /// The normalised path of what the system would open: a ".." goes up from where a link leads.
  static std::string pathOf(llvm::StringRef spelling);

  /// Whether a folder holds the toolkit, torch or the C library, for which the stand-ins are used.
  bool isReplacedByStandIns(const std::string &folder);
  bool hasFolder(const std::string &path) const { return files_.isDirectory(path); }
  /// Makes a folder appear to be missing.
  void hide(std::string folder) { hidden_.push_back(std::move(folder)); }

  /// The paths that were read, and those that were looked for and not found.
  const std::set<std::string> &pathsConsulted() const { return consulted_; }
  /// Whether another toolkit has the same stand-ins, of those that were looked for.
  bool wouldServe(Version toolkit) const;

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine &path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine &path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine &, std::error_code &error) override;
  std::error_code setCurrentWorkingDirectory(const llvm::Twine &) override { return {}; }
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override { return "/"; }

private:
  const std::string *contentsOf(const std::string &path);
  bool isHidden(const std::string &path) const;

  cuarch::FileSystem &files_;
  Version toolkit_;
  std::vector<std::string> hidden_;
  std::set<std::string> consulted_;
  std::map<std::string, std::optional<std::string>> standIns_;
};

} // namespace cuarch::cuda
