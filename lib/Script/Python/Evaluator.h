#pragma once

#include "Script/Python/Library/Library.h"

#include <utility>

namespace cuarch::python {

/// Thrown when the running path ends inside an expression. If it raised, it is already waiting at
/// its `Catcher`.
struct PathEnded {};

/// Gives a variable another value until the end of the block.
template <class T> class Scoped {
public:
  Scoped(T &variable, T value) : variable_(variable), old_(std::exchange(variable, value)) {}
  ~Scoped() { variable_ = old_; }
  Scoped(const Scoped &) = delete;
  Scoped &operator=(const Scoped &) = delete;

private:
  T &variable_;
  T old_;
};

/// The interpreter's insides. One path runs at a time. A path that returns, breaks or raises waits
/// at a `Junction` until evaluation gets there, and is then merged with the others that did. A
/// function that gives `bool` says whether a path is still running.
class Evaluator {
public:
  using Step = std::function<bool()>;

  explicit Evaluator(Interpreter &py);

  // Paths.cpp
  Outcome run(const std::function<void()> &body);
  Value either(const DoubtRef &why, const std::function<Value()> &one,
               const std::function<Value()> &other);
  Value guard(const std::function<Value()> &body,
              const std::function<Value(const Value &)> &handler);
  [[noreturn]] void raise(const Value &exception, bool deliberate);
  void mayRaise(const std::string &exceptionClass, const DoubtRef &why);
  /// Inside a `try`, an operation on something that could be anything may fail.
  void mayFailOn(const Value &operand);
  /// Whether a handler could catch an exception raised here.
  bool isGuarded() const { return catcher_ && catcher_->handles; }
  DoubtRef pathDoubt(size_t fromFork = 0) const;

  // Names.cpp
  Library &hostLibrary() { return hostLibrary_; }
  /// What is defined under exactly that name, else absent.
  Value findDefined(const std::string &dottedName);
  Value lookUp(const std::string &dottedName);
  void forget(const std::string &dottedName) { defined_.erase(dottedName); }
  Object *scope() const { return frame_->scope; }
  Object *globalScope() const;

  // Calls.cpp
  Value call(const Value &callee, const Arguments &arguments);
  /// Evaluates an expression or statements among the variables of `scope`.
  Value evaluateIn(const Node &node, Object *scope);
  /// Keeps a tree that was parsed from a string for as long as its functions may be called.
  const Syntax &keep(Syntax syntax) { return parsedTexts_.emplace_back(std::move(syntax)); }

  // Classes.cpp
  Object *makeClass(const std::string &name, const Values &bases);
  /// `super()` with no arguments.
  Value implicitSuper();

  // Imports.cpp
  Object *importFile(const SourceFile &file, const std::string &moduleName);
  Object *makeModule(const std::string &name, const std::string &path);
  void executeModule(Object *module, const SourceFile &file);
  /// Gives the innermost module of a dotted name, which may be relative.
  Value importModule(const std::string &name);
  /// Whether `importModule` would find it.
  Truth canImport(const std::string &name);
  void noteEvaluated(const SourceFile &file) { filesEvaluated_.insert(file.path()); }

  Span place() const { return place_; }
  void moveTo(Span place) { place_ = place; }
  const std::vector<Activation> &callStack() const { return callStack_; }
  const std::vector<Object *> &modules() const { return modules_; }
  const std::set<std::string> &filesEvaluated() const { return filesEvaluated_; }
  const Derivation *keep(Derivation derivation) {
    return &derivations_.emplace_back(std::move(derivation));
  }

  /// Counts one level of recursion in C++, of which data and syntax can both cause any amount.
  struct Nesting : Budget::Level {
    explicit Nesting(Interpreter &py) : Level(py.heap().budget(), {}) {}
  };

private:
  struct Junction {
    /// How many forks were open when it was made; later ones tell its paths apart.
    size_t forks = 0;
    std::unique_ptr<Heap::Snapshot> waiting;
    /// What is returned or raised.
    Value value;
    DoubtRef why;
  };

  struct Raised {
    Junction junction;
    Span place;
    bool deliberate = false;
    /// It stands for a failure of something that is not modelled.
    bool supposed = false;
  };

  /// Where raising paths wait, one junction for each class of exception.
  struct Catcher {
    size_t forks = 0;
    /// It, or one around it, may let the path go on.
    bool handles = false;
    std::deque<Raised> raised;
    unsigned suppositions = 0;
    bool supposes = true;
  };

  struct Frame {
    Object *scope = nullptr;
    /// The method's first argument, for `super()`.
    Value self;
    /// The scopes of names declared `global` or `nonlocal`.
    std::map<std::string, Object *> outerNames;
    Junction *returns = nullptr;
    Junction *breaks = nullptr;
    Junction *continues = nullptr;
    /// Takes what a generator yields.
    std::function<void(const Value &)> onYield;
  };

