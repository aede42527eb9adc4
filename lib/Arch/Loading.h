#pragma once

#include "Arch/Arch.h"
#include "Arch/Catalog.h"

namespace cuarch {

/// How a GPU fares with a target or a built file, best first.
enum class Verdict { Native, Jit, Partial, EmptyKernel, NoImage, BuildFails, Unknown };

/// The JSON's word: "native", "no-image".
std::string_view verdictName(Verdict verdict);

/// The first driver that knows GPUs of this capability; 0 where that is not known.
unsigned firstDriverFor(Arch capability);

/// What the oldest driver to support can take of some code.
struct DriverSupport {
  /// With none, one that is new enough is assumed.
  std::optional<unsigned> driver;
  /// The oldest drivers that load the cubins, and that compile the PTX.
  unsigned cubinDriver = 0;
  unsigned ptxDriver = 0;
  /// The toolkit that made the code; zero where that is not known.
  Version toolkit;

  /// A GPU that came out after `driver` can only have a later one.
  bool takes(Image::Kind kind, Arch capability) const;
  static DriverSupport of(std::optional<unsigned> driver, const Toolkit &toolkit);
};

/// Whether it is a system on a chip, as every Jetson is.
bool isIntegrated(Arch arch);

/// Whether a GPU of this capability can run the image at all.
bool canLoad(Image image, Arch capability, Version toolkit = {});
/// The image that the driver picks. Every verdict in cuarch comes from here.
std::optional<Image> loadedImage(const ImageSet &images, Arch capability, DriverSupport = {});
/// `Native`, `Jit` or `NoImage`.
Verdict loadVerdict(const ImageSet &images, Arch capability, DriverSupport = {});

/// The fewest cubins that serve each of `gpus` natively, and plain PTX for the newest. A GPU that
/// the toolkit cannot build for gets the nearest image that it can load, if there is one.
ImageSet smallestCover(const std::vector<Gpu> &gpus, const Toolkit &toolkit);

} // namespace cuarch
