#include "Watch.h"

#include "Console.h"
#include "Progress.h"
#include "Report/Findings.h"

#include <csignal>
#include <ctime>
#include <utility>

namespace cuarch::tool {
namespace {

/// A run that is shorter prints one report, in order and with its fixes.
constexpr std::chrono::milliseconds quietTime(1500);

volatile std::sig_atomic_t caughtSignal = 0;

/// A later signal ends the program at once. `timeout` sends two together, which count as one.
void noteSignal(int signal) {
  static std::time_t first = 0;
  if (caughtSignal == 0) {
    caughtSignal = signal;
    first = std::time(nullptr);
  } else if (std::time(nullptr) > first + 1) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

} // namespace

int stopSignal() { return caughtSignal; }

Watch::Watch(const Options &options, const Filter &filter, FileSystem &files)
    : options_(options), files_(files), request_(options.request) {
  // A fix and a baseline need every source, and change which findings are left.
  bool onlyReports = filter && !options.fix && !options.diff && options.writeBaseline.empty();
  if (onlyReports && options.failFast && !options.exitZero) {
    request_.onEarlyFindings = [filter](std::vector<Finding> findings) {
      filter(findings);
      return !findings.empty();
    };
  } else if (onlyReports && options.format == Format::Text && isCapableTerminal(Stream::Output)) {
    request_.onEarlyFindings = [this, filter](std::vector<Finding> findings) {
      filter(findings);
      waiting_ = std::move(findings);
      show();
      return false;
    };
    request_.progress = [this](size_t done, size_t total) {
      options_.request.progress(done, total);
      show();
    };
  }
  request_.isStopped = [] { return caughtSignal != 0; };
  for (int signal : {SIGINT, SIGTERM}) {
    earlierHandlers_[signal] = std::signal(signal, noteSignal);
    if (earlierHandlers_[signal] == SIG_IGN)
      std::signal(signal, SIG_IGN);
  }
}

Watch::~Watch() {
  for (auto [signal, handler] : earlierHandlers_)
    std::signal(signal, handler);
}

void Watch::show() {
  if (waiting_.empty() || std::chrono::steady_clock::now() - began_ < quietTime)
    return;
  std::vector<Finding> findings = std::exchange(waiting_, {});
  std::erase_if(findings, [&](const Finding &finding) { return wasShown(finding, shown_); });
  if (findings.empty())
    return;
  print(renderFindings(findings, terminalFor(options_), files_));
  std::ranges::move(findings, std::back_inserter(shown_));
  if (isCapableTerminal(Stream::Errors))
    beginProgress();
}

} // namespace cuarch::tool
