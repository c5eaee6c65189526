#pragma once

#include "protocols/flightgear/gateway/pilot.hpp"

#include <memory>
#include <unordered_map>

namespace flockwire::server::fg {

/// The pilots by callsign and by slot. A Pilot stays where it is until it is removed.
class Roster {
 public:
  Pilot* find(std::string_view callsign) const;
  /// The slot must be in use.
  Pilot& at(world::Slot slot) const { return *slots_[slot]; }
  /// The callsign must be free.
  Pilot& add(std::string_view callsign, const Origin& origin, Time now);
  void remove(const Pilot& pilot);

  std::size_t size() const { return by_callsign_.size(); }
  std::size_t count(Presence presence) const { return counts_[static_cast<std::size_t>(presence)]; }
  /// Of the remote ones.
  std::size_t count_in_cluster() const { return in_cluster_; }
  void set_origin(Pilot& pilot, const Origin& origin);

  /// `visit` may remove the pilot that it is given.
  template <class Visit>
  void for_each(Visit visit) const {
    for (const auto& pilot : slots_) {
      if (pilot) visit(*pilot);
    }
  }
  std::vector<const Pilot*> in_order_of_joining() const;

 private:
  struct SeededHash {
    std::size_t operator()(std::uint64_t key) const noexcept;
  };

  std::vector<std::unique_ptr<Pilot>> slots_;
  std::vector<world::Slot> free_slots_;
  std::unordered_map<std::uint64_t, Pilot*, SeededHash> by_callsign_;
  std::array<std::size_t, 3> counts_{};
  std::size_t in_cluster_ = 0;
  std::uint64_t joined_ = 0;
};

}  // namespace flockwire::server::fg
