#include "Report/Check.h"

#include "Report/Change.h"
#include "Report/Findings.h"
#include "Report/Json.h"
#include "Report/Layers.h"
#include "Report/Markdown.h"
#include "Report/Sources.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

constexpr size_t maxItemsInComment = 10;

bool isAllResolved(const CheckReport &report) {
  return report.unresolved.empty() && report.baselinedUnresolved == 0 &&
         !(report.change && report.change->oldUnresolved + report.change->unreadSources > 0);
}

std::string countsInWords(const CheckReport &report) {
  std::vector<std::string> counts;
  for (Level level : {Level::Error, Level::Warning, Level::Note})
    if (size_t count = std::ranges::count(report.findings, level, &Finding::level))
      counts.push_back(counted(count, levelName(level)));
  const char *kind = report.change ? "new " : "";
  std::string text = !counts.empty()         ? listInWords(counts)
                     : isAllResolved(report) ? concat("No ", kind, "findings")
                                             : concat("No ", kind, "fault is known");
  if (!report.fixed.empty())
    text += concat(" left after ", counted(report.fixed.size(), "fix", "fixes"));
  return concat(text, " in ", counted(report.checked.size(), "file"));
}

std::string fixesInWords(const std::vector<Finding> &findings) {
  auto count = [&](Fix::Safety safety) {
    return std::ranges::count_if(
        findings, [&](const Finding &each) { return each.fix && each.fix->safety == safety; });
  };
  size_t safe = count(Fix::Safety::Safe);
  size_t unsafe = count(Fix::Safety::Unsafe);
  if (safe && unsafe)
    return concat(counted(safe, "fix", "fixes"), " with --fix, ", unsafe,
                  " more with --unsafe-fixes.");
  if (safe || unsafe)
    return concat(counted(safe + unsafe, "fix", "fixes"),
                  safe ? " with --fix." : " with --fix --unsafe-fixes.");
  return {};
}

std::vector<std::string> summaryOf(const CheckReport &report) {
  std::vector<std::string> sentences{
      concat(countsInWords(report), report.toolkits.empty() ? "" : ", judged against ",
             report.toolkits, report.with.empty() ? "" : ", with ", join(report.with, " "), '.')};
  if (std::string fixes = fixesInWords(report.findings); !fixes.empty())
    sentences.push_back(fixes);
  if (report.change && report.change->unreadSources)
    sentences.push_back(concat("It stopped there, and left ",
                               counted(report.change->unreadSources, "source"), " unread."));
  if (report.change && report.change->oldFindings)
    sentences.push_back(
        counted(report.change->oldFindings, "more finding was", "more findings were") +
        " there before.");
  if (size_t count = report.baselined + report.baselinedUnresolved)
    sentences.push_back(concat("The baseline holds ", count, " more."));
  if (size_t count = std::ranges::count_if(report.unresolved, [](const Unresolved &each) {
        return each.kind != Unresolved::Kind::OpenSource;
      }))
    sentences.push_back(counted(count, "thing") + " could not be resolved.");
  // A build that is unresolved was found.
  bool hasUnresolvedBuild = std::ranges::any_of(report.unresolved, [](const Unresolved &each) {
    return each.kind == Unresolved::Kind::Other && !isHeader(each.place.path);
  });
  bool isOnlyModel = report.layers.hasModel && report.sources.empty();
  if (!report.hasBuild && !hasUnresolvedBuild && !isOnlyModel && report.baselinedUnresolved == 0)
    sentences.push_back(
        concat("No CUDA build was found",
               report.sources.empty()
                   ? "."
                   : "; give its flags after --, as in: cuarch check k.cu -- -arch=sm_80"));
  return sentences;
}

std::string invitation(const CheckReport &report, const Terminal &terminal) {
  std::string out = "\n";
  if (report.served) {
    std::map<Verdict, std::vector<std::string>> products;
    for (const auto &[capability, verdict] : *report.served)
      appendAll(products[verdict], Catalog::builtin().architecture(capability)->products);
    out += products.empty() ? "Today no GPU can run every target; `cuarch matrix` shows each.\n"
                            : "Today the build runs\n";
    for (const auto &[verdict, names] : products)
      out += terminal.hanging(
          "  " + terminal.paint(verdict == Verdict::Native ? "natively on  " : "by JIT on    ",
                                Tone::Faint),
          15, join(names, ", "));
  }
  return out +
         terminal.hanging("", 0,
                          "To check it against your own GPUs, pass --gpus a100,rtx4090, or name "
                          "them in the .cuarch.yaml that `cuarch init` writes.");
}

std::string_view originInWords(ToolkitOrigin origin) {
  constexpr std::string_view words[] = {"", " (the compile database's nvcc)", " (nvcc on PATH)",
                                        " (the newest known, as no nvcc was found)",
                                        " (pinned by the project)"};
  return words[static_cast<size_t>(origin)];
}

using VersionsByOrigin = std::map<ToolkitOrigin, std::set<Version>>;

