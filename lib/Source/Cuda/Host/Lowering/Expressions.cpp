#include "Source/Cuda/Host/Lowering/Lowering.h"
#include "Support/Collections.h"

#include <clang/Lex/Lexer.h>

namespace cuarch::host {

using namespace clang;

namespace {

constexpr unsigned maxDepth = 150;
/// Only the models pass strings that matter, and those are short.
constexpr size_t maxSymbolLength = 32;

/// Where a token stands in the body of a macro, and not in an argument; else invalid.
SourceLocation withinMacroBody(SourceLocation location, const SourceManager &sources) {
  while (sources.isMacroArgExpansion(location))
    location = sources.getImmediateSpellingLoc(location);
  return location.isMacroID() ? location : SourceLocation();
}

bool isMadeOfLiterals(const Node &node) {
  return node.op == Op::Integer || ((node.op == Op::Named || node.op == Op::Binary) &&
                                    std::ranges::all_of(node.children, isMadeOfLiterals));
}

const Expr *withoutWrappers(const Expr *code) {
  for (const Expr *before = nullptr; code && code != before;) {
    before = code;
    if (const auto *argument = dyn_cast<CXXDefaultArgExpr>(code))
      code = argument->getExpr();
    else if (const auto *initial = dyn_cast<CXXDefaultInitExpr>(code))
      code = initial->getExpr();
    else if (const auto *elements = dyn_cast<CXXStdInitializerListExpr>(code))
      code = elements->getSubExpr();
    else if (const auto *full = dyn_cast<FullExpr>(code))
      code = full->getSubExpr();
    else if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(code))
      code = temporary->getSubExpr();
    else if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(code))
      code = bound->getSubExpr();
    else if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(code))
      code = copy->getCommonExpr()->getSourceExpr();
    else if (const auto *parenthesised = dyn_cast<ParenExpr>(code))
      code = parenthesised->getSubExpr();
  }
  return code;
}

SourceLocation pointOfInstantiation(const Decl *specialisation) {
  if (const auto *function = dyn_cast<FunctionDecl>(specialisation))
    return function->getPointOfInstantiation();
  if (const auto *record = dyn_cast<ClassTemplateSpecializationDecl>(specialisation))
    return record->getPointOfInstantiation();
  return {};
}

} // namespace

Node Lowering::expression(const Expr *code) {
  code = withoutWrappers(code);
  if (!code || depth_ >= maxDepth)
    return {};
  ++depth_;
  Node node = plainExpression(code);
  --depth_;
  if (holds(std::array{Op::Global, Op::Field, Op::Index, Op::Deref, Op::Call}, node.op) &&
      !node.has(Node::Folded) && !code->getType().isNull() &&
      code->getType()->isIntegralOrEnumerationType())
    if (std::optional<int64_t> value = cuda::foldedValue(code, ast_.context())) {
      node.flags |= Node::Folded;
      node.value = *value;
    }
  return node;
}

Node Lowering::plainExpression(const Expr *code) {
  if (const auto *number = dyn_cast<IntegerLiteral>(code))
    return literal(code, static_cast<int64_t>(number->getValue().getLimitedValue()));
  if (const auto *text = dyn_cast<clang::StringLiteral>(code); text && text->isOrdinary())
    return {.op = Op::Symbol,
            .name = text->getString().take_front(maxSymbolLength).str(),
            .value = 1,
            .flags = Node::Literal};
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(code))
    return integer(0);
  if (isa<CXXThisExpr>(code))
    return thisPointer();
  if (const auto *named = dyn_cast<DeclRefExpr>(code))
    return reference(*named);
  if (const auto *parameter = dyn_cast<SubstNonTypeTemplateParmExpr>(code))
    return templateParameter(*parameter);
  if (isa<MemberExpr, CXXDependentScopeMemberExpr>(code))
    return member(code);
  if (const auto *conversion = dyn_cast<CastExpr>(code))
    return cast(*conversion);
  if (std::optional<cuda::Launch> started = cuda::asLaunch(code, ast_))
    return launch(code, *started);
  if (const auto *operation = dyn_cast<UnaryOperator>(code))
    return unary(*operation);
  if (const auto *operation = dyn_cast<BinaryOperator>(code))
    return binary(*operation);
  if (const auto *choice = dyn_cast<ConditionalOperator>(code))
    return make(Op::Conditional, nullptr,
                nodes(expression(choice->getCond()), expression(choice->getTrueExpr()),
                      expression(choice->getFalseExpr())));
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(code))
    return make(Op::Index, nullptr,
                nodes(expression(element->getLHS()), expression(element->getRHS())));
  if (isa<InitListExpr, CXXParenListInitExpr>(code))
    return initialiser(code, code->getType());
  if (const auto *allocation = dyn_cast<CXXNewExpr>(code); allocation && !allocation->isArray())
    return wrap(Op::New, initialiser(allocation->getInitializer(), allocation->getAllocatedType()));
  if (const auto *function = dyn_cast<LambdaExpr>(code))
    return closure(*function->getCallOperator(), code);
  if (isa<CXXThrowExpr>(code))
    return {.op = Op::Stop};
  if (const auto *statements = dyn_cast<StmtExpr>(code))
    return statement(statements->getSubStmt());
  if (std::optional<cuda::Call> made = cuda::asCall(code, ast_))
    return call(code, *made);
  return otherExpression(code);
}

