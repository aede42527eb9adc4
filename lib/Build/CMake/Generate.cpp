#include "Build/CMake/Generate.h"

#include "Arch/ApiTable.h"
#include "Arch/ListParts.h"
#include "Build/CMake/Tables.h"
#include "Build/NvccCommand.h"
#include "Script/CMake/GeneratorExpression.h"
#include "Support/Collections.h"
#include "Support/FileKinds.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <llvm/ADT/IntEqClasses.h>

namespace cuarch::cmake {
namespace {

constexpr Policy deviceLinkTakesOptions{105, {3, 18}};

void addMacros(List &flags, const List &macros) {
  for (const Text &macro : macros)
    flags.push_back("-D" + macro);
}

void addIncludes(List &flags, const List &folders) {
  for (const Text &folder : possibleItems(joinList(folders)))
    flags.push_back("-I" + folder);
}

/// CMake drops an option that it has seen before, and splits one that starts with SHELL:.
void addOptions(List &flags, const List &options) {
  std::set<std::string> seen;
  for (const Text &option : options) {
    if (option.isKnown() && !seen.insert(option.str()).second)
      continue;
    if (option.str().starts_with("SHELL:"))
      appendAll(flags, splitCommandLine(option.substr(6)));
    else
      flags.push_back(option);
  }
}

/// A second "-gencode" is dropped as a duplicate, which leaves its value to pass for a file.
void refuseDeduplicatedGencode(const List &flags, ArchRequest &request) {
  for (size_t i = 1; i < flags.size(); ++i) {
    const std::string &before = flags[i - 1].str();
    if (flags[i].isKnown() && flags[i].str().starts_with("arch=compute_") &&
        before.starts_with("arch=compute_"))
      return request.refusals.push_back(refusalOf(
          flags[i], "CMake drops the repeated -gencode before this value; join the two with \"=\"",
          "nvcc fatal : A single input file is required for a non-link phase when an outputfile "
          "is specified"));
  }
}

/// A list where CMake takes one string of flags: the shell ends the command at its first ";".
std::optional<Refusal> refusalOfList(std::string_view name, const Text &flags) {
  // Within quotes the ";" does no harm.
  size_t cut = findAny(flags.str(), ";\"'\\");
  if (!flags.isKnown() || cut == Text::npos || flags.str()[cut] != ';')
    return std::nullopt;
  ArchRequest meant =
      readNvccFlags(splitCommandLine(flags.replaced(";", " ")), Catalog::builtin().toolkits.back());
  if (meant.requested.empty() || meant.isDefault())
    return std::nullopt;
  return Refusal{.place = meant.requested.front().place(),
                 .message = concat(name, " is one string and is given a list, so the shell cuts "
                                         "the command at the \";\"; join the flags with spaces"),
                 .symptom = "nvcc fatal : No input files specified",
                 .entry = flags};
}

/// Leads each image that `cuda_select_nvcc_arch_flags` made back to its entry.
void restoreSelectedEntries(const Configure &configure, ArchRequest &request) {
  for (RequestedImage &image : request.requested) {
    const std::string &text = image.entry.str();
    Span origin = text.empty() ? Span() : image.entry.originAt(text.size() - 1);
    for (const auto &[entry, isName] : configure.selectedEntries) {
      if (!origin || entry.origin() != origin ||
          !(isName || entry.str().starts_with(image.image.arch.dotted())))
        continue;
      image.spelling = Spelling::FindCuda;
      image.implied = isName || !contains(origin.text(), image.image.arch.dotted());
      image.entry = entry;
    }
  }
}

void makeUnknown(ArchRequest &request, const DoubtRef &doubt) {
  std::erase_if(request.requested,
                [](const RequestedImage &each) { return each.spelling == Spelling::Default; });
  request.addDoubt(doubt);
}

NvccCommand readCommand(Configure &configure, const List &flags, const std::string &directory,
                        const ArchRequest &listed = {}) {
  configure.cmake.charge(flags.size() + listed.requested.size(), {});
  NvccCommand command = readNvccCommand(flags, directory, configure.invocation.environment,
                                        configure.toolkit(), configure.cmake.files, listed);
  restoreSelectedEntries(configure, command.request);
  if (configure.unreadCudaCode && command.request.isDefault())
    makeUnknown(command.request, configure.unreadCudaCode);
  return command;
}

/// Works out the commands for one target of the project.
class TargetGenerator {
public:
  TargetGenerator(Configure &configure, const BuildTarget &target)
      : configure_(configure), target_(target), directory_(*target.directory),
        generator_(configure.cmake, target, "CUDA") {
    for (const Text &written : splitList(joinList(generator_.gather("SOURCES")))) {
      const List items = possibleItems(written);
      const DoubtRef doubt = written.doubt();
      for (const Text &item : items)
        classify(item, doubt && std::ranges::count(items, item.str(), &Text::str) <
                                    std::ssize(doubt->candidates)
                           ? doubt
                           : nullptr);
    }
  }

