#include "Arch/Loading.h"
#include "Rules/Flags/Common.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// The entry that a new one for this GPU would stand beside.
Place placeNear(const PlannedTarget &planned, const ImageSet &images, Arch capability) {
  ArchSet archs = virtualArchsOf(images);
  auto above = archs.upper_bound({capability.number, Arch::Suffix::Family});
  return planned.placeOf(above == archs.begin() ? *above : *std::prev(above));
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
          {"toolkit", concat("CUDA ", toolkit.name(), " makes no cubin for ", gpu.label(), "; use ",
                             cover.empty() ? "an older" : "a newer", " one")});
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
  Finding finding = findingOn(
      planned, rule, placeNear(planned, request.images(), gpus[0].capability), std::move(message));
  finding.cause = gpusInWords(gpus);
  finding.needsNewToolkit = request.isDefault() && rule == Rule::GpuNotCovered;
  askForImages(finding, planned, gpus, sources);
  return finding;
}

Finding reportOldDriver(const PlannedTarget &planned, const std::vector<Gpu> &gpus,
                        DriverSupport driver, const SourceQuery &sources) {
  const Toolkit &toolkit = planned.toolkit();
  bool takesCubins = driver.takes(Image::Kind::Cubin, gpus[0].capability);
  Finding finding =
      report(planned, Rule::GpuNotCovered, gpus,
             concat(planned.target.name, " cannot run on ", gpusInWords(gpus), " with driver ",
                    *planned.driver(), ": CUDA ", toolkit.name(), takesCubins ? "'s PTX" : "",
                    " needs ", takesCubins ? toolkit.ptxDriver : toolkit.cubinDriver),
             sources);
  finding.needsNewToolkit = true;
  finding.symptom = takesCubins ? "the provided PTX was compiled with an unsupported toolchain"
                                : "CUDA driver version is insufficient for CUDA runtime version";
  if (!takesCubins)
    finding.imagesToAdd.clear();
  return finding;
}

/// A program that loads bare images picks among those that are made from one source.
bool siblingServes(const PlannedTarget &planned, const Gpu &gpu) {
  return planned.target.singleImage &&
         std::ranges::any_of(planned.configuration.reading.targets, [&](const Target &other) {
           return other.singleImage && loadedImage(other.request.images(), gpu.capability) &&
                  std::ranges::equal(other.sources, planned.target.sources, {}, &Source::path,
                                     &Source::path);
         });
}

} // namespace

void checkCoverage(const PlannedTarget &planned, const SourceQuery &sources, Findings &findings) {
  if (!hasSoundList(planned))
    return;
  ImageSet images = planned.target.request.images();
  DriverSupport driver = DriverSupport::of(planned.driver(), planned.toolkit());
  std::vector<Gpu> uncovered;
  std::vector<Gpu> driverTooOld;
  std::vector<Gpu> jitted;
  for (const Gpu &gpu : planned.gpus()) {
    if (!loadedImage(images, gpu.capability) && siblingServes(planned, gpu))
      continue;
    if (!loadedImage(images, gpu.capability))
      uncovered.push_back(gpu);
    else if (!loadedImage(images, gpu.capability, driver))
      driverTooOld.push_back(gpu);
    else if (loadVerdict(images, gpu.capability, driver) == Verdict::Jit)
      jitted.push_back(gpu);
  }
  const std::string &name = planned.target.name;
  if (!uncovered.empty()) {
    findings.push_back(
        report(planned, Rule::GpuNotCovered, uncovered,
               concat(name, " has no image that ", gpusInWords(uncovered), " can load"), sources));
    findings.back().symptom = noKernelImage;
  }
  if (!driverTooOld.empty())
    findings.push_back(reportOldDriver(planned, driverTooOld, driver, sources));
  // A bare PTX file is meant to be compiled at load.
  if (!jitted.empty() && !planned.target.singleImage) {
    findings.push_back(report(planned, Rule::GpuNeedsJit, jitted,
                              concat(name, " has only PTX for ", gpusInWords(jitted)), sources));
    std::map<Arch, std::vector<Gpu>> byPtx;
    for (const Gpu &gpu : jitted)
      byPtx[loadedImage(images, gpu.capability)->arch].push_back(gpu);
    std::vector<std::string> features;
    features.reserve(byPtx.size());
    for (const auto &[ptx, gpus] : byPtx)
      features.push_back(
          concat(ptx.sm(), " alone", byPtx.size() > 1 ? " on " + gpusInWords(gpus) : ""));
    findings.back().advice.push_back(
        {"why it matters", concat("the driver compiles it at first use, with the features of ",
                                  join(features, ", and of "))});
  }
}

} // namespace cuarch
