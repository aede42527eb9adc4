#include "Verify/Prover.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Verify/BuildLog.h"
#include "Verify/Disk.h"
#include "Verify/LoadedLibraries.h"
#include "Verify/OutputProof.h"
#include "Verify/PlanProof.h"
#include "Verify/SourceProof.h"
#include "Verify/ToolkitCode.h"

namespace cuarch {
namespace {

using Problem = Proof::Problem;

Proof recordOf(const BuildRun &run, const Recipe &recipe) {
  Proof proof{.commands = run.commands};
  if (run.compiler) {
    proof.compiler = run.compiler->path;
    proof.toolkit = run.compiler->version;
  }
  for (const NvccCall &call : run.calls)
    proof.compilations.push_back({call.directory, call.arguments, call.environment});
  // A parallel build starts them in any order.
  std::ranges::sort(proof.compilations, {}, [](const Proof::Compilation &compilation) {
    return std::tie(compilation.directory, compilation.arguments);
  });
  for (const Switch &each : recipe.with)
    proof.notes.push_back(concat("built with ", each.spelling(), ", since CUDA is off by default"));
  return proof;
}

/// Retargeted files outside the folder that only a retargeted build uses.
std::vector<std::string> leftoversOf(const Outputs &outputs, const BuildRun &run,
                                     const Recipe &recipe) {
  const std::string ownFolder = path::resolve(recipe.directory, retargetFolderName);
  std::vector<std::string> leftovers;
  for (const Artifact *artifact : outputs.built())
    if (run.buildFolder != ownFolder || !path::isWithin(ownFolder, artifact->file.path))
      leftovers.push_back(artifact->file.path);
  sortUnique(leftovers);
  return leftovers;
}

Problem noDeviceCode(const BuildRun &run) {
  const bool compiled = std::ranges::any_of(run.calls, &NvccCall::compiles);
  return {.kind = Problem::Kind::NoDeviceCode,
          .message = compiled ? "the build left no file with device code"
                              : "the build compiled no device code",
          .advice = compiled ? "if its outputs go to another folder, name that with --build-dir"
                             : "if it is up to date, clean it; if CUDA is an option, turn that on "
                               "with -D or --env"};
}

void noteToolkitCode(const std::set<std::string> &libraries, Proof &proof) {
  if (!libraries.empty())
    proof.notes.push_back(concat("the code linked in from the toolkit's ",
                                 listInWords({libraries.begin(), libraries.end()}),
                                 " is not judged"));
}

/// With one toolkit in --cuda, another is a problem instead.
void noteUndeclaredToolkit(const BuildRun &run, const Recipe &recipe, Proof &proof) {
  const Settings &settings = *recipe.settings;
  if (!run.compiler || recipe.requiredToolkit || settings.toolkitOrigin != ToolkitOrigin::Declared)
    return;
  std::vector<std::string> declared;
  declared.reserve(settings.toolkits.size());
  for (const Toolkit &toolkit : settings.toolkits)
    declared.push_back(toolkit.name());
  if (const std::string used = run.compiler->version.majorMinor(); declared != std::vector{used})
    proof.notes.push_back(concat(
        "CUDA ", listInWords(declared), declared.size() == 1 ? " is" : " are",
        " declared, and this proof is of ", used, " alone; --cuda VERSION builds with another"));
}

} // namespace

Proof buildAndProve(Recipe recipe, const Prediction &expected, const Predictor &predictor,
                    CallHistory &history, const Console &console) {
  BuildRun run = runBuild(recipe, expected.build(), console);
  updateHistory(history, run.calls);
  Proof proof = recordOf(run, recipe);
  const bool asExpected =
      !run.compiler || (recipe.compiler && recipe.compiler->version == run.compiler->version);
  recipe.compiler = run.compiler;
  const Prediction &prediction = asExpected ? expected : predictor.predict(recipe);
  Expectation expectation(prediction.build(), recipe.retarget);
  expectation.addCalls(run.calls);

  if (run.status != 0) {
    // What a failed build wrote may be cut short, so it is not read as an output.
    BuildRun partial = run;
    partial.named.clear();
    if (recipe.retarget)
      proof.leftovers = leftoversOf(collectOutputs(partial, expectation, recipe), run, recipe);
    proof.problems.push_back(
        {.kind = Problem::Kind::BuildFailed,
         .message = concat(run.commands.back(), " failed with exit status ", run.status)});
    explainFailure(proof.problems.back(), run.log);
    return proof;
  }

  const Outputs outputs = collectOutputs(run, expectation, recipe);
  if (recipe.retarget)
    proof.leftovers = leftoversOf(outputs, run, recipe);
  proveOutputs(outputs, run, recipe, expectation, proof);
  if (outputs.finals.empty()) {
    if (proof.verified())
      proof.problems.push_back(noDeviceCode(run));
    return proof;
  }
  std::vector<Artifact> artifacts = outputs.finals;
  appendAll(artifacts, outputs.prebuilt);
  console.announce("proving", counted(artifacts.size(), "output"));
  appendAll(proof.notes, outputs.notes);
  noteUndeclaredToolkit(run, recipe, proof);
  noteToolkitCode(outputs.toolkitLibraries, proof);
  proveOrigin(outputs, run, recipe, proof);
  provePlan(outputs, run, recipe, expectation, proof);
  proveCoverage(artifacts, proof);
  const AssembledKernels assembled =
      provePtx(artifacts, findAssembler(run.compiler, recipe.environment), recipe.jobs, proof);
  proveLoading(artifacts, proof);

  std::vector<NvccCall> behind = callsBehind(outputs, run, history, proof);
  const Prediction asBuilt = predictor.revise(prediction, behind, outputs);
  appendAll(run.calls, behind);
  const BuiltTargets built = findBuiltTargets(asBuilt.plan, outputs, run);
  proveLaunches(asBuilt, built, artifacts, assembled, proof);
  proveFindings(asBuilt, built, findMissingTargets(asBuilt.plan, built, run), proof);
  return proof;
}

Proof proveFiles(std::vector<BinaryFile> files, const TargetGpus &targetGpus, unsigned jobs) {
  std::vector<Artifact> artifacts;
  artifacts.reserve(files.size());
  for (BinaryFile &file : files)
    artifacts.push_back({.file = std::move(file), .targetGpus = targetGpus});
  const Environment environment = currentEnvironment();
  const std::optional<Compiler> compiler = findCompiler(environment);
  const LoadedLibraries loaded = findLoadedLibraries(
      artifacts, {.project = workingFolder(), .toolkit = compiler ? compiler->root : ""});
  appendAll(artifacts, loaded.libraries);
  std::erase_if(artifacts, [](const Artifact &artifact) { return !artifact.file.holdsCode(); });
  Proof proof;
  for (const auto &[path, how] : loaded.damaged)
    proof.problems.push_back(damagedFile(path, how));
  if (artifacts.empty()) {
    proof.problems.push_back(
        {.kind = Problem::Kind::NoDeviceCode, .message = "no file holds device code"});
    return proof;
  }
  // Only code that would fail the proof is worth a search through the toolkit.
  const auto loadsEverywhere = [&](const Container &container) {
    return !targetGpus.declared || std::ranges::all_of(targetGpus.gpus, [&](const Gpu &gpu) {
      return loadVerdict(container.images, gpu.capability) == Verdict::Native;
    });
  };
  if (compiler)
    noteToolkitCode(removeToolkitCode(artifacts, compiler->root, loadsEverywhere), proof);
  proveCoverage(artifacts, proof);
  provePtx(artifacts, findAssembler(compiler, environment), jobs, proof);
  proveLoading(artifacts, proof);
  return proof;
}

} // namespace cuarch
