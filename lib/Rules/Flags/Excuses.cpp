// Findings on builds that may not be meant for the GPUs in question. Each gets an assumption.
#include "Arch/Loading.h"
#include "Rules/Flags/Common.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace cuarch {

namespace {

bool isStandalone(const PlannedTarget &planned) {
  return planned.configuration.invocation.kind == BuildKind::StandaloneList;
}

/// Gives the assumption to each finding on coverage whose targets all pass the test.
void excuse(Findings &findings, const std::function<bool(TargetRef)> &test,
            const char *assumption) {
  for (Finding &finding : findings)
    if (traitsOf(finding.rule).wants != RuleTraits::Wants::Nothing && !finding.targets.empty() &&
        std::ranges::all_of(finding.targets, test))
      finding.assumption = assumption;
}

/// Where a script is seen to give the project's own build a list, a list that goes elsewhere is a
/// dependency's, which may be meant for some GPUs only.
void excuseDependencies(const BuildPlan &plan, Findings &findings) {
  if (std::ranges::none_of(plan.targets(), [](const PlannedTarget &planned) {
        const ArchRequest &request = planned.target.request;
        return !isStandalone(planned) && !planned.configuration.via.empty() && request.isKnown() &&
               !request.isDefault();
      }))
    return;
  excuse(
      findings, [&](TargetRef ref) { return isStandalone(plan.at(ref)); },
      "what this list builds, outside the project, is meant for every GPU");
}

/// A target may wrap kernels that CMake fetches, and that are written for some GPUs only.
void excuseFetchedSources(const BuildPlan &plan, Findings &findings) {
  auto isFetched = [&](TargetRef ref) {
    const Target &target = plan.at(ref).target;
    return !target.sources.empty() && plan.at(ref).configuration.reading.targets.size() > 1 &&
           std::ranges::all_of(target.sources, [](const Source &source) {
             return contains(source.path, "/_deps/");
           });
  };
  excuse(findings, isFetched, "these sources, which the build fetches, are meant for every GPU");
}

/// A module that compiles on first use, for `a` or `f` targets alone, holds a kernel that is
/// written for those GPUs. Its callers choose whether to load it.
void excuseSpecificModules(const BuildPlan &plan, Findings &findings) {
  auto isSpecificModule = [&](TargetRef ref) {
    const PlannedTarget planned = plan.at(ref);
    const Invocation &invocation = planned.configuration.invocation;
    const ArchSet archs = virtualArchsOf(planned.target.request.images());
    return invocation.kind == BuildKind::Python && !invocation.place &&
           !path::filename(invocation.path).starts_with("setup") && !archs.empty() &&
           std::ranges::none_of(archs, &Arch::isPlain);
  };
  excuse(findings, isSpecificModule,
         "this module, which compiles on first use, is loaded on every GPU");
}

/// A script that builds a target only on some GPUs builds something else, or nothing, on the
/// others.
void excuseMachineChoices(const BuildPlan &plan, Findings &findings) {
  for (Finding &finding : findings)
    if (traitsOf(finding.rule).wants == RuleTraits::Wants::DeclaredGpus &&
        !finding.targets.empty() && std::ranges::all_of(finding.targets, [&](TargetRef ref) {
          return plan.at(ref).target.dependsOnGpu && plan.at(ref).target.request.isKnown();
        }))
      finding.assumption = "what the script builds on some GPUs only is meant for the others too";
}

/// What a build falls back to with no GPU ships to nobody, where the project's own scripts give
/// that target a list that serves the GPUs.
void excuseFallbackLists(const BuildPlan &plan, Findings &findings) {
  const std::vector<PlannedTarget> all = plan.targets();
  for (Finding &finding : findings) {
    auto isOverridden = [&](TargetRef ref) {
      const PlannedTarget own = plan.at(ref);
      auto serves = [&](const PlannedTarget &other) {
        const ArchRequest &request = other.target.request;
        return !other.configuration.via.empty() && other.target.name == own.target.name &&
               other.target.place == own.target.place && request.isKnown() &&
               !request.isDefault() && std::ranges::all_of(finding.archs, [&](Arch capability) {
                 return loadedImage(request.images(), capability).has_value();
               });
      };
      // A pyproject.toml starts its wheel build itself, and that one is shipped.
      return own.configuration.via.empty() && own.configuration.noGpuBecause.empty() &&
             !own.configuration.invocation.gpuVisible && std::ranges::any_of(all, serves);
    };
    if (traitsOf(finding.rule).wants == RuleTraits::Wants::DeclaredGpus &&
        finding.level > Level::Note && !finding.targets.empty() &&
        std::ranges::all_of(finding.targets, isOverridden))
      finding.assumption =
          "it is built with no GPU, and without the list that the project's own scripts pass";
  }
}

/// Among builds for other GPUs, one for Jetson boards alone is not meant for those.
void excuseJetsonBuilds(const BuildPlan &plan, Findings &findings) {
  auto isForBoards = [](const PlannedTarget &planned) {
    return isForJetsonAlone(planned.target.request.images());
  };
  if (std::ranges::all_of(plan.targets(), [&](const PlannedTarget &planned) {
        return !hasSoundList(planned) || isForBoards(planned);
      }))
    return;
  for (Finding &finding : findings)
    if (traitsOf(finding.rule).wants == RuleTraits::Wants::DeclaredGpus &&
        !finding.targets.empty() && std::ranges::none_of(finding.archs, isIntegrated) &&
        std::ranges::all_of(finding.targets, [&](TargetRef ref) {
          return isForBoards(plan.at(ref)) && plan.at(ref).siblings().empty();
        }))
      finding.assumption = "this build for Jetson boards is meant for the other GPUs too";
}

/// A CMakeLists.txt that neither the setup.py beside it nor any script starts is mostly kept for
/// editors and debugging. It ships to no newer GPU.
void excuseDevelopmentBuilds(const BuildPlan &plan, Findings &findings) {
  auto isForDevelopment = [&](TargetRef ref) {
    const BuildRoot &root = plan.builds[ref.build].root;
    auto isOther = [&](const Build &build) { return build.root != root; };
    auto others = plan.builds | std::views::filter(isOther);
    return root.kind == BuildKind::CMake &&
           std::ranges::any_of(others,
                               [&](const Build &build) {
                                 return build.root.path == path::parent(root.path) + "/setup.py" &&
                                        build.unresolved.empty();
                               }) &&
           std::ranges::none_of(
               others, [&](const Build &build) { return build.filesRead.contains(root.path); });
  };
  for (Finding &finding : findings)
    if (traitsOf(finding.rule).wants == RuleTraits::Wants::FallbackPtx &&
        !finding.targets.empty() && std::ranges::all_of(finding.targets, isForDevelopment))
      finding.assumption =
          "this CMake build is shipped, though the setup.py beside it does not use it";
}

/// Whether the name ends in the number of the target's one architecture, as `ops._sm90` does.
bool isNamedForArch(const Target &target) {
  const ArchSet archs = virtualArchsOf(target.request.images());
  const std::string name(trim(toLower(target.name), "af"));
  return archs.size() == 1 && (name.ends_with(concat("sm", archs.begin()->number)) ||
                               name.ends_with(concat('_', archs.begin()->number)));
}

/// A project may make one package, or one module, for each GPU, and leave the choice to the user or
/// to its Python.
void excuseBuildsPerGpu(const BuildPlan &plan, Findings &findings) {
  const std::vector<PlannedTarget> all = plan.targets();
  for (Finding &finding : findings) {
    auto leavesGpusToOthers = [&](TargetRef ref, bool trustsName) {
      const PlannedTarget own = plan.at(ref);
      const bool isNamed = trustsName && isNamedForArch(own.target);
      return std::ranges::all_of(finding.archs, [&](Arch capability) {
        return std::ranges::any_of(all, [&](const PlannedTarget &other) {
          return (own.isSplitWith(other) ||
                  (isNamed && &other.configuration == &own.configuration &&
                   other.target.name != own.target.name)) &&
                 loadVerdict(other.target.request.images(), capability) <
                     loadVerdict(own.target.request.images(), capability);
        });
      });
    };
    auto holdsForAll = [&](bool trustsName) {
      return std::ranges::all_of(
          finding.targets, [&](TargetRef ref) { return leavesGpusToOthers(ref, trustsName); });
    };
    if (traitsOf(finding.rule).wants != RuleTraits::Wants::DeclaredGpus ||
        finding.level <= Level::Note || finding.targets.empty() || finding.archs.empty() ||
        !holdsForAll(true))
      continue;
    finding.isUnsettled = finding.assumption.empty() && !holdsForAll(false);
    finding.assumption = "this build is meant for the GPUs that the project has other builds for";
  }
}

} // namespace

void noteAssumedAudiences(const BuildPlan &plan, Findings &findings) {
  excuseDependencies(plan, findings);
  excuseFetchedSources(plan, findings);
  excuseSpecificModules(plan, findings);
  excuseMachineChoices(plan, findings);
  excuseFallbackLists(plan, findings);
  excuseJetsonBuilds(plan, findings);
  excuseDevelopmentBuilds(plan, findings);
  excuseBuildsPerGpu(plan, findings);
}

} // namespace cuarch
