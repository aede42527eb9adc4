#include "Source/Cuda/Device/Verdict.h"

#include "Features/BlockLimits.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {
namespace {

using Peers = std::vector<Peer>;

bool worksElsewhere(const std::string &kernel, const Peer &own, const Peers &peers) {
  return llvm::any_of(peers, [&](const Peer &peer) {
    return peer.reading->working.contains(kernel) ||
           (peer.target.arch > own.target.arch &&
            (peer.reading->holdingCode.contains(kernel) ||
             (peer.reading->slight.contains(kernel) && !own.reading->slight.contains(kernel))));
  });
}

bool hasSameToolkit(const Peer &one, const Peer &other) {
  return one.target.toolkit->version == other.target.toolkit->version;
}

/// A function that only older architectures get may be a polyfill for one that a stand-in lacks.
bool declaresUnderGuard(const Peer &peer, const std::string &name, const Peer &own) {
  auto found = peer.reading->guardedNames.find(name);
  return hasSameToolkit(peer, own) && found != peer.reading->guardedNames.end() &&
         (!found->second || peer.target.arch > own.target.arch);
}

/// A peer that does not have the failure, of the same toolkit if there is one.
const Peer *findPassing(const Failure &failure, const Peer &own, const Peers &peers) {
  const Peer *passing = nullptr;
  for (const Peer &peer : peers) {
    const DeviceReading &other = *peer.reading;
    // Any other error, or a limit, may have kept Clang from getting there.
    bool getsThere = other.isComplete && !holds(other.gaps, Gap::Cause::Limit, &Gap::cause) &&
                     std::ranges::includes(own.reading->errorPlaces, other.errorPlaces);
    if (getsThere && !other.errorPlaces.contains(failure.place) &&
        (failure.kind != Failure::Kind::Undeclared ||
         declaresUnderGuard(peer, failure.name, own)) &&
        (!passing || hasSameToolkit(peer, own)))
      passing = &peer;
  }
  return passing;
}

bool isUndefinedCall(const FeatureUse &use) {
  return use.feature.kind == Feature::Kind::Undefined && use.reach;
}

bool isDefinedElsewhere(const FeatureUse &use, const Peer &own, const Peers &peers) {
  return llvm::any_of(peers, [&](const Peer &peer) {
    return hasSameToolkit(peer, own) && peer.reading->isComplete &&
           peer.reading->guardedNames.contains(use.feature.name()) &&
           !holds(peer.reading->uses, use.place, &FeatureUse::place);
  });
}

void judgeUndefined(const FeatureUse &use, const Peer &own, const Peers &peers,
                    DeviceFacts &facts) {
  std::string name = use.feature.name();
  if (use.reach > Reach::Possible || use.isDoubtful || !isDefinedElsewhere(use, own, peers))
    return facts.gaps.push_back(
        {Gap::Cause::UnknownName, name, use.place,
         concat("device code calls ", name, ", which the source does not define")});
  facts.failures.push_back(
      {.kind = Failure::Kind::Undeclared,
       .name = name,
       .needs = "its definition",
       .symptom = concat("ptxas fatal: Unresolved extern function '", name, "'"),
       .place = use.place,
       .chain = use.chain,
       .certain = use.reach == Reach::Certain});
}

void judgeKernels(const Peer &own, const Peers &peers, bool wereAllRead, DeviceFacts &facts) {
  facts.kernels = own.reading->kernels;
  facts.families = own.reading->families;
  uint64_t limit = BlockLimits::builtin().staticSharedBytes(own.target.arch);
  for (KernelFacts &kernel : facts.kernels) {
    if (kernel.sharedBytes <= limit && kernel.sharedBytesAtMost > limit)
      facts.gaps.push_back(
          {Gap::Cause::NotUnderstood, "", kernel.place,
           concat("how much static shared memory kernel ", unqualifiedName(kernel.identity),
                  " keeps is not known, and may be too much")});
    if (kernel.work == KernelFacts::Work::Some || worksElsewhere(kernel.identity, own, peers))
      continue;
    kernel.work = KernelFacts::Work::Some;
    if (!wereAllRead || llvm::any_of(peers, [&](const Peer &peer) {
          return peer.reading->undecided.contains(kernel.identity);
        }))
      facts.gaps.push_back(
          {Gap::Cause::Limit, "", kernel.place,
           concat("kernel ", unqualifiedName(kernel.identity),
                  " does no work, and whether it does on another architecture was not found out")});
  }
}

Failure collisionOf(const FeatureUse &definition) {
  std::string name = definition.feature.name();
  return {.kind = Failure::Kind::Collision,
          .name = name,
          .symptom = concat("error: function \"", name, "\" has already been defined"),
          .place = definition.place,
          .inFrontEnd = true};
}

/// Returns whether the use fails.
bool judgeUse(const FeatureUse &use, const Availability &answer, DeviceTarget target,
              DeviceFacts &facts) {
  std::string name = use.feature.name();
  if (answer.isUnknown() && use.reach)
    facts.gaps.push_back({Gap::Cause::NotInTables, name, use.place,
                          concat("the tables do not say where ", name, " is available in CUDA ",
                                 target.toolkit->name())});
  if (!answer.isRefused() || (!answer.undeclared && !use.reach))
    return false;
  if (use.isDoubtful || (!answer.undeclared && use.reach >= Reach::Doubtful)) {
    bool isLimit = use.reach == Reach::Unknown;
    facts.gaps.push_back(
        {isLimit ? Gap::Cause::Limit : Gap::Cause::NotUnderstood, name, use.place,
         concat(name, " needs ", answer.needs, ", and whether it is compiled ",
                isLimit ? "was not found out" : "rests on something that is not known")});
    return false;
  }
  facts.failures.push_back({.name = name,
                            .needs = answer.needs,
                            .symptom = answer.symptom,
                            .place = use.place,
                            .chain = use.chain,
                            .guard = use.guard,
                            .takenBy = answer.takenBy,
                            .inFrontEnd = answer.undeclared,
                            .certain = answer.undeclared || use.reach == Reach::Certain});
  return true;
}

} // namespace

