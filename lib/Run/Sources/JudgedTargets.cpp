#include "Run/Sources/JudgedTargets.h"

#include "Arch/Loading.h"
#include "Build/Audience.h"
#include "Build/DeclaredMachines.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"

#include <span>

namespace cuarch {
namespace {

using Basis = JudgedTarget::Basis;

/// What the sources are judged for, where that is not the target's list as it stands.
std::pair<Basis, ArchRequest> substituteList(const PlannedTarget &planned) {
  const Toolkit &toolkit = planned.toolkit();
  ArchRequest request = planned.target.request;
  std::erase_if(request.requested, [&](const RequestedImage &each) {
    return !toolkit.supports(each.image.arch) || !toolkit.supports(each.image.virtualArch);
  });
  if (request.isKnown() && !request.requested.empty())
    return {Basis::RestOfList, request};

  bool isNative = request.status == ArchRequest::Status::BuildMachine && request.asksForNative;
  if (request.isKnown())
    request.status = ArchRequest::Status::Unknown;
  if (planned.gpus().empty()) {
    request.requested.clear();
    for (Arch arch : toolkit.archs)
      if (arch.isPlain())
        request.requested.push_back({Image::cubin(arch)});
    return {Basis::Sweep, request};
  }
  // The entries that are certain stay, such as a 90a beside the machine's own.
  ImageSet certain = request.images();
  for (const Gpu &gpu : planned.gpus()) {
    if (loadVerdict(certain, gpu.capability) == Verdict::Native)
      continue;
    if (auto image = loadedImage(smallestCover({gpu}, toolkit), gpu.capability))
      request.requested.push_back({*image});
  }
  return {isNative ? Basis::Native : Basis::DeclaredGpus, request};
}

/// A source is judged only in its targets of the lowest rank. A sweep adds nothing to a list, nor a
/// script's unknown list to the build's own.
int rankOf(const PlannedTarget &planned, Basis basis) {
  if (basis <= Basis::RestOfList)
    return 0;
  return !planned.configuration.via.empty() ? 2 : basis == Basis::Sweep ? 1 : 0;
}

JudgedTarget withList(const PlannedTarget &planned, Basis basis, ArchRequest request,
                      std::vector<Source> sources) {
  auto target = std::make_shared<Target>(planned.target);
  target->request = std::move(request);
  target->sources = std::move(sources);
  return {basis, {planned.ref, planned.build, planned.configuration, *target}, true, target};
}

/// The sources whose known list is not that of the largest part of their target, by build.
std::set<std::pair<size_t, std::string_view>> sourcesWithOwnLists(const BuildPlan &plan) {
  std::set<std::pair<size_t, std::string_view>> found;
  for (const PlannedTarget &planned : plan.targets())
    if (planned.target.request.isKnown() &&
        std::ranges::any_of(planned.siblings(), [&](const Target *other) {
          return other->sources.size() > planned.target.sources.size() &&
                 other->request.images() != planned.target.request.images();
        }))
      for (const Source &source : planned.target.sources)
        found.emplace(planned.ref.build, source.path);
  return found;
}

/// Whether the rows that the GPUs' own machines build come to the same as the guess for them all.
bool standsFor(const Target &guess, const std::vector<Target> &rows) {
  auto isSame = [](const Source &one, const Source &other) {
    return one.path == other.path && *one.options == *other.options;
  };
  ArchSet archs;
  for (const Target &row : rows) {
    if (!std::ranges::equal(guess.sources, row.sources, isSame))
      return false;
    archs.merge(virtualArchsOf(row.request.images()));
  }
  return archs == virtualArchsOf(guess.request.images());
}

void addBuilt(const Project &project, FileSystem &files, std::vector<JudgedTarget> &judged) {
  const BuildPlan &plan = project.plan;
  std::vector<std::tuple<PlannedTarget, Basis, ArchRequest>> listless;
  std::map<std::string_view, int> lowestRank;
  for (const PlannedTarget &planned : plan.targets()) {
    const ArchRequest &request = planned.target.request;
    int rank = 0;
    if (!request.isKnown() || request.requested.empty() || planned.isRefused()) {
      auto [basis, substitute] = substituteList(planned);
      rank = rankOf(planned, basis);
      listless.emplace_back(planned, basis, std::move(substitute));
    } else {
      judged.push_back({Basis::List, planned});
    }
    for (const Source &source : planned.target.sources) {
      int &lowest = lowestRank.try_emplace(source.path, rank).first->second;
      lowest = std::min(lowest, rank);
    }
  }
  if (listless.empty())
    return;
  DeclaredMachines machines(files);
  const auto ownLists = sourcesWithOwnLists(plan);
  for (auto &[planned, basis, request] : listless) {
    std::vector<Source> sources;
    for (const Source &source : planned.target.sources)
      if (lowestRank[source.path] == rankOf(planned, basis))
        sources.push_back(source);
    if (sources.empty())
      continue;
    JudgedTarget substitute = withList(planned, basis, std::move(request), std::move(sources));
    for (const Source &source : substitute.planned.target.sources)
      if (ownLists.contains({planned.ref.build, source.path}))
        substitute.haveOwnLists.insert(source.path);
    std::vector<Target> rows;
    std::vector<Unresolved> stops;
    if (basis == Basis::Native ||
        (basis == Basis::DeclaredGpus && project.selection.covers(planned)))
      rows = machines.rowsOf(substitute.planned, stops);
    // One list for all the GPUs takes fewer passes.
    if (standsFor(substitute.planned.target, rows))
      rows.clear();
    for (const Target &row : rows)
      judged.push_back(withList({planned.ref, planned.build, planned.configuration, row}, basis,
                                row.request, row.sources));
    if (rows.empty())
      judged.push_back(std::move(substitute));
    judged.back().stops = std::move(stops);
  }
}

/// A build by default of at least this many sources is taken to speak for the folder that it is in.
constexpr size_t largeBuildSources = 10;

/// A large build, as the sources that it leaves out see it.
struct Surrounding {
  std::string folder;
  size_t sourceCount = 0;
  /// The definitions and include folders that all of its sources have, and those that any may.
  CompileOptions common;
};

/// The innermost come first.
std::vector<Surrounding> surroundingsOf(const BuildPlan &plan) {
  std::vector<Surrounding> found;
  for (const Build &build : plan.builds) {
    std::set<std::string_view> paths;
    // A build may take in a folder that lies outside its own.
    std::set<std::string> folders{path::parent(build.root.path)};
    std::optional<CompileOptions> common;
    for (const Configuration &configuration : build.configurations)
      for (const Target &target : configuration.reading.targets)
        for (const Source &source : target.sources) {
          if (!configuration.via.empty())
            continue;
          paths.insert(source.path);
          if (const SourceFile *file = target.place.file;
              file && path::filename(file->path()) == "CMakeLists.txt")
            folders.insert(path::parent(file->path()));
          const CompileOptions &own = *source.options;
          if (!common)
            common = {.defines = own.defines,
                      .includeDirs = own.includeDirs,
                      .relaxedConstexpr = true,
                      .lacksIncludeDirs = true};
          std::erase_if(common->defines, [&](auto &each) { return !holds(own.defines, each); });
          std::erase_if(common->includeDirs,
                        [&](auto &each) { return !holds(own.includeDirs, each); });
          for (const std::string &name : own.unknownDefines)
            appendNew(common->unknownDefines, name);
          common->lacksIncludeDirs &= own.lacksIncludeDirs;
        }
    if (paths.size() >= largeBuildSources && !build.root.path.empty())
      for (const std::string &folder : folders)
        found.push_back({folder, paths.size(), *common});
  }
  std::ranges::stable_sort(found, std::greater(), [](const Surrounding &each) {
    return std::pair(each.folder.size(), each.sourceCount);
  });
  return found;
}

/// The sources of one folder are taken for one program, so that a test of the GPU in one of them,
/// or in a C++ file beside them, counts for the others.
Target folderTarget(const std::vector<const Selection::File *> &sources,
                    const Surrounding *surrounding, FileSystem &files) {
  const auto options = std::make_shared<const CompileOptions>(
      surrounding ? surrounding->common : CompileOptions{.relaxedConstexpr = true});
  std::string folder = path::parent(sources.front()->path);
  Target target{.request = {.status = ArchRequest::Status::Unknown}};
  for (const Selection::File *source : sources)
    target.sources.push_back({source->path, options});
  for (const FileSystem::Entry &entry : files.list(folder))
    if (isHostSource(entry.name))
      target.hostSources.push_back({path::resolve(folder, entry.name), options});
  return target;
}

/// The selected CUDA sources that no build compiles.
std::vector<const Selection::File *> unbuiltSourcesOf(const Project &project) {
  const Selection &selection = project.selection;
  std::set<std::string> built;
  for (const PlannedTarget &planned : project.plan.targets())
    for (const Source &source : planned.target.sources)
      built.insert(source.path);
  std::vector<const Selection::File *> unbuilt;
  for (const auto *list : {&selection.files, &selection.includers})
    for (const Selection::File &file : *list)
      if (isCudaSource(file.path) && !built.contains(file.path))
        unbuilt.push_back(&file);
  return unbuilt;
}

void addFolder(const Target &target, const std::shared_ptr<const Settings> &settings,
               std::vector<JudgedTarget> &judged) {
  auto build =
      std::make_shared<Build>(Build{{BuildKind::Nvcc, target.sources.front().path}, settings});
  for (const Toolkit &toolkit : settings->toolkits)
    build->configurations.push_back({{.toolkit = toolkit}, settings->toolkitOrigin});
  for (const Configuration &configuration : build->configurations) {
    PlannedTarget planned{{}, *build, configuration, target};
    auto [basis, request] = substituteList(planned);
    judged.push_back(withList(planned, basis, std::move(request), target.sources));
    judged.back().isBuilt = false;
    judged.back().ownBuild = build;
  }
}

void addUnbuilt(const Project &project, FileSystem &files, std::vector<JudgedTarget> &judged) {
  std::map<std::string, std::vector<const Selection::File *>> byFolder;
  for (const Selection::File *file : unbuiltSourcesOf(project))
    byFolder[path::parent(file->path)].push_back(file);
  const std::vector<Surrounding> surroundings =
      byFolder.empty() ? std::vector<Surrounding>() : surroundingsOf(project.plan);
  for (const auto &[folder, sources] : byFolder) {
    const auto around = std::ranges::find_if(surroundings, [&](const Surrounding &each) {
      return path::isWithin(each.folder, sources.front()->path);
    });
    const Surrounding *surrounding = around == surroundings.end() ? nullptr : &*around;
    const Target target = folderTarget(sources, surrounding, files);
    const size_t first = judged.size();
    for (const auto &profile : sources.front()->profiles)
      for (const Target &part : splitBySourceSettings(target, *profile))
        addFolder(part, profile, judged);
    for (JudgedTarget &added : std::span(judged).subspan(first))
      added.isLeftOut = surrounding != nullptr;
  }
}

} // namespace

std::vector<PlannedTarget> targetsBehindStops(const BuildPlan &plan) {
  std::vector<PlannedTarget> targets;
  for (const Build &build : plan.builds)
    for (const Configuration &stopped : build.configurations) {
      const Reading &reading = stopped.reading;
      if (!reading.stop || reading.stop->forLackOfGpu || !reading.targets.empty() ||
          stopped.toolkitOrigin != ToolkitOrigin::Declared || !stopped.via.empty())
        continue;
      const auto other = std::ranges::find_if(build.configurations, [&](const Configuration &each) {
        return each.via.empty() && !each.reading.targets.empty() &&
               each.toolkit().version != stopped.toolkit().version;
      });
      if (other != build.configurations.end())
        for (const Target &target : other->reading.targets)
          targets.push_back({{}, build, stopped, target});
    }
  return targets;
}

std::vector<JudgedTarget> judgedTargetsOf(const Project &project, FileSystem &files) {
  std::vector<JudgedTarget> judged;
  addBuilt(project, files, judged);
  addUnbuilt(project, files, judged);
  for (const PlannedTarget &planned : targetsBehindStops(project.plan)) {
    Target listless = planned.target;
    listless.request = {.status = ArchRequest::Status::Unknown};
    auto [basis, request] = substituteList({{}, planned.build, planned.configuration, listless});
    judged.push_back(withList(planned, basis, std::move(request), listless.sources));
    judged.back().isBuilt = false;
  }
  return judged;
}

} // namespace cuarch
