#pragma once

#include "Model/BuildPlan.h"
#include "Support/FileSystem.h"

#include <functional>

namespace cuarch {

/// A flag in each command of a database that `cuarch compdb` wrote, which records no real build.
inline constexpr std::string_view translatedDatabaseMark = "-DCUARCH_COMPDB";

/// One entry of a compile_commands.json, with paths that hold on this machine.
struct DatabaseEntry {
  std::string directory;
  std::string file;
  std::vector<Text> command;
  /// Its "file" value.
  Span place;
};

/// The entries, parsed once. Throws `Error` where the file is no compile database.
const std::vector<DatabaseEntry> &databaseEntries(const SourceFile &database, FileSystem &files);

/// The nvcc that the first CUDA entry names, as written; empty where none does.
std::string databaseCompiler(const SourceFile &database, FileSystem &files);

/// Gives the targets of `configuration` the flags of those in `recorded` that compile the same
/// sources, keeping the places of the static reading. Returns the sources that it matched. One that
/// `wasAddedSince` the database was written stays in its target, with the flags of the others.
std::set<std::string>
adoptRecordedFlags(Configuration &configuration, const std::vector<Target> &recorded,
                   const std::function<bool(const std::string &)> &wasAddedSince);

} // namespace cuarch
