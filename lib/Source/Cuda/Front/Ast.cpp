#include "Source/Cuda/Front/Ast.h"

#include "Source/Cuda/Front/Syntax.h"

#include <clang/AST/ASTConsumer.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclFriend.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Parse/Parser.h>
#include <clang/Sema/Sema.h>

#include <climits>

/// The linker puts this in place of `Sema::CheckCompletedExpr`, which looks for warnings even where
/// all are off, and takes up to a twelfth of a pass for it.
extern "C" void cuarchSkipWarnings() asm("__wrap_" CUARCH_CHECK_COMPLETED_EXPR);
void cuarchSkipWarnings() {}

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The parser looks a few tokens ahead, even at the end of the file.
constexpr size_t endPadding = 16;

/// Declares the variable that stands for whatever was not understood. Its type holds an error, so
/// Clang passes over every expression that uses it.
VarDecl *declarePlaceholder(Sema &sema, Name name) {
  ASTContext &context = sema.getASTContext();
  Expr *error = RecoveryExpr::Create(context, context.DependentTy, {}, {}, {});
  QualType type = context.getDecltypeType(error, context.DependentTy);
  VarDecl *variable = VarDecl::Create(context, context.getTranslationUnitDecl(), {}, {}, name, type,
                                      context.getTrivialTypeSourceInfo(type), SC_Extern);
  variable->setImplicit();
  sema.PushOnScopeChains(variable, sema.TUScope);
  return variable;
}

/// Has Clang take an undeclared variable for the placeholder, where it would drop the statement.
class UndeclaredNames : public ExternalSemaSource {
public:
  explicit UndeclaredNames(VarDecl *placeholder) : placeholder_(placeholder) {}

  TypoCorrection CorrectTypo(const DeclarationNameInfo &name, int lookup, Scope *, CXXScopeSpec *,
                             CorrectionCandidateCallback &filter, DeclContext *memberOf, bool,
                             const ObjCObjectPointerType *) override {
    TypoCorrection correction(placeholder_);
    correction.setCorrectionRange(nullptr, name);
    return lookup == Sema::LookupOrdinaryName && name.getName().isIdentifier() && !memberOf &&
                   filter.ValidateCandidate(correction)
               ? correction
               : TypoCorrection();
  }

private:
  VarDecl *placeholder_;
};

/// Clang instantiates a function by itself where it needs its result or its type. It lays a class
/// out only after it has told of its definition.
class DefinitionListener : public ASTConsumer {
public:
  DefinitionListener(Ast &ast, std::function<void(const FunctionDecl *)> note)
      : ast_(ast), note_(std::move(note)) {}

  void HandleTagDeclDefinition(TagDecl *tag) override {
    const Packing &packing = ast_.source().packing();
    const std::optional<size_t> token = packing.isUsed() && isa<RecordDecl>(tag)
                                            ? ast_.tokenAt(tag->getBraceRange().getBegin())
                                            : std::nullopt;
    if (const unsigned bytes = token ? packing.at(*token) : 0)
      tag->addAttr(MaxFieldAlignmentAttr::CreateImplicit(ast_.context(), bytes * CHAR_BIT));
  }

  bool HandleTopLevelDecl(DeclGroupRef group) override {
    for (const Decl *declaration : group)
      if (const auto *function = dyn_cast<FunctionDecl>(declaration);
          function && function->isTemplateInstantiation())
        note_(function);
    return true;
  }

private:
  Ast &ast_;
  std::function<void(const FunctionDecl *)> note_;
};

} // namespace

FunctionDecl *Ast::writtenDefinition(const FunctionDecl *function) {
  if (const FunctionDecl *pattern = function->getTemplateInstantiationPattern())
    function = pattern;
  return const_cast<FunctionDecl *>(function->getDefinition());
}

Ast::Ast(Preprocessed &source, const Outline &outline, const llvm::BitVector &kept)
    : source_(source), outline_(outline), dialect_(source, outline),
      declarations_(dialect_.declarations(kept)) {
  for (const Declaration &declaration : outline.declarations())
    if (declaration.hasBody() && kept[outline.indexOf(declaration)])
      for (size_t at : {declaration.nameToken, declaration.body})
        declarationsByName_[outline.tokens()[at].getLocation()] = &declaration;
  size_t before = source.diagnostics().size();
  parseDeclarations();
  for (const ClangDiagnostic &diagnostic : source.errorsSince(before))
    for (SourceLocation location :
         llvm::concat<const SourceLocation>(ArrayRef(diagnostic.location), diagnostic.trail))
      if (std::optional<size_t> token = tokenAt(location))
        faults_.try_emplace(outline.declarationAt(*token), diagnostic);
  collect(*context().getTranslationUnitDecl());
  for (const auto &[declaration, location] : sema().PendingInstantiations)
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
      explicit_.push_back(function);
  askedByDeclarations_ = sema().PendingInstantiations.size();
}

