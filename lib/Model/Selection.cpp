#include "Model/Selection.h"

#include <algorithm>

namespace cuarch {

bool Selection::names(std::string_view path) const {
  // A hook may name thousands of files. The reader sorts them.
  return std::binary_search(paths.begin(), paths.end(), path);
}

bool Selection::covers(const std::string &path) const {
  if (sourcesOfSelectedBuilds.contains(path))
    return true;
  for (size_t slash = 0; (slash = path.find('/', slash)) != std::string::npos; ++slash)
    if (names(std::string_view(path).substr(0, slash)))
      return true;
  return names(path) || (names("/") && path.starts_with('/'));
}

bool Selection::covers(const PlannedTarget &planned) const {
  const Target &target = planned.target;
  return wholeBuilds.contains(planned.build.root) ||
         (target.place && covers(target.place.file->path())) ||
         std::ranges::any_of(target.sources,
                             [&](const Source &source) { return covers(source.path); });
}

} // namespace cuarch
