#include "protocols/flightgear/gateway/shedder.hpp"

#include <utility>

namespace flockwire::server::fg {
namespace {

constexpr double bytes_per_megabit = 1e6 / 8;
/// Shedding is said to have ended only after this long without any, so that the log does not chatter.
constexpr std::chrono::seconds shedding_quiet_time{10};

double to_bytes_per_s(double mbit_per_s) {
  // Padding counts against a budget too.
  return mbit_per_s > 0 ? mbit_per_s * bytes_per_megabit / (1 + Outbox::max_padding_share) : HUGE_VAL;
}

}  // namespace

void Shedder::share_out() {
  interest_.share_out({.each = to_bytes_per_s(settings_.max_pilot_mbit_s),
                       .total = std::min(to_bytes_per_s(settings_.max_total_mbit_s), control_.capacity())});
}

void Shedder::review(Time now) {
  const double seconds = to_seconds(now - std::exchange(reviewed_at_, now));
  const OutboxCounters& sent = outbox_.counters();
  const std::uint64_t sent_bytes = sent.bytes - sent.padding_bytes + header_bytes * sent.datagrams;
  control_.review({.received = static_cast<double>(std::exchange(received_bytes_, 0)) / seconds,
                   .sent = static_cast<double>(sent_bytes - std::exchange(sent_bytes_, sent_bytes)) / seconds,
                   .demanded = interest_.census().demanded_bytes_per_s,
                   .allowed = interest_.census().allowed_bytes_per_s},
                  !has_cheaper_work_);
  share_out();
  if (std::exchange(shed_, interest_.shed()) != interest_.shed()) shedding_until_ = now + shedding_quiet_time;
}

std::string Shedder::describe() const {
  const world::Interest::Census& census = interest_.census();
  if (census.rationed == 0) return "Messages were late, so some for distant aircraft were left out";
  const bool by_machine = control_.capacity() < to_bytes_per_s(settings_.max_total_mbit_s);
  std::string text = fmt::format("{}, {} pilot(s) get distant aircraft less often",
                                 by_machine ? "Under load" : "Within the bandwidth budget", census.rationed);
  if (census.left_out >= census.rationed)
    text += fmt::format(", and on average do not see the farthest {}", census.left_out / census.rationed);
  if (census.least_share < 1)
    text += fmt::format("; even the nearest come at as little as {:.0f}% of their rate", 100 * census.least_share);
  return text;
}

void Shedder::tell(Log& log, Time now) {
  if (std::exchange(has_told_, is_shedding(now)) == is_shedding(now)) return;
  if (has_told_) log.warning("shedding has begun; 'flockwire admin status' says how much. {}", describe());
  if (!has_told_) log.info("shedding has ended: every pilot gets every message again");
}

void Shedder::report(Report& report, Time now) const {
  const world::Interest::Census census = is_shedding(now) ? interest_.census() : world::Interest::Census{};
  const bool is_idle = now - reviewed_at_ > shedding_quiet_time;
  report.counter("flightgear_shed_total", "Datagrams left out under load or within a budget", interest_.shed());
  report.gauge("flightgear_rationed_pilots", "Pilots who get distant aircraft less often", census.rationed);
  report.gauge("flightgear_left_out_aircraft", "Aircraft in range that are not sent at all, summed over the pilots",
               census.left_out);
  report.gauge("flightgear_nearest_rate_ratio",
               "The part of their nearest aircraft's messages that the worst-served pilots get", census.least_share);
  report.counter("flightgear_late_total", "Messages that had waited so long that they went to fewer pilots",
                 control_.late_messages());
  report.gauge("flightgear_lateness_seconds", "The longest that a message has lately waited, beyond max_hold_ms",
               is_idle ? 0 : to_seconds(control_.lateness()));
  if (!is_shedding(now)) return;
  report.alerts.push_back(fmt::format("{}. Messages have lately been up to {:.0f} ms late", describe(),
                                      1e3 * to_seconds(control_.lateness())));
  report.status.push_back(report.alerts.back());
}

}  // namespace flockwire::server::fg