Ast::~Ast() = default;

ASTContext &Ast::context() const { return source_.compiler().getASTContext(); }

Sema &Ast::sema() const { return source_.compiler().getSema(); }

void Ast::parseDeclarations() {
  CompilerInstance &compiler = source_.compiler();
  compiler.createASTContext();
  compiler.setASTConsumer(std::make_unique<DefinitionListener>(
      *this, [this](const FunctionDecl *function) { usedBodies_.insert(holderOf(function)); }));
  // A prefix of a translation unit leaves its templates to be instantiated later.
  compiler.createSema(TU_Prefix, nullptr);

  Token end = declarations_.back();
  declarations_.insert(declarations_.end(), endPadding, end);
  parser_ = std::make_unique<Parser>(source_.preprocessor(), sema(), false);
  source_.preprocessor().EnterTokenStream(declarations_, true, true);
  parser_->Initialize();
  sema().addExternalSource(llvm::makeIntrusiveRefCnt<UndeclaredNames>(
      declarePlaceholder(sema(), source_.name(lostName))));
  Scope *fileScope = sema().TUScope;
  Parser::DeclGroupPtrTy group;
  Sema::ModuleImportState imports{};
  for (bool done = parser_->ParseFirstTopLevelDecl(group, imports); !done;)
    done = parser_->ParseTopLevelDecl(group, imports);
  sema().TUScope = fileScope;

  parseLate_ = std::bind_front(sema().LateTemplateParser, sema().OpaqueParser);
  sema().SetLateTemplateParser(
      [](void *self, LateParsedTemplate &late) {
        auto &ast = *static_cast<Ast *>(self);
        FunctionDecl *pattern = late.D->getAsFunction();
        if (Written *written = ast.writtenOf(pattern))
          ast.parse(*pattern, *written);
        else
          ast.parseLate_(late);
      },
      this);
}

void Ast::collect(const DeclContext &scope) {
  for (const Decl *declaration : scope.decls()) {
    if (declaration->isImplicit() || source_.isStandIn(declaration->getLocation()))
      continue;
    if (const auto *friendship = dyn_cast<FriendDecl>(declaration))
      declaration = friendship->getFriendDecl();
    if (const auto *classTemplate = dyn_cast_or_null<ClassTemplateDecl>(declaration))
      declaration = classTemplate->getTemplatedDecl();
    if (!declaration)
      continue;
    if (const FunctionDecl *function = declaration->getAsFunction()) {
      if (function->doesThisDeclarationHaveABody())
        functions_.push_back(function);
    } else if (isa<NamespaceDecl, LinkageSpecDecl, CXXRecordDecl>(declaration)) {
      collect(*cast<DeclContext>(declaration));
    } else {
      others_.push_back(declaration);
    }
  }
}

llvm::SetVector<const FunctionDecl *> Ast::entryPoints() const {
  llvm::SetVector<const FunctionDecl *> entries;
  for (const FunctionDecl *function : functions_)
    if (!function->isTemplated())
      entries.insert(function->getCanonicalDecl());
  for (const FunctionDecl *function : explicit_)
    entries.insert(function->getCanonicalDecl());
  return entries;
}

bool Ast::addInstantiations(llvm::SetVector<const FunctionDecl *> &functions,
                            llvm::function_ref<bool(const NamedDecl *)> isWanted) {
  size_t before = functions.size();
  for (; seenInstantiations_ < sema().PendingInstantiations.size(); ++seenInstantiations_) {
    auto [declaration, location] = sema().PendingInstantiations[seenInstantiations_];
    // What the declarations ask for is an entry point.
    if (!isWanted(declaration) ||
        (seenInstantiations_ < askedByDeclarations_ && isa<FunctionDecl>(declaration)))
      continue;
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
      functions.insert(function->getCanonicalDecl());
    else if (auto *variable = dyn_cast<VarDecl>(declaration);
             variable && !variable->isInvalidDecl())
      sema().InstantiateVariableDefinition(location, variable);
  }
  return functions.size() > before;
}

