#pragma once

#include "Model/Libraries.h"
#include "Support/FileSystem.h"
#include "Support/Text.h"

#include <optional>
#include <set>

/// lib/Source/Python finds the sizes and types that model code gives to GPU libraries:
///
///   Filter        picks the files and functions that are worth evaluating, by their text
///   ModelCode     evaluates one file with Script/Python, importing lazily (LazyImports)
///   Torch         the model of torch under it: Tensor, Slicing, Modules, Products, Frameworks,
///                 Transformers, Overhead. Stakes weighs the layers
///   Inputs/       brings it what YAML, Hydra, command lines and notebooks hold
///   Sections      finds the class for a part of a configuration that no script brought to one
///   Sizes         traces a number back to where it is written, unless Padding rounds it
///   Reports       joins the files' results, with the types that Precision finds
///   Repair        finds a size that keeps the Constraints of a run and its LooseSizes, and runs
///                 the model with it
///   ModelConfig   reads a transformer's config.json
namespace cuarch {

struct ModelCodeOptions {
  /// The project, and where its modules are found besides the entry's own folder.
  std::string root;
  std::vector<std::string> importPaths;
  CallPatterns patterns;
  /// Where set, tests of the device are decided for this capability.
  std::optional<Arch> gpu;
  /// Follow clocks and transfers too.
  bool overhead = false;
  /// Keep the run's Constraints, and call every module's `forward` for them.
  bool keepsConstraints = false;
};

/// A part of a configuration file, and the class or function whose parameters fit its keys.
struct SectionUse {
  std::string config;
  /// The keys, or indices, that lead to it.
  std::vector<std::string> keys;
  std::string file;
  std::string definition;
  /// The one that takes it whole. Where empty, its keys are the arguments.
  std::string parameter;

  bool operator==(const SectionUse &) const = default;
};
inline auto serialFields(SectionUse &s) {
  return std::tie(s.config, s.keys, s.file, s.definition, s.parameter);
}

/// One way to start a script.
struct ModelRun {
  std::string entry;
  /// Empty for the script's own folder.
  std::string directory;
  std::vector<Text> arguments;
  /// No script of the project gives these arguments: they name a file that it has to choose from.
  bool isGuess = false;
  /// The numbers that a job script exports to it.
  Variables environment;
  /// Where set, the entry is only imported, and this call is made.
  std::optional<SectionUse> section;
};

/// Arguments that would give a script another configuration file.
struct ConfigOffer {
  /// "{}" stands for the file's path.
  std::vector<std::string> words;
  /// Where empty, any with the extension will do; where that is empty too, any at all.
  std::string file;
  std::string extension;
  /// The script has no configuration without one.
  bool isNeeded = false;
};

/// A call that one file's run has found, before `Reports` adds what its importers do.
struct FoundCall {
  LibraryCall call;
  /// It has no type of its own, so a switch for the whole model would give it one.
  bool takesModelType = false;
  /// It was reached by calling a function that the file itself does not call.
  bool speculative = false;
  /// The roles whose sizes are that function's defaults, which real callers may all override.
  std::set<Role> assumed;
};

struct ModelCodeReport {
  std::string path;
  std::vector<FoundCall> calls;
  /// All but the calls.
  SizeFacts facts;
  /// The type that the file, or one that it imports, switches models to.
  ChosenType modelType;
  std::set<std::string> filesEvaluated;
  bool testsDevice = false;
  /// The attributes that it assigns, other than those of `self`.
  std::set<std::string> namesSet;
  /// The data files that it read, or tried to.
  std::set<std::string> filesOpened;
  std::vector<ConfigOffer> offers;
  /// The numbers that made a size, or were rounded to one: by path and offset.
  std::set<std::pair<std::string, size_t>> numbersUsed;
  /// It is of a run with a `SectionUse`, which says nothing of how other code is called.
  bool isOfSection = false;
};

inline auto serialFields(ConfigOffer &o) {
  return std::tie(o.words, o.file, o.extension, o.isNeeded);
}
inline auto serialFields(FoundCall &c) {
  return std::tie(c.call, c.takesModelType, c.speculative, c.assumed);
}
inline auto serialFields(ModelCodeReport &r) {
  return std::tie(r.path, r.calls, r.facts, r.modelType, r.filesEvaluated, r.testsDevice,
                  r.namesSet, r.filesOpened, r.offers, r.numbersUsed, r.isOfSection);
}

/// Evaluates a file as a script, and then the functions and classes that this leaves unused.
ModelCodeReport followModelCode(const ModelRun &run, const ModelCodeOptions &options,
                                FileSystem &files);

/// Numbers, each with the multiple that its sizes lack.
using UnalignedNumbers = std::vector<std::pair<Place, int64_t>>;

/// What to write for each number so that its sizes are aligned and the runs still hold together.
std::map<Place, Repair> repairSizes(const UnalignedNumbers &numbers,
                                    const std::vector<ModelRun> &runs,
                                    const ModelCodeOptions &options, FileSystem &files);

/// What the files find, given what those that import them do.
SizeFacts combineReports(const std::vector<ModelCodeReport> &reports);

} // namespace cuarch
