#pragma once

#include "Model/SizeFacts.h"
#include "Script/Python/Interpreter.h"

namespace cuarch {

/// What a model asks of its numbers. Each value knows the arithmetic that made it.
struct Constraint {
  enum class Kind {
    Equal,
    /// `right` must divide `left`.
    Divides,
    /// The program takes `left // right`, and most likely means it to be exact.
    Quotient,
    /// `left` is a size of a library call.
    Sized,
    /// `left` is the width that a module which multiplies nothing takes, or gives.
    Expected,
    Produced,
    /// `left` is given to a class that is not in sight.
    Unseen,
    /// `left` is shared among heads whose number is not known.
    Shared,
  };
  Kind kind = Kind::Equal;
  python::Value left;
  python::Value right;
  /// The statement or call that asks it.
  Span place;
  /// Of a size: what it means to the call, and the number that is blamed for it.
  Role role = Role::M;
  Place blamed;

  bool holdsFor(int64_t one, int64_t other) const {
    return kind == Kind::Equal ? one == other : other != 0 && one % other == 0;
  }
  bool holds() const { return holdsFor(left.asInteger(), right.asInteger()); }
};

/// Adds one to the run's constraints, where it keeps them and both numbers are known.
void require(python::Interpreter &py, Constraint::Kind kind, const python::Value &left,
             const python::Value &right);
/// Adds the divisions and the checks of the statement that is about to run.
void requireOf(python::Interpreter &py, const python::Node &statement);

} // namespace cuarch
