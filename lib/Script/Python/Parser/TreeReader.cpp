#include "Script/Python/Parser/TreeReader.h"

#include "Support/Strings.h"

namespace cuarch::python {

Syntax TreeReader::read(TSNode root) {
  if (ts_node_has_error(root))
    error_ = firstError(root);
  Node block = sequence(NodeKind::Block, root);
  return {std::move(block), error_, limit_};
}

TSNode TreeReader::field(TSNode tree, std::string_view name) {
  return ts_node_is_null(tree) ? tree : ts_node_child_by_field_name(tree, name.data(), name.size());
}

TreeReader::Trees TreeReader::children(TSNode tree, bool namedOnly) {
  Trees found;
  if (ts_node_is_null(tree))
    return found;
  // Asking for a child by its index takes time in proportion to the index.
  TSTreeCursor cursor = ts_tree_cursor_new(tree);
  for (bool more = ts_tree_cursor_goto_first_child(&cursor); more;
       more = ts_tree_cursor_goto_next_sibling(&cursor)) {
    TSNode child = ts_tree_cursor_current_node(&cursor);
    bool isLayout = ts_node_is_extra(child) && !ts_node_has_error(child);
    if (!isLayout && (!namedOnly || ts_node_is_named(child)))
      found.push_back(child);
  }
  ts_tree_cursor_delete(&cursor);
  return found;
}

std::string_view TreeReader::spelling(TSNode tree) const {
  if (ts_node_is_null(tree))
    return {};
  uint32_t begin = ts_node_start_byte(tree);
  return std::string_view(source_.str()).substr(begin, ts_node_end_byte(tree) - begin);
}

Span TreeReader::spanOf(size_t begin, size_t end) const {
  if (file_)
    return file_->span(begin, end);
  Span first = source_.originAt(begin);
  Span whole = {first.file, first.begin, source_.originAt(end - (end > begin)).end};
  return first && whole.end - whole.begin == end - begin && whole.end <= first.file->text().size()
             ? whole
             : place_;
}

Span TreeReader::spanOf(TSNode tree) const {
  return ts_node_is_null(tree) ? Span() : spanOf(ts_node_start_byte(tree), ts_node_end_byte(tree));
}

Span TreeReader::firstError(TSNode root) const {
  for (TSNode tree = root;;) {
    Trees inner = children(tree, false);
    std::erase_if(inner, [](TSNode child) { return !ts_node_has_error(child); });
    if (inner.empty())
      return spanOf(tree);
    tree = inner.front();
  }
}

Node TreeReader::leaf(NodeKind kind, TSNode tree, std::string_view name) const {
  return {.kind = kind, .span = spanOf(tree), .name = std::string(name)};
}

Node TreeReader::sequence(NodeKind kind, TSNode tree) {
  Node node = leaf(kind, tree);
  Trees inner = children(tree);
  node.children.reserve(inner.size());
  for (TSNode child : inner)
    node.children.push_back(convert(child));
  return node;
}

Node TreeReader::invalid(TSNode tree) {
  if (!error_)
    error_ = spanOf(tree);
  return leaf(NodeKind::Invalid, tree);
}

Node TreeReader::tooDeep(TSNode tree) {
  if (!error_)
    limit_ = concat("it nests over ", maxSyntaxDepth, " deep");
  return invalid(tree);
}

Node TreeReader::convert(TSNode tree) {
  if (ts_node_is_null(tree))
    return {};
  if (depth_ >= maxSyntaxDepth)
    return tooDeep(tree);
  ++depth_;
  std::string_view type = typeOf(tree);
  Node node;
  for (auto family : {&TreeReader::atom, &TreeReader::operation, &TreeReader::simpleStatement,
                      &TreeReader::compoundStatement})
    if (!node)
      node = (this->*family)(tree, type);
  --depth_;
  if (!node)
    return invalid(tree);
  return node;
}

Node TreeReader::convertChild(TSNode tree, size_t index) {
  Trees inner = children(tree);
  return index < inner.size() ? convert(inner[index]) : Node();
}

} // namespace cuarch::python
