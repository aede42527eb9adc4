#include "Run/Sources/PtxReading.h"

#include "Support/Collections.h"
#include "Support/Strings.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <set>

namespace cuarch {
namespace {

using llvm::StringRef;
using FileNames = std::map<std::string, std::string>;

FileNames fileNamesOf(StringRef ptx) {
  FileNames names;
  for (StringRef line : llvm::split(ptx, '\n'))
    if (line = line.trim(); line.consume_front(".file"))
      names[line.ltrim().take_while(isDigit).str()] = line.split('"').second.split('"').first;
  return names;
}

/// From the "FILE LINE COLUMN" of a `.loc`.
Place placeOfLoc(StringRef loc, const FileNames &names) {
  std::vector<std::string> words = splitWords(loc.split(',').first);
  if (words.size() < 2 || !names.contains(words[0]))
    return {};
  auto line = static_cast<unsigned>(parseInteger(words[1]).value_or(0));
  return line ? Place{names.at(words[0]), line, 1, line, 1} : Place{};
}

bool outlivesKernel(StringRef instruction) {
  StringRef opcode = instruction.take_until(isSpace);
  if (opcode.starts_with("cp."))
    return opcode.contains(".global.shared");
  bool writes =
      opcode.starts_with("wmma.store") ||
      isOneOf(opcode.split('.').first, {"st", "atom", "red", "sust", "sured", "multimem"});
  return writes && !opcode.contains(".param") && !opcode.contains(".local") &&
         !opcode.contains(".shared") && !instruction.contains("[%SP");
}

struct PtxFunction {
  bool isEntry = false;
  bool isDefined = false;
  bool writes = false;
  Place place;
  std::set<std::string> callees;
};

/// "name" of ".func (.param .b32 retval) name(", or of the operands of a call.
std::string nameAfterResult(StringRef text) {
  if (text = text.ltrim(); text.starts_with("("))
    text = text.split(')').second.ltrim(" \t,");
  return text.take_front(text.find_first_of("(,; \t")).str();
}

std::map<std::string, PtxFunction> functionsOfPtx(StringRef ptx) {
  const FileNames names = fileNamesOf(ptx);
  std::map<std::string, PtxFunction> functions;
  PtxFunction *function = nullptr;
  bool hasTrapped = false;
  bool awaitsCallee = false;
  for (StringRef line : llvm::split(ptx, '\n')) {
    bool isAtTop = line.starts_with(".");
    line = line.split("//").first.trim();
    if (isAtTop && (line.contains(".entry ") || line.contains(".func "))) {
      bool isEntry = line.contains(".entry ");
      function = &functions[nameAfterResult(line.split(isEntry ? ".entry " : ".func ").second)];
      function->isEntry = isEntry;
      hasTrapped = false;
    } else if (!function || line.empty()) {
      continue;
    } else if (line.consume_front(".loc")) {
      if (!function->place)
        function->place = placeOfLoc(line, names);
    } else if (std::exchange(awaitsCallee, false)) {
      function->callees.insert(nameAfterResult(line));
    } else if (line.ends_with(":")) {
      hasTrapped = false;
    } else if (!hasTrapped) {
      function->isDefined |= line == "{";
      // Inline assembly may hold several instructions on a line.
      for (StringRef instruction : llvm::split(line, ';')) {
        instruction = instruction.trim("{} \t");
        hasTrapped |= instruction == "trap";
        if (instruction.starts_with("@"))
          instruction = instruction.drop_until(isSpace).ltrim();
        function->writes |= outlivesKernel(instruction);
        if (!instruction.starts_with("call") || instruction.starts_with("callprototype"))
          continue;
        std::string callee = nameAfterResult(instruction.drop_until(isSpace));
        awaitsCallee = callee.empty();
        if (!awaitsCallee)
          function->callees.insert(callee);
      }
    }
  }
  return functions;
}

bool doesWork(const std::string &entry, const std::map<std::string, PtxFunction> &functions) {
  std::set<std::string> seen{entry};
  for (std::vector pending{entry}; !pending.empty();) {
    std::string name = std::move(pending.back());
    pending.pop_back();
    // A kernel that is left without its work often says so.
    if (isOneOf(name, {"vprintf", "__assertfail"}))
      continue;
    auto found = functions.find(name);
    if (found == functions.end() || !found->second.isDefined || found->second.writes)
      return true;
    for (const std::string &callee : found->second.callees)
      if (seen.insert(callee).second)
        pending.push_back(callee);
  }
  return false;
}

} // namespace

std::vector<PtxEntry> entriesOfPtx(std::string_view ptx) {
  std::map<std::string, PtxFunction> functions = functionsOfPtx(ptx);
  std::vector<PtxEntry> entries;
  for (const auto &[name, function] : functions)
    if (function.isEntry)
      entries.push_back({name, function.place, doesWork(name, functions)});
  return entries;
}

std::vector<Place> sourcesOfPtxLine(std::string_view ptx, unsigned line) {
  const FileNames names = fileNamesOf(ptx);
  llvm::SmallVector<StringRef> lines;
  StringRef(ptx).split(lines, '\n', static_cast<int>(line));
  lines.pop_back();
  std::vector<Place> places;
  // The `.loc` of each outer call comes earlier, and is named by the inner one.
  std::vector<std::string> outer;
  for (StringRef text : llvm::reverse(lines)) {
    if (text = text.trim(); !text.consume_front(".loc") || text.starts_with("al") ||
                            (!outer.empty() && splitWords(text.split(',').first) != outer))
      continue;
    if (Place place = placeOfLoc(text, names))
      places.push_back(place);
    outer = splitWords(text.split("inlined_at").second);
    if (outer.empty() && !places.empty())
      break;
  }
  return places;
}

} // namespace cuarch
