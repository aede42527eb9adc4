#include "Verify/Disk.h"

#include "Support/Error.h"
#include "Support/Path.h"
#include "Support/Strings.h"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fcntl.h>
#include <filesystem>
#include <fstream>
#include <sys/stat.h>
#include <sys/statvfs.h>

namespace cuarch {
namespace {

namespace fs = std::filesystem;

constexpr std::array stopSignals = {SIGHUP, SIGINT, SIGTERM};

/// LD_PRELOAD has no way to quote a space or a colon.
bool canPreloadFrom(const char *folder) {
  struct statvfs mount{};
  return folder && path::isAbsolute(folder) &&
         std::string_view(folder).find_first_of(" :") == std::string_view::npos &&
         statvfs(folder, &mount) == 0 && (mount.f_flag & ST_NOEXEC) == 0;
}

} // namespace

TemporaryFolder::TemporaryFolder() {
  for (const char *folder : std::initializer_list<const char *>{
           std::getenv("TMPDIR"), "/tmp", "/var/tmp", std::getenv("XDG_RUNTIME_DIR")}) {
    if (!canPreloadFrom(folder))
      continue;
    path_ = path::resolve(folder, "cuarch-XXXXXX");
    if (!mkdtemp(path_.data()))
      continue;
    sigset_t held;
    sigemptyset(&held);
    // One that is ignored, as under nohup, would be kept pending if it were blocked.
    for (const int signal : stopSignals)
      if (struct sigaction action{};
          sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN)
        sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &earlierMask_);
    return;
  }
  throw Error("cannot make a temporary folder that programs can run from; set TMPDIR to one");
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
  pthread_sigmask(SIG_SETMASK, &earlierMask_, nullptr);
}

bool TemporaryFolder::holdsBackStop() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(stopSignals,
                             [&](int signal) { return sigismember(&pending, signal) == 1; });
}

void makeFolder(const std::string &path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error)
    throw Error(concat("cannot make the folder: ", toLower(error.message())), {path});
}

void writeFile(const std::string &path, std::string_view bytes) {
  makeFolder(path::parent(path));
  std::ofstream file(path, std::ios::binary);
  if (!file.write(bytes.data(), static_cast<std::streamsize>(bytes.size())).flush())
    throw Error("cannot write the file", {path});
}

std::optional<std::string> readFile(const std::string &path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    return std::nullopt;
  std::ifstream file(path, std::ios::binary);
  if (!file)
    return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(file), {});
}

bool setModified(const std::string &path, int64_t time) {
  constexpr int64_t second = 1'000'000'000;
  const std::array<timespec, 2> times{{{0, UTIME_OMIT}, {time / second, time % second}}};
  return utimensat(AT_FDCWD, path.c_str(), times.data(), 0) == 0;
}

std::string workingFolder() { return fs::current_path().string(); }

} // namespace cuarch
