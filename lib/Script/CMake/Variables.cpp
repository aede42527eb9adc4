#include "Script/CMake/Interpreter.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::cmake {
namespace {

std::string matchName(size_t group) { return concat("CMAKE_MATCH_", group); }
std::string environmentName(std::string_view name) { return concat("ENV{", name, '}'); }

} // namespace

ValueRef Interpreter::find(std::string_view name) const {
  ValueRef value = scope_->find(name);
  return value ? value : project.cache.find(name);
}

Text Interpreter::read(std::string_view name, const Value &value, Span place) {
  charge(value.text.size() / bytesPerStep + value.text.pieces().size() / 4, place);
  if (!value.fromCaller || !place)
    return value.text;
  appendNew(callerReads_[std::string(name)], place);
  return value.text.placedAt(place);
}

std::vector<Span> Interpreter::readsOfCaller(std::string_view name) const {
  auto found = callerReads_.find(name);
  return found == callerReads_.end() ? std::vector<Span>() : found->second;
}

std::optional<Text> Interpreter::lookUp(std::string_view name, Span place) {
  if (ValueRef value = find(name))
    return read(name, *value, place);
  return host.unsetVariable(name, place);
}

std::optional<Text> Interpreter::lookUpEnvironment(std::string_view name, Span place) {
  if (ValueRef value = project.environment.find(name))
    return read(environmentName(name), *value, place);
  return host.unsetEnvironment(name, place);
}

Truth Interpreter::isDefined(std::string_view name, Span place) {
  auto inside = [&](std::string_view opening) {
    return name.substr(opening.size(), name.size() - opening.size() - 1);
  };
  ValueRef value;
  std::optional<Text> outside;
  if (name.starts_with("ENV{") && name.ends_with('}')) {
    if (value = project.environment.find(inside("ENV{")); !value)
      outside = host.unsetEnvironment(inside("ENV{"), place);
  } else if (name.starts_with("CACHE{") && name.ends_with('}')) {
    value = project.cache.find(inside("CACHE{"));
  } else {
    ValueRef cached = project.cache.find(name);
    if (value = cached && !cached->mayBeUnset ? cached : find(name); !value)
      outside = host.unsetVariable(name, place);
  }
  if (value)
    return value->mayBeUnset ? Truth(value->mayBeUnset) : Truth(true);
  return outside && isHole(*outside) ? Truth(outside->doubt()) : outside.has_value();
}

void Interpreter::assign(Table &table, std::string_view name, Text text, Span place) {
  budget.admit(text.size(), place);
  ValueRef value = makeValue(std::move(text), place);
  if (place)
    host.assigned(&table == &project.environment ? environmentName(name) : name, *value);
  store.set(table, name, std::move(value));
}

void Interpreter::set(std::string_view name, Text text, Span place) {
  assign(*scope_, name, std::move(text), place);
}

void Interpreter::append(std::string_view name, const Text &text, std::string_view separator,
                         Span place) {
  if (ValueRef own = scope_->find(name); !own || own->fromCaller)
    store.set(*scope_, name, makeValue(get(name, place)));
  else if (!isCertain())
    charge(own->text.size() / bytesPerStep + own->text.pieces().size() / 4, place);
  store.append(*scope_, name, text, separator, place);
  ValueRef value = scope_->find(name);
  budget.admit(value->text.size(), place);
  host.assigned(name, *value);
}

void Interpreter::unset(std::string_view name) { store.set(*scope_, name, nullptr); }

void Interpreter::setInParent(std::string_view name, std::optional<Text> text, Span place) {
  if (!scope_->parent)
    return;
  // This scope goes on seeing the value that it had.
  scope_->slot(name);
  if (text)
    assign(*scope_->parent, name, std::move(*text), place);
  else
    store.set(*scope_->parent, name, nullptr);
}

