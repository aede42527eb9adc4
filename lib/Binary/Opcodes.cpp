#include "Binary/Opcodes.h"

#include "Binary/Bytes.h"
#include "Support/Collections.h"
#include "Support/RulesTable.h"

namespace cuarch {
namespace {

constexpr uint64_t opcodeMask = 0xfff;

struct Encoding {
  unsigned firstArch = 0;
  unsigned lastArch = 0;
  unsigned bytes = 0;
  unsigned bundle = 0;
  unsigned shift = 0;
  unsigned backwardBit = 0;
  uint64_t branch = 0;
  /// By opcode.
  std::vector<Work> work = std::vector(opcodeMask + 1, Work::Some);
};

struct OpcodeTable {
  std::vector<Encoding> encodings;
  std::vector<std::pair<std::string, Work>> ptx;
  std::string assertFunction;
  std::string printFunction;
};

uint64_t parseOpcode(const std::string &text) { return std::stoul(text, nullptr, 16); }

OpcodeTable readOpcodeTable() {
  constexpr std::pair<std::string_view, Work> groups[] = {{"inert", Work::None},
                                                          {"traps", Work::OnlyTraps}};
  const RulesTable rules = RulesTable::read("opcodes.yaml");
  OpcodeTable table{.assertFunction = rules["calls"]["traps"].text(),
                    .printFunction = rules["calls"]["prints"].text()};
  for (const RulesTable &row : rules["sass"]) {
    Encoding encoding{row["archs"].at(0).number(),
                      row["archs"].at(1).number(),
                      row["bytes"].number(),
                      row["bundle"].number(),
                      row["shift"].number(),
                      row["backward"].number(),
                      parseOpcode(row["inert"]["BRA"].at(0).text())};
    for (const auto &[group, work] : groups)
      for (const RulesTable &mnemonic : row[group])
        for (const std::string &opcode : mnemonic.texts())
          encoding.work.at(parseOpcode(opcode)) = work;
    table.encodings.push_back(std::move(encoding));
  }
  for (const auto &[group, work] : groups)
    for (const std::string &start : rules["ptx"][group].texts())
      table.ptx.emplace_back(start, work);
  return table;
}

const OpcodeTable &opcodeTable() {
  static const OpcodeTable table = readOpcodeTable();
  return table;
}

} // namespace

Work combined(Work one, Work other) {
  // A message before a trap is part of the trap.
  const auto [less, more] = std::minmax(one, other);
  return less == Work::OnlyTraps && more == Work::OnlyPrints ? less : more;
}

Work workOfCall(std::string_view function) {
  if (function == opcodeTable().assertFunction)
    return Work::OnlyTraps;
  return function == opcodeTable().printFunction ? Work::OnlyPrints : Work::Some;
}

Work workOfPtxInstruction(std::string_view instruction) {
  for (const auto &[start, work] : opcodeTable().ptx)
    if (instruction.starts_with(start) &&
        (instruction.size() == start.size() || instruction[start.size()] == '.'))
      return work;
  return Work::Some;
}

Work workOfSass(std::string_view code, Arch arch, const std::vector<uint32_t> &systemCalls) {
  const std::vector<Encoding> &encodings = opcodeTable().encodings;
  const auto encoding = std::ranges::find_if(encodings, [&](const Encoding &each) {
    return arch.number >= each.firstArch && arch.number <= each.lastArch;
  });
  if (encoding == encodings.end() || code.empty())
    return Work::Unknown;
  Work work = Work::None;
  unsigned loops = 0;
  for (size_t index = 0; index < code.size() / encoding->bytes && work != Work::Some; ++index) {
    const size_t offset = index * encoding->bytes;
    const bool isControlWord = encoding->bundle != 0 && index % encoding->bundle == 0;
    if (isControlWord || holds(systemCalls, offset))
      continue;
    const auto word = littleEndian<uint64_t>(code, offset);
    const uint64_t opcode = word >> encoding->shift & opcodeMask;
    loops += opcode == encoding->branch && (word >> encoding->backwardBit & 1);
    // Every kernel ends in one branch to itself.
    work = loops > 1 ? Work::Some : combined(work, encoding->work[opcode]);
  }
  return work;
}

} // namespace cuarch