  bool lists(const std::string &file) const { return files_.contains(file); }

  void addNative(std::vector<CudaTarget> &out) {
    if (cudaSources_.empty() && !hasUnknownCuda_)
      return;
    if (!configure_.cudaEnabledAt)
      return configure_.nvccRuns.empty() ? reportNotEnabled() : void();
    if (unknownSource_)
      configure_.unresolved(target_.place, concat("some CUDA sources of ", target_.name,
                                                  " are not known: ", unknownSource_->reason));
    const ArchRequest listed = listedImages();
    const List common = commonFlags();
    const size_t first = out.size();
    std::map<std::string, NvccCommand> commands;
    for (const std::string &source : cudaSources_) {
      List own = sourceFlags(source);
      auto [command, isNew] = commands.try_emplace(joinList(own).str());
      if (isNew) {
        own.insert(own.begin(), common.begin(), common.end());
        command->second = readCommand(configure_, own, directory_.binary, listed);
        refuseDeduplicatedGencode(own, command->second.request);
        refuseListOfFlags(command->second.request);
      }
      rowFor(afterUnreadCalls(command->second, source), out, first)
          .sources.push_back({source, command->second.options, presenceDoubtOf(source)});
    }
    if (out.size() > first) {
      out[first].target.hostSources = hostSources();
      addDeviceLink(out[first].target, listed);
    }
  }

  /// With nvcc for its C++ compiler, a project builds CUDA and never enables the language.
  void addCompiledAsCxx(std::vector<CudaTarget> &out) {
    if (cxxSources_.empty() || !findNvcc({generator_.variable("CMAKE_CXX_COMPILER")}))
      return;
    const List common = cxxFlags();
    const size_t first = out.size();
    for (const std::string &source : cxxSources_) {
      List flags = common;
      appendAll(flags, sourceFlags(source));
      appendAll(flags, List{"-c", source});
      NvccCommand command = readCommand(configure_, flags, directory_.binary);
      if (!command.cudaSources.empty())
        rowFor(command, out, first).sources.push_back({source, command.options});
    }
    // CMAKE_CUDA_ARCHITECTURES has no say in these rows.
    for (CudaTarget &row : std::span(out).subspan(first))
      row = {std::move(row.target), nullptr, false};
  }

  /// The flags that give the target's macros and include folders.
  List preprocessorFlags(Generator &generator) const {
    List flags;
    addMacros(flags,
              splitList(generator.evaluate(directory_.properties.text("COMPILE_DEFINITIONS"))));
    addMacros(flags, generator.gather("COMPILE_DEFINITIONS"));
    if (truthOf(generator.variable("CMAKE_INCLUDE_CURRENT_DIR")).isTrue())
      addIncludes(flags, {directory_.binary, directory_.source});
    addIncludes(flags, generator.gather("INCLUDE_DIRECTORIES"));
    addOutsideCccl(flags, generator);
    return flags;
  }
  List preprocessorFlags() { return preprocessorFlags(generator_); }

  std::vector<Source> hostSources() const {
    if (hostSources_.empty())
      return {};
    auto options = readCommand(configure_, cxxFlags(), directory_.binary).options;
    std::vector<Source> sources;
    sources.reserve(hostSources_.size());
    for (const std::string &file : hostSources_)
      sources.push_back({file, options});
    return sources;
  }

