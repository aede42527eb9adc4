#include "Source/Cuda/Device/Diagnostics.h"

#include "Features/StandIns.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <clang/Basic/DiagnosticLex.h>
#include <clang/Basic/DiagnosticSema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// Headers such as <sys/epoll.h> or <GL/gl.h> hold no device code, and no test of the architecture.
bool isForHostAlone(const MissingHeader &header) {
  if (isHostLibraryHeader(header.name))
    return true;
  std::string name = toLower(header.name);
  return header.isAngled && isOneOf(path::extension(name), {"", ".h"}) &&
         llvm::none_of(std::array{"cu", "nv", "nccl", "gpu", "kernel", "device"},
                       [&](std::string_view word) { return contains(name, word); });
}

bool isAssertion(const ClangDiagnostic &diagnostic) {
  return diagnostic.id == diag::err_static_assert_failed ||
         diagnostic.id == diag::err_static_assert_requirement_failed;
}

bool isUndeclared(const ClangDiagnostic &diagnostic) {
  return holds(std::array<unsigned, 9>{diag::err_undeclared_var_use,
                                       diag::err_undeclared_var_use_suggest, diag::err_no_member,
                                       diag::err_no_member_suggest, diag::err_unknown_typename,
                                       diag::err_no_template, diag::err_no_member_template,
                                       diag::err_typename_nested_not_found,
                                       diag::err_undeclared_use},
               diagnostic.id);
}

class DiagnosticReader {
public:
  DiagnosticReader(Scan &scan, const DeclarationSet &varying, DeviceReading &reading)
      : source_(scan.source()), outline_(scan.outline()), directives_(source_.directives()),
        varying_(varying), reading_(reading) {}

  void read() {
    readMissingHeaders();
    bool isFirst = true;
    for (const ClangDiagnostic &diagnostic : source_.diagnostics()) {
      if (diagnostic.id == diag::err_pp_hash_error)
        readErrorDirective(diagnostic);
      else if (source_.isStandIn(diagnostic.location))
        continue;
      else if (isAssertion(diagnostic))
        readAssertion(diagnostic);
      else if (isUndeclared(diagnostic))
        readUndeclared(diagnostic);
      else if (isFirst && diagnostic.id < diag::DIAG_START_AST &&
               directives_.missingHeaders().empty() && !isInHostFunction(diagnostic.location))
        reading_.unresolved.push_back(
            gapAt(source_, diagnostic.location, "this is not understood: " + diagnostic.message));
      isFirst = false;
    }
  }

private:
  void readMissingHeaders() {
    bool leftGap = !reading_.unresolved.empty();
    for (const MissingHeader &header : directives_.missingHeaders())
      if (Place place = source_.placeOf(header.location);
          place && (leftGap || !isForHostAlone(header)))
        reading_.unresolved.push_back(
            {place, header.name + " was not found", Unresolved::Kind::MissingHeader});
  }

  /// The project's own line: an `#error` in a stand-in is shown where that is included.
  SourceLocation inProject(SourceLocation location) const {
    const SourceManager &sources = source_.sources();
    while (location.isValid() && source_.isStandIn(location))
      location = sources.getIncludeLoc(sources.getFileID(location));
    return location;
  }

  void readErrorDirective(const ClangDiagnostic &diagnostic) {
    const Branch *guard = nullptr;
    bool isDoubtful = false;
    for (const Branch *branch = diagnostic.branch; branch; branch = branch->parent) {
      guard = guard || !branch->restsOnArch ? guard : branch;
      isDoubtful |= branch->doubt != nullptr;
    }
    SourceLocation location = inProject(diagnostic.location);
    std::string text(trim(diagnostic.message, " \""));
    if (!guard || isDoubtful) {
      if (location.isValid())
        reading_.unresolved.push_back(
            gapAt(source_, location, "an #error is reached, so a flag may be missing: " + text));
      return;
    }
    Failure failure{.kind = Failure::Kind::Assertion,
                    .name = "#error",
                    .needs = text,
                    .symptom = "error: #error " + diagnostic.message,
                    .place = source_.placeOf(location),
                    .guard = source_.placeOf(*guard),
                    .inFrontEnd = true};
    const SourceManager &sources = source_.sources();
    while ((location = sources.getIncludeLoc(sources.getFileID(location))).isValid())
      if (Place place = source_.placeOf(location))
        failure.chain.insert(failure.chain.begin(), {"#include", place});
    reading_.failures.push_back(std::move(failure));
  }

  const Declaration *declarationAt(SourceLocation location) const {
    const std::vector<Token> &tokens = source_.tokens();
    auto token = llvm::find_if(tokens, [&](const Token &one) {
      // What is missing is reported at the end of the token before.
      return one.getLocation() == location || one.getEndLoc() == location;
    });
    return outline_.declarationAt(token - tokens.begin());
  }

