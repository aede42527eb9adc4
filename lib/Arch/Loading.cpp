#include "Arch/Loading.h"

#include <algorithm>
#include <array>
#include <tuple>

namespace cuarch {
namespace {

/// Null for a number that no GPU has. A check asks this millions of times.
const Architecture *architectureOf(Arch arch) {
  static const std::vector<const Architecture *> byNumber = [] {
    std::vector<const Architecture *> table;
    for (const Architecture &each : Catalog::builtin().architectures) {
      table.resize(std::max<size_t>(table.size(), each.arch.number + 1));
      table[each.arch.number] = &each;
    }
    return table;
  }();
  return arch.number < byNumber.size() ? byNumber[arch.number] : nullptr;
}

bool takesOthersCubins(Arch capability, Version toolkit) {
  if (!isIntegrated(capability))
    return true;
  const std::optional<Version> &since = architectureOf(capability)->sharesCubinsSince;
  return since && toolkit >= *since;
}

/// The plain capability, under its present name.
Arch hardwareOf(Arch arch) {
  const Architecture *known = architectureOf(arch);
  return known && known->renamedTo ? *known->renamedTo : arch.plain();
}

/// The driver takes a cubin before any PTX, then the newest, then the most specific.
auto preference(Image image) {
  return std::tuple(image.kind == Image::Kind::Cubin, image.arch.number,
                    image.arch.suffix == Arch::Suffix::Specific,
                    image.arch.suffix == Arch::Suffix::Family, image.virtualArch);
}

} // namespace

bool isIntegrated(Arch arch) {
  const Architecture *known = architectureOf(arch);
  return known && known->integrated;
}

std::string_view verdictName(Verdict verdict) {
  constexpr std::array names{"native",   "jit",         "partial", "empty-kernel",
                             "no-image", "build-fails", "unknown"};
  return names[static_cast<size_t>(verdict)];
}

unsigned firstDriverFor(Arch capability) {
  const std::vector<Toolkit> &toolkits = Catalog::builtin().toolkits;
  const auto first = std::ranges::find_if(
      toolkits, [&](const Toolkit &toolkit) { return toolkit.supports(capability); });
  // The GPUs of the oldest toolkit here are older than it.
  return first == toolkits.begin() || first == toolkits.end() ? 0 : first->ptxDriver;
}

bool DriverSupport::takes(Image::Kind kind, Arch capability) const {
  const unsigned needed = kind == Image::Kind::Cubin ? cubinDriver : ptxDriver;
  return !driver || *driver >= needed || firstDriverFor(capability) >= needed;
}

DriverSupport DriverSupport::of(std::optional<unsigned> driver, const Toolkit &toolkit) {
  return {driver, toolkit.cubinDriver, toolkit.ptxDriver, toolkit.version};
}

bool canLoad(Image image, Arch capability, Version toolkit) {
  if (image.kind == Image::Kind::Lto)
    return false;
  if (hardwareOf(image.arch) == hardwareOf(capability))
    return true;
  if (image.arch.number > capability.number || image.arch.suffix == Arch::Suffix::Specific)
    return false;
  if (image.kind == Image::Kind::Ptx && image.arch.isPlain())
    return true;
  return image.arch.major() == capability.major() && !isIntegrated(image.arch) &&
         takesOthersCubins(capability, toolkit);
}

std::optional<Image> loadedImage(const ImageSet &images, Arch capability, DriverSupport driver) {
  std::optional<Image> best;
  for (const Image &image : images)
    if (canLoad(image, capability, driver.toolkit) && driver.takes(image.kind, capability) &&
        (!best || preference(image) > preference(*best)))
      best = image;
  return best;
}

Verdict loadVerdict(const ImageSet &images, Arch capability, DriverSupport driver) {
  std::optional<Image> image = loadedImage(images, capability, driver);
  if (!image)
    return Verdict::NoImage;
  return image->kind == Image::Kind::Cubin ? Verdict::Native : Verdict::Jit;
}

ImageSet smallestCover(const std::vector<Gpu> &gpus, const Toolkit &toolkit) {
  ImageSet available;
  for (Arch arch : toolkit.allArchs())
    available.insert({Image::cubin(arch), Image::ptx(arch)});
  ArchSet capabilities;
  for (const Gpu &gpu : gpus)
    capabilities.insert(gpu.capability);

  ImageSet cover;
  for (Arch capability : capabilities) {
    if (loadVerdict(cover, capability) == Verdict::Native)
      continue;
    if (std::optional<Image> image = loadedImage(available, capability))
      cover.insert(*image);
  }
  if (!cover.empty())
    cover.insert(Image::ptx(*virtualArchsOf(cover).rbegin()));
  return cover;
}

} // namespace cuarch
