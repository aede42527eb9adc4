#include "Source/Cuda/Filter/Fingerprint.h"

#include "Model/Serial.h"
#include "Source/Cuda/Filter/Relevance.h"
#include "Source/Cuda/Front/Headers.h"
#include "Support/Strings.h"

#include <llvm/Support/xxhash.h>

namespace cuarch::cuda {
namespace {

using namespace clang;

/// The unknown macros on which some of the slice rests.
std::string doubtsOf(const Scan &scan, const Slice &slice) {
  auto isKept = [&](const Declaration &declaration) { return slice.contains(declaration); };
  std::string names;
  for (const Branch &branch : scan.source().directives().branches()) {
    if (!branch.doubt)
      continue;
    const Declaration *holder = scan.outline().declarationAround(branch.firstToken);
    if ((holder && isKept(*holder)) ||
        llvm::any_of(scan.outline().declarationsIn(branch.firstToken, branch.endToken), isKept))
      names += branch.doubt->getName();
  }
  return names;
}

void addPlace(SourceLocation location, const SourceManager &sources, std::string &files,
              std::string &offsets) {
  auto [file, offset] = sources.getDecomposedExpansionLoc(location);
  if (OptionalFileEntryRef entry = sources.getFileEntryRefForID(file)) {
    files += entry->getName();
    serial::write(offsets, offset);
  }
}

/// Follows the tokens that are in no declaration: those of namespaces, and the braces of classes.
class Scopes {
public:
  void read(const Scan &scan, size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at) {
      const Token &token = scan.source().tokens()[at];
      if (token.is(tok::l_brace)) {
        serial::write(head_, innermost());
        open_.push_back(llvm::xxh3_64bits(head_));
      } else if (token.is(tok::r_brace) && !open_.empty()) {
        open_.pop_back();
      }
      if (token.isOneOf(tok::l_brace, tok::r_brace, tok::semi, tok::colon))
        head_.clear();
      else
        appendTokens(scan, at, at + 1, head_);
    }
  }

  /// A digest of the heads of all that are open.
  uint64_t innermost() const { return open_.empty() ? 0 : open_.back(); }

private:
  std::vector<uint64_t> open_;
  std::string head_;
};

/// A run of a slice's tokens, and how many of them come before it.
struct Run {
  size_t begin;
  size_t end;
  size_t before;
};

std::string guardsAmong(const std::vector<Run> &runs, const Scan &scan) {
  // How many of the slice's tokens come before one, and whether it lies inside a run.
  auto locate = [&](size_t token) -> std::pair<size_t, bool> {
    auto next = std::ranges::lower_bound(runs, token, {}, &Run::begin);
    if (next == runs.begin())
      return {0, false};
    const Run &run = next[-1];
    return {run.before + std::min(token, run.end) - run.begin, token < run.end};
  };
  std::string text;
  for (const Branch &branch : scan.source().directives().branches()) {
    if (!branch.restsOnArch && !branch.restsOnToolkit && !branch.doubt)
      continue;
    auto first = locate(branch.firstToken);
    auto end = locate(branch.endToken);
    if (first.second || first != end)
      text +=
          serialise(first, end, branch.testsArch, branch.restsOnArch, branch.restsOnToolkit,
                    branch.doubt != nullptr, branch.previous != nullptr, branch.next != nullptr);
  }
  return text;
}

} // namespace

void appendTokens(const Scan &scan, size_t begin, size_t end, std::string &text) {
  for (size_t at = begin; at < end; ++at) {
    const Token &token = scan.source().tokens()[at];
    serial::write(text, token.getKind());
    if (token.is(tok::identifier))
      text += token.getIdentifierInfo()->getName();
    else if (token.isLiteral() && token.getLiteralData() &&
             !scan.messageNumbers().tokens.contains(at))
      text.append(token.getLiteralData(), token.getLength());
  }
}

SliceDigests fingerprintOf(const Scan &scan, const Slice &slice,
                           ArrayRef<const DeclarationSet *> sets) {
  const std::vector<Token> &tokens = scan.source().tokens();
  const SourceManager &sources = scan.source().sources();
  const CompileOptions &options = scan.source().input().options;
  std::string text = concat(options.standard, options.relocatable ? "r" : "",
                            options.unoptimised ? "G" : "", doubtsOf(scan, slice));
  std::string members;
  std::string offsets;
  std::vector<Run> runs;
  size_t count = 0;
  Scopes scopes;
  size_t next = 0;
  for (const Declaration &declaration : scan.outline().declarations()) {
    bool isKept = slice.contains(declaration);
    scopes.read(scan, next, declaration.begin);
    next = std::max(next, !isKept && declaration.kind == Declaration::Kind::Class
                              ? scan.outline().closing(declaration.end) + 1
                              : declaration.end);
    if (!isKept)
      continue;
    serial::write(text, scopes.innermost());
    serial::write(text, scan.source().packing().at(declaration.begin));
    serial::write(text, scan.source().packing().at(declaration.end - 1));
    for (const DeclarationSet *set : sets)
      members += set->contains(declaration) ? '+' : '-';
    if (!declaration.isStandIn && !declaration.isMember)
      addPlace(tokens[declaration.begin].getLocation(), sources, text, offsets);
    const Run &run = runs.emplace_back(Run{declaration.begin, slice.endOf(declaration), count});
    count += run.end - run.begin;
    appendTokens(scan, run.begin, run.end, text);
  }
  for (const ClangDiagnostic &diagnostic : scan.source().diagnostics()) {
    if (diagnostic.id >= diag::DIAG_START_PARSE)
      continue;
    text += diagnostic.message;
    addPlace(diagnostic.location, sources, text, offsets);
    for (const Branch *branch = diagnostic.branch; branch; branch = branch->parent)
      text += branch->doubt ? '?' : '.';
  }
  for (const MissingHeader &header : scan.source().directives().missingHeaders())
    text += header.name;
  return {llvm::xxh3_64bits(text), llvm::xxh3_64bits(members), llvm::xxh3_64bits(offsets),
          llvm::xxh3_64bits(guardsAmong(runs, scan))};
}

uint64_t digestOfOwnCode(const Scan &scan) {
  std::string text;
  for (const Declaration &declaration : scan.outline().declarations())
    if (!declaration.isStandIn)
      appendTokens(scan, declaration.begin, declaration.end, text);
  for (const ClangDiagnostic &diagnostic : scan.source().diagnostics())
    text += diagnostic.message;
  return llvm::xxh3_64bits(text);
}

uint64_t digestOfFiles(const Scan &scan) {
  const SourceManager &sources = scan.source().sources();
  // A sum, since the files come in no order.
  uint64_t sum = 0;
  for (const auto &[file, contents] :
       llvm::make_range(sources.fileinfo_begin(), sources.fileinfo_end()))
    if (const std::optional<StringRef> text = contents->getBufferDataIfLoaded();
        text && !file.getName().starts_with(standInFolder))
      sum += llvm::xxh3_64bits(concat(file.getName(), llvm::xxh3_64bits(*text)));
  return sum;
}

std::string storeKey(std::string_view kind, const Scan &scan, std::string_view detail) {
  const Input &input = scan.source().input();
  return serialise(kind, input.path, input.isCuda, input.toolkit.version,
                   input.options.relaxedConstexpr, input.options.incomplete, input.maxTreeBytes,
                   scan.source().pathsConsulted(), isUnfiltered(), detail);
}

} // namespace cuarch::cuda
