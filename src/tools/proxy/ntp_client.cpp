#include "tools/proxy/ntp_client.hpp"

#include "base/core/text.hpp"
#include "motion/delay_estimator.hpp"

#include <flockwire/wire/bytes.hpp>

#include <array>

namespace flockwire::proxy {
namespace {

constexpr std::size_t ntp_size = 48;
constexpr std::size_t transmit_offset = 40;
constexpr std::uint8_t version_4_client = 0x23;
constexpr unsigned server_mode = 4;
constexpr unsigned unsynchronised = 3;
constexpr std::uint64_t seconds_1900_to_1970 = 2'208'988'800;
/// Public servers allow a short burst at the start, and then one question a minute.
constexpr int burst_questions = 8;
constexpr Duration burst_interval = std::chrono::seconds{2};
constexpr Duration poll_interval = std::chrono::seconds{64};
constexpr Duration answer_lifetime = 8 * poll_interval;
/// One answer may have been held up in either direction.
constexpr int least_answers = 2;

/// The Unix time of an NTP timestamp, in the era that is nearest to `near`.
Duration to_unix(std::uint64_t timestamp, Time near) {
  const auto near_s = std::chrono::floor<std::chrono::seconds>(near.time_since_epoch());
  const std::uint64_t near_timestamp = (static_cast<std::uint64_t>(near_s.count()) + seconds_1900_to_1970) << 32;
  return near_s +
         from_seconds(std::ldexp(static_cast<double>(static_cast<std::int64_t>(timestamp - near_timestamp)), -32));
}

}  // namespace

void NtpClient::advance(Time now, DatagramSink& out) {
  if (now < ask_at_) return;
  if (answers_ == 0 && refusal_.empty()) server_ = addresses_[static_cast<std::size_t>(questions_) % addresses_.size()];
  std::array<std::uint8_t, ntp_size> request{version_4_client};
  question_ = random_.next();
  wire::store<std::uint64_t, std::endian::big>(&request[transmit_offset], *question_);
  out.send(server_, request);
  asked_at_ = now;
  ask_at_ = now + (++questions_ < burst_questions ? burst_interval : poll_interval);
}

void NtpClient::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& /*out*/) {
  wire::ByteReader in(datagram);
  const auto flags = in.be<std::uint8_t>();
  const auto stratum = in.be<std::uint8_t>();
  in.bytes(2);
  const double root_delay_s = std::ldexp(in.be<std::uint32_t>(), -16);
  const double root_dispersion_s = std::ldexp(in.be<std::uint32_t>(), -16);
  const std::string_view code = text_of(in.bytes(4));
  in.bytes(8);
  const auto question = in.be<std::uint64_t>();
  const Duration received = to_unix(in.be<std::uint64_t>(), now);
  const Duration transmitted = to_unix(in.be<std::uint64_t>(), now);
  if (from != server_ || !in.ok() || (flags & 7U) != server_mode || question != question_) return;
  question_.reset();

  if (stratum == 0 && (code == "DENY" || code == "RSTR" || code == "RATE")) {
    refusal_ = "it refuses to answer (" + printable(code) + ")";
    ask_at_ = code == "RATE" ? now + 2 * poll_interval : never;
  } else if (stratum == 0 || flags >> 6U == unsynchronised) {
    refusal_ = "it does not know the time itself";
  } else {
    refusal_.clear();
    clock_.observe_round_trip(asked_at_, transmitted, now, transmitted - received);
    server_uncertainty_ = from_seconds(root_dispersion_s) + motion::asymmetry_of(from_seconds(root_delay_s / 2));
    answered_at_ = now;
    ++answers_;
  }
}

std::optional<UtcOffset> NtpClient::utc(Time now) const {
  if (answers_ < least_answers || now - answered_at_ > answer_lifetime) return std::nullopt;
  const motion::ClockEstimate estimate = clock_.estimate();
  const Duration asymmetry = motion::asymmetry_of(estimate.one_way_delay.value_or(Duration{}));
  return UtcOffset{clock_.to_remote(now) - now.time_since_epoch(),
                   from_seconds(std::hypot(to_seconds(estimate.uncertainty), to_seconds(asymmetry),
                                           to_seconds(server_uncertainty_)))};
}

std::string NtpClient::trouble(Time now) const {
  if (utc(now)) return {};
  return refusal_.empty() && questions_ > least_answers + 1 ? "it does not answer" : refusal_;
}

}  // namespace flockwire::proxy