  /// For a target with no CUDA source, which may use the toolkit all the same.
  void addHostSources(Reading &reading) {
    auto isToolkits = [](const std::string &text) { return contains(toLower(text), "cuda"); };
    if (!hostSources_.empty() &&
        (std::ranges::any_of(generator_.outsideLibraries(), isToolkits) ||
         std::ranges::any_of(generator_.gather("INCLUDE_DIRECTORIES"), isToolkits, &Text::str)))
      appendAll(reading.hostSources, hostSources());
  }

private:
  DoubtRef presenceDoubtOf(const std::string &source) const {
    const ValueRef made = configure_.cmake.project.presence.find(target_.name);
    return made && made->mayBeUnset ? made->mayBeUnset : files_.at(source);
  }

  /// A command that was not read may have given the source, or the target, another list.
  NvccCommand afterUnreadCalls(NvccCommand command, const std::string &source) const {
    for (const std::string &subject : {source, target_.name})
      if (auto call = configure_.listsSetUnread.find(subject);
          call != configure_.listsSetUnread.end()) {
        command.request = {};
        command.request.addDoubt(call->second);
      }
    return command;
  }

  List cxxFlags() const {
    Generator generator(configure_.cmake, target_, "CXX");
    List flags = preprocessorFlags(generator);
    appendAll(flags, splitCommandLine(generator.variable("CMAKE_CXX_FLAGS")));
    if (std::string type = generator.configuration(); !type.empty())
      appendAll(flags, splitCommandLine(generator.variable("CMAKE_CXX_FLAGS_" + type)));
    addStandard(flags, generator, "CXX");
    appendAll(flags, splitCommandLine(generator.own("COMPILE_FLAGS")));
    addOptions(flags, generator.gather("COMPILE_OPTIONS"));
    return flags;
  }

  Text sourceProperty(const std::string &file, std::string_view name) {
    return generator_.evaluate(directory_.sourceProperties.text(Directory::sourceKey(file, name)));
  }

  void classify(const Text &item, const DoubtRef &presence) {
    if (!item.isKnown()) {
      // What a program prints may end in a newline.
      bool mayBeCuda =
          trim(item.str()).ends_with(Text::hole) && item.doubt()->kind == Doubt::Kind::Unknown;
      if (item.str().ends_with(".cu") || mayBeCuda)
        unknownSource_ = item.doubt();
      hasUnknownCuda_ |= item.str().ends_with(".cu");
      return;
    }
    std::string file = path::resolve(directory_.source, item.str());
    auto [known, isNew] = files_.try_emplace(file, presence);
    if (!presence)
      known->second = nullptr;
    if (!isNew || truthOf(sourceProperty(file, "HEADER_FILE_ONLY")).isTrue())
      return;
    List languages = possibleItems(sourceProperty(file, "LANGUAGE"));
    if (languages.empty() ? file.ends_with(".cu")
                          : std::ranges::find(languages, "CUDA", &Text::str) != languages.end())
      cudaSources_.push_back(file);
    else if (isHostSource(file))
      hostSources_.push_back(file);
    if (languages.empty() ? isHostSource(file) && !file.ends_with(".c")
                          : holds(languages, "CXX", &Text::str))
      cxxSources_.push_back(file);
  }

  /// CMake passes over .cu files unless CUDA is enabled, but unread code may have enabled it.
  void reportNotEnabled() {
    if (DoubtRef unread =
            configure_.unreadCudaCode ? configure_.unreadCudaCode : configure_.unreadCode)
      configure_.unresolved(unread->place, "how CUDA is enabled is not known: " + unread->reason);
  }

  ArchRequest listedImages() {
    ValueRef value = target_.properties.find(listProperty);
    Text list = generator_.own(listProperty);
    if (configure_.invocation.cmake < listIsRequired.since)
      list = {};
    lacksList_ = list.empty() ||
                 (list.str() == configure_.cachedDefault && !list.origin() && !value->fromCaller);
    if (value && value->setAt && value != configure_.cmake.project.cache.find(listVariable) &&
        !contains(value->setAt.text(), listVariable))
      listUse_ = value->setAt;
    if (list.empty() && target_.policies.isNew(listIsRequired) &&
        configure_.compilerDefault == Configure::CompilerDefault::Cached &&
        configure_.invocation.cmake >= listIsRequired.since)
      return emptyList(value ? value->setAt : Span());
    if (lacksList_)
      return list.empty() ? ArchRequest() : defaultRequest(configure_.toolkit());
    ArchRequest request = readCMakeList(list, configure_.toolkit(), configure_.invocation.cmake,
                                        list.str() == configure_.listWhenEnabled);
    for (const std::string &library : generator_.outsideLibraries())
      if (isListed("packages with flags", library))
        request.addDoubt(configure_.unreadCudaCode);
    return request;
  }

