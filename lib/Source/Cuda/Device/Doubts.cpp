#include "Source/Cuda/Device/Doubts.h"

#include "Features/StandIns.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

void readMissingHeaders(const Preprocessed &source, DeviceReading &reading) {
  const Directives &directives = source.directives();
  bool lacksNames = holds(reading.gaps, Gap::Cause::UnknownName, &Gap::cause);
  // What Clang then refuses is most likely for want of them.
  if (directives.lacksDeviceHeaders())
    std::erase_if(reading.gaps, [](const Gap &gap) {
      return gap.cause == Gap::Cause::UnknownName || gap.cause == Gap::Cause::NotUnderstood;
    });
  for (const MissingHeader &header : directives.missingHeaders())
    if (!header.isForHost || (!directives.lacksDeviceHeaders() &&
                              (lacksNames || llvm::any_of(reading.gaps, [&](const Gap &gap) {
                                 return gap.cause == Gap::Cause::UnknownFlags &&
                                        header.couldDefine(gap.subject);
                               }))))
      reading.addGap(gapAt(source, header.location, Gap::Cause::MissingHeader,
                           header.name + " was not found", header.name));
}

/// Tells whether an `#if` that cannot be decided could change the device code.
class DoubtJudge {
public:
  DoubtJudge(Scan &scan, const DeclarationSet &launching)
      : scan_(scan), directives_(scan.source().directives()), kernels_(scan.kernels()),
        device_(scan.graph().mentioning(scan.source().name("__device__"))), launching_(launching) {
    device_.addAll(kernels_);
    device_ = scan.graph().usedBy(std::move(device_));
    for (const Declaration *one : launching.members())
      if (one->isPattern && !one->isStandIn && one->hasBody())
        templates_.insert(scan.outline().nameAt(one->nameToken));
  }

  bool matters(const Branch &first) const {
    const Declaration *holder = scan_.outline().declarationAround(first.firstToken);
    if (holder && !holder->isHostFunction() && device_.contains(*holder))
      return true;
    if (directives_.definesOnlyLinkage(first))
      return false;
    for (const Branch *arm = &first; arm; arm = arm->next)
      if (includesCode(*arm) || namesDeviceCode(*arm) || (!holder && declaresForDevice(*arm)))
        return true;
    return false;
  }

private:
  bool includesCode(const Branch &arm) const {
    return llvm::any_of(directives_.includesOf(arm), [&](const std::string &header) {
      return !isHostLibraryHeader(header) &&
             !findStandIn(header, scan_.source().input().toolkit.version);
    });
  }

  bool isDeviceWord(Name word, NameSet &seen) const {
    if (!word || !seen.insert(word).second)
      return false;
    if (isOneOf(word->getName(), {"__device__", "__global__", "error", "static_assert"}) ||
        kernels_.declares(word) || templates_.contains(word))
      return true;
    const MacroInfo *macro = scan_.source().preprocessor().getMacroInfo(word);
    return macro && llvm::any_of(macro->tokens(), [&](const Token &token) {
             return isDeviceWord(token.getIdentifierInfo(), seen);
           });
  }

  bool namesDeviceCode(const Branch &arm) const {
    NameSet seen;
    return llvm::any_of(directives_.wordsOf(arm),
                        [&](Name word) { return isDeviceWord(word, seen); });
  }

  /// A test of a macro that it defines is a doubt of its own.
  bool declaresForDevice(const Branch &arm) const {
    return llvm::any_of(directives_.namesDeclaredIn(arm), [&](Name name) {
      return llvm::any_of(directives_.doubtfulExpansionsOf(name),
                          [&](size_t token) {
                            const Declaration *user = scan_.outline().declarationAt(token);
                            return !user || device_.contains(*user) || launching_.contains(*user);
                          }) ||
             llvm::any_of(scan_.graph().mentioning(name).members(), [&](const Declaration *user) {
               return !user->isStandIn && device_.contains(*user);
             });
    });
  }

  Scan &scan_;
  const Directives &directives_;
  DeclarationSet kernels_;
  /// Device code, and all that it could use.
  DeclarationSet device_;
  const DeclarationSet &launching_;
  /// The names of the templates that lead to a kernel.
  NameSet templates_;
};

