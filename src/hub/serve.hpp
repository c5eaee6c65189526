#pragma once

#include "hub/config/server_settings.hpp"

namespace flockwire::hub {

/// Runs the server until it is told to stop.
Result<> serve(ServeOptions options);

}  // namespace flockwire::hub
