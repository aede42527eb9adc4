#include "Source/Cuda/Host/Reach/DeviceTests.h"

#include "Features/BlockLimits.h"
#include "Source/Cuda/Front/Arithmetic.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::cuda {

using namespace clang;

namespace {

/// Each property by its field, then by its attribute.
constexpr std::array<llvm::StringLiteral, 10> propertyNames{
    "major",
    "cudaDevAttrComputeCapabilityMajor",
    "minor",
    "cudaDevAttrComputeCapabilityMinor",
    "sharedMemPerBlockOptin",
    "cudaDevAttrMaxSharedMemoryPerBlockOptin",
    "sharedMemPerMultiprocessor",
    "cudaDevAttrMaxSharedMemoryPerMultiprocessor",
    "sharedMemPerBlock",
    "cudaDevAttrMaxSharedMemoryPerBlock",
};

int64_t propertyOf(size_t property, const Architecture &gpu) {
  const BlockLimits &limits = BlockLimits::builtin();
  return std::array<uint64_t, 5>{gpu.arch.major(), gpu.arch.minor(), gpu.sharedMemoryKib * kib,
                                 limits.sharedBytesOfMultiprocessor(gpu),
                                 limits.sharedBytes}[property];
}

/// "getSMVersion90" is "get", "sm", "version".
std::vector<std::string> wordsOf(StringRef name) {
  std::string spaced;
  auto isUpper = [&](size_t at) { return at < name.size() && name[at] >= 'A' && name[at] <= 'Z'; };
  for (size_t at = 0; at < name.size(); ++at) {
    bool lowerFollows = at + 1 < name.size() && isLetter(name[at + 1]) && !isUpper(at + 1);
    if (at > 0 && isUpper(at) && (!isUpper(at - 1) || lowerFollows))
      spaced += ' ';
    spaced += isLetter(name[at]) ? name[at] : ' ';
  }
  return splitWords(toLower(spaced));
}

} // namespace

ArrayRef<llvm::StringLiteral> devicePropertyNames() { return propertyNames; }

bool Quantity::operator==(const Quantity &) const = default;

Quantity Quantity::constant(int64_t value) { return {Kind::Constant, {value}}; }

Quantity Quantity::undecided() { return {Kind::Undecided}; }

Quantity Quantity::oneOf(std::vector<GuardedValue> alternatives) {
  if (alternatives.empty())
    return {};
  const GuardedValue &first = alternatives.front();
  if (llvm::all_of(alternatives, [&](auto &other) { return other.value == first.value; }))
    return first.value;
  if (llvm::all_of(alternatives, [&](const GuardedValue &other) {
        return other.gpus == Gpus::all() && !other.value.isOfDevice();
      }))
    return {};
  return {Kind::Guarded, {}, std::move(alternatives)};
}

Quantity Quantity::derived(const Quantity &one) { return derived(one, one); }

Quantity Quantity::derived(const Quantity &one, const Quantity &other) {
  return one.isOfDevice() || other.isOfDevice() ? undecided() : Quantity();
}

std::optional<Quantity> Quantity::ofProperty(StringRef name) {
  const auto *found = llvm::find(propertyNames, name);
  if (found == propertyNames.end())
    return std::nullopt;
  Quantity property{Kind::PerGpu, {}};
  for (const Architecture &gpu : Catalog::builtin().architectures)
    property.values.push_back(propertyOf((found - propertyNames.begin()) / 2, gpu));
  return property;
}

Quantity Quantity::ofOptIn(const Quantity &bytes) {
  std::optional<Quantity> limit = ofProperty("sharedMemPerBlockOptin");
  return bytes.isKnown() && limit ? combine(BO_GT, bytes, *limit) : undecided();
}

Quantity combine(BinaryOperatorKind op, const Quantity &left, const Quantity &right) {
  if (bool isLeft = left.kind == Quantity::Kind::Guarded;
      isLeft != (right.kind == Quantity::Kind::Guarded)) {
    Quantity result = isLeft ? left : right;
    for (GuardedValue &one : result.alternatives)
      one.value = isLeft ? combine(op, one.value, right) : combine(op, left, one.value);
    return result;
  }
  if (!left.isKnown() || !right.isKnown())
    return Quantity::derived(left, right);
  Quantity result{std::max(left.kind, right.kind), {}};
  for (size_t gpu = 0; gpu < std::max(left.values.size(), right.values.size()); ++gpu) {
    int64_t one = left.on(gpu);
    int64_t other = right.on(gpu);
    std::optional<int64_t> value = op == BO_LAnd  ? one && other
                                   : op == BO_LOr ? one || other
                                                  : calculate(op, one, other);
    if (!value)
      return Quantity::derived(left, right);
    result.values.push_back(*value);
  }
  return result;
}

Outcome Outcome::of(const Quantity &condition) {
  if (condition.kind == Quantity::Kind::Guarded) {
    Outcome any{{}, {}};
    for (const auto &[value, gpus] : condition.alternatives) {
      Outcome one = of(value);
      any = {any.whenTrue | (one.whenTrue & gpus), any.whenFalse | (one.whenFalse & gpus)};
    }
    return any;
  }
  if (!condition.isKnown())
    return condition.isOfDevice() ? Outcome{Gpus::all().inDoubt(), Gpus::all().inDoubt()}
                                  : Outcome();
  GpuMask holds = 0;
  for (size_t gpu = 0; gpu < condition.values.size(); ++gpu)
    holds |= GpuMask{condition.values[gpu] != 0} << gpu;
  if (condition.kind == Quantity::Kind::Constant && holds)
    holds = everyGpu;
  return {{holds, holds}, {~holds, ~holds}};
}

bool soundsLikeDeviceTest(StringRef name) {
  std::vector<std::string> words = wordsOf(name);
  if (llvm::any_of(words, [](auto &word) { return isOneOf(word, {"count", "num", "row", "col"}); }))
    return false;
  // `sm_90` and `smVersion` tell the GPU's kind, and `blocksPerSm` does not.
  if (holds(words, "sm") &&
      (words.size() == 1 || holds(words, "version") || llvm::any_of(name, isDigit)))
    return true;
  return isOneOf(name,
                 {"ptxVersion", "PtxVersion", "binaryVersion", "maxDynamicSharedSizeBytes"}) ||
         llvm::any_of(words, [](const std::string &word) {
           return isOneOf(word, {"cc", "arch", "architecture", "capability", "capabilities",
                                 "major", "supports", "supported", "optin"}) ||
                  llvm::any_of(Catalog::builtin().architectures, [&](const Architecture &gpu) {
                    return StringRef(gpu.generation).equals_insensitive(word);
                  });
         });
}

} // namespace cuarch::cuda
