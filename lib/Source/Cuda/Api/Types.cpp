#include "Source/Cuda/Api/ApiUses.h"
#include "Source/Cuda/Api/QualifiedNames.h"
#include "Source/Cuda/Front/Syntax.h"
#include "Support/Strings.h"

#include <clang/Basic/DiagnosticSema.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

class TypeReader {
public:
  TypeReader(Scan &scan, const DeclarationSet &holders)
      : source_(scan.source()), outline_(scan.outline()), names_(source_, outline_),
        ast_(scan.parse({source_, outline_, holders, Slice::Reading::Everything, &holders},
                        "searched for fields and arguments")) {
    for (const FunctionDecl *function : ast_.functions())
      if (const Declaration *written = ast_.declarationOf(function);
          written && holders.contains(*written)) {
        walk(ast_.bodyOf(function).statement);
        if (const auto *constructor = dyn_cast<CXXConstructorDecl>(function))
          for (const CXXCtorInitializer *initialiser : constructor->inits())
            walk(initialiser->getInit());
      }
    for (const Decl *declaration : ast_.otherDeclarations())
      if (const auto *variable = dyn_cast<VarDecl>(declaration))
        walk(variable->getInit());
    // A stand-in that lacks the field says whose it would be.
    for (const ClangDiagnostic &error : source_.diagnostics())
      if (error.id == diag::err_no_member)
        owners_[error.location] = StringRef(error.message).rtrim('\'').rsplit('\'').second.str();
  }

  /// False where it is the field of another type.
  bool settleField(ApiUse &use) const {
    const StringRef wanted = StringRef(use.name).split('.').first;
    const auto found = owners_.find(source_.tokens()[use.token].getLocation());
    const std::string owner = found == owners_.end() ? writtenOwner(use.token) : found->second;
    if (!owner.empty())
      return owner == wanted;
    const Name field = outline_.nameAt(use.token);
    use.doubt = "the type that this is a field of is not known";
    return llvm::any_of(field->getName(), llvm::isUpper) &&
           llvm::none_of(outline_.declarations(), [&](const Declaration &one) {
             return !one.isStandIn && one.isMember && llvm::is_contained(one.names, field);
           });
  }

  void settleArguments(ApiUse &use) const {
    const auto found = arguments_.find(source_.tokens()[use.token].getLocation());
    if (found != arguments_.end() && found->second.size() == use.arguments.size())
      use.arguments = found->second;
  }

private:
  void walk(const Stmt *statement) {
    if (!statement)
      return;
    if (const auto *member = dyn_cast<MemberExpr>(statement))
      if (const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl())) {
        const RecordDecl *owner = field->getParent();
        while (owner->isAnonymousStructOrUnion() && isa<RecordDecl>(owner->getParent()))
          owner = cast<RecordDecl>(owner->getParent());
        owners_[member->getMemberLoc()] =
            source_.isStandIn(owner->getLocation()) ? owner->getNameAsString() : "the project's";
      }
    if (const std::optional<Call> call = asCall(statement, ast_); call && call->function) {
      std::string &letters = arguments_[call->function->getEndLoc()] = {};
      for (const Expr *argument : call->arguments)
        if (!isa<CXXDefaultArgExpr>(argument))
          letters += letterOf(*argument->IgnoreUnlessSpelledInSource());
    }
    for (const Stmt *child : statement->children())
      walk(child);
  }

  char letterOf(const Expr &argument) const {
    const QualType type = argument.getType();
    if (type.isNull() || argument.containsErrors() || type->isDependentType())
      return 'x';
    if (argument.isNullPointerConstant(ast_.context(), Expr::NPC_ValueDependentIsNull))
      return '0';
    if (type->isIntegralOrEnumerationType())
      return 'n';
    if (type->isPointerType() || type->isArrayType())
      return type->getPointeeOrArrayElementType()->isSpecificBuiltinType(BuiltinType::ULong) ? 'z'
                                                                                             : 'p';
    // A class may convert to anything, and the toolkit's structs do not.
    const CXXRecordDecl *record = type->getAsCXXRecordDecl();
    return record && record->hasDefinition() && record->isCLike() ? 's' : 'x';
  }

  /// The type in `Type x; ... x.field`, where Clang lost the statement.
  std::string writtenOwner(size_t field) const {
    const std::vector<Token> &tokens = source_.tokens();
    std::optional<size_t> type = names_.typeOfVariable(field - 2);
    // `Type x = {.a = 1, .field = 2}`, with no braces within.
    if (tokens[field - 2].isOneOf(tok::l_brace, tok::comma)) {
      size_t open = field;
      while (open > 3 && !tokens[open].isOneOf(tok::l_brace, tok::r_brace))
        --open;
      if (tokens[open].is(tok::l_brace) && outline_.nameAt(open - 2) &&
          tokens[open - 1].is(tok::equal))
        type = open - 3;
    }
    const Name name = type ? outline_.nameAt(*type) : nullptr;
    return name && name->getName().starts_with_insensitive("cu") ? name->getName().str() : "";
  }

  const Preprocessed &source_;
  const Outline &outline_;
  QualifiedNames names_;
  Ast &ast_;
  /// By the place of a field's name, and of a called function's.
  llvm::DenseMap<SourceLocation, std::string> owners_;
  llvm::DenseMap<SourceLocation, std::string> arguments_;
};

} // namespace

void addTypes(Scan &scan, std::vector<ApiUse> &uses) {
  DeclarationSet holders(scan.outline());
  for (const ApiUse &use : uses)
    if (use.needsTypes)
      holders.add(scan.outline().declarationAt(use.token));
  const TypeReader reader(scan, holders);
  std::vector<ApiUse> settled;
  for (ApiUse &use : uses) {
    if (use.needsTypes && use.kind == Failure::Kind::Signature)
      reader.settleArguments(use);
    if (!use.needsTypes || use.kind == Failure::Kind::Signature || reader.settleField(use))
      settled.push_back(std::move(use));
  }
  uses = std::move(settled);
}

} // namespace cuarch::cuda
