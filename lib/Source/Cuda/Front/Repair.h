#pragma once

#include "Source/Cuda/Front/Dialect.h"

namespace cuarch::cuda {

/// Replaces what Clang refused in a function's body with a placeholder, so that the rest can
/// be understood. It takes out as little as it can: a launch's arguments, a condition, a statement.
/// With `launchesOnly` no other statement is touched. Returns whether anything changed.
bool removeFaults(Tokens &body, llvm::ArrayRef<ClangDiagnostic> diagnostics, const Dialect &dialect,
                  bool launchesOnly);

/// nvcc takes `constexpr int n = object.size;` where only a static member is used, and Clang does
/// not. Makes each variable that it refused `const`, and names the member by its class in an
/// `if constexpr`. Returns whether anything changed.
bool relaxConstants(Tokens &body, llvm::ArrayRef<ClangDiagnostic> diagnostics,
                    const Dialect &dialect);

} // namespace cuarch::cuda
