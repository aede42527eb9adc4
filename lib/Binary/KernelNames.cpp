#include "Binary/KernelNames.h"

#include "Support/Strings.h"

#include <llvm/Demangle/Demangle.h>

#include <algorithm>

namespace cuarch {
namespace {

/// With relocatable code, nvcc names an internal function `__nv_static_<n>_<n characters>_<name>`.
std::string_view withoutStaticPrefix(std::string_view name) {
  constexpr std::string_view prefix = "__nv_static_";
  if (!name.starts_with(prefix))
    return name;
  const std::string_view rest = name.substr(prefix.size());
  const size_t digits = rest.find('_');
  const auto length = parseInteger(rest.substr(0, digits));
  if (digits == std::string_view::npos || !length || *length < 0 ||
      digits + *length + 2 >= rest.size())
    return name;
  return rest.substr(digits + *length + 2);
}

/// CUB and Thrust put their version and the whole architecture list in a namespace's name:
/// CUB_200700_SM_800_900, THRUST_200302_800_NS, _V_300001_SM_900. libcu++ has its ABI in `__4`.
bool changesBetweenBuilds(std::string_view scope) {
  for (const std::string_view prefix : {"CUB_", "THRUST_", "_V_", "__"})
    if (scope.size() > prefix.size() && scope.starts_with(prefix) && isDigit(scope[prefix.size()]))
      return true;
  return scope.starts_with("_INTERNAL_") || scope.starts_with("_GLOBAL__N_");
}

/// Takes the bracketed list that ends `text` off it, and gives its items.
std::vector<std::string> takeTrailingList(std::string_view &text) {
  std::vector<std::string> items;
  size_t depth = 0, end = text.size() - 1;
  for (size_t at = text.size(); at-- > 0;) {
    depth += isAnyOf(text[at], ")>]}");
    depth -= isAnyOf(text[at], "(<[{");
    if (depth == 0 || (depth == 1 && text[at] == ',')) {
      if (at + 1 < end)
        items.insert(items.begin(), replaceAll(text.substr(at + 1, end - at - 1), " ", ""));
      end = at;
    }
    if (depth == 0)
      break;
  }
  text = text.substr(0, end);
  return items;
}

/// Clang writes 64U where the demangler writes 64u or (unsigned short)64.
std::string withPlainNumber(const std::string &argument) {
  if (argument == "true" || argument == "false")
    return argument == "true" ? "1" : "0";
  const std::string_view value =
      trim(std::string_view(argument).substr(argument.rfind(')') + 1), "uUlL");
  return parseInteger(value) ? std::string(value) : argument;
}

} // namespace

Signature parseSignature(std::string_view text) {
  Signature signature;
  if (text.ends_with(')'))
    signature.parameters = takeTrailingList(text).size();
  if (text.ends_with('>'))
    for (const std::string &argument : takeTrailingList(text))
      signature.templateArguments.push_back(withPlainNumber(argument));
  constexpr std::string_view returnType = "void ";
  signature.name = text.substr(text.starts_with(returnType) ? returnType.size() : 0);
  return signature;
}

std::string stableKernelName(std::string_view mangled) {
  const std::string name = llvm::demangle(withoutStaticPrefix(mangled));
  std::string stable;
  for (std::string_view rest = name; !rest.empty();) {
    const size_t length = std::ranges::find_if_not(rest, isIdentifierChar) - rest.begin();
    const std::string_view word = rest.substr(0, std::max<size_t>(length, 1));
    rest.remove_prefix(word.size());
    if (rest.starts_with("::") && changesBetweenBuilds(word))
      rest.remove_prefix(2);
    else
      stable += word;
  }
  return stable;
}

std::string stableFileName(std::string_view path) {
  std::vector<std::string> components;
  // What follows the first dot or dash is a version, a hash, an ABI tag or the extension.
  for (const std::string &component : split(path, '/'))
    components.push_back(component.substr(0, component.find_first_of(".-")));
  return join(components, "/");
}

} // namespace cuarch
