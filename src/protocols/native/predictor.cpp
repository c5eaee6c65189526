#include "protocols/native/predictor.hpp"

#include <algorithm>

namespace flockwire::native {
namespace {

/// Two seconds at the highest rate. It bounds the memory, and the work of one replay.
constexpr std::size_t max_predicted_ticks = 480;
constexpr double agreed_angle_rad = 1e-4;

/// Two machines may round the same step differently, so the numbers need not be equal. The velocity may be off by as
/// much in a second as the position.
bool characters_agree(const Character& ours, const Character& theirs, double tolerance_m) {
  const Kinematics& a = ours.state;
  const Kinematics& b = theirs.state;
  return glm::distance(a.position_m, b.position_m) <= tolerance_m &&
         glm::distance(a.velocity_mps, b.velocity_mps) <= tolerance_m &&
         geo::angle_between_rad(a.attitude, b.attitude) <= agreed_angle_rad &&
         glm::distance(a.body_rate_radps, b.body_rate_radps) <= agreed_angle_rad &&
         ours.private_state.bytes == theirs.private_state.bytes;
}

}  // namespace

void CharacterPredictor::advance(const Tick& tick, const Payload& input) {
  if (!step_) return;
  if (present_) step_(*present_, input, tick);
  if (records_.size() >= max_predicted_ticks) records_.pop_front();
  records_.push_back({tick, input, present_.value_or(Character{})});
}

bool CharacterPredictor::confirm(std::int64_t tick, const Character& truth, bool teleported, double tolerance_m) {
  while (!records_.empty() && records_.front().tick.number < tick) records_.pop_front();
  const bool known = predicts(truth.entity);
  const bool recorded = !records_.empty() && records_.front().tick.number == tick;
  if (known && characters_agree(recorded ? records_.front().after : confirmed_, truth, tolerance_m)) return false;

  Character replayed = confirmed_ = truth;
  for (Record& record : records_) {
    if (record.tick.number > tick) step_(replayed, record.input, record.tick);
    record.after = replayed;
  }
  if (known && present_ && shown_ && !teleported) {
    const double speed_mps =
        std::max(glm::length(present_->state.velocity_mps), glm::length(replayed.state.velocity_mps));
    fade_ = {fade_.apply(present_->state, *shown_), replayed.state, *shown_, speed_mps};
  } else {
    fade_ = {};
  }
  present_ = std::move(replayed);
  return known;
}

Kinematics CharacterPredictor::show(Duration stamp, const Tick& coming, double fraction, const Payload& input) {
  if (!present_) return {};
  shown_ = std::max(shown_.value_or(stamp), stamp);
  preview_ = *present_;
  step_(preview_, input, coming);
  return fade_.apply(blend(present_->state, preview_.state, fraction), stamp);
}

}  // namespace flockwire::native
