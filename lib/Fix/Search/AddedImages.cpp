#include "Fix/Search/AddedImages.h"

#include "Arch/Loading.h"
#include "Build/Machine/CondaPins.h"
#include "Build/Machine/Machine.h"
#include "Fix/Search/Switches.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::fix {
namespace {

constexpr const char *switchesNotTried =
    "the build's switches were not tried; --fix tries more of them";

SourceVerdict verdictFor(const SourceQuery &query, const PlannedTarget &target, Image image) {
  if (!query)
    return notAnalysed();
  bool isCubin = image.kind == Image::Kind::Cubin;
  return query(target, image.virtualArch,
               isCubin ? std::optional(image.arch.plain()) : std::nullopt);
}

std::string whyNotClear(const SourceVerdict &verdict, Arch arch) {
  if (const std::optional<Ground> &fault = verdict.fault())
    return concat(path::filename(fault->place.path), " does not work as ", arch.compute(), ": ",
                  fault->reason);
  const Ground &gap = verdict.gaps().front();
  return concat("the sources were not shown to work as ", arch.compute(), ": ", gap.cause, "; ",
                gap.remedy);
}

/// Whether only the GPUs of Arm modules, such as a Jetson's, have it.
bool isEmbedded(Arch arch) {
  const Architecture *known = Catalog::builtin().architecture(arch.plain());
  return known && known->hasArmHost;
}

/// Whether an edit of one list would reach the other.
bool shareEntries(const ArchRequest &one, const ArchRequest &other) {
  if (one.isDefault() || !one.isKnown())
    return one.isDefault() == other.isDefault() && one.status == other.status;
  return std::ranges::any_of(one.requested, [&](const RequestedImage &each) {
    return each.place() && holds(other.requested, each.place(), &RequestedImage::place);
  });
}

/// Whether a list that is written in `listFile` can be that of what `script` builds. A variable of
/// CMake's stays in its folder, but any folder may add to a target.
bool mayReachScript(const SourceFile &listFile, const Target &target, const SourceFile &script) {
  return path::filename(listFile.path()) != "CMakeLists.txt" ||
         path::filename(script.path()) != "CMakeLists.txt" ||
         path::isWithin(path::parent(listFile.path()), script.path()) ||
         scripts::mentionsAny(listFile.text(), {"PARENT_SCOPE", "CACHE"}) ||
         contains(script.text(), concat('(', target.name, ' '));
}

/// A library with another list must have the architecture first, as its own fix may be left out.
std::string caveatOfLinkedParts(const PlannedTarget &linker, Arch arch) {
  for (const Target &part : linker.configuration.reading.targets)
    if (mayDeviceLink(linker.target, part) && !shareEntries(linker.target.request, part.request) &&
        !loadedImage(part.request.images(), arch.plain()))
      return concat("the device link needs ", arch.sm(), " in ", part.name, " first");
  return {};
}

} // namespace

size_t costOf(const Configuration &configuration, FileSystem &files) {
  size_t cost = 1 + configuration.reading.targets.size();
  for (const std::string &path : configuration.reading.filesRead)
    if (const SourceFile *file = files.read(path))
      cost += file->text().size() / 1024;
  return cost;
}

void AddedImageCheck::startTrial(FileSystem &patched) {
  patched_ = &patched;
  effects_.clear();
}

AddedImageCheck::Objection AddedImageCheck::judge(const PlannedTarget &before,
                                                  const PlannedTarget &after, Image image) {
  // Nothing new is compiled, but PTX hands the code to further GPUs. There an empty kernel gives
  // wrong results where a missing image gave an error.
  if (virtualArchsOf(before.target.request.images()).contains(image.virtualArch))
    return {image.kind == Image::Kind::Ptx &&
                verdictFor(services_.sourceSupport, after, image).isFailing(),
            fileNaming(before.configuration, {"-ptx", "-cubin", "-optix-ir", "_COMPILATION"})
                ? caveatOfSwitches(before, after, image)
                : ""};
  // One open source makes an edit unsafe, so the other targets of that list are not read for it.
  const auto entry =
      std::ranges::find(after.target.request.requested, image, &RequestedImage::image);
  const Span place = entry->place();
  std::string unshared;
  std::string &caveat =
      place ? caveats_[{place.place(), std::string(linesOf(place).text()), image}] : unshared;
  const SourceVerdict verdict = verdictFor(
      caveat.empty() ? services_.addedArchSupport : services_.sourceSupport, after, image);
  if (verdict.isFailing())
    return {true, whyNotClear(verdict, image.virtualArch)};
  if (caveat.empty())
    caveat =
        verdict.isClear() ? caveatOfClearSources(before) : whyNotClear(verdict, image.virtualArch);
  if (const ArchSet listed = virtualArchsOf(before.target.request.images());
      caveat.empty() && !listed.empty() && std::ranges::all_of(listed, isEmbedded) &&
      !isEmbedded(image.virtualArch))
    caveat = "the list is for Arm modules alone, whose libraries other machines may lack";
  if (caveat.empty())
    caveat = caveatOfLinkedParts(before, image.arch);
  if (caveat.empty())
    caveat = caveatOfSwitches(before, after, image);
  if (caveat.empty())
    caveat = caveatOfUnreachedSources(before, after, image);
  // The last depends on the whole patch, so it is not kept for the line.
  return {.caveat = caveat.empty() ? caveatOfEditUnderSwitches(before, after, image) : caveat};
}

