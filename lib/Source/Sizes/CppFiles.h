#pragma once

#include "Source/Sizes/SizeScope.h"

namespace cuarch {

/// A scope's C++ files, and which includes which, going by the names in their text.
class CppFiles {
public:
  /// A name or a header that more files use is too common to follow into all of them.
  static constexpr size_t maxUsers = 16;

  explicit CppFiles(const SizeScope &scope);

  const std::vector<std::string> &all() const { return files_; }
  /// For a header that is no member of the scope, the source that led to it.
  const SizeScope::File &memberFor(const std::string &file) const;
  const std::set<std::string> &includersOf(const std::string &file) const;
  /// The selected files, the headers that they include, and the files that include either.
  std::vector<std::string> near(const Selection &selection) const;
  /// The sources through which a file is read, nearest first. A header that none includes is read
  /// on its own.
  std::vector<std::string> sourcesFor(const std::string &file) const;
  /// Whether any of them, or a definition that it is compiled with, holds the text.
  bool mention(std::string_view text) const;
  /// With no build to say, headers are looked for where projects usually keep them.
  CompileOptions guessOptions(const std::string &file) const;

private:
  /// Also adds the headers that the files use, which a run on named files has not discovered.
  void indexIncludes();
  /// Only the project's own headers.
  std::optional<std::string> findHeader(const std::string &spelling,
                                        const std::string &includer) const;

  const SizeScope &scope_;
  std::vector<std::string> files_;
  std::map<std::string, const SizeScope::File *> owners_;
  /// By the name of the included file.
  std::map<std::string, std::set<std::string>, std::less<>> includers_;
};

} // namespace cuarch
