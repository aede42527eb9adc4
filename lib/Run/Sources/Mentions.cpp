#include "Run/Sources/Mentions.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuarch {
namespace {

/// Whether the text since the last statement could be no more than a function's result type.
bool endsInResultType(llvm::StringRef text) {
  llvm::StringRef head = text.substr(text.find_last_of(";{}") + 1);
  bool hasName = false;
  for (llvm::StringRef line : llvm::split(head, '\n')) {
    line = line.trim(" \t\r\\");
    if (line.empty() || llvm::StringRef("/*#").contains(line.front()))
      continue;
    if (line.contains("&&") || line.contains("->") || line.contains("<<") ||
        !llvm::all_of(line, [](char c) {
          return isIdentifierChar(c) || llvm::StringRef(" \t:<>,*&\"").contains(c);
        }))
      return false;
    for (const std::string &word : splitWords(line, " \t:<>,*&"))
      if (isOneOf(word, {"return", "else", "do", "throw", "case", "default"}))
        return false;
    hasName = isIdentifierChar(line.back()) || llvm::StringRef(">*&").contains(line.back());
  }
  // A comment or a macro on the name's own line was passed over, and may hide anything.
  llvm::StringRef last = head.substr(head.rfind('\n') + 1).ltrim();
  return hasName && (last.empty() || isIdentifierChar(last.front()));
}

/// Whether `test` holds for what is before and after some mention of the name.
bool anyMention(llvm::StringRef text, std::string_view name,
                llvm::function_ref<bool(llvm::StringRef, llvm::StringRef)> test) {
  for (size_t at = 0; (at = text.find(name, at)) != llvm::StringRef::npos; at += name.size()) {
    const llvm::StringRef before = text.take_front(at);
    const llvm::StringRef rest = text.drop_front(at + name.size());
    if ((before.empty() || !isIdentifierChar(before.back())) &&
        (rest.empty() || !isIdentifierChar(rest.front())) && test(before, rest))
      return true;
  }
  return false;
}

bool isUse(llvm::StringRef before, llvm::StringRef) { return !endsInResultType(before); }

bool isSetting(llvm::StringRef before, llvm::StringRef rest) {
  rest = rest.ltrim();
  if (!rest.starts_with("(") && !rest.starts_with("{"))
    return rest.starts_with("|=") || rest.starts_with("&=") ||
           (rest.starts_with("=") && !rest.starts_with("=="));
  // A definition, or a constructor's initialiser.
  return before.rtrim().ends_with(":") || before.rtrim().ends_with(",") || endsInResultType(before);
}

} // namespace

bool Mentions::has(std::string_view path, const std::string &word, bool needsUse) {
  auto [known, isNew] = known_.try_emplace({path, word, needsUse});
  if (!isNew)
    return known->second;
  const SourceFile *file = files_.read(std::string(path));
  return known->second = !file      ? files_.exists(std::string(path))
                         : needsUse ? anyMention(file->text(), word, isUse)
                                    : contains(file->text(), word);
}

bool Mentions::mayCall(llvm::ArrayRef<std::string_view> paths, const Callee &callee,
                       bool needsUse) {
  return llvm::any_of(paths,
                      [&](std::string_view path) { return has(path, callee.scope, false); }) &&
         (callee.isOperator() || llvm::any_of(paths, [&](std::string_view path) {
            return has(path, callee.name, needsUse && path != paths.front());
          }));
}

bool Mentions::maySet(const std::string &path, const std::set<std::string> &names) {
  const SourceFile *file = files_.read(path);
  return !file ? files_.exists(path) : llvm::any_of(names, [&](const std::string &name) {
    return anyMention(file->text(), name, isSetting);
  });
}

} // namespace cuarch
