#include "Source/Cuda/Host/Reach/HostSteps.h"

#include "Source/Cuda/Filter/Fingerprint.h"
#include "Source/Cuda/Host/Reach/DecidedNames.h"
#include "Source/Cuda/Host/Reach/DeviceQueries.h"
#include "Source/Cuda/Host/Reach/HostWalker.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/ADT/StringExtras.h>

namespace cuarch::host {

using namespace clang;
using namespace cuda;

namespace {

/// Whether the launch configuration that begins at a token has a third part other than 0.
bool givesSharedBytes(const Outline &outline, size_t at) {
  const std::vector<Token> &tokens = outline.tokens();
  for (int commas = 0; at + 2 < tokens.size() && tokens[at].isNot(tok::semi); ++at) {
    if (tokens[at].isOneOf(tok::l_paren, tok::l_square, tok::l_brace))
      at = outline.closing(at);
    else if (tokens[at].is(tok::comma) && ++commas == 2)
      return tokens[at + 1].isNot(tok::numeric_constant) || tokens[at + 1].getLength() != 1 ||
             !tokens[at + 2].isOneOf(tok::comma, tok::greatergreater);
  }
  return false;
}

/// Whether only this source can use the variable, and only to read what it was initialised with.
bool isPrivateConstant(const VarDecl &variable, const Ast &ast) {
  QualType element = ast.context().getBaseElementType(variable.getType());
  const CXXRecordDecl *record = element->getAsCXXRecordDecl();
  if (variable.isExternallyVisible() || (record && ast.source().isStandIn(record->getLocation())))
    return false;
  return element.isConstQualified() || (record && record->isLambda());
}

/// Walks the functions that are on a path to a kernel, and gathers their steps.
class StepCollector {
public:
  StepCollector(Scan &scan, HostWalker &walker)
      : ast_(scan.ast()), graph_(scan.graph()), walker_(walker) {}

  std::vector<HostStep> collect(const DeclarationSet &relevant,
                                const HostWalker::FunctionTest &isOnPath) {
    std::vector<const VarDecl *> constants;
    for (const Decl *declaration : ast_.otherDeclarations()) {
      const auto *variable = dyn_cast<VarDecl>(declaration);
      if (!variable || variable->isTemplated() || !variable->getInit() ||
          !relevant.declares(variable->getIdentifier()))
        continue;
      take(walker_.walk(*variable));
      if (isPrivateConstant(*variable, ast_))
        constants.push_back(variable);
      else
        take(walker_.release(*variable));
    }
    for (size_t next = 0; next < work_.size() || ast_.addVirtualFunctions(work_); ++next)
      if (const FunctionDecl *function = work_[next]; !isKernel(function) && isOnPath(function))
        take(walker_.walk(function));
    // A statement that was not understood may use any table.
    for (const VarDecl *variable : constants)
      if (walker_.hasDamage())
        take(walker_.release(*variable));
    for (const FunctionDecl *function : work_) {
      // Overloads and specialisations have types in their identities, as instantiations do.
      if (function->getTemplateSpecializationKind() != TSK_ImplicitInstantiation &&
          function->isExternallyVisible() && contains(identityOf(function, ast_), "<"))
        steps_.push_back(
            {.kind = HostStep::Kind::Offers, .to = identityOf(function, ast_), .gpus = 0});
      if (!isKernel(function) && isOnPath(function))
        addImplicitCallers(function);
    }
    return std::move(steps_);
  }

private:
  void take(const FunctionSummary &summary) {
    appendAll(steps_, summary.steps);
    for (const FunctionDecl *callee : summary.callees)
      work_.insert(callee->getCanonicalDecl());
  }

  void addImplicitCallers(const FunctionDecl *function) {
    if (findAnnotation(function, "test"))
      for (const std::string &runner : Libraries::builtin().words("test-runner"))
        steps_.push_back(
            {.from = functionIdentity(runner, runner, 0, ""), .to = identityOf(function, ast_)});
    // Each source that includes a header gets a copy of its static functions.
    if (!isa<CXXMethodDecl>(function) && !function->isExternallyVisible() &&
        function->getIdentifier() && !function->hasAttr<ConstructorAttr>() &&
        !graph_.isMentioned(function->getIdentifier()) &&
        !ast_.source().sources().isInMainFile(function->getLocation()))
      steps_.push_back({.from = unknownCaller(),
                        .to = identityOf(function, ast_),
                        .gpus = 0,
                        .possibleGpus = 0});
    // Whoever picks the object may go by the GPU, as a registry of kernels does. The objects of a
    // class that no other source sees are all made here.
    const auto *method = dyn_cast<CXXMethodDecl>(function);
    if (method && method->size_overridden_methods() > 0 &&
        (walker_.hasDamage() || !walker_.isAddressTaken(method) ||
         !ast_.source().sources().isInMainFile(method->getParent()->getLocation())))
      steps_.push_back({.from = unknownCaller(), .to = identityOf(method, ast_), .gpus = 0});
  }

