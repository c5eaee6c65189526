#include "inspect/protocol.hpp"

#include <vector>

namespace flockwire::inspect {

std::span<const Protocol> protocols() {
#define FLOCKWIRE_ENTRY(name) name##_protocol(),
  static const std::vector<Protocol> all{
#include <protocols.inc>
  };
#undef FLOCKWIRE_ENTRY
  return all;
}

}  // namespace flockwire::inspect
