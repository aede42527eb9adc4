#pragma once

#include "Source/Cuda/Front/Condition.h"

#include <deque>

namespace cuarch::cuda {

/// One arm of an `#if`. The arms after the one that was taken count as one.
struct Branch {
  /// From the directive's keyword to the end of its condition.
  clang::SourceRange directive;
  /// The keyword of the directive that ends it.
  clang::SourceLocation end;
  /// Empty for `#else`.
  Condition condition;
  const Branch *previous = nullptr;
  const Branch *next = nullptr;
  const Branch *parent = nullptr;
  bool taken = false;
  /// The tokens that it gave, or the place among them where it was skipped.
  size_t firstToken = 0;
  size_t endToken = 0;
  /// This arm or an earlier one asks which architecture is compiled, and not only whether one is.
  bool testsArch = false;
  /// As `testsArch`, or through a macro that was defined under such a test.
  bool restsOnArch = false;
  /// This arm or an earlier one rests on the toolkit's version.
  bool restsOnToolkit = false;
  /// A macro that it rests on, whose value is not known.
  Name doubt = nullptr;

  const Branch &first() const { return previous ? previous->first() : *this; }
};

struct MissingHeader {
  std::string name;
  bool isAngled = false;
  clang::SourceLocation location;
  /// It is a system's or a host library's, and so holds no device code.
  bool isForHost = false;

  /// Whether the macro is named after it: "cutlass/arch.h" and CUTLASS_X.
  bool couldDefine(llvm::StringRef macro) const;
};

/// A macro that rests on the architecture, expanded in code.
struct ArchExpansion {
  Name macro = nullptr;
  clang::SourceLocation location;
  /// Where the macro was defined; null for one of nvcc's.
  const Branch *origin = nullptr;
  size_t token = 0;
};

/// Watches the preprocessor for what depends on the architecture, or on something that is missing.
class Directives : public clang::PPCallbacks {
public:
  struct Setup {
    /// The macros that differ between passes.
    NameSet varying;
    /// Those of them that tell the architecture.
    NameSet architecture;
    /// Those that tell the toolkit's version.
    NameSet toolkit;
    NameSet unknownDefines;
    /// Any macro may have been defined by a flag that was not understood.
    bool flagsIncomplete = false;
  };

  Directives(clang::Preprocessor &preprocessor, const std::vector<clang::Token> &tokens,
             Setup setup)
      : preprocessor_(preprocessor), tokens_(tokens), setup_(std::move(setup)) {}

  const std::deque<Branch> &branches() const { return branches_; }
  const std::vector<MissingHeader> &missingHeaders() const { return missing_; }
  const std::vector<ArchExpansion> &archExpansions() const { return expansions_; }
  /// Where `__LINE__` was expanded.
  const std::vector<clang::SourceLocation> &lineUses() const { return lineUses_; }
  /// The tokens at which a macro that rests on the toolkit's version was expanded.
  const std::vector<size_t> &toolkitExpansions() const { return toolkitExpansions_; }
  /// The tokens at which a macro that was defined under a doubtful test was expanded.
  llvm::SmallVector<size_t, 2> doubtfulExpansionsOf(Name macro) const {
    return doubtfulExpansions_.lookup(macro);
  }
  /// Whether a header that could hold device code is missing.
  bool lacksDeviceHeaders() const;
  /// The branch, taken or not, that defines a macro under a test of the architecture.
  const Branch *originOf(Name macro) const { return archMacros_.lookup(macro); }
  /// The innermost branch that is open now.
  const Branch *current() const { return open_.empty() ? nullptr : open_.back(); }
  /// The unknown macro on which the presence of the text at `location` rests, if any.
  Name doubtAt(clang::SourceLocation location) const;
  /// The innermost branch around `location` that rests on the architecture, if any.
  const Branch *archGuardAt(clang::SourceLocation location) const;
  /// The identifiers of a branch's text, with "{", ";" and the like as null.
  std::vector<Name> wordsOf(const Branch &branch) const;

  /// The headers that a branch's text includes, as they are written; "" for one that a macro names.
  std::vector<std::string> includesOf(const Branch &branch) const;
  /// The functions, classes, variables and macros that a branch's text seems to declare.
  std::vector<Name> namesDeclaredIn(const Branch &branch) const;

