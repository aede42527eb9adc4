#pragma once

#include "Arch/Arch.h"
#include "Model/Rule.h"
#include "Support/Place.h"

#include <vector>

namespace cuarch {

/// New text for a range of a file, with "\n" for line ends. An empty range inserts.
struct Edit {
  Place place;
  std::string text;

  auto operator<=>(const Edit &) const = default;
};

struct Fix {
  using Safety = FixSafety;

  Safety safety = Safety::Safe;
  /// What to do, and its price: `write "8.0;9.0+PTX"; this drops the T4`.
  std::string title;
  std::vector<Edit> edits;
};

/// Another place that explains a finding: "sm_75 is requested here".
struct Related {
  Place place;
  std::string message;

  auto operator<=>(const Related &) const = default;
};

/// A labelled line of advice under a finding: "to keep them", "put the call under ...".
struct Advice {
  std::string label;
  std::string text;
};

/// A target of the `BuildPlan`, by its indices.
struct TargetRef {
  size_t build = 0;
  size_t configuration = 0;
  size_t target = 0;

  auto operator<=>(const TargetRef &) const = default;
};

/// One cause of trouble. Rules may report it once for each target and toolkit that it hits: those
/// of one rule, place and `cause` are merged, keeping the gravest one's words.
struct Finding {
  Rule rule = Rule::InvalidArch;
  /// A rule that is off by default reports warnings.
  Level level = Level::Warning;
  /// Stands alone in a log. Lower case, with no full stop.
  std::string message;
  Place place;
  /// Tells apart findings of one rule at one place.
  std::string cause;
  ArchSet archs;
  /// The capabilities at fault, where `archs` names only the code that they load.
  ArchSet gpus;
  /// The condition of an `#if` that would keep the code from the architectures that refuse it.
  std::string guard;
  std::vector<Related> related;
  /// The real tool's words for it, printed after "you would see".
  std::string symptom;
  std::vector<Advice> advice;
  std::optional<Fix> fix;
  /// The targets that it was found in.
  std::vector<TargetRef> targets;
  /// The change to those targets' images that would settle it, for the fix to carry out.
  ImageSet imagesToAdd;
  ImageSet imagesToRemove;
  /// An older toolkit would not give it. It becomes a note where the toolkit was only assumed.
  bool needsNewToolkit = false;
  /// What cuarch assumed to arrive at it, if anything. It is then a note at most, with no safe fix.
  std::string assumption;
  /// The types that a kernel is empty for, where it is for no others and the GPUs lack each:
  /// "BF16".
  std::vector<std::string> lackedTypes;
  /// It is a note only for a sign that proves nothing, such as a name or a test in Python. So it is
  /// unresolved too, and one on sources still keeps a build from being verified.
  bool isUnsettled = false;
};

/// Something that could have changed a verdict and was not understood.
struct Unresolved {
  enum class Kind {
    Other,
    /// It leaves the source at its place open. The reports sum these up.
    OpenSource,
    /// A worker crashed or passed a limit, so the command exits with 2.
    WorkerFailed,
  };
  Place place;
  /// With the option that would settle it, if any.
  std::string reason;
  Kind kind = Kind::Other;

  auto operator<=>(const Unresolved &) const = default;
};

} // namespace cuarch
