#include "base/reliability/reassembler.hpp"

namespace flockwire::reliability {
namespace {

/// A tree node and two heap headers, charged so that tiny fragments are bounded too.
constexpr std::size_t piece_overhead_bytes = 96;

}  // namespace

Assembly Reassembler::add(const Fragment& fragment, Time now, Bytes& whole) {
  if (fragment.index >= fragment.count) return Assembly::inconsistent;
  if (fragment.count > limits_.max_fragments) return Assembly::too_large;
  auto found = partials_.find(fragment.message_id);
  const bool known = found != partials_.end();
  if (known && found->second.count != fragment.count) return Assembly::inconsistent;
  if (known && found->second.pieces.contains(fragment.index)) return Assembly::duplicate;
  if ((known ? found->second.size : 0) + fragment.bytes.size() > limits_.max_message_bytes) {
    if (known) forget(found);
    return Assembly::too_large;
  }

  // A last piece frees memory, so it is always welcome.
  const bool completes = (known ? found->second.pieces.size() : 0) + 1 == fragment.count;
  const std::size_t cost = fragment.bytes.size() + piece_overhead_bytes;
  const bool fits = held_bytes_ + cost <= limits_.max_total_bytes && (known || unfinished() < limits_.max_messages);
  if (!completes && !fits) return Assembly::no_room;

  if (!known) found = partials_.try_emplace(fragment.message_id, Partial{.count = fragment.count}).first;
  Partial& partial = found->second;
  partial.pieces.try_emplace(fragment.index, fragment.bytes.begin(), fragment.bytes.end());
  partial.size += fragment.bytes.size();
  partial.touched = now;
  held_bytes_ += cost;
  if (!completes) return Assembly::stored;

  whole.clear();
  whole.reserve(partial.size);
  for (const auto& piece : partial.pieces) whole.insert(whole.end(), piece.second.begin(), piece.second.end());
  forget(found);
  return Assembly::complete;
}

std::size_t Reassembler::expire(Time now) {
  const std::size_t before = partials_.size();
  for (auto partial = partials_.begin(); partial != partials_.end();) {
    partial = now - partial->second.touched >= limits_.max_idle ? forget(partial) : std::next(partial);
  }
  return before - partials_.size();
}

Reassembler::Partials::iterator Reassembler::forget(Partials::iterator partial) {
  held_bytes_ -= partial->second.size + partial->second.pieces.size() * piece_overhead_bytes;
  return partials_.erase(partial);
}

}  // namespace flockwire::reliability
