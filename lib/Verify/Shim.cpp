#include "Verify/Shim.h"

#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"
#include "Verify/Disk.h"
#include "Verify/Rewriting.h"
#include "Verify/Session.h"

#include <chrono>
#include <cstdio>
#include <unistd.h>

namespace cuarch {
namespace {

/// Takes the library out of the environment, so that nvcc is not caught again under its launcher.
std::string leaveSession(Environment &environment) {
  std::string session = valueIn(environment, sessionVariable);
  std::vector<std::string> preloaded = splitWords(valueIn(environment, "LD_PRELOAD"), " :");
  std::erase(preloaded, path::resolve(session, preloadFileName));
  environment["LD_PRELOAD"] = join(preloaded, ":");
  if (preloaded.empty())
    environment.erase("LD_PRELOAD");
  environment.erase(shimVariable);
  environment.erase(sessionVariable);
  return session;
}

/// The index of nvcc among a launcher's arguments, or 0 where the program is nvcc itself.
size_t indexOfNvcc(const std::string &program, const std::vector<std::string> &arguments) {
  if (path::filename(realPath(program)) != "nvcc")
    for (size_t index = 0; index < arguments.size(); ++index)
      if (path::filename(arguments[index]) == "nvcc")
        return index;
  return 0;
}

std::vector<Gpu> gpusFor(const Orders &orders, const std::vector<std::string> &sources) {
  std::set<unsigned> capabilities;
  for (const std::string &source : sources) {
    const auto own = orders.bySource.find(realPath(source));
    const std::set<unsigned> &wanted =
        own == orders.bySource.end() ? orders.capabilities : own->second;
    capabilities.insert(wanted.begin(), wanted.end());
  }
  std::vector<Gpu> gpus;
  for (const unsigned number : sources.empty() ? orders.capabilities : capabilities)
    gpus.push_back({.name = Arch{number}.dotted(), .capability = {number}});
  return gpus;
}

std::vector<std::string> outputsOf(const NvccCommand &command, const NvccCall &call) {
  if (!command.output.empty())
    return {path::resolve(call.directory, command.output)};
  if (command.step == NvccCommand::Step::Link)
    return {path::resolve(call.directory, "a.out")};
  std::string extension = ".o";
  for (const std::string &argument : call.arguments)
    if (isOneOf(argument, {"-cubin", "--cubin", "-ptx", "--ptx", "-fatbin", "--fatbin"}))
      extension = concat('.', trim(argument, "-"));
  std::vector<std::string> outputs;
  outputs.reserve(command.cudaSources.size());
  for (const std::string &source : command.cudaSources)
    outputs.push_back(path::resolve(call.directory, concat(path::stem(source), extension)));
  return outputs;
}

void record(NvccCall call, const Environment &environment, const Toolkit &toolkit,
            const std::string &session) {
  const NvccCommand command = readCommand(call.arguments, call.directory, environment, toolkit);
  call.step = command.step;
  call.outputs = outputsOf(command, call);
  for (const std::string &source : command.cudaSources)
    call.sources.push_back(realPath(source));
  const ImageSet images = command.request.images();
  const bool isForLto = holds(call.arguments, "-dlto") ||
                        holds(call.arguments, "--dlink-time-opt") ||
                        !archsOf(images, Image::Kind::Lto).empty();
  if (command.request.isKnown() && !isForLto)
    call.images = imageNames(images);
  for (const char *variable : nvccFlagVariables)
    if (environment.contains(variable))
      call.environment[variable] = environment.at(variable);
  // The names sort by time, so a later command is seen to replace an earlier one's output.
  const auto now = std::chrono::system_clock::now().time_since_epoch().count();
  writeFile(concat(session, '/', callsFolderName, '/', now, '-', getpid()), serialise(call));
}

void intercept(const std::string &program, Command &command, const std::string &session) {
  // A daemon that the build started can outlive it.
  const std::optional<std::string> stored = readFile(path::resolve(session, ordersFileName));
  if (!stored)
    return;
  const auto orders = deserialise<Orders>(*stored);
  const size_t index = indexOfNvcc(program, command.arguments);
  const auto first = command.arguments.begin() + index + 1;
  NvccCall call{.directory = workingFolder(), .arguments = {first, command.arguments.end()}};

  const std::string nvcc = index == 0 ? program : command.arguments[index];
  const std::optional<Compiler> compiler = askCompiler(nvcc, command.environment);
  const std::optional<Toolkit> toolkit = compiler ? compiler->toolkit() : std::nullopt;
  if (!toolkit && !orders.capabilities.empty())
    throw Error(concat("cannot retarget ", nvcc, ", which is no CUDA release that cuarch knows"));
  if (!toolkit)
    return;
  call.compiler = compiler->path;
  call.version = compiler->version.full();

  if (!orders.capabilities.empty()) {
    const NvccCommand original =
        readCommand(call.arguments, call.directory, command.environment, *toolkit);
    call.arguments = retargetCommand(call.arguments, call.directory, command.environment,
                                     gpusFor(orders, original.cudaSources), *toolkit);
    command.arguments.resize(index + 1);
    appendAll(command.arguments, call.arguments);
  }
  record(std::move(call), command.environment, *toolkit, session);
}

} // namespace

int runNvccShim(const std::vector<std::string> &arguments) {
  try {
    if (arguments.size() < 2)
      throw Error(concat(nvccShimCommand, " is for cuarch build's own use"));
    Command command{.arguments = {arguments.begin() + 1, arguments.end()},
                    .environment = currentEnvironment()};
    intercept(arguments.front(), command, leaveSession(command.environment));
    replaceProcess(arguments.front(), command);
  } catch (const Error &error) {
    std::fprintf(stderr, "cuarch: error: %s\n", error.what());
    return 2;
  }
}

} // namespace cuarch
