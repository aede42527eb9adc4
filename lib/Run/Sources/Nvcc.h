#pragma once

#include "Arch/Catalog.h"
#include "Model/Serial.h"
#include "Run/Request.h"
#include "Support/FileSystem.h"

/// Asks the nvcc on PATH whether it compiles a source. No program, flag or text of the project's
/// reaches a command line.
namespace cuarch {

struct NvccQuestion {
  std::string path;
  CompileOptions options;
  Toolkit toolkit;
  /// All that the build compiles the source for.
  ArchSet listed;
  Arch arch;
};

struct NvccAnswer {
  enum class Kind {
    /// It was not asked, or it stops for a cause that is not shown to be the architecture.
    Unsettled,
    /// `subject` is the header.
    MissingHeader,
    /// There is no nvcc of the toolkit's version.
    NoCompiler,
    Refuses,
    /// The kernel `subject` has `sharedBytes` of static shared memory, which is too much.
    TooMuchShared,
    Compiles,
  };

  Kind kind = Kind::Unsettled;
  /// nvcc's own, where it ran and stopped.
  std::string words;
  /// Where it stopped, then each call on the way there, outwards. May be empty.
  std::vector<Place> places;
  std::string subject;
  uint64_t sharedBytes = 0;
  /// The kernels that write nothing, with their names.
  std::map<Place, std::string> emptyKernels;
  /// A macro that the build gives an unknown value, and that the files which nvcc read name.
  std::string unknownMacro;
};

inline auto serialFields(NvccAnswer &a) {
  return std::tie(a.kind, a.words, a.places, a.subject, a.sharedBytes, a.emptyKernels,
                  a.unknownMacro);
}

/// The answers in order, in parallel and from the cache, as the request's `jobs`, `useCache` and
/// `progress` say.
std::vector<NvccAnswer> askNvcc(const std::vector<NvccQuestion> &questions, const Request &request,
                                FileSystem &files);

} // namespace cuarch
