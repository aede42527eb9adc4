#include "Rules/Flags/Common.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// Makes it a note, and asks for no change, where the source could not work as that PTX.
void askForPtx(Finding &finding, const PlannedTarget &planned, Arch arch,
               const SourceQuery &sources) {
  SourceSupport support = sources(planned, arch, std::nullopt).support();
  if (support != SourceSupport::Fails && support != SourceSupport::EmptyKernel) {
    finding.imagesToAdd = {Image::ptx(arch)};
    return;
  }
  finding.level = Level::Note;
  finding.advice.push_back(
      {"why no fix", concat("as ", arch.compute(),
                            support == SourceSupport::Fails ? " the source would not compile"
                                                            : " a kernel would be empty")});
}

/// Why no newer GPU will ever be given these images, if that is so.
const char *whyNoFallbackIsNeeded(const PlannedTarget &planned, const ImageSet &images) {
  const Configuration &configuration = planned.configuration;
  const bool isCheck =
      contains(configuration.label, ", a check") && !mentionsRelease(configuration);
  if ((isCheck || (isTestJob(planned) && images.size() == 1)) &&
      listPlace(planned).path == configuration.via)
    return "a job builds it only to test it";
  if (isForJetsonAlone(images))
    return "it is for Jetson boards, each of which gets a build of its own";
  return nullptr;
}

/// The last release of an old series stays in use, for old drivers and GPUs. A script that pins an
/// earlier one, two series back, is a record of past releases.
bool isForPastRelease(const PlannedTarget &planned) {
  const std::vector<Toolkit> &toolkits = Catalog::builtin().toolkits;
  Version pinned = planned.toolkit().version.withoutPatch();
  auto supersedes = [&](const Toolkit &other) {
    return other.version.major == pinned.major && other.version.minor > pinned.minor;
  };
  return planned.configuration.toolkitOrigin == ToolkitOrigin::Pinned && planned.gpus().empty() &&
         pinned.major + 2 <= toolkits.back().version.major &&
         std::ranges::any_of(toolkits, supersedes);
}

/// Whether other sources of the target reach newer GPUs than `newest`, the last of these sources.
bool siblingsGoFurther(const PlannedTarget &planned, Arch newest) {
  return std::ranges::any_of(planned.siblings(), [&](const Target *other) {
    ImageSet images = other->request.images();
    return newestPlain(images, Image::Kind::Ptx) ||
           (!images.empty() && virtualArchsOf(images).rbegin()->major() > newest.major());
  });
}

/// Whether the `sources` key or the host's tests keep these sources to the GPUs that they serve.
bool isKeptFromNewerGpus(const PlannedTarget &planned, Arch newest, const SourceQuery &sources) {
  const std::vector<Source> &own = planned.target.sources;
  Arch latest = Catalog::builtin().architectures.back().arch;
  return planned.settings().gpusForSource(own[0].path) ||
         (latest.major() > newest.major() && sources(planned, newest.plain(), latest).isTurnedAway);
}

/// Whether these sources are for `a` and `f` targets alone, and share one with others of their
/// library that are too, and are not seen to work as plain PTX. They are then those kernels'
/// helpers.
bool goesWithSpecificKernels(const PlannedTarget &planned, const SourceQuery &sources) {
  const ArchSet own = virtualArchsOf(planned.target.request.images());
  return std::ranges::none_of(own, &Arch::isPlain) &&
         std::ranges::any_of(planned.siblings(), [&](const Target *other) {
           const ArchSet archs = virtualArchsOf(other->request.images());
           return std::ranges::none_of(archs, &Arch::isPlain) &&
                  std::ranges::any_of(archs, [&](Arch arch) {
                    return own.contains(arch) &&
                           !sources({planned.ref, planned.build, planned.configuration, *other},
                                    arch.plain(), std::nullopt)
                                .isClear();
                  });
         });
}

