#include "Script/Python/Parser/TreeReader.h"
#include "Support/Strings.h"

#include <utility>

namespace cuarch::python {
namespace {

/// The grammar binds a `*` or `:=` to the first operand alone in some places, where Python binds it
/// to the whole operation. This moves such a wrapper of `node.children[index]` outside.
Node hoist(Node node, size_t index, NodeKind wrapper) {
  // What the parser could not read has no children.
  if (index >= node.children.size())
    return node;
  Node &operand = node.children[index];
  if (!operand.is(wrapper) || operand.span.begin != node.span.begin)
    return node;
  Node outer = std::move(operand);
  node.children[index] = std::move(outer.children.back());
  outer.span = node.span;
  node.span.begin = node[index].span.begin;
  outer.children.back() = std::move(node);
  return outer;
}

Node hoistStar(Node node) { return hoist(std::move(node), 0, NodeKind::Starred); }

} // namespace

Node TreeReader::atom(TSNode tree, std::string_view type) {
  static const std::map<std::string_view, NodeKind> constants = {{"none", NodeKind::None},
                                                                 {"true", NodeKind::True},
                                                                 {"false", NodeKind::False},
                                                                 {"ellipsis", NodeKind::Ellipsis}};
  static const std::map<std::string_view, NodeKind> sequences = {
      {"list", NodeKind::List},
      {"list_pattern", NodeKind::List},
      {"tuple", NodeKind::Tuple},
      {"expression_list", NodeKind::Tuple},
      {"pattern_list", NodeKind::Tuple},
      {"argument_list", NodeKind::Tuple},
      {"set", NodeKind::Set},
      {"dictionary", NodeKind::Dict},
      {"block", NodeKind::Block},
      {"global_statement", NodeKind::Global},
      {"nonlocal_statement", NodeKind::Nonlocal},
      {"delete_statement", NodeKind::Delete}};

  if (type == "identifier")
    return leaf(NodeKind::Name, tree, spelling(tree));
  if (type == "string" || type == "concatenated_string")
    return string(tree);
  if (type == "integer" || type == "float")
    return number(tree);
  if (auto found = constants.find(type); found != constants.end())
    return leaf(found->second, tree);
  if (auto found = sequences.find(type); found != sequences.end())
    return sequence(found->second, tree);
  if (type == "tuple_pattern")
    return contains(spelling(tree), ",") ? sequence(NodeKind::Tuple, tree) : convertChild(tree);
  if (type == "parenthesized_expression" || type == "parenthesized_list_splat" || type == "type" ||
      type == "await" || type == "decorator" || type == "as_pattern" || type == "as_pattern_target")
    return convertChild(tree);
  // Of an annotation only the outer name matters: ClassVar[int].
  if (type == "generic_type" || type == "member_type" || type == "union_type" ||
      type == "splat_type" || type == "constrained_type")
    return convertChild(tree);
  return {};
}

Node TreeReader::operation(TSNode tree, std::string_view type) {
  auto operatorName = [&] { return spelling(field(tree, "operator")); };
  if (type == "call")
    return hoistStar(call(tree));
  if (type == "attribute")
    return hoistStar(branch(NodeKind::Attribute, tree, spelling(field(tree, "attribute")),
                            convertField(tree, "object")));
  if (type == "keyword_argument")
    return branch(NodeKind::Keyword, tree, spelling(field(tree, "name")),
                  convertField(tree, "value"));
  if (type == "subscript")
    return hoistStar(subscript(tree));
  if (type == "binary_operator" && (operatorName() == "&" || operatorName() == "^"))
    return hoistStar(bitwiseChain(tree));
  if (type == "binary_operator" || type == "boolean_operator") {
    NodeKind kind = type == "binary_operator" ? NodeKind::Binary
                    : operatorName() == "and" ? NodeKind::And
                                              : NodeKind::Or;
    Node left = convertField(tree, "left");
    return hoistStar(
        branch(kind, tree, operatorName(), std::move(left), convertField(tree, "right")));
  }
  // A star that the grammar was given as a `~`.
  if (type == "unary_operator" && operatorName() == "*")
    return branch(NodeKind::Starred, tree, "", convertField(tree, "argument"));
  if (type == "unary_operator")
    return branch(NodeKind::Unary, tree, operatorName(), convertField(tree, "argument"));
  if (type == "not_operator")
    return branch(NodeKind::Not, tree, "", convertField(tree, "argument"));
  if (type == "comparison_operator")
    return comparison(tree);
  if (type == "conditional_expression")
    return conditional(tree);
  if (type == "pair")
    return branch(NodeKind::Pair, tree, "", convertField(tree, "key"), convertField(tree, "value"));
  if (type == "slice")
    return slice(tree);
  if (type == "list_splat" || type == "list_splat_pattern")
    return branch(NodeKind::Starred, tree, "", convertChild(tree));
  if (type == "dictionary_splat")
    return branch(NodeKind::DoubleStarred, tree, "", convertChild(tree));
  if (type == "lambda")
    return branch(NodeKind::Lambda, tree, "<lambda>", parameters(field(tree, "parameters")),
                  convertField(tree, "body"));
  if (type == "named_expression")
    return branch(NodeKind::Walrus, tree, "", convertField(tree, "name"),
                  convertField(tree, "value"));
  if (type == "generator_expression")
    return comprehension(tree, "generator");
  if (type.ends_with("_comprehension"))
    return comprehension(tree, type.starts_with("dict") ? "dict" : type.substr(0, type.find('_')));
  if (type == "yield") {
    Trees tokens = children(tree, false);
    bool delegates = tokens.size() > 2 && typeOf(tokens[1]) == "from";
    return branch(delegates ? NodeKind::YieldFrom : NodeKind::Yield, tree, "", convertChild(tree));
  }
  return {};
}

/// The grammar binds `^` more tightly than `&`, and Python does the opposite.
Node TreeReader::bitwiseChain(TSNode tree) {
  Trees tokens;
  for (Trees pending = {tree}; !pending.empty();) {
    TSNode next = pending.back();
    pending.pop_back();
    std::string_view name = spelling(field(next, "operator"));
    Trees parts = name == "&" || name == "^" ? children(next, false) : Trees();
    if (parts.size() == 3)
      pending.insert(pending.end(), parts.rbegin(), parts.rend());
    else
      tokens.push_back(next);
  }
  if (tokens.size() < 3 || depth_ + tokens.size() > maxSyntaxDepth)
    return tokens.size() < 3 ? invalid(tree) : tooDeep(tree);
  auto combine = [&](Node left, std::string_view name, Node right) {
    if (!left)
      return right;
    Span span = {left.span.file, left.span.begin, right.span.end};
    Node node = branch(NodeKind::Binary, tree, name, std::move(left), std::move(right));
    node.span = span;
    return node;
  };
  depth_ += tokens.size();
  Node sum;
  Node product = convert(tokens.front());
  for (size_t index = 1; index + 1 < tokens.size(); index += 2) {
    if (spelling(tokens[index]) == "^")
      sum = combine(std::move(sum), "^", std::exchange(product, {}));
    product = combine(std::move(product), "&", convert(tokens[index + 1]));
  }
  depth_ -= tokens.size();
  return combine(std::move(sum), "^", std::move(product));
}

Node TreeReader::call(TSNode tree) {
  Node node = branch(NodeKind::Call, tree, "", convertField(tree, "function"));
  Node arguments = convertField(tree, "arguments");
  if (!arguments.is(NodeKind::Tuple))
    node.children.push_back(std::move(arguments));
  else
    for (Node &argument : arguments.children)
      node.children.push_back(std::move(argument));
  return node;
}

Node TreeReader::subscript(TSNode tree) {
  Node parts = sequence(NodeKind::Tuple, tree);
  if (parts.children.size() < 2)
    return invalid(tree);
  Node object = std::move(parts.children.front());
  parts.children.erase(parts.children.begin());
  // Two brackets, the object and one index, with no comma.
  bool isSingle = children(tree, false).size() == 4;
  return branch(NodeKind::Subscript, tree, "", std::move(object),
                std::move(isSingle ? parts.children.front() : parts));
}

Node TreeReader::slice(TSNode tree) {
  Node node = branch(NodeKind::Slice, tree, "", Node(), Node(), Node());
  size_t colons = 0;
  for (TSNode token : children(tree, false)) {
    if (!ts_node_is_named(token))
      ++colons;
    else if (colons < node.children.size())
      node.children[colons] = convert(token);
  }
  return node;
}

Node TreeReader::comparison(TSNode tree) {
  Node node = leaf(NodeKind::Compare, tree);
  std::vector<std::string> words;
  for (TSNode token : children(tree, false)) {
    if (!ts_node_is_named(token)) {
      for (const std::string &word : splitWords(spelling(token), " \t\n\\"))
        words.push_back(word);
    } else if (node.children.empty()) {
      node.children.push_back(convert(token));
    } else {
      node.children.push_back(
          branch(NodeKind::Comparison, token, join(words, " "), convert(token)));
      words.clear();
    }
  }
  return node;
}

Node TreeReader::conditional(TSNode tree) {
  Node node = sequence(NodeKind::Conditional, tree);
  if (node.children.size() != 3)
    return invalid(tree);
  std::swap(node.children[0], node.children[1]);
  return hoist(hoist(std::move(node), 1, NodeKind::Walrus), 1, NodeKind::Starred);
}

Node TreeReader::comprehension(TSNode tree, std::string_view result) {
  Node node = branch(NodeKind::Comprehension, tree, result, convertField(tree, "body"));
  for (TSNode clause : children(tree)) {
    if (typeOf(clause) == "for_in_clause")
      node.children.push_back(branch(NodeKind::ForClause, clause, "", convertField(clause, "left"),
                                     convertField(clause, "right")));
    else if (typeOf(clause) == "if_clause")
      node.children.push_back(branch(NodeKind::IfClause, clause, "", convertChild(clause)));
  }
  return node;
}

Node TreeReader::parameters(TSNode tree) {
  Node node = leaf(NodeKind::Parameters, tree);
  for (TSNode parameter : children(tree)) {
    std::string_view type = typeOf(parameter);
    if (type == "positional_separator")
      continue;
    TSNode name = type.ends_with("_parameter") ? ts_node_named_child(parameter, 0) : parameter;
    node.children.push_back(
        branch(NodeKind::Parameter, parameter, replaceAll(spelling(name), " ", ""),
               convertField(parameter, "value"), convertField(parameter, "type")));
  }
  return node;
}

} // namespace cuarch::python
