#include "Project/Release.h"

#include "Arch/Spellings.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// The images that someone chose: not nvcc's default, nor the build machine's GPU.
ImageSet intendedImages(const PlannedTarget &planned) {
  ArchRequest request = planned.target.request;
  // A list that is written and lost still says what was meant.
  for (const IgnoredSetting &lost : planned.configuration.reading.ignored)
    if (request.isDefault() && !lost.weak)
      request = contains(lost.name, "TORCH")
                    ? readTorchList(lost.value, planned.settings().torch)
                    : readCMakeList(lost.value, planned.toolkit(), planned.settings().cmake);
  ImageSet images;
  for (const RequestedImage &each : request.requested)
    if (each.spelling != Spelling::Default && planned.toolkit().supports(each.image.arch))
      images.insert(each.image);
  return images;
}

/// Lower for a build that says more of what is shipped.
int rankOf(const PlannedTarget &planned) {
  const Configuration &configuration = planned.configuration;
  if (configuration.via.empty())
    return 1;
  std::string names = toLower(concat(path::filename(configuration.via), ' ', configuration.label));
  auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) {
      return contains(replaceAll(names, "latest", ""), word);
    });
  };
  bool isRelease = planned.build.root.kind == BuildKind::Dockerfile ||
                   (planned.build.root.kind != BuildKind::Presets &&
                    mentions({"release", "publish", "wheel", "pypi", "docker", "deploy"}));
  bool isOwn = configuration.invocation.kind != BuildKind::StandaloneList;
  bool isUsual =
      !mentions({"test", "debug", "on pull_request"}) && configuration.toolkitAssumption.empty();
  return (isRelease && isUsual ? 0 : 2) + (isOwn ? 0 : 3) + (isUsual ? 0 : 1);
}

std::vector<PlannedTarget> shippedTargets(const BuildPlan &plan) {
  std::map<int, std::vector<PlannedTarget>> byRank;
  for (const PlannedTarget &planned : plan.targets())
    if (!intendedImages(planned).empty())
      byRank[rankOf(planned)].push_back(planned);
  return byRank.empty() ? std::vector<PlannedTarget>() : std::move(byRank.begin()->second);
}

/// The target, or for a part with a list of its own, the library that it belongs to.
const std::string &libraryOf(const PlannedTarget &planned) {
  if (planned.target.isPart)
    for (const Target *sibling : planned.siblings())
      if (!sibling->isPart)
        return sibling->name;
  return planned.target.name;
}

bool isFetchedByCMake(const Source &source) { return contains(source.path, "/_deps/"); }

} // namespace

std::vector<PlannedTarget> targetsOfRelease(const BuildPlan &plan, const Selection &selection) {
  std::map<int, std::vector<PlannedTarget>> byRank;
  for (const PlannedTarget &planned : plan.targets())
    if (selection.covers(planned))
      byRank[rankOf(planned)].push_back(planned);
  // A release whose list is not known stands beside the best build whose list is.
  std::vector<PlannedTarget> shipped;
  for (const auto &[rank, targets] : byRank) {
    bool hasList = std::ranges::any_of(
        targets, [](const PlannedTarget &planned) { return !intendedImages(planned).empty(); });
    if (hasList || rank == byRank.begin()->first)
      std::ranges::copy(targets, std::back_inserter(shipped));
    if (hasList)
      break;
  }
  return shipped;
}

/// With those of the builds that make the target for other GPUs.
static ImageSet shippedImages(const PlannedTarget &planned,
                              const std::vector<PlannedTarget> &shipped) {
  ImageSet images = intendedImages(planned);
  for (const PlannedTarget &other : shipped)
    if (planned.isSplitWith(other))
      images.merge(intendedImages(other));
  return images;
}

ReleaseBuilds releaseOf(const BuildPlan &plan) {
  const std::vector<PlannedTarget> shipped = shippedTargets(plan);
  ReleaseBuilds release;
  // A library's rows together serve what any of them does.
  std::map<std::pair<std::string, const Configuration *>, ImageSet> byBuild;
  std::set<Platform> platforms;
  for (const PlannedTarget &planned : shipped) {
    const std::string &library = libraryOf(planned);
    ImageSet images = intendedImages(planned);
    if (library == planned.target.name)
      release.listPlaces.insert(planned.placeOf(*images.begin()));
    for (const Image &image : images)
      release.byTarget[library].insert(image.arch.plain());
    if (const Span &pin = planned.configuration.toolkitPin) {
      release.toolkits.insert(planned.toolkit().version.withoutPatch());
      release.toolkitPlaces.insert(pin.place());
    }
    byBuild[{library, &planned.configuration}].merge(shippedImages(planned, shipped));
    platforms.insert(planned.configuration.platforms.begin(),
                     planned.configuration.platforms.end());
  }
  // A build need not serve a GPU whose platform has builds of its own.
  auto keepServed = [&](ArchSet &capabilities, const ImageSet &images, const Configuration &build) {
    std::erase_if(capabilities, [&](Arch capability) {
      Platform host = Catalog::builtin().hostOf({.capability = capability});
      return !loadedImage(images, capability) &&
             (build.platforms.contains(host) || !platforms.contains(host));
    });
  };
  for (const auto &[key, images] : byBuild)
    keepServed(release.byTarget[key.first], images, *key.second);
  std::map<std::string, std::set<Platform>> compiledOn;
  for (const PlannedTarget &planned : shipped) {
    for (const Source &source : planned.target.sources)
      compiledOn[source.path].insert(planned.configuration.platforms.begin(),
                                     planned.configuration.platforms.end());
    const ArchSet all = release.byTarget[libraryOf(planned)];
    release.byTarget[planned.target.name] = all;
    ArchSet own = all;
    const ImageSet images = shippedImages(planned, shipped);
    keepServed(own, images, planned.configuration);
    for (const Source &source : planned.target.sources)
      if (own != all && !isFetchedByCMake(source))
        keepServed(release.bySource.try_emplace(source.path, own).first->second, images,
                   planned.configuration);
  }
  for (auto &[source, capabilities] : release.bySource)
    std::erase_if(capabilities, [&](Arch capability) {
      Platform host = Catalog::builtin().hostOf({.capability = capability});
      return platforms.contains(host) && !compiledOn[source].contains(host);
    });
  return release;
}

} // namespace cuarch
