#include "protocols/flightgear/delay_record.hpp"

#include <flockwire/wire/bytes.hpp>

#include <array>
#include <chrono>
#include <cmath>

namespace flockwire::flightgear {
namespace {

constexpr std::uint8_t delay_record_version = 1;
constexpr std::size_t delay_record_size = 46;
constexpr std::size_t recorded_callsign_size = 8;
constexpr Duration longest_record_gap = std::chrono::seconds{2};
/// A tenth of a metre at 200 m/s.
constexpr double recorded_change_s = 0.0005;

}  // namespace

Bytes encode_delay_record(const DelayRecord& record) {
  Bytes bytes(delay_record_size);
  wire::ByteWriter out(bytes);
  std::string callsign = record.callsign;
  callsign.resize(recorded_callsign_size);
  out.bytes(bytes_of(delay_record_magic));
  out.be(delay_record_version);
  out.be(record.estimate.basis);
  out.bytes(bytes_of(callsign));
  for (const Duration time : {record.stamp, record.age, record.estimate.delay, record.estimate.uncertainty}) {
    out.be(time.count());
  }
  return bytes;
}

Result<DelayRecord> decode_delay_record(ByteView datagram) {
  wire::ByteReader in(datagram);
  const bool has_magic = text_of(in.bytes(delay_record_magic.size())) == delay_record_magic;
  if (const auto version = in.be<std::uint8_t>(); has_magic && in.ok() && version != delay_record_version) {
    return Error{"a delay record of version " + std::to_string(version) + ", which needs a newer flockwire"};
  }
  const auto basis = in.be<motion::DelayEstimate::Basis>();
  const std::string_view callsign = text_of(in.bytes(recorded_callsign_size));
  std::array<Duration, 4> times{};
  // The limit is that of from_seconds(), under which differences of times are defined.
  const Duration limit = from_seconds(HUGE_VAL);
  for (Duration& time : times) time = std::clamp(Duration{in.be<Duration::rep>()}, -limit, limit);
  if (!has_magic || datagram.size() != delay_record_size || basis > motion::DelayEstimate::Basis::typed) {
    return Error{"malformed delay record"};
  }
  return DelayRecord{
      std::string(callsign.substr(0, callsign.find('\0'))), times[0], times[1], {times[2], times[3], basis}};
}

bool DelayRecordPacer::is_due(Duration stamp, Time sampled_at, Time now) {
  const double offset_s = to_seconds(sampled_at.time_since_epoch()) - to_seconds(stamp);
  if (recorded_at_ && now - *recorded_at_ < longest_record_gap && std::abs(offset_s - offset_s_) < recorded_change_s) {
    return false;
  }
  recorded_at_ = now;
  offset_s_ = offset_s;
  return true;
}

}  // namespace flockwire::flightgear
