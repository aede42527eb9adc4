#include "Features/Intrinsics.h"

#include "Features/FeatureTable.h"
#include "Support/Embedded.h"

namespace cuarch {
namespace {

/// Whether rules/intrinsics_since.txt says that the toolkit has the row.
bool hadArrived(std::string_view row, Version toolkit) {
  const std::string_view name = takeField(row, "(");
  for (std::string_view text = findRulesFile("intrinsics_since.txt").value(); !text.empty();) {
    std::string_view line = takeField(text, "\n");
    const std::optional<Version> since = Version::parse(takeField(line, columnSeparator));
    while (since && !line.empty())
      if (matchesPattern(takeField(line, ", "), name))
        return *since <= toolkit;
  }
  return false;
}

} // namespace

std::optional<std::string_view> intrinsicRow(std::string_view annotation) {
  constexpr std::string_view prefix = "cuarch:";
  if (!annotation.starts_with(prefix))
    return std::nullopt;
  return annotation.substr(prefix.size());
}

Availability judgeIntrinsic(std::string_view row, const Toolkit &toolkit, Arch arch) {
  static const FeatureTable intrinsics(findRulesFile("intrinsics.txt").value());
  static const FeatureTable wrappers(findRulesFile("wrappers.txt").value());
  const FeatureTable &table = intrinsics.has(row) ? intrinsics : wrappers;
  if (!table.has(row))
    return {.answer = Availability::Answer::Unknown};
  std::vector<Restriction> restrictions = table.restrictions(row);
  for (Restriction &restriction : restrictions) {
    restriction.undeclared = restriction.condition == "written";
    restriction.isPartial = restriction.condition == "varies";
  }
  return table.judge(restrictions, toolkit, arch,
                     !table.predatesAll(toolkit) || hadArrived(row, toolkit.version));
}

} // namespace cuarch
