#pragma once

#include "Source/Cuda/Front/Ast.h"

#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>

/// Reading a syntax tree of which parts may be broken.
namespace cuarch::cuda {

/// A call of a function, operator or constructor, even where Clang could not check it.
struct Call {
  /// Null where it is not known.
  const clang::FunctionDecl *callee = nullptr;
  /// The callee is the only function of that name, and not one that Clang chose.
  bool isGuess = false;
  /// Unqualified. Empty for an operator or a constructor.
  llvm::StringRef name;
  /// What is called, as written. Null for a constructor.
  const clang::Expr *function = nullptr;
  /// For a member function, or a lambda.
  const clang::Expr *object = nullptr;
  llvm::SmallVector<const clang::Expr *, 6> arguments;
};

std::optional<Call> asCall(const clang::Stmt *statement, Ast &ast);

/// `kernel<<<grid, block, shared>>>(arguments)`.
struct Launch {
  /// Null where the call is not understood at all.
  std::optional<Call> call;
  const clang::Expr *grid = nullptr;
  const clang::Expr *block = nullptr;
  /// Null where no dynamic shared memory is asked for.
  const clang::Expr *sharedBytes = nullptr;
};

std::optional<Launch> asLaunch(const clang::Stmt *statement, Ast &ast);

/// The function that an expression names or takes the address of, through variables that are
/// initialised with it too. A template with enough arguments is resolved, however it is used.
const clang::FunctionDecl *namedFunction(const clang::Expr *expression, Ast &ast);

/// The identifier that a variable, member or undeclared name is written with, else "".
llvm::StringRef writtenName(const clang::Expr *expression, const Ast &ast);

/// The value of an integer expression that Clang can fold.
std::optional<int64_t> foldedValue(const clang::Expr *expression, const clang::ASTContext &context);

/// How often a variable is named, other than in the arms that a constant condition rules out.
int64_t countLiveUses(const clang::VarDecl &variable, const clang::Stmt *statement);

/// The function that a constant expression points to, if it does.
const clang::FunctionDecl *constantFunction(const clang::Expr *expression,
                                            const clang::ASTContext &context);

const clang::AnnotateAttr *findAnnotation(const clang::Decl *declaration, llvm::StringRef text);
inline bool isKernel(const clang::FunctionDecl *function) {
  return findAnnotation(function->getMostRecentDecl(), "kernel");
}
inline bool isSharedVariable(const clang::VarDecl *variable) {
  return findAnnotation(variable, "shared");
}

/// For a message: "gemm<half, 3>", "a lambda".
std::string displayName(const clang::FunctionDecl *function);
/// The same for one function in every source and pass, and different for different ones.
std::string identityOf(const clang::FunctionDecl *function, const Ast &ast);

} // namespace cuarch::cuda
