#include "Source/Cuda/Host/Sizes/Program.h"

#include "Support/Strings.h"

namespace cuarch::dims {
namespace {

bool isCall(const Node &node) { return node.op == Op::Call || node.op == Op::Construct; }

bool isConstant(const Node &expression) {
  switch (expression.op) {
  case Op::Integer:
  case Op::Symbol:
  case Op::Checked:
    return true;
  case Op::Named:
  case Op::Binary:
    return std::ranges::all_of(expression.children, isConstant);
  default:
    return false;
  }
}

size_t sharedFolders(const std::string &one, const std::string &other) {
  return std::count(one.begin(), std::ranges::mismatch(one, other).in1, '/');
}

template <class T>
InSketch<T> nearest(const std::unordered_map<std::string, std::vector<InSketch<T>>> &definitions,
                    const Sketch &user, const std::string &key) {
  auto found = definitions.find(key);
  if (found == definitions.end())
    return {};
  InSketch<T> best;
  size_t bestScore = 0;
  for (const InSketch<T> &candidate : found->second) {
    if (candidate.sketch == &user)
      return candidate;
    size_t score = candidate->isShared ? sharedFolders(user.path, candidate.sketch->path) : 0;
    bool isCopy = best && best.sketch->path == candidate.sketch->path;
    if (score >= bestScore && !isCopy)
      best = score > bestScore ? candidate : InSketch<T>();
    bestScore = std::max(score, bestScore);
  }
  return best;
}

} // namespace

Program::Program(const std::vector<Sketch> &sketches, std::function<bool(const Node &)> matters)
    : matters_(std::move(matters)) {
  for (const Sketch &sketch : sketches) {
    auto record = [&](const Node &node) {
      recordStores(sketch, node);
      if (node.op == Op::Address)
        addresses_[node.name].emplace(&sketch, node.key);
    };
    for (const Function &function : sketch.functions) {
      functions_[function.key].push_back({&sketch, &function});
      if (function.isFree)
        functions_[keyByName(function.name)].push_back({&sketch, &function});
      walk(function.body, record);
    }
    for (const Global &global : sketch.globals) {
      globals_[global.key].push_back({&sketch, &global});
      walk(global.initial, record);
    }
    std::ranges::for_each(sketch.fieldDefaults, record);
  }
  findEntries(sketches);
}

void Program::recordStores(const Sketch &sketch, const Node &node) {
  if (node.op != Op::Assign && node.op != Op::Member)
    return;
  const Node &target = node.op == Op::Assign ? node[0] : node;
  const Node &value = node.children.back();
  if (target.key.empty())
    return;

  Stores &stores = stores_[target.key];
  if (isConstant(value))
    stores.constants.push_back({&sketch, &value});
  stores.adjusted |= anyNode(value, [&](const Node &part) { return part.key == target.key; });
  stores.fromDevice |= anyNode(value, [](const Node &part) {
    return part.op == Op::Capability || part.has(Node::DeviceLike);
  });
}

void Program::findEntries(const std::vector<Sketch> &sketches) {
  // A function in a header has a copy in each sketch, and a call of one is a call of all.
  using Definition = std::pair<std::string, Place>;
  std::set<Definition> called;
  std::map<const Function *, std::vector<const Function *>> callers;
  std::vector<const Function *> pending;
  for (const Sketch &sketch : sketches)
    for (const Function &caller : sketch.functions)
      walk(caller.body, [&](const Node &node) {
        if (node.op == Op::LibraryCall && matters_(node))
          pending.push_back(&caller);
        for (const Function *target : targetsOf(sketch, node))
          callers[target].push_back(&caller);
        InSketch<Function> callee = isCall(node) ? calleeOf(sketch, node) : InSketch<Function>();
        if (callee && callee.item != &caller) {
          callers[callee.item].push_back(&caller);
          called.emplace(callee->key, callee.sketch->place(callee->spot));
        }
      });

  while (!pending.empty()) {
    const Function *next = pending.back();
    pending.pop_back();
    if (leading_.insert(next).second)
      pending.insert(pending.end(), callers[next].begin(), callers[next].end());
  }
  for (const Sketch &sketch : sketches)
    for (const Function &candidate : sketch.functions)
      if (leadsToLibrary(candidate) && !candidate.isModel &&
          !called.contains({candidate.key, sketch.place(candidate.spot)}))
        entries_.push_back({&sketch, &candidate});
}

InSketch<Function> Program::function(const Sketch &user, const std::string &key) const {
  return nearest(functions_, user, key);
}

InSketch<Function> Program::calleeOf(const Sketch &user, const Node &call) const {
  auto [callee, isNew] = callees_.try_emplace(&call);
  if (isNew)
    callee->second = function(user, call.key);
  return callee->second;
}

std::vector<const Function *> Program::targetsOf(const Sketch &user, const Node &node) const {
  std::vector<const Function *> targets;
  if (auto found = node.op == Op::Dispatch ? addresses_.find(node.name) : addresses_.end();
      found != addresses_.end())
    for (const auto &[sketch, key] : found->second)
      // A pointer's selector says too little to join two files.
      if (sketch == &user || isLetter(node.name.front()))
        if (InSketch<Function> target = function(*sketch, key))
          targets.push_back(target.item);
  return targets;
}

InSketch<Global> Program::global(const Sketch &user, const std::string &key) const {
  return nearest(globals_, user, key);
}

const Stores &Program::storesTo(const std::string &key) const {
  static const Stores none;
  auto found = stores_.find(key);
  return found == stores_.end() ? none : found->second;
}

bool Program::leadsToLibrary(const Sketch &sketch, const Node &code) const {
  auto leads = [&](const Function *callee) { return leading_.contains(callee); };
  auto [known, isNew] = leadingCode_.try_emplace(&code);
  if (isNew)
    known->second = anyNode(code, [&](const Node &node) {
      if (node.op == Op::LibraryCall)
        return matters_(node);
      return isCall(node) ? leads(calleeOf(sketch, node).item)
                          : std::ranges::any_of(targetsOf(sketch, node), leads);
    });
  return known->second;
}

bool Program::hasEffects(InSketch<Function> function) const {
  if (auto [known, isNew] = effects_.try_emplace(function.item, false); !isNew)
    return known->second;
  auto isGlobal = [](const Node &node) { return node.op == Op::Global; };
  bool result = anyNode(function->body, [&](const Node &node) {
    if (node.op == Op::Assign)
      return node[0].op == Op::Field || anyNode(node[0], isGlobal);
    InSketch<Function> callee =
        isCall(node) ? calleeOf(*function.sketch, node) : InSketch<Function>();
    return node.op == Op::Capability || node.op == Op::Dispatch || node.has(Node::DeviceLike) ||
           (node.op == Op::LibraryCall && contains(node.name, "Attribute")) ||
           (node.op == Op::AddressOf && isGlobal(node[0])) || (callee && hasEffects(callee));
  });
  return effects_[function.item] = result;
}

} // namespace cuarch::dims
