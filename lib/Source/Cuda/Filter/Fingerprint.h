#pragma once

#include "Source/Cuda/Filter/Scan.h"

namespace cuarch::cuda {

/// Digests of a slice. Passes that agree in them share a reading.
struct SliceDigests {
  /// Its tokens, their namespaces and files, the options that bear on how they compile, and the
  /// preprocessor's doubts and diagnostics.
  uint64_t code = 0;
  /// Which of its declarations are in each of the given sets.
  uint64_t sets = 0;
  /// Where in their files the declarations stand.
  uint64_t places = 0;
  /// Where among its tokens the tests of the architecture and toolkit stand.
  uint64_t layout = 0;

  /// For the passes of one run, which read the same files.
  std::array<uint64_t, 3> withinRun() const { return {code, sets, places}; }
  /// For passes over files that may have been edited in between. Places must then be moved.
  std::array<uint64_t, 3> acrossEdits() const { return {code, sets, layout}; }
};

/// Spells the tokens out, for a digest.
void appendTokens(const Scan &scan, size_t begin, size_t end, std::string &text);

SliceDigests fingerprintOf(const Scan &scan, const Slice &slice,
                           llvm::ArrayRef<const DeclarationSet *> sets);

/// Of the declarations outside the stand-ins.
uint64_t digestOfOwnCode(const Scan &scan);

/// Of the whole text of the files that the pass read.
uint64_t digestOfFiles(const Scan &scan);

/// The key under which something that was read of a pass is stored between runs. It holds the
/// pass's files, since a place may lie in a macro of any of them.
std::string storeKey(std::string_view kind, const Scan &scan, std::string_view detail);

} // namespace cuarch::cuda
