#include "Model/HostPaths.h"

#include "Arch/Catalog.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

bool leadsOn(const HostStep &step) {
  return step.kind != HostStep::Kind::OptIn && step.from != step.to;
}

GpuMask gpusIn(const std::map<std::string, GpuMask> &reaching, const std::string &function) {
  auto found = reaching.find(function);
  return found == reaching.end() ? everyGpu : found->second;
}

std::map<std::string, GpuMask> propagate(const std::vector<HostStep> &steps,
                                         GpuMask HostStep::*passing) {
  std::map<std::string, GpuMask> reaching;
  for (const HostStep &step : steps)
    if (leadsOn(step))
      reaching[step.to] = 0;
  for (bool grew = true; grew;) {
    grew = false;
    for (const HostStep &step : steps) {
      if (!leadsOn(step))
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

HostPaths::HostPaths(std::vector<HostStep> steps)
    : steps_(std::move(steps)), reaching_(propagate(steps_, &HostStep::gpus)),
      possiblyReaching_(propagate(steps_, &HostStep::possibleGpus)) {}

GpuMask HostPaths::gpusReaching(const std::string &function) const {
  return gpusIn(reaching_, function);
}

GpuMask HostPaths::gpusPossiblyReaching(const std::string &function) const {
  return gpusIn(possiblyReaching_, function);
}

std::set<std::string> HostPaths::entriesTo(const std::set<std::string> &functions) const {
  if (functions.empty())
    return {};
  std::map<std::string_view, std::vector<std::string_view>> callers;
  for (const HostStep &step : steps_)
    if (leadsOn(step) && step.possibleGpus)
      callers[step.to].push_back(step.from);

  std::set<std::string> entries;
  std::set<std::string_view> seen(functions.begin(), functions.end());
  for (std::vector<std::string_view> work(seen.begin(), seen.end()); !work.empty();) {
    std::string callee(work.back());
    work.pop_back();
    if (!reaching_.contains(callee))
      entries.insert(callee);
    if (auto found = callers.find(callee); found != callers.end())
      for (std::string_view caller : found->second)
        if (seen.insert(caller).second)
          work.push_back(caller);
  }
  return entries;
}

} // namespace cuarch
