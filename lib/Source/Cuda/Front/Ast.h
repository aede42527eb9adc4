#pragma once

#include "Source/Cuda/Front/Dialect.h"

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
  /// Clang's first diagnostic about it.
  std::string fault;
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
  clang::ASTContext &context() const;
  clang::Sema &sema() const;

  /// The functions and function templates that are defined outside the stand-ins.
  const std::vector<const clang::FunctionDecl *> &functions() const { return functions_; }
  /// The other declarations of namespaces and classes outside the stand-ins.
  const std::vector<const clang::Decl *> &otherDeclarations() const { return others_; }
  /// Where all compiled code is reached from: the functions that are no templates, and the
  /// specialisations that an explicit instantiation or a variable's initialiser asks for.
  llvm::SetVector<const clang::FunctionDecl *> entryPoints() const;
  /// Adds the virtual functions of the class templates that the code parsed so far constructs,
  /// which are compiled whether or not they are called. Returns whether any was new.
  bool addVirtualFunctions(llvm::SetVector<const clang::FunctionDecl *> &functions) const;
  /// The specialisations that the code parsed since the last call has asked for.
  std::vector<const clang::FunctionDecl *> takeInstantiations();

  /// Parses, instantiates and repairs as needed. The result stays valid.
  const Body &bodyOf(const clang::FunctionDecl *function);
  /// The outline's entry for the function's definition, or its template's. Null for a lambda.
  const Declaration *declarationOf(const clang::FunctionDecl *function) const;

private:
  /// A definition as it is written.
  struct Written {
    const Declaration *declaration = nullptr;
    Tokens tokens;
    bool isParsed = false;
    /// Clang's diagnostics about the last parse of it.
    std::vector<ClangDiagnostic> diagnostics;
    std::string fault;
  };

  void parseDeclarations();
  void collect(const clang::DeclContext &scope);
  Written *writtenOf(const clang::FunctionDecl *definition);
  void parse(clang::FunctionDecl &definition, Written &written);
  Body readFunction(clang::FunctionDecl &definition);
  Body instantiate(clang::FunctionDecl &function, clang::FunctionDecl &pattern);

  Preprocessed &source_;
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
};

} // namespace cuarch::cuda
