#include "Lsp/Protocol.h"

#include "Report/Json.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/ADT/StringExtras.h>

namespace cuarch::lsp {
namespace {

constexpr std::string_view scheme = "file://";

/// The UTF-16 code units that a byte of UTF-8 opens.
unsigned unitsOpenedBy(unsigned char byte) {
  return (byte & 0xc0) == 0x80 ? 0 : 1 + (byte >= 0xf0);
}

json::Value positionOf(const SourceFile &file, uint32_t offset) {
  unsigned line = file.lineOf(offset), character = 0;
  for (char byte : file.span(std::min(file.line(line).begin, offset), offset).text())
    character += unitsOpenedBy(byte);
  return json::Object{{"line", line - 1}, {"character", character}};
}

} // namespace

std::string pathOfUri(std::string_view uri) {
  if (!uri.starts_with(scheme))
    return {};
  uri.remove_prefix(scheme.size());
  if (uri.starts_with("localhost/"))
    uri.remove_prefix(uri.find('/'));
  std::string decoded;
  for (size_t i = 0; i < uri.size(); ++i) {
    bool isEscape = uri[i] == '%' && i + 2 < uri.size() && llvm::isHexDigit(uri[i + 1]) &&
                    llvm::isHexDigit(uri[i + 2]);
    decoded += isEscape ? static_cast<char>(llvm::hexFromNibbles(uri[i + 1], uri[i + 2])) : uri[i];
    i += isEscape ? 2 : 0;
  }
  return path::isAbsolute(decoded) ? path::normalise(decoded) : "";
}

std::string uriOfPath(std::string_view path) { return concat(scheme, percentEncoded(path)); }

json::Value rangeOf(Span span) {
  return json::Object{{"start", positionOf(*span.file, span.begin)},
                      {"end", positionOf(*span.file, span.end)}};
}

Position positionIn(const json::Value &position) {
  return {fieldOf(position, "line").getAsInteger().value_or(0),
          fieldOf(position, "character").getAsInteger().value_or(0)};
}

uint32_t offsetOf(Position position, const SourceFile &file) {
  if (position.line < 0 || position.line >= file.lineCount())
    return file.text().size();
  Span line = file.line(position.line + 1);
  uint32_t offset = line.begin;
  for (int64_t units = 0; offset < line.end; ++offset) {
    units += unitsOpenedBy(file.text()[offset]);
    if (units > position.character)
      break;
  }
  return offset;
}

bool shareLine(const json::Value &one, const json::Value &other) {
  auto line = [](const json::Value &range, llvm::StringRef end) {
    return positionIn(fieldOf(range, end)).line;
  };
  return line(one, "start") <= line(other, "end") && line(other, "start") <= line(one, "end");
}

const json::Value &fieldOf(const json::Value &object, llvm::StringRef key) {
  static const json::Value none = nullptr;
  const json::Value *field = object.getAsObject() ? object.getAsObject()->get(key) : nullptr;
  return field ? *field : none;
}

std::string stringOf(const json::Value &value) { return value.getAsString().value_or("").str(); }

const json::Array &elementsOf(const json::Value &value) {
  static const json::Array none;
  return value.getAsArray() ? *value.getAsArray() : none;
}

} // namespace cuarch::lsp
