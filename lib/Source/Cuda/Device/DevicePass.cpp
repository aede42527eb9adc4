#include "Source/Cuda/Device/DevicePass.h"

#include "Source/Cuda/Device/Diagnostics.h"
#include "Source/Cuda/Device/Doubts.h"
#include "Source/Cuda/Device/KernelReader.h"
#include "Source/Cuda/Device/Omissions.h"
#include "Source/Cuda/Device/Redefinitions.h"
#include "Source/Cuda/Device/Restrictions.h"
#include "Source/Cuda/Device/UseFinder.h"
#include "Source/Cuda/Filter/Fingerprint.h"
#include "Source/Cuda/Summary/FeaturesInTokens.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {
namespace {

using namespace clang;

class DevicePass {
public:
  DevicePass(Scan &scan, const Relevance &relevance, const FeatureTest &isSuspect,
             const std::set<std::string> *onlyKernels, DeviceReading &reading)
      : scan_(scan), ast_(scan.ast()), relevance_(relevance), onlyKernels_(onlyKernels),
        reading_(reading), calls_(scan, isSuspect), finder_(scan, calls_),
        omissions_(scan, relevance, calls_, reading_), restrictions_(scan, calls_, reading_),
        kernels_(scan, relevance, calls_, reading_) {}

  /// Reads the roots, and all that they have nvcc compile.
  void readKernels(const Slice &slice, const DeclarationSet &roots) {
    for (const FunctionDecl *function : ast_.entryPoints())
      if (isAskedBy(function, roots))
        work_.insert(function);
    if (!onlyKernels_)
      omissions_.checkDeclarations(slice);
    readWaiting();
  }

  void readDeclarations() {
    for (const Decl *declaration : ast_.otherDeclarations())
      readDeclaration(declaration);
  }

  /// After those two. Returns whether it met no further kernel.
  bool readRest() {
    size_t kernels = kernels_.count();
    work_.insert_range(ast_.entryPoints());
    readWaiting();
    if (onlyKernels_)
      return false;
    auto wasRead = [&](const FunctionDecl *member) {
      // The member of a class that was not yet complete is known by its template alone.
      return member->isTemplated() ? llvm::any_of(work_,
                                                  [&](const FunctionDecl *one) {
                                                    return one->getTemplateInstantiationPattern() ==
                                                           member->getDefinition();
                                                  })
                                   : work_.contains(member->getCanonicalDecl());
    };
    ast_.beginGuessing();
    std::set<std::pair<const FunctionDecl *, const FunctionDecl *>> checked;
    for (const Link &open : openMembers_)
      if (checked.emplace(open.from, open.to).second && !wasRead(open.to))
        omissions_.checkUncalledMember(open, wasRead);
    for (const Link &given : uncalled_)
      if (!reachedPatterns_.contains(given.to->getLocation()))
        omissions_.checkUncalledFunctor(given);
    reading_.uses = finder_.finish();
    appendAll(reading_.uses, findRedefinitions(scan_));
    return kernels_.count() == kernels;
  }

private:
  bool isAskedBy(const FunctionDecl *entry, const DeclarationSet &roots) {
    if (!entry->isTemplateInstantiation()) {
      const Declaration *written = ast_.declarationOf(entry);
      return written && roots.contains(*written);
    }
    // Its point of instantiation may be an earlier `extern template`.
    if (entry->getTemplateSpecializationKind() == TSK_ExplicitInstantiationDefinition)
      return true;
    std::optional<size_t> token = ast_.tokenAt(entry->getPointOfInstantiation());
    const Declaration *asker = token ? scan_.outline().declarationAt(*token) : nullptr;
    // What a template asks for may be for a root's sake.
    return !asker || asker->isPattern || roots.contains(*asker) ||
           scan_.outline().isExplicitInstantiation(*asker);
  }

  void readWaiting() {
    auto isWanted = [&](const NamedDecl *named) {
      return isa<FunctionDecl>(named) || relevance_.wanted.declares(named->getIdentifier());
    };
    while (next_ < work_.size() || ast_.addVirtualFunctions(work_) ||
           ast_.addInstantiations(work_, isWanted) || addTemplatesOfLostLaunches())
      readFunction(work_[next_++]);
    if (!onlyKernels_)
      readGivenFunctors();
  }

