// The lists by which the server and the tools reach the protocols without naming any. The build makes them from the
// folders NAME/gateway and NAME/tools beside this file.
#pragma once

#include "server/serve.hpp"
#include "tools/protocol.hpp"

#include <span>

namespace flockwire::server {
std::span<const MakeService> gateway_services();
}  // namespace flockwire::server

namespace flockwire::tools {
std::span<const Protocol> protocols();
}  // namespace flockwire::tools
