#include "protocols/native/client_ticks.hpp"

#include <algorithm>
#include <utility>

namespace flockwire::native {
namespace {

// The share of updates that come before the view needs them, and of rounds in which no input is late. A late update
// costs a moment of extrapolation, while a late input costs a correction.
constexpr double updates_in_time = 0.98;
constexpr double inputs_in_time = 0.997;
/// Until the link has been measured, the view is this many rounds behind, and inputs this many ticks ahead, on top of a
/// generous guess at the delay one way.
constexpr int first_view_rounds = 2;
constexpr int first_input_ticks = 3;
/// Older inputs are left out of a frame that would be longer.
constexpr std::size_t max_inputs_frame_bytes = 600;
/// The server ignores inputs that are later than a second, so it has nothing to say of older ones.
constexpr std::size_t max_timed_inputs = 512;
/// In steps of position.
constexpr double prediction_tolerance = 0.1;
/// A quaternion need not be of unit length, but products of it must stay finite.
constexpr double longest_attitude = 1e6;
/// A predicted spawn is given up this long after the server's own should have come.
constexpr Duration spawn_patience = std::chrono::milliseconds{500};

Duration generous_one_way(const Connection& connection) {
  return connection.stats().round_trip * 3 / 4;
}

Error no_ticks(bool connected) {
  if (!connected) return {"not connected", ErrorCode::not_connected};
  return {"the server has no ticks: it needs the option `tick_hz`", ErrorCode::unsupported};
}

}  // namespace

View ClientTicks::take_view(Time frame) {
  if (!terms || !connection) return {self, to_stamp(frame)};
  if (!view_delay) {
    const Duration guess = generous_one_way(*connection) + first_view_rounds * round_interval;
    view_delay = std::make_unique<AdaptiveDelay>(updates_in_time, Duration{}, guess, frame);
  }
  // It is rounded as it will be on the wire, so that the server works from the same number.
  const Duration stamp = from_stamp_us(to_stamp_us(to_stamp(frame) - view_delay->steer(frame)));
  const Acks acks = connection->acks(frame);
  const View view{self, view_ ? std::max(stamp, view_->stamp) : stamp, acks.next,
                  static_cast<std::uint16_t>(acks.missing)};
  view_ = view;
  viewed_at_ = frame;
  return view;
}

std::optional<Kinematics> ClientTicks::seen_pose(Entry& entry, const View& view) {
  if (entry.source || entry.ahead || predictor.predicts(entry.entity.id)) return present_pose(entry, viewed_at_);
  return pose_among(entry.history(), entry.until_its_end(view.stamp), position_step_m, entry.teleports(),
                    [](const Version& /*any*/) { return true; });
}

Result<> ClientTicks::set_input(const Payload& input) {
  if (!terms || !ticks.runs()) return no_ticks(terms.has_value());
  if (auto fits = check_size(input, "input", max_input_bytes); !fits) return fits;
  if (auto encoded = encode_untrusted(input); !encoded) return encoded;
  encoded_input_ = scratch;
  input_ = input;
  return {};
}

std::optional<Tick> ClientTicks::take_tick(Time frame) {
  if (!terms || !connection || !ticks.runs()) return std::nullopt;
  if (!input_lead_) {
    const Duration guess = generous_one_way(*connection) + first_input_ticks * ticks.period;
    input_lead_ = std::make_unique<AdaptiveDelay>(inputs_in_time, ticks.period / 2, guess, frame);
  }
  lead = input_lead_->steer(frame);
  const auto number = ticks.take(to_stamp(frame) + lead);
  if (!number) return std::nullopt;
  // Waiting for the next frame is part of an input's delay, but a hitch is no reason to send later ones sooner.
  sent_ahead_[*number] = std::clamp(*number * ticks.period - to_stamp(frame) + ticks.period, Duration{}, lead);
  if (sent_ahead_.size() > max_timed_inputs) sent_ahead_.erase(sent_ahead_.begin());
  send_input(*number);
  observe({.from = self, .tick = number}, encoded_input_);
  const Tick tick = ticks.describe(*number, clock_offset);
  predictor.advance(tick, input_);
  return tick;
}

void ClientTicks::send_input(std::int64_t tick) {
  InputsFrame& frame = unacknowledged_;
  if (frame.first_tick + std::ssize(frame.entries) != tick) frame = {.first_tick = tick};
  frame.entries.push_back({encoded_input_, view_});
  frame.confirmed_tick = confirmed_tick_.value_or(-max_signed);
  Bytes body = frame.encode();
  while (frame.entries.size() > max_inputs_in_frame || body.size() > max_inputs_frame_bytes) {
    frame.entries.erase(frame.entries.begin());
    ++frame.first_tick;
    body = frame.encode();
  }
  if (connection) connection->send_ticks(std::move(body));
}

bool ClientTicks::on_ticks(ByteView body) {
  const auto report = ReportFrame::decode(body);
  if (!report || !ticks.runs() || !quantise(report->state, {}, position_step_m)) return false;
  if (glm::length(report->state.attitude) > longest_attitude) return false;
  const auto timed = report->tightest ? sent_ahead_.find(report->tightest->tick) : sent_ahead_.end();
  if (report->tightest && timed != sent_ahead_.end())
    input_lead_->observe(timed->second - report->tightest->spare, now);
  for (InputsFrame& frame = unacknowledged_; !frame.entries.empty() && frame.first_tick <= report->newest_input;
       ++frame.first_tick) {
    frame.entries.erase(frame.entries.begin());
  }
  if (report->tick >= confirmed_tick_) take_character(*report);
  return true;
}

void ClientTicks::take_character(const ReportFrame& report) {
  confirmed_tick_ = report.tick;
  truth_.entity = report.entity;
  truth_.state = report.state;
  if (report.private_state) decode_payload(*report.private_state, messages, clock_offset, truth_.private_state);
  const bool teleported = std::exchange(teleported_us_, report.teleported_us) != report.teleported_us;
  if (report.entity == EntityId{}) return predictor.drop_character();
  if (predictor.confirm(report.tick, truth_, teleported, prediction_tolerance * position_step_m))
    ++counters.corrections;
}

std::optional<Kinematics> ClientTicks::predicted_pose(const Entry& entry, Time frame) {
  const auto& last = ticks.last();
  if (!last || !predictor.predicts(entry.entity.id)) return std::nullopt;
  const double fraction = to_seconds(to_stamp(frame) + lead - *last * ticks.period) / to_seconds(ticks.period);
  return predictor.show(to_stamp(frame), ticks.describe(*last + 1, clock_offset), fraction, input_);
}

const Payload* ClientTicks::private_state(EntityId id) const {
  if (!terms || id == EntityId{} || id != truth_.entity) return ClientEntities::private_state(id);
  return is_blank(truth_.private_state) ? nullptr : &truth_.private_state;
}

Result<EntityId> ClientTicks::predict_spawn(const world::Identity& identity, const Kinematics& state) {
  if (!terms || !connection || !ticks.runs()) return no_ticks(terms.has_value());
  const auto& last = ticks.last();
  if (!last) return Error{"no tick has been taken yet", ErrorCode::not_permitted};
  if (auto fits = check_markable(identity); !fits) return fits.error();
  const auto motion = quantise(state, *last * ticks.period, position_step_m);
  if (!motion) return unusable_state();
  return add_prediction(identity, *motion, *last, now + lead + connection->stats().round_trip + spawn_patience);
}

}  // namespace flockwire::native
