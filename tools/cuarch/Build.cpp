#include "Commands.h"
#include "Console.h"
#include "Fix/Driver/Fixing.h"
#include "Project/SettingsResolver.h"
#include "Report/Binary/Reports.h"
#include "Report/Findings.h"
#include "Report/Sources.h"
#include "Run/Baselines.h"
#include "Run/Cache.h"
#include "Run/Toolchain/Preflight.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Walk.h"
#include "Verify/Planning.h"
#include "Verify/Prover.h"
#include "Verify/SourceProof.h"

#include <csignal>
#include <unistd.h>

namespace cuarch::tool {
namespace {

BuildRequest buildRequestOf(const Options &options) {
  const Request &request = options.request;
  if (options.fix && options.retarget)
    throw Error("--fix edits the build files and --retarget edits nothing; pass one of them");
  BuildRequest buildRequest{.directory = request.directory,
                            .trailing = options.trailing.value_or(std::vector<std::string>{}),
                            .preset = options.preset,
                            .jobs = request.jobs,
                            .retarget = options.retarget,
                            .namesToolkits = !request.overrides.cuda.empty()};
  for (const std::string &given : request.paths)
    buildRequest.paths.push_back(path::resolve(request.directory, given));
  if (!options.buildDir.empty())
    buildRequest.buildFolder = path::resolve(request.directory, options.buildDir);
  return buildRequest;
}

/// What is checked. Unlike `check`, it is in the caller's environment, as the build will be.
Request requestOf(const Options &options) {
  Request request = options.request;
  request.overrides.environment.merge(currentEnvironment());
  // A database describes the last build, and this is about the next.
  request.findDatabase = false;
  request.nvccFlags.reset();
  request.wantsLaunches = true;
  return request;
}

/// Whether the command line says all that there is to compile, so that no build file bears on it.
bool isSelfContained(const Recipe &recipe) {
  return recipe.kind == Recipe::Kind::Sources ||
         (recipe.kind == Recipe::Kind::Command &&
          path::filename(recipe.arguments.front()) == "nvcc");
}

Analysis analysePlan(const Build &plan, const Request &request, FileSystem &files) {
  Project project{.plan = {{plan}}};
  project.selection.paths = {plan.root.path};
  for (const PlannedTarget &planned : project.plan.targets())
    for (const Source &source : planned.target.sources)
      project.selection.sourcesOfSelectedBuilds.insert(source.path);
  for (const Configuration &configuration : plan.configurations) {
    for (const Source &source : configuration.reading.hostSources)
      project.selection.sourcesOfSelectedBuilds.insert(source.path);
    for (const Target &target : configuration.reading.targets)
      for (const Source &source : target.hostSources)
        project.selection.sourcesOfSelectedBuilds.insert(source.path);
  }
  return analyse(std::move(project), request, files);
}

std::set<std::string> openSourcesOf(const Analysis &analysis) {
  std::set<std::string> open;
  for (const JudgedSource &source : analysis.sources)
    if (!source.verdict.gaps().empty())
      open.insert(source.path);
  return open;
}

/// The errors that would fail this very build. One under another toolkit, or in a build that is not
/// being run, is shown and stops nothing.
std::vector<Finding> blockersIn(const Prediction &prediction, FileSystem &files) {
  std::vector<Finding> blockers = prediction.findings;
  std::erase_if(blockers, [&](const Finding &finding) {
    return !stopsCompilation(finding, prediction.plan, files);
  });
  return blockers;
}

Proof stoppedBy(const std::vector<Finding> &blockers, const Recipe &recipe) {
  Proof proof;
  for (const Finding &blocker : blockers)
    proof.problems.push_back(
        {.kind = Proof::Problem::Kind::WouldNotCompile,
         .message = concat("the build was not started: ", blocker.message),
         .advice = recipe.retarget || traitsOf(blocker.rule).stops == RuleTraits::Stops::Source
                       ? ""
                       : "--fix rewrites the list where it can; --retarget --gpus LIST builds "
                         "without an edit"});
  return proof;
}

class BuildCommand {
public:
  explicit BuildCommand(const Options &options)
      : options_(options), request_(requestOf(options)), terminal_(terminalFor(options)),
        asJson_(options.format == Format::Json) {}

  int run() {
    const BuildRequest buildRequest = buildRequestOf(options_);
    Project project = readProject(request_, files_);
    Recipe recipe = findRecipe(buildRequest, project.plan, files_);
    applySettings(recipe, buildRequest, settingsOf(recipe.directory, request_.overrides, files_));

    const bool checksProject = !recipe.retarget && !isSelfContained(recipe);
    if (checksProject)
      checkAndFix(std::move(project));
    const auto predict = [&](const Recipe &used) { return forecastOf(used, checksProject); };
    Prediction prediction = predict(recipe);
    // One way past a blocker may bring the next to light.
    while (recipe.retarget) {
      const std::vector<std::string> added = workAround(prediction.findings, recipe);
      if (added.empty())
        break;
      for (const std::string &each : added)
        console().announce("adding", each);
      prediction = predict(recipe);
    }
    const std::vector<Finding> blockers = blockersIn(prediction, files_);
    if (!asJson_)
      print(concat(renderFixed(found_.fixed, terminal_),
                   renderFindings(found_.findings, terminal_, files_),
                   renderUnresolved(found_.unresolved, terminal_),
                   renderSourceSummary(found_.sources, terminal_)));

    return report(blockers.empty() ? prove(recipe, prediction, predict)
                                   : stoppedBy(blockers, recipe));
  }

private:
  Proof prove(const Recipe &recipe, const Prediction &prediction,
              const std::function<Prediction(const Recipe &)> &predict) {
    Cache cache(request_.useCache ? Cache::defaultFolder() : "", files_);
    const std::string key = serialise(std::string("nvcc commands"), recipe.directory,
                                      recipe.buildFolder, recipe.preset, recipe.arguments);
    auto history = deserialise<CallHistory>(cache.find(key).value_or(serialise(CallHistory{})));
    const auto revise = [&](const Prediction &before, const std::vector<NvccCall> &calls,
                            const Outputs &outputs) {
      return readAsBuilt(before, calls, outputs, recipe.retarget);
    };
    Proof proof = buildAndProve(recipe, prediction, {predict, revise}, history, console());
    cache.store(key, {serialise(history)});
    return proof;
  }

