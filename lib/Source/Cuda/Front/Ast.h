#pragma once

#include "Source/Cuda/Front/Dialect.h"
#include "Source/Cuda/Front/LostTokens.h"

#include <clang/AST/Decl.h>
#include <llvm/ADT/SetVector.h>

namespace clang {
class Parser;
class Sema;
struct LateParsedTemplate;
} // namespace clang

namespace cuarch::cuda {

/// What is known of a function's definition.
struct Body {
  enum class State {
    /// It is defined in another source, or is a stand-in with no body.
    Absent,
    Whole,
    /// Parts of it were not understood.
    Damaged,
    /// It could not be instantiated, so `function` is its template.
    Pattern,
  };

  State state = State::Absent;
  /// The definition, which owns the parameters that `statement` refers to.
  const clang::FunctionDecl *function = nullptr;
  const clang::Stmt *statement = nullptr;
  /// Clang's first diagnostic about it. One with no `id` is cuarch's own.
  std::optional<ClangDiagnostic> fault;
  /// The tokens that were not understood; see `findLostTokens`.
  std::vector<size_t> lost;
  /// The functions that it seems to call, by name alone, where a missing header keeps Clang from
  /// telling.
  std::vector<std::pair<const clang::FunctionDecl *, clang::SourceLocation>> likelyCalls;

  /// A fault may lie in the signature alone.
  bool lacksCode() const { return state == State::Pattern || !lost.empty(); }
};

/// The syntax tree of a slice of a pass. Only declarations are parsed at first: a function has an
/// empty body until `bodyOf` is asked for it, and no template is instantiated unless a declaration
/// needs it.
class Ast {
public:
  /// `kept` has a bit for each declaration of the outline.
  Ast(Preprocessed &source, const Outline &outline, const llvm::BitVector &kept);
  ~Ast();
  Ast(const Ast &) = delete;
  Ast &operator=(const Ast &) = delete;

  const Preprocessed &source() const { return source_; }
  const Outline &outline() const { return outline_; }
  clang::ASTContext &context() const;
  clang::Sema &sema() const;

  /// The functions and function templates that are defined outside the stand-ins.
  const std::vector<const clang::FunctionDecl *> &functions() const { return functions_; }
  /// The other declarations of namespaces and classes outside the stand-ins.
  const std::vector<const clang::Decl *> &otherDeclarations() const { return others_; }
  /// Where all compiled code is reached from: the functions that are no templates, and the
  /// specialisations that an explicit instantiation or a variable's initialiser asks for.
  llvm::SetVector<const clang::FunctionDecl *> entryPoints() const;
  /// Adds the specialisations that the code parsed so far uses, also without a call, and that
  /// `isWanted` takes. Returns whether any was new.
  bool addInstantiations(llvm::SetVector<const clang::FunctionDecl *> &functions,
                         llvm::function_ref<bool(const clang::NamedDecl *)> isWanted);
  /// Adds the virtual functions of the class templates that the code parsed so far constructs,
  /// which are compiled whether or not they are called. Returns whether any was new.
  bool addVirtualFunctions(llvm::SetVector<const clang::FunctionDecl *> &functions) const;
  /// The specialisations that the code parsed since the last call has asked for.
  std::vector<const clang::FunctionDecl *> takeInstantiations();

