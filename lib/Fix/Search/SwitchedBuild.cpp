#include "Fix/Search/SwitchedBuild.h"

#include "Arch/Loading.h"
#include "Build/Planner.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace cuarch::fix {
namespace {

bool isGoal(const Switch &setting, const Invocation &invocation) {
  return invocation.kind == BuildKind::Make && setting.kind == Switch::Kind::Argument;
}

Reading readUnder(Invocation invocation, const std::vector<Switch> &settings, FileSystem &files) {
  // After another goal, its objects would be up to date.
  if (isGoal(settings.back(), invocation))
    invocation.arguments.clear();
  return readWith(std::move(invocation), settings, files);
}

std::string settingInWords(const Switch &setting, const Invocation &invocation) {
  if (isGoal(setting, invocation))
    return "the goal " + setting.name;
  return invocation.kind == BuildKind::Make ? concat(setting.name, '=', setting.value)
                                            : setting.spelling();
}

std::set<std::string> sourcesOf(const Reading &reading) {
  std::set<std::string> paths;
  for (const Target &target : reading.targets)
    for (const Source &source : target.sources)
      paths.insert(source.path);
  return paths;
}

/// The sources that some reading has had, each with its flags.
class SeenSources {
public:
  explicit SeenSources(const Reading &first) {
    for (const Target &target : first.targets)
      unseenPartOf(target);
  }

  Target unseenPartOf(const Target &target) {
    Target part = target;
    std::erase_if(part.sources, [&](const Source &source) {
      return !seen_
                  .emplace(source.path, *source.options, target.request.images(),
                           target.singleImage)
                  .second;
    });
    return part;
  }

private:
  std::set<std::tuple<std::string, CompileOptions, ImageSet, bool>> seen_;
};

bool isListRefused(const ArchRequest &request, const Toolkit &toolkit) {
  return !request.refusals.empty() ||
         !std::ranges::all_of(virtualArchsOf(request.images()),
                              [&](Arch arch) { return toolkit.supports(arch); });
}

bool isRelocatable(const Target &target) {
  return std::ranges::any_of(target.sources,
                             [](const Source &source) { return source.options->relocatable; });
}

/// Whether nvlink would find no code in the target's objects for some architecture.
bool starvesLink(const Target &target, const Target &linker) {
  const ArchRequest *link = &target == &linker && target.deviceLink ? &target.deviceLink->request
                            : mayDeviceLink(linker, target)         ? &linker.request
                                                                    : nullptr;
  return link && !std::ranges::all_of(archsOf(link->images(), Image::Kind::Cubin), [&](Arch arch) {
           return loadedImage(target.request.images(), arch.plain()).has_value();
         });
}

/// What the edit does to the list of the target at `index`, which no tool refused before it.
std::string harmToList(const Reading &before, const Reading &after, size_t index,
                       const Toolkit &toolkit) {
  const Target &was = before.targets[index], &now = after.targets[index];
  if (isListRefused(now.request, toolkit))
    return concat("the list of ", now.name, " would be refused");
  if (now.request.status > was.request.status)
    return concat("the list of ", now.name, " would not be known");
  const ImageSet old = was.request.images(), images = now.request.images();
  if (old != images)
    for (const Architecture &gpu : Catalog::builtin().architectures)
      if (loadVerdict(images, gpu.arch, {}) > loadVerdict(old, gpu.arch, {}))
        return concat(now.name, " would lose its image for ", gpu.arch.sm());
  for (size_t part = 0; part < after.targets.size(); ++part)
    if (starvesLink(after.targets[part], now) && !starvesLink(before.targets[part], was))
      return concat("the device link would find no code for it in ", after.targets[part].name);
  return {};
}

} // namespace

bool mayDeviceLink(const Target &linker, const Target &part) {
  return &part != &linker && part.linkGroup != 0 && part.linkGroup == linker.linkGroup &&
         (part.isPart || (!part.listUse && !linker.isPart)) && isRelocatable(part) &&
         isRelocatable(linker);
}

