#include "Script/Python/Merger.h"

#include <algorithm>

namespace cuarch::python {
namespace {

constexpr size_t maxChoices = 8;
constexpr unsigned maxContainerDepth = 4;

bool isPlainUnknown(const Value &value) { return value.isUnknown() && value.choices().empty(); }

bool isCertain(const Value &value) { return !value.presenceDoubt(); }

} // namespace

Value Merger::doubted(const Value &value) const {
  return value.perhaps(graver(value.presenceDoubt(), why_));
}

Value Merger::values(const Value &one, const Value &other) {
  if (!one || !other)
    return one ? doubted(one) : other ? doubted(other) : one;
  DoubtRef presence = graver(one.presenceDoubt(), other.presenceDoubt());
  if (one.isSame(other))
    return one.perhaps(presence);
  heap_.spend(1);
  Value merged = containers(one.object(), other.object());
  return (merged ? merged : choices(one, other)).perhaps(presence);
}

/// Two containers of one kind become a new one, which keeps what they agree on.
Value Merger::containers(Object *one, Object *other) {
  if (!one || !other || one->kind != other->kind || one->type != other->type ||
      !(one->isSequence() || one->isTable()) || depth_ >= maxContainerDepth)
    return {};
  const Contents *first = &one->contents_;
  if (waiting_)
    if (auto saved = waiting_->saved_.find(one->madeAt_); saved != waiting_->saved_.end())
      first = &saved->second.second;
  ++depth_;
  Contents both = contents(*first, other->contents_);
  --depth_;
  Object *merged = heap_.make(one->kind, one->origin);
  merged->type = one->type;
  merged->contents_ = std::move(both);
  if (!one->is(Object::Kind::Tuple) && !one->is(Object::Kind::Iterator)) {
    merged->originals_ = {one, other};
    merged->mergeDoubt_ = significant(why_);
    one->merges_.push_back(merged);
    other->merges_.push_back(merged);
  }
  return merged;
}

Value Merger::choices(const Value &one, const Value &other) {
  Values all;
  DoubtRef doubt = why_;
  DoubtRef openEnded;
  for (const Value &side : {one, other}) {
    if (side.isUnknown())
      doubt = graver(side.doubt(), doubt);
    for (const Value &choice : side.choices().empty() ? Values{side.certainly()} : side.choices()) {
      if (isPlainUnknown(choice))
        openEnded = graver(openEnded, choice.doubt());
      else if (std::ranges::none_of(all, [&](const Value &seen) { return seen.isSame(choice); }))
        all.push_back(choice);
    }
  }
  if (all.empty())
    return Value::unknown(doubt);
  if (openEnded)
    all.push_back(Value::unknown(openEnded));
  bool counts = repeats_ && std::ranges::all_of(all, [](const Value &choice) {
                  return choice.isNumber() && choice.kind() != Value::Kind::Bool;
                });
  if (counts || all.size() > maxChoices)
    return collapse(all, doubt);
  return Value::unknown(doubt, std::move(all));
}

Value Merger::collapse(const Values &choices, const DoubtRef &doubt) const {
  auto isString = [](const Value &choice) { return choice.kind() == Value::Kind::String; };
  if (!std::ranges::all_of(choices, isString))
    return Value::unknown(significant(doubt));
  Text text = choices.front().text();
  for (const Value &choice : choices)
    text = Text::merge(text, choice.text(), *doubt);
  return text;
}

Contents Merger::contents(const Contents &one, const Contents &other) {
  return {items(one.items, other.items), tables(one.table, other.table),
          attributes(one.attributes, other.attributes)};
}

Values Merger::items(const Values &one, const Values &other) {
  heap_.spend((one.size() + other.size()) / 8);
  size_t shorter = std::min(one.size(), other.size());
  size_t head = 0;
  while (head < shorter && one[head].isSame(other[head]))
    ++head;
  size_t tail = 0;
  while (head + tail < shorter && one.rbegin()[tail].isSame(other.rbegin()[tail]))
    ++tail;
  if (one.size() == other.size() && std::all_of(one.begin() + head, one.end() - tail, isCertain) &&
      std::all_of(other.begin() + head, other.end() - tail, isCertain))
    head = shorter - tail;

  Values merged;
  for (size_t index = 0; index < head; ++index)
    merged.push_back(values(one[index], other[index]));
  for (const Values *side : {&one, &other})
    for (size_t index = head; index + tail < side->size(); ++index)
      merged.push_back(doubted((*side)[index]));
  for (size_t left = tail; left > 0; --left)
    merged.push_back(values(one[one.size() - left], other[other.size() - left]));
  return merged;
}

Table Merger::tables(const Table &one, const Table &other) {
  heap_.spend((one.entries().size() + other.entries().size()) / 2);
  Table merged;
  for (const Table::Entry &entry : one.entries()) {
    const Value *twin = other.find(entry.key);
    merged.set(entry.key, values(entry.value, twin ? *twin : Value()));
  }
  for (const Table::Entry &entry : other.entries())
    if (!one.find(entry.key))
      merged.set(entry.key, doubted(entry.value));
  return merged;
}

Attributes Merger::attributes(const Attributes &one, const Attributes &other) {
  heap_.spend((one.size() + other.size()) / 8);
  Attributes merged;
  // A module may have thousands, so both are walked once, side by side.
  auto next = other.begin();
  auto takeOthersBefore = [&](const std::string *name) {
    for (; next != other.end() && (!name || next->first < *name); ++next)
      merged.emplace_hint(merged.end(), next->first, doubted(next->second));
  };
  for (const auto &[name, value] : one) {
    const bool isNext = next != other.end() && next->first == name;
    if (!isNext)
      takeOthersBefore(&name);
    const bool hasTwin = isNext || (next != other.end() && next->first == name);
    merged.emplace_hint(merged.end(), name, values(value, hasTwin ? (next++)->second : Value()));
  }
  takeOthersBefore(nullptr);
  return merged;
}

} // namespace cuarch::python