  ArchRequest emptyList(Span place) const {
    ArchRequest request;
    request.addDoubt(configure_.unreadCudaCode);
    if (request.isKnown())
      request.refusals.push_back(
          {.place = place ? place : target_.place,
           .message = "the list of architectures is empty",
           .symptom = concat("CUDA_ARCHITECTURES is empty for target \"", target_.name, "\".")});
    return request;
  }

  /// CUDA takes the standard of C++ where it has none. A feature only raises a standard, and the
  /// compilers' own is 17.
  void addStandard(List &flags, Generator &generator, std::string language) const {
    if (generator.own(language + "_STANDARD").empty())
      language = "CXX";
    Text standard = generator.own(language + "_STANDARD");
    auto yearOf = [](const Text &text) { return parseInteger(text.str()).value_or(17) % 98; };
    for (const Text &feature : generator.gather("COMPILE_FEATURES"))
      if (size_t at = feature.str().find("_std_");
          at != Text::npos && !feature.str().starts_with("c_") &&
          (language == "CXX" || feature.str().starts_with("cuda") ||
           yearOf(feature.substr(at + 5)) > 17) &&
          yearOf(feature.substr(at + 5)) > yearOf(standard))
        standard = feature.substr(at + 5);
    if (parseInteger(standard.str()))
      flags.push_back("-std=c++" + standard);
  }

  /// What an imported target would add: a CUB or Thrust that is not the toolkit's.
  void addOutsideCccl(List &flags, Generator &generator) const {
    if (std::ranges::any_of(generator.outsideLibraries(), [](const std::string &library) {
          return isOneOf(toLower(library.substr(0, library.find("::"))),
                         {"cccl", "cub", "thrust", "libcudacxx", "rmm"});
        }))
      flags.emplace_back(concat("-I", directory_.binary, "/_deps/cccl-src"));
  }

  List languageFlags() const {
    List flags = splitCommandLine(generator_.variable("CMAKE_CUDA_FLAGS"));
    if (std::string type = generator_.configuration(); !type.empty())
      appendAll(flags, splitCommandLine(generator_.variable("CMAKE_CUDA_FLAGS_" + type)));
    return flags;
  }

  void refuseListOfFlags(ArchRequest &request) {
    for (const auto &[name, flags] :
         {std::pair{"CMAKE_CUDA_FLAGS", generator_.variable("CMAKE_CUDA_FLAGS")},
          {"COMPILE_FLAGS", generator_.own("COMPILE_FLAGS")}})
      if (std::optional<Refusal> refusal = refusalOfList(name, flags))
        request = {.refusals = {std::move(*refusal)}};
  }

  bool isOn(std::string_view property) { return truthOf(generator_.own(property)).isTrue(); }

  List commonFlags() {
    List flags = preprocessorFlags();
    if (isOneOf(generator_.configuration(), {"RELEASE", "RELWITHDEBINFO", "MINSIZEREL"}))
      flags.emplace_back("-DNDEBUG");
    if (Text compiler = generator_.variable("CMAKE_CUDA_HOST_COMPILER"); !compiler.empty())
      appendAll(flags, List{"-ccbin", compiler});
    else if (const Variables &environment = configure_.invocation.environment;
             environment.contains("CUDAHOSTCXX"))
      appendAll(flags, List{"-ccbin", environment.at("CUDAHOSTCXX")});
    appendAll(flags, languageFlags());
    addStandard(flags, generator_, "CUDA");
    appendAll(flags,
              splitCommandLine(directory_.properties.text("DEFINITIONS").replaced(";", " ")));
    appendAll(flags, splitCommandLine(generator_.own("COMPILE_FLAGS")));
    addOptions(flags, generator_.gather("COMPILE_OPTIONS"));
    flags.emplace_back(isOn("CUDA_SEPARABLE_COMPILATION") ? "-dc" : "-c");
    for (auto [property, flag] : {std::pair{"CUDA_PTX_COMPILATION", "-ptx"},
                                  {"CUDA_CUBIN_COMPILATION", "-cubin"},
                                  {"CUDA_OPTIX_COMPILATION", "-optix-ir"}})
      if (isOn(property))
        flags.emplace_back(flag);
    return flags;
  }

