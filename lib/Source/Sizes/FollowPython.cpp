#include "Model/SizeSerial.h"
#include "Source/Python/Filter.h"
#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Inputs/Notebook.h"
#include "Source/Python/Precision.h"
#include "Source/Python/Sections.h"
#include "Source/Sizes/OtherRuns.h"
#include "Source/Sizes/SizeScope.h"
#include "Source/Sizes/StraySizes.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <ranges>
#include <unordered_map>

namespace cuarch {
namespace {

/// Files that share a worker share the parsing of what they import.
constexpr size_t filesPerJob = 48;
constexpr size_t runsPerJob = 8;
constexpr int maxImportDepth = 3;
constexpr size_t maxStraySizes = 64;
constexpr size_t maxRepairs = 32;
constexpr size_t maxRunsPerRepair = 3;

/// The file, or for an `__init__.py` its folder.
std::string modulePath(const std::string &file) {
  return path::stem(file) == "__init__" ? path::parent(file) : file;
}

std::string keyOfRun(const ModelRun &run) {
  std::string key = serialise(run.entry, run.directory, run.isGuess, run.section);
  std::vector<Text> words = run.arguments;
  for (const auto &[name, value] : run.environment)
    words.push_back(Text(name) + value);
  for (const Text &word : words) {
    key += serialise(word.str());
    for (const Text::Piece &piece : word.pieces())
      key += serialise(piece.origin ? piece.origin.place() : Place());
  }
  return key;
}

class PythonSearch {
public:
  explicit PythonSearch(const SizeScope &scope)
      : scope_(scope), layer_(&scope.files),
        options_{.root = scope.settings.root.empty() ? scope.directory : scope.settings.root,
                 .patterns =
                     withWrappers(Libraries::builtin().pythonCalls, scope.settings.gemmWrappers),
                 .overhead = scope.wantsOverhead()} {}

  SizeFacts run(const UnalignedQuery &findUnaligned) {
    for (const std::string &entry : findEntries()) {
      while (!path::isWithin(options_.root, entry))
        options_.root = path::parent(options_.root);
      runs_.push_back({entry});
    }
    options_.importPaths = {path::resolve(options_.root, "src")};
    reports_ = follow(runs_);
    if (!runs_.empty()) {
      std::vector<ModelRun> others = otherRuns().find(outsideTests(), own_.unresolved);
      appendAll(reports_, follow(others, runsPerJob));
      appendAll(runs_, others);
    }
    if (own_.seen.hasModel && !own_.seen.isPlainFp32)
      followStraySizes();

    addLauncherType(reports_);
    SizeFacts facts = combineReports(reports_);
    appendAll(own_.unresolved, strayAsUnresolved(strays_, facts));
    scope_.decideDeviceTests(facts, [&](Arch gpu, const std::set<std::string> &wanted) {
      options_.gpu = gpu;
      std::vector<ModelRun> again;
      std::vector<ModelCodeReport> decided;
      for (size_t i = 0; i < reports_.size(); ++i) {
        if (reports_[i].testsDevice && wanted.contains(reports_[i].path))
          again.push_back(runs_[i]);
        else
          decided.push_back(reports_[i]);
      }
      appendAll(decided, follow(again));
      addLauncherType(decided);
      return combineReports(decided);
    });
    options_.gpu.reset();
    addRepairs(facts, findUnaligned(facts));
    notebooks_.restorePlaces(facts);
    facts.append(own_);
    return facts;
  }

private:
  std::string_view textOf(const std::string &path) const {
    const SourceFile *file = layer_.read(path);
    return file ? file->text() : std::string_view();
  }

  bool mayCall(const std::string &file) const { return mayCallLibrary(textOf(file), options_); }

