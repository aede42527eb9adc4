#include "Fix/Driver/FixSources.h"

#include "Rules/Source/Verdicts.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

constexpr size_t maxSourcesForReport = 12;
constexpr size_t sourceGrowth = 4;

bool mayTestDevice(const Target &target, FileSystem &files) {
  auto mayTest = [&](const Source &source) {
    const SourceFile *file = files.read(source.path);
    return file && (contains(file->text(), "major") || contains(file->text(), "Major"));
  };
  return std::ranges::any_of(target.sources, mayTest) ||
         std::ranges::any_of(target.hostSources, mayTest);
}

/// Such a source may have launches that were not seen.
bool lacksHeader(const TargetFacts &facts) {
  return std::ranges::any_of(facts.sources, [](const SourceFacts *source) {
    return std::ranges::any_of(source->device, [](const auto &entry) {
      return holds(entry.second.gaps, Gap::Cause::MissingHeader, &Gap::cause);
    });
  });
}

SourceVerdict withRemedy(const SourceVerdict &open, std::string remedy) {
  Ground gap = open.gaps().front();
  gap.remedy = std::move(remedy);
  return SourceVerdict::open(std::move(gap));
}

} // namespace

FixSources::FixSources(const Analysis &analysis, const Request &request, Effort effort,
                       FileSystem &files)
    : analysis_(analysis), request_(request), effort_(effort), files_(files) {
  request_.confirm |= effort == Effort::ApplyAndConfirm;
  request_.progress = nullptr;
}

SourceVerdict FixSources::verdictOn(const PlannedTarget &planned, Arch virtualArch,
                                    std::optional<Arch> gpu) {
  SourceVerdict verdict = analysis_.sourceSupport(planned, virtualArch, gpu);
  if (!verdict.isOpen())
    return verdict;
  if (!readsSources(planned.settings()))
    return withRemedy(verdict, "switch a rule on sources on");
  auto isUnread = [](const Ground &gap) { return gap.cause == notAnalysed().gaps()[0].cause; };
  if (request_.confirm || std::ranges::all_of(verdict.gaps(), isUnread)) {
    const std::optional<SourceVerdict> read = readUntilFault(planned, virtualArch, gpu);
    if (!read)
      return withRemedy(verdict, "--fix reads them, and applies this if they are clear");
    verdict = *read;
  }
  if (!verdict.isOpen())
    return verdict;
  for (const Source &source : planned.target.sources)
    if (!files_.read(source.path))
      return SourceVerdict::open({{source.path},
                                  "this source is not there",
                                  concat(path::filename(source.path), " is not there"),
                                  "generate or fetch it first"});
  return withRemedy(verdict,
                    request_.confirm ? "nvcc did not settle it" : "--confirm would settle it");
}

std::optional<SourceVerdict> FixSources::readUntilFault(const PlannedTarget &planned,
                                                        Arch virtualArch, std::optional<Arch> gpu) {
  const size_t total = planned.target.sources.size();
  for (size_t count = readsInSteps() ? 1 : total;; count *= sourceGrowth) {
    Target part = planned.target;
    part.sources.resize(std::min(count, total));
    const PlannedTarget partial{planned.ref, planned.build, planned.configuration, part};
    const SourceLibrary *library = libraryOf(partial, false);
    if (!library)
      return std::nullopt;
    SourceVerdict verdict = verdictOf(library->factsOf(partial, virtualArch), virtualArch, gpu);
    // A later source may hold the test that keeps a GPU from an empty kernel.
    if (count >= total || verdict.isOpen() || verdict.support() == SourceSupport::Fails)
      return verdict;
  }
}

void FixSources::dropUnlaunchedImages(Finding &finding) {
  if (traitsOf(finding.rule).wants != RuleTraits::Wants::DeclaredGpus)
    return;
  for (Arch arch : virtualArchsOf(finding.imagesToAdd)) {
    auto isUnlaunched = [&](TargetRef ref) {
      return std::ranges::all_of(finding.archs, [&](Arch gpu) {
        return gpu.major() != arch.major() || gpu < arch ||
               turnsAway(analysis_.project.plan.at(ref), gpu);
      });
    };
    if (!holds(finding.archs, arch.major(), &Arch::major) ||
        !std::ranges::all_of(finding.targets, isUnlaunched))
      continue;
    std::erase_if(finding.imagesToAdd, [&](Image image) { return image.virtualArch == arch; });
    finding.advice.push_back({"why no fix", concat("the host launches no kernel on ", arch.sm())});
  }
}

bool FixSources::turnsAway(const PlannedTarget &planned, Arch gpu) {
  if (!mayTestDevice(planned.target, files_))
    return false;
  // One launch that the GPU may get to settles it. Its callers are looked for in every source.
  const size_t total = planned.target.sources.size();
  for (size_t count = readsInSteps() ? 1 : total;; count *= sourceGrowth) {
    const SourceLibrary *library = libraryOf(planned, true, count);
    if (!library)
      return false;
    const TargetFacts facts = library->factsOf(planned);
    if (lacksHeader(facts))
      return false;
    if (count >= total || (gpusLaunching(facts) & maskOf(gpu)))
      return cuarch::turnsAway(facts, gpu);
  }
}

const SourceLibrary *FixSources::libraryOf(const PlannedTarget &planned, bool wantsLaunches,
                                           size_t count) {
  Selection selection;
  std::vector<std::pair<std::string, CompileOptions>> sources;
  for (const Source &source : planned.target.sources) {
    if (sources.size() < count)
      selection.sourcesOfSelectedBuilds.insert(source.path);
    sources.emplace_back(source.path, *source.options);
  }
  count = std::min(count, sources.size());
  Key key{std::move(sources),
          count,
          &planned.settings(),
          planned.toolkit().version,
          planned.target.request.images(),
          wantsLaunches};
  if (auto known = libraries_.find(key); known != libraries_.end())
    return &known->second;
  const bool isBrief = effort_ == Effort::Report && !request_.confirm;
  // A hook or an editor that asks about one file must not wait for the rest of its target.
  const Selection &selected = analysis_.project.selection;
  auto isSelected = [&](const Source &source) {
    return selected.wholeBuilds.contains(planned.build.root) || selected.covers(source.path);
  };
  if (isBrief && (sourcesRead_ + planned.target.sources.size() > maxSourcesForReport ||
                  !std::ranges::all_of(planned.target.sources, isSelected)))
    return nullptr;
  sourcesRead_ += planned.target.sources.size();

  Request request = request_;
  request.wantsLaunches = wantsLaunches;
  request.confirm &= !wantsLaunches;
  // For the rest of a list, a library of CUTLASS's size is left unread.
  const std::vector<JudgedTarget> targets = {
      {isBrief ? JudgedTarget::Basis::RestOfList : JudgedTarget::Basis::List, planned}};
  return &libraries_.try_emplace(std::move(key), targets, selection, request, files_).first->second;
}

} // namespace cuarch
