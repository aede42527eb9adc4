#include "Source/Cuda/Host/Reach/HostWalker.h"

#include "Source/Cuda/Filter/Fingerprint.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <llvm/ADT/StringExtras.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr size_t maxHostCallDepth = 24;

/// It stands for code that is not followed, and that any GPU gets to.
std::string unknownCaller() { return functionIdentity("", "", 0, "."); }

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

} // namespace

HostWalker::HostWalker(Scan &scan, std::function<bool(const FunctionDecl *)> isOfInterest)
    : scan_(scan), isOfInterest_(std::move(isOfInterest)), asking_(scan.outline()),
      deviceAware_(scan.outline()) {
  for (StringRef property : devicePropertyNames())
    for (const Declaration *asker : scan.graph().mentioning(scan.source().name(property)).members())
      if (!asker->isStandIn)
        asking_.add(asker);
  deviceAware_ = scan.graph().usersOf(asking_);
}

const HostWalker::Walk &HostWalker::walk(const FunctionDecl *function) {
  static const Walk tooDeep{
      .returning = Gpus::all().inDoubt(), .result = Quantity::undecided(), .asksDevice = true};
  if (depth_ > maxHostCallDepth)
    return tooDeep;
  auto [entry, isNew] = walks_.try_emplace(function->getCanonicalDecl());
  Walk &walk = entry->second;
  if (const Body &body = scan_.ast().bodyOf(function); isNew && body.statement) {
    ++depth_;
    FunctionWalker(*this, identityOf(function, scan_.ast()), walk).run(body);
    --depth_;
  }
  return walk;
}

HostWalker::Walk HostWalker::walkInitialiser(const VarDecl &variable) {
  Walk walk;
  FunctionWalker(*this, unknownCaller(), walk).evaluate(variable.getInit());
  return walk;
}

bool asksForSharedMemory(Scan &scan) {
  for (StringRef call : {"cudaFuncSetAttribute", "cudaLaunchKernel", "cudaLaunchCooperativeKernel"})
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
  }
  DeclarationSet relevant = scan.graph().usersOf(std::move(seeds));
  Slice slice(scan.source(), scan.outline(), relevant, Slice::Reading::Host);
  auto [entry, isNew] = known.try_emplace(fingerprintOf(scan, slice, {&relevant}));
  std::vector<HostStep> &steps = entry->second;
  if (!isNew || slice.empty())
    return steps;

  Ast &ast = scan.parse(slice);
  auto isOnPath = [&](const FunctionDecl *function) {
    return isLambdaCallOperator(function) ||
           (ast.declarationOf(function) && !ast.declarationOf(function)->isDevice &&
            scan.couldUse(function, relevant));
  };
  HostWalker walker(scan, [&](const FunctionDecl *function) {
    return isKernel(function) || isOnPath(function) ||
           otherFunctions.contains(function->getNameAsString());
  });

  llvm::SetVector<const FunctionDecl *> work = ast.entryPoints();
  auto take = [&](const HostWalker::Walk &walk) {
    appendAll(steps, walk.steps);
    for (const FunctionDecl *callee : walk.callees)
      work.insert(callee->getCanonicalDecl());
  };
  for (const Decl *declaration : ast.otherDeclarations())
    if (const auto *variable = dyn_cast<VarDecl>(declaration);
        variable && !variable->isTemplated() && relevant.declares(variable->getIdentifier()))
      take(walker.walkInitialiser(*variable));
  for (size_t next = 0; next < work.size() || ast.addVirtualFunctions(work); ++next) {
    const FunctionDecl *function = work[next];
    if (isKernel(function) || !isOnPath(function))
      continue;
    take(walker.walk(function));
    // Whoever picks the object may go by the GPU, as a registry of kernels does.
    if (const auto *method = dyn_cast<CXXMethodDecl>(function);
        method && method->size_overridden_methods() > 0)
      steps.push_back({.from = unknownCaller(), .to = identityOf(method, ast), .gpus = 0});
  }
  sortUnique(steps);
  for (const HostStep &step : steps)
    if (isTracing() && step.kind != HostStep::Kind::OptIn && step.gpus != everyGpu)
      llvm::errs() << concat(step.place.path, ':', step.place.line, ": ",
                             unqualifiedName(step.from), " leads to ", unqualifiedName(step.to),
                             " on GPUs ", llvm::utohexstr(step.gpus), ", and perhaps ",
                             llvm::utohexstr(step.possibleGpus), '\n');
  return steps;
}

} // namespace cuarch::cuda
