#include "Commands.h"
#include "Console.h"
#include "Lsp/ClangDatabase.h"
#include "Project/SettingsResolver.h"
#include "Run/Database.h"
#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/Save.h"
#include "Support/Strings.h"
#include "Support/Walk.h"

namespace cuarch::tool {
namespace {

/// Reads 90a, sm_90a, compute_90a or 9.0a, or a GPU's name.
Arch parseArch(std::string_view text) {
  std::string_view number = text.substr(text.find('_') + 1);
  std::optional<Arch> arch =
      contains(number, ".") ? Arch::parseDotted(number) : Arch::parse(number);
  if (arch && Catalog::builtin().isReal(*arch))
    return *arch;
  if (std::optional<Gpu> gpu = Catalog::builtin().findGpu(text))
    return gpu->capability;
  throw Error(concat("--arch takes an architecture such as sm_90a, or a GPU, not '", text, "'"));
}

} // namespace

int runCompdb(const Options &options) {
  const Request &request = options.request;
  FileSystem files;
  const SourceFile *database = findDatabase(request, files);
  if (!database)
    throw Error("there is no compile_commands.json here or in build; name its folder with -p");
  ClangView view{.hostPass = options.pass == "host",
                 .toolkit =
                     settingsOf(request.directory, request.overrides, files).toolkits.back()};
  if (!options.arch.empty())
    view.arch = parseArch(options.arch);
  std::string translation = translateDatabase(*database, view, files);
  if (options.output.empty()) {
    print(translation);
    return 0;
  }
  std::string output = path::resolve(request.directory, options.output);
  if (files.isDirectory(output))
    output = path::resolve(output, "compile_commands.json");
  if (realPath(output) == realPath(database->path()))
    throw Error("the translation would replace the build's own database; write it elsewhere",
                {output});
  saveFile(output, translation);
  return 0;
}

} // namespace cuarch::tool
