#pragma once

#include "Support/Text.h"

#include <bitset>
#include <unordered_map>

namespace cuarch::cmake {

/// What a variable or property holds.
struct Value {
  Text text;
  /// The command or argument that last changed it.
  Span setAt;
  /// Set where only some arms of an undecided condition gave it a value.
  DoubtRef mayBeUnset;
  /// It is a `-D` or environment setting that the project has not changed.
  bool fromCaller = false;
  /// It is a cache entry from the command line that no script has declared yet.
  bool lacksType = false;
  /// With `mayBeUnset`, what it holds in the arms that gave it a value.
  std::shared_ptr<const Text> whereSet;

  const Text &textWhereSet() const { return mayBeUnset && whereSet ? *whereSet : text; }
};
/// Null means unset.
using ValueRef = std::shared_ptr<Value>;

inline ValueRef makeValue(Text text, Span setAt = {}) {
  return std::make_shared<Value>(Value{std::move(text), setAt});
}

/// A name with its hash, to be looked for in several tables.
struct HashedName {
  explicit HashedName(std::string_view name)
      : name(name), hash(std::hash<std::string_view>()(name)) {}
  bool operator==(const std::string &other) const { return name == other; }

  std::string_view name;
  size_t hash;
};
struct NameHash {
  using is_transparent = void;
  size_t operator()(std::string_view name) const { return HashedName(name).hash; }
  size_t operator()(const HashedName &name) const { return name.hash; }
};
template <class T> using NameMap = std::unordered_map<std::string, T, NameHash, std::equal_to<>>;

/// Named values: a variable scope, the cache, or something's properties. `TableStore` changes them.
class Table {
public:
  struct Slot {
    ValueRef value;
    Table *table = nullptr;
    std::string_view name;
  };

  Table() = default;
  Table(const Table &) = delete;
  Table &operator=(const Table &) = delete;

  /// Looks here and in the parents, but not in the fallback.
  ValueRef find(std::string_view name) const;
  /// Empty where unset.
  Text text(std::string_view name) const;
  /// The sorted names that have a value here or in a parent.
  std::vector<std::string> namesStartingWith(std::string_view prefix) const;
  /// This table's own slot, which starts with the parent's value.
  Slot &slot(std::string_view name);
  /// Parts from its parents, keeping what it sees of the names that start with `prefix`.
  void detach(std::string_view prefix);

  Table *parent = nullptr;
  /// Where readers look for a name that is unset: the cache, for variables.
  Table *fallback = nullptr;
  /// For the table of a target or directory, the slot that has a value where that exists.
  Slot *presence = nullptr;
  /// Its scope has ended.
  bool retired = false;

private:
  Slot &addSlot(std::string_view name, ValueRef value);

  NameMap<Slot> slots_;
  /// A bit for the hash of each name, so that a search passes quickly through the many scopes that
  /// lack it.
  std::bitset<256> mayHave_;
};

/// Changes tables, and while any condition is undecided keeps a journal of the changes, so that
/// each arm can start from the same state and their ends can be merged.
class TableStore {
public:
  using Mark = size_t;
  /// The slots that have changed since some mark.
  using State = std::unordered_map<Table::Slot *, ValueRef>;

  void set(Table &table, std::string_view name, ValueRef value);
  /// Adds `text`, after `separator` unless the value is empty.
  void append(Table &table, std::string_view name, const Text &text, std::string_view separator,
              Span place);
  /// Destroys the table once the journal has no use for it.
  void retire(std::unique_ptr<Table> table);

  /// The journal is kept while there are more holds than releases.
  void hold() { ++holds_; }
  void release();
  bool isJournalling() const { return holds_ > 0; }

  Mark mark() const { return journal_.size(); }
  State changesSince(Mark mark) const;
  void rollBack(Mark mark);
  void restore(Mark mark, const State &state);
  /// Makes each slot hold what it does now or what it does in `other`, which `why` left open.
  void merge(Mark mark, const State &other, const DoubtRef &why);

private:
  struct Change {
    Table::Slot *slot;
    ValueRef before;
  };

  void write(Table::Slot &slot, ValueRef value);

  std::vector<Change> journal_;
  std::vector<std::unique_ptr<Table>> retired_;
  unsigned holds_ = 0;
};

} // namespace cuarch::cmake