std::optional<Finding> missingPtx(const PlannedTarget &planned, const ImageSet &images,
                                  const SourceQuery &sources) {
  if (newestPlain(images, Image::Kind::Ptx))
    return std::nullopt;
  // PTX that the toolkit cannot make would be no help.
  Image newest = *std::ranges::max_element(images, {}, [&](const Image &image) {
    return std::pair(planned.toolkit().supports(image.virtualArch), image.virtualArch);
  });
  bool isPartial = siblingsGoFurther(planned, newest.arch);
  if (isPartial && isKeptFromNewerGpus(planned, newest.virtualArch, sources))
    return std::nullopt;
  ArchSet suffixed = archsOf(images, Image::Kind::Ptx);
  Finding finding =
      findingOn(planned, Rule::MissingPtx, planned.placeOf(newest),
                concat(planned.target.name, suffixed.empty() ? " has no PTX" : " has no plain PTX",
                       isPartial ? " for " + sourcesInWords(planned.target) : "",
                       ", so it cannot run on GPUs newer than ", newest.arch.major(), ".x"));
  finding.archs = {newest.virtualArch.plain()};
  finding.symptom = noKernelImage;
  if (!suffixed.empty())
    finding.advice.push_back(
        {"why",
         concat(suffixed.rbegin()->compute(), " runs on ",
                suffixed.rbegin()->suffix == Arch::Suffix::Family ? "one family" : "one capability",
                " alone, so it is no fallback")});
  if (const char *why = whyNoFallbackIsNeeded(planned, images)) {
    finding.level = Level::Note;
    finding.advice.push_back({"when", why});
  } else {
    askForPtx(finding, planned, newest.virtualArch.plain(), sources);
  }
  if (isPartial)
    finding.cause += sourcesInWords(planned.target);
  // A list of their own is a fault only where these sources are seen to suit any GPU.
  Arch latest = Catalog::builtin().architectures.back().arch;
  if (isPartial && (!sources(planned, newest.virtualArch.plain(), std::nullopt).isClear() ||
                    sources(planned, newest.virtualArch.plain(), latest).isOpen())) {
    finding.level = Level::Note;
    finding.imagesToAdd.clear();
  } else if (isPartial && goesWithSpecificKernels(planned, sources)) {
    finding.assumption = "these sources are used without the kernels that share their targets";
  }
  return finding;
}

std::optional<Finding> stalePtx(const PlannedTarget &planned, ImageSet images,
                                const SourceQuery &sources) {
  std::erase_if(images,
                [&](const Image &image) { return !planned.toolkit().supports(image.arch); });
  std::optional<Arch> ptx = newestPlain(images, Image::Kind::Ptx);
  std::optional<Arch> cubin = newestPlain(images, Image::Kind::Cubin);
  if (!ptx || !cubin || ptx->major() >= cubin->major())
    return std::nullopt;
  Finding finding = findingOn(planned, Rule::StalePtx, planned.placeOf(Image::ptx(*ptx)),
                              concat("the newest PTX of ", planned.target.name, " is ",
                                     ptx->compute(), ", though it has a cubin for ", cubin->sm()));
  finding.archs = {*ptx};
  relate(finding, planned.placeOf(*cubin), cubin->sm() + " is requested here");
  finding.advice.push_back(
      {"why it matters", concat("newer GPUs would run the code written for ", ptx->sm())});
  askForPtx(finding, planned, *cubin, sources);
  if (isForPastRelease(planned)) {
    finding.level = Level::Note;
    finding.advice.push_back(
        {"when", concat("this is still built with CUDA ", planned.toolkit().name())});
  }
  images.insert(Image::ptx(*cubin));
  if (!finding.imagesToAdd.empty() && !isEverPicked(Image::ptx(*ptx), images))
    finding.imagesToRemove = {Image::ptx(*ptx)};
  return finding;
}

} // namespace

void checkFallback(const BuildPlan &plan, const SourceQuery &sources, Findings &findings) {
  // A list that grows with the toolkit ends at another line under each. PTX for the oldest of
  // those ends, within one major, mends them all, so they are one finding.
  std::map<std::tuple<std::string, std::string, Place, Place, unsigned, Level>, Finding> missing;
  std::set<std::string> filesWithOwnLists;
  for (const PlannedTarget &planned : plan.targets())
    if (planned.configuration.via.empty() && hasSoundList(planned))
      filesWithOwnLists.insert(listPlace(planned).path);
  for (const PlannedTarget &planned : plan.targets()) {
    if (!hasSoundList(planned) || planned.target.singleImage)
      continue;
    ImageSet images = planned.target.request.images();
    if (std::optional<Finding> stale = stalePtx(planned, images, sources))
      findings.push_back(std::move(*stale));
    std::optional<Finding> found = missingPtx(planned, images, sources);
    if (!found)
      continue;
    // A script may give a list of its own, or leave the build to compute its usual one.
    Place list = listPlace(planned);
    if (filesWithOwnLists.contains(list.path))
      list = {};
    auto [slot, isNew] = missing.try_emplace({planned.settings().profile, planned.target.name,
                                              planned.target.place.place(), list,
                                              found->archs.begin()->major(), found->level},
                                             *found);
    if (isNew)
      continue;
    if (found->archs < slot->second.archs)
      std::swap(*found, slot->second);
    appendAll(slot->second.targets, found->targets);
  }
  size_t first = findings.size();
  for (auto &[key, finding] : missing)
    findings.push_back(std::move(finding));
  // Where several share a line the first is named, so they go in the project's order.
  std::ranges::stable_sort(std::span(findings).subspan(first), {}, &Finding::targets);
}

} // namespace cuarch
