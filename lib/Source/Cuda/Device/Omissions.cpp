#include "Source/Cuda/Device/Omissions.h"

#include "Support/Strings.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Sema/Sema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

Gap gapOf(const Preprocessed &source, SourceLocation location, std::string_view what,
          const ClangDiagnostic *fault) {
  if (fault && source.placeOf(fault->location))
    location = fault->location;
  bool isUnknown = fault && fault->isUndeclaredName();
  return gapAt(source, location, isUnknown ? Gap::Cause::UnknownName : Gap::Cause::NotUnderstood,
               concat(what, fault ? ": " + fault->message : ""),
               isUnknown ? source.wordAt(fault->location).str() : "");
}

} // namespace

bool isDeviceCode(const FunctionDecl *function, Ast &ast) {
  const Declaration *holder = ast.holderOf(function);
  if (!holder || holder->isDevice || holder->isKernel)
    return holder != nullptr;
  const Stmt *body = isLambdaCallOperator(function) ? ast.bodyOf(function).statement : nullptr;
  if (!body)
    return false;
  const TokenIndex &index = ast.tokensOf(*holder);
  std::optional<size_t> begin =
      index.find(cast<CXXMethodDecl>(function)->getParent()->getLocation());
  std::optional<size_t> end = index.find(body->getBeginLoc());
  Name device = ast.source().name("__device__");
  return begin && end && *begin < *end &&
         llvm::any_of(
             llvm::seq(*begin, *end),
             [&](size_t at) { return ast.outline().nameAt(at) == device; });
}

Omissions::Omissions(Scan &scan, const Relevance &relevance, CallGraph &calls,
                     DeviceReading &reading)
    : scan_(scan), ast_(scan.ast()), relevance_(relevance), calls_(calls), reading_(reading) {
  const Outline &outline = scan.outline();
  leads_.insert(scan.source().name("__device__"));
  for (const Declaration &one : outline.declarations()) {
    if (one.isStandIn)
      continue;
    if (isDeviceFunctor(outline, one))
      leads_.insert(one.owner);
    // An ordinary function is read whether or not its call is.
    if (!relevance.launching.contains(one) ||
        (!one.isPattern && one.kind == Declaration::Kind::Function))
      continue;
    for (Name name : one.names)
      (one.isMember && name != one.owner ? memberLeads_ : leads_).insert(name);
  }
}

void Omissions::checkEmitted(const FunctionDecl *function) {
  const Summary &summary = calls_.summaryOf(function);
  if (summary.body->state != Body::State::Whole && summary.body->state != Body::State::Absent)
    addDamage(function, *summary.body);
  if (summary.unreadAsm)
    reading_.addGap(gapAt(scan_.source(), *summary.unreadAsm, Gap::Cause::NotUnderstood,
                          "the text of this asm statement is no string literal"));
}

void Omissions::checkUncalledMember(const Link &open, const FunctionTest &wasRead) {
  const Declaration *member = ast_.declarationOf(open.to);
  if (!member || !member->isPattern || member->isDevice ||
      llvm::none_of(llvm::seq(member->body, member->end), [&](size_t at) {
        return isLead(at) && scan_.outline().nameAt(at) != member->owner;
      }))
    return;
  // Its class may have been completed since the library was called.
  const FunctionDecl *instance = open.to;
  for (const FunctionDecl *now : membersOpenTo({.callee = open.from}, ast_))
    if (now->getInstantiatedFromMemberFunction() == open.to)
      instance = now;
  if (mayCallMember(*open.from, *instance, ast_) &&
      (instance->isTemplated() || leadsToUnread(instance, wasRead)))
    reading_.addGap(gapAt(
        scan_.source(), open.range, Gap::Cause::NotUnderstood,
        concat("a library may call ", displayName(open.to), ", which could instantiate a kernel")));
}

/// Names are often shared by chance, so the member is instantiated to see what it does call.
bool Omissions::leadsToUnread(const FunctionDecl *member, const FunctionTest &wasRead) {
  if (harmless_.contains(member->getCanonicalDecl()))
    return false;
  auto isUnreadKernel = [&](const Link &link) {
    return isKernel(link.to) && link.to->isTemplateInstantiation() && !wasRead(link.to);
  };
  auto isDeviceFunctor = [&](const Link &given) { return isDeviceCode(given.to, ast_); };
  const Reachable reachable = calls_.reachableFrom(member);
  for (const Reachable::Function &each : reachable.functions)
    if (llvm::any_of(each.summary->links, isUnreadKernel) ||
        llvm::any_of(each.summary->givenFunctors, isDeviceFunctor))
      return true;
  for (const Reachable::Function &each : reachable.functions)
    if (harmless_.insert(each.declaration).second)
      checkCompiled(each.declaration);
  return false;
}

void Omissions::addDamage(const FunctionDecl *function, const Body &body) {
  if (body.state == Body::State::Pattern && ast_.isFull())
    reading_.addGap({Gap::Cause::Limit,
                     "",
                     {scan_.source().input().path},
                     "its templates need more memory than a worker has"});
  else
    reading_.addGap(gapOf(scan_.source(), function->getLocation(),
                          displayName(function) + " was only partly understood",
                          body.fault ? &*body.fault : nullptr));
}

bool Omissions::isLead(size_t token) const {
  Name name = scan_.outline().nameAt(token);
  bool isAccess = token > 0 && scan_.outline().tokens()[token - 1].isOneOf(tok::period, tok::arrow);
  return memberLeads_.contains(name) || (!isAccess && leads_.contains(name));
}

