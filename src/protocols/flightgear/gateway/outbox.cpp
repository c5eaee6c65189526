#include "protocols/flightgear/gateway/outbox.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::milliseconds load_window{50};
/// Deliveries a second. One datagram at a time, the first costs about a fifth of a core.
constexpr double busy_rate_hz = 50'000;
constexpr double full_hold_rate_hz = 150'000;
/// Few enough that input is read faster than output leaves. A backlog then gathers here, where it makes batches, and
/// not in the socket, where it only waits.
constexpr int receivers_per_turn = 48;

}  // namespace

void Outbox::set_receiver(Slot slot, const Endpoint& to) {
  if (slot >= mailboxes_.size()) mailboxes_.resize(slot + 1);
  if (turns_.size() < mailboxes_.size()) {
    std::rotate(turns_.begin(), turns_.begin() + static_cast<std::ptrdiff_t>(first_turn_), turns_.end());
    first_turn_ = 0;
    turns_.resize(2 * mailboxes_.size());
  }
  mailboxes_[slot].to = to;
}

void Outbox::close(Slot slot) {
  if (slot < mailboxes_.size()) mailboxes_[slot].count = 0;
}

void Outbox::stage(const flightgear::Packet& packet, bool may_pad, Time now, DatagramSink& out) {
  measure_load(now);
  staged_ = static_cast<Letter>(waiting_ == 0 ? 0 : (staged_ + 1U) % store_capacity);
  staged_at_ = now;
  while (waiting_ > 0 && turns_[first_turn_].oldest == staged_) serve_next(out);
  if (staged_ == store_.size()) {
    store_.reserve(store_capacity);
    store_.push_back({packet, may_pad});
  } else {
    store_[staged_] = {packet, may_pad};
  }
  sizes_[staged_] = static_cast<std::uint16_t>(packet.bytes().size());
}

void Outbox::measure_load(Time now) {
  if (now - window_start_ < load_window) return;
  const double rate_hz = static_cast<double>(window_deliveries_) / to_seconds(now - window_start_);
  const double load = std::clamp((rate_hz - busy_rate_hz) / (full_hold_rate_hz - busy_rate_hz), 0.0, 1.0);
  busy_ = load > 0;
  hold_ = from_seconds(load * to_seconds(settings_.max_hold));
  window_start_ = now;
  window_deliveries_ = 0;
}

void Outbox::enqueue(Slot slot) {
  mailboxes_[slot].queued = true;
  turns_[(first_turn_ + waiting_++) % turns_.size()] = {slot, staged_, staged_at_};
}

void Outbox::send_due(Time now, DatagramSink& out) {
  for (int served = 0; served < receivers_per_turn && next_deadline() <= now; ++served) serve_next(out);
}

void Outbox::serve_next(DatagramSink& out) {
  Mailbox& box = mailboxes_[turns_[first_turn_].slot];
  first_turn_ = (first_turn_ + 1) % turns_.size();
  --waiting_;
  box.queued = false;
  empty(box, out);
}

void Outbox::empty(Mailbox& box, DatagramSink& out) {
  const std::span letters(box.letters.data(), std::exchange(box.count, std::uint8_t{0}));
  if (!busy_) {
    for (const Letter letter : letters) send(box.to, letter, size_of(letter), out);
    return;
  }
  // Longest first. An insertion sort keeps equals in order, and needs no memory.
  for (std::size_t i = 1; i < letters.size(); ++i) {
    for (std::size_t j = i; j > 0 && size_of(letters[j]) > size_of(letters[j - 1]); --j) {
      std::swap(letters[j], letters[j - 1]);
    }
  }
  send_in_runs(box.to, letters, out);
}

/// A run is padded to the size of its first message for as long as the padding stays within its share. The message
/// after that ends the run as it is, since the last datagram of a run may be shorter.
void Outbox::send_in_runs(const Endpoint& to, std::span<const Letter> letters, DatagramSink& out) {
  std::size_t run_size = 0;
  double allowance = 0;
  for (const Letter& letter : letters) {
    const std::size_t size = size_of(letter);
    if (run_size == 0) run_size = size;
    const auto padding = static_cast<double>(run_size - size);
    allowance += max_padding_share * static_cast<double>(size);
    const bool pads = settings_.padding && padding <= allowance && &letter != &letters.back();
    const bool continues = padding == 0 || (pads && store_[letter].may_pad);
    send(to, letter, continues ? run_size : size, out);
    if (continues) {
      allowance -= padding;
    } else {
      run_size = 0;
    }
  }
}

void Outbox::send(const Endpoint& to, Letter letter, std::size_t size, DatagramSink& out) {
  flightgear::Packet& packet = store_[letter].packet;
  if (packet.bytes().size() != size) packet.resize(size);
  out.send(to, packet.bytes());
  ++counters_.datagrams;
  counters_.bytes += size;
  counters_.padding_bytes += size - size_of(letter);
}

}  // namespace flockwire::server::fg
