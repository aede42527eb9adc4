#include "Source/Sizes/CppFiles.h"

#include "Model/Libraries.h"
#include "Source/Cuda/Host/Sizes/TextSearch.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

#include <utility>

namespace cuarch {
namespace {

constexpr int maxIncludeDepth = 3;

bool isInHiddenLibrary(std::string_view file) {
  return std::ranges::any_of(
      Libraries::builtin().words("hidden-libraries"),
      [&](const std::string &name) { return contains(file, concat("/include/", name, "/")); });
}

} // namespace

CppFiles::CppFiles(const SizeScope &scope) : scope_(scope) {
  for (const auto &[file, member] : scope.members)
    if ((member.isCuda || isCudaSource(file) || isHostSource(file) || isHeader(file)) &&
        !isInHiddenLibrary(file))
      files_.push_back(file);
  indexIncludes();
}

void CppFiles::indexIncludes() {
  std::set<std::string, std::less<>> known;
  for (const std::string &file : files_)
    known.emplace(path::filename(file));
  for (size_t i = 0; i < files_.size(); ++i) {
    std::string includer = files_[i];
    for (const std::string &spelling : host::includesOf(scope_.textOf(includer))) {
      std::string name(path::filename(spelling));
      includers_[name].insert(includer);
      if (!isHeader(name) || known.contains(name) || isInHiddenLibrary("/include/" + spelling))
        continue;
      if (std::optional<std::string> header = findHeader(spelling, includer)) {
        known.insert(name);
        owners_[*header] = &memberFor(includer);
        files_.push_back(*header);
      }
    }
  }
}

std::optional<std::string> CppFiles::findHeader(const std::string &spelling,
                                                const std::string &includer) const {
  std::vector<std::string> folders{path::parent(includer)};
  if (const SizeScope::File &member = memberFor(includer); !member.options.empty())
    appendAll(folders, member.options.front()->includeDirs);
  for (const std::string &folder : folders)
    if (std::string header = path::resolve(folder, spelling);
        (folder == folders.front() || path::isWithin(scope_.directory, header)) &&
        !isInHiddenLibrary(header) && scope_.files.isFile(header))
      return header;
  return std::nullopt;
}

const SizeScope::File &CppFiles::memberFor(const std::string &file) const {
  auto owner = owners_.find(file);
  return owner == owners_.end() ? scope_.members.at(file) : *owner->second;
}

const std::set<std::string> &CppFiles::includersOf(const std::string &file) const {
  static const std::set<std::string> none;
  auto found = includers_.find(path::filename(file));
  return found == includers_.end() ? none : found->second;
}

std::vector<std::string> CppFiles::near(const Selection &selection) const {
  std::set<std::string> found;
  for (const std::string &file : files_)
    if (selection.covers(file))
      found.insert(file);
  auto isNear = [&](const std::string &file) { return found.contains(file); };
  std::set<std::string> neighbours;
  for (int depth = 0; depth < maxIncludeDepth && found.size() < files_.size(); ++depth)
    for (const std::string &file : files_) {
      const std::set<std::string> &includers = includersOf(file);
      if (!isNear(file) && std::ranges::none_of(includers, isNear))
        continue;
      found.insert(file);
      // A header that nearly every file includes does not relate its includers.
      if (includers.size() <= maxUsers)
        neighbours.insert(includers.begin(), includers.end());
    }
  found.merge(neighbours);
  return {found.begin(), found.end()};
}

std::vector<std::string> CppFiles::sourcesFor(const std::string &file) const {
  if (!isHeader(file))
    return {file};
  std::vector<std::string> sources;
  std::set<std::string> headers{file};
  for (int depth = 0; depth < maxIncludeDepth; ++depth)
    for (const std::string &header : std::exchange(headers, {}))
      for (const std::string &includer : includersOf(header)) {
        if (isHeader(includer))
          headers.insert(includer);
        else
          appendNew(sources, includer);
      }
  return sources.empty() ? std::vector{file} : sources;
}

bool CppFiles::mention(std::string_view text) const {
  return std::ranges::any_of(files_, [&](const std::string &file) {
    return contains(scope_.textOf(file), text) ||
           std::ranges::any_of(memberFor(file).options, [&](const auto &options) {
             return contains(join(options->defines, " "), text);
           });
  });
}

CompileOptions CppFiles::guessOptions(const std::string &file) const {
  CompileOptions options;
  const std::string &top = scope_.directory;
  for (std::string folder = path::parent(file); path::isWithin(top, folder) && folder != "/";
       folder = path::parent(folder))
    for (const char *name : {".", "include", "src", "common", "Common"})
      if (std::string candidate = path::resolve(folder, name); scope_.files.isDirectory(candidate))
        options.includeDirs.push_back(candidate);
  return options;
}

} // namespace cuarch
