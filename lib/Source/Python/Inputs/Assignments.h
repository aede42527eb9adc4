#pragma once

#include "Model/SizeFacts.h"
#include "Support/SourceFile.h"

/// A look at the `key: value`, `key=value` and `--key value` of configuration files and command
/// lines, with no parse.
namespace cuarch {

struct Assignment {
  /// Its last part, in lower case and with "_" for "-". Each item of a list has the list's key.
  std::string key;
  /// "true" for an option that has none.
  std::string_view value;
  size_t offset = 0;
};

/// A larger YAML or JSON file is a data set, and no configuration.
inline constexpr size_t maxConfigBytes = 256 << 10;

/// How many files that write the same odd size are evaluated for it.
inline constexpr size_t maxRepeatsTried = 3;

bool isConfigFile(std::string_view path);
bool isJobScript(std::string_view path);
bool isPythonCode(std::string_view path);

/// An option or a dotted name, as `Assignment::key` spells it.
std::string plainKey(std::string_view word);
/// Empty for text over `maxConfigBytes`.
std::vector<Assignment> assignmentsIn(std::string_view text);
/// The key of the value that stands at the span, as it is spelt.
std::string keyBefore(Span value);

/// The numbers that may be unaligned sizes, alone or once they are shared among heads.
std::vector<Assignment> oddSizesAmong(const std::vector<Assignment> &assignments);
inline bool mayHoldOddSize(const std::vector<Assignment> &assignments) {
  return !oddSizesAmong(assignments).empty();
}
/// How many of the keys are named like sizes.
size_t countSizes(const std::vector<Assignment> &assignments);
/// The 16-bit type that the text names, if any: "bf16-mixed", "torch.float16".
DataType halfTypeIn(std::string_view text);
/// The type that it switches a model to, if any.
DataType precisionSetBy(const Assignment &assignment);

} // namespace cuarch
