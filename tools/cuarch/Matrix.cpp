#include "Rules/Matrix.h"

#include "Commands.h"
#include "Console.h"
#include "Fix/Write/Diff.h"
#include "Project/Exclusion.h"
#include "Project/MarkedSection.h"
#include "Project/Release.h"
#include "Report/Check.h"
#include "Report/MatrixReport.h"
#include "Rules/GpuTable.h"
#include "Run/Sources/SourceStage.h"
#include "Support/Collections.h"
#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/Save.h"
#include "Support/Strings.h"

namespace cuarch::tool {
namespace {

/// Those of the targets, where any has declared GPUs.
SourceAnalysis readSourcesOf(const std::vector<PlannedTarget> &targets, Project &project,
                             const Request &request, FileSystem &files) {
  if (std::ranges::all_of(targets, [](const PlannedTarget &each) { return each.gpus().empty(); }))
    return {};
  // A source that no build compiles has no row.
  project.selection.files.clear();
  project.selection.includers.clear();
  IgnoreComments comments(files);
  return analyseSources(project, request, {}, comments, files);
}

int publish(const GpuTable &table, const Options &options, FileSystem &files) {
  const bool writes = !options.writeTable.empty();
  const std::string &given = writes ? options.writeTable : options.checkTable;
  const std::string file = path::resolve(options.request.directory, given);
  if (table.builds.empty())
    throw Error("no CUDA build was found, so there is no table");
  // The table is the same wherever the command is run.
  const std::string root = repositoryRoot(path::parent(file), files);
  const SourceFile &old = writes && !files.exists(file) ? files.put(file, "") : files.require(file);
  const SourceFile now(
      file, old.bytesAfter({replaceMarkedSection(
                old, renderGpuTableMarkdown(table, {root.empty() ? path::parent(file) : root}))}));
  const std::string name = escapeControls(given);
  if (now.text() == old.text()) {
    print(concat("The table of GPUs in ", name, " is up to date.\n"));
    return 0;
  }
  if (writes) {
    saveFile(file, now.bytes());
    print(concat("Wrote the table of GPUs to ", name, ".\n"));
    return 0;
  }
  for (const std::string &line : splitWords(fix::unifiedDiff(given, old.text(), now.text()), "\n"))
    print(escapeControls(line) + '\n');
  print(concat("\nThe table of GPUs in ", name, " is out of date; renew it with --write.\n"));
  return 1;
}

} // namespace

int runMatrix(const Options &options) {
  const bool publishes = !options.writeTable.empty() || !options.checkTable.empty();
  if (publishes && (options.rowKind == "target" || options.format == Format::Json))
    throw Error("--write and --check work on the Markdown table of --by gpu");
  if (!options.writeTable.empty() && !options.checkTable.empty())
    throw Error("give --write or --check, not both");
  Request request = options.request;
  // A published table says nothing of one machine's build folder.
  request.findDatabase = !publishes;
  FileSystem files;
  Project project = readProject(request, files);
  const bool isByGpu = publishes || options.rowKind == "gpu";
  request.wantsKernels = isByGpu;
  const std::vector<PlannedTarget> targets =
      isByGpu ? targetsOfRelease(project.plan, project.selection) : project.plan.targets();
  const SourceAnalysis sources = readSourcesOf(targets, project, request, files);
  std::vector<Unresolved> unresolved = unresolvedOf(project);
  appendAll(unresolved, sources.result.unresolved);
  sortUnique(unresolved);

  const Terminal terminal = terminalFor(options);
  if (isByGpu) {
    const GpuTable table = gpuTableOf(targets, sources.support, sources.facts);
    if (publishes)
      return publish(table, options, files);
    print(options.format == Format::Json       ? renderGpuTableJson(table, unresolved, terminal)
          : options.format == Format::Markdown ? renderGpuTableMarkdown(table, terminal)
                                               : renderGpuTableText(table, terminal));
    return 0;
  }
  auto render = options.format == Format::Json       ? renderMatrixJson
                : options.format == Format::Markdown ? renderMatrixMarkdown
                                                     : renderMatrixText;
  print(render({matrixOf(project.plan, project.selection, sources.support), unresolved,
                toolkitsInWords(project.plan)},
               terminal));
  return 0;
}

} // namespace cuarch::tool
