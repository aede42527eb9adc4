#pragma once

#include "Source/Cuda/Device/Store.h"
#include "Source/Cuda/Summary/CallGraph.h"

namespace cuarch::cuda {

/// How sure it is that nvcc keeps a piece of code, surest first.
enum class Reach {
  /// Every condition on the way is true, or is only decided as the kernel runs.
  Certain,
  /// A condition might be a constant that cuarch did not find.
  Possible,
  /// A condition rests on something that is missing.
  Doubtful,
  /// The interpreter did not get as far.
  Unknown,
};

/// How a kernel gets to an expression.
struct Visit {
  Reach reach = Reach::Certain;
  std::vector<Link> chain;
};

/// Runs a kernel on what a compiler could know, as nvcc's optimiser does when it inlines calls,
/// folds constants and drops dead code.
class Interpreter {
public:
  struct Task {
    /// The expressions to look out for, each with whether it only feeds its function's result.
    std::unordered_map<const clang::Expr *, bool> sites;
    /// Loops with constant bounds are run turn by turn.
    bool unrolls = false;
    /// Look out for reads of these static shared variables.
    llvm::DenseSet<const clang::VarDecl *> sharedVariables;
    /// Find whether the kernel does anything, and comes to its end. A trap then ends a path.
    bool asksForWork = false;
    /// The functions that could lead to what is looked for; for `asksForWork`, to a trap.
    llvm::DenseSet<const clang::FunctionDecl *> leads;
  };

  struct Result {
    llvm::DenseMap<const clang::Expr *, Visit> visits;
    /// Each shared variable that is named. One that is not seen to be read is `Unknown`.
    llvm::DenseMap<const clang::VarDecl *, Reach> sharedReads;
    /// Some path writes outside the block's own memory, and does not trap.
    bool hasEffect = false;
    bool traps = false;
    /// It prints, loads, waits or the like.
    bool hasSlightEffect = false;
    /// A call, on some paths only, of a function that an architecture's guard leaves to trap.
    clang::SourceLocation guardedTrap;
    /// It ran out of steps.
    bool gaveUp = false;
    /// It passed over a recursion, a backward `goto` or code that was not understood.
    bool skippedCode = false;
    size_t steps = 0;

    /// Whether what was not visited is dead.
    bool isWhole() const { return !gaveUp && !skippedCode; }
  };

  static Result run(CallGraph &calls, const clang::FunctionDecl *kernel, const Task &task);

private:
  /// One path through the code, or several that were joined.
  struct State {
    Contents contents = Contents();
    Reach reach = Reach::Certain;
    bool isAlive = true;
    bool hasEffect = false;
    /// The least foldable condition under which it jumped, for the join that follows.
    Value chooser = Value::constant(0);
  };

  /// Where a `break`, `continue`, `return` or `goto` arrives.
  using Junction = std::optional<State>;

  struct Frame {
    const Body *body = nullptr;
    Link link;
    Value self;
    /// It holds what the function returns.
    Cell result = 0;
    bool isResultUnused = false;
    Junction returned;
    Junction *broken = nullptr;
    Junction *continued = nullptr;
    std::map<const clang::LabelDecl *, Junction> labels;
    llvm::SmallPtrSet<const clang::LabelDecl *, 2> passedLabels;
    /// Its variables and temporaries. They are forgotten with it, since each branch copies the
    /// rest.
    llvm::SmallSetVector<Cell, 8> locals;
    /// `conditions_` at its start.
    size_t conditions = 0;
  };

  /// The `switch` whose labels are being met.
  struct Selection {
    State entry;
    Value value;
    bool hasMatch = false;
  };

  Interpreter(CallGraph &calls, const Task &task)
      : calls_(calls), ast_(calls.ast()), context_(ast_.context()), task_(task),
        watchesResults_(llvm::is_contained(llvm::make_second_range(task.sites), true)) {}

  // Statements.cpp
  void execute(const clang::Stmt *statement);
  void executeControl(const clang::Stmt &statement);
  void executeLoop(const clang::Expr *condition, llvm::ArrayRef<const clang::Stmt *> body,
                   const clang::Expr *increment, bool testsFirst,
                   const clang::DeclStmt *conditionVariable = nullptr);
  void executeSwitch(const clang::SwitchStmt &statement);
  void executeLabel(const clang::SwitchCase &label);
  void declare(const clang::VarDecl &variable);
  void destroyLocals(const clang::CompoundStmt &block);
  void destroy(const clang::VarDecl &variable);
  /// Runs the arms that `test` allows, and joins them.
  void branch(Value test, llvm::function_ref<void()> whenTrue,
              llvm::function_ref<void()> whenFalse);
  /// Narrows the variable that a condition compares with a constant.
  void assume(const clang::Expr *condition, bool holds);
  void jump(Junction &junction);
  void join(Junction &junction);
  void absorb(State &into, State other, Value chooser);

