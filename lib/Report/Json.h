#pragma once

#include "Model/Finding.h"
#include "Report/Terminal.h"

#include <llvm/Support/JSON.h>

/// What the JSON reports share. Keys come out in the order in which they are written.
namespace cuarch {

using JsonStream = llvm::json::OStream;

/// An indented JSON value and a newline.
std::string renderJson(llvm::function_ref<void(JsonStream &)> write);
/// A report: an object that starts with its "version".
std::string renderJsonReport(llvm::function_ref<void(JsonStream &)> writeFields);

/// A string that is valid whatever bytes it came as.
llvm::json::Value jsonText(std::string_view text);
/// A path as it stands in a URI.
std::string percentEncoded(std::string_view path);
void writeStrings(JsonStream &json, llvm::StringRef key, const std::vector<std::string> &strings);
/// "path", "line", "column", "end_line" and "end_column".
void writePlace(JsonStream &json, const Place &place, const Terminal &terminal);
/// The field "findings".
void writeFindings(JsonStream &json, const std::vector<Finding> &findings, const Terminal &terminal,
                   llvm::StringRef key = "findings");
/// The field "unresolved".
void writeUnresolved(JsonStream &json, const std::vector<Unresolved> &unresolved,
                     const Terminal &terminal);

} // namespace cuarch
