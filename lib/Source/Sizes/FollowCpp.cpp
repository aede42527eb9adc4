#include "Model/SizeSerial.h"
#include "Source/Cuda/Host/Sizes/Extraction.h"
#include "Source/Cuda/Host/Sizes/FollowSizes.h"
#include "Source/Cuda/Host/Sizes/TextSearch.h"
#include "Source/Sizes/CppFiles.h"
#include "Source/Sizes/CppLinks.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// How many times the search moves on to the files that call, or define, what it has found.
constexpr int maxWidenings = 4;
/// How much may be parsed in all for what it could add: about eighteen small files.
constexpr size_t maxTokensForLeads = 900'000;
/// Through how many of its sources a header is read, where it only passes sizes on.
constexpr size_t maxSourcesPerHeader = 3;
/// For device code that no build gives an architecture.
constexpr Arch fallbackArch{80};

/// Why a file is parsed.
struct Interest {
  std::set<std::string> names;
  std::set<std::string> standIns;
  bool device = false;
  /// It names a library's call, so each way that it is compiled matters.
  bool isSeed = false;
};

/// What a worker makes of a file.
struct Extracted {
  /// A serialised list, which only the worker that follows sizes need open.
  std::string units;
  std::set<std::string> traced;
  size_t tokens = 0;
};
auto serialFields(Extracted &s) { return std::tie(s.units, s.traced, s.tokens); }

/// Starts at the files that call a library, and widens to those that could say more.
class CppSearch {
public:
  CppSearch(const SizeScope &scope, const Selection &selection)
      : scope_(scope), selection_(selection), files_(scope),
        options_{.patterns =
                     withWrappers(Libraries::builtin().cppCalls, scope.settings.gemmWrappers),
                 .overhead = scope.wantsOverhead()} {
    if (!scope.capabilities.empty())
      options_.oldestGpu = *scope.capabilities.begin();
  }

  SizeFacts run() {
    std::vector<std::string> near = files_.near(selection_);
    findSeeds(near);
    if (interests_.empty() || !concernsSelection(near))
      return {};
    SizeFacts facts;
    for (int round = 0; !stale_.empty() || guardsChanged_; ++round) {
      extractStaleFiles();
      host::CrossFileQueries queries;
      std::tie(facts, queries) = follow(std::nullopt);
      guardsChanged_ = false;
      if (round == maxWidenings)
        tokensLeft_ = 0;
      pursue(queries);
    }
    for (const auto &[file, gap] : gaps_)
      facts.unresolved.push_back(gap);
    appendAll(facts.unresolved, abandoned_);
    scope_.decideDeviceTests(facts, [&](Arch gpu, const std::set<std::string> &entries) {
      options_.only = entries;
      return follow(gpu).first;
    });
    return facts;
  }

private:
  using Test = bool (*)(std::string_view text, std::string_view name);

  void findSeeds(const std::vector<std::string> &candidates) {
    std::vector<Trigger> triggers = Libraries::builtin().triggers;
    for (const GemmWrapper &wrapper : scope_.settings.gemmWrappers) {
      std::string name = splitWords(wrapper.function, ":").back();
      triggers.push_back({.hints = {{name}}, .names = {name}});
    }
    for (const Trigger &trigger : triggers)
      if (!trigger.overhead || options_.overhead)
        for (const std::string &file : candidates)
          if (std::set<std::string> names = host::triggeringNames(scope_.textOf(file), trigger);
              !names.empty() && !arePlainFp32(names))
            addSeed(file, names, trigger);
  }

  /// Such calls have nothing to find at any size, unless a math mode sends them to Tensor Cores.
  bool arePlainFp32(const std::set<std::string> &names) {
    auto isFp32 = [&](const std::string &name) {
      auto pattern = options_.patterns.find(name);
      return pattern != options_.patterns.end() && pattern->second.fixed.contains("type") &&
             pattern->second.fixed.at("type") == "fp32";
    };
    if (options_.overhead || !std::ranges::all_of(names, isFp32))
      return false;
    if (!namesTf32_)
      namesTf32_ = files_.mention("TF32");
    return !*namesTf32_;
  }

