#pragma once

#include "Model/Proof.h"

namespace cuarch {

/// Gives the problem the cause that a failed build printed, and the remedy where
/// rules/build-errors.yaml has one.
void explainFailure(Proof::Problem &problem, std::string_view log);

} // namespace cuarch
