#pragma once

#include "Features/Macros.h"
#include "Model/Target.h"
#include "Source/Cuda/Front/Directives.h"
#include "Source/Cuda/Front/Packing.h"
#include "Support/FileSystem.h"

namespace clang {
class CompilerInstance;
}

namespace cuarch::cuda {

class Headers;

/// One pass of nvcc, or of the host compiler, over a source.
struct Input {
  std::string path;
  CompileOptions options;
  Toolkit toolkit;
  /// Null for the host pass.
  std::optional<Arch> arch;
  /// Every architecture that the source is compiled for.
  ArchSet allArchs;
  /// False for a C or C++ file, which gets neither nvcc's macros nor its prelude.
  bool isCuda = true;
  /// Text that is read before the source, as if it were a stand-in header.
  std::string prelude;
  /// Libraries on the include path that are taken to be missing: "cutlass".
  std::vector<std::string> hiddenLibraries;
  /// The pass is cut short past this.
  size_t maxTokens = SIZE_MAX;
  /// Past this size of syntax tree nothing more is instantiated.
  size_t maxTreeBytes = 400 << 20;

  MacroValues macros() const;
};

/// An error of Clang's. Most are about what is missing here, and say nothing of nvcc.
struct ClangDiagnostic {
  unsigned id = 0;
  std::string message;
  clang::SourceLocation location;
  /// The places that asked for the templates being instantiated, outermost first.
  std::vector<clang::SourceLocation> trail;
  /// The `#if` branch that was open, for an error of the preprocessor.
  const Branch *branch = nullptr;

  bool isAssertion() const;
  bool isUndeclaredName() const;
  /// No overload, or no definition of a type, fits what is written.
  bool isMismatch() const;
};

/// The tokens that a pass gives, with missing headers skipped.
class Preprocessed {
public:
  Preprocessed(const Input &input, FileSystem &files);
  ~Preprocessed();
  Preprocessed(const Preprocessed &) = delete;
  Preprocessed &operator=(const Preprocessed &) = delete;

  const Input &input() const { return input_; }
  /// The last is the end of the file.
  const std::vector<clang::Token> &tokens() const { return tokens_; }
  /// They stop at `Input::maxTokens`.
  bool isCutShort() const { return tokens_.size() > input_.maxTokens; }
  /// Whether another pass over the source is sure to give the same tokens.
  bool wouldRepeat(const CompileOptions &options, Version toolkit, const MacroValues &macros) const;

  /// Its value may then differ in a pass that `wouldRepeat`.
  void noteOnlyShown(Name macro) { directives_->noteOnlyShown(macro); }

  const Packing &packing() const { return packing_; }
  const Directives &directives() const { return *directives_; }
  /// Grows as the source is parsed.
  const std::vector<ClangDiagnostic> &diagnostics() const { return diagnostics_; }
  /// Those after the first `count`, but for failed assertions, which leave the code whole.
  std::vector<ClangDiagnostic> errorsSince(size_t count) const;
  /// The paths that were read, and those that were looked for and not found.
  const std::set<std::string> &pathsConsulted() const;

  Name name(llvm::StringRef spelling) const;
  /// The identifier that is spelt at a place, if any.
  llvm::StringRef wordAt(clang::SourceLocation location) const;
  bool isStandIn(clang::SourceLocation location) const;
  /// Where the tokens are written: a macro's argument, else the use of the macro.
  Place placeOf(clang::SourceRange tokens) const;
  /// The place of `length` bytes of a file.
  Place placeOf(clang::SourceLocation begin, unsigned length) const;
  Place placeOf(const Branch &branch) const;

  clang::CompilerInstance &compiler() const { return *compiler_; }
  clang::Preprocessor &preprocessor() const;
  const clang::SourceManager &sources() const;

private:
  class Listener;

  void startCompiler();
  void readTokens();
  bool wouldRepeatWith(const CompileOptions &other) const;

  Input input_;
  MacroValues macros_;
  llvm::IntrusiveRefCntPtr<Headers> headers_;
  std::unique_ptr<clang::CompilerInstance> compiler_;
  Directives *directives_ = nullptr;
  std::vector<clang::Token> tokens_;
  Packing packing_{tokens_};
  std::vector<ClangDiagnostic> diagnostics_;
};

/// Whether CUARCH_TRACE is set, so that what Clang makes of each source goes to standard error.
bool isTracing();

} // namespace cuarch::cuda
