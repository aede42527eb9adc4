#include "Source/Cuda/Host/Reach/HostWalker.h"

#include "Source/Cuda/Filter/Fingerprint.h"
#include "Source/Cuda/Host/Reach/FunctionWalker.h"
#include "Support/Collections.h"

#include <clang/AST/ASTLambda.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr size_t maxHostCallDepth = 24;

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
  static const Walk tooDeep{.result = Quantity::undecided()};
  if (depth_ > maxHostCallDepth)
    return tooDeep;
  auto [entry, isNew] = walks_.try_emplace(function->getCanonicalDecl());
  Walk &walk = entry->second;
  if (const Body &body = scan_.ast().bodyOf(function); isNew && body.statement) {
    ++depth_;
    FunctionWalker(*this, function, walk).run(body);
    --depth_;
  }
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
  for (size_t next = 0; next < work.size() || ast.addVirtualFunctions(work); ++next) {
    if (isKernel(work[next]) || !isOnPath(work[next]))
      continue;
    const HostWalker::Walk &walk = walker.walk(work[next]);
    appendAll(steps, walk.steps);
    for (const FunctionDecl *callee : walk.callees)
      work.insert(callee->getCanonicalDecl());
  }
  sortUnique(steps);
  return steps;
}

} // namespace cuarch::cuda