void readDoubts(Scan &scan, const Relevance &relevance, DeviceReading &reading) {
  const Directives &directives = scan.source().directives();
  std::optional<DoubtJudge> judge;
  for (const Branch &branch : directives.branches()) {
    if (!branch.doubt || (branch.previous && branch.previous->doubt))
      continue;
    bool restsOnArch = false;
    for (const Branch *arm = &branch; arm; arm = arm->next)
      restsOnArch |= arm->restsOnArch;
    // A missing header is a gap already.
    if (!restsOnArch && directives.lacksDeviceHeaders())
      continue;
    if (restsOnArch || (judge ? *judge : judge.emplace(scan, relevance.launching)).matters(branch))
      reading.addGap(
          gapAt(scan.source(), branch.directive.getBegin(), Gap::Cause::UnknownFlags,
                concat("this test ", restsOnArch ? "of the architecture " : "", "rests on ",
                       branch.doubt->getName(), ", whose value is not known"),
                branch.doubt->getName().str()));
  }
}

/// What such a branch declares may decide any use, and be folded without a trace.
bool declaresConstants(const Outline &outline, const Branch &branch) {
  return !outline.declarationAround(branch.firstToken) &&
         llvm::any_of(outline.declarationsIn(branch.firstToken, branch.endToken),
                      [](const Declaration &one) { return !one.hasBody() || one.isConstexpr; });
}

/// The host may launch an instantiation that this pass never makes.
void readSkippedLaunches(const Scan &scan, const Branch &branch, DeviceReading &reading) {
  const Declaration *holder = scan.outline().declarationAround(branch.firstToken);
  if (!holder || !holder->isHostFunction())
    return;
  DeclarationSet templates =
      scan.select([](const Declaration &one) { return one.isKernel && one.isPattern; });
  for (Name word : scan.source().directives().wordsOf(branch))
    if (word && templates.declares(word))
      reading.addGap(gapAt(scan.source(), branch.directive.getBegin(), Gap::Cause::HostTest,
                           concat("this test keeps some architectures from instantiating kernel ",
                                  word->getName())));
}

void readGuardedNames(const Scan &scan, const Branch &branch, DeviceReading &reading) {
  const Outline &outline = scan.outline();
  for (const Declaration &inside : outline.declarationsIn(branch.firstToken, branch.endToken))
    for (Name name : inside.names)
      reading.guardedNames[name->getName().str()] |= inside.kind == Declaration::Kind::Function;
  // Its locals, and its macros.
  for (Name name : scan.source().directives().namesDeclaredIn(branch))
    reading.guardedNames.try_emplace(name->getName().str(), false);
}

} // namespace

void readDirectives(Scan &scan, const Relevance &relevance, DeviceReading &reading) {
  const Directives &directives = scan.source().directives();
  readDoubts(scan, relevance, reading);
  readMissingHeaders(scan.source(), reading);
  if (std::optional<size_t> stray = scan.outline().strayBracket())
    reading.addGap(gapAt(scan.source(), scan.outline().tokens()[*stray].getLocation(),
                         Gap::Cause::NotUnderstood, "this bracket has no partner"));
  for (const Branch &branch : directives.branches()) {
    if (!branch.restsOnArch)
      continue;
    if (!branch.taken) {
      readSkippedLaunches(scan, branch, reading);
      for (FeatureUse &use : reading.uses)
        if (use.feature.kind == Feature::Kind::Undefined && use.reach && !use.restsOnArch)
          use.restsOnArch = llvm::any_of(directives.wordsOf(branch), [&](Name word) {
            return word && isOneOf(word->getName(), {use.feature.instruction.name, "include"});
          });
      continue;
    }
    readGuardedNames(scan, branch, reading);
    if (branch.doubt && declaresConstants(scan.outline(), branch))
      for (FeatureUse &use : reading.uses)
        use.isDoubtful = true;
  }
  for (const ArchExpansion &expansion : directives.archExpansions())
    reading.guardedNames.try_emplace(expansion.macro->getName().str(), false);
}

} // namespace cuarch::cuda
