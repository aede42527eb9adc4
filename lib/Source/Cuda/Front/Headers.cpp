#include "Source/Cuda/Front/Headers.h"

#include "Features/StandIns.h"
#include "Support/Path.h"
#include "Support/Walk.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <unordered_map>

namespace cuarch::cuda {
namespace {

using llvm::sys::fs::file_type;

llvm::vfs::Status statusOf(const llvm::Twine &spelling, const std::string &path, file_type type,
                           size_t size = 0) {
  llvm::sys::fs::UniqueID identity(static_cast<uint64_t>(type), llvm::xxh3_64bits(path));
  return {spelling, identity, {}, 0, 0, size, type, llvm::sys::fs::all_read};
}

class OpenFile : public llvm::vfs::File {
public:
  OpenFile(llvm::vfs::Status status, const std::string &text)
      : status_(std::move(status)), text_(text) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine &name, int64_t,
                                                               bool, bool) override {
    return llvm::MemoryBuffer::getMemBuffer(text_, name.str());
  }
  std::error_code close() override { return {}; }

private:
  llvm::vfs::Status status_;
  const std::string &text_;
};

std::error_code notFound() { return std::make_error_code(std::errc::no_such_file_or_directory); }

/// Each pass asks for the same paths. Only a worker runs passes, and it ends with its run.
const std::string &knownRealPath(const std::string &path) {
  static std::unordered_map<std::string, std::string> known;
  auto [entry, isNew] = known.try_emplace(path);
  if (isNew)
    entry->second = realPath(path);
  return entry->second;
}

} // namespace

std::string Headers::pathOf(llvm::StringRef spelling) {
  std::string plain = path::resolve("/", spelling);
  size_t up = spelling.rfind("/..");
  if (up == llvm::StringRef::npos)
    return plain;
  std::string folder = spelling.take_front(up + 3).str();
  const std::string &real = knownRealPath(folder);
  bool isPlain = real == folder || real == knownRealPath(path::resolve("/", folder));
  return isPlain ? plain : path::normalise(real + spelling.drop_front(up + 3).str());
}

bool Headers::isReplacedByStandIns(const std::string &folder) {
  for (std::string_view sign : replacedFolderSigns)
    if (contentsOf(path::resolve(folder, sign)))
      return true;
  return false;
}

bool Headers::wouldServe(Version toolkit) const {
  return toolkit == toolkit_ || llvm::all_of(standIns_, [&](const auto &standIn) {
           return findStandIn(standIn.first, toolkit) == standIn.second;
         });
}

bool Headers::isHidden(const std::string &path) const {
  return llvm::any_of(hidden_, [&](const auto &folder) { return path::isWithin(folder, path); });
}

const std::string *Headers::contentsOf(const std::string &path) {
  if (path::isWithin(standInFolder, path)) {
    auto [entry, isNew] = standIns_.try_emplace(path::relative(standInFolder, path));
    if (isNew)
      entry->second = findStandIn(entry->first, toolkit_);
    return entry->second ? &*entry->second : nullptr;
  }
  if (isHidden(path))
    return nullptr;
  consulted_.insert(path);
  const SourceFile *file = files_.read(path);
  return file ? &file->text() : nullptr;
}

llvm::ErrorOr<llvm::vfs::Status> Headers::status(const llvm::Twine &spelling) {
  std::string path = pathOf(spelling.str());
  // Clang opens the files that it wants, and asks for the status of their folders alone.
  if (path::isWithin(standInFolder, path) || files_.isDirectory(path))
    return statusOf(spelling, path, file_type::directory_file);
  if (const std::string *text = contentsOf(path))
    return statusOf(spelling, knownRealPath(path), file_type::regular_file, text->size());
  return notFound();
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>>
Headers::openFileForRead(const llvm::Twine &spelling) {
  std::string path = pathOf(spelling.str());
  const std::string *text = contentsOf(path);
  if (!text)
    return notFound();
  // `#pragma once` holds for a file under each of its names.
  return std::make_unique<OpenFile>(
      statusOf(spelling, knownRealPath(path), file_type::regular_file, text->size()), *text);
}

llvm::vfs::directory_iterator Headers::dir_begin(const llvm::Twine &, std::error_code &error) {
  error = notFound();
  return {};
}

} // namespace cuarch::cuda
