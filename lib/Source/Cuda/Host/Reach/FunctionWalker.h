#pragma once

#include "Source/Cuda/Host/Reach/HostWalker.h"

#include <clang/AST/StmtCXX.h>

namespace cuarch::cuda {

/// Walks one host function, keeping the set of GPUs that get to each point of it.
class HostWalker::FunctionWalker {
public:
  FunctionWalker(HostWalker &owner, std::string identity, Walk &walk)
      : owner_(owner), ast_(owner.scan_.ast()), identity_(std::move(identity)), walk_(walk) {}

  void run(const Body &body);
  Quantity evaluate(const clang::Expr *expression);

private:
  // Statements.cpp
  /// A statement that was not understood may have been an opt-in, or a test of the device.
  void allowForDamage(const clang::FunctionDecl &function);
  void execute(const clang::Stmt *statement);
  void declare(const clang::VarDecl &variable);
  void executeReturn(const clang::ReturnStmt &exit);
  void executeLoopOrSwitch(const clang::Stmt &statement);
  /// What a loop changes is not constant at its top.
  void forgetAssigned(const clang::Stmt *statement);
  void branch(const clang::Expr *condition, const clang::Stmt *whenTrue,
              const clang::Stmt *whenFalse);
  bool mayLeave(const clang::Stmt *statement) const;
  static bool neverReturns(const Call &call);
  Outcome test(const clang::Expr *condition);

  // Expressions.cpp
  Quantity compute(const clang::Expr *expression);
  /// The threads of a `dim3`, where they are constant.
  Quantity evaluateDim3(const clang::CXXConstructExpr &construction);
  /// `parts` is what the expression's operands make of the device.
  Quantity evaluateName(const clang::Expr &expression, const Quantity &parts);
  /// Whether a global variable or a field could hold what another function learnt of the device.
  bool isSetFromDevice(const clang::ValueDecl *storage) const;
  Quantity evaluateBinary(const clang::BinaryOperator &binary);
  Quantity assign(const clang::Expr *target, Quantity value);
  /// A lambda is taken to run where it is written, or where the variable that holds it is used.
  Quantity evaluateLambda(const clang::LambdaExpr &lambda);

  // Calls.cpp
  Quantity evaluateLaunch(const clang::Expr &site, const Launch &launch);
  /// Returns null for a call that is not one of the runtime's that matter here.
  std::optional<Quantity> evaluateRuntimeCall(const clang::Expr &site, const Call &call);
  Quantity evaluateCall(const clang::Expr &site, const Call &call);
  /// Walks a callee again where it is given a constant that could be too much shared memory.
  void followSizes(const Call &call, const std::vector<Quantity> &arguments);
  bool asksDevice(const Call &call);
  /// Also narrows the GPUs to those on which the call comes back.
  Quantity resultOf(const Call &call, const Quantity &inputs);
  void record(HostStep::Kind kind, const clang::FunctionDecl *to, const clang::Expr &site,
              const Quantity &bytes = {}, const Quantity &threads = {});

  HostWalker &owner_;
  Ast &ast_;
  std::string identity_;
  Walk &walk_;
  /// The GPUs that get to the code being walked, that have returned, that have left a loop's turn,
  /// and that enter the present `switch`.
  Gpus gpus_ = Gpus::all();
  Gpus returned_;
  Gpus jumped_;
  Gpus selected_;
  /// What cudaGetLastError would give.
  Quantity lastError_;
  bool underDeviceTest_ = false;
  int conditions_ = 0;
  std::vector<GuardedValue> results_;
  llvm::DenseMap<const clang::ValueDecl *, Quantity> values_;
  llvm::DenseMap<const clang::ValueDecl *, const clang::LambdaExpr *> lambdas_;
  llvm::DenseSet<const clang::ValueDecl *> changing_;
};

/// The variable or field that `x`, `&x` or `a.x` names.
const clang::ValueDecl *storageOf(const clang::Expr *expression);

} // namespace cuarch::cuda
