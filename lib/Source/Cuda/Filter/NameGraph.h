#pragma once

#include "Source/Cuda/Front/Outline.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/Sequence.h>

namespace cuarch::cuda {

/// A set of an outline's declarations, with the names that they declare.
class DeclarationSet {
public:
  explicit DeclarationSet(const Outline &outline)
      : outline_(&outline), members_(outline.declarations().size()) {}

  bool contains(const Declaration &declaration) const {
    return members_[outline_->indexOf(declaration)];
  }
  bool declares(Name name) const { return names_.contains(name); }
  bool empty() const { return members_.none(); }
  /// Returns whether it is new. Null is ignored.
  bool add(const Declaration *declaration);
  void addAll(const DeclarationSet &other);
  std::vector<const Declaration *> members() const;

private:
  const Outline *outline_;
  llvm::BitVector members_;
  NameSet names_;
};

/// Which declarations can use which, going by names alone. Overloads, scopes and local variables
/// are not told apart, so it errs towards "can".
class NameGraph {
public:
  explicit NameGraph(const Outline &outline);

  bool isMentioned(Name name) const { return mentions_.contains(name); }
  /// The declarations in which a name appears.
  DeclarationSet mentioning(Name name) const;
  /// `seeds` and all that can come to use them.
  DeclarationSet usersOf(DeclarationSet seeds) const;
  /// `seeds` and all whose compilation can instantiate or depend on them. The callers of an
  /// ordinary function are the same whatever its body holds.
  DeclarationSet dependentsOf(DeclarationSet seeds) const;
  /// `seeds` and all that they can come to use.
  DeclarationSet usedBy(DeclarationSet seeds) const;

private:
  using Index = llvm::DenseMap<Name, llvm::SmallVector<const Declaration *, 2>>;

  /// Goes on from a declaration that uses a name only where `leadsOn` says so.
  DeclarationSet spread(DeclarationSet seeds,
                        llvm::function_ref<bool(const Declaration &, Name)> leadsOn) const;

  const Outline &outline_;
  Index mentions_;
};

} // namespace cuarch::cuda
