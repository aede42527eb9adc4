#include "Verify/Recording.h"

#include "Binary/Bytes.h"
#include "Binary/Contents.h"
#include "Binary/KernelNames.h"
#include "Build/Audience.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace cuarch {
namespace {

/// Empty where one of its files is gone.
std::vector<int64_t> timesOf(const NvccCall &call) {
  std::vector<int64_t> times;
  for (const std::string &output : call.outputs) {
    const std::optional<DiskFile> file = diskFile(output);
    if (!file)
      return {};
    times.push_back(file->modified);
  }
  return times;
}

bool hasCompiled(const NvccCall &call) { return call.succeeded() && call.compiles(); }

bool isInDoubt(const CompileOptions &options) {
  return options.incomplete || options.lacksIncludeDirs || !options.unknownDefines.empty();
}

/// Whether the command writes the target's file, or one of CMake's objects for it.
bool writesFor(const NvccCall &call, const Target &target) {
  return std::ranges::any_of(call.outputs, [&](const std::string &output) {
    return output == target.output || path::filename(output) == target.name ||
           contains(output, concat('/', target.name, ".dir/"));
  });
}

/// The unqualified names of the kernels in the outputs that none of the commands compiled.
std::set<std::string> unrecordedKernels(const Outputs &outputs,
                                        const std::vector<NvccCall> &calls) {
  std::set<uint64_t> recorded;
  for (const NvccCall &call : calls)
    if (call.containers)
      recorded.insert(call.containers->begin(), call.containers->end());
  std::set<std::string> names;
  for (const Artifact *artifact : outputs.built())
    for (const Module &module : artifact->file.modules)
      for (const Container &container : module.containers)
        if (!recorded.contains(container.digest()))
          withErrorPath(artifact->file.path, module.name, [&] {
            for (const Entry &entry : container.entries)
              for (const std::string &kernel : readContents(entry).kernels) {
                const std::string name = parseSignature(stableKernelName(kernel)).name;
                names.insert(name.substr(name.rfind(':') + 1));
              }
          });
  return names;
}

class Adopter {
public:
  Adopter(Build &build, const std::set<std::string> &openSources, bool retarget, FileSystem &files)
      : build_(build), openSources_(openSources), retarget_(retarget), files_(files) {
    for (Configuration &configuration : build.configurations)
      for (Target &target : configuration.reading.targets)
        for (Source &source : target.sources)
          uses_.emplace(realPath(source.path), Use{&target, &source});
  }

  void add(const NvccCall &call) {
    const std::optional<Toolkit> toolkit =
        Compiler{.version = Version::parse(call.version).value_or(Version{})}.toolkit();
    if (!toolkit)
      return;
    const NvccCommand command =
        readNvccCommand({call.arguments.begin(), call.arguments.end()}, call.directory,
                        {call.environment.begin(), call.environment.end()}, *toolkit, files_);
    for (const std::string &source : command.cudaSources) {
      if (const Use *use = claimUse(realPath(source), call)) {
        if (openSources_.contains(use->source->path) || isInDoubt(*use->source->options))
          use->source->options = command.options;
        use->source->presenceDoubt = nullptr;
        lists_[use->target].push_back(command.request);
      } else if (const SourceFile *file = files_.read(source)) {
        addUnplanned(*file, command, call, *toolkit);
      }
    }
  }

  /// A source that is up to date has no command. Its kernels show that it was built.
  void findUpToDate(const std::map<std::string, std::set<std::string>> &kernelsBySource,
                    const std::function<std::set<std::string>()> &readUnrecorded) {
    std::optional<std::set<std::string>> built;
    for (const auto &[path, use] : uses_) {
      const auto own = kernelsBySource.find(use.source->path);
      if (!use.source->presenceDoubt || own == kernelsBySource.end())
        continue;
      if (!built)
        built = readUnrecorded();
      if (std::ranges::any_of(own->second,
                              [&](const std::string &name) { return built->contains(name); }))
        use.source->presenceDoubt = nullptr;
    }
  }

  void finish() {
    for (const auto &[target, lists] : lists_) {
      const ImageSet images = lists.front().images();
      if (!target->request.isKnown() && std::ranges::all_of(lists, [&](const ArchRequest &list) {
            return list.isKnown() && list.images() == images;
          }))
        target->request = lists.front();
    }
    assignGpus(unplanned_);
    appendAll(build_.configurations, unplanned_.configurations);
  }

private:
  struct Use {
    Target *target;
    Source *source;
    bool isClaimed = false;
  };

  /// The planned use of the source that the command is, where no other command was.
  const Use *claimUse(const std::string &source, const NvccCall &call) {
    Use *best = nullptr;
    for (auto [each, end] = uses_.equal_range(source); each != end; ++each) {
      Use &use = each->second;
      const ArchRequest &list = use.target->request;
      const bool asksAlike =
          retarget_ || !list.isKnown() || !call.images || call.images == imageNames(list.images());
      if (!use.isClaimed && asksAlike && (!best || writesFor(call, *use.target)))
        best = &use;
    }
    if (best)
      best->isClaimed = true;
    return best;
  }