bool Ast::addVirtualFunctions(llvm::SetVector<const FunctionDecl *> &functions) const {
  llvm::SetVector<const CXXRecordDecl *> classes;
  for (const auto &[record, location] : sema().VTableUses)
    classes.insert(record);
  for (const auto &[declaration, location] : sema().PendingInstantiations)
    if (const auto *constructor = dyn_cast<CXXConstructorDecl>(declaration))
      classes.insert(constructor->getParent());
  size_t before = functions.size();
  for (size_t next = 0; next < classes.size(); ++next) {
    const CXXRecordDecl *record = classes[next]->getDefinition();
    if (!record || !record->isPolymorphic())
      continue;
    for (const CXXBaseSpecifier &base : record->bases())
      if (const CXXRecordDecl *parent = base.getType()->getAsCXXRecordDecl())
        classes.insert(parent);
    for (const CXXMethodDecl *method : record->methods())
      if (method->isVirtual() && method->isTemplateInstantiation())
        functions.insert(method->getCanonicalDecl());
  }
  return functions.size() > before;
}

std::vector<const FunctionDecl *> Ast::takeInstantiations() {
  std::vector<const FunctionDecl *> wanted;
  for (const auto &[declaration, location] : std::exchange(sema().PendingInstantiations, {}))
    if (const auto *function = dyn_cast<FunctionDecl>(declaration))
      wanted.push_back(function);
  return wanted;
}

const Declaration *Ast::declarationOf(const FunctionDecl *function) const {
  const FunctionDecl *definition = writtenDefinition(function);
  if (!definition)
    return nullptr;
  if (const Declaration *declaration = declarationsByName_.lookup(definition->getLocation()))
    return declaration;
  // The outline took another token for the name; the body tells too.
  if (auto late = sema().LateParsedTemplateMap.find(definition);
      late != sema().LateParsedTemplateMap.end() && !late->second->Toks.empty())
    return declarationsByName_.lookup(late->second->Toks.front().getLocation());
  const Stmt *body = definition->getBody();
  return body ? declarationsByName_.lookup(body->getBeginLoc()) : nullptr;
}

const Declaration *Ast::holderOf(const FunctionDecl *function) {
  for (const DeclContext *scope = function; scope; scope = scope->getParent())
    if (const auto *outer = dyn_cast<FunctionDecl>(scope))
      if (const Declaration *declaration = declarationOf(outer))
        return declaration;
  std::optional<size_t> token = tokenAt(function->getLocation());
  return token ? outline_.declarationAt(*token) : nullptr;
}

std::optional<size_t> Ast::tokenAt(SourceLocation location) {
  const Tokens &tokens = source_.tokens();
  using Entry = std::pair<SourceLocation, uint32_t>;
  if (tokensByPlace_.empty()) {
    tokensByPlace_.reserve(tokens.size());
    for (auto [index, token] : llvm::enumerate(tokens))
      tokensByPlace_.emplace_back(token.getLocation(), index);
    // The tokens that stand in files are nearly in order, and come before all of macros.
    auto ofMacros = std::ranges::stable_partition(
        tokensByPlace_, [](const Entry &entry) { return entry.first.isFileID(); });
    std::ranges::stable_sort(tokensByPlace_.begin(), ofMacros.begin(), std::less(), &Entry::first);
    std::ranges::stable_sort(ofMacros, std::less(), &Entry::first);
  }
  auto after = std::ranges::upper_bound(tokensByPlace_, location, std::less(), &Entry::first);
  if (after == tokensByPlace_.begin() || tokens[after[-1].second].getEndLoc() < location)
    return std::nullopt;
  return after[-1].second;
}

const TokenIndex &Ast::tokensOf(const Declaration &declaration) {
  return indices_.try_emplace(&declaration, outline_, declaration).first->second;
}

std::optional<int64_t> Ast::fold(const Expr *expression) {
  auto [entry, isNew] = folded_.try_emplace(expression);
  if (isNew)
    entry->second = foldedValue(expression, context());
  return entry->second;
}

size_t Ast::bytes() const { return context().getASTAllocatedMemory(); }

} // namespace cuarch::cuda
