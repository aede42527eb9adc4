#pragma once

#include "Model/SourceFacts.h"
#include "Source/Cuda/Summary/Survey.h"

namespace cuarch::cuda {

void readLaunchBounds(const clang::FunctionDecl *kernel, const Preprocessed &source,
                      KernelFacts &facts);

/// Adds up the static shared variables that the kernel reads. nvcc drops the others.
void readSharedMemory(const clang::FunctionDecl *kernel, const Reachable &reachable, Ast &ast,
                      Survey &survey, KernelFacts &facts);

} // namespace cuarch::cuda
