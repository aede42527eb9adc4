#include "Arch/Toolchains.h"

#include "Arch/Loading.h"
#include "Support/Embedded.h"
#include "Support/Path.h"
#include "Support/RulesTable.h"
#include "Support/Strings.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/Regex.h>

#include <algorithm>

namespace cuarch {
namespace {

const RulesTable &systemsTable() {
  static const RulesTable table = RulesTable::read("systems.yaml");
  return table;
}

/// 0 where it is not known.
unsigned newestCompiler(CompilerRelease::Family family, Version toolkit) {
  const bool isGcc = family == CompilerRelease::Family::Gcc;
  for (const std::string &line : split(findRulesFile("host_compilers.txt").value(), '\n'))
    if (line.starts_with(toolkit.majorMinor() + " |"))
      return parseInteger(splitWords(line, " |").at(isGcc ? 1 : 2)).value();
  return isGcc ? systemsTable()["gcc"][toolkit.majorMinor()].number() : 0;
}

} // namespace

std::optional<CompilerRelease> CompilerRelease::inName(std::string_view program) {
  static const llvm::Regex versioned(
      "(^|[/-])(gcc|g\\+\\+|clang|clang\\+\\+|gcc-toolset|devtoolset)-([0-9]{1,2})([./]|$)");
  llvm::SmallVector<llvm::StringRef> parts;
  if (!versioned.match(program, &parts))
    return std::nullopt;
  return CompilerRelease{parts[2].starts_with("clang") ? Family::Clang : Family::Gcc,
                         static_cast<unsigned>(parseInteger(parts[3]).value())};
}

std::string CompilerRelease::label() const {
  return concat(family == Family::Gcc ? "GCC " : "Clang ", major);
}

std::string CompilerRelease::program() const {
  return concat(family == Family::Gcc ? "g++-" : "clang++-", major);
}

std::optional<CompilerRelease> newestInPlaceOf(CompilerRelease compiler, Version toolkit) {
  const unsigned newest = newestCompiler(compiler.family, toolkit);
  if (newest == 0 || compiler.major <= newest)
    return std::nullopt;
  return CompilerRelease{compiler.family, newest};
}

std::string refusalAfter(CompilerRelease newest) {
  return newest.family == CompilerRelease::Family::Gcc
             ? concat("error: #error -- unsupported GNU version! gcc versions later than ",
                      newest.major, " are not supported!")
             : concat("error: -- unsupported clang version! clang version must be less than ",
                      newest.major + 1);
}

std::string glibcClash(Version glibc, Version toolkit) {
  for (const RulesTable &row : systemsTable()["glibc"])
    if (glibc >= Version::parse(row["since"].text()) &&
        toolkit < Version::parse(row["fixed"].text()))
      return row["function"].text();
  return {};
}

std::optional<Distribution> distributionOf(std::string_view image) {
  for (const RulesTable &row : systemsTable()["distributions"])
    for (const RulesTable &pattern : row["match"])
      if (path::matchesWildcard(pattern.text(), image))
        return Distribution{row["name"].text(), Version::parse(row["glibc"].text()).value(),
                            row["gcc"].number()};
  return std::nullopt;
}

std::string toolkitsWhere(const std::function<bool(const Toolkit &)> &passes) {
  const std::vector<Toolkit> &all = Catalog::builtin().toolkits;
  std::vector<std::string> runs;
  for (auto first = all.begin(); (first = std::find_if(first, all.end(), passes)) != all.end();) {
    const auto end = std::find_if_not(first, all.end(), passes);
    if (end == all.end())
      runs.push_back(first->name() + " or newer");
    else if (first == all.begin())
      runs.push_back(end[-1].name() + " or older");
    else if (end - first > 2)
      runs.push_back(concat(first->name(), " to ", end[-1].name()));
    else
      std::transform(first, end, std::back_inserter(runs), std::mem_fn(&Toolkit::name));
    first = end;
  }
  return runs.empty() ? "" : "CUDA " + listInWords(runs, "or");
}

bool buildsForAll(const Toolkit &toolkit, const std::vector<Gpu> &gpus) {
  const ImageSet cover = smallestCover(gpus, toolkit);
  return std::ranges::all_of(
      gpus, [&](const Gpu &gpu) { return loadVerdict(cover, gpu.capability) == Verdict::Native; });
}

} // namespace cuarch
