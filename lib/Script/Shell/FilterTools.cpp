// Programs that turn their input into their output.
#include "Script/Shell/Commands.h"
#include "Script/Shell/Regex.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch::shell {
namespace {

Status printLines(Shell &shell, const std::vector<Text> &lines, const Input &input) {
  shell.print(joinLines(lines));
  return {.code = input.isMissing};
}

Status runCat(Shell &shell, const Call &call) {
  Input input(shell, call, Options(call, "").operands);
  shell.print(input.text);
  return {.code = input.isMissing};
}

Status runTee(Shell &shell, const Call &call) {
  Options options(call, "");
  Text text = shell.takeInput();
  for (const Text &file : options.operands)
    shell.writeFile(file, text, options.has("a append"));
  shell.print(text);
  return {};
}

Status runHeadOrTail(Shell &shell, const Call &call) {
  Options options(call, "n c lines bytes");
  Input input(shell, call, options.operands);
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  const Text *given = options.value("n c lines bytes");
  std::string count = given ? given->str() : "10";
  std::optional<int64_t> number = parseInteger(trim(count, "+-"));
  if (!number || !options.areAmong("n c lines bytes q"))
    return shell.unknownResult(call);
  bool countsBytes = options.has("c bytes");
  std::vector<Text> lines = linesOf(input.text);
  int64_t size = countsBytes ? input.text.size() : lines.size();
  int64_t some = std::min(*number, size);
  int64_t begin = 0;
  int64_t end = size;
  if (call.program() == "head")
    end = count[0] == '-' ? size - some : some;
  else
    begin = count[0] == '+' ? std::clamp<int64_t>(*number - 1, 0, size) : size - some;
  if (!countsBytes)
    return printLines(shell, {lines.begin() + begin, lines.begin() + end}, input);
  shell.print(input.text.substr(begin, end - begin));
  return {.code = input.isMissing};
}

/// Whether a list such as "1,3-" holds the number.
bool isSelected(const std::vector<std::string> &ranges, int64_t number) {
  return std::ranges::any_of(ranges, [&](const std::string &range) {
    std::vector<std::string> ends = split(range, '-');
    return parseInteger(ends.front()).value_or(1) <= number &&
           number <= parseInteger(ends.back()).value_or(number);
  });
}

Status runCut(Shell &shell, const Call &call) {
  constexpr std::string_view known = "d f c b delimiter fields characters";
  Options options(call, known);
  Input input(shell, call, options.operands);
  const Text *list = options.value("f c b fields characters");
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  if (!list || !options.areAmong(concat(known, " s")))
    return shell.unknownResult(call);
  std::vector<std::string> ranges = split(list->str(), ',');
  bool byField = options.has("f fields");
  std::string delimiter = options.has("d delimiter") ? options.value("d delimiter")->str() : "\t";
  std::vector<Text> lines;
  for (const Text &line : linesOf(input.text)) {
    std::vector<Text> fields = byField ? line.split(delimiter) : std::vector<Text>();
    std::vector<Text> kept;
    size_t count = byField ? fields.size() : line.size();
    shell.budget().spend(count / 8);
    for (size_t i = 0; i < count; ++i)
      if (isSelected(ranges, i + 1))
        kept.push_back(byField ? fields[i] : line.substr(i, 1));
    if (fields.size() != 1)
      lines.push_back(Text::join(kept, byField ? delimiter : ""));
    else if (!options.has("s"))
      lines.push_back(line);
  }
  return printLines(shell, lines, input);
}

/// The characters of a set such as "a-z[:digit:]".
std::string expandSet(const Text &written) {
  std::string set = unescape(written).str();
  for (auto [name, members] : {std::pair{"[:lower:]", "a-z"},
                               {"[:upper:]", "A-Z"},
                               {"[:digit:]", "0-9"},
                               {"[:alpha:]", "A-Za-z"},
                               {"[:alnum:]", "0-9A-Za-z"},
                               {"[:space:]", "\t\n\v\f\r "},
                               {"[:blank:]", "\t "},
                               {"[:punct:]", "!-/:-@[-`{-~"}})
    set = replaceAll(set, name, members);
  std::string out;
  for (size_t i = 0; i < set.size(); ++i) {
    bool isRange = i + 2 < set.size() && set[i + 1] == '-';
    for (int c = static_cast<unsigned char>(set[i]);
         c <= static_cast<unsigned char>(set[isRange ? i + 2 : i]); ++c)
      out += static_cast<char>(c);
    i += isRange ? 2 : 0;
  }
  return out;
}

Status runTr(Shell &shell, const Call &call) {
  Options options(call, "", true);
  Input input(shell, call, {});
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  if (options.operands.empty() || !options.areAmong("d s c"))
    return shell.unknownResult(call);
  shell.budget().spend(input.text.size() / 16);
  std::string from = expandSet(options.operands.front());
  std::string to = expandSet(options.operands.back());
  bool translates = options.operands.size() > 1 && !options.has("d") && !to.empty();
  bool complements = options.has("c");
  Text out;
  for (size_t i = 0; i < input.text.size(); ++i) {
    Text c = input.text.substr(i, 1);
    size_t index = from.rfind(c.str());
    bool isInSet = (index != Text::npos) != complements;
    if (isInSet && options.has("d"))
      continue;
    if (isInSet && translates)
      c = c.derive(to.substr(std::min(index, to.size() - 1), 1));
    bool squeezes = options.operands.size() > 1 ? contains(to, c.str()) : isInSet;
    if (!options.has("s") || !squeezes || !out.str().ends_with(c.str()))
      out += c;
  }
  shell.print(out);
  return {};
}

Status runWc(Shell &shell, const Call &call) {
  Options options(call, "");
  Input input(shell, call, options.operands);
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  if (options.given.size() != 1 || !options.operands.empty() || !options.areAmong("l w c m"))
    return shell.unknownResult(call);
  size_t count = options.has("l")   ? std::ranges::count(input.text.str(), '\n')
                 : options.has("w") ? input.text.words().size()
                                    : input.text.size();
  return printLines(shell, {std::to_string(count)}, input);
}

/// uniq, tac, rev and paste -s.
Status runRearranger(Shell &shell, const Call &call) {
  Options options(call, "d");
  Input input(shell, call, options.operands);
  std::string_view program = call.program();
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  if (program == "paste" ? !options.has("s") : !options.given.empty())
    return shell.unknownResult(call);
  std::vector<Text> lines = linesOf(input.text);
  if (program == "uniq")
    lines.erase(std::ranges::unique(lines, {}, &Text::str).begin(), lines.end());
  else if (program == "tac")
    std::ranges::reverse(lines);
  else if (program == "paste")
    lines = {Text::join(lines, options.has("d") ? unescape(*options.value("d")) : "\t")};
  else
    for (Text &line : lines)
      line = line.derive({line.str().rbegin(), line.str().rend()});
  return printLines(shell, lines, input);
}

/// Orders runs of digits by their value, as `sort -V` does.
std::string versionKey(const std::string &text) {
  constexpr size_t width = 12;
  std::string key;
  for (size_t at = 0; at < text.size();) {
    size_t end = std::min(text.find_first_not_of("0123456789", at), text.size());
    if (end == at)
      key += text[end++];
    else
      key += std::string(width - std::min(width, end - at), '0') + text.substr(at, end - at);
    at = end;
  }
  return key;
}

/// The parts of a line that `grep -o` prints.
void addMatches(const Regex &regex, const Text &line, std::vector<Text> &out) {
  for (size_t from = 0; from < line.size();) {
    std::optional<Regex::Match> match = regex.search(line.str(), from);
    if (!match)
      return;
    if (Text found = match->front().of(line); !found.empty())
      out.push_back(found);
    from = std::max(match->front().end, from + 1);
  }
}

std::optional<Regex> grepPattern(Shell &shell, const Call &call, const Options &options,
                                 const std::vector<std::string> &patterns) {
  using enum Regex::Syntax;
  bool isFixed = options.has("F") || call.program() == "fgrep";
  Regex::Syntax syntax = options.has("E") || call.program() == "egrep" ? Extended : Basic;
  if (options.has("P"))
    syntax = Perl;
  std::vector<std::string> choices;
  for (std::string pattern : patterns) {
    for (char special : std::string_view(isFixed ? "\\.[*^$" : ""))
      pattern = replaceAll(pattern, {&special, 1}, concat('\\', special));
    if (options.has("w x"))
      pattern = options.has("x") ? concat("^", pattern, "$") : concat("\\b", pattern, "\\b");
    choices.push_back(pattern);
  }
  return Regex::compile(join(choices, syntax == Basic ? "\\|" : "|"), syntax, shell.budget(),
                        options.has("i ignore-case"));
}

Status runSort(Shell &shell, const Call &call) {
  Options options(call, "k t o");
  Input input(shell, call, options.operands);
  if (input.doubt)
    return shell.unknownResult(input.doubt);
  if (!options.areAmong("n g r u V C c version-sort"))
    return shell.unknownResult(call);
  auto key = [&](const Text &line) {
    if (options.has("n g"))
      return std::pair(std::strtod(line.str().c_str(), nullptr), std::string());
    return std::pair(0.0, options.has("V version-sort") ? versionKey(line.str()) : line.str());
  };
  std::vector<Text> lines = linesOf(input.text);
  shell.budget().spend(lines.size() * 4);
  if (options.has("C c"))
    return {.code = !std::ranges::is_sorted(lines, {}, key)};
  if (!options.has("u"))
    std::ranges::sort(lines, {}, &Text::str);
  std::ranges::stable_sort(lines, {}, key);
  if (options.has("u"))
    lines.erase(std::ranges::unique(lines, {}, key).begin(), lines.end());
  if (options.has("r"))
    std::ranges::reverse(lines);
  return printLines(shell, lines, input);
}

Status runGrep(Shell &shell, const Call &call) {
  Options options(call, "e m A B C f");
  std::vector<std::string> patterns;
  for (const auto &[name, value] : options.given)
    if (name == "e")
      patterns.push_back(value.str());
  std::span<const Text> files = options.operands;
  if (patterns.empty() && !files.empty()) {
    patterns = {files[0].str()};
    files = files.subspan(1);
  }
  Input input(shell, call, files);
  bool isQuiet = options.has("q quiet");
  std::optional<Regex> regex = grepPattern(shell, call, options, patterns);
  if (input.doubt && isQuiet)
    return {.doubt = computedFrom(input.doubt).doubt()};
  if (input.doubt)
    return {.doubt = shell.unknownResult(input.doubt).doubt};
  if (!regex || (files.size() > 1 && !options.has("h q")) ||
      !options.areAmong("e m E F G P i o q s v w x c h a quiet ignore-case color"))
    return {.doubt = shell.unknownResult(call).doubt};
  int64_t most = options.has("m") ? parseInteger(options.value("m")->str()).value_or(1) : -1;
  int64_t count = 0;
  std::vector<Text> lines;
  for (const Text &line : linesOf(input.text)) {
    if (count == most || regex->search(line.str()).has_value() == options.has("v"))
      continue;
    ++count;
    if (options.has("o"))
      addMatches(*regex, line, lines);
    else
      lines.push_back(line);
  }
  if (!isQuiet)
    shell.print(options.has("c") && !input.isMissing ? concat(count, "\n") : joinLines(lines));
  return {.code = input.isMissing ? 2 : count == 0};
}

constexpr NamedCommand filters[] = {
    {"cat", runCat},         {"tee", runTee},        {"head", runHeadOrTail},
    {"tail", runHeadOrTail}, {"cut", runCut},        {"tr", runTr},
    {"wc", runWc},           {"sort", runSort},      {"uniq", runRearranger},
    {"tac", runRearranger},  {"rev", runRearranger}, {"paste", runRearranger},
    {"grep", runGrep},       {"egrep", runGrep},     {"fgrep", runGrep},
    {"sed", runSed},         {"awk", runAwk},        {"gawk", runAwk},
    {"mawk", runAwk}};

} // namespace

std::span<const NamedCommand> filterTools() { return filters; }

} // namespace cuarch::shell
