#pragma once

#include "Build/CMake/Switches.h"
#include "Model/Reading.h"
#include "Script/CMake/Interpreter.h"

/// CMake as it treats CUDA. The language itself is in Script/CMake.
///
///   1. `Configure` runs the scripts, and models each command that leaves the project:
///      Languages.cpp, Packages.cpp, Dependencies.cpp, FindCuda.cpp, Probes.cpp and
///      ListHelpers.cpp.
///   2. Generate.cpp turns the targets into nvcc commands.
///   3. IneffectiveSettings.cpp finds the lists that reached none of them.
///   4. GeneratedHeaders.cpp puts the headers that the scripts wrote in memory, for the sources.
///
/// Presets.h and Switches.h give the settings to configure with; Tables.h is rules/cmake.yaml.
namespace cuarch::cmake {

inline constexpr const char *listVariable = "CMAKE_CUDA_ARCHITECTURES";
inline constexpr const char *listProperty = "CUDA_ARCHITECTURES";
inline constexpr const char *torchListVariable = "TORCH_CUDA_ARCH_LIST";
inline constexpr Policy listIsRequired{104, {3, 18}};

/// The last value that one command gave a variable which may concern architectures.
struct Assignment {
  std::string name;
  Text value;
  Span place;
  const Directory *directory = nullptr;
  /// How many targets had been made by then.
  size_t targetsBefore = 0;
  bool inFunction = false;
};

/// An nvcc command that CMake's own CUDA support does not write.
struct NvccRun {
  Span place;
  Directory *directory = nullptr;
  /// Without the program's name. They may hold generator expressions.
  List arguments;
  /// For FindCUDA, what stands for its objects among a target's sources.
  std::string objects;
  /// For FindCUDA, the target whose macros and include folders it takes.
  std::string target;
  /// For a custom command; relative to the directory's build folder.
  std::string workingDirectory;
};

/// An entry given to `cuda_select_nvcc_arch_flags`, which the flags made from it lead back to.
struct SelectedEntry {
  Text entry;
  bool isName = false;
};

/// One run of `cmake` on a project: the machine that its scripts see, and what they were seen to
/// do.
class Configure final : public Host {
public:
  /// Whether enabling CUDA puts nvcc's default in the cache, as it really does.
  enum class CompilerDefault { Cached, Withheld };

  Configure(Invocation invocation, FileSystem &files,
            CompilerDefault compilerDefault = CompilerDefault::Cached);

  /// Runs the scripts. Throws `EvaluationError`.
  void runScripts();

  void run(const Call &call) override;
  bool hasCommand(std::string_view name) override;
  void includeAbsent(const Call &call) override;
  void addAbsentDirectory(const Call &call) override;
  std::optional<Text> unsetVariable(std::string_view name, Span place) override;
  std::optional<Text> unsetEnvironment(std::string_view name, Span place) override;
  Truth hasTarget(const Text &name) override;
  std::optional<Truth> machineHas(const std::string &path, Span place) override;
  bool stopsAt(const Call &message) override;
  void assigned(std::string_view name, const Value &value) override;
  void tested(const Call &condition, const Statement::Arm &arm) override;
  void created(BuildTarget &target) override;
  void globbedNothing(const std::string &pattern, Span place) override;
  void settingProperties(const Call &call) override;
  void unresolved(Span place, std::string reason) override;

  const Toolkit &toolkit() const { return invocation.toolkit; }
  /// Sets those variables of a group in rules/cmake.yaml that have no value. Says whether there is
  /// such a group.
  bool setDefaults(std::string_view group, Table &table);
  /// Whether `step` is being taken for the first time on the path being followed.
  bool isFirstTime(const std::string &step);
  /// Ends the path being followed with an error of CMake's own.
  void stop(Span place, std::string message);
  /// Notes that the answer matters, and gives it.
  bool askForGpu();
  /// Notes a package, download or submodule whose scripts are not there to be read.
  void addExternalPackage(std::string_view name, Span place);
  /// Notes that code which is not there to be read may have chosen architectures.
  void addUnreadCudaCode(Span place, std::string reason);
  /// The script's environment.
  Variables environment() const;

  const Invocation invocation;
  const CompilerDefault compilerDefault;
  Interpreter cmake;
  Reading reading;
  SwitchFinder switches;

  /// Empty until CUDA is enabled on some path.
  Span cudaEnabledAt;
  /// The list that was set by then, and what CMake put in the cache if none was.
  std::string listWhenEnabled;
  std::string cachedDefault;
  Span torchFoundAt;
  /// The name under which torch was looked for as an optional package, and so was not found.
  std::string optionalTorch;
  /// The scripts go on to use it regardless.
  bool needsOptionalTorch = false;
  /// The first subdirectory or download that is added and is not there.
  Span absentProject;
  /// The last command that runs a script which may write CUDA sources.
  Span generatorAt;
  /// A condition tested CMAKE_CUDA_ARCHITECTURES.
  bool testsList = false;
  /// The first script that is included and absent, and the first absent code that concerns CUDA.
  DoubtRef unreadCode;
  DoubtRef unreadCudaCode;
  /// The sources and targets that are given to an absent command which is named for architectures.
  std::map<std::string, DoubtRef> listsSetUnread;
  std::vector<Assignment> assignments;
  /// The calls that set a target's property whose name is, or is like, CUDA_ARCHITECTURES.
  std::vector<Call> listPropertyCalls;
  std::vector<NvccRun> nvccRuns;
  std::vector<SelectedEntry> selectedEntries;
  /// By name, in lower case.
  std::map<std::string, Span, std::less<>> externalPackages;

private:
  void runUnknown(const Call &call);
  bool isOnlyExpanded(std::string_view name);

  std::optional<Stop> lastStop_;
};

/// The models of commands, a file to each family.
using Model = void (*)(Configure &, const Call &);
using Models = std::unordered_map<std::string_view, Model>;

void addLanguageModels(Models &models);
void addPackageModels(Models &models);
void addDependencyModels(Models &models);
void addFindCudaModels(Models &models);
void addProbeModels(Models &models);
void addListHelperModels(Models &models);

void enableLanguage(Configure &configure, const std::string &language, Span place);
/// The value of CMAKE_CUDA_ARCHITECTURES_NATIVE, where it is read at `place`.
Text nativeArchitectures(Configure &configure, Span place);
void findPackage(Configure &configure, const Call &call);
void loadFindCuda(Configure &configure);
void loadTorch(Configure &configure, Span place);
/// A hole for what the build machine's GPU would answer.
Text gpuAnswer(Span place, std::string_view asker);

} // namespace cuarch::cmake
