#include "Arch/Loading.h"
#include "Rules/Flags/Common.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <utility>

namespace cuarch {
namespace {

using TargetIdentity = std::tuple<std::string, Place, std::string>;

TargetIdentity identityOf(const PlannedTarget &planned) {
  return {planned.settings().profile, planned.target.place.place(), planned.target.name};
}

/// For each target that the project's own scripts or jobs build, whether they all name its list.
std::map<TargetIdentity, bool> namedByScripts(const BuildPlan &plan) {
  std::map<TargetIdentity, bool> named;
  for (const PlannedTarget &planned : plan.targets())
    if (const ArchRequest &request = planned.target.request;
        !planned.configuration.via.empty() && request.isKnown())
      named.try_emplace(identityOf(planned), true).first->second &= !request.isDefault();
  return named;
}

Finding reportDefault(const PlannedTarget &planned, bool scriptsNameList) {
  const Target &target = planned.target;
  Arch arch = planned.toolkit().defaultArch;
  bool isPartial = std::ranges::any_of(
      planned.siblings(), [](const Target *other) { return !other->request.isDefault(); });
  Finding finding = findingOn(planned, Rule::DefaultArch, target.place.place(),
                              concat("nothing names an architecture for ",
                                     isPartial ? sourcesInWords(target) + " in " : "", target.name,
                                     ", so it gets nvcc's default, ", arch.sm()));
  finding.archs = {arch};
  finding.advice.push_back(
      {"why it matters", "newer GPUs compile it at first use, without their own features, and the "
                         "default changes with the toolkit"});
  if (!planned.gpus().empty())
    finding.imagesToAdd = smallestCover(planned.gpus(), planned.toolkit());
  if (planned.build.presetsNameArchs && planned.configuration.via.empty()) {
    finding.level = Level::Note;
    finding.advice.push_back({"when", "it is configured without a preset"});
  } else if (scriptsNameList) {
    finding.level = Level::Note;
    finding.advice.push_back(
        {"when", "it is built without the list that the project's own scripts and jobs pass"});
  }
  // This is the reading without a GPU. If the one with a GPU has no list either, it gives the
  // warning.
  if (planned.configuration.via.empty() && !planned.configuration.invocation.gpuVisible) {
    finding.level = Level::Note;
    finding.advice.push_back({"when", "the build machine has no GPU"});
  }
  // The oldest PTX is the one that loads everywhere, and a CI job's own default ships to nobody.
  bool isBarePtx =
      target.singleImage && archsOf(target.request.images(), Image::Kind::Cubin).empty();
  // Among sources with lists of their own, one with none is mostly one with no kernel.
  if (isBarePtx || isPartial || planned.build.root.kind == BuildKind::Workflow ||
      isTestJob(planned))
    finding.level = Level::Note;
  return finding;
}

/// An error at the command that starts the build, where it is sure to find no GPU.
void escalateWithoutGpu(Finding &finding, const Configuration &configuration,
                        const std::string &subject) {
  if (configuration.noGpuBecause.empty() || !configuration.invocation.place)
    return;
  Place asked = std::exchange(finding.place, configuration.invocation.place.place());
  std::erase_if(finding.related, [&](const Related &each) { return each.place == finding.place; });
  relate(finding, asked, "the GPU is asked for here");
  finding.message = concat(subject, " is built for the machine's own GPU, and none is visible in ",
                           configuration.noGpuBecause);
  if (configuration.isFullyEvaluated)
    finding.level = Level::Error;
  else
    finding.assumption =
        "no earlier step, of those that were not understood, names the architectures";
}

Finding reportBuildMachine(const PlannedTarget &planned) {
  const Target &target = planned.target;
  const Doubt &doubt = *target.request.doubt;
  Finding finding = findingOn(
      planned, Rule::BuildMachineArch, doubt.place ? doubt.place.place() : planned.placeOf(Arch{}),
      concat("the build machine's GPU decides what ", target.name, " is built for"));
  escalateWithoutGpu(finding, planned.configuration, target.name);
  if (finding.level == Level::Error && contains(doubt.reason, "TORCH_CUDA_ARCH_LIST") &&
      planned.configuration.invocation.kind == BuildKind::Python)
    finding.symptom = "IndexError: list index out of range";
  finding.advice.push_back({"why", doubt.reason});
  if (finding.level == Level::Error)
    finding.advice.push_back(
        {"what to do", "name the architectures before this step; `cuarch flags` prints a list"});
  else if (!doubt.remedy.empty())
    finding.advice.push_back({"to check it", doubt.remedy});
  if (finding.level == Level::Error && !planned.gpus().empty())
    finding.imagesToAdd = smallestCover(planned.gpus(), planned.toolkit());
  return finding;
}

} // namespace

void checkUnnamedArchs(const BuildPlan &plan, Findings &findings) {
  std::map<TargetIdentity, bool> named = namedByScripts(plan);
  for (const PlannedTarget &planned : plan.targets()) {
    const ArchRequest &request = planned.target.request;
    // A list that was written and lost is the one cause, and has its own finding.
    bool isExplained = holds(planned.configuration.reading.ignored, false, &IgnoredSetting::weak);
    if (request.isDefault() && !isExplained)
      findings.push_back(reportDefault(planned, named[identityOf(planned)]));
    else if (request.status == ArchRequest::Status::BuildMachine)
      findings.push_back(reportBuildMachine(planned));
  }
  forEachConfiguration(plan, [&](TargetRef ref, const Configuration &configuration) {
    const std::optional<Stop> &stop = configuration.reading.stop;
    if (!stop || !stop->forLackOfGpu || configuration.noGpuBecause.empty())
      return;
    Finding finding = findingOn(plan, ref, Rule::BuildMachineArch, stop->place.place(),
                                "the build stops where it finds no GPU");
    finding.symptom = trim(stop->message);
    escalateWithoutGpu(finding, configuration, "the project");
    findings.push_back(std::move(finding));
  });
}

} // namespace cuarch
