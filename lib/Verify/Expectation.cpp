#include "Verify/Expectation.h"

#include "Arch/Loading.h"
#include "Support/Path.h"
#include "Support/Walk.h"
#include "Verify/Disk.h"
#include "Verify/Planning.h"

#include <algorithm>

namespace cuarch {
namespace {

Expectation::Planned plannedOf(const Target &target) {
  Expectation::Planned planned{.name = target.name, .output = target.output};
  for (const Source &source : target.sources)
    planned.sources.insert(realPath(source.path));
  const ImageSet images = target.request.images();
  if (target.request.isKnown() && target.request.refusals.empty() &&
      archsOf(images, Image::Kind::Lto).empty())
    planned.images = imageNames(images);
  const Span requested = images.empty() ? Span{} : target.request.placeOf(*images.begin());
  if (const Span span = requested ? requested : target.place;
      span && path::filename(span.file->path()) != commandFileName)
    planned.place = span.place();
  return planned;
}

ArchSet cubinsIn(const ImageNames &names) {
  ArchSet archs;
  for (const std::string &name : names)
    if (name.starts_with("sm_"))
      archs.insert(*Arch::parse(name.substr(name.find('_') + 1)));
  return archs;
}

} // namespace

std::string imagesInWords(const ImageNames &names) {
  std::vector<std::string> sorted(names.begin(), names.end());
  std::ranges::sort(sorted, {}, [](const std::string &name) {
    return std::pair(!name.starts_with("sm_"), Arch::parse(name.substr(name.find('_') + 1)));
  });
  return sorted.empty() ? "no image" : listInWords(sorted, "and", sorted.size());
}

Expectation::Expectation(const Build &plan, bool retarget) {
  for (const Configuration &configuration : plan.configurations)
    for (const Target &target : configuration.reading.targets)
      // One that nvcc refuses makes no file, so a build that passes has done without it.
      if (PlannedTarget{{}, plan, configuration, target}.unsupportedArchs().empty())
        targets_.push_back(plannedOf(target));
  for (const Planned &target : targets_)
    if (target.images)
      lists_.insert(*target.images);
  complete_ = !targets_.empty() && std::ranges::all_of(targets_, [](const Planned &target) {
    return target.images.has_value();
  });
  if (retarget) {
    lists_.insert(imageNames(smallestCover(plan.settings->gpus, plan.settings->toolkits.front())));
    complete_ = true;
  }
}

bool Expectation::accepts(const Container &container) const {
  const ArchSet lto = archsOf(container.images, Image::Kind::Lto);
  if (container.role != Container::Role::DeviceLink && lto.empty())
    return lists_.contains(imageNames(container.images));
  const ArchSet held = lto.empty() ? archsOf(container.images, Image::Kind::Cubin) : lto;
  return std::ranges::any_of(lists_,
                             [&](const ImageNames &list) { return cubinsIn(list) == held; });
}

void Expectation::addCalls(const std::vector<NvccCall> &calls) {
  for (const NvccCall &call : calls)
    if (call.images && (call.compiles() || call.step == NvccCommand::Step::DeviceLink))
      lists_.insert(*call.images);
}

} // namespace cuarch