Node Lowering::otherExpression(const Expr *code) {
  if (std::optional<int64_t> value = cuda::foldedValue(code, ast_.context())) {
    Node node = make(Op::Integer, code);
    node.value = *value;
    return node;
  }
  // Clang puts a placeholder around the use of a variable whose type is not known.
  if (const auto *broken = dyn_cast<RecoveryExpr>(code);
      broken && broken->subExpressions().size() == 1)
    if (const auto *named = dyn_cast<DeclRefExpr>(broken->subExpressions().front());
        named && named->getSourceRange() == broken->getSourceRange())
      return reference(*named);
  if (const auto *made = dyn_cast<CXXUnresolvedConstructExpr>(code))
    return construct(code, made->getTypeAsWritten(), {made->arg_begin(), made->arg_end()});
  if (isa<OverloadExpr>(code) || (isa<RecoveryExpr>(code) && code->children().empty()))
    if (const FunctionDecl *function = cuda::namedFunction(code, ast_);
        function && !function->isTemplated())
      return addressOf(*function, code);

  Node node{.name = cuda::writtenName(code, ast_).str()};
  node.flags = deviceFlag(node.name) | Node::Foreign;
  if (!isa<UnaryExprOrTypeTraitExpr>(code))
    for (const Stmt *child : code->children())
      node.children.push_back(expression(dyn_cast_or_null<Expr>(child)));
  if (const auto *operation = dyn_cast<CXXOperatorCallExpr>(code);
      operation && operation->getOperator() == OO_Minus && operation->getNumArgs() == 2)
    return make(Op::Binary, code, nodes(node.children[1], node.children[2]), "-");
  return node;
}

Node Lowering::addressOf(const FunctionDecl &function, const Expr *use) {
  if (isForeign(function))
    return {};
  Node node = make(Op::Address, use, {}, pointerSelector(function.getNumParams()));
  node.declaration = &function;
  return node;
}

Node Lowering::effectsOf(Expressions operands) {
  Node node{.op = Op::Block};
  for (const Expr *operand : operands)
    if (operand && !isa<IntegerLiteral, FloatingLiteral, clang::StringLiteral, CXXDefaultArgExpr>(
                       operand->IgnoreParenCasts()))
      node.children.push_back(expression(operand));
  return node.children.empty() ? Node() : std::move(node);
}

Node Lowering::literal(const Expr *code, int64_t value) {
  const cuda::Preprocessed &source = ast_.source();
  Node node{
      .op = Op::Integer, .place = compactPlaceOf(code), .value = value, .flags = Node::Literal};
  SourceLocation inMacro = withinMacroBody(code->getBeginLoc(), source.sources());
  if (inMacro.isInvalid())
    return node;
  node.place = compactPlaceOf(source.placeOf(source.sources().getSpellingLoc(inMacro)));
  return make(
      Op::Named, code, nodes(std::move(node)),
      Lexer::getImmediateMacroName(inMacro, source.sources(), ast_.context().getLangOpts()).str());
}

Node Lowering::reference(const DeclRefExpr &code) {
  const ValueDecl *declaration = code.getDecl();
  if (const auto *named = dyn_cast<VarDecl>(declaration))
    return variable(*named, &code);
  if (const auto *part = dyn_cast<BindingDecl>(declaration))
    return binding(*part, &code);
  if (const auto *function = dyn_cast<FunctionDecl>(declaration))
    return addressOf(*function, &code);
  const auto *enumerator = dyn_cast<EnumConstantDecl>(declaration);
  if (!enumerator)
    return {};

  bool isLibrarys = ast_.source().isStandIn(enumerator->getLocation());
  Node node = make(isLibrarys ? Op::Symbol : Op::Checked, &code, {}, enumerator->getNameAsString());
  node.value = enumerator->getInitVal().extOrTrunc(64).getSExtValue();
  if (isLibrarys)
    return node;
  node.children.push_back(expression(enumerator->getInitExpr()));
  return wrap(Op::Named, std::move(node), enumerator->getNameAsString());
}