  bool isInHostFunction(SourceLocation location) const {
    const Declaration *declaration = declarationAt(location);
    return declaration && declaration->isHostFunction();
  }

  void readAssertion(const ClangDiagnostic &diagnostic) {
    auto varies = [&](SourceLocation location) {
      const Declaration *declaration = declarationAt(location);
      return declaration && varying_.contains(*declaration);
    };
    // After any other error, a type may have been taken for `int`.
    bool isSound = llvm::all_of(source_.diagnostics(), [&](const ClangDiagnostic &other) {
      return isAssertion(other) || &other > &diagnostic || source_.isStandIn(other.location);
    });
    if (!isSound || directives_.doubtAt(diagnostic.location) ||
        (!varies(diagnostic.location) && llvm::none_of(diagnostic.trail, varies)))
      return;
    StringRef message = diagnostic.message;
    StringRef text = diagnostic.id == diag::err_static_assert_failed ? message.split(": ").second
                                                                     : message.split("': ").second;
    const Branch *guard = directives_.archGuardAt(diagnostic.location);
    Failure failure{.kind = Failure::Kind::Assertion,
                    .name = "static_assert",
                    .needs = text.str(),
                    .symptom = concat("error: static assertion failed",
                                      text.empty() ? "" : concat(" with \"", text, '"')),
                    .place = source_.placeOf(diagnostic.location),
                    .guard = guard ? source_.placeOf(*guard) : Place(),
                    .inFrontEnd = true};
    for (SourceLocation location : diagnostic.trail)
      if (Place place = source_.placeOf(location))
        failure.chain.push_back({"template", place});
    reading_.suspectedFailures.push_back(std::move(failure));
  }

  void readUndeclared(const ClangDiagnostic &diagnostic) {
    if (!directives_.missingHeaders().empty() || directives_.doubtAt(diagnostic.location))
      return;
    const SourceManager &sources = source_.sources();
    auto [file, offset] = sources.getDecomposedSpellingLoc(diagnostic.location);
    StringRef word = sources.getBufferData(file).substr(offset).take_while(isIdentifierChar);
    if (!undeclared_.insert(source_.name(word)).second)
      return;
    for (const Branch &branch : directives_.branches()) {
      if (!branch.restsOnArch || branch.taken || outline_.declarationAround(branch.firstToken) ||
          !holds(directives_.wordsOf(branch), source_.name(word)))
        continue;
      reading_.suspectedFailures.push_back(
          {.kind = Failure::Kind::Undeclared,
           .name = word.str(),
           .symptom = concat("error: identifier \"", word, "\" is undefined"),
           .place = source_.placeOf(diagnostic.location),
           .guard = source_.placeOf(branch),
           .inFrontEnd = true});
      return;
    }
  }

  const Preprocessed &source_;
  const Outline &outline_;
  const Directives &directives_;
  const DeclarationSet &varying_;
  DeviceReading &reading_;
  NameSet undeclared_;
};

void readDoubtfulGuard(const Scan &scan, const Branch &branch, DeviceReading &reading) {
  reading.unresolved.push_back(
      gapAt(scan.source(), branch.directive.getBegin(),
            concat("this test of the architecture rests on ", branch.doubt->getName(),
                   ", whose value is not known")));
  // What it declares may decide any use, and be folded without a trace.
  if (!scan.outline().declarationAround(branch.firstToken) && branch.taken)
    for (const Declaration &inside :
         scan.outline().declarationsIn(branch.firstToken, branch.endToken))
      if (!inside.hasBody() || inside.isConstexpr)
        for (FeatureUse &use : reading.uses)
          use.isDoubtful = true;
}

} // namespace

void readArchBranches(const Scan &scan, DeviceReading &reading) {
  for (const Branch &branch : scan.source().directives().branches()) {
    if (!branch.restsOnArch)
      continue;
    if (branch.doubt && (!branch.previous || !branch.previous->doubt))
      readDoubtfulGuard(scan, branch, reading);
    for (const Declaration &inside :
         scan.outline().declarationsIn(branch.firstToken, branch.endToken))
      for (Name name : inside.names)
        reading.guardedNames.insert(name->getName().str());
  }
}

Unresolved gapAt(const Preprocessed &source, SourceRange range, std::string reason) {
  Place place = source.placeOf(range);
  return {place ? place : Place{source.input().path}, std::move(reason),
          source.directives().missingHeaders().empty() ? Unresolved::Kind::Other
                                                       : Unresolved::Kind::MissingHeader};
}

void readDiagnostics(Scan &scan, const DeclarationSet &varying, DeviceReading &reading) {
  DiagnosticReader(scan, varying, reading).read();
}

} // namespace cuarch::cuda
