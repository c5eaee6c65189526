// Every text that the server reads: both kinds of configuration, stored bans and invitations, the cluster's
// copy of those, admin requests, a tracker's replies, the messages of the pilots' page, forwarded addresses and ICMP
// replies.

#include "base/core/text.hpp"
#include "io/echo_socket.hpp"
#include "protocols/flightgear/gateway/page/pilot_page.hpp"
#include "protocols/flightgear/gateway/tracker_session.hpp"
#include "server/admin.hpp"
#include "server/cluster/credentials.hpp"
#include "server/cluster/rules.hpp"
#include "server/cluster/settings.hpp"

#include <cstdlib>

namespace {

using namespace flockwire;

struct IdleServer final : server::ServerControl {
  server::Report report(server::Detail /*detail*/) const override {
    return {.pilot_page = "page", .participants = {{.name = "A"}}};
  }
  const world::World& world() const override { return entities; }
  server::Bans& bans() override { return list; }
  void commit_bans(const std::string& /*change*/, std::function<void(const Result<>&)> done) override { done({}); }
  server::Access& access() override { return admitted; }
  void commit_invitations(const std::string& /*change*/, std::function<void(const Result<>&)> done) override {
    done({});
  }
  void commit_rules(const std::string& /*change*/, std::function<void(const Result<>&)> done) override { done({}); }
  void reload(std::function<void(const Result<Warnings>&)> done) override { done(Warnings{}); }
  void stop() override {}

  world::World entities;
  server::Bans list;
  server::Access admitted;
};

/// Each line is a message.
void visit_page(std::string_view text, IdleServer& idle) {
  server::Refusals refusals;
  server::Log log;
  server::fg::Server server({idle.entities, idle.list, idle.admitted, refusals, log}, {});
  const server::fg::PageFacts facts{.server_name = std::string(text)};
  server::fg::PageVisit visit({Address::loopback()});
  visit.answer({"open"}, {server, idle.admitted, facts}, {});
  for (const std::string_view line : split(text, '\n'))
    visit.answer({std::string(line)}, {server, idle.admitted, facts}, {});
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of({data, size});
  for (const auto parse : {server::parse_toml, server::parse_fgms_conf}) {
    server::Config config;
    if (!parse(text, "file", config)) continue;
    const server::ServerSettings settings = read_server_settings(config, {});
    server::fg::read_settings(config, settings);
    server::fg::read_page_settings(config, settings, is_private(config));
    read_access_rules(config);
    server::cluster::read_settings(config);
    std::ignore = config.check();
  }

  IdleServer server;
  std::ignore = server.list.parse(text);
  answer_admin(text, server, [](const std::string& /*reply*/) {});
  server::Bans stored;
  if (!stored.parse(server.list.serialise()) || stored.list().size() != server.list.list().size()) std::abort();

  server::Invitations invited;
  std::ignore = invited.parse(text);
  server::Invitations kept;
  if (!kept.parse(invited.serialise()) || kept.serialise() != invited.serialise()) std::abort();
  std::ignore = server::cluster::NatsUrl::parse(text);
  std::ignore = server::cluster::Credentials::parse(text);
  std::ignore = server::cluster::parse_agreed(text);
  // What one server stores, the others must be able to take.
  for (const auto& [key, line] : server::cluster::rules_of(server.list, invited)) {
    if (!server::cluster::is_sound_rule(key, line)) std::abort();
  }
  visit_page(text, server);
  server::web::find_client(Address::loopback(), text,
                           server::SubnetSet(std::array{*server::Subnet::parse("0.0.0.0/0")}));
  io::read_echo_reply({data, size});

  server::fg::TrackerSession session;
  session.report("report");
  session.connect("greeting", {});
  std::ignore = session.receive(text, {});
  return 0;
}
