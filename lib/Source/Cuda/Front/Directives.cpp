#include "Source/Cuda/Front/Directives.h"

#include "Arch/Catalog.h"
#include "Features/StandIns.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

/// Whether the macro is the compiler's, or selects a platform that nvcc does not compile for.
bool namesAnotherPlatform(StringRef macro) {
  return macro.starts_with("_") ||
         llvm::any_of(std::array{"HIP", "ROCM", "MUSA", "AMD", "WIN32"},
                      [&](StringRef word) { return macro.contains(word); });
}

} // namespace

bool MissingHeader::couldDefine(StringRef macro) const {
  StringRef library = name;
  library =
      library.take_until([&](char c) { return c == '/' || c == '.' || (c == '_' && !isForHost); });
  return library.size() > 2 && macro.starts_with_insensitive(library);
}

void Directives::InclusionDirective(SourceLocation, const Token &, StringRef name, bool isAngled,
                                    CharSourceRange range, OptionalFileEntryRef file, StringRef,
                                    StringRef, const Module *, bool, SrcMgr::CharacteristicKind) {
  if (!file)
    missing_.push_back({name.str(), isAngled, range.getBegin(), isHostLibraryHeader(name)});
}

void Directives::HasInclude(SourceLocation, StringRef name, bool, OptionalFileEntryRef file,
                            SrcMgr::CharacteristicKind) {
  // The tables know which toolkits lack one of their own headers.
  if (!file && !namesAnotherPlatform(name.upper()) && !isDatedToolkitHeader(name) &&
      !findStandIn(name, Catalog::builtin().toolkits.back().version))
    absentHeader_ = preprocessor_.getIdentifierInfo(concat("__has_include(<", name, ">)"));
}

bool Directives::lacksDeviceHeaders() const {
  return !llvm::all_of(missing_, std::mem_fn(&MissingHeader::isForHost));
}

void Directives::MacroExpands(const Token &token, const MacroDefinition &, SourceRange,
                              const MacroArgs *) {
  Name name = token.getIdentifierInfo();
  used_.insert(name);
  if (name->isStr("__LINE__"))
    lineUses_.push_back(token.getLocation());
  if (preprocessor_.isParsingIfOrElifDirective())
    return;
  sawName(name);
  if (doubtfulMacros_.contains(name))
    doubtfulExpansions_[name].push_back(tokens_.size());
  if (setup_.toolkit.contains(name))
    toolkitExpansions_.push_back(tokens_.size());
  if (const Branch *origin = originOf(name); origin || setup_.architecture.contains(name))
    expansions_.push_back({name, token.getLocation(), origin, tokens_.size()});
}

void Directives::sawName(Name name) {
  if (setup_.varying.contains(name))
    usedAsValues_.insert(name);
}

void Directives::MacroDefined(const Token &name, const MacroDirective *) { noteChange(name); }

void Directives::MacroUndefined(const Token &name, const MacroDefinition &,
                                const MacroDirective *) {
  noteChange(name);
}

void Directives::noteChange(const Token &token) {
  Name name = token.getIdentifierInfo();
  if (preprocessor_.getSourceManager().getFileID(token.getLocation()) ==
      preprocessor_.getPredefinesFileID())
    return;
  // The project overrides one of nvcc's macros.
  sawName(name);
  setup_.varying.erase(name);
  // An include guard, or a default for a macro, leaves nothing in doubt.
  if (!open_.empty() && open_.back()->doubt == name && !setup_.unknownDefines.contains(name))
    open_.back()->doubt = nullptr;
  noteDefinition(name, current());
}

void Directives::noteDefinition(Name macro, const Branch *branch) {
  for (const Branch *outer = branch; outer; outer = outer->parent)
    if (outer->restsOnToolkit)
      setup_.toolkit.insert(macro);
  for (; branch; branch = branch->parent) {
    if (branch->doubt)
      doubtfulMacros_.try_emplace(macro, branch->doubt);
    if (branch->restsOnArch) {
      const Branch *&origin = archMacros_[macro];
      if (!origin || branch->taken)
        origin = branch;
      return;
    }
  }
}

void Directives::If(SourceLocation keyword, SourceRange, ConditionValueKind value) {
  open(keyword, Condition::Form::Expression, value == CVK_True);
}

void Directives::Ifdef(SourceLocation keyword, const Token &, const MacroDefinition &macro) {
  open(keyword, Condition::Form::Defined, static_cast<bool>(macro));
}

