#include "Source/Cuda/Host/Reach/HostWalker.h"

#include "Source/Cuda/Host/Reach/DecidedNames.h"
#include "Source/Cuda/Host/Reach/DeviceQueries.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Source/Cuda/Host/Reach/HostSteps.h"

namespace cuarch::host {

using namespace clang;

namespace {

constexpr size_t maxHostCallDepth = 24;

/// The project's declarations that name a word of the list, and all that could use those.
cuda::DeclarationSet usersOfAny(std::string_view list, cuda::Scan &scan) {
  const cuda::DeclarationSet naming = mentioningAnyOf(list, scan);
  return scan.graph().usersOf(scan.select(
      [&](const cuda::Declaration &declaration) { return naming.contains(declaration); }));
}

} // namespace

HostContext::HostContext(cuda::Scan &scan, bool wantsAllSizes)
    : asking(askingDevice(scan)), deviceAware(scan.graph().usersOf(asking)),
      usingClusters(usersOfAny("cluster-attribute", scan)),
      askingLimits(wantsAllSizes ? usersOfAny("launch-limits", scan)
                                 : cuda::DeclarationSet(scan.outline())),
      wantsSizes(wantsAllSizes || asksForResources(scan)), wantsShapes(wantsAllSizes) {
  const cuda::Outline &outline = scan.outline();
  for (const cuda::Declaration *asker : asking.members())
    for (size_t at = asker->begin; at + 1 < asker->end; ++at)
      if (outline.nameAt(at) && outline.tokens()[at + 1].is(tok::equal))
        assignedWhenAsking.insert(outline.nameAt(at)->getName().str());
  assignedWhenAsking.merge(DecidedNames(outline, deviceAware).stored);
}

HostWalker::HostWalker(cuda::Scan &scan, const HostContext &context,
                       const cuda::DeclarationSet &leading, FunctionTest isOfInterest)
    : scan_(scan), leading_(leading), isOfInterest_(std::move(isOfInterest)), context_(context),
      lowering_(scan.ast(), noPatterns_, unit_.files) {}

const FunctionSummary &HostWalker::walk(const FunctionDecl *function) {
  static const FunctionSummary tooDeep{
      .returning = Gpus::all().inDoubt(), .result = DeviceValue::undecided(), .asksDevice = true};
  if (depth_ > maxHostCallDepth)
    return tooDeep;
  auto [entry, isNew] = summaries_.try_emplace(function->getCanonicalDecl());
  FunctionSummary &summary = entry->second;
  if (const cuda::Body &body = scan_.ast().bodyOf(function); isNew && body.statement) {
    ++depth_;
    FunctionWalker(*this, cuda::identityOf(function, scan_.ast()), summary).run(body);
    --depth_;
  }
  return summary;
}

const FunctionSummary &HostWalker::walk(const VarDecl &variable) {
  auto [entry, isNew] = summaries_.try_emplace(variable.getCanonicalDecl());
  FunctionSummary &summary = entry->second;
  if (isNew)
    summary.result = FunctionWalker(*this, unknownCaller(), summary).evaluate(lowered(variable));
  return summary;
}

FunctionSummary HostWalker::release(const VarDecl &variable) {
  FunctionSummary summary;
  FunctionWalker(*this, unknownCaller(), summary).release(walk(variable).result);
  return summary;
}

const Node &HostWalker::lowered(const cuda::Body &body) {
  auto [entry, isNew] = code_.try_emplace(body.function);
  if (isNew)
    entry->second = lowering_.lower(body).body;
  return entry->second;
}

const Node &HostWalker::lowered(const VarDecl &variable) {
  auto [entry, isNew] = code_.try_emplace(variable.getCanonicalDecl());
  if (const Expr *initial = variable.getAnyInitializer(); isNew && initial)
    entry->second = lowering_.lower(*initial, variable.getType());
  return entry->second;
}

bool HostWalker::leadsToLaunch(const FunctionDecl *function) {
  if (cuda::isKernel(function))
    return true;
  if (!isOfInterest_(function))
    return false;
  // While it is being asked, a call back to it leads nowhere new.
  if (auto [known, isNew] = leadsToLaunch_.try_emplace(function->getCanonicalDecl()); !isNew)
    return known->second;
  const std::vector<const FunctionDecl *> callees = walk(function).callees;
  const bool leads = llvm::any_of(callees, std::bind_front(&HostWalker::leadsToLaunch, this));
  return leadsToLaunch_[function->getCanonicalDecl()] = leads;
}

bool HostWalker::leadsToUnsizedLaunch(const FunctionDecl *function, size_t depth) {
  if (depth == 0 || cuda::isKernel(function) || !leadsToLaunch(function))
    return false;
  const FunctionSummary &summary = walk(function);
  const std::vector<const FunctionDecl *> callees = summary.callees;
  return llvm::any_of(summary.steps,
                      [](const HostStep &step) {
                        return step.kind == HostStep::Kind::Launch &&
                               (!step.threads || step.isSizeInDoubt);
                      }) ||
         llvm::any_of(callees, [&](const FunctionDecl *callee) {
           return leadsToUnsizedLaunch(callee, depth - 1);
         });
}

bool HostWalker::isSetFromDevice(const ValueDecl &storage) const {
  if (scan_.source().isStandIn(storage.getLocation()))
    return false;
  const auto *variable = dyn_cast<VarDecl>(&storage);
  QualType type = storage.getType();
  return heldDeviceValue_.contains(&storage) ||
         ((!variable || !variable->isLocalVarDeclOrParm()) &&
          (type->isIntegralOrEnumerationType() || type->isFunctionPointerType()) &&
          storage.getIdentifier() &&
          context_.assignedWhenAsking.contains(std::string_view(storage.getName())));
}

} // namespace cuarch::host