  // Paths.cpp
  bool attempt(const Step &step);
  bool branch(const Truth &condition, const Step &whenTrue, const Step &whenFalse,
              bool repeats = false);
  Junction junction() const { return {forks_.size()}; }
  /// The running path ends by waiting there. Always false.
  bool wait(Junction *junction, const Value &value = Value::none());
  /// Lets the waiting path go on, merged with the running one if there is one.
  bool resume(Junction &junction, bool running, Value *value = nullptr);
  Catcher catcher(bool handles) const;
  bool attemptUnder(Catcher &catcher, const Step &step);
  bool waitRaising(const Raised &how, const Value &exception);
  Outcome describe(const Raised &raised);

  // Names.cpp
  const Library::Definition *findDefinition(const std::string &dottedName) const;
  Value create(const std::string &dottedName, const Library::Definition &definition);
  Value readName(const std::string &name);
  void bindName(const std::string &name, const Value &value);
  void declareOuter(const Node &declaration);

  // Expressions.cpp
  Value evaluate(const Node &node);
  Value evaluateOperation(const Node &node);
  Truth test(const Node &condition);
  Value evaluateLogical(const Node &node);
  Truth evaluateComparisons(const Node &node, size_t index, const Value &left);
  Value evaluateFormatted(const Node &node);
  Values evaluateElements(const Node &node);
  Value evaluateDict(const Node &node);
  Value evaluateComprehension(const Node &node);
  bool runClauses(const Node &node, size_t index, Object *result);
  Value evaluateYield(const Node &node);

  // Statements.cpp
  bool execute(const Node &node);
  bool executeSimple(const Node &node);
  bool executeBlock(const Node &block);
  bool executeOrSkip(const Node &statement);
  void assign(const Node &target, const Value &value);
  void unpack(const Node &target, const Value &value);
  void executeAugmented(const Node &node);
  void erase(const Node &target);
  bool executeCases(const Node &node, size_t index, const Value &subject);
  Truth matches(const Node &pattern, const Value &subject);

  // Loops.cpp
  bool executeLoop(const Node &node);
  bool executeFor(const Node &node);
  bool executeWhile(const Node &node);
  bool executeRound(const Node &body);
  bool forElement(const Value &element, const Node &target, const Step &body);

  // Handlers.cpp
  bool executeRaise(const Node &node);
  bool executeTry(const Node &node);
  bool executeHandled(const Node &node);
  bool runHandlers(const Node &node, size_t index, const Raised &raised);
  bool withCleanup(const Step &body, const std::function<bool(const Raised *)> &cleanUp);
  bool executeWith(const Node &node, const Value &manager);
  bool executeWithGenerator(const Node &node, const Object &manager);

  // Calls.cpp
  Value evaluateCall(const Node &node);
  Arguments evaluateArguments(const Node &node, size_t first);
  void spreadKeywords(Arguments &arguments, const Value &mapping);
  Value makeFunction(const Node &node);
  Value decorate(const Node &definition, Value value);
  Value callFunction(Object *function, const Arguments &arguments,
                     const std::function<void(const Value &)> &onYield = {});
  Attributes bindParameters(const Object &function, const Arguments &arguments);
  Value callNative(const Object &native, const Arguments &arguments, size_t from = 0);
  Value callUnknown(const Value &callee, const Arguments &arguments);
  Value activate(const Object *callee, Frame &frame, const Node &body);

  // Classes.cpp
  Value defineClass(const Node &node);
  Value instantiate(Object *type, const Arguments &arguments);

  // Imports.cpp
  void executeImport(const Node &node);
  void executeImportFrom(const Node &node);
  void importEverything(const Value &module);
  std::string absoluteModuleName(const std::string &name);
  Value importTopLevel(const std::string &name);
  Value importSubmodule(const Value &parent, const std::string &name);
  std::string findOnPath(const std::string &name);
  std::string findInFolder(const std::string &folder, const std::string &name);
  Object *importPath(const std::string &path, const std::string &moduleName);
  Truth isInstalled(const std::string &package);

  Interpreter &py_;
  Heap &heap_;
  Library hostLibrary_;
  std::map<std::string, Value, std::less<>> defined_;
  std::map<std::string, Object *, std::less<>> externals_;
  std::map<std::string, Object *> modulesByName_;
  std::vector<Object *> modules_;
  std::set<std::string> filesEvaluated_;
  std::deque<Syntax> parsedTexts_;
  std::deque<Derivation> derivations_;

  Frame outermostFrame_;
  Frame *frame_ = &outermostFrame_;
  std::vector<Activation> callStack_;
  Catcher *catcher_ = nullptr;
  /// What a bare `raise` raises again.
  const Raised *handling_ = nullptr;
  /// The doubts of the open forks, outermost first.
  std::vector<DoubtRef> forks_;
  DoubtRef lastFork_;
  uint64_t doubtfulJumps_ = 0;
  Span place_;
};

} // namespace cuarch::python
