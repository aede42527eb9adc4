#include "Report/Binary/Reports.h"
#include "Report/Binary/Wording.h"
#include "Report/MatrixReport.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

using Regression = Comparison::Regression;

/// There is an image for the GPU, and the driver is why nothing loads.
bool hasOldDriver(const GpuOutcome &outcome) {
  return outcome.verdict == Verdict::NoImage && outcome.newerDriver != 0;
}

/// "525 or newer", or where declared GPUs differ "525 or newer on a100; 570 or newer on b200".
std::string driverInWords(const FileImages &file, bool gpusDeclared) {
  std::map<unsigned, std::vector<Gpu>> byDriver;
  for (const GpuOutcome &outcome : file.gpus)
    if (const unsigned driver = std::max(outcome.driver, outcome.newerDriver);
        driver && gpusDeclared)
      byDriver[driver].push_back(outcome.gpu);
  std::vector<std::string> parts;
  parts.reserve(byDriver.size());
  for (const auto &[driver, gpus] : byDriver)
    parts.push_back(
        concat(driver, " or newer", byDriver.size() > 1 ? " on " + gpuNamesInWords(gpus) : ""));
  std::string text = file.driver ? concat(file.driver, " or newer") : "not known";
  if (!parts.empty())
    text = join(parts, "; ");
  if (file.runtime)
    text += concat(", with the shared CUDA ", file.runtime, " runtime");
  if (file.ptxDriver > file.driver)
    text += concat("; ", file.ptxDriver, " to compile the PTX");
  return text;
}

std::string growth(const Comparison::Sizes &sizes) {
  if (sizes.before == sizes.after)
    return {};
  return sizes.after > sizes.before ? "+" + sizeInWords(sizes.after - sizes.before)
                                    : "-" + sizeInWords(sizes.before - sizes.after);
}

std::string regressionInWords(const Regression &regression) {
  const std::string gpus = gpuNamesInWords(regression.gpus);
  const std::string kernels = counted(regression.kernels.size(), "kernel");
  const bool one = regression.kernels.size() == 1;
  switch (regression.kind) {
  case Regression::Kind::GpuLost:
    return concat(gpus, " can no longer load anything");
  case Regression::Kind::KernelsLost:
    if (regression.gpus.empty())
      return concat(kernels, one ? " is" : " are", " gone");
    return concat(gpus, " can no longer load ", kernels);
  case Regression::Kind::NeedsJit:
    return concat(kernels, one ? " falls" : " fall", " back from a cubin to PTX on ", gpus);
  case Regression::Kind::DriverRaised:
    return concat("the oldest driver rises from ", regression.driverBefore, " to ",
                  regression.driverAfter, " on ", gpus);
  }
  return {};
}

class Writer {
public:
  Writer(const Terminal &terminal, bool allKernels, bool gpusDeclared)
      : terminal_(terminal), allKernels_(allKernels), gpusDeclared_(gpusDeclared) {}

  std::string file(const FileImages &file) const {
    const std::string name = terminal_.paint(fileInWords(file.path, terminal_), Tone::Bold);
    if (!file.hasCode())
      return concat(name, ": no device code\n");
    std::string out =
        concat(name, ": ", sizeInWords(file.size), ", ", counted(file.containers, "container"),
               file.toolkit ? ", from CUDA " + file.toolkit->majorMinor() : "", '\n');
    out += images(file);
    out += labelledLine("driver", Tone::Faint, driverInWords(file, gpusDeclared_), terminal_);
    if (!file.emptyLinks.empty())
      out += labelledLine("link", Tone::Bad,
                          concat("the device link for ", archsInWords(file.emptyLinks),
                                 " holds no function: its objects are for other architectures"),
                          terminal_);
    return out + verdicts(file) + lacks(file) + compiledOutLines(file, "", allKernels_, terminal_) +
           members(file);
  }

  std::string comparison(const Comparison &comparison) const {
    std::string out = concat(
        terminal_.paint("against " + fileInWords(comparison.against, terminal_), Tone::Bold), '\n');
    const auto row = [](std::string name, const Comparison::Sizes &sizes) {
      return std::vector<Cell>{
          {std::move(name)},
          {sizes.before ? sizeInWords(sizes.before) : "-"},
          {sizes.after ? sizeInWords(sizes.after) : "-"},
          {growth(sizes), sizes.after > sizes.before ? Tone::Warning : Tone::Plain}};
    };
    std::vector<std::vector<Cell>> table{{{}, {"before", Tone::Faint}, {"now", Tone::Faint}}};
    for (const auto &[image, sizes] : comparison.bytes)
      table.push_back(row(image.name(), sizes));
    table.push_back(row("in all", comparison.total));
    out += renderTable(table, terminal_, "  ");
    if (!comparison.gpusGained.empty())
      out += labelledLine("gained", Tone::Good, gpuNamesInWords(comparison.gpusGained), terminal_);
    if (comparison.kernelsAdded)
      out +=
          labelledLine("added", Tone::Good, counted(comparison.kernelsAdded, "kernel"), terminal_);
    out += '\n';
    for (const Regression &regression : comparison.regressions)
      out += errorLine("", regressionInWords(regression), terminal_) + kernels(regression.kernels);
    return comparison.regressions.empty()
               ? concat(out, terminal_.paint("Nothing is lost.", Tone::Good), '\n')
               : out;
  }

private:
  std::string images(const FileImages &file) const {
    uint64_t total = 0;
    for (const auto &[image, count] : file.bytes)
      total += count;
    std::vector<std::vector<Cell>> table;
    for (const auto &[image, count] : file.bytes) {
      constexpr std::string_view labels[] = {"cubin   ", "PTX     ", "LTO     "};
      table.push_back({{std::string(labels[static_cast<size_t>(image.kind)]), Tone::Faint},
                       {image.arch.name()},
                       {sizeInWords(count)},
                       {concat((count * 100 + total / 2) / total, '%'), Tone::Faint}});
    }
    return renderTable(table, terminal_, "  ");
  }