void Directives::Ifndef(SourceLocation keyword, const Token &, const MacroDefinition &macro) {
  open(keyword, Condition::Form::NotDefined, !macro);
}

void Directives::Elif(SourceLocation keyword, SourceRange, ConditionValueKind value,
                      SourceLocation) {
  openNext(keyword,
           value == CVK_NotEvaluated ? std::nullopt : std::optional(Condition::Form::Expression),
           value == CVK_True);
}

void Directives::Elifdef(SourceLocation keyword, const Token &, const MacroDefinition &macro) {
  openNext(keyword, Condition::Form::Defined, static_cast<bool>(macro));
}

void Directives::Elifndef(SourceLocation keyword, const Token &, const MacroDefinition &macro) {
  openNext(keyword, Condition::Form::NotDefined, !macro);
}

void Directives::Elifdef(SourceLocation keyword, SourceRange, SourceLocation) {
  openNext(keyword, std::nullopt, false);
}

void Directives::Elifndef(SourceLocation keyword, SourceRange, SourceLocation) {
  openNext(keyword, std::nullopt, false);
}

void Directives::Else(SourceLocation keyword, SourceLocation) {
  Branch *previous = close(keyword);
  if (!previous)
    return;
  bool taken = true;
  for (const Branch *earlier = previous; earlier; earlier = earlier->previous)
    taken &= !earlier->taken;
  open(keyword, std::nullopt, taken, previous);
}

void Directives::Endif(SourceLocation keyword, SourceLocation) { close(keyword); }

void Directives::open(SourceLocation keyword, std::optional<Condition::Form> form, bool taken,
                      Branch *previous) {
  Branch &branch = branches_.emplace_back();
  if (form)
    branch.condition = Condition(preprocessor_, keyword, *form, setup_.varying);
  branch.directive = {keyword, form ? branch.condition.end() : keyword.getLocWithOffset(4)};
  branch.previous = previous;
  branch.parent = current();
  branch.taken = taken;
  branch.firstToken = branch.endToken = tokens_.size();
  if (previous)
    previous->next = &branch;
  branch.doubt = std::exchange(absentHeader_, nullptr);
  classify(branch);
  open_.push_back(&branch);
}

void Directives::openNext(SourceLocation keyword, std::optional<Condition::Form> form, bool taken) {
  if (Branch *previous = close(keyword))
    open(keyword, form, taken, previous);
}

void Directives::classify(Branch &branch) const {
  if (const Branch *previous = branch.previous) {
    branch.testsArch = previous->testsArch;
    branch.restsOnArch = previous->restsOnArch;
    branch.restsOnToolkit = previous->restsOnToolkit;
    branch.doubt = previous->doubt ? previous->doubt : branch.doubt;
  }
  for (const Condition::Mention &mention : branch.condition.mentions()) {
    if (setup_.architecture.contains(mention.name))
      branch.testsArch |= mention.asValue || !mention.name->isStr("__CUDA_ARCH__");
    else if (Name cause = doubtfulMacros_.lookup(mention.name))
      branch.doubt = cause;
    else if (!originOf(mention.name) && couldBeDefinedElsewhere(mention))
      branch.doubt = mention.name;
    branch.restsOnArch |= branch.testsArch || originOf(mention.name);
    branch.restsOnToolkit |= setup_.toolkit.contains(mention.name);
  }
  if (branch.doubt &&
      preprocessor_.getSourceManager().isInSystemHeader(branch.directive.getBegin()))
    branch.doubt = nullptr;
}

bool Directives::couldBeDefinedElsewhere(const Condition::Mention &mention) const {
  if (setup_.unknownDefines.contains(mention.name))
    return true;
  StringRef name = mention.name->getName();
  if (!mention.name->hadMacroDefinition() && name.starts_with("_") && isLibraryMacro(name))
    return true;
  if (mention.isDefined || namesAnotherPlatform(name))
    return false;
  return setup_.flagsIncomplete || llvm::any_of(missing_, [&](const MissingHeader &header) {
           return header.couldDefine(name) ||
                  (!header.isForHost && (mention.asValue || !header.isAngled));
         });
}

