#pragma once

#include "protocols/flightgear/gateway/outbox.hpp"
#include "server/log.hpp"
#include "server/report.hpp"

namespace flockwire::server::fg {

/// Keeps forwarding punctual and within the operator's budgets: it tells Interest how much may be sent, and the
/// operator what that costs.
class Shedder {
 public:
  /// What IPv4 and UDP add to each datagram. Budgets count it.
  static constexpr std::size_t header_bytes = 28;

  Shedder(world::Interest& interest, const Outbox& outbox, const Settings& settings)
      : interest_(interest), outbox_(outbox), settings_(settings) {}

  /// Call it for each message that is routed. That has waited for `input_wait` before it was read.
  world::Pressure note(std::size_t bytes, Duration input_wait, Time now) {
    received_bytes_ += bytes + header_bytes;
    if (now >= reviewed_at_ + world::LoadControl::review_interval) review(now);
    return control_.note(input_wait + outbox_.overdue(now), outbox_.is_busy(), now);
  }
  /// Call it when the settings have changed.
  void share_out();
  /// While there is cheaper work to give up, no pilot is put on a ration for the machine's sake.
  void set_has_cheaper_work(bool has) { has_cheaper_work_ = has; }

  /// Whether any pilot gets less than everything, or has lately.
  bool is_shedding(Time now) const { return now < shedding_until_; }
  std::uint64_t late_messages() const { return control_.late_messages(); }
  /// Says when shedding starts and ends. Call it a few times a second.
  void tell(Log& log, Time now);
  void report(Report& report, Time now) const;

 private:
  void review(Time now);
  std::string describe() const;

  world::Interest& interest_;
  const Outbox& outbox_;
  const Settings& settings_;
  world::LoadControl control_;
  bool has_cheaper_work_ = false;

  Time reviewed_at_{};
  /// Since the last review, and as of it.
  std::uint64_t received_bytes_ = 0;
  std::uint64_t sent_bytes_ = 0;
  std::uint64_t shed_ = 0;
  Time shedding_until_ = Time::min();
  bool has_told_ = false;
};

}  // namespace flockwire::server::fg
