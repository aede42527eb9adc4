#include "Run/Toolchain/ApiMentions.h"

#include "Arch/ApiTable.h"
#include "Run/Sources/Includes.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <algorithm>
#include <map>
#include <set>

namespace cuarch {
namespace {

/// What a text holds, whatever its comments and conditions.
struct ApiMentions {
  /// The table's names whose last identifier it has, by the other word that a use needs, if any.
  std::map<std::string_view, std::set<std::string_view>> names;
  /// Those other words.
  std::set<std::string, std::less<>> owners;
  std::vector<std::string> headers;
  /// It includes CCCL, or a file that its lines do not show.
  bool needsClang = false;
  bool includesToolkit = false;
  bool namesToolkit = false;
  /// It makes an identifier out of pieces.
  bool pastes = false;
  bool includesTorch = false;
  bool dispatches = false;
  bool callsType = false;
};

/// The owner of a common word such as `texture`.
constexpr std::string_view anyToolkitWord = "*";

/// A field such as `flags` counts only beside its struct, and a name only beside its namespace.
std::string_view ownerOf(std::string_view name, std::string_view last) {
  const size_t end = findAny(name, ".:");
  if (end == std::string_view::npos)
    return std::ranges::all_of(name, llvm::isLower) ? anyToolkitWord : "";
  return name[end] == '.' && std::ranges::any_of(last, llvm::isUpper) ? "" : name.substr(0, end);
}

/// A name of the toolkit's, or a library's prefix as a macro would get it. Prose and the names of
/// headers are neither.
bool isOfToolkit(llvm::StringRef before, llvm::StringRef word, llvm::StringRef rest) {
  static const llvm::Regex prefix("^(cu(da|blas|fft|sparse|solver|rand)?|nv(rtc|jpeg|tx)|npp[is]?)",
                                  llvm::Regex::IgnoreCase);
  const llvm::StringRef line = before.substr(before.rfind('\n') + 1).ltrim();
  const bool isComment = line.contains("//") && !line.contains('"') && !line.contains("*/");
  llvm::SmallVector<llvm::StringRef> parts;
  if (isComment || !prefix.match(word, &parts))
    return false;
  // cudaMalloc, CUDA_VERSION and CUdevice, but not `current` or CUSTOM.
  if (const llvm::StringRef tail = word.substr(parts[0].size()); !tail.empty())
    return llvm::isUpper(word[1]) ? !llvm::isUpper(tail[0]) : llvm::isUpper(tail[0]);
  before = before.rtrim();
  rest = rest.ltrim();
  return rest.starts_with("#") || (line.starts_with("#") && line.contains("define")) ||
         ((before.ends_with("(") || before.ends_with(",")) &&
          (rest.starts_with(",") || rest.starts_with(")")));
}

/// For the word `cuda`, which is in much prose, and is a namespace of torch's too.
bool isLibcudacxx(llvm::StringRef before, llvm::StringRef rest) {
  return !before.ends_with("at::") && !before.ends_with("c10::") &&
         (rest.starts_with("::") || before.ends_with("namespace") || rest.starts_with(";"));
}

void readWord(llvm::StringRef before, llvm::StringRef word, llvm::StringRef rest,
              ApiMentions &mentions) {
  const ApiTable &table = ApiTable::builtin();
  for (std::string_view name : table.endingIn(word))
    mentions.names[ownerOf(name, word)].insert(name);
  mentions.pastes |= rest.starts_with("\\\n") || rest.starts_with("\\\r");
  if (word.starts_with_insensitive("cu") || word.starts_with_insensitive("nv") ||
      word.starts_with("npp") || isOneOf(word, {"thrust", "cooperative_groups"})) {
    mentions.namesToolkit = mentions.namesToolkit || isOfToolkit(before, word, rest);
    if (word != "cuda" || isLibcudacxx(before.rtrim(), rest.ltrim()))
      mentions.owners.emplace(word == "CUB_NS_QUALIFIER" ? "cub" : word);
  } else if (word.starts_with("AT_DISPATCH") || word.starts_with("THO_DISPATCH")) {
    mentions.dispatches = true;
  } else if (word == "type") {
    mentions.callsType |= rest.ltrim().starts_with("(");
  } else if (word.starts_with("include")) {
    before = before.rtrim(" \t");
    mentions.needsClang |=
        before.consume_back("#") && (word == "include_next" || before.rtrim(" \t").ends_with("*/"));
  }
}

ApiMentions mentionsIn(llvm::StringRef text) {
  ApiMentions mentions;
  for (size_t end = 0; end < text.size(); ++end) {
    const size_t begin = end;
    while (end < text.size() && isIdentifierChar(text[end]))
      ++end;
    if (end > begin)
      readWord(text.take_front(begin), text.slice(begin, end), text.substr(end), mentions);
    if (end + 1 < text.size() && text[end] == '#' && text[end + 1] == '#')
      mentions.pastes |= !text.take_front(end).rtrim().ends_with(",");
  }
  return mentions;
}

ApiMentions mentionsOf(const SourceFile &file) {
  ApiMentions mentions = mentionsIn(file.text());
  for (const IncludeLine &line : includeLinesOf(file)) {
    std::string header = concat('<', line.name, '>');
    const std::string_view filename = path::filename(line.name);
    mentions.needsClang |=
        line.name.empty() || isOfCccl(header) || line.name.starts_with("cooperative_groups");
    mentions.includesTorch |= header.starts_with("<torch/") || header.starts_with("<ATen/");
    mentions.includesToolkit |= filename.starts_with("cu") || filename.starts_with("nv") ||
                                filename.starts_with("npp") || filename == "driver_types.h";
    if (ApiTable::builtin().find(header))
      mentions.headers.push_back(std::move(header));
  }
  return mentions;
}

} // namespace

bool mayUseChangedApi(const std::vector<std::string_view> &paths, const CompileOptions &options,
                      Version toolkit, FileSystem &files) {
  const ApiMentions defined = mentionsIn("#define " + join(options.defines, " "));
  std::vector<const ApiMentions *> all{&defined};
  for (std::string_view path : paths)
    if (const SourceFile *file = files.read(std::string(path)))
      all.push_back(&file->parsed<ApiMentions>(mentionsOf));
    else
      return true;
  auto any = [&](bool ApiMentions::*flag) { return std::ranges::any_of(all, flag); };
  const bool isOldStandard = options.standard != 0 && options.standard % 98 < 17;
  const bool namesToolkit = any(&ApiMentions::namesToolkit);
  if (any(&ApiMentions::needsClang) ||
      (any(&ApiMentions::includesTorch) && (isOldStandard || any(&ApiMentions::pastes))) ||
      (namesToolkit && any(&ApiMentions::pastes)) ||
      (any(&ApiMentions::dispatches) && any(&ApiMentions::callsType)))
    return true;

  std::set<std::string_view> owners{""};
  if (namesToolkit || any(&ApiMentions::includesToolkit))
    owners.insert(anyToolkitWord);
  for (const ApiMentions *each : all)
    owners.insert(each->owners.begin(), each->owners.end());
  auto mayDiffer = [&](std::string_view name) {
    return ApiTable::builtin().mayDiffer(name, toolkit);
  };
  return std::ranges::any_of(all, [&](const ApiMentions *each) {
    return std::ranges::any_of(each->headers, mayDiffer) ||
           std::ranges::any_of(each->names, [&](const auto &entry) {
             return owners.contains(entry.first) && std::ranges::any_of(entry.second, mayDiffer);
           });
  });
}

} // namespace cuarch
