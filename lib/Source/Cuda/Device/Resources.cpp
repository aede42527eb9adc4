#include "Source/Cuda/Device/Resources.h"

#include "Features/BlockLimits.h"
#include "Source/Cuda/Device/Interpreter.h"

#include <clang/AST/ASTContext.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

uint64_t sizeOf(const VarDecl &variable) {
  QualType type = variable.getType();
  const RecordDecl *record = type->getBaseElementTypeUnsafe()->getAsRecordDecl();
  if (variable.isInvalidDecl() || type->isInstantiationDependentType() ||
      type->isIncompleteType() || !type->isConstantSizeType() ||
      (record && record->isInvalidDecl()))
    return 0;
  return variable.getASTContext().getTypeSizeInChars(type).getQuantity();
}

void addUp(ArrayRef<SharedRead> reads, const Preprocessed &source, KernelFacts &facts) {
  llvm::DenseSet<const VarDecl *> counted;
  uint64_t largest = 0;
  facts.sharedBytes = 0;
  for (const SharedRead &read : reads) {
    uint64_t size = counted.insert(read.variable).second ? sizeOf(*read.variable) : 0;
    facts.sharedBytes += size;
    if (size > largest) {
      largest = size;
      facts.largestSharedVariable = source.placeOf(read.variable->getLocation());
    }
  }
}

} // namespace

void readLaunchBounds(const FunctionDecl *kernel, const Preprocessed &source, KernelFacts &facts) {
  const AnnotateAttr *bounds = findAnnotation(kernel->getMostRecentDecl(), "bounds");
  if (!bounds || source.directives().doubtAt(bounds->getLocation()))
    return;
  for (auto [argument, field] :
       llvm::zip(bounds->args(), std::array{&facts.maxThreads, &facts.minBlocks}))
    *field = std::max<int64_t>(foldedValue(argument, kernel->getASTContext()).value_or(0), 0);
  facts.boundsPlace = source.placeOf(bounds->getLocation());
}

void readSharedMemory(const FunctionDecl *kernel, Scan &scan, Survey &survey,
                      const DeclarationSet &sharing, KernelFacts &facts) {
  std::vector<SharedRead> reads;
  for (const auto &[function, link] : survey.reachableFrom(kernel, sharing))
    llvm::append_range(reads, survey.summaryOf(function).sharedReads);
  addUp(reads, scan.source(), facts);
  // No architecture refuses this much, so dead code is not worth finding.
  if (facts.sharedBytes <= BlockLimits::builtin().sharedBytes)
    return;

  Interpreter::Task task;
  for (const SharedRead &read : reads)
    task.sites.emplace(read.site, false);
  Interpreter::Result run = Interpreter::run(scan.ast(), kernel, task);
  llvm::DenseSet<const VarDecl *> certain;
  llvm::erase_if(reads, [&](const SharedRead &read) {
    auto visit = run.visits.find(read.site);
    if (visit == run.visits.end())
      return !run.gaveUp;
    if (visit->second.reach == Reach::Certain)
      certain.insert(read.variable);
    return visit->second.reach == Reach::Doubtful ||
           scan.source().directives().doubtAt(read.variable->getLocation());
  });
  addUp(reads, scan.source(), facts);
  facts.sharedIsCertain =
      llvm::all_of(reads, [&](const SharedRead &read) { return certain.contains(read.variable); });
}

} // namespace cuarch::cuda