  /// A `__device__` variable has nvcc emit the functions whose addresses it holds.
  void readDeclaration(const Decl *declaration) {
    if (onlyKernels_ || declaration->isTemplated())
      return;
    Summary summary = calls_.summaryOfDeclaration(declaration);
    finder_.noteWritten(summary);
    const auto *variable = dyn_cast<VarDecl>(declaration);
    if (variable)
      restrictions_.check(*variable);
    for (const Link &link : summary.links) {
      work_.insert(link.to);
      if (!variable || variable->getType()->isArithmeticType() ||
          isa<CXXConstructorDecl>(link.to) || link.to->isConstexpr())
        continue;
      std::optional<size_t> token = ast_.tokenAt(variable->getLocation());
      if (const Declaration *written = token ? scan_.outline().declarationAt(*token) : nullptr;
          written && written->isDevice)
        follow(link.to, Reach::Certain);
    }
  }

  void readFunction(const FunctionDecl *function) {
    // It is here only because it is named: another pass has read it, or no one asks.
    if (isKernel(function) && !scan_.couldUse(function, relevance_.wanted) &&
        !function->isTemplateInstantiation())
      return;
    if (isKernel(function) && onlyKernels_) {
      kernels_.compare(function, *onlyKernels_);
    } else if (isKernel(function) || (!onlyKernels_ && isEmitted(function))) {
      Reachable reachable = follow(function, Reach::Certain);
      if (isKernel(function))
        kernels_.read(function, reachable);
    } else if (!reached_.contains(function) && scan_.couldUse(function, relevance_.wanted)) {
      const Summary &summary = calls_.summaryOf(function);
      finder_.noteWritten(summary);
      omissions_.checkCompiled(function);
      appendAll(givenOnHost_, summary.givenFunctors);
      appendAll(openMembers_, summary.openMembers);
      for (const Link &link : summary.links)
        work_.insert(link.to);
    }
  }

  Reachable follow(const FunctionDecl *root, Reach reach) {
    Reachable reachable = calls_.reachableFrom(root);
    for (const Reachable::Function &each : reachable.functions) {
      const FunctionDecl *function = each.declaration;
      if (!reached_.insert(function).second)
        continue;
      const Summary &summary = *each.summary;
      omissions_.checkEmitted(function);
      restrictions_.check(function, relevance_.varying);
      appendAll(givenOnDevice_, summary.givenFunctors);
      llvm::copy_if(summary.openMembers, std::back_inserter(givenOnDevice_), [](const Link &open) {
        return isa<CXXConstructorDecl>(open.to) && !open.to->isTemplated() &&
               open.from->getNameAsString().starts_with("emplace");
      });
      for (const Link &link : summary.links)
        if (isKernel(link.to))
          work_.insert(link.to);
      if (const FunctionDecl *pattern = function->getTemplateInstantiationPattern())
        reachedPatterns_.insert(pattern->getLocation());
    }
    finder_.follow(root, reachable, reach);
    return reachable;
  }

  /// A library may call a functor where its stand-in does not.
  void readGivenFunctors() {
    llvm::copy_if(givenOnHost_, std::back_inserter(givenOnDevice_), [&](const Link &given) {
      return isDeviceCode(given.to, ast_) &&
             (!ast_.bodyOf(given.from).statement || omissions_.hasDamagedStandIn());
    });
    // NOLINTNEXTLINE(modernize-loop-convert): following one may add more
    for (size_t next = 0; next < givenOnDevice_.size(); ++next) {
      Link given = givenOnDevice_[next];
      if (reached_.contains(given.to->getCanonicalDecl()) ||
          reachedPatterns_.contains(given.to->getLocation()))
        continue;
      if (!given.to->isTemplated())
        follow(given.to, Reach::Possible);
      else
        uncalled_.push_back(given);
    }
    givenOnDevice_.clear();
  }

