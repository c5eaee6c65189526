#pragma once

#include "protocols/native/frames.hpp"
#include "protocols/native/history.hpp"
#include "protocols/native/message_notes.hpp"

#include <algorithm>
#include <bitset>
#include <unordered_map>
#include <vector>

namespace flockwire::native {

/// Which packets carried which versions to one client. With a View, that tells which of them the client drew from.
/// Interpolating the server's own history would not do: across a lost update, a runner who turns is drawn elsewhere.
class SentVersions {
 public:
  struct Sent {
    Serial packet = 0;
    Round version = 0;
  };

  /// At least the latest `rounds` are remembered.
  explicit SentVersions(std::size_t rounds) : rounds_(rounds) {}

  void on_sent(EntityId entity, Sent sent) {
    std::vector<Sent>& log = entities_[entity];
    if (log.size() >= 2 * rounds_) log.erase(log.begin(), log.begin() + static_cast<std::ptrdiff_t>(rounds_));
    log.push_back(sent);
    acked_.reset(bit_of(sent.packet));
  }
  void on_acked(Serial packet) { acked_.set(bit_of(packet)); }
  void forget(EntityId entity) { entities_.erase(entity); }

  /// Null if the client does not have the entity.
  const std::vector<Sent>* find(EntityId entity) const {
    const auto found = entities_.find(entity);
    return found == entities_.end() ? nullptr : &found->second;
  }

  bool was_held(const std::vector<Sent>& log, Round version, const View& view) const {
    auto sent = std::partition_point(log.begin(), log.end(), [&](const Sent& one) { return one.version < version; });
    for (; sent != log.end() && sent->version == version && sent->packet < view.next_packet; ++sent) {
      const Serial age = view.next_packet - 1 - sent->packet;
      if (age < packets_in_view ? (view.missing_packets >> age & 1) == 0 : acked_[bit_of(sent->packet)]) return true;
    }
    return false;
  }

 private:
  static constexpr std::size_t packets_remembered = 4096;
  static std::size_t bit_of(Serial packet) { return static_cast<std::size_t>(packet) % packets_remembered; }

  std::size_t rounds_;
  std::unordered_map<EntityId, std::vector<Sent>> entities_;
  std::bitset<packets_remembered> acked_;
};

}  // namespace flockwire::native
