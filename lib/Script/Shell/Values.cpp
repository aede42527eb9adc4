#include "Script/Shell/Values.h"

#include "Support/Strings.h"

#include <algorithm>
#include <fnmatch.h>

namespace cuarch::shell {
namespace {

/// What is certain to start the value. A merge may have put a separator before the hole.
std::string_view certainStart(const Text &text) {
  std::string_view start = std::string_view(text.str()).substr(0, text.str().find(Text::hole));
  return start.substr(0, start.find_last_not_of(" ;\n") + 1);
}

/// A detail of the machine that chooses between values is no longer a mere detail.
Doubt asChoice(const Doubt &doubt) {
  return {doubt.kind == Doubt::Kind::Incidental ? Doubt::Kind::Unknown : doubt.kind, doubt.place,
          doubt.reason, doubt.remedy};
}

} // namespace

Truth both(const Truth &one, const Truth &other) {
  if (one.isFalse() || other.isFalse())
    return false;
  DoubtRef doubt = graver(one.doubt, other.doubt);
  return doubt ? Truth(doubt) : Truth(true);
}

Truth either(const Truth &one, const Truth &other) { return !both(!one, !other); }

Truth isEmpty(const Text &text) {
  DoubtRef doubt = text.doubt();
  if (!doubt)
    return text.empty();
  bool hasKnownPart =
      std::ranges::any_of(text.str(), [](char c) { return c != Text::hole && !isSpace(c); });
  return hasKnownPart ? Truth(false) : Truth(doubt);
}

Truth areEqual(const Text &one, const Text &other) {
  DoubtRef doubt = graver(one.doubt(), other.doubt());
  if (!doubt)
    return one.str() == other.str();
  if (one.empty() || other.empty())
    return both(isEmpty(one), isEmpty(other));
  if ((other.isKnown() && !other.str().starts_with(certainStart(one))) ||
      (one.isKnown() && !one.str().starts_with(certainStart(other))))
    return false;
  return doubt;
}

DoubtRef doubtAmong(const std::vector<Text> &texts) {
  DoubtRef doubt;
  for (const Text &text : texts)
    doubt = graver(doubt, text.doubt());
  return doubt;
}

Text computedFrom(const DoubtRef &doubt) {
  return Text::unknown(Doubt{doubt->kind, doubt->place, doubt->reason, doubt->remedy});
}

Text chosenBy(const DoubtRef &doubt) { return Text::unknown(asChoice(*doubt)); }

Text oneOf(const Text &one, const Text &other, const DoubtRef &condition) {
  return Text::merge(one, other, asChoice(*condition), " ;\n");
}

Span spanOf(const Text &text, size_t begin, size_t end) {
  Span first = text.originAt(begin);
  Span last = end > begin ? text.originAt(end - 1) : first;
  if (!first)
    return text.substr(begin, end - begin).origin();
  if (last.file == first.file && last.end > first.end)
    first.end = last.end;
  return first;
}

std::vector<std::string> stringsOf(const std::vector<Text> &texts) {
  std::vector<std::string> strings;
  strings.reserve(texts.size());
  for (const Text &text : texts)
    strings.push_back(text.str());
  return strings;
}

std::vector<Text> linesOf(const Text &text) {
  std::vector<Text> lines = text.split("\n");
  if (lines.back().empty())
    lines.pop_back();
  return lines;
}

Text joinLines(const std::vector<Text> &lines) {
  return lines.empty() ? Text() : Text::join(lines, "\n") + "\n";
}

Text unescape(const Text &text) {
  constexpr std::string_view letters = "abefnrtv\\";
  constexpr std::string_view meanings = "\a\b\x1b\f\n\r\t\v\\";
  const std::string &source = text.str();
  Text out;
  size_t done = 0;
  for (size_t at = 0; (at = source.find('\\', at)) != Text::npos && at + 1 < source.size();) {
    size_t end = at + 1;
    char meaning = 0;
    if (size_t letter = letters.find(source[end]); letter != Text::npos) {
      meaning = meanings[letter];
      ++end;
    } else {
      for (; end < at + 4 && source[end] >= '0' && source[end] <= '7'; ++end)
        meaning = static_cast<char>(meaning * 8 + source[end] - '0');
    }
    if (end > at + 1 && meaning != Text::hole) {
      out += text.substr(done, at - done) + std::string(1, meaning);
      done = end;
    }
    at = end;
  }
  return out + text.substr(done);
}

bool satisfies(std::partial_ordering order, std::string_view comparison) {
  return isListed(comparison, order < 0    ? "< <= != -lt -le -ne"
                              : order > 0  ? "> >= != -gt -ge -ne"
                              : order == 0 ? "= == <= >= -eq -le -ge"
                                           : "!=");
}

bool isName(std::string_view text) {
  return !text.empty() && !isDigit(text[0]) && std::ranges::all_of(text, isIdentifierChar);
}

bool isListed(std::string_view word, std::string_view list) {
  for (size_t at = 0; at < list.size();) {
    size_t end = std::min(list.find(' ', at), list.size());
    if (list.substr(at, end - at) == word)
      return true;
    at = end + 1;
  }
  return false;
}

bool matchesPattern(const std::string &pattern, const std::string &text) {
  return fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

bool hasWildcard(std::string_view pattern) { return pattern.find_first_of("*?[") != Text::npos; }

} // namespace cuarch::shell
