#include "Rules/Sizes/Judging.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch {
namespace {

/// A size that touches less of a model's multiplications than this is worth a note at most.
constexpr double slightShare = 0.005;
/// The same for features that are joined, as in `1024 + 2`. No number mends that: the code must
/// pad.
constexpr double slightShareOfSum = 0.1;
/// The same for a count of outputs that is too small for a vocabulary of words, such as one of
/// phonemes or levels. The code must mask what is added.
constexpr double slightShareOfCount = 0.03;
constexpr int64_t smallestVocabulary = 4096;

/// One size of one call.
struct Subject {
  const Judging &judging;
  const LibraryCall &call;
  const Dimension &dimension;
  const Library &library;

  int64_t value() const { return dimension.size.value; }
  DataType storedType() const {
    return dimension.stored == DataType::Unknown ? call.type.type : dimension.stored;
  }
  /// How many elements fill `bytes`; 1 where the type is not known.
  int64_t elementsIn(int64_t bytes) const {
    unsigned bits = judging.libraries.info(storedType()).bits;
    return bits == 0 ? 1 : std::max<int64_t>(1, bytes * 8 / bits);
  }
  /// " for FP16", where the type is known.
  std::string forType(bool restsOnStorage = true) const {
    bool isOwn = call.type.type == DataType::Tf32 || !restsOnStorage;
    DataType type = isOwn ? call.type.type : storedType();
    return type == DataType::Unknown ? "" : " for " + judging.label(type);
  }
};

struct Weighed {
  Finding finding;
  /// Among the verdicts on one number, the greatest is reported.
  std::tuple<Level, bool, bool, int64_t> weight;
  const Dimension *dimension = nullptr;
  /// What the size must be a multiple of; 0 where it is out of range, which padding does not mend.
  int64_t multiple = 0;
  Place call;
};

Weighed weigh(Finding finding, const Subject &subject, int64_t multiple) {
  const Size &size = subject.dimension.size;
  std::tuple weight(finding.level, finding.rule == Rule::UnsupportedDim, size.value == size.written,
                    multiple);
  return {std::move(finding), weight, &subject.dimension, multiple, subject.call.place};
}

bool holdsForVersion(const SizeLimit &limit, const Settings &settings) {
  return settings.cudnn ? limit.versions.holds(settings.cudnn->withoutPatch())
                        : !limit.versions.last;
}

bool applies(const SizeLimit &limit, const Subject &subject) {
  bool typeFits = limit.types.empty() || holds(limit.types, subject.call.type.type);
  bool computeFits =
      limit.compute.empty() || path::matchesWildcard(limit.compute, subject.call.compute);
  return typeFits && computeFits && limit.layout.empty() &&
         (limit.roles.empty() || holds(limit.roles, subject.dimension.role)) &&
         holdsForVersion(limit, subject.judging.settings);
}

int64_t requiredMultiple(const SizeLimit &limit, const Subject &subject) {
  if (limit.bytes != 0)
    return subject.dimension.contiguous ? subject.elementsIn(limit.bytes) : 1;
  return std::max({limit.multiple, subject.dimension.required, int64_t{1}});
}

/// "at most 256", or empty where the size is within the limit's range.
std::string boundPassed(const SizeLimit &limit, int64_t value) {
  if (limit.range.holds(value) || holds(limit.exceptions, value))
    return {};
  return limit.range.last && value > *limit.range.last ? concat("at most ", *limit.range.last)
                                                       : concat("at least ", *limit.range.first);
}

/// Adds the declared GPUs that the limit holds on, if it is not for all. False where there is none.
bool nameGpus(Finding &finding, const SizeLimit &limit, const LibraryCall &call,
              const Judging &judging) {
  if (limit.gpus.isOpen())
    return true;
  std::vector<Gpu> gpus = judging.gpusReaching(call);
  std::erase_if(gpus, [&](const Gpu &gpu) { return !limit.gpus.holds(gpu.capability); });
  if (gpus.empty())
    return false;
  finding.message += " on " + gpusInWords(gpus);
  finding.archs = capabilitiesOf(gpus);
  return true;
}

std::optional<Weighed> judgeLimit(const Subject &subject, const SizeLimit &limit) {
  // A 1 that may be overridden only holds a size's place, as a scale's shape does.
  if (!applies(limit, subject) || (subject.value() == 1 && !subject.dimension.size.certain))
    return std::nullopt;
  int64_t multiple = requiredMultiple(limit, subject);
  std::string bound = boundPassed(limit, subject.value());
  if (subject.value() % multiple == 0 && bound.empty())
    return std::nullopt;

  const LibraryCall &call = subject.call;
  Finding finding = findingOnSize(Rule::UnsupportedDim, call, subject.dimension);
  finding.message = concat(sizeInWords(subject.dimension), ", but ", subject.library.name,
                           " needs ", bound.empty() ? concat("a multiple of ", multiple) : bound,
                           subject.forType(limit.multiple == 0));
  if (!nameGpus(finding, limit, call, subject.judging))
    return std::nullopt;
  bool restsOnType = !limit.types.empty() || limit.bytes != 0;
  bool certain = subject.dimension.size.certain && (call.type.certain || !restsOnType);
  finding.level = certain ? limit.level : std::min(limit.level, Level::Warning);
  finding.symptom = limit.symptom;
  return weigh(std::move(finding), subject, bound.empty() ? multiple : 0);
}

bool isFixedByTask(const Subject &subject) {
  const Libraries &libraries = subject.judging.libraries;
  Role role = subject.dimension.role;
  if (role == Role::Head || role == Role::ValueHead)
    return subject.value() < libraries.alignmentBytes;
  auto countsClasses = [&](const std::string &name) {
    return libraries.matches("class-count", toLower(name));
  };
  return subject.value() < libraries.smallestPaddedSize || subject.dimension.isFixedByTask ||
         std::ranges::any_of(subject.dimension.size.names, countsClasses);
}

bool usesTensorCores(const Subject &subject) {
  std::optional<Arch> first = subject.judging.libraries.info(subject.call.type.type).tensorCores;
  const std::vector<Gpu> &gpus = subject.judging.gpus;
  auto hasThem = [&](const Gpu &gpu) { return gpu.capability >= *first; };
  return first && (gpus.empty() || std::ranges::any_of(gpus, hasThem));
}

std::optional<Weighed> judgeAlignment(const Subject &subject) {
  int64_t multiple = subject.elementsIn(subject.judging.libraries.alignmentBytes);
  if (subject.value() % multiple == 0 || subject.library.whenUnaligned.empty() ||
      subject.dimension.role == Role::Batch || subject.dimension.role == Role::Offset ||
      !usesTensorCores(subject) || isFixedByTask(subject))
    return std::nullopt;

  Finding finding = findingOnSize(Rule::UnalignedDim, subject.call, subject.dimension);
  finding.message = concat(sizeInWords(subject.dimension), ", but ", subject.call.function,
                           " wants a multiple of ", multiple, subject.forType());
  // A kernel that was built for a small alignment shows that the size was chosen with care.
  bool matters = subject.dimension.contiguous && subject.dimension.required == 0;
  finding.level = matters ? Level::Warning : Level::Note;
  finding.advice.push_back(
      {"as it is", subject.dimension.contiguous
                       ? subject.library.whenUnaligned
                       : "this size is not contiguous here, so only the last tile suffers"});
  return weigh(std::move(finding), subject, multiple);
}

/// What all the calls show of a project's layers.
struct LayerCensus {
  /// By the file that they were followed from.
  std::map<std::string, size_t> counts;
  std::set<int64_t> inputSizes;