  List sourceFlags(const std::string &file) {
    List flags = splitCommandLine(sourceProperty(file, "COMPILE_FLAGS"));
    appendAll(flags, splitList(sourceProperty(file, "COMPILE_OPTIONS")));
    addMacros(flags, splitList(sourceProperty(file, "COMPILE_DEFINITIONS")));
    addIncludes(flags, splitList(sourceProperty(file, "INCLUDE_DIRECTORIES")));
    return flags;
  }

  /// The row, among those from `first` on, for sources that are compiled for the same images.
  Target &rowFor(const NvccCommand &command, std::vector<CudaTarget> &out, size_t first) const {
    for (CudaTarget &row : std::span(out).subspan(first)) {
      const ArchRequest &request = row.target.request;
      if (request.status == command.request.status &&
          request.images() == command.request.images() &&
          request.refusals.size() == command.request.refusals.size())
        return row.target;
    }
    out.push_back({{.name = replaceAll(target_.name, std::string(1, Text::hole), "?"),
                    .place = target_.helperCall ? target_.helperCall : target_.place,
                    .request = command.request,
                    .listUse = listUse_,
                    .singleImage = command.step == NvccCommand::Step::SingleImage,
                    .definition = target_.helperCall ? target_.place : Span(),
                    .hostCompiler = command.hostCompiler},
                   &target_,
                   lacksList_});
    return out.back().target;
  }

  /// The device link gets the list and CMAKE_CUDA_FLAGS, but no compile option.
  void addDeviceLink(Target &row, const ArchRequest &listed) {
    bool links = target_.properties.find("CUDA_RESOLVE_DEVICE_SYMBOLS")
                     ? isOn("CUDA_RESOLVE_DEVICE_SYMBOLS")
                     : !isOneOf(generator_.own("TYPE").str(), {"STATIC_LIBRARY", "OBJECT_LIBRARY"});
    if (!links || !isOn("CUDA_SEPARABLE_COMPILATION"))
      return;
    List flags = languageFlags();
    Generator linker(configure_.cmake, target_, "CUDA", Generator::Step::DeviceLink);
    if (target_.policies.isNew(deviceLinkTakesOptions))
      addOptions(flags, linker.gather("LINK_OPTIONS"));
    ArchRequest request = readCommand(configure_, flags, directory_.binary, listed).request;
    if (request.images() != row.request.images())
      row.deviceLink = {target_.place, std::move(request)};
  }