Branch *Directives::close(SourceLocation keyword) {
  if (open_.empty())
    return nullptr;
  Branch &branch = *open_.back();
  open_.pop_back();
  branch.end = keyword;
  branch.endToken = tokens_.size();
  if (branch.doubt)
    doubtful_.push_back(&branch);
  if (!branch.taken && (branch.restsOnArch || branch.restsOnToolkit || branch.doubt)) {
    std::vector<Name> words = wordsOf(branch);
    for (size_t at = 1; at < words.size(); ++at)
      if (words[at] && words[at - 1] && words[at - 1]->isStr("define"))
        noteDefinition(words[at], &branch);
  }
  return &branch;
}

std::vector<Name> Directives::wordsOf(const Branch &branch) const {
  std::vector<Name> words;
  Lexer lexer = rawLexerAt(preprocessor_, branch.directive.getEnd());
  Token token;
  while (lexer.LexFromRawLexer(token), token.isNot(tok::eof) && token.getLocation() < branch.end)
    if (token.isNot(tok::hash))
      words.push_back(token.is(tok::raw_identifier)
                          ? preprocessor_.getIdentifierInfo(token.getRawIdentifier())
                          : nullptr);
  return words;
}

std::vector<std::string> Directives::includesOf(const Branch &branch) const {
  std::vector<std::string> headers;
  Lexer lexer = rawLexerAt(preprocessor_, branch.directive.getEnd());
  Token token;
  bool followsHash = false;
  while (lexer.LexFromRawLexer(token), token.isNot(tok::eof) && token.getLocation() < branch.end) {
    if (followsHash && token.is(tok::raw_identifier) && token.getRawIdentifier() == "include") {
      StringRef line =
          StringRef(lexer.getBufferLocation(), lexer.getBuffer().end() - lexer.getBufferLocation())
              .split('\n')
              .first.ltrim();
      bool isQuoted = line.consume_front("<") || line.consume_front("\"");
      headers.push_back(isQuoted ? line.substr(0, line.find_first_of(">\"")).str() : "");
    }
    followsHash = token.is(tok::hash) && token.isAtStartOfLine();
  }
  return headers;
}

std::vector<Name> Directives::namesDeclaredIn(const Branch &branch) const {
  std::vector<Name> names;
  Lexer lexer = rawLexerAt(preprocessor_, branch.directive.getEnd());
  Token token;
  StringRef previous;
  bool isDirective = false;
  bool opensNamespace = false;
  int depth = 0;
  while (lexer.LexFromRawLexer(token), token.isNot(tok::eof) && token.getLocation() < branch.end) {
    isDirective = token.isAtStartOfLine() ? token.is(tok::hash) : isDirective;
    if (isDirective) {
      StringRef word = token.is(tok::raw_identifier) ? token.getRawIdentifier() : StringRef();
      if (previous == "define" && !word.empty())
        names.push_back(preprocessor_.getIdentifierInfo(word));
      previous = word == "define" ? word : StringRef();
      continue;
    }
    if (depth == 0 && !previous.empty() && !opensNamespace &&
        token.isOneOf(tok::l_paren, tok::l_brace, tok::l_square, tok::colon, tok::equal, tok::semi,
                      tok::less, tok::comma))
      names.push_back(preprocessor_.getIdentifierInfo(previous));
    if (token.isOneOf(tok::l_paren, tok::l_brace))
      depth += !opensNamespace;
    else if (token.isOneOf(tok::r_paren, tok::r_brace))
      depth -= depth > 0;
    previous = token.is(tok::raw_identifier) ? token.getRawIdentifier() : StringRef();
    opensNamespace =
        previous == "namespace" || (opensNamespace && !token.isOneOf(tok::l_brace, tok::semi));
  }
  return names;
}

Name Directives::doubtAt(SourceLocation location) const {
  const SourceManager &sources = preprocessor_.getSourceManager();
  for (const Branch *branch : doubtful_)
    for (SourceLocation at : {sources.getExpansionLoc(location), sources.getSpellingLoc(location)})
      if (branch->directive.getBegin() < at && at < branch->end)
        return branch->doubt;
  return nullptr;
}

const Branch *Directives::archGuardAt(SourceLocation location) const {
  location = preprocessor_.getSourceManager().getExpansionLoc(location);
  for (const Branch &branch : llvm::reverse(branches_))
    if (branch.restsOnArch && branch.directive.getBegin() < location && location < branch.end)
      return &branch;
  return nullptr;
}

bool Directives::mentions(Name macro) const {
  return llvm::any_of(branches_, [&](const Branch &branch) {
    return llvm::any_of(branch.condition.mentions(),
                        [&](const auto &mention) { return mention.name == macro; });
  });
}

