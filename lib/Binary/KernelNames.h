#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cuarch {

/// A function's demangled name, without the parts that change from build to build: the hashes in
/// the names of internal functions, and the namespaces that spell a library's version.
std::string stableKernelName(std::string_view mangled);

/// The parts of "void ns::gemm<float, 64u>(float*, int)", or of "ns::gemm<float, 64>".
struct Signature {
  /// "ns::gemm".
  std::string name;
  /// Without blanks, and numbers in plain decimal: "float", "64".
  std::vector<std::string> templateArguments;
  /// Null where the text does not list them, as for `extern "C"`.
  std::optional<size_t> parameters;
};
Signature parseSignature(std::string_view text);

/// A file's path without the versions, hashes and ABI tags that change from release to release.
std::string stableFileName(std::string_view path);

} // namespace cuarch
