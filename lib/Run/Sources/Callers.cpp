// A test of the device is often in another file than the launch. Such files are read only where a
// rule has something to report, and only if they name a function on the way to it.

#include "Run/Sources/SourceLibrary.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace cuarch {
namespace {

/// How many files up the callers of a launch are followed.
constexpr int maxCallerRounds = 6;

/// Whether the text since the last statement could be no more than a function's result type.
bool endsInResultType(llvm::StringRef text) {
  llvm::StringRef head = text.substr(text.find_last_of(";{}") + 1);
  bool hasName = false;
  for (llvm::StringRef line : llvm::split(head, '\n')) {
    line = line.trim(" \t\r\\");
    if (line.empty() || llvm::StringRef("/*#").contains(line.front()))
      continue;
    if (line.contains("&&") || line.contains("->") || line.contains("<<") ||
        !llvm::all_of(line, [](char c) {
          return isIdentifierChar(c) || llvm::StringRef(" \t:<>,*&\"").contains(c);
        }))
      return false;
    for (const std::string &word : splitWords(line, " \t:<>,*&"))
      if (isOneOf(word, {"return", "else", "do", "throw", "case", "default"}))
        return false;
    hasName = isIdentifierChar(line.back()) || llvm::StringRef(">*&").contains(line.back());
  }
  // A comment or a macro on the name's own line was passed over, and may hide anything.
  llvm::StringRef last = head.substr(head.rfind('\n') + 1).ltrim();
  return hasName && (last.empty() || isIdentifierChar(last.front()));
}

/// Whether the name is written other than as a declaration has it, after its type.
bool mayUse(llvm::StringRef text, std::string_view name) {
  for (size_t at = 0; (at = text.find(name, at)) != llvm::StringRef::npos; at += name.size()) {
    llvm::StringRef before = text.take_front(at);
    llvm::StringRef rest = text.drop_front(at + name.size());
    if ((before.empty() || !isIdentifierChar(before.back())) &&
        (rest.empty() || !isIdentifierChar(rest.front())) && !endsInResultType(before))
      return true;
  }
  return false;
}

/// A function as a caller's text must name it. A method's name alone, such as `run`, is in too many
/// files: its class must be named too.
struct Callee {
  std::string name;
  std::string scope;

  auto operator<=>(const Callee &) const = default;
};

/// Which files may call which functions, by their text. One that cannot be read may call any.
class Mentions {
public:
  explicit Mentions(FileSystem &files) : files_(files) {}

  bool has(std::string_view path, const Callee &callee, bool needsUse) {
    auto [known, isNew] = known_.try_emplace({path, callee, needsUse});
    if (!isNew)
      return known->second;
    const SourceFile *file = files_.read(std::string(path));
    return known->second = file ? contains(file->text(), callee.name) &&
                                      contains(file->text(), callee.scope) &&
                                      (!needsUse || mayUse(file->text(), callee.name))
                                : files_.exists(std::string(path));
  }

private:
  FileSystem &files_;
  std::map<std::tuple<std::string_view, Callee, bool>, bool> known_;
};

/// A file, and the functions that it may call.
struct CallerQuestion {
  std::string path;
  std::set<std::string> identities;
};

} // namespace

void SourceLibrary::findCallers() {
  auto &[targets, selection, request, files, search, store] = *making_;
  knowsCallers_ = true;
  std::set<std::pair<std::string, std::string>> asked;
  Mentions mentions(files);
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
              std::ranges::any_of(texts->second, [&](std::string_view text) {
                // Most of a target's sources see the declaration.
                return mentions.has(text, callee, isCuda && text != source.path);
              })) {
            names.insert(callee.name);
            question.identities.insert(identities.begin(), identities.end());
          }
        if (names.empty())
          return;
        for (const std::string &name : names)
          asked.emplace(source.path, name);
        const Toolkit &toolkit = planned.toolkit();
        // The headers of a CUDA source are where its own analysis found them.
        const Unit *unit = isCuda ? unitOf(source, planned) : nullptr;
        Source caller{source.path, std::make_shared<CompileOptions>(
                                       unit ? unit->compilation.options
                                            : givenOptions(source, planned.settings()))};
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
      for (const Target *part : callingParts(planned)) {
        for (const Source &source : part->sources)
          ask(source, true);
        for (const Source &source : part->hostSources)
          ask(source, false);
      }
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
