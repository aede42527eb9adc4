// FetchContent, CPM and ExternalProject. Nothing is downloaded, but a dependency that lies in the
// project is read.

#include "Build/CMake/Configure.h"
#include "Support/Path.h"
#include "Support/Strings.h"

namespace cuarch::cmake {
namespace {

std::string declarationOf(const std::string &name, std::string_view field) {
  return concat("declared ", field, ' ', toLower(name));
}

void declare(Configure &configure, const Call &call) {
  Table &table = configure.cmake.project.globalProperties;
  if (configure.isFirstTime(declarationOf(call.word(0), "")))
    for (const char *field : {"SOURCE_DIR", "SOURCE_SUBDIR"})
      configure.cmake.store.set(table, declarationOf(call.word(0), field),
                                makeValue(call.after(field)));
}

/// Sets the variables that say where the dependency is, and gives its source folder.
std::string locate(Configure &configure, const std::string &name) {
  Interpreter &cmake = configure.cmake;
  const std::string lower = toLower(name);
  const std::string base = concat(cmake.project.directories.front().binary, "/_deps/", lower);
  Text given = cmake.get("FETCHCONTENT_SOURCE_DIR_" + toUpper(name));
  if (given.empty())
    given = cmake.project.globalProperties.text(declarationOf(name, "SOURCE_DIR"));
  std::string source = given.empty() ? base + "-src" : cmake.absolute(given.str());
  for (const std::string &prefix : {lower, name}) {
    cmake.set(prefix + "_SOURCE_DIR", source);
    cmake.set(prefix + "_BINARY_DIR", base + "-build");
    cmake.set(prefix + "_POPULATED", "TRUE");
  }
  return source;
}

void populate(Configure &configure, const Call &call) {
  declare(configure, call);
  configure.isFirstTime("populate " + toLower(call.word(0)));
  configure.addExternalPackage(call.word(0), call.place);
  locate(configure, call.word(0));
}

void getProperties(Configure &configure, const Call &call) {
  if (configure.cmake.project.globalProperties.find("populate " + toLower(call.word(0))))
    locate(configure, call.word(0));
}

void addDependency(Configure &configure, const std::string &name, Span place) {
  Interpreter &cmake = configure.cmake;
  std::string source = locate(configure, name);
  if (!configure.isFirstTime("populate " + toLower(name)))
    return;
  Text inner = cmake.project.globalProperties.text(declarationOf(name, "SOURCE_SUBDIR"));
  if (!cmake.addDirectory(path::resolve(source, inner.str()), cmake.get(name + "_BINARY_DIR").str(),
                          place)) {
    configure.addExternalPackage(name, place);
    configure.absentProject = configure.absentProject ? configure.absentProject : place;
  }
}

void makeAvailable(Configure &configure, const Call &call) {
  for (const Text &name : call.arguments)
    addDependency(configure, name.str(), call.place);
}

/// Takes `NAME fmt ...`, `"gh:fmtlib/fmt#10.0"` and `fmt 10.0 ...`.
void addPackage(Configure &configure, const Call &call) {
  std::string name = call.after("NAME").str();
  if (name.empty())
    name = path::stem(call.word(0).substr(0, call.word(0).find_first_of("#@")));
  List arguments{name};
  arguments.insert(arguments.end(), call.arguments.begin(), call.arguments.end());
  declare(configure, call.forward(call.name, std::move(arguments)));
  addDependency(configure, name, call.place);
  configure.cmake.set(name + "_ADDED", "YES");
}

bool isKeyword(const Text &word) {
  return word.size() > 2 && isIdentifierChar(word.str()[0]) && toUpper(word.str()) == word.str() &&
         std::ranges::all_of(word.str(), isIdentifierChar);
}

/// A folder of the project is configured again, with no settings but those that it is given.
void addExternalProject(Configure &configure, const Call &call) {
  Interpreter &cmake = configure.cmake;
  const Text &folder = call.after("SOURCE_DIR");
  if (folder.empty() || !folder.isKnown() || call.has("CONFIGURE_COMMAND"))
    return;
  const std::string source =
      path::resolve(cmake.absolute(folder.str()), call.after("SOURCE_SUBDIR").str());
  Invocation child = configure.invocation;
  child.path = source + "/CMakeLists.txt";
  child.place = call.place;
  child.environment = configure.environment();
  child.defines.clear();
  child.preset.clear();
  const Text &separator = call.after("LIST_SEPARATOR");
  bool isAmongArguments = false;
  for (const Text &word : call.arguments) {
    const size_t equals = word.str().find('=');
    if (isKeyword(word)) {
      isAmongArguments = word.str().starts_with("CMAKE_") && word.str().ends_with("_ARGS");
    } else if (isAmongArguments && word.str().starts_with("-D") && equals != Text::npos) {
      const Text value = word.substr(equals + 1).replaced("$<SEMICOLON>", ";");
      child.defines[word.str().substr(2, word.str().find_first_of(":=") - 2)] =
          separator.empty() ? value : value.replaced(separator.str(), ";");
    } else if (isAmongArguments && !word.isKnown()) {
      child.defines.try_emplace(listVariable, Text::unknown(word.doubt()));
    }
  }
  if (cmake.files.isFile(child.path) &&
      (child.path != configure.invocation.path || !child.defines.empty()))
    configure.reading.children.push_back({std::move(child)});
}

} // namespace

void addDependencyModels(Models &models) {
  models.insert({{"cpmaddpackage", addPackage},
                 {"cpmfindpackage", addPackage},
                 {"externalproject_add", addExternalProject},
                 {"fetchcontent_declare", declare},
                 {"fetchcontent_getproperties", getProperties},
                 {"fetchcontent_makeavailable", makeAvailable},
                 {"fetchcontent_populate", populate},
                 {"rapids_cpm_find", addPackage}});
}

} // namespace cuarch::cmake
