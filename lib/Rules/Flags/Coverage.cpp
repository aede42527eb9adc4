#include "Arch/Loading.h"
#include "Arch/Toolchains.h"
#include "Rules/Flags/Common.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// The entry that a new one for this GPU would stand beside, in the list of `target`.
Place placeNear(const PlannedTarget &planned, const Target &target, Arch capability) {
  ArchSet archs = virtualArchsOf(target.request.images());
  auto above = archs.upper_bound({capability.number, Arch::Suffix::Family});
  return PlannedTarget{planned.ref, planned.build, planned.configuration, target}.placeOf(
      above == archs.begin() ? *above : *std::prev(above));
}

/// Of a target and its siblings, the one with the most architectures. The others' lists are
/// usually cut from its own.
const Target &widestPart(const PlannedTarget &planned) {
  const Target *widest = &planned.target;
  for (const Target *other : planned.siblings())
    if (other->request.isKnown() && virtualArchsOf(other->request.images()).size() >
                                        virtualArchsOf(widest->request.images()).size())
      widest = other;
  return *widest;
}

/// Which toolkits to use in place of one that lacks a declared GPU.
std::string toolkitsForAll(const PlannedTarget &planned, bool needsOlder) {
  const std::vector<Gpu> &gpus = planned.gpus();
  const std::string serving =
      toolkitsWhere([&](const Toolkit &toolkit) { return buildsForAll(toolkit, gpus); });
  if (serving.empty())
    return concat("no one toolkit builds for every declared GPU, so use ",
                  needsOlder ? "an older" : "a newer", " one in a second build");
  return gpus.size() == 1 ? "use " + serving : concat("the declared GPUs together need ", serving);
}

/// Asks for the images that would serve the GPUs, as far as the toolkit and the source allow.
void askForImages(Finding &finding, const PlannedTarget &planned, const std::vector<Gpu> &gpus,
                  const SourceQuery &sources) {
  const Toolkit &toolkit = planned.toolkit();
  ImageSet images = planned.target.request.images();
  std::vector<Gpu> servable;
  for (const Gpu &gpu : gpus) {
    finding.archs.insert(gpu.capability);
    ImageSet cover = smallestCover({gpu}, toolkit);
    bool isNative = loadVerdict(cover, gpu.capability) == Verdict::Native;
    if (!isNative)
      finding.advice.push_back(
          {"toolkit", concat("CUDA ", toolkit.name(), " makes no cubin for ", gpu.label(), "; ",
                             toolkitsForAll(planned, cover.empty()))});
    if (!isNative && (cover.empty() || finding.rule == Rule::GpuNeedsJit))
      continue;
    SourceSupport support = sources(planned, cover.begin()->arch, gpu.capability).support();
    if (support == SourceSupport::Fails || support == SourceSupport::EmptyKernel)
      finding.advice.push_back(
          {"why no fix", concat("for ", cover.begin()->arch.sm(),
                                support == SourceSupport::Fails ? " the source would not compile"
                                                                : " a kernel would be empty")});
    else if (isNative)
      servable.push_back(gpu);
    else
      finding.imagesToAdd.insert(cover.begin(), cover.end());
  }
  ArchSet cubins = archsOf(smallestCover(servable, toolkit), Image::Kind::Cubin);
  for (Arch arch : cubins)
    finding.imagesToAdd.insert(Image::cubin(arch));
  // A cubin of a newer major would leave the PTX stale.
  std::optional<Arch> ptx = newestPlain(images, Image::Kind::Ptx);
  if (ptx && !cubins.empty() && ptx->major() < cubins.rbegin()->major())
    finding.imagesToAdd.insert(Image::ptx(*cubins.rbegin()));
}

Finding report(const PlannedTarget &planned, Rule rule, const std::vector<Gpu> &gpus,
               std::string message, const SourceQuery &sources) {
  const ArchRequest &request = planned.target.request;
  Finding finding =
      findingOn(planned, rule, placeNear(planned, widestPart(planned), gpus[0].capability),
                std::move(message));
  finding.cause = gpusInWords(gpus);
  finding.needsNewToolkit = request.isDefault() && rule == Rule::GpuNotCovered;
  askForImages(finding, planned, gpus, sources);
  if (isTestJob(planned)) {
    finding.level = Level::Note;
    finding.advice.push_back({"when", "a job builds it only to test it"});
  }
  return finding;
}

