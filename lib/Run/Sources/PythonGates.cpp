#include "Run/Sources/PythonGates.h"

#include "Model/Libraries.h"
#include "Project/Discovery.h"
#include "Run/Sources/Checkout.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace cuarch {

std::vector<PythonGates::Refusal> PythonGates::refusalsIn(const std::string &name,
                                                          const std::string &text) {
  static const llvm::Regex test(R"(^(if|elif|assert) +[A-Za-z_.]*get_device_)"
                                R"((properties\([^()]*\)\.major|capability\([^()]*\)\[0\]))"
                                R"( *(==|!=|<=|>=|<|>) *([0-9]{1,2}) *([:,#].*)?$)");
  std::vector<Refusal> refusals;
  const std::vector<std::string> lines = split(text, '\n');
  for (size_t at = 0; at < lines.size(); ++at) {
    llvm::SmallVector<llvm::StringRef> parts;
    if (!contains(lines[at], "get_device_") ||
        !test.match(llvm::StringRef(lines[at]).trim(), &parts))
      continue;
    const bool asserts = parts[1] == "assert";
    if (!asserts &&
        (at + 1 == lines.size() || !llvm::StringRef(lines[at + 1]).ltrim().starts_with("raise ")))
      continue;
    refusals.push_back({concat(name, ':', at + 1), [asserts, sign = parts[3].str(),
                                                    bound = *parseInteger(parts[4])](Arch gpu) {
                          const int64_t major = gpu.major();
                          const char found = major < bound ? '<' : major > bound ? '>' : '=';
                          const bool isTrue =
                              sign == "!=" ? found != '=' : sign.find(found) != std::string::npos;
                          return isTrue != asserts;
                        }});
  }
  return refusals;
}

PythonGates::Gates PythonGates::gatesUnder(const std::string &root) const {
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
        gates.byType.try_emplace(label, path);
    appendAll(gates.refusals, refusalsIn(path::relative(root, path), file->text()));
  }
  return gates;
}

std::optional<Ground> PythonGates::doubtOn(const Finding &finding, const Traps &traps,
                                           const Settings &settings) {
  const std::vector<std::string> &types = finding.lackedTypes;
  if (types.empty() && traps.empty())
    return std::nullopt;
  const std::string root = checkoutRootOf(finding.place.path, settings, request_.directory, files_);
  auto [entry, isNew] = gatesByRoot_.try_emplace(root);
  if (isNew)
    entry->second = gatesUnder(root);
  const Gates &gates = entry->second;
  auto ground = [&](const std::string &how, std::string cause) {
    return Ground{finding.place, finding.message + how, std::move(cause),
                  "if it does, mark the kernel with // cuarch: ignore[empty-kernel]"};
  };
  if (!types.empty() && std::ranges::all_of(types, [&](const std::string &type) {
        return gates.byType.contains(type);
      }))
    return ground(concat(", for ", listInWords(types), " alone, which ",
                         path::relative(root, gates.byType.at(types.front())), " may refuse there"),
                  "the project's Python may refuse that type on those GPUs");
  // Only a test that also lets the working GPUs through is a sign that it is about this kernel.
  if (std::ranges::all_of(traps, &Traps::value_type::second))
    return std::nullopt;
  for (const Refusal &refusal : gates.refusals)
    if (std::ranges::all_of(finding.gpus, refusal.refuses) &&
        std::ranges::all_of(
            traps, [&](const auto &each) { return refusal.refuses(each.first) == each.second; }))
      return ground(concat(", though ", refusal.where, " may refuse the GPU first"),
                    "the project's Python may refuse those GPUs");
  return std::nullopt;
}

} // namespace cuarch