bool hasSameInputs(const Target &one, const Target &other) {
  auto isSame = [](const Source &a, const Source &b) {
    return a.path == b.path &&
           (a.options == b.options || (a.options && b.options && *a.options == *b.options));
  };
  return std::ranges::equal(one.sources, other.sources, isSame) &&
         std::ranges::equal(one.hostSources, other.hostSources, isSame);
}

SwitchedBuild::SwitchedBuild(const Configuration &plain, const std::vector<Switch> &switches,
                             FileSystem &files) {
  const Invocation &invocation = plain.invocation;
  const std::set<std::string> plainSources = sourcesOf(plain.reading);
  SeenSources seen(plain.reading);
  // False where the build stops, or leaves out a source that it had.
  auto tryWith = [&](const std::vector<Switch> &settings, const std::string &words) {
    Reading reading = readUnder(invocation, settings, files);
    if (reading.stop)
      return false;
    for (const Target &target : reading.targets)
      if (Target part = seen.unseenPartOf(target); !part.sources.empty())
        targets_.push_back({words, std::move(part)});
    runs_.push_back({words, settings, std::move(reading)});
    return std::ranges::includes(sourcesOf(runs_.back().reading), plainSources);
  };
  // One switch may lie behind another. Those that only turn something on are tried together, and
  // each of the others beside them all.
  std::vector<Switch> together, others;
  for (const Switch &each : switches) {
    const bool onlyAdds = tryWith({each}, settingInWords(each, invocation)) &&
                          !isGoal(each, invocation) &&
                          !isOneOf(toLower(each.value), {"0", "off", "no", "n", "false"}) &&
                          !holds(together, each.name, &Switch::name);
    (onlyAdds ? together : others).push_back(each);
  }
  if (together.size() > 1)
    tryWith(together, "every switch on");
  for (const Switch &each : together.empty() ? together : others) {
    std::vector<Switch> settings = together;
    settings.push_back(each);
    tryWith(settings, concat(settingInWords(each, invocation), " and the other switches on"));
  }
}

std::vector<SwitchedBuild::Effect> SwitchedBuild::effectsOf(const Configuration &edited,
                                                            FileSystem &patched) const {
  std::vector<Effect> effects;
  SeenSources seen(edited.reading);
  auto isRefused = [&](const Target &target) {
    return isListRefused(target.request, edited.toolkit());
  };
  for (const auto &[words, settings, before] : runs_) {
    const Reading after = readUnder(edited.invocation, settings, patched);
    const bool arePaired =
        std::ranges::equal(before.targets, after.targets, {}, &Target::name, &Target::name);
    // A build that a tool refuses today cannot be made worse.
    const bool wasBuilding = std::ranges::none_of(before.targets, isRefused);
    if (wasBuilding && (after.stop || after.unresolved.size() > before.unresolved.size()))
      return {{.setting = words, .harm = "the build would stop, or not be understood"}};
    if (wasBuilding && !arePaired)
      return {{.setting = words, .harm = "it changes which targets are built"}};
    for (size_t i = 0; arePaired && i < after.targets.size(); ++i) {
      const Target &was = before.targets[i], &now = after.targets[i];
      if (wasBuilding && !hasSameInputs(was, now))
        return {{.setting = words, .harm = "it changes other flags or sources of " + now.name}};
      std::string harm = isRefused(was) ? "" : harmToList(before, after, i, edited.toolkit());
      // Objects whose own list stays are harmed by the list of their link.
      if (!harm.empty() && was.request.images() == now.request.images() && now.deviceLink)
        return {{.setting = words, .harm = std::move(harm)}};
      if (Target part = seen.unseenPartOf(now); !harm.empty() || !part.sources.empty())
        effects.push_back({words, &was.request, std::move(part), std::move(harm)});
    }
  }
  return effects;
}

} // namespace cuarch::fix
