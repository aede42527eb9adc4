#include "Source/Cuda/Front/Preprocessed.h"

#include "Features/StandIns.h"
#include "Source/Cuda/Front/Headers.h"
#include "Support/Collections.h"
#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Sema/Sema.h>
#include <llvm/ADT/ScopeExit.h>

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The largest CUTLASS sources have about two million.
constexpr size_t tokenLimit = 12'000'000;

/// Clang is told to be what nvcc's front end is: GCC's dialect, with a template's body read only
/// when it is instantiated.
std::vector<std::string> clangArguments(const Input &input) {
  std::vector<std::string> arguments = splitWords(
      "-triple x86_64-unknown-linux-gnu -x c++ -fsyntax-only -fgnuc-version=12.2.0 -w "
      "-Wno-everything -ferror-limit 0 -fcxx-exceptions -fexceptions -fdelayed-template-parsing "
      "-fno-access-control -fno-spell-checking -nostdsysteminc -nostdinc++ -nobuiltininc "
      "-U__clang__ -U__clang_major__ -U__clang_minor__ -U__clang_patchlevel__ "
      "-U__clang_version__ -U__llvm__ -disable-pragma-debug-crash");
  arguments.push_back(input.options.standard >= 20 && input.options.standard < 98 ? "-std=gnu++20"
                                                                                  : "-std=gnu++17");
  // The stand-ins take the toolkit's version from nvcc's macros, which a host compiler lacks.
  if (!input.isCuda)
    appendAll(arguments, std::array{concat("-D__CUARCH_MAJOR=", input.toolkit.version.major),
                                    concat("-D__CUARCH_MINOR=", input.toolkit.version.minor)});
  for (const std::string &define : input.options.defines)
    arguments.push_back("-D" + define);
  appendAll(arguments, std::array<std::string, 2>{"-isystem", std::string(standInFolder)});
  return arguments;
}

std::string forcedText(const Input &input) {
  std::string text = "\n# 1 \"<prelude>\" 3\n#include <dialect.h>\n";
  if (input.isCuda)
    text += concat("#include <", preludeHeader, ">\n");
  text += concat(input.prelude, "\n# 1 \"<command line>\"\n");
  for (const std::string &header : input.options.forcedIncludes)
    text += concat("#include \"", header, "\"\n");
  return text;
}

Directives::Setup setupOf(const Preprocessor &preprocessor, const Input &input) {
  Directives::Setup setup{.flagsIncomplete = input.options.incomplete};
  for (const std::string &name : architectureMacroNames())
    setup.architecture.insert(preprocessor.getIdentifierInfo(name));
  setup.varying = setup.architecture;
  // It is the same in every pass of one compilation, the host's too.
  setup.architecture.erase(preprocessor.getIdentifierInfo("__CUDA_ARCH_LIST__"));
  for (const auto &[name, value] : input.macros())
    if (contains(name, "_VER_"))
      setup.toolkit.insert(preprocessor.getIdentifierInfo(name));
  for (const std::string &name : input.options.unknownDefines)
    setup.unknownDefines.insert(preprocessor.getIdentifierInfo(name));
  return setup;
}

} // namespace

bool isTracing() { return std::getenv("CUARCH_TRACE") != nullptr; }

bool ClangDiagnostic::isAssertion() const {
  return id == diag::err_static_assert_failed || id == diag::err_static_assert_requirement_failed;
}

bool ClangDiagnostic::isUndeclaredName() const {
  return holds(
      std::initializer_list<unsigned>{
          diag::err_undeclared_var_use, diag::err_undeclared_var_use_suggest, diag::err_no_member,
          diag::err_no_member_suggest, diag::err_unknown_typename, diag::err_no_template,
          diag::err_no_member_template, diag::err_typename_nested_not_found,
          diag::err_undeclared_use, diag::err_expected_namespace_name},
      id);
}

bool ClangDiagnostic::isMismatch() const {
  return holds(
      std::initializer_list<unsigned>{
          diag::err_ovl_no_viable_function_in_call, diag::err_ovl_no_viable_member_function_in_call,
          diag::err_ovl_no_viable_function_in_init, diag::err_ovl_no_viable_object_call,
          diag::err_ovl_no_viable_oper, diag::err_typecheck_invalid_operands,
          diag::err_typecheck_decl_incomplete_type, diag::err_template_instantiate_undefined,
          diag::err_incomplete_nested_name_spec},
      id);
}

MacroValues Input::macros() const {
  MacroValues values;
  if (!isCuda)
    return values;
  NvccPass pass{.arch = arch,
                .allArchs = allArchs,
                .relocatable = options.relocatable,
                .deviceDebug = options.unoptimised,
                .extendedLambda = true,
                .relaxedConstexpr = options.relaxedConstexpr};
  for (Macro &macro : predefinedMacros(toolkit, pass))
    values.emplace(std::move(macro.name), std::move(macro.value));
  return values;
}

