#include "Report/Json.h"

#include "Support/Strings.h"

#include <llvm/ADT/StringExtras.h>

namespace cuarch {
namespace {

constexpr int jsonVersion = 1;

void writeFix(JsonStream &json, const std::optional<Fix> &fix, const Terminal &terminal) {
  if (!fix)
    return json.attribute("fix", nullptr);
  json.attributeObject("fix", [&] {
    json.attribute("safe", fix->safety == Fix::Safety::Safe);
    json.attribute("automatic", fix->safety != Fix::Safety::Suggestion);
    json.attribute("title", jsonText(fix->title));
    json.attributeArray("edits", [&] {
      for (const Edit &edit : fix->edits)
        json.object([&] {
          writePlace(json, edit.place, terminal);
          json.attribute("text", jsonText(edit.text));
        });
    });
  });
}

void writeFinding(JsonStream &json, const Finding &finding, const Terminal &terminal) {
  json.attribute("rule", jsonText(ruleInfo(finding.rule).name));
  json.attribute("level", jsonText(levelName(finding.level)));
  json.attribute("message", jsonText(finding.message));
  writePlace(json, finding.place, terminal);
  writeStrings(json, "archs", archNames(finding.archs));
  json.attributeArray("related", [&] {
    for (const Related &related : finding.related)
      json.object([&] {
        writePlace(json, related.place, terminal);
        json.attribute("message", jsonText(related.message));
      });
  });
  json.attribute("symptom", finding.symptom.empty() ? nullptr : jsonText(finding.symptom));
  json.attributeArray("advice", [&] {
    for (const Advice &advice : finding.advice)
      json.value(jsonText(concat(advice.label, ": ", advice.text)));
  });
  writeFix(json, finding.fix, terminal);
}

} // namespace

std::string renderJson(llvm::function_ref<void(JsonStream &)> write) {
  std::string out;
  llvm::raw_string_ostream stream(out);
  JsonStream json(stream, 2);
  write(json);
  return out + '\n';
}

std::string renderJsonReport(llvm::function_ref<void(JsonStream &)> writeFields) {
  return renderJson([&](JsonStream &json) {
    json.object([&] {
      json.attribute("version", jsonVersion);
      writeFields(json);
    });
  });
}

llvm::json::Value jsonText(std::string_view text) { return toValidUtf8(text); }

std::string percentEncoded(std::string_view path) {
  std::string uri;
  for (char c : path)
    uri += isIdentifierChar(c) || contains("/.-~", {&c, 1})
               ? concat(c)
               : '%' + llvm::utohexstr(static_cast<unsigned char>(c), false, 2);
  return uri;
}

void writeStrings(JsonStream &json, llvm::StringRef key, const std::vector<std::string> &strings) {
  json.attributeArray(key, [&] {
    for (const std::string &each : strings)
      json.value(jsonText(each));
  });
}

void writePlace(JsonStream &json, const Place &place, const Terminal &terminal) {
  json.attribute("path", jsonText(terminal.pathOf(place.path)));
  json.attribute("line", std::max(place.line, 1U));
  json.attribute("column", std::max(place.column, 1U));
  json.attribute("end_line", std::max({place.endLine, place.line, 1U}));
  json.attribute("end_column", std::max(place.endLine ? place.endColumn : place.column, 1U));
}

void writeFindings(JsonStream &json, const std::vector<Finding> &findings, const Terminal &terminal,
                   llvm::StringRef key) {
  json.attributeArray(key, [&] {
    for (const Finding &finding : findings)
      json.object([&] { writeFinding(json, finding, terminal); });
  });
}

void writeUnresolved(JsonStream &json, const std::vector<Unresolved> &unresolved,
                     const Terminal &terminal) {
  json.attributeArray("unresolved", [&] {
    for (const Unresolved &each : unresolved)
      json.object([&] {
        json.attribute("path", jsonText(terminal.pathOf(each.place.path)));
        json.attribute("line", std::max(each.place.line, 1U));
        json.attribute("reason", jsonText(each.reason));
      });
  });
}

} // namespace cuarch
