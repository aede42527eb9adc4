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

} // namespace cuarch
