#include "server/cluster/callsigns.hpp"

#include <utility>

namespace flockwire::server::cluster {
namespace {

/// A newcomer is let in after this, and put out again if the answer turns out to be no.
constexpr std::chrono::milliseconds claim_patience{400};
/// A callsign that was refused, or is disputed, is claimed again this often.
constexpr std::chrono::seconds claim_pause{1};
constexpr std::chrono::seconds unheld_lifetime{10};

}  // namespace

void Callsigns::set_store_available(bool available) {
  if (std::exchange(is_available_, available) == available) return;
  queue_.clear();
  for (auto& entry : entries_) {
    entry.second.is_queued = false;
    if (entry.second.grant != Grant::refused) enqueue(entry);
  }
}

void Callsigns::enqueue(Entries::value_type& entry) {
  if (!is_available_ || std::exchange(entry.second.is_queued, true)) return;
  queue_.insert(entry.second.is_held ? queue_.end() : queue_.begin(), entry.first);
}

void Callsigns::erase(Entries::iterator entry) {
  if (entry->second.is_held) --held_;
  entries_.erase(entry);
}

Grant Callsigns::ask_for(std::string_view callsign, Time now) {
  auto entry = entries_.find(callsign);
  if (entry == entries_.end()) {
    if (entries_.size() - held_ >= max_unheld || queue_.size() >= held_ + max_unheld) return Grant::granted;
    entry = entries_.emplace(callsign, Entry{.since = now.time_since_epoch() + utc_offset_, .changed_at = now}).first;
    enqueue(*entry);
  }
  Entry& known = entry->second;
  if (known.grant == Grant::refused && now - known.changed_at >= claim_pause) {
    known.changed_at = now;
    known.since = now.time_since_epoch() + utc_offset_;
    enqueue(*entry);
  }
  const bool has_waited = known.grant == Grant::pending && now - known.changed_at >= claim_patience;
  if (!is_available_ || has_waited) known.grant = Grant::granted;
  return known.grant;
}

void Callsigns::hold(std::string_view callsign, Time now) {
  const auto [entry, is_new] =
      entries_.try_emplace(std::string(callsign), Entry{.since = now.time_since_epoch() + utc_offset_});
  entry->second.grant = Grant::granted;
  if (!std::exchange(entry->second.is_held, true)) ++held_;
  if (is_new) enqueue(*entry);
}

void Callsigns::release(std::string_view callsign) {
  // The store goes on naming this server, which tells whoever asks that the callsign is free.
  if (const auto entry = entries_.find(callsign); entry != entries_.end() && entry->second.is_held) erase(entry);
}

void Callsigns::dispute(std::string_view callsign, Time now) {
  const auto entry = entries_.find(callsign);
  if (entry == entries_.end() || !entry->second.is_held || now - entry->second.changed_at < claim_pause) return;
  entry->second.changed_at = now;
  enqueue(*entry);
}

std::optional<Duration> Callsigns::ours_since(std::string_view callsign) const {
  const auto entry = entries_.find(callsign);
  const bool is_ours = entry != entries_.end() && entry->second.grant != Grant::refused;
  return is_ours ? std::optional(entry->second.since) : std::nullopt;
}

std::vector<Claim> Callsigns::take_claims(std::size_t most) {
  std::vector<Claim> claims;
  for (; !queue_.empty() && claims.size() < most; queue_.pop_front()) {
    const auto entry = entries_.find(queue_.front());
    if (entry != entries_.end() && std::exchange(entry->second.is_queued, false))
      claims.push_back({entry->first, entry->second.since, entry->second.is_held});
  }
  return claims;
}

bool Callsigns::settle(const Claim& claim, bool granted, Time now) {
  const auto entry = entries_.find(claim.callsign);
  if (entry == entries_.end() || entry->second.since != claim.since) return false;
  entry->second.grant = granted ? Grant::granted : Grant::refused;
  entry->second.changed_at = now;
  const bool is_lost = !granted && std::exchange(entry->second.is_held, false);
  if (is_lost) --held_;
  return is_lost;
}

void Callsigns::expire(Time now) {
  std::erase_if(entries_, [&](const auto& entry) {
    return !entry.second.is_held && now - entry.second.changed_at > unheld_lifetime;
  });
}

}  // namespace flockwire::server::cluster