  /// Whether any condition asked about the macro.
  bool mentions(Name macro) const;
  /// The same, or whether it was expanded.
  bool uses(Name macro) const { return used_.contains(macro) || mentions(macro); }
  /// Notes that an identifier reached the parser.
  void sawName(Name name);
  void noteOnlyShown(Name macro);
  /// Whether the arms of the branch's `#if` only choose how a symbol is exported.
  bool definesOnlyLinkage(const Branch &branch) const;
  /// Whether a pass with `other` macros would give the tokens that `own` gave.
  bool wouldRepeat(const MacroValues &own, const MacroValues &other) const;

  bool FileNotFound(llvm::StringRef) override { return true; }
  void InclusionDirective(clang::SourceLocation, const clang::Token &, llvm::StringRef name,
                          bool isAngled, clang::CharSourceRange range,
                          clang::OptionalFileEntryRef file, llvm::StringRef, llvm::StringRef,
                          const clang::Module *, bool, clang::SrcMgr::CharacteristicKind) override;
  void HasInclude(clang::SourceLocation, llvm::StringRef name, bool,
                  clang::OptionalFileEntryRef file, clang::SrcMgr::CharacteristicKind) override;
  void MacroExpands(const clang::Token &name, const clang::MacroDefinition &, clang::SourceRange,
                    const clang::MacroArgs *) override;
  void MacroDefined(const clang::Token &name, const clang::MacroDirective *) override;
  void MacroUndefined(const clang::Token &name, const clang::MacroDefinition &,
                      const clang::MacroDirective *) override;
  void If(clang::SourceLocation keyword, clang::SourceRange, ConditionValueKind value) override;
  void Ifdef(clang::SourceLocation keyword, const clang::Token &,
             const clang::MacroDefinition &macro) override;
  void Ifndef(clang::SourceLocation keyword, const clang::Token &,
              const clang::MacroDefinition &macro) override;
  void Elif(clang::SourceLocation keyword, clang::SourceRange, ConditionValueKind value,
            clang::SourceLocation) override;
  void Elifdef(clang::SourceLocation keyword, const clang::Token &,
               const clang::MacroDefinition &macro) override;
  void Elifndef(clang::SourceLocation keyword, const clang::Token &,
                const clang::MacroDefinition &macro) override;
  void Elifdef(clang::SourceLocation keyword, clang::SourceRange, clang::SourceLocation) override;
  void Elifndef(clang::SourceLocation keyword, clang::SourceRange, clang::SourceLocation) override;
  void Else(clang::SourceLocation keyword, clang::SourceLocation) override;
  void Endif(clang::SourceLocation keyword, clang::SourceLocation) override;

private:
  void open(clang::SourceLocation keyword, std::optional<Condition::Form> form, bool taken,
            Branch *previous = nullptr);
  /// With no form, the condition was not evaluated.
  void openNext(clang::SourceLocation keyword, std::optional<Condition::Form> form, bool taken);
  Branch *close(clang::SourceLocation keyword);
  void classify(Branch &branch) const;
  bool couldBeDefinedElsewhere(const Condition::Mention &mention) const;
  void noteDefinition(Name macro, const Branch *branch);
  /// Whether the branch's `#if` holds only tests, and definitions for whose words `test` holds. The
  /// first word is the macro's name.
  bool definesOnly(const Branch &branch, llvm::function_ref<bool(llvm::ArrayRef<Name>)> test) const;
  /// Whether it makes no difference which arm of the branch's `#if` is taken.
  bool definesOnlyUnusedMacros(const Branch &branch) const;
  void noteChange(const clang::Token &name);

  clang::Preprocessor &preprocessor_;
  const std::vector<clang::Token> &tokens_;
  Setup setup_;
  std::deque<Branch> branches_;
  std::vector<Branch *> open_;
  std::vector<const Branch *> doubtful_;
  std::vector<MissingHeader> missing_;
  /// The condition being read asked for this header, which the build machine may have.
  Name absentHeader_ = nullptr;
  std::vector<ArchExpansion> expansions_;
  llvm::DenseMap<Name, const Branch *> archMacros_;
  std::vector<clang::SourceLocation> lineUses_;
  std::vector<size_t> toolkitExpansions_;
  llvm::DenseMap<Name, llvm::SmallVector<size_t, 2>> doubtfulExpansions_;
  /// A macro that was defined under a doubtful test, to the cause of that doubt.
  llvm::DenseMap<Name, Name> doubtfulMacros_;
  /// The varying macros whose values reached the parser.
  NameSet usedAsValues_;
  /// Those that did so only as part of a message.
  NameSet shown_;
  /// The macros that were expanded and, once `idleChains_` is in use, every other name that was
  /// met.
  mutable NameSet used_;
  mutable llvm::DenseMap<const Branch *, bool> idleChains_;
};

} // namespace cuarch::cuda
