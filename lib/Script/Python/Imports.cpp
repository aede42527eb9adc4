#include "Script/Python/Evaluator.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <span>

namespace cuarch::python {
namespace {

constexpr size_t maxModulesOfOptionalPackage = 200;

/// Whether the statement at `place` is in a `try` that expects an import to fail.
bool expectsImportError(Span place) {
  for (const Node *around : nodesAround(syntaxOf(*place.file).root, place))
    if (around->is(NodeKind::Try) && (*around)[0].span.contains(place))
      for (const Node &handler : std::span(around->children).subspan(3))
        if (handler[0] && (contains(handler[0].span.text(), "ImportError") ||
                           contains(handler[0].span.text(), "ModuleNotFoundError")))
          return true;
  return false;
}

} // namespace

Object *Evaluator::makeModule(const std::string &name, const std::string &path) {
  Object *module = heap_.make(Object::Kind::Module);
  module->name = name;
  bool isFolder = py_.files().isDirectory(path);
  bool isPackage = isFolder || path::filename(path) == "__init__.py";
  size_t dot = name.rfind('.');
  Attributes &attributes = heap_.edit(module).attributes;
  attributes = {{"__name__", name},
                {"__file__", isFolder ? Value::none() : path},
                {"__doc__", ""},
                {"__package__", isPackage ? name : name.substr(0, dot == name.npos ? 0 : dot)}};
  if (isPackage)
    attributes["__path__"] = py_.list({isFolder ? path : path::parent(path)});
  return module;
}

void Evaluator::executeModule(Object *module, const SourceFile &file) {
  const Syntax &syntax = syntaxOf(file);
  noteEvaluated(file);
  module->origin = file.span(0, 0);
  module->definition = &syntax.root;
  modules_.push_back(module);
  // Where a module's real failures are skipped, it is idle to suppose any for the importer's `try`,
  // and each would copy all that the import has changed.
  std::optional<Scoped<bool>> unguarded;
  if (py_.options().skipFailingStatements && catcher_)
    unguarded.emplace(catcher_->supposes, false);
  evaluateIn(syntax.root, module);
}

Object *Evaluator::importFile(const SourceFile &file, const std::string &moduleName) {
  std::string key = moduleName + ":" + file.path();
  if (auto found = modulesByName_.find(key); found != modulesByName_.end())
    return found->second;
  Object *module = modulesByName_[key] = makeModule(moduleName, file.path());
  if (contains(file.text(), "sys.modules"))
    setItem(py_, lookUp("sys.modules"), moduleName, module);
  executeModule(module, file);
  return module;
}

Object *Evaluator::importPath(const std::string &path, const std::string &moduleName) {
  if (const SourceFile *file = py_.files().read(path))
    return importFile(*file, moduleName);
  Object *&package = modulesByName_[moduleName + ":" + path];
  if (!package)
    package = makeModule(moduleName, path);
  return package;
}

/// The module's file, or the folder of a namespace package, else empty.
std::string Evaluator::findInFolder(const std::string &folder, const std::string &name) {
  std::string base = path::resolve(folder, name);
  if (!path::isWithin(py_.options().root, base))
    return {};
  for (const std::string &file : {base + "/__init__.py", base + ".py"})
    if (py_.consult(file).isFile(file))
      return file;
  return py_.consult(base).isDirectory(base) ? base : "";
}

std::string Evaluator::findOnPath(const std::string &name) {
  std::string namespacePackage;
  for (const Value &entry : elementsOf(py_, getAttribute(py_, lookUp("sys"), "path"))) {
    Text folder = toText(py_, entry);
    Text directory = py_.directory();
    if (!folder.isKnown() || !directory.isKnown())
      continue;
    std::string found = findInFolder(path::resolve(directory.str(), folder.str()), name);
    if (found.ends_with(".py"))
      return found;
    if (namespacePackage.empty())
      namespacePackage = found;
  }
  // An installed package comes before a mere folder of its name.
  return isInstalled(name).isTrue() ? "" : namespacePackage;
}

Truth Evaluator::isInstalled(const std::string &package) {
  if (std::optional<bool> known = py_.host().isInstalled(package))
    return {*known};
  if (isStandardModule(package) || hostLibrary_.hasMembers(package) ||
      Library::standard().hasMembers(package))
    return {true};
  return {py_.doubt(concat("whether ", package, " is installed is not known"),
                    Doubt::Kind::Incidental)};
}

Truth Evaluator::canImport(const std::string &name) {
  std::string package = split(name, '.').front();
  return findOnPath(package).empty() ? isInstalled(package) : Truth{true};
}

Value Evaluator::importTopLevel(const std::string &name) {
  // A model stands in even for a copy in the project, which would only lead to more libraries.
  bool isModelled = hostLibrary_.hasMembers(name) || Library::standard().hasMembers(name);
  if (std::string path = isModelled ? "" : findOnPath(name); !path.empty()) {
    // A build script may try to import the whole library that it is about to install. That fails
    // where the library's dependencies are not there yet, as in pip's own build environment.
    if (!py_.options().skipFailingStatements && path.ends_with("/__init__.py") && place_ &&
        catcher_->handles && !modulesByName_.contains(name + ":" + path) &&
        expectsImportError(place_) &&
        py_.files().glob(path::parent(path) + "/**/*.py").size() > maxModulesOfOptionalPackage)
      py_.raise("ModuleNotFoundError", concat("a dependency of ", name, " is not installed"));
    return importPath(path, name);
  }
  Truth installed = isInstalled(name);
  if (installed.isFalse())
    py_.raise("ModuleNotFoundError", concat("No module named '", name, "'"));
  if (installed.doubt)
    mayRaise("ModuleNotFoundError", installed.doubt);
  Value module = lookUp(name);
  if (Object *external = objectOf(module, Object::Kind::External))
    external->doubt = nullptr;
  return module;
}

/// Absent where a package of the project has no such module.
Value Evaluator::importSubmodule(const Value &parent, const std::string &name) {
  Object *package = objectOf(parent, Object::Kind::Module);
  if (!package)
    return getAttribute(py_, parent, name);
  Value folders = package->attribute("__path__");
  for (const Value &folder : folders ? elementsOf(py_, folders) : Values()) {
    std::string path = findInFolder(folder.str(), name);
    if (path.empty())
      continue;
    Value module = importPath(path, package->name + "." + name);
    // `from .model import model` in the package must not be undone by a later import.
    if (!package->attribute(name))
      py_.store(package, name, module);
    return module;
  }
  return {};
}

std::string Evaluator::absoluteModuleName(const std::string &name) {
  size_t dots = std::min(name.find_first_not_of('.'), name.size());
  if (dots == 0)
    return name;
  std::vector<std::string> parts = splitWords(globalScope()->attribute("__package__").str(), ".");
  if (dots > parts.size())
    return {};
  parts.resize(parts.size() + 1 - dots);
  if (dots < name.size())
    parts.push_back(name.substr(dots));
  return join(parts, ".");
}

Value Evaluator::importModule(const std::string &name) {
  std::vector<std::string> parts = splitWords(absoluteModuleName(name), ".");
  Value module;
  if (name.starts_with('.') && (parts.empty() || findOnPath(parts.front()).empty())) {
    // The file was read on its own, so its package is known only by its folder.
    size_t dots = std::min(name.find_first_not_of('.'), name.size());
    std::string folder = globalScope()->attribute("__file__").str();
    for (size_t level = 0; level < dots; ++level)
      folder = path::parent(folder);
    module = importPath(folder, std::string(path::filename(folder)));
    parts = splitWords(name.substr(dots), ".");
  } else if (!parts.empty()) {
    module = importTopLevel(parts.front());
    parts.erase(parts.begin());
  }
  for (const std::string &part : parts)
    if (module)
      module = importSubmodule(module, part);
  if (module)
    return module;
  // It may be an extension that is yet to be built, or a generated file.
  if (catcher_->handles)
    py_.raise("ModuleNotFoundError", concat("No module named '", name, "'"));
  return py_.unknown(concat("the module ", name, " is not in the project"));
}

void Evaluator::executeImport(const Node &node) {
  for (const Node &alias : node.children) {
    place_ = alias.span;
    Value module = importModule(alias.name);
    std::string package = split(alias.name, '.').front();
    if (alias[0])
      bindName(alias[0].name, module);
    else
      bindName(package, package == alias.name ? module : importTopLevel(package));
  }
}

void Evaluator::executeImportFrom(const Node &node) {
  Value module = importModule(node.name);
  for (const Node &alias : node.children) {
    place_ = alias.span;
    if (alias.name == "*") {
      importEverything(module);
      continue;
    }
    Value value = findAttribute(py_, module, alias.name);
    if (!value && objectOf(module, Object::Kind::Module))
      value = importSubmodule(module, alias.name);
    if (!value && catcher_->handles)
      py_.raise("ImportError", concat("cannot import name '", alias.name, "'"));
    if (!value)
      value = py_.unknown(concat(node.name, " does not define ", alias.name));
    bindName(alias[0] ? alias[0].name : alias.name, value);
  }
}

void Evaluator::importEverything(const Value &module) {
  Values libraries = {module};
  if (const Object *source = objectOf(module, Object::Kind::Module)) {
    Value listed = source->attribute("__all__");
    for (const auto &[name, value] : Attributes(source->attributes()))
      if (name != "*" && (listed ? !compare(py_, "in", name, listed).isFalse() : name[0] != '_'))
        bindName(name, value);
    const Object *inherited = source->attribute("*").object();
    libraries = inherited ? inherited->items() : Values();
  }
  if (const Object *earlier = globalScope()->attribute("*").object())
    libraries.insert(libraries.begin(), earlier->items().begin(), earlier->items().end());
  if (!libraries.empty())
    py_.store(globalScope(), "*", py_.tuple(std::move(libraries)));
}

} // namespace cuarch::python