  /// Parses, instantiates and repairs as needed. The result stays valid.
  const Body &bodyOf(const clang::FunctionDecl *function);
  /// The outline's entry for the function's definition, or its template's. Null for a lambda.
  const Declaration *declarationOf(const clang::FunctionDecl *function) const;
  /// The same, or that of the function or variable in which a lambda or local class is written.
  const Declaration *holderOf(const clang::FunctionDecl *function);
  /// The token of the pass that stands, or ends, at a place.
  std::optional<size_t> tokenAt(clang::SourceLocation location);
  const TokenIndex &tokensOf(const Declaration &declaration);
  /// Clang's first diagnostic while it read the declaration, bodies that wait aside.
  const ClangDiagnostic *faultIn(const Declaration &declaration) const {
    auto found = faults_.find(&declaration);
    return found == faults_.end() ? nullptr : &found->second;
  }
  /// Whether the source defines several functions of its name, and a header is missing.
  bool hasLostOverload(const clang::FunctionDecl &function);
  /// Whether the tokens name a parameter or a variable of the function that is no constant.
  bool namesOwnData(const clang::FunctionDecl &function, size_t begin, size_t end) const;
  /// `foldedValue`, worked out once: an interpreter meets an expression many times.
  std::optional<int64_t> fold(const clang::Expr *expression);
  /// Past this, a template stands in for its instantiations, which keeps a worker within its
  /// memory.
  bool isFull() const { return bytes() > source_.input().maxTreeBytes; }
  size_t bytes() const;
  /// What is instantiated from now on, nvcc may never instantiate.
  void beginGuessing() { firstGuessed_ = source_.diagnostics().size(); }
  /// For one of the source's diagnostics.
  bool isOfGuess(const ClangDiagnostic &diagnostic) const {
    return size_t(&diagnostic - source_.diagnostics().data()) >= firstGuessed_;
  }
  /// The definitions whose bodies were parsed on demand, or instantiated.
  const llvm::DenseSet<const Declaration *> &usedBodies() const { return usedBodies_; }

private:
  /// A definition as it is written.
  struct Written {
    const Declaration *declaration = nullptr;
    Tokens tokens;
    bool isParsed = false;
    /// Clang's diagnostics about the last parse of it.
    std::vector<ClangDiagnostic> diagnostics;
    std::optional<ClangDiagnostic> fault;
  };

  /// The declaration that has the function's body as written, if any does.
  static clang::FunctionDecl *writtenDefinition(const clang::FunctionDecl *function);
  void parseDeclarations();
  void collect(const clang::DeclContext &scope);
  Written *writtenOf(const clang::FunctionDecl *definition);
  void parse(clang::FunctionDecl &definition, Written &written);
  Body readFunction(clang::FunctionDecl &definition);
  Body instantiate(clang::FunctionDecl &function, clang::FunctionDecl &pattern);
  void findDamage(Body &body);

  // LikelyCalls.cpp
  void indexNames();
  bool fitsCall(const clang::FunctionDecl &callee, size_t name, const Declaration &caller);
  void findLikelyCalls(Body &body);

  Preprocessed &source_;
  const Outline &outline_;
  Dialect dialect_;
  /// The preprocessor reads these in place, and may look at them again later.
  Tokens declarations_;
  std::vector<std::unique_ptr<clang::LateParsedTemplate>> parsedBodies_;
  std::unique_ptr<clang::Parser> parser_;
  std::function<void(clang::LateParsedTemplate &)> parseLate_;

  llvm::DenseMap<clang::SourceLocation, const Declaration *> declarationsByName_;
  std::vector<const clang::FunctionDecl *> functions_;
  std::vector<const clang::FunctionDecl *> explicit_;
  std::vector<const clang::Decl *> others_;
  std::unordered_map<const Declaration *, Written> written_;
  std::unordered_map<const clang::FunctionDecl *, Body> bodies_;
  std::unordered_map<const Declaration *, TokenIndex> indices_;
  std::unordered_map<const Declaration *, ClangDiagnostic> faults_;
  llvm::DenseMap<const clang::Expr *, std::optional<int64_t>> folded_;
  llvm::DenseSet<const Declaration *> usedBodies_;
  struct NameUse {
    unsigned definitions = 0;
    const clang::FunctionDecl *function = nullptr;
    /// It is written outside the class that has it.
    bool isUsedClass = false;
  };
  llvm::DenseMap<Name, NameUse> names_;
  /// The tokens in the order of their places, once one is asked for.
  std::vector<std::pair<clang::SourceLocation, uint32_t>> tokensByPlace_;
  size_t askedByDeclarations_ = 0;
  size_t seenInstantiations_ = 0;
  size_t firstGuessed_ = SIZE_MAX;
};

} // namespace cuarch::cuda
