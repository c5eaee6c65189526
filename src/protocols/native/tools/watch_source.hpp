#pragma once

#include "tools/watch.hpp"

namespace flockwire::tools {

Result<std::unique_ptr<WatchSource>> open_native_source(io::EventLoop& loop, const WatchOptions& given,
                                                        WatchSink& sink);

}  // namespace flockwire::tools
