#include "Source/Cuda/Filter/Slice.h"

#include "Source/Cuda/Filter/Dependence.h"
#include "Source/Cuda/Filter/Relevance.h"
#include "Source/Cuda/Front/Dialect.h"

namespace cuarch::cuda {

using namespace clang;

class Slice::Builder {
public:
  Builder(Slice &slice, const Preprocessed &source, const DeclarationSet &wanted, Reading reading,
          const DeclarationSet *onlyBodies)
      : slice_(slice), source_(source), outline_(slice.outline_), tokens_(outline_.tokens()),
        all_(outline_.declarations()), dependences_(outline_), wanted_(wanted), reading_(reading),
        onlyBodies_(onlyBodies), nodes_(all_.size()) {}

  void build() {
    linkClasses();
    for (const Declaration &declaration : all_)
      if (declaration.isDevice && !declaration.hasBody())
        deviceNames_.insert(outline_.nameAt(declaration.nameToken));
    std::vector<const Declaration *> roots;
    for (const Declaration *declaration : wanted_.members())
      if (reading_ == Reading::Everything || (!declaration->isStandIn && !declaration->isPattern))
        roots.push_back(declaration);
    bool wantsTemplates = reading_ != Reading::Signatures && reading_ != Reading::OtherDeviceCode &&
                          llvm::any_of(wanted_.members(), [&](const Declaration *declaration) {
                            return declaration->isTemplate || declaration->isPattern;
                          });
    for (const Declaration &declaration : all_)
      if (wantsTemplates && outline_.isExplicitInstantiation(declaration))
        roots.push_back(&declaration);
    slice_.isEmpty_ = roots.empty();
    if (roots.empty())
      return;
    if (isUnfiltered() && (reading_ == Reading::Device || reading_ == Reading::Host)) {
      slice_.kept_.set();
      slice_.bodies_.set();
      return;
    }

    for (const Declaration &declaration : all_)
      if (!declaration.isMember && (reading_ != Reading::Signatures || declaration.isStandIn ||
                                    declaration.kind != Declaration::Kind::Function))
        offer(declaration);
    // The language, and the translation of CUDA's, use these without naming them.
    for (StringRef name :
         {StringRef(launchName), StringRef(bareTypeName), StringRef(asmName),
          StringRef(volatileAsmName), StringRef("initializer_list"), StringRef("type_info"),
          StringRef("strong_ordering"), StringRef("weak_ordering"), StringRef("partial_ordering"),
          StringRef("begin"), StringRef("end")})
      need(source_.name(name), false);
    for (const Declaration *root : roots)
      keep(*root);
    // An explicit instantiation of a class names none of its members.
    bool namesNoMembers = llvm::any_of(roots, [&](const Declaration *root) {
      return outline_.isExplicitInstantiation(*root) &&
             tokens_[root->begin + 1].isOneOf(tok::kw_class, tok::kw_struct, tok::kw_union);
    });
    for (const Declaration *declaration : wanted_.members())
      if ((namesNoMembers || !isForDevice()) &&
          (declaration->isMember || nodeOf(*declaration).dependence.isQualified))
        need(outline_.nameAt(declaration->nameToken), true);
    while (!work_.empty())
      read(*work_.pop_back_val());
  }

private:
  struct Node {
    Dependence dependence;
    const Declaration *parent = nullptr;
    /// In `struct {...} x;`, each of the two declarations to the other.
    const Declaration *partner = nullptr;
  };

  struct Use {
    /// Whether it is written at all, and whether other than after "." or "->".
    bool isNamed = false;
    bool isNamedFreely = false;
    llvm::SmallVector<const Declaration *, 1> waiting;
  };

  bool isForDevice() const {
    return reading_ == Reading::Device || reading_ == Reading::OtherDeviceCode;
  }
  Node &nodeOf(const Declaration &declaration) { return nodes_[outline_.indexOf(declaration)]; }

  void linkClasses() {
    std::vector<const Declaration *> open;
    for (const Declaration &declaration : all_) {
      for (; !open.empty() && outline_.closing(open.back()->end) < declaration.begin;
           open.pop_back())
        if (outline_.closing(open.back()->end) + 1 == declaration.begin) {
          nodeOf(declaration).partner = open.back();
          nodeOf(*open.back()).partner = &declaration;
        }
      nodeOf(declaration).parent = open.empty() ? nullptr : open.back();
      if (declaration.kind == Declaration::Kind::Class)
        open.push_back(&declaration);
    }
  }

