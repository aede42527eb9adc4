#pragma once

#include "Options.h"
#include "Support/FileSystem.h"

#include <chrono>
#include <map>

namespace cuarch::tool {

/// Keeps a long `check` from being a silent wait. While it lives, findings go to a terminal as they
/// come, and --fail-fast, Ctrl-C or SIGTERM stops the reading of sources.
class Watch {
public:
  /// Takes out the findings that are accepted. With none, no finding is shown early.
  using Filter = std::function<void(std::vector<Finding> &)>;

  Watch(const Options &options, const Filter &filter, FileSystem &files);
  ~Watch();
  Watch(const Watch &) = delete;
  Watch &operator=(const Watch &) = delete;

  /// The options' own, which reports to this.
  const Request &request() const { return request_; }
  /// The findings that were printed.
  const std::vector<Finding> &shown() const { return shown_; }

private:
  void show();

  const Options &options_;
  FileSystem &files_;
  Request request_;
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  std::vector<Finding> waiting_;
  std::vector<Finding> shown_;
  std::map<int, void (*)(int)> earlierHandlers_;
};

/// The signal that asked a `Watch` to stop, or 0.
int stopSignal();

} // namespace cuarch::tool
