#include "Script/Python/Evaluator.h"
#include "Support/Strings.h"

namespace cuarch::python {
namespace {

/// Each supposed failure costs a merge, and a long block's later ones add little to the first.
constexpr unsigned maxSuppositions = 64;

const Object *typeOf(const Value &exception) {
  return exception.object() ? exception.object()->type : nullptr;
}

} // namespace

Outcome Evaluator::run(const std::function<void()> &body) {
  heap_.budget().refund(heap_.stepsSpent());
  forks_.clear();
  callStack_.clear();
  Catcher uncaught;
  try {
    if (attemptUnder(uncaught, [&] { return body(), true; }))
      return {};
    if (uncaught.raised.empty())
      return {Outcome::Kind::Raised, place_, "the script ends here"};
    return describe(uncaught.raised.back());
  } catch (const EvaluationError &limit) {
    return {Outcome::Kind::OverLimit, place_, limit.reason};
  }
}

Outcome Evaluator::describe(const Raised &raised) {
  const Value &exception = raised.junction.value;
  const Value &example = exception.choices().empty() ? exception : exception.choices().front();
  Outcome outcome = {.kind = Outcome::Kind::Raised,
                     .place = raised.place,
                     .exception = typeOf(example) ? typeOf(example)->name : "Exception",
                     .deliberate = raised.deliberate};
  Text message;
  Catcher ignored;
  attemptUnder(ignored, [&] { return message = toText(py_, example), true; });
  outcome.message = outcome.exception + (message.empty() ? "" : ": " + message.display());
  return outcome;
}

bool Evaluator::attempt(const Step &step) {
  try {
    return step();
  } catch (const PathEnded &) {
    return false;
  }
}

bool Evaluator::branch(const Truth &condition, const Step &whenTrue, const Step &whenFalse,
                       bool repeats) {
  if (!condition.doubt)
    return condition.value ? whenTrue() : whenFalse();
  Nesting nesting(py_);
  heap_.spend(4);
  Heap::Snapshot other(heap_);
  forks_.push_back(lastFork_ = condition.doubt);
  bool first = attempt(whenTrue);
  heap_.exchange(other);
  bool second = attempt(whenFalse);
  forks_.pop_back();
  if (first && second)
    heap_.join(other, condition.doubt, {}, {}, repeats);
  else if (first)
    heap_.exchange(other);
  return first || second;
}

Value Evaluator::either(const DoubtRef &why, const std::function<Value()> &one,
                        const std::function<Value()> &other) {
  Junction results = junction();
  branch({why}, [&] { return wait(&results, one()); }, [&] { return wait(&results, other()); });
  Value result;
  if (!resume(results, false, &result))
    throw PathEnded();
  return result;
}

DoubtRef Evaluator::pathDoubt(size_t fromFork) const {
  DoubtRef doubt;
  for (size_t index = forks_.size(); index-- > fromFork;)
    doubt = graver(doubt, forks_[index]);
  return doubt;
}

bool Evaluator::wait(Junction *junction, const Value &value) {
  if (!junction)
    py_.raise("SyntaxError", "'return', 'break' or 'continue' is out of place");
  junction->why = graver(junction->why, pathDoubt(junction->forks));
  Value merged = value;
  resume(*junction, true, &merged);
  junction->value = merged;
  junction->waiting = std::make_unique<Heap::Snapshot>(heap_);
  return false;
}

bool Evaluator::resume(Junction &junction, bool running, Value *value) {
  if (!junction.waiting)
    return running;
  Value result = junction.value;
  if (running)
    result = heap_.join(*junction.waiting, junction.why ? junction.why : lastFork_, junction.value,
                        value ? *value : Value());
  else
    heap_.exchange(*junction.waiting);
  junction.waiting.reset();
  if (value)
    *value = result;
  return true;
}

Evaluator::Catcher Evaluator::catcher(bool handles) const {
  return {.forks = forks_.size(),
          .handles = handles || catcher_->handles,
          .supposes = handles || catcher_->supposes};
}

bool Evaluator::attemptUnder(Catcher &catcher, const Step &step) {
  Scoped<Catcher *> innermost(catcher_, &catcher);
  return attempt(step);
}

bool Evaluator::waitRaising(const Raised &how, const Value &exception) {
  // Unwinding in C++ costs as much as many steps.
  heap_.spend(50);
  Raised *slot = nullptr;
  for (Raised &earlier : catcher_->raised)
    if (earlier.supposed == how.supposed && typeOf(earlier.junction.value) == typeOf(exception))
      slot = &earlier;
  if (!slot)
    slot = &catcher_->raised.emplace_back(Raised{.junction = {catcher_->forks}});
  slot->place = how.place;
  slot->deliberate = how.deliberate;
  slot->supposed = how.supposed;
  slot->junction.why = graver(slot->junction.why, how.junction.why);
  wait(&slot->junction, exception);
  slot->junction.value = exception;
  // Nothing will resume it, and a snapshot slows every change.
  if (!catcher_->handles)
    slot->junction.waiting.reset();
  return false;
}

void Evaluator::raise(const Value &exception, bool deliberate) {
  waitRaising({.place = place_, .deliberate = deliberate}, exception);
  throw PathEnded();
}

void Evaluator::mayRaise(const std::string &exceptionClass, const DoubtRef &why) {
  if (!isGuarded() || !catcher_->supposes || ++catcher_->suppositions > maxSuppositions)
    return;
  Value exception = exceptionClass.empty() ? Value::unknown(why)
                                           : py_.instance(exceptionClass, {{"args", py_.tuple()}});
  branch(
      {why}, [&] { return waitRaising({.place = place_, .supposed = true}, exception); },
      [] { return true; });
}

void Evaluator::mayFailOn(const Value &operand) {
  if (!isGuarded() || !catcher_->supposes || catcher_->suppositions > maxSuppositions)
    return;
  // An operation on choices is tried on each, and fails where it really would.
  for (const Value &choice : operand.choices())
    mayFailOn(choice);
  const Object *object = operand.object();
  if (!operand.choices().empty() || (object && object->is(Object::Kind::External)))
    return;
  if (object)
    heap_.spend((object->items().size() + object->table().entries().size()) / 8);
  if (DoubtRef doubt = deepDoubt(operand); doubt && doubt->kind == Doubt::Kind::Unknown)
    mayRaise("", doubt);
}

Value Evaluator::guard(const std::function<Value()> &body,
                       const std::function<Value(const Value &)> &handler) {
  Junction results = junction();
  Catcher caught = catcher(true);
  attemptUnder(caught, [&] { return wait(&results, body()); });
  for (Raised &raised : caught.raised) {
    results.why = graver(results.why, raised.junction.why);
    if (resume(raised.junction, false))
      attempt([&] { return wait(&results, handler(raised.junction.value)); });
  }
  Value result;
  if (!resume(results, false, &result))
    throw PathEnded();
  return result;
}

} // namespace cuarch::python
