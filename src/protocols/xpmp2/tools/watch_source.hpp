#pragma once

#include "tools/watch.hpp"

namespace flockwire::tools {

Result<std::unique_ptr<WatchSource>> open_xpmp2_source(io::EventLoop& loop, const WatchOptions& options,
                                                       WatchSink& sink);

}  // namespace flockwire::tools
