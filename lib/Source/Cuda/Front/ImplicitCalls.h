#pragma once

#include "Source/Cuda/Front/Syntax.h"

/// The functions that code runs, or may, without a call that names them.
namespace cuarch::cuda {

using Functions = llvm::SmallVector<const clang::FunctionDecl *, 2>;

/// The destructors with a body that run for an object, its members and its bases.
Functions destructorsOf(clang::QualType type);

/// What runs for a temporary, `new`, `delete`, an inherited constructor or a destructor's call.
Functions implicitCalleesOf(const clang::Expr &expression);

/// The virtual functions that come with an object made by `function`, if that is a constructor.
Functions virtualFunctionsMadeBy(const clang::FunctionDecl *function);

/// The call operators of the project's functors that a stand-in is given, by value or inside an
/// iterator. Templates are among them.
Functions functorsGivenTo(const Call &call, const Ast &ast);

/// The constructors, destructors, usual operators, and static and virtual functions of the
/// project's classes that a stand-in has as template arguments, and of their bases. The real
/// library may call them, though it constructs no abstract class.
Functions membersOpenTo(const Call &call, const Ast &ast);

/// For one of those. A library has nothing to pass to a constructor but what it was given.
bool mayCallMember(const clang::FunctionDecl &standIn, const clang::FunctionDecl &member,
                   const Ast &ast);

} // namespace cuarch::cuda
