#include "Support/Collections.h"
#include "Verify/SourceProof.h"

namespace cuarch {
namespace {

/// Whether it is about a declared GPU, or the code that one picks. An error needs none declared.
bool touchesDeclaredGpu(const Finding &finding, const PlannedTarget &planned) {
  if (planned.gpus().empty())
    return finding.level == Level::Error;
  if (finding.archs.empty() || !planned.target.request.isKnown())
    return true;
  const ImageSet images = planned.target.request.images();
  return std::ranges::any_of(planned.gpus(), [&](const Gpu &gpu) {
    const std::optional<Image> image = loadedImage(images, gpu.capability);
    return finding.archs.contains(gpu.capability) ||
           (image &&
            (finding.archs.contains(image->arch) || finding.archs.contains(image->virtualArch)));
  });
}

std::optional<Proof::Step::Result> resultOf(const Proof &proof, std::string_view name) {
  const auto step = std::ranges::find(proof.steps, name, &Proof::Step::name);
  return step == proof.steps.end() ? std::nullopt : std::optional(step->result);
}

/// Whether it predicts that nvcc or ptxas refuses the code, and they have been asked.
bool isSettled(const Finding &finding, const Proof &proof) {
  const RuleTraits::Stops stops = traitsOf(finding.rule).stops;
  if (stops == RuleTraits::Stops::List)
    return true;
  const bool assemblerRefuses = stops == RuleTraits::Stops::Source ||
                                (finding.rule == Rule::ResourceLimit && finding.cause == "static");
  return assemblerRefuses &&
         (resultOf(proof, "ptxas") != Proof::Step::Result::NotRun ||
          !holds(proof.gpus, Verdict::Jit, &GpuOutcome::verdict) || !proof.gpusDeclared);
}

} // namespace

bool predictsFailure(const Finding &finding) {
  const RuleTraits &traits = traitsOf(finding.rule);
  return finding.level >= traits.blocksProofFrom ||
         (finding.isUnsettled && traits.input == RuleTraits::Input::Sources);
}

void proveFindings(const Prediction &prediction, const BuiltTargets &built,
                   const std::set<TargetRef> &missing, Proof &proof) {
  std::vector<Proof::Problem> problems;
  std::set<std::string> overruled;
  for (const Finding &finding : prediction.findings) {
    const auto standsIn = [&](TargetRef ref) {
      return built.contains(ref) && touchesDeclaredGpu(finding, prediction.plan.at(ref));
    };
    if (!predictsFailure(finding))
      continue;
    const std::string_view rule = ruleInfo(finding.rule).name;
    if (!finding.targets.empty() && std::ranges::none_of(finding.targets, standsIn)) {
      const auto unread = std::ranges::find_if(finding.targets, [&](TargetRef ref) {
        return missing.contains(ref) && touchesDeclaredGpu(finding, prediction.plan.at(ref));
      });
      if (unread != finding.targets.end() &&
          traitsOf(finding.rule).stops == RuleTraits::Stops::Nothing)
        problems.push_back({.kind = Proof::Problem::Kind::NotRead,
                            .message = concat("no output holds the code of ",
                                              prediction.plan.at(*unread).target.name, ", and ",
                                              finding.message, " [", rule, ']'),
                            .place = finding.place,
                            .advice = "clean the build and run it again"});
      continue;
    }
    // The step "gpus" has reported it for the built file.
    if (finding.rule == Rule::GpuNotCovered &&
        resultOf(proof, "gpus") == Proof::Step::Result::Failed)
      continue;
    if (isSettled(finding, proof))
      overruled.emplace(rule);
    else
      problems.push_back({.kind = Proof::Problem::Kind::FindingStands,
                          .message = concat(finding.message, " [", rule, ']'),
                          .place = finding.place,
                          .symptom = finding.symptom,
                          .advice = concat("mend it, or accept it with the comment cuarch: ignore[",
                                           rule, "] or a --baseline")});
  }
  std::vector<std::string> unseen;
  for (const TargetRef ref : missing)
    appendNew(unseen, prediction.plan.at(ref).target.name);
  if (!unseen.empty() && problems.empty())
    proof.notes.push_back(concat("the build files have ", listInWords(unseen),
                                 ", whose code is in no output and is not proved"));
  if (!overruled.empty() && proof.verified())
    proof.notes.push_back(concat("what was built does not bear out the errors of ",
                                 listInWords({overruled.begin(), overruled.end()})));
  if (built.empty() && problems.empty())
    return proof.skipStep("findings", "cuarch could not read the targets that were built");
  proof.addStep("findings", concat(counted(built.size(), "target"), " checked"), problems);
}

} // namespace cuarch
