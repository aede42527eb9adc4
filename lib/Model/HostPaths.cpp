#include "Model/HostPaths.h"

#include "Arch/Catalog.h"
#include "Arch/Loading.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

bool leadsOn(const HostStep &step) {
  using enum HostStep::Kind;
  return (step.kind == Call || step.kind == Launch || step.kind == ClusterLaunch) &&
         step.from != step.to;
}

GpuMask gpusIn(const std::map<std::string, GpuMask> &reaching, const std::string &function) {
  auto found = reaching.find(function);
  return found == reaching.end() ? everyGpu : found->second;
}

using Functions = std::set<std::string_view>;
using Calls = std::map<std::string_view, std::vector<std::string_view>>;

Functions closureOf(Functions found, const Calls &calls) {
  for (std::vector work(found.begin(), found.end()); !work.empty();) {
    auto next = calls.find(work.back());
    work.pop_back();
    if (next != calls.end())
      for (std::string_view function : next->second)
        if (found.insert(function).second)
          work.push_back(function);
  }
  return found;
}

/// Functions that only call each other are entered from outside, like one that has no caller.
Functions findCyclicEntries(const std::vector<HostStep> &steps) {
  Calls callees;
  Calls callers;
  for (const HostStep &step : steps)
    if (leadsOn(step) && step.possibleGpus) {
      callees[step.from].push_back(step.to);
      callers[step.to].push_back(step.from);
    }
  Functions uncalled;
  for (const auto &[function, called] : callees)
    if (!callers.contains(function))
      uncalled.insert(function);
  const Functions anchored = closureOf(std::move(uncalled), callees);
  Functions entries;
  for (const auto &[function, called] : callees)
    if (!anchored.contains(function) && !isFileLocal(function) &&
        std::ranges::includes(closureOf({function}, callees), closureOf({function}, callers)))
      entries.insert(function);
  return entries;
}

std::map<std::string, GpuMask> propagate(const std::vector<HostStep> &steps,
                                         const Functions &entries, GpuMask HostStep::*passing) {
  std::map<std::string, GpuMask> reaching;
  for (const HostStep &step : steps)
    if (leadsOn(step) && !entries.contains(step.to))
      reaching[step.to] = 0;
  for (bool grew = true; grew;) {
    grew = false;
    for (const HostStep &step : steps) {
      if (!leadsOn(step) || entries.contains(step.to))
        continue;
      GpuMask &gpus = reaching[step.to];
      GpuMask more = gpusIn(reaching, step.from) & step.*passing & ~gpus;
      gpus |= more;
      grew |= more != 0;
    }
  }
  return reaching;
}

} // namespace

std::string functionIdentity(std::string_view name, std::string_view qualifiedName,
                             size_t parameters, std::string_view file) {
  return concat(name, '\n', qualifiedName, '\n', parameters, '\n', file);
}

std::string unknownCaller() { return functionIdentity("", "", 0, "."); }

std::string unqualifiedName(std::string_view identity) {
  return std::string(identity.substr(0, identity.find('\n')));
}

std::string scopeName(std::string_view identity) {
  std::string qualified = split(identity, '\n').at(1);
  std::vector<std::string> scopes = splitWords(qualified.substr(0, qualified.find('<')), ":");
  if (!scopes.empty() && scopes.back() == unqualifiedName(identity))
    scopes.pop_back();
  return scopes.empty() ? "" : scopes.back();
}

bool isFileLocal(std::string_view identity) { return !identity.ends_with('\n'); }

GpuMask maskOf(Arch capability) {
  const std::vector<Architecture> &known = Catalog::builtin().architectures;
  size_t nearest = 0;
  for (size_t index = 0; index < known.size(); ++index)
    if (known[index].arch <= capability && known[nearest].arch <= known[index].arch)
      nearest = index;
  return GpuMask{1} << nearest;
}

GpuMask gpusThatCouldLoad(Arch virtualArch) {
  GpuMask gpus = 0;
  for (const Architecture &known : Catalog::builtin().architectures)
    if (canLoad(Image::ptx(virtualArch), known.arch))
      gpus |= maskOf(known.arch);
  return gpus;
}

HostPaths::HostPaths(std::vector<HostStep> steps) : steps_(std::move(steps)) {
  const Functions decided = targetsOf(HostStep::Kind::Decides);
  Functions doubted;
  for (const HostStep &step : steps_)
    if (step.kind == HostStep::Kind::Relies && decided.contains(step.to))
      doubted.insert(step.from);
  for (HostStep &step : steps_)
    if (doubted.contains(step.from))
      step.gpus = 0;
  const Functions entries = findCyclicEntries(steps_);
  reaching_ = propagate(steps_, entries, &HostStep::gpus);
  possiblyReaching_ = propagate(steps_, entries, &HostStep::possibleGpus);
}

GpuMask HostPaths::gpusReaching(const std::string &function) const {
  return gpusIn(reaching_, function);
}

GpuMask HostPaths::gpusPossiblyReaching(const std::string &function) const {
  return gpusIn(possiblyReaching_, function);
}

Functions HostPaths::targetsOf(HostStep::Kind kind) const {
  Functions found;
  for (const HostStep &step : steps_)
    if (step.kind == kind)
      found.insert(step.to);
  return found;
}

Functions HostPaths::onWayTo(const std::set<std::string> &functions) const {
  if (functions.empty())
    return {};
  Calls callers;
  for (const HostStep &step : steps_)
    if (leadsOn(step) && step.possibleGpus)
      callers[step.to].push_back(step.from);
  return closureOf({functions.begin(), functions.end()}, callers);
}

std::set<std::string> HostPaths::entriesTo(const std::set<std::string> &functions) const {
  const Functions offered = targetsOf(HostStep::Kind::Offers);
  std::set<std::string> entries;
  for (std::string_view function : onWayTo(functions)) {
    const auto known = reaching_.find(std::string(function));
    // Otherwise another file makes its own instantiation, and has the steps to it.
    const bool isShared = !contains(function, "<") || offered.contains(function);
    if (known == reaching_.end() || (known->second != everyGpu && isShared))
      entries.emplace(function);
  }
  return entries;
}

std::set<std::string> HostPaths::reliedOnBy(const std::set<std::string> &functions) const {
  const Functions onWay = onWayTo(functions);
  std::set<std::string> names;
  for (const HostStep &step : steps_)
    if (step.kind == HostStep::Kind::Relies && onWay.contains(step.from) && gpusReaching(step.from))
      names.insert(step.to);
  return names;
}

} // namespace cuarch