Finding reportOldDriver(const PlannedTarget &planned, const std::vector<Gpu> &gpus,
                        DriverSupport driver, const SourceQuery &sources) {
  const Toolkit &toolkit = planned.toolkit();
  bool takesCubins = driver.takes(Image::Kind::Cubin, gpus[0].capability);
  bool isCompressed = driver.cubinDriver > toolkit.cubinDriver;
  Finding finding = report(planned, Rule::GpuNotCovered, gpus,
                           concat(planned.target.name, " cannot run on ", gpusInWords(gpus),
                                  " with driver ", *planned.driver(), ": CUDA ", toolkit.name(),
                                  takesCubins    ? "'s PTX"
                                  : isCompressed ? " with -compress-mode"
                                                 : "",
                                  " needs ", takesCubins ? driver.ptxDriver : driver.cubinDriver),
                           sources);
  finding.needsNewToolkit = true;
  finding.symptom = takesCubins ? "the provided PTX was compiled with an unsupported toolchain"
                                : "CUDA driver version is insufficient for CUDA runtime version";
  if (!takesCubins)
    finding.imagesToAdd.clear();
  if (std::ranges::all_of(gpus, [](const Gpu &gpu) {
        return holds(Catalog::builtin().dataCentreProducts, gpu.product);
      })) {
    finding.advice.push_back({"unless", "NVIDIA's cuda-compat package is installed and in use"});
    // NVIDIA's images come with that package.
    if (planned.build.root.kind == BuildKind::Dockerfile)
      finding.level = Level::Warning;
  }
  return finding;
}

/// A program that loads bare images picks among those that are made from one source.
bool otherImageServes(const PlannedTarget &planned, const Gpu &gpu) {
  return planned.target.singleImage &&
         std::ranges::any_of(planned.configuration.reading.targets, [&](const Target &other) {
           return other.singleImage && loadedImage(other.request.images(), gpu.capability) &&
                  std::ranges::equal(other.sources, planned.target.sources, {}, &Source::path,
                                     &Source::path);
         });
}

/// Takes out of `gpus` those that `isServed` by the target's other sources, and reports these
/// sources for them. A list of their own is a fault only where they are seen to suit the GPU.
void reportSomeSources(const PlannedTarget &planned, Rule rule, std::vector<Gpu> &gpus,
                       const std::function<bool(const Gpu &)> &isServed, const SourceQuery &sources,
                       Findings &findings) {
  std::map<SourceSupport, std::vector<Gpu>> bySupport;
  std::erase_if(gpus, [&](const Gpu &gpu) {
    ImageSet cover = smallestCover({gpu}, planned.toolkit());
    if (cover.empty() || !isServed(gpu))
      return false;
    if (SourceVerdict verdict = sources(planned, cover.begin()->arch, gpu.capability);
        !verdict.isTurnedAway)
      bySupport[verdict.support()].push_back(gpu);
    return true;
  });
  if (bySupport.empty())
    return;
  SourceSupport best = bySupport.begin()->first;
  std::vector<Gpu> left;
  for (const auto &[support, some] : bySupport)
    if (support == best || best != SourceSupport::Clear)
      appendAll(left, some);
  std::string names = sourcesInWords(planned.target);
  Finding finding =
      report(planned, rule, left,
             rule == Rule::GpuNotCovered ? concat(planned.target.name, " has no image of ", names,
                                                  " that ", gpusInWords(left), " can load")
                                         : concat(planned.target.name, " has only PTX of ", names,
                                                  " for ", gpusInWords(left)),
             sources);
  finding.place = placeNear(planned, planned.target, left[0].capability);
  finding.cause += names;
  if (rule == Rule::GpuNotCovered)
    finding.symptom = noKernelImage;
  if (best != SourceSupport::Clear) {
    finding.level = Level::Note;
    finding.imagesToAdd.clear();
  }
  if (best == SourceSupport::Open)
    finding.advice.push_back(
        {"not certain", "other sources serve them, and it is not known that they need these"});
  if (!planned.target.gpus)
    finding.advice.push_back(
        {"if it is meant", "give these sources their own gpus, under sources: in .cuarch.yaml"});
  findings.push_back(std::move(finding));
}

