#pragma once

#include "cli/command.hpp"
#include "tools/replay/plan.hpp"

namespace flockwire::cli {

/// The options that replay and overdub share, which say which aircraft are played, when and where.
void add_playback_options(Command& command, tools::ReplayOptions& options);

/// Plans the replay behind a progress bar, prints its warnings, and runs `work` on it. A replay reads each capture more
/// than once, so standard input is kept in a temporary file meanwhile.
Result<> with_replay_plan(tools::ReplayOptions options, const std::function<Result<>(tools::ReplayPlan)>& work);

}  // namespace flockwire::cli
