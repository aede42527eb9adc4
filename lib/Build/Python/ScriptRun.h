#pragma once

#include "Build/Machine/Machine.h"
#include "Build/NvccCommand.h"
#include "Script/Python/Operations.h"

/// setup.py, and modules that compile as they run. The language itself is in Script/Python.
///
///   1. `ScriptRun` evaluates the script, with models of setuptools, torch and the build machine.
///   2. Extensions.cpp turns each extension into nvcc's flags; a command starts a child build.
///      Where the script writes build.ninja itself, NinjaWriter.cpp takes the flags from that.
///   3. Variables.cpp finds lists that come to nothing.
///
/// Pyproject.cpp reads scikit-build-core's and cibuildwheel's settings.
namespace cuarch::python {

inline constexpr const char *torchListName = "TORCH_CUDA_ARCH_LIST";

/// What torch is asked to compile as one extension. An element of a list may be in doubt.
struct TorchExtension {
  Text name;
  Span place;
  Values sources;
  Values nvccFlags;
  Values hostFlags;
  /// -I, -D and -U, for both compilers.
  std::vector<Text> sharedFlags;
  std::optional<Values> deviceLinkFlags;
  /// Its CUDA source is a string.
  bool hasInlineSource = false;
  /// It is compiled by `load`, which hands its flags to a shell unquoted.
  bool isLoaded = false;
};

/// How a script has used one variable of its environment.
struct VariableUse {
  /// Where it first reads the variable.
  Span read;
  /// Its last assignment.
  Span written;
  Text value;
  bool isReadSinceWritten = false;
  /// Whether torch took the present value.
  bool isConsumed = false;
};

/// One evaluation of a setup.py, or of a module that compiles as it runs, on the build machine.
class ScriptRun : public Host {
public:
  /// With `doubtsAbsence`, a file that the project lacks may be there when it is really built.
  ScriptRun(const Invocation &invocation, FileSystem &files, bool doubtsAbsence);

  Reading read();

  const Outcome &outcome() const { return outcome_; }
  bool foundFileAbsent() const { return foundFileAbsent_; }
  /// Where the script itself reads torch's list, if it does.
  Span listRead() const;
  /// Whether some target took its images from torch's reading of the list.
  bool leftListToTorch() const { return leftListToTorch_; }
  /// Else it is a module that compiles when it is used.
  bool isSetupScript() const;

private:
  // ScriptRun.cpp
  void evaluate(const SourceFile &script);
  void callUnusedLoaders(const Object &module);
  void reportOutcome();
  void noteUnresolved(Span place, const std::string &reason);
  void noteUnresolved(const Doubt &doubt, std::string_view subject);

  // BuildMachine.cpp
  std::optional<bool> isInstalled(std::string_view package) override;
  Value callExternal(Interpreter &, const std::string &name, const Arguments &args) override;
  CommandResult runCommand(Interpreter &, const Command &command) override;
  Value findProgram(Interpreter &, const std::string &name) override;
  Value pathExists(Interpreter &, const std::string &path) override;
  void globbedNothing(Interpreter &, const std::string &pattern) override;
  std::optional<Text> readOutsideFile(Interpreter &, const std::string &path) override;
  bool isGpuVisible();
  /// Something that the build machine's GPU decides. Raises where there is no GPU.
  Value askGpu();
  void defineDriver();
  void definePlatform();
  void addCompilation(Target target);
  void doubtIfDecisive(Target &target, const DoubtRef &doubt);

  // Dotenv.cpp
  void defineDotenv();
  Value loadDotenv(const Arguments &args);

  // Torch.cpp
  void defineTorch();
  void defineGpuQueries();
  void defineCppExtension();
  Value load(const Arguments &args, bool isInline);
  Value torchArchFlags(const Arguments &args);
  Value coveringFlags(const Arguments &args);

  // Setuptools.cpp
  void defineSetuptools();
  void defineBuildCommands();
  Value setup(const Arguments &args);
  Value setupWithCMake(const Arguments &args);
  void runBuildCommand(const Value &distribution);
  void runOtherCommands(const Value &distribution);
  Value buildExtension(const Arguments &args);
  void buildWithTorch(const Value &extension);

  // Extensions.cpp
  void addExtension(const TorchExtension &extension);
  std::vector<Text> toArguments(const Values &flags, bool split);
  std::vector<Text> withTorchFlags(const std::vector<Text> &given);
  ArchRequest readFlags(const TorchExtension &extension, const Values &flags,
                        std::shared_ptr<const CompileOptions> *options,
                        HostCompiler *compiler = nullptr);
  ArchRequest listedImages(const std::vector<Text> &flags, Span user);
  Value torchList();

  // NinjaWriter.cpp
  void defineNinjaHelpers();
  Text runNinjaWriter(const Value &writer, const TorchExtension &extension,
                      const std::vector<std::string> &paths);
  /// By CUDA source; null where some source's command is not known.
  std::optional<std::map<std::string, NvccCommand>>
  commandsOfNinjaWriter(const Value &writer, const TorchExtension &extension,
                        const std::vector<std::string> &paths);

  // Variables.cpp
  void readsVariable(Interpreter &, const std::string &name) override;
  void writesVariable(Interpreter &, const std::string &name, const Value &value) override;
  void noteDisabledList(const Text &list, const Text &flag, Span user);
  void noteUnexportedList(Span place, const Text &list, std::string reason);
  void reportIgnoredLists(const SourceFile &script);
  void suggestSwitches(const SourceFile &script);

  const Invocation &invocation_;
  FileSystem &files_;
  bool doubtsAbsence_;
  scripts::Machine machine_;
  Interpreter py_;
  Reading reading_;
  Outcome outcome_;
  bool foundFileAbsent_ = false;
  bool leftListToTorch_ = false;
  Span firstListUser_;
  /// Set once the script has loaded variables from a file that is not known.
  DoubtRef dotenvDoubt_;

  std::map<std::string, VariableUse> variables_;
  /// The names in `variables_` that were read, in order.
  std::vector<std::string> variablesRead_;
  /// Lists that a flag switched off. They count only if no other extension takes them.
  std::vector<IgnoredSetting> disabledLists_;
  std::vector<Span> loadsReached_;
  /// The extension whose `build_extension` is running, and those for which it has run.
  Value currentExtension_;
  std::set<const Object *> extensionsBuilt_;
};

/// Whether torch hands the source to nvcc.
bool isCudaForTorch(const std::string &path);
/// One of the lists in rules/python.yaml.
std::vector<std::string> pythonNames(std::string_view list);
/// The elements of a list that may be absent, None or a single string.
Values listed(Interpreter &py, const Value &list);

} // namespace cuarch::python