  explicit LayerCensus(const std::vector<LibraryCall> &calls) {
    for (const LibraryCall &call : calls) {
      counts[call.entry] += call.find(Role::InChannels) || call.find(Role::OutChannels);
      for (const Dimension &dimension : call.dimensions)
        if (dimension.role == Role::InChannels)
          inputSizes.insert(dimension.size.value);
    }
  }
};

/// What the calls that find one number at fault do with it.
struct NumberUses {
  std::optional<Share> share;
  /// The layers that it reaches, by `LibraryCall::entry`.
  std::map<std::string, std::set<const LibraryCall *>> layers;
  /// It reaches attention or a bare product too, which no share accounts for.
  bool reachesOthers = false;
  bool isInput = false;
  /// As it is written.
  bool isOutput = false;

  void add(const Weighed &verdict, const LibraryCall &call) {
    const Dimension &dimension = *verdict.dimension;
    if (dimension.share && (!share || dimension.share->millionths >= share->millionths))
      share = dimension.share;
    if (dimension.role == Role::InChannels || dimension.role == Role::OutChannels)
      layers[call.entry].insert(&call);
    else
      reachesOthers |= verdict.finding.level > Level::Note;
    isInput |= dimension.role == Role::InChannels;
    isOutput |=
        dimension.role == Role::OutChannels && dimension.size.value == dimension.size.written;
  }

