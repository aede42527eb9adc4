#include "Support/Save.h"

#include "Support/Error.h"
#include "Support/FileSystem.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <linux/limits.h>
#include <list>
#include <random>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace cuarch {
namespace {

[[noreturn]] void refuseToSave(const std::string &path, int cause = errno) {
  throw Error(concat("cannot save it: ", toLower(std::strerror(cause)), "; nothing was changed"),
              {path});
}

/// Puts off Ctrl-C and its kin, so that they leave no draft behind and part no set of files, and
/// turns the signal for a size limit into a failed write.
class Uninterrupted {
public:
  Uninterrupted() : onSizeLimit_(std::signal(SIGXFSZ, SIG_IGN)) {
    sigset_t held;
    sigemptyset(&held);
    for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM})
      sigaddset(&held, signal);
    pthread_sigmask(SIG_BLOCK, &held, &mask_);
  }
  ~Uninterrupted() {
    std::signal(SIGXFSZ, onSizeLimit_);
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;

private:
  void (*onSizeLimit_)(int);
  sigset_t mask_{};
};

bool writeWhole(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t written = ::write(descriptor, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR)
      return false;
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
  return true;
}

/// Access control lists are among these. One that cannot be set is no reason to lose the fix.
void copyAttributes(const std::string &from, int to) {
  std::string names(XATTR_LIST_MAX, '\0'), value(XATTR_SIZE_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0));
  for (const std::string &name : split(names, '\0'))
    if (ssize_t size = getxattr(from.c_str(), name.c_str(), value.data(), value.size()); size >= 0)
      fsetxattr(to, name.c_str(), value.data(), size, 0);
}

/// Only root may give a file away, but a member of its group may keep that.
bool copyOwner(const struct stat &from, int to) {
  return fchown(to, from.st_uid, from.st_gid) == 0 || fchown(to, -1, from.st_gid) == 0;
}

/// The new contents of a file, beside it until they are committed.
class Draft {
public:
  Draft(const Rewrite &rewrite, std::string target)
      : rewrite_(rewrite), target_(std::move(target)) {}
  ~Draft() {
    if (!path_.empty())
      unlink(path_.c_str());
  }
  Draft(const Draft &) = delete;
  Draft &operator=(const Draft &) = delete;

  const Rewrite &rewrite() const { return rewrite_; }
  const std::string &target() const { return target_; }

  void write() {
    struct stat status{};
    const bool exists = stat(target_.c_str(), &status) == 0;
    if (exists ? access(target_.c_str(), W_OK) != 0 : errno != ENOENT)
      refuseToSave(rewrite_.path);
    // A new file gets its mode from the umask. The draft of an old one is private until it is
    // whole.
    std::string name =
        path::resolve(path::parent(target_), concat(".cuarch-", std::random_device()()));
    int descriptor = open(name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                          exists ? S_IRUSR | S_IWUSR : DEFFILEMODE);
    if (descriptor < 0)
      refuseToSave(rewrite_.path);
    path_ = name;
    if (exists) {
      copyOwner(status, descriptor);
      copyAttributes(target_, descriptor);
    }
    bool written = writeWhole(descriptor, rewrite_.newBytes) &&
                   (!exists || fchmod(descriptor, status.st_mode & ALLPERMS) == 0) &&
                   fsync(descriptor) == 0;
    int cause = errno;
    if (close(descriptor) != 0 || !written)
      refuseToSave(rewrite_.path, written ? errno : cause);
  }

  /// Becomes another name of a draft that is written.
  void linkTo(const Draft &original, size_t number) {
    std::string name =
        path::resolve(path::parent(target_), concat(path::filename(original.path_), '-', number));
    if (link(original.path_.c_str(), name.c_str()) != 0)
      refuseToSave(rewrite_.path);
    path_ = name;
  }

  void requireUnchanged() const {
    FileSystem disk;
    const SourceFile *now = disk.read(target_);
    if (!now || now->bytes() != rewrite_.oldBytes)
      throw Error("the file changed since it was read, so nothing was fixed; run cuarch again",
                  {rewrite_.path});
  }

