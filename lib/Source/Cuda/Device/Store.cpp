#include "Source/Cuda/Device/Store.h"

#include <llvm/ADT/STLExtras.h>

#include <utility>

namespace cuarch::cuda {
namespace {

/// Larger arrays hold data, and their elements are not worth telling apart.
constexpr int64_t trackedElements = 8;

} // namespace

Value Value::derived(Value one, Value other) {
  if (one.is(Kind::Lost) || other.is(Kind::Lost))
    return lost();
  return one.is(Kind::Runtime) || other.is(Kind::Runtime) ? runtime() : opaque();
}

Cell Store::partOf(Cell parent, uintptr_t key) {
  auto [entry, isNew] = index_.try_emplace({parent, key}, nodes_.size());
  if (isNew) {
    nodes_.push_back({parent, key, nodes_[parent].hasEscaped, {}});
    nodes_[parent].parts.push_back(entry->second);
  }
  return entry->second;
}

Value Store::member(Value object, const void *field) {
  if (object.is(Value::Kind::Address))
    return Value::address(partOf(object.number, reinterpret_cast<uintptr_t>(field)));
  return object.is(Value::Kind::Constant) ? Value::runtime() : object;
}

Value Store::element(Value array, Value index) {
  if (!array.isLocal())
    return Value::derived(array, index);
  if (array.is(Value::Kind::Address) && index.is(Value::Kind::Constant) && index.number >= 0 &&
      index.number < trackedElements)
    return Value::address(partOf(array.number, index.number));
  return {Value::Kind::Interior, array.number};
}

Value Store::withinArray(Value address) const {
  if (!address.isLocal())
    return address;
  Cell cell = address.number;
  while (std::cmp_less(nodes_[cell].key, trackedElements))
    cell = nodes_[cell].parent;
  return {Value::Kind::Interior, cell};
}

Value Store::around(Value address) const {
  if (!address.is(Value::Kind::Address) || nodes_[address.number].parent == 0)
    return withinArray(address);
  return withinArray(Value::address(nodes_[address.number].parent));
}

const Value *Store::find(const Contents &contents, Cell cell) const {
  for (; cell != 0; cell = nodes_[cell].parent)
    if (auto found = contents.find(cell); found != contents.end())
      return &found->second;
  return nullptr;
}

Value Store::read(const Contents &contents, Value address) {
  if (address.is(Value::Kind::Interior)) {
    escapeHeld(contents, address);
    return summary(contents, address);
  }
  if (!address.is(Value::Kind::Address))
    return Value::derived(address);
  const Value *held = find(contents, address.number);
  if (!held)
    return Value::opaque();
  return nodes_[address.number].hasEscaped ? Value::derived(*held) : *held;
}

Value Store::summary(const Contents &contents, Value address) const {
  if (!address.isLocal())
    return Value::derived(address);
  const Value *held = find(contents, address.number);
  Value value = held ? Value::derived(*held) : Value::opaque();
  for (Cell part : nodes_[address.number].parts)
    value = Value::derived(value, summary(contents, Value::address(part)));
  return value;
}

void Store::forget(Contents &contents, Cell cell) const {
  contents.erase(cell);
  for (Cell part : nodes_[cell].parts)
    forget(contents, part);
}

void Store::release(Contents &contents, Cell cell) {
  contents.erase(cell);
  nodes_[cell].hasEscaped = false;
  for (Cell part : nodes_[cell].parts)
    release(contents, part);
}

void Store::markEscaped(Cell cell) {
  nodes_[cell].hasEscaped = true;
  for (Cell part : nodes_[cell].parts)
    markEscaped(part);
}

void Store::escape(const Contents &contents, Value address) {
  address = withinArray(address);
  if (!address.isLocal() || nodes_[address.number].hasEscaped)
    return;
  markEscaped(address.number);
  escapeHeld(contents, address);
}

void Store::escapeHeld(const Contents &contents, Value object) {
  if (!object.isLocal())
    return;
  if (auto held = contents.find(object.number); held != contents.end())
    escape(contents, held->second);
  for (Cell part : nodes_[object.number].parts)
    escapeHeld(contents, Value::address(part));
}

void Store::write(Contents &contents, Value address, Value value) {
  if (!address.is(Value::Kind::Address) || nodes_[address.number].hasEscaped)
    escape(contents, value);
  if (!address.isLocal())
    return;
  if (address.is(Value::Kind::Interior))
    value = Value::derived(read(contents, address), value);
  forget(contents, address.number);
  contents[address.number] = value;
}

void Store::copy(Contents &contents, Value to, Value from) {
  if (to == from)
    return;
  if (!to.is(Value::Kind::Address) || !from.is(Value::Kind::Address)) {
    escapeHeld(contents, from);
    return write(contents, to, summary(contents, from));
  }
  write(contents, to, read(contents, from));
  // Copying adds cells, and `to` may lie inside `from`.
  for (Cell part : llvm::to_vector(nodes_[from.number].parts))
    if (part != to.number &&
        (contents.contains(part) || nodes_[part].hasEscaped || !nodes_[part].parts.empty()))
      copy(contents, Value::address(partOf(to.number, nodes_[part].key)), Value::address(part));
}

Value Store::merge(const Contents &contents, Value one, Value other, Value chooser) {
  if (one == other)
    return one;
  if (one.isLocal() && withinArray(one) == withinArray(other))
    return withinArray(one);
  escape(contents, one);
  escape(contents, other);
  // A choice that may be constant may pick the one that is, and two locals may hold the same.
  if (one.isLocal() && other.isLocal() && chooser.is(Value::Kind::Runtime))
    return Value::opaque();
  if (!chooser.is(Value::Kind::Runtime) && !one.is(Value::Kind::Lost) &&
      !other.is(Value::Kind::Lost))
    return Value::derived(chooser);
  return Value::derived(Value::derived(one, other), chooser);
}

void Store::merge(Contents &into, const Contents &other, Value chooser) {
  // What only one path declares is out of scope after the join, so no address is lost with it.
  auto mergeWith = [&](Value own, const Contents &owner, const Value *theirs) {
    if (theirs && own.isLocal() && withinArray(own) != withinArray(*theirs))
      escape(owner, own);
    return theirs ? merge(into, own, *theirs, chooser)
                  : merge(into, own.isLocal() ? Value::opaque() : own, Value::opaque(), chooser);
  };
  llvm::SmallVector<std::pair<Cell, Value>> merged;
  size_t inBoth = 0;
  for (const auto &[cell, value] : other) {
    const auto own = into.find(cell);
    inBoth += own != into.end();
    if (own == into.end() || own->second != value)
      merged.emplace_back(cell, mergeWith(value, other, find(into, cell)));
  }
  if (inBoth < into.size())
    for (const auto &[cell, value] : into)
      if (!other.contains(cell))
        merged.emplace_back(cell, mergeWith(value, into, find(other, cell)));
  for (const auto &[cell, value] : merged)
    into[cell] = value;
}

bool Store::losesMore(const Contents &start, const Contents &before, const Contents &after) const {
  auto isExact = [](const Value *held) {
    return held && (held->is(Value::Kind::Constant) || held->is(Value::Kind::Address));
  };
  return llvm::any_of(after, [&](const auto &entry) {
    return !isExact(&entry.second) && isExact(find(before, entry.first)) &&
           find(start, entry.first);
  });
}

} // namespace cuarch::cuda
