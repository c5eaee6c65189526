#pragma once

#include "cli/command.hpp"
#include "inspect/scanner.hpp"

namespace flockwire::cli {

/// FILE, --protocol and --template, for the commands that read a capture.
void add_capture_options(Command& command, inspect::Source& source);

std::vector<std::string> protocol_names();

/// Opens the capture, runs `work` with a progress bar if that suits the terminal, and prints the warnings.
Result<> scan_capture(inspect::Source source, bool prints_as_it_goes,
                      const std::function<void(inspect::Scanner&)>& work);

void warn(const std::vector<std::string>& warnings);

}  // namespace flockwire::cli
