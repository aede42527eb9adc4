#include "Script/Python/Evaluator.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch::python {
namespace {

/// The positions that a slice selects.
struct Stride {
  int64_t start = 0;
  int64_t step = 1;
  size_t count = 0;

  size_t at(size_t index) const { return start + static_cast<int64_t>(index) * step; }
};

Stride strideOf(Interpreter &py, const Object &slice, size_t length) {
  auto size = static_cast<int64_t>(length);
  int64_t step = std::clamp(integerArgument(py, slice.attribute("step"), 1), -size - 1, size + 1);
  if (step == 0)
    py.raise("ValueError", "slice step cannot be zero");
  int64_t lowest = step < 0 ? -1 : 0;
  auto bound = [&](const char *name, int64_t fallback) {
    if (!slice.attribute(name).isGiven())
      return fallback;
    int64_t index = integerArgument(py, slice.attribute(name));
    return std::clamp(index < 0 ? index + size : index, lowest, size + lowest);
  };
  int64_t start = bound("start", step < 0 ? size - 1 : 0);
  int64_t distance = (bound("stop", step < 0 ? -1 : size) - start) * (step < 0 ? -1 : 1);
  return {start, step,
          static_cast<size_t>(distance <= 0 ? 0 : (distance - 1) / std::abs(step) + 1)};
}

const Object *sliceOf(const Value &index) {
  return isInstanceOf(index, "slice") ? index.object() : nullptr;
}

DoubtRef indexDoubt(const Value &index) {
  const Object *slice = sliceOf(index);
  if (!slice)
    return index.doubt();
  return graver(graver(slice->attribute("start").doubt(), slice->attribute("stop").doubt()),
                slice->attribute("step").doubt());
}

/// Whether an index, or each end of a slice, is counted over elements that are certainly there.
/// `head` and `tail` are how many those are at each end.
bool staysInCertain(const Value &index, size_t head, size_t tail) {
  auto reaches = [&](const Value &bound, int64_t slack) {
    int64_t at = bound.asInteger();
    return !bound.isInteger() ||
           (at < 0 ? at >= -static_cast<int64_t>(tail) : at < static_cast<int64_t>(head) + slack);
  };
  const Object *slice = sliceOf(index);
  return slice ? reaches(slice->attribute("start"), 1) && reaches(slice->attribute("stop"), 1) &&
                     !slice->attribute("step").isGiven()
               : reaches(index, 0);
}

bool isSettled(const Values &items, const Value &index) {
  auto isDoubtful = [](const Value &item) { return item.presenceDoubt() != nullptr; };
  size_t head = std::ranges::find_if(items, isDoubtful) - items.begin();
  size_t tail = std::find_if(items.rbegin(), items.rend(), isDoubtful) - items.rbegin();
  return head == items.size() || staysInCertain(index, head, tail);
}

Value anyOf(Interpreter &py, const Values &values, const DoubtRef &why) {
  Value merged;
  for (const Value &value : values)
    merged = merged ? py.heap().merge(merged, value.certainly(), why) : value.certainly();
  return merged ? merged : Value::unknown(why);
}

Value textItem(Interpreter &py, const Value &value, const Value &index) {
  const Text &text = value.text();
  const std::string &bytes = text.str();
  DoubtRef doubt = indexDoubt(index);
  if (!doubt && !text.isKnown() &&
      !staysInCertain(index, bytes.find(Text::hole), bytes.size() - bytes.rfind(Text::hole) - 1))
    doubt = value.doubt();
  if (doubt)
    return textLike(value, Text::unknown(doubt));
  if (!sliceOf(index)) {
    size_t position = positionIn(py, text.size(), index);
    if (value.kind() == Value::Kind::Bytes)
      return Value::integer(static_cast<unsigned char>(bytes[position]));
    return text.substr(position, 1);
  }
  Stride stride = strideOf(py, *index.object(), text.size());
  py.heap().allowString(stride.count * (stride.step == 1 ? 1 : 16));
  if (stride.step == 1)
    return textLike(value, text.substr(stride.start, stride.count));
  Text picked;
  for (size_t step = 0; step < stride.count; ++step)
    picked += text.substr(stride.at(step), 1);
  return textLike(value, picked);
}

Value sequenceItem(Interpreter &py, const Object &sequence, const Value &index) {
  const Values &items = sequence.items();
  py.heap().spend(items.size() / 32);
  DoubtRef doubt = indexDoubt(index);
  if (!doubt && !isSettled(items, index))
    doubt = countDoubt(items);
  if (!sliceOf(index))
    return doubt ? anyOf(py, Values(items), doubt)
                 : items[positionIn(py, items.size(), index)].certainly();
  Values picked;
  if (doubt) {
    for (const Value &item : items)
      picked.push_back(item.perhaps(graver(item.presenceDoubt(), doubt)));
  } else {
    Stride stride = strideOf(py, *index.object(), items.size());
    for (size_t step = 0; step < stride.count; ++step)
      picked.push_back(items[stride.at(step)]);
  }
  return py.sequence(sequence.kind, std::move(picked));
}

Value dictItem(Interpreter &py, const Value &dict, const Value &key) {
  if (Value found = lookUpKey(py, *dict.object(), key, {}); found && !found.presenceDoubt())
    return found;
  Value missing = dict.object()->type ? specialMethod(py, dict, "__missing__") : Value();
  if (Value found = lookUpKey(py, *dict.object(), key, {}))
    return missing ? py.either(
                         found.presenceDoubt(), [&] { return found.certainly(); },
                         [&] { return py.call(missing, {{key}}); })
                   : found.certainly();
  if (missing)
    return py.call(missing, {{key}});
  py.raise(py.instance("KeyError", {{"args", py.tuple({key})}}));
}

/// Replaces what `index` selects in a list by `replacement`.
void splice(Interpreter &py, Object *list, const Value &index, const Values &replacement) {
  py.heap().spend(list->items().size() / 8);
  DoubtRef doubt = indexDoubt(index);
  if (!doubt && !isSettled(list->items(), index))
    doubt = countDoubt(list->items());
  Values &items = py.heap().edit(list).items;
  if (doubt) {
    items.insert(items.end(), replacement.begin(), replacement.end());
    for (Value &item : items)
      item = item.perhaps(graver(item.presenceDoubt(), doubt));
    return;
  }
  Stride stride = sliceOf(index)
                      ? strideOf(py, *index.object(), items.size())
                      : Stride{static_cast<int64_t>(positionIn(py, items.size(), index)), 1, 1};
  if (stride.count == replacement.size()) {
    for (size_t step = 0; step < stride.count; ++step)
      items[stride.at(step)] = replacement[step];
  } else if (stride.step == 1) {
    py.heap().allowElements(items.size() + replacement.size());
    auto start = items.begin() + stride.start;
    items.insert(items.erase(start, start + stride.count), replacement.begin(), replacement.end());
  } else if (replacement.empty()) {
    for (size_t step = 0; step < stride.count; ++step)
      items[stride.at(step)] = Value();
    std::erase_if(items, [](const Value &item) { return !item; });
  } else {
    py.raise("ValueError", "the sequence does not fit the extended slice");
  }
}

Values manyUnknown(const DoubtRef &doubt) { return {Value::unknown(doubt).perhaps(doubt)}; }

/// What a special method of the container's own class gives, or absent if it has none.
Value callOverride(Interpreter &py, const Value &container, const char *name, Values arguments) {
  const Object *object = container.object();
  Value method = object && object->type ? specialMethod(py, container, name) : Value();
  return method ? py.call(method, {std::move(arguments)}) : Value();
}

/// An unknown for a value that may support what is asked; else raises TypeError.
Value unsupported(Interpreter &py, const Value &value, std::string_view what) {
  const Object *type = classOf(py, value);
  if (!type)
    return Value::unknown(value.doubt());
  if (objectOf(value, Object::Kind::Class) || std::ranges::any_of(type->ancestors, &Object::isOpen))
    return py.unknown(concat("the contents of this ", type->name, " are not modelled"));
  py.raise("TypeError", concat("'", type->name, "' object ", what));
}

} // namespace

