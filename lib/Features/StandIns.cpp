#include "Features/StandIns.h"

#include "Features/FeatureTable.h"
#include "Support/Embedded.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

/// What the index has in place of a stand-in, for a header that needs none.
constexpr std::string_view hostLibrary = "host";

/// A line of rules/headers/index.txt.
struct Alias {
  /// An include name, or the start of one followed by `*`.
  std::string_view pattern;
  std::string_view standIn;
  Version since;

  bool matches(std::string_view name) const {
    return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                  : name == pattern;
  }
};

const std::vector<Alias> &aliases() {
  static const std::vector<Alias> all = [] {
    std::vector<Alias> loaded;
    for (std::string_view text = findRulesFile("headers/index.txt").value(); !text.empty();) {
      std::string_view line = takeField(text, "\n");
      if (line.starts_with('#'))
        continue;
      std::string_view heading = takeField(line, ": ");
      const std::string_view standIn = takeField(heading, " since ");
      const Version since = Version::parse(heading).value_or(Version{});
      while (!line.empty())
        loaded.push_back({takeField(line, " "), standIn, since});
    }
    return loaded;
  }();
  return all;
}

const Alias *findAlias(std::string_view name) {
  auto found = std::ranges::find_if(aliases(), [&](auto &alias) { return alias.matches(name); });
  return found == aliases().end() ? nullptr : &*found;
}

} // namespace

std::optional<std::string> findStandIn(std::string_view name, Version toolkit) {
  if (const auto text = findRulesFile(concat("headers/", name)))
    return std::string(*text);
  const Alias *alias = findAlias(name);
  if (!alias || alias->standIn == hostLibrary || toolkit < alias->since)
    return std::nullopt;
  // The comment keeps two aliases from being taken for one file.
  return concat("// ", name, "\n#include <", alias->standIn, ">\n");
}

bool isHostLibraryHeader(std::string_view name) {
  const Alias *alias = findAlias(name);
  return alias && alias->standIn == hostLibrary;
}

} // namespace cuarch
