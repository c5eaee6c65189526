#pragma once

// What the commands that record traffic share.

#include "cli/command.hpp"
#include "tools/capture/recorder.hpp"

namespace flockwire::cli {

/// The option or positional argument that names the recording.
Option& add_recording_name(Command& command, std::string names, capture::RecorderOptions& options, std::string help);

/// `--overwrite`, `--rotate-mb` and `--rotate-minutes`.
void add_recorder_options(Command& command, capture::RecorderOptions& options);

/// `--record FILE` and those three. The path stays empty unless it is given.
void add_record_options(Command& command, capture::RecorderOptions& options);

/// Runs `work` with a tap into the recording, which is empty if the options name no file. Trouble with the disk is
/// reported as it happens, and again in the result.
Result<> with_recording(const capture::RecorderOptions& options, const std::function<Result<>(const io::Tap&)>& work);

}  // namespace flockwire::cli
