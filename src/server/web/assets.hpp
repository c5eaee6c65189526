#pragma once

#include <flockwire/core/bytes.hpp>

namespace flockwire::server::web {

struct Asset {
  std::string_view name;
  ByteView content;
};

/// The files of web/ and the libraries they use, built into the program by cmake/Embed.cmake.
std::span<const Asset> assets();

}  // namespace flockwire::server::web
