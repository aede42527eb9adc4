#include "Source/Cuda/Host/Sizes/Value.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

#include <limits>

namespace cuarch::dims {
namespace {

/// A shorter guard only admits more combinations.
constexpr size_t maxGuardLength = 12;

bool isUnknownIndex(const std::string &name) { return name.starts_with('?'); }

bool isSameWay(const Way &one, const Way &other) {
  if (one.kind != other.kind)
    return false;
  if (one.isOpaque())
    return one.identity == other.identity && one.negated == other.negated &&
           one.fields == other.fields;
  if (!one.isNumber())
    return one.target == other.target && one.fields == other.fields;
  return one.number() == other.number() && one.size->place == other.size->place &&
         (one.symbol == other.symbol || one.fingerprint() == other.fingerprint());
}

/// Folds a way into an equal one, whose guard becomes what the two have in common.
void addWay(std::vector<Way> &ways, const Way &way, Guard guard) {
  for (Way &earlier : ways)
    if (isSameWay(earlier, way)) {
      std::erase_if(earlier.guard, [&](const Choice &choice) { return !holds(guard, choice); });
      return;
    }
  ways.emplace_back(way).guard = std::move(guard);
}

Value memberOf(const Way &way, const std::string &name) {
  Identity identity = derive(way.fingerprint(), name);
  if (way.fields) {
    if (auto found = way.fields->find(name); found != way.fields->end())
      return found->second;
    if (isUnknownIndex(name) && !way.fields->empty()) {
      std::vector<Value> elements;
      for (const auto &[index, element] : *way.fields)
        elements.push_back(element);
      // Parallel arrays that share an index stay in step.
      return Value::oneOf(elements, derive(0, name));
    }
    std::vector<Value> appended{way.derived(identity)};
    for (const auto &[index, element] : *way.fields)
      if (index.starts_with(appendedMark) && !name.empty() && isDigit(name.front()))
        appended.push_back(element);
    if (appended.size() > 1)
      return Value::oneOf(appended, identity);
  }
  return way.derived(identity);
}

std::optional<int64_t> calculate(std::string_view operation, int64_t left, int64_t right) {
  int64_t result = 0;
  auto unless = [&](bool overflows) { return overflows ? std::nullopt : std::optional(result); };
  if (operation == "+")
    return unless(__builtin_add_overflow(left, right, &result));
  if (operation == "-")
    return unless(__builtin_sub_overflow(left, right, &result));
  if (operation == "*")
    return unless(__builtin_mul_overflow(left, right, &result));
  if (operation == "/" || operation == "%") {
    if (right <= 0)
      return std::nullopt;
    return operation == "/" ? left / right : left % right;
  }
  if (operation == "<<" || operation == ">>") {
    if (right < 0 || right >= std::numeric_limits<int64_t>::digits)
      return std::nullopt;
    return operation == ">>" ? left >> right : calculate("*", left, int64_t{1} << right);
  }
  const std::pair<std::string_view, int64_t> results[] = {
      {"&", left & right},   {"|", left | right},   {"^", left ^ right},
      {"==", left == right}, {"!=", left != right}, {"<", left < right},
      {">", left > right},   {"<=", left <= right}, {">=", left >= right}};
  for (const auto &[name, value] : results)
    if (name == operation)
      return value;
  return std::nullopt;
}

Value combine(const std::string &operation, const Way &left, const Way &right, const Place &place) {
  if (left.isNumber() && right.isNumber()) {
    if (operation == "min" || operation == "max")
      return (left.number() < right.number()) == (operation == "min") ? left : right;
    std::optional<int64_t> result = calculate(operation, left.number(), right.number());
    if (result && isOneOf(operation, {"==", "!=", "<", ">", "<=", ">="}))
      return Value::number(*result);
    if (result)
      return Value::number(Size::computed(*result, operation, *left.size, *right.size, place));
  }
  bool compares = operation == "==" || operation == "!=";
  if (compares && left.kind == Way::Kind::Pointer && right.isNumber())
    return Value::number(operation == "!=");

  // A test and its opposite share an identity.
  std::string_view positive = operation == "!="   ? "=="
                              : operation == ">=" ? "<"
                              : operation == "<=" ? ">"
                                                  : std::string_view(operation);
  Way result = left.derived(derive(derive(left.fingerprint(), positive), right.fingerprint()));
  result.negated = positive != operation;
  result.provenance.inherit(right.provenance);
  return result;
}

} // namespace

Identity derive(Identity from, uint64_t part) {
  uint64_t mixed = (from ^ (from >> 29)) * 0x9e3779b97f4a7c15 + part;
  mixed = (mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93;
  return (mixed ^ (mixed >> 32)) | Identity{1} << 63;
}

Identity derive(Identity from, std::string_view part) {
  return derive(from, std::hash<std::string_view>()(part));
}

bool agree(const Guard &one, const Guard &other) {
  for (const Choice &first : one)
    for (const Choice &second : other)
      if (first.condition == second.condition && first.arm != second.arm)
        return false;
  return true;
}

Guard conjoin(Guard one, const Guard &other) {
  for (const Choice &choice : other)
    if (one.size() < maxGuardLength || choice.testsDevice)
      appendNew(one, choice);
  return one;
}

bool testsDevice(const Guard &guard) { return std::ranges::any_of(guard, &Choice::testsDevice); }

void Provenance::inherit(const Provenance &other) {
  entry = entry ? entry : other.entry;
  definition = definition ? definition : other.definition;
  device |= other.device;
  reading = reading != 0 ? reading : other.reading;
}

Identity Way::fingerprint() const {
  if (isNumber())
    return derive(derive(1, number()), symbol ? *symbol : std::string_view());
  if (isOpaque())
    return negated ? derive(identity, "!") : identity;
  Identity result = derive(2, target.cell);
  for (const std::string &step : target.path)
    result = derive(result, step);
  return result;
}

Way Way::derived(Identity newIdentity) const {
  return {.identity = newIdentity, .provenance = provenance};
}

Value::Value(Way way) {
  auto ways = std::make_shared<std::vector<Way>>();
  ways->push_back(std::move(way));
  ways_ = std::move(ways);
}

Value::Value(std::vector<Way> ways) {
  if (ways.size() > maxWays) {
    std::ranges::stable_partition(ways, std::not_fn(&Way::isOpaque));
    Way rest;
    for (; ways.size() >= maxWays; ways.pop_back()) {
      rest.identity = derive(rest.identity, ways.back().fingerprint());
      rest.provenance.inherit(ways.back().provenance);
    }
    ways.push_back(std::move(rest));
  }
  if (ways.empty())
    ways.emplace_back();
  ways_ = std::make_shared<const std::vector<Way>>(std::move(ways));
}

Value Value::opaque(Identity identity, Provenance provenance) {
  return Way{.identity = identity, .provenance = provenance};
}

Value Value::number(Size size, const std::string *symbol) {
  return Way{.kind = Way::Kind::Number,
             .size = std::make_shared<const Size>(std::move(size)),
             .symbol = symbol};
}

Value Value::pointer(Location target) {
  return Way{.kind = Way::Kind::Pointer, .target = std::move(target)};
}

Value Value::record(Identity identity, Fields fields) {
  return Way{.identity = identity, .fields = std::make_shared<const Fields>(std::move(fields))};
}

std::optional<int64_t> Value::constant() const {
  for (const Way &way : ways())
    if (!way.isNumber() || way.number() != ways().front().number())
      return std::nullopt;
  return ways().front().number();
}

Identity Value::fingerprint() const {
  Identity result = 0;
  for (const Way &way : ways())
    result = derive(result, way.fingerprint());
  return result;
}

Provenance Value::provenance() const {
  Provenance result;
  for (const Way &way : ways()) {
    result.inherit(way.provenance);
    result.device |= testsDevice(way.guard);
  }
  return result;
}

Value Value::each(const std::function<Value(const Way &)> &use) const {
  if (const Way *way = only(); way && way->guard.empty())
    return use(*way);
  std::vector<Way> results;
  results.reserve(ways().size());
  for (const Way &way : ways())
    for (const Way &result : use(way))
      if (agree(way.guard, result.guard))
        addWay(results, result, conjoin(way.guard, result.guard));
  return Value(std::move(results));
}

Value Value::where(const std::function<bool(const Guard &)> &test) const {
  if (only() || std::ranges::all_of(ways(), test, &Way::guard))
    return *this;
  std::vector<Way> kept = ways();
  std::erase_if(kept, [&](const Way &way) { return !test(way.guard); });
  return Value(std::move(kept));
}

Value Value::retraced(const std::function<void(Size &)> &edit) const {
  if (std::ranges::none_of(ways(), &Way::isNumber))
    return *this;
  std::vector<Way> edited = ways();
  for (Way &way : edited)
    if (way.isNumber() && !way.symbol) {
      Size size = *way.size;
      edit(size);
      way.size = std::make_shared<const Size>(std::move(size));
    }
  return Value(std::move(edited));
}

Value Value::member(const std::string &name) const {
  return each([&](const Way &way) { return memberOf(way, name); });
}

Value Value::withMember(const std::string &name, const Value &value) const {
  return each([&](const Way &way) -> Value {
    if (isUnknownIndex(name))
      return way.derived(derive(derive(way.fingerprint(), name), value.fingerprint()));
    Way changed = way.derived(way.fingerprint());
    Fields fields = way.fields ? *way.fields : Fields();
    fields.insert_or_assign(name, value);
    changed.fields = std::make_shared<const Fields>(std::move(fields));
    return changed;
  });
}

Value Value::oneOf(const std::vector<Value> &options, Identity condition) {
  std::vector<Way> arms;
  for (unsigned arm = 0; arm < options.size(); ++arm)
    for (const Way &way : options[arm])
      addWay(arms, way, conjoin({{condition, arm}}, way.guard));
  return Value(std::move(arms));
}

Value applyBinary(const std::string &operation, const Value &left, const Value &right,
                  const Place &place) {
  return left.each([&](const Way &first) {
    return right.each([&](const Way &second) -> Value {
      // Guards are bounded, so two sizes that do not divide may well never occur together.
      if (operation == "/" && !left.only() && !right.only() && first.isNumber() &&
          second.isNumber() && calculate("%", first.number(), second.number()) != 0)
        return first.derived(derive(first.fingerprint(), second.fingerprint()));
      return combine(operation, first, second, place);
    });
  });
}

Value applyUnary(const std::string &operation, const Value &operand) {
  return operand.each([&](const Way &way) -> Value {
    if (way.isNumber() && operation == "!")
      return Value::number(way.number() == 0);
    if (way.isNumber() && way.number() != std::numeric_limits<int64_t>::min())
      return Value::number(operation == "~" ? ~way.number() : -way.number());
    if (operation != "!")
      return way.derived(derive(way.fingerprint(), operation));
    if (!way.isOpaque())
      return Value::number(0);
    Way opposite = way.derived(way.identity);
    opposite.negated = !way.negated;
    return opposite;
  });
}

} // namespace cuarch::dims
