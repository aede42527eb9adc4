#pragma once

#include "Options.h"
#include "Report/Terminal.h"

namespace cuarch::tool {

enum class Stream { Output = 1, Errors = 2 };

bool isCapableTerminal(Stream stream);

/// How to write to the stream: its width and colours, where it is a terminal.
Terminal terminalFor(const Options &options, Stream stream = Stream::Output);

/// Throws `Error` where the output cannot be written, as on a full disk.
void print(std::string_view text, Stream stream = Stream::Output);

} // namespace cuarch::tool