  // Expressions.cpp
  /// An address for a glvalue or an object of class type, else a value.
  Value evaluate(const clang::Expr *expression);
  Value compute(const clang::Expr &expression);
  Value load(const clang::Expr *expression);
  /// -G folds only `if constexpr`, and a constant expression in a function that must be inlined.
  bool keepsEveryArm(const clang::Expr *condition);
  Value test(const clang::Expr *condition);
  bool namesVariable(const clang::Expr &broken);
  void initialise(Value address, clang::QualType type, const clang::Expr *initialiser);
  /// Copies the fields of one class, and leaves the rest of the object that it is a base of.
  void copyFields(const clang::CXXRecordDecl *record, Value to, Value from);
  void assign(Value address, Value value);
  Value evaluateReference(const clang::DeclRefExpr &reference);
  Value addressOf(const clang::VarDecl &variable, const clang::Expr &reference);
  Value evaluateMember(const clang::MemberExpr &member);
  Value evaluateCast(const clang::CastExpr &cast);
  Value evaluateUnary(const clang::UnaryOperator &unary);
  Value evaluateBinary(const clang::BinaryOperator &binary);
  Value evaluateLogical(const clang::BinaryOperator &binary);
  Value evaluateChoice(const clang::ConditionalOperator &choice);
  Value evaluateList(const clang::InitListExpr &list);
  Value evaluateLambda(const clang::LambdaExpr &lambda);
  /// What the running lambda has captured of a variable, or of `this` for null.
  std::optional<Value> captured(const clang::ValueDecl *variable);
  Value evaluateParts(const clang::Expr &expression);
  /// The address of a variable or temporary that lives as long as the current frame.
  Value local(const void *owner);
  /// Gives a value that stands for an object, or for a reference, a cell to live in.
  Value materialise(const clang::Expr &expression, Value value);

  // Interpreter.cpp
  Value evaluateCall(const clang::Expr &site, const Call &call);
  /// Passes the running constructor's arguments on to the one that it inherits.
  Value evaluateInherited(const clang::CXXInheritedCtorInitExpr &site);
  Value evaluateAsm(const clang::Expr &site, const Call &call);
  /// Whether the callee's body can tell nothing that the task asks.
  bool cannotMatter(const clang::FunctionDecl &callee) const;
  /// Runs functions that may be called through an address, or by a library.
  void enterPerhaps(const Functions &functions, clang::SourceRange range);
  Value callUnseen(const clang::Expr &site, const Call &call, Value self);
  Value enter(const Body &body, Frame frame, llvm::function_ref<void()> bindParameters);
  void enterBlind(const clang::FunctionDecl *function, clang::SourceRange range, Value arguments);
  void visit(const clang::Expr &site);
  void noteEffect();
  void noteTrap(clang::SourceLocation location);
  /// Notes that memory is read at the address, which matters where it is shared.
  Value noteRead(Value address);
  bool isFinished();
  Frame &frame() { return frames_.back(); }

  CallGraph &calls_;
  Ast &ast_;
  const clang::ASTContext &context_;
  const Task &task_;
  /// Some site only feeds its function's result.
  bool watchesResults_;
  Store store_;
  State state_;
  std::deque<Frame> frames_;
  Selection *selection_ = nullptr;
  /// The call whose result the statement being run throws away.
  const clang::Expr *discarded_ = nullptr;
  /// The last expression whose value was asked for.
  const clang::Expr *loaded_ = nullptr;
  /// The constructor call that makes an object in its final place, and that place.
  std::pair<const clang::Expr *, Value> destination_;
  /// The least foldable of the conditions that the code being run stands under.
  Value control_ = Value::constant(0);
  /// How many conditions that are not constant it stands under.
  size_t conditions_ = 0;
  /// The innermost of them, and the last condition that was tested.
  clang::SourceLocation condition_;
  clang::SourceLocation tested_;
  size_t jumps_ = 0;
  size_t guardedTraps_ = 0;
  llvm::DenseMap<Cell, const clang::VarDecl *> sharedCells_;
  size_t certainSites_ = 0;
  bool stopped_ = false;
  Result result_;
};

/// Whether values of the type are handled by their address.
inline bool isObject(clang::QualType type) { return type->isRecordType() || type->isArrayType(); }

} // namespace cuarch::cuda
