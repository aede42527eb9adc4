#include "Features/Ptx.h"

#include "Features/FeatureTable.h"
#include "Support/Embedded.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

const FeatureTable &ptxTable() {
  static const FeatureTable table(findRulesFile("ptx.txt").value());
  return table;
}

/// `text` with each comment and string blanked, so that offsets stay.
std::string withoutComments(std::string_view text) {
  std::string code(text);
  for (size_t at = 0; at < code.size(); ++at) {
    const std::string_view rest = text.substr(at);
    const std::string_view closer = rest.starts_with("//")   ? "\n"
                                    : rest.starts_with("/*") ? "*/"
                                    : rest.starts_with('"')  ? "\""
                                                             : "";
    if (closer.empty())
      continue;
    const size_t end = rest.find(closer, rest.starts_with('"') ? 1 : 2);
    const size_t length = end == std::string_view::npos ? rest.size() : end + closer.size();
    code.replace(at, length, length, ' ');
    at += length - 1;
  }
  return code;
}

class PtxReader {
public:
  explicit PtxReader(std::string_view text) : code_(withoutComments(text)) {}

  std::vector<PtxInstruction> read() {
    while (at_ < code_.size())
      readStatement();
    return std::move(found_);
  }

private:
  char peek(size_t ahead = 0) const { return at_ + ahead < code_.size() ? code_[at_ + ahead] : 0; }

  void skipSpace() {
    while (isSpace(peek()))
      ++at_;
  }

  /// A name, with any `%0` or `%=` in it.
  std::string readWord() {
    const size_t start = at_;
    while (true) {
      if ((peek() == ':' && peek(1) == ':') || (peek() == '%' && peek(1) == '='))
        at_ += 2;
      else if (isIdentifierChar(peek()) || peek() == '$' || peek() == '%')
        ++at_;
      else
        return code_.substr(start, at_ - start);
    }
  }

  void readStatement() {
    if (peek() == '@') {
      while (peek() == '@' || peek() == '!' || isSpace(peek()))
        ++at_;
      readWord();
    } else if (peek() == '.') {
      at_ = std::min(code_.find(';', at_), code_.size());
    } else if (isIdentifierChar(peek()) || peek() == '$' ||
               (peek() == '%' && peek(1) != '{' && peek(1) != '}')) {
      readInstructionOrLabel();
    } else {
      ++at_;
    }
  }

  void readInstructionOrLabel() {
    const size_t start = at_;
    std::string name = readWord();
    for (skipSpace(); peek() == '.'; skipSpace()) {
      ++at_;
      name += concat('.', readWord());
    }
    if (peek() == ':')
      return;
    const size_t index = found_.size();
    found_.push_back({std::move(name), start});
    const unsigned operandCount = readOperands();
    found_[index].operandCount = operandCount;
  }

  unsigned readOperands() {
    unsigned count = peek() == ';' || peek() == '}' || peek() == 0 ? 0 : 1;
    int depth = 0;
    while (at_ < code_.size() && peek() != ';') {
      if (peek() == '%' && isLetter(peek(1))) {
        readRegister();
        continue;
      }
      const char next = code_[at_++];
      depth += contains("{[(", {&next, 1}) - contains("}])", {&next, 1});
      count += next == ',' && depth == 0;
    }
    return count;
  }

  /// The registers that a statement declares for itself can start with `%` too.
  void readRegister() {
    const size_t start = at_;
    if (std::string name = readWord(); ptxTable().has(name))
      found_.push_back({std::move(name), start});
  }

  std::string code_;
  size_t at_ = 0;
  std::vector<PtxInstruction> found_;
};

/// Every term must hold: `bf16` is a modifier, `f32.bf16` two in a row, `/4` the number of
/// operands, and `!` negates. `*` always holds.
bool meets(std::string_view condition, std::string_view dottedModifiers, unsigned operandCount) {
  while (!condition.empty()) {
    std::string_view term = takeField(condition, " ");
    const bool negated = term.starts_with('!');
    term.remove_prefix(negated ? 1 : 0);
    const bool holds = term.starts_with('/')
                           ? parseInteger(term.substr(1)) == operandCount
                           : term == "*" || contains(dottedModifiers, concat('.', term, '.'));
    if (holds == negated)
      return false;
  }
  return true;
}

/// Whether rules/ptx_isa.txt leaves the instruction within that version of the PTX ISA.
bool isWithinIsa(std::string_view opcode, std::string_view dottedModifiers, unsigned operandCount,
                 Version isa) {
  for (std::string_view text = findRulesFile("ptx_isa.txt").value(); !text.empty();) {
    std::string_view line = takeField(text, "\n");
    if (takeField(line, columnSeparator) == opcode &&
        meets(takeField(line, columnSeparator), dottedModifiers, operandCount) &&
        isa < Version::parse(line).value())
      return false;
  }
  return true;
}

bool allWereTried(std::string_view modifiers, std::string_view vocabulary) {
  const std::string words = concat(' ', vocabulary, ' ');
  while (!modifiers.empty())
    if (!contains(words, concat(' ', takeField(modifiers, "."), ' ')))
      return false;
  return true;
}

} // namespace

std::string PtxInstruction::shortName() const {
  constexpr size_t longName = 32;
  if (name.size() <= longName)
    return name;
  // These say nothing of which hardware an instruction needs.
  constexpr std::string_view routine[] = {"sync", "aligned", "row", "col", "global", "shared"};
  std::vector<std::string> kept;
  for (std::string &part : split(name, '.'))
    if (std::ranges::count(routine, part) == 0 && std::ranges::count(kept, part) == 0)
      kept.push_back(std::move(part));
  return join(kept, ".");
}

std::vector<PtxInstruction> parsePtx(std::string_view text) { return PtxReader(text).read(); }

Availability judgePtx(const PtxInstruction &instruction, const Toolkit &toolkit, Arch arch) {
  const FeatureTable &table = ptxTable();
  std::string_view modifiers = instruction.name;
  const std::string_view opcode = takeField(modifiers, ".");
  const bool familiar = table.has(opcode) && allWereTried(modifiers, table.vocabulary(opcode));

  const std::string dotted = concat('.', modifiers, '.');
  std::vector<Restriction> restrictions = table.restrictions(opcode);
  std::erase_if(restrictions, [&](const Restriction &restriction) {
    // A modifier that was never tried may be the very thing that a `!` term lacks.
    return !meets(restriction.condition, dotted, instruction.operandCount) ||
           (!familiar && contains(restriction.condition, "!"));
  });

  const bool isOldEnough = !table.predatesAll(toolkit) ||
                           isWithinIsa(opcode, dotted, instruction.operandCount, toolkit.ptxIsa);
  Availability availability = table.judge(restrictions, toolkit, arch, isOldEnough);
  if (availability.isRefused())
    availability.symptom.insert(0, "ptxas error: ");
  else if (!familiar)
    availability.answer = Availability::Answer::Unknown;
  return availability;
}

} // namespace cuarch
