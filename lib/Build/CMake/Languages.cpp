// project(), and what enabling a language does.

#include "Arch/Spellings.h"
#include "Build/CMake/Configure.h"
#include "Build/CMake/Tables.h"
#include "Build/Machine/Probe.h"
#include "Build/Machine/ToolkitPins.h"
#include "Build/NvccCommand.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::cmake {
namespace {

/// As CMake writes its own lists: cubins for all, and PTX for the newest.
std::string withNewestPtx(const ArchSet &archs) {
  ImageSet images;
  for (Arch arch : archs)
    images.insert(Image::cubin(arch));
  if (!archs.empty())
    images.insert(Image::ptx(*archs.rbegin()));
  return join(writeCMakeList(images), ";");
}

void setAllArchitectures(Configure &configure, Span place) {
  const Tables::AllArchitectures *row = nullptr;
  for (const Tables::AllArchitectures &each : Tables::get().allArchitectures)
    row = configure.invocation.cmake >= each.cmake ? &each : row;
  if (!row)
    return;
  std::optional<Toolkit> toolkit = configure.toolkit();
  if (toolkit->version.withoutPatch() > row->toolkit)
    toolkit = row->clamps ? Catalog::builtin().toolkit(row->toolkit) : std::nullopt;
  Text unknown = unknownText(Doubt::Kind::Unknown, place,
                             "this CMake's list of all architectures is older than the toolkit");
  configure.cmake.set("CMAKE_CUDA_ARCHITECTURES_ALL",
                      toolkit ? withNewestPtx(toolkit->allArchs()) : unknown);
  configure.cmake.set("CMAKE_CUDA_ARCHITECTURES_ALL_MAJOR",
                      toolkit ? withNewestPtx(toolkit->allMajorArchs()) : unknown);
}

void initialiseFlags(Interpreter &cmake, const std::string &language, Span place) {
  const std::string name = concat("CMAKE_", language, "_FLAGS");
  if (cmake.project.cache.find(name))
    return;
  Text flags = cmake.project.environment.text(language == "C" ? "CFLAGS" : language + "FLAGS");
  flags = (flags.placedAt(place) + " " + cmake.get(name + "_INIT")).trimmed();
  cmake.store.set(cmake.project.cache, name, makeValue(flags));
}

/// CMake finds the default by watching nvcc compile with the flags given so far.
void cacheCompilerDefault(Configure &configure) {
  Interpreter &cmake = configure.cmake;
  ArchRequest request =
      readNvccCommand(splitCommandLine(cmake.get("CMAKE_CUDA_FLAGS")), cmake.directory().binary,
                      configure.environment(), configure.toolkit(), cmake.files)
          .request;
  List numbers;
  for (Arch arch : virtualArchsOf(request.images()))
    numbers.emplace_back(arch.plain().name(), request.placeOf(arch));
  if (request.doubt)
    numbers.push_back(Text::unknown(request.doubt));
  if (request.isDefault())
    configure.cachedDefault = joinList(numbers).str();
  cmake.setCache(listVariable, joinList(numbers), {});
}

void enableCuda(Configure &configure, Span place) {
  Interpreter &cmake = configure.cmake;
  configure.cudaEnabledAt = place;
  Text compiler = cmake.get("CMAKE_CUDA_COMPILER");
  if (compiler.str().starts_with(concat(modelledCudaHome, "/")))
    compiler = cmake.project.environment.text("CUDACXX");
  if (std::optional<scripts::ToolkitPin> pin = scripts::pinInName(compiler);
      pin && pin->version && compiler.str().ends_with("/nvcc"))
    configure.reading.ownToolkit = {*pin->version, pin->place};
  // An environment that is only partly known is not taken to name architectures.
  if (!cmake.project.environment.text("CUDAARCHS").empty())
    cmake.setCache(listVariable, *cmake.lookUpEnvironment("CUDAARCHS", place), {});
  configure.listWhenEnabled = cmake.get(listVariable).str();
  ValueRef list = cmake.find(listVariable);
  if ((!list || list->mayBeUnset) && cmake.isNew(listIsRequired) &&
      configure.compilerDefault == Configure::CompilerDefault::Cached) {
    // Where a list may be set already, it must not be lost with the variable.
    ValueRef variable = cmake.scope().find(listVariable);
    cacheCompilerDefault(configure);
    cmake.store.set(cmake.scope(), listVariable, variable);
  }
}

void includeEach(Interpreter &cmake, const std::string &variable, const Call &call) {
  for (const Text &file : splitList(cmake.get(variable, call.place)))
    cmake.invoke(call.forward("include", {file, "NO_POLICY_SCOPE"}));
}

void setUpSystem(Configure &configure, const Call &call) {
  Interpreter &cmake = configure.cmake;
  if (!cmake.find("CMAKE_TOOLCHAIN_FILE") && cmake.project.environment.find("CMAKE_TOOLCHAIN_FILE"))
    cmake.set("CMAKE_TOOLCHAIN_FILE", cmake.project.environment.text("CMAKE_TOOLCHAIN_FILE"));
  includeEach(cmake, "CMAKE_TOOLCHAIN_FILE", call);
  if (cmake.find("CMAKE_SYSTEM_NAME"))
    cmake.set("CMAKE_CROSSCOMPILING", "TRUE");
  configure.setDefaults("system", cmake.scope());
  for (auto [name, value] :
       {std::pair{"CMAKE_BUILD_TYPE", ""}, {"CMAKE_INSTALL_PREFIX", "/usr/local"}})
    if (!cmake.project.cache.find(name))
      cmake.store.set(cmake.project.cache, name, makeValue(value));
  includeEach(cmake, "CMAKE_PROJECT_TOP_LEVEL_INCLUDES", call);
}

void setProjectVariables(Interpreter &cmake, const Call &call) {
  const Directory &directory = cmake.directory();
  std::map<std::string, Text> facts{{"SOURCE_DIR", directory.source},
                                    {"BINARY_DIR", directory.binary},
                                    {"IS_TOP_LEVEL", directory.parent ? "OFF" : "ON"}};
  for (const auto &[name, value] : facts)
    cmake.store.set(cmake.project.cache, concat(call.word(0), '_', name), makeValue(value));
  if (call.has("VERSION")) {
    List parts = call.after("VERSION").split(".");
    parts.resize(4, call.after("VERSION").isKnown() ? Text() : parts.back());
    facts.insert({{"VERSION", call.after("VERSION")},
                  {"VERSION_MAJOR", parts[0]},
                  {"VERSION_MINOR", parts[1]},
                  {"VERSION_PATCH", parts[2]},
                  {"VERSION_TWEAK", parts[3]}});
  }
  facts["NAME"] = call[0];
  for (const auto &[name, value] : facts) {
    cmake.set("PROJECT_" + name, value);
    if (name.starts_with("VERSION"))
      cmake.set(concat(call.word(0), '_', name), value);
    if (!directory.parent && (name == "NAME" || name.starts_with("VERSION")))
      cmake.set("CMAKE_PROJECT_" + name, value);
  }
}

void enableEach(Configure &configure, const List &languages, Span place) {
  for (const Text &item : languages)
    for (const Text &language : possibleItems(item))
      if (language.isKnown() && !isOneOf(language.str(), {"NONE", "OPTIONAL"}))
        enableLanguage(configure, language.str(), place);
}

void project(Configure &configure, const Call &call) {
  Interpreter &cmake = configure.cmake;
  const std::string own = concat("CMAKE_PROJECT_", call.word(0), "_INCLUDE");
  includeEach(cmake, "CMAKE_PROJECT_INCLUDE_BEFORE", call);
  includeEach(cmake, own + "_BEFORE", call);
  setProjectVariables(cmake, call);
  if (configure.isFirstTime("set up the system"))
    setUpSystem(configure, call);
  Keywords keywords(call.from(1), {"VERSION", "COMPAT_VERSION", "DESCRIPTION", "HOMEPAGE_URL",
                                   "SPDX_LICENSE", "LANGUAGES"});
  List languages = keywords.leading();
  appendAll(languages, keywords.values("LANGUAGES"));
  enableEach(configure, languages.empty() && !call.has("LANGUAGES") ? List{"C", "CXX"} : languages,
             call.place);
  includeEach(cmake, "CMAKE_PROJECT_INCLUDE", call);
  includeEach(cmake, own, call);
}

void checkLanguage(Configure &configure, const Call &call) {
  const std::string &language = call.word(0);
  const std::string name = concat("CMAKE_", language, "_COMPILER");
  if (configure.cmake.find(name))
    return;
  Text compiler = language == "CUDA" ? concat(modelledCudaHome, "/bin/nvcc")
                  : isListed("other platforms", language)
                      ? "NOTFOUND"
                      : unknownText(Doubt::Kind::Incidental, call.place,
                                    concat("the build machine may lack ", language));
  configure.cmake.setCache(name, std::move(compiler), {});
}

void dependentOption(Configure &configure, const Call &call) {
  Interpreter &cmake = configure.cmake;
  const std::string scratch = "cuarch_dependencies_hold";
  Text conditions = "1";
  for (const Text &each : splitList(call[3]))
    conditions += " AND (" + each + ")";
  cmake.evaluate("if(" + conditions +
                     concat(")\nset(", scratch, " 1)\nelse()\nset(", scratch, " 0)\nendif()"),
                 call.place);
  cmake.either(
      truthOf(cmake.get(scratch)),
      [&] { cmake.invoke(call.forward("option", {call[0], call[1], call[2]})); },
      [&] { cmake.set(call.word(0), call[4], call.place); });
}

} // namespace

