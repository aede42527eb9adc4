#include "Verify/CommandLines.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {

std::vector<std::string> optionValues(const std::vector<std::string> &arguments,
                                      std::initializer_list<std::string_view> names) {
  std::vector<std::string> values;
  for (size_t index = 0; index < arguments.size(); ++index)
    for (const std::string_view name : names) {
      if (!arguments[index].starts_with(name))
        continue;
      const std::string rest = arguments[index].substr(name.size());
      if (rest.empty() && index + 1 < arguments.size())
        values.push_back(arguments[index + 1]);
      else if (rest.starts_with('=') || (name.size() == 2 && !rest.empty()))
        values.push_back(rest.substr(rest.starts_with('=') ? 1 : 0));
    }
  return values;
}

std::optional<std::string> outputOfLink(const std::vector<std::string> &words) {
  if (!words.front().ends_with("ar")) {
    const std::vector<std::string> outputs = optionValues(words, {"-o", "--output"});
    return outputs.empty() ? std::nullopt : std::optional(outputs.back());
  }
  // ar's operations other than these leave the archive as it is.
  const bool adds = words.size() > 2 && !words[1].starts_with("--") &&
                    findAny(words[1], "qr") != std::string::npos;
  return adds ? std::optional(words[2]) : std::nullopt;
}

bool buildsDefaultTargets(const std::vector<std::string> &command) {
  if (!isOneOf(path::filename(command.front()), {"cmake", "make", "gmake", "ninja"}))
    return false;
  for (size_t index = 1; index < command.size(); ++index) {
    const std::string &word = command[index];
    if (isOneOf(word, {"--build", "--config", "-C", "-f"}))
      ++index;
    else if (word == "-t" || word.starts_with("--target") ||
             !(word.starts_with('-') || contains(word, "=") || parseInteger(word) || word == "all"))
      return false;
  }
  return true;
}

} // namespace cuarch