bool Directives::definesOnly(const Branch &branch,
                             llvm::function_ref<bool(ArrayRef<Name>)> test) const {
  const Branch *last = &branch;
  while (last->next)
    last = last->next;
  Lexer lexer = rawLexerAt(preprocessor_, branch.first().directive.getEnd());
  Token token;
  auto isInside = [&] { return token.isNot(tok::eof) && token.getLocation() < last->end; };
  for (lexer.LexFromRawLexer(token); isInside();) {
    const bool isDirective = token.is(tok::hash);
    const bool isLine = token.isAtStartOfLine();
    // Brackets and a linkage's text are left out. Any other token that is no identifier is null.
    SmallVector<Name> words;
    while (lexer.LexFromRawLexer(token), token.isNot(tok::eof) && !token.isAtStartOfLine())
      if (!token.isOneOf(tok::l_paren, tok::r_paren) &&
          (token.isNot(tok::string_literal) || words.empty() || !words.back() ||
           !isOneOf(words.back()->getName(), {"extern", "visibility", "__visibility__"})))
        words.push_back(token.is(tok::raw_identifier)
                            ? preprocessor_.getIdentifierInfo(token.getRawIdentifier())
                            : nullptr);
    const StringRef keyword = isDirective && !words.empty() && words[0] ? words[0]->getName() : "";
    if (isLine &&
        (keyword == "define"
             ? words.size() < 2 || !words[1] || !test(ArrayRef(words).drop_front())
             : !keyword.starts_with("if") && !keyword.starts_with("el") && keyword != "endif"))
      return false;
  }
  return last->end.isValid();
}

bool Directives::definesOnlyUnusedMacros(const Branch &branch) const {
  const Branch &first = branch.first();
  auto [entry, isNew] = idleChains_.try_emplace(&first, false);
  if (!isNew)
    return entry->second;
  if (idleChains_.size() == 1) {
    for (const Token &token : tokens_)
      if (token.is(tok::identifier))
        used_.insert(token.getIdentifierInfo());
    for (const Branch &other : branches_)
      for (const Condition::Mention &mention : other.condition.mentions())
        used_.insert(mention.name);
  }
  return entry->second =
             definesOnly(first, [&](ArrayRef<Name> words) { return !used_.contains(words[0]); });
}

bool Directives::definesOnlyLinkage(const Branch &branch) const {
  auto isLinkage = [](Name word) {
    return isOneOf(word->getName(), {"extern", "__attribute__", "visibility", "__visibility__",
                                     "__declspec", "dllexport", "dllimport"});
  };
  return definesOnly(branch, [&](ArrayRef<Name> words) {
    // A definition from elsewhere holds where no arm gives one.
    const MacroInfo *current = preprocessor_.getMacroInfo(words[0]);
    return llvm::all_of(words.drop_front(), [&](Name word) { return word && isLinkage(word); }) &&
           (!current || llvm::all_of(current->tokens(), [&](const Token &token) {
             return (token.isOneOf(tok::l_paren, tok::r_paren, tok::string_literal) &&
                     current->tokens().front().getIdentifierInfo()) ||
                    (token.getIdentifierInfo() && isLinkage(token.getIdentifierInfo()));
           }));
  });
}

void Directives::noteOnlyShown(Name macro) {
  if (setup_.varying.contains(macro) && usedAsValues_.erase(macro))
    shown_.insert(macro);
}

bool Directives::wouldRepeat(const MacroValues &own, const MacroValues &other) const {
  auto valueIn = [](const MacroValues &macros, Name name) {
    auto macro = macros.find(std::string_view(name->getName()));
    return macro == macros.end() ? std::nullopt : std::optional(macro->second);
  };
  auto isSame = [&](Name name) { return valueIn(own, name) == valueIn(other, name); };
  auto isDefinedAlike = [&](Name name) { return !valueIn(own, name) == !valueIn(other, name); };
  return llvm::all_of(usedAsValues_, isSame) && llvm::all_of(shown_, isDefinedAlike) &&
         llvm::all_of(branches_, [&](const Branch &branch) {
           const Condition &condition = branch.condition;
           if (!condition.varies())
             return true;
           bool staysSame = condition.holds(own) == branch.taken
                                ? condition.holds(other) == branch.taken
                                : llvm::all_of(condition.mentions(), [&](const auto &mention) {
                                    return isSame(mention.name);
                                  });
           return staysSame || definesOnlyUnusedMacros(branch);
         });
}

} // namespace cuarch::cuda
