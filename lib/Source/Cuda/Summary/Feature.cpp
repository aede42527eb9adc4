#include "Source/Cuda/Summary/Feature.h"

#include "Features/Intrinsics.h"

#include <algorithm>

namespace cuarch::cuda {

std::optional<Feature> Feature::ofAnnotation(std::string_view annotation) {
  if (std::optional<std::string_view> row = intrinsicRow(annotation))
    return Feature{{.name = std::string(*row)}, Kind::Intrinsic};
  return std::nullopt;
}

const Availability &FeatureJudge::judge(const Feature &feature, DeviceTarget target) {
  static const Availability unknown{.answer = Availability::Answer::Unknown};
  if (feature.kind == Feature::Kind::Undefined)
    return unknown;
  const PtxInstruction &instruction = feature.instruction;
  auto [entry, isNew] = answers_.try_emplace(
      {instruction.name, instruction.operandCount, target.toolkit->version, target.arch});
  if (isNew)
    entry->second = feature.kind == Feature::Kind::Intrinsic
                        ? judgeIntrinsic(instruction.name, *target.toolkit, target.arch)
                        : judgePtx(instruction, *target.toolkit, target.arch);
  return entry->second;
}

bool FeatureJudge::isSuspect(const Feature &feature, const std::vector<DeviceTarget> &targets) {
  return std::ranges::any_of(targets, [&](DeviceTarget target) {
    return judge(feature, target).answer != Availability::Answer::Available;
  });
}

} // namespace cuarch::cuda