  /// A launch that was not understood instantiates nothing, and the template stands in.
  bool addTemplatesOfLostLaunches() {
    size_t before = work_.size();
    // With a header missing, so do the templates on the way to it.
    bool followsHost = scan_.source().directives().lacksDeviceHeaders();
    for (const FunctionDecl *function : ast_.functions())
      if (!onlyKernels_ && function->isTemplated() && omissions_.mayHaveLost(function) &&
          (isKernel(function) || (followsHost && !isDeviceCode(function, ast_))) &&
          !reachedPatterns_.contains(function->getLocation()))
        work_.insert(function->getCanonicalDecl());
    return work_.size() > before;
  }

  /// Whether nvcc compiles a function that is no kernel to device code for its own sake.
  bool isEmitted(const FunctionDecl *function) const {
    if (function->hasAttr<UsedAttr>() && isDeviceCode(function, ast_))
      return true;
    const CompileOptions &options = scan_.source().input().options;
    const Declaration *written =
        options.relocatable || options.unoptimised ? ast_.declarationOf(function) : nullptr;
    const TemplateSpecializationKind kind = function->getTemplateSpecializationKind();
    return written && written->isDevice && function->isExternallyVisible() &&
           (kind == TSK_ExplicitInstantiationDefinition ||
            (kind != TSK_ImplicitInstantiation && !function->getMostRecentDecl()->isInlined()));
  }

  Scan &scan_;
  Ast &ast_;
  const Relevance &relevance_;
  const std::set<std::string> *onlyKernels_;
  DeviceReading &reading_;
  CallGraph calls_;
  UseFinder finder_;
  Omissions omissions_;
  Restrictions restrictions_;
  KernelReader kernels_;
  llvm::SetVector<const FunctionDecl *> work_;
  size_t next_ = 0;
  /// What is emitted as device code, and the places of the templates among it.
  llvm::DenseSet<const FunctionDecl *> reached_;
  llvm::DenseSet<SourceLocation> reachedPatterns_;
  std::vector<Link> openMembers_;
  std::vector<Link> givenOnHost_;
  std::vector<Link> givenOnDevice_;
  std::vector<Link> uncalled_;
};

/// The kernels with these identities' names, and the code that instantiates them.
DeclarationSet findLaunchersOf(const std::set<std::string> &identities, Scan &scan) {
  NameSet names;
  for (const std::string &identity : identities)
    names.insert(scan.source().name(unqualifiedName(identity)));
  return scan.graph().dependentsOf(scan.select([&](const Declaration &one) {
    return one.isKernel && names.contains(scan.outline().nameAt(one.nameToken));
  }));
}

/// Whether the slice holds anything but a feature that could be at fault: code that differs by
/// target, shared memory, launch bounds or a second definition of an intrinsic.
bool couldHoldFault(const Scan &scan, const Relevance &relevance, const Slice &slice) {
  const std::array words{scan.source().name("__shared__"), scan.source().name("__launch_bounds__")};
  const Outline &outline = scan.outline();
  for (const Declaration &one : outline.declarations()) {
    if (slice.contains(one) &&
        (relevance.varying.contains(one) || relevance.byToolkit.contains(one)))
      return true;
    for (size_t at = one.begin; at < slice.endOf(one); ++at)
      if (holds(words, outline.nameAt(at)) ||
          (!one.isStandIn && outline.tokens()[at].is(tok::kw___float128)))
        return true;
  }
  return !findNamesakes(scan).empty();
}

DeviceReading readSlice(Scan &scan, const Relevance &relevance, const Slice &slice,
                        const FeatureTest &isSuspect, const std::set<std::string> *onlyKernels,
                        Arch arch, SharedKernels &shared) {
  auto parse = [&](const Slice &part, std::string_view purpose) {
    scan.parse(part, concat("parsed for ", arch.sm(), purpose));
  };
  const DeclarationSet roots = kernelsAndLaunchers(scan, relevance);
  const SharedKernels::Query query{scan, relevance, roots, isSuspect};
  std::optional<SharedKernels::Kernels> same =
      onlyKernels || slice.empty() ? std::nullopt : shared.find(query);
  DeviceReading reading = same ? same->reading : DeviceReading();
  SharedKernels::Bodies usedBodies;
  SharedKernels::Features usedFeatures;
  if (same) {
    Relevance rest = relevance;
    rest.wanted = DeclarationSet(scan.outline());
    for (const Declaration *one : relevance.wanted.members())
      if (one->isPattern || !roots.contains(*one))
        rest.wanted.add(one);
    Slice others(scan.source(), scan.outline(), rest.wanted, Slice::Reading::OtherDeviceCode);
    parse(others, ", but for its kernels");
    DevicePass pass(scan, rest, isSuspect, nullptr, reading);
    pass.readKernels(others, DeclarationSet(scan.outline()));
    pass.readDeclarations();
    pass.readRest();
    shared.remember(query, std::move(*same));
  } else if (!slice.empty()) {
    parse(slice, onlyKernels ? ", to compare kernels" : "");
    SharedKernels::Features met;
    auto isSuspectMet = [&](const Feature &feature) {
      const PtxInstruction &instruction = feature.instruction;
      return met[{instruction.name, instruction.operandCount, feature.kind}] = isSuspect(feature);
    };
    DevicePass pass(scan, relevance, isSuspectMet, onlyKernels, reading);
    pass.readKernels(slice, roots);
    usedBodies = SharedKernels::keysOf(scan, scan.ast().usedBodies());
    pass.readDeclarations();
    usedFeatures = met;
    if (!pass.readRest())
      usedBodies.clear();
    reading.treeBytes = scan.ast().bytes();
  }
  reading.isComplete = !onlyKernels;
  readClangErrors(scan, relevance, reading);
  if (!usedBodies.empty())
    shared.remember(query, {std::move(usedBodies), std::move(usedFeatures), reading});
  return reading;
}

} // namespace

