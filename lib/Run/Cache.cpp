#include "Run/Cache.h"

#include "Support/Path.h"
#include "Support/Serial.h"
#include "Support/Strings.h"
#include "Support/Version.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace cuarch {
namespace {

/// Entries are spread over folders by their first hex digit, so that trimming lists few of them.
constexpr uint64_t partCount = 16;
constexpr size_t digestSize = 32;
/// A source with thousands of instantiations would otherwise not fit in a part.
constexpr size_t compressedFrom = 1 << 20;

/// An entry's file is the digest of this, and then this. The digest exposes a write that was cut
/// short or raced, so no temporary file or lock is needed.
struct Entry {
  std::vector<std::pair<std::string, std::string>> pathStates;
  std::string value;
  /// Not zero where the value is compressed.
  uint64_t fullSize = 0;
};
auto serialFields(Entry &entry) { return std::tie(entry.pathStates, entry.value, entry.fullSize); }

void compress(Entry &entry) {
  if (entry.value.size() < compressedFrom || !llvm::compression::zstd::isAvailable())
    return;
  llvm::SmallVector<uint8_t, 0> bytes;
  llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(entry.value), bytes,
                                    llvm::compression::zstd::BestSpeedCompression);
  entry.fullSize = std::exchange(entry.value, llvm::toStringRef(bytes).str()).size();
}

std::optional<std::string> valueOf(Entry entry) {
  if (entry.fullSize == 0)
    return std::move(entry.value);
  llvm::SmallVector<uint8_t, 0> bytes;
  if (llvm::errorToBool(llvm::compression::zstd::decompress(
          llvm::arrayRefFromStringRef(entry.value), bytes, entry.fullSize)))
    return std::nullopt;
  return llvm::toStringRef(bytes).str();
}

int64_t nanoseconds(const timespec &time) { return time.tv_sec * 1'000'000'000 + time.tv_nsec; }

int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME, &time);
  return nanoseconds(time);
}

/// Empty where the program's file cannot be found.
std::string programIdentity() {
  struct stat program{};
  if (stat("/proc/self/exe", &program) != 0)
    return {};
  return concat(programVersion(), " ", program.st_size, " ", nanoseconds(program.st_mtim));
}

std::optional<Entry> readEntry(const std::string &path) {
  if (!llvm::sys::fs::is_regular_file(path))
    return std::nullopt;
  auto buffer = llvm::MemoryBuffer::getFile(path, /*IsText=*/false,
                                            /*RequiresNullTerminator=*/false, /*IsVolatile=*/true);
  if (!buffer)
    return std::nullopt;
  std::string_view bytes = (*buffer)->getBuffer();
  if (bytes.size() < digestSize || !bytes.starts_with(digest(bytes.substr(digestSize))))
    return std::nullopt;
  try {
    return deserialise<Entry>(bytes.substr(digestSize));
  } catch (const Error &) {
    return std::nullopt;
  }
}

void writeEntry(const std::string &path, const std::string &body) {
  if (llvm::sys::fs::create_directories(path::parent(path), true, llvm::sys::fs::owner_all))
    return;
  unlink(path.c_str());
  int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
  if (file < 0)
    return;
  std::string bytes = digest(body) + body;
  if (write(file, bytes.data(), bytes.size()) != static_cast<ssize_t>(bytes.size()))
    unlink(path.c_str());
  close(file);
}

void trimPart(const std::string &folder, uint64_t capacity) {
  struct Stored {
    int64_t usedAt;
    uint64_t size;
    std::string path;
  };
  std::vector<Stored> entries;
  std::error_code error;
  for (llvm::sys::fs::directory_iterator file(folder, error), end; !error && file != end;
       file.increment(error)) {
    struct stat status{};
    if (lstat(file->path().c_str(), &status) == 0 && S_ISREG(status.st_mode))
      entries.push_back({nanoseconds(status.st_mtim),
                         static_cast<uint64_t>(std::max(status.st_size, status.st_blocks * 512)),
                         file->path()});
  }
  std::ranges::sort(entries, std::greater(), &Stored::usedAt);
  uint64_t total = 0;
  for (const Stored &entry : entries) {
    total += entry.size;
    if (total > capacity)
      unlink(entry.path.c_str());
  }
}

} // namespace

