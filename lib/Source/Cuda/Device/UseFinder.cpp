#include "Source/Cuda/Device/UseFinder.h"

#include "Source/Cuda/Device/Diagnostics.h"
#include "Support/Strings.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

/// For all the kernels of a pass. Past it, what could be reached is only possible.
constexpr size_t maxStepsOfPass = 6'000'000;

std::vector<Link> chainTo(const FunctionDecl *function, const Reachable &reachable) {
  std::vector<Link> chain;
  for (const Link *link = reachable.lookup(function); link; link = reachable.lookup(link->from))
    chain.insert(chain.begin(), *link);
  return chain;
}

} // namespace

std::optional<Unresolved> UseFinder::follow(const FunctionDecl *root) {
  Reachable reachable = survey_.reachableFrom(root, relevant_);
  std::optional<Unresolved> gap;
  Pending pending;
  for (const FunctionDecl *function : llvm::make_first_range(reachable)) {
    const Summary &summary = survey_.summaryOf(function);
    const Body &body = *summary.body;
    if (!gap && body.statement && body.state != Body::State::Whole &&
        !scan_.source().isStandIn(body.function->getLocation()))
      gap = gapAt(scan_.source(), body.function->getLocation(),
                  concat(displayName(function), " was only partly understood",
                         body.fault.empty() ? "" : ": ", body.fault));
    for (const Use &use : summary.uses) {
      FeatureUse &entry = entryOf(use);
      if (entry.chain.empty() && !entry.reach)
        entry.chain = stepsOf(use, chainTo(function, reachable));
      if (entry.reach != Reach::Certain)
        pending.emplace_back(&use, function);
    }
  }
  interpret(root, reachable, pending);
  return gap;
}

void UseFinder::interpret(const FunctionDecl *root, const Reachable &reachable, Pending &pending) {
  // A declaration has no place in the flow.
  llvm::erase_if(pending, [&](const auto &entry) {
    if (!entry.first->site)
      noteReached(*entry.first, Reach::Certain, chainTo(entry.second, reachable));
    return !entry.first->site;
  });

  // Unrolling costs much, and is needed only where a quick run leaves a doubt.
  for (const Reachable *unrollIn : {static_cast<const Reachable *>(nullptr), &reachable}) {
    if (pending.empty())
      return;
    Interpreter::Task task{.unrollIn = unrollIn};
    for (const auto &[use, function] : pending)
      task.sites.emplace(use->site, use->onlyFeedsResult);
    Interpreter::Result run;
    run.gaveUp = steps_ > maxStepsOfPass;
    if (!run.gaveUp)
      run = Interpreter::run(scan_.ast(), root, task);
    steps_ += run.steps;

    llvm::erase_if(pending, [&](const auto &entry) {
      const auto &[use, function] = entry;
      auto visit = run.visits.find(use->site);
      if (visit == run.visits.end()) {
        if (run.gaveUp)
          noteReached(*use, Reach::Possible, chainTo(function, reachable));
        return true;
      }
      if (visit->second.reach == Reach::Possible && !unrollIn)
        return false;
      noteReached(*use, visit->second.reach, visit->second.chain);
      return true;
    });
  }
}

void UseFinder::noteWritten(const FunctionDecl *function) {
  if (!noted_.insert(function).second)
    return;
  for (const auto &[inner, link] : survey_.reachableFrom(function, relevant_)) {
    noted_.insert(inner);
    for (const Use &use : survey_.summaryOf(inner).uses)
      entryOf(use);
  }
}

FeatureUse &UseFinder::entryOf(const Use &use) {
  const Preprocessed &source = scan_.source();
  SourceLocation spelling = source.sources().getSpellingLoc(use.location);
  Place place = use.length ? source.placeOf(spelling, use.length) : source.placeOf(spelling);
  SourceRange whole = use.site ? use.site->getSourceRange() : use.location;
  if (!place)
    place = source.placeOf(whole);
  auto [entry, isNew] = found_.try_emplace({place, use.feature.instruction.name});
  FeatureUse &found = entry->second;
  if (isNew)
    found = {.feature = use.feature,
             .place = place,
             .statement = source.placeOf(source.sources().getSpellingLoc(whole.getBegin())),
             .guard = guardOf(use, {}),
             .isDoubtful = true};
  found.isDoubtful &=
      source.directives().doubtAt(use.location) || source.directives().doubtAt(whole.getBegin());
  return found;
}

void UseFinder::noteReached(const Use &use, Reach reach, const std::vector<Link> &chain) {
  FeatureUse &entry = entryOf(use);
  if (entry.reach && *entry.reach <= reach)
    return;
  entry.reach = reach;
  entry.chain = stepsOf(use, chain);
  entry.guard = guardOf(use, chain);
}

std::vector<CallStep> UseFinder::stepsOf(const Use &use, const std::vector<Link> &chain) const {
  const Preprocessed &source = scan_.source();
  std::vector<CallStep> steps;
  for (const Link &link : chain)
    if (Place place = source.placeOf(link.range))
      steps.push_back({displayName(link.from), std::move(place)});
  SourceLocation start = use.site ? use.site->getBeginLoc() : use.location;
  if (source.sources().getFileLoc(start) != source.sources().getSpellingLoc(start))
    steps.push_back({"", source.placeOf(start)});
  return steps;
}

/// The innermost test of the architecture that lets the use, or a call on the way to it, through.
Place UseFinder::guardOf(const Use &use, const std::vector<Link> &chain) const {
  const Preprocessed &source = scan_.source();
  std::vector<SourceLocation> places{use.site ? use.site->getBeginLoc() : use.location};
  for (const Link &link : llvm::reverse(chain))
    places.push_back(link.range.getBegin());
  for (SourceLocation location : places)
    if (const Branch *guard = source.directives().archGuardAt(location))
      return source.placeOf(*guard);
  return {};
}

std::vector<FeatureUse> UseFinder::finish() {
  for (const Decl *declaration : scan_.ast().otherDeclarations())
    for (const Use &use : survey_.usesOf(declaration))
      entryOf(use);
  std::vector<FeatureUse> uses;
  for (auto &[key, use] : found_)
    if (use.place)
      uses.push_back(std::move(use));
  return uses;
}

} // namespace cuarch::cuda
