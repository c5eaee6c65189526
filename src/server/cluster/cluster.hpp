// What a protocol's gateway sees of the other servers. docs/cluster.md describes the whole.
#pragma once

#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>
#include <flockwire/geo/kinematics.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace flockwire::server::cluster {

/// Random, and new with each run of a server.
enum class ServerId : std::uint64_t {};

/// How something came from another server.
struct Arrival {
  ServerId server{};
  /// From that server to this one, for the fastest messages.
  Duration transit{};
  /// Added to a time on that server's clock, this gives the same moment on ours.
  Duration clock_offset{};
  /// How long it has waited here.
  Duration waited{};
};

enum class Grant : std::uint8_t { granted, pending, refused };

/// A gateway whose own messages must cross the cluster as they are. The entities of any other cross as the world has
/// them, and that gateway need know nothing of it.
class Member {
 public:
  virtual ~Member() = default;
  virtual void on_message(const Arrival& arrival, ByteView message, Time now) = 0;
  /// After the last on_message() for now.
  virtual void on_messages_end() = 0;
  /// An earlier holder has turned up on another server.
  virtual void on_callsign_lost(std::string_view callsign) = 0;
};

class Cluster {
 public:
  virtual ~Cluster() = default;

  /// There is room for one member. Null ends the membership.
  virtual void join(std::string_view protocol, Member* member) = 0;
  /// It reaches the member on each server whose clients can see that position. Nothing is sent while NATS is away.
  virtual void send(const Vec3& position_m, ByteView message) = 0;

  /// Ask with each message until the answer is no longer `pending`, which takes half a second at most. Without NATS
  /// every callsign is granted.
  virtual Grant ask_for(std::string_view callsign, Time now) = 0;
  /// A callsign that was granted lapses after some seconds unless it is held.
  virtual void hold(std::string_view callsign, Time now) = 0;
  virtual void release(std::string_view callsign) = 0;
  /// Another server seems to have a callsign that is held here.
  virtual void dispute(std::string_view callsign, Time now) = 0;

  /// For an operator: its name, as far as that is known, and a few digits of its id.
  virtual std::string name_of(ServerId server) const = 0;
};

}  // namespace flockwire::server::cluster
