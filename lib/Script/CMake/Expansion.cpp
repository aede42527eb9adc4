#include "Script/CMake/Interpreter.h"
#include "Support/Strings.h"

#include <llvm/ADT/SmallVector.h>

namespace cuarch::cmake {
namespace {

/// The word between "$" and "{" where a reference starts at `at`: "", "ENV" or "CACHE".
std::optional<std::string_view> referenceKindAt(std::string_view text, size_t at) {
  for (std::string_view opening : {"${", "$ENV{", "$CACHE{"})
    if (text.substr(at).starts_with(opening))
      return opening.substr(1, opening.size() - 2);
  return std::nullopt;
}

/// What the backslash at `at` and the character after it stand for.
Text unescape(const Text &text, size_t at) {
  switch (text.str()[at + 1]) {
  case 'n':
    return "\n";
  case 'r':
    return "\r";
  case 't':
    return "\t";
  case '\n':
    return {};
  case ';':
    return text.substr(at, 2);
  default:
    return text.substr(at + 1, 1);
  }
}

/// The name, where the whole of `text` is one plain reference, as most that need expanding are.
std::optional<std::string_view> soleReference(std::string_view text) {
  if (text.starts_with("${") && text.back() == '}' && findAny(text, "$\\}", 2) == text.size() - 1)
    return text.substr(2, text.size() - 3);
  return std::nullopt;
}

void extend(Text &whole, Text part) {
  if (whole.empty())
    whole = std::move(part);
  else
    whole += part;
}

/// Where the bytes of `text` from `first` to `last` were written.
Span originOf(const Text &text, size_t first, size_t last) {
  if (Span whole = text.verbatimOrigin())
    return whole.file->span(whole.begin + first, whole.begin + last + 1);
  Span begin = text.originAt(first);
  Span end = text.originAt(last);
  if (begin.file == end.file && begin.begin < end.end)
    begin.end = end.end;
  return begin;
}

} // namespace

Span Interpreter::placeOf(Span written) const {
  return context_.generated ? context_.generated->place : written;
}

Text Interpreter::textOf(const Argument &argument) const {
  Span content = argument.content;
  Text text = context_.generated
                  ? context_.generated->code.substr(content.begin, content.end - content.begin)
                  : Text::at(content);
  if (!context_.macroArguments || argument.quoting == Argument::Quoting::Bracket ||
      !contains(text.str(), "${"))
    return text;
  for (const auto &[placeholder, value] : *context_.macroArguments)
    if (text.size() <= maxValueSize && contains(text.str(), placeholder))
      text = text.replaced(placeholder, value);
  return text;
}

Text Interpreter::valueOf(const Argument &argument) {
  if (argument.quoting == Argument::Quoting::Bracket)
    return textOf(argument);
  if (!context_.generated && !context_.macroArguments)
    if (auto name = soleReference(argument.content.text()))
      return get(*name, argument.content);
  Text text = textOf(argument);
  if (!contains(text.str(), "$") && !contains(text.str(), "\\"))
    return text;
  return expand(text);
}

Call Interpreter::expand(const Command &command, size_t first) {
  Call call{.name = command.name, .place = placeOf(command.span), .command = &command};
  call.arguments.reserve(command.arguments.size());
  call.sources.reserve(command.arguments.size());
  size_t bytes = 0;
  for (const Argument &argument : std::span(command.arguments).subspan(first)) {
    Text text = valueOf(argument);
    bytes += text.size();
    Call::Source source{placeOf(argument.span), argument.quoting != Argument::Quoting::Unquoted};
    if (source.quoted || (!text.empty() && text.str().find(';') == Text::npos)) {
      call.arguments.push_back(std::move(text));
    } else {
      List items = splitList(text);
      call.arguments.insert(call.arguments.end(), std::move_iterator(items.begin()),
                            std::move_iterator(items.end()));
    }
    call.sources.resize(call.size(), source);
  }
  charge(1 + call.size() / 2 + bytes / bytesPerStep, call.place);
  return call;
}

Text Interpreter::expand(const Text &text) {
  struct Open {
    std::string_view kind;
    size_t begin = 0;
    Text text;
  };
  const std::string &raw = text.str();
  if (auto name = soleReference(raw); name && text.verbatimOrigin())
    return get(*name, text.verbatimOrigin());
  // The first is the result, and each later one the name of an unfinished reference.
  llvm::SmallVector<Open, 3> open(1);
  size_t done = 0;
  auto keepUpTo = [&](size_t end, size_t resume) {
    if (end > done)
      extend(open.back().text, text.substr(done, end - done));
    done = resume;
  };
  for (size_t at = 0; at < raw.size(); ++at) {
    if (raw[at] == '\\' && at + 1 < raw.size()) {
      keepUpTo(at, at + 2);
      open.back().text += unescape(text, at++);
    } else if (auto kind = raw[at] == '$' ? referenceKindAt(raw, at) : std::nullopt) {
      keepUpTo(at, at + kind->size() + 2);
      open.push_back({*kind, at});
      at = done - 1;
    } else if (raw[at] == '}' && open.size() > 1) {
      keepUpTo(at, at + 1);
      Open name = std::move(open.back());
      open.pop_back();
      extend(open.back().text, reference(name.kind, name.text, originOf(text, name.begin, at)));
    }
  }
  keepUpTo(raw.size(), raw.size());
  if (open.size() > 1)
    return unknownText(Doubt::Kind::Unknown, text.origin(), "a \"${\" is never closed");
  return std::move(open.front().text);
}

Text Interpreter::reference(std::string_view kind, const Text &name, Span place) {
  if (!name.isKnown())
    return computedFrom(name);
  if (kind == "ENV")
    return lookUpEnvironment(name.str(), place).value_or(Text());
  if (kind.empty())
    return get(name.str(), place);
  ValueRef cached = project.cache.find(name.str());
  return cached ? read(name.str(), *cached, place) : Text();
}

} // namespace cuarch::cmake