class Preprocessed::Listener : public DiagnosticConsumer {
public:
  explicit Listener(Preprocessed &owner) : owner_(owner) {}

  void HandleDiagnostic(DiagnosticsEngine::Level level, const Diagnostic &diagnostic) override {
    // nvcc lets a local hide a template's parameter, and Clang goes on as if it did too.
    if (level < DiagnosticsEngine::Error || diagnostic.getID() == diag::err_template_param_shadow)
      return;
    SmallString<128> message;
    diagnostic.FormatDiagnostic(message);
    ClangDiagnostic error{diagnostic.getID(), message.str().split("; did you mean").first.str(),
                          diagnostic.getLocation()};
    if (owner_.compiler_->hasSema())
      for (const auto &context : owner_.compiler_->getSema().CodeSynthesisContexts)
        error.trail.push_back(context.PointOfInstantiation);
    else if (owner_.directives_)
      error.branch = owner_.directives_->current();
    if (isTracing() && diagnostic.hasSourceManager())
      llvm::errs() << concat(error.location.printToString(diagnostic.getSourceManager()), ": ",
                             error.message, '\n');
    owner_.diagnostics_.push_back(std::move(error));
  }

private:
  Preprocessed &owner_;
};

Preprocessed::Preprocessed(const Input &input, FileSystem &files)
    : input_(input), macros_(input.macros()),
      headers_(llvm::makeIntrusiveRefCnt<Headers>(files, input.toolkit.version)),
      compiler_(std::make_unique<CompilerInstance>()) {
  startCompiler();
  Preprocessor &preprocessor = compiler_->getPreprocessor();
  preprocessor.setPredefines(preprocessor.getPredefines() + forcedText(input));
  preprocessor.getBuiltinInfo().initializeBuiltins(preprocessor.getIdentifierTable(),
                                                   preprocessor.getLangOpts());
  Directives::Setup setup = setupOf(preprocessor, input);
  for (const auto &[macro, value] : macros_)
    setup.varying.insert(name(macro));
  auto directives = std::make_unique<Directives>(preprocessor, tokens_, std::move(setup));
  directives_ = directives.get();
  preprocessor.addPPCallbacks(std::move(directives));
  // The preprocessor would delete a handler that it still has.
  preprocessor.AddPragmaHandler(&packing_);
  const llvm::scope_exit remove([&] { preprocessor.RemovePragmaHandler(&packing_); });
  readTokens();
}

Preprocessed::~Preprocessed() = default;

void Preprocessed::startCompiler() {
  std::vector<std::string> arguments = clangArguments(input_);
  for (const auto &[macro, value] : macros_)
    arguments.push_back(concat("-D", macro, '=', value));
  for (const std::string &folder : input_.options.includeDirs) {
    if (!headers_->isReplacedByStandIns(folder))
      arguments.push_back("-I" + folder);
    for (const std::string &library : input_.hiddenLibraries)
      headers_->hide(path::resolve(folder, library));
  }
  std::vector<const char *> pointers;
  pointers.reserve(arguments.size());
  for (const std::string &argument : arguments)
    pointers.push_back(argument.c_str());

  DiagnosticOptions options;
  DiagnosticsEngine quiet(DiagnosticIDs::create(), options, new IgnoringDiagConsumer);
  CompilerInvocation::CreateFromArgs(compiler_->getInvocation(), pointers, quiet);
  compiler_->setVirtualFileSystem(headers_);
  compiler_->createDiagnostics(new Listener(*this));
  compiler_->getDiagnostics().setFatalsAsError(true);
  compiler_->createFileManager();
  compiler_->createSourceManager();
  if (!compiler_->createTarget() ||
      !compiler_->InitializeSourceManager(FrontendInputFile(input_.path, Language::CXX)))
    throw Error("cannot read " + input_.path);
  compiler_->createPreprocessor(TU_Complete);
}

void Preprocessed::readTokens() {
  Preprocessor &preprocessor = compiler_->getPreprocessor();
  auto lineOf = [&](const Token &token) {
    auto [file, offset] = sources().getDecomposedSpellingLoc(token.getLocation());
    return std::pair(file, sources().getLineNumber(file, offset));
  };
  preprocessor.EnterMainSourceFile();
  Token token;
  do {
    preprocessor.Lex(token);
    // nvcc reads its preprocessor's output again, so a macro may expand to `#pragma unroll`.
    if (token.is(tok::hash) && token.getLocation().isMacroID())
      for (auto pragma = lineOf(token); token.isNot(tok::eof) && lineOf(token) == pragma;)
        preprocessor.Lex(token);
    if (token.isAnnotation())
      continue;
    if (token.is(tok::identifier))
      directives_->sawName(token.getIdentifierInfo());
    tokens_.push_back(token);
    if (tokens_.size() > tokenLimit)
      throw Error(concat("it expands to more than ", tokenLimit, " tokens"));
    if (isCutShort())
      tokens_.back().setKind(tok::eof);
  } while (tokens_.empty() || tokens_.back().isNot(tok::eof));
}

