// Which compilations a source needs, and where their facts are found.

#include "Run/Sources/SourceLibrary.h"

#include "Arch/Loading.h"
#include "Support/Collections.h"

#include <llvm/Support/SaveAndRestore.h>

namespace cuarch {
namespace {

ArchSet listedArchs(const PlannedTarget &planned) {
  return virtualArchsOf(planned.target.request.images());
}

/// The listed architectures, and those that a fix might add: plain PTX, and the declared GPUs'.
ArchSet wantedArchs(const PlannedTarget &planned) {
  ArchSet wanted = listedArchs(planned);
  // A list that is not known has no entry for a fix to stand beside.
  if (!planned.target.request.isKnown())
    return wanted;
  ImageSet images = planned.target.request.images();
  ArchSet ptx = archsOf(images, Image::Kind::Ptx);
  if (std::ranges::none_of(ptx, &Arch::isPlain))
    for (Arch arch : listedArchs(planned))
      wanted.insert(arch.plain());
  for (const Gpu &gpu : planned.gpus())
    if (loadVerdict(images, gpu.capability) != Verdict::Native)
      wanted.merge(virtualArchsOf(smallestCover({gpu}, planned.toolkit())));
  std::erase_if(wanted, [&](Arch arch) { return !planned.toolkit().supports(arch); });
  return wanted;
}

/// Completes the options of a source that no build compiles, or whose build's are partly unknown.
void inferOptions(SourceLibrary::Unit &unit, const std::string &path, const JudgedTarget &judged,
                  HeaderSearch &search) {
  CompileOptions &options = unit.compilation.options;
  if (judged.isBuilt && !options.lacksIncludeDirs)
    return;
  HeaderSearch::Inferred inferred = search.infer(path, options, judged.planned.settings());
  appendAll(options.includeDirs, inferred.folders);
  unit.inferredFolders = std::move(inferred.folders);
  if (!judged.isBuilt)
    options.standard = inferred.usesCpp20 ? 20 : 17;
}

} // namespace

Ground whyUnreadable(const std::string &path, FileSystem &files) {
  std::string reason = "this source could not be read: " + files.whyUnreadable(path);
  return files.exists(path)
             ? Ground{{path}, reason, "the file could not be read", "make it readable"}
             : Ground{{path}, reason, "the file is not there", "generate or fetch it first"};
}

Ground stoppedBefore(const std::string &path) {
  return {{path},
          "the run was stopped before this source was judged",
          "the run was stopped",
          "run it again, which goes on from here"};
}

bool readsSources(const Settings &settings) { return settings.needs(RuleTraits::Input::Sources); }

std::vector<const Target *> SourceLibrary::callingParts(const PlannedTarget &planned) {
  std::vector<const Target *> parts = {&planned.target};
  if (planned.leavesGpuToSiblings())
    appendAll(parts, planned.siblings());
  return parts;
}

CompileOptions SourceLibrary::givenOptions(const Source &source, const Settings &settings) {
  CompileOptions options = *source.options;
  for (const std::string &folder : settings.includeDirs)
    appendNew(options.includeDirs, folder);
  return options;
}

SourceLibrary::SourceLibrary(const std::vector<JudgedTarget> &targets, const Selection &selection,
                             const Request &request, FileSystem &files, const Shard &shard,
                             const Watcher &watch) {
  Making making{targets,
                selection,
                request,
                files,
                HeaderSearch(request.directory, files),
                Cache(request.useCache ? Cache::defaultFolder() : "", files)};
  const llvm::SaveAndRestore restore(making_, &making);
  for (const JudgedTarget &judged : targets)
    if (readsSources(judged.planned.settings()))
      addTarget(judged, shard);
  for (auto &[path, entry] : entries_)
    entry.job.wantsLaunches |= request.wantsLaunches && !entry.job.declaredGpus.empty();
  analyse(watch);
  if (hasEnough_)
    return;
  sweepSpecificArchs();
  if (request.confirm && !wasStopped_)
    confirm(request, files);
  findCallers();
}

void SourceLibrary::preview(bool withCallers, const std::function<bool()> &use) {
  if (hasEnough_)
    return;
  const llvm::SaveAndRestore digest(digest_);
  if (withCallers)
    findCallers();
  hasEnough_ = use();
  if (hasEnough_)
    return;
  knowsCallers_ = false;
  callers_.clear();
  paths_.clear();
}

void SourceLibrary::addTarget(const JudgedTarget &judged, const Shard &shard) {
  auto &[targets, selection, request, files, search, store] = *making_;
  const PlannedTarget &planned = judged.planned;
  ArchSet listed = listedArchs(planned);
  ArchSet wanted = wantedArchs(planned);
  bool isSweep = judged.basis == JudgedTarget::Basis::Sweep;
  bool isPartial = planned.leavesGpuToSiblings();
  for (const Source &source : planned.target.sources) {
    bool isSelected = selection.covers(source.path);
    if (!isSelected && (selection.headers.empty() || !files.read(source.path)))
      continue;
    bool isHeld = shard.holds(source.path);
    if (!isHeld && !(judged.isBuilt && shard.borrows(planned.ref)))
      continue;
    auto [slot, isNew] = entries_.try_emplace(source.path);
    Entry &entry = slot->second;
    if (isNew) {
      entry.isSelected = isSelected;
      entry.job = {.path = source.path,
                   .wantsKernels = request.wantsKernels,
                   .onlyIfIncludes = isSelected ? std::set<std::string>() : selection.headers,
                   .onlyIfSmall = !selection.names(source.path)};
    }
    if (!files.read(source.path)) {
      entry.whyUnread = whyUnreadable(source.path, files);
      continue;
    }
    if (planned.target.request.isKnown())
      for (const Gpu &gpu : planned.gpus())
        entry.job.declaredGpus.insert(gpu.capability);
    entry.job.wantsLaunches |= isPartial;
    entry.job.onlyIfSmall &=
        isSweep || judged.basis == JudgedTarget::Basis::RestOfList || (!isHeld && !isPartial);

    CompileOptions given = givenOptions(source, planned.settings());
    auto same = std::ranges::find_if(entry.units, [&](const Unit &other) {
      return other.compilation.toolkit.version == planned.toolkit().version &&
             other.compilation.listed == listed && other.given == given;
    });
    if (same == entry.units.end()) {
      Unit unit{given, {given, planned.toolkit(), listed}};
      if (auto like = std::ranges::find(entry.units, given, &Unit::given);
          like != entry.units.end()) {
        unit.compilation.options = like->compilation.options;
        unit.inferredFolders = like->inferredFolders;
      } else {
        inferOptions(unit, source.path, judged, search);
      }
      same = entry.units.insert(same, std::move(unit));
      if (entry.units.size() == 1)
        describeJob(entry, planned.settings());
    }
    same->compilation.wanted.insert(wanted.begin(), wanted.end());
    same->isSwept &= isSweep;
  }
}

/// From the `#include` lines, whatever tests surround them.
void SourceLibrary::describeJob(Entry &entry, const Settings &settings) {
  auto filesOf = [this, &entry, &settings] {
    return making_->search.infer(entry.job.path, entry.units[0].given, settings).files;
  };
  // The job of a source that seems to include the header is then the same as in any other run.
  if (std::set<std::string> &headers = entry.job.onlyIfIncludes;
      !headers.empty() && std::ranges::any_of(filesOf(), [&](std::string_view file) {
        return headers.contains(std::string(file));
      }))
    headers.clear();
  entry.cost = [this, &entry, filesOf] {
    uint64_t bytes = 0;
    for (std::string_view path : filesOf())
      if (const SourceFile *file = making_->files.read(std::string(path)))
        bytes += file->text().size();
    // A source that was changed itself is the likeliest to be at fault.
    return making_->selection.names(entry.job.path) ? bytes : bytes + (uint64_t{1} << 40);
  };
}

const SourceLibrary::Unit *SourceLibrary::unitOf(const Source &source, const PlannedTarget &planned,
                                                 std::optional<Arch> wantedArch) const {
  auto found = entries_.find(source.path);
  if (found == entries_.end())
    return nullptr;
  std::optional<CompileOptions> extended;
  if (!planned.settings().includeDirs.empty())
    extended = givenOptions(source, planned.settings());
  ArchSet listed = listedArchs(planned);
  const Unit *near = nullptr;
  for (const Unit &unit : found->second.units) {
    const cuda::Compilation &compilation = unit.compilation;
    if (!unit.steps || compilation.toolkit.version != planned.toolkit().version ||
        unit.given != (extended ? *extended : *source.options) ||
        (wantedArch && !compilation.wanted.contains(*wantedArch)))
      continue;
    if (compilation.listed == listed)
      return &unit;
    near = &unit;
  }
  return wantedArch ? near : nullptr;
}

TargetFacts SourceLibrary::factsOf(const PlannedTarget &planned,
                                   std::optional<Arch> wantedArch) const {
  std::vector<const SourceFacts *> sources;
  std::vector<const std::vector<HostStep> *> stepLists;
  for (const Source &source : planned.target.sources)
    if (const Unit *unit = unitOf(source, planned, wantedArch)) {
      sources.push_back(&unit->facts);
      stepLists.push_back(unit->steps.get());
    }
  for (const Target *part : callingParts(planned))
    for (const auto *list : {&part->sources, &part->hostSources})
      for (const Source &source : *list)
        if (auto callers = callers_.find(source.path); callers != callers_.end())
          stepLists.push_back(&callers->second);
  auto paths = paths_.find(stepLists);
  if (paths == paths_.end()) {
    std::vector<HostStep> steps;
    for (const std::vector<HostStep> *list : stepLists)
      appendAll(steps, *list);
    sortUnique(steps);
    paths = paths_.try_emplace(stepLists, std::move(steps)).first;
  }
  bool isComplete = sources.size() == planned.target.sources.size();
  return {std::move(sources), paths->second, isComplete};
}

} // namespace cuarch
