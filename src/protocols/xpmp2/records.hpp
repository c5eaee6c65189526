#pragma once

// Sizes and conversions that the codec, the sender and replay share.

#include <flockwire/xpmp2/codec.hpp>

namespace flockwire::xpmp2 {

inline constexpr std::size_t settings_size = 32;
inline constexpr std::size_t position_size = 20;
inline constexpr std::size_t removal_size = 4;

constexpr std::size_t details_size(std::uint8_t version) {
  return version == 0 ? 136 : 288;
}

constexpr std::size_t animation_size(std::size_t values) {
  return 6 + 2 * values;
}

/// Calls `visit` with each text of a FlightInfo, in the order of the wire.
void for_each_text(auto& info, auto visit) {
  const auto visit_all = [&](auto&... texts) { (visit(texts), ...); };
  visit_all(info.registration, info.manufacturer, info.model_name, info.airline_name, info.flight_number, info.origin,
            info.destination);
}

/// Finite, and no further out than the Moon.
bool is_on_globe(const geo::Geodetic& place);

void set_place(Details& details, const geo::Geodetic& place);

/// Fills in the differences that lead from one place to the other, unless they overflow.
bool set_steps(PositionChange& change, const geo::Geodetic& from, const geo::Geodetic& to);

}  // namespace flockwire::xpmp2
