// Programs whose output follows from their arguments.
#include "Script/Shell/Commands.h"
#include "Script/Shell/Regex.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <cstdio>

namespace cuarch::shell {
namespace {

Status printLine(Shell &shell, const Text &line) {
  shell.print(line + "\n");
  return {};
}

Status runEcho(Shell &shell, const Call &call) {
  std::string flags;
  size_t first = 1;
  for (; first < call.arguments.size(); ++first) {
    const std::string &word = call.arguments[first].str();
    if (word.size() < 2 || word[0] != '-' || word.find_first_not_of("neE", 1) != Text::npos)
      break;
    flags += word;
  }
  Text line = Text::join(call.from(first).arguments, " ");
  shell.print((contains(flags, "e") ? unescape(line) : line) + (contains(flags, "n") ? "" : "\n"));
  return {};
}

/// `flags` is what stands between the `%` and the conversion's letter.
Text formatOne(const std::string &flags, char conversion, const Text &argument) {
  bool isText = contains("sbqc", {&conversion, 1});
  Text value = conversion == 'b' ? unescape(argument) : argument;
  if (conversion == 'c')
    value = value.substr(0, 1);
  if (isText && flags.empty())
    return value;
  if (!value.isKnown())
    return computedFrom(value.doubt());
  char buffer[512] = "";
  double number = std::strtod(value.str().c_str(), nullptr);
  if (isText)
    std::snprintf(buffer, sizeof buffer, concat("%", flags, "s").c_str(), value.str().c_str());
  else if (contains("diuxXo", {&conversion, 1}))
    std::snprintf(buffer, sizeof buffer, concat("%", flags, "ll", conversion).c_str(),
                  std::abs(number) < 1e18 ? static_cast<long long>(number) : 0LL);
  else if (contains("feEgG", {&conversion, 1}))
    std::snprintf(buffer, sizeof buffer, concat("%", flags, conversion).c_str(), number);
  return value.derive(buffer);
}

Status runPrintf(Shell &shell, const Call &call) {
  std::span<const Text> words = std::span(call.arguments).subspan(1);
  std::string variable;
  if (words.size() > 1 && words[0].str() == "-v") {
    variable = words[1].str();
    words = words.subspan(2);
  }
  if (!words.empty() && words[0].str() == "--")
    words = words.subspan(1);
  if (words.empty())
    return {.code = 2};
  Text text = formatText(unescape(words[0]), words.subspan(1), shell.budget());
  if (variable.empty())
    shell.print(text);
  else
    shell.assign(variable, text, call.place);
  return {};
}

Status runSeq(Shell &shell, const Call &call) {
  if (DoubtRef doubt = doubtAmong(call.arguments))
    return shell.unknownResult(doubt);
  std::vector<int64_t> numbers;
  for (const Text &word : call.from(1).arguments) {
    if (!parseInteger(word.str()) || word.size() > 12)
      return shell.unknownResult(call);
    numbers.push_back(*parseInteger(word.str()));
  }
  int64_t step = numbers.size() == 3 ? numbers[1] : 1;
  if (numbers.empty() || step == 0)
    return {.code = 1};
  for (int64_t n = numbers.size() > 1 ? numbers[0] : 1;
       step > 0 ? n <= numbers.back() : n >= numbers.back(); n += step) {
    shell.budget().spend(1);
    printLine(shell, std::to_string(n));
  }
  return {};
}

/// One operator of `expr`; nothing where its operands do not suit it.
std::optional<Text> applyExpr(const Text &left, std::string_view operation, const Text &right,
                              Budget &budget) {
  auto isNull = [](const Text &text) { return text.empty() || text.str() == "0"; };
  if (operation == "|")
    return isNull(left) ? right : left;
  if (operation == "&")
    return isNull(left) || isNull(right) ? "0" : left;
  if (operation == ":") {
    auto regex = Regex::compile("^" + right.str(), Regex::Syntax::Basic, budget);
    if (!regex)
      return std::nullopt;
    Regex::Match match = regex->search(left.str()).value_or(Regex::Match(2));
    return contains(right.str(), "\\(") && match.size() > 1 ? match[1].of(left)
                                                            : Text(std::to_string(match[0].end));
  }
  std::optional<int64_t> a = parseInteger(left.str());
  std::optional<int64_t> b = parseInteger(right.str());
  if (!isListed(operation, "+ - * / %")) {
    std::strong_ordering order = a && b ? *a <=> *b : left.str() <=> right.str();
    return satisfies(order, operation) ? "1" : "0";
  }
  bool divides = isListed(operation, "/ %");
  if (!a || !b || left.size() > 9 || right.size() > 9 || (divides && *b == 0))
    return std::nullopt;
  if (divides)
    return left.derive(std::to_string(operation == "/" ? *a / *b : *a % *b));
  return left.derive(std::to_string(operation == "*"   ? *a * *b
                                    : operation == "+" ? *a + *b
                                                       : *a - *b));
}

Status runExpr(Shell &shell, const Call &call) {
  if (DoubtRef doubt = doubtAmong(call.arguments))
    return {.doubt = shell.unknownResult(doubt).doubt};
  std::vector<Text> words = call.from(1).arguments;
  if (words.empty() || std::ranges::any_of(words, [](const Text &word) {
        return isListed(word.str(), "( match substr index length");
      }))
    return shell.unknownResult(call);
  for (std::string_view level : {":", "* / %", "+ -", "< <= = == != >= >", "&", "|"}) {
    for (size_t i = 1; i + 1 < words.size();) {
      if (!isListed(words[i].str(), level)) {
        i += 2;
        continue;
      }
      std::optional<Text> value =
          applyExpr(words[i - 1], words[i].str(), words[i + 1], shell.budget());
      if (!value)
        return shell.unknownResult(call);
      words[i - 1] = *value;
      words.erase(words.begin() + i, words.begin() + i + 2);
    }
  }
  if (words.size() > 1)
    return {.code = 2};
  printLine(shell, words[0]);
  return {.code = words[0].empty() || words[0].str() == "0"};
}

Status runUname(Shell &shell, const Call &call) {
  Options options(call, "");
  std::vector<Text> fields;
  if (options.given.empty() || options.has("s a kernel-name"))
    fields.emplace_back("Linux");
  if (options.has("n r v"))
    return shell.unknownResult(call, Doubt::Kind::Incidental);
  if (options.has("m p i a machine") || call.program() == "arch")
    fields.emplace_back("x86_64");
  if (options.has("o a"))
    fields.emplace_back("GNU/Linux");
  return printLine(shell, call.program() == "arch" ? fields.back() : Text::join(fields, " "));
}

Status runGetconf(Shell &shell, const Call &call) {
  if (call.arguments.back().str() == "LONG_BIT")
    return printLine(shell, "64");
  return shell.unknownResult(call, Doubt::Kind::Incidental);
}

Status runBasename(Shell &shell, const Call &call) {
  std::vector<Text> operands = Options(call, "").operands;
  if (operands.empty() || operands.size() > 2)
    return {.code = 1};
  Text path =
      operands[0].substr(0, std::max<size_t>(operands[0].str().find_last_not_of('/') + 1, 1));
  size_t slash = path.str().rfind('/');
  if (call.program() == "dirname")
    return printLine(shell, slash == Text::npos ? path.derive(".")
                                                : path.substr(0, std::max<size_t>(slash, 1)));
  Text name = path.size() > 1 ? path.substr(slash + 1) : path;
  if (operands.size() > 1 && name.size() > operands[1].size() &&
      name.str().ends_with(operands[1].str()))
    name = name.substr(0, name.size() - operands[1].size());
  return printLine(shell, name);
}

Status runPrintenv(Shell &shell, const Call &call) {
  if (call.arguments.size() < 2)
    return shell.unknownResult(call, Doubt::Kind::Incidental);
  std::optional<Text> value = shell.lookUp(call.arguments[1].str());
  return value ? printLine(shell, *value) : Status{.code = 1};
}

constexpr NamedCommand printers[] = {
    {"echo", runEcho},         {"printf", runPrintf},    {"seq", runSeq},
    {"expr", runExpr},         {"uname", runUname},      {"arch", runUname},
    {"basename", runBasename}, {"dirname", runBasename}, {"getconf", runGetconf},
    {"printenv", runPrintenv}, {"test", runTest},        {"bc", runBc}};

} // namespace

std::span<const NamedCommand> printingTools() { return printers; }

Text formatText(const Text &format, std::span<const Text> arguments, Budget &budget) {
  const std::string &source = format.str();
  Text out;
  size_t next = 0;
  do {
    size_t done = 0;
    for (size_t at; (at = source.find('%', done)) != Text::npos;) {
      size_t letter = source.find_first_not_of("-+ #.0123456789", at + 1);
      if (letter == Text::npos || letter > at + 7)
        break;
      out += format.substr(done, at - done);
      done = letter + 1;
      if (source[letter] == '%')
        out += "%";
      else
        out += formatOne(source.substr(at + 1, letter - at - 1), source[letter],
                         next++ < arguments.size() ? arguments[next - 1] : Text());
    }
    out += format.substr(done);
    budget.admit(out.size());
  } while (next && next < arguments.size());
  return out;
}

} // namespace cuarch::shell
