#include "Build/Machine/TorchPins.h"

#include "Arch/TorchBuilds.h"
#include "Build/Machine/Machine.h"
#include "Build/Machine/PythonCommands.h"
#include "Build/Machine/ToolkitPins.h"
#include "Build/Machine/Yaml.h"
#include "Script/Shell/Shell.h"
#include "Script/Shell/Values.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/ADT/StringRef.h>
#include <toml++/toml.h>

namespace cuarch::scripts {
namespace {

using llvm::StringRef;

constexpr unsigned maxRequirementDepth = 4;

/// "cu118" at the start of the text.
std::optional<Version> toolkitOfTag(StringRef tag) {
  const std::optional<int64_t> number =
      tag.consume_front("cu") ? parseInteger(tag.take_while(isDigit)) : std::nullopt;
  if (!number || *number > 999)
    return std::nullopt;
  return Version{static_cast<unsigned>(*number / 10), static_cast<unsigned>(*number % 10)};
}

/// One of pip's, Poetry's or conda's comparisons, as "~=2.4.0".
bool meetsClause(Version release, StringRef clause, bool isConda) {
  const StringRef sign = clause.take_until(isDigit);
  const StringRef number = clause.substr(sign.size())
                               .take_while([](char c) { return isDigit(c) || c == '.'; })
                               .rtrim('.');
  const std::optional<Version> bound = Version::parse(number);
  if (!bound)
    return sign == "*";
  const size_t parts = number.count('.') + 1;
  auto sharesFirst = [&](size_t count) {
    return release.major == bound->major && (count < 2 || release.minor == bound->minor);
  };
  // The table has a release's last patch alone, and any patch has the same images.
  if (sign == "<" || sign == "<=")
    return release.withoutPatch() < *bound || (sign == "<=" && release.withoutPatch() == *bound);
  if (sign == ">" || sign == ">=")
    return release > *bound || (sign == ">=" && release == *bound);
  if (sign == "!=")
    return !clause.ends_with("*") || !sharesFirst(parts);
  if (sign == "~=" || sign == "~" || sign == "^")
    return release >= *bound && sharesFirst(sign == "^" ? 1 : parts - (sign == "~="));
  return sharesFirst(isConda || clause.contains('*') ? parts : 2);
}

/// What a list or a command says of torch.
class TorchRequest {
public:
  using Reader = std::function<std::optional<Text>(const Text &path)>;

  bool namesTorch() const { return !requirements_.empty(); }
  /// It asks for the newest of a package that needs its own torch.
  bool mayBringTorch() const { return mayBringTorch_; }

  void readPipWords(const std::vector<Text> &words, const Reader &read, unsigned depth = 0) {
    for (size_t at = 0; at < words.size(); ++at) {
      const std::string &word = words[at].str();
      if (!word.starts_with('-')) {
        readRequirement(words[at]);
        continue;
      }
      const std::string option = word.substr(0, word.find('='));
      if (!shell::isListed(option, "-i --index-url --default-index --extra-index-url --index -f "
                                   "--find-links -r --requirement -c --constraint --torch-backend"))
        continue;
      const Text value = option != word          ? words[at].substr(option.size() + 1)
                         : at + 1 < words.size() ? words[++at]
                                                 : Text();
      if (!shell::isListed(option, "-r --requirement -c --constraint"))
        readIndex(value, shell::isListed(option, "-i --index-url --default-index"));
      else if (const std::optional<Text> file = depth < maxRequirementDepth ? read(value) : Text())
        readPipLines(*file, read, depth + 1);
    }
  }

  void readPipLines(const Text &file, const Reader &read, unsigned depth = 0) {
    mayBringTorch_ |= !file.isKnown();
    for (const Text &whole : shell::linesOf(file.replaced("\\\n", " "))) {
      const Text line = whole.substr(0, whole.str().find(" #")).trimmed();
      if (line.str().starts_with('-'))
        readPipWords(line.words(), read, depth);
      else
        readRequirement(line.substr(0, line.str().find(" --")));
    }
  }

