#pragma once

#include <flockwire/core/bytes.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>
#include <string>

namespace flockwire::fuzz {

/// The path of a file that holds `content` until the next call, and never touches a disk.
inline std::string memory_file(ByteView content) {
  static const int file = memfd_create("input", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, content.data(), content.size(), 0) < 0) std::abort();
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace flockwire::fuzz
