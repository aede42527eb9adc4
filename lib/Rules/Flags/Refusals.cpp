#include "Arch/ListParts.h"
#include "Arch/Loading.h"
#include "Arch/Toolchains.h"
#include "Rules/Flags/Common.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>
#include <utility>

namespace cuarch {
namespace {

void describe(Finding &finding, const Refusal &refusal) {
  finding.cause = refusal.message;
  finding.archs = refusal.archs;
  finding.symptom = refusal.symptom;
  finding.assumption = refusal.assumption;
  relate(finding, refusal.conflictsWith.place(), "the other is requested here");
  if (refusal.correction)
    finding.advice.push_back({"what to do", "write " + *refusal.correction});
}

Rule ruleOf(const Refusal &refusal) {
  return refusal.kind == Refusal::Kind::Invalid ? Rule::InvalidArch : Rule::UnsupportedArch;
}

/// Adds a finding on one entry to that on an earlier entry of its list, else to `findings`.
void addToList(Finding finding, Findings &findings) {
  constexpr size_t mostNamed = 3;
  auto same = std::ranges::find_if(findings, [&](const Finding &each) {
    return each.rule == finding.rule && each.place.path == finding.place.path &&
           each.assumption == finding.assumption;
  });
  if (same == findings.end())
    return findings.push_back(std::move(finding));
  if (contains(same->cause, finding.message))
    return relate(*same, finding.place, finding.message);
  same->cause += "\n" + finding.message;
  if (size_t count = std::ranges::count(same->cause, '\n'); count <= mostNamed)
    same->message += count < mostNamed ? "; " + finding.message : "; and more";
  same->archs.merge(finding.archs);
  same->imagesToRemove.merge(finding.imagesToRemove);
  relate(*same, finding.place, finding.message);
}

Findings refusedEntriesOf(const PlannedTarget &planned) {
  Findings findings;
  for (const Refusal &refusal : planned.target.request.refusals) {
    Place place = refusal.place ? refusal.place.place() : planned.placeOf(Arch{});
    Finding finding = findingOn(planned, ruleOf(refusal), place, refusal.message);
    describe(finding, refusal);
    // The image that hides its toolkit hides its torch and CMake too.
    if (refusal.kind == Refusal::Kind::Unsupported &&
        !planned.configuration.toolkitAssumption.empty())
      finding.assumption =
          planned.configuration.toolkitAssumption + ", and the newest of each tool";
    // Of a plain and a family cubin, the family one serves every GPU that the other does.
    if (refusal.archs.size() == 2)
      finding.imagesToRemove = {Image::cubin(*refusal.archs.begin())};
    else if (!refusal.correction && !refusal.archs.empty())
      finding.advice.push_back(
          {"what to do", "remove it, or write what `cuarch flags --gpus NAME` prints"});
    addToList(std::move(finding), findings);
  }
  return findings;
}

std::optional<Version> firstToolkitWith(Arch arch) {
  for (const Toolkit &toolkit : Catalog::builtin().toolkits)
    if (toolkit.supports(arch))
      return toolkit.version;
  return std::nullopt;
}

std::optional<Version> lastToolkitWith(Arch arch) {
  std::optional<Version> last;
  for (const Toolkit &toolkit : Catalog::builtin().toolkits)
    if (toolkit.supports(arch))
      last = toolkit.version;
  return last;
}

/// What must stand in for the images that go, so that newer GPUs stay served.
ImageSet replacementsFor(const ImageSet &removed, const ImageSet &kept, const Toolkit &toolkit) {
  ImageSet added;
  for (Image image : removed) {
    const Architecture *known = Catalog::builtin().architecture(image.arch);
    if (known && known->renamedTo) {
      image.arch.number = image.virtualArch.number = known->renamedTo->number;
      if (toolkit.supports(image.arch))
        added.insert(image);
    }
  }
  bool losesFallback =
      newestPlain(removed, Image::Kind::Ptx) && !newestPlain(kept, Image::Kind::Ptx);
  if (kept.empty() && added.empty() && removed.begin()->arch < toolkit.defaultArch)
    added = {Image::cubin(toolkit.defaultArch), Image::ptx(toolkit.defaultArch)};
  else if (std::optional<Arch> newest = newestPlain(kept, Image::Kind::Cubin);
           newest && losesFallback)
    added.insert(Image::ptx(*newest));
  return added;
}

/// The architectures of one list that a toolkit lacks, in all the targets that share the list.
struct UnsupportedEntries {
  ArchSet archs;
  std::vector<std::string> toolkits;
  std::vector<PlannedTarget> targets;
};

Finding reportUnsupported(const UnsupportedEntries &group) {
  const PlannedTarget &first = group.targets.front();
  Arch oldest = *group.archs.begin();
  std::optional<Version> since = firstToolkitWith(oldest);
  bool isTooNew = since && *since > first.toolkit().version;
  std::string message =
      concat("CUDA ", listInWords(group.toolkits), " cannot build for ", archsInWords(group.archs));
  if (isTooNew && group.archs.size() == 1)
    message += concat(", which needs ", since->majorMinor(), " or newer");

  Finding finding = findingOn(first, Rule::UnsupportedArch, first.placeOf(oldest), message);
  finding.cause = message;
  finding.archs = group.archs;
  finding.symptom = nvccUnsupportedError(oldest.compute());
  finding.needsNewToolkit = !isTooNew && lastToolkitWith(oldest);
  finding.assumption = first.configuration.toolkitAssumption;
  for (Arch arch : group.archs)
    relate(finding, first.placeOf(arch), arch.sm() + " is requested here");
  relate(finding, first.configuration.toolkitPin.place(),
         concat("CUDA ", first.toolkit().name(), " is pinned here"));
  ImageSet kept;
  for (const Image &image : first.target.request.images()) {
    if (group.archs.contains(image.arch) || group.archs.contains(image.virtualArch))
      finding.imagesToRemove.insert(image);
    else if (first.toolkit().supports(image.arch))
      kept.insert(image);
  }
  finding.imagesToAdd = replacementsFor(finding.imagesToRemove, kept, first.toolkit());
  if (std::optional<Version> last = lastToolkitWith(oldest); last && !isTooNew)
    finding.advice.push_back({group.archs.size() == 1 ? "to keep it" : "to keep them",
                              concat("build with CUDA ", last->majorMinor(), " or older")});
  if (const std::vector<Gpu> &gpus = first.gpus();
      gpus.size() > 1 && !buildsForAll(first.toolkit(), gpus))
    if (const std::string serving =
            toolkitsWhere([&](const Toolkit &toolkit) { return buildsForAll(toolkit, gpus); });
        !serving.empty())
      finding.advice.push_back({"toolkit", concat("the declared GPUs together need ", serving)});
  finding.targets.clear();
  for (const PlannedTarget &planned : group.targets)
    finding.targets.push_back(planned.ref);
  return finding;
}

void checkToolkits(const BuildPlan &plan, Findings &findings) {
  std::map<std::tuple<std::string, unsigned, ArchSet, std::string, bool>, UnsupportedEntries>
      groups;
  for (const PlannedTarget &planned : plan.targets()) {
    std::map<std::string, ArchSet> byFile;
    for (Arch arch : planned.unsupportedArchs())
      if (std::ranges::none_of(planned.target.request.refusals, [&](const Refusal &refusal) {
            return refusal.archs.contains(arch);
          }))
        byFile[planned.placeOf(arch).path].insert(arch);
    for (const auto &[file, archs] : byFile) {
      UnsupportedEntries &group =
          groups[{file, planned.placeOf(*archs.begin()).line, archs, planned.settings().profile,
                  planned.configuration.toolkitAssumption.empty()}];
      group.archs = archs;
      appendNew(group.toolkits, planned.toolkit().name());
      group.targets.push_back(planned);
    }
  }
  // A target may take only some entries of a list.
  for (auto &[key, part] : groups)
    for (auto &[other, whole] : groups)
      if (!part.targets.empty() && !whole.targets.empty() &&
          whole.archs.size() > part.archs.size() && std::get<3>(key) == std::get<3>(other) &&
          std::get<4>(key) == std::get<4>(other) && part.toolkits == whole.toolkits &&
          std::ranges::all_of(part.archs, [&](Arch arch) {
            return whole.archs.contains(arch) &&
                   whole.targets[0].placeOf(arch) == part.targets[0].placeOf(arch);
          }))
        for (const PlannedTarget &planned : std::exchange(part.targets, {}))
          whole.targets.push_back(planned);
  for (const auto &[key, group] : groups)
    if (!group.targets.empty())
      findings.push_back(reportUnsupported(group));
}

} // namespace

void checkRefusals(const BuildPlan &plan, Findings &findings) {
  for (const PlannedTarget &planned : plan.targets())
    appendAll(findings, refusedEntriesOf(planned));
  checkToolkits(plan, findings);
  forEachConfiguration(plan, [&](TargetRef ref, const Configuration &configuration) {
    for (const Refusal &refusal : configuration.reading.refusals) {
      findings.push_back(
          findingOn(plan, ref, ruleOf(refusal), refusal.place.place(), refusal.message));
      describe(findings.back(), refusal);
    }
  });
}

} // namespace cuarch
