#pragma once

#include "io/worker.hpp"
#include "server/cluster/grid.hpp"
#include "server/cluster/nats.hpp"
#include "server/way_back.hpp"

#include <atomic>
#include <deque>

namespace flockwire::server::cluster {

/// A server's connection to NATS, for the loop's thread. No call waits: other threads connect, publish and subscribe.
/// What cannot be sent in time is dropped, since a late position is of no use.
class Link {
 public:
  struct Message {
    std::string subject;
    Bytes bytes;
    /// These two are only for one that is received.
    std::string reply_to;
    Time arrived_at{};
  };
  struct Events {
    /// The connection has been made, or lost.
    std::function<void()> changed;
    std::function<void(const Message& message, Time now)> received;
    /// After the last `received` for now.
    std::function<void()> received_all;
  };

  /// `subjects` are subscribed to besides the regions.
  Link(io::EventLoop& loop, Settings settings, std::string client_name, std::vector<std::string> subjects,
       Events events);
  /// It waits a moment for what was published.
  ~Link();
  Link(const Link&) = delete;
  Link& operator=(const Link&) = delete;

  /// Null while NATS is away.
  const std::shared_ptr<nats::Connection>& connection() const { return connection_; }
  /// Why it is away, or what it refuses. It names no credentials.
  const std::string& trouble() const { return trouble_; }
  const std::string& address() const { return settings_.urls[url_].address; }
  /// Half the quickest of the last few round trips.
  Duration delay() const;
  Duration latest_round_trip() const { return round_trips_.empty() ? Duration{} : round_trips_.back(); }

  void publish(std::vector<Message> messages);
  /// Subscribes to what those views can see. It does nothing while the last call is still being carried out.
  void look_at(std::vector<world::View> views);

  std::size_t regions() const { return regions_; }
  /// Messages that waited too long to be sent, or found no room on the way in.
  std::uint64_t dropped() const;

 private:
  class Inbox;
  struct Subscribed;
  struct Backlog {
    std::atomic<std::size_t> bytes = 0;
    std::atomic<std::uint64_t> dropped = 0;
  };

  void connect();
  void ping();
  void lose(const Error& why);
  void drain_inbox();

  Settings settings_;
  std::string client_name_;
  std::vector<std::string> subjects_;
  Events events_;
  WayBack way_back_;
  Inbox& inbox_;
  std::shared_ptr<Backlog> backlog_ = std::make_shared<Backlog>();

  std::size_t url_ = 0;
  std::shared_ptr<nats::Connection> connection_;
  /// Only `subscriber_` touches what it points to.
  std::shared_ptr<Subscribed> subscribed_;
  bool is_subscribing_ = false;
  std::size_t regions_ = 0;
  std::string trouble_;
  std::deque<Duration> round_trips_;
  /// For the next ping, or the next attempt to connect.
  io::Timer timer_;

  io::Worker keeper_;
  io::Worker publisher_;
  io::Worker subscriber_;
};

}  // namespace flockwire::server::cluster