/// The variables and aliases in scope whose types are leads, or lambdas that are not yet
/// instantiated.
NameSet Omissions::leadingLocalsOf(const FunctionDecl *function) const {
  NameSet names;
  auto consider = [&](const Decl *declaration) {
    const auto *variable = dyn_cast<VarDecl>(declaration);
    const auto *alias = dyn_cast<TypedefNameDecl>(declaration);
    QualType type = variable ? variable->getType()
                    : alias  ? alias->getUnderlyingType()
                             : QualType();
    const CXXRecordDecl *record =
        type.isNull() ? nullptr : type.getNonReferenceType()->getAsCXXRecordDecl();
    if (record && (record->isLambda() ? record->isGenericLambda() ||
                                            isDeviceCode(record->getLambdaCallOperator(), ast_)
                                      : leads_.contains(record->getIdentifier())))
      names.insert(cast<NamedDecl>(declaration)->getIdentifier());
  };
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (const auto *outer = dyn_cast<FunctionDecl>(scope)) {
      llvm::for_each(outer->parameters(), consider);
      llvm::for_each(outer->decls(), consider);
    }
  names.erase(nullptr);
  return names;
}

void Omissions::checkCompiled(const FunctionDecl *function) {
  const Summary &summary = calls_.summaryOf(function);
  const Body &body = *summary.body;
  const Declaration *holder =
      body.state == Body::State::Whole || !body.function ? nullptr : ast_.holderOf(function);
  if (!holder)
    return;
  hasDamagedStandIn_ |= holder->isStandIn;
  const ClangDiagnostic *fault = body.fault ? &*body.fault : nullptr;
  if (body.state == Body::State::Pattern && ast_.isFull())
    return addDamage(function, body);
  if (holder->isStandIn)
    return;
  if (isDeviceCode(function, ast_) &&
      ((fault && fault->isUndeclaredName()) || scan_.couldUse(function, relevance_.varying)))
    addDamage(function, body);
  if (!scan_.couldUse(function, relevance_.launching))
    return;

  std::set<size_t> lost(body.lost.begin(), body.lost.end());
  if (body.state == Body::State::Pattern)
    llvm::copy(llvm::seq(holder->body, holder->end), std::inserter(lost, lost.end()));
  // A template with all its arguments is resolved, whatever the call's own arguments are.
  const TokenIndex &index = ast_.tokensOf(*holder);
  for (const Link &link : summary.links) {
    std::optional<size_t> first = index.find(link.range.getBegin());
    if (!first || link.to->isTemplated() || !link.to->getIdentifier() ||
        body.state == Body::State::Pattern)
      continue;
    size_t last = index.find(link.range.getEnd()).value_or(*first);
    if (std::optional<size_t> close = scan_.outline().tokens()[last + 1].is(tok::less)
                                          ? scan_.outline().closingAngle(last + 1)
                                          : std::nullopt)
      last = *close;
    lost.erase(lost.lower_bound(*first), lost.upper_bound(std::max(last, *first)));
  }
  NameSet locals = leadingLocalsOf(body.function);
  for (size_t token : lost)
    if (isLead(token) || locals.contains(scan_.outline().nameAt(token)))
      addLostLaunch(token, fault);
}

void Omissions::addLostLaunch(size_t token, const ClangDiagnostic *fault) {
  lostLeads_.insert(scan_.outline().nameAt(token));
  Gap gap = gapOf(scan_.source(), scan_.outline().tokens()[token].getLocation(),
                  "host code that could instantiate a kernel was not understood", fault);
  if (isTracing())
    llvm::errs() << concat(
        scan_.outline().tokens()[token].getLocation().printToString(scan_.source().sources()),
        ": lost ", scan_.outline().nameAt(token)->getName(), '\n');
  gap.cause = Gap::Cause::NotUnderstood;
  reading_.addGap(std::move(gap));
}

void Omissions::checkUncalledFunctor(const Link &given) {
  reading_.addGap(gapAt(scan_.source(), given.range, Gap::Cause::NotUnderstood,
                        concat("the types with which ", given.from->getNameAsString(),
                               " calls its functor are not known")));
}

void Omissions::checkDeclarations(const Slice &slice) {
  if (scan_.source().diagnostics().empty())
    return;
  const Outline &outline = scan_.outline();
  DeclarationSet accepted(outline);
  for (const FunctionDecl *function : ast_.functions())
    accepted.add(ast_.declarationOf(function));
  for (const auto &[declaration, location] : ast_.sema().PendingInstantiations)
    if (std::optional<size_t> token = ast_.tokenAt(location))
      accepted.add(outline.declarationAt(*token));

  for (const Declaration &one : outline.declarations()) {
    bool isInstantiation = outline.isExplicitInstantiation(one);
    const ClangDiagnostic *fault = ast_.faultIn(one);
    if (one.isStandIn || (one.isPattern && !one.isKernel) || !slice.contains(one))
      continue;
    if (one.hasBody() && one.isKernel && !one.isPattern && !accepted.contains(one))
      reading_.addGap(gapOf(scan_.source(), outline.tokens()[one.nameToken].getLocation(),
                            "this kernel was not understood", fault));
    else if (one.isDevice && !one.hasBody() && fault && fault->isUndeclaredName())
      reading_.addGap(gapOf(scan_.source(), fault->location,
                            "this device declaration was not understood", fault));

    bool mayInstantiate = isInstantiation ? !accepted.contains(one)
                          : one.hasBody() ? !one.isKernel && !one.isDevice && !one.isPattern &&
                                                !accepted.contains(one)
                                          : one.kind == Declaration::Kind::Other && fault;
    if (mayInstantiate && (isInstantiation || relevance_.launching.contains(one)))
      for (size_t at = one.begin; at < one.end; ++at)
        if (isLead(at) && (isInstantiation || at != one.nameToken))
          addLostLaunch(at, fault);
  }
}

} // namespace cuarch::cuda
