#pragma once

#include "Support/Doubts.h"

#include <optional>

/// Reasoning about text that may have holes, for the shell and for Make.
namespace cuarch::shell {

/// Yes, no, or not known.
struct Truth {
  bool value = false;
  DoubtRef doubt;

  Truth(bool known) : value(known) {}
  Truth(DoubtRef why) : doubt(std::move(why)) {}
  bool isTrue() const { return !doubt && value; }
  bool isFalse() const { return !doubt && !value; }
  Truth operator!() const { return doubt ? *this : Truth(!value); }
};

Truth both(const Truth &one, const Truth &other);
Truth either(const Truth &one, const Truth &other);
Truth isEmpty(const Text &text);
Truth areEqual(const Text &one, const Text &other);

DoubtRef doubtAmong(const std::vector<Text> &texts);
/// A hole for something computed from a value with this doubt, whose candidates no longer apply.
Text computedFrom(const DoubtRef &doubt);
/// A hole for something that a value with this doubt picks out, as a computed name does.
Text chosenBy(const DoubtRef &doubt);
/// `one` or `other`, as a condition with this doubt falls.
Text oneOf(const Text &one, const Text &other, const DoubtRef &condition);

/// From the first byte of the range to its last, where both were written in one file.
Span spanOf(const Text &text, size_t begin, size_t end);
inline Span spanOf(const Text &text) { return spanOf(text, 0, text.size()); }
std::vector<std::string> stringsOf(const std::vector<Text> &texts);
/// The lines, without their ends.
std::vector<Text> linesOf(const Text &text);
Text joinLines(const std::vector<Text> &lines);
/// Replaces \n, \t and their kin.
Text unescape(const Text &text);
/// Whether a comparison such as "<=" or "!=" holds of two values that are in this order.
bool satisfies(std::partial_ordering order, std::string_view comparison);
bool isName(std::string_view text);
/// Whether `word` is one of the words of `list`, which single spaces separate.
bool isListed(std::string_view word, std::string_view list);

/// Whether `text` matches a pattern of `case`, in which a backslash quotes.
bool matchesPattern(const std::string &pattern, const std::string &text);
bool hasWildcard(std::string_view pattern);

} // namespace cuarch::shell
