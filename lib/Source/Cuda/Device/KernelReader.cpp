#include "Source/Cuda/Device/KernelReader.h"

#include "Source/Cuda/Device/Resources.h"
#include "Support/Strings.h"

#include <llvm/Support/xxhash.h>

namespace cuarch::cuda {

using namespace clang;

/// Unlike the identity it tells overloads apart, and does not change when the source is renamed or
/// a lambda among the arguments moves.
static uint64_t hashOf(const FunctionDecl *kernel, const std::string &identity, const Scan &scan) {
  std::string name = replaceAll(identity, scan.source().input().path, "");
  for (size_t at = 0; (at = name.find(" at ", at)) != std::string::npos;)
    name.erase(at, name.find(')', at) - at);
  return llvm::xxh3_64bits(
      concat(name, kernel->isTemplateInstantiation() ? "" : kernel->getType().getAsString()));
}

void KernelReader::read(const FunctionDecl *kernel, const Reachable &reachable) {
  ++count_;
  const Declaration *written = scan_.ast().declarationOf(kernel);
  if (!written || !scan_.ast().bodyOf(kernel).statement)
    return;
  if (written->isStandIn)
    return readAlgorithm(kernel, reachable);
  KernelFacts facts{.identity = identityOf(kernel, scan_.ast()),
                    .name = displayName(kernel),
                    .place = scan_.source().placeOf(
                        SourceRange(scan_.outline().tokens()[written->nameToken].getLocation()))};
  readLaunchBounds(kernel, scan_.source(), facts);
  readSharedMemory(kernel, reachable, calls_, facts);
  bool canBeLaunched =
      kernel->isExternallyVisible() || scan_.graph().isMentioned(kernel->getIdentifier());
  if (canBeLaunched && !kernel->isTemplated()) {
    readWork(kernel, &reachable, facts);
    bool works = facts.work == KernelFacts::Work::Some;
    if (!works)
      blameGuard(kernel, *written, facts);
    KernelFamily &family =
        reading_.families.try_emplace(kernel->getNameAsString(), KernelFamily{facts.place})
            .first->second;
    if (!isFileLocal(facts.identity))
      family.identities.insert(llvm::xxh3_64bits(facts.identity));
    if (works || facts.work != KernelFacts::Work::Some)
      (works ? family.working : family.empty).insert(hashOf(kernel, facts.identity, scan_));
  }
  // It is there already where the kernels are another pass's.
  if ((facts.work != KernelFacts::Work::Some || facts.guardedTrap || facts.sharedBytesAtMost > 0 ||
       facts.minBlocks > 1 || facts.maxThreads > 1024) &&
      llvm::none_of(reading_.kernels, [&](const KernelFacts &known) {
        return known.place == facts.place && known.identity == facts.identity;
      }))
    reading_.kernels.push_back(std::move(facts));
}

void KernelReader::compare(const FunctionDecl *kernel, const std::set<std::string> &identities) {
  KernelFacts facts{.identity = identityOf(kernel, scan_.ast())};
  if (identities.contains(facts.identity))
    readWork(kernel, nullptr, facts);
}

/// A library's kernel is launched out of sight, so a functor that traps is left open.
void KernelReader::readAlgorithm(const FunctionDecl *kernel, const Reachable &reachable) {
  Interpreter::Task task{.asksForWork = true,
                         .leads = reachable.leadingTo(std::mem_fn(&Summary::traps))};
  if (SourceLocation trap = task.leads.empty() ? SourceLocation()
                                               : Interpreter::run(calls_, kernel, task).guardedTrap;
      trap.isValid())
    reading_.addGap(
        gapAt(scan_.source(), trap, Gap::Cause::HostTest,
              "a functor of an algorithm reaches a trap that only some architectures have"));
}

void KernelReader::readWork(const FunctionDecl *kernel, const Reachable *reachable,
                            KernelFacts &facts) {
  Interpreter::Task task{.asksForWork = true};
  Interpreter::Result run = Interpreter::run(calls_, kernel, task);
  // That run stopped at the first effect, which a trap may follow.
  if (run.hasEffect)
    task.leads = reachable ? reachable->leadingTo(std::mem_fn(&Summary::traps))
                           : calls_.reachableFrom(kernel).leadingTo(std::mem_fn(&Summary::traps));
  if (!task.leads.empty())
    run = Interpreter::run(calls_, kernel, task);
  if (isTracing())
    llvm::errs() << concat("  kernel ", displayName(kernel),
                           run.hasEffect ? " works"
                           : run.traps   ? " traps"
                                         : " is empty",
                           run.isWhole() ? "" : ", as far as it was followed", " (", run.steps,
                           " steps)\n");
  facts.guardedTrap = scan_.source().placeOf(SourceRange(run.guardedTrap));
  if (run.gaveUp || (run.skippedCode && !run.hasEffect)) {
    reading_.undecided.insert(facts.identity);
    if (scan_.couldUse(kernel, relevance_.varying))
      reading_.addGap(gapAt(scan_.source(), kernel->getLocation(), Gap::Cause::Limit,
                            concat("whether kernel ", kernel->getNameAsString(),
                                   " does any work was not found out")));
  } else if (run.hasEffect) {
    (run.skippedCode ? reading_.undecided : reading_.working).insert(facts.identity);
    if (!run.traps)
      reading_.holdingCode.insert(facts.identity);
  } else {
    if (run.hasSlightEffect && !run.traps)
      reading_.slight.insert(facts.identity);
    facts.work = run.traps ? KernelFacts::Work::OnlyTraps : KernelFacts::Work::None;
  }
}

void KernelReader::blameGuard(const FunctionDecl *kernel, const Declaration &written,
                              KernelFacts &facts) {
  bool restsOnToolkit = scan_.couldUse(kernel, relevance_.byToolkit);
  bool isDoubtful = false;
  for (const Branch &branch : scan_.source().directives().branches()) {
    if (branch.firstToken <= written.body || branch.firstToken >= written.end)
      continue;
    isDoubtful |= branch.doubt != nullptr;
    if ((branch.restsOnArch || branch.restsOnToolkit) && !facts.guard)
      facts.guard = scan_.source().placeOf(branch);
  }
  // A doubt is a gap in itself.
  if (isDoubtful || (!restsOnToolkit && !scan_.couldUse(kernel, relevance_.varying)))
    facts.work = KernelFacts::Work::Some;
  else
    reading_.emptyKernels.push_back(
        {facts.identity, restsOnToolkit,
         kernel->getTemplateSpecializationKind() == TSK_ImplicitInstantiation});
  facts.guardedTrap = {};
}

} // namespace cuarch::cuda
