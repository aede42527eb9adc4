#include "Fix/Save.h"

#include "Support/Error.h"
#include "Support/FileSystem.h"
#include "Support/Path.h"
#include "Support/Strings.h"
#include "Support/Walk.h"

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <fcntl.h>
#include <linux/limits.h>
#include <list>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

namespace cuarch::fix {
namespace {

[[noreturn]] void refuse(const Rewrite &rewrite, std::string_view why) {
  throw Error(concat("cannot save the fix: ", why, "; the file is as it was"), {rewrite.path});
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

bool writeAll(int descriptor, std::string_view bytes) {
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
    if (stat(target_.c_str(), &status) != 0 || access(target_.c_str(), W_OK) != 0)
      refuse(rewrite_, toLower(std::strerror(errno)));
    std::string name = path::resolve(path::parent(target_), ".cuarch-XXXXXX");
    int descriptor = mkstemp(name.data());
    if (descriptor < 0)
      refuse(rewrite_, toLower(std::strerror(errno)));
    path_ = name;
    copyOwner(status, descriptor);
    copyAttributes(target_, descriptor);
    bool written = writeAll(descriptor, rewrite_.newBytes) &&
                   fchmod(descriptor, status.st_mode & ALLPERMS) == 0 && fsync(descriptor) == 0;
    int cause = errno;
    if (close(descriptor) != 0 || !written)
      refuse(rewrite_, toLower(std::strerror(written ? errno : cause)));
  }

  /// Becomes another name of a draft that is written.
  void linkTo(const Draft &original, size_t number) {
    std::string name =
        path::resolve(path::parent(target_), concat(path::filename(original.path_), '-', number));
    if (link(original.path_.c_str(), name.c_str()) != 0)
      refuse(rewrite_, toLower(std::strerror(errno)));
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
      refuse(rewrite_, toLower(std::strerror(errno)));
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

} // namespace

bool hasHardLinks(const std::string &path) {
  struct stat status{};
  return stat(path.c_str(), &status) == 0 && status.st_nlink > 1;
}

void save(const std::vector<Rewrite> &rewrites) {
  Uninterrupted uninterrupted;
  std::list<Draft> drafts;
  for (const Rewrite &rewrite : rewrites) {
    std::string target = realPath(rewrite.path);
    if (auto twin = std::ranges::find(drafts, target, &Draft::target); twin != drafts.end()) {
      if (twin->rewrite().newBytes != rewrite.newBytes)
        refuse(rewrite, concat("it is also ", twin->rewrite().path, ", which needs another fix"));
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

} // namespace cuarch::fix