void Interpreter::propagate(std::string_view name, Span place) {
  ValueRef value = find(name);
  for (Table *table = scope_; table->parent && table != frameScope_->parent;) {
    table = table->parent;
    if (value)
      assign(*table, name, value->text, value->setAt ? value->setAt : place);
    else
      store.set(*table, name, nullptr);
  }
}

void Interpreter::setCache(std::string_view name, Text text, Span place, CacheMode mode) {
  ValueRef cached = project.cache.find(name);
  if (cached && cached->mayBeUnset && mode == CacheMode::Default)
    text = eitherText(cached->textWhereSet(), text, *cached->mayBeUnset);
  if (!cached || cached->mayBeUnset || mode == CacheMode::Force) {
    assign(project.cache, name, std::move(text), place);
  } else if (cached->lacksType) {
    ValueRef declared = std::make_shared<Value>(*cached);
    declared->lacksType = false;
    store.set(project.cache, name, std::move(declared));
  } else {
    return;
  }
  if (!isNew(policy::cacheKeepsVariable) && scope_->find(name))
    unset(name);
}

void Interpreter::setEnvironment(std::string_view name, std::optional<Text> text, Span place) {
  if (text)
    assign(project.environment, name, std::move(*text), place);
  else
    store.set(project.environment, name, nullptr);
}

void Interpreter::setUnknown(std::string_view name, const Call &call, std::string_view why) {
  Text inputs = joinList(call.arguments);
  if (inputs.isKnown())
    inputs = unknownText(Doubt::Kind::Unknown, call.place, concat(call.name, "() ", why));
  set(name, computedFrom(inputs), call.place);
}

void Interpreter::setMatches(const Text &subject, const std::optional<Regex::Match> &match) {
  ValueRef earlier = scope_->find("CMAKE_MATCH_COUNT");
  if (!match && (!earlier || (earlier->text.str() == "0" && scope_->text(matchName(0)).empty())))
    return;
  size_t count = 0;
  for (size_t group = 0; group < Regex::maxGroups; ++group) {
    std::string name = matchName(group);
    if (match && match->length(group) > 0) {
      set(name, subject.substr(match->begin(group), match->length(group)));
      count = group;
    } else if (ValueRef old = scope_->find(name); old && !old->text.empty()) {
      set(name, {});
    }
  }
  set("CMAKE_MATCH_COUNT", std::to_string(count));
}

void Interpreter::setUnknownMatches(const Text &hole) {
  ValueRef value = makeValue(hole);
  for (size_t group = 0; group < Regex::maxGroups; ++group)
    store.set(*scope_, matchName(group), value);
  store.set(*scope_, "CMAKE_MATCH_COUNT", value);
}

std::string Interpreter::absolute(std::string_view path) const {
  return path::resolve(directory_->source, path);
}

bool Interpreter::isGenerated(std::string_view path) const {
  return path::isWithin(project.directories.front().binary, path);
}

Truth Interpreter::exists(const Text &path, Span place, std::optional<FileSystem::Kind> kind) {
  if (path.empty())
    return false;
  if (!path.isKnown())
    return Truth(computedFrom(path).doubt());
  std::string full = absolute(path.str());
  if (ValueRef written = project.writtenFiles.find(full))
    return written->mayBeUnset ? Truth(written->mayBeUnset) : Truth(true);
  if (std::optional<Truth> answer = host.machineHas(full, place))
    return *answer;
  if (isGenerated(full))
    return kind != FileSystem::Kind::File && project.findDirectory(full);
  return kind ? files.kindOf(full) == kind : files.exists(full);
}

std::optional<Text> Interpreter::readFile(const std::string &path) {
  if (ValueRef written = project.writtenFiles.find(path))
    return written->text;
  const SourceFile *file =
      isGenerated(path) || host.machineHas(path, {}) ? nullptr : files.read(path);
  if (!file || file->text().size() > maxValueSize)
    return std::nullopt;
  Span whole = file->span(0, file->text().size());
  charge(whole.end / bytesPerStep, whole);
  return Text::at(whole);
}

} // namespace cuarch::cmake
