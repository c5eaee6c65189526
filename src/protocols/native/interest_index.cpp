#include "protocols/native/interest_index.hpp"

namespace flockwire::native {
namespace {

/// An entity is kept a little beyond the range, so that one on the edge does not flicker.
constexpr double leaving_range = 1.1;

/// Under a tight budget, an entity at the centre is sent five times as often as one at the edge.
float nearness(const InterestIndex::View& view, const Source& source) {
  if (!view.range_m || source.owner == view.client) return 1;
  const double distance_m = glm::distance(source.position_m, view.centre_m);
  if (distance_m >= *view.range_m * leaving_range) return 0;
  return static_cast<float>(1 / (1 + 4 * distance_m / *view.range_m));
}

}  // namespace

void InterestIndex::add(const std::shared_ptr<Source>& source) {
  if (free_keys_.empty()) {
    free_keys_.push_back(static_cast<std::uint32_t>(by_key_.size()));
    by_key_.emplace_back();
  }
  source->key = free_keys_.back();
  free_keys_.pop_back();
  by_key_[*source->key] = source;
  ++additions_;
  grid_.place(*source->key, source->indexed_at_m = source->position_m);
}

void InterestIndex::move(Source& source) {
  if (!source.key || glm::distance(source.position_m, source.indexed_at_m) < slack_m_) return;
  grid_.place(*source.key, source.indexed_at_m = source.position_m);
}

void InterestIndex::remove(const Source& source) {
  grid_.remove(*source.key);
  free_keys_.push_back(*source.key);
  by_key_[*source.key].reset();
}

bool InterestIndex::refresh(const View& view, SnapshotSender& sender, Tick tick) {
  ++mark_;
  bool complete = sender.review(tick, mark_, [&](const Source& source) { return nearness(view, source); });
  const auto offer = [&](std::uint32_t key) {
    const std::shared_ptr<Source>& source = by_key_[key];
    if (!source || std::exchange(source->mark, mark_) == mark_) return;
    const bool owned = source->owner == view.client;
    if (view.range_m && !owned && glm::distance(source->position_m, view.centre_m) >= *view.range_m) return;
    complete = sender.add(source, tick, nearness(view, *source)) && complete;
  };
  for (const std::uint32_t key : view.owned_keys) offer(key);
  if (view.range_m) {
    grid_.for_each_within(view.centre_m, *view.range_m + slack_m_, offer);
  } else {
    for (std::uint32_t key = 0; key < by_key_.size(); ++key) offer(key);
  }
  return complete;
}

}  // namespace flockwire::native
