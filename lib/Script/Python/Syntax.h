#pragma once

#include "Support/Text.h"

#include <functional>

namespace cuarch::python {

/// The comment on each kind lists its children. One marked `?` may be `Absent`.
enum class NodeKind {
  Absent,
  /// Broken or unsupported syntax.
  Invalid,

  // Expressions. Parentheses that only group leave no node.
  Name, ///< `name`
  None,
  True,
  False,
  Ellipsis,
  Integer,         ///< `integer`
  Float,           ///< `real`
  String,          ///< `text`, with adjacent literals joined
  Bytes,           ///< `text`
  FormattedString, ///< (String | Interpolation)...
  Interpolation,   ///< value, format?; `name` is the conversion, such as "r"
  List,            ///< element...
  Tuple,           ///< element...
  Set,             ///< element...
  Dict,            ///< (Pair | DoubleStarred)...
  Pair,            ///< key, value
  Starred,         ///< value
  DoubleStarred,   ///< value
  Keyword,         ///< value; `name`
  Attribute,       ///< object; `name`
  Subscript,       ///< object, index
  Slice,           ///< start?, stop?, step?
  Call,            ///< callee, argument...
  Unary,           ///< operand; `name` is the operator
  Binary,          ///< left, right; `name` is the operator
  Not,             ///< operand
  And,             ///< left, right
  Or,              ///< left, right
  Compare,         ///< first, Comparison...
  Comparison,      ///< right; `name` is the operator, such as "<" or "not in"
  Conditional,     ///< condition, value, otherwise
  Lambda,          ///< Parameters, value
  Walrus,          ///< Name, value
  Comprehension,   ///< element, (ForClause | IfClause)...; `name` is list, set, dict or generator
  ForClause,       ///< target, iterable
  IfClause,        ///< condition
  Yield,           ///< value?
  YieldFrom,       ///< value

  // Statements. An expression may stand as one.
  Block, ///< statement...
  Pass,
  Assign,          ///< value, target...
  AnnotatedAssign, ///< target, annotation, value?
  AugmentedAssign, ///< target, value; `name` is the operator without "="
  Delete,          ///< target...
  If,              ///< condition, Block, (Block | If)?
  For,             ///< target, iterable, Block, Block?
  While,           ///< condition, Block, Block?
  Break,
  Continue,
  Return,     ///< value?
  Raise,      ///< exception?
  Assert,     ///< condition, message?
  Try,        ///< Block, else Block?, finally Block?, Handler...
  Handler,    ///< type?, Block; `name` is what it binds
  With,       ///< manager, target?, (Block | With)
  Match,      ///< subject, Case...
  Case,       ///< pattern, guard?, Block. A pattern is a value, Name, List, Starred or Or
  Import,     ///< Alias...
  ImportFrom, ///< Alias...; `name` is the module, with its leading dots
  Alias,      ///< Name?; `name` is what is imported, or "*"
  Global,     ///< Name...
  Nonlocal,   ///< Name...
  Function,   ///< Parameters, Block, decorator...; `name`; `integer` is 1 for a generator
  Parameters, ///< Parameter...
  Parameter,  ///< default?, annotation?; `name`, after any "*" or "**". A bare "*" is one too
  Class,      ///< Tuple of bases and keywords, Block, decorator...; `name`
};

struct Node {
  NodeKind kind = NodeKind::Absent;
  Span span;
  std::string name;
  Text text;
  int64_t integer = 0;
  double real = 0;
  std::vector<Node> children;

  explicit operator bool() const { return kind != NodeKind::Absent; }
  const Node &operator[](size_t index) const { return children[index]; }
  bool is(NodeKind other) const { return kind == other; }
};

/// Syntax nested deeper than this is `Invalid`.
inline constexpr unsigned maxSyntaxDepth = 400;

struct Syntax {
  /// A Block.
  Node root;
  /// The first place that could not be parsed, if any.
  Span error;
  /// The limit that was passed there, if that is why.
  std::string limit;
};

/// The file's tree, parsed once.
const Syntax &syntaxOf(const SourceFile &file);
/// Parses source that a program computed. A node is placed where its text was written, or else at
/// `place`.
Syntax parseText(const Text &source, Span place);

/// The nodes that contain `span`, outermost first.
std::vector<const Node *> nodesAround(const Node &root, Span span);
/// Calls `visit` on `root` and its descendants in order, skipping those of a node that gives false.
void walk(const Node &root, const std::function<bool(const Node &)> &visit);
/// "os.path.join" for a chain of attributes on a name, else empty.
std::string dottedName(const Node &node);

} // namespace cuarch::python
