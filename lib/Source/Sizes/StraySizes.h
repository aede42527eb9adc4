#pragma once

#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/ModelCode.h"

/// The odd numbers of configuration files, as far as the runs of scripts leave them unexplained.
namespace cuarch {

using CodeFiles = std::vector<const SourceFile *>;

struct StraySize {
  const SourceFile *config = nullptr;
  Assignment assignment;
};

/// Those that none of the runs took to a layer. Keys that are named like sizes come first.
std::vector<StraySize> findStraySizes(const CodeFiles &configs,
                                      const std::vector<ModelCodeReport> &reports);

/// Whether it is a vocabulary that some code replaces or rounds, as from a tokenizer.
bool mayBeReplaced(const StraySize &stray, const CodeFiles &code);

/// Says, once for each key and value, that a number which is named like a size was not followed.
/// Where every layer's sizes are known, one of them must go by that key.
std::vector<Unresolved> strayAsUnresolved(const std::vector<StraySize> &strays,
                                          const SizeFacts &facts);

/// Where the number is the length of a published tokenizer that is named beside it, the line of
/// `code` that checks the two against each other.
Place findTokenizerCheck(Span number, const CodeFiles &code);

} // namespace cuarch
