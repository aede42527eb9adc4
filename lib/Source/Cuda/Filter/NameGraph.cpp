#include "Source/Cuda/Filter/NameGraph.h"

namespace cuarch::cuda {

bool DeclarationSet::add(const Declaration *declaration) {
  if (!declaration || contains(*declaration))
    return false;
  members_.set(outline_->indexOf(*declaration));
  names_.insert(declaration->names.begin(), declaration->names.end());
  return true;
}

void DeclarationSet::addAll(const DeclarationSet &other) {
  members_ |= other.members_;
  names_.insert(other.names_.begin(), other.names_.end());
}

std::vector<const Declaration *> DeclarationSet::members() const {
  std::vector<const Declaration *> found;
  for (size_t index : members_.set_bits())
    found.push_back(&outline_->declarations()[index]);
  return found;
}

NameGraph::NameGraph(const Outline &outline) : outline_(outline) {
  for (const Declaration &declaration : outline.declarations()) {
    // A stand-in without a body uses nothing.
    if (declaration.isStandIn && declaration.kind == Declaration::Kind::Function &&
        !declaration.hasBody())
      continue;
    for (size_t at = declaration.begin; at < declaration.end; ++at) {
      Name name = outline.nameAt(at);
      // The declaration of a virtual function ties its definition to the class.
      bool isTie = declaration.isVirtual && !declaration.hasBody();
      if (!name || (at == declaration.nameToken && !isTie))
        continue;
      auto &users = mentions_[name];
      if (users.empty() || users.back() != &declaration)
        users.push_back(&declaration);
    }
  }
}

DeclarationSet NameGraph::mentioning(Name name) const {
  DeclarationSet found(outline_);
  if (auto users = mentions_.find(name); users != mentions_.end())
    for (const Declaration *user : users->second)
      found.add(user);
  return found;
}

DeclarationSet
NameGraph::spread(DeclarationSet seeds,
                  llvm::function_ref<bool(const Declaration &, Name)> leadsOn) const {
  NameSet followed;
  llvm::BitVector queued(outline_.declarations().size());
  for (std::vector<const Declaration *> work = seeds.members(); !work.empty();) {
    const Declaration *used = work.back();
    work.pop_back();
    for (Name name : used->names) {
      auto users = mentions_.find(name);
      if (users == mentions_.end() || !followed.insert(name).second)
        continue;
      for (const Declaration *user : users->second) {
        const size_t index = outline_.indexOf(*user);
        if (queued[index])
          continue;
        seeds.add(user);
        if (leadsOn(*user, name)) {
          queued.set(index);
          work.push_back(user);
        }
      }
    }
  }
  return seeds;
}

DeclarationSet NameGraph::usersOf(DeclarationSet seeds) const {
  return spread(std::move(seeds), [](const Declaration &, Name) { return true; });
}

DeclarationSet NameGraph::dependentsOf(DeclarationSet seeds) const {
  return spread(std::move(seeds), [&](const Declaration &user, Name name) {
    return !user.hasBody() || user.isPattern || user.needsBody ||
           llvm::any_of(llvm::seq(user.begin, user.body),
                        [&](size_t at) { return outline_.nameAt(at) == name; });
  });
}

DeclarationSet NameGraph::usedBy(DeclarationSet seeds) const {
  Index declarers;
  for (const Declaration &declaration : outline_.declarations())
    for (Name name : declaration.names)
      declarers[name].push_back(&declaration);
  for (std::vector<const Declaration *> work = seeds.members(); !work.empty();) {
    const Declaration *user = work.back();
    work.pop_back();
    for (size_t at = user->begin; at < user->end; ++at) {
      auto found = outline_.nameAt(at) ? declarers.find(outline_.nameAt(at)) : declarers.end();
      if (found == declarers.end())
        continue;
      for (const Declaration *used : found->second)
        if (seeds.add(used))
          work.push_back(used);
      declarers.erase(found);
    }
  }
  return seeds;
}

} // namespace cuarch::cuda