Node Lowering::binding(const BindingDecl &declaration, const Expr *use) {
  const auto *whole = dyn_cast_or_null<DecompositionDecl>(declaration.getDecomposedDecl());
  const CXXRecordDecl *type =
      whole ? whole->getType().getNonReferenceType()->getAsCXXRecordDecl() : nullptr;
  if (!type || !isForeign(*type))
    return expression(declaration.getBinding());
  return elementOf(variable(*whole, use), integer(llvm::find(whole->bindings(), &declaration) -
                                                  whole->bindings().begin()));
}

Node Lowering::variable(const VarDecl &declaration, const Expr *use) {
  if (const CXXRecordDecl *type = declaration.getType()->getAsCXXRecordDecl();
      type && type->isLambda() && !isa<ParmVarDecl>(declaration))
    return closure(*type->getLambdaCallOperator(), use);
  if (ast_.source().isStandIn(declaration.getLocation()) && declaration.hasGlobalStorage()) {
    std::optional<int64_t> value = cuda::foldedValue(use, ast_.context());
    return value ? integer(*value) : Node{.flags = deviceFlag(cuda::writtenName(use, ast_))};
  }

  if (declaration.getIdentifier() && declaration.getType()->isIntegralOrEnumerationType() &&
      !declaration.getType().isConstQualified() && lostWrites_.contains(declaration.getName()))
    return {.flags = deviceFlag(declaration.getName())};

  Node node = livesOutsideFrame(declaration) ? make(Op::Global, use)
                                             : Node{.op = Op::Local, .value = slotOf(declaration)};
  node.name = declaration.getNameAsString();
  node.flags = deviceFlag(node.name);
  node.declaration = &declaration;
  return declaration.getType()->isReferenceType() ? wrap(Op::Deref, std::move(node)) : node;
}

Node Lowering::templateParameter(const SubstNonTypeTemplateParmExpr &code) {
  std::optional<int64_t> value = cuda::foldedValue(&code, ast_.context());
  if (!value)
    return expression(code.getReplacement());
  if (const auto *type = code.getType()->getAsEnumDecl())
    for (const EnumConstantDecl *enumerator : type->enumerators())
      if (ast_.source().isStandIn(type->getLocation()) &&
          enumerator->getInitVal().extOrTrunc(64).getSExtValue() == *value)
        return {.op = Op::Symbol,
                .place = compactPlaceOf(&code),
                .name = enumerator->getNameAsString(),
                .value = *value};

  // Take the written argument with this value that stands nearest before the instantiation.
  Place instantiation = ast_.source().placeOf(pointOfInstantiation(code.getAssociatedDecl()));
  const Expr *written = nullptr;
  auto [candidate, end] = templateArguments_.equal_range(*value);
  for (; candidate != end; ++candidate) {
    Place place = ast_.source().placeOf(candidate->second->getSourceRange());
    if (!written || (place.path == instantiation.path && place.line <= instantiation.line))
      written = candidate->second;
  }
  Node checked{.op = Op::Checked,
               .place = instantiation ? compactPlaceOf(instantiation) : compactPlaceOf(&code),
               .children = nodes(expression(written)),
               .value = *value};
  return make(Op::Named, &code, nodes(std::move(checked)), code.getParameter()->getNameAsString());
}

Node Lowering::member(const Expr *code) {
  StringRef name = cuda::writtenName(code, ast_);
  const auto *known = dyn_cast<MemberExpr>(code);
  bool isLibrarys = !known || ast_.source().isStandIn(known->getMemberDecl()->getLocation());
  if (isLibrarys && (name == "major" || name == "minor"))
    return {.op = Op::Capability, .name = name.str()};
  if (!known)
    return otherExpression(code);
  if (const auto *shared = dyn_cast<VarDecl>(known->getMemberDecl()))
    return variable(*shared, code);
  const auto *declaration = dyn_cast<FieldDecl>(known->getMemberDecl());
  if (!declaration)
    return otherExpression(code);
  Node object = expression(known->getBase());
  if (known->isArrow())
    object = wrap(Op::Deref, std::move(object));
  if (isLibrarys && (name == "first" || name == "second"))
    return elementOf(std::move(object), integer(name == "second"));
  if (declaration->getType()->isIntegralOrEnumerationType() && lostWrites_.contains(name))
    return {.children = nodes(std::move(object)), .flags = deviceFlag(name)};
  return field(std::move(object), *declaration, code);
}

Node Lowering::field(Node object, const FieldDecl &declaration, const Expr *use) {
  Node node = make(Op::Field, use, nodes(std::move(object)), declaration.getNameAsString());
  node.declaration = &declaration;
  node.flags = deviceFlag(node.name) | (isForeign(declaration) ? Node::Foreign : 0);
  return declaration.getType()->isReferenceType() ? wrap(Op::Deref, std::move(node)) : node;
}

