// The pilots' page talks to the server over a WebSocket. Each of its messages is a word, and gets a JSON object:
//
//   open [TOKEN]       The server's settings, and the callsign that the invitation is for.
//   ping               A nonce, which the page sends back at once as `pong NONCE`. The server times that, so the page
//   pong NONCE         can make its link look longer than it is, but not shorter.
//   finish CALLSIGN    Admits an invited pilot, and gives the code to type in the simulator's chat.
//   status             Whether that has been done, and from which address.
//
// An answer with `error` has a sentence for the pilot.
#pragma once

#include "protocols/flightgear/gateway/server.hpp"
#include "server/web/http_server.hpp"

#include <nlohmann/json_fwd.hpp>

namespace flockwire::server::fg {

/// What the page tells of the server.
struct PageFacts {
  std::string server_name;
  /// Empty if it is the page's own.
  std::string host;
  std::uint16_t port = 0;
  bool compensates = false;
};

/// One browser's conversation with the page.
class PageVisit {
 public:
  /// With fewer, the quickest may still be far slower than the path allows.
  static constexpr int least_round_trips = 10;
  static constexpr int most_codes = 8;

  struct Surroundings {
    Server& server;
    Access& access;
    const PageFacts& facts;
  };

  explicit PageVisit(const web::Client& client) : client_(client) {}

  /// Nothing if the message is none of the page's.
  std::optional<std::string> answer(const web::SocketMessage& message, const Surroundings& around, Time now);

 private:
  nlohmann::json open(std::string_view token, const Surroundings& around);
  nlohmann::json finish(std::string_view callsign, const Surroundings& around, Time now);
  nlohmann::json status(const Surroundings& around) const;

  web::Client client_;
  bool is_open_ = false;
  std::optional<TokenHash> invitation_;
  /// That of the last answer, if it was to a ping.
  std::string nonce_;
  int round_trips_ = 0;
  Duration least_round_trip_ = Duration::max();
  int codes_ = 0;
  std::string code_;
  std::string callsign_;
};

}  // namespace flockwire::server::fg
