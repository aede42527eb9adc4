#include "Support/FileSystem.h"
#include "Support/Path.h"

#include <gtest/gtest.h>

#include <fnmatch.h>

namespace cuarch {
namespace {

using namespace std::string_literals;

TEST(SourceFile, AnEditKeepsTheEncodingAndTheLineEnds) {
  const std::string rows[][2] = {
      {"a\nb\n", "a\nx\ny\n"},
      {"a\r\nb\r\n", "a\r\nx\r\ny\r\n"},
      {"a\rb\r", "a\rx\ry\r"},
      {"a\r\nb\n", "a\r\nx\ny\n"},
      {"\xef\xbb\xbf"
       "a\nb\n",
       "\xef\xbb\xbf"
       "a\nx\ny\n"},
      {"\xff\xfe"
       "a\0\r\0\n\0b\0\n\0"s,
       "\xff\xfe"
       "a\0\r\0\n\0x\0\n\0y\0\n\0"s},
      {"\xfe\xff\0a\0\n\0b\0\n"s, "\xfe\xff\0a\0\n\0x\0\n\0y\0\n"s},
  };
  for (const auto &[saved, edited] : rows) {
    SourceFile file("/f", saved);
    EXPECT_EQ(file.text(), "a\nb\n");
    EXPECT_EQ(file.bytesAfter({}), saved);
    EXPECT_EQ(file.bytesAfter({{2, 3, "x\ny"}}), edited);
  }
}

TEST(SourceFile, PlacesAndSpansAgree) {
  SourceFile file("/f", "ab\ncd");
  EXPECT_EQ(file.span(4, 5).place(), (Place{"/f", 2, 2, 2, 3}));
  EXPECT_EQ(file.spanOf({"/f", 1, 2, 2, 99}).text(), "b\ncd");
  EXPECT_EQ(file.line(3).text(), "");
}

TEST(FileSystem, ALayerHidesAndAddsFilesWithoutChangingWhatIsBelow) {
  FileSystem below;
  below.put("/cuarch-test/a.cu", "old");
  FileSystem layer(&below);
  layer.put("/cuarch-test/a.cu", "new");
  layer.put("/cuarch-test/deep/er/b.cu", "");
  layer.put("/cuarch-test/.hidden.cu", "");
  EXPECT_EQ(below.require("/cuarch-test/a.cu").text(), "old");
  EXPECT_EQ(layer.require("/cuarch-test/a.cu").text(), "new");
  EXPECT_EQ(below.glob("/cuarch-test/**/*.cu").size(), 1U);
  EXPECT_EQ(layer.glob("/cuarch-test/**/*.cu"),
            (std::vector<std::string>{"/cuarch-test/a.cu", "/cuarch-test/deep/er/b.cu"}));
}

TEST(Path, IsLexical) {
  EXPECT_EQ(path::resolve("/a/b", "../c/./d/"), "/a/c/d");
  EXPECT_EQ(path::resolve("/a", "../../b"), "/b");
  EXPECT_EQ(path::relative("/a/b", "/a/c/d"), "../c/d");
  EXPECT_FALSE(path::isWithin("/a/b", "/a/bc"));
  EXPECT_TRUE(path::matchesGlob("a/**/*.cu", "a/k.cu"));
  EXPECT_FALSE(path::matchesGlob("a/*.cu", "a/b/k.cu"));
}

TEST(Path, AWildcardMatchesAsTheCLibraryHasIt) {
  for (const char *pattern : {"", "*", "a*", "*a", "a*a", "a*b*", "a?", "a[ab]*", "a\\*", "ab"})
    for (const char *text : {"", "a", "aa", "ab", "a*", "a/b", "ba", "aba"})
      EXPECT_EQ(path::matchesWildcard(pattern, text), fnmatch(pattern, text, 0) == 0)
          << pattern << " on " << text;
}

TEST(FileSystem, KnowsWhatItWasAsked) {
  FileSystem files;
  files.read("/absent/read");
  files.exists("/absent/asked");
  files.list("/absent/listed");
  FileSystem::Consulted consulted = files.consulted();
  EXPECT_EQ(consulted.kinds, (std::vector<std::string>{"/absent/asked", "/absent/read"}));
  EXPECT_EQ(consulted.contents, std::vector<std::string>{"/absent/read"});
  EXPECT_EQ(consulted.listings, std::vector<std::string>{"/absent/listed"});
}

} // namespace
} // namespace cuarch
