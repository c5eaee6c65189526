#pragma once

#include "tools/capture/recorder.hpp"

namespace flockwire::cli {

/// Runs `work` with a tap into the recording, which is empty if the options name no file. Trouble with the disk is
/// reported as it happens, and again in the result.
Result<> with_recording(const capture::RecorderOptions& options, const std::function<Result<>(const io::Tap&)>& work);

}  // namespace flockwire::cli
