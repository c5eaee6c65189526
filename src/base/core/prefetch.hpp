#pragma once

#include <cstddef>

namespace flockwire {

/// Among thousands of entities, each one's state has left the cache by its next turn. Asking for all of it at once
/// lets the waits overlap.
inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] std::size_t size) {
#ifdef __GNUC__
  constexpr std::size_t cache_line = 64;
  for (std::size_t offset = 0; offset < size; offset += cache_line)
    __builtin_prefetch(static_cast<const char*>(start) + offset);
#endif
}

template <class T>
void prefetch(const T& object) {
  prefetch(&object, sizeof(T));
}

}  // namespace flockwire
