#include "Run/Toolchain/ToolchainStage.h"

#include "Arch/ApiTable.h"
#include "Build/Machine/TorchPins.h"
#include "Rules/Toolchain/ToolchainRules.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/Support/Regex.h>

namespace cuarch {
namespace {

bool isAside(const std::string &file, const Request &request) {
  return std::ranges::any_of(splitWords(toLower(path::relative(request.directory, file)), "/-_."),
                             [](const std::string &word) {
                               return isOneOf(word, {"doc", "docs", "test", "tests", "example",
                                                     "examples", "benchmark", "benchmarks", "ci",
                                                     "dev", "cpu"});
                             });
}

std::vector<DeclaredTorch> torchPinsOf(const Project &project, const Request &request,
                                       FileSystem &files, StageResult &result) {
  std::vector<DeclaredTorch> pins;
  // What a workflow installs runs on its runner, and not on the users' GPUs.
  for (const Build &build : project.plan.builds)
    for (const Configuration &configuration : build.configurations)
      if (const std::optional<TorchPin> &pin = configuration.reading.torchPin;
          pin && configuration.invocation.kind != BuildKind::Workflow)
        pins.push_back(
            {*pin, build.settings.get(), isAside(configuration.invocation.path, request)});
  const size_t installed = pins.size();
  for (const Selection::File &list : project.selection.packageLists) {
    const SourceFile *file = files.read(list.path);
    if (!file || !contains(file->text(), "torch"))
      continue;
    result.checked.insert(list.path);
    const std::optional<TorchPin> pin = scripts::torchPinOfList(*file, files);
    // A command that installs the list may name the index.
    if (pin &&
        std::none_of(pins.begin(), pins.begin() + installed, [&](const DeclaredTorch &other) {
          return other.pin.place == pin->place && other.pin.cuda != pin->cuda;
        }))
      for (const auto &settings : list.profiles)
        pins.push_back(
            {*pin, settings.get(), isAside(list.path, request), !pin->comesWithCompiler});
  }
  return pins;
}

std::set<Version> toolkitsOf(const Project &project) {
  std::set<Version> toolkits;
  for (const Build &build : project.plan.builds)
    for (const Configuration &configuration : build.configurations)
      toolkits.insert(configuration.toolkit().version);
  for (const Selection::File &file : project.selection.files)
    for (const auto &settings : file.profiles)
      for (const Toolkit &toolkit : settings->toolkits)
        toolkits.insert(toolkit.version);
  return toolkits;
}

/// What takes the place of `written`, where that is the whole of the name.
std::optional<std::string> replacementOf(const std::string &name, std::string_view written,
                                         const std::set<Version> &toolkits) {
  const bool isHeader = name.starts_with('<');
  if (trim(written, isHeader ? "<>\"" : ":") != trim(name, "<>"))
    return std::nullopt;
  for (const std::string &spelling : ApiTable::replacementFor(name).spellings) {
    const ApiEntry *entry = ApiTable::builtin().find(isHeader ? spelling : trim(spelling, ":<>"));
    // The table says nothing of what CUDA 11 lacks in libcu++.
    if (std::ranges::all_of(toolkits, [&](Version toolkit) {
          return (!entry || presenceIn(*entry, toolkit) == Presence::Present) &&
                 (toolkit.major > 11 || !contains(spelling, "::"));
        }))
      return isHeader ? concat(written.front(), trim(spelling, "<>"), written.back()) : spelling;
  }
  return std::nullopt;
}

/// The code that follows would still have the old name.
bool isInUsingDeclaration(Span name) {
  std::string_view before = std::string_view(name.file->text()).substr(0, name.begin);
  return trim(before, " \t\n:").ends_with("using");
}

/// The digits of the standard where the finding points at them, as in `-std=c++14`.
std::optional<Edit> raiseStandard(Span written) {
  const std::string_view text = written.text();
  if (!isOneOf(text, {"11", "14", "c++11", "c++14"}))
    return std::nullopt;
  return Edit{written.file->span(written.end - 2, written.end).place(), "17"};
}

/// Puts the `#include` above the file's first of CUB or Thrust, where that comes before the use.
std::optional<Edit> addInclude(Span use, const std::string &line) {
  const std::string_view text = use.file->text();
  const size_t at = std::min(text.find("#include <thrust/"), text.find("#include <cub/"));
  if (at > use.begin || (at > 0 && text[at - 1] != '\n'))
    return std::nullopt;
  return Edit{use.file->span(at, at).place(), line + '\n'};
}

} // namespace

StageResult analyseToolchains(const Project &project, const Request &request, FileSystem &files) {
  StageResult result = analyseHostSources(project, request, files);
  checkToolkitLibraries(project.plan, result.findings);
  checkPinnedToolchains(project.plan, result.findings);
  checkPinnedTorch(torchPinsOf(project, request, files, result), project.plan, result.findings);
  return result;
}

void allowForSpecialisations(std::vector<Finding> &findings, const Project &project,
                             FileSystem &files) {
  for (Finding &finding : findings) {
    const SourceFile *file = finding.rule == Rule::RemovedApi && finding.cause == "template"
                                 ? files.read(finding.place.path)
                                 : nullptr;
    if (!file || finding.level != Level::Error)
      continue;
    const llvm::Regex specialisation(concat("template *< *>[^;{]*[^[:alnum:]_]",
                                            llvm::Regex::escape(file->spanOf(finding.place).text()),
                                            "[ <(][^;{]*[{]"));
    auto specialises = [&](const Source &source) {
      const SourceFile *other = files.read(source.path);
      return other && other != file && specialisation.match(other->text());
    };
    if (std::ranges::none_of(finding.targets, [&](TargetRef target) {
          return std::ranges::any_of(
              project.plan.at(target).configuration.reading.targets,
              [&](const Target &other) { return std::ranges::any_of(other.sources, specialises); });
        }))
      continue;
    finding.level = Level::Warning;
    finding.advice.push_back({"not certain", "another source specialises it, which may link"});
  }
}

void offerApiFixes(std::vector<Finding> &findings, const Project &project, FileSystem &files) {
  std::optional<std::set<Version>> toolkits;
  for (Finding &finding : findings) {
    const bool isStandard = finding.rule == Rule::ToolchainMismatch && finding.cause == "standard";
    const SourceFile *file =
        isStandard || finding.rule == Rule::RemovedApi ? files.read(finding.place.path) : nullptr;
    if (!file)
      continue;
    const Span written = file->spanOf(finding.place);
    if (!toolkits)
      toolkits = toolkitsOf(project);
    if (const std::optional<Edit> edit = isStandard ? raiseStandard(written) : std::nullopt)
      finding.fix = Fix{Fix::Safety::Unsafe,
                        "write 17; C++17 drops `register`, std::auto_ptr and throw(...) lists",
                        {*edit}};
    else if (const auto line = finding.cause.starts_with("#include")
                                   ? addInclude(written, finding.cause)
                                   : std::nullopt)
      finding.fix = Fix{Fix::Safety::Unsafe, "add " + finding.cause, {*line}};
    else if (const auto text = replacementOf(finding.cause, written.text(), *toolkits);
             text && !isInUsingDeclaration(written))
      finding.fix = Fix{Fix::Safety::Unsafe, "write " + *text, {{finding.place, *text}}};
    // A library can go only once its old headers have, which this edit does not see.
    if (!finding.fix || finding.cause.starts_with("CUDA::") || finding.cause.starts_with("-l"))
      continue;
    if (!isStandard && finding.level == Level::Error)
      finding.fix->safety = Fix::Safety::Safe;
    std::erase_if(finding.advice, [](const Advice &each) { return each.label == "what to do"; });
  }
}

} // namespace cuarch