DeviceReading readDevicePass(Scan &scan, const std::vector<DeviceTarget> &targets,
                             const std::set<std::string> *onlyKernels, FeatureJudge &judge,
                             KnownReadings &known) {
  FeatureTest isSuspect = [&](const Feature &feature) { return judge.isSuspect(feature, targets); };
  Relevance relevance = findRelevance(scan);
  if (onlyKernels)
    relevance.wanted = findLaunchersOf(*onlyKernels, scan);
  Slice slice(scan.source(), scan.outline(), relevance.wanted, Slice::Reading::Device);
  const std::set<std::string> asked =
      onlyKernels ? *onlyKernels : findFeaturesInTokens(scan, slice, isSuspect);
  // The source is open whatever Clang makes of it, so only a fault is worth the parse.
  if (scan.source().directives().lacksDeviceHeaders() && asked.empty() && !known.wantsKernels &&
      !isUnfiltered() && !couldHoldFault(scan, relevance, slice)) {
    DeviceReading reading{.isComplete = false};
    readClangErrors(scan, relevance, reading);
    readDirectives(scan, relevance, reading);
    return reading;
  }
  const SliceDigests digests = fingerprintOf(
      scan, slice,
      {&relevance.wanted, &relevance.varying, &relevance.byToolkit, &relevance.namedKernels});
  const std::string question = serialise(onlyKernels != nullptr, asked);
  auto [entry, isNew] = known.whole.try_emplace(
      serialise(digests.withinRun(), question, isUnfiltered() ? known.whole.size() : 0));
  if (isNew) {
    const std::string key = storeKey("device", scan, serialise(digests.acrossEdits(), question));
    const Input &input = scan.source().input();
    // Any other reading holds only until one of its files changes.
    const std::string exactKey = storeKey(
        "device, exactly", scan,
        serialise(digests.withinRun(), question, digestOfFiles(scan), input.arch, input.options));
    std::optional<DeviceReading> stored;
    for (const std::string *each : {&key, &exactKey})
      if (!stored && !isUnfiltered())
        stored = known.store.recall<DeviceReading>(*each);
    entry->second = stored ? *stored
                           : readSlice(scan, relevance, slice, isSuspect, onlyKernels,
                                       targets.front().arch, known.kernels);
    if (!stored)
      known.store.keep(entry->second.isPlain() ? key : exactKey, entry->second);
    known.treeBytes += entry->second.treeBytes;
  }
  DeviceReading reading = entry->second;
  readDirectives(scan, relevance, reading);
  return reading;
}

} // namespace cuarch::cuda
