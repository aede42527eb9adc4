#include "Source/Python/Inputs/Assignments.h"

#include "Model/Libraries.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <utility>

namespace cuarch {
namespace {

/// A smaller number may still be a size where its key says so, since layers multiply it.
constexpr int64_t smallestNamedSize = 17;
constexpr int64_t halfMultiple = 8;

bool isValueChar(char c) { return isIdentifierChar(c) || isAnyOf(c, ".-+/@"); }

std::optional<int64_t> numberOf(const Assignment &assignment) {
  if (!isDigit(assignment.value.front()))
    return std::nullopt;
  return parseInteger(replaceAll(assignment.value, "_", ""));
}

} // namespace

std::string plainKey(std::string_view word) {
  return replaceAll(toLower(trim(word.substr(word.rfind('.') + 1), "-+")), "-", "_");
}

bool isConfigFile(std::string_view path) {
  return isOneOf(path::extension(path), {".yaml", ".yml", ".json", ".toml", ".gin"});
}

bool isJobScript(std::string_view path) {
  return holds(Libraries::builtin().words("job-scripts"), path::extension(path));
}

bool isPythonCode(std::string_view path) {
  return isOneOf(path::extension(path), {".py", ".ipynb"});
}

std::vector<Assignment> assignmentsIn(std::string_view text) {
  std::vector<Assignment> found;
  std::string key;
  bool isBareOption = false;
  for (size_t at = 0; at < text.size() && text.size() <= maxConfigBytes; ++at) {
    if (text[at] == '#' && (at == 0 || isSpace(text[at - 1])))
      at = std::min(text.find('\n', at), text.size());
    size_t begin = at;
    while (at < text.size() && isValueChar(text[at]))
      ++at;
    std::string_view word = text.substr(begin, at - begin);
    if (trim(word, "-").empty())
      continue;
    size_t next = text.find_first_not_of("\"' ", at);
    bool isKey = next < text.size() && isAnyOf(text[next], ":=");
    if (isKey || word.starts_with("--")) {
      // DeepSpeed writes `"bf16": {"enabled": true}`.
      key = word == "enabled" && isOneOf(key, {"fp16", "bf16"}) ? key : plainKey(word);
      isBareOption = !isKey;
      if (isBareOption)
        found.push_back({key, "true", begin});
    } else if (std::exchange(isBareOption, false)) {
      found.back() = {key, word, begin};
    } else {
      found.push_back({key, word, begin});
    }
  }
  return found;
}

std::string keyBefore(Span value) {
  const std::string &text = value.file->text();
  size_t end = value.begin;
  while (end > 0 && !isLetter(text[end - 1])) {
    // A list's earlier lines may end in comments.
    if (text[--end] == '\n') {
      Span line = value.file->line(value.file->lineOf(end));
      end = std::min(end, line.begin + std::min(line.text().find('#'), line.text().size()));
    }
  }
  size_t begin = end;
  while (begin > 0 && (isIdentifierChar(text[begin - 1]) || text[begin - 1] == '-'))
    --begin;
  while (end < value.begin && isIdentifierChar(text[end]))
    ++end;
  std::string key = text.substr(begin, end - begin);
  // `for width in 512 768`.
  return key == "in" && begin > 0 ? keyBefore(value.file->span(begin, begin)) : key;
}

std::vector<Assignment> oddSizesAmong(const std::vector<Assignment> &assignments) {
  const Libraries &libraries = Libraries::builtin();
  std::vector<Assignment> odd;
  std::vector<Assignment> widths;
  std::vector<Assignment> headCounts;
  for (const Assignment &each : assignments) {
    int64_t number = numberOf(each).value_or(0);
    if (number <= 0)
      continue;
    if (libraries.matches("head-settings", each.key))
      headCounts.push_back(each);
    else if (number >= smallestNamedSize && libraries.matches("width-settings", each.key))
      widths.push_back(each);
    if (number % halfMultiple != 0 && number >= smallestNamedSize &&
        (libraries.matches("size-settings", each.key) ||
         (number >= libraries.smallestPaddedSize &&
          !libraries.matches("not-size-settings", each.key))))
      odd.push_back(each);
  }
  // A list of counts is for stages that widen, of which the first has the width as it is written.
  if (headCounts.size() > widths.size() && !widths.empty())
    headCounts.resize(widths.size());
  for (const Assignment &count : headCounts) {
    int64_t heads = *numberOf(count);
    if (widths.empty() && (heads & (heads - 1)) != 0)
      odd.push_back(count);
    for (const Assignment &each : widths)
      if (int64_t width = *numberOf(each); width % heads == 0 &&
                                           width / heads % halfMultiple != 0 &&
                                           !holds(odd, each.offset, &Assignment::offset))
        odd.push_back(each);
  }
  return odd;
}

size_t countSizes(const std::vector<Assignment> &assignments) {
  return std::ranges::count_if(assignments, [](const Assignment &each) {
    return numberOf(each) && Libraries::builtin().matches("size-settings", each.key);
  });
}

DataType halfTypeIn(std::string_view text) {
  if (contains(text, "bfloat16") || contains(text, "bf16"))
    return DataType::Bf16;
  return contains(text, "float16") || contains(text, "fp16") || contains(text, "half") ||
                 contains(text, "16-mixed") || contains(text, "HalfTensor")
             ? DataType::Fp16
             : DataType::Unknown;
}

DataType precisionSetBy(const Assignment &assignment) {
  bool isOn = isOneOf(assignment.value, {"true", "True", "16"});
  DataType type = halfTypeIn(isOn ? assignment.key : assignment.value);
  if ((!isOn && type == DataType::Unknown) ||
      !Libraries::builtin().matches("precision-settings", assignment.key))
    return DataType::Unknown;
  return type == DataType::Unknown ? DataType::Fp16 : type;
}

} // namespace cuarch
