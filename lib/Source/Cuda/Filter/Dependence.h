#pragma once

#include "Source/Cuda/Front/Outline.h"

namespace cuarch::cuda {

/// When Clang needs to read a declaration, going by the names in the code that it reads.
struct Dependence {
  /// One of these must be named. With none, the declaration is needed wherever its class is, or
  /// always.
  llvm::SmallVector<Name, 2> anyOf;
  /// And this too, if set: the class of `X::f`, or the argument of `Traits<X>`.
  Name gate = nullptr;
  /// It is defined outside the class or namespace that declares it.
  bool isQualified = false;
};

/// Tells the dependences of an outline's declarations. In doubt, a declaration is needed.
class Dependences {
public:
  explicit Dependences(const Outline &outline);

  Dependence of(const Declaration &declaration) const;

private:
  /// The first token after `template <...>`.
  size_t afterTemplateHead(const Declaration &declaration) const;
  bool isClassName(Name name, const Declaration &user) const;
  Dependence ofOperator(const Declaration &declaration) const;
  Name gateOf(const Declaration &declaration) const;
  void addDeclarators(const Declaration &declaration, Dependence &dependence) const;
  bool isOptionalMember(const Declaration &member) const;

  const Outline &outline_;
  const std::vector<clang::Token> &tokens_;
  NameSet classes_;
  /// The names of aliases, and of whatever else could stand for a class.
  NameSet aliases_;
};

} // namespace cuarch::cuda
