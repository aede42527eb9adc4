#include "Source/Cuda/Device/DevicePass.h"

#include "Source/Cuda/Device/Diagnostics.h"
#include "Source/Cuda/Device/Idleness.h"
#include "Source/Cuda/Device/InstantiationBudget.h"
#include "Source/Cuda/Device/Redefinitions.h"
#include "Source/Cuda/Device/Resources.h"
#include "Source/Cuda/Device/UseFinder.h"
#include "Source/Cuda/Device/Withholding.h"
#include "Source/Cuda/Filter/Fingerprint.h"
#include "Source/Cuda/Host/Reach/Launches.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/AST/ASTContext.h>
#include <llvm/ADT/StringExtras.h>

namespace cuarch::cuda {
namespace {

using namespace clang;

/// A source with fewer tokens of its own is read whole, since that costs next to nothing.
constexpr size_t smallSourceTokens = 3000;

bool isSmall(const Outline &outline) {
  size_t tokens = 0;
  for (const Declaration &declaration : outline.declarations())
    tokens += declaration.isStandIn ? 0 : declaration.end - declaration.begin;
  return tokens < smallSourceTokens;
}

/// The names whose addresses a `__device__` variable is initialised with.
NameSet namesInDeviceTables(const Outline &outline) {
  NameSet names;
  for (const Declaration &variable : outline.declarations()) {
    if (variable.kind != Declaration::Kind::Other || !variable.isDevice || variable.isTemplate)
      continue;
    bool isInInitialiser = false;
    for (size_t at = variable.begin; at < variable.end; ++at) {
      isInInitialiser |= outline.tokens()[at].isOneOf(tok::equal, tok::l_brace);
      if (isInInitialiser && outline.nameAt(at) &&
          !outline.tokens()[at + 1].isOneOf(tok::l_paren, tok::less))
        names.insert(outline.nameAt(at));
    }
  }
  return names;
}

class DevicePass {
public:
  DevicePass(Scan &scan, const Suspects &suspects, const Survey::Test &isSuspect,
             Launches &launches, bool isProbe)
      : scan_(scan), suspects_(suspects), launches_(launches), survey_(scan, isSuspect),
        failing_(scan.outline()), sharing_(scan.graph().usersOf(suspects.sharedMemory)),
        varying_(scan.graph().usersOf(scan.markedByArch())),
        idle_(findPossiblyIdleKernels(scan, varying_)), spared_(scan.outline()),
        inDeviceTables_(namesInDeviceTables(scan.outline())) {
    failing_.addAll(suspects.features);
    if (readsEverything() || isSmall(scan.outline())) {
      failing_.addAll(scan.select([](const Declaration &) { return true; }));
      idle_ = varying_;
    } else if (!isProbe && !idle_.empty()) {
      spareKernelsWithFallbacks();
    }
    // The front end refuses a template only where it is used, and anything else as it stands.
    for (const Declaration *suspect : suspects.frontEnd.members())
      if (suspect->isTemplate || suspect->isMember)
        failing_.add(suspect);
    failing_ = scan.graph().usersOf(std::move(failing_));
    failing_.addAll(suspects.frontEnd);
  }

  DeviceReading read(KnownReadings &known) {
    DeclarationSet kernels = kernelsOfInterest();
    DeclarationSet relevant = scan_.graph().usersOf(kernels);
    relevant.addAll(failing_);
    relevant.addAll(findNamesakes(scan_));
    Slice slice(scan_.source(), scan_.outline(), relevant, Slice::Reading::Device);
    auto [entry, isNew] = known.try_emplace(
        {fingerprintOf(scan_, slice, {&kernels, &failing_, &sharing_, &varying_, &idle_}),
         suspects_.featureNames});
    if (isNew) {
      if (!slice.empty()) {
        if (isTracing())
          traceReasons(kernels);
        scan_.parse(slice);
        readFunctions(survey_.explore(relevant));
        appendAll(reading_.uses, findRedefinitions(scan_));
      }
      readDiagnostics(scan_, varying_, reading_);
      entry->second = std::move(reading_);
    }
    DeviceReading reading = entry->second;
    readArchBranches(scan_, reading);
    for (const Declaration *kernel : scan_.kernels().members())
      if (spared_.contains(*kernel))
        reading.sparedPlaces.insert(placeOf(*kernel));
      else if (varying_.contains(*kernel) && !idle_.contains(*kernel))
        reading.workingPlaces.insert(placeOf(*kernel));
    return reading;
  }

private:
  static bool readsEverything() {
    const char *trace = std::getenv("CUARCH_TRACE");
    return trace && StringRef(trace) == "all";
  }

