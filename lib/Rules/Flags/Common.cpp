#include "Rules/Flags/Common.h"

#include "Arch/Loading.h"
#include "Arch/Spellings.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <array>

namespace cuarch {
namespace {

void relateParentScript(Finding &finding, const Configuration &configuration) {
  if (configuration.via.empty())
    return;
  std::vector<std::string> details;
  if (!configuration.label.empty())
    details.push_back(configuration.label);
  if (configuration.toolkitPin && !contains(configuration.label, configuration.toolkit().name()))
    details.push_back("CUDA " + configuration.toolkit().name());
  relate(finding, configuration.invocation.place.place(),
         details.empty() ? "the build starts here"
                         : concat("the build starts here (", join(details, ", "), ')'));
}

} // namespace

Level levelOfRule(Rule rule) {
  Level usual = ruleInfo(rule).defaultLevel;
  return usual == Level::Off ? Level::Warning : usual;
}

Finding findingOn(const PlannedTarget &planned, Rule rule, Place place, std::string message) {
  Finding finding{rule, levelOfRule(rule), std::move(message), std::move(place)};
  finding.targets = {planned.ref};
  const Target &target = planned.target;
  relate(finding, target.listUse.place(), "the list is used here");
  if (planned.configuration.invocation.kind != BuildKind::StandaloneList)
    relate(finding, target.place.place(), target.name + " is defined here");
  relate(finding, target.definition.place(), "by this command");
  relateParentScript(finding, planned.configuration);
  return finding;
}

Finding findingOn(const BuildPlan &plan, TargetRef ref, Rule rule, Place place,
                  std::string message) {
  const Configuration &configuration = plan.builds[ref.build].configurations[ref.configuration];
  if (!place)
    place = {configuration.invocation.path, 1, 1, 1, 1};
  Finding finding{rule, levelOfRule(rule), std::move(message), std::move(place)};
  for (; ref.target < configuration.reading.targets.size(); ++ref.target)
    finding.targets.push_back(ref);
  return finding;
}

void relate(Finding &finding, const Place &place, std::string message) {
  auto onSameLine = [&](const Place &other) {
    return other.path == place.path && other.line == place.line;
  };
  if (place && !onSameLine(finding.place) &&
      std::ranges::none_of(finding.related, onSameLine, &Related::place))
    finding.related.push_back({place, std::move(message)});
}

void forEachConfiguration(const BuildPlan &plan,
                          const std::function<void(TargetRef, const Configuration &)> &visit) {
  for (size_t b = 0; b < plan.builds.size(); ++b)
    for (size_t c = 0; c < plan.builds[b].configurations.size(); ++c)
      visit({b, c, 0}, plan.builds[b].configurations[c]);
}

bool hasSoundList(const PlannedTarget &planned) {
  const ArchRequest &request = planned.target.request;
  // With LTO, the device link makes the images.
  return request.isKnown() && !request.requested.empty() &&
         archsOf(request.images(), Image::Kind::Lto).empty() &&
         !holds(request.refusals, Refusal::Kind::Invalid, &Refusal::kind);
}

Place listPlace(const PlannedTarget &planned) {
  return planned.placeOf(planned.target.request.requested.front().image);
}

std::optional<Arch> newestPlain(const ImageSet &images, Image::Kind kind) {
  std::optional<Arch> newest;
  for (Arch arch : archsOf(images, kind))
    if (arch.isPlain())
      newest = arch;
  return newest;
}

ArchSet capabilitiesServed(const ImageSet &images) {
  ArchSet served;
  for (const Architecture &each : Catalog::builtin().architectures)
    if (loadedImage(images, each.arch))
      served.insert(each.arch);
  return served;
}

bool isEverPicked(Image image, const ImageSet &images) {
  constexpr Arch futureGpu{9990};
  auto picks = [&](Arch capability) {
    std::optional<Image> picked = loadedImage(images, capability);
    return picked && picked->kind == image.kind && picked->arch == image.arch;
  };
  return picks(futureGpu) || picks(image.arch.plain()) ||
         std::ranges::any_of(Catalog::builtin().architectures, picks, &Architecture::arch);
}

bool isForJetsonAlone(const ImageSet &images) {
  return !images.empty() && std::ranges::all_of(images, isIntegrated, &Image::arch);
}

bool mentionsRelease(const Configuration &configuration) {
  const std::string names =
      toLower(concat(path::filename(configuration.via), ' ', configuration.label));
  return std::ranges::any_of(std::array{"release", "publish", "wheel", "pypi", "deploy"},
                             [&](const char *word) { return contains(names, word); });
}

bool isTestJob(const PlannedTarget &planned) {
  const Configuration &configuration = planned.configuration;
  const std::string names = replaceAll(
      toLower(concat(path::filename(configuration.via), ' ', configuration.label)), "latest", "");
  auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return contains(names, word); });
  };
  if (planned.build.root.kind == BuildKind::Shell)
    return configuration.invocation.kind == BuildKind::Nvcc && planned.target.request.isDefault() &&
           mentions({"test", "smoke"});
  if (planned.build.root.kind != BuildKind::Workflow)
    return false;
  auto hasOneArch = [](const Target *target) {
    return virtualArchsOf(target->request.images()).size() == 1;
  };
  bool isQuickCheck =
      mentions({", a check"}) &&
      (hasOneArch(&planned.target) || std::ranges::any_of(planned.siblings(), hasOneArch));
  return mentions({"on pull_request"}) ||
         ((isQuickCheck || mentions({"test", "lint", "tidy"})) && !mentionsRelease(configuration));
}

std::string sourcesInWords(const Target &target) {
  std::vector<std::string> names;
  for (const Source &source : target.sources)
    appendNew(names, std::string(path::filename(source.path)));
  return listInWords(names, "and", 3);
}

std::string gpusInWords(const std::vector<Gpu> &gpus) {
  std::vector<std::string> labels;
  for (const Gpu &gpu : gpus)
    appendNew(labels, gpu.label());
  return listInWords(labels);
}

std::string spellLike(const ArchRequest &request, const ImageSet &images) {
  Spelling spelling =
      request.requested.empty() ? Spelling::Nvcc : request.requested.back().spelling;
  if (spelling == Spelling::CMake)
    return join(writeCMakeList(images), ";");
  if (spelling == Spelling::Torch || spelling == Spelling::FindCuda)
    return join(writeTorchList(images), ";");
  return join(writeNvccFlags(images), " ");
}

} // namespace cuarch
