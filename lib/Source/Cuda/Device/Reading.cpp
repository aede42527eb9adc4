#include "Source/Cuda/Device/Reading.h"

#include "Support/Collections.h"

namespace cuarch::cuda {

void DeviceReading::addGap(Gap gap) {
  size_t most = gap.cause == Gap::Cause::MissingHeader ? SIZE_MAX : 3;
  auto isRepeat = [&](const Gap &other) {
    return other.reason == gap.reason || (!gap.subject.empty() && other.subject == gap.subject);
  };
  if (std::cmp_less(std::ranges::count(gaps, gap.cause, &Gap::cause), most) &&
      llvm::none_of(gaps, isRepeat))
    gaps.push_back(std::move(gap));
}

Gap gapAt(const Preprocessed &source, clang::SourceRange range, Gap::Cause cause,
          std::string reason, std::string subject) {
  Place place = source.placeOf(range);
  return {cause, std::move(subject), place ? place : Place{source.input().path}, std::move(reason)};
}

} // namespace cuarch::cuda
