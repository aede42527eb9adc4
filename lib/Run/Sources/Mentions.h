#pragma once

#include "Support/FileSystem.h"

#include <llvm/ADT/ArrayRef.h>

#include <map>
#include <set>

namespace cuarch {

/// A function as a caller's text must name it. A method's name alone, such as `run`, is in too many
/// files: its class must be named too.
struct Callee {
  std::string name;
  std::string scope;

  /// It is called without its name.
  bool isOperator() const { return name.starts_with("operator") && !scope.empty(); }
  auto operator<=>(const Callee &) const = default;
};

/// What a source may do with a name, by its text alone. A file that cannot be read may do anything.
class Mentions {
public:
  explicit Mentions(FileSystem &files) : files_(files) {}

  /// `paths` are the source and what it includes. With `needsUse`, a header's declaration is no
  /// call.
  bool mayCall(llvm::ArrayRef<std::string_view> paths, const Callee &callee, bool needsUse);
  /// Whether the file may define a function of one of the names, or write to a variable.
  bool maySet(const std::string &path, const std::set<std::string> &names);

private:
  bool has(std::string_view path, const std::string &word, bool needsUse);

  FileSystem &files_;
  std::map<std::tuple<std::string_view, std::string, bool>, bool> known_;
};

} // namespace cuarch
