#include "protocols/flightgear/gateway/page/page_visit.hpp"

#include "base/core/text.hpp"
#include "server/state_file.hpp"

#include <nlohmann/json.hpp>

namespace flockwire::server::fg {
namespace {

constexpr std::size_t nonce_digits = 12;

nlohmann::json page_error(const std::string& sentence) {
  return {{"error", sentence}};
}

nlohmann::json void_invitation() {
  return page_error("This invitation is incomplete, too old or revoked. Ask for a new link.");
}

/// A simulator may be flying on the strength of an earlier visit from its own address, which this one is to replace.
void keep_simulator_admitted(const Invitation& invitation, const PageVisit::Surroundings& around) {
  const auto& browser = invitation.admissions.at(static_cast<std::size_t>(Admitted::browser));
  bool is_flying = false;
  around.server.roster().for_each([&](const Pilot& pilot) {
    is_flying = is_flying || (browser && pilot.origin.endpoint.address == browser->address &&
                              callsign_key(pilot.callsign.full_text()) == callsign_key(invitation.callsign));
  });
  if (is_flying) around.access.admit(TokenHash(invitation.token_hash), Admitted::simulator, Address(browser->address));
}

}  // namespace

std::optional<std::string> PageVisit::answer(const web::SocketMessage& message, const Surroundings& around, Time now) {
  std::string_view argument = message.text;
  const std::string_view word = take_word(argument);
  const std::string nonce = std::exchange(nonce_, {});
  nlohmann::json reply;
  if (word == "open") {
    reply = open(argument, around);
  } else if (is_open_ && word == "ping") {
    reply["nonce"] = nonce_ = random_text("0123456789", nonce_digits);
  } else if (word == "pong" && !nonce.empty() && argument == nonce) {
    ++round_trips_;
    least_round_trip_ = std::min(least_round_trip_, message.since_answer);
    reply["round_trip_ms"] = 1e3 * to_seconds(least_round_trip_);
  } else if (is_open_ && word == "finish" && ++codes_ <= most_codes) {
    reply = finish(argument, around, now);
  } else if (is_open_ && word == "status") {
    reply = status(around);
  } else {
    return std::nullopt;
  }
  return reply.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

nlohmann::json PageVisit::open(std::string_view token, const Surroundings& around) {
  const Invitation* invitation = token.empty() ? nullptr : around.access.invitations().find(hash_token(token));
  if (!token.empty() && invitation == nullptr) return void_invitation();
  const bool is_known = client_.is_hidden ? !around.access.is_private() : around.access.knows(client_.address);
  if (invitation == nullptr && !is_known)
    return page_error("This server is private. Ask its operator for an invitation.");
  is_open_ = true;
  const auto& [name, host, port, compensates] = around.facts;
  nlohmann::json reply{{"server", name}, {"host", host}, {"port", port}, {"compensates", compensates}};
  if (invitation == nullptr) return reply;
  invitation_ = invitation->token_hash;
  reply["callsign"] = invitation->callsign;
  reply["hours"] = Invitations::admission_time.count();
  return reply;
}

nlohmann::json PageVisit::finish(std::string_view callsign, const Surroundings& around, Time now) {
  const Invitation* invitation = invitation_ ? around.access.invitations().find(*invitation_) : nullptr;
  if (invitation_ && invitation == nullptr) return void_invitation();
  Ticket ticket{invitation != nullptr ? invitation->callsign : std::string(callsign), {}, invitation_};
  if (const auto checked = check_callsign(ticket.callsign); !checked) return page_error(checked.error().message + '.');
  if (round_trips_ >= least_round_trips)
    ticket.check = {client_.is_hidden ? Address{} : client_.address, least_round_trip_};

  if (around.server.bans().blocks(client_.address) || around.server.bans().blocks_name(ticket.callsign))
    return page_error("You are banned from this server.");
  if (invitation != nullptr) keep_simulator_admitted(*invitation, around);
  // The link proves whose browser this is, so a simulator at the same address needs no code.
  const bool admits =
      invitation_ && !client_.is_hidden && around.access.admit(*invitation_, Admitted::browser, client_.address);
  if (admits && ticket.check)
    around.server.cockpit().profiles.of(ticket.callsign, client_.address, now)->take(*ticket.check);
  callsign_ = ticket.callsign;
  code_ = around.server.cockpit().codes.issue(std::move(ticket), client_.address, now);
  return {{"code", code_},
          {"minutes", JoinCodes::lifetime.count()},
          {"admitted", admits && client_.address.is_v4()},
          {"ipv6", !client_.address.is_v4()}};
}

nlohmann::json PageVisit::status(const Surroundings& around) const {
  std::optional<Address> simulator = around.server.cockpit().codes.redeemer(code_);
  const Pilot* pilot = around.server.roster().find(callsign_);
  if (!simulator && invitation_ && pilot != nullptr && pilot->origin.endpoint.address == client_.address) {
    simulator = client_.address;
  }
  return {{"joined", simulator.has_value()}, {"same_path", simulator == client_.address && !client_.is_hidden}};
}

}  // namespace flockwire::server::fg
