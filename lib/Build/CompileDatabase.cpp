#include "Build/CompileDatabase.h"

#include "Build/NvccCommand.h"
#include "Build/Readers.h"
#include "Support/Error.h"
#include "Support/FileKinds.h"
#include "Support/JsonFile.h"
#include "Support/Strings.h"

#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace cuarch {
namespace {

bool hasDrive(std::string_view path) {
  return path.size() > 2 && isLetter(path[0]) && path[1] == ':' &&
         contains("/\\", path.substr(2, 1));
}

/// "-IC:\src" becomes "-I/C:/src", so that POSIX path rules apply.
std::string fromWindows(std::string_view word) {
  std::string out = replaceAll(word, "\\", "/");
  size_t colon = out.find(":/");
  if (colon != std::string::npos && colon > 0 && isLetter(out[colon - 1]))
    out.insert(colon - 1, "/");
  return out;
}

std::vector<Text> commandOf(const llvm::json::Object &object, bool isWindows) {
  std::vector<Text> command;
  std::string line = object.getString("command").value_or("").str();
  if (const llvm::json::Array *arguments = object.getArray("arguments")) {
    for (const llvm::json::Value &argument : *arguments)
      command.emplace_back(argument.getAsString().value_or("").str());
  } else if (isWindows) {
    llvm::BumpPtrAllocator allocator;
    llvm::StringSaver saver(allocator);
    llvm::SmallVector<const char *> words;
    llvm::cl::TokenizeWindowsCommandLine(line, saver, words);
    command.assign(words.begin(), words.end());
  } else {
    command = splitCommandLine(line);
  }
  if (isWindows)
    for (Text &word : command)
      word = fromWindows(word.str());
  return command;
}

/// A database written on another machine or in a container is read as if its build folder were
/// the one that holds it now.
void relocate(std::vector<DatabaseEntry> &entries, const std::string &folder, FileSystem &files) {
  if (entries.empty() || files.exists(entries[0].directory) || files.exists(entries[0].file))
    return;
  std::string oldFolder = entries[0].directory;
  for (const DatabaseEntry &entry : entries)
    if (path::isWithin(entry.directory, oldFolder))
      oldFolder = entry.directory;
  std::string oldRoot = oldFolder;
  while (oldRoot.size() > 1 && !path::isWithin(oldRoot, entries[0].file))
    oldRoot = path::parent(oldRoot);
  if (oldRoot.size() <= 1)
    return;
  std::string newRoot = path::resolve(folder, path::relative(oldFolder, oldRoot));
  auto moved = [&](const std::string &text) {
    return contains(text, oldFolder) ? replaceAll(text, oldFolder, folder)
                                     : replaceAll(text, oldRoot, newRoot);
  };
  for (DatabaseEntry &entry : entries) {
    entry.directory = moved(entry.directory);
    entry.file = moved(entry.file);
    for (Text &word : entry.command)
      word = moved(word.str());
  }
}

std::vector<DatabaseEntry> parseEntries(const SourceFile &database, FileSystem &files) {
  llvm::json::Value root = parseJsonFile(database);
  if (!root.getAsArray())
    throw Error("not a compile database: expected a list of entries", database.line(1).place());
  std::string folder = path::parent(database.path());
  std::vector<DatabaseEntry> entries;
  size_t cursor = 0;
  for (const llvm::json::Value &value : *root.getAsArray()) {
    // llvm::json keeps no places, but each entry has one "file" key, in order.
    cursor = std::min(database.text().find("\"file\"", cursor + 1), database.text().size());
    Span place = database.span(cursor, database.line(database.lineOf(cursor)).end);
    const llvm::json::Object *object = value.getAsObject();
    if (!object || !object->getString("file") ||
        !(object->getArray("arguments") || object->getString("command")))
      throw Error(concat("entry ", entries.size() + 1,
                         " needs a \"file\", and a \"command\" or \"arguments\""),
                  place.place());
    std::string directory = object->getString("directory").value_or(".").str();
    std::string file = object->getString("file")->str();
    bool isWindows = hasDrive(directory);
    directory = path::resolve(folder, isWindows ? fromWindows(directory) : directory);
    entries.push_back({directory, path::resolve(directory, isWindows ? fromWindows(file) : file),
                       commandOf(*object, isWindows), place});
  }
  relocate(entries, folder, files);
  return entries;
}

bool isClangCuda(const DatabaseEntry &entry) {
  return std::ranges::any_of(entry.command, [](const Text &word) {
    const std::string &flag = word.str();
    return (flag.starts_with("--offload-arch") || flag.starts_with("--cuda-gpu-arch")) &&
           !contains(flag, "gfx");
  });
}

/// CMake's objects lie in CMakeFiles/<target>.dir.
std::optional<std::string> cmakeTargetOf(const std::string &output) {
  constexpr std::string_view marker = "CMakeFiles/";
  size_t begin = output.rfind(marker);
  size_t end = output.find(".dir/", begin);
  if (end == std::string::npos)
    return std::nullopt;
  return output.substr(begin + marker.size(), end - begin - marker.size());
}

std::optional<Target> targetOf(const DatabaseEntry &entry, const Invocation &invocation,
                               FileSystem &files) {
  std::optional<size_t> nvcc = findNvcc(entry.command);
  if (!nvcc && !isClangCuda(entry))
    return std::nullopt;
  Variables environment = invocation.environment;
  for (size_t i = 0; i < nvcc.value_or(0); ++i)
    if (size_t equals = entry.command[i].str().find('='); equals != Text::npos)
      environment[entry.command[i].str().substr(0, equals)] = entry.command[i].substr(equals + 1);
  // Ninja's entries can hold a second command.
  auto begin = entry.command.begin() + nvcc.value_or(0) + 1;
  auto end =
      std::find_if(begin, entry.command.end(), [](const Text &word) { return word.str() == "&&"; });
  NvccCommand command =
      readNvccCommand({begin, end}, entry.directory, environment, invocation.toolkit, files);
  if (command.step == NvccCommand::Step::NoCode ||
      (command.cudaSources.empty() && !isCudaSource(entry.file)))
    return std::nullopt;
  command.cudaSources = {entry.file};
  // A response file is the build's own output: no place to point at, and none to edit.
  for (RequestedImage &each : command.request.requested)
    each.entry = each.entry.str();
  for (Refusal &refusal : command.request.refusals) {
    refusal.entry = refusal.entry.str();
    refusal.place = refusal.conflictsWith = {};
  }
  // Clang embeds PTX only when told to.
  if (!nvcc && std::ranges::any_of(entry.command, [](const Text &word) {
        return word.str().starts_with("--cuda-include-ptx");
      }))
    for (Arch arch : archsOf(command.request.images(), Image::Kind::Cubin))
      command.request.requested.push_back({Image::ptx(arch), Spelling::Clang, arch.sm(), true});
  Target target = command.target(entry.place, entry.directory);
  if (std::optional<std::string> name = cmakeTargetOf(target.name)) {
    target.name = *name;
    target.output.clear();
  }
  return target;
}

bool asksTheSame(const ArchRequest &one, const ArchRequest &other) {
  return one.status == other.status && one.images() == other.images();
}

/// The recorded request, with the entries of the written one wherever they ask for the same image.
ArchRequest withPlaces(ArchRequest recorded, const ArchRequest &written) {
  if (asksTheSame(recorded, written))
    return written;
  for (RequestedImage &each : recorded.requested) {
    auto same = std::ranges::find(written.requested, each.image, &RequestedImage::image);
    if (same != written.requested.end() && same->spelling != Spelling::Default)
      each = *same;
  }
  return recorded;
}

} // namespace

