#include "Source/Cuda/Host/Sizes/Flow.h"

#include "Source/Cuda/Host/Sizes/Interpreter.h"
#include "Support/Collections.h"
#include "Support/Strings.h"

namespace cuarch::dims {

std::pair<Workload, Leads> followSizes(const std::vector<Sketch> &sketches,
                                       const FlowOptions &options) {
  Program program(sketches, [&](const Node &call) {
    const std::string &action = options.patterns.at(call.name).action;
    return isOneOf(action, {"gemm", "size"}) ||
           (options.overhead && isOneOf(action, {"clock", "transfer"}));
  });
  Workload workload;
  Leads leads;
  for (InSketch<Function> entry : program.entries()) {
    if (!options.only.empty() && !options.only.contains(entry.sketch->path))
      continue;
    try {
      Interpreter(program, options, workload, leads).run(entry);
    } catch (const OutOfSteps &) {
      workload.unresolved.push_back({entry.sketch->place(entry->spot),
                                     concat("sizes were followed from ", entry->name, " for ",
                                            Interpreter::maxSteps, " steps, and no further")});
    }
  }
  for (const Sketch &sketch : sketches)
    if (!sketch.omission.empty())
      workload.unresolved.push_back({{sketch.path}, "sizes were followed only " + sketch.omission});
  workload.removeRepeats();
  return {std::move(workload), std::move(leads)};
}

} // namespace cuarch::dims
