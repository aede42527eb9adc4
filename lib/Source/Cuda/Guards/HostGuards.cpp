#include "Source/Cuda/Guards/GuardFaults.h"
#include "Support/Collections.h"

namespace cuarch::cuda {
namespace {

using namespace clang;

class HostGuardFinder {
public:
  explicit HostGuardFinder(Scan &scan)
      : scan_(scan), source_(scan.source()), outline_(scan.outline()),
        directives_(source_.directives()) {}

  std::vector<GuardFault> find() {
    for (const Branch &branch : directives_.branches()) {
      if (!branch.restsOnArch || branch.doubt || source_.isStandIn(branch.directive.getBegin()))
        continue;
      const Declaration *holder = outline_.declarationAround(branch.firstToken);
      if (!branch.taken && holder && branch.firstToken > holder->body)
        checkDeadBranch(branch, *holder);
      else if (branch.taken && branch.testsArch && !holder)
        checkDeclarations(branch);
    }
    for (const ArchExpansion &expansion : directives_.archExpansions())
      checkMacro(expansion);
    return std::move(faults_);
  }

private:
  std::string nameOf(const Declaration &declaration) const {
    Name name = outline_.nameAt(declaration.nameToken);
    return name ? name->getName().str() : "an operator";
  }

  /// Whether a token of the function is host code for certain.
  bool isHostCode(const Declaration &function, size_t token) const {
    if (!function.isHostFunction() || function.isStandIn)
      return false;
    bool lacksHeaders = !directives_.missingHeaders().empty();
    for (size_t at = function.begin; at < token; ++at) {
      Name name = outline_.nameAt(at);
      // A macro from a missing header may stand for `__device__`.
      if (name && (name->isStr("__device__") ||
                   (lacksHeaders && at < function.nameToken && name->getLength() > 4 &&
                    name->getName() == name->getName().upper())))
        return false;
    }
    return true;
  }

  /// The directive of the chain that asks about the architecture.
  static const Branch &askerOf(const Branch &branch) {
    const Branch *asker = &branch.first();
    while (!asker->restsOnArch)
      asker = asker->next;
    return *asker;
  }

  /// Whether it is skipped for want of a macro that only a device pass defines.
  bool awaitsDeviceMacro(const Branch &branch) const {
    return llvm::any_of(branch.condition.mentions(), [&](const Condition::Mention &mention) {
      const Branch *origin = directives_.originOf(mention.name);
      return origin && !mention.isDefined && origin->testsArch;
    });
  }

  void checkDeadBranch(const Branch &branch, const Declaration &function) {
    if (!isHostCode(function, branch.firstToken) ||
        (!branch.testsArch && !awaitsDeviceMacro(branch)))
      return;
    // The device pass reads host functions too, so these work as they are meant to.
    std::vector<Name> words = directives_.wordsOf(branch);
    if (words.empty() || !words[0] ||
        isOneOf(words[0]->getName(), {"error", "warning", "pragma", "static_assert"}))
      return;
    faults_.push_back({.kind = GuardFault::Kind::InHostFunction,
                       .place = source_.placeOf(askerOf(branch)),
                       .name = nameOf(function),
                       .kernelsLeftOut = kernelsAmong(words)});
  }

  std::vector<std::string> kernelsAmong(const std::vector<Name> &words) const {
    std::vector<std::string> kernels;
    for (const Declaration &declared : outline_.declarations())
      if (Name name = declared.isKernel ? outline_.nameAt(declared.nameToken) : nullptr;
          name && holds(words, name))
        appendNew(kernels, name->getName().str());
    return kernels;
  }

  /// The toolkit's targets that are sure to take this branch, as the host does.
  ArchSet archsAlsoTaking(const Branch &taken) const {
    for (const Branch *outer = taken.parent; outer; outer = outer->parent)
      if (outer->restsOnArch)
        return {};
    auto goesAlike = [&](const Branch &arm, const MacroValues &macros) {
      const Condition &test = arm.condition;
      return llvm::none_of(test.mentions(),
                           [&](const Condition::Mention &mention) {
                             return directives_.originOf(mention.name) != nullptr;
                           }) &&
             (!test.varies() || test.holds(macros) == arm.taken);
    };
    ArchSet archs;
    Input device = source_.input();
    for (Arch arch : device.toolkit.archs) {
      device.arch = arch;
      const MacroValues macros = device.macros();
      const Branch *arm = &taken;
      while (arm && goesAlike(*arm, macros))
        arm = arm->previous;
      if (!arm)
        archs.insert(arch);
    }
    return archs;
  }

  bool isInOtherArm(const Branch &taken, Name name) const {
    for (const Branch *arm = &taken.first(); arm; arm = arm->next)
      if (arm != &taken && arm->testsArch && holds(directives_.wordsOf(*arm), name))
        return true;
    return false;
  }

  bool isUnguardedHostCode(size_t token) const {
    const Declaration *function = outline_.declarationAt(token);
    return function && isHostCode(*function, token) &&
           !directives_.archGuardAt(outline_.tokens()[token].getLocation());
  }

  void report(const Branch &guard, Name name, size_t use, bool isFunction = false) {
    if (reported_.insert(name).second)
      faults_.push_back({.kind = GuardFault::Kind::DecidesHostName,
                         .place = source_.placeOf(askerOf(guard)),
                         .name = name->getName().str(),
                         .other = nameOf(*outline_.declarationAt(use)),
                         .use = source_.placeOf(SourceRange(outline_.tokens()[use].getLocation())),
                         .alikeOn = isFunction ? archsAlsoTaking(guard) : ArchSet()});
  }

  void checkDeclarations(const Branch &branch) {
    for (const Declaration &declared :
         outline_.declarationsIn(branch.firstToken, branch.endToken)) {
      Name name = outline_.nameAt(declared.nameToken);
      if (!name || declared.owner || declared.isDevice || declared.isKernel || declared.isStandIn ||
          declared.kind == Declaration::Kind::Class || !isInOtherArm(branch, name))
        continue;
      for (const Declaration *user : scan_.graph().mentioning(name).members())
        for (size_t at = user->body; at < user->end; ++at)
          if (outline_.nameAt(at) == name && isUnguardedHostCode(at))
            report(branch, name, at, declared.isHostFunction());
    }
  }

  void checkMacro(const ArchExpansion &expansion) {
    const Branch *origin = expansion.origin;
    if (!origin || !origin->testsArch || origin->doubt || reported_.contains(expansion.macro) ||
        source_.isStandIn(origin->directive.getBegin()))
      return;
    const MacroInfo *macro = source_.preprocessor().getMacroInfo(expansion.macro);
    bool isConstantOrType =
        macro && macro->isObjectLike() && !macro->tokens_empty() &&
        (macro->getNumTokens() == 1 || macro->tokens().front().is(tok::l_paren));
    if (isConstantOrType && isUnguardedHostCode(expansion.token) &&
        isInOtherArm(*origin, expansion.macro))
      report(*origin, expansion.macro, expansion.token);
  }

  Scan &scan_;
  const Preprocessed &source_;
  const Outline &outline_;
  const Directives &directives_;
  NameSet reported_;
  std::vector<GuardFault> faults_;
};

} // namespace

std::vector<GuardFault> findHostGuards(Scan &scan) { return HostGuardFinder(scan).find(); }

} // namespace cuarch::cuda
