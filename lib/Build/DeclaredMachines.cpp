#include "Build/DeclaredMachines.h"

#include "Build/Planner.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

/// The setting that gives the build a list for this GPU, where its own list is unknown and that
/// setting was seen to settle it.
std::vector<Switch> listFor(Arch capability, const ArchRequest &request) {
  const std::string remedy = request.doubt ? request.doubt->remedy : "";
  if (request.status != ArchRequest::Status::Unknown)
    return {};
  if (contains(remedy, "--env TORCH_CUDA_ARCH_LIST="))
    return {{Switch::Kind::Environment, "TORCH_CUDA_ARCH_LIST", capability.dotted()}};
  if (contains(remedy, "-D CMAKE_CUDA_ARCHITECTURES="))
    return {{Switch::Kind::Define, "CMAKE_CUDA_ARCHITECTURES", std::to_string(capability.number)}};
  return {};
}

} // namespace

std::vector<Target> DeclaredMachines::rowsOf(const PlannedTarget &planned,
                                             std::vector<Unresolved> &stops) {
  const Target &own = planned.target;
  // A CMake project can learn what `native` stands for, and put something else in its place.
  const bool asksGpu =
      own.request.status == ArchRequest::Status::BuildMachine &&
      (!own.request.asksForNative || planned.configuration.invocation.kind == BuildKind::CMake);
  std::vector<Target> rows;
  std::set<std::string> built;
  for (const Gpu &gpu : planned.gpus()) {
    std::vector<Switch> list = listFor(gpu.capability, own.request);
    if (!asksGpu && list.empty())
      return {};
    auto [slot, isNew] = readings_.try_emplace(
        {&planned.configuration, gpu.capability, asksGpu ? "" : list[0].name});
    if (isNew) {
      Invocation invocation = planned.configuration.invocation;
      invocation.gpu = gpu.capability;
      invocation.gpuVisible |= own.request.asksForNative;
      slot->second = readWith(std::move(invocation), list, files_);
    }
    if (const std::optional<Stop> &stop = slot->second.stop) {
      stops.push_back(
          {(stop->place ? stop->place : own.place).place(),
           concat("the build stops here for ", gpu.label(), ": ", trim(stop->message))});
      continue;
    }
    for (Target row : slot->second.targets) {
      std::erase_if(row.sources, [&](const Source &source) {
        return !holds(own.sources, source.path, &Source::path);
      });
      if (row.place != own.place || row.sources.empty())
        continue;
      if (!row.request.isKnown() ||
          PlannedTarget{planned.ref, planned.build, planned.configuration, row}.isRefused())
        return {};
      for (const Source &source : row.sources)
        built.insert(source.path);
      row.name = own.name;
      row.gpus = {{gpu}};
      row.request.addDoubt(own.request.doubt);
      rows.push_back(std::move(row));
    }
  }
  auto isBuilt = [&](const Source &source) { return built.contains(source.path); };
  return std::ranges::all_of(own.sources, isBuilt) ? rows : std::vector<Target>();
}

} // namespace cuarch
