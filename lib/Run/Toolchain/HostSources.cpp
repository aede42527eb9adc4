#include "Arch/ApiTable.h"
#include "Rules/Toolchain/ToolchainRules.h"
#include "Run/Cache.h"
#include "Run/Sources/HeaderSearch.h"
#include "Run/Sources/SourceLibrary.h"
#include "Run/Toolchain/ApiMentions.h"
#include "Run/Toolchain/ToolchainStage.h"
#include "Source/Cuda/Analysis.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

#include <map>

namespace cuarch {
namespace {

class HostSources {
public:
  HostSources(const Project &project, const Request &request, FileSystem &files)
      : project_(project), request_(request), files_(files), search_(request.directory, files) {}

  void addBuilt() {
    const BuildPlan &plan = project_.plan;
    for (const PlannedTarget &planned : plan.targets())
      for (const Source &source : planned.target.sources)
        built_.insert(source.path);
    for (const PlannedTarget &planned : plan.targets())
      for (const Source &source : planned.target.hostSources)
        add({source,
             &planned.settings(),
             &planned.configuration,
             {planned.ref},
             planned.configuration.invocation.kind == BuildKind::CMake});
    for (const PlannedTarget &planned : targetsBehindStops(plan))
      for (const Source &source : planned.target.hostSources)
        add({source, &planned.settings(), &planned.configuration, {}, false, false});
    for (const Build &build : plan.builds)
      for (const Configuration &configuration : build.configurations)
        for (const Source &source : configuration.reading.hostSources)
          add({source, build.settings.get(), &configuration, {}, true});
  }

  void addUnbuilt() {
    static const auto noOptions = std::make_shared<const CompileOptions>();
    for (const Selection::File &file : project_.selection.files) {
      if (!isHostSource(file.path) || built_.contains(file.path))
        continue;
      for (const auto &settings : file.profiles)
        for (const Toolkit &toolkit : settings->toolkits)
          if (readsApi(*settings))
            add({{file.path, noOptions},
                 settings.get(),
                 &unbuilt_
                      .try_emplace(&toolkit,
                                   Configuration{{.toolkit = toolkit}, settings->toolkitOrigin})
                      .first->second,
                 {},
                 false,
                 false});
    }
  }

  StageResult analyse() {
    const std::vector<JobResult> results =
        jobs_.empty() ? std::vector<JobResult>() : runCached(jobs_, request_, files_);
    for (const auto &[subject, job] : subjects_)
      if (results[job].ok())
        report(subject, deserialise<SourceFacts>(results[job].output));
      else if (results[job].wasStopped())
        result_.unresolved.push_back(
            {{subject.source.path}, stoppedBefore(subject.source.path).reason});
      else
        result_.unresolved.push_back(
            {{subject.source.path},
             "this source was not analysed: the worker " + results[job].failure,
             Unresolved::Kind::WorkerFailed});
    return std::move(result_);
  }

private:
  struct Subject {
    Source source;
    const Settings *settings = nullptr;
    const Configuration *configuration = nullptr;
    std::vector<TargetRef> targets;
    /// Otherwise nvcc or torch adds include folders of its own.
    bool hasOwnFoldersOnly = false;
    bool isBuilt = true;
  };

  static bool readsApi(const Settings &settings) {
    return settings.isEnabled(Rule::RemovedApi) || settings.isEnabled(Rule::ToolchainMismatch);
  }

  void add(Subject subject) {
    const std::string path = subject.source.path;
    if (subject.isBuilt)
      built_.insert(path);
    const Selection &selection = project_.selection;
    if (!readsApi(*subject.settings) || (!selection.covers(path) && selection.headers.empty()))
      return;
    if (!files_.read(path)) {
      if (const Ground why = whyUnreadable(path, files_); selection.covers(path))
        result_.unresolved.push_back({why.place, concat(why.reason, "; ", why.remedy)});
      return;
    }
    const Toolkit &toolkit = subject.configuration->toolkit();
    const Settings &settings = *subject.settings;
    CompileOptions options = SourceLibrary::givenOptions(subject.source, settings);
    const auto [known, isNew] =
        jobOf_.try_emplace(serialise(path, options, toolkit.version, subject.isBuilt));
    if (isNew) {
      if (!mayUseChangedApi(search_.allFilesOf(path, options, settings), options, toolkit.version,
                            files_))
        return;
      if (!subject.isBuilt || options.lacksIncludeDirs)
        appendAll(options.includeDirs, search_.infer(path, options, settings).folders);
      known->second = jobs_.size();
      jobs_.push_back({serialise(std::string("host source"), path, options, toolkit.version),
                       [source = Source{path, std::make_shared<CompileOptions>(options)}, &toolkit,
                        &files = files_] {
                         Computed computed;
                         computed.value =
                             serialise(cuda::analyseHostSource(source, toolkit, files, computed));
                         return computed;
                       },
                       relocated<SourceFacts>});
    }
    if (known->second)
      subjects_.emplace_back(std::move(subject), *known->second);
  }

  static bool findsCccl(const Subject &subject) {
    const Invocation &invocation = subject.configuration->invocation;
    return !subject.hasOwnFoldersOnly ||
           (invocation.kind == BuildKind::CMake && ApiTable::findsCccl(invocation.cmake));
  }

  void report(const Subject &subject, const SourceFacts &facts) {
    result_.checked.insert(subject.source.path);
    const DeviceFacts &host = facts.device.begin()->second;
    std::vector<Finding> findings;
    for (const Failure &failure : host.failures)
      if (failure.kind != Failure::Kind::MovedHeader || !findsCccl(subject))
        findings.push_back(describeApiFailure(failure, *subject.configuration, {}, false));
    for (const Failure &use : facts.torchUses)
      if (auto finding =
              describeTorchUse(use, *subject.configuration, *subject.settings, {}, false))
        findings.push_back(std::move(*finding));
    for (Finding &finding : findings) {
      finding.targets = subject.targets;
      if (finding.place.path != subject.source.path)
        finding.related.push_back({{subject.source.path, 1, 1, 1, 1}, "this source includes it"});
      if (!subject.isBuilt) {
        finding.level = std::min(finding.level, Level::Warning);
        finding.advice.push_back({"assumed", "it is compiled; no known build does so"});
      }
      result_.findings.push_back(std::move(finding));
    }
    for (const Gap &gap : host.gaps)
      result_.unresolved.push_back({gap.place, gap.reason});
  }

  const Project &project_;
  const Request &request_;
  FileSystem &files_;
  HeaderSearch search_;
  std::set<std::string> built_;
  std::map<const Toolkit *, Configuration> unbuilt_;
  std::vector<CachedJob> jobs_;
  /// Null for a source that names nothing.
  std::map<std::string, std::optional<size_t>> jobOf_;
  std::vector<std::pair<Subject, size_t>> subjects_;
  StageResult result_;
};

} // namespace

StageResult analyseHostSources(const Project &project, const Request &request, FileSystem &files) {
  HostSources sources(project, request, files);
  sources.addBuilt();
  sources.addUnbuilt();
  return sources.analyse();
}

} // namespace cuarch