/// Whether the GPUs are too new for the toolkit that a script pins, and it also builds with one
/// that knows them.
bool areLeftToNewerToolkit(const PlannedTarget &planned, const std::vector<Gpu> &gpus) {
  auto knows = [](const Toolkit &toolkit) {
    return [&toolkit](const Gpu &gpu) { return toolkit.supports(gpu.capability); };
  };
  return planned.configuration.toolkitPin && std::ranges::none_of(gpus, knows(planned.toolkit())) &&
         std::ranges::any_of(planned.build.configurations, [&](const Configuration &other) {
           return !other.reading.targets.empty() &&
                  std::ranges::all_of(gpus, knows(other.toolkit()));
         });
}

/// Whether a script or preset ships several architectures as PTX alone. It has chosen which GPUs
/// are worth a cubin. One such entry is only the usual fallback.
bool shipsPtxOnPurpose(const PlannedTarget &planned) {
  const ImageSet images = planned.target.request.images();
  ArchSet ptxOnly = archsOf(images, Image::Kind::Ptx);
  for (Arch arch : archsOf(images, Image::Kind::Cubin))
    ptxOnly.erase(arch);
  return !planned.configuration.via.empty() && ptxOnly.size() > 1;
}

Finding reportJit(const PlannedTarget &planned, const std::vector<Gpu> &jitted,
                  const SourceQuery &sources) {
  Finding finding =
      report(planned, Rule::GpuNeedsJit, jitted,
             concat(planned.target.name, " has only PTX for ", gpusInWords(jitted)), sources);
  std::map<Arch, std::vector<Gpu>> byPtx;
  for (const Gpu &gpu : jitted)
    byPtx[loadedImage(planned.target.request.images(), gpu.capability)->arch].push_back(gpu);
  std::vector<std::string> features;
  features.reserve(byPtx.size());
  for (const auto &[ptx, gpus] : byPtx)
    features.push_back(
        concat(ptx.sm(), " alone", byPtx.size() > 1 ? " on " + gpusInWords(gpus) : ""));
  finding.advice.push_back(
      {"why it matters", concat("the driver compiles it at first use, with the features of ",
                                join(features, ", and of "))});
  if (areLeftToNewerToolkit(planned, jitted))
    finding.level = Level::Note;
  if (shipsPtxOnPurpose(planned)) {
    finding.level = Level::Note;
    finding.advice.push_back(
        {"when", "the list asks for several architectures as PTX alone, as if on purpose"});
  }
  return finding;
}

} // namespace

void checkCoverage(const PlannedTarget &planned, const SourceQuery &sources, Findings &findings) {
  if (!hasSoundList(planned))
    return;
  ImageSet images = planned.target.request.images();
  DriverSupport driver = planned.driverSupport();
  std::vector<Gpu> uncovered;
  std::vector<Gpu> driverTooOld;
  std::vector<Gpu> jitted;
  for (const Gpu &gpu : planned.gpus()) {
    if (!loadedImage(images, gpu.capability, {.toolkit = driver.toolkit})) {
      if (!otherImageServes(planned, gpu))
        uncovered.push_back(gpu);
    } else if (!loadedImage(images, gpu.capability, driver)) {
      driverTooOld.push_back(gpu);
    } else if (loadVerdict(images, gpu.capability, driver) == Verdict::Jit &&
               !planned.target.singleImage) {
      // A bare PTX file is meant to be compiled at load.
      jitted.push_back(gpu);
    }
  }
  auto isLoadedBySibling = [&](const Gpu &gpu) { return planned.siblingServes(gpu.capability); };
  auto isNativeInSibling = [&](const Gpu &gpu) {
    return std::ranges::any_of(planned.siblings(), [&](const Target *other) {
      return loadVerdict(other->request.images(), gpu.capability, driver) == Verdict::Native;
    });
  };
  reportSomeSources(planned, Rule::GpuNotCovered, uncovered, isLoadedBySibling, sources, findings);
  reportSomeSources(planned, Rule::GpuNeedsJit, jitted, isNativeInSibling, sources, findings);
  if (!uncovered.empty()) {
    findings.push_back(report(
        planned, Rule::GpuNotCovered, uncovered,
        concat(planned.target.name, " has no image that ", gpusInWords(uncovered), " can load"),
        sources));
    findings.back().symptom = noKernelImage;
  }
  if (!driverTooOld.empty())
    findings.push_back(reportOldDriver(planned, driverTooOld, driver, sources));
  if (!jitted.empty())
    findings.push_back(reportJit(planned, jitted, sources));
}

} // namespace cuarch
