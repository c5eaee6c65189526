#pragma once

#include "motion/delay_estimator.hpp"

#include <flockwire/core/address.hpp>

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace flockwire::server::fg {

/// What a pilot's browser measured.
struct LinkCheck {
  Address browser;
  Duration round_trip{};
};

/// What one pilot has chosen, and what is known of their link apart from their clock.
struct Profile {
  /// A new check replaces a typed value, which the pilot may have forgotten.
  void take(const LinkCheck& link_check);
  /// Whether the check came from the simulator's own address.
  bool is_checked() const { return check && check->browser == address; }
  void add_to(motion::DelayEvidence& evidence) const;

  /// The simulator's.
  Address address;
  std::optional<Duration> typed_round_trip;
  std::optional<LinkCheck> check;
  std::optional<Duration> icmp_round_trip;
  std::vector<std::string> wingmen;
  bool wants_compensation = true;
  /// Whether the chat has told them how things stand.
  bool is_briefed = false;
};

/// Keeps profiles through dropouts and restarts of the simulator. One belongs to a callsign at an address, so whoever
/// takes the callsign elsewhere inherits nothing.
class Profiles {
 public:
  /// Beyond these, those that were asked for longest ago are forgotten.
  static constexpr std::size_t max_profiles = 16384;
  static constexpr std::chrono::hours lifetime{12};

  std::shared_ptr<Profile> of(std::string_view callsign, const Address& address, Time now);

 private:
  using Key = std::pair<std::string, Address>;
  struct Entry {
    Key key;
    Time used_at;
    std::shared_ptr<Profile> profile;
  };

  /// The most recently used comes last.
  std::list<Entry> entries_;
  std::map<Key, std::list<Entry>::iterator> index_;
};

}  // namespace flockwire::server::fg
