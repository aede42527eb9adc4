#include "Source/Cuda/Device/Idleness.h"

#include "Source/Cuda/Device/Interpreter.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

/// The declarations that could come to a trap which stands under a test of the architecture.
DeclarationSet findTrapping(Scan &scan) {
  const Outline &outline = scan.outline();
  DeclarationSet trappers(outline);
  for (StringRef trap : trapNames)
    trappers.addAll(scan.graph().mentioning(scan.source().name(trap)));
  DeclarationSet guarded(outline);
  for (const Branch &branch : scan.source().directives().branches())
    for (size_t at = branch.firstToken; branch.restsOnArch && at < branch.endToken; ++at)
      if (Name name = outline.nameAt(at);
          name && (llvm::is_contained(trapNames, name->getName()) || trappers.declares(name)))
        guarded.add(outline.declarationAt(at));
  for (const ArchExpansion &expansion : scan.source().directives().archExpansions())
    guarded.add(outline.declarationAt(expansion.token));
  return scan.graph().usersOf(std::move(guarded));
}

/// Whether `name[...] =` or `name[...].x +=` begins at the token.
bool isStoreAt(const Outline &outline, size_t name) {
  const std::vector<Token> &tokens = outline.tokens();
  if (tokens[name + 1].isNot(tok::l_square) ||
      !tokens[name - 1].isOneOf(tok::semi, tok::l_brace, tok::r_brace, tok::r_paren))
    return false;
  size_t at = name + 1;
  while (at + 2 < tokens.size() && tokens[at].isOneOf(tok::l_square, tok::period))
    at = tokens[at].is(tok::period) ? at + 2 : outline.closing(at) + 1;
  return at < tokens.size() &&
         tokens[at].isOneOf(tok::equal, tok::plusequal, tok::minusequal, tok::starequal);
}

/// Whether it writes through a parameter before anything that varies could steer it away.
bool evidentlyWorks(const Outline &outline, const Declaration &kernel,
                    const DeclarationSet &varying) {
  const std::vector<Token> &tokens = outline.tokens();
  NameSet parameters;
  for (size_t at = kernel.nameToken + 1; at < kernel.body; ++at)
    parameters.insert(outline.nameAt(at));
  size_t steersUntil = 0;
  for (size_t at = kernel.body + 1; at + 1 < kernel.end; ++at) {
    const Token &token = tokens[at];
    // Which arm is taken may differ between the instantiations of a template.
    if (token.is(tok::kw_if) && tokens[at + 1].is(tok::kw_constexpr))
      return false;
    if (token.isOneOf(tok::kw_if, tok::kw_switch, tok::kw_while, tok::kw_for) &&
        tokens[at + 1].is(tok::l_paren))
      steersUntil = std::max(steersUntil, outline.closing(at + 1));
    if (token.isOneOf(tok::kw_constexpr, tok::kw_bool, tok::kw_using))
      for (steersUntil = std::max(steersUntil, at);
           steersUntil < kernel.end && tokens[steersUntil].isNot(tok::semi);)
        ++steersUntil;
    Name name = outline.nameAt(at);
    if (name && at < steersUntil && varying.declares(name) && !parameters.contains(name))
      return false;
    if (name && parameters.contains(name) && isStoreAt(outline, at))
      return true;
  }
  return false;
}

} // namespace

DeclarationSet findPossiblyIdleKernels(Scan &scan, const DeclarationSet &varying) {
  DeclarationSet idle(scan.outline());
  if (varying.empty())
    return idle;
  DeclarationSet exposed = findTrapping(scan);
  exposed.addAll(scan.markedByArch());
  for (const Declaration *kernel : scan.kernels().members())
    if (varying.contains(*kernel) &&
        (exposed.contains(*kernel) || !evidentlyWorks(scan.outline(), *kernel, varying)))
      idle.add(kernel);
  return idle;
}

} // namespace cuarch::cuda
