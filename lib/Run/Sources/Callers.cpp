// A test of the device is often in another file than the launch. Such files are read only where a
// rule has something to report, and only if they name a function on the way to it.

#include "Run/Sources/Mentions.h"
#include "Run/Sources/SourceLibrary.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>

namespace cuarch {
namespace {

/// How many files up the callers of a launch are followed.
constexpr int maxCallerRounds = 6;

/// A file, and the functions that it may call.
struct CallerQuestion {
  std::string path;
  std::set<std::string> identities;
};

void forEachSource(const std::vector<const Target *> &parts,
                   llvm::function_ref<void(const Source &, bool isCuda)> use) {
  for (const Target *part : parts)
    for (const auto *list : {&part->sources, &part->hostSources})
      for (const Source &source : *list)
        use(source, list == &part->sources);
}

} // namespace

Source SourceLibrary::asAnalysed(const Source &source, const PlannedTarget &planned) const {
  const Unit *unit = unitOf(source, planned);
  return {source.path,
          std::make_shared<CompileOptions>(unit ? unit->compilation.options
                                                : givenOptions(source, planned.settings()))};
}

void SourceLibrary::findCallers() {
  knowsCallers_ = true;
  Mentions mentions(making_->files);
  followCalls(mentions);
  findDecisions(mentions);
}

void SourceLibrary::findDecisions(Mentions &mentions) {
  FileSystem &files = making_->files;
  std::vector<CachedJob> jobs;
  std::vector<std::pair<std::string, std::set<std::string>>> questions;
  std::set<std::string> asked;
  for (const JudgedTarget &judged : making_->targets) {
    const PlannedTarget &planned = judged.planned;
    const TargetFacts facts = factsOf(planned);
    const std::set<std::string> names =
        facts.paths.reliedOnBy(functionsInQuestion(planned, facts, making_->request.wantsLaunches));
    auto ask = [&](const Source &source, bool isCuda) {
      if (names.empty() || asked.contains(source.path) || !mentions.maySet(source.path, names))
        return;
      asked.insert(source.path);
      questions.emplace_back(source.path, names);
      const Toolkit &toolkit = planned.toolkit();
      const Source decider = asAnalysed(source, planned);
      jobs.push_back({serialise(std::string("decisions"), source.path, *decider.options, isCuda,
                                toolkit.version, toolkit.defaultArch),
                      [decider, isCuda, &toolkit, &files] {
                        Computed computed;
                        computed.value = serialise(
                            cuda::findDecisions(decider, isCuda, toolkit, files, computed));
                        return computed;
                      },
                      relocated<std::vector<HostStep>>});
    };
    forEachSource(callingParts(planned), ask);
  }
  if (jobs.empty())
    return;
  const std::vector<JobResult> outcomes = run(jobs, {});
  knowsCallers_ &= std::ranges::none_of(outcomes, &JobResult::wasStopped);
  paths_.clear();
  for (const auto &[question, outcome] : llvm::zip(questions, outcomes)) {
    std::vector<HostStep> &steps = callers_[question.first];
    if (outcome.ok())
      appendAll(steps, deserialise<std::vector<HostStep>>(outcome.output));
    else
      for (const std::string &name : question.second)
        steps.push_back({.kind = HostStep::Kind::Decides, .to = name, .gpus = 0});
  }
}

void SourceLibrary::followCalls(Mentions &mentions) {
  auto &[targets, selection, request, files, search, store] = *making_;
  std::set<std::pair<std::string, std::string>> asked;
  std::map<std::pair<std::string, const CompileOptions *>, std::vector<std::string_view>> textsOf;
  for (int round = 0; round <= maxCallerRounds; ++round) {
    std::vector<CachedJob> jobs;
    std::vector<CallerQuestion> questions;
    for (const JudgedTarget &judged : targets) {
      const PlannedTarget &planned = judged.planned;
      // The instantiations of a template are looked for once.
      std::map<Callee, std::set<std::string>> entries;
      for (const std::string &entry :
           entriesInQuestion(planned, factsOf(planned), request.wantsLaunches))
        entries[{unqualifiedName(entry), scopeName(entry)}].insert(entry);
      if (entries.empty())
        continue;
      auto ask = [&](const Source &source, bool isCuda) {
        // A source often only includes the code that chooses a launcher.
        auto [texts, isNew] = textsOf.try_emplace({source.path, source.options.get()});
        if (isNew)
          texts->second =
              search
                  .infer(source.path, givenOptions(source, planned.settings()), planned.settings())
                  .files;
        std::set<std::string> names;
        CallerQuestion question{source.path};
        for (const auto &[callee, identities] : entries)
          if (!asked.contains({source.path, callee.name}) &&
              // Most of a target's sources see the declaration.
              mentions.mayCall(texts->second, callee, isCuda)) {
            names.insert(callee.name);
            if (callee.isOperator())
              names.insert(callee.scope);
            question.identities.insert(identities.begin(), identities.end());
          }
        if (names.empty())
          return;
        for (const std::string &name : names)
          asked.emplace(source.path, name);
        const Toolkit &toolkit = planned.toolkit();
        const Source caller = asAnalysed(source, planned);
        questions.push_back(std::move(question));
        jobs.push_back({serialise(std::string("callers"), source.path, *caller.options, isCuda,
                                  toolkit.version, toolkit.defaultArch, names),
                        [caller, isCuda, &toolkit, names, &files, &store] {
                          Computed computed;
                          computed.value = serialise(cuda::findCallers(
                              caller, isCuda, toolkit, names, files, store, computed));
                          return computed;
                        },
                        relocated<std::vector<HostStep>>});
      };
      forEachSource(callingParts(planned), ask);
    }
    if (jobs.empty())
      return;
    const std::vector<JobResult> outcomes =
        round < maxCallerRounds ? run(jobs, {}) : std::vector<JobResult>();
    knowsCallers_ &= std::ranges::none_of(outcomes, &JobResult::wasStopped);
    paths_.clear();
    for (auto [index, question] : llvm::enumerate(questions)) {
      std::vector<HostStep> &steps = callers_[question.path];
      if (index < outcomes.size() && outcomes[index].ok()) {
        appendAll(steps, deserialise<std::vector<HostStep>>(outcomes[index].output));
        continue;
      }
      // A file that was not read may turn any GPU away.
      for (const std::string &identity : question.identities)
        steps.push_back({.from = unknownCaller(), .to = identity, .gpus = 0});
    }
  }
}

} // namespace cuarch
