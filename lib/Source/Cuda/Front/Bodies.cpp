// Parses and instantiates the bodies of an `Ast`, as they are asked for.

#include "Source/Cuda/Front/Ast.h"
#include "Source/Cuda/Front/Repair.h"

#include <clang/Sema/Sema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

constexpr int maxRepairs = 12;

ClangDiagnostic silentFault() {
  return {.message = "it uses a declaration that was not understood"};
}

/// A use of an invalid declaration fails an instantiation without a word.
void findInvalidUses(const Stmt *statement, std::vector<ClangDiagnostic> &uses) {
  if (!statement)
    return;
  if (const auto *reference = dyn_cast<DeclRefExpr>(statement);
      reference && reference->getDecl()->isInvalidDecl())
    uses.push_back({.location = reference->getLocation()});
  if (const auto *declarations = dyn_cast<DeclStmt>(statement))
    for (const Decl *declaration : declarations->decls())
      if (declaration->isInvalidDecl())
        uses.push_back({.location = declaration->getLocation()});
  for (const Stmt *child : statement->children())
    findInvalidUses(child, uses);
}

/// Clang would bring the variables of an earlier attempt at a body back into scope.
void forgetBody(FunctionDecl &function) {
  while (!function.decls_empty())
    function.removeDecl(*function.decls_begin());
  function.setBody(nullptr);
}

} // namespace

Ast::Written *Ast::writtenOf(const FunctionDecl *definition) {
  const Declaration *declaration = declarationOf(definition);
  if (!declaration)
    return nullptr;
  auto [entry, isNew] = written_.try_emplace(declaration);
  if (!isNew)
    return &entry->second;
  entry->second = {.declaration = declaration,
                   .tokens = dialect_.bodyOf(*declaration),
                   .isParsed = declaration->needsBody && !definition->isLateTemplateParsed()};
  if (const ClangDiagnostic *fault = faultIn(*declaration))
    entry->second.fault = *fault;
  return &entry->second;
}

void Ast::parse(FunctionDecl &definition, Written &written) {
  LateParsedTemplate &late = *parsedBodies_.emplace_back(std::make_unique<LateParsedTemplate>());
  late.Toks.assign(written.tokens.begin(), written.tokens.end());
  late.D = &definition;
  if (FunctionTemplateDecl *described = definition.getDescribedFunctionTemplate())
    late.D = described;
  late.FPO = sema().getCurFPFeatures();

  size_t before = source_.diagnostics().size();
  forgetBody(definition);
  // A use of a default argument gives a specialisation's parameters the names of its template's.
  if (definition.getTemplateSpecializationKind() == TSK_ExplicitSpecialization &&
      definition.getMinRequiredArguments() < definition.getNumParams())
    for (ParmVarDecl *parameter : definition.parameters())
      if (const std::optional<size_t> token = tokenAt(parameter->getLocation()))
        parameter->setDeclName(outline_.nameAt(*token));
  definition.setLateTemplateParsed(true);
  parseLate_(late);
  definition.setLateTemplateParsed(false);
  written.isParsed = true;
  usedBodies_.insert(written.declaration);
  written.diagnostics = source_.errorsSince(before);
  if (relaxToNvcc(written.tokens, written.diagnostics, dialect_))
    return parse(definition, written);
  if (!written.fault && !written.diagnostics.empty())
    written.fault = written.diagnostics.front();
}

Body Ast::readFunction(FunctionDecl &definition) {
  Written *written = writtenOf(&definition);
  if (written && !written->isParsed) {
    parse(definition, *written);
    for (int round = 0;
         round < maxRepairs && removeFaults(written->tokens, written->diagnostics, dialect_, true);
         ++round)
      parse(definition, *written);
  }
  std::optional<ClangDiagnostic> fault = written ? written->fault : std::nullopt;
  if (!fault && definition.isInvalidDecl())
    fault = silentFault();
  Body::State state = definition.isTemplated() ? Body::State::Pattern
                      : fault                  ? Body::State::Damaged
                                               : Body::State::Whole;
  return {state, &definition, definition.getBody(), fault};
}