  std::string verdicts(const FileImages &file) const {
    std::map<Verdict, std::vector<std::string>> byVerdict;
    std::vector<std::string> oldDrivers;
    for (const GpuOutcome &outcome : file.gpus) {
      if (outcome.newerDriver)
        oldDrivers.push_back(concat(outcome.gpu.name, " (needs ", outcome.newerDriver, ')'));
      if (outcome.verdict == Verdict::Partial)
        byVerdict[outcome.verdict].push_back(
            concat(outcome.gpu.name, " (", outcome.containersLoaded, " of ", file.containers, ')'));
      else if (!hasOldDriver(outcome))
        byVerdict[outcome.verdict].push_back(outcome.gpu.name);
    }
    std::string out;
    for (const auto &[verdict, names] : byVerdict)
      out += labelledLine(verdictName(verdict), toneOf(verdict), join(names, ", "), terminal_);
    if (!oldDrivers.empty())
      out += labelledLine(oldDriverLabel, Tone::Bad, join(oldDrivers, ", "), terminal_);
    return out;
  }

  /// GPUs that lack the same kernels share a list.
  std::string lacks(const FileImages &file) const {
    std::string out;
    std::vector<const std::vector<std::string> *> shown;
    for (const GpuOutcome &outcome : file.gpus) {
      const auto isSame = [&](const auto *list) { return *list == outcome.lackedKernels; };
      if (outcome.lackedKernels.empty() || hasOldDriver(outcome) ||
          std::ranges::any_of(shown, isSame))
        continue;
      shown.push_back(&outcome.lackedKernels);
      std::vector<Gpu> gpus;
      for (const GpuOutcome &other : file.gpus)
        if (isSame(&other.lackedKernels) && !hasOldDriver(other))
          gpus.push_back(other.gpu);
      const std::string what = outcome.lacksMore ? "kernels such as these; --all-kernels names all"
                                                 : counted(outcome.lackedKernels.size(), "kernel");
      out += terminal_.hanging(
          "  ", 2, concat(gpuNamesInWords(gpus), gpus.size() == 1 ? " lacks " : " lack ", what));
      out += kernels(outcome.lackedKernels, !outcome.lacksMore);
    }
    return out;
  }

  std::string kernels(const std::vector<std::string> &names, bool countRest = true) const {
    return kernelLines(names, allKernels_, countRest, terminal_);
  }

  std::string members(const FileImages &file) const {
    std::vector<std::vector<Cell>> table;
    for (const FileImages &member : file.members)
      table.push_back({{member.path},
                       {sizeInWords(member.size)},
                       {"cubins " + archsCell(member, Image::Kind::Cubin)},
                       {"PTX " + archsCell(member, Image::Kind::Ptx)}});
    return table.empty() ? ""
                         : concat("  ", counted(table.size(), "file"), " in it with device code\n",
                                  renderTable(table, terminal_, "    "));
  }

  const Terminal &terminal_;
  bool allKernels_;
  bool gpusDeclared_;
};

std::string legend(const Inspection &inspection, const Terminal &terminal) {
  std::set<Verdict> shown;
  for (const FileImages &file : inspection.files)
    for (const GpuOutcome &outcome : file.gpus)
      if (file.hasCode() && !hasOldDriver(outcome))
        shown.insert(outcome.verdict);
  std::string out;
  for (const Verdict verdict : shown) {
    constexpr size_t width = 10;
    const std::string_view name = verdictName(verdict);
    out += terminal.hanging(terminal.paint(name, toneOf(verdict)) +
                                std::string(width - name.size(), ' '),
                            width, verdictInWords(verdict));
  }
  if (!inspection.gpusDeclared)
    out += terminal.hanging("", 0,
                            "These are the standard GPUs. Name your own with --gpus, or "
                            "this machine's with --gpus local.");
  return out;
}

std::string unservedGpus(const Inspection &inspection, const Terminal &terminal) {
  std::string out;
  for (const FileImages &file : inspection.files) {
    std::vector<Gpu> gpus;
    for (const GpuOutcome &outcome : file.gpus) {
      if (!inspection.gpusDeclared || !file.hasCode() || outcome.verdict != Verdict::NoImage)
        continue;
      if (hasOldDriver(outcome))
        out += errorLine(fileInWords(file.path, terminal),
                         concat("driver ", *inspection.driver, " is too old for it: ",
                                outcome.gpu.name, " needs ", outcome.newerDriver),
                         terminal);
      else
        gpus.push_back(outcome.gpu);
    }
    if (!gpus.empty())
      out += errorLine(fileInWords(file.path, terminal),
                       concat(gpuNamesInWords(gpus), " can load nothing of it"), terminal);
  }
  return out;
}

} // namespace

std::string renderInspectionText(const Inspection &inspection, const Terminal &terminal,
                                 bool allKernels) {
  const Writer writer(terminal, allKernels, inspection.gpusDeclared);
  std::vector<std::string> blocks;
  blocks.reserve(inspection.files.size());
  for (const FileImages &file : inspection.files)
    blocks.push_back(writer.file(file));
  if (std::ranges::any_of(inspection.files, &FileImages::hasCode))
    blocks.push_back(legend(inspection, terminal));
  else
    blocks.push_back(errorLine("", "no file holds device code", terminal));
  blocks.push_back(unservedGpus(inspection, terminal));
  if (inspection.comparison)
    blocks.push_back(writer.comparison(*inspection.comparison));
  std::erase(blocks, "");
  return join(blocks, "\n");
}

} // namespace cuarch
