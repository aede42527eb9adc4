#include "Source/Python/LooseSizes.h"

#include <algorithm>
#include <set>
#include <tuple>

namespace cuarch {

using namespace python;

namespace {

/// A smaller width divides many others by chance.
constexpr int64_t smallestTellingWidth = 17;

bool isTaken(const Constraint &size) {
  return size.kind == Constraint::Kind::Expected ||
         (size.kind == Constraint::Kind::Sized && size.role == Role::InChannels);
}

bool isGiven(const Constraint &size) {
  return size.kind == Constraint::Kind::Produced ||
         (size.kind == Constraint::Kind::Sized && size.role == Role::OutChannels);
}

bool areAkin(int64_t width, const std::set<int64_t> &others) {
  return width >= smallestTellingWidth && std::ranges::any_of(others, [&](int64_t other) {
           return width % other == 0 || other % width == 0;
         });
}

} // namespace

LooseSizes findLooseSizes(const std::vector<Constraint> &all, int64_t multiple,
                          const std::function<bool(const Value &)> &dependsOnNumber) {
  std::set<int64_t> ownInputs;
  std::set<int64_t> ownOutputs;
  std::set<int64_t> otherOutputs;
  // The widths that a tensor was seen to meet, as where they are written and what they are.
  std::set<std::tuple<const SourceFile *, size_t, int64_t>> met;
  auto keyOf = [](const Value &size) {
    return std::tuple(size.origin().file, size.origin().begin, size.asInteger());
  };
  bool isOnlyInput = true;
  bool isMet = false;
  for (const Constraint &each : all) {
    bool isOwn = dependsOnNumber(each.left);
    int64_t width = each.left.asInteger();
    if (each.kind == Constraint::Kind::Equal && each.holds()) {
      isMet |= isOwn;
      // A `forward` that nothing calls is given its own layer's width.
      if (keyOf(each.left) != keyOf(each.right))
        met.insert({keyOf(each.left), keyOf(each.right)});
    } else if (!isOwn) {
      if (isGiven(each))
        otherOutputs.insert(width);
    } else if (isTaken(each) || isGiven(each) || each.kind == Constraint::Kind::Sized) {
      isOnlyInput &= isTaken(each);
      if ((isGiven(each) || isTaken(each)) && width >= smallestTellingWidth &&
          width % multiple != 0)
        (isGiven(each) ? ownOutputs : ownInputs).insert(width);
    }
  }

  LooseSizes loose{.isFedUnseen = isOnlyInput && !isMet && !ownInputs.empty()};
  // Layers are mostly made in the order in which they run.
  bool isBeforeOwnInput = isOnlyInput && !isMet;
  for (const Constraint &each : all) {
    if (!isTaken(each) && !isGiven(each))
      continue;
    if (dependsOnNumber(each.left)) {
      isBeforeOwnInput = false;
      continue;
    }
    int64_t width = each.left.asInteger();
    if (!met.contains(keyOf(each.left)) &&
        (isTaken(each) ? !otherOutputs.contains(width) && areAkin(width, ownOutputs)
                       : isBeforeOwnInput && areAkin(width, ownInputs)))
      loose.related.push_back(each.left);
  }
  return loose;
}

} // namespace cuarch
