#include "Source/Cuda/Summary/Survey.h"

namespace cuarch::cuda {

using namespace clang;

const Summary &Survey::summaryOf(const FunctionDecl *function) {
  function = function->getCanonicalDecl();
  auto [entry, isNew] = summaries_.try_emplace(function);
  if (isNew)
    entry->second = summarise(function, scan_.ast(), isSuspect_);
  return entry->second;
}

Summary Survey::summaryOfDeclaration(const Decl *declaration) {
  return summariseDeclaration(declaration, scan_.ast(), isSuspect_);
}

Reachable Survey::reachableFrom(const FunctionDecl *start) {
  Reachable reached;
  reached[start->getCanonicalDecl()] = nullptr;
  for (size_t next = 0; next < reached.size(); ++next) {
    const Summary &summary = summaryOf((reached.begin() + next)->first);
    for (const Link &link : summary.links)
      if (!reached.contains(link.to) && !isKernel(link.to))
        reached[link.to] = &link;
  }
  return reached;
}

llvm::DenseSet<const FunctionDecl *>
Survey::leadingTo(const Reachable &functions, llvm::function_ref<bool(const Summary &)> test) {
  llvm::SetVector<const FunctionDecl *> found;
  for (const FunctionDecl *function : llvm::make_first_range(functions))
    if (test(summaryOf(function)))
      found.insert(function);
  if (found.empty())
    return {};
  llvm::DenseMap<const FunctionDecl *, Functions> callers;
  for (const FunctionDecl *function : llvm::make_first_range(functions))
    for (const Link &link : summaryOf(function).links)
      callers[link.to].push_back(function);
  for (size_t next = 0; next < found.size(); ++next)
    found.insert_range(callers.lookup(found[next]));
  return {found.begin(), found.end()};
}

} // namespace cuarch::cuda
