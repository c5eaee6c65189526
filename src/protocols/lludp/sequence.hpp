#pragma once

#include "base/reliability/sequence.hpp"

namespace flockwire::lludp {

using reliability::Serial;
/// The viewer wraps here. A peer that uses all 32 bits wraps here too, as far as its low bits show.
using WireSequence = reliability::Sequence<24>;

}  // namespace flockwire::lludp
