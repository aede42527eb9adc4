#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallVector.h>

#include <vector>

namespace cuarch::cuda {

/// A variable, a temporary, or a member or element of one.
using Cell = unsigned;

/// What the compiler could know of a value.
struct Value {
  enum class Kind {
    Constant,
    /// The address of the cell `number`.
    Address,
    /// An address somewhere inside that cell.
    Interior,
    /// It depends on a kernel's parameter, a thread's index or memory, so no compiler can fold it.
    /// It lies between `number` and `highest`.
    Runtime,
    /// cuarch cannot fold it, but nvcc might.
    Opaque,
    /// It rests on something that is missing or was not understood.
    Lost,
  };

  Kind kind = Kind::Opaque;
  int64_t number = 0;
  int64_t highest = 0;

  static Value constant(int64_t number) { return {Kind::Constant, number, number}; }
  static Value address(Cell cell) { return {Kind::Address, cell}; }
  static Value runtime() { return between(INT64_MIN, INT64_MAX); }
  static Value between(int64_t lowest, int64_t highest) {
    return {lowest == highest ? Kind::Constant : Kind::Runtime, lowest, highest};
  }
  static Value opaque() { return {Kind::Opaque}; }
  static Value lost() { return {Kind::Lost}; }
  /// The result of an operation that is not worked out.
  static Value derived(Value one, Value other = constant(0));

  bool is(Kind other) const { return kind == other; }
  bool hasRange() const { return is(Kind::Constant) || is(Kind::Runtime); }
  bool isLocal() const { return is(Kind::Address) || is(Kind::Interior); }
  bool operator==(const Value &) const = default;
};

/// What the cells hold at one point of a program. A cell that is not listed has its parent's value.
using Contents = llvm::DenseMap<Cell, Value>;

/// The cells of a thread's private memory. Everything else is `Runtime`. A cell *escapes* when its
/// address goes where it is not followed. Any write may then change it, so it holds no constant.
class Store {
public:
  Cell cellOf(const void *variable) { return partOf(0, reinterpret_cast<uintptr_t>(variable)); }
  /// The address of a member, or of the element `index`.
  Value member(Value object, const void *field);
  Value element(Value array, Value index);

  /// Anywhere in the array that the address lies in, if it does.
  Value withinArray(Value address) const;
  /// Where arithmetic on a pointer may lead: also to the fields beside its own.
  Value around(Value address) const;

  Value read(const Contents &contents, Value address);
  void write(Contents &contents, Value address, Value value);
  /// Copies an object with all its parts.
  void copy(Contents &contents, Value to, Value from);
  /// What an operation on the whole of the object could give.
  Value summary(const Contents &contents, Value address) const;
  /// Ends a variable's life.
  void release(Contents &contents, Cell cell);

  void escape(const Contents &contents, Value address);
  /// Lets what the object points to escape.
  void escapeHeld(const Contents &contents, Value object);

  /// Joins two paths. Where they differ, a cell gets what is derived from `chooser`, the value of
  /// the condition that chose between them.
  void merge(Contents &into, const Contents &other, Value chooser);
  Value merge(const Contents &contents, Value one, Value other, Value chooser);
  /// Whether a variable that is older than a loop, as `start` shows, was constant before a turn and
  /// is not after it.
  bool losesMore(const Contents &start, const Contents &before, const Contents &after) const;

private:
  struct Node {
    Cell parent = 0;
    uintptr_t key = 0;
    bool hasEscaped = false;
    llvm::SmallVector<Cell, 2> parts;
  };

  Cell partOf(Cell parent, uintptr_t key);
  /// Null for a variable that was not declared on this path.
  const Value *find(const Contents &contents, Cell cell) const;
  void forget(Contents &contents, Cell cell) const;
  void markEscaped(Cell cell);

  std::vector<Node> nodes_{1};
  llvm::DenseMap<std::pair<Cell, uintptr_t>, Cell> index_;
};

} // namespace cuarch::cuda
