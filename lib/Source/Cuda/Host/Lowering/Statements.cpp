#include "Source/Cuda/Host/Lowering/Lowering.h"

#include <clang/AST/StmtCXX.h>

namespace cuarch::host {

using namespace clang;

namespace {

Node block(std::vector<Node> statements = {}) {
  return {.op = Op::Block, .children = std::move(statements)};
}

Node assignToField(Node member) {
  Node target = wrap(Op::Field, wrap(Op::Deref, thisPointer()), member.name);
  target.declaration = member.declaration;
  return {.op = Op::Assign, .children = nodes(std::move(target), std::move(member.children[0]))};
}

} // namespace

Node Lowering::statement(const Stmt *code) {
  if (!code)
    return block();
  if (const auto *value = dyn_cast<Expr>(code))
    return expression(value);

  if (const auto *declarations = dyn_cast<DeclStmt>(code)) {
    Node result = block();
    for (const Decl *declaration : declarations->decls())
      result.children.push_back(declare(dyn_cast<VarDecl>(declaration)));
    return result;
  }
  if (const auto *test = dyn_cast<IfStmt>(code)) {
    Node start = block(nodes(statement(test->getInit()), declare(test->getConditionVariable())));
    start.children.push_back(
        {.op = Op::If,
         .children = nodes(expression(test->getCond()), statement(test->getThen()),
                           statement(test->getElse()))});
    return start;
  }
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt>(code))
    return loop(code);
  if (const auto *choice = dyn_cast<SwitchStmt>(code))
    return switchStatement(*choice);
  if (const auto *leaving = dyn_cast<ReturnStmt>(code)) {
    Node value = expression(leaving->getRetValue());
    return wrap(Op::Return, returnsReference_ ? wrap(Op::AddressOf, std::move(value)) : value);
  }
  if (const auto *attempt = dyn_cast<CXXTryStmt>(code)) {
    Node result = statement(attempt->getTryBlock());
    // Any GPU that enters may get to a handler, though none surely does. Sizes take the usual way.
    for (unsigned i = 0; i < attempt->getNumHandlers() && patterns_.empty(); ++i)
      result = {.op = Op::If,
                .children =
                    nodes(Node(), std::move(result),
                          block(nodes(Node{.op = Op::Stop, .flags = Node::Broken},
                                      statement(attempt->getHandler(i)->getHandlerBlock()))))};
    return result;
  }
  if (isa<BreakStmt>(code))
    return {.op = Op::Break};
  if (isa<ContinueStmt>(code))
    return {.op = Op::Continue};
  if (isa<GotoStmt, IndirectGotoStmt>(code))
    return {.op = Op::Goto};
  if (const auto *label = dyn_cast<SwitchCase>(code))
    return block(nodes(caseLabel(*label), statement(label->getSubStmt())));

  Node result = block();
  if (isa<LabelStmt>(code))
    result.children.push_back({.op = Op::Label});
  for (const Stmt *child : code->children())
    result.children.push_back(statement(child));
  return result;
}

Node Lowering::loop(const Stmt *code) {
  auto repeat = [&](Node condition, Node body, Node step) {
    Node node{.op = Op::Loop,
              .place = compactPlaceOf(ast_.source().placeOf(code->getBeginLoc())),
              .children = nodes(std::move(condition), std::move(body), std::move(step))};
    return node;
  };
  if (const auto *counted = dyn_cast<ForStmt>(code))
    return block(nodes(statement(counted->getInit()),
                       repeat(counted->getCond() ? expression(counted->getCond()) : integer(1),
                              statement(counted->getBody()), statement(counted->getInc()))));
  if (const auto *guarded = dyn_cast<WhileStmt>(code))
    return repeat(expression(guarded->getCond()), statement(guarded->getBody()), block());
  if (const auto *each = dyn_cast<CXXForRangeStmt>(code)) {
    const VarDecl &variable = *each->getLoopVariable();
    Node element = wrap(Op::Element, expression(each->getRangeInit()));
    if (variable.getType()->isReferenceType())
      element = wrap(Op::AddressOf, std::move(element));
    return repeat({},
                  block(nodes(declare(variable, std::move(element)), statement(each->getBody()))),
                  block());
  }

  const auto &once = *llvm::cast<DoStmt>(code);
  // A macro's `do ... while (0)` is only a block that `break` can leave.
  if (cuda::foldedValue(once.getCond(), ast_.context()) == 0)
    return {.op = Op::Switch,
            .children = nodes(integer(0), Node{.op = Op::Case}, statement(once.getBody()))};
  return repeat(integer(1), statement(once.getBody()),
                {.op = Op::If,
                 .children = nodes(expression(once.getCond()), block(), Node{.op = Op::Break})});
}

