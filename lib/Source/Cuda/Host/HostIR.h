#pragma once

#include "Support/Serial.h"

#include <algorithm>
#include <optional>
#include <set>
#include <vector>

namespace clang {
class ValueDecl;
} // namespace clang

/// Host code, lowered once for two analyses.
///
///   Clang's tree ─► Lowering/ ─► HostIR ─┬► Reach/   the GPUs that get to each launch
///                                        └► Sizes/   the sizes and types of each library call
///
/// HostIR is a tree of `Node`s with C++'s sugar removed: references are pointers, containers are
/// arrays, and a lambda stands where it is used. `Reach` lowers a function when it first walks it,
/// in the worker that read the source. `Sizes` follows values across files, so it gives the nodes
/// keys, caches whole units, and links them later with no Clang.
namespace cuarch::host {

/// A `Place` whose path is an index into `HostIR::files`. Line 0 is nowhere in the project.
struct CompactPlace {
  unsigned file = 0;
  unsigned line = 0;
  unsigned column = 0;
  unsigned endLine = 0;
  unsigned endColumn = 0;
};

/// The comment on each lists its children. A reference is lowered to a pointer.
enum class Op {
  Unknown,     ///< operand..., evaluated for their effects
  Integer,     ///< `value`
  Symbol,      ///< An enumerator, a type or a string: `name`, `value`
  Checked,     ///< expression; Clang found it to be `value`
  Named,       ///< expression, which the macro or template parameter `name` stands for
  Capability,  ///< `name` is "major" or "minor"
  Address,     ///< Of the function `key`; `name` selects the calls that may reach it
  Local,       ///< `value` is its slot, `name`
  Global,      ///< `key`, `name`
  Field,       ///< object; `key`, `name`
  Index,       ///< pointer, index
  Deref,       ///< pointer
  AddressOf,   ///< object, or a value that needs a temporary
  New,         ///< value
  Unary,       ///< operand; `name` is the operator
  Binary,      ///< left, right; `name` is the operator
  Conditional, ///< condition, value, otherwise
  Assign,      ///< target, value
  Record,      ///< Member...
  Member,      ///< value; `name` is a field, an index or a role, `key`
  Append,      ///< list, value
  Call,        ///< argument..., the object's address first; `key`, `name`
  Dispatch,    ///< Call, the function that it really calls; `name` is a selector
  Construct,   ///< argument...; `key` is the constructor
  LibraryCall, ///< Member...; `name` is the pattern
  Lambda,      ///< statement..., its parameters' declarations first
  Launch,      ///< Call or Dispatch, the block's size, the dynamic shared bytes, the grid's size

  Block, ///< statement...
  Label,
  Static,  ///< A local variable with static storage is initialised here
  Declare, ///< initial value; `value` is the slot, `name`
  If,      ///< condition, then, otherwise
  Loop,    ///< condition, body, step
  Element, ///< list; any one of its elements
  Switch,  ///< subject, statement...
  Case,    ///< value?, the end of a range?
  Break,
  Continue,
  Return, ///< value?
  Goto,
  /// The path goes no further: exit, throw. With `Broken`, that is only assumed from a name.
  Stop,
};

struct Node {
  enum Flag : unsigned {
    /// An integer that is one token, or a string.
    Literal = 1,
    /// An argument through which the callee cannot write.
    ReadOnly = 2,
    /// It names a function or member that the project does not declare.
    Foreign = 4,
    /// A call that Clang could not resolve, which might take any argument by reference.
    Broken = 8,
    /// The call of a kernel.
    OfKernel = 16,
    /// Its name suggests that it tells of the device.
    DeviceLike = 32,
    /// A variable, member or call that Clang found to be `value`.
    Folded = 64,
    /// A call that a macro expands to, or is given.
    InMacro = 128,
    /// A lambda that is called here, and not passed on.
    Invoked = 256,
    /// A lambda that another function wrote and passed on as a `Lambda`. Its captures are that
    /// function's locals.
    Detached = 512,
    /// A call of a standard container's method, which keeps the functions that it is given.
    OfContainer = 1024,
  };

  Op op = Op::Unknown;
  CompactPlace place;
  std::vector<Node> children;
  std::string name;
  std::string key;
  int64_t value = 0;
  unsigned flags = 0;
  /// The function, variable or field that it names. It is not serialised: `key` outlives it.
  const clang::ValueDecl *declaration = nullptr;

  const Node &operator[](size_t index) const { return children[index]; }
  /// The `Call` of a `Dispatch`, else itself.
  const Node &call() const { return op == Op::Dispatch ? children.front() : *this; }
  bool has(Flag flag) const { return (flags & flag) != 0; }
};

/// Calls `visit` on the node and all below it.
template <class Visit> void walk(const Node &node, const Visit &visit) {
  visit(node);
  for (const Node &child : node.children)
    walk(child, visit);
}

/// A `Binary` operator on integers. Null where the result overflows or is undefined.
std::optional<int64_t> calculate(std::string_view operation, int64_t left, int64_t right);

template <class Test> bool anyNode(const Node &node, const Test &test) {
  return test(node) || std::ranges::any_of(node.children,
                                           [&](const Node &child) { return anyNode(child, test); });
}

struct Function {
  /// The same in every file.
  std::string key;
  std::string name;
  CompactPlace place;
  /// They take the first slots, after `this` where there is one.
  std::vector<std::string> parameters;
  Node body;
  bool isShared = false;
  /// It is no member, so a call can find it by its name alone.
  bool isFree = false;
  /// It is part of one of cuarch's own models of a library.
  bool isModel = false;
  /// It returns nothing, or a floating-point number.
  bool givesNoSize = false;
  /// It does the work another way where a library refuses.
  bool fallsBack = false;
  /// The class that it is a member of, if any.
  std::string owner;
};

struct Global {
  std::string key;
  Node initial;
  bool isShared = false;
  bool isConstant = false;
};

struct HostIR {
  std::string path;
  std::vector<std::string> files;
  std::vector<Function> functions;
  std::vector<Global> globals;
  /// The default initialisers of the fields that are used, as `Member` nodes.
  std::vector<Node> fieldDefaults;
  /// The functions whose callers are all among `functions`, by name.
  std::set<std::string> traced;
  /// Where a limit was met, it completes "sizes were followed only ...".
  std::string omission;
  /// The tokens that were parsed, from which the cost of the project's other files is estimated.
  size_t tokens = 0;

  Place expand(const CompactPlace &place) const {
    if (place.line == 0)
      return {};
    return {files[place.file], place.line, place.column, place.endLine, place.endColumn};
  }
};

/// The key of a call whose callee's declaration is lost.
inline std::string keyByName(const std::string &name) { return "?" + name; }
/// The key of the variable that stands for cuBLAS's math mode.
inline constexpr std::string_view mathModeKey = "<math mode>";

inline auto serialFields(CompactPlace &s) {
  return std::tie(s.file, s.line, s.column, s.endLine, s.endColumn);
}
inline auto serialFields(Node &n) {
  return std::tie(n.op, n.place, n.children, n.name, n.key, n.value, n.flags);
}
inline auto serialFields(Function &f) {
  return std::tie(f.key, f.name, f.place, f.parameters, f.body, f.isShared, f.isFree, f.isModel,
                  f.givesNoSize, f.fallsBack, f.owner);
}
inline auto serialFields(Global &g) { return std::tie(g.key, g.initial, g.isShared, g.isConstant); }
inline auto serialFields(HostIR &o) {
  return std::tie(o.path, o.files, o.functions, o.globals, o.fieldDefaults, o.traced, o.omission,
                  o.tokens);
}

} // namespace cuarch::host