  void readIndex(const Text &address, bool isOnlyIndex) {
    const StringRef url = StringRef(address.str()).rtrim('/');
    const auto [host, folder] = url.split("download.pytorch.org/whl/");
    if (const std::optional<Version> cuda = toolkitOfTag(folder); cuda && address.isKnown()) {
      isUnknown_ |= index_ && index_ != cuda;
      index_ = cuda;
      isOnlyIndex_ |= isOnlyIndex;
    } else if (!url.ends_with("pypi.org/simple")) {
      // It may hold another torch, unless it is only for one of the usual add-ons.
      isUnknown_ |= isOnlyIndex || !mentionsAny(url, {"pyg.org", "openmmlab", "pypi.nvidia.com"});
    }
  }

  void readRequirement(const Text &requirement) {
    const StringRef text = requirement.str();
    const std::string name = toLower(
        text.take_while([](char c) { return isIdentifierChar(c) || c == '-' || c == '.'; }));
    const auto [versions, marker] = text.substr(name.size()).split(';');
    const bool isForOtherSystem = marker.contains("==") && !marker.contains(" or ") &&
                                  mentionsAny(marker.lower(), {"darwin", "win32", "windows"}) &&
                                  !marker.contains("!=");
    if (name == "torch" && !isForOtherSystem)
      requirements_.push_back(requirement.substr(0, name.size() + versions.rtrim().size()));
    mayBringTorch_ |= !versions.contains("==") &&
                      shell::isListed(name, "torchvision torchaudio xformers vllm sglang");
  }

  /// `channels` are in the order of their priority.
  void readCondaPackages(const std::vector<Text> &packages, std::vector<std::string> channels) {
    for (const Text &package : packages) {
      StringRef text = package.str();
      const StringRef channel = text.contains("::") ? text.split("::").first : "";
      text = text.substr(channel.empty() ? 0 : channel.size() + 2);
      const StringRef name = text.take_until([](char c) { return isAnyOf(c, "=<> "); });
      if (name == "pytorch-cuda" || name == "cudatoolkit") {
        const StringRef number = text.substr(name.size()).ltrim("= ").split('=').first.rtrim(".*");
        if (!condaToolkit_ || name == "pytorch-cuda")
          condaToolkit_ = Version::parse(number);
        // No other channel's torch goes with this package.
        if (name == "pytorch-cuda")
          channels = {"pytorch"};
      } else if (name == "pytorch") {
        requirements_.push_back(package.substr(package.size() - text.size() + 2));
        isConda_ = true;
        isUnknown_ |= text.contains("cpu") || (!channel.empty() && channel != "pytorch");
        if (channel == "pytorch")
          channels = {"pytorch"};
      }
      isUnknown_ |= name == "cpuonly";
    }
    std::erase(channels, "nvidia");
    isUnknown_ |= isConda_ && (channels.empty() || channels.front() != "pytorch" || !condaToolkit_);
  }

