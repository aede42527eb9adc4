#include "Run/Sources/Includes.h"

#include "Support/FileKinds.h"
#include "Support/Strings.h"

#include <llvm/ADT/StringRef.h>

namespace cuarch {
namespace {

std::vector<IncludeLine> scanIncludeLines(const SourceFile &file) {
  std::vector<IncludeLine> lines;
  llvm::StringRef text = file.text();
  for (size_t at = 0; (at = text.find('#', at)) != llvm::StringRef::npos; ++at) {
    llvm::StringRef before = text.take_front(at).rtrim(" \t");
    llvm::StringRef rest = text.drop_front(at + 1).ltrim(" \t");
    if ((!before.empty() && before.back() != '\n') || !rest.consume_front("include"))
      continue;
    rest = rest.ltrim(" \t");
    bool isQuoted = rest.consume_front("\"");
    if (isQuoted || rest.consume_front("<"))
      lines.push_back({rest.take_front(rest.find_first_of("\">\n")).str(), isQuoted});
  }
  return lines;
}

} // namespace

const std::vector<IncludeLine> &includeLinesOf(const SourceFile &file) {
  return file.parsed<std::vector<IncludeLine>>(scanIncludeLines);
}

std::vector<std::string> cudaSourcesIncludedBy(const Source &source, FileSystem &files) {
  const SourceFile *file = files.read(source.path);
  if (!file)
    return {};
  std::vector<std::string> included;
  for (const IncludeLine &line : includeLinesOf(*file)) {
    if (!isCudaSource(line.name))
      continue;
    std::vector<std::string> folders{path::parent(source.path)};
    appendAll(folders, source.options->includeDirs);
    auto folder = std::ranges::find_if(folders, [&](const std::string &each) {
      return files.isFile(path::resolve(each, line.name));
    });
    if (folder != folders.end())
      included.push_back(path::resolve(*folder, line.name));
  }
  return included;
}

IncludeIndex::IncludeIndex(const std::vector<std::string> &paths, FileSystem &files) {
  for (const std::string &each : paths) {
    bool isCode = isCudaSource(each) || isHeader(each) || isHostSource(each);
    if (const SourceFile *file = isCode ? files.read(each) : nullptr)
      for (const IncludeLine &line : includeLinesOf(*file))
        includers_.emplace(path::filename(line.name),
                           std::pair(each, path::resolve("/", line.name)));
  }
}

std::set<std::string> IncludeIndex::cudaSourcesIncluding(const std::string &file) const {
  std::set<std::string> found;
  for (std::vector pending{file}; !pending.empty();) {
    std::string included = std::move(pending.back());
    pending.pop_back();
    for (auto [at, end] = includers_.equal_range(std::string(path::filename(included))); at != end;
         ++at)
      if (const auto &[includer, tail] = at->second;
          included.ends_with(tail) && includer != file && found.insert(includer).second)
        pending.push_back(includer);
  }
  std::erase_if(found, [](const std::string &each) { return !isCudaSource(each); });
  return found;
}

} // namespace cuarch