  void addSeed(const std::string &file, const std::set<std::string> &names,
               const Trigger &trigger) {
    std::vector<std::string> sources = files_.sourcesFor(file);
    // A setting matters only beside a call, and the triggers of calls come first.
    if (setsMathMode(*names.begin()))
      std::erase_if(sources, [&](const std::string &source) {
        return source == file ? interests_.empty() : !interests_.contains(source);
      });
    if (sources.size() > CppFiles::maxUsers) {
      std::ranges::stable_partition(
          sources, [&](const std::string &source) { return selection_.covers(source); });
      gaps_[file] = {{file},
                     concat("sizes were followed into this header from ", CppFiles::maxUsers,
                            " of the ", sources.size(), " sources that include it")};
      sources.resize(CppFiles::maxUsers);
    }
    for (const std::string &source : sources) {
      Interest &interest = interests_[source];
      interest.names.insert(names.begin(), names.end());
      if (!trigger.standIn.empty())
        interest.standIns.insert(trigger.standIn);
      interest.device |= trigger.device;
      interest.isSeed = true;
      stale_.insert(source);
    }
  }

  /// False where no finding on the seeds' calls could have a place in a selected file.
  bool concernsSelection(const std::vector<std::string> &near) const {
    std::vector<std::string_view> own;
    std::vector<std::string_view> others;
    for (const std::string &file : near) {
      bool isSelected = selection_.covers(file);
      if (isSelected && (interests_.contains(file) || !files_.includersOf(file).empty()))
        return true;
      (isSelected ? own : others).push_back(scope_.textOf(file));
    }
    std::set<std::string> calls;
    for (const auto &[source, interest] : interests_)
      for (const std::string &name : interest.names)
        if (!setsMathMode(name))
          calls.insert(name);
    // Any launch may be the work that a clock misses.
    return options_.overhead || mayFeedCalls(own, others, calls);
  }

  bool setsMathMode(const std::string &name) const {
    auto pattern = options_.patterns.find(name);
    return pattern != options_.patterns.end() && pattern->second.action == "math-mode";
  }

  host::ExtractionRequest requestFor(const std::string &file) const {
    const SizeScope::File &member = files_.memberFor(file);
    const Interest &interest = interests_.at(file);
    host::ExtractionRequest request{.path = file,
                                    .toolkit =
                                        member.toolkit.value_or(scope_.settings.toolkits.back()),
                                    .isCuda = member.isCuda || isHeader(file) || isCudaSource(file),
                                    .standIns = interest.standIns,
                                    .names = interest.names};
    if (interest.device && request.isCuda)
      request.arch = member.archs.empty() ? fallbackArch : *member.archs.rbegin();
    for (const auto &options : member.options)
      if (interest.isSeed || request.options.empty())
        request.options.push_back(*options);
    if (request.options.empty())
      request.options.push_back(files_.guessOptions(file));
    // Hiding a library under such a folder would hide the file itself.
    for (CompileOptions &options : request.options)
      for (const std::string &library : Libraries::builtin().words("hidden-libraries"))
        std::erase_if(options.includeDirs, [&](const std::string &folder) {
          return path::isWithin(path::resolve(folder, library), file);
        });
    return request;
  }

  CachedJob jobFor(const host::ExtractionRequest &request) const {
    auto compute = [this, request] {
      Computed computed;
      std::vector<host::HostIR> units =
          extractHostIR(request, options_.patterns, scope_.files, computed.paths);
      computed.value =
          serialise(Extracted{serialise(units), units.front().traced, units.front().tokens});
      return computed;
    };
    return {serialise(std::string("hostir"), scope_.cacheKey(), request.path, request.options,
                      request.toolkit.version, request.toolkit.archs, request.toolkit.defaultArch,
                      request.isCuda, request.arch, request.standIns, request.names),
            compute};
  }

  void extractStaleFiles() {
    std::vector<std::string> stale(stale_.begin(), stale_.end());
    stale_.clear();
    std::vector<CachedJob> jobs;
    jobs.reserve(stale.size());
    for (const std::string &file : stale)
      jobs.push_back(jobFor(requestFor(file)));
    std::vector<JobResult> results = scope_.runJobs(jobs);
    for (size_t i = 0; i < results.size(); ++i) {
      if (results[i].ok())
        extracted_[stale[i]] = deserialise<Extracted>(results[i].output);
      else
        gaps_[stale[i]] = workerFailure(stale[i], results[i]);
    }
  }

