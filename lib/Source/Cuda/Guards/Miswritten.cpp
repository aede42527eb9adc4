#include "Source/Cuda/Guards/GuardFaults.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {
namespace {

using namespace clang;

/// These are the capability times a hundred.
bool holdsArchNumber(Name macro) {
  return isOneOf(macro->getName(),
                 {"__CUDA_ARCH__", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FAMILY_SPECIFIC__"});
}

/// 100 to 130 were the first GPUs' numbers before they became Blackwell's on the other scale.
bool isOnWrongScale(int64_t threshold, bool isAncient) {
  if (threshold >= 100 && threshold <= 129)
    return !isAncient;
  return (threshold >= 3 && threshold < 100) || (threshold >= 3000 && threshold < 100'000);
}

/// CUDA 12.4 is 12040, and is mistaken for 124, 1204, 1240, 12400 or 120400.
std::optional<int64_t> intendedVersion(int64_t number) {
  for (const Toolkit &toolkit : Catalog::builtin().toolkits) {
    int64_t major = toolkit.version.major;
    int64_t minor = toolkit.version.minor;
    int64_t right = major * 1000 + minor * 10;
    if (number != right &&
        holds(std::array{major, major * 10 + minor, major * 100 + minor, major * 100 + minor * 10,
                         major * 1000 + minor * 100, major * 10000 + minor * 100},
              number))
      return right;
  }
  return std::nullopt;
}

std::optional<GuardFault> judgeVersionThreshold(const Preprocessed &source, const Branch &branch,
                                                Condition::Threshold threshold) {
  if (!threshold.macro->getName().ends_with("_VER_MAJOR__"))
    return std::nullopt;
  std::optional<int64_t> intended = intendedVersion(threshold.value);
  if (!threshold.isOnThousands)
    intended = threshold.value < 100 ? std::nullopt
                                     : std::optional(intended.value_or(threshold.value) / 1000);
  if (intended.value_or(0) == 0)
    return std::nullopt;
  StringRef name = threshold.isOnThousands ? "the toolkit's version" : threshold.macro->getName();
  for (const Condition::Mention &mention : branch.condition.mentions())
    if (threshold.isOnThousands &&
        isOneOf(mention.name->getName(), {"CUDART_VERSION", "CUDA_VERSION"}))
      name = mention.name->getName();
  return GuardFault{.kind = GuardFault::Kind::WrongVersionScale,
                    .place = source.placeOf(branch),
                    .name = name.str(),
                    .other = concat(*intended),
                    .number = threshold.value};
}

std::string letters(StringRef name) { return toUpper(replaceAll(name, "_", "")); }

/// The macro of nvcc's that an undefined name is evidently meant to be.
std::optional<std::string> intendedMacro(StringRef name) {
  if (holds(architectureMacroNames(), name))
    return std::nullopt;
  StringRef feature = name;
  if (feature.consume_front("__CUDA_ARCH_FEAT_SM")) {
    std::string regular = concat("__CUDA_ARCH_FEAT_SM", feature.take_while(isDigit), "_ALL");
    return regular != name && holds(architectureMacroNames(), regular) ? std::optional(regular)
                                                                       : std::nullopt;
  }
  std::string written = letters(name);
  for (const std::string &real : architectureMacroNames()) {
    std::string wanted = letters(real);
    bool isNear =
        name.starts_with("__") && (StringRef(written).edit_distance(wanted, true, 1) <= 1 ||
                                   std::ranges::is_permutation(written, wanted));
    if (written == wanted || isNear)
      return real;
  }
  return std::nullopt;
}

void findMisspellings(const Preprocessed &source, const Branch &branch,
                      std::vector<GuardFault> &faults) {
  for (const Condition::Mention &mention : branch.condition.mentions()) {
    StringRef name = mention.name->getName();
    if (mention.name->hadMacroDefinition() || !name.contains_insensitive("cu"))
      continue;
    // A name that is not reserved may be the build's own, and left undefined on purpose.
    if (!name.starts_with("_") && (!mention.asValue || branch.doubt || name != name.upper()))
      continue;
    if (std::optional<std::string> intended = intendedMacro(name))
      faults.push_back({.kind = GuardFault::Kind::Misspelt,
                        .place = source.placeOf(branch),
                        .name = name.str(),
                        .other = *intended});
  }
}

/// `if (__CUDA_ARCH__ >= 80)`, in code.
void findInCode(const Preprocessed &source, std::vector<GuardFault> &faults) {
  const std::vector<Token> &tokens = source.tokens();
  for (const ArchExpansion &expansion : source.directives().archExpansions()) {
    size_t at = expansion.token;
    if (!holdsArchNumber(expansion.macro) || at == 0 || at + 3 >= tokens.size() ||
        tokens[at].isNot(tok::numeric_constant) ||
        !tokens[at - 1].isOneOf(tok::l_paren, tok::ampamp, tok::pipepipe, tok::equal,
                                tok::kw_return) ||
        !tokens[at + 1].isOneOf(tok::less, tok::lessequal, tok::greater, tok::greaterequal,
                                tok::equalequal, tok::exclaimequal) ||
        !tokens[at + 3].isOneOf(tok::r_paren, tok::ampamp, tok::pipepipe, tok::semi, tok::question,
                                tok::comma))
      continue;
    std::optional<int64_t> threshold =
        integerLiteral(source.preprocessor().getSpelling(tokens[at + 2]));
    if (threshold && isOnWrongScale(*threshold, false))
      faults.push_back(
          {.place = source.placeOf(SourceRange(expansion.location, tokens[at + 2].getLocation())),
           .name = expansion.macro->getName().str(),
           .number = *threshold});
  }
}

} // namespace

std::vector<GuardFault> findMiswrittenGuards(const Scan &scan) {
  const Preprocessed &source = scan.source();
  std::vector<std::pair<const Branch *, Condition::Threshold>> thresholds;
  std::vector<GuardFault> faults;
  for (const Branch &branch : source.directives().branches()) {
    if (source.sources().isInSystemHeader(branch.directive.getBegin()))
      continue;
    findMisspellings(source, branch, faults);
    for (Condition::Threshold threshold : branch.condition.thresholds())
      if (holdsArchNumber(threshold.macro))
        thresholds.emplace_back(&branch, threshold);
      else if (std::optional<GuardFault> fault = judgeVersionThreshold(source, branch, threshold))
        faults.push_back(std::move(*fault));
  }
  bool isAncient = llvm::any_of(thresholds, [](const auto &entry) {
    return entry.second.value == 110 || (entry.second.value >= 130 && entry.second.value < 500);
  });
  for (const auto &[branch, threshold] : thresholds)
    if (isOnWrongScale(threshold.value, isAncient))
      faults.push_back({.place = source.placeOf(*branch),
                        .name = threshold.macro->getName().str(),
                        .number = threshold.value});
  findInCode(source, faults);
  return faults;
}

} // namespace cuarch::cuda