  void spareKernelsWithFallbacks() {
    DeclarationSet withholding = findWithholding(scan_);
    for (const Declaration *kernel :
         std::exchange(idle_, DeclarationSet(scan_.outline())).members())
      (withholding.contains(*kernel) ? idle_ : spared_).add(kernel);
  }

  void traceReasons(const DeclarationSet &kernels) const {
    auto countIn = [&](const DeclarationSet &set) {
      return llvm::count_if(kernels.members(), [&](auto *kernel) { return set.contains(*kernel); });
    };
    llvm::errs() << concat(scan_.source().input().path, ": parsed for ", kernels.members().size(),
                           " kernels: ", countIn(sharing_), " share memory, ", countIn(idle_),
                           " may be idle, ", countIn(failing_),
                           " may fail. Suspect: ", llvm::join(suspects_.featureNames, ", "), '\n');
  }

  Place placeOf(const Declaration &declaration) const {
    return scan_.source().placeOf(
        SourceRange(scan_.outline().tokens()[declaration.nameToken].getLocation()));
  }

  bool mayBeEmpty(const Declaration &kernel) const {
    Name name = scan_.outline().nameAt(kernel.nameToken);
    return idle_.contains(kernel) && name && launches_.mayLaunchAnyNamed(name->getName().str());
  }

  DeclarationSet kernelsOfInterest() const {
    DeclarationSet kernels(scan_.outline());
    bool anyFunctorFails = llvm::any_of(failing_.members(), [](const Declaration *one) {
      return one->isDevice && !one->isStandIn;
    });
    for (const Declaration *kernel : scan_.kernels().members())
      if (failing_.contains(*kernel) || sharing_.contains(*kernel) ||
          suspects_.launchBounds.contains(*kernel) || mayBeEmpty(*kernel) ||
          (kernel->isTemplate && anyFunctorFails))
        kernels.add(kernel);
    return kernels;
  }

  void readFunctions(std::vector<const FunctionDecl *> functions) {
    addUninstantiatedKernels(functions);
    UseFinder finder(scan_, survey_, failing_);
    InstantiationBudget budget(scan_.ast().context());
    size_t kernels = 0;
    size_t wholeKernels = 0;
    llvm::erase_if(functions, [&](const FunctionDecl *function) {
      bool mayFail = isEmitted(function) && scan_.couldUse(function, failing_);
      kernels += mayFail && isKernel(function);
      bool isFollowed = budget.spend(function, [&] {
        std::optional<Unresolved> gap = mayFail ? finder.follow(function) : std::nullopt;
        wholeKernels += mayFail && isKernel(function) && !gap;
        noteGap(std::move(gap));
        if (isKernel(function) && isEmitted(function) && !function->isTemplated())
          readKernel(function);
      });
      if (!isFollowed)
        noteGap(Unresolved{
            scan_.source().placeOf(SourceRange(function->getLocation())),
            concat(function->getNameAsString(),
                   " has more instantiations than can be afforded; only the first were checked")});
      return !isFollowed;
    });
    for (const FunctionDecl *function : functions) {
      if (!scan_.couldUse(function, failing_))
        continue;
      finder.noteWritten(function);
      if (std::optional<SourceRange> launch = survey_.summaryOf(function).lostLaunch)
        noteGap(gapAt(scan_.source(), *launch, "the kernel launched here was not understood"));
    }
    reading_.uses = finder.finish();
    if (isTracing())
      llvm::errs() << concat(scan_.source().input().path, ": ", wholeKernels, " of ", kernels,
                             " kernels were analysed to the end\n");
  }

  /// One is enough to tell that the source was not wholly understood.
  void noteGap(std::optional<Unresolved> gap) {
    if (gap && reading_.unresolved.empty())
      reading_.unresolved.push_back(std::move(*gap));
  }

