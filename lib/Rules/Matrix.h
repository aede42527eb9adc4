#pragma once

#include "Model/Matrix.h"
#include "Model/Selection.h"
#include "Model/SourceVerdict.h"

namespace cuarch {

/// The distinct rows of the selected targets, against their declared GPUs or else the standard
/// ones. `sources` may be empty.
std::vector<MatrixRow> matrixOf(const BuildPlan &plan, const Selection &selection,
                                const SourceQuery &sources);

/// The capabilities that every selected target serves, each with its worst verdict. Nothing where
/// some list is not known.
std::optional<std::map<Arch, Verdict>>
servedToday(const BuildPlan &plan, const Selection &selection, const SourceQuery &sources);

/// The doubt of a target whose list is not known, with the option that would settle it.
Unresolved doubtOf(const PlannedTarget &planned);

} // namespace cuarch
