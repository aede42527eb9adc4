#include "Support/Save.h"

#include "Support/Error.h"
#include "Support/FileSystem.h"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

namespace cuarch {
namespace {

class Save : public testing::Test {
protected:
  void SetUp() override { ASSERT_TRUE(mkdtemp(folder.data())); }
  void TearDown() override { std::filesystem::remove_all(folder); }

  std::string write(const std::string &name, const std::string &text) {
    std::ofstream(folder + '/' + name) << text;
    return folder + '/' + name;
  }
  static std::string read(const std::string &path) { return FileSystem().require(path).bytes(); }

  std::string folder = testing::TempDir() + "cuarch-save-XXXXXX";
};

TEST_F(Save, LeavesEveryFileAloneWhereOneChangedSinceItWasRead) {
  std::string first = write("first", "old"), second = write("second", "someone's edit");
  EXPECT_THROW(saveRewrites({{first, "old", "new"}, {second, "old", "new"}}), Error);
  EXPECT_EQ(read(first), "old");
  EXPECT_EQ(read(second), "someone's edit");
  EXPECT_EQ(FileSystem().list(folder).size(), 2u);
}

TEST_F(Save, DoesNotBringBackAFileThatWasDeleted) {
  EXPECT_THROW(saveRewrites({{folder + "/gone", "old", "new"}}), Error);
  EXPECT_TRUE(FileSystem().list(folder).empty());
}

TEST_F(Save, WritesAFileOfTwoNamesOnlyWhereTheyAgree) {
  std::string file = write("file", "old"), link = folder + "/link";
  std::filesystem::create_symlink("file", link);
  EXPECT_THROW(saveRewrites({{file, "old", "one"}, {link, "old", "other"}}), Error);
  saveRewrites({{file, "old", "new"}, {link, "old", "new"}});
  EXPECT_EQ(read(file), "new");
  EXPECT_TRUE(std::filesystem::is_symlink(link));
}

} // namespace
} // namespace cuarch