  /// A launch that was not understood instantiates nothing, and the template stands in.
  void addUninstantiatedKernels(std::vector<const FunctionDecl *> &functions) {
    Ast &ast = scan_.ast();
    DeclarationSet found(scan_.outline());
    DeclarationSet damaged(scan_.outline());
    for (const FunctionDecl *function : functions) {
      if (isKernel(function))
        found.add(ast.declarationOf(function));
      else if (!ast.bodyOf(function).fault.empty())
        damaged.add(ast.declarationOf(function));
    }
    for (const FunctionDecl *kernel : ast.functions()) {
      const Declaration *written = isKernel(kernel) ? ast.declarationOf(kernel) : nullptr;
      if (written && !found.contains(*written) &&
          llvm::any_of(scan_.graph().mentioning(kernel->getIdentifier()).members(),
                       [&](const Declaration *user) { return damaged.contains(*user); }))
        functions.push_back(kernel);
    }
  }

  /// Whether nvcc compiles the function to device code for its own sake.
  bool isEmitted(const FunctionDecl *function) const {
    const Declaration *written = scan_.ast().declarationOf(function);
    if (!written)
      return false;
    if (isKernel(function))
      return function->isExternallyVisible() || function->isTemplateInstantiation() ||
             !scan_.graph().mentioning(function->getIdentifier()).empty();
    if (written->isDevice && inDeviceTables_.contains(function->getIdentifier()))
      return !function->isTemplated();
    const CompileOptions &options = scan_.source().input().options;
    return (options.relocatable || options.unoptimised) && written->isDevice &&
           function->isExternallyVisible() && !function->getMostRecentDecl()->isInlined() &&
           function->getTemplateSpecializationKind() != TSK_ImplicitInstantiation;
  }

  void readKernel(const FunctionDecl *kernel) {
    Ast &ast = scan_.ast();
    const Declaration &written = *ast.declarationOf(kernel);
    KernelFacts facts{.identity = identityOf(kernel, ast),
                      .name = displayName(kernel),
                      .place = placeOf(written)};
    readLaunchBounds(kernel, scan_.source(), facts);
    if (scan_.couldUse(kernel, sharing_))
      readSharedMemory(kernel, scan_, survey_, sharing_, facts);
    if (mayBeEmpty(written) && launches_.mayLaunch(facts.identity))
      readWork(kernel, written, facts);
    if (facts.place && (facts.work != KernelFacts::Work::Some || facts.sharedBytes > 0 ||
                        facts.minBlocks > 1 || facts.maxThreads > 1024))
      reading_.kernels.push_back(std::move(facts));
  }

  void readWork(const FunctionDecl *kernel, const Declaration &written, KernelFacts &facts) {
    Interpreter::Result run = Interpreter::run(scan_.ast(), kernel, {.untilFirstEffect = true});
    if (run.hasEffect || run.gaveUp) {
      if (scan_.ast().bodyOf(kernel).state != Body::State::Pattern)
        reading_.working.insert(facts.identity);
      return;
    }
    for (const Branch &branch : scan_.source().directives().branches()) {
      if (branch.firstToken <= written.body || branch.firstToken >= written.end)
        continue;
      if (branch.doubt)
        return;
      if (branch.restsOnArch && !facts.guard)
        facts.guard = scan_.source().placeOf(branch);
    }
    facts.work = run.traps ? KernelFacts::Work::OnlyTraps : KernelFacts::Work::None;
  }

  Scan &scan_;
  const Suspects &suspects_;
  Launches &launches_;
  Survey survey_;
  /// The declarations that could come to use something that fails to compile, that could come to
  /// use static shared memory, and that could differ between architectures.
  DeclarationSet failing_;
  DeclarationSet sharing_;
  DeclarationSet varying_;
  /// The kernels that may be left without work.
  DeclarationSet idle_;
  DeclarationSet spared_;
  NameSet inDeviceTables_;
  DeviceReading reading_;
};

} // namespace

DeviceReading readDevicePass(Scan &scan, const std::vector<DeviceTarget> &targets, bool isProbe,
                             FeatureJudge &judge, Launches &launches, KnownReadings &known) {
  Suspects suspects = findSuspects(scan, targets, judge);
  auto isSuspect = [&](const Feature &feature) { return judge.isSuspect(feature, targets); };
  return DevicePass(scan, suspects, isSuspect, launches, isProbe).read(known);
}

} // namespace cuarch::cuda
