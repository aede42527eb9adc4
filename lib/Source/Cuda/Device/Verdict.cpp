#include "Source/Cuda/Device/Verdict.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {
namespace {

using Readings = std::vector<const DeviceReading *>;

bool worksElsewhere(const KernelFacts &kernel, const Readings &all) {
  return llvm::any_of(all, [&](auto *other) {
    return other->working.contains(kernel.identity) || other->workingPlaces.contains(kernel.place);
  });
}

bool passesElsewhere(const Failure &failure, const Readings &all) {
  return llvm::any_of(all, [&](const DeviceReading *other) {
    if (failure.kind == Failure::Kind::Undeclared)
      return other->guardedNames.contains(failure.name);
    return other->failures.empty() &&
           llvm::none_of(other->suspectedFailures,
                         [&](const Failure &same) { return same.place == failure.place; });
  });
}

Failure collisionOf(const FeatureUse &definition) {
  std::string name = definition.feature.name();
  return {.kind = Failure::Kind::Collision,
          .name = name,
          .symptom = concat("error: function \"", name, "\" has already been defined"),
          .place = definition.place,
          .inFrontEnd = true};
}

/// Returns whether the use fails.
bool judgeUse(const FeatureUse &use, const Availability &answer, DeviceTarget target,
              DeviceFacts &facts) {
  std::string name = use.feature.name();
  if (answer.isUnknown() && use.reach)
    facts.gaps.push_back({Gap::Cause::NotInTables, name, use.place,
                          concat("the tables do not say where ", name, " is available in CUDA ",
                                 target.toolkit->name())});
  if (!answer.isRefused() || (!answer.undeclared && !use.reach))
    return false;
  if (use.isDoubtful || (!answer.undeclared && use.reach == Reach::Doubtful)) {
    facts.gaps.push_back(
        {Gap::Cause::NotUnderstood, name, use.place,
         concat(name, " needs ", answer.needs,
                ", and whether it is compiled rests on something that is not known")});
    return false;
  }
  facts.failures.push_back({.name = name,
                            .needs = answer.needs,
                            .symptom = answer.symptom,
                            .place = use.place,
                            .chain = use.chain,
                            .guard = use.guard,
                            .takenBy = answer.takenBy,
                            .inFrontEnd = answer.undeclared,
                            .certain = answer.undeclared || use.reach == Reach::Certain});
  return true;
}

} // namespace

bool hasOpenQuestion(const DeviceReading &reading, const Readings &all) {
  return llvm::any_of(reading.kernels,
                      [&](const KernelFacts &kernel) {
                        return kernel.work != KernelFacts::Work::Some &&
                               !worksElsewhere(kernel, all);
                      }) ||
         llvm::any_of(reading.suspectedFailures,
                      [&](const Failure &failure) { return !passesElsewhere(failure, all); });
}

void judgeReading(const DeviceReading &reading, const Readings &all, DeviceTarget target,
                  FeatureJudge &judge, DeviceFacts &facts) {
  for (const Unresolved &gap : reading.unresolved) {
    bool isHeader = gap.reason.ends_with(" was not found");
    facts.gaps.push_back({isHeader ? Gap::Cause::MissingHeader : Gap::Cause::NotUnderstood,
                          isHeader ? gap.reason.substr(0, gap.reason.find(' ')) : "", gap.place,
                          gap.reason});
  }
  facts.failures = reading.failures;
  for (const Failure &failure : reading.suspectedFailures)
    if (passesElsewhere(failure, all)) {
      facts.failures.push_back(failure);
      std::erase_if(facts.gaps, [&](const Gap &gap) {
        return contains(gap.reason, concat("'", failure.name, "'"));
      });
    }

  // Of one statement's instructions, the first that fails is enough.
  std::set<Place> failedStatements;
  for (const FeatureUse &use : reading.uses) {
    const Availability &answer = judge.judge(use.feature, target);
    if (use.isDefinition) {
      if (!answer.isUnknown() && !answer.undeclared && !use.isDoubtful)
        facts.failures.push_back(collisionOf(use));
    } else if (!failedStatements.contains(use.statement) && judgeUse(use, answer, target, facts)) {
      failedStatements.insert(use.statement);
    }
  }

  facts.kernels = reading.kernels;
  for (KernelFacts &kernel : facts.kernels)
    if (!worksElsewhere(kernel, all))
      kernel.work = KernelFacts::Work::Some;
}

void judgeHostRedefinitions(const std::vector<FeatureUse> &definitions, DeviceTarget target,
                            FeatureJudge &judge, DeviceFacts &facts) {
  for (const FeatureUse &definition : definitions) {
    const Availability &answer = judge.judge(definition.feature, target);
    bool isInToolkit = !answer.isUnknown() && (!answer.undeclared || !answer.takenBy.empty());
    if (isInToolkit && !definition.isDoubtful &&
        llvm::none_of(facts.failures,
                      [&](const Failure &known) { return known.place == definition.place; })) {
      facts.failures.push_back(collisionOf(definition));
      facts.failures.back().needs = "the host pass";
    }
  }
}

} // namespace cuarch::cuda