  std::pair<SizeFacts, host::CrossFileQueries> follow(std::optional<Arch> gpu) {
    options_.gpu = gpu;
    auto compute = [&] {
      std::vector<host::HostIR> units;
      for (const auto &[file, extracted] : extracted_)
        for (host::HostIR &unit : deserialise<std::vector<host::HostIR>>(extracted.units))
          units.push_back(std::move(unit));
      return Computed{serialise(host::followSizes(units, options_))};
    };
    std::string key = serialise(std::string("flow"), scope_.cacheKey(), options_.oldestGpu, gpu,
                                options_.only, options_.guarded, extracted_);
    JobResult result = scope_.runJobs({{key, compute}}).front();
    if (result.ok())
      return deserialise<std::pair<SizeFacts, host::CrossFileQueries>>(result.output);
    return {{.unresolved = {workerFailure(interests_.begin()->first, result)}}, {}};
  }

  /// The sources that may say more of the name, the likeliest first. Null where too many do.
  std::optional<std::vector<std::string>> sourcesUsing(const std::string &name, Test test) const {
    std::vector<std::string> sources;
    size_t users = 0;
    for (const std::string &file : files_.all()) {
      if (!test(scope_.textOf(file), name))
        continue;
      if (++users > CppFiles::maxUsers)
        return std::nullopt;
      std::vector<std::string> readers = files_.sourcesFor(file);
      std::ranges::stable_partition(readers, [&](const std::string &reader) {
        return path::stem(reader) == path::stem(file);
      });
      for (size_t i = 0; i < std::min(readers.size(), maxSourcesPerHeader); ++i)
        appendNew(sources, readers[i]);
    }
    std::ranges::stable_partition(
        sources, [&](const std::string &source) { return !scope_.isTest(source); });
    return sources;
  }

  /// A project's files mostly include the same headers.
  size_t likelyTokens(const std::string &source) const {
    if (auto known = extracted_.find(source); known != extracted_.end())
      return known->second.tokens;
    size_t total = 0;
    for (const auto &[file, extracted] : extracted_)
      total += extracted.tokens;
    return total / extracted_.size();
  }

  /// False where a limit leaves some of the files unread.
  bool pursue(const std::string &name, Test test) {
    auto [isWhole, isNew] = pursued_.try_emplace({name, test == host::mayDefine}, true);
    if (!isNew)
      return isWhole->second;
    std::optional<std::vector<std::string>> sources = sourcesUsing(name, test);
    isWhole->second = sources.has_value();
    for (const std::string &source : sources.value_or(std::vector<std::string>())) {
      if (auto known = extracted_.find(source);
          known != extracted_.end() && known->second.traced.contains(name))
        continue;
      size_t cost = stale_.contains(source) ? 0 : likelyTokens(source);
      if (cost > tokensLeft_) {
        isWhole->second = false;
        continue;
      }
      tokensLeft_ -= cost;
      interests_[source].names.insert(name);
      stale_.insert(source);
    }
    return isWhole->second;
  }

  void pursue(const host::CrossFileQueries &queries) {
    for (const std::string &name : queries.guardsOf)
      if (!pursue(name, host::mayCall))
        guardsChanged_ |= options_.guarded.insert(name).second;
    abandoned_.clear();
    for (const auto &[names, test] : {std::pair(&queries.callersOf, &host::mayCall),
                                      std::pair(&queries.definitionsOf, &host::mayDefine)})
      for (const auto &[name, place] : *names)
        if (!pursue(name, test) &&
            !holds(abandoned_, place.path, [](const Unresolved &gap) { return gap.place.path; }))
          abandoned_.push_back({place, concat("sizes were not followed through ", name,
                                              " into every file: there are too many to read")});
    // These names have known callers already, so they get the budget that the others leave.
    if (stale_.empty())
      for (const std::string &name : queries.moreCallersOf)
        pursue(name, [](std::string_view text, std::string_view callee) {
          return host::mayCall(text, callee) && !host::mayDefine(text, callee);
        });
  }

  const SizeScope &scope_;
  const Selection &selection_;
  CppFiles files_;
  host::SizeOptions options_;
  std::map<std::string, Interest> interests_;
  std::set<std::string> stale_;
  std::map<std::string, Extracted> extracted_;
  size_t tokensLeft_ = maxTokensForLeads;
  bool guardsChanged_ = false;
  std::optional<bool> namesTf32_;
  /// Each name, whether its definition was wanted, and whether all its files are read.
  std::map<std::pair<std::string, bool>, bool> pursued_;
  /// The files that were not read as they should be.
  std::map<std::string, Unresolved> gaps_;
  /// For each file, the first lead that a limit cut short.
  std::vector<Unresolved> abandoned_;
};

} // namespace

SizeFacts followCpp(const SizeScope &scope, const Selection &selection) {
  return CppSearch(scope, selection).run();
}

} // namespace cuarch