  /// The commands are taken for one program, with the C++ files beside their sources, so that a
  /// test of the GPU in one file counts for the others.
  void addUnplanned(const SourceFile &source, const NvccCommand &command, const NvccCall &call,
                    const Toolkit &toolkit) {
    if (unplanned_.configurations.empty())
      unplanned_.configurations.push_back({.invocation = {.kind = BuildKind::Nvcc,
                                                          .path = source.path(),
                                                          .directory = call.directory,
                                                          .toolkit = toolkit},
                                           .toolkitOrigin = ToolkitOrigin::NvccOnPath,
                                           .platforms = platformsOf(*unplanned_.settings)});
    std::vector<Target> &targets = unplanned_.configurations.front().reading.targets;
    auto target = std::ranges::find_if(targets, [&](const Target &each) {
      return each.request.status == command.request.status &&
             each.request.images() == command.request.images() &&
             !holds(each.sources, source.path(), &Source::path);
    });
    if (target == targets.end())
      target = targets.insert(target, {.name = std::string(path::filename(call.outputs.front())),
                                       .place = source.span(0, 0),
                                       .request = command.request,
                                       .linkGroup = 1});
    const std::string folder = path::parent(source.path());
    if (!holds(target->sources, folder, [](const Source &each) { return path::parent(each.path); }))
      for (const FileSystem::Entry &entry : files_.list(folder))
        if (isHostSource(entry.name))
          target->hostSources.push_back({path::resolve(folder, entry.name), command.options});
    target->sources.push_back({source.path(), command.options});
  }

  Build &build_;
  const std::set<std::string> &openSources_;
  bool retarget_;
  FileSystem &files_;
  /// By the source's real path.
  std::multimap<std::string, Use> uses_;
  /// What the commands of each planned target asked for.
  std::map<Target *, std::vector<ArchRequest>> lists_;
  Build unplanned_{.settings = build_.settings};
};

} // namespace

void updateHistory(CallHistory &history, const std::vector<NvccCall> &calls) {
  for (const NvccCall &call : calls) {
    std::erase_if(history,
                  [&](const RememberedCall &each) { return each.call.outputs == call.outputs; });
    if (hasCompiled(call))
      history.push_back({call, timesOf(call)});
  }
  std::erase_if(history, [](const RememberedCall &each) {
    return each.modified.empty() || each.modified != timesOf(each.call);
  });
}

std::vector<NvccCall> callsBehind(const Outputs &outputs, const BuildRun &run,
                                  const CallHistory &history, Proof &proof) {
  std::set<std::string> files;
  std::set<uint64_t> digests;
  for (const Artifact *artifact : outputs.built()) {
    files.insert(artifact->file.path);
    digests.merge(digestsOf(artifact->file));
  }
  std::vector<const NvccCall *> all;
  for (const RememberedCall &each : history)
    if (!holds(run.calls, each.call.outputs, &NvccCall::outputs))
      all.push_back(&each.call);
  for (const NvccCall &call : run.calls)
    all.push_back(&call);

  std::vector<NvccCall> behind;
  std::vector<std::string> unproved;
  // The newest first, since it replaces any other that did its job.
  for (auto each = all.rbegin(); each != all.rend(); ++each) {
    const NvccCall &call = **each;
    if (!hasCompiled(call) || !call.containers)
      continue;
    const bool wroteOutput = files.contains(call.outputs.front());
    const bool isReplaced = std::ranges::any_of(behind, [&](const NvccCall &later) {
      return later.sources == call.sources &&
             (later.outputs == call.outputs ||
              (!wroteOutput && later.containers == call.containers));
    });
    if (isReplaced || (call.looksLikeTrial && !wroteOutput))
      continue;
    // A device link leaves none of the containers that it took in.
    if (wroteOutput || call.isRelocatable || std::ranges::includes(digests, *call.containers))
      behind.push_back(call);
    else if (!holds(run.calls, call.outputs, &NvccCall::outputs))
      appendNew(unproved, std::string(path::filename(call.outputs.front())));
  }
  if (!unproved.empty())
    proof.notes.push_back(concat("an earlier run compiled ", listInWords(unproved),
                                 ", which this one neither makes nor names, and does not prove"));
  std::ranges::reverse(behind);
  return behind;
}

Build withRecordedFlags(const Prediction &prediction, const std::vector<NvccCall> &calls,
                        const Outputs &outputs, bool retarget, FileSystem &files) {
  Build build = prediction.build();
  Adopter adopter(build, prediction.openSources, retarget, files);
  for (const NvccCall &call : calls)
    adopter.add(call);
  adopter.findUpToDate(prediction.optionalKernels,
                       [&] { return unrecordedKernels(outputs, calls); });
  adopter.finish();
  return build;
}

} // namespace cuarch
