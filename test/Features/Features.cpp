// Prints the answers of lib/Features, for the tests in this folder and for the oracles.
//
//   cuarch-features ptx TOOLKIT ARCH...        judges each line of input as the text of an asm
//   cuarch-features intrinsic TOOLKIT ARCH...  judges each line as a row
//   cuarch-features header TOOLKIT             finds the stand-in that each line names
//   cuarch-features macros TOOLKIT PASS OPTION...  PASS is an architecture or "host"

#include "Features/Intrinsics.h"
#include "Features/Macros.h"
#include "Features/Ptx.h"
#include "Features/StandIns.h"
#include "Support/Strings.h"

#include <algorithm>
#include <iostream>
#include <span>

using namespace cuarch;

namespace {

using Words = std::span<const std::string>;

void print(size_t line, std::string_view name, Arch arch, const Availability &availability) {
  std::cout << line << ": " << name << " on " << arch.name() << ": ";
  if (availability.isRefused())
    std::cout << (availability.undeclared ? "undeclared" : "refused") << ", needs "
              << availability.needs << "; " << availability.symptom << '\n';
  else
    std::cout << (availability.isUnknown() ? "unknown\n" : "available\n");
}

void printMacros(const Toolkit &toolkit, Words words) {
  auto given = [&](std::string_view option) { return std::ranges::count(words, option) > 0; };
  NvccPass pass{.arch = Arch::parse(words.front()),
                .relocatable = given("-rdc=true"),
                .deviceDebug = given("-G"),
                .extendedLambda = given("--extended-lambda"),
                .relaxedConstexpr = given("--expt-relaxed-constexpr")};
  for (const std::string &word : words)
    if (const auto arch = Arch::parse(word))
      pass.allArchs.insert(*arch);
  for (const Macro &macro : predefinedMacros(toolkit, pass))
    std::cout << macro.name << '=' << macro.value << '\n';
}

void answer(std::string_view command, const Toolkit &toolkit, Words archs, size_t number,
            const std::string &line) {
  if (command == "header")
    std::cout << line
              << (findStandIn(line, toolkit.version) ? ": found\n"
                  : isHostLibraryHeader(line)        ? ": host\n"
                                                     : ": missing\n");
  for (const std::string &name : archs) {
    const Arch arch = Arch::parse(name).value();
    if (command == "intrinsic")
      print(number, line, arch, judgeIntrinsic(line, toolkit, arch));
    else
      for (const PtxInstruction &instruction : parsePtx(replaceAll(line, "\\n", "\n")))
        print(number, instruction.shortName(), arch, judgePtx(instruction, toolkit, arch));
  }
}

} // namespace

int main(int argc, char **argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const std::string &command = arguments.at(0);
  const Toolkit toolkit =
      Catalog::builtin().toolkit(Version::parse(arguments.at(1)).value()).value();
  const Words rest = Words(arguments).subspan(2);
  if (command == "macros") {
    printMacros(toolkit, rest);
    return 0;
  }
  size_t number = 0;
  for (std::string line; std::getline(std::cin, line);)
    answer(command, toolkit, rest, ++number, line);
}
