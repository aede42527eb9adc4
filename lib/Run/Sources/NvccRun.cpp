#include "Run/Sources/NvccRun.h"

#include "Binary/KernelNames.h"
#include "Run/Sources/PtxReading.h"
#include "Support/Collections.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Verify/Disk.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

#include <filesystem>

namespace cuarch {
namespace {

/// The symlink to the Nth include folder is this and N.
constexpr std::string_view includeLink = "include";

/// The groups of the first match; empty where there is none.
std::vector<std::string> groupsOf(llvm::StringRef pattern, llvm::StringRef text) {
  llvm::SmallVector<llvm::StringRef> groups;
  llvm::Regex(pattern, llvm::Regex::Newline).match(text, &groups);
  return {groups.begin(), groups.end()};
}

std::string definitionsOf(const CompileOptions &options, const ArchSet &archs) {
  std::vector<std::string> numbers;
  for (Arch arch : archs)
    appendNew(numbers, concat(arch.number * 10));
  std::string text = concat("#ifdef __CUDA_ARCH_LIST__\n#undef __CUDA_ARCH_LIST__\n"
                            "#define __CUDA_ARCH_LIST__ ",
                            join(numbers, ","), "\n#endif\n");
  for (const std::string &define : options.defines) {
    // As on a command line, a definition ends at a line break.
    llvm::StringRef line = llvm::StringRef(define).take_front(define.find_first_of("\r\n"));
    auto [name, value] = line.split('=');
    text += concat("#define ", name, ' ', line.contains('=') ? value : "1", "\n\n");
  }
  return text;
}

std::string kernelNameOf(const std::string &mangled) {
  return parseSignature(stableKernelName(mangled)).name;
}

Place lineOf(const std::string &path, const std::string &number) {
  auto line = static_cast<unsigned>(parseInteger(number).value_or(0));
  return {path, line, 1, line, 1};
}

} // namespace

NvccRun::NvccRun(const NvccQuestion &question, Command nvcc, std::string folder)
    : question_(question), nvcc_(std::move(nvcc)), folder_(std::move(folder)) {
  nvcc_.directory = folder_;
  nvcc_.environment["TMPDIR"] = ".";
  nvcc_.environment["LC_ALL"] = "C";
}

NvccRun::~NvccRun() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

void NvccRun::prepare() {
  const CompileOptions &options = question_.options;
  std::string main;
  for (const std::string &file : options.forcedIncludes)
    main += concat("#include \"", file, "\"\n");
  writeFile(folder_ + "/main.cu", concat(main, "#include \"", question_.path, "\"\n"));

  // -imacros is read before the headers that nvcc includes by itself.
  std::vector<std::string> &arguments = nvcc_.arguments;
  appendAll(arguments, splitWords("main.cu -cuda -o out.ii --keep -w --extended-lambda "
                                  "-Xcompiler -imacros,defines.h"));
  arguments.emplace_back(options.unoptimised ? "-G" : "-lineinfo");
  if (options.standard)
    arguments.push_back(concat("-std=c++", options.standard));
  if (options.relocatable)
    arguments.emplace_back("-rdc=true");
  if (options.relaxedConstexpr)
    arguments.emplace_back("--expt-relaxed-constexpr");
  for (auto [index, folder] : llvm::enumerate(options.includeDirs)) {
    std::string link = concat(includeLink, index);
    if (std::error_code error = llvm::sys::fs::create_link(folder, concat(folder_, '/', link)))
      throw Error(concat("cannot write in ", folder_, ": ", error.message()));
    arguments.push_back("-I" + link);
  }
}

Finished NvccRun::compile(Arch arch) {
  ArchSet archs = question_.listed;
  archs.insert(arch);
  writeFile(folder_ + "/defines.h", definitionsOf(question_.options, archs));
  Command command = nvcc_;
  command.arguments.push_back(concat("-gencode=arch=", arch.compute(), ",code=", arch.sm()));
  return capture(command);
}

std::string NvccRun::pathOf(const std::string &spelt) const {
  if (path::isAbsolute(spelt) && !path::isWithin(folder_, spelt))
    return path::normalise(spelt);
  llvm::StringRef rest = spelt;
  rest.consume_front(folder_ + '/');
  size_t index = 0;
  if (!rest.consume_front(includeLink) || rest.consumeInteger(10, index) ||
      index >= question_.options.includeDirs.size())
    return {};
  return path::normalise(question_.options.includeDirs[index] + rest.str());
}

Place NvccRun::mapped(Place place) const {
  place.path = pathOf(place.path);
  return place;
}

void NvccRun::collectInputs() {
  const std::vector<std::string> &folders = question_.options.includeDirs;
  // nvcc preprocesses for the device, and then for the host.
  for (const char *name : {"/main.cpp1.ii", "/main.cpp4.ii"}) {
    std::string text = readFile(folder_ + name).value_or("");
    std::set<llvm::StringRef> spellings;
    for (llvm::StringRef line : llvm::split(text, '\n'))
      if (line.starts_with("# "))
        spellings.insert(line.split('"').second.rsplit('"').first);
    for (llvm::StringRef spelt : spellings) {
      // A name that had to be escaped cannot be watched.
      if (spelt.contains('\\'))
        return inputs_.clear();
      if (std::string file = pathOf(spelt.str()); !file.empty() && !spelt.ends_with("/"))
        inputs_.insert(file);
      if (spelt.starts_with(includeLink))
        for (const std::string &folder : folders)
          inputs_.insert(path::resolve(folder, spelt.split('/').second));
    }
  }
  if (!inputs_.empty())
    inputs_.insert(folders.begin(), folders.end());
}

std::string NvccRun::unknownMacroInInputs() const {
  if (question_.options.unknownDefines.empty())
    return {};
  for (const std::string &file : inputs_) {
    std::string text = llvm::sys::fs::is_regular_file(file) ? readFile(file).value_or("") : "";
    for (const std::string &name : question_.options.unknownDefines)
      if (contains(text, name))
        return name;
  }
  return {};
}

NvccAnswer NvccRun::readSuccess() const {
  std::optional<std::string> ptx = readFile(folder_ + "/main.ptx");
  if (!ptx)
    return {.words = "it left no PTX to read"};
  NvccAnswer answer{NvccAnswer::Kind::Compiles};
  for (const PtxEntry &entry : entriesOfPtx(*ptx)) {
    std::string name = kernelNameOf(entry.name);
    // CUB launches one that is meant to be empty, to learn which PTX was loaded.
    if (entry.doesWork || (name.starts_with("cub::") && name.ends_with("EmptyKernel")))
      continue;
    Place place = mapped(entry.place);
    answer.emptyKernels.emplace(place ? place : Place{question_.path}, name);
  }
  return answer;
}

/// The newest plain architecture, the specific ones that begin a generation, and the oldest.
bool NvccRun::compilesForAnother() {
  const Toolkit &toolkit = question_.toolkit;
  std::vector<Arch> others{*toolkit.allArchs().rbegin()};
  for (Arch arch : toolkit.archs)
    if (arch.suffix == Arch::Suffix::Specific && arch.minor() == 0)
      others.push_back(arch);
  others.push_back(*toolkit.archs.begin());
  return std::ranges::any_of(others, [&](Arch arch) {
    if (arch == question_.arch || TemporaryFolder::holdsBackStop())
      return false;
    bool compiles = compile(arch).status == 0;
    collectInputs();
    return compiles;
  });
}

NvccAnswer NvccRun::readFailure(const std::string &output) {
  using Kind = NvccAnswer::Kind;
  std::vector<std::string> error = groupsOf("^.*(error|fatal) *(#[0-9D-]+)?:.*$", output);
  std::string line = error.empty() ? split(output, '\n').front() : error[0];
  NvccAnswer answer{.words = join(splitWords(line), " ")};
  if (auto at = groupsOf("^(.+)[(:]([0-9]+)(\\)|:[0-9]+): (.*(error|fatal).*)$", line);
      !at.empty()) {
    answer.words = at[4];
    if (Place place = mapped(lineOf(at[1], at[2])))
      answer.places = {place};
  }
  if (auto header = groupsOf("error: '?([^']+)(: No such file|' file not found)", line);
      !header.empty()) {
    answer.kind = Kind::MissingHeader;
    answer.subject = header[1];
    inputs_.clear();
    return answer;
  }

  std::string ptx = readFile(folder_ + "/main.ptx").value_or("");
  if (auto shared = groupsOf("'(.+)' uses too much shared data \\((0x[0-9a-f]+)", line);
      !shared.empty()) {
    answer.kind = Kind::TooMuchShared;
    answer.subject = kernelNameOf(shared[1]);
    llvm::StringRef(shared[2]).getAsInteger(0, answer.sharedBytes);
    for (const PtxEntry &entry : entriesOfPtx(ptx))
      if (Place place = mapped(entry.place); place && entry.name == shared[1])
        answer.places = {place};
  } else if (auto at = groupsOf("^ptxas .*, line ([0-9]+); *(error|fatal) *: (.*)$", line);
             !at.empty()) {
    answer.kind = Kind::Refuses;
    answer.words = "ptxas error: " + at[3];
    for (const Place &spelt : sourcesOfPtxLine(ptx, lineOf({}, at[1]).line))
      if (Place place = mapped(spelt))
        answer.places.push_back(place);
  } else if (error.empty()) {
    // It crashed or was killed, and may not do so again.
    inputs_.clear();
  } else if (compilesForAnother()) {
    answer.kind = Kind::Refuses;
  }
  return answer;
}

NvccAnswer NvccRun::answer() {
  std::vector<std::string> included = question_.options.forcedIncludes;
  included.push_back(question_.path);
  if (std::ranges::any_of(included, [](const std::string &file) {
        return file.find_first_of("\"\r\n") != std::string::npos;
      }))
    return {.words = "a file's name holds a quote or a line break"};
  prepare();
  Finished finished = compile(question_.arch);
  // After an error, the preprocessor leaves nothing that says what it read.
  collectInputs();
  bool knowsInputs = !inputs_.empty();
  std::string unknownMacro = unknownMacroInInputs();
  NvccAnswer answer = finished.status == 0 ? readSuccess() : readFailure(finished.output);
  answer.unknownMacro = knowsInputs || question_.options.unknownDefines.empty()
                            ? unknownMacro
                            : question_.options.unknownDefines.front();
  if (!knowsInputs)
    inputs_.clear();
  return answer;
}

} // namespace cuarch