const std::vector<DatabaseEntry> &databaseEntries(const SourceFile &database, FileSystem &files) {
  return database.parsed<std::vector<DatabaseEntry>>(
      [&](const SourceFile &file) { return parseEntries(file, files); });
}

std::string databaseCompiler(const SourceFile &database, FileSystem &files) {
  for (const DatabaseEntry &entry : databaseEntries(database, files))
    if (std::optional<size_t> nvcc = findNvcc(entry.command))
      return entry.command[*nvcc].str();
  return {};
}

Reading readCompileDatabase(const Invocation &invocation, FileSystem &files) {
  Reading reading;
  std::map<std::pair<std::string, ImageSet>, size_t> indexOf;
  for (const DatabaseEntry &entry : databaseEntries(files.require(invocation.path), files)) {
    std::optional<Target> target = targetOf(entry, invocation, files);
    if (!target)
      continue;
    auto [slot, isNew] =
        indexOf.try_emplace({target->name, target->request.images()}, reading.targets.size());
    if (isNew)
      reading.targets.push_back(std::move(*target));
    else
      appendAll(reading.targets[slot->second].sources, target->sources);
  }
  return reading;
}

std::set<std::string>
adoptRecordedFlags(Configuration &configuration, const std::vector<Target> &recorded,
                   const std::function<bool(const std::string &)> &wasAddedSince) {
  std::vector<Target> &written = configuration.reading.targets;
  std::multimap<std::string, size_t> compilersOf;
  for (size_t i = 0; i < written.size(); ++i)
    for (const Source &source : written[i].sources)
      compilersOf.emplace(source.path, i);

  std::set<std::string> matched;
  // A written target, to the first that takes its place.
  std::map<size_t, size_t> replaced;
  std::vector<Target> adopted;
  for (const Target &record : recorded) {
    std::optional<size_t> best;
    for (const Source &source : record.sources)
      for (auto [at, end] = compilersOf.equal_range(source.path); at != end; ++at)
        if (!best ||
            (written[at->second].name == record.name && written[*best].name != record.name))
          best = at->second;
    if (!best)
      continue;
    replaced.emplace(*best, adopted.size());
    Target &target = adopted.emplace_back(written[*best]);
    target.sources = record.sources;
    target.request = withPlaces(record.request, target.request);
    for (const Source &source : record.sources)
      matched.insert(source.path);
  }
  for (auto [from, to] : replaced)
    for (const Source &source : written[from].sources)
      if (!matched.contains(source.path) && wasAddedSince(source.path))
        adopted[to].sources.push_back({source.path, adopted[to].sources.front().options});
  for (size_t i = 0; i < written.size(); ++i)
    if (!replaced.contains(i))
      adopted.push_back(std::move(written[i]));
  written = std::move(adopted);
  return matched;
}

} // namespace cuarch