  OtherRuns &otherRuns() {
    if (!otherRuns_) {
      std::vector<std::string> paths;
      for (const std::string &named :
           scope_.namedPaths.empty() ? std::vector<std::string>{"."} : scope_.namedPaths) {
        std::string path = path::resolve(scope_.directory, named);
        appendAll(paths, layer_.isDirectory(path) ? scope_.discover(path) : std::vector{path});
      }
      std::erase_if(paths, [&](const std::string &path) { return scope_.isTest(path); });
      otherRuns_.emplace(paths, options_.root, scope_.files);
    }
    return *otherRuns_;
  }

  std::vector<ModelCodeReport> outsideTests() const {
    std::vector<ModelCodeReport> kept;
    for (const ModelCodeReport &report : reports_)
      if (!scope_.isTest(report.path))
        kept.push_back(
            {.path = report.path, .filesOpened = report.filesOpened, .offers = report.offers});
    return kept;
  }

  CodeFiles read(const std::ranges::range auto &paths) const {
    CodeFiles files;
    for (const std::string &path : paths)
      if (const SourceFile *file = scope_.isTest(path) ? nullptr : layer_.read(path))
        files.push_back(file);
    return files;
  }

  /// Gives each odd number that no script took to a layer to the classes that fit its section.
  void followStraySizes() {
    CodeFiles configs = read(otherRuns().configs());
    appendAll(configs, read(pythonConfigs_));
    appendAll(configs, read(otherRuns().unread()));
    CodeFiles code = read(files_);
    auto findStrays = [&] {
      strays_ = findStraySizes(configs, reports_);
      std::erase_if(strays_, [&](const StraySize &stray) { return mayBeReplaced(stray, code); });
    };
    findStrays();
    if (strays_.empty())
      return;
    std::vector<ModelRun> runs;
    for (SectionUse &use : findUsesOfStrays())
      runs.push_back({.entry = use.file, .isGuess = true, .section = std::move(use)});
    ChosenType type = runs.empty() ? ChosenType() : projectType(code);
    for (ModelCodeReport &report : follow(runs, runsPerJob)) {
      report.modelType = report.modelType ? report.modelType : type;
      reports_.push_back(std::move(report));
    }
    appendAll(runs_, runs);
    findStrays();
  }

  /// For a class whose script was not followed: the type that any other has.
  ChosenType projectType(const CodeFiles &code) {
    for (const ModelCodeReport &report : reports_)
      if (report.modelType && !scope_.isTest(report.path))
        return report.modelType;
    for (const SourceFile *file : code)
      if (mayChooseType(file->text()))
        if (std::vector<PrecisionSwitch> found = findPrecisionSwitches(*file); !found.empty())
          return {found.front().type, found.front().place.place(), false};
    return otherRuns().chosenType();
  }

  std::vector<SectionUse> findUsesOfStrays() {
    std::set<std::string> entries;
    for (const ModelRun &run : runs_)
      if (run.entry.ends_with(".py"))
        entries.insert(run.entry);
    std::string key = serialise(std::string("sections"), entries);
    for (const StraySize &stray : strays_ | std::views::take(maxStraySizes))
      key += serialise(stray.config->path(), stray.assignment.offset);
    auto compute = [&] {
      Computed computed{.paths = entries};
      CodeFiles code = read(entries);
      std::vector<SectionUse> uses;
      for (const StraySize &stray : strays_ | std::views::take(maxStraySizes)) {
        computed.paths.insert(stray.config->path());
        for (SectionUse &use : findSectionUses(*stray.config, stray.assignment.offset, code))
          appendNew(uses, std::move(use));
      }
      computed.value = serialise(uses);
      return computed;
    };
    JobResult result = scope_.runJobs({{key, compute}}).front();
    if (result.ok())
      return deserialise<std::vector<SectionUse>>(result.output);
    own_.unresolved.push_back(workerFailure(strays_.front().config->path(), result));
    return {};
  }