  /// The old file takes the draft's name, where the file system can swap the two.
  void commit() {
    isSwapped_ = swapNames();
    if (!isSwapped_ && std::rename(path_.c_str(), target_.c_str()) != 0)
      refuseToSave(rewrite_.path);
  }

  void undo() {
    if (isSwapped_)
      isSwapped_ = !swapNames();
  }

private:
  bool swapNames() const {
    return renameat2(AT_FDCWD, path_.c_str(), AT_FDCWD, target_.c_str(), RENAME_EXCHANGE) == 0;
  }

  const Rewrite &rewrite_;
  std::string target_;
  std::string path_;
  bool isSwapped_ = false;
};

void commitAll(std::list<Draft> &drafts) {
  try {
    for (Draft &draft : drafts)
      draft.commit();
  } catch (const Error &) {
    // One fix may span several files, and half of it may not build.
    for (Draft &draft : drafts)
      draft.undo();
    throw;
  }
}

/// The file that a write to the path would reach, even through a symlink that leads nowhere yet.
std::string writtenThrough(const std::string &given) {
  namespace fs = std::filesystem;
  std::error_code error;
  fs::path file = given;
  for (unsigned links = 0; links < MAXSYMLINKS && fs::is_symlink(file, error); ++links)
    file = file.parent_path() / fs::read_symlink(file, error);
  return path::resolve(realPath(file.parent_path()), file.filename().string());
}

/// A descriptor for what cannot be replaced: a pipe, a device, or the file that is this program's
/// own output, as /dev/stdout can be. Null for any other file.
std::optional<int> openStream(const std::string &path) {
  struct stat file{}, own{};
  if (stat(path.c_str(), &file) != 0)
    return std::nullopt;
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO})
    if (fstat(descriptor, &own) == 0 && own.st_dev == file.st_dev && own.st_ino == file.st_ino)
      return dup(descriptor);
  if (S_ISREG(file.st_mode))
    return std::nullopt;
  // A pipe with no reader is refused, where a plain open would wait for ever.
  const int descriptor = open(path.c_str(), O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
  if (descriptor < 0 && errno == ENXIO && S_ISFIFO(file.st_mode))
    throw Error("cannot save it: it is a pipe that nothing reads", {path});
  if (descriptor < 0)
    refuseToSave(path);
  fcntl(descriptor, F_SETFL, 0);
  return descriptor;
}

} // namespace

void saveFile(const std::string &path, std::string_view bytes) {
  if (const std::optional<int> stream = openStream(path)) {
    const int cause = writeWhole(*stream, bytes) ? 0 : errno;
    close(*stream);
    if (cause != 0)
      throw Error("cannot write to it: " + toLower(std::strerror(cause)), {path});
    return;
  }
  Uninterrupted uninterrupted;
  const Rewrite rewrite{.path = path, .newBytes = bytes};
  Draft draft(rewrite, writtenThrough(path));
  draft.write();
  draft.commit();
}

bool hasHardLinks(const std::string &path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_nlink > 1;
}

void saveRewrites(const std::vector<Rewrite> &rewrites) {
  Uninterrupted uninterrupted;
  std::list<Draft> drafts;
  for (const Rewrite &rewrite : rewrites) {
    std::string target = realPath(rewrite.path);
    if (auto twin = std::ranges::find(drafts, target, &Draft::target); twin != drafts.end()) {
      if (twin->rewrite().newBytes != rewrite.newBytes)
        throw Error(concat("cannot save it: it is also ", twin->rewrite().path,
                           ", which needs another fix"),
                    {rewrite.path});
      continue;
    }
    Draft &draft = drafts.emplace_back(rewrite, target);
    draft.write();
    for (const std::string &name : rewrite.otherNames)
      drafts.emplace_back(rewrite, name).linkTo(draft, drafts.size());
  }
  for (const Draft &draft : drafts)
    draft.requireUnchanged();
  commitAll(drafts);
}

} // namespace cuarch
