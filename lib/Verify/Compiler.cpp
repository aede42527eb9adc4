#include "Verify/Compiler.h"

#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"
#include "Verify/Disk.h"

#include <algorithm>

namespace cuarch {
namespace {

std::vector<std::string> usualCompilers(const Environment &environment) {
  std::vector<std::string> candidates = splitWords(valueIn(environment, "CUDACXX"));
  candidates.resize(std::min<size_t>(candidates.size(), 1));
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const std::string home = valueIn(environment, variable); !home.empty())
      candidates.push_back(home + "/bin/nvcc");
  candidates.insert(candidates.end(), {"nvcc", "/usr/local/cuda/bin/nvcc"});
  return candidates;
}

} // namespace

std::optional<Toolkit> Compiler::toolkit() const {
  std::optional<Toolkit> known = Catalog::builtin().toolkit(version);
  if (known) {
    known->version = version;
    known->root = root();
  }
  return known;
}

std::string Compiler::root() const { return path::parent(path::parent(realPath(path))); }

std::optional<Compiler> askCompiler(const std::string &program, const Environment &environment) {
  const std::optional<std::string> found = findProgram(program, environment);
  if (!found)
    return std::nullopt;
  Command command{.arguments = {*found, "--version"}, .environment = environment};
  // nvcc reads these first, and would stop at an architecture that it does not know.
  command.environment.erase("NVCC_PREPEND_FLAGS");
  command.environment.erase("NVCC_APPEND_FLAGS");
  const std::string banner = capture(command).output;
  // "Cuda compilation tools, release 13.0, V13.0.88"
  const size_t at = banner.find(", V", banner.find("Cuda compilation tools"));
  if (at == std::string::npos)
    return std::nullopt;
  const std::string rest = banner.substr(at + 3);
  const auto version = Version::parse(rest.substr(0, rest.find_first_not_of("0123456789.")));
  return version ? std::optional(Compiler{*found, *version}) : std::nullopt;
}

std::optional<Compiler> findCompiler(const Environment &environment) {
  for (const std::string &candidate : usualCompilers(environment))
    if (auto compiler = askCompiler(candidate, environment))
      return compiler;
  return std::nullopt;
}

std::optional<Compiler> findCompiler(const Environment &environment, Version release) {
  std::vector<std::string> candidates = usualCompilers(environment);
  for (const std::string &folder : splitWords(valueIn(environment, "PATH"), ":"))
    candidates.push_back(folder + "/nvcc");
  for (const std::string &root : {"/usr/local/cuda-" + release.majorMinor(),
                                  "/opt/cuda-" + release.majorMinor(), std::string("/opt/cuda")})
    candidates.push_back(root + "/bin/nvcc");
  for (const std::string &candidate : candidates)
    if (auto compiler = askCompiler(candidate, environment);
        compiler && compiler->version.withoutPatch() == release)
      return compiler;
  return std::nullopt;
}

void selectCompiler(const Compiler &compiler, Environment &environment) {
  const std::optional<Compiler> onPath = askCompiler("nvcc", environment);
  if (!onPath || onPath->version != compiler.version)
    environment["PATH"] = concat(path::parent(compiler.path), ':', valueIn(environment, "PATH"));
  else if (findCompiler(environment)->version == compiler.version)
    return;
  environment["CUDACXX"] = compiler.path;
  for (const char *variable : {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"})
    environment[variable] = compiler.root();
}

std::optional<Compiler> findAssembler(const std::optional<Compiler> &compiler,
                                      const Environment &environment) {
  if (compiler)
    if (auto beside = askCompiler(compiler->root() + "/bin/ptxas", environment))
      return beside;
  return askCompiler("ptxas", environment);
}

} // namespace cuarch
