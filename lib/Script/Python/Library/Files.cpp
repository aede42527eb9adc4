#include "Script/Python/Evaluator.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>

/// Reading the project's files. What a program writes is only remembered, in `io._written`.
namespace cuarch::python {
namespace {

constexpr const char *streamClass = "io.TextIOWrapper";

/// By absolute path: a file's text, or None for a folder.
Value written(Interpreter &py) { return py.lookUp("io._written"); }

bool isInProject(Interpreter &py, const std::string &path) {
  return path::isWithin(py.options().root, path);
}

Values unknownEntries(Interpreter &py, const Text &folder) {
  DoubtRef doubt = folder.isKnown() ? py.doubt(concat(folder.str(), " is outside the project"),
                                               Doubt::Kind::Incidental)
                                    : Value(folder).doubt();
  return {Value::unknown(doubt).perhaps(doubt)};
}

Text contentsOf(Interpreter &py, const Text &path) {
  if (!path.isKnown())
    return Text::unknown(Value(path).doubt());
  if (const Value *own = written(py).object()->table().find(path))
    return toText(py, *own);
  if (const SourceFile *file =
          isInProject(py, path.str()) ? py.consult(path.str()).read(path.str()) : nullptr) {
    py.heap().allowString(file->text().size());
    return Text::at(file->span(0, file->text().size()));
  }
  if (std::optional<Text> known = py.host().readOutsideFile(py, path.str()))
    return *known;
  Truth exists = truthOf(py, pathExists(py, path));
  // Where failing would end the script, the file is taken to be there when it really runs.
  if (exists.isFalse() && py.evaluator().isGuarded())
    py.raise("FileNotFoundError", "No such file or directory: " + path);
  if (exists.doubt)
    py.mayRaise("FileNotFoundError", exists.doubt);
  return Text::unknown(py.doubt(concat(path::filename(path.str()), " is not in the project")));
}

Value open(Interpreter &py, const Arguments &args) {
  Text path = absolutePath(py, pathArgument(py, args.get(0, "file")));
  std::string mode = args.get(1, "mode").str();
  bool isNew = contains(mode, "w") || contains(mode, "x") ||
               (contains(mode, "a") && !truthOf(py, pathExists(py, path)).isTrue());
  Text contents = isNew ? Text() : contentsOf(py, path);
  Value stream = makeStream(py, contains(mode, "b") ? Value::bytes(contents) : contents);
  py.store(stream.object(), "name", path);
  if (path.isKnown() && (isNew || contains(mode, "a")))
    setItem(py, written(py), path, contents);
  return stream;
}

Value readAll(Interpreter &py, const Arguments &args) {
  Value rest = getAttribute(py, args[0], "_unread");
  setAttribute(py, args[0], "_unread", textLike(rest, {}));
  return rest;
}

Value readLines(Interpreter &py, const Arguments &args) {
  return callMethod(py, readAll(py, args), "splitlines", {Value::boolean(true)});
}

Value readLine(Interpreter &py, const Arguments &args) {
  Value rest = getAttribute(py, args[0], "_unread");
  if (DoubtRef doubt = rest.doubt())
    return textLike(rest, Text::unknown(doubt));
  py.heap().allowString(rest.text().size());
  size_t end = std::min(rest.str().find('\n'), rest.text().size()) + 1;
  setAttribute(py, args[0], "_unread", textLike(rest, rest.text().substr(end)));
  return textLike(rest, rest.text().substr(0, end));
}

Value write(Interpreter &py, const Arguments &args) {
  Value path = self(py, args)->attribute("name");
  if (const Value *old = written(py).object()->table().find(path)) {
    Text added = args[1].isText() ? args[1].text() : toText(py, args[1]);
    setItem(py, written(py), path, binary(py, "+", toText(py, Value(*old)), added));
  }
  return {};
}

Value listDirectory(Interpreter &py, const Arguments &args) {
  Text folder = absolutePath(py, args[0] ? pathArgument(py, args[0]) : ".");
  if (!folder.isKnown() || !isInProject(py, folder.str()))
    return py.list(unknownEntries(py, folder));
  Values names;
  for (const FileSystem::Entry &entry : py.files().list(folder.str()))
    names.emplace_back(entry.name);
  // Git keeps no empty folder but that of a submodule, which the real run may have filled.
  if (names.empty() && py.files().isDirectory(folder.str()))
    if (DoubtRef doubt = py.host().pathExists(py, folder.str() + "/*").doubt())
      names.push_back(Value::unknown(doubt).perhaps(doubt));
  return py.list(std::move(names));
}

/// For a folder and each above it in a walk: its name, and the list that its parent's row has it
/// in.
using Descent = std::vector<std::pair<Value, Value>>;

void walkFolder(Interpreter &py, const Text &folder, Descent &descent, Values &rows) {
  Evaluator::Nesting nesting(py);
  std::string absolute = absolutePath(py, folder).str();
  if (!py.files().isDirectory(absolute))
    return;
  Values folders;
  Values files;
  for (const FileSystem::Entry &entry : py.files().list(absolute))
    (entry.kind == FileSystem::Kind::Directory ? folders : files).emplace_back(entry.name);
  Value subfolders = py.list(std::move(folders));
  rows.push_back(py.tuple({folder, subfolders, py.list(std::move(files))}));
  rows.back().object()->payload = descent;
  for (const FileSystem::Entry &entry : py.files().list(absolute))
    if (entry.kind == FileSystem::Kind::Directory && !entry.isSymlink && entry.name != ".git") {
      descent.emplace_back(entry.name, subfolders);
      walkFolder(py, joinPaths(folder, entry.name), descent, rows);
      descent.pop_back();
    }
}

Value walkTree(Interpreter &py, const Arguments &args) {
  Text top = pathArgument(py, args.get(0, "top"));
  Text absolute = absolutePath(py, top);
  if (!absolute.isKnown() || !isInProject(py, absolute.str()))
    return py.iterator(unknownEntries(py, absolute));
  Values rows;
  Descent descent;
  walkFolder(py, top, descent, rows);
  return py.iterator(std::move(rows));
}

Value glob(Interpreter &py, const Arguments &args) {
  if (args.keyword("root_dir").isGiven())
    return py.unknown("glob() with root_dir is not modelled");
  return py.list(globPaths(py, pathArgument(py, args.get(0, "pathname")),
                           isSet(py, args.keyword("recursive")), false));
}

NativeFunction creating(size_t pathIndex, bool isFolder) {
  return [pathIndex, isFolder](Interpreter &py, const Arguments &args) {
    Text path = args[pathIndex] ? absolutePath(py, pathArgument(py, args[pathIndex])) : Text();
    if (path.isKnown() && !py.files().exists(path.str()))
      setItem(py, written(py), path,
              isFolder ? Value::none() : py.unknown("the file is copied as the script runs"));
    return args[pathIndex];
  };
}

void addStreams(Library &library) {
  auto add = [&](const char *name, NativeFunction method) {
    library.function(concat(streamClass, ".", name), Needs::Anything, std::move(method));
  };
  library.openClass(streamClass);
  add("read", readAll);
  add("readline", readLine);
  add("readlines", readLines);
  add("__iter__", readLines);
  add("write", write);
  add("writelines", [](Interpreter &py, const Arguments &args) {
    return write(py, {{args[0], callMethod(py, "", "join", {args[1]})}});
  });
  library.ignored(concat(streamClass, "."), "close flush");
  for (const char *name : {"open", "io.open", "codecs.open"})
    library.function(name, Needs::Anything, open);
}

} // namespace

Value makeStream(Interpreter &py, const Value &contents) {
  return py.instance(streamClass, {{"_unread", contents}});
}

Text Interpreter::directory() {
  Value changed = lookUp("os").object()->attribute("_directory");
  return changed ? toText(*this, changed) : options_.directory;
}

Value pathExists(Interpreter &py, const Text &given, std::optional<FileSystem::Kind> kind) {
  Text path = absolutePath(py, given);
  if (given.empty() || !path.isKnown())
    return toValue(Truth{false, Value(given.empty() ? given : path).doubt()});
  if (const Value *own = written(py).object()->table().find(path))
    return toValue(Truth{!kind || (kind == FileSystem::Kind::Directory) == own->isNone(),
                         own->presenceDoubt()});
  if (!isInProject(py, path.str()) || !py.consult(path.str()).exists(path.str()))
    return py.host().pathExists(py, path.str());
  return Value::boolean(!kind || py.files().kindOf(path.str()) == kind);
}

bool isPrunedFromWalk(Interpreter &py, const Value &row) {
  const Descent *descent = row.object() ? std::any_cast<Descent>(&row.object()->payload) : nullptr;
  return descent && std::ranges::any_of(*descent, [&](const auto &step) {
           const Values &names = step.second.object()->items();
           py.heap().spend(names.size() / 64);
           return std::ranges::none_of(
               names, [&](const Value &name) { return name.isSame(step.first) || name.doubt(); });
         });
}

Values globPaths(Interpreter &py, const Text &pattern, bool isRecursive, bool matchHidden) {
  size_t wildcard = pattern.str().find_first_of("*?[");
  size_t slash = pattern.str().rfind('/', wildcard);
  Text written = pattern.substr(0, slash + 1);
  Text folder = absolutePath(py, written);
  if (!pattern.isKnown() || !folder.isKnown() || !isInProject(py, folder.str()))
    return unknownEntries(py, pattern.isKnown() ? folder : pattern);
  std::string rest = pattern.str().substr(written.size());
  std::string prefix = folder.str() + "/";
  Values paths;
  for (const std::string &found : py.files().glob(
           path::resolve(folder.str(), isRecursive ? rest : replaceAll(rest, "**", "*")),
           matchHidden))
    paths.emplace_back(written + (found.starts_with(prefix) ? found.substr(prefix.size())
                                                            : path::relative(folder.str(), found)));
  if (paths.empty())
    py.host().globbedNothing(py, prefix + rest);
  // Walking the disk is slow, so a loop of it must reach the limit soon.
  py.heap().spend(200);
  return paths;
}

void addFiles(Library &library) {
  addStreams(library);
  library.constant("io._written", [](Interpreter &py) { return py.dict(); });
  library.function("os.listdir", Needs::Shapes, listDirectory);
  library.function("os.walk", Needs::Shapes, walkTree);
  library.function("glob.glob", Needs::Shapes, glob);
  library.function("glob.iglob", Needs::Shapes, glob);
  library.identities("glob.", "escape");
  for (const char *name : {"fnmatch.fnmatch", "fnmatch.fnmatchcase"})
    library.function(name, Needs::Known, [](Interpreter &py, const Arguments &args) {
      return Value::boolean(path::matchesWildcard(args[1].str(), pathArgument(py, args[0]).str()));
    });
  library.function("fnmatch.filter", Needs::Known, [](Interpreter &py, const Arguments &args) {
    Values names = elementsOf(py, args[0]);
    std::erase_if(names, [&](const Value &name) {
      return !name.doubt() && !path::matchesWildcard(args[1].str(), name.str());
    });
    return py.list(std::move(names));
  });
  library.function("os.getcwd", Needs::Anything,
                   [](Interpreter &py, const Arguments &) { return py.directory(); });
  library.function("os.chdir", Needs::Anything, [](Interpreter &py, const Arguments &args) {
    py.store(py.lookUp("os").object(), "_directory", absolutePath(py, pathArgument(py, args[0])));
    return Value();
  });
  for (const char *name : {"os.mkdir", "os.makedirs"})
    library.function(name, Needs::Anything, creating(0, true));
  for (const char *name : {"shutil.copy", "shutil.copy2", "shutil.copyfile", "shutil.move",
                           "os.rename", "os.replace", "os.symlink"})
    library.function(name, Needs::Anything, creating(1, false));
  library.function("shutil.copytree", Needs::Anything, creating(1, true));
  library.ignored("os.", "remove unlink rmdir chmod utime");
  library.ignored("shutil.", "rmtree copymode copystat");
}

} // namespace cuarch::python
