#include "Rules/Source/Common.h"
#include "Support/Strings.h"

#include <algorithm>

namespace cuarch {
namespace {

/// 8, 80 and 8000 all stand for 800.
int64_t onMacroScale(int64_t threshold) {
  if (threshold >= 3000)
    return threshold / 10;
  return threshold <= 12 ? threshold * 100 : threshold * 10;
}

constexpr std::string_view askAtRunTime =
    "ask the device at run time: cudaDeviceGetAttribute or cudaGetDeviceProperties";

} // namespace

Finding describeGuardFault(const GuardFault &fault, const PlannedTarget &planned) {
  Finding finding = sourceFinding(planned, Rule::BadArchGuard, fault.place, "");
  switch (fault.kind) {
  case GuardFault::Kind::WrongScale:
    finding.message = concat(fault.name, " is the capability times 100, so comparing it with ",
                             fault.number, " gives the same answer on every GPU");
    finding.advice = {{"what to do", concat("write ", onMacroScale(fault.number))}};
    break;
  case GuardFault::Kind::WrongVersionScale:
    finding.message = concat(
        fault.name, fault.other.size() > 2 ? " is 12040 for CUDA 12.4" : " is 12 for CUDA 12.4",
        ", so ", fault.number, " is the number of no toolkit");
    finding.advice = {{"what to do", "write " + fault.other}};
    break;
  case GuardFault::Kind::Misspelt:
    finding.message = concat(fault.name, " is never defined; nvcc's macro is ", fault.other);
    finding.advice = {{"what to do", "write " + fault.other}};
    break;
  case GuardFault::Kind::InHostFunction:
    finding.message = concat(fault.name, " is host code, where __CUDA_ARCH__ is not defined, so "
                                         "this test goes the same way on every GPU");
    finding.advice = {{"what to do", std::string(askAtRunTime)}};
    break;
  case GuardFault::Kind::DecidesHostName:
    finding.cause = fault.name;
    finding.message = concat("this test decides ", fault.name,
                             ", but host code uses it too, and is compiled for no architecture");
    relate(finding, fault.use, concat(fault.other, " gets the same ", fault.name, " on every GPU"));
    finding.advice = {{"what to do", concat("keep ", fault.name,
                                            " the same for host and device, or ", askAtRunTime)}};
    if (const ArchSet archs = virtualArchsOf(planned.target.request.images());
        !archs.empty() && std::ranges::includes(fault.alikeOn, archs)) {
      finding.level = Level::Note;
      finding.advice.push_back(
          {"when", concat("it is built for an architecture that takes the other arm; ",
                          archsInWords(archs), archs.size() == 1 ? " does" : " do", " not")});
    }
    break;
  }
  return finding;
}

} // namespace cuarch
