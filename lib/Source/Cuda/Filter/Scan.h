#pragma once

#include "Source/Cuda/Filter/Messages.h"
#include "Source/Cuda/Filter/Slice.h"
#include "Source/Cuda/Front/Ast.h"

namespace cuarch::cuda {

/// One pass over a source, at each depth: tokens, outline and, only when asked for, syntax tree.
class Scan {
public:
  Scan(const Input &input, FileSystem &files)
      : source_(input, files), outline_(source_), messageNumbers_(source_, outline_) {
    if (messageNumbers_.onlyShowsArch)
      source_.noteOnlyShown(source_.name("__CUDA_ARCH__"));
  }

  const Preprocessed &source() const { return source_; }
  const Outline &outline() const { return outline_; }
  const MessageNumbers &messageNumbers() const { return messageNumbers_; }
  const NameGraph &graph();
  /// Clang can read a pass only once. `purpose` is for the trace.
  Ast &parse(const Slice &slice, std::string_view purpose);
  bool isParsed() const { return ast_.has_value(); }
  /// Only after `parse`.
  Ast &ast() { return ast_.value(); }

  /// The project's declarations for which `test` holds.
  DeclarationSet select(llvm::function_ref<bool(const Declaration &)> test) const;
  DeclarationSet kernels() const;
  /// The declarations that hold a test of the architecture, stand under one, or use a macro that
  /// rests on one.
  DeclarationSet markedByArch() const;
  /// The same for tests of the toolkit's version, in the project's own code.
  DeclarationSet markedByToolkit() const;
  /// Whether a function could come to use one of the set's declarations. The set must be closed
  /// by the `NameGraph`; what a template gets through its arguments is added here.
  bool couldUse(const clang::FunctionDecl *function, const DeclarationSet &set);

private:
  DeclarationSet markedBy(bool Branch::*restsOn) const;

  Preprocessed source_;
  Outline outline_;
  MessageNumbers messageNumbers_;
  std::optional<NameGraph> graph_;
  std::optional<Ast> ast_;
};

} // namespace cuarch::cuda
