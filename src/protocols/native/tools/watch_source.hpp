#pragma once

#include "tools/watch.hpp"

namespace flockwire::tools {

Result<std::unique_ptr<WatchSource>> open_native_source(const WatchContext& context);

}  // namespace flockwire::tools