  /// Keeps the declaration as soon as it is needed.
  void offer(const Declaration &declaration) {
    if (slice_.contains(declaration))
      return;
    const Dependence &dependence = nodeOf(declaration).dependence = dependences_.of(declaration);
    for (Name name : dependence.anyOf)
      uses_[name].waiting.push_back(&declaration);
    if (dependence.gate)
      uses_[dependence.gate].waiting.push_back(&declaration);
    keepIfNeeded(declaration);
  }

  void keepIfNeeded(const Declaration &declaration) {
    const Dependence &dependence = nodeOf(declaration).dependence;
    bool isMember = declaration.isMember || dependence.isQualified;
    auto isNamed = [&](Name name) {
      const Use &use = uses_.find(name)->second;
      return isMember ? use.isNamed : use.isNamedFreely;
    };
    if ((dependence.anyOf.empty() || llvm::any_of(dependence.anyOf, isNamed)) &&
        (!dependence.gate || isNamed(dependence.gate)))
      keep(declaration);
  }

  void keep(const Declaration &declaration) {
    if (slice_.contains(declaration))
      return;
    slice_.kept_.set(outline_.indexOf(declaration));
    work_.push_back(&declaration);
  }

  void need(Name name, bool asMember) {
    Use &use = uses_[name];
    if (asMember ? use.isNamed : use.isNamedFreely)
      return;
    use.isNamed = true;
    use.isNamedFreely = !asMember;
    for (const Declaration *declaration : use.waiting)
      keepIfNeeded(*declaration);
  }

  bool readsBody(const Declaration &function) {
    if (onlyBodies_)
      return onlyBodies_->contains(function) || (function.needsBody && !function.isPattern);
    if (function.needsBody || reading_ == Reading::Everything)
      return true;
    if (!isForDevice())
      return reading_ == Reading::Host && !function.isKernel;
    return wanted_.contains(function) || function.isDevice || function.isStandIn ||
           function.isPattern || deviceNames_.contains(outline_.nameAt(function.nameToken));
  }

  void read(const Declaration &declaration) {
    const Node &node = nodeOf(declaration);
    for (const Declaration *other : {node.parent, node.partner})
      if (other)
        keep(*other);
    bool withBody = declaration.hasBody() && readsBody(declaration);
    slice_.bodies_[outline_.indexOf(declaration)] = withBody;
    readNames(declaration.begin, withBody ? declaration.end : declaration.body);
    if (declaration.kind == Declaration::Kind::Class)
      for (const Declaration &member :
           outline_.declarationsIn(declaration.end, outline_.closing(declaration.end)))
        if (nodeOf(member).parent == &declaration)
          offer(member);
  }

  void readNames(size_t begin, size_t end) {
    for (size_t at = begin; at < end; ++at) {
      const Token &before = tokens_[at > 0 ? at - 1 : at];
      // After anything but a name, an arrow may lead to a result type.
      if (Name name = outline_.nameAt(at))
        need(name,
             before.is(tok::period) || (before.is(tok::arrow) && at > 1 &&
                                        tokens_[at - 2].isOneOf(tok::identifier, tok::kw_this) &&
                                        !tokens_[at - 2].getIdentifierInfo()->isStr("__device__")));
      else if (tokens_[at].is(tok::l_square) && before.isOneOf(tok::kw_auto, tok::amp, tok::ampamp))
        for (StringRef unpacker : {"tuple_size", "tuple_element", "get", "type", "value"})
          need(source_.name(unpacker), false);
    }
  }

  Slice &slice_;
  const Preprocessed &source_;
  const Outline &outline_;
  const std::vector<Token> &tokens_;
  const std::vector<Declaration> &all_;
  Dependences dependences_;
  const DeclarationSet &wanted_;
  Reading reading_;
  const DeclarationSet *onlyBodies_;
  std::vector<Node> nodes_;
  /// A definition need not repeat the `__device__` of its declaration.
  NameSet deviceNames_;
  llvm::DenseMap<Name, Use> uses_;
  llvm::SmallVector<const Declaration *> work_;
};

Slice::Slice(const Preprocessed &source, const Outline &outline, const DeclarationSet &wanted,
             Reading reading, const DeclarationSet *onlyBodies)
    : outline_(outline), kept_(outline.declarations().size()), bodies_(kept_) {
  Builder(*this, source, wanted, reading, onlyBodies).build();
}

} // namespace cuarch::cuda