Node Lowering::switchStatement(const SwitchStmt &code) {
  Node start = block(nodes(statement(code.getInit()), declare(code.getConditionVariable())));
  Node result{.op = Op::Switch, .children = nodes(expression(code.getCond()))};
  auto add = [&](const Stmt *item) {
    while (const auto *label = dyn_cast_or_null<SwitchCase>(item)) {
      result.children.push_back(caseLabel(*label));
      item = label->getSubStmt();
    }
    result.children.push_back(statement(item));
  };
  if (const auto *body = dyn_cast_or_null<CompoundStmt>(code.getBody()))
    std::ranges::for_each(body->body(), add);
  else
    add(code.getBody());
  return block(nodes(std::move(start), std::move(result)));
}

Node Lowering::caseLabel(const SwitchCase &code) {
  Node label{.op = Op::Case};
  if (const auto *labelled = dyn_cast<CaseStmt>(&code))
    for (const Expr *bound : {labelled->getLHS(), labelled->getRHS()})
      if (auto value = bound ? cuda::foldedValue(bound, ast_.context()) : std::nullopt)
        label.children.push_back(integer(*value));
  return label;
}

int64_t Lowering::slotOf(const VarDecl &variable) {
  return slots_.try_emplace(&variable, slots_.size()).first->second;
}

bool Lowering::livesOutsideFrame(const VarDecl &variable) const {
  if (isa<ParmVarDecl>(variable))
    return false;
  return variable.hasGlobalStorage() ||
         (variable.getType().isConstQualified() && variable.getInit() &&
          cuda::foldedValue(variable.getInit(), ast_.context()));
}

Node Lowering::declare(const VarDecl &variable, Node initial) {
  Node node = wrap(Op::Declare, std::move(initial), variable.getNameAsString());
  node.value = slotOf(variable);
  node.declaration = &variable;
  return node;
}

Node Lowering::declare(const VarDecl *variable) {
  // A lambda stands where it is called or passed on.
  const CXXRecordDecl *type = variable ? variable->getType()->getAsCXXRecordDecl() : nullptr;
  if (!variable || (type && type->isLambda()))
    return block();
  const Expr *initial = variable->getInit();
  if (livesOutsideFrame(*variable))
    return initial && variable->isStaticLocal() ? Node{.op = Op::Static, .declaration = variable}
                                                : block();
  return declare(*variable, initialiser(initial, variable->getType()));
}

Node Lowering::initialisers(const CXXConstructorDecl &constructor) {
  Node result = block();
  for (const CXXCtorInitializer *item : constructor.inits()) {
    if (const FieldDecl *member = item->getMember()) {
      Node target = wrap(Op::Field, wrap(Op::Deref, thisPointer()), *member);
      result.children.push_back(
          make(Op::Assign, item->getInit(),
               nodes(std::move(target), initialiser(item->getInit(), member->getType()))));
      continue;
    }
    // A base, or another constructor, works on this very object.
    Node made = expression(item->getInit());
    if (made.op == Op::Construct) {
      made.op = Op::Call;
      made.children.insert(made.children.begin(), thisPointer());
      result.children.push_back(std::move(made));
    } else if (made.op == Op::Record) {
      for (Node &part : made.children)
        result.children.push_back(assignToField(std::move(part)));
    }
  }
  for (Node &method : virtualMethods(*constructor.getParent()))
    result.children.push_back(assignToField(std::move(method)));
  return result;
}

} // namespace cuarch::host
