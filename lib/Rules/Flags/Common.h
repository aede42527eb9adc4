#pragma once

#include "Rules/Flags/FlagRules.h"

namespace cuarch {

inline constexpr std::string_view noKernelImage =
    "no kernel image is available for execution on the device";

/// The level of its findings before the configuration applies. One that is off by default warns.
Level levelOfRule(Rule rule);
/// A finding at that level. Its related places are the target, and the script that starts the
/// build.
Finding findingOn(const PlannedTarget &planned, Rule rule, Place place, std::string message);
/// A finding about a whole configuration, which may have no target.
Finding findingOn(const BuildPlan &plan, TargetRef configuration, Rule rule, Place place,
                  std::string message);
/// Adds a related place, unless it is empty or on the finding's own line.
void relate(Finding &finding, const Place &place, std::string message);

/// Calls `visit` with each configuration of the plan; the reference's `target` is 0.
void forEachConfiguration(const BuildPlan &plan,
                          const std::function<void(TargetRef, const Configuration &)> &visit);

/// Whether the list is fully known and well spelt, and names the images of the finished program.
/// The toolkit may still refuse it: see `PlannedTarget::isRefused`.
bool hasSoundList(const PlannedTarget &planned);
/// Where a sound list begins.
Place listPlace(const PlannedTarget &planned);
/// The newest plain architecture among the images of that kind.
std::optional<Arch> newestPlain(const ImageSet &images, Image::Kind kind);
/// The capabilities in the catalog that the image set serves, by JIT too.
ArchSet capabilitiesServed(const ImageSet &images);
/// Whether any GPU, present or future, would pick the image.
bool isEverPicked(Image image, const ImageSet &images);
/// "A100 (8.0) and H100 (9.0)".
std::string gpusInWords(const std::vector<Gpu> &gpus);
bool isForJetsonAlone(const ImageSet &images);
/// Whether the name of its workflow or job says that it ships something.
bool mentionsRelease(const Configuration &configuration);
/// Whether a CI job or a script builds it only to test it, so that it ships to nobody.
bool isTestJob(const PlannedTarget &planned);
/// "a.cu, b.cu and 4 more".
std::string sourcesInWords(const Target &target);
/// The images as the target's own list spells them.
std::string spellLike(const ArchRequest &request, const ImageSet &images);

} // namespace cuarch
