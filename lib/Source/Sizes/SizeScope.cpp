#include "Source/Sizes/SizeScope.h"

#include "Model/Libraries.h"
#include "Model/Serial.h"
#include "Source/Python/Filter.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

bool hasPartIn(std::string_view list, const std::string &relative) {
  return std::ranges::any_of(split(toLower(relative), '/'), [&](const std::string &name) {
    return Libraries::builtin().matches(list, name);
  });
}

/// Whether a warning or an error could rest on that GPU reaching the call.
bool dependsOnGpu(const LibraryCall &call, Arch gpu, const Settings &settings) {
  const Library &library = Libraries::builtin().library(call.library);
  auto isUnmet = [&](const GpuNeed &need) { return need.isFailedBy(call.type.type, gpu); };
  auto isPassed = [&](const SizeLimit &limit) {
    return !limit.gpus.isOpen() && limit.gpus.holds(gpu) &&
           (limit.types.empty() || holds(limit.types, call.type.type)) &&
           (!limit.layout.empty() ||
            std::ranges::any_of(call.dimensions, [&](const Dimension &dimension) {
              return !limit.range.holds(dimension.size.value) ||
                     (limit.multiple != 0 && dimension.size.value % limit.multiple != 0);
            }));
  };
  return std::ranges::any_of(library.needs, isUnmet) ||
         std::ranges::any_of(library.limits, isPassed) ||
         (!library.versionedBy.empty() && settings.cudnn) || settings.isEnabled(Rule::TileWaste);
}

} // namespace

std::string_view SizeScope::textOf(const std::string &path) const {
  const SourceFile *file = files.read(path);
  return file ? file->text() : std::string_view();
}

bool SizeScope::isTest(const std::string &file) const {
  return hasPartIn("tests", path::relative(directory, file));
}

bool SizeScope::isSideScript(const std::string &file) const {
  std::string relative = path::relative(directory, file);
  return path::extension(file) == ".py" && contains(relative, "/") &&
         hasPartIn("side-scripts", relative);
}

bool SizeScope::isPythonConfig(const std::string &file) const {
  std::string_view text = path::extension(file) == ".py" ? textOf(file) : "";
  if (text.empty() || text.starts_with("class ") || contains(text, "\nclass "))
    return false;
  return namesModelClass(text) ||
         hasPartIn("config-folders", path::relative(directory, path::parent(file)));
}

std::string SizeScope::cacheKey() const {
  std::string key = serialise(wantsOverhead());
  for (const GemmWrapper &wrapper : settings.gemmWrappers)
    key += serialise(wrapper.function, wrapper.roles);
  return key;
}

void SizeScope::decideDeviceTests(
    SizeFacts &facts,
    const std::function<SizeFacts(Arch, const std::set<std::string> &)> &follow) const {
  for (Arch gpu : capabilities) {
    std::set<std::string> entries;
    for (const LibraryCall &call : facts.calls)
      if (call.behindDeviceTest && !call.capability && dependsOnGpu(call, gpu, settings))
        entries.insert(call.entry);
    if (entries.empty())
      continue;
    for (LibraryCall &call : follow(gpu, entries).calls) {
      call.capability = gpu.number;
      facts.calls.push_back(std::move(call));
    }
  }
}

Unresolved workerFailure(const std::string &path, const JobResult &result) {
  if (result.wasStopped())
    return {{path}, "the run was stopped before sizes were followed here"};
  return {{path},
          "sizes were not followed here: the worker " + result.failure,
          Unresolved::Kind::WorkerFailed};
}

} // namespace cuarch
