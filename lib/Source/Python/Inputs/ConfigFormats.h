#pragma once

#include "Build/Machine/Yaml.h"

namespace cuarch {

/// The mappings and lists of a configuration file, parsed once: TOML, gin, the literals that a
/// Python file assigns, or else YAML and so JSON. Where gin or mmengine name a section's class,
/// "_target_" holds it. Throws `script::EvaluationError`.
const scripts::Value &configTreeOf(const SourceFile &file);

} // namespace cuarch
