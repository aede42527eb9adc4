#include "Script/Python/Syntax.h"

#include "Script/Python/Parser/TreeReader.h"
#include "Support/Strings.h"

#include <llvm/Support/BuryPointer.h>

#include <algorithm>

extern "C" const TSLanguage *tree_sitter_python(); // NOLINT(readability-identifier-naming)

namespace cuarch::python {
namespace {

/// Larger files are data, not programs; parsing them would take seconds.
constexpr size_t maxSourceBytes = 2 << 20;
/// tree-sitter before 0.20.8 counts a node's children in 16 bits, and corrupts the heap as it frees
/// a node with more. Only comments, continued lines and error recovery make such a node.
constexpr size_t maxChildren = 60'000;

size_t countCommentedOrContinuedLines(const std::string &text) {
  size_t count = 0;
  for (size_t at = 0; (at = text.find_first_of("#\\", at)) != std::string::npos; ++count)
    at = text.find('\n', at);
  return count;
}

/// The grammar refuses `a, *(b)` outside brackets, and takes the `:=` of `f"{a:=^9}"` for an
/// operator. This gives text of the same shape that it takes; the spellings come from the original.
std::string withGapsMasked(std::string text) {
  for (size_t at = 1; at + 1 < text.size(); ++at) {
    if (text[at] == '=' && text[at - 1] == ':' && contains("<>^", text.substr(at + 1, 1)))
      text[at] = '_';
    if (text[at] != '*' || (text[at + 1] != '(' && text[at + 1] != '['))
      continue;
    std::string_view before(text.data(), text.find_last_not_of(' ', at - 1) + 1);
    for (std::string_view opener : {",", "=", " return", " yield", " in"})
      if (before.ends_with(opener))
        text[at] = '~';
  }
  return text;
}

using Tree = std::unique_ptr<TSTree, void (*)(TSTree *)>;

Tree parseTree(const std::string &text) {
  std::unique_ptr<TSParser, void (*)(TSParser *)> parser(ts_parser_new(), ts_parser_delete);
  ts_parser_set_language(parser.get(), tree_sitter_python());
  Tree tree(ts_parser_parse_string(parser.get(), nullptr, text.data(), text.size()),
            ts_tree_delete);
  if (tree && text.size() > maxChildren && ts_node_has_error(ts_tree_root_node(tree.get())))
    tree.get_deleter() = [](TSTree *broken) { llvm::BuryPointer(broken); };
  return tree;
}

Syntax parse(const Text &source, const SourceFile *file, Span place) {
  Syntax refused = {{.kind = NodeKind::Block}, file ? file->span(0, 0) : place};
  if (source.size() > maxSourceBytes)
    refused.limit = concat("it is larger than ", maxSourceBytes >> 20, " MiB");
  else if (source.size() > maxChildren &&
           countCommentedOrContinuedLines(source.str()) > maxChildren)
    refused.limit = concat("over ", maxChildren, " lines have a # or a backslash");
  if (!refused.limit.empty())
    return refused;
  Tree tree = parseTree(source.str());
  if (tree && ts_node_has_error(ts_tree_root_node(tree.get())))
    if (std::string masked = withGapsMasked(source.str()); masked != source.str())
      tree = parseTree(masked);
  if (!tree)
    return refused;
  return TreeReader(source, file, place).read(ts_tree_root_node(tree.get()));
}

} // namespace

const Syntax &syntaxOf(const SourceFile &file) {
  return file.parsed<Syntax>([](const SourceFile &source) {
    return parse(Text::at(source.span(0, source.text().size())), &source, {});
  });
}

Syntax parseText(const Text &source, Span place) { return parse(source, nullptr, place); }

std::vector<const Node *> nodesAround(const Node &root, Span span) {
  std::vector<const Node *> chain = {&root};
  for (;;) {
    const std::vector<Node> &children = chain.back()->children;
    auto inner =
        std::ranges::find_if(children, [&](const Node &node) { return node.span.contains(span); });
    if (inner == children.end())
      return chain;
    chain.push_back(&*inner);
  }
}

void walk(const Node &root, const std::function<bool(const Node &)> &visit) {
  if (root && visit(root))
    for (const Node &child : root.children)
      walk(child, visit);
}

std::string dottedName(const Node &node) {
  if (node.is(NodeKind::Name))
    return node.name;
  std::string owner = node.is(NodeKind::Attribute) ? dottedName(node[0]) : "";
  return owner.empty() ? owner : owner + "." + node.name;
}

} // namespace cuarch::python