std::string versionsInWords(const VersionsByOrigin &byOrigin) {
  std::vector<std::string> groups;
  std::set<Version> named;
  for (const auto &[origin, versions] : byOrigin) {
    std::vector<std::string> names;
    for (Version version : versions)
      if (named.insert(version).second)
        names.push_back(version.majorMinor());
    if (!names.empty())
      groups.push_back(concat(listInWords(names), originInWords(origin)));
  }
  return groups.empty() ? "" : "CUDA " + join(groups, ", and ");
}

} // namespace

std::string renderCheckText(const CheckReport &report, const Terminal &terminal,
                            FileSystem &files) {
  std::string out = renderFixed(report.fixed, terminal) +
                    renderFindings(report.findings, terminal, files, report.shown) +
                    renderUnresolved(report.unresolved, terminal);
  if (report.change) {
    out += terminal.hanging("", 0, changeInWords(*report.change, isAllResolved(report)));
    for (const Cell &sentence : gpuSentences(*report.change))
      out += terminal.flow({sentence}, 2);
    out += report.change->gpus.empty() ? "" : "\n";
  }
  out += terminal.sentences(summaryOf(report)) + renderLayerSummary(report.layers, terminal);
  auto gravest = std::ranges::max_element(report.findings, {}, &Finding::level);
  if (gravest != report.findings.end())
    out +=
        terminal.paint(concat("More: cuarch explain ", ruleInfo(gravest->rule).name), Tone::Faint) +
        '\n';
  if (report.inviteGpus)
    out += invitation(report, terminal) + (report.sources.empty() ? "" : "\n");
  return out + renderSourceSummary(report.sources, terminal);
}

std::string renderCheckMarkdown(const CheckReport &report, const Terminal &terminal) {
  std::vector<std::string> paragraphs{
      concat("### cuarch: ", escapeMarkdown(countsInWords(report)), '\n')};
  if (report.change) {
    paragraphs.push_back(escapeMarkdown(changeInWords(*report.change, isAllResolved(report))) +
                         '\n');
    if (!report.change->gpus.empty())
      paragraphs.push_back(markdownTable(gpuRows(*report.change)));
  }
  std::vector<std::string> items;
  auto add = [&](std::string_view kind, const Place &place, const std::string &text) {
    items.push_back(concat("- **", kind, "** ", escapeMarkdown(terminal.placeOf(place, false)),
                           ": ", text, '\n'));
  };
  for (Level level : {Level::Error, Level::Warning, Level::Note})
    for (const Finding &finding : report.findings)
      if (finding.level == level)
        add(levelName(level), finding.place,
            concat(escapeMarkdown(finding.message), " (`", ruleInfo(finding.rule).name, "`)",
                   finding.fix ? ". Fix: " + escapeMarkdown(finding.fix->title) : ""));
  for (const Unresolved &each : report.unresolved)
    if (each.kind != Unresolved::Kind::OpenSource)
      add("unresolved", each.place, escapeMarkdown(each.reason));
  if (size_t count = items.size(); count > maxItemsInComment + 1) {
    items.resize(maxItemsInComment);
    items.push_back(concat("- and ", count - maxItemsInComment, " more\n"));
  }
  if (!items.empty())
    paragraphs.push_back(join(items, ""));
  std::vector<std::string> closing = summaryOf(report);
  closing.front() = report.toolkits.empty() ? "" : concat("Judged against ", report.toolkits, '.');
  appendAll(closing, sourceSummary(report.sources));
  paragraphs.push_back(escapeMarkdown(trim(join(closing, " "))) + '\n');
  return join(paragraphs, "\n");
}

std::string renderCheckJson(const CheckReport &report, const Terminal &terminal) {
  return renderJsonReport([&](JsonStream &json) {
    writeFindings(json, report.findings, terminal);
    writeUnresolved(json, report.unresolved, terminal);
    writeSources(json, report.sources, terminal);
    writeLayers(json, report.layers, terminal);
    std::vector<std::string> checked;
    checked.reserve(report.checked.size());
    for (const std::string &file : report.checked)
      checked.push_back(terminal.pathOf(file));
    writeStrings(json, "checked", checked);
    writeFindings(json, report.fixed, terminal, "fixed");
    json.attribute("toolkits", report.toolkits);
    if (report.change)
      writeChange(json, *report.change, terminal);
  });
}

std::string toolkitsInWords(const BuildPlan &plan) {
  VersionsByOrigin byOrigin;
  for (const PlannedTarget &planned : plan.targets())
    byOrigin[planned.configuration.toolkitOrigin].insert(planned.toolkit().version.withoutPatch());
  return versionsInWords(byOrigin);
}

std::string toolkitsInWords(const Settings &settings) {
  VersionsByOrigin byOrigin;
  for (const Toolkit &toolkit : settings.toolkits)
    byOrigin[settings.toolkitOrigin].insert(toolkit.version.withoutPatch());
  return versionsInWords(byOrigin);
}

} // namespace cuarch