/// Builds of one source mostly differ in definitions that it never meets, and in build folders.
bool Preprocessed::wouldRepeatWith(const CompileOptions &other) const {
  const CompileOptions &own = input_.options;
  if (own == other)
    return true;
  auto withoutDefines = [&](CompileOptions options) {
    options.defines.clear();
    std::erase_if(options.includeDirs, [&](auto &folder) { return !headers_->hasFolder(folder); });
    return options;
  };
  if (withoutDefines(own) != withoutDefines(other))
    return false;

  std::map<StringRef, std::array<StringRef, 2>> definitions;
  for (size_t side : {0, 1})
    for (StringRef define : (side == 0 ? own : other).defines)
      definitions[define.take_while(isIdentifierChar)][side] = define;
  const IdentifierTable &lexed = preprocessor().getIdentifierTable();
  return llvm::all_of(definitions, [&](const auto &entry) {
    const auto &[macro, sides] = entry;
    if (sides[0] == sides[1])
      return true;
    return sides[0].empty() ? lexed.find(macro) == lexed.end() : !directives_->uses(name(macro));
  });
}

bool Preprocessed::wouldRepeat(const CompileOptions &options, Version toolkit,
                               const MacroValues &macros) const {
  if (isCutShort() || !wouldRepeatWith(options))
    return false;
  // A macro that this pass lacks was not watched, unless it tells the architecture.
  for (const auto &[macro, value] : macros)
    if (!macros_.contains(macro) && !holds(architectureMacroNames(), macro) &&
        directives_->mentions(name(macro)))
      return false;
  return directives_->wouldRepeat(macros_, macros) && headers_->wouldServe(toolkit);
}

std::vector<ClangDiagnostic> Preprocessed::errorsSince(size_t count) const {
  std::vector<ClangDiagnostic> errors;
  llvm::copy_if(llvm::drop_begin(diagnostics_, count), std::back_inserter(errors),
                std::not_fn(&ClangDiagnostic::isAssertion));
  return errors;
}

const std::set<std::string> &Preprocessed::pathsConsulted() const {
  return headers_->pathsConsulted();
}

Preprocessor &Preprocessed::preprocessor() const { return compiler_->getPreprocessor(); }

const SourceManager &Preprocessed::sources() const { return compiler_->getSourceManager(); }

Name Preprocessed::name(StringRef spelling) const {
  return preprocessor().getIdentifierInfo(spelling);
}

StringRef Preprocessed::wordAt(SourceLocation location) const {
  if (location.isInvalid())
    return {};
  auto [file, offset] = sources().getDecomposedSpellingLoc(location);
  return sources().getBufferData(file).substr(offset).take_while(isIdentifierChar);
}

bool Preprocessed::isStandIn(SourceLocation location) const {
  OptionalFileEntryRef file =
      sources().getFileEntryRefForID(sources().getFileID(sources().getExpansionLoc(location)));
  return !file || file->getName().starts_with(standInFolder);
}

Place Preprocessed::placeOf(SourceLocation begin, unsigned length) const {
  auto [file, offset] = sources().getDecomposedLoc(begin);
  OptionalFileEntryRef entry = sources().getFileEntryRefForID(file);
  if (!entry || entry->getName().starts_with(standInFolder))
    return {};
  unsigned end = std::min<size_t>(offset + length, sources().getBufferData(file).size());
  return {Headers::pathOf(entry->getName()), sources().getLineNumber(file, offset),
          sources().getColumnNumber(file, offset), sources().getLineNumber(file, end),
          sources().getColumnNumber(file, end)};
}

Place Preprocessed::placeOf(SourceRange tokens) const {
  if (tokens.getBegin().isInvalid())
    return {};
  SourceLocation begin = sources().getFileLoc(tokens.getBegin());
  SourceLocation last = sources().getFileLoc(tokens.getEnd());
  if (last.isInvalid() || last < begin || !sources().isWrittenInSameFile(begin, last))
    last = begin;
  unsigned lastLength = Lexer::MeasureTokenLength(last, sources(), preprocessor().getLangOpts());
  return placeOf(begin, last.getRawEncoding() - begin.getRawEncoding() + lastLength);
}

Place Preprocessed::placeOf(const Branch &branch) const {
  SourceRange range = branch.directive;
  return placeOf(range.getBegin(),
                 range.getEnd().getRawEncoding() - range.getBegin().getRawEncoding());
}

} // namespace cuarch::cuda
