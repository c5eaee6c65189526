#pragma once

#include "server/service.hpp"

namespace flockwire::server {

/// Runs the server until it is told to stop.
Result<> serve(ServeOptions options, std::span<const MakeService> gateways);

}  // namespace flockwire::server
