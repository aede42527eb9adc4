#pragma once

#include "Source/Cuda/Host/Reach/HostWalker.h"

#include <deque>

namespace cuarch::host {

/// The threads or blocks of a `dim3`, or of the number that stands for one.
DeviceValue volumeOf(const DeviceValue &size);

/// Runs one host function for all GPUs at once, and records the steps that it takes.
///
/// A function's address, a lambda and a pointer to a variable are followed as values. Where one
/// goes out of sight it is *released*: the function may be called on any GPU that got there, and
/// the variable is forgotten.
class FunctionWalker {
public:
  FunctionWalker(HostWalker &owner, std::string identity, FunctionSummary &summary)
      : owner_(owner), ast_(owner.scan_.ast()), identity_(std::move(identity)), summary_(summary) {
    state_.gpus = Gpus::all();
  }

  void run(const cuda::Body &body);
  DeviceValue evaluate(const Node &node);
  /// Returns the value without its callables and pointers.
  DeviceValue release(const DeviceValue &value);

private:
  using Arguments = std::vector<DeviceValue>;
  using Variables = llvm::DenseMap<const clang::ValueDecl *, std::shared_ptr<const DeviceValue>>;
  using Action = llvm::function_ref<DeviceValue()>;

  /// What holds at one point of the code. No GPU gets to dead code, which is still walked.
  struct PathState {
    Gpus gpus;
    /// A variable that is absent has nothing to do with the GPU. Branches share the values.
    Variables variables = Variables();

    void join(PathState other);
  };

  /// The paths that have left parts of a function.
  struct Exits {
    PathState returned;
    std::vector<Alternative> results;
    PathState broken;
    PathState continued;
  };

  /// A function or lambda that is running.
  struct Activation {
    const Node *body = nullptr;
    Exits exits;
    PathState jumped;
  };

  struct Arm;

  /// What a launch or an opt-in asks for.
  struct Request {
    DeviceValue bytes;
    DeviceValue block;
    DeviceValue grid;
  };

  /// The `switch` that is running.
  struct Selection {
    DeviceValue subject;
    PathState entry;
    /// The GPUs on which no label matches.
    Gpus unmatched;
    bool hasDefault = false;
  };

  // Statements.cpp
  /// A statement that was not understood may have been an opt-in, or a test of the device.
  void allowForDamage(const clang::FunctionDecl &function);
  /// Runs the statements of a function or a lambda, and gives what they return.
  DeviceValue activate(const Node &body);
  void execute(const Node &node);
  /// With `returns`, the function ends after them.
  void executeAll(llvm::ArrayRef<const Node *> statements, bool returns);
  void executeReturn(const Node &value);
  void leave(PathState &destination);
  void executeLoop(const Node &loop);
  void runRound(const Node &loop);
  /// Runs a loop over a table of functions round by round. False where rounds are left.
  bool unroll(const Node &loop);
  void executeSwitch(const Node &node);
  void enterCase(const Node &label);

  // Branches.cpp
  /// The GPUs that are surely here, and surely take neither arm.
  GpuMask undecidedBy(Outcome outcome) const;
  Arm runArm(Gpus taking, GpuMask undecided, Action action);
  DeviceValue branch(Outcome outcome, Action whenTrue, Action whenFalse);

  // Expressions.cpp
  DeviceValue compute(const Node &node);
  /// For an operand whose callables and pointers go no further.
  DeviceValue consume(const Node &node) { return release(evaluate(node)); }
  DeviceValue consumeAll(const Node &node);
  Outcome test(const Node &condition);
  DeviceValue evaluateUnary(const Node &node);
  DeviceValue evaluateBinary(const Node &node);
  DeviceValue evaluateRecord(const Node &node);
  DeviceValue evaluateIndex(const Node &node);
  /// Where nothing is known of a value, its name or its other uses may show that it is the
  /// device's.
  DeviceValue judgeByName(const Node &node, DeviceValue value);

