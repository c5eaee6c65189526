#include "protocols/flightgear/link_claim.hpp"

#include "base/core/random.hpp"
#include "motion/delay_estimator.hpp"

#include <algorithm>
#include <bit>
#include <chrono>

namespace flockwire::flightgear {
namespace {

using Tenths = std::chrono::duration<std::int64_t, std::ratio<1, 10'000>>;

constexpr std::uint32_t claim_version_1 = 0x35;
constexpr std::uint16_t all_10_bits = 0x3ff;
constexpr std::uint16_t all_13_bits = 0x1fff;
constexpr std::uint16_t all_16_bits = 0xffff;
constexpr Duration wrapping_period = Tenths{all_16_bits + 1};
/// The exponent's upper three bits, which keep the float tiny and never subnormal.
constexpr std::uint32_t marker_mask = 0x7000'0000;
constexpr std::uint32_t marker = 0x1000'0000;
constexpr std::uint32_t below_marker = 0x0fff'ffff;

double to_float(std::uint32_t bits) {
  return std::bit_cast<float>(bits >> 28 << 31 | marker | (bits & below_marker));
}

std::optional<std::uint32_t> to_bits(double value) {
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(std::clamp(value, -1.0, 1.0)));
  return (bits & marker_mask) == marker ? std::optional(bits >> 31 << 28 | (bits & below_marker)) : std::nullopt;
}

std::uint32_t wrapped_tenths(Duration time) {
  return static_cast<std::uint16_t>(std::chrono::round<Tenths>(time % wrapping_period).count());
}

/// `unknown` is kept for an absent value.
std::uint32_t clamped_tenths(std::optional<Duration> time, std::uint16_t unknown) {
  return time ? wrapped_tenths(std::clamp<Duration>(*time, {}, Tenths{unknown - 1})) : unknown;
}

}  // namespace

std::optional<LinkClaim> read_claim(const Motion& motion) {
  const auto link = to_bits(motion.angular_acceleration_radps2.x);
  if (!link || *link >> 23 != claim_version_1) return std::nullopt;
  const auto echo = to_bits(motion.angular_acceleration_radps2.y);
  const auto clock = to_bits(motion.angular_acceleration_radps2.z);
  if (!echo || !clock) return std::nullopt;
  LinkClaim claim{.sent_late = Tenths{*link >> 13 & all_10_bits}};
  if ((*link & all_13_bits) != all_13_bits) claim.uplink = Tenths{*link & all_13_bits};
  if (*echo >> 16 != 0) claim.echo = {{static_cast<std::uint16_t>(*echo >> 16), Tenths{*echo & all_16_bits}}};
  if (*clock >> 16 != all_13_bits) claim.clock = {{Tenths{*clock & all_16_bits}, Tenths{*clock >> 16}}};
  return claim;
}

void write_claim(const LinkClaim& claim, Motion& motion) {
  const std::uint32_t sent_late = clamped_tenths(claim.sent_late, all_10_bits + 1);
  const LinkClaim::Echo echo = claim.echo.value_or(LinkClaim::Echo{});
  const std::uint32_t clock = claim.clock ? clamped_tenths(claim.clock->uncertainty, all_13_bits) << 16 |
                                                wrapped_tenths(claim.clock->behind_utc)
                                          : std::uint32_t{all_13_bits} << 16;
  motion.angular_acceleration_radps2 = {
      to_float(claim_version_1 << 23 | sent_late << 13 | clamped_tenths(claim.uplink, all_13_bits)),
      to_float(std::uint32_t{echo.tag} << 16 | wrapped_tenths(echo.lateness)), to_float(clock)};
}

Time prompt_arrival(const Motion& motion, Time arrival) {
  const auto claim = read_claim(motion);
  return claim ? arrival - claim->sent_late : arrival;
}

std::uint16_t peer_tag(std::string_view callsign, const Motion& motion) {
  auto hash = std::bit_cast<std::uint64_t>(motion.time_s);
  for (const std::uint8_t byte : bytes_of(callsign)) hash = mix_bits(hash + byte);
  return static_cast<std::uint16_t>(1 + hash % all_13_bits);
}

Duration unwrapped(Duration sum) {
  return (sum % wrapping_period + wrapping_period * 3 / 2) % wrapping_period - wrapping_period / 2;
}

Duration delay_by_clocks(Duration stamp, Duration unix_arrival, const std::optional<LinkClaim>& claim) {
  if (!claim || !claim->clock) return motion::lateness_by_utc(stamp, unix_arrival);
  return unwrapped(unix_arrival % wrapping_period - stamp % wrapping_period - claim->clock->behind_utc);
}

}  // namespace flockwire::flightgear
