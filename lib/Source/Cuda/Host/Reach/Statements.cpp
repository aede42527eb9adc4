#include "Source/Cuda/Host/Reach/FunctionWalker.h"

#include <span>

namespace cuarch::host {

using namespace clang;

namespace {

constexpr size_t maxTableLength = 64;

/// The list of a range-based loop, else null.
const Node *rangeOf(const Node &loop) {
  const Node &body = loop[1];
  if (body.op != Op::Block || body.children.empty() || body[0].op != Op::Declare)
    return nullptr;
  const Node &element = body[0][0].op == Op::AddressOf ? body[0][0][0] : body[0][0];
  return element.op == Op::Element ? &element[0] : nullptr;
}

/// The statements of a block, with those of the blocks in it.
void flatten(const Node &block, SmallVectorImpl<const Node *> &statements) {
  for (const Node &statement : block.children)
    if (statement.op == Op::Block)
      flatten(statement, statements);
    else
      statements.push_back(&statement);
}

bool endsInReturn(const Node &statement) {
  return statement.op == Op::Return || (statement.op == Op::Block && !statement.children.empty() &&
                                        endsInReturn(statement.children.back()));
}

bool holdsLabel(const Node *statement) {
  return statement->op == Op::Case ||
         anyNode(*statement, [](const Node &node) { return node.op == Op::Label; });
}

Outcome matches(const DeviceValue &subject, const Node &label) {
  return Outcome::of(combine(">=", subject, DeviceValue::constant(label[0].value))) &
         Outcome::of(combine("<=", subject, DeviceValue::constant(label.children.back().value)));
}

} // namespace

void FunctionWalker::PathState::join(PathState other) {
  if (!other.gpus.possible)
    return;
  if (!gpus.possible) {
    *this = std::move(other);
    return;
  }
  static const auto absent = std::make_shared<const DeviceValue>();
  for (const auto &[variable, value] : other.variables)
    variables.try_emplace(variable, absent);
  for (auto &[variable, value] : variables) {
    auto found = other.variables.find(variable);
    const auto &otherValue = found == other.variables.end() ? absent : found->second;
    if (value != otherValue && *value != *otherValue)
      value = std::make_shared<const DeviceValue>(
          DeviceValue::merge({*value, gpus}, {*otherValue, other.gpus}).distinct());
  }
  gpus |= other.gpus;
}

void FunctionWalker::run(const cuda::Body &body) {
  functions_ = {body.function};
  if (body.state != cuda::Body::State::Whole)
    allowForDamage(*body.function);
  summary_.result = activate(owner_.lowered(body));
  summary_.returning = state_.gpus;
}

void FunctionWalker::allowForDamage(const FunctionDecl &function) {
  isDamaged_ = owner_.hasDamage_ = true;
  const cuda::Declaration *written = ast_.declarationOf(&function);
  cuda::Scan &scan = owner_.scan_;
  if (!written || !scan.source().directives().missingHeaders().empty() ||
      scan.graph().mentioning(scan.source().name("cudaFuncSetAttribute")).contains(*written))
    summary_.steps.push_back({.kind = HostStep::Kind::OptIn, .from = identity_});
  if (written && owner_.context_.asking.contains(*written)) {
    state_.gpus = state_.gpus.inDoubt();
    summary_.asksDevice = true;
  }
}

DeviceValue FunctionWalker::activate(const Node &body) {
  activations_.push_back({&body});
  SmallVector<const Node *> statements;
  flatten(body, statements);
  executeAll(statements, true);
  Exits exits = std::move(activations_.back().exits);
  activations_.pop_back();
  state_.join(std::move(exits.returned));
  return DeviceValue::oneOf(exits.results);
}

void FunctionWalker::executeAll(ArrayRef<const Node *> statements, bool returns) {
  while (!statements.empty()) {
    const Node &node = *statements.consume_front();
    if (node.op != Op::If) {
      execute(node);
      continue;
    }
    // After `if (test) return;` the rest is the other arm, so that the two can be compared.
    const Outcome outcome = test(node[0]);
    const bool takesRest =
        undecidedBy(outcome) && endsInReturn(node[1]) && llvm::none_of(statements, holdsLabel);
    branch(
        outcome,
        [&] {
          execute(node[1]);
          return DeviceValue();
        },
        [&] {
          execute(node[2]);
          if (takesRest)
            executeAll(statements, returns);
          return DeviceValue();
        });
    if (takesRest)
      break;
  }
  if (returns)
    leave(activations_.back().exits.returned);
}

void FunctionWalker::execute(const Node &node) {
  switch (node.op) {
  case Op::Block: {
    SmallVector<const Node *> statements;
    flatten(node, statements);
    return executeAll(statements, false);
  }
  case Op::Declare:
    return declare(node.declaration, evaluate(node[0]));
  case Op::Static:
    return initialiseStatic(*cast<VarDecl>(node.declaration));
  case Op::If:
    return executeAll(&node, false);
  case Op::Stop:
    state_.gpus = node.has(Node::Broken) ? state_.gpus.inDoubt() : Gpus();
    return;
  case Op::Loop:
    return executeLoop(node);
  case Op::Switch:
    return executeSwitch(node);
  case Op::Case:
    return enterCase(node);
  case Op::Break:
    return leave(activations_.back().exits.broken);
  case Op::Continue:
    return leave(activations_.back().exits.continued);
  case Op::Goto:
    state_.gpus.sure &= ~assumed_;
    return leave(activations_.back().jumped);
  case Op::Label:
    state_.join(activations_.back().jumped);
    // A later `goto` may come back here with other values.
    return forgetAssigned(*activations_.back().body);
  case Op::Return:
    return executeReturn(node[0]);
  default:
    consume(node);
  }
}

void FunctionWalker::executeReturn(const Node &value) {
  // The callers of a summary get no callable from it.
  DeviceValue result = activations_.size() == 1 ? consume(value) : evaluate(value);
  Exits &exits = activations_.back().exits;
  if (state_.gpus.possible)
    exits.results.push_back({std::move(result), state_.gpus});
  leave(exits.returned);
}

void FunctionWalker::leave(PathState &destination) {
  destination.join(state_);
  state_.gpus = {};
}

void FunctionWalker::executeLoop(const Node &loop) {
  Exits &exits = activations_.back().exits;
  PathState outerBroken = std::exchange(exits.broken, {});
  if (!unroll(loop)) {
    forgetAssigned(loop);
    Outcome condition = test(loop[0]);
    PathState skipped = state_;
    if (!condition.whenFalse.possible)
      skipped.gpus = {};
    state_.gpus &= condition.whenTrue;
    runRound(loop);
    state_.join(std::move(skipped));
  }
  state_.join(std::exchange(exits.broken, std::move(outerBroken)));
}

void FunctionWalker::runRound(const Node &loop) {
  Exits &exits = activations_.back().exits;
  PathState outerContinued = std::exchange(exits.continued, {});
  execute(loop[1]);
  state_.join(std::exchange(exits.continued, std::move(outerContinued)));
  execute(loop[2]);
}

bool FunctionWalker::unroll(const Node &loop) {
  auto tableAt = [&](const Node &list) {
    std::optional<LValue> location = locate(list.op == Op::AddressOf ? list[0] : list);
    DeviceValue table = location ? load(read(*location)) : DeviceValue();
    return table.members && table.members->contains("0") && table.holdsCallable() ? table.members
                                                                                  : nullptr;
  };
  if (const Node *list = rangeOf(loop)) {
    auto table = tableAt(*list);
    for (size_t index = 0; table && table->contains(std::to_string(index)); ++index) {
      element_ = table->at(std::to_string(index));
      runRound(loop);
    }
    return table != nullptr;
  }
  // Only the innermost loop is unrolled, since the rounds would multiply.
  if (anyNode(loop[1], [](const Node &node) { return node.op == Op::Loop; }) ||
      !anyNode(loop, [&](const Node &node) { return node.op == Op::Index && tableAt(node[0]); }))
    return false;
  for (size_t round = 0; round <= maxTableLength; ++round) {
    Outcome condition = test(loop[0]);
    if (round > 0 && (!condition.whenTrue.possible || !state_.gpus.possible))
      return true;
    if (condition.whenFalse.possible)
      return false;
    runRound(loop);
  }
  return false;
}

void FunctionWalker::executeSwitch(const Node &node) {
  const bool wasInTest = std::exchange(isInTest_, true);
  Selection selection{consume(node[0]), state_, Gpus::all()};
  isInTest_ = wasInTest;
  metUnknownTest_ |= !selection.subject.isKnown();
  // A label within a block is left out of this, which only sends more GPUs to the default.
  for (const Node &label : node.children)
    if (label.op == Op::Case && !label.children.empty())
      selection.unmatched &= matches(selection.subject, label).whenFalse;

  Exits &exits = activations_.back().exits;
  PathState outerBroken = std::exchange(exits.broken, {});
  Selection *outer = std::exchange(selection_, &selection);
  state_.gpus = {};
  for (const Node &statement : std::span(node.children).subspan(1))
    execute(statement);
  if (!selection.hasDefault)
    enterCase({.op = Op::Case});
  selection_ = outer;
  state_.join(std::exchange(exits.broken, std::move(outerBroken)));
}

void FunctionWalker::enterCase(const Node &label) {
  if (!selection_)
    return;
  PathState entering = selection_->entry;
  entering.gpus &=
      label.children.empty() ? selection_->unmatched : matches(selection_->subject, label).whenTrue;
  selection_->hasDefault |= label.children.empty();
  state_.join(std::move(entering));
}

} // namespace cuarch::host