  std::optional<TorchPin> pin() const {
    std::vector<std::string> clauses;
    std::optional<Version> local;
    Span place;
    for (const Text &requirement : requirements_) {
      StringRef rest = StringRef(requirement.str()).substr(StringRef("torch").size());
      rest = rest.starts_with("[") ? rest.split(']').second : rest;
      const auto [versions, label] = rest.split('+');
      local = label.empty() ? local : toolkitOfTag(label);
      if (!requirement.isKnown() || rest.contains('@') || (!label.empty() && !local))
        return std::nullopt;
      appendAll(clauses, splitWords(replaceAll(versions, " ", ""), ",()"));
      if (!place || !rest.empty())
        place = shell::spanOf(requirement);
    }
    if (!place || (isUnknown_ && !local))
      return std::nullopt;
    auto meets = [&](Version release) {
      return std::ranges::all_of(clauses, [&](const std::string &clause) {
        return meetsClause(release, clause, isConda_);
      });
    };
    const std::optional<Version> cuda = isConda_ ? condaToolkit_ : local ? local : index_;
    const bool mayTakePyPi = !isConda_ && !local && !isOnlyIndex_;
    const Version newest = torchBuilds().back().release;
    std::optional<TorchPin> pin;
    for (const TorchBuild &build : torchBuilds()) {
      if (!meets(build.release) || build.platform != Platform::X64 ||
          (build.packaging == TorchBuild::Packaging::Conda) != isConda_)
        continue;
      // Of two wheels of one release, pip takes that with a label such as +cu118.
      if (cuda && build.cuda == cuda->withoutPatch())
        pin = {build.release, build.cuda, isConda_, place};
      else if (mayTakePyPi && build.isOnPyPi && (!pin || pin->release != build.release))
        pin = {build.release, std::nullopt, false, place};
    }
    if (pin && pin->release == newest && meets({newest.major, newest.minor + 1}))
      return std::nullopt;
    return pin;
  }

private:
  /// Each starts with "torch".
  std::vector<Text> requirements_;
  std::optional<Version> index_;
  std::optional<Version> condaToolkit_;
  bool isOnlyIndex_ = false;
  bool isConda_ = false;
  bool isUnknown_ = false;
  bool mayBringTorch_ = false;
};

void readProjectFile(const SourceFile &file, TorchRequest &request) {
  const toml::table root = toml::parse(file.text());
  auto textOf = [&](const toml::node &node, const std::string &start = "") {
    const toml::source_region &region = node.source();
    return Text(start + node.value_or(std::string()),
                file.span(file.offsetOf(region.begin.line, region.begin.column),
                          file.offsetOf(region.end.line, region.end.column)));
  };
  auto readNamedIndex = [&](const toml::array *indexes, std::optional<std::string> name) {
    Text address = "unknown";
    for (size_t at = 0; indexes && name && at < indexes->size(); ++at)
      if (const toml::node_view index((*indexes)[at]); index["name"] == *name)
        address = index["url"].value_or(std::string());
    request.readIndex(address, true);
  };
  if (const toml::array *dependencies = root["project"]["dependencies"].as_array())
    for (const toml::node &dependency : *dependencies)
      request.readRequirement(textOf(dependency));

  const auto uv = root["tool"]["uv"];
  if (auto source = uv["sources"]["torch"]) {
    if (source.is_array() && source.as_array()->size() == 1)
      source = source[0];
    readNamedIndex(uv["index"].as_array(), source["index"].value<std::string>());
  } else if (const toml::array *indexes = uv["index"].as_array()) {
    for (const toml::node &index : *indexes)
      if (const toml::node_view view(index); view["explicit"] != true)
        request.readIndex(view["url"].value_or(std::string()), true);
  }
  if (uv["extra-index-url"] || uv["index-url"] || uv["torch-backend"] || uv["find-links"])
    request.readIndex("unknown", true);

  const auto poetry = root["tool"]["poetry"];
  const auto torch = poetry["dependencies"]["torch"];
  if (const auto version = torch.is_table() ? torch["version"] : torch; version.is_string())
    request.readRequirement(textOf(*version.node(), "torch "));
  if (torch["source"])
    readNamedIndex(poetry["source"].as_array(), torch["source"].value<std::string>());
}

/// Returns whether it brings nvcc.
bool readEnvironmentFile(const Text &text, const TorchRequest::Reader &read,
                         TorchRequest &request) {
  const Value root = parseYaml(text);
  std::vector<Text> packages;
  std::vector<std::string> channels;
  for (const Value &channel : root["channels"].items())
    channels.push_back(channel.text.str());
  for (const Value &dependency : root["dependencies"].items()) {
    packages.push_back(dependency.text);
    for (const Value &line : dependency["pip"].items())
      request.readPipLines(line.text, read);
  }
  // pip runs after conda.
  if (!request.namesTorch()) {
    request = {};
    request.readCondaPackages(packages, channels);
  }
  return std::ranges::any_of(packages, bringsCompiler);
}

} // namespace

std::optional<TorchPin> torchPinOfList(const SourceFile &file, FileSystem &files) {
  auto wholeOf = [](const SourceFile &each) { return Text::at(each.span(0, each.text().size())); };
  const TorchRequest::Reader read = [&](const Text &name) {
    const SourceFile *other = files.read(path::resolve(path::parent(file.path()), name.str()));
    return other ? std::optional(wholeOf(*other)) : std::nullopt;
  };
  TorchRequest request;
  const std::string_view extension = path::extension(file.path());
  bool hasCompiler = false;
  // No installer takes a list that cannot be parsed, so it pins nothing.
  try {
    if (extension == ".toml" && !lineTooDeepForToml(file))
      readProjectFile(file, request);
    else if (isOneOf(extension, {".yml", ".yaml"}))
      hasCompiler = readEnvironmentFile(wholeOf(file), read, request);
    else if (extension != ".toml")
      request.readPipLines(wholeOf(file), read);
  } catch (const toml::parse_error &) {
    return std::nullopt;
  } catch (const script::EvaluationError &) {
    return std::nullopt;
  }
  std::optional<TorchPin> pin = request.pin();
  if (pin)
    pin->comesWithCompiler = hasCompiler;
  return pin;
}

void followTorchInstall(const shell::Call &call, shell::Shell &shell,
                        std::optional<TorchPin> &pin) {
  TorchRequest request;
  const TorchRequest::Reader read = [&](const Text &name) { return shell.readFile(name); };
  const std::vector<Text> pip = pipArguments(call);
  const std::vector<std::string> words = shell::stringsOf(call.arguments);
  if (!pip.empty() && isOneOf(pip[0].str(), {"install", "uninstall", "sync"})) {
    request.readPipWords({pip.begin() + 1, pip.end()}, read);
    for (const auto &[name, value] : shell.state().environment())
      if (shell::isListed(name, "PIP_INDEX_URL PIP_EXTRA_INDEX_URL UV_INDEX_URL UV_EXTRA_INDEX_URL "
                                "UV_INDEX UV_DEFAULT_INDEX UV_TORCH_BACKEND PIP_FIND_LINKS"))
        request.readIndex(value, isOneOf(name, {"PIP_INDEX_URL", "UV_INDEX_URL"}));
  } else if (shell::isListed(call.program(), "conda mamba micromamba")) {
    std::vector<std::string> channels;
    for (size_t at = 1; at < words.size(); ++at)
      if (isOneOf(words[at - 1], {"-c", "--channel"}))
        channels.push_back(words[at]);
    std::vector<Text> packages;
    for (size_t at = 1; at < words.size(); ++at)
      if (!shell::isListed(words[at - 1], "-c --channel -n --name"))
        packages.push_back(call.arguments[at]);
    request.readCondaPackages(packages, channels);
    // Another environment has a torch of its own.
    if (holds(words, "create") || holds(words, "env"))
      pin.reset();
  } else if (shell::isListed(call.program(), "uv poetry pixi") && pip.empty()) {
    pin.reset();
  }
  if (!request.namesTorch()) {
    if (request.mayBringTorch() && !holds(words, "--no-deps"))
      pin.reset();
    return;
  }
  const std::optional<TorchPin> asked = request.pin();
  // pip keeps a build of the same release, whichever index it came from.
  const bool isKept = pin && asked && !pip.empty() && pin->release == asked->release &&
                      !holds(words, "--force-reinstall") && !contains(asked->place.text(), "+");
  if (holds(words, "uninstall") || shell.pathDoubt())
    pin.reset();
  else if (!isKept)
    pin = pin && asked && !contains(asked->place.text(), "=") ? std::nullopt : asked;
}

void followSystemChange(const shell::Call &call, SystemPin &pin) {
  for (const Text &word : call.arguments) {
    if (mentionsAny(word.str(), {"gcc-", "g++-", "gxx", "gcc_", "gcc1", "toolset", "compiler"}) ||
        shell::isListed(call.program(), "conda mamba micromamba pixi spack"))
      pin.gcc = 0;
    if (mentionsAny(word.str(), {"math_functions", "mathcalls", "sysroot", "host_config"}) ||
        shell::isListed(call.program(), "patch conda mamba micromamba pixi"))
      pin = {pin.name, {}, 0, pin.place};
  }
}

} // namespace cuarch::scripts
