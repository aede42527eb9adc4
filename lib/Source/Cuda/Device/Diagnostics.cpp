#include "Source/Cuda/Device/Diagnostics.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

class ErrorReader {
public:
  ErrorReader(Scan &scan, const Relevance &relevance, DeviceReading &reading)
      : scan_(scan), source_(scan.source()), directives_(source_.directives()),
        relevance_(relevance), reading_(reading) {}

  void read() {
    for (const ClangDiagnostic &error : source_.diagnostics()) {
      reading_.errorPlaces.insert(source_.placeOf(error.location));
      if (error.id == diag::err_pp_hash_error)
        readErrorDirective(error);
      else if (error.id < diag::DIAG_START_PARSE)
        reading_.addGap(gapAt(source_, error.location, Gap::Cause::NotUnderstood,
                              "this is not understood: " + error.message));
      else if (error.isAssertion())
        readAssertion(error);
      else if (error.isUndeclaredName() || error.isMismatch())
        readUndeclared(error);
    }
  }

private:
  /// The project's own line: an `#error` in a stand-in is shown where that is included.
  SourceLocation inProject(SourceLocation location) const {
    const SourceManager &sources = source_.sources();
    while (location.isValid() && source_.isStandIn(location))
      location = sources.getIncludeLoc(sources.getFileID(location));
    return location;
  }

  void readErrorDirective(const ClangDiagnostic &error) {
    const Branch *guard = nullptr;
    bool isDoubtful = false;
    bool restsOnToolkit = false;
    for (const Branch *branch = error.branch; branch; branch = branch->parent) {
      guard = guard || !branch->restsOnArch ? guard : branch;
      isDoubtful |= branch->doubt != nullptr;
      restsOnToolkit |= branch->restsOnToolkit;
    }
    SourceLocation location = inProject(error.location);
    std::string text(trim(error.message, " \""));
    Gap gap = gapAt(source_, location, Gap::Cause::UnknownFlags,
                    "an #error is reached, so a flag may be missing: " + text);
    if (isDoubtful || (!guard && !restsOnToolkit))
      return reading_.addGap(std::move(gap));
    Failure failure{.kind = Failure::Kind::Assertion,
                    .name = "#error",
                    .needs = text,
                    .symptom = "error: #error " + error.message,
                    .place = source_.placeOf(location),
                    .guard = source_.placeOf(guard ? *guard : *error.branch),
                    .inFrontEnd = true};
    reading_.errorPlaces.insert(failure.place);
    const SourceManager &sources = source_.sources();
    while ((location = sources.getIncludeLoc(sources.getFileID(location))).isValid())
      if (Place place = source_.placeOf(location))
        failure.chain.insert(failure.chain.begin(), {"#include", place});
    if (restsOnToolkit)
      reading_.suspectedFailures.push_back(
          {std::move(failure), guard != nullptr, true, std::move(gap)});
    else
      reading_.failures.push_back(std::move(failure));
  }

  bool liesIn(const ClangDiagnostic &error, const DeclarationSet &set) const {
    auto isInSet = [&](SourceLocation location) {
      std::optional<size_t> token = scan_.ast().tokenAt(location);
      const Declaration *holder = token ? scan_.outline().declarationAt(*token) : nullptr;
      return holder && set.contains(*holder);
    };
    return isInSet(error.location) || llvm::any_of(error.trail, isInSet);
  }

  std::vector<CallStep> chainOf(const ClangDiagnostic &error) const {
    std::vector<CallStep> chain;
    for (SourceLocation location : error.trail)
      if (Place place = source_.placeOf(location))
        chain.push_back({"template", place});
    return chain;
  }

  void readAssertion(const ClangDiagnostic &error) {
    StringRef message = error.message;
    StringRef text =
        message.split(error.id == diag::err_static_assert_failed ? ": " : "': ").second;
    Gap gap = gapAt(
        source_, error.location, Gap::Cause::NotUnderstood,
        concat("a static_assert fails, and no architecture or toolkit was found to be the cause",
               text.empty() ? "" : ": ", text));
    if (directives_.lacksDeviceHeaders() || directives_.doubtAt(error.location) ||
        source_.isStandIn(error.location) || scan_.ast().isOfGuess(error))
      return reading_.addGap(std::move(gap));
    const Branch *guard = directives_.archGuardAt(error.location);
    reading_.suspectedFailures.push_back(
        {{.kind = Failure::Kind::Assertion,
          .name = "static_assert",
          .needs = text.str(),
          .symptom = concat("error: static assertion failed",
                            text.empty() ? "" : concat(" with \"", text, '"')),
          .place = source_.placeOf(error.location),
          .chain = chainOf(error),
          .guard = guard ? source_.placeOf(*guard) : Place(),
          .inFrontEnd = true},
         liesIn(error, relevance_.varying),
         liesIn(error, relevance_.byToolkit),
         std::move(gap)});
  }

  /// The arm for other architectures that could declare the name, if any.
  const Branch *skippedDeclarerOf(Name name, SourceLocation use) {
    if (skipped_.empty())
      for (const Branch &branch : directives_.branches())
        if (branch.restsOnArch && !branch.taken)
          skipped_.emplace_back(&branch, NameSet(llvm::from_range, directives_.wordsOf(branch)));
    std::optional<size_t> token = scan_.ast().tokenAt(use);
    const Declaration *user = token ? scan_.outline().declarationAt(*token) : nullptr;
    for (Name word : {name, source_.name("include")})
      for (const auto &[branch, words] : skipped_) {
        const Declaration *holder = scan_.outline().declarationAround(branch->firstToken);
        if (words.contains(word) &&
            (!holder || holder == user || words.contains(source_.name("define"))))
          return branch;
      }
    return nullptr;
  }

  void readUndeclared(const ClangDiagnostic &error) {
    if (directives_.lacksDeviceHeaders() || directives_.doubtAt(error.location) ||
        source_.isStandIn(error.location) || scan_.ast().isOfGuess(error))
      return;
    // A mismatch is reported beside the name, which is then the first that its message quotes.
    StringRef word = error.isUndeclaredName()
                         ? source_.wordAt(error.location)
                         : StringRef(error.message).split('\'').second.take_until([](char c) {
                             return c == '\'' || c == '<';
                           });
    word = word.substr(word.find_last_of(": ") + 1);
    if (word.empty() || !undeclared_.insert(source_.name(word)).second)
      return;
    const Branch *guard = skippedDeclarerOf(source_.name(word), error.location);
    if (!guard)
      return;
    // `Omissions` gives the gap, where the code matters.
    reading_.suspectedFailures.push_back(
        {{.kind = Failure::Kind::Undeclared,
          .name = word.str(),
          .needs = error.isUndeclaredName() ? "" : "the form of it that is used here",
          .symptom = error.isUndeclaredName()
                         ? concat("error: identifier \"", word, "\" is undefined")
                         : "",
          .place = source_.placeOf(error.location),
          .chain = chainOf(error),
          .guard = source_.placeOf(*guard),
          .inFrontEnd = true},
         true});
  }

  Scan &scan_;
  const Preprocessed &source_;
  const Directives &directives_;
  const Relevance &relevance_;
  DeviceReading &reading_;
  NameSet undeclared_;
  std::vector<std::pair<const Branch *, NameSet>> skipped_;
};

} // namespace

void readClangErrors(Scan &scan, const Relevance &relevance, DeviceReading &reading) {
  ErrorReader(scan, relevance, reading).read();
}

} // namespace cuarch::cuda
