#pragma once

#include <string>
#include <string_view>

namespace flockwire {

/// Text from the network, made safe for a terminal or log line: control characters and invalid UTF-8 become `\xNN`.
std::string printable(std::string_view text);

}  // namespace flockwire
