#include "Source/Sizes/OtherRuns.h"

#include "Source/Python/Inputs/Assignments.h"
#include "Source/Python/Inputs/JobScripts.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

constexpr size_t maxRunsPerEntry = 32;

size_t foldersInCommon(const std::string &one, const std::string &other) {
  auto end = std::ranges::mismatch(one, other).in1;
  return std::count(one.begin(), end, '/');
}

bool setsPrecision(const std::vector<Assignment> &assignments) {
  return std::ranges::any_of(assignments, [](const Assignment &each) {
    return precisionSetBy(each) != DataType::Unknown;
  });
}

bool passesFile(const ModelRun &run, const std::string &file) {
  return std::ranges::any_of(run.arguments, [&](const Text &word) {
    return path::resolve(run.directory, word.str().substr(word.str().find('=') + 1)) == file;
  });
}

bool isBareScript(const std::string &path, FileSystem &files) {
  const SourceFile *file = path::extension(path).empty() ? files.read(path) : nullptr;
  return file && file->text().starts_with("#!") && trim(file->line(1).text()).ends_with("sh");
}

/// A Makefile counts only if it starts Python.
bool isUnreadConfig(const std::string &path, FileSystem &files) {
  const SourceFile *file = Libraries::builtin().matches("unread-configs", path::filename(path))
                               ? files.read(path)
                               : nullptr;
  return file && (!path::extension(path).empty() || contains(file->text(), ".py "));
}

/// gin binds a file by itself, so no option that the script reads can take one.
bool suits(const ConfigOffer &offer, const std::string &file) {
  auto format = [](std::string_view extension) {
    return extension == ".yml" ? ".yaml" : extension;
  };
  return !file.ends_with(".gin") &&
         (offer.extension.empty() || format(offer.extension) == format(path::extension(file)));
}

/// Where Hydra cannot start without some choice: one that names the offer's file, else the first.
const ConfigOffer *neededBeside(const ConfigOffer &offer, const std::vector<ConfigOffer> &offers,
                                FileSystem &files) {
  const ConfigOffer *first = nullptr;
  for (const ConfigOffer &other : offers)
    if (const SourceFile *file =
            other.isNeeded && !other.file.empty() ? files.read(other.file) : nullptr) {
      if (contains(file->text(), concat(": ", path::stem(offer.file))))
        return &other;
      first = first ? first : &other;
    }
  return first;
}

} // namespace

OtherRuns::OtherRuns(const std::vector<std::string> &paths, std::string root, FileSystem &files)
    : root_(std::move(root)), files_(files) {
  for (const std::string &path : paths)
    if (isJobScript(path) || isBareScript(path, files))
      scripts_.push_back(path);
    else if (isUnreadConfig(path, files))
      unread_.push_back(path);
    else if (isConfigFile(path) && !contains(path::relative(root_, path), "/.") &&
             !path::relative(root_, path).starts_with('.'))
      configs_.push_back(path);
}

ChosenType OtherRuns::chosenType(bool ofLauncher) const {
  for (const std::vector<std::string> *paths : {&configs_, &scripts_})
    for (const std::string &path : *paths) {
      const SourceFile *file = files_.read(path);
      if (!file ||
          (ofLauncher && std::ranges::none_of(Libraries::builtin().words("launcher-settings"),
                                              [&](const std::string &word) {
                                                return contains(file->text(), word);
                                              })))
        continue;
      for (const Assignment &each : assignmentsIn(file->text()))
        if (DataType type = precisionSetBy(each); type != DataType::Unknown)
          return {type,
                  file->span(each.offset, std::min(findAny(file->text(), " \n\"',}", each.offset),
                                                   file->text().size()))
                      .place(),
                  false};
    }
  return {};
}

bool OtherRuns::namesLayers() const {
  return std::ranges::any_of(configs_, [&](const std::string &path) {
    const SourceFile *file = files_.read(path);
    return file &&
           (contains(file->text(), "torch.nn.") || contains(file->text(), ": transformers."));
  });
}

const OtherRuns::Summary &OtherRuns::summaryOf(const std::string &file) {
  auto [slot, isNew] = summaries_.try_emplace(file);
  if (const SourceFile *source = isNew ? files_.read(file) : nullptr) {
    std::vector<Assignment> assignments = assignmentsIn(source->text());
    std::vector<Assignment> odd = oddSizesAmong(assignments);
    slot->second = {!odd.empty(), countSizes(assignments)};
    for (const Assignment &each : odd) {
      slot->second.oddNumbers += concat(each.key, '=', each.value, ' ');
      slot->second.isNamedLikeSize |= Libraries::builtin().matches("layer-settings", each.key);
    }
  }
  return slot->second;
}

