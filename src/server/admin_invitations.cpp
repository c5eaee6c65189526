// The commands of `flockwire admin` that concern invitations.

#include "base/core/text.hpp"
#include "server/admin.hpp"

#include <flockwire/io/event_loop.hpp>

#include <fmt/format.h>

namespace flockwire::server {

Table invitations_table(const Invitations& invitations) {
  Table table{{"callsign", "until", "admitted", "admitted_until"}};
  for (const auto& [key, invitation] : invitations.all()) {
    std::vector<std::string> addresses;
    std::chrono::seconds latest{};
    for (const auto& admission : invitation.admissions) {
      if (!admission) continue;
      if (addresses.empty() || addresses.front() != to_string(admission->address))
        addresses.push_back(to_string(admission->address));
      latest = std::max(latest, admission->until);
    }
    table.rows.push_back({invitation.callsign, describe_time(invitation.until),
                          fmt::format("{}", fmt::join(addresses, " ")),
                          addresses.empty() ? "" : describe_time(latest)});
  }
  return table;
}

void invite(const AdminRequest& request, ServerControl& server, const AdminAnswer& answer) {
  const std::string page = server.report(Detail::totals).pilot_page;
  if (page.empty())
    return answer(Error{"an invitation needs the pilots' page: start the server with --private or --present"});
  const std::string callsign(trim(request.target));
  const bool replaces = server.access().invitations().find(callsign) != nullptr;
  const auto until = std::chrono::ceil<std::chrono::seconds>(io::unix_time()) +
                     (request.seconds > 0 ? std::chrono::seconds{request.seconds} : Invitations::usual_lifetime);
  const auto token = server.access().edit([&](Invitations& invitations) { return invitations.add(callsign, until); });
  if (!token) return answer(token.error());
  const std::string change = fmt::format("invited {} until {}{}", callsign, describe_time(until),
                                         replaces ? "; the earlier link is void" : "");
  // A browser keeps what follows the # to itself, so the token is in no proxy's log, and no preview fetches it.
  const std::string link = fmt::format("{}#{}", page, *token);
  const std::string text =
      request.jsonl ? to_json_lines({{"callsign", "until", "link"}, {{callsign, describe_time(until), link}}})
                    : fmt::format("{}\n{}\n", change, link);
  server.commit_invitations(change, [answer, text](const Result<>& stored) {
    if (stored) return answer(text);
    answer(Error{fmt::format("{}but only until the server restarts: {}", text, stored.error().message)});
  });
}

void revoke(const AdminRequest& request, ServerControl& server, const AdminAnswer& answer) {
  const std::string callsign(trim(request.target));
  if (const auto checked = check_callsign(callsign); !checked) return answer(checked.error());
  if (!server.access().edit([&](Invitations& invitations) { return invitations.remove(callsign); })) {
    return answer(Error{fmt::format("there is no invitation for {}", callsign)});
  }
  const std::string change = "revoked the invitation of " + callsign;
  server.commit_invitations(change, tell_when_stored(change, answer));
}

}  // namespace flockwire::server
