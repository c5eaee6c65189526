#pragma once

#include "tools/protocol.hpp"

#include <flockwire/xpmp2/receiver.hpp>

#include <map>

namespace flockwire::tools {

/// For a Receiver that reads a capture, whose beacons go nowhere.
struct NoDatagrams final : DatagramSink {
  void send(const Endpoint& /*to*/, ByteView /*datagram*/) override {}
};

/// Plays XPMP2 datagrams as they were recorded, rewriting only what the user's edits or the speed change.
class Xpmp2Replayer {
 public:
  Xpmp2Replayer();
  void replay(const capture::Datagram& datagram, Playback& playback);

 private:
  /// A sender's address and plugin id.
  using Source = std::pair<Address, std::uint16_t>;

  struct Replayed {
    /// As `track` names it.
    std::string id;
    /// Its latest full record, with the animation since.
    xpmp2::Details details;
    /// The sum of the differences as recorded, and as played.
    geo::Geodetic recorded;
    geo::Geodetic played;
    /// Whether a full record has gone out; not so if the replay starts in mid-capture.
    bool announced = false;
  };

  void note_update(const xpmp2::RemoteAircraft& aircraft);
  Replayed* find(xpmp2::AircraftId id);
  std::uint16_t plugin_id();
  void play_details(Replayed& replayed, const Edits& edits, const Playback& playback);
  void play_position(xpmp2::PositionChange change, Playback& playback);
  void play_records(Playback& playback);

  /// Gives the aircraft the same ids as in `track`, and times without jitter.
  xpmp2::Receiver receiver_;
  std::map<std::pair<Source, xpmp2::AircraftId>, Replayed> replayed_;
  std::map<Source, std::uint16_t> plugin_ids_;
  /// Settings from before the start, which receivers need first.
  std::map<Source, xpmp2::Settings> owed_settings_;
  Source source_;
  std::optional<Time> sampled_at_;
  xpmp2::Message recorded_;
  xpmp2::Message played_;
  Bytes bytes_;
};

}  // namespace flockwire::tools
