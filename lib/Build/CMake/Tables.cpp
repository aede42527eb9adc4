#include "Build/CMake/Tables.h"

#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/RulesTable.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch::cmake {
namespace {

Version versionAt(const RulesTable &node) { return Version::parse(node.textOr("0")).value(); }

Tables::Selector selectorAt(const RulesTable &node) {
  Tables::Selector selector{node["entry"].text(), versionAt(node["lists-since"])};
  for (const RulesTable &row : node["names"]) {
    const std::string cubins = row["cubins"].text();
    selector.names[row.key()] = {splitWords(cubins), splitWords(row["ptx"].textOr(cubins))};
  }
  Tables::Selector::Lists lists;
  for (const RulesTable &row : node["lists"]) {
    lists = {versionAt(row["cuda"]), row["known"].textOr(lists.known), row["common"].text(),
             row["all"].textOr(row["common"].text())};
    selector.lists.push_back(lists);
  }
  return selector;
}

Tables load() {
  const RulesTable root = RulesTable::read("cmake.yaml");
  Tables tables;
  for (const RulesTable &group : root["variables"]) {
    Tables::Settings &settings = tables.variables[group.key()];
    for (const RulesTable &row : group)
      settings.emplace_back(row.key(), row.text());
  }
  for (const RulesTable &list : root["names"])
    tables.names[list.key()] = list.texts();
  for (const RulesTable &row : root["all-architectures"])
    tables.allArchitectures.push_back(
        {versionAt(row["cmake"]), versionAt(row["toolkit"]), row["clamps"].isTrue()});
  tables.findCuda = selectorAt(root["selectors"]["FindCUDA"]);
  tables.torch = selectorAt(root["selectors"]["torch"]);
  for (const RulesTable &row : root["rapids"])
    tables.rapids.push_back(
        {versionAt(row["release"]), versionAt(row["cuda"]), row["list"].text()});
  return tables;
}

const std::vector<std::string> &namesOf(std::string_view list) {
  auto found = Tables::get().names.find(list);
  if (found == Tables::get().names.end())
    throw Error(concat("rules/cmake.yaml has no list ", list));
  return found->second;
}

} // namespace

const Tables::Selector::Lists &Tables::Selector::listsFor(Version cuda) const {
  return *(std::ranges::upper_bound(lists.begin() + 1, lists.end(), cuda, {}, &Lists::cuda) - 1);
}

const Tables &Tables::get() {
  static const Tables tables = load();
  return tables;
}

bool isListed(std::string_view list, std::string_view name) {
  const std::string lower = toLower(name);
  return std::ranges::any_of(namesOf(list), [&](const std::string &pattern) {
    return path::matchesWildcard(pattern, lower);
  });
}

bool mentionsAny(std::string_view list, std::string_view text) {
  const std::string lower = toLower(text);
  return std::ranges::any_of(namesOf(list),
                             [&](const std::string &word) { return contains(lower, word); });
}

} // namespace cuarch::cmake
