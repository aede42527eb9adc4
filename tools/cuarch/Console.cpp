#include "Console.h"

#include "Progress.h"
#include "Support/Error.h"
#include "Support/Strings.h"

#include <cstring>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace cuarch::tool {
namespace {

std::string_view variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

/// 0 for what is no terminal.
unsigned widthOf(Stream stream) {
  winsize size{};
  if (ioctl(static_cast<int>(stream), TIOCGWINSZ, &size) != 0 || size.ws_col != 0)
    return size.ws_col;
  // pre-commit gives a hook a terminal with no size, and copies the output to the user's own.
  if (int own = open("/dev/tty", O_RDONLY | O_CLOEXEC); own >= 0) {
    ioctl(own, TIOCGWINSZ, &size);
    close(own);
  }
  return size.ws_col;
}

} // namespace

bool isCapableTerminal(Stream stream) {
  return isatty(static_cast<int>(stream)) && variable("TERM") != "dumb";
}

Terminal terminalFor(const Options &options, Stream stream) {
  Terminal terminal{options.request.directory};
  bool wanted = variable("NO_COLOR").empty() &&
                (isCapableTerminal(stream) || !variable("FORCE_COLOR").empty());
  terminal.colour = options.colour == Colour::Auto ? wanted : options.colour == Colour::Always;
  terminal.width = widthOf(stream);
  return terminal;
}

void print(std::string_view text, Stream stream) {
  endProgress();
  while (!text.empty()) {
    ssize_t written = write(static_cast<int>(stream), text.data(), text.size());
    if (written >= 0)
      text.remove_prefix(written);
    else if (stream == Stream::Errors || errno == EPIPE)
      return;
    else if (errno != EINTR && errno != EAGAIN)
      throw Error("cannot write the report: " + toLower(std::strerror(errno)));
  }
}

} // namespace cuarch::tool
