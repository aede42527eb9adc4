// A script may replace torch's writer of build.ninja, to give each source a list of its own.

#include "Build/Python/NinjaFile.h"
#include "Build/Python/ScriptRun.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

namespace cuarch::python {

void ScriptRun::defineNinjaHelpers() {
  py_.define("torch.utils.cpp_extension._is_cuda_file", Needs::Known,
             [](Interpreter &, const Arguments &args) {
               return Value::boolean(isCudaForTorch(args[0].str()));
             });
  py_.define("torch.utils.cpp_extension._maybe_write", Needs::Anything,
             [](Interpreter &py, const Arguments &args) {
               Value stream = py.call(py.lookUp("open"), {{args.get(0, "filename"), "w"}});
               return callMethod(py, stream, "write", {args.get(1, "new_content")});
             });
}

Text ScriptRun::runNinjaWriter(const Value &writer, const TorchExtension &extension,
                               const std::vector<std::string> &paths) {
  auto quoted = [&](const std::vector<Text> &flags) {
    Values words;
    for (const Text &flag : flags)
      words.push_back(flag.isKnown() ? py_.call(py_.lookUp("shlex.quote"), {{flag}}) : flag);
    return py_.list(std::move(words));
  };
  Values flags = extension.nvccFlags;
  const Value archFlags =
      getAttribute(py_, py_.lookUp("torch.utils.cpp_extension"), "_get_cuda_arch_flags");
  appendAll(flags, elementsOf(py_, py_.call(archFlags.certainly(), {{py_.list(flags)}})));
  const std::vector<Text> arguments = withTorchFlags(toArguments(flags, false));
  const Text folder = py_.directory() + "/build/";
  const Text path = folder + "build.ninja";
  const Value none = Value::none();

  auto write = [&](bool hasSycl) {
    Values objects;
    for (const std::string &source : paths)
      objects.emplace_back(folder + concat(source.substr(1), ".o"));
    Arguments args{.keywords = {
                       {"path", path},
                       {"cflags", quoted(extension.sharedFlags)},
                       {"post_cflags", quoted(toArguments(extension.hostFlags, false))},
                       {"cuda_cflags", quoted(extension.sharedFlags)},
                       {"cuda_post_cflags", quoted(arguments)},
                       {"cuda_dlink_post_cflags", none},
                       {"sources", py_.list({paths.begin(), paths.end()})},
                       {"objects", py_.list(std::move(objects))},
                       {"ldflags", none},
                       {"library_target", none},
                       {"with_cuda", Value::boolean(true)},
                   }};
    if (hasSycl) {
      for (const char *name : {"sycl_cflags", "sycl_post_cflags", "sycl_dlink_post_cflags"})
        args.keywords.emplace_back(name, none);
      args.keywords.emplace_back("with_sycl", Value::boolean(false));
    }
    py_.call(py_.lookUp("open"), {{path, "w"}});
    py_.call(writer, args);
    return callMethod(py_, py_.call(py_.lookUp("open"), {{path}}), "read");
  };
  // A writer that was copied from an older torch takes no arguments for SYCL. A path on which it
  // raises builds nothing.
  Value written;
  for (const bool hasSycl : {true, false})
    if (!written)
      py_.guard([&] { return written = write(hasSycl); }, [](const Value &) { return Value(); });
  return written ? toText(py_, written) : Text();
}

std::optional<std::map<std::string, NvccCommand>>
ScriptRun::commandsOfNinjaWriter(const Value &writer, const TorchExtension &extension,
                                 const std::vector<std::string> &paths) {
  const Variables lines = commandsOfNinjaFile(runNinjaWriter(writer, extension, paths));
  std::map<std::string, NvccCommand> byLine;
  std::map<std::string, NvccCommand> commands;
  for (const std::string &path : paths) {
    if (!isCudaForTorch(path))
      continue;
    const auto line = lines.find(path);
    if (line == lines.end())
      return std::nullopt;
    auto [command, isNew] = byLine.try_emplace(line->second.str());
    if (isNew) {
      const std::vector<Text> words = splitCommandLine(line->second);
      const std::optional<size_t> nvcc = findNvcc(words);
      if (!nvcc)
        return std::nullopt;
      command->second =
          readNvccCommand({words.begin() + *nvcc + 1, words.end()}, py_.directory().str(),
                          py_.environment(), invocation_.toolkit, files_);
    }
    commands.emplace(path, command->second);
  }
  return commands;
}

} // namespace cuarch::python
