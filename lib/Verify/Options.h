#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace cuarch {

/// The values that a command gives an option of these names: "-o x", "--output=x", and for a name
/// of one letter "-Lx".
inline std::vector<std::string> optionValues(const std::vector<std::string> &arguments,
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

} // namespace cuarch
