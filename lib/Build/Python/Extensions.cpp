// What torch's cpp_extension hands to nvcc for an extension.

#include "Arch/Spellings.h"
#include "Build/NvccCommand.h"
#include "Build/Python/ScriptRun.h"
#include "Support/FileKinds.h"
#include "Support/Strings.h"

namespace cuarch::python {
namespace {

bool mayNameArchs(std::string_view text) {
  return scripts::mentionsAny(text, {"arch", "gencode", "-code", "sm_", "compute_"});
}

/// Why the flag may contain "arch", where it is not seen to.
DoubtRef mayHideArch(const Text &flag) {
  for (const Text::Piece &piece : flag.pieces()) {
    if (!piece.doubt)
      continue;
    const std::vector<std::string> &candidates = piece.doubt->candidates;
    if (std::ranges::any_of(candidates,
                            [](const std::string &text) { return contains(text, "arch"); }))
      return significant(piece.doubt);
  }
  return nullptr;
}

constexpr std::string_view ninjaWriterName = "_write_ninja_file";

/// The script's replacements of the parts of cpp_extension that write nvcc's command.
std::map<std::string, Value> findPatches(Interpreter &py) {
  std::map<std::string, Value> patches;
  for (const auto &[name, value] : py.lookUp("torch.utils.cpp_extension").object()->attributes())
    if (name.starts_with(ninjaWriterName))
      patches.emplace(name, value);
  return patches;
}

} // namespace

bool isCudaForTorch(const std::string &path) {
  return isCudaSource(path) || path.ends_with(".cuh");
}

std::vector<Text> ScriptRun::toArguments(const Values &flags, bool split) {
  std::vector<Text> arguments;
  for (const Value &flag : flags) {
    Text text = toText(py_, flag);
    const DoubtRef &presence = flag.presenceDoubt();
    if (presence && (flag.isText() || !flag.choices().empty())) {
      Doubt doubt = *graver(presence, flag.doubt());
      doubt.candidates = {""};
      for (const Value &choice : flag.isText() ? Values{flag} : flag.choices())
        doubt.candidates.push_back(toText(py_, choice).display());
      // nvcc's reader knows a flag by its name, and this may be only the value.
      if (std::ranges::any_of(doubt.candidates, mayNameArchs) && flag.isText() &&
          !contains(flag.str(), "march"))
        doubt.candidates.emplace_back("-gencode");
      text = Text::unknown(std::move(doubt));
    }
    appendAll(arguments, split ? splitCommandLine(text) : std::vector{text});
  }
  return arguments;
}

Value ScriptRun::torchList() {
  return lookUpKey(py_, *py_.lookUp("os.environ").object(), torchListName, "");
}

/// The images that torch adds to `flags`.
ArchRequest ScriptRun::listedImages(const std::vector<Text> &flags, Span user) {
  Value value = torchList();
  Text list =
      value.choices().empty() ? toText(py_, value) : Text::unknown(significant(value.doubt()));
  DoubtRef doubt;
  for (const Text &flag : flags) {
    // Where the project is checked out differs from one machine to the next.
    std::string text = replaceAll(flag.str(), path::parent(invocation_.path), "");
    if (contains(text, "arch") && !contains(text, "TORCH_EXTENSION_NAME")) {
      noteDisabledList(list, flag, user);
      return {};
    }
    doubt = graver(doubt, mayHideArch(flag));
    if (flag.size() == 1 && flag.doubt() && flag.doubt()->candidates.empty() &&
        flag.doubt()->kind != Doubt::Kind::Incidental)
      doubt = graver(doubt, flag.doubt());
  }
  variables_[torchListName].isConsumed = true;
  if (doubt) {
    ArchRequest request;
    request.addDoubt(doubt);
    return request;
  }
  leftListToTorch_ = true;
  // A list that is missing is one cause, however many extensions a setup.py has.
  if (!firstListUser_ || !isSetupScript())
    firstListUser_ = user;
  return readTorchList(list.placedAt(user), invocation_.torch, firstListUser_);
}

std::vector<Text> ScriptRun::withTorchFlags(const std::vector<Text> &given) {
  Value module = py_.lookUp("torch.utils.cpp_extension");
  std::vector<Text> arguments =
      toArguments(elementsOf(py_, getAttribute(py_, module, "COMMON_NVCC_FLAGS")), false);
  arguments.emplace_back(invocation_.torch >= Catalog::builtin().torchUsesCpp20 ? "-std=c++20"
                                                                                : "-std=c++17");
  if (const Variables environment = py_.environment(); environment.contains("CC"))
    appendAll(arguments, std::vector<Text>{"-ccbin", environment.at("CC")});
  appendAll(arguments, given);
  return arguments;
}

ArchRequest ScriptRun::readFlags(const TorchExtension &extension, const Values &flags,
                                 std::shared_ptr<const CompileOptions> *options,
                                 HostCompiler *compiler) {
  Value module = py_.lookUp("torch.utils.cpp_extension");
  Values own = flags;
  Value replacement = module.object()->attribute("_get_cuda_arch_flags");
  if (replacement)
    appendAll(own, elementsOf(py_, py_.call(replacement.certainly(), {{py_.list(flags)}})));
  std::vector<Text> given = toArguments(own, extension.isLoaded);
  bool listIgnoresFlags =
      extension.isLoaded && invocation_.torch < Catalog::builtin().torchLoadObeysFlags;
  ArchRequest listed =
      replacement ? ArchRequest()
                  : listedImages(listIgnoresFlags ? std::vector<Text>() : given, extension.place);

  std::vector<Text> arguments = extension.sharedFlags;
  appendAll(arguments, withTorchFlags(given));
  NvccCommand command = readNvccCommand(arguments, py_.directory().str(), py_.environment(),
                                        invocation_.toolkit, files_, listed);
  if (options)
    *options = command.options;
  if (compiler)
    *compiler = command.hostCompiler;
  return command.request;
}

void ScriptRun::addExtension(const TorchExtension &given) {
  TorchExtension extension = given;
  extension.sharedFlags.emplace_back("-DTORCH_API_INCLUDE_EXTENSION_H");
  extension.sharedFlags.push_back("-DTORCH_EXTENSION_NAME=" + given.name.split(".").back());

  std::vector<std::string> paths;
  std::map<std::string, DoubtRef> presenceDoubts;
  DoubtRef sourceDoubt;
  for (const Value &source : extension.sources) {
    for (const Value &choice : source.choices().empty() ? Values{source} : source.choices()) {
      Value path = py_.call(py_.lookUp("os.path.abspath"), {{choice.certainly()}});
      if (!path.doubt()) {
        appendNew(paths, path.str());
        presenceDoubts.try_emplace(path.str(), source.presenceDoubt());
      } else if (!isHostSource(path.str())) {
        sourceDoubt = graver(sourceDoubt, path.doubt());
      }
    }
  }
  const std::string name = given.name.str() == std::string(1, Text::hole) ? "an unnamed extension"
                                                                          : given.name.display();
  if (sourceDoubt)
    noteUnresolved(*sourceDoubt, concat("not every source of ", name, " is known"));
  if (std::ranges::none_of(paths, isCudaForTorch) && !extension.hasInlineSource &&
      !(sourceDoubt && !extension.nvccFlags.empty()))
    return;

  Target target = {.name = name, .place = extension.place};
  std::shared_ptr<const CompileOptions> options;
  target.request = readFlags(extension, extension.nvccFlags, &options, &target.hostCompiler);
  if (extension.deviceLinkFlags && options->relocatable)
    target.deviceLink = {extension.place,
                         readFlags(extension, *extension.deviceLinkFlags, nullptr)};
  std::optional<std::map<std::string, NvccCommand>> rewritten;
  if (const std::map<std::string, Value> patches = findPatches(py_); !patches.empty()) {
    const auto &[patched, patch] = *patches.rbegin();
    if (patched == ninjaWriterName && !patch.presenceDoubt() && target.request.isKnown() &&
        !extension.isLoaded && !target.deviceLink && !sourceDoubt)
      rewritten = commandsOfNinjaWriter(patch, extension, paths);
    target.request = {};
    target.request.addDoubt(std::make_shared<Doubt>(Doubt{
        .place = patch.origin(),
        .reason = concat("the script replaces torch's ", patched, ", which writes nvcc's flags")}));
  }

  std::vector<Text> hostArguments = extension.sharedFlags;
  appendAll(hostArguments, toArguments(extension.hostFlags, extension.isLoaded));
  std::shared_ptr<const CompileOptions> hostOptions =
      readNvccCommand(hostArguments, py_.directory().str(), {}, invocation_.toolkit, files_)
          .options;
  for (const std::string &path : paths) {
    if (isHostSource(path))
      target.hostSources.push_back({path, hostOptions});
    else if (isCudaForTorch(path) && !rewritten)
      target.sources.push_back({path, options, presenceDoubts.at(path)});
  }
  if (!rewritten)
    return addCompilation(std::move(target));
  // Those with the same list become one row.
  for (const auto &[path, command] : *rewritten) {
    target.request = command.request;
    target.hostCompiler = command.hostCompiler;
    target.sources = {{path, command.options, presenceDoubts.at(path)}};
    addCompilation(target);
    target.hostSources.clear();
  }
}

} // namespace cuarch::python
