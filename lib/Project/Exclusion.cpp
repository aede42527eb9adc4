#include "Project/Exclusion.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {

IgnorePatterns::IgnorePatterns(std::string folder, const std::vector<std::string> &lines)
    : folder_(std::move(folder)) {
  for (const std::string &line : lines) {
    std::string_view text = std::string_view(line).substr(0, line.find_last_not_of(" \t") + 1);
    if (text.empty() || text.starts_with('#'))
      continue;
    Pattern pattern{.negated = text.starts_with('!'), .foldersOnly = text.ends_with('/')};
    text.remove_prefix(pattern.negated);
    text.remove_suffix(pattern.foldersOnly);
    pattern.anchored = contains(text, "/");
    pattern.glob = text.starts_with("./") ? text.substr(2) : text;
    // "folder/**" takes what is inside the folder, and not the folder itself.
    if (pattern.glob.ends_with("/**"))
      pattern.glob += "/*";
    patterns_.push_back(std::move(pattern));
  }
}

std::optional<bool> IgnorePatterns::ignores(const std::string &path, bool isFolder) const {
  if (path == folder_ || !path::isWithin(folder_, path))
    return std::nullopt;
  std::string_view inside = std::string_view(path).substr(folder_.size());
  for (auto pattern = patterns_.rbegin(); pattern != patterns_.rend(); ++pattern)
    if ((isFolder || !pattern->foldersOnly) &&
        (pattern->anchored ? path::matchesGlob(pattern->glob, inside)
                           : path::matchesWildcard(pattern->glob, path::filename(path))))
      return !pattern->negated;
  return std::nullopt;
}

bool IgnorePatterns::ignoresTree(const std::string &path, bool isFolder) const {
  for (std::string at = path; at.size() > folder_.size(); at = path::parent(at))
    if (ignores(at, isFolder || at != path).value_or(false))
      return true;
  return false;
}

std::string repositoryRoot(const std::string &folder, FileSystem &files) {
  for (std::string at = folder;; at = path::parent(at)) {
    if (files.exists(path::resolve(at, ".git")))
      return at;
    if (at.size() <= 1)
      return {};
  }
}

bool isGeneratedFolder(const std::string &folder, FileSystem &files) {
  if (isOneOf(toLower(path::filename(folder)),
              {".git", "node_modules", "site-packages", "cmakefiles", "__pycache__"}))
    return true;
  bool isBuildTree = false;
  bool hasBuildFile = false;
  for (const FileSystem::Entry &entry : files.list(folder)) {
    if (isOneOf(entry.name, {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"}))
      return true;
    isBuildTree |= isOneOf(entry.name, {"CMakeCache.txt", "meson-private"});
    hasBuildFile |= entry.name == "CMakeLists.txt";
  }
  // A project that was configured in its own folder is still a project.
  return isBuildTree && !hasBuildFile;
}

bool isForeignFolder(const std::string &folder, FileSystem &files) {
  return isOneOf(toLower(path::filename(folder)),
                 {"third_party", "third-party", "thirdparty", "3rdparty", "vendor"}) ||
         isGeneratedFolder(folder, files) ||
         holds(files.list(folder), ".git", &FileSystem::Entry::name);
}

bool isExcluded(const std::string &path, bool isFolder, const Settings &settings) {
  return !settings.exclude.empty() &&
         IgnorePatterns(settings.root, settings.exclude).ignoresTree(path, isFolder);
}

bool isOwnFile(const std::string &path, const std::string &root, const Settings &settings,
               FileSystem &files) {
  if (!path::isWithin(root, path) || isExcluded(path, false, settings))
    return false;
  for (std::string at = path::parent(path); at.size() > root.size(); at = path::parent(at))
    if (isForeignFolder(at, files))
      return false;
  return true;
}

} // namespace cuarch