  // Variables.cpp
  /// Null where the node is no variable, or no known part of one.
  std::optional<LValue> locate(const Node &node);
  DeviceValue read(const LValue &location);
  /// What it points to. Any other value stands for a pointer to itself.
  DeviceValue load(const DeviceValue &pointer);
  void write(const LValue &location, DeviceValue value);
  void declare(const clang::ValueDecl *variable, DeviceValue value);
  void initialiseStatic(const clang::VarDecl &variable);
  DeviceValue initialValue(const clang::VarDecl &global);
  DeviceValue addressOf(const Node &node);
  DeviceValue assign(const Node &target, DeviceValue value);
  /// Something that rests on `cause` may have been written there.
  void forget(const LValue &location, const DeviceValue &cause = {});
  void forget(const Node &target, const DeviceValue &cause = {});
  /// A value goes where it is not followed, which may be any variable that was released.
  void lose(const DeviceValue &value);
  /// Forgets what a later round of a loop may have changed.
  void forgetAssigned(const Node &loop);

  // Calls.cpp
  DeviceValue takeAddress(const Node &address);
  /// Hands the callables in a value to code that may call them, on these of the present GPUs.
  DeviceValue handOver(const DeviceValue &value, Gpus gpus);
  /// Calls `use` for each function that a `Call` or a `Dispatch` may reach, on the GPUs that do.
  DeviceValue forEachCallee(const Node &node,
                            llvm::function_ref<DeviceValue(const clang::FunctionDecl *)> use);
  DeviceValue evaluateCall(const Node &node);
  DeviceValue call(const Node &node, const clang::FunctionDecl *callee, const Arguments &arguments);
  /// Runs a helper on trial, for the launches whose size is among the arguments.
  void addLaunchesSizedBy(const Node &node, const clang::FunctionDecl &helper,
                          const Arguments &arguments);
  bool canInline(const clang::FunctionDecl &callee) const;
  /// Whether all of its body was understood, and it is not running already.
  bool isWholeAndIdle(const clang::FunctionDecl &callee) const;
  /// Whether a test that was not understood may have kept a size that is too large from here.
  bool mayHaveTestedSize() const;
  /// Whether the arguments could decide something in the callee that its summary leaves open.
  bool shouldInline(const Node &node, const clang::FunctionDecl &callee,
                    const Arguments &arguments);
  DeviceValue callInline(const Node &node, const clang::FunctionDecl &callee,
                         const Arguments &arguments);
  DeviceValue callOpaque(const Node &node, const clang::FunctionDecl *callee,
                         const Arguments &arguments);
  bool asksDevice(const Node &node, const clang::FunctionDecl *callee);
  /// Also narrows the GPUs to those on which the call comes back.
  DeviceValue resultOf(const Node &node, const clang::FunctionDecl *callee,
                       const DeviceValue &inputs);
  /// A size that differs by GPU gives a step for each value.
  void record(HostStep::Kind kind, const clang::FunctionDecl *to, const Node &site, Gpus gpus,
              const Request &request = {});

  // Runtime.cpp
  DeviceValue evaluateLaunch(const Node &node);
  /// Null for a call that is not one of the library functions that matter here.
  std::optional<DeviceValue> callRuntime(const Node &node, const Arguments &arguments);
  /// Records a step for each kernel that the value may be.
  void recordEach(HostStep::Kind kind, const DeviceValue &kernel, const Node &site, Gpus gpus,
                  const Request &request = {});
  DeviceValue launchWithAttributes(const Node &node, const Arguments &arguments);
  /// The GPUs on which a launch with this configuration is one of clusters.
  Gpus clustered(const DeviceValue &configuration);
  /// A launch whose failure leads to another is the program's own test of the device.
  void noteFallback(Gpus gpus);

  HostWalker &owner_;
  cuda::Ast &ast_;
  std::string identity_;
  FunctionSummary &summary_;

  PathState state_;
  /// The innermost is last.
  std::deque<Activation> activations_;
  /// The function being walked, then those that are inlined into it. Each stands for its `this`.
  std::vector<const clang::FunctionDecl *> functions_;
  Selection *selection_ = nullptr;
  /// The next value of an unrolled loop's variable.
  std::optional<DeviceValue> element_;
  /// The variables whose addresses went out of sight.
  std::vector<LValue> released_;
  /// What cudaGetLastError would give.
  DeviceValue lastError_;
  bool isDamaged_ = false;
  bool isInTest_ = false;
  bool isTrial_ = false;
  /// Some test so far could go either way on one GPU.
  bool metUnknownTest_ = false;
  /// What another file may decide, of all that was called or tested since the last step.
  std::set<std::string> reliedOn_;
  /// The GPUs that count as sure only until the undecided tests around this point end.
  GpuMask assumed_ = 0;
};

} // namespace cuarch::host
