#pragma once

#include "protocols/native/snapshot_sender.hpp"
#include "world/interest.hpp"

namespace flockwire::native {

/// Keeps each client's snapshots to the entities that world::Interest finds in its view.
class InterestIndex {
 public:
  struct View {
    ClientId client{};
    Vec3 centre_m{0};
    /// Nothing means every entity.
    std::optional<double> range_m;
    /// Always in view, wherever they are.
    std::span<const std::uint32_t> owned_keys;
  };

  explicit InterestIndex(double cell_m) : interest_(cell_m) {}

  /// Sets the source's `key`.
  void add(const std::shared_ptr<Source>& source);
  void move(Source& source);
  void remove(const Source& source);
  /// Rises with each add(), so a client that sees everything needs no refresh() while it stands still.
  std::uint64_t additions() const { return additions_; }

  /// Adds what has come into view and withdraws what has left. False if something has to wait for a slot.
  bool refresh(const View& view, SnapshotSender& sender, Round round);

 private:
  world::Interest interest_;
  std::vector<std::shared_ptr<Source>> by_key_;
  std::vector<std::uint32_t> free_keys_;
  std::uint64_t additions_ = 0;
  std::uint64_t mark_ = 0;
};

}  // namespace flockwire::native
