#include "Source/Cuda/Host/Lowering/Lowering.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <clang/AST/ASTLambda.h>

namespace cuarch::host {

using namespace clang;

namespace {

constexpr size_t maxListLength = 64;
/// A named lambda is lowered anew at each use, so nested uses multiply.
constexpr size_t maxCopiedLambdas = 4;

bool isReadOnly(QualType type) {
  QualType target = type->getPointeeType();
  return type->isArithmeticType() || (!target.isNull() && target.isConstQualified());
}

/// As rules/libraries.yaml names it.
std::string elementName(QualType pointer) {
  QualType element(pointer->getPointeeOrArrayElementType(), 0);
  if (const RecordDecl *record = element->getAsRecordDecl())
    return record->getNameAsString();
  return element->isCharType() ? "char" : element.getCanonicalType().getAsString();
}

bool takes(const CXXConstructorDecl &constructor, size_t count) {
  return !constructor.isCopyOrMoveConstructor() && !constructor.isImplicit() &&
         constructor.getMinRequiredArguments() <= count && count <= constructor.getNumParams();
}

/// Null unless exactly one takes that many arguments.
const CXXConstructorDecl *constructorFor(const CXXRecordDecl &record, size_t count) {
  const CXXConstructorDecl *found = nullptr;
  for (const CXXConstructorDecl *candidate : record.ctors())
    if (takes(*candidate, count) && std::exchange(found, candidate))
      return nullptr;
  return found;
}

QualType firstTypeArgument(ArrayRef<TemplateArgument> arguments) {
  bool hasOne = !arguments.empty() && arguments.front().getKind() == TemplateArgument::Type;
  return hasOne ? arguments.front().getAsType() : QualType();
}

bool isSmartPointer(const CXXRecordDecl *record) {
  return record && record->getName().ends_with("_ptr");
}

bool isTuple(const CXXRecordDecl &record) { return isOneOf(record.getName(), {"pair", "tuple"}); }

/// The same for a virtual method and those that override it, and no field's name.
std::string virtualSelector(const CXXMethodDecl &method) {
  return concat("virtual ", method.getNameAsString(), "/", method.getNumParams());
}

/// The function, other than a lambda, in which this one is written; else itself.
const FunctionDecl *outermostFunction(const FunctionDecl *function) {
  while (function && isLambdaCallOperator(function))
    function = dyn_cast<FunctionDecl>(function->getParent()->getParent());
  return function ? function->getCanonicalDecl() : nullptr;
}

/// The object of a method. A stand-in declares most methods as static members that can be called.
const Expr *receiverOf(const cuda::Call &call, const cuda::Ast &ast) {
  const auto *member =
      call.object ? dyn_cast<MemberExpr>(call.object->IgnoreParenImpCasts()) : nullptr;
  return member && isa<VarDecl>(member->getMemberDecl()) &&
                 ast.source().isStandIn(member->getMemberDecl()->getLocation())
             ? member->getBase()
             : call.object;
}

bool isOfStandardClass(const Expr &object) {
  const Type *type = object.IgnoreParenImpCasts()->getType()->getPointeeOrArrayElementType();
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  return record && record->isInStdNamespace();
}

/// Whether the call goes through a variable that may no longer hold its initial function.
bool callsVariable(const cuda::Call &call) {
  if (!call.function || call.function->containsErrors())
    return false;
  const auto *variable = dyn_cast_or_null<VarDecl>(call.function->getReferencedDeclOfCallee());
  return variable && !variable->getType().isConstQualified();
}

Node dispatch(Node call, Node target, std::string selector) {
  return {Op::Dispatch, call.place, nodes(std::move(call), std::move(target)), std::move(selector)};
}

} // namespace

Node Lowering::call(const Expr *code, const cuda::Call &call) {
  const FunctionDecl *callee = call.isGuess ? nullptr : call.callee;
  if (const auto *constructor = dyn_cast_or_null<CXXConstructorDecl>(callee))
    return construct(code, code->getType(), call.arguments, constructor);
  if (callee && isLambdaCallOperator(callee))
    if (auto inPlace = lambda(*llvm::cast<CXXMethodDecl>(callee), call.object, call.arguments)) {
      inPlace->flags |= Node::Invoked;
      return std::move(*inPlace);
    }
  if (std::optional<Node> modelled = libraryCall(code, call))
    return std::move(*modelled);
  if (std::optional<Node> modelled = standardCall(code, call))
    return std::move(*modelled);
  bool stops = (callee && callee->isNoReturn()) || Libraries::builtin().matches("stops", call.name);
  if (stops && (!callee || isForeign(*callee) || !callee->isDefined()))
    return {.op = Op::Stop};
  // A macro of a missing header, such as TORCH_CHECK(major >= 9).
  if (const auto *test = call.arguments.empty()
                             ? nullptr
                             : dyn_cast<BinaryOperator>(call.arguments.front()->IgnoreParens());
      !callee && test && (test->isComparisonOp() || test->isLogicalOp()) &&
      Libraries::builtin().matches("assertions", call.name.lower()))
    return requirement(expression(test));

  Node node = make(Op::Call, code, {}, call.name.str());
  node.flags = deviceFlag(call.name) | (code->getBeginLoc().isMacroID() ? Node::InMacro : 0);
  node.declaration = call.callee;
  const auto *method = dyn_cast_or_null<CXXMethodDecl>(callee);
  if (method && method->isInstance()) {
    const Expr *receiver = isLambdaCallOperator(method) ? nullptr : receiverOf(call, ast_);
    Node object = expression(receiver);
    bool isPointer = receiver && receiver->getType()->isPointerType();
    if (receiver && isOfStandardClass(*receiver) &&
        (receiver != call.object || method->getOverloadedOperator() != OO_Call))
      node.flags |= Node::OfContainer;
    node.children.push_back(isPointer ? std::move(object) : wrap(Op::AddressOf, std::move(object)));
    node.children.back().flags |= method->isConst() ? Node::ReadOnly : 0;
  }
  addArguments(node, callee, call.arguments);
  if (!callee) {
    node.flags |= Node::Foreign | Node::Broken;
    if (!isa<UnresolvedLookupExpr, RecoveryExpr>(call.function->IgnoreParenImpCasts()))
      return dispatch(std::move(node), expression(call.function),
                      pointerSelector(call.arguments.size()));
    node.key = call.isGuess ? "" : keyByName(node.name);
    return node;
  }
  if (ast_.source().isStandIn(callee->getLocation()))
    node.flags |= Node::Foreign;
  if (const auto *named = dyn_cast_or_null<MemberExpr>(call.function);
      method && method->isVirtual() && named && !named->hasQualifier()) {
    std::string selector = virtualSelector(*method);
    Node target = wrap(Op::Field, wrap(Op::Deref, node.children.front()), selector);
    node = dispatch(std::move(node), std::move(target), selector);
  } else if (callsVariable(call)) {
    node = dispatch(std::move(node), expression(call.function),
                    pointerSelector(call.arguments.size()));
  }
  if (stops)
    return {.op = Op::Block, .children = nodes(std::move(node), Node{.op = Op::Stop})};
  return callee->getReturnType()->isReferenceType() ? wrap(Op::Deref, std::move(node)) : node;
}

Node Lowering::launch(const Expr *code, const cuda::Launch &launch) {
  Node started = launch.call ? call(code, *launch.call) : make(Op::Call, code);
  (started.op == Op::Dispatch ? started.children.front() : started).flags |= Node::OfKernel;
  // The dialect converts both sizes to a type that takes anything.
  auto sizeOf = [&](const Expr *size) {
    size = size ? size->IgnoreImplicit() : nullptr;
    if (const auto *conversion = dyn_cast_or_null<CXXConstructExpr>(size);
        conversion && conversion->getConstructor()->getParent()->getName() == "__cuarch_ignored")
      size = conversion->getArg(0);
    return expression(size);
  };
  return make(Op::Launch, code,
              nodes(std::move(started), sizeOf(launch.block),
                    launch.sharedBytes ? expression(launch.sharedBytes) : integer(0),
                    sizeOf(launch.grid)));
}

void Lowering::addArguments(Node &call, const FunctionDecl *callee, Expressions arguments) {
  size_t parameters = callee ? callee->getNumParams() : 0;
  for (size_t i = 0; i < std::max(arguments.size(), parameters); ++i) {
    const ParmVarDecl *parameter = i < parameters ? callee->getParamDecl(i) : nullptr;
    const Expr *argument = i < arguments.size() ? arguments[i] : parameter->getInit();
    Node value = parameter ? initialiser(argument, parameter->getType()) : expression(argument);
    if (parameter && isReadOnly(parameter->getType()))
      value.flags |= Node::ReadOnly;
    call.children.push_back(std::move(value));
  }
}

std::optional<Node> Lowering::libraryCall(const Expr *code, const cuda::Call &call) {
  if (patterns_.empty())
    return std::nullopt;
  auto found =
      call.callee ? patterns_.find(call.callee->getQualifiedNameAsString()) : patterns_.end();
  if (found == patterns_.end())
    found = patterns_.find(std::string_view(call.name));
  if (found == patterns_.end())
    return std::nullopt;
  const auto &[name, pattern] = *found;
  bool isProjects = call.callee && !ast_.source().isStandIn(call.callee->getLocation());
  if (isProjects && call.callee->isDefined() && pattern.library != "wrapper")
    return std::nullopt;

  Node node = make(Op::LibraryCall, code, {}, name);
  node.flags = Node::Foreign;
  for (size_t i = 0; i < call.arguments.size(); ++i) {
    const Expr *argument = call.arguments[i];
    const ParmVarDecl *parameter =
        call.callee && i < call.callee->getNumParams() ? call.callee->getParamDecl(i) : nullptr;
    size_t before = node.children.size();
    for (const auto &[role, source] : pattern.arguments) {
      if (source.position ? *source.position != i
                          : !parameter || parameter->getNameAsString() != source.keyword)
        continue;
      QualType type = argument->IgnoreParenImpCasts()->getType();
      bool givesType = role.starts_with("type") && (type->isPointerType() || type->isArrayType());
      node.children.push_back(
          wrap(Op::Member,
               givesType ? make(Op::Symbol, argument, {}, elementName(type)) : expression(argument),
               role));
    }
    if (node.children.size() > before)
      continue;
    node.children.push_back(wrap(Op::Member, expression(argument)));
    if (parameter && isReadOnly(parameter->getType()))
      node.children.back().children.front().flags |= Node::ReadOnly;
  }

  // The mode belongs to a handle, but programs have one mode for all their handles.
  Node mathMode{.op = Op::Global, .key = std::string(mathModeKey)};
  if (pattern.action == "math-mode" && node.children.size() == 2)
    return make(Op::Assign, code,
                nodes(std::move(mathMode), std::move(node.children[1].children[0])));
  if (pattern.library == "cublas")
    node.children.push_back(wrap(Op::Member, std::move(mathMode), "math-mode"));
  return node;
}

std::optional<Node> Lowering::standardCall(const Expr *code, const cuda::Call &call) {
  if (!call.callee || call.isGuess)
    return std::nullopt;
  const auto *method = dyn_cast<CXXMethodDecl>(call.callee);
  OverloadedOperatorKind operation = call.callee->getOverloadedOperator();
  bool foreign = isForeign(*call.callee);
  if (const std::optional<cuda::Call> tie =
          operation == OO_Equal && foreign && call.object
              ? cuda::asCall(call.object->IgnoreUnlessSpelledInSource(), ast_)
              : std::nullopt;
      tie && tie->name == "tie") {
    Node assignments{.op = Op::Block};
    for (auto [index, target] : llvm::enumerate(tie->arguments))
      assignments.children.push_back(make(
          Op::Assign, code,
          nodes(expression(target), elementOf(expression(call.arguments[0]), integer(index)))));
    return assignments;
  }
  if (operation == OO_Equal && call.object && (foreign || !method->isUserProvided()))
    return make(
        Op::Assign, code,
        nodes(expression(call.object), initialiser(call.arguments[0], call.object->getType())));
  if (!foreign)
    return std::nullopt;
  if (std::optional<int64_t> value = cuda::foldedValue(code, ast_.context()))
    return Node{.op = Op::Integer, .place = compactPlaceOf(code), .value = *value};

  SmallVector<const Expr *> operands(call.arguments.begin(), call.arguments.end());
  if (call.object)
    operands.insert(operands.begin(), call.object);
  if (operation == OO_Minus && operands.size() == 2)
    return make(Op::Binary, code, nodes(expression(operands[0]), expression(operands[1])), "-");
  if (isOneOf(call.name, {"move", "forward"}) && operands.size() == 1)
    return expression(operands.front());
  if (const TemplateArgumentList *types = call.callee->getTemplateSpecializationArgs();
      types && isOneOf(call.name, {"make_shared", "make_unique"}))
    return wrap(Op::New, construct(code, firstTypeArgument(types->asArray()), operands));
  if (isOneOf(call.name, {"make_tuple", "make_pair"}))
    return list(code, operands, {});
  if (const TemplateArgumentList *given = call.callee->getTemplateSpecializationArgs();
      given && call.name == "get" && !call.object && operands.size() == 1 && given->size() > 0 &&
      given->get(0).getKind() == TemplateArgument::Integral)
    return elementOf(expression(operands[0]), integer(given->get(0).getAsIntegral().getExtValue()));
  return call.object ? containerCall(code, call) : std::nullopt;
}

/// A container is lowered as an array, and a smart pointer as a plain one.
std::optional<Node> Lowering::containerCall(const Expr *code, const cuda::Call &call) {
  OverloadedOperatorKind operation = call.callee->getOverloadedOperator();
  bool takesOne = call.arguments.size() == 1;
  auto object = [&] {
    Node value = expression(call.object);
    return call.object->getType()->isPointerType() ? wrap(Op::Deref, std::move(value)) : value;
  };
  if (isSmartPointer(call.object->IgnoreParenImpCasts()->getType()->getAsCXXRecordDecl())) {
    if (operation == OO_Arrow || call.name == "get")
      return object();
    if (operation == OO_Star)
      return wrap(Op::Deref, object());
  } else if ((operation == OO_Subscript || call.name == "at") && takesOne) {
    return elementOf(object(), expression(call.arguments[0]));
  } else if (call.name == "push_back" && takesOne) {
    return make(Op::Append, code, nodes(object(), expression(call.arguments[0])));
  } else if (const auto *container =
                 dyn_cast<ClassTemplateSpecializationDecl>(call.callee->getParent());
             container && call.name == "emplace_back") {
    QualType element = firstTypeArgument(container->getTemplateArgs().asArray());
    return make(Op::Append, code, nodes(object(), construct(code, element, call.arguments)));
  } else if (call.name == "value_or" && takesOne) {
    return make(Op::Conditional, code,
                nodes(effectsOf(call.object), Node(),
                      expression(call.arguments[0]->IgnoreUnlessSpelledInSource())));
  } else if (call.name == "data") {
    return wrap(Op::AddressOf, object());
  }
  return std::nullopt;
}

std::vector<Node> Lowering::virtualMethods(const CXXRecordDecl &record) {
  std::vector<Node> members;
  for (const CXXMethodDecl *method : record.methods()) {
    if (!method->isVirtual() || method->isPureVirtual() || !method->getIdentifier())
      continue;
    Node address{.op = Op::Address, .name = virtualSelector(*method), .declaration = method};
    members.push_back(wrap(Op::Member, address, address.name));
  }
  return members;
}

Node Lowering::closure(const CXXMethodDecl &function, const Expr *written) {
  if (function.isTemplated())
    return {};
  std::optional<Node> inPlace = lambda(function, written, {});
  return inPlace ? std::move(*inPlace) : addressOf(function, written);
}

std::optional<Node> Lowering::lambda(const CXXMethodDecl &function, const Expr *written,
                                     Expressions arguments) {
  const Stmt *body = function.isTemplateInstantiation() && !function.hasBody()
                         ? ast_.bodyOf(&function).statement
                         : function.getBody();
  bool isCopy = !written || !isa<LambdaExpr>(written->IgnoreUnlessSpelledInSource());
  if (!body || holds(activeLambdas_, &function) || (isCopy && copiedLambdas_ >= maxCopiedLambdas))
    return std::nullopt;
  const FunctionDecl *writer = outermostFunction(&function);
  bool isDetached = function_ && writer && writer != outermostFunction(function_) &&
                    !holds(activeLambdas_, writer, outermostFunction) &&
                    !function.getParent()->isGenericLambda();
  Node node{.op = Op::Lambda, .flags = isDetached ? Node::Detached : 0U};
  for (unsigned i = 0; i < function.getNumParams(); ++i) {
    const ParmVarDecl &parameter = *function.getParamDecl(i);
    node.children.push_back(declare(
        parameter, i < arguments.size() ? initialiser(arguments[i], parameter.getType()) : Node()));
  }
  activeLambdas_.push_back(&function);
  for (const LambdaCapture &capture : function.getParent()->captures())
    if (capture.capturesVariable() && capture.getCapturedVar()->isInitCapture())
      node.children.push_back(
          wrap(Op::Block, declare(dyn_cast<VarDecl>(capture.getCapturedVar()))));
  copiedLambdas_ += isCopy;
  bool outer = std::exchange(returnsReference_, false);
  node.children.push_back(statement(body));
  returnsReference_ = outer;
  copiedLambdas_ -= isCopy;
  activeLambdas_.pop_back();
  return node;
}

Node Lowering::construct(const Expr *code, QualType type, Expressions arguments,
                         const CXXConstructorDecl *constructor) {
  if (type.isNull())
    return {};
  if (const ArrayType *array = type->getAsArrayTypeUnsafe())
    return list(code, arguments, array->getElementType());
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  record = record ? record->getDefinition() : nullptr;
  if (!record)
    return arguments.size() == 1 ? expression(arguments.front()) : list(code, arguments, {});

  bool isCopy = arguments.size() == 1 && arguments.front() &&
                arguments.front()->getType()->getAsCXXRecordDecl() == record;
  if (isCopy || (constructor && constructor->isCopyOrMoveConstructor()))
    return expression(arguments.front());
  // The stand-ins' parameter that takes anything.
  if (isForeign(*record) && record->getName() == "Any")
    return arguments.empty() ? Node() : expression(arguments.front());
  if (isForeign(*record) && record->isInStdNamespace()) {
    bool takesList =
        !arguments.empty() && arguments.front() &&
        isa<CXXStdInitializerListExpr, InitListExpr>(arguments.front()->IgnoreImplicit());
    bool wraps = isSmartPointer(record) || record->getName() == "function";
    if (takesList || (wraps && !arguments.empty()) || (isTuple(*record) && arguments.size() == 1))
      return expression(arguments.front());
    if (isTuple(*record))
      return list(code, arguments, {});
    return !constructor && isa_and_nonnull<InitListExpr>(code) ? list(code, arguments, {})
                                                               : effectsOf(arguments);
  }

  constructor = constructor ? constructor : constructorFor(*record, arguments.size());
  if (!constructor || !constructor->isUserProvided())
    return record->isAggregate() || arguments.empty() ? aggregate(code, *record, arguments)
                                                      : effectsOf(arguments);
  Node node = make(Op::Construct, code, {}, record->getNameAsString());
  node.declaration = constructor;
  node.flags = ast_.source().isStandIn(record->getLocation()) ? Node::Foreign : 0;
  addArguments(node, constructor, arguments);
  return node;
}

Node Lowering::aggregate(const Expr *code, const CXXRecordDecl &record, Expressions arguments) {
  Node node{.op = Op::Record};
  auto next = [&](QualType type, const Expr *fallback) -> Node {
    const Expr *given = arguments.empty() ? fallback : arguments.consume_front();
    if (given)
      return isa<DesignatedInitExpr>(given) ? Node() : initialiser(given, type);
    return type->isRecordType() ? construct(code, type, {}) : Node();
  };
  for (const CXXBaseSpecifier &base : record.bases())
    if (Node part = next(base.getType(), nullptr); part.op == Op::Record)
      appendAll(node.children, part.children);
  for (const FieldDecl *member : record.fields())
    if (Node value = next(member->getType(), member->getInClassInitializer());
        value.op != Op::Unknown || !value.children.empty())
      node.children.push_back(wrap(Op::Member, std::move(value), *member));
  appendAll(node.children, virtualMethods(record));
  return node;
}

Node Lowering::list(const Expr *code, Expressions elements, QualType elementType) {
  Node node = make(Op::Record, code);
  if (elements.size() > maxListLength)
    return !elementType.isNull() && elementType->isArithmeticType() ? node : effectsOf(elements);
  for (const Expr *element : elements)
    node.children.push_back(wrap(
        Op::Member, elementType.isNull() ? expression(element) : initialiser(element, elementType),
        concat(node.children.size())));
  return node;
}

} // namespace cuarch::host
