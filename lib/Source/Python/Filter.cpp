#include "Source/Python/Filter.h"

#include "Script/Python/Syntax.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <utility>

namespace cuarch {

using namespace python;

namespace {

bool hasAny(std::string_view text, std::string_view list) {
  return std::ranges::any_of(Libraries::builtin().words(list),
                             [&](const std::string &word) { return contains(text, word); });
}

bool mayCallWrapper(std::string_view text, const ModelCodeOptions &options) {
  return std::ranges::any_of(options.patterns, [&](const auto &entry) {
    return entry.second.library == "wrapper" && contains(text, split(entry.first, '.').back());
  });
}

bool mayCall(std::string_view text, const ModelCodeOptions &options) {
  return mayMultiply(text) || (options.overhead && hasAny(text, "python-overhead-hints"));
}

template <class Test> bool anyWord(std::string_view text, Test test) {
  for (size_t at = 0; at < text.size(); ++at) {
    size_t begin = at;
    while (at < text.size() && isIdentifierChar(text[at]))
      ++at;
    if (at > begin && test(text.substr(begin, at - begin)))
      return true;
  }
  return false;
}

/// Cuts the text before each line that starts with a name.
std::vector<std::string_view> topLevelParts(std::string_view text) {
  std::vector<std::string_view> parts;
  size_t begin = 0;
  for (size_t at = text.find('\n'); at < text.size() - 1; at = text.find('\n', at + 1))
    if (isIdentifierChar(text[at + 1])) {
      parts.push_back(text.substr(begin, at + 1 - begin));
      begin = at + 1;
    }
  parts.push_back(text.substr(begin));
  return parts;
}

/// The names that a file uses.
struct NameIndex {
  /// Its top-level functions and classes.
  std::vector<const Node *> definitions;
  /// Those of them that may make a layer, a product or attention.
  std::vector<const Node *> multiplying;
  /// For each name, the definitions that use it, once for each use; null for a use outside any.
  std::unordered_map<std::string, std::vector<const Node *>> users;

  std::span<const Node *const> usersOf(const std::string &name) const {
    auto found = users.find(name);
    return found == users.end() ? std::span<const Node *const>() : found->second;
  }
};

NameIndex indexNames(const SourceFile &file) {
  NameIndex index;
  const Node *owner = nullptr;
  std::vector<std::string> aliases;
  walk(syntaxOf(file).root, [&](const Node &node) {
    if (owner && !owner->span.contains(node.span))
      owner = nullptr;
    if (!owner && (node.is(NodeKind::Function) || node.is(NodeKind::Class)))
      owner = index.definitions.emplace_back(&node);
    if (node.is(NodeKind::Name) || node.is(NodeKind::Attribute))
      index.users[node.name].push_back(owner);
    if (node.is(NodeKind::Alias) && node[0] && mayMultiply(node.name + "("))
      aliases.push_back(node[0].name);
    return true;
  });
  for (const Node *definition : index.definitions)
    if (mayMultiply(definition->span.text()) ||
        std::ranges::any_of(aliases, [&](const std::string &alias) {
          return holds(index.usersOf(alias), definition);
        }))
      index.multiplying.push_back(definition);
  return index;
}

} // namespace

bool mayMultiply(std::string_view text) {
  return hasAny(text, "python-hints") || contains(text, " @ ") || contains(text, "Linear as ");
}

bool mayAttend(std::string_view text) { return hasAny(text, "python-attention-hints"); }

bool mayChooseType(std::string_view text) { return hasAny(text, "python-type-hints"); }

bool mayChooseNarrowType(std::string_view text) { return hasAny(text, "python-narrow-type-hints"); }

bool mayBuildFromConfig(std::string_view text) { return hasAny(text, "python-config-hints"); }

bool namesModelClass(std::string_view text) {
  return (text.starts_with("model = dict(") || contains(text, "\nmodel = dict(")) &&
         (contains(text, "type=") || contains(text, "_base_"));
}

bool mayCallLibrary(std::string_view text, const ModelCodeOptions &options) {
  return (hasAny(text, "python-libraries") && mayCall(text, options)) ||
         mayCallWrapper(text, options) ||
         (contains(text, "transformers") && contains(text, "Config(") &&
          hasAny(text, "python-model-hints"));
}

std::set<std::string> importedNames(std::string_view text) {
  constexpr std::string_view separators = " \t\n\\,.()";
  std::set<std::string> names;
  for (size_t at = text.find("import "); at != std::string_view::npos;
       at = text.find("import ", at + 1)) {
    size_t begin = text.rfind('\n', at) + 1;
    size_t end = std::min(text.find('\n', at), text.size());
    std::string_view line = trim(text.substr(begin, end - begin));
    if (line.starts_with("import ") || line.starts_with("from ")) {
      if (line.ends_with('('))
        end = std::min(text.find(')', end), text.size());
      for (std::string &word : splitWords(text.substr(begin, end - begin), separators))
        names.insert(std::move(word));
    }
    at = end - 1;
  }
  return names;
}

std::set<std::string> namesLeadingToCalls(const std::vector<const SourceFile *> &files,
                                          const ModelCodeOptions &options) {
  // Every entry that imports a file asks this of it, so the usual answer is kept with the file.
  bool asksMore = options.overhead || std::ranges::any_of(options.patterns, [](const auto &entry) {
                    return entry.second.library == "wrapper";
                  });
  std::vector<const NameIndex *> indices;
  std::vector<std::string> pending;
  for (const SourceFile *file : files) {
    const NameIndex &index = *indices.emplace_back(&file->parsed<NameIndex>(indexNames));
    for (const Node *definition : asksMore ? index.definitions : index.multiplying)
      if (std::string_view text = definition->span.text();
          !asksMore || mayCall(text, options) || mayCallWrapper(text, options))
        pending.push_back(definition->name);
  }

  std::set<std::string> leading;
  while (!pending.empty()) {
    std::string name = std::move(pending.back());
    pending.pop_back();
    if (leading.insert(name).second)
      for (const NameIndex *index : indices)
        for (const Node *user : index->usersOf(name))
          if (user && !leading.contains(user->name))
            pending.push_back(user->name);
  }
  return leading;
}

bool addLeadingNames(std::string_view text, const ModelCodeOptions &options,
                     std::set<std::string, std::less<>> &leading) {
  bool usesOne = false;
  for (size_t before = -1; std::exchange(before, leading.size()) != leading.size();)
    for (std::string_view part : topLevelParts(text)) {
      bool uses = anyWord(part, [&](std::string_view word) { return leading.contains(word); });
      usesOne |= uses;
      if (!uses && !mayCall(part, options) && !mayCallWrapper(part, options))
        continue;
      // `def name`, `class name` or `name =`.
      anyWord(part, [&](std::string_view word) {
        if (isOneOf(word, {"def", "class", "async"}))
          return false;
        if (!isOneOf(word, {"from", "import", "if", "for", "with", "try", "print", "main"}))
          leading.emplace(word);
        return true;
      });
    }
  return usesOne;
}

std::set<std::string> namesSetIn(const SourceFile &file) {
  std::set<std::string> names;
  walk(syntaxOf(file).root, [&](const Node &node) {
    if (node.is(NodeKind::Assign) && node[1].is(NodeKind::Attribute) && node[1][0].name != "self")
      names.insert(node[1].name);
    return true;
  });
  return names;
}

size_t usesOf(const std::string &name, const SourceFile &file) {
  return file.parsed<NameIndex>(indexNames).usersOf(name).size();
}

} // namespace cuarch
