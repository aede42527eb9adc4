#pragma once

#include "Script/Python/Operations.h"
#include "Source/Python/ModelCode.h"

/// lib/Source/Python/Inputs brings a script the sizes that are not written in Python:
///
///   ScriptInputs   models the libraries that read them: YAML (DataFiles), OmegaConf and its like
///                  (OmegaConf, Interpolation), Hydra, and command lines (CommandLine)
///   ConfigFormats  reads YAML, TOML, gin and Python's literals into one kind of tree
///   JobScripts     finds the commands that shell and Slurm scripts start
///   Notebook       gives the Python of a notebook, through PlacedJson
///   Assignments    a quick look at keys and values, which picks the files worth a run
namespace cuarch {

class ScriptInputs {
public:
  using Value = python::Value;
  using Arguments = python::Arguments;
  using Object = python::Object;

  ScriptInputs(python::Interpreter &py, ModelCodeReport &report) : py_(py), report_(report) {}

  // DataFiles.cpp
  void define();
  /// The file at a path from the working folder or, failing that, from a folder above it.
  const SourceFile *findFile(const Value &path);
  /// The dicts and lists of a configuration file.
  Value load(const SourceFile &file);
  /// The type that the arguments, or a file that was read, switch the model to.
  ChosenType precision() const;

  // OmegaConf.cpp
  /// The part of a file under those keys. A key that it lacks is unknown, and no error.
  Value section(const std::string &path, const std::vector<std::string> &keys);
  /// An instance of `type` with the section's entries, where that is a class of settings.
  Value asRecord(const Value &section, const Value &type);

  // CommandLine.cpp
  /// The value of `--name` among the script's arguments, else absent.
  Value option(std::string_view name);
  /// Offers a run with another file, where the statement lets the command line name one.
  void noteStatement(const python::Node &statement);

  /// Hydra lets the command line override every value, so each is only a default.
  bool usesHydra() const { return usesHydra_; }

private:
  using Method = std::function<Value(const Arguments &)>;
  /// A dict or list, after those that hold it.
  using Nesting = std::vector<Object *>;
  class Composition;

  // DataFiles.cpp
  void define(const std::string &name, Method method);
  /// `source` is a path or an open file.
  Value loadPath(const Value &source);
  Value parse(const Text &yaml);
  /// A word of a command line, as a number, a list and so on.
  Value parseWord(const Text &word);

  // OmegaConf.cpp
  void defineOmegaConf();
  void definePydantic();
  void defineDictionary(const std::string &name);
  Object *makeConfig(Object *type = nullptr);
  void setKey(Object *config, const Value &key, const Value &value);
  void setPath(Object *config, std::string_view path, const Value &value);
  /// Copies deeply. `source` is a dict, or a dataclass or its instance.
  void mergeInto(Object *config, const Value &source, unsigned depth = 0);
  Value copyOf(const Value &value, Object *type, unsigned depth = 0);
  Value merged(const python::Values &sources);
  Value fromWords(const python::Values &words);
  Value toPlain(const Value &value, bool makesObjects, unsigned depth = 0);

  // Interpolation.cpp
  /// `oc.env`, `oc.select` and `oc.decode`.
  Value builtInResolver(const std::string &name, const Arguments &arguments, const Nesting &nesting,
                        unsigned depth);
  /// Gives each `${...}` in the configuration its value.
  Value resolve(Object *root);
  void resolveWithin(Nesting &nesting);
  /// Absent where it has no value, here and below.
  Value valueAt(const Nesting &nesting, const std::string &key, unsigned depth);
  Value interpolate(const Text &text, const Nesting &nesting, unsigned depth);
  Value evaluate(const Text &reference, Nesting nesting, unsigned depth);

  // Hydra.cpp
  void defineHydra();
  Value compose(std::string folder, std::string name, const python::Values &words);
  Value instantiate(const Value &config, const Arguments &given, bool recurses = true);
  /// The class or function with that dotted name.
  Value locate(const Value &name);

  // CommandLine.cpp
  void defineCommandLines();
  void defineStarters();
  python::Values words() const;
  /// Calls a function or dataclass with those of `values` that it has parameters for.
  Value callWith(const Value &callee, const std::function<Value(const std::string &)> &values);

  python::Interpreter &py_;
  ModelCodeReport &report_;
  std::map<std::string, Value> resolvers_;
  /// What `ConfigStore` holds, by "group/name".
  std::map<std::string, Value> stored_;
  std::string hydraFolder_;
  Object *lastResolved_ = nullptr;
  bool usesHydra_ = false;
};

} // namespace cuarch
