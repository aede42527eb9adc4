#pragma once

#include "Model/WorkloadSize.h"

#include <algorithm>
#include <functional>
#include <map>
#include <memory>

namespace cuarch::dims {

/// Equal identities mean equal values, however little else is known of them.
using Identity = uint64_t;
/// An identity that depends only on its parts, and that no counter reaches.
Identity derive(Identity from, uint64_t part);
Identity derive(Identity from, std::string_view part);
inline bool isDerived(Identity identity) { return identity >> 63 != 0; }

/// The outcome of a condition that is not known.
struct Choice {
  Identity condition = 0;
  unsigned arm = 0;
  bool testsDevice = false;

  bool operator==(const Choice &) const = default;
};

/// Choices that all hold.
using Guard = std::vector<Choice>;
bool agree(const Guard &one, const Guard &other);
Guard conjoin(Guard one, const Guard &other);
bool testsDevice(const Guard &guard);

/// A variable or an object, and the fields or indices that lead into it. An index that is not known
/// starts with "?".
struct Location {
  Identity cell = 0;
  std::vector<std::string> path;

  bool operator==(const Location &) const = default;
};

/// Starts the name of an element that was added to a list, at an index that is not known.
inline constexpr char appendedMark = '+';

/// Where something unknown came from. What is computed from it inherits this.
struct Provenance {
  /// An entry, or its class, whose users would know it.
  const std::string *entry = nullptr;
  /// A function or variable that another file defines.
  const std::string *definition = nullptr;
  bool device = false;
  /// One more than the index of the clock reading that it holds.
  size_t reading = 0;

  void inherit(const Provenance &other);
};

class Value;
using Fields = std::map<std::string, Value>;

/// One thing that a value may be.
struct Way {
  enum class Kind { Opaque, Number, Pointer };
  Kind kind = Kind::Opaque;
  Guard guard;

  /// Of a number.
  std::shared_ptr<const Size> size;
  /// Of a number that is an enumerator, a type or a string.
  const std::string *symbol = nullptr;

  /// Of a pointer.
  Location target;

  /// Of anything else. A struct or array is opaque, with the members that are known.
  Identity identity = 0;
  /// It is the negation of the condition of that identity.
  bool negated = false;
  Provenance provenance;
  std::shared_ptr<const Fields> fields;

  bool isNumber() const { return kind == Kind::Number; }
  bool isOpaque() const { return kind == Kind::Opaque; }
  int64_t number() const { return size->value; }
  /// Stands for it in the identities of what is computed from it.
  Identity fingerprint() const;
  /// An unknown that has its provenance.
  Way derived(Identity newIdentity) const;
};

/// The ways that a variable or an expression may turn out. Cheap to copy, and never empty.
class Value {
public:
  /// Past this many, the rest are one unknown.
  static constexpr size_t maxWays = 8;

  Value(Way way);
  explicit Value(std::vector<Way> ways);
  static Value opaque(Identity identity, Provenance provenance = {});
  static Value number(Size size, const std::string *symbol = nullptr);
  static Value number(int64_t value) { return number(Size{.value = value, .written = value}); }
  static Value pointer(Location target);
  static Value record(Identity identity, Fields fields);

  const std::vector<Way> &ways() const { return *ways_; }
  auto begin() const { return ways_->begin(); }
  auto end() const { return ways_->end(); }
  /// Null where there are several.
  const Way *only() const { return ways_->size() == 1 ? &ways_->front() : nullptr; }
  std::optional<int64_t> constant() const;
  Identity fingerprint() const;
  Provenance provenance() const;
  bool isSame(const Value &other) const { return ways_ == other.ways_; }

  /// Joins what `use` makes of each way, under that way's guard.
  Value each(const std::function<Value(const Way &)> &use) const;
  /// The ways whose guards pass `test`.
  Value where(const std::function<bool(const Guard &)> &test) const;
  /// Lets `edit` change the history of each number.
  Value retraced(const std::function<void(Size &)> &edit) const;

  Value member(const std::string &name) const;
  Value withMember(const std::string &name, const Value &value) const;

  /// One of `options`, by the arms of `condition`.
  static Value oneOf(const std::vector<Value> &options, Identity condition);

private:
  std::shared_ptr<const std::vector<Way>> ways_;
};

/// `left operation right` for C's operators on integers, written at `place`.
Value applyBinary(const std::string &operation, const Value &left, const Value &right,
                  const Place &place);
Value applyUnary(const std::string &operation, const Value &operand);

} // namespace cuarch::dims