const SourceFile *AddedImageCheck::fileNaming(const Configuration &configuration,
                                              std::initializer_list<std::string_view> words) {
  for (const std::string &path : configuration.reading.filesRead)
    if (const SourceFile *file = files_.read(path);
        file && scripts::mentionsAny(file->text(), words))
      return file;
  return nullptr;
}

std::string AddedImageCheck::caveatOfClearSources(const PlannedTarget &planned) {
  const SourceFile *strict =
      fileNaming(planned.configuration, {"all-warnings", "COMPILE_WARNING_AS_ERROR"});
  std::set<std::string_view> paths;
  for (const Source &source : planned.target.sources)
    for (std::string_view each : services_.filesOf(source, planned.settings()))
      paths.insert(each);
  for (std::string_view each : paths) {
    const SourceFile *file = files_.read(std::string(each));
    const std::string_view name = path::filename(each);
    if (file && contains(file->text(), "__CUDA_ARCH_LIST__"))
      return concat(name, " uses __CUDA_ARCH_LIST__, whose value this changes");
    if (file && strict && contains(file->text(), "__CUDA_ARCH"))
      return concat(path::filename(strict->path()), " can make warnings errors, and ", name,
                    " may give other warnings there");
  }
  if (const SourceFile *keeper = fileNaming(planned.configuration, {"-keep", "-save-temps"});
      keeper && virtualArchsOf(planned.target.request.images()).size() == 1 &&
      scripts::mentionsAny(keeper->text(), {".ptx", ".cubin"}))
    return concat(path::filename(keeper->path()),
                  " keeps nvcc's intermediate files, which a second architecture renames");
  if (std::string archive = prebuiltArchiveOf(planned); !archive.empty())
    return concat("its device code may be linked with ", archive, ", which is already built");
  return {};
}

std::string AddedImageCheck::prebuiltArchiveOf(const PlannedTarget &planned) {
  if (std::ranges::none_of(planned.target.sources,
                           [](const Source &source) { return source.options->relocatable; }))
    return {};
  for (const std::string &path : planned.configuration.reading.filesRead)
    if (const SourceFile *file = files_.read(path))
      for (const std::string &word : splitWords(file->text(), " \t\n\"'(),;=}"))
        if (word.ends_with(".a") &&
            files_.isFile(path::normalise(concat(path::parent(path), '/', word))))
          return std::string(path::filename(word));
  return {};
}

bool AddedImageCheck::isInRecipe(const Configuration &configuration) const {
  if (configuration.via.empty() || configuration.toolkitOrigin == ToolkitOrigin::Pinned)
    return false;
  return scripts::isCondaRecipe(path::parent(configuration.via), files_);
}

std::string AddedImageCheck::caveatOfSources(Target target, const PlannedTarget &after,
                                             Image image) const {
  target.request = after.target.request;
  const SourceVerdict verdict = verdictFor(
      services_.addedArchSupport, {after.ref, after.build, after.configuration, target}, image);
  return verdict.isClear() ? "" : whyNotClear(verdict, image.virtualArch);
}

std::string AddedImageCheck::caveatOfSwitches(const PlannedTarget &before,
                                              const PlannedTarget &after, Image image) {
  const SwitchedBuild *switched = switchedBuildOf(before.configuration);
  if (!switched)
    return switchesNotTried;
  for (const auto &[setting, original] : switched->targets()) {
    if (!shareEntries(before.target.request, original.request))
      continue;
    if (original.singleImage && !before.target.singleImage)
      return concat("with ", setting, ", ", original.name, " can hold only one image");
    if (virtualArchsOf(original.request.images()).contains(image.virtualArch))
      continue;
    if (std::string caveat = caveatOfSources(original, after, image); !caveat.empty())
      return concat("with ", setting, ", ", caveat);
  }
  return {};
}

