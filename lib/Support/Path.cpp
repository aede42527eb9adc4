#include "Support/Path.h"

#include "Support/Strings.h"

#include <llvm/ADT/SmallVector.h>

#include <algorithm>
#include <fnmatch.h>

namespace cuarch::path {
namespace {

using Components = llvm::SmallVector<std::string_view, 16>;

void addComponents(Components &parts, std::string_view path) {
  for (size_t begin = 0; begin < path.size();) {
    size_t end = std::min(path.find('/', begin), path.size());
    if (end > begin)
      parts.push_back(path.substr(begin, end - begin));
    begin = end + 1;
  }
}

Components componentsOf(std::string_view path) {
  Components parts;
  addComponents(parts, path);
  return parts;
}

std::string joinNormalised(const Components &written, bool absolute) {
  Components parts;
  size_t size = 0;
  for (std::string_view part : written) {
    size += part.size() + 1;
    if (part == ".." && !parts.empty() && parts.back() != "..")
      parts.pop_back();
    else if (part != "." && (part != ".." || !absolute))
      parts.push_back(part);
  }
  if (parts.empty())
    return absolute ? "/" : ".";
  std::string out;
  out.reserve(size);
  for (std::string_view part : parts) {
    if (absolute || !out.empty())
      out += '/';
    out += part;
  }
  return out;
}

bool matchesComponents(const Components &pattern, const Components &path) {
  // matched[n]: the pattern so far takes the first n components.
  llvm::SmallVector<char> matched(path.size() + 1);
  matched[0] = true;
  for (std::string_view part : pattern) {
    if (part == "**") {
      std::fill(std::ranges::find(matched, true), matched.end(), true);
      continue;
    }
    for (size_t n = path.size(); n > 0; --n)
      matched[n] = matched[n - 1] && matchesWildcard(part, path[n - 1]);
    matched[0] = false;
  }
  return matched.back();
}

} // namespace

std::string normalise(std::string_view path) {
  return joinNormalised(componentsOf(path), isAbsolute(path));
}

std::string resolve(std::string_view base, std::string_view path) {
  if (isAbsolute(path))
    return normalise(path);
  Components parts = componentsOf(base);
  addComponents(parts, path);
  return joinNormalised(parts, isAbsolute(base));
}

std::string relative(std::string_view base, std::string_view path) {
  Components from = componentsOf(base);
  Components to = componentsOf(path);
  auto [fromRest, toRest] = std::ranges::mismatch(from, to);
  std::vector<std::string> way(from.end() - fromRest, "..");
  way.insert(way.end(), toRest, to.end());
  return way.empty() ? "." : join(way, "/");
}

std::string parent(std::string_view path) {
  size_t slash = path.rfind('/');
  if (slash == std::string_view::npos)
    return "";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string_view filename(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string_view extension(std::string_view path) {
  std::string_view name = filename(path);
  size_t dot = name.rfind('.');
  return dot == std::string_view::npos || dot == 0 || name == ".." ? "" : name.substr(dot);
}

std::string_view stem(std::string_view path) {
  std::string_view name = filename(path);
  return name.substr(0, name.size() - extension(name).size());
}

bool isWithin(std::string_view folder, std::string_view path) {
  return path.starts_with(folder) &&
         (path.size() == folder.size() || folder == "/" || path[folder.size()] == '/');
}

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  constexpr std::string_view special = "*?[\\";
  size_t first = findAny(pattern, special);
  if (first == std::string_view::npos)
    return pattern == text;
  if (!text.starts_with(pattern.substr(0, first)))
    return false;
  // Most patterns are like "*.o" or "check_*".
  if (std::string_view rest = pattern.substr(first + 1);
      pattern[first] == '*' && findAny(rest, special) == std::string_view::npos)
    return text.substr(first).ends_with(rest);
  return fnmatch(std::string(pattern).c_str(), std::string(text).c_str(), 0) == 0;
}

bool matchesGlob(std::string_view pattern, std::string_view path) {
  return matchesComponents(componentsOf(pattern), componentsOf(path));
}

} // namespace cuarch::path
