#pragma once

#include "Script/Python/Syntax.h"

#include <tree_sitter/api.h>

namespace cuarch::python {

/// Turns tree-sitter's concrete tree into `Node`s.
class TreeReader {
public:
  /// With no `file`, a node is placed where its text was written, or else at `place`.
  TreeReader(const Text &source, const SourceFile *file, Span place)
      : source_(source), file_(file), place_(place) {}

  Syntax read(TSNode root);

private:
  using Trees = std::vector<TSNode>;

  static std::string_view typeOf(TSNode tree) { return ts_node_type(tree); }
  static TSNode field(TSNode tree, std::string_view name);
  /// Without comments.
  static Trees children(TSNode tree, bool namedOnly = true);
  std::string_view spelling(TSNode tree) const;
  Span spanOf(size_t begin, size_t end) const;
  Span spanOf(TSNode tree) const;
  Span firstError(TSNode root) const;

  Node leaf(NodeKind kind, TSNode tree, std::string_view name = {}) const;
  template <class... Children>
  Node branch(NodeKind kind, TSNode tree, std::string_view name, Children... nodes) const {
    Node node = leaf(kind, tree, name);
    node.children.reserve(sizeof...(nodes));
    (node.children.push_back(std::move(nodes)), ...);
    return node;
  }
  /// A node of `kind` that holds each of the tree's children.
  Node sequence(NodeKind kind, TSNode tree);
  Node invalid(TSNode tree);
  Node tooDeep(TSNode tree);

  /// A null tree is `Absent`.
  Node convert(TSNode tree);
  Node convertField(TSNode tree, std::string_view name) { return convert(field(tree, name)); }
  Node convertChild(TSNode tree, size_t index = 0);

  // Each gives `Absent` for a type of tree that it does not know.
  Node atom(TSNode tree, std::string_view type);
  Node operation(TSNode tree, std::string_view type);
  Node simpleStatement(TSNode tree, std::string_view type);
  Node compoundStatement(TSNode tree, std::string_view type);

  Node number(TSNode tree);
  Node string(TSNode tree);
  void appendString(Node &out, TSNode tree);
  void appendInterpolation(Node &out, TSNode tree);
  void appendLiteral(Node &out, size_t begin, size_t end, std::string_view prefix) const;
  Node bitwiseChain(TSNode tree);
  Node call(TSNode tree);
  Node subscript(TSNode tree);
  Node slice(TSNode tree);
  Node comparison(TSNode tree);
  Node conditional(TSNode tree);
  Node comprehension(TSNode tree, std::string_view result);
  Node parameters(TSNode tree);

  Node assignment(TSNode tree);
  Node import(TSNode tree, NodeKind kind);
  Node ifStatement(TSNode tree);
  Node tryStatement(TSNode tree);
  Node withStatement(TSNode tree);
  Node matchStatement(TSNode tree);
  Node pattern(TSNode tree);
  Node definition(TSNode tree);

  const Text &source_;
  const SourceFile *file_;
  Span place_;
  Span error_;
  std::string limit_;
  unsigned depth_ = 0;
};

} // namespace cuarch::python
