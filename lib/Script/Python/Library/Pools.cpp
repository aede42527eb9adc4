#include "Script/Python/Library/Library.h"
#include "Support/Strings.h"

/// Pools of threads and processes. Each task runs to its end when it is handed over.
namespace cuarch::python {
namespace {

constexpr const char *poolClass = "concurrent.futures.Executor";

Value finishedTask(Interpreter &py, const Value &result) {
  return py.instance("concurrent.futures.Future", {{"_result", result}});
}

Value mapTasks(Interpreter &py, const Arguments &args) {
  return py.list(elementsOf(py, py.call(py.lookUp("map"), {args.withoutFirst().positional})));
}

Value mapSpread(Interpreter &py, const Arguments &args) {
  Value spreading =
      py.function(Needs::Anything, [task = args[1]](Interpreter &py, const Arguments &args) {
        Values given = elementsOf(py, args[0]);
        DoubtRef doubt = countDoubt(given);
        return py.call(task, doubt ? Arguments{.more = doubt} : Arguments{given});
      });
  return mapTasks(py, {{args[0], spreading, args[2]}});
}

} // namespace

void addPools(Library &library) {
  auto add = [&](const char *name, NativeFunction method) {
    library.function(concat(poolClass, ".", name), Needs::Anything, std::move(method));
  };
  library.openClass(poolClass);
  for (const char *name :
       {"concurrent.futures.ThreadPoolExecutor", "concurrent.futures.ProcessPoolExecutor",
        "multiprocessing.Pool", "multiprocessing.pool.ThreadPool"})
    library.alias(name, poolClass);
  add("submit", [](Interpreter &py, const Arguments &args) {
    return finishedTask(py, py.call(args[1], args.withoutFirst().withoutFirst()));
  });
  add("map", mapTasks);
  for (const char *name : {"imap", "imap_unordered"})
    add(name, [](Interpreter &py, const Arguments &args) {
      return mapTasks(py, {{args[0], args[1], args[2]}});
    });
  add("starmap", mapSpread);
  library.ignored(concat(poolClass, "."), "shutdown close join");

  library.openClass("concurrent.futures.Future");
  library.function(
      "concurrent.futures.Future.result", Needs::Anything,
      [](Interpreter &py, const Arguments &args) { return getAttribute(py, args[0], "_result"); });
  library.identities("concurrent.futures.", "as_completed");
}

} // namespace cuarch::python
