#include "Fix/Search/BuildFiles.h"

#include "Fix/Write/CMakeCommands.h"
#include "Fix/Write/ListSyntax.h"
#include "Fix/Write/MakeLines.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <optional>

namespace cuarch::fix {
namespace {

std::vector<std::string> pathsIncludedBy(const SourceFile &file, FileSystem &files) {
  std::vector<std::string> paths;
  for (const cmake::Command *command : commandsOf(file))
    if (isOneOf(command->name, {"add_subdirectory", "include"}))
      if (std::string named = pathNamedBy(*command, files); !named.empty())
        paths.push_back(command->name == "include" ? named : named + "/CMakeLists.txt");
  if (languageOf(file) == Language::Make)
    for (const MakeLine &line : makeLinesOf(file))
      if (auto [keyword, names] = make::splitKeyword(line.text);
          line.kind == MakeLine::Kind::Directive && keyword.ends_with("include"))
        for (const std::string &name : splitWords(names.str()))
          paths.push_back(path::resolve(path::parent(file.path()), name));
  return paths;
}

/// The name of a file that ends at `end`, with one `*` for each wildcard or computed part.
std::string patternEndingAt(std::string_view line, size_t end) {
  std::string pattern;
  while (end > 0) {
    char c = line[--end];
    if (isAnyOf(c, ")}")) {
      for (int depth = 1; depth > 0 && end > 0;) {
        c = line[--end];
        depth += isAnyOf(c, ")}") ? 1 : isAnyOf(c, "({") ? -1 : 0;
      }
      c = '*';
    } else if (isAnyOf(c, "$%")) {
      c = '*';
    } else if (!isIdentifierChar(c) && !isAnyOf(c, "*./-+") &&
               static_cast<unsigned char>(c) < 128) {
      break;
    }
    if (c != '*' || !pattern.starts_with('*'))
      pattern.insert(0, 1, c);
  }
  return pattern == ".cu" ? "*.cu" : pattern;
}

/// The patterns of the `.cu` files that a script names outside its comments.
std::set<std::string> sourcePatternsIn(const SourceFile &script) {
  std::set<std::string> patterns;
  for (const std::string &line : split(script.text(), '\n'))
    for (size_t at = 0; !trim(line).starts_with('#') && (at = line.find(".cu", at)) != Text::npos;)
      if (at += 3; !isIdentifierChar(line[at]) && line[at] != '.')
        patterns.insert(patternEndingAt(line, at));
  return patterns;
}

} // namespace

std::string pathNamedBy(const cmake::Command &command, FileSystem &files) {
  std::string_view name = argumentText(command, 0);
  const std::string own = path::parent(command.span.file->path());
  const std::string_view top = name.substr(0, name.find('/'));
  if (!isOneOf(top, {"${CMAKE_CURRENT_SOURCE_DIR}", "${CMAKE_CURRENT_LIST_DIR}",
                     "${PROJECT_SOURCE_DIR}", "${CMAKE_SOURCE_DIR}"}))
    return contains(name, "$") ? "" : path::resolve(own, name);
  name.remove_prefix(std::min(top.size() + 1, name.size()));
  if (contains(name, "$"))
    return {};
  // The project's folder is the nearest one above that has the path.
  for (std::string folder = own; folder != "/" && !contains(top, "CURRENT");
       folder = path::parent(folder))
    if (files.exists(path::resolve(folder, name)))
      return path::resolve(folder, name);
  return path::resolve(own, name);
}

std::vector<const SourceFile *> withFilesOfOtherBranches(const std::set<std::string> &paths,
                                                         FileSystem &files) {
  std::set<std::string> seen = paths;
  std::vector<std::string> pending(paths.begin(), paths.end());
  std::vector<const SourceFile *> scripts;
  for (size_t next = 0; next < pending.size(); ++next)
    if (const SourceFile *file = files.read(pending[next])) {
      scripts.push_back(file);
      for (std::string &included : pathsIncludedBy(*file, files))
        if (seen.insert(included).second)
          pending.push_back(std::move(included));
    }
  return scripts;
}

std::vector<NamedSource> cudaSourcesNamedBy(const Configuration &configuration, FileSystem &files) {
  const std::string top = path::parent(configuration.invocation.path);
  std::optional<std::vector<std::string>> all;
  std::vector<NamedSource> named;
  for (const SourceFile *script :
       withFilesOfOtherBranches(configuration.reading.filesRead, files)) {
    const Language language = languageOf(*script);
    if (language != Language::CMake && language != Language::Make && language != Language::Python)
      continue;
    const bool recurses = contains(script->text(), "GLOB_RECURSE") ||
                          contains(script->text(), "rglob") || contains(script->text(), "**/");
    for (std::string pattern : sourcePatternsIn(*script)) {
      // A computed folder is most often the script's own, or the project's.
      while (pattern.starts_with("*/"))
        pattern.erase(0, 2);
      const std::string_view name = path::filename(pattern);
      const std::string glob =
          recurses && contains(name, "*")
              ? concat(pattern.substr(0, pattern.size() - name.size()), "**/", name)
              : pattern;
      std::vector<std::string> paths =
          files.glob(path::resolve(path::parent(script->path()), glob));
      if (paths.empty())
        paths = files.glob(path::resolve(top, glob));
      // The folder is joined to it elsewhere.
      if (paths.empty() && pattern != "*.cu") {
        if (!all)
          all = files.glob(top + "/**/*.cu");
        const std::string ending = concat("*/", trim(pattern, "./"));
        for (const std::string &each : *all)
          if (path::matchesWildcard(ending, each))
            paths.push_back(each);
      }
      for (std::string &each : paths)
        named.push_back({std::move(each), script});
    }
  }
  return named;
}

} // namespace cuarch::fix
