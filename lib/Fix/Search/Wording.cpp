#include "Fix/Search/Wording.h"

#include "Arch/Loading.h"
#include "Arch/Spellings.h"
#include "Fix/Propose/ImageDelta.h"
#include "Fix/Write/ListSyntax.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::fix {
namespace {

/// A longer list is described by what changes in it.
constexpr size_t maxListInTitle = 48;

std::string imagesInWords(const ImageSet &images) {
  std::vector<std::string> words;
  for (Arch arch : archsOf(images, Image::Kind::Cubin))
    words.push_back(arch.sm());
  for (Arch arch : archsOf(images, Image::Kind::Ptx))
    words.push_back(arch.compute() + " PTX");
  return listInWords(words);
}

/// Names the products. Jetson and other integrated GPUs are left out of a long list.
std::string gpusInWords(ArchSet capabilities) {
  const Catalog &catalog = Catalog::builtin();
  if (capabilities.size() > 2 && !std::ranges::all_of(capabilities, isIntegrated))
    std::erase_if(capabilities, isIntegrated);
  return "the " + catalog.productsInWords(capabilities);
}

/// The flags that do what a list which torch ignores was meant to.
std::optional<Advice> flagsForDisabledList(const Finding &finding, const Configuration &build) {
  for (const IgnoredSetting &setting : build.reading.ignored) {
    if (setting.cause != IgnoredSetting::Cause::DisabledByFlag || setting.weak ||
        setting.place.place() != finding.place)
      continue;
    ArchRequest meant = readTorchList(setting.value, build.invocation.torch);
    if (meant.isKnown() && meant.refusals.empty())
      return Advice{"list to use", writeList(meant.images(), Spelling::Nvcc)};
  }
  return std::nullopt;
}

/// The images as a list of numbers, where the build makes its flags from such a list. Else empty.
std::string asWrittenNumbers(const ImageSet &images, const ArchRequest &request) {
  for (const RequestedImage &requested : request.requested) {
    std::optional<ArchSpec> spec =
        requested.entry.verbatimOrigin() || requested.spelling != Spelling::Nvcc
            ? std::nullopt
            : numberSpecOf(requested);
    // In a flag that is written out, the number is no entry of a list.
    if (!spec || !isDigit(spec->core.text().front()))
      continue;
    if (contains(spec->core.text(), ".") && contains(linesOf(spec->core).text(), "+PTX"))
      return writeList(images, Spelling::Torch);
    const char next = spec->core.file->text()[spec->core.end];
    return joinWords(spec->spell(images), next == ' ' ? " " : separatorInString(*spec, false));
  }
  return {};
}

} // namespace

Spelling spellingOf(const ArchRequest &request) {
  std::vector<Spelling> spellings;
  for (const RequestedImage &requested : request.requested)
    appendNew(spellings, requested.spelling);
  return spellings.size() == 1 && spellings[0] < Spelling::Clang ? spellings[0] : Spelling::Nvcc;
}

std::string writeList(const ImageSet &images, Spelling spelling) {
  if (spelling == Spelling::Nvcc)
    return join(writeNvccFlags(images), " ");
  return join(spelling == Spelling::CMake ? writeCMakeList(images) : writeTorchList(images), ";");
}

std::string describe(const std::vector<ListChange> &changes) {
  std::vector<std::string> lists;
  ImageSet added, removed;
  for (const ListChange &change : changes) {
    appendNew(lists, change.spelling == Spelling::Nvcc ? std::string()
                                                       : writeList(change.after, change.spelling));
    std::ranges::set_difference(change.after, change.before, std::inserter(added, added.end()));
    std::ranges::set_difference(change.before, change.after, std::inserter(removed, removed.end()));
  }
  if (lists.size() == 1 && !lists[0].empty() && lists[0].size() <= maxListInTitle)
    return concat("write \"", lists[0], '"');
  if (removed.empty())
    return "add " + imagesInWords(added);
  return added.empty() ? "remove " + imagesInWords(removed)
                       : concat("replace ", imagesInWords(removed), " with ", imagesInWords(added));
}

std::string describe(const FixCost &cost) {
  std::string words;
  if (!cost.lost.empty())
    words += "; this drops " + gpusInWords(cost.lost);
  if (!cost.slowed.empty())
    words += concat("; this leaves ", gpusInWords(cost.slowed), " to PTX");
  return cost.caveat.empty() ? words : concat(words, "; ", cost.caveat);
}

std::optional<Advice> listToUse(const Finding &finding, const BuildPlan &plan) {
  if (finding.targets.empty())
    return std::nullopt;
  // The last is for the newest toolkit that was declared.
  PlannedTarget target = plan.at(finding.targets.back());
  if (finding.rule == Rule::IgnoredArchSetting)
    return flagsForDisabledList(finding, target.configuration);
  const ArchRequest &request = target.target.request;
  ImageDelta delta = deltaOf(finding, target);
  ImageSet images = request.isDefault() ? delta.add : imagesAfter(delta, target);
  if (images.empty() || (delta.add.empty() && delta.remove.empty()) || !request.isKnown())
    return std::nullopt;
  if (std::string numbers = asWrittenNumbers(images, request); !numbers.empty())
    return Advice{"list to use", numbers};
  Spelling spelling = spellingOf(request);
  if (request.isDefault() && target.configuration.invocation.kind == BuildKind::CMake)
    spelling = Spelling::CMake;
  return Advice{"list to use", writeList(images, spelling)};
}

} // namespace cuarch::fix
