#pragma once

#include "Script/Python/Object.h"

namespace cuarch::python {

/// A child process that a program asks for. It is never started.
struct Command {
  /// Its words; under `shell`, one line for the shell.
  std::vector<Text> words;
  bool shell = false;
  std::string directory;
  Variables environment;
};

struct CommandResult {
  enum class Status { Succeeds, Fails, NotFound, Unknown };
  Status status = Status::Unknown;
  Text output;
};

/// What the user of an interpreter knows of the world, and wants to be told. By default everything
/// outside the project is unknown.
class Host {
public:
  virtual ~Host() = default;

  /// A call of a name that nothing defines, such as "flash_attn.flash_attn_func". An absent result
  /// is taken as unknown.
  virtual Value callExternal(Interpreter &, const std::string & /*name*/, const Arguments &) {
    return {};
  }
  /// Whether a package outside the project and the standard library can be imported, if known.
  virtual std::optional<bool> isInstalled(std::string_view /*package*/) { return std::nullopt; }
  /// Whether to pass over a statement of a block. The host may evaluate it later.
  virtual bool defers(Interpreter &, const Node &) { return false; }
  virtual void beforeStatement(Interpreter &, const Node &) {}

  /// The program reads a variable of its environment, whether or not it is set.
  virtual void readsVariable(Interpreter &, const std::string & /*name*/) {}
  /// The program is about to set a variable, or with an absent value to delete it.
  virtual void writesVariable(Interpreter &, const std::string & /*name*/, const Value &) {}

  virtual CommandResult runCommand(Interpreter &, const Command &);
  /// What `shutil.which` gives: a path, None or an unknown.
  virtual Value findProgram(Interpreter &, const std::string &name);
  /// Whether a path that `FileSystem` does not have, or that lies outside `Options::root`, exists
  /// where the program really runs: a bool or an unknown.
  virtual Value pathExists(Interpreter &, const std::string &path);
  /// An absolute pattern matched no file.
  virtual void globbedNothing(Interpreter &, const std::string & /*pattern*/) {}
  /// The text of a file outside `Options::root`, if known.
  virtual std::optional<Text> readOutsideFile(Interpreter &, const std::string & /*path*/) {
    return std::nullopt;
  }
};

} // namespace cuarch::python