void enableLanguage(Configure &configure, const std::string &language, Span place) {
  Interpreter &cmake = configure.cmake;
  const std::string loaded = concat("CMAKE_", language, "_COMPILER_LOADED");
  if (truthOf(cmake.get(loaded)).isTrue())
    return;
  if (language == "CUDA" &&
      contains(path::filename(cmake.get("CMAKE_CUDA_COMPILER").str()), "clang"))
    cmake.set("CMAKE_CUDA_COMPILER_ID", "Clang");
  configure.setDefaults("language " + language, cmake.scope());
  cmake.set(loaded, "1");
  if (language == "CUDA")
    setAllArchitectures(configure, place);
  if (!configure.isFirstTime("enable " + language))
    return;
  initialiseFlags(cmake, language, place);
  cmake.store.append(cmake.project.globalProperties, "ENABLED_LANGUAGES", language, ";", place);
  if (language == "CUDA")
    enableCuda(configure, place);
}

Text nativeArchitectures(Configure &configure, Span place) {
  if (configure.invocation.cmake < Version{3, 24})
    return {};
  if (!configure.askForGpu())
    return "No CUDA devices found.-real";
  if (const std::optional<Arch> gpu = configure.invocation.gpu)
    return concat(gpu->number, "-real");
  // A project that spells out its own "native" has still made one choice, in one place.
  Text list = configure.cmake.get(listVariable);
  return gpuAnswer(list.str() == "native" && list.origin() ? list.origin() : place, "native");
}

void addLanguageModels(Models &models) {
  models.insert({{"check_language", checkLanguage},
                 {"cmake_dependent_option", dependentOption},
                 {"enable_language",
                  [](Configure &configure, const Call &call) {
                    enableEach(configure, call.arguments, call.place);
                  }},
                 {"project", project}});
}

} // namespace cuarch::cmake
