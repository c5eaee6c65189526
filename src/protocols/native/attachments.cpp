// How an owner attaches an entity to another, and keeps its motion in the world's frame up to date.

#include "protocols/native/peer_state.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::native {
namespace {

Result<> check_chain(EntityTable& table, EntityId child, const Entry& parent) {
  unsigned links = 0;
  for (const Entry* above = &parent; above != nullptr; above = table.find(above->entity.parent)) {
    if (above->entity.id == child)
      return Error{"an entity cannot be attached to itself, even through others", ErrorCode::invalid_argument};
    if (++links > max_attachment_depth) {
      return Error{fmt::format("a chain of attachments may have {} links", max_attachment_depth),
                   ErrorCode::limit_reached};
    }
  }
  return {};
}

/// Saturates, since a double beyond the range of a float has no defined conversion. NaN stays NaN.
float to_float(double value) {
  constexpr double limit = 2.0 * Attachment::max_offset_m;
  return static_cast<float>(std::clamp(value, -limit, limit));
}

/// The child's motion at `stamp`, or when the parent's latest was sampled if that is later.
std::optional<Motion> carried_motion(const Entry& parent, const Attachment& attachment, Duration stamp, double step_m) {
  const motion::Sample carrier = to_sample(parent.history()[0].motion, step_m);
  stamp = std::max(stamp, carrier.stamp);
  return quantise(attachment.carried_by(extrapolate(carrier, stamp)), stamp, step_m);
}

}  // namespace

Result<> Peer::attach(EntityId id, EntityId parent, const Vec3& offset_m, const Quat& attitude, Time since) {
  State& s = *state_;
  const auto entry = s.find_owned(id);
  if (!entry) return entry.error();
  const Entry* carrier = s.table.find(parent);
  if (carrier == nullptr) return s.find_owned(parent).error();
  if (auto fits = check_markable((*entry)->entity.identity); !fits) return fits;
  if (auto sound = check_chain(s.table, id, *carrier); !sound) return sound;

  const Quat turn = attitude / glm::length(attitude);
  const Attachment attachment{parent,
                              to_stamp_us(s.to_stamp(since)),
                              {to_float(offset_m.x), to_float(offset_m.y), to_float(offset_m.z)},
                              {to_float(turn.w), to_float(turn.x), to_float(turn.y), to_float(turn.z)}};
  const auto motion = carried_motion(*carrier, attachment, s.to_stamp(since), s.position_step_m);
  if (!attachment.usable() || !motion) return unusable_state();
  Description description = description_of(**entry);
  description.marks.attachment = attachment;
  s.set_description(**entry, description);
  s.set_motion(**entry, *motion);
  return {};
}

void Peer::State::carry_children(const Entry& parent) {
  if (carry_depth == max_attachment_depth) return;
  ++carry_depth;
  for (const EntityId id : table.children_of(parent.entity.id)) {
    Entry& child = *table.find(id);
    if (child.entity.owner != self || !child.source || child.source->history.size() == 0) continue;
    const Duration last = child.history()[0].motion.stamp();
    const auto motion = carried_motion(parent, *child.attachment(), last, position_step_m);
    if (!motion) continue;
    if (parent.teleports().between(last, motion->stamp())) {
      Description description = description_of(child);
      description.marks.teleported_us = motion->stamp_us;
      set_description(child, description);
    }
    set_motion(child, *motion);
  }
  --carry_depth;
}

}  // namespace flockwire::native
