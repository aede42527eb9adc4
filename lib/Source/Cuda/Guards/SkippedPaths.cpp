#include "Source/Cuda/Guards/SkippedPaths.h"

#include "Source/Cuda/Summary/Summary.h"

namespace cuarch::cuda {
namespace {

/// Whether the word is a trap, a function that calls one, or a macro that leads to either.
bool leadsToTrap(Name word, Scan &scan, NameSet &seen) {
  if (!word || !seen.insert(word).second || word->isStr("assert"))
    return false;
  if (isTrap(word->getName()))
    return true;
  if (const clang::MacroInfo *macro = scan.source().preprocessor().getMacroInfo(word))
    return llvm::any_of(macro->tokens(), [&](const clang::Token &token) {
      return leadsToTrap(token.getIdentifierInfo(), scan, seen);
    });
  return scan.graph().mentioning(scan.source().name("__trap")).declares(word);
}

/// Whether a branch does more than refuse.
bool doesWork(const std::vector<Name> &words, Scan &scan) {
  NameSet seen;
  return llvm::count(words, nullptr) > 0 && llvm::none_of(words, [&](Name word) {
           return word && (word->isStr("error") || leadsToTrap(word, scan, seen));
         });
}

class PathFinder {
public:
  explicit PathFinder(const Preprocessed &source) : directives_(source.directives()) {
    Input other = source.input();
    for (Arch arch : other.toolkit.archs) {
      other.arch = arch;
      macros_.emplace(arch, other.macros());
    }
  }

  /// The architectures for which a branch that was skipped would be taken.
  ArchSet takers(const Branch &branch) const {
    ArchSet archs;
    for (const auto &[arch, macros] : macros_)
      if (wouldTake(branch, macros))
        archs.insert(arch);
    return archs;
  }

private:
  bool wouldTake(const Branch &branch, const MacroValues &macros) const {
    for (const Branch *earlier = branch.previous; earlier; earlier = earlier->previous)
      if (wouldHold(*earlier, macros))
        return false;
    return branch.condition.mentions().empty() ? branch.previous != nullptr
                                               : wouldHold(branch, macros);
  }

  bool wouldHold(const Branch &branch, const MacroValues &macros) const {
    // `#ifdef HAS_FP8` turns where the test that defines the macro does.
    for (const Condition::Mention &mention : branch.condition.mentions())
      if (const Branch *origin = directives_.originOf(mention.name);
          origin && !origin->taken && !mention.isDefined && origin->condition.varies())
        return branch.taken != origin->condition.holds(macros).value_or(false);
    return branch.condition.varies() ? branch.condition.holds(macros).value_or(branch.taken)
                                     : branch.taken;
  }

  const Directives &directives_;
  std::map<Arch, MacroValues> macros_;
};

} // namespace

std::vector<SkippedPath> findSkippedPaths(Scan &scan) {
  const Preprocessed &source = scan.source();
  std::vector<std::pair<const Branch *, const Declaration *>> skipped;
  for (const Branch &branch : source.directives().branches())
    if (branch.restsOnArch && !branch.taken && !branch.doubt)
      if (const Declaration *holder = scan.outline().declarationAround(branch.firstToken);
          holder && !holder->isStandIn && (holder->isKernel || holder->isDevice))
        skipped.emplace_back(&branch, holder);
  if (skipped.empty())
    return {};

  DeclarationSet used = scan.graph().usedBy(scan.kernels());
  PathFinder finder(source);
  std::vector<SkippedPath> paths;
  for (const auto &[branch, holder] : skipped) {
    ArchSet takers = used.contains(*holder) ? finder.takers(*branch) : ArchSet();
    bool isElse = branch->condition.mentions().empty();
    if (!takers.empty() && doesWork(source.directives().wordsOf(*branch), scan))
      paths.push_back({source.placeOf(isElse ? *branch->previous : *branch), std::move(takers)});
  }
  return paths;
}

} // namespace cuarch::cuda