  Configure &configure_;
  const BuildTarget &target_;
  const Directory &directory_;
  Generator generator_;
  /// Each with why it may not be listed, if it may not.
  std::map<std::string, DoubtRef> files_;
  std::vector<std::string> cudaSources_;
  std::vector<std::string> hostSources_;
  /// Those that the C++ compiler gets.
  std::vector<std::string> cxxSources_;
  /// Set where a source that is not known could be CUDA.
  DoubtRef unknownSource_;
  bool hasUnknownCuda_ = false;
  Span listUse_;
  bool lacksList_ = false;
};

/// Numbers the sets of targets that are linked together, and marks their parts.
void groupLinkedTargets(const Project &project, std::vector<CudaTarget> &rows) {
  if (std::ranges::none_of(rows, [](const CudaTarget &row) { return bool(row.target.listUse); }))
    return;
  std::map<const BuildTarget *, unsigned> numbers;
  for (const BuildTarget &target : project.targets)
    numbers.emplace(&target, numbers.size());
  llvm::IntEqClasses groups(numbers.size());
  std::set<const BuildTarget *> linked;
  for (const BuildTarget &target : project.targets)
    for (const char *property : {"LINK_LIBRARIES", "INTERFACE_LINK_LIBRARIES",
                                 "INTERFACE_LINK_LIBRARIES_DIRECT", "SOURCES"})
      for (const Text &item : possibleItems(target.properties.text(property)))
        // A name may end a generator expression, as in $<TARGET_OBJECTS:name>.
        for (const std::string &name : splitWords(replaceAll(item.str(), "::", "\t"), ":>,"))
          if (const BuildTarget *other = project.findTarget(replaceAll(name, "\t", "::"));
              other && other->isCompiled()) {
            groups.join(numbers.at(&target), numbers.at(other));
            linked.insert(other);
          }
  for (CudaTarget &row : rows) {
    if (!row.native)
      continue;
    row.target.linkGroup = groups.findLeader(numbers.at(row.native)) + 1;
    row.target.isPart = row.target.listUse && linked.contains(row.native);
  }
}

/// Code that was not read, such as torch's, may make a target that the toolkit no longer gives.
void addToolkitLibraries(Configure &configure, const BuildTarget &target) {
  for (const Text &item : splitList(target.properties.text("LINK_LIBRARIES"))) {
    const bool isImported = item.str().starts_with("CUDA::");
    if ((!isImported && !contains(item.str(), "nv")) || !item.isKnown() || !item.origin() ||
        configure.cmake.project.findTarget(item.str()) ||
        (isImported && (configure.torchFoundAt || configure.unreadCudaCode)))
      continue;
    const Text name = isImported || item.str().starts_with("-l") ? item : "-l" + item;
    if (ApiTable::builtin().find(name.str()))
      configure.reading.toolkitLibraries.push_back(name);
  }
}

/// `user` is the target that takes FindCUDA's objects, if one does.
void addRun(Configure &configure, const NvccRun &run, const BuildTarget *user,
            std::vector<CudaTarget> &out) {
  BuildTarget nameless{.place = run.place, .directory = run.directory};
  nameless.properties.slot("INCLUDE_DIRECTORIES").value =
      run.directory->properties.find("INCLUDE_DIRECTORIES");
  const BuildTarget *named = configure.cmake.project.findTarget(run.target);
  const BuildTarget &context = named ? *named : nameless;
  Generator generator(configure.cmake, context, "CUDA");
  List flags =
      run.objects.empty() ? List() : TargetGenerator(configure, context).preprocessorFlags();
  // Without VERBATIM a shell splits the words again, and with it such a word would be refused.
  for (const Text &word : splitList(generator.evaluate(joinList(run.arguments))))
    appendAll(flags, word.str().starts_with('-') ? splitCommandLine(word) : List{word});
  std::string folder = path::resolve(run.directory->binary, run.workingDirectory);
  NvccCommand command = readCommand(configure, flags, folder);
  if (command.cudaSources.empty() || command.step == NvccCommand::Step::NoCode)
    return;
  Target target = command.target(run.place, folder);
  target.name = path::filename(target.name);
  if (user = user ? user : named; user) {
    target.name = user->name;
    target.hostSources = TargetGenerator(configure, *user).hostSources();
  }
  bool isDefault = target.request.isDefault();
  out.push_back({std::move(target), nullptr, isDefault});
}

} // namespace

std::vector<CudaTarget> generate(Configure &configure) {
  const Project &project = configure.cmake.project;
  std::vector<CudaTarget> out;
  std::vector<const BuildTarget *> users(configure.nvccRuns.size());
  for (const BuildTarget &target : project.targets) {
    if (project.findTarget(target.name) != &target || !target.isCompiled())
      continue;
    TargetGenerator generator(configure, target);
    const size_t rows = out.size();
    generator.addNative(out);
    generator.addCompiledAsCxx(out);
    if (out.size() == rows)
      generator.addHostSources(configure.reading);
    addToolkitLibraries(configure, target);
    for (size_t i = 0; i < users.size(); ++i)
      if (!users[i] && generator.lists(configure.nvccRuns[i].objects))
        users[i] = &target;
  }
  for (size_t i = 0; i < users.size(); ++i)
    addRun(configure, configure.nvccRuns[i], users[i], out);
  groupLinkedTargets(project, out);
  return out;
}

} // namespace cuarch::cmake
