#pragma once

#include "motion/delay_estimator.hpp"
#include "protocols/flightgear/presenter/simulator_feed.hpp"
#include "tools/proxy/server_link.hpp"

#include <vector>

namespace flockwire::proxy {

/// Who is shown in the present. Everyone else is shown slightly in the past, perfectly smooth.
enum class Present : std::uint8_t { nearby, wingmen, everyone, nobody };

struct View {
  Present present = Present::nearby;
  double within_m = 5000;
  /// In the present at any distance, unless nobody is. Letter case is ignored, here and in `delays`.
  std::vector<std::string> wingmen;
  /// One way from a pilot to the server, where the user knows better than our estimate.
  std::vector<std::pair<std::string, Duration>> delays;
};

/// Stands between one FlightGear and its server. Datagrams from `server` are the server's; any others may be the
/// simulator's.
class Proxy final : public Node {
 public:
  Proxy(const Endpoint& server, View view);
  Proxy(const Proxy&) = delete;
  Proxy& operator=(const Proxy&) = delete;

  void receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) override;
  void advance(Time now, DatagramSink& out) override;
  Time next_deadline() const override;

  /// The change is gradual.
  void set_view(View view);
  /// Unix time minus the times we are given.
  void set_utc_offset(Duration offset) { utc_offset_ = offset; }

  /// From that pilot to us.
  motion::DelayEstimate delay_of(std::string_view callsign, const presenter::RemotePilot& pilot) const;
  const Endpoint& server() const { return server_; }
  const View& view() const { return view_; }
  const ServerLink& link() const { return link_; }
  const presenter::SimulatorFeed& feed() const { return feed_; }
  /// Malformed datagrams, and those of a second simulator.
  std::uint64_t refused() const { return refused_; }

 private:
  std::optional<Duration> lead_for(std::string_view callsign, const presenter::RemotePilot& pilot) const;

  Endpoint server_;
  View view_;
  Duration utc_offset_{};
  ServerLink link_;
  presenter::SimulatorFeed feed_;
  std::uint64_t refused_ = 0;
};

}  // namespace flockwire::proxy
