// Every text that the server reads: both kinds of configuration, stored bans, admin requests and a tracker's replies.

#include "hub/admin.hpp"
#include "hub/flightgear/settings.hpp"
#include "hub/flightgear/tracker_session.hpp"

#include <cstdlib>

namespace {

using namespace flockwire;

struct IdleServer final : hub::Administered {
  hub::Report report(hub::Detail /*detail*/) const override { return {.participants = {{.name = "A"}}}; }
  const world::World& world() const override { return entities; }
  hub::Bans& bans() override { return list; }
  Result<> commit_bans(const std::string& /*change*/) override { return {}; }
  Result<std::vector<std::string>> reload() override { return std::vector<std::string>{}; }
  void stop() override {}

  world::World entities;
  hub::Bans list;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string_view text = text_of({data, size});
  for (const auto parse : {hub::parse_toml, hub::parse_fgms_conf}) {
    hub::Config config;
    if (!parse(text, "file", config)) continue;
    hub::fg::read_settings(config, read_server_settings(config, {}));
    std::ignore = config.check();
  }

  IdleServer server;
  std::ignore = server.list.parse(text);
  answer_admin(text, server);
  hub::Bans stored;
  if (!stored.parse(server.list.serialise()) || stored.list().size() != server.list.list().size()) std::abort();

  hub::fg::TrackerSession session;
  session.report("report");
  session.connect("greeting", {});
  std::ignore = session.receive(text, {});
  return 0;
}
