// Every text that the server reads: both kinds of configuration, stored bans, admin requests and a tracker's replies.

#include "protocols/flightgear/gateway/settings.hpp"
#include "protocols/flightgear/gateway/tracker_session.hpp"
#include "server/admin.hpp"

#include <cstdlib>

namespace {

using namespace flockwire;

struct IdleServer final : server::ServerControl {
  server::Report report(server::Detail /*detail*/) const override { return {.participants = {{.name = "A"}}}; }
  const world::World& world() const override { return entities; }
  server::Bans& bans() override { return list; }
  void commit_bans(const std::string& /*change*/, std::function<void(const Result<>&)> done) override { done({}); }
  void reload(std::function<void(const Result<Warnings>&)> done) override { done(Warnings{}); }
  void stop() override {}

  world::World entities;
  server::Bans list;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of({data, size});
  for (const auto parse : {server::parse_toml, server::parse_fgms_conf}) {
    server::Config config;
    if (!parse(text, "file", config)) continue;
    server::fg::read_settings(config, read_server_settings(config, {}));
    std::ignore = config.check();
  }

  IdleServer server;
  std::ignore = server.list.parse(text);
  answer_admin(text, server, [](const std::string& /*reply*/) {});
  server::Bans stored;
  if (!stored.parse(server.list.serialise()) || stored.list().size() != server.list.list().size()) std::abort();

  server::fg::TrackerSession session;
  session.report("report");
  session.connect("greeting", {});
  std::ignore = session.receive(text, {});
  return 0;
}
