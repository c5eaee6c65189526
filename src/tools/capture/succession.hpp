#pragma once

// Finds which files carry straight on from one another. Their first times cannot tell, because a clock that is set back
// makes the parts of one recording seem to overlap, or to come in another order.

#include "tools/capture/datagram.hpp"

#include <flockwire/core/result.hpp>

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace flockwire::capture {

/// For each file, the index of the one that continues it, if any. There are no cycles.
using Successors = std::vector<std::optional<std::size_t>>;

/// Reads every file through, except streams. One continues another if a sender's stamps run on from the other's end
/// into its start, or else if its first time was recorded just after the other's last.
Result<Successors> find_successors(const std::vector<std::string>& paths, std::span<const StampReader> stamp_readers);

}  // namespace flockwire::capture
