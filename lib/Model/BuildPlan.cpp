#include "Model/BuildPlan.h"

#include <algorithm>

namespace cuarch {
namespace {

Place placeOr(Span written, const Target &target) {
  return (written ? written : target.listUse ? target.listUse : target.place).place();
}

} // namespace

Place PlannedTarget::placeOf(Image image) const {
  return placeOr(target.request.placeOf(image), target);
}

Place PlannedTarget::placeOf(Arch virtualArch) const {
  return placeOr(target.request.placeOf(virtualArch), target);
}

ArchSet PlannedTarget::unsupportedArchs() const {
  ArchSet archs;
  if (toolkit().extrapolated)
    return archs;
  for (const RequestedImage &each : target.request.requested) {
    if (!toolkit().supports(each.image.virtualArch))
      archs.insert(each.image.virtualArch);
    else if (!toolkit().supports(each.image.arch))
      archs.insert(each.image.arch);
  }
  return archs;
}

bool PlannedTarget::isRefused() const {
  return !target.request.refusals.empty() || !unsupportedArchs().empty();
}

DriverSupport PlannedTarget::driverSupport() const {
  DriverSupport support = DriverSupport::of(driver(), toolkit());
  support.cubinDriver = std::max(support.cubinDriver, target.request.compressionDriver);
  support.ptxDriver = std::max(support.ptxDriver, target.request.compressionDriver);
  return support;
}

std::vector<const Target *> PlannedTarget::siblings() const {
  std::vector<const Target *> siblings;
  const std::vector<Target> &all = configuration.reading.targets;
  for (size_t i = 0; i < all.size(); ++i) {
    const Target &other = all[i];
    // Two rows with the same sources are two ways to build one thing.
    if (i != ref.target && !other.sources.empty() && !target.sources.empty() &&
        ((other.place == target.place && other.name == target.name) ||
         (target.isPart && other.linkGroup == target.linkGroup)) &&
        other.sources[0].path != target.sources[0].path)
      siblings.push_back(&other);
  }
  return siblings;
}

bool PlannedTarget::isSplitWith(const PlannedTarget &other) const {
  // The rows of one job's matrix differ only in the values that stand in parentheses.
  auto jobOf = [](std::string label) {
    const size_t open = label.find('(');
    return open == label.npos ? label : label.erase(open, label.rfind(')') + 1 - open);
  };
  if (configuration.via.empty() || other.configuration.via != configuration.via ||
      &other.configuration == &configuration || other.target.name != target.name ||
      other.target.place != target.place || other.toolkit().version != toolkit().version ||
      other.configuration.invocation.platform != configuration.invocation.platform ||
      jobOf(other.configuration.label) != jobOf(configuration.label))
    return false;
  auto isChosen = [](const ArchRequest &list) { return list.isKnown() && !list.isDefault(); };
  const ArchSet own = virtualArchsOf(target.request.images());
  return isChosen(target.request) && isChosen(other.target.request) &&
         std::ranges::none_of(virtualArchsOf(other.target.request.images()),
                              [&](Arch arch) { return own.contains(arch); });
}

bool PlannedTarget::siblingServes(Arch capability) const {
  return std::ranges::any_of(siblings(), [&](const Target *other) {
    return loadedImage(other->request.images(), capability, {.toolkit = toolkit().version})
        .has_value();
  });
}

bool PlannedTarget::leavesGpuToSiblings() const {
  if (!target.request.isKnown() || gpus().empty())
    return false;
  ImageSet images = target.request.images();
  return std::ranges::any_of(gpus(), [&](const Gpu &gpu) {
    return !loadedImage(images, gpu.capability) && siblingServes(gpu.capability);
  });
}

PlannedTarget BuildPlan::at(TargetRef ref) const {
  const Build &build = builds[ref.build];
  const Configuration &configuration = build.configurations[ref.configuration];
  return {ref, build, configuration, configuration.reading.targets[ref.target]};
}

std::vector<PlannedTarget> BuildPlan::targets() const {
  std::vector<PlannedTarget> all;
  for (size_t b = 0; b < builds.size(); ++b)
    for (size_t c = 0; c < builds[b].configurations.size(); ++c)
      for (size_t t = 0; t < builds[b].configurations[c].reading.targets.size(); ++t)
        all.push_back(at({b, c, t}));
  return all;
}

} // namespace cuarch
