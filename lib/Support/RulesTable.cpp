#include "Support/RulesTable.h"

#include "Support/Embedded.h"
#include "Support/Error.h"
#include "Support/Strings.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Support/YAMLParser.h>

#include <algorithm>
#include <map>

namespace cuarch {

struct RulesTable::Reader {
  std::map<llvm::StringRef, RulesTable> anchored;

  RulesTable read(llvm::yaml::Node *node) {
    if (!node)
      return {};
    if (auto *alias = llvm::dyn_cast<llvm::yaml::AliasNode>(node))
      return anchored.at(alias->getName());
    RulesTable table;
    table.exists_ = true;
    llvm::SmallString<64> unescaped;
    if (auto *scalar = llvm::dyn_cast<llvm::yaml::ScalarNode>(node)) {
      table.text_ = scalar->getValue(unescaped);
    } else if (auto *block = llvm::dyn_cast<llvm::yaml::BlockScalarNode>(node)) {
      table.text_ = block->getValue();
    } else if (auto *list = llvm::dyn_cast<llvm::yaml::SequenceNode>(node)) {
      for (llvm::yaml::Node &item : *list)
        table.entries_.push_back(read(&item));
    } else if (auto *map = llvm::dyn_cast<llvm::yaml::MappingNode>(node)) {
      for (llvm::yaml::KeyValueNode &entry : *map) {
        // The parser goes on from the key to the value.
        std::string key = read(entry.getKey()).text_;
        table.entries_.emplace_back(read(entry.getValue())).key_ = std::move(key);
      }
    }
    if (!node->getAnchor().empty())
      anchored[node->getAnchor()] = table;
    return table;
  }
};

RulesTable RulesTable::read(std::string_view name) {
  llvm::SourceMgr sources;
  llvm::yaml::Stream stream(llvm::MemoryBufferRef(findRulesFile(name).value(), name), sources);
  RulesTable table = Reader().read(stream.begin()->getRoot());
  if (stream.failed())
    throw Error(concat("rules/", name, " is not valid YAML"));
  return table;
}

const RulesTable &RulesTable::operator[](std::string_view key) const {
  static const RulesTable absent;
  auto found = std::ranges::find(entries_, key, &RulesTable::key_);
  return found == entries_.end() ? absent : *found;
}

std::vector<std::string> RulesTable::texts() const {
  std::vector<std::string> all;
  all.reserve(entries_.size());
  for (const RulesTable &item : entries_)
    all.push_back(item.text_);
  return all;
}

unsigned RulesTable::number(unsigned absent) const {
  return exists_ ? parseInteger(text_).value() : absent;
}

} // namespace cuarch