  /// The build may have written headers. A source for which nothing has changed is in the cache.
  Prediction readAsBuilt(const Prediction &before, const std::vector<NvccCall> &calls,
                         const Outputs &outputs, bool retarget) {
    for (const SourceFile *file : files_.inMemory())
      if (!diskFile(file->path()))
        builtFiles_.put(file->path(), file->text());
    Analysis analysis = analysePlan(
        withRecordedFlags(before, calls, outputs, retarget, builtFiles_), request_, builtFiles_);
    std::vector<KernelLaunch> launches =
        launchesToJudge(analysis.project.plan, analysis.hostPaths, analysis.findings, builtFiles_);
    dropBaselined(analysis, builtFiles_);
    std::set<std::string> open = openSourcesOf(analysis);
    Prediction after =
        revised(before, {std::move(analysis.project.plan), std::move(analysis.findings),
                         std::move(launches), std::move(open)});
    addGraveFindings(after.findings);
    return after;
  }

  void checkAndFix(Project project) {
    Analysis analysis = analyse(std::move(project), request_, files_);
    if (options_.fix) {
      const FixOutcome outcome =
          applyFixes(analysis, options_.unsafeFixes, request_, files_, /*confirmsAddedArchs=*/true);
      saveFixes(outcome);
      found_.fixed = outcome.fixed;
    }
    attachFixes(analysis, request_, files_);
    dropBaselined(analysis, files_);
    found_.findings = analysis.findings;
    found_.unresolved = analysis.unresolved;
    found_.sources = analysis.sources;
  }

  /// Checks this very run. Where the project was checked too, only grave findings are added.
  Prediction forecastOf(const Recipe &recipe, bool checksProject) {
    Analysis analysis = analysePlan(
        planRecipe(recipe, /*honourCache=*/found_.fixed.empty(), files_), request_, files_);
    std::vector<KernelLaunch> launches =
        launchesToJudge(analysis.project.plan, analysis.hostPaths, analysis.findings, files_);
    for (Finding &finding :
         checkInstalledTools(recipe, analysis.project.plan, analysis.sources, files_))
      if (!holds(analysis.findings, finding.cause, &Finding::cause))
        analysis.findings.push_back(std::move(finding));
    dropBaselined(analysis, files_);
    if (checksProject)
      addGraveFindings(analysis.findings);
    else
      found_ = {.findings = analysis.findings,
                .unresolved = analysis.unresolved,
                .sources = analysis.sources};
    auto optionalKernels = optionalKernelsOf(analysis.project.plan, analysis.sourceFacts);
    return {std::move(analysis.project.plan), std::move(analysis.findings), std::move(launches),
            openSourcesOf(analysis), std::move(optionalKernels)};
  }

  void dropBaselined(Analysis &analysis, FileSystem &files) const {
    Baselines(options_.baseline, analysis.project, files).dropHeld(analysis.findings);
  }

  void addGraveFindings(const std::vector<Finding> &findings) {
    for (const Finding &finding : findings)
      if (predictsFailure(finding) &&
          std::ranges::none_of(found_.findings, [&](const Finding &known) {
            return known.rule == finding.rule &&
                   ((known.place == finding.place && finding.rule != Rule::ToolchainMismatch) ||
                    known.message == finding.message);
          }))
        found_.findings.push_back(finding);
  }

  Console console() const {
    // The report has standard output to itself where a program is to read it.
    return {asJson_ ? STDERR_FILENO : STDOUT_FILENO,
            [this](std::string_view stage, const std::string &detail) {
              const Terminal errors = terminalFor(options_, Stream::Errors);
              print(concat(errors.paint(concat("cuarch: ", stage, ':'), Tone::Info), ' ',
                           errors.paint(detail), '\n'),
                    Stream::Errors);
            }};
  }

  int report(const Proof &proof) const {
    print(asJson_ ? renderProofJson(proof, found_, terminal_)
                  : concat(proof.commands.empty() ? "" : "\n", renderProofText(proof, terminal_)));
    return proof.verified() ? 0 : 1;
  }

  const Options &options_;
  Request request_;
  Terminal terminal_;
  bool asJson_;
  FileSystem files_;
  /// The disk as the build left it.
  FileSystem builtFiles_;
  BuildFindings found_;
};

} // namespace

int runBuild(const Options &options) {
  try {
    return BuildCommand(options).run();
  } catch (const Interrupted &interrupted) {
    print("cuarch: the build was interrupted, and is not verified\n", Stream::Errors);
    // A shell stops its own script only for a command that died of the signal.
    std::signal(interrupted.signal, SIG_DFL);
    std::raise(interrupted.signal);
    return 128 + interrupted.signal;
  }
}

} // namespace cuarch::tool
