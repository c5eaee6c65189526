#pragma once

#include "server/cluster/cluster.hpp"

#include <deque>
#include <map>
#include <optional>
#include <vector>

namespace flockwire::server::cluster {

/// A request to have the store name this server as a callsign's holder.
struct Claim {
  std::string callsign;
  /// Unix time.
  Duration since{};
  /// A pilot who is flying already takes the callsign from a later holder. A newcomer takes it from nobody.
  bool is_flying = false;
};

/// This server's side of the callsigns: which it has asked for, holds or was refused, and which claims are still to be
/// put to the store. Cluster describes the calls of the same names.
class Callsigns {
 public:
  /// Of those that are not held. Past this, a newcomer is let in first and claimed for afterwards.
  static constexpr std::size_t max_unheld = 10'000;

  /// When the store comes back, all that is held is claimed again: others may have taken it, or the store lost it.
  void set_store_available(bool available);
  /// Unix time minus the times that it is given.
  void set_utc_offset(Duration offset) { utc_offset_ = offset; }

  Grant ask_for(std::string_view callsign, Time now);
  void hold(std::string_view callsign, Time now);
  void release(std::string_view callsign);
  void dispute(std::string_view callsign, Time now);
  /// For another server that wants it.
  std::optional<Duration> ours_since(std::string_view callsign) const;

  bool has_claims() const { return is_available_ && !queue_.empty(); }
  /// Newcomers' claims come first.
  std::vector<Claim> take_claims(std::size_t most);
  /// Says whether a pilot who holds the callsign must now give it up.
  bool settle(const Claim& claim, bool granted, Time now);
  /// Call it about once a second.
  void expire(Time now);

 private:
  struct Entry {
    Grant grant = Grant::pending;
    Duration since{};
    /// When the grant last changed, or it was last disputed.
    Time changed_at{};
    bool is_held = false;
    bool is_queued = false;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;

  void enqueue(Entries::value_type& entry);
  void erase(Entries::iterator entry);

  bool is_available_ = false;
  Duration utc_offset_{};
  Entries entries_;
  std::size_t held_ = 0;
  std::deque<std::string> queue_;
};

}  // namespace flockwire::server::cluster
