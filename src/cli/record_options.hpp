#pragma once

#include "cli/command.hpp"
#include "tools/capture/recorder.hpp"

namespace flockwire::cli {

/// `--overwrite`, `--rotate-mb` and `--rotate-minutes`, for a command that names its file in its own way.
void add_recorder_options(Command& command, capture::RecorderOptions& options);

/// `--record FILE` and those three. The path stays empty unless it is given.
void add_record_options(Command& command, capture::RecorderOptions& options);

Option& add_recording_name(Command& command, std::string names, capture::RecorderOptions& options, std::string help);

}  // namespace flockwire::cli
