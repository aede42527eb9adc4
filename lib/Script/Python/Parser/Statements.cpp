#include "Script/Python/Parser/TreeReader.h"
#include "Support/Strings.h"

namespace cuarch::python {
namespace {

bool yields(const Node &body) {
  bool found = false;
  walk(body, [&](const Node &node) {
    found = found || node.is(NodeKind::Yield) || node.is(NodeKind::YieldFrom);
    return !found && !node.is(NodeKind::Function) && !node.is(NodeKind::Lambda);
  });
  return found;
}

/// The target of `as`, which the grammar hangs on the last operand of what comes before it.
TSNode aliasOf(TSNode tree) {
  while (!ts_node_is_null(tree)) {
    std::string_view type = ts_node_type(tree);
    uint32_t count = ts_node_named_child_count(tree);
    if (count == 0 || (type != "as_pattern" && type != "conditional_expression" &&
                       type != "boolean_operator" && type != "parenthesized_expression"))
      break;
    tree = ts_node_named_child(tree, count - 1);
    if (type == "as_pattern")
      return tree;
  }
  return {};
}

} // namespace

Node TreeReader::simpleStatement(TSNode tree, std::string_view type) {
  if (type == "expression_statement")
    return children(tree).size() == 1 ? convertChild(tree) : sequence(NodeKind::Tuple, tree);
  if (type == "assignment")
    return assignment(tree);
  if (type == "augmented_assignment")
    return branch(NodeKind::AugmentedAssign, tree, trim(spelling(field(tree, "operator")), "="),
                  convertField(tree, "left"), convertField(tree, "right"));
  if (type == "return_statement")
    return branch(NodeKind::Return, tree, "", convertChild(tree));
  if (type == "raise_statement")
    return branch(NodeKind::Raise, tree, "", convertChild(tree));
  if (type == "assert_statement")
    return branch(NodeKind::Assert, tree, "", convertChild(tree), convertChild(tree, 1));
  if (type == "import_statement")
    return import(tree, NodeKind::Import);
  if (type == "import_from_statement")
    return import(tree, NodeKind::ImportFrom);
  if (type == "break_statement")
    return leaf(NodeKind::Break, tree);
  if (type == "continue_statement")
    return leaf(NodeKind::Continue, tree);
  if (type == "pass_statement" || type == "future_import_statement" || type == "print_statement" ||
      type == "type_alias_statement")
    return leaf(NodeKind::Pass, tree);
  return {};
}

Node TreeReader::compoundStatement(TSNode tree, std::string_view type) {
  auto elseBlock = [&] { return convertField(field(tree, "alternative"), "body"); };
  if (type == "if_statement")
    return ifStatement(tree);
  if (type == "for_statement")
    return branch(NodeKind::For, tree, "", convertField(tree, "left"), convertField(tree, "right"),
                  convertField(tree, "body"), elseBlock());
  if (type == "while_statement")
    return branch(NodeKind::While, tree, "", convertField(tree, "condition"),
                  convertField(tree, "body"), elseBlock());
  if (type == "try_statement")
    return tryStatement(tree);
  if (type == "with_statement")
    return withStatement(tree);
  if (type == "match_statement")
    return matchStatement(tree);
  if (type.ends_with("_definition"))
    return definition(tree);
  return {};
}

Node TreeReader::assignment(TSNode tree) {
  if (!ts_node_is_null(field(tree, "type")))
    return branch(NodeKind::AnnotatedAssign, tree, "", convertField(tree, "left"),
                  convertField(tree, "type"), convertField(tree, "right"));
  Node node = branch(NodeKind::Assign, tree, "", Node());
  TSNode rest = tree;
  for (; !ts_node_is_null(rest) && typeOf(rest) == "assignment"; rest = field(rest, "right"))
    node.children.push_back(convertField(rest, "left"));
  node.children.front() = convert(rest);
  return node;
}

Node TreeReader::import(TSNode tree, NodeKind kind) {
  auto nameOf = [&](TSNode name) { return join(splitWords(spelling(name), " \t\n\\"), ""); };
  TSNode module = field(tree, "module_name");
  Node node = leaf(kind, tree, nameOf(module));
  for (TSNode child : children(tree)) {
    if (!ts_node_is_null(module) && ts_node_eq(child, module))
      continue;
    TSNode name = typeOf(child) == "aliased_import" ? field(child, "name") : child;
    node.children.push_back(
        branch(NodeKind::Alias, child, nameOf(name), convertField(child, "alias")));
  }
  return node;
}

Node TreeReader::ifStatement(TSNode tree) {
  Trees arms = {tree};
  Node rest;
  for (TSNode child : children(tree)) {
    if (typeOf(child) == "elif_clause")
      arms.push_back(child);
    else if (typeOf(child) == "else_clause")
      rest = convertField(child, "body");
  }
  if (depth_ + arms.size() > maxSyntaxDepth)
    return tooDeep(tree);
  for (size_t index = arms.size(); index-- > 0;) {
    depth_ += index;
    rest = branch(NodeKind::If, arms[index], "", convertField(arms[index], "condition"),
                  convertField(arms[index], "consequence"), std::move(rest));
    rest.span.end = spanOf(tree).end;
    depth_ -= index;
  }
  return rest;
}

Node TreeReader::tryStatement(TSNode tree) {
  Node node = branch(NodeKind::Try, tree, "", convertField(tree, "body"), Node(), Node());
  for (TSNode clause : children(tree)) {
    std::string_view type = typeOf(clause);
    if (type == "else_clause") {
      node.children[1] = convertField(clause, "body");
    } else if (type == "finally_clause") {
      node.children[2] = convertChild(clause);
    } else if (Trees parts = children(clause); type.starts_with("except") && !parts.empty()) {
      TSNode caught = parts.size() > 1 ? parts.front() : TSNode{};
      TSNode alias = parts.size() > 2 ? parts[1] : aliasOf(caught);
      node.children.push_back(branch(NodeKind::Handler, clause, spelling(alias), convert(caught),
                                     convert(parts.back())));
    }
  }
  return node;
}

Node TreeReader::withStatement(TSNode tree) {
  Trees items;
  for (TSNode item : children(ts_node_named_child(tree, 0))) {
    TSNode value = field(item, "value");
    if (!ts_node_is_null(value) && typeOf(value) == "tuple")
      for (TSNode inner : children(value))
        items.push_back(inner);
    else
      items.push_back(value);
  }
  if (items.empty() || depth_ + items.size() > maxSyntaxDepth)
    return items.empty() ? invalid(tree) : tooDeep(tree);
  depth_ += items.size();
  Node body = convertField(tree, "body");
  depth_ -= items.size();
  for (size_t index = items.size(); index-- > 0;) {
    TSNode alias = aliasOf(items[index]);
    // A plain name has no child: the grammar renames the identifier itself.
    Node target = !ts_node_is_null(alias) && children(alias).empty()
                      ? leaf(NodeKind::Name, alias, spelling(alias))
                      : convert(alias);
    body =
        branch(NodeKind::With, tree, "", convert(items[index]), std::move(target), std::move(body));
  }
  return body;
}

Node TreeReader::matchStatement(TSNode tree) {
  auto oneOrAll = [&](TSNode owner, std::vector<Node> nodes, NodeKind kind) {
    if (nodes.size() == 1 && !nodes.front().is(NodeKind::Starred))
      return std::move(nodes.front());
    Node all = leaf(kind, owner);
    all.children = std::move(nodes);
    return all;
  };
  std::vector<Node> subjects;
  for (TSNode child : children(tree))
    if (typeOf(child) != "block")
      subjects.push_back(convert(child));
  Node node =
      branch(NodeKind::Match, tree, "", oneOrAll(tree, std::move(subjects), NodeKind::Tuple));
  for (TSNode clause : children(field(tree, "body"))) {
    std::vector<Node> patterns;
    for (TSNode child : children(clause))
      if (typeOf(child) == "case_pattern")
        patterns.push_back(pattern(child));
    node.children.push_back(
        branch(NodeKind::Case, clause, "", oneOrAll(clause, std::move(patterns), NodeKind::List),
               convertChild(field(clause, "guard")), convertField(clause, "consequence")));
  }
  return node;
}

Node TreeReader::pattern(TSNode tree) {
  std::string_view type = typeOf(tree);
  Trees parts = children(tree);
  if (spelling(tree) == "_")
    return leaf(NodeKind::Name, tree, "_");
  if (type == "splat_pattern")
    return branch(NodeKind::Starred, tree, "",
                  leaf(NodeKind::Name, tree, trim(spelling(tree), "* ")));
  if (type == "class_pattern" || type == "dict_pattern" || type == "as_pattern" ||
      type == "complex_pattern" || spelling(tree).starts_with('-') ||
      depth_ + parts.size() >= maxSyntaxDepth)
    return leaf(NodeKind::Invalid, tree);
  bool isGroup = type == "case_pattern" ||
                 (type == "tuple_pattern" && parts.size() == 1 && !contains(spelling(tree), ","));
  if (!type.ends_with("_pattern") && type != "dotted_name")
    return convert(tree);

  Node node = type == "list_pattern" || (type == "tuple_pattern" && !isGroup)
                  ? leaf(NodeKind::List, tree)
                  : Node();
  bool isList = node.is(NodeKind::List);
  depth_ += parts.size();
  for (TSNode part : parts) {
    if (isList)
      node.children.push_back(pattern(part));
    else if (!node)
      node = pattern(part);
    else if (type == "dotted_name")
      node = branch(NodeKind::Attribute, tree, spelling(part), std::move(node));
    else
      node = branch(NodeKind::Or, tree, "or", std::move(node), pattern(part));
  }
  depth_ -= parts.size();
  return node;
}

Node TreeReader::definition(TSNode tree) {
  std::string_view type = typeOf(tree);
  if (type == "decorated_definition") {
    Node node = convertField(tree, "definition");
    for (TSNode child : children(tree))
      if (typeOf(child) == "decorator")
        node.children.push_back(convert(child));
    return node;
  }
  std::string_view name = spelling(field(tree, "name"));
  if (type == "class_definition")
    return branch(NodeKind::Class, tree, name,
                  sequence(NodeKind::Tuple, field(tree, "superclasses")),
                  convertField(tree, "body"));
  Node node = branch(NodeKind::Function, tree, name, parameters(field(tree, "parameters")),
                     convertField(tree, "body"));
  node.integer = yields(node[1]);
  return node;
}

} // namespace cuarch::python