void addQuestions(const Peer &own, const Peers &peers, const std::set<std::string> &unlaunched,
                  Questions &questions) {
  for (const EmptyKernel &kernel : own.reading->emptyKernels)
    if (!unlaunched.contains(kernel.identity) && !worksElsewhere(kernel.identity, own, peers)) {
      questions.kernels.insert(kernel.identity);
      questions.asksArchs = true;
      questions.asksToolkits |= kernel.restsOnToolkit;
    }
  for (const SuspectedFailure &suspected : own.reading->suspectedFailures)
    if ((suspected.restsOnArch || suspected.restsOnToolkit) &&
        !findPassing(suspected.failure, own, peers)) {
      questions.hasFailure = true;
      questions.asksArchs |= suspected.restsOnArch;
      questions.asksToolkits |= suspected.restsOnToolkit;
    }
  for (const FeatureUse &use : own.reading->uses)
    if (isUndefinedCall(use) && use.restsOnArch && !isDefinedElsewhere(use, own, peers))
      questions.hasFailure = questions.asksArchs = true;
}

void judgeReading(const Peer &own, const Peers &peers, bool wereAllRead, FeatureJudge &judge,
                  DeviceFacts &facts) {
  const DeviceReading &reading = *own.reading;
  facts.gaps = reading.gaps;
  facts.failures = reading.failures;
  for (const SuspectedFailure &suspected : reading.suspectedFailures) {
    const Failure &failure = suspected.failure;
    if (const Peer *passing = findPassing(failure, own, peers)) {
      facts.failures.emplace_back(failure).blamesToolkit = !hasSameToolkit(*passing, own);
      std::erase_if(facts.gaps, [&](const Gap &gap) {
        return gap.place == failure.place || gap.subject == failure.name;
      });
    } else if (suspected.gap.place) {
      facts.gaps.push_back(suspected.gap);
    }
  }

  // Of one statement's instructions, the first that fails is enough.
  std::set<Place> failedStatements;
  for (const FeatureUse &use : reading.uses) {
    const Availability &answer = judge.judge(use.feature, own.target);
    if (use.isDefinition) {
      if (!answer.isUnknown() && !answer.undeclared && !use.isDoubtful)
        facts.failures.push_back(collisionOf(use));
    } else if (isUndefinedCall(use)) {
      judgeUndefined(use, own, peers, facts);
    } else if (!failedStatements.contains(use.statement) &&
               judgeUse(use, answer, own.target, facts)) {
      failedStatements.insert(use.statement);
    }
  }
  judgeKernels(own, peers, wereAllRead, facts);
  sortUnique(facts.gaps);
}

void judgeHostRedefinitions(const std::vector<FeatureUse> &definitions, DeviceTarget target,
                            FeatureJudge &judge, DeviceFacts &facts) {
  for (const FeatureUse &definition : definitions) {
    const Availability &answer = judge.judge(definition.feature, target);
    bool isInToolkit = !answer.isUnknown() && (!answer.undeclared || !answer.takenBy.empty());
    if (isInToolkit && !definition.isDoubtful &&
        llvm::none_of(facts.failures,
                      [&](const Failure &known) { return known.place == definition.place; })) {
      facts.failures.push_back(collisionOf(definition));
      facts.failures.back().needs = "the host pass";
    }
  }
}

} // namespace cuarch::cuda
