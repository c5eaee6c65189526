#pragma once

#include <flockwire/core/result.hpp>

#include <cstdint>
#include <string_view>

namespace flockwire::io {

struct HostAndPort {
  std::string_view host;
  std::uint16_t port = 0;
};

/// The part of resolve() that needs no look-up.
Result<HostAndPort> split_host_and_port(std::string_view host_and_port, std::uint16_t default_port);

}  // namespace flockwire::io
