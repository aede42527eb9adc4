#include "Run/Sources/Judge.h"

#include "Project/Exclusion.h"
#include "Rules/Source/Verdicts.h"
#include "Run/Finishing.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/Support/xxhash.h>

namespace cuarch {
namespace {

/// A file is the project's own where it is under the repository, else under the folder that the
/// build and the command have in common, and not in a vendored folder.
OwnFileTest ownFilesOf(const PlannedTarget &planned, const Request &request, FileSystem &files) {
  const BuildRoot &build = planned.build.root;
  std::string folder = build.path.empty() ? build.directory : path::parent(build.path);
  std::string root = repositoryRoot(folder, files);
  if (root.empty())
    root = path::isWithin(request.directory, folder) ? request.directory : folder;
  return [root, &settings = planned.settings(), &request, &files,
          known = std::map<std::string, bool>()](const std::string &file) mutable {
    auto [entry, isNew] = known.try_emplace(file);
    if (isNew)
      entry->second = isOwnFile(file, root, settings, files) ||
                      std::ranges::any_of(request.paths, [&](const std::string &named) {
                        return path::resolve(request.directory, named) == file;
                      });
    return entry->second;
  };
}

/// Whether the finding lies in, or is reached through, a folder that was only inferred.
bool restsOnInference(const Finding &finding, const SourceLibrary::Unit &unit,
                      const std::string &source) {
  auto isInferred = [&](const Place &place) {
    return path::parent(place.path) != path::parent(source) &&
           std::ranges::any_of(unit.inferredFolders, [&](const std::string &folder) {
             return path::isWithin(folder, place.path);
           });
  };
  return isInferred(finding.place) ||
         std::ranges::any_of(finding.related, isInferred, &Related::place);
}

/// nvcc makes no host pass for PTX or a cubin alone.
bool isInHostPass(const Finding &finding, const SourceFacts &facts) {
  return std::ranges::any_of(facts.device, [&](const auto &entry) {
    return std::ranges::any_of(entry.second.failures, [&](const Failure &failure) {
      return failure.kind == Failure::Kind::Collision && !failure.needs.empty() &&
             failure.place == finding.place;
    });
  });
}

/// Whether nothing stops the source on some judged architecture, or on one such as 90a for 90.
bool fitsSomeGpu(const SourceFacts &facts) {
  return std::ranges::any_of(facts.device, [](const auto &entry) {
    return std::ranges::all_of(entry.second.failures, [&](const Failure &failure) {
      return failure.takenBy.contains({entry.first.number, Arch::Suffix::Specific});
    });
  });
}

/// Whether each thing that stops the source is taken by some target of the toolkit.
bool fitsSomeTarget(const SourceFacts &facts) {
  return std::ranges::all_of(facts.device, [](const auto &entry) {
    return std::ranges::none_of(entry.second.failures, &ArchSet::empty, &Failure::takenBy);
  });
}

/// Whether another list of architectures could do away with the finding.
bool restsOnList(const Finding &finding, const SourceFacts &facts) {
  return !finding.archs.empty() ||
         std::ranges::any_of(facts.guardFaults, [&](const GuardFault &fault) {
           return fault.place == finding.place && fault.name == finding.cause &&
                  !fault.alikeOn.empty();
         });
}

/// Why the real build may well not meet the fault.
std::optional<Ground> doubtOn(const Finding &finding, const SourceFacts &facts,
                              const JudgedTarget &judged, const std::string &path, bool isNamed) {
  if (judged.isLeftOut && !isNamed)
    return Ground{finding.place, finding.message, "the build around it leaves the source out",
                  "name the file to judge it, or exclude it"};
  const std::vector<Source> &sources = judged.planned.target.sources;
  if (const DoubtRef &presence = std::ranges::find(sources, path, &Source::path)->presenceDoubt)
    return Ground{finding.place, finding.message,
                  "whether the source is built rests on a condition that was not decided",
                  presence->remedy.empty() ? "pass -D, --env or -p" : presence->remedy};
  if (!judged.isBuilt && isInHostPass(finding, facts))
    return Ground{finding.place, finding.message, "it may be compiled to PTX alone",
                  "give its flags after --"};
  if (judged.planned.target.dependsOnGpu && !finding.archs.empty() &&
      !judged.planned.target.request.isKnown() && fitsSomeGpu(facts))
    return Ground{finding.place, finding.message, "the script builds it for some GPUs only",
                  "give the script a list with --env"};
  const bool hasOwnList =
      judged.haveOwnLists.contains(path) || (judged.basis == JudgedTarget::Basis::DeclaredGpus &&
                                             judged.isBuilt && !judged.planned.siblings().empty());
  if (hasOwnList && restsOnList(finding, facts) && fitsSomeTarget(facts))
    return Ground{finding.place, finding.message, "it has a list of its own, which is not known",
                  "give the build a list with -D or --env"};
  return std::nullopt;
}

/// The instantiations that an `empty-kernel` finding is about.
std::vector<const KernelFacts *> idleKernelsOf(const Finding &finding, const SourceFacts &facts) {
  std::vector<const KernelFacts *> idle;
  for (const auto &[arch, device] : facts.device)
    for (const KernelFacts &kernel : device.kernels)
      if (finding.rule == Rule::EmptyKernel && kernel.place == finding.place &&
          kernel.work != KernelFacts::Work::Some)
        idle.push_back(&kernel);
  return idle;
}

/// Where a bad guard leaves out the only launch of an empty kernel, that guard is the one cause.
std::optional<Ground> doubtOnLaunch(const Finding &finding, const SourceFacts &facts,
                                    const HostPaths &paths) {
  const std::vector<const KernelFacts *> idle = idleKernelsOf(finding, facts);
  if (idle.empty() || std::ranges::any_of(idle, [&](const KernelFacts *kernel) {
        return holds(paths.steps(), kernel->identity, &HostStep::to);
      }))
    return std::nullopt;
  for (const GuardFault &fault : facts.guardFaults)
    if (holds(fault.kernelsLeftOut, unqualifiedName(idle.front()->identity)))
      return Ground{
          finding.place,
          concat(finding.message, ", though a test in ", fault.name, " leaves its only launch out"),
          "a bad guard leaves the kernel's only launch out", "mend that test first"};
  return std::nullopt;
}

/// For a kernel that only traps where it does no work: whether it does, on each architecture that
/// the source was read for in any build. Empty for any other finding.
PythonGates::Traps trapsOf(const Finding &finding, const SourceFacts &facts,
                           const SourceLibrary::Entry &entry) {
  const std::vector<const KernelFacts *> idle = idleKernelsOf(finding, facts);
  if (idle.empty() || holds(idle, KernelFacts::Work::None, &KernelFacts::work))
    return {};
  PythonGates::Traps traps;
  for (const SourceLibrary::Unit &unit : entry.units)
    for (const auto &[arch, device] : unit.facts.device)
      if (auto family = device.families.find(unqualifiedName(idle.front()->identity));
          family != device.families.end())
        traps[arch] |= !family->second.empty.empty();
  return traps;
}

void capAtWarning(Finding &finding, std::string assumption) {
  finding.level = std::min(finding.level, Level::Warning);
  finding.advice.push_back({"assumed", std::move(assumption)});
}

/// With nvcc's own words in place of the advice to ask it.
SourceVerdict afterAsking(const SourceVerdict &verdict, const SourceLibrary::Unit &unit,
                          Arch arch) {
  auto unsettled = unit.unsettled.find(arch);
  if (unsettled == unit.unsettled.end() || !verdict.isOpen())
    return verdict;
  SourceVerdict asked = SourceVerdict::open(unsettled->second);
  for (const Ground &gap : verdict.gaps())
    if (gap.remedy != askNvccRemedy && gap.cause != unsettled->second.cause)
      asked.add(SourceVerdict::open(gap));
  return asked;
}

/// Whether the step asks for dynamic shared memory, for a kernel that no source read so far
/// defines.
bool lacksKernelOf(const HostStep &step, const TargetFacts &facts) {
  if (facts.isComplete || step.bytes.value_or(0) == 0 || step.to.empty() || isFileLocal(step.to))
    return false;
  return std::ranges::none_of(facts.sources, [&](const SourceFacts *source) {
    return std::ranges::any_of(source->device, [&](const auto &entry) {
      const auto family = entry.second.families.find(unqualifiedName(step.to));
      return family != entry.second.families.end() &&
             family->second.identities.contains(llvm::xxh3_64bits(step.to));
    });
  });
}

} // namespace

void Judge::judge(const JudgedTarget &judged) {
  const PlannedTarget &planned = judged.planned;
  const TargetFacts facts = library_.factsOf(planned);
  const OwnFileTest isOwn = ownFilesOf(planned, request_, files_);
  const std::map<Arch, GpuMask> gpus = gpusByArch(planned);
  const std::vector<Finding> joint = checkTarget(planned, facts, isOwn);
  const std::vector<Finding> doubts = doubtfulLaunches(planned, facts, isOwn);
  auto isAccepted = [&](const Place &kernel) {
    Finding finding{Rule::EmptyKernel, ruleInfo(Rule::EmptyKernel).defaultLevel, "", kernel};
    return levelOf(finding, judged) < Level::Warning;
  };

  bool isAnyReported = false;
  std::set<Place> weighed;
  for (const Source &source : planned.target.sources) {
    const SourceLibrary::Unit *unit = library_.unitOf(source, planned);
    if (!shard_.holds(source.path) || (!judged.isBuilt && included_.contains(source.path)))
      continue;
    if (!unit) {
      judgeUnread(source.path, planned);
      continue;
    }
    isAnyReported |= isReported(source.path);
    SourceInTarget subject{unit->facts, facts.paths, isAccepted};
    if (judged.basis == JudgedTarget::Basis::Sweep)
      sweep(source.path, *unit, subject);
    else
      for (auto [arch, loaders] : gpus)
        record(source.path, afterAsking(completenessOf(subject, arch, loaders), *unit, arch), arch);

    std::vector<Finding> own = checkSource(planned, unit->facts, facts.paths, isOwn);
    std::vector<Finding> launches;
    std::ranges::copy_if(joint, std::back_inserter(launches), [&](const Finding &finding) {
      return holds(*unit->steps, finding.place, &HostStep::place);
    });
    for (const Finding &finding : launches)
      weighed.insert(finding.place);
    withhold(own, source.path);
    withhold(launches, source.path);
    for (Finding &finding : own)
      weigh(std::move(finding), source.path, *unit, judged);
    for (Finding &finding : launches)
      weigh(std::move(finding), source.path, *unit, judged);
    for (const HostStep &launch : *unit->steps)
      if (judged.isBuilt && lacksKernelOf(launch, facts))
        record(source.path, SourceVerdict::open(
                                {launch.place,
                                 concat("the static shared memory of ", unqualifiedName(launch.to),
                                        " adds to this, and its source was not read"),
                                 "a launched kernel's source was not read", "check it too"}));
    for (Finding doubt : doubts)
      if (holds(*unit->steps, doubt.place, &HostStep::place) &&
          !holds(joint, doubt.place, &Finding::place) && adapt(doubt, judged) &&
          levelOf(doubt, judged) >= Level::Warning)
        record(
            source.path,
            SourceVerdict::open(
                {doubt.place, doubt.message + ", unless host code that was not decided prevents it",
                 "a launch may ask too much of a GPU",
                 "if it cannot, mark it with // cuarch: ignore[resource-limit]"}));
  }
  for (Finding finding : joint)
    if (library_.knowsCallers() && !weighed.contains(finding.place) && adapt(finding, judged))
      report(std::move(finding), isAnyReported);
}

void Judge::withhold(std::vector<Finding> &findings, const std::string &path) {
  if (library_.knowsCallers() || std::erase_if(findings, [](const Finding &finding) {
                                   return !isCompileFault(finding) &&
                                          finding.rule != Rule::BadArchGuard;
                                 }) == 0)
    return;
  hasWithheld_ = true;
  record(path, SourceVerdict::open(stoppedBefore(path)));
}

void Judge::weigh(Finding finding, const std::string &path, const SourceLibrary::Unit &unit,
                  const JudgedTarget &judged) {
  if (judged.planned.target.singleImage && isInHostPass(finding, unit.facts))
    return;
  if (finding.level == Level::Error && restsOnInference(finding, unit, path))
    capAtWarning(finding, "the headers are those of the checkout; pass -I to be sure");
  // Even a finding that is not reported shows that a comment for it has a use.
  SourceVerdict verdict = verdictBy(finding, judged);
  if (!adapt(finding, judged))
    return;
  std::optional<Ground> doubt;
  if (verdict.isFailing())
    doubt = doubtOn(finding, unit.facts, judged, path, project_.selection.names(path));
  if (verdict.isFailing() && !doubt)
    doubt = doubtOnLaunch(finding, unit.facts, library_.factsOf(judged.planned).paths);
  if (verdict.isFailing() && !doubt) {
    doubt = pythonGates_.doubtOn(finding, trapsOf(finding, unit.facts, library_.entries().at(path)),
                                 judged.planned.settings());
    finding.isUnsettled = doubt.has_value();
  }
  if (doubt) {
    finding.level = Level::Note;
    finding.advice.push_back({"not certain", doubt->cause});
    verdict = SourceVerdict::open(*doubt);
  }
  record(path, verdict);
  report(std::move(finding), isReported(path));
}

void Judge::judgeUnread(const std::string &path, const PlannedTarget &planned) {
  auto entry = library_.entries().find(path);
  if (entry != library_.entries().end() && entry->second.whyUnread)
    record(path, SourceVerdict::open(*entry->second.whyUnread));
  else if (project_.selection.covers(path) && !readsSources(planned.settings()))
    record(path, SourceVerdict::open({{path},
                                      "this source was not read, as the rules on sources are off",
                                      "the rules on sources are off",
                                      "switch one on"}));
}

void Judge::sweep(const std::string &path, const SourceLibrary::Unit &unit,
                  const SourceInTarget &subject) {
  std::optional<Ground> lastFault;
  bool mayTakeOne = false;
  for (const auto &[arch, device] : unit.facts.device) {
    SourceVerdict verdict = afterAsking(verdictOf(subject, arch, maskOf(arch)), unit, arch);
    if (verdict.isFailing()) {
      lastFault = verdict.fault();
      continue;
    }
    record(path, verdict, verdict.isClear() ? std::optional(arch) : std::nullopt);
    if (std::optional<Arch> &needs = sources_.at(path).needs; !mayTakeOne && verdict.isClear())
      needs = std::min(needs.value_or(arch), arch);
    mayTakeOne = true;
  }
  // The architectures such as 90a were yet to be tried.
  if (const auto &whyUnread = library_.entries().at(path).whyUnread; !mayTakeOne && whyUnread)
    record(path, SourceVerdict::open(*whyUnread));
  else if (!mayTakeOne && lastFault &&
           std::ranges::none_of(unit.facts.device.begin()->second.failures, &Failure::isOfApi))
    record(path, SourceVerdict::open(
                     {lastFault->place,
                      concat("no architecture of CUDA ", unit.compilation.toolkit.name(),
                             " takes this source: ", lastFault->reason),
                      "no architecture takes the source", "declare GPUs to see the faults"}));
}

bool Judge::adapt(Finding &finding, const JudgedTarget &judged) const {
  if (!judged.isBuilt)
    finding.targets.clear();
  if (judged.basis < JudgedTarget::Basis::DeclaredGpus || finding.rule == Rule::BadArchGuard)
    return true;
  // What the toolkit refuses, it refuses for any list.
  if (judged.isBuilt && finding.archs.empty() &&
      (finding.rule == Rule::RemovedApi || finding.rule == Rule::ToolchainMismatch))
    return true;
  if (judged.basis == JudgedTarget::Basis::Sweep) {
    finding.level = std::min(finding.level, Level::Warning);
    return finding.archs.empty();
  }
  capAtWarning(finding,
               concat("it is built for each declared GPU's own architecture; ",
                      judged.isBuilt ? "its list is not known" : "no known build compiles it"));
  return true;
}

Level Judge::levelOf(Finding finding, const JudgedTarget &judged) const {
  finding.targets = judged.isBuilt ? std::vector{judged.planned.ref} : std::vector<TargetRef>();
  return reportedLevel(std::move(finding), project_.plan, project_.selection, comments_);
}

/// A comment or a rule's level can accept an empty kernel or an odd guard. It cannot make code
/// compile.
SourceVerdict Judge::verdictBy(const Finding &finding, const JudgedTarget &judged) const {
  Ground fault{finding.place, finding.message};
  if (levelOf(finding, judged) >= Level::Warning)
    return finding.rule == Rule::EmptyKernel ? SourceVerdict::emptyKernel(fault)
                                             : SourceVerdict::fails(fault);
  if (!isCompileFault(finding))
    return SourceVerdict::clear();
  if (!finding.assumption.empty())
    return SourceVerdict::open(
        {finding.place, finding.message, "torch was only assumed", "pass --torch"});
  if (!finding.needsNewToolkit ||
      judged.planned.configuration.toolkitOrigin != ToolkitOrigin::Assumed)
    return SourceVerdict::fails(fault);
  return SourceVerdict::open(
      {finding.place, finding.message, "the toolkit was only assumed", "pass --cuda"});
}

bool Judge::isReported(const std::string &source) const {
  return request_.changedFilesOnly || project_.selection.covers(source);
}

/// Where only a header is named, its sources are read for its sake, and their own faults are left.
void Judge::report(Finding finding, bool isSourceReported) {
  if (isSourceReported || liesInSelection(finding, project_.selection))
    findings_.push_back(std::move(finding));
}

void Judge::record(const std::string &path, const SourceVerdict &verdict,
                   std::optional<Arch> arch) {
  JudgedSource &source = sources_.try_emplace(path, JudgedSource{path, verdict}).first->second;
  source.verdict.add(verdict);
  if (arch)
    source.archs.insert(*arch);
}

} // namespace cuarch
