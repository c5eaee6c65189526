// What a server or proxy knew of a pilot's delay, kept in its recording as a datagram that is never sent.
//
//     offset  size  field, big-endian
//      0      4     "FWDL"
//      4      1     version: 1
//      5      1     what the estimate rests on: motion::DelayEstimate::Basis
//      6      8     callsign, filled with zeros
//     14      8     a stamp of that pilot's, in nanoseconds
//     22      8     how long before the record's own time that state was sampled, in nanoseconds
//     30      8     the delay, in nanoseconds
//     38      8     its uncertainty, in nanoseconds
#pragma once

#include "motion/delay_estimator.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/result.hpp>

#include <optional>
#include <string>
#include <string_view>

namespace flockwire::flightgear {

inline constexpr std::string_view delay_record_magic = "FWDL";
/// Both ends of a record. No real datagram can go to port zero, so nobody can forge a record by sending one.
inline constexpr Endpoint delay_record_endpoint{Address::loopback(), 0};

struct DelayRecord {
  std::string callsign;
  Duration stamp{};
  Duration age{};
  motion::DelayEstimate estimate;
};

Bytes encode_delay_record(const DelayRecord& record);
Result<DelayRecord> decode_delay_record(ByteView datagram);

/// Chooses which of one pilot's estimates to record: the first, those that differ, and one now and then so that each
/// part of a recording has them.
class DelayRecordPacer {
 public:
  bool is_due(Duration stamp, Time sampled_at, Time now);

 private:
  std::optional<Time> recorded_at_;
  double offset_s_ = 0;
};

}  // namespace flockwire::flightgear
