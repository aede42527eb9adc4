#include "Verify/Torch.h"

#include "Arch/Spellings.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// `arch`, else its plain form, else an older one that the release takes. That is never one with an
/// `a` form, for which a project may bring in sources that no other GPU can run.
Arch nearestTaken(Arch arch, const TorchRelease &release) {
  for (const Arch same : {arch, arch.plain()})
    if (release.entries.contains(same.dotted()))
      return same;
  const Catalog &catalog = Catalog::builtin();
  Arch nearest = arch;
  for (const Architecture &older : catalog.architectures)
    if (older.arch < arch && !older.integrated && release.entries.contains(older.arch.dotted()) &&
        !catalog.isReal({older.arch.number, Arch::Suffix::Specific}))
      nearest = older.arch;
  return nearest;
}

} // namespace

std::string pythonOf(const Recipe &recipe) {
  if (recipe.kind == Recipe::Kind::Command) {
    const std::string &program = recipe.arguments.front();
    if (path::filename(program).starts_with("python"))
      return program;
    if (path::filename(program).starts_with("pip") && contains(program, "/"))
      return path::parent(program) + "/python";
  }
  return findProgram("python", recipe.environment) ? "python" : "python3";
}

std::optional<Version> installedTorch(const Recipe &recipe) {
  const std::string python = pythonOf(recipe);
  if (!findProgram(python, recipe.environment, recipe.directory))
    return std::nullopt;
  const Finished asked =
      capture({{python, "-c", "from importlib.metadata import version; print(version('torch'))"},
               recipe.directory,
               recipe.environment});
  const std::vector<std::string> lines = splitWords(asked.output, "\n");
  if (asked.status != 0 || lines.empty())
    return std::nullopt;
  // "2.5.1+cu124", "2.5.1.post303", "2.6.0a0".
  const std::string_view version = lines.back();
  return Version::parse(trim(version.substr(0, version.find_first_not_of("0123456789.")), "."));
}

std::string torchListNear(const ImageSet &images, Version torch) {
  const TorchRelease &release = Catalog::builtin().torchRelease(torch);
  ImageSet taken;
  for (const Image &image : images) {
    const Arch arch = nearestTaken(image.arch, release);
    taken.insert({image.kind, arch, arch});
  }
  return join(writeTorchList(taken), ";");
}

} // namespace cuarch
