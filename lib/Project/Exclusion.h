#pragma once

#include "Model/Settings.h"
#include "Support/FileSystem.h"

namespace cuarch {

/// Patterns in .gitignore's syntax, relative to one folder.
class IgnorePatterns {
public:
  IgnorePatterns(std::string folder, const std::vector<std::string> &lines);

  /// Whether the last pattern that matches ignores the path; nothing where none does.
  std::optional<bool> ignores(const std::string &path, bool isFolder) const;
  /// Whether the path, or a folder above it, is ignored.
  bool ignoresTree(const std::string &path, bool isFolder) const;

private:
  struct Pattern {
    std::string glob;
    bool negated = false;
    bool foldersOnly = false;
    bool anchored = false;
  };
  std::string folder_;
  std::vector<Pattern> patterns_;
};

/// The nearest folder at or above `folder` that holds .git; empty where there is none.
std::string repositoryRoot(const std::string &folder, FileSystem &files);

/// Whether a tool made the folder: a build tree, a virtual environment or a cache.
bool isGeneratedFolder(const std::string &folder, FileSystem &files);

/// Whether a folder holds what is not the project's own: that, a submodule or vendored code.
bool isForeignFolder(const std::string &folder, FileSystem &files);

/// Whether `exclude` names the path.
bool isExcluded(const std::string &path, bool isFolder, const Settings &settings);

/// Whether a file lies under `root` and is neither in a foreign folder nor excluded. Only such
/// files are fixed.
bool isOwnFile(const std::string &path, const std::string &root, const Settings &settings,
               FileSystem &files);

} // namespace cuarch
