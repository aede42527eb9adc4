#include "Fix/Search/Trial.h"

#include "Build/Planner.h"
#include "Support/Collections.h"

namespace cuarch::fix {

Trial::Trial(const Patch &patch, FixContext &original, const PlanSnapshot &before,
             AddedImageCheck &addedImages)
    : files_(&original.files), context_(plan_, files_, original.services),
      snapshot_(plan_, buildsReading(patch, original), read(patch, original)) {
  addedImages.startTrial(files_);
  differences_ = compare(before, snapshot_, addedImages);
}

std::vector<size_t> Trial::buildsReading(const Patch &patch, FixContext &context) {
  std::vector<size_t> indices;
  for (const auto &[path, replacements] : patch.files())
    appendAll(indices, context.buildsReading(path));
  sortUnique(indices);
  return indices;
}

std::vector<Finding> Trial::read(const Patch &patch, FixContext &original) {
  patch.apply(original.files, files_);
  for (size_t index : buildsReading(patch, original)) {
    const Build &build = original.plan.builds[index];
    plan_.builds.push_back(planBuild(build.root, build.settings, files_));
  }
  return original.services.judge(plan_, files_);
}

} // namespace cuarch::fix
