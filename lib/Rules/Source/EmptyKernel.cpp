#include "Model/Libraries.h"
#include "Rules/Source/Common.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// One kernel or kernel template, with the GPUs on which it does nothing.
struct IdleKernel {
  const KernelFacts *kernel = nullptr;
  std::vector<Placement> placements;
  /// For each idle instantiation and GPU, `typeLackedBy`.
  std::set<std::string> lackedTypes;
};

/// A floating-point type among the kernel's template arguments that the GPU is too old for: "BF16".
/// Empty where there is none.
std::string typeLackedBy(const Gpu &gpu, const KernelFacts &kernel) {
  const Libraries &libraries = Libraries::builtin();
  const size_t arguments = std::min(kernel.identity.find('<'), kernel.identity.size());
  for (const std::string &word : splitWords(kernel.identity.substr(arguments), "<>,:* \n"))
    if (const auto named = libraries.typeNames.find(word); named != libraries.typeNames.end())
      if (const TypeInfo &type = libraries.info(named->second);
          libraries.matches("python-gated-types", type.label) && gpu.capability < type.tensorCores)
        return type.label;
  return "";
}

Finding describe(const SourceCheck &check, const IdleKernel &group) {
  const KernelFacts &kernel = *group.kernel;
  const Placement &first = group.placements.front();
  bool traps = kernel.work == KernelFacts::Work::OnlyTraps;
  ArchSet archs;
  for (const Placement &placement : group.placements)
    archs.insert(placement.image.virtualArch);

  Finding finding =
      sourceFinding(check.planned, Rule::EmptyKernel, kernel.place,
                    concat("kernel ", kernel.name, traps ? " only traps" : " is empty", " in the ",
                           archsInWords(archs), " code, which is what runs on ",
                           placementsInWords(check.planned, group.placements)));
  finding.archs = archs;
  if (!group.lackedTypes.contains(""))
    finding.lackedTypes.assign(group.lackedTypes.begin(), group.lackedTypes.end());
  for (const Placement &placement : group.placements)
    finding.gpus.insert(placement.gpu.capability);
  finding.symptom = traps ? "a device-side assert or an unspecified launch failure"
                          : "no error, and outputs that are never written";
  relate(finding, kernel.guard, "this test leaves its work out");
  for (const HostStep &step : check.facts.paths.steps())
    if (step.to == kernel.identity && step.kind != HostStep::Kind::OptIn &&
        (check.facts.paths.gpusReaching(step) & maskOf(first.gpu.capability))) {
      relate(finding, step.place, "it is launched from here, and no test turns that GPU away");
      break;
    }
  relateRequest(finding, check.planned, first.image.virtualArch);

  bool isNewer = first.gpu.capability.number > first.image.virtualArch.number;
  finding.advice.push_back(
      {"what to do",
       concat(isNewer ? concat("build for ", first.gpu.capability.sm(), " too, or ") : "",
              "give the kernel a fallback, or test the GPU before the launch")});
  return finding;
}

} // namespace

void checkEmptyKernels(const SourceCheck &check) {
  std::map<Place, IdleKernel> groups;
  for (const Placement &placement : coveredPlacements(check.planned))
    for (const SourceFacts *source : check.facts.sources)
      if (const DeviceFacts *device = deviceFactsOf(*source, placement.image.virtualArch))
        for (const KernelFacts &kernel : device->kernels) {
          if (kernel.work == KernelFacts::Work::Some ||
              !(check.facts.paths.gpusReaching(kernel.identity) & maskOf(placement.gpu.capability)))
            continue;
          IdleKernel &group =
              groups.try_emplace(kernel.place, IdleKernel{&kernel, {}}).first->second;
          group.lackedTypes.insert(typeLackedBy(placement.gpu, kernel));
          if (!holds(group.placements, placement.gpu, &Placement::gpu))
            group.placements.push_back(placement);
        }
  for (const auto &[place, group] : groups)
    check.findings.push_back(describe(check, group));
}

} // namespace cuarch
