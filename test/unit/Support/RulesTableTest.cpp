#include "Support/RulesTable.h"

#include "Support/Embedded.h"

#include <gtest/gtest.h>
#include <yaml-cpp/yaml.h>

namespace cuarch {
namespace {

void expectSameTree(const RulesTable &table, const YAML::Node &node) {
  SCOPED_TRACE(table.key());
  EXPECT_TRUE(table);
  EXPECT_EQ(table.text(), node.Scalar());
  ASSERT_EQ(static_cast<size_t>(table.end() - table.begin()), node.size());
  auto entry = table.begin();
  for (const auto &each : node) {
    EXPECT_EQ(entry->key(), node.IsMap() ? each.first.Scalar() : "");
    expectSameTree(*entry++, node.IsMap() ? each.second : YAML::Node(each));
  }
}

TEST(RulesTable, ReadsEveryFileAsAnotherParserDoes) {
  size_t compared = 0;
  for (const EmbeddedFile &file : embeddedRules()) {
    if (!file.path.ends_with(".yaml"))
      continue;
    SCOPED_TRACE(file.path);
    expectSameTree(RulesTable::read(file.path), YAML::Load(std::string(file.contents)));
    ++compared;
  }
  EXPECT_GT(compared, 0U);
}

TEST(RulesTable, AnAbsentEntryReadsAsEmpty) {
  const RulesTable table = RulesTable::read("consumers.yaml");
  const RulesTable &absent = table["no such key"]["nor this"];
  EXPECT_FALSE(absent);
  EXPECT_EQ(absent.begin(), absent.end());
  EXPECT_EQ(absent.textOr("else"), "else");
  EXPECT_EQ(absent.number(7), 7U);
}

} // namespace
} // namespace cuarch