  bool isSum(const Size &size) const { return !size.literal && !isOutput; }

  bool isSlight(const Size &size, const LayerCensus &census) const {
    if (reachesOthers)
      return false;
    bool isCount =
        !isInput && !census.inputSizes.contains(size.value) && size.value < smallestVocabulary;
    if (!isSum(size) && !isCount)
      return share && share->fraction() < slightShare;
    double slight = isSum(size) ? slightShareOfSum : slightShareOfCount;
    if (share)
      return share->fraction() < slight;
    // Where a layer's other size is not known, all layers count alike.
    return std::ranges::all_of(layers, [&](const auto &reached) {
      return Share::of(reached.second.size(), census.counts.at(reached.first)).fraction() < slight;
    });
  }
};

} // namespace

void judgeAlignment(Judging &judging, const std::vector<LibraryCall> &calls) {
  std::map<Place, Weighed> gravest;
  std::map<Place, NumberUses> usesOf;
  auto keep = [&](std::optional<Weighed> verdict, const LibraryCall &call) {
    if (!verdict)
      return;
    usesOf[verdict->finding.place].add(*verdict, call);
    auto [kept, isNew] = gravest.try_emplace(verdict->finding.place, *verdict);
    if (!isNew && kept->second.weight < verdict->weight)
      kept->second = std::move(*verdict);
  };

  for (const LibraryCall &call : calls) {
    const Library &library = judging.libraries.library(call.library);
    for (const Dimension &dimension : call.dimensions) {
      if (dimension.size.value <= 0)
        continue;
      Subject subject{judging, call, dimension, library};
      if (!call.failureHandled && dimension.role != Role::Batch)
        for (const SizeLimit &limit : library.limits)
          keep(judgeLimit(subject, limit), call);
      keep(judgeAlignment(subject), call);
    }
  }
  const LayerCensus census(calls);
  // A family of configurations repeats one number, which is one cause. By the finding's index.
  std::map<std::tuple<std::string, Level, Place>, size_t> firstOfKind;
  for (auto &[place, verdict] : gravest) {
    Finding &finding = verdict.finding;
    const NumberUses &uses = usesOf.at(place);
    std::optional<Share> share = finding.rule == Rule::UnalignedDim ? uses.share : std::nullopt;
    if (finding.rule == Rule::UnalignedDim && uses.isSlight(verdict.dimension->size, census))
      finding.level = Level::Note;
    if (verdict.multiple != 0) {
      auto repair = judging.repairs.find(place);
      suggestSize(finding, verdict.dimension->size, verdict.multiple,
                  repair == judging.repairs.end() ? nullptr : &repair->second);
      judging.unaligned.push_back({place, verdict.multiple, finding.level});
    }
    bool isRepeatedSum = share && uses.isSum(verdict.dimension->size);
    if (finding.rule == Rule::UnalignedDim && verdict.call &&
        (isRepeatedSum || place.path != verdict.call.path)) {
      auto [first, isNew] = firstOfKind.try_emplace({finding.message, finding.level, verdict.call},
                                                    judging.findings.size());
      if (!isNew && (isRepeatedSum || judging.findings[first->second].place.path != place.path)) {
        judging.findings[first->second].related.push_back({place, "the same size is written here"});
        continue;
      }
    }
    if (share)
      finding.advice.push_back(
          {"at stake", concat(percentInWords(share->fraction()), " of the multiplications in ",
                              share->isUpperBound ? "the layers whose sizes are known"
                                                  : "the model's layers")});
    judging.findings.push_back(std::move(finding));
  }
}

void judgeLayout(Judging &judging, const LibraryCall &call) {
  const Library &library = judging.libraries.library(call.library);
  for (const SizeLimit &limit : library.limits) {
    if (limit.layout.empty() || call.layout.empty() || limit.layout == call.layout ||
        !holds(limit.types, call.type.type) || call.failureHandled)
      continue;
    Finding finding{.rule = Rule::UnsupportedDim,
                    .level = call.type.certain ? limit.level : milder(limit.level),
                    .message =
                        concat("the layout is ", call.layout, ", but ", library.name, " takes ",
                               judging.label(call.type.type), " only as ", limit.layout),
                    .place = call.place,
                    .cause = "layout",
                    .symptom = limit.symptom,
                    .advice = {{"what to do", "store both operands with k contiguous, and pass "
                                              "CUBLAS_OP_T for A and CUBLAS_OP_N for B"}}};
    if (nameGpus(finding, limit, call, judging))
      judging.findings.push_back(std::move(finding));
  }
}

} // namespace cuarch
