#include "Script/Shell/Awk.h"
#include "Script/Shell/Commands.h"
#include "Support/Strings.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

namespace cuarch::shell {
namespace {

double calculate(double left, char operation, double right) {
  switch (operation) {
  case '+':
    return left + right;
  case '-':
    return left - right;
  case '*':
    return left * right;
  case '/':
    return left / right;
  default:
    return std::fmod(left, right);
  }
}

/// A position or length, which may be anything.
int64_t toIndex(double number) { return std::abs(number) < 1e9 ? std::llround(number) : 0; }

} // namespace

Awk::Value Awk::Value::of(double number) {
  char buffer[32];
  bool isWhole = number == std::trunc(number) && std::abs(number) < 1e15;
  std::snprintf(buffer, sizeof buffer, isWhole ? "%.0f" : "%.6g", number + 0.0);
  return {buffer};
}

double Awk::Value::number() const { return std::strtod(text.str().c_str(), nullptr); }

bool Awk::Value::isNumber() const {
  char *end = nullptr;
  std::strtod(text.str().c_str(), &end);
  return mayBeNumber && !text.empty() && trim(end).empty();
}

Awk::Value Awk::expression() {
  Budget::Level level(budget_, {});
  size_t start = at_;
  if (peek() == '$' || isLetter(peek())) {
    std::string name = reference();
    if (!sees("==") && take("=")) {
      Value value = expression();
      store(name, value);
      return value;
    }
    for (std::string_view each : {"++", "--", "+=", "-=", "*="}) {
      if (take(each)) {
        Value old = Value::of(load(name).number());
        Value value =
            Value::of(calculate(old.number(), each[0], each[1] == '=' ? expression().number() : 1));
        store(name, value);
        return each[1] == '=' ? value : old;
      }
    }
    at_ = start;
  }
  Value value = logical(true);
  if (!take("?"))
    return value;
  Value arms[2];
  onlyIf(value.isTrue(), [&] { arms[1] = expression(); });
  expect(":");
  onlyIf(!value.isTrue(), [&] { arms[0] = expression(); });
  return arms[value.isTrue()];
}

Awk::Value Awk::logical(bool isOr) {
  auto operand = [&] { return isOr ? logical(false) : comparison(); };
  Value value = operand();
  while (take(isOr ? "||" : "&&")) {
    bool isDecided = value.isTrue() == isOr;
    bool right = false;
    onlyIf(!isDecided, [&] { right = operand().isTrue(); });
    value = Value::of(isDecided ? isOr : right);
  }
  return value;
}

Awk::Value Awk::comparison() {
  Value left = concatenation();
  if (bool isNegated = take("!~"); isNegated || take("~"))
    return Value::of(regex().search(left.text.str()).has_value() != isNegated);
  for (std::string_view each : {"==", "!=", "<=", ">=", "<", ">"}) {
    if (!take(each))
      continue;
    Value right = concatenation();
    std::partial_ordering order = left.text.str() <=> right.text.str();
    if (left.isNumber() && right.isNumber())
      order = left.number() <=> right.number();
    return Value::of(satisfies(order, each));
  }
  return left;
}

Awk::Value Awk::concatenation() {
  Value value = arithmetic("+-");
  while (isIdentifierChar(peek()) || peek() == '$' || peek() == '"' || peek() == '(')
    value = {value.text + arithmetic("+-").text, false};
  return value;
}

Awk::Value Awk::arithmetic(std::string_view operators) {
  auto operand = [&] { return operators == "+-" ? arithmetic("*/%") : primary(); };
  Value value = operand();
  while (peek() && contains(operators, concat(peek()))) {
    char operation = program_.str()[at_++];
    value = Value::of(calculate(value.number(), operation, operand().number()));
  }
  return value;
}

Awk::Value Awk::primary() {
  Budget::Level level(budget_, {});
  if (take("!"))
    return Value::of(!primary().isTrue());
  if (take("-"))
    return Value::of(-primary().number());
  if (take("\""))
    return {unescape(delimited('"')), false};
  if (peek() == '/')
    return Value::of(regex().search(record_.str()).has_value());
  if (take("(")) {
    Value value = expression();
    expect(")");
    return value;
  }
  if (isDigit(peek())) {
    size_t begin = at_;
    at_ = std::min(program_.str().find_first_not_of("0123456789.", at_), program_.size());
    return Value::of(Value{program_.substr(begin, at_ - begin)}.number());
  }
  std::string name = reference();
  if (name == "length" && !sees("("))
    return Value::of(static_cast<double>(record_.size()));
  if (isListed(name, "for while do getline function delete in else ENVIRON"))
    throw Unsupported{};
  if (name[0] == '$' || program_.str()[at_ - 1] == ' ' || !take("("))
    return load(name);
  Value value = function(name);
  expect(")");
  return value;
}

std::string Awk::reference() {
  if (take("$"))
    return concat("$", toIndex(primary().number()));
  std::string name = identifier();
  if (name.empty() || name == "ENVIRON")
    throw Unsupported{};
  if (take("[")) {
    name += "[" + expression().text.str();
    expect("]");
  }
  return name;
}

Awk::Value Awk::load(const std::string &name) {
  if (name == "NF")
    return Value::of(static_cast<double>(fields_.size()));
  if (name[0] != '$')
    return variables_[name];
  auto index = static_cast<size_t>(parseInteger(name.substr(1)).value_or(-1));
  return {index == 0 ? record_ : index <= fields_.size() ? fields_[index - 1] : Text()};
}

Regex Awk::compile(const Text &pattern) {
  if (auto compiled = Regex::compile(pattern.str(), Regex::Syntax::Extended, budget_))
    return *compiled;
  throw Unsupported{};
}

Regex Awk::regex() { return compile(take("/") ? delimited('/') : concatenation().text); }

Awk::Value Awk::substitute(bool all) {
  Regex pattern = regex();
  expect(",");
  Text replacement = expression().text;
  std::string name = take(",") ? reference() : "$0";
  std::optional<Text> changed = pattern.replace(load(name).text, replacement, 1, all);
  if (changed)
    store(name, {*changed, false});
  return Value::of(changed.has_value());
}

Awk::Value Awk::function(const std::string &name) {
  if (name == "sub" || name == "gsub")
    return substitute(name == "gsub");
  Value first = expression();
  const Text &text = first.text;
  if (name == "split" && take(",")) {
    std::string array = identifier();
    Text separator = !take(",")  ? variables_["FS"].text
                     : take("/") ? "(" + delimited('/') + ")"
                                 : expression().text;
    std::vector<Text> parts = splitRecord(text, separator);
    for (size_t i = 0; i < parts.size(); ++i)
      store(concat(array, "[", i + 1), {parts[i]});
    return Value::of(static_cast<double>(parts.size()));
  }
  if (name == "match" && take(",")) {
    std::optional<Regex::Match> match = regex().search(text.str());
    auto [begin, end] = match ? match->front() : Regex::Range{};
    store("RSTART", Value::of(static_cast<double>(begin + match.has_value())));
    store("RLENGTH", Value::of(match ? static_cast<double>(end - begin) : -1));
    return load("RSTART");
  }
  std::vector<Text> rest;
  while (take(","))
    rest.push_back(expression().text);
  auto index = [&](size_t i) { return std::max<int64_t>(toIndex(Value{rest[i]}.number()), 0); };
  if (name == "substr" && !rest.empty())
    return {
        text.substr(std::max<int64_t>(index(0), 1) - 1, rest.size() > 1 ? index(1) : Text::npos),
        false};
  if (name == "index" && !rest.empty())
    return Value::of(static_cast<double>(text.str().find(rest[0].str()) + 1));
  if (name == "sprintf")
    return {formatText(text, rest, budget_), false};
  if (name == "tolower" || name == "toupper")
    return {text.derive(name == "tolower" ? toLower(text.str()) : toUpper(text.str())), false};
  if (name == "length" || name == "int")
    return Value::of(name == "int" ? std::trunc(first.number()) : static_cast<double>(text.size()));
  throw Unsupported{};
}

} // namespace cuarch::shell
