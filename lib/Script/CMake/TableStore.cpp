#include "Script/CMake/TableStore.h"

#include "Script/CMake/Values.h"
#include "Support/Collections.h"

#include <utility>

namespace cuarch::cmake {
namespace {

/// The slots as one arm left them.
struct ArmView {
  const TableStore::State *changed = nullptr;
  const TableStore::State *base = nullptr;

  ValueRef operator[](Table::Slot *slot) const {
    for (const TableStore::State *state : {changed, base})
      if (state && state->contains(slot))
        return state->at(slot);
    return slot->value;
  }
  /// What a reader of the slot sees.
  Text visibleText(Table::Slot *slot) const {
    ValueRef value = (*this)[slot];
    if (!value && slot->table->fallback)
      value = (*this)[&slot->table->fallback->slot(slot->name)];
    return value ? value->text : Text();
  }
};

ValueRef mergeSlot(Table::Slot *slot, const ArmView &mine, const ArmView &theirs,
                   const TableStore::State &base, const DoubtRef &why) {
  ValueRef one = mine[slot];
  ValueRef other = theirs[slot];
  if (one == other)
    return one;
  if (Table::Slot *presence = slot->table->presence) {
    ValueRef present = mine[presence];
    if (!present || !theirs[presence])
      return present ? one : other;
    // Its owner exists on one side of this very condition, which must be the side that changed it.
    if (present->mayBeUnset == why && (!base.contains(slot) || !theirs.changed->contains(slot)))
      return base.contains(slot) ? one : other;
  }
  const Value &either = one ? *one : *other;
  ValueRef merged = makeValue({}, either.setAt);
  merged->text = eitherText(mine.visibleText(slot), theirs.visibleText(slot), *why);
  if (!one || !other)
    merged->mayBeUnset = why;
  else
    merged->mayBeUnset = one->mayBeUnset ? one->mayBeUnset : other->mayBeUnset;
  if (merged->mayBeUnset)
    merged->whereSet = std::make_shared<Text>(
        one && other ? eitherText(one->textWhereSet(), other->textWhereSet(), *why)
                     : either.textWhereSet());
  return merged;
}

} // namespace

ValueRef Table::find(std::string_view name) const {
  const HashedName hashed(name);
  for (const Table *table = this; table; table = table->parent)
    if (table->mayHave_[hashed.hash % mayHave_.size()])
      if (auto found = table->slots_.find(hashed); found != table->slots_.end())
        return found->second.value;
  return nullptr;
}

Text Table::text(std::string_view name) const {
  ValueRef value = find(name);
  return value ? value->text : Text();
}

std::vector<std::string> Table::namesStartingWith(std::string_view prefix) const {
  std::vector<std::string> names;
  for (const Table *table = this; table; table = table->parent)
    for (const auto &[name, slot] : table->slots_)
      if (name.starts_with(prefix) && find(name))
        names.push_back(name);
  sortUnique(names);
  return names;
}

Table::Slot &Table::slot(std::string_view name) {
  auto found = slots_.find(name);
  return found != slots_.end() ? found->second
                               : addSlot(name, parent ? parent->find(name) : nullptr);
}

Table::Slot &Table::addSlot(std::string_view name, ValueRef value) {
  auto &[key, slot] = *slots_.emplace(name, Slot{std::move(value), this}).first;
  slot.name = key;
  mayHave_[HashedName(name).hash % mayHave_.size()] = true;
  return slot;
}

void Table::detach(std::string_view prefix) {
  for (const Table *table = std::exchange(parent, nullptr); table; table = table->parent)
    for (const auto &[name, slot] : table->slots_)
      if (name.starts_with(prefix) && !slots_.contains(name))
        addSlot(name, slot.value);
}

void TableStore::write(Table::Slot &slot, ValueRef value) {
  if (isJournalling())
    journal_.push_back({&slot, std::move(slot.value)});
  slot.value = std::move(value);
}

void TableStore::set(Table &table, std::string_view name, ValueRef value) {
  write(table.slot(name), std::move(value));
}

void TableStore::append(Table &table, std::string_view name, const Text &text,
                        std::string_view separator, Span place) {
  Table::Slot &slot = table.slot(name);
  if (!slot.value || slot.value.use_count() > 1 || isJournalling())
    write(slot, makeValue(slot.value ? slot.value->text : Text()));
  Value &value = *slot.value;
  if (!value.text.empty())
    value.text += std::string(separator);
  value.text += text;
  value.setAt = place;
  value.mayBeUnset = nullptr;
}

void TableStore::retire(std::unique_ptr<Table> table) {
  table->retired = true;
  if (isJournalling())
    retired_.push_back(std::move(table));
}

void TableStore::release() {
  if (--holds_ == 0) {
    journal_.clear();
    retired_.clear();
  }
}

TableStore::State TableStore::changesSince(Mark mark) const {
  State state;
  for (size_t i = mark; i < journal_.size(); ++i)
    if (Table::Slot *slot = journal_[i].slot; !slot->table->retired)
      state.emplace(slot, slot->value);
  return state;
}

void TableStore::rollBack(Mark mark) {
  for (; journal_.size() > mark; journal_.pop_back())
    journal_.back().slot->value = std::move(journal_.back().before);
}

void TableStore::restore(Mark mark, const State &state) {
  rollBack(mark);
  for (const auto &[slot, value] : state)
    write(*slot, value);
}

void TableStore::merge(Mark mark, const State &other, const DoubtRef &why) {
  State base;
  for (size_t i = mark; i < journal_.size(); ++i)
    base.emplace(journal_[i].slot, journal_[i].before);
  const ArmView mine;
  const ArmView theirs{&other, &base};
  State merged;
  for (const State *state : {&other, &std::as_const(base)})
    for (const auto &[slot, value] : *state)
      if (!slot->table->retired && !merged.contains(slot))
        merged.emplace(slot, mergeSlot(slot, mine, theirs, base, why));
  for (auto &[slot, value] : merged)
    if (slot->value != value)
      write(*slot, std::move(value));
}

} // namespace cuarch::cmake
