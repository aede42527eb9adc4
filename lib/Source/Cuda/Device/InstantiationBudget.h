#pragma once

#include "Source/Cuda/Front/Syntax.h"

#include <clang/AST/ASTContext.h>

namespace cuarch::cuda {

/// Decides how many instantiations of each kernel template are followed. It counts the size of the
/// syntax tree, which unlike time is the same on every machine.
class InstantiationBudget {
public:
  explicit InstantiationBudget(const clang::ASTContext &context) : context_(context) {}

  /// Runs `follow` if the kernel can be afforded, and returns whether it did.
  bool spend(const clang::FunctionDecl *kernel, llvm::function_ref<void()> follow) {
    const clang::FunctionDecl *pattern =
        isKernel(kernel) ? kernel->getTemplateInstantiationPattern() : nullptr;
    Spent &spent = spent_[pattern ? pattern : kernel];
    size_t before = context_.getASTAllocatedMemory();
    bool isCostly = spent.bytes > costlyTemplateBytes && spent.bytes > spent.count * costlyBytes;
    if (isCostly)
      return false;
    follow();
    spent.bytes += context_.getASTAllocatedMemory() - before;
    ++spent.count;
    return true;
  }

private:
  /// One that is built on CuTe takes about ten megabytes, and a plain one a fraction of one.
  static constexpr size_t costlyBytes = 2 << 20;
  static constexpr size_t costlyTemplateBytes = 48 << 20;

  struct Spent {
    size_t count = 0;
    size_t bytes = 0;
  };

  const clang::ASTContext &context_;
  std::map<const clang::FunctionDecl *, Spent> spent_;
};

} // namespace cuarch::cuda