  /// Accelerate and DeepSpeed take the type from their own options and files.
  void addLauncherType(std::vector<ModelCodeReport> &reports) {
    std::optional<ChosenType> type;
    for (ModelCodeReport &report : reports)
      if (!report.modelType && std::ranges::any_of(Libraries::builtin().words("launched-libraries"),
                                                   [&](const std::string &word) {
                                                     return contains(textOf(report.path), word);
                                                   })) {
        type = type ? type : otherRuns().chosenType(true);
        report.modelType = *type;
      }
  }

  void addCode(const std::string &path) {
    if (!isPythonCode(path) || !files_.insert(path).second)
      return;
    if (const SourceFile *notebook = path.ends_with(".ipynb") ? scope_.files.read(path) : nullptr)
      if (Span error = notebooks_.add(*notebook, layer_);
          error && mayCallLibrary(notebook->text(), options_))
        own_.unresolved.push_back(
            {error.place(), "this is not valid JSON, so the notebook's sizes are not checked"});
  }

  bool importsOwnModule(const std::string &file) const {
    std::set<std::string> names = importedNames(textOf(file));
    for (std::string folder = path::parent(file);; folder = path::parent(folder)) {
      for (const FileSystem::Entry &entry : scope_.files.list(folder))
        if (names.contains(std::string(path::stem(entry.name))))
          return true;
      if (folder == options_.root || !path::isWithin(options_.root, folder))
        return false;
    }
  }

  /// A file that is checked alone may take its layers from what it imports, and its type from a
  /// neighbour that imports it.
  void addNamedFile(const std::string &file, std::set<std::string> &entries) {
    if (!mayCall(file)) {
      if (path::filename(file) != "setup.py" && importsOwnModule(file))
        entries.insert(file);
      return;
    }
    for (const FileSystem::Entry &entry : scope_.files.list(path::parent(file)))
      if (entry.kind == FileSystem::Kind::File && path::extension(entry.name) == ".py")
        files_.insert(path::resolve(path::parent(file), entry.name));
  }

  /// The files that may call a library, and those that import them and use what they define.
  std::vector<std::string> findEntries() {
    std::set<std::string> entries;
    for (const auto &[file, member] : scope_.members) {
      addCode(file);
      if (scope_.isPythonConfig(file) && !scope_.isTest(file) &&
          (namesModelClass(textOf(file)) || mayHoldOddSize(assignmentsIn(textOf(file)))))
        pythonConfigs_.push_back(file);
    }
    // Any script of the project may take its sizes from a configuration or job script that is
    // named.
    if ((pythonConfigs_.size() == files_.size() && !files_.empty()) ||
        std::ranges::any_of(scope_.members, [](const auto &member) {
          return isJobScript(member.first) ||
                 (isConfigFile(member.first) && path::filename(member.first) != "config.json");
        }))
      for (const std::string &file : scope_.discover(options_.root))
        addCode(file);
    std::vector<std::string> builders;
    for (const std::string &file : files_) {
      if (mayCall(file))
        entries.insert(file);
      else if (mayBuildFromConfig(textOf(file)))
        builders.push_back(file);
    }
    bool isNamed = false;
    for (const std::string &named : scope_.namedPaths)
      if (std::string file = path::resolve(scope_.directory, named);
          isPythonCode(file) && scope_.members.contains(file)) {
        addNamedFile(file, entries);
        isNamed = true;
      }
    if (!builders.empty() && (isNamed || !entries.empty() || otherRuns().namesLayers()))
      entries.insert(builders.begin(), builders.end());
    // The classes that a configuration names may all be a library's.
    own_.seen.hasModel =
        !entries.empty() || std::ranges::any_of(pythonConfigs_, [&](const std::string &file) {
          return namesModelClass(textOf(file));
        });
    auto choosesType = [&](const std::string &file) { return mayChooseType(textOf(file)); };
    // A project that is FP32 throughout has nothing to find.
    own_.seen.isPlainFp32 = own_.seen.hasModel && !isNamed && !options_.overhead &&
                            scope_.settings.gemmWrappers.empty() &&
                            std::ranges::none_of(files_, choosesType) && !otherRuns().chosenType();
    if (entries.empty() || own_.seen.isPlainFp32)
      return {};

    addImporters(entries);
    return {entries.begin(), entries.end()};
  }

