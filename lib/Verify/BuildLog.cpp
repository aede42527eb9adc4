#include "Verify/BuildLog.h"

#include "Support/RulesTable.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

namespace cuarch {
namespace {

using Lines = std::vector<std::string>;

/// A longer line is a command, or a template's name.
constexpr size_t longestCause = 400;
/// Later errors are taken to follow from these.
constexpr size_t mostSuspects = 3;

/// Without the colours and the redrawn lines of a terminal.
Lines plainLines(std::string_view log) {
  std::string plain;
  for (size_t at = 0; at < log.size(); ++at)
    if (log.substr(at).starts_with("\033["))
      for (++at; at < log.size() && !isLetter(log[at]);)
        ++at;
    else
      plain += log[at] == '\r' ? '\n' : log[at];
  Lines lines = splitWords(plain, "\n");
  for (std::string &line : lines)
    if (line.size() > longestCause)
      line = line.substr(0, longestCause) + "...";
  std::erase_if(lines, [](const std::string &line) { return trim(line).empty(); });
  return lines;
}

llvm::Regex anyOf(const RulesTable &patterns) { return {join(patterns.texts(), "|")}; }

/// CMake puts the place on one line, and the message indented below it.
std::string withContinuation(const Lines &lines, size_t index) {
  std::string text = lines[index];
  if (trim(text).starts_with("CMake Error"))
    for (++index;
         index < lines.size() && lines[index].starts_with(' ') && text.size() < longestCause;
         ++index)
      text += lines[index];
  return join(splitWords(text), " ");
}

/// The lines that may say why the build failed, the likeliest first.
Lines suspectsIn(const Lines &lines, const RulesTable &rules) {
  const llvm::Regex error = anyOf(rules["errors"]), hint = anyOf(rules["hints"]),
                    summary = anyOf(rules["summaries"]);
  Lines suspects;
  for (size_t index = 0; index < lines.size(); ++index)
    if (error.match(lines[index]))
      suspects.push_back(withContinuation(lines, index));
  for (const std::string &line : llvm::reverse(lines))
    if (suspects.empty() && hint.match(line))
      suspects.emplace_back(trim(line));
  for (const std::string &line : llvm::reverse(lines))
    if (suspects.empty() && !summary.match(line))
      suspects.emplace_back(trim(line));
  return suspects;
}

} // namespace

void explainFailure(Proof::Problem &problem, std::string_view log) {
  const RulesTable rules = RulesTable::read("build-errors.yaml");
  const Lines suspects = suspectsIn(plainLines(log), rules);
  if (suspects.empty())
    return;
  problem.cause = suspects.front();
  // A tool's own words may be a later error's, as nvcc's are inside CMake's trial of it.
  for (size_t index = 0; index < std::min(suspects.size(), mostSuspects); ++index)
    for (const RulesTable &remedy : rules["remedies"])
      if (llvm::Regex(remedy["when"].text()).match(suspects[index]) &&
          contains(log, remedy["with"].text())) {
        problem.cause = suspects[index];
        problem.advice = remedy["do"].text();
        return;
      }
}

} // namespace cuarch