bool OtherRuns::isWorthRun(const std::string &entry, const std::string &file) {
  const Summary &summary = summaryOf(file);
  return summary.mayHoldOddSize &&
         ++tries_[{entry, summary.oddNumbers}] <= (summary.isNamedLikeSize ? maxRepeatsTried : 1);
}

void OtherRuns::addJobs(Runs &runs, std::vector<Unresolved> &unresolved) {
  // Of the commands that show no odd number, the first of each kind is enough to see the model.
  std::set<std::pair<std::string, bool>> seen;
  for (const std::string &path : scripts_) {
    const SourceFile *script = files_.read(path);
    if (!script || std::ranges::none_of(runs, [&](const auto &entry) {
          return contains(script->text(), path::filename(entry.first)) ||
                 (contains(script->text(), "-m ") &&
                  contains(script->text(), path::stem(entry.first)));
        }))
      continue;
    std::vector<Unresolved> failures;
    for (ModelRun &run : runsStartedBy(*script, root_, files_, failures)) {
      auto entry = runs.find(run.entry);
      std::string line = Text::join(run.arguments, " ").str();
      for (const auto &[name, value] : run.environment)
        line += concat(' ', name, '=', value.str());
      std::vector<Assignment> assignments = assignmentsIn(line);
      bool isSuspect = mayHoldOddSize(assignments) ||
                       std::ranges::any_of(assignments, [&](const Assignment &each) {
                         return isConfigFile(each.value) &&
                                isWorthRun(run.entry, path::resolve(run.directory, each.value));
                       });
      if (entry != runs.end() && !line.empty() &&
          (isSuspect || seen.emplace(run.entry, setsPrecision(assignments)).second))
        entry->second.push_back(std::move(run));
    }
    if (!failures.empty() && mayHoldOddSize(assignmentsIn(script->text())))
      appendAll(unresolved, failures);
  }
}

void OtherRuns::addGuesses(const ModelCodeReport &report, const std::vector<std::string> &takers,
                           Runs &runs) {
  std::vector<ModelRun> &own = runs[report.path];
  std::optional<ModelRun> fullest;
  size_t mostSizes = 0;
  auto consider = [&](const ConfigOffer &offer, const std::string &file) {
    if (report.filesOpened.contains(file) || std::ranges::any_of(own, [&](const ModelRun &run) {
          return !run.isGuess && passesFile(run, file);
        }))
      return;
    ModelRun run{.entry = report.path, .isGuess = true};
    if (summaryOf(file).mayHoldOddSize && !offer.isNeeded && !offer.file.empty())
      if (const ConfigOffer *needed = neededBeside(offer, report.offers, files_))
        run.arguments.assign(needed->words.begin(), needed->words.end());
    for (const std::string &word : offer.words)
      run.arguments.emplace_back(replaceAll(word, "{}", file));
    if (const Summary &summary = summaryOf(file); isWorthRun(report.path, file)) {
      own.push_back(std::move(run));
    } else if (offer.isNeeded && summary.sizes > mostSizes) {
      mostSizes = summary.sizes;
      fullest = std::move(run);
    }
  };
  std::set<std::vector<std::string>> tried;
  for (const ConfigOffer &offer : report.offers) {
    if (!tried.insert(offer.words).second)
      continue;
    if (!offer.file.empty()) {
      consider(offer, offer.file);
      continue;
    }
    // A file is meant for the scripts that are nearest to it.
    for (const std::string &file : configs_)
      if (suits(offer, file) && summaryOf(file).sizes > 0 &&
          std::ranges::none_of(takers, [&](const std::string &other) {
            return foldersInCommon(other, file) > foldersInCommon(report.path, file);
          }))
        consider(offer, file);
  }
  if (fullest)
    own.push_back(std::move(*fullest));
}

std::vector<ModelRun> OtherRuns::find(const std::vector<ModelCodeReport> &reports,
                                      std::vector<Unresolved> &unresolved) {
  Runs runs;
  std::vector<std::string> takers;
  for (const ModelCodeReport &report : reports) {
    runs[report.path];
    if (holds(report.offers, "", &ConfigOffer::file))
      takers.push_back(report.path);
  }
  addJobs(runs, unresolved);
  for (const ModelCodeReport &report : reports)
    addGuesses(report, takers, runs);

  std::vector<ModelRun> all;
  for (auto &[entry, own] : runs) {
    if (own.size() > maxRunsPerEntry) {
      unresolved.push_back(
          {{entry},
           concat("sizes were followed for only ", maxRunsPerEntry,
                  " of its commands and configurations; name the others to check them")});
      own.resize(maxRunsPerEntry);
    }
    appendAll(all, own);
  }
  return all;
}

} // namespace cuarch
