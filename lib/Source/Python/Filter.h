#pragma once

#include "Source/Python/ModelCode.h"

/// Quick looks at Python, which decide what is worth evaluating.
namespace cuarch {

/// Whether the text may make a layer, a product or attention.
bool mayMultiply(std::string_view text);
bool mayAttend(std::string_view text);
/// Whether it may choose a type that Tensor Cores take, or call a library that has limits.
bool mayChooseType(std::string_view text);
/// Whether it may choose one that some GPUs lack, or for which libraries refuse sizes.
bool mayChooseNarrowType(std::string_view text);
/// Whether it may build a model that only its configuration files name.
bool mayBuildFromConfig(std::string_view text);
/// Whether it describes a model as mmengine does: `model = dict(type=...)`.
bool namesModelClass(std::string_view text);
/// Whether a whole file may make a call that the options ask about.
bool mayCallLibrary(std::string_view text, const ModelCodeOptions &options);
/// The last names of the modules that the text's import lines could mean.
std::set<std::string> importedNames(std::string_view text);

/// The files' functions and classes that may make such a call, directly or through each other.
std::set<std::string> namesLeadingToCalls(const std::vector<const SourceFile *> &files,
                                          const ModelCodeOptions &options);
/// The same for one file's text, with no parse. Adds to `leading`, whose names lead already, and
/// says whether the text uses one of them.
bool addLeadingNames(std::string_view text, const ModelCodeOptions &options,
                     std::set<std::string, std::less<>> &leading);
/// The attributes that the file assigns, other than those of `self`.
std::set<std::string> namesSetIn(const SourceFile &file);
/// How often the file uses the name, other than to define it.
size_t usesOf(const std::string &name, const SourceFile &file);

} // namespace cuarch
