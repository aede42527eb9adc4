#pragma once

#include "Model/Target.h"
#include "Support/FileSystem.h"

/// `#include` lines as they stand in the text, whatever conditions surround them.
namespace cuarch {

struct IncludeLine {
  std::string name;
  bool isQuoted = false;
};

const std::vector<IncludeLine> &includeLinesOf(const SourceFile &file);

/// The `.cu` files that the source's own lines name.
std::vector<std::string> cudaSourcesIncludedBy(const Source &source, FileSystem &files);

/// Which files may include which, by the names in their lines.
class IncludeIndex {
public:
  /// It reads the C, C++ and CUDA files among `paths`.
  IncludeIndex(const std::vector<std::string> &paths, FileSystem &files);

  /// The `.cu` files that may include the file, directly or not.
  std::set<std::string> cudaSourcesIncluding(const std::string &file) const;

private:
  /// The included file's name, to the includer and the part of the path that its line gives.
  std::unordered_multimap<std::string, std::pair<std::string, std::string>> includers_;
};

} // namespace cuarch
