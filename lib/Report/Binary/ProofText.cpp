#include "Report/Binary/Reports.h"
#include "Report/Binary/Wording.h"
#include "Report/MatrixReport.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

using Table = std::vector<std::vector<Cell>>;

constexpr size_t outputsShown = 30;
constexpr size_t problemsShown = 20;

std::string outputsTable(const Proof &proof, const Terminal &terminal) {
  if (proof.outputs.empty())
    return {};
  Table table{
      {{"output", Tone::Bold}, {"cubins", Tone::Bold}, {"PTX", Tone::Bold}, {"size", Tone::Bold}}};
  for (const Proof::Output &output : proof.outputs)
    if (table.size() <= outputsShown)
      table.push_back({{fileInWords(output.images.path, terminal)},
                       {archsCell(output.images, Image::Kind::Cubin)},
                       {archsCell(output.images, Image::Kind::Ptx)},
                       {sizeInWords(output.images.size)}});
  std::string out = renderTable(table, terminal);
  if (proof.outputs.size() > outputsShown)
    out += concat("and ", proof.outputs.size() - outputsShown, " more\n");
  return out;
}

/// A line for each declared GPU; the standard ones share a line for each verdict.
std::string gpuLines(const Proof &proof, const Terminal &terminal) {
  Table table;
  std::map<Verdict, std::vector<std::string>> byVerdict;
  for (const GpuOutcome &outcome : proof.gpus) {
    byVerdict[outcome.verdict].push_back(outcome.gpu.name);
    const bool loads = outcome.verdict <= Verdict::Jit;
    if (!loads && outcome.newerDriver) {
      table.push_back({{outcome.gpu.name, Tone::Bold},
                       {outcome.gpu.capability.dotted(), Tone::Faint},
                       {std::string(oldDriverLabel), Tone::Bad},
                       {concat("needs driver ", outcome.newerDriver)}});
      continue;
    }
    table.push_back({{outcome.gpu.name, Tone::Bold},
                     {outcome.gpu.capability.dotted(), Tone::Faint},
                     {std::string(verdictName(outcome.verdict)), toneOf(outcome.verdict)},
                     {loads ? concat(verdictInWords(outcome.verdict),
                                     outcome.driver ? concat("; driver ", outcome.driver) : "")
                            : ""}});
  }
  if (proof.gpusDeclared)
    return renderTable(table, terminal, "  ");
  std::string out;
  for (const auto &[verdict, names] : byVerdict)
    out += labelledLine(verdictName(verdict), toneOf(verdict), join(names, ", "), terminal);
  return out;
}

std::string stepLines(const Proof &proof, const Terminal &terminal) {
  std::string out;
  for (const Proof::Step &step : proof.steps) {
    constexpr std::pair<std::string_view, Tone> results[] = {
        {"passed", Tone::Good}, {"failed", Tone::Bad}, {"not run", Tone::Faint}};
    const auto &[word, tone] = results[static_cast<size_t>(step.result)];
    out += labelledLine(word, tone, concat(step.name, ": ", step.detail), terminal);
  }
  for (const std::string &note : proof.notes)
    out += labelledLine("note", Tone::Info, note, terminal);
  for (const Proof::Output &output : proof.outputs)
    out += compiledOutLines(output.images, fileInWords(output.images.path, terminal) + ": ", false,
                            terminal);
  if (!proof.leftovers.empty()) {
    std::vector<std::string> names;
    names.reserve(proof.leftovers.size());
    for (const std::string &file : proof.leftovers)
      names.push_back(fileInWords(file, terminal));
    out += labelledLine("left", Tone::Warning,
                        concat("a plain build would reuse the retargeted ",
                               listInWords(names, "and", 12), "; clean before one"),
                        terminal);
  }
  return out;
}

std::string problemLines(const Proof::Problem &problem, const Terminal &terminal) {
  std::string out =
      problem.place ? errorLine(terminal.placeOf(problem.place), problem.message, terminal)
                    : errorLine(fileInWords(problem.path, terminal),
                                (problem.path.empty() ? "" : "it ") + problem.message, terminal);
  if (problem.planned)
    out += concat("  ", terminal.paint(terminal.placeOf(problem.planned)),
                  ": the planned images are requested here\n");
  if (!problem.symptom.empty())
    out += labelledLine("you would see", Tone::Faint, problem.symptom, terminal);
  if (!problem.cause.empty())
    out += labelledLine("because      ", Tone::Faint, problem.cause, terminal);
  if (!problem.advice.empty())
    out += labelledLine(problem.kind == Proof::Problem::Kind::BadPtx ? "because      "
                                                                     : "what to do   ",
                        Tone::Faint, problem.advice, terminal);
  return out;
}

std::string conclusion(const Proof &proof, const Terminal &terminal) {
  const std::string toolkit =
      proof.toolkit ? concat(", built with CUDA ", proof.toolkit->majorMinor()) : "";
  if (!proof.verified()) {
    const bool buildFailed =
        holds(proof.problems, Proof::Problem::Kind::BuildFailed, &Proof::Problem::kind);
    return concat(terminal.paint("not verified", Tone::Bad), ": ",
                  buildFailed ? "the build failed" : counted(proof.problems.size(), "problem"),
                  '\n');
  }
  std::vector<std::string> names;
  names.reserve(proof.gpus.size());
  for (const GpuOutcome &outcome : proof.gpus)
    names.push_back(outcome.gpu.name);
  const std::string where = proof.gpusDeclared ? " for " + listInWords(names) : "";
  return concat(terminal.paint("verified", Tone::Good), terminal.paint(where), ": ",
                counted(proof.outputs.size(), "output"), toolkit, '\n');
}

} // namespace

std::string renderProofText(const Proof &proof, const Terminal &terminal) {
  std::vector<std::string> blocks = {outputsTable(proof, terminal), gpuLines(proof, terminal),
                                     stepLines(proof, terminal)};
  for (size_t index = 0; index < std::min(proof.problems.size(), problemsShown); ++index)
    blocks.push_back(problemLines(proof.problems[index], terminal));
  blocks.push_back(conclusion(proof, terminal));
  std::erase(blocks, "");
  return join(blocks, "\n");
}

} // namespace cuarch