  /// Adds the files that import the entries, and use what they define or choose a type.
  void addImporters(std::set<std::string> &entries) const {
    std::unordered_map<std::string, std::set<std::string_view>> importers;
    for (const std::string &file : files_)
      for (const std::string &name : importedNames(textOf(file)))
        importers[name].insert(file);
    // Many folders have a utils.py. One is meant from below its folder, or by that folder's name.
    auto canSee = [&](const std::string &importer, const std::string &module) {
      std::string folder = path::parent(module);
      return path::isWithin(folder, importer) || path::filename(folder) == "src" ||
             importers[std::string(path::filename(folder))].contains(importer) ||
             contains(textOf(importer), "sys.path");
    };
    std::set<std::string, std::less<>> leading;
    for (const std::string &file : entries)
      addLeadingNames(textOf(file), options_, leading);
    auto addsSomething = [&](const std::string &file) {
      std::string_view text = textOf(file);
      return addLeadingNames(text, options_, leading) || contains(text, "import *") ||
             mayChooseType(text);
    };
    std::set<std::string> newest = entries;
    std::set<std::string> packages;
    std::set<std::string> scripts;
    for (int depth = 0; depth < maxImportDepth; ++depth)
      for (const std::string &file : std::exchange(newest, {})) {
        std::string module = modulePath(file);
        std::string name(module == file ? path::stem(file) : path::filename(module));
        for (std::string_view each : importers[name])
          if (std::string importer(each);
              !entries.contains(importer) && canSee(importer, module) && addsSomething(importer)) {
            entries.insert(importer);
            newest.insert(importer);
          }
        // A script that imports only the package reaches the module as its attribute.
        for (std::string package = path::parent(module); files_.contains(package + "/__init__.py");
             package = path::parent(package))
          for (std::string_view each : packages.insert(package).second
                                           ? importers[std::string(path::filename(package))]
                                           : std::set<std::string_view>())
            if (std::string script(each);
                !path::isWithin(package, script) && !scope_.isTest(script) &&
                contains(textOf(script), "__main__") && contains(textOf(script), "config"))
              scripts.insert(script);
      }
    for (const std::string &script : scripts)
      if (!entries.contains(script) && addLeadingNames(textOf(script), options_, leading))
        entries.insert(script);
  }

  std::string keyOf(const char *kind, const std::vector<ModelRun> &runs) const {
    std::string key =
        serialise(std::string(kind), scope_.cacheKey(), options_.root, options_.gpu, files_);
    for (const ModelRun &run : runs)
      key += keyOfRun(run);
    return key;
  }

  static void addPathsRead(Computed &computed, const ModelCodeReport &report) {
    computed.paths.insert(report.filesEvaluated.begin(), report.filesEvaluated.end());
    computed.paths.insert(report.filesOpened.begin(), report.filesOpened.end());
  }

  CachedJob jobFor(const std::vector<ModelRun> &batch) const {
    return {keyOf("python", batch), [this, batch] {
              Computed computed;
              std::vector<ModelCodeReport> reports;
              for (const ModelRun &run : batch)
                addPathsRead(computed,
                             reports.emplace_back(followModelCode(run, options_, layer_)));
              computed.value = serialise(reports);
              return computed;
            }};
  }

