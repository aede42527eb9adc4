#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuarch {

/// A scalar, list or map of one of the YAML files in rules/. Every run reads some of these, so they
/// go through LLVM's parser, which is several times quicker than yaml-cpp.
class RulesTable {
public:
  /// The whole of rules/<name>. Throws `Error` where it is not valid.
  static RulesTable read(std::string_view name);

  /// False for an entry that is not there, which otherwise reads as empty.
  explicit operator bool() const { return exists_; }
  const RulesTable &operator[](std::string_view key) const;
  const RulesTable &at(size_t index) const { return entries_.at(index); }
  /// The items of a list or the entries of a map, as they are written.
  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  /// Its key, where it is an entry of a map.
  const std::string &key() const { return key_; }
  const std::string &text() const { return text_; }
  std::string textOr(const std::string &absent) const { return exists_ ? text_ : absent; }
  /// Of a list's items.
  std::vector<std::string> texts() const;
  unsigned number(unsigned absent = 0) const;
  bool isTrue() const { return text_ == "true"; }

private:
  struct Reader;

  bool exists_ = false;
  std::string key_;
  std::string text_;
  std::vector<RulesTable> entries_;
};

} // namespace cuarch