size_t positionIn(Interpreter &py, size_t size, const Value &index) {
  int64_t position = integerArgument(py, index);
  position += position < 0 ? static_cast<int64_t>(size) : 0;
  if (position < 0 || static_cast<size_t>(position) >= size)
    py.raise("IndexError", "index out of range");
  return position;
}

DoubtRef countDoubt(const Values &elements) {
  DoubtRef doubt;
  for (const Value &element : elements)
    if (element.presenceDoubt())
      doubt = graver(doubt, element.presenceDoubt());
  return doubt;
}

Value lookUpKey(Interpreter &py, const Object &dict, const Value &key, const Value &fallback) {
  return py.forEachChoice(key, [&](const Value &one) {
    const Table &table = dict.table();
    const Value *found = table.find(one);
    if (found && !found->presenceDoubt())
      return *found;
    Values possible = found ? Values{*found} : Values();
    DoubtRef doubt = found ? found->presenceDoubt() : nullptr;
    if (table.keyDoubt() || deepDoubt(one)) {
      for (const Table::Entry &entry : std::vector(table.entries())) {
        if (Truth same = equals(py, one, entry.key); same.doubt) {
          possible.push_back(entry.value);
          doubt = graver(doubt, same.doubt);
        }
      }
    }
    return doubt ? py.heap().merge(anyOf(py, possible, doubt), fallback, doubt) : fallback;
  });
}

Value getBuiltinItem(Interpreter &py, const Value &container, const Value &index) {
  if (objectOf(container, Object::Kind::Dict))
    return dictItem(py, container, index);
  return py.forEachChoice(index, [&](const Value &one) {
    if (container.isText())
      return textItem(py, container, one);
    if (objectOf(container, Object::Kind::List) || objectOf(container, Object::Kind::Tuple))
      return sequenceItem(py, *container.object(), one);
    // Generic[T] is still its class.
    if (objectOf(container, Object::Kind::Class)) {
      Value method = findAttribute(py, container, "__class_getitem__");
      return method && !method.doubt() ? py.call(method, {{one}}) : container;
    }
    return unsupported(py, container, "is not subscriptable");
  });
}