  /// One report for each run.
  std::vector<ModelCodeReport> follow(const std::vector<ModelRun> &runs,
                                      size_t batchSize = filesPerJob) const {
    std::vector<std::vector<ModelRun>> batches;
    for (const ModelRun &run : runs) {
      if (batches.empty() || batches.back().size() == batchSize)
        batches.emplace_back();
      batches.back().push_back(run);
    }
    std::vector<CachedJob> jobs;
    jobs.reserve(batches.size());
    for (const std::vector<ModelRun> &batch : batches)
      jobs.push_back(jobFor(batch));

    std::vector<ModelCodeReport> reports;
    std::vector<JobResult> results = scope_.runJobs(jobs);
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].ok())
        appendAll(reports, deserialise<std::vector<ModelCodeReport>>(results[i].output));
      else if (batches[i].size() > 1)
        appendAll(reports, follow(batches[i], 1));
      else
        reports.push_back(
            {.path = batches[i][0].entry,
             .facts = {.unresolved = {workerFailure(batches[i][0].entry, results[i])}}});
    }
    return reports;
  }

  /// The runs in which the number reaches the most calls, by index.
  std::set<size_t> runsReaching(const Place &place) const {
    std::multimap<size_t, size_t, std::greater<>> byCalls;
    for (size_t i = 0; i < reports_.size(); ++i)
      if (size_t calls = std::ranges::count_if(reports_[i].calls, [&](const FoundCall &found) {
            return holds(found.call.dimensions, place,
                         [](const Dimension &each) { return each.size.place; });
          }))
        byCalls.emplace(calls, i);
    std::set<size_t> indices;
    for (const auto &[calls, index] : byCalls | std::views::take(maxRunsPerRepair))
      indices.insert(index);
    return indices;
  }

  CachedJob repairJob(const std::set<size_t> &indices, const UnalignedNumbers &numbers) const {
    std::vector<ModelRun> runs;
    Computed read;
    for (size_t index : indices) {
      runs.push_back(runs_[index]);
      addPathsRead(read, reports_[index]);
    }
    return {keyOf("repair", runs) + serialise(numbers), [=, this] {
              Computed computed = read;
              computed.value = serialise(repairSizes(numbers, runs, options_, layer_));
              return computed;
            }};
  }

  void addRepairs(SizeFacts &facts, const UnalignedNumbers &unaligned) const {
    std::map<std::set<size_t>, UnalignedNumbers> byRuns;
    CodeFiles code = unaligned.empty() ? CodeFiles() : read(files_);
    size_t tried = 0;
    for (const auto &[place, multiple] : unaligned) {
      // No size is suggested that was not tried.
      facts.repairs[place] = {};
      const SourceFile *file = layer_.read(place.path);
      if (Place check = file ? findTokenizerCheck(file->spanOf(place), code) : Place())
        facts.repairs[place] = {
            .ties = {{check, "it must equal the tokenizer's length"}},
            .caveat = "it describes a published tokenizer; round the layer's size up in the code",
            .isFixed = true};
      else if (!scope_.isTest(place.path) && ++tried <= maxRepairs)
        byRuns[runsReaching(place)].emplace_back(place, multiple);
    }
    std::vector<CachedJob> jobs;
    jobs.reserve(byRuns.size());
    for (const auto &[indices, numbers] : byRuns)
      jobs.push_back(repairJob(indices, numbers));
    auto group = byRuns.begin();
    for (const JobResult &result : scope_.runJobs(jobs)) {
      const std::string &path = (group++)->second.front().first.path;
      if (!result.ok())
        facts.unresolved.push_back(workerFailure(path, result));
      else
        for (auto &[place, repair] : deserialise<std::map<Place, Repair>>(result.output))
          facts.repairs[place] = std::move(repair);
    }
  }

  const SizeScope &scope_;
  /// The project, with each notebook as its code.
  mutable FileSystem layer_;
  Notebooks notebooks_;
  ModelCodeOptions options_;
  std::set<std::string> files_;
  std::vector<std::string> pythonConfigs_;
  std::optional<OtherRuns> otherRuns_;
  /// Each run has its report at the same index.
  std::vector<ModelRun> runs_;
  std::vector<ModelCodeReport> reports_;
  std::vector<StraySize> strays_;
  /// What the search itself has to say.
  SizeFacts own_;
};

} // namespace

SizeFacts followPython(const SizeScope &scope, const UnalignedQuery &findUnaligned) {
  return PythonSearch(scope).run(findUnaligned);
}

} // namespace cuarch
