#include "protocols/flightgear/gateway/neighbours.hpp"

#include <algorithm>

namespace flockwire::server::fg {

void Neighbours::place(Slot slot, const Vec3& position_m, double range_m) {
  if (slot >= anchors_.size()) grow_to_hold(slot);
  const double reach_m = range_m + 2 * slack_m;
  const Anchor fresh{position_m, range_m < 0 ? -1 : reach_m * reach_m, true};
  const Anchor& old = anchors_[slot];
  const Vec3 moved = position_m - old.position_m;
  if (!old.present || old.reach_m2 != fresh.reach_m2 || glm::dot(moved, moved) >= slack_m * slack_m) {
    move_anchor(slot, fresh);
  }
}

void Neighbours::remove(Slot slot) {
  if (slot < anchors_.size()) move_anchor(slot, {});
  while (!anchors_.empty() && !anchors_.back().present) anchors_.pop_back();
}

void Neighbours::move_anchor(Slot slot, const Anchor& to) {
  const Anchor from = anchors_[slot];
  // The old anchors say what each bit is now, which spares reading a column that is spread over all the memory.
  for (const Slot listener : listeners_) {
    const bool heard = anchors_[listener].hears(to);
    if (listener != slot && heard != anchors_[listener].hears(from)) set_bit(slot, listener, heard);
  }
  for (std::size_t sender = 0; (from.listens() || to.listens()) && sender < anchors_.size(); ++sender) {
    const bool hears = to.hears(anchors_[sender]);
    if (sender != slot && hears != from.hears(anchors_[sender])) set_bit(sender, slot, hears);
  }
  if (to.listens() && !from.listens()) listeners_.push_back(slot);
  if (from.listens() && !to.listens()) std::erase(listeners_, slot);
  anchors_[slot] = to;
}

void Neighbours::set_bit(std::size_t sender, std::size_t listener, bool value) {
  std::uint64_t& word = bits_[sender * row_words_ + listener / 64];
  const std::uint64_t bit = std::uint64_t{1} << listener % 64;
  word = value ? word | bit : word & ~bit;
}

void Neighbours::grow_to_hold(Slot slot) {
  if (slot >= 64 * row_words_) {
    constexpr std::size_t step_words = 16;
    const std::size_t words = (slot / 64 / step_words + 1) * step_words;
    std::vector<std::uint64_t> wider(64 * words * words);
    for (std::size_t row = 0; row < anchors_.size(); ++row) {
      std::copy_n(&bits_[row * row_words_], row_words_, &wider[row * words]);
    }
    bits_ = std::move(wider);
    row_words_ = words;
  }
  anchors_.resize(slot + 1);
}

}  // namespace flockwire::server::fg