Value getItem(Interpreter &py, const Value &container, const Value &index) {
  return py.forEachChoice(container, [&](const Value &one) {
    Value result = callOverride(py, one, "__getitem__", {index});
    return result ? result : getBuiltinItem(py, one, index);
  });
}

void setBuiltinItem(Interpreter &py, const Value &container, const Value &index,
                    const Value &value) {
  py.forEachChoice(index, [&](const Value &key) {
    if (Object *dict = objectOf(container, Object::Kind::Dict)) {
      py.heap().edit(dict).table.set(key, value);
      if (dict->enclosing && key.isText() && !key.doubt())
        py.store(dict->enclosing, key.str(), value);
    } else if (Object *list = objectOf(container, Object::Kind::List)) {
      splice(py, list, key, sliceOf(key) ? elementsOf(py, value) : Values{value});
    } else {
      unsupported(py, container, "does not support item assignment");
    }
    return Value::none();
  });
}

void setItem(Interpreter &py, const Value &container, const Value &index, const Value &value) {
  py.forEachChoice(container, [&](const Value &one) {
    if (!callOverride(py, one, "__setitem__", {index, value}))
      setBuiltinItem(py, one, index, value);
    return Value::none();
  });
}

void deleteItem(Interpreter &py, const Value &container, const Value &index) {
  py.forEachChoice(container, [&](const Value &one) {
    if (callOverride(py, one, "__delitem__", {index}))
      return Value::none();
    if (objectOf(one, Object::Kind::Dict))
      py.call(py.lookUp("dict.pop"), {{one, index}});
    else if (Object *list = objectOf(one, Object::Kind::List))
      splice(py, list, index, {});
    else
      unsupported(py, one, "does not support item deletion");
    return Value::none();
  });
}

Value lengthOf(Interpreter &py, const Value &value) {
  return py.forEachChoice(value, [&](const Value &one) {
    if (Value result = callOverride(py, one, "__len__", {}))
      return result;
    const Object *object = one.object();
    if (one.isText())
      return one.doubt() ? Value::unknown(one.doubt()) : Value::integer(one.text().size());
    if (!object || object->is(Object::Kind::Iterator) ||
        !(object->isSequence() || object->isTable()))
      return unsupported(py, one, "has no len()");
    py.heap().spend((object->items().size() + object->table().entries().size()) / 32);
    DoubtRef doubt = graver(countDoubt(object->items()), object->table().keyDoubt());
    size_t most = object->items().size() + object->table().entries().size();
    size_t least = 0;
    bool isBounded = true;
    auto count = [&](const Value &element, const DoubtRef &presence) {
      doubt = graver(doubt, presence);
      least += !presence;
      isBounded = isBounded && !(presence && element.isUnknown());
    };
    for (const Value &item : object->items())
      count(item, item.presenceDoubt());
    for (const Table::Entry &entry : object->table().entries())
      count(entry.key, entry.value.presenceDoubt());
    if (!doubt)
      return Value::integer(most, py.place());
    Values counts;
    for (size_t size = least; size <= most && isBounded && !object->table().keyDoubt(); ++size)
      counts.push_back(Value::integer(size));
    return anyOf(py, counts, doubt);
  });
}

Values elementsOf(Interpreter &py, const Value &iterable) {
  Evaluator::Nesting nesting(py);
  if (!iterable.choices().empty())
    return py
        .forEachChoice(iterable, [&](const Value &one) { return py.list(elementsOf(py, one)); })
        .object()
        ->items();
  if (Value iterator = callOverride(py, iterable, "__iter__", {});
      iterator && !iterator.isSame(iterable))
    return elementsOf(py, iterator);
  Values elements;
  Object *object = iterable.object();
  if (objectOf(iterable, Object::Kind::Class) && object->attribute("__members__"))
    return elementsOf(py, callMethod(py, object->attribute("__members__"), "values"));
  if (iterable.isText()) {
    if (DoubtRef doubt = iterable.doubt())
      return manyUnknown(doubt);
    py.heap().allowElements(iterable.text().size());
    for (size_t index = 0; index < iterable.text().size(); ++index)
      elements.push_back(textItem(py, iterable, Value::integer(index)));
  } else if (object && object->isSequence()) {
    elements = object->items();
    if (object->is(Object::Kind::Iterator))
      py.heap().edit(object).items.clear();
  } else if (object && object->isTable()) {
    for (const Table::Entry &entry : object->table().entries())
      elements.push_back(entry.key.perhaps(entry.value.presenceDoubt()));
  } else if (object && object->type &&
             (specialMethod(py, iterable, "__next__") ||
              specialMethod(py, iterable, "__getitem__"))) {
    return manyUnknown(py.doubt("iteration by __next__ or __getitem__ is not modelled"));
  } else {
    return manyUnknown(unsupported(py, iterable, "is not iterable").doubt());
  }
  py.heap().spend(elements.size() / 4);
  return elements;
}

} // namespace cuarch::python
