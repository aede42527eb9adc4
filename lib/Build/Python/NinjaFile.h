#pragma once

#include "Support/Text.h"

namespace cuarch::python {

/// The command of each `build` statement, by its first input. `$in` and `$out` are their own names.
/// Empty where the text includes another file, or where a hole could change its statements.
Variables commandsOfNinjaFile(const Text &text);

} // namespace cuarch::python
