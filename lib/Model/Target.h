#pragma once

#include "Arch/Catalog.h"
#include "Arch/Request.h"

#include <algorithm>

namespace cuarch {

/// The flags that decide what a source means, other than its architectures.
struct CompileOptions {
  /// "NAME" or "NAME=VALUE", in order, with -U applied.
  std::vector<std::string> defines;
  /// Macros that the build defines, or may, with a value that is not known.
  std::vector<std::string> unknownDefines;
  std::vector<std::string> includeDirs;
  std::vector<std::string> forcedIncludes;
  /// 17 for -std=c++17; 0 for the compiler's default.
  unsigned standard = 0;
  bool relocatable = false;
  /// -G with no -dopt: dead code is kept.
  bool unoptimised = false;
  bool relaxedConstexpr = false;
  /// Some flags were not understood, and could have defined anything.
  bool incomplete = false;
  /// The build names include folders that are not known.
  bool lacksIncludeDirs = false;
  /// -static-global-template-stub=false: another file may instantiate a kernel that this launches.
  bool sharesKernelTemplates = false;

  auto operator<=>(const CompileOptions &) const = default;
};

struct Source {
  /// Absolute. It may not exist: a generated file, or one in an absent submodule.
  std::string path;
  std::shared_ptr<const CompileOptions> options;
  /// Set where only one arm of an undecided condition compiles it, beside sources that are certain.
  DoubtRef presenceDoubt;
};

/// What is assumed where such a source is taken to be compiled, and what would settle that.
inline std::string assumedPresence(const Doubt &presence) {
  return "it is built, which rests on a condition that was not decided: " + presence.reason +
         (presence.remedy.empty() ? "" : "; ") + presence.remedy;
}

/// What a build tells nvcc of the compiler under it.
struct HostCompiler {
  /// As given to -ccbin; empty for nvcc's default.
  Text program;
  /// -allow-unsupported-compiler.
  bool isUnchecked = false;
  /// Where the C++ standard is chosen, if it is.
  Span standard;
};

/// CUDA sources that are compiled for one list of images. A build system's target whose sources
/// differ in their lists is several of these, with one name.
struct Target {
  /// The CMake target, the extension, or the output of the Make rule or nvcc command.
  std::string name;
  /// The command or rule that makes it.
  Span place;
  std::vector<Source> sources;
  /// Its C and C++ sources, which nvcc does not compile as CUDA.
  std::vector<Source> hostSources;
  ArchRequest request;
  /// Where the list is handed to the target, where that is not at `place`.
  Span listUse;
  /// The file that it writes, where the build file says. Absolute.
  std::string output;
  /// It is a bare cubin, PTX or OptiX file, which cannot hold a fallback.
  bool singleImage = false;
  /// The build machine's GPU decides whether it is built at all.
  bool dependsOnGpu = false;

  /// The step that links its relocatable code, where the build gives that flags of its own.
  struct DeviceLink {
    Span place;
    ArchRequest request;
  };
  std::optional<DeviceLink> deviceLink;

  /// The command inside the helper function that `place` calls, where a helper makes it.
  Span definition;
  /// Equal, and not 0, for the targets of one reading that are linked together.
  unsigned linkGroup = 0;
  /// It is a library with a list of its own, which another target of its group links.
  bool isPart = false;
  /// The GPUs that it is meant for, where the `sources` key or the platform leaves some out.
  std::optional<std::vector<Gpu>> gpus;
  HostCompiler hostCompiler;

  /// Set where each of its sources has one.
  DoubtRef presenceDoubt() const {
    return !sources.empty() && std::ranges::all_of(sources,
                                                   [](const Source &source) {
                                                     return source.presenceDoubt != nullptr;
                                                   })
               ? sources.front().presenceDoubt
               : nullptr;
  }
};

} // namespace cuarch
