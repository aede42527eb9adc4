#include "OptionTable.h"

#include "Commands.h"
#include "Support/Collections.h"
#include "Support/Error.h"
#include "Support/Strings.h"

namespace cuarch::tool {
namespace {

using Value = const std::string &;

constexpr CommandInfo commands[] = {
    {"check", "[PATH...]", "Lint the build files and sources, and fix them", runCheck, "FLAGS",
     "text|json|sarif|github|gitlab|markdown"},
    {"matrix", "[PATH...]", "Show what each target embeds, and where it runs", runMatrix, "FLAGS",
     "text|json|markdown"},
    {"build", "[PATH...]", "Check, run the real build, and prove what it made", runBuild, "COMMAND",
     "text|json"},
    {"inspect", "FILE...", "Show what a built file holds, and where it runs", runInspect, "",
     "text|json"},
    {"doctor", "[PATH]", "Say which installed package fails on a GPU, and why", runDoctor, "",
     "text|json"},
    {"flags", "", "Print the smallest list that covers the GPUs", runFlags, "", "text|json"},
    {"explain", "[RULE|TEXT]", "Print a rule's page, or the cause of an error message", runExplain},
    {"init", "[FOLDER]", "Write a .cuarch.yaml from today's build", runInit},
    {"compdb", "", "Write a compile database for clangd and clang-tidy", runCompdb},
    {"lsp", "", "Run the language server", runLsp},
    {"generate", "bash|zsh|fish|man", "Print shell completions, or the man page", runGenerate},
};

template <auto Field> void turnOn(Options &options, Value) { options.*Field = true; }
template <auto Field> void store(Options &options, Value value) { options.*Field = value; }
template <auto Field> void storeOverride(Options &options, Value value) {
  options.request.overrides.*Field = value;
}

template <auto Field> void addWords(Options &options, Value value) {
  std::vector<std::string> words = splitWords(value, ",;");
  if (words.empty())
    throw Error("the list is empty");
  for (const std::string &word : words)
    (options.request.overrides.*Field).emplace_back(trim(word));
}

template <auto Field> void addRules(Options &options, Value value) {
  for (const std::string &name : splitWords(value, ", "))
    (options.request.overrides.*Field).push_back(parseRule(name));
}

template <auto Field> void addVariable(Options &options, Value value) {
  size_t equals = value.find('=');
  if (equals == std::string::npos || equals == 0)
    throw Error(concat("expected NAME=VALUE, not '", value, "'"));
  // CMake's NAME:TYPE=VALUE.
  (options.request.overrides.*Field)[value.substr(0, std::min(equals, value.find(':')))] =
      value.substr(equals + 1);
}

void setFormat(Options &options, Value value) {
  constexpr std::string_view names[] = {"text", "json", "sarif", "github", "gitlab", "markdown"};
  options.format = static_cast<Format>(std::ranges::find(names, value) - names);
}

void setColour(Options &options, Value value) {
  options.colour = value == "always"  ? Colour::Always
                   : value == "never" ? Colour::Never
                                      : Colour::Auto;
}

void setJobs(Options &options, Value value) {
  constexpr int64_t mostJobs = 4096;
  std::optional<int64_t> jobs = parseInteger(value);
  if (!jobs || *jobs < 1 || *jobs > mostJobs)
    throw Error(concat("expected a number from 1 to ", mostJobs, ", not '", value, "'"));
  options.request.jobs = *jobs;
}

void setShard(Options &options, Value value) {
  std::vector<std::string> parts = split(value, '/');
  int64_t index = parseInteger(parts.front()).value_or(0);
  int64_t count = parseInteger(parts.back()).value_or(0);
  if (parts.size() != 2 || index < 1 || index > count || count > UINT16_MAX)
    throw Error(concat("expected I/N with I from 1 to N, not '", value, "'"));
  options.request.shardIndex = index - 1;
  options.request.shardCount = count;
}

constexpr std::string_view readers = "check matrix build init lsp";
constexpr std::string_view judges = "check matrix build init lsp flags inspect compdb";
constexpr std::string_view gpuUsers = "check matrix build init lsp flags inspect compdb doctor";

constexpr OptionInfo options[] = {
    {"--gpus", "LIST", gpuUsers, "Where the code must run: a100, \"RTX 4090\", p5, 8.9 or local",
     addWords<&Overrides::gpus>},
    {"--cuda", "LIST", judges,
     "The toolkits that it must build with (default: the compile database's, else nvcc on PATH, "
     "else the newest)",
     addWords<&Overrides::cuda>},
    {"--driver", "N", gpuUsers, "The oldest driver to support", storeOverride<&Overrides::driver>},
    {"--torch", "VERSION", "check matrix build init lsp flags compdb",
     "The version of torch (default: the newest)", storeOverride<&Overrides::torch>},
    {"--cmake", "VERSION", "check matrix build init lsp flags",
     "The version of CMake (default: the newest)", storeOverride<&Overrides::cmake>},
    {"--platform", "NAME", "check matrix build init lsp",
     "The host: x86_64, aarch64 or windows (default: each GPU's own)",
     storeOverride<&Overrides::platform>},
    {"--cudnn", "VERSION", "check build lsp", "The version of cuDNN (default: the newest)",
     storeOverride<&Overrides::cudnn>},
    {"--tensor-parallel", "N", "check build lsp", "The GPUs that a model is split over",
     storeOverride<&Overrides::tensorParallel>},
    {"--profile", "NAME", judges, "One profile of .cuarch.yaml",
     storeOverride<&Overrides::profile>},
    {"-p", "DIR", "check matrix build init lsp compdb",
     "The folder of compile_commands.json (default: . or build)",
     [](Options &to, Value value) { to.request.databaseFolder = value; }},
    {"-D", "NAME=VALUE", "check matrix build init lsp compdb", "A CMake or Make variable",
     addVariable<&Overrides::defines>},
    {"--env", "NAME=VALUE", "check matrix build init lsp compdb",
     "An environment variable of the build", addVariable<&Overrides::environment>},
    {"-I", "DIR", "check matrix build lsp compdb",
     "Where to find headers that the build would fetch",
     [](Options &to, Value value) { to.request.overrides.includeDirs.push_back(value); }},
    {"--select", "RULES", readers, "Switch rules on", addRules<&Overrides::select>},
    {"--ignore", "RULES", readers, "Switch rules off", addRules<&Overrides::ignore>},
    {"--fix", "", "check build", "Apply the safe fixes", turnOn<&Options::fix>},
    {"--unsafe-fixes", "", "check build", "With --fix or --diff, also those that may drop a GPU",
     turnOn<&Options::unsafeFixes>},
    {"--diff", "", "check", "Print the fixes as a patch, and write nothing",
     turnOn<&Options::diff>},
    {"--baseline", "FILE", "check build", "Report only findings that the file does not hold",
     store<&Options::baseline>},
    {"--write-baseline", "FILE", "check", "Record today's findings in the file",
     store<&Options::writeBaseline>},
    {"--exit-zero", "", "check", "Exit with 0 even where findings are left",
     turnOn<&Options::exitZero>},
    {"--fail-on-unresolved", "", "check doctor", "Exit with 1 where something is unresolved",
     turnOn<&Options::failOnUnresolved>},
    {"--fail-fast", "", "check", "Stop at the first error or warning", turnOn<&Options::failFast>},
    {"--confirm", "", "check", "Ask the nvcc on PATH about the sources that are open or failing",
     [](Options &to, Value) { to.request.confirm = true; }},
    {"--changed", "", "check", "The paths are a commit's files: report only what they bear on",
     [](Options &to, Value) { to.request.changedFilesOnly = true; }},
    {"--shard", "I/N", "check", "Check only the Ith of N shares of the sources", setShard},
    {"--against", "REF", "check", "Check what changed since a git commit, and what each GPU lost",
     store<&Options::against>},
    {"--summary", "FILE", "check", "Also add the report to the file, as Markdown",
     [](Options &to, Value file) {
       to.summary = file;
       to.request.wantsKernels = true;
     }},
    {"--by", "target|gpu", "matrix", "What a row stands for (default: target)",
     store<&Options::rowKind>},
    {"--write", "FILE", "matrix", "Put the table of GPUs into a Markdown file",
     store<&Options::writeTable>},
    {"--check", "FILE", "matrix", "Exit with 1 where the file's table of GPUs is out of date",
     store<&Options::checkTable>},
    {"--retarget", "", "build", "Build for --gpus without editing the project",
     turnOn<&Options::retarget>},
    {"--build-dir", "DIR", "build", "Where to build", store<&Options::buildDir>},
    {"--preset", "NAME", "build", "The CMake configure preset", store<&Options::preset>},
    {"--against", "FILE", "inspect", "An earlier release, of which nothing may be lost",
     store<&Options::against>},
    {"--verify", "", "inspect", "Run the whole proof that build runs", turnOn<&Options::verify>},
    {"--all-kernels", "", "inspect", "Name each kernel that a GPU lacks, however large the file",
     turnOn<&Options::allKernels>},
    {"--size", "", "inspect", "Show where the bytes go, and which the GPUs do not need",
     turnOn<&Options::size>},
    {"--for", "nvcc|cmake|torch", "flags", "Whose spelling to use (default: nvcc)",
     store<&Options::consumer>},
    {"--plain", "", "flags", "Do not read the project for the a and f targets that it needs",
     turnOn<&Options::plain>},
    {"--force", "", "init", "Replace an existing .cuarch.yaml", turnOn<&Options::force>},
    {"--arch", "ARCH", "compdb", "The architecture whose code the editor shows",
     store<&Options::arch>},
    {"--pass", "device|host", "compdb", "The pass whose code the editor shows",
     store<&Options::pass>},
    {"--output", "FILE", "compdb", "Where to write the translation", store<&Options::output>, "-o"},
    {"--stdio", "", "lsp", "Taken for clients that pass it; there is no other transport",
     [](Options &, Value) {}},
    {"--clientProcessId", "PID", "lsp",
     "Taken for clients that pass it; the server ends with its input", [](Options &, Value) {}},
    {"--format", "FORMAT", "check matrix build inspect doctor flags", "The form of the report",
     setFormat},
    {"--color", "auto|always|never", "", "When to use colour", setColour},
    {"--no-cache", "", readers, "Neither read nor write the cache",
     [](Options &to, Value) { to.request.useCache = false; }},
    {"--jobs", "N", "check matrix build init lsp inspect",
     "The workers to use (default: one a core)", setJobs, "-j"},
    {"--help", "", "", "Print this help", turnOn<&Options::help>, "-h"},
};

[[noreturn]] void refuseOption(const CommandInfo &command, const std::string &name) {
  std::vector<std::string> names;
  std::vector<std::string> owners;
  for (const OptionInfo &option : options) {
    if (option.name == name)
      appendAll(owners, splitWords(option.commands));
    if (option.belongsTo(command))
      names.emplace_back(option.name);
  }
  if (!owners.empty())
    throw Error(
        concat(name, " is not an option of ", command.name, ", but of ", listInWords(owners)));
  std::optional<std::string> near = nearest(name, names);
  throw Error(concat("unknown option '", name, "'; ",
                     near ? concat("did you mean '", *near, "'?")
                     : command.trailing == "FLAGS" && !name.starts_with("--")
                         ? "nvcc's flags go after --"
                         : concat("see cuarch ", command.name, " --help")));
}

void apply(const OptionInfo &option, const CommandInfo &command, const std::string &value,
           Options &parsed) {
  std::vector<std::string> choices = splitWords(option.valueFor(command), "|");
  try {
    if (choices.size() > 1 && !holds(choices, value))
      throw Error(concat("expected ", listInWords(choices, "or"), ", not '", value, "'"));
    option.apply(parsed, value);
  } catch (const Error &error) {
    throw Error(concat(option.name, ": ", error.what()));
  }
}

} // namespace

bool OptionInfo::belongsTo(const CommandInfo &command) const {
  return commands.empty() || holds(splitWords(commands), command.name);
}

std::string_view OptionInfo::valueFor(const CommandInfo &command) const {
  return name == "--format" ? command.formats : value;
}

std::span<const CommandInfo> allCommands() { return commands; }

std::span<const OptionInfo> allOptions() { return options; }

const CommandInfo &findCommand(std::string_view name) {
  std::vector<std::string> names;
  for (const CommandInfo &command : commands) {
    if (command.name == name)
      return command;
    names.emplace_back(command.name);
  }
  std::optional<std::string> near = nearest(name, names);
  throw Error(concat("unknown command '", name, "'; ",
                     near ? concat("did you mean '", *near, "'?") : "see cuarch --help"));
}

Options parseOptions(const CommandInfo &command, std::span<const std::string> arguments) {
  Options parsed;
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    if (*at == "--") {
      if (command.trailing.empty())
        parsed.request.paths.insert(parsed.request.paths.end(), at + 1, arguments.end());
      else
        parsed.trailing.emplace(at + 1, arguments.end());
      break;
    }
    if (!at->starts_with('-') || *at == "-") {
      parsed.request.paths.push_back(*at);
      continue;
    }
    bool isLong = at->starts_with("--");
    size_t nameEnd = std::min(isLong ? at->find('=') : 2, at->size());
    std::string name = at->substr(0, nameEnd);
    const auto *option = std::ranges::find_if(options, [&](const OptionInfo &each) {
      return (each.name == name || each.shortName == name) && each.belongsTo(command);
    });
    if (option == std::end(options))
      refuseOption(command, isLong ? name : *at);
    bool isJoined = nameEnd < at->size();
    if (option->value.empty() && isJoined)
      throw Error(name + " takes no value");
    if (!option->value.empty() && !isJoined && ++at == arguments.end())
      throw Error(concat(name, " needs a value: ", option->valueFor(command)));
    apply(*option, command, isJoined ? at->substr(nameEnd + ((*at)[nameEnd] == '=')) : *at, parsed);
  }
  if (command.operands.empty() && !parsed.request.paths.empty())
    throw Error(
        concat(command.name, " takes no operand, and was given '", parsed.request.paths[0], "'"));
  if (command.trailing == "FLAGS")
    parsed.request.nvccFlags = parsed.trailing;
  return parsed;
}

} // namespace cuarch::tool