Node Lowering::cast(const CastExpr &code) {
  const Expr *operand = code.getSubExpr();
  switch (code.getCastKind()) {
  case CK_ArrayToPointerDecay:
    if (isa<clang::StringLiteral, ConditionalOperator>(operand->IgnoreParens()))
      return expression(operand);
    return wrap(Op::AddressOf, expression(operand));
  case CK_IntegralToFloating:
  case CK_FloatingToIntegral:
    return otherExpression(&code);
  default:
    return expression(operand);
  }
}

Node Lowering::unary(const UnaryOperator &code) {
  Node operand = expression(code.getSubExpr());
  if (code.isIncrementDecrementOp()) {
    auto step = [&](Node value, bool up) {
      return make(Op::Binary, &code, nodes(std::move(value), integer(1)), up ? "+" : "-");
    };
    Node assignment = make(Op::Assign, &code, nodes(operand, step(operand, code.isIncrementOp())));
    return code.isPrefix() ? assignment : step(std::move(assignment), !code.isIncrementOp());
  }
  switch (code.getOpcode()) {
  case UO_AddrOf:
    return wrap(Op::AddressOf, std::move(operand));
  case UO_Deref:
    return wrap(Op::Deref, std::move(operand));
  case UO_Minus:
  case UO_Not:
  case UO_LNot:
    return wrap(Op::Unary, std::move(operand), UnaryOperator::getOpcodeStr(code.getOpcode()).str());
  default:
    return operand;
  }
}

Node Lowering::binary(const BinaryOperator &code) {
  Node left = expression(code.getLHS());
  Node right = expression(code.getRHS());
  if (code.getOpcode() == BO_Assign)
    return make(Op::Assign, &code, nodes(std::move(left), std::move(right)));
  std::string operation = code.getOpcodeStr().str();
  if (code.isCompoundAssignmentOp()) {
    operation.pop_back();
    Node result = make(Op::Binary, &code, nodes(left, std::move(right)), operation);
    return make(Op::Assign, &code, nodes(std::move(left), std::move(result)));
  }
  if (operation == "+" && code.getLHS()->getType()->isPointerType())
    return wrap(Op::AddressOf, make(Op::Index, nullptr, nodes(std::move(left), std::move(right))));

  Node node = make(Op::Binary, &code, nodes(std::move(left), std::move(right)), operation);
  // In `#define WIDTH (14 * 14 * 3)` the number is written in the macro.
  const SourceManager &sources = ast_.source().sources();
  SourceLocation sign = withinMacroBody(code.getOperatorLoc(), sources);
  auto besideSign = [&](SourceLocation location) {
    location = withinMacroBody(location, sources);
    while (location.isMacroID() && sources.getFileID(location) != sources.getFileID(sign))
      location = sources.getImmediateExpansionRange(location).getEnd();
    return location;
  };
  SourceLocation begin = besideSign(code.getBeginLoc());
  SourceLocation end = besideSign(code.getEndLoc());
  if (!isMadeOfLiterals(node) || !begin.isMacroID() || !end.isMacroID())
    return node;
  node.place = compactPlaceOf(ast_.source().placeOf(
      SourceRange(sources.getSpellingLoc(begin), sources.getSpellingLoc(end))));
  return make(Op::Named, &code, nodes(std::move(node)),
              Lexer::getImmediateMacroName(begin, sources, ast_.context().getLangOpts()).str());
}

Node Lowering::initialiser(const Expr *code, QualType type) {
  if (type->isReferenceType())
    return wrap(Op::AddressOf, initialiser(code, type.getNonReferenceType()));
  code = withoutWrappers(code);
  if (!code)
    return {};

  SmallVector<const Expr *> parts;
  if (const auto *braces = dyn_cast<InitListExpr>(code))
    parts.assign(braces->inits().begin(), braces->inits().end());
  else if (const auto *parentheses = dyn_cast<CXXParenListInitExpr>(code))
    parts.assign(parentheses->getInitExprs().begin(), parentheses->getInitExprs().end());
  else if (const auto *unchecked = dyn_cast<ParenListExpr>(code))
    for (unsigned i = 0; i < unchecked->getNumExprs(); ++i)
      parts.push_back(unchecked->getExpr(i));
  else if (const auto *broken = dyn_cast<RecoveryExpr>(code);
           broken && type->isRecordType() && !broken->subExpressions().empty() &&
           !isa<OverloadExpr>(broken->subExpressions().front()))
    parts.assign(broken->subExpressions().begin(), broken->subExpressions().end());
  else if (type->isPointerType() && code->getType()->isArrayType() &&
           !isa<clang::StringLiteral>(code))
    return wrap(Op::AddressOf, expression(code));
  else
    return expression(code);

  if (isa<RecoveryExpr>(code) && parts.size() == 1 && isa<InitListExpr, ParenListExpr>(parts[0]))
    return initialiser(parts.front(), type);
  return construct(code, type, parts);
}

} // namespace cuarch::host
