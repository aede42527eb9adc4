#include "Features/Macros.h"

#include "Support/Error.h"
#include "Support/RulesTable.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

struct MacroRule {
  Macro macro;
  std::string when;
  std::optional<Version> since;
  std::optional<Version> before;
};

const std::vector<MacroRule> &macroRules() {
  static const std::vector<MacroRule> rules = [] {
    std::vector<MacroRule> loaded;
    const RulesTable file = RulesTable::read("macros.yaml");
    for (const RulesTable &row : file["macros"]) {
      loaded.push_back({{row["name"].text(), row["value"].textOr("1")},
                        row["when"].text(),
                        Version::parse(row["since"].text()),
                        Version::parse(row["before"].text())});
    }
    return loaded;
  }();
  return rules;
}

bool holds(const std::string &when, const NvccPass &pass) {
  const std::pair<std::string_view, bool> conditions[] = {
      {"", true},
      {"device", pass.arch.has_value()},
      {"specific", pass.arch && pass.arch->suffix == Arch::Suffix::Specific},
      {"family", pass.arch && !pass.arch->isPlain()},
      {"relocatable", pass.relocatable},
      {"debug", pass.deviceDebug},
      {"extended-lambda", pass.extendedLambda},
      {"relaxed-constexpr", pass.relaxedConstexpr},
  };
  for (const auto &[name, value] : conditions)
    if (name == when)
      return value;
  throw Error(concat("rules/macros.yaml: unknown condition '", when, "'"));
}

std::string archList(const NvccPass &pass) {
  std::set<unsigned> numbers;
  for (Arch arch : pass.allArchs)
    numbers.insert(arch.number);
  if (pass.arch)
    numbers.insert(pass.arch->number);
  std::vector<std::string> values;
  values.reserve(numbers.size());
  for (unsigned number : numbers)
    values.push_back(concat(number * 10));
  return join(values, ",");
}

std::string fillIn(std::string text, Version toolkit, const NvccPass &pass) {
  if (!contains(text, "{"))
    return text;
  const unsigned sm = pass.arch.value_or(Arch{}).number;
  const std::pair<std::string_view, std::string> values[] = {
      {"{major}", concat(toolkit.major)}, {"{minor}", concat(toolkit.minor)},
      {"{patch}", concat(toolkit.patch)}, {"{sm}", concat(sm)},
      {"{arch}", concat(sm * 10)},        {"{archs}", archList(pass)},
  };
  for (const auto &[placeholder, value] : values)
    text = replaceAll(text, placeholder, value);
  return text;
}

} // namespace

std::vector<Macro> predefinedMacros(const Toolkit &toolkit, const NvccPass &pass) {
  const Version version = toolkit.version;
  std::vector<Macro> macros;
  for (const MacroRule &rule : macroRules())
    if ((!rule.since || *rule.since <= version) && (!rule.before || version < *rule.before) &&
        holds(rule.when, pass))
      macros.push_back(
          {fillIn(rule.macro.name, version, pass), fillIn(rule.macro.value, version, pass)});
  return macros;
}

const std::vector<std::string> &architectureMacroNames() {
  static const std::vector<std::string> names = [] {
    ArchSet archs;
    for (const Toolkit &toolkit : Catalog::builtin().toolkits)
      archs.insert(toolkit.archs.begin(), toolkit.archs.end());
    std::set<std::string> found;
    for (const MacroRule &rule : macroRules())
      for (Arch arch : rule.macro.name.starts_with("__CUDA_ARCH") ? archs : ArchSet())
        if (NvccPass pass{.arch = arch}; holds(rule.when, pass))
          found.insert(fillIn(rule.macro.name, {}, pass));
    return std::vector<std::string>(found.begin(), found.end());
  }();
  return names;
}

} // namespace cuarch
