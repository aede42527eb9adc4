#include "Source/Sizes/StraySizes.h"

#include "Source/Python/Filter.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>
#include <map>

namespace cuarch {
namespace {

bool isNamedLikeSize(const StraySize &stray) {
  return Libraries::builtin().matches("layer-settings", stray.assignment.key);
}

bool countsTokens(std::string_view key) { return contains(key, "vocab") || contains(key, "token"); }

/// Whether the run took the number to a layer, or read it and took another in its place.
bool explains(const ModelCodeReport &report, const std::string &config, const Assignment &number) {
  if (report.numbersUsed.contains({config, number.offset}))
    return true;
  if (!report.filesOpened.contains(config))
    return false;
  for (const FoundCall &found : report.calls)
    for (const Dimension &dimension : found.call.dimensions) {
      const Size &size = dimension.size;
      if (size.place.path == config ? countsTokens(number.key)
                                    : !found.speculative && !size.names.empty() &&
                                          plainKey(size.names.front()) == number.key)
        return true;
    }
  return false;
}

std::string whatHides(const SourceFile &config) {
  if (config.path().ends_with(".gin"))
    return ": gin gives it to its class at run time";
  if (namesModelClass(config.text()))
    return ": a registry builds this model at run time";
  return isConfigFile(config.path()) || isPythonCode(config.path())
             ? ""
             : ": sizes are not read from this kind of file";
}

/// The first line that holds the word and passes the test.
template <class Test> Span findLine(const CodeFiles &code, std::string_view word, Test test) {
  for (const SourceFile *file : code)
    for (size_t at = file->text().find(word); at != std::string::npos;
         at = file->text().find(word, at + 1))
      if (Span line = file->line(file->lineOf(at));
          test(trim(line.text()), std::string_view(file->text()).substr(at + word.size())))
        return line;
  return {};
}

} // namespace

std::vector<StraySize> findStraySizes(const CodeFiles &configs,
                                      const std::vector<ModelCodeReport> &reports) {
  std::vector<StraySize> strays;
  std::map<std::string, size_t> repeats;
  for (const SourceFile *config : configs) {
    // ModelConfig reads these by itself.
    if (config->path().ends_with(".json") && contains(config->text(), "\"architectures\""))
      continue;
    for (Assignment &each : oddSizesAmong(assignmentsIn(config->text())))
      if (!each.key.empty() && !Libraries::builtin().matches("class-count", each.key) &&
          !Libraries::builtin().matches("head-settings", each.key) &&
          ++repeats[concat(each.key, '=', each.value)] <= maxRepeatsTried &&
          std::ranges::none_of(reports, [&](const ModelCodeReport &report) {
            return explains(report, config->path(), each);
          }))
        strays.push_back({config, std::move(each)});
  }
  std::ranges::stable_sort(strays, std::greater(), [](const StraySize &stray) {
    return std::pair(parseInteger(stray.assignment.value).value_or(0) >=
                         Libraries::builtin().smallestPaddedSize,
                     isNamedLikeSize(stray));
  });
  return strays;
}

bool mayBeReplaced(const StraySize &stray, const CodeFiles &code) {
  const std::string &key = stray.assignment.key;
  return countsTokens(key) && findLine(code, key, [](std::string_view line, std::string_view rest) {
           rest.remove_prefix(std::min(rest.find_first_not_of("\"'] "), rest.size()));
           return rest.starts_with("% ") || rest.starts_with("+= ") ||
                  (rest.starts_with("= ") && !line.starts_with("self.") && contains(line, "token"));
         });
}

std::vector<Unresolved> strayAsUnresolved(const std::vector<StraySize> &strays,
                                          const SizeFacts &facts) {
  const Libraries &libraries = Libraries::builtin();
  bool knowsEveryLayer =
      !facts.seen.layers.empty() && std::ranges::all_of(facts.seen.layers, [](const auto &layer) {
        return layer.second.empty();
      });
  std::set<std::string> sizeNames;
  for (const LibraryCall &call : facts.calls)
    for (const Dimension &dimension : call.dimensions)
      for (const std::string &name : dimension.size.names)
        sizeNames.insert(plainKey(name));
  auto mayBeSize = [&](const StraySize &stray) {
    const SourceFile &config = *stray.config;
    if (config.path().ends_with(".gin") || namesModelClass(config.text()))
      return true;
    return knowsEveryLayer ? sizeNames.contains(stray.assignment.key) : !facts.seen.layers.empty();
  };
  std::vector<Unresolved> unresolved;
  std::set<std::string> named;
  for (const StraySize &stray : strays)
    if (const auto &[key, value, offset] = stray.assignment;
        isNamedLikeSize(stray) && parseInteger(value).value_or(0) >= libraries.smallestPaddedSize &&
        mayBeSize(stray) && named.insert(concat(key, '=', value)).second)
      unresolved.push_back(
          {stray.config->span(offset, offset + value.size()).place(),
           concat("this may be an unaligned size, but it was not followed to a layer",
                  whatHides(*stray.config))});
  return unresolved;
}

Place findTokenizerCheck(Span number, const CodeFiles &code) {
  const SourceFile &file = *number.file;
  if (isPythonCode(file.path()) || !contains(toLower(keyBefore(number)), "vocab"))
    return {};
  std::string_view near =
      isConfigFile(file.path()) ? file.text() : file.line(file.lineOf(number.begin)).text();
  if (std::ranges::none_of(assignmentsIn(near), [](const Assignment &each) {
        return contains(each.key, "tokenizer") &&
               Libraries::builtin().matches("published-tokenizers", each.value);
      }))
    return {};
  Span check = findLine(code, "tokenizer", [](std::string_view line, std::string_view) {
    return contains(line, "vocab") && ((line.starts_with("if ") && contains(line, " != ")) ||
                                       (line.starts_with("assert ") && contains(line, " == ")));
  });
  return check ? check.place() : Place();
}

} // namespace cuarch
