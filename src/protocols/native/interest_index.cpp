#include "protocols/native/interest_index.hpp"

#include <cmath>
#include <utility>

namespace flockwire::native {

void InterestIndex::add(const std::shared_ptr<Source>& source) {
  if (free_keys_.empty()) {
    free_keys_.push_back(static_cast<std::uint32_t>(by_key_.size()));
    by_key_.emplace_back();
  }
  source->key = free_keys_.back();
  free_keys_.pop_back();
  by_key_[*source->key] = source;
  source->addition = ++additions_;
  move(*source);
}

void InterestIndex::move(Source& source) {
  if (source.key) interest_.place_sender(*source.key, source.position_m);
}

void InterestIndex::remove(const Source& source) {
  interest_.remove_sender(*source.key);
  free_keys_.push_back(*source.key);
  by_key_[*source.key].reset();
}

bool InterestIndex::refresh(const View& view, SnapshotSender& sender, Round round) {
  ++mark_;
  const world::View seen{view.centre_m, view.range_m.value_or(HUGE_VAL)};
  const auto weight = [&](const Source& source) {
    if (!source.visible_to(view.client)) return 0.0F;
    return !view.range_m || source.belongs_to(view.client) ? 1.0F : world::Interest::weight(seen, source.position_m);
  };
  bool complete = sender.review(round, mark_, weight);
  const auto offer = [&](std::uint32_t key) {
    const std::shared_ptr<Source>& source = by_key_[key];
    if (!source || std::exchange(source->mark, mark_) == mark_ || !source->visible_to(view.client)) return;
    complete = sender.add(source, round, weight(*source)) && complete;
  };
  for (const std::uint32_t key : view.owned_keys) offer(key);
  if (view.range_m) {
    interest_.for_each_sender(seen, offer);
  } else {
    for (std::uint32_t key = 0; key < by_key_.size(); ++key) offer(key);
  }
  return complete;
}

}  // namespace flockwire::native
