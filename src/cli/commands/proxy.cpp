#include "base/core/text.hpp"
#include "cli/arguments.hpp"
#include "cli/recording.hpp"
#include "io/host_and_port.hpp"
#include "tools/proxy/run.hpp"

#include <algorithm>

namespace flockwire::cli {
namespace {

/// The first of the name's addresses to answer a ping. If none does, the server may yet start at the preferred one.
Result<Endpoint> choose_multiplayer_server(const std::string& name) {
  const auto all = resolve_argument(name, flightgear::default_port);
  if (!all) return all.error();
  io::EventLoop loop;
  return io::first_to_answer(loop, *all, flightgear::make_ping({}, {}).bytes(), std::chrono::seconds{2})
      .value_or(all->front());
}

Result<> take_pilot_delay(const std::string& text, proxy::View& view) {
  const auto [callsign, value] = split_assignment(text);
  const double ms = parse_number<double>(value).value_or(-1);
  if (callsign.empty() || ms < 0 || ms > 2000)
    return Error{"expected a callsign and 0 to 2000 milliseconds, as in LEAD=40"};
  view.delays.emplace(view.delays.begin(), callsign, from_seconds(ms / 1e3));
  return {};
}

}  // namespace

void add_proxy_command(Command& program) {
  struct Arguments {
    proxy::RunOptions run{.listen = {Address::loopback(), 5001}};
    std::string server;
    std::string present = "nearby";
    std::string time_server;
    std::string release;
    capture::RecorderOptions recording;
  };
  // These are in the order of proxy::Present.
  static const std::vector<std::string> modes{"nearby", "wingmen", "everyone", "nobody"};
  Command& command = program.subcommand("proxy", "Show a pilot's FlightGear the other aircraft where they are now");
  command.is_live = true;
  command.examples = {
      "flockwire proxy --listen 127.0.0.1:5001 --server mp.example.org:5000",
      "flockwire proxy --server mp.example.org --present wingmen --wingman LEAD,TANKER --record sortie.pcap"};
  auto& given = command.arguments<Arguments>();
  add_listen_option(command, given.run.listen, "Where FlightGear sends to (default: 127.0.0.1:5001)");
  command.option("--server", "HOST:PORT", given.server, "The multiplayer server (default port: 5000)").required();
  command
      .option("--present", "", given.present,
              "Who is shown in the present; the rest are slightly in the past, and smooth (default: nearby)")
      .one_of(modes);
  const auto set_within = [&given](double km) { given.run.view.within_m = km * 1e3; };
  command.callback<double>("--within", "KM", "How near is nearby (default: 5)", set_within).between(0, 20000);
  command.custom("--wingman", "CALLSIGN,...", "In the present at any distance",
                 [&given](const std::string& text) { return append_list(text, given.run.view.wingmen); });
  command.custom("--delay", "CALLSIGN=MS", "That pilot's one-way delay to the server, in place of the estimate",
                 [&given](const std::string& text) { return take_pilot_delay(text, given.run.view); });
  command.custom("--true-clock", "CALLSIGN,...", "Their computers keep UTC, however long a link that implies",
                 [&given](const std::string& text) { return append_list(text, given.run.view.true_clocks); });
  command.option("--ntp", "HOST[:PORT]", given.time_server, "Check this computer's clock against that time server");
  command.option("--flightgear", "", given.release, "Your FlightGear's release (default: tell it from its messages)")
      .one_of({"2020.3", "2024.1"});
  add_record_options(command, given.recording);

  command.action = [&given]() -> Result<> {
    if (given.present == "wingmen" && given.run.view.wingmen.empty())
      return usage_error("--present wingmen needs --wingman");
    const auto server = choose_multiplayer_server(given.server);
    if (!server) return server.error();
    given.run.server = *server;
    if (!given.time_server.empty()) {
      const auto time_server = resolve_argument(given.time_server, proxy::NtpClient::default_port);
      if (!time_server) return time_server.error();
      given.run.time_server = *time_server;
    }
    if (!given.release.empty()) {
      given.run.release = given.release == "2020.3" ? presenter::Release::v2020_3 : presenter::Release::v2024_1;
    }
    given.run.view.present =
        static_cast<proxy::Present>(std::find(modes.begin(), modes.end(), given.present) - modes.begin());
    return with_recording(given.recording, [&given](const io::Tap& tap) {
      given.run.server_tap = tap;
      return proxy::run(given.run);
    });
  };
}

}  // namespace flockwire::cli
