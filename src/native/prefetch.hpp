#pragma once

#include <cstddef>

namespace flockwire::native {

/// Asks for an object's memory ahead of its use. With thousands of entities, replication mostly waits for memory.
template <class T>
void prefetch([[maybe_unused]] const T& object) {
#if defined(__GNUC__)
  constexpr std::size_t line_bytes = 64;
  for (std::size_t at = 0; at < sizeof(T); at += line_bytes)
    __builtin_prefetch(reinterpret_cast<const char*>(&object) + at);
#endif
}

}  // namespace flockwire::native