std::string AddedImageCheck::caveatOfEditUnderSwitches(const PlannedTarget &before,
                                                       const PlannedTarget &after, Image image) {
  auto effects = effects_.find(&after.configuration);
  if (effects == effects_.end()) {
    const SwitchedBuild &switched = *switchedBuildOf(before.configuration);
    if (!spend(switched.readingCount(), before.configuration))
      return switchesNotTried;
    effects =
        effects_.emplace(&after.configuration, switched.effectsOf(after.configuration, *patched_))
            .first;
  }
  for (const auto &[setting, was, now, harm] : effects->second) {
    const bool sharedList = !was || shareEntries(before.target.request, *was);
    if (!sharedList && !shareEntries(after.target.request, now.request))
      continue;
    // A flag that is added beside one list may also stand beside another that a switch picks.
    const bool isUnjudged =
        harm.empty() && !sharedList && !virtualArchsOf(was->images()).contains(image.virtualArch);
    if (std::string caveat = isUnjudged ? caveatOfSources(now, after, image) : harm;
        !caveat.empty())
      return concat("with ", setting, ", ", caveat);
  }
  return {};
}

std::string AddedImageCheck::caveatOfUnreachedSources(const PlannedTarget &before,
                                                      const PlannedTarget &after, Image image) {
  // Their flags are not known. One target of the list lends its own, so that they are read once.
  const std::vector<Target> &targets = before.configuration.reading.targets;
  const auto model = std::ranges::find_if(targets, [&](const Target &each) {
    return !each.sources.empty() && shareEntries(before.target.request, each.request);
  });
  const Target &lender = model == targets.end() ? before.target : *model;
  if (lender.sources.empty())
    return {};
  const Span list = after.target.request.placeOf(image);
  Target unreached{.name = lender.name, .place = lender.place};
  for (const auto &[path, script] : unreachedSourcesOf(before))
    if ((!list || mayReachScript(*list.file, before.target, *script)) &&
        !holds(unreached.sources, path, &Source::path))
      unreached.sources.push_back({path, lender.sources[0].options});
  if (unreached.sources.empty())
    return {};
  std::string caveat = caveatOfSources(unreached, after, image);
  if (caveat.empty())
    caveat = caveatOfClearSources({before.ref, before.build, before.configuration, unreached});
  return caveat.empty() ? caveat : "the build can also compile other sources, and " + caveat;
}

const std::vector<NamedSource> &AddedImageCheck::unreachedSourcesOf(const PlannedTarget &planned) {
  const Configuration &plain = planned.configuration;
  auto [entry, isNew] = unreached_.try_emplace(&plain);
  std::vector<NamedSource> &named = entry->second;
  if (!isNew)
    return named;
  std::map<std::string_view, const Source *> reached;
  auto reach = [&](const Target &target) {
    for (const Source &source : target.sources)
      reached.emplace(source.path, &source);
  };
  for (const Configuration &configuration : planned.build.configurations)
    std::ranges::for_each(configuration.reading.targets, reach);
  std::ranges::for_each(switchedBuildOf(plain)->targets(), reach,
                        &SwitchedBuild::SwitchedTarget::target);
  named = cudaSourcesNamedBy(plain, files_);
  std::erase_if(named, [&](const NamedSource &each) { return reached.contains(each.path); });
  for (auto source = reached.begin(); source != reached.end() && !named.empty(); ++source) {
    const auto included = services_.filesOf(*source->second, planned.settings());
    std::erase_if(named, [&](const NamedSource &each) { return holds(included, each.path); });
  }
  return named;
}

bool AddedImageCheck::spend(size_t readings, const Configuration &configuration) {
  const size_t cost = readings * costOf(configuration, files_);
  if (cost > budget_)
    return false;
  budget_ -= cost;
  return true;
}

const SwitchedBuild *AddedImageCheck::switchedBuildOf(const Configuration &plain) {
  auto [entry, isNew] = switched_.try_emplace(&plain);
  std::optional<SwitchedBuild> &switched = entry->second;
  if (isNew)
    if (const std::vector<Switch> switches = switchesOf(plain, files_);
        spend(2 * switches.size(), plain))
      switched.emplace(plain, switches, files_);
  return switched ? &*switched : nullptr;
}

} // namespace cuarch::fix