std::string digest(std::string_view bytes) {
  llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return llvm::utohexstr(hash.high64, true, digestSize / 2) +
         llvm::utohexstr(hash.low64, true, digestSize / 2);
}

Cache::Cache(std::string folder, FileSystem &files, uint64_t capacity)
    : folder_(std::move(folder)), files_(files), capacity_(capacity),
      programIdentity_(programIdentity()), startedAt_(now()) {
  if (programIdentity_.empty())
    folder_.clear();
}

std::string Cache::defaultFolder() {
  if (const char *base = std::getenv("XDG_CACHE_HOME"); base && path::isAbsolute(base))
    return path::resolve(base, "cuarch");
  if (const char *home = std::getenv("HOME"); home && path::isAbsolute(home))
    return path::resolve(home, ".cache/cuarch");
  return {};
}

std::string Cache::entryPath(const std::string &key) const {
  std::string name = digest(serialise(programIdentity_, key));
  return concat(folder_, "/", name.front(), "/", name);
}

const std::string &Cache::stateOf(const std::string &path) {
  auto [state, isNew] = states_.try_emplace(path);
  if (isNew) {
    std::string normal = path::normalise(path);
    const SourceFile *file = files_.isFile(normal) ? files_.read(normal) : nullptr;
    state->second = file ? digest(file->bytes()) : serialise(files_.kindOf(normal));
  }
  return state->second;
}

bool Cache::changedDuringRun(const std::string &path) const {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || S_ISDIR(status.st_mode))
    return false;
  int64_t changedAt = nanoseconds(status.st_ctim);
  return changedAt >= startedAt_ && changedAt <= now();
}

std::optional<std::string> Cache::find(const std::string &key) {
  if (folder_.empty() || key.empty())
    return std::nullopt;
  std::string path = entryPath(key);
  std::optional<Entry> entry = readEntry(path);
  if (!entry)
    return std::nullopt;
  for (const auto &[input, state] : entry->pathStates)
    if (stateOf(input) != state)
      return std::nullopt;
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  return valueOf(std::move(*entry));
}

void Cache::store(const std::string &key, const Computed &computed) {
  if (folder_.empty() || key.empty() || !computed.cacheable)
    return;
  Entry entry{{}, computed.value};
  for (const std::string &input : computed.paths) {
    entry.pathStates.emplace_back(input, stateOf(input));
    // The job may have seen the contents from before the change.
    if (changedDuringRun(input))
      return;
  }
  compress(entry);
  std::string body = serialise(entry);
  if (body.size() <= capacity_ / partCount)
    writeEntry(entryPath(key), body);
}

void Cache::trim(const std::vector<std::string> &keys) const {
  if (folder_.empty())
    return;
  std::set<std::string> parts;
  for (const std::string &key : keys)
    parts.insert(path::parent(entryPath(key)));
  for (const std::string &part : parts)
    trimPart(part, capacity_ / partCount);
}

std::vector<JobResult> runCached(const std::vector<CachedJob> &jobs, const Request &request,
                                 FileSystem &files, WorkerOptions options) {
  Cache cache(request.useCache ? Cache::defaultFolder() : "", files);
  std::vector<JobResult> results(jobs.size());
  std::vector<size_t> missed;
  std::vector<std::string> missedKeys;
  for (size_t i = 0; i < jobs.size(); ++i) {
    if (std::optional<std::string> value = cache.find(jobs[i].key)) {
      results[i].output = std::move(*value);
    } else {
      missed.push_back(i);
      missedKeys.push_back(jobs[i].key);
    }
  }

  options.workers = request.jobs;
  if (request.progress)
    options.progress = [&](size_t done, size_t total) {
      request.progress(jobs.size() - total + done, jobs.size());
    };
  // Each worker stores its own result, so a run that is interrupted keeps what it finished.
  auto computeAndStore = [&](size_t index) {
    const CachedJob &job = jobs[missed[index]];
    Computed computed = job.compute();
    cache.store(job.key, computed);
    return std::move(computed.value);
  };
  std::vector<JobResult> fresh = runJobs(missed.size(), computeAndStore, options);
  for (size_t i = 0; i < missed.size(); ++i)
    results[missed[i]] = std::move(fresh[i]);
  cache.trim(missedKeys);
  return results;
}

} // namespace cuarch