  Ast &ast_;
  const NameGraph &graph_;
  HostWalker &walker_;
  llvm::SetVector<const FunctionDecl *> work_ = ast_.entryPoints();
  std::vector<HostStep> steps_;
};

} // namespace

bool asksForResources(Scan &scan) {
  for (StringRef call : {"cudaFuncSetAttribute", "cudaLaunchKernel", "cudaLaunchCooperativeKernel",
                         "cudaLaunchKernelEx", "cudaLaunchKernelExC"})
    if (scan.graph().isMentioned(scan.source().name(call)))
      return true;
  const std::vector<Token> &tokens = scan.outline().tokens();
  for (size_t at = 1; at + 2 < tokens.size(); ++at)
    if (tokens[at].is(tok::lessless) && tokens[at + 1].is(tok::less) &&
        givesSharedBytes(scan.outline(), at + 2))
      return true;
  return false;
}

std::vector<HostStep> findHostSteps(Scan &scan, const std::set<std::string> &otherFunctions,
                                    KnownHostSteps &known) {
  DeclarationSet seeds(scan.outline());
  for (const std::string &name : otherFunctions)
    seeds.addAll(scan.graph().mentioning(scan.source().name(name)));
  if (otherFunctions.empty()) {
    seeds = scan.kernels();
    seeds.addAll(scan.graph().mentioning(scan.source().name("cudaFuncSetAttribute")));
    seeds.addAll(mentioningAnyOf("test-runner", scan));
  }
  DeclarationSet relevant = scan.graph().usersOf(std::move(seeds));
  Slice slice(scan.source(), scan.outline(), relevant, Slice::Reading::Host);
  const HostContext context(scan, known.wantsAllSizes);
  const SliceDigests digests = fingerprintOf(scan, slice,
                                             {&relevant, &context.asking, &context.deviceAware,
                                              &context.usingClusters, &context.askingLimits});
  const std::string question = serialise(context.assignedWhenAsking, context.wantsSizes,
                                         context.wantsShapes, otherFunctions);
  auto [entry, isNew] = known.ofThisRun.try_emplace(serialise(digests.withinRun(), question));
  std::vector<HostStep> &steps = entry->second;
  if (!isNew || slice.empty())
    return steps;
  const std::string key = storeKey("host", scan, serialise(digests.acrossEdits(), question));
  if (auto stored = known.store.recall<std::vector<HostStep>>(key))
    return steps = std::move(*stored);

  Ast &ast = scan.parse(slice, "followed on the host");
  auto isOnPath = [&](const FunctionDecl *function) {
    return isLambdaCallOperator(function) ||
           (ast.declarationOf(function) && !ast.declarationOf(function)->isDevice &&
            scan.couldUse(function, relevant));
  };
  HostWalker walker(scan, context, relevant, [&](const FunctionDecl *function) {
    if (isKernel(function) || isOnPath(function))
      return true;
    std::string name = function->getNameAsString();
    return otherFunctions.contains(name) || Libraries::builtin().matches("test-runner", name);
  });
  steps = StepCollector(scan, walker).collect(relevant, isOnPath);
  sortUnique(steps);
  known.store.keep(key, steps);
  for (const HostStep &step : steps)
    if (isTracing() && step.kind != HostStep::Kind::OptIn && step.place && step.gpus != everyGpu)
      llvm::errs() << concat(step.place.path, ':', step.place.line, ": ",
                             unqualifiedName(step.from), " leads to ", unqualifiedName(step.to),
                             " on GPUs ", llvm::utohexstr(step.gpus), ", and perhaps ",
                             llvm::utohexstr(step.possibleGpus), '\n');
  return steps;
}

std::vector<HostStep> findDecisions(Scan &scan) {
  const DecidedNames names(scan.outline(), scan.graph().usersOf(askingDevice(scan)));
  std::vector<HostStep> steps;
  for (const std::string &name : llvm::concat<const std::string>(names.stored, names.functions))
    steps.push_back({.kind = HostStep::Kind::Decides, .to = name, .gpus = 0});
  return steps;
}

} // namespace cuarch::host