/// One statement that cannot be instantiated costs Clang the whole body. So such statements are
/// taken out of the template, which is then parsed again.
Body Ast::instantiate(FunctionDecl &function, FunctionDecl &pattern) {
  Body fallback = readFunction(pattern);
  if (isFull() && !function.hasBody())
    return fallback;
  Written *written = writtenOf(&pattern);
  bool canRepair = written && !pattern.getReturnType()->getContainedAutoType();
  std::optional<ClangDiagnostic> fault = fallback.fault;
  auto startAgain = [&] {
    parse(pattern, *written);
    forgetBody(function);
    function.setInvalidDecl(false);
  };
  for (int round = 0; round < maxRepairs && !pattern.isInvalidDecl(); ++round) {
    size_t before = source_.diagnostics().size();
    if (!function.hasBody())
      sema().InstantiateFunctionDefinition(function.getPointOfInstantiation().isValid()
                                               ? function.getPointOfInstantiation()
                                               : function.getLocation(),
                                           &function);
    std::vector<ClangDiagnostic> diagnostics = source_.errorsSince(before);
    if (canRepair && relaxToNvcc(written->tokens, diagnostics, dialect_)) {
      startAgain();
      continue;
    }
    if (!fault && !diagnostics.empty())
      fault = diagnostics.front();
    const FunctionDecl *definition = nullptr;
    if (const Stmt *statement = function.getBody(definition))
      return {fault ? Body::State::Damaged : Body::State::Whole, definition, statement, fault};
    findInvalidUses(pattern.getBody(), diagnostics);
    if (!canRepair || (!removeFaults(written->tokens, diagnostics, dialect_, false) &&
                       !removeFaults(written->tokens, written->diagnostics, dialect_, false)))
      break;
    fault = written->fault = fault.value_or(silentFault());
    startAgain();
  }
  if (function.getTemplateSpecializationKind() == TSK_ExplicitInstantiationDeclaration)
    return {};
  fallback.fault = fault.value_or(silentFault());
  return fallback;
}

void Ast::findDamage(Body &body) {
  const Declaration *holder =
      body.function && !source_.diagnostics().empty() ? holderOf(body.function) : nullptr;
  if (!holder)
    return;
  const TokenIndex &index = tokensOf(*holder);
  if (body.statement)
    body.lost = findLostTokens(*body.statement, outline_, index, context());
  // The initialisers of a constructor are no statements.
  size_t open =
      body.statement ? index.find(body.statement->getBeginLoc()).value_or(0) : holder->end;
  if (body.fault && holder == declarationOf(body.function))
    llvm::append_range(body.lost, llvm::seq(holder->body, std::max(open, holder->body)));
  if (body.lost.empty() || body.fault)
    return;
  // A lambda's diagnostics were given to the function around it.
  auto own = llvm::find_if(source_.diagnostics(), [&](const ClangDiagnostic &diagnostic) {
    return llvm::is_contained(body.lost, index.find(diagnostic.location));
  });
  body.fault = own == source_.diagnostics().end() ? silentFault() : *own;
  if (body.state == Body::State::Whole)
    body.state = Body::State::Damaged;
}

const Body &Ast::bodyOf(const FunctionDecl *function) {
  auto [entry, isNew] = bodies_.try_emplace(function->getCanonicalDecl());
  Body &body = entry->second;
  FunctionDecl *definition = isNew ? writtenDefinition(function) : nullptr;
  if (!definition)
    return body;
  if (definition->isDefaulted() || definition->isDeleted()) {
    if (const Stmt *statement = function->getBody(function))
      body = {Body::State::Whole, function, statement};
    return body;
  }
  body = function->isTemplateInstantiation() && !function->isTemplated()
             ? instantiate(const_cast<FunctionDecl &>(*function), *definition)
             : readFunction(*definition);
  findDamage(body);
  findLikelyCalls(body);
  return body;
}

} // namespace cuarch::cuda
