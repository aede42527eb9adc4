#include "Run/Sources/TypeGates.h"

#include "Model/Libraries.h"
#include "Project/Discovery.h"
#include "Run/Sources/Checkout.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {

TypeGates::Gates TypeGates::gatesUnder(const std::string &root) const {
  const Libraries &libraries = Libraries::builtin();
  SettingsResolver settings(request_.overrides, files_);
  Gates gates;
  for (const std::string &path : discoverFiles(root, settings, files_)) {
    // A build script chooses what is compiled, and a test guards only itself.
    if (!path.ends_with(".py") || path::filename(path) == "setup.py" ||
        std::ranges::any_of(split(path::relative(root, path), '/'), [&](const std::string &part) {
          return part.ends_with("test") || libraries.matches("tests", part) ||
                 libraries.matches("side-scripts", part);
        }))
      continue;
    const SourceFile *file = files_.read(path);
    auto isInFile = [&](const std::string &word) { return contains(file->text(), word); };
    if (!file || std::ranges::none_of(libraries.words("python-device-queries"), isInFile))
      continue;
    for (const auto &[name, type] : libraries.typeNames)
      if (const std::string &label = libraries.info(type).label;
          isInFile(name) || isInFile(toLower(label)))
        gates.try_emplace(label, path);
  }
  return gates;
}

std::optional<Ground> TypeGates::doubtOn(const Finding &finding, const Settings &settings) {
  const std::vector<std::string> &types = finding.lackedTypes;
  if (types.empty())
    return std::nullopt;
  const std::string root = checkoutRootOf(finding.place.path, settings, request_.directory, files_);
  auto [entry, isNew] = gatesByRoot_.try_emplace(root);
  if (isNew)
    entry->second = gatesUnder(root);
  const Gates &gates = entry->second;
  if (!std::ranges::all_of(types, [&](const std::string &type) { return gates.contains(type); }))
    return std::nullopt;
  return Ground{finding.place,
                concat(finding.message, ", for ", listInWords(types), " alone, which ",
                       path::relative(root, gates.at(types.front())), " may refuse there"),
                "the project's Python may refuse that type on those GPUs",
                "if it does, mark the kernel with // cuarch: ignore[empty-kernel]"};
}

} // namespace cuarch
