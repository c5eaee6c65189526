#include "cli/arguments.hpp"
#include "io/console.hpp"
#include "io/link_emulator.hpp"

namespace flockwire::cli {
namespace {

struct NetsimArguments {
  io::LinkEmulator::Options emulator{.listen = {Address::loopback(), 5100}};
  std::string server;
  std::string preset;
  std::string direction = "both";
  std::optional<double> delay_ms, jitter_ms, loss_percent, burst, duplicate_percent, reorder_percent, rate_kbps;
  std::optional<Duration> seconds;

  io::LinkProfile profile() const {
    io::LinkProfile link;
    for (const io::LinkPreset& known : io::link_presets()) {
      if (known.name == preset) link = known.profile;
    }
    if (delay_ms) link.delay = from_seconds(*delay_ms / 1e3);
    if (jitter_ms) link.jitter = from_seconds(*jitter_ms / 1e3);
    if (loss_percent) link.loss = *loss_percent / 100;
    if (burst) link.burst = *burst;
    if (duplicate_percent) link.duplication = *duplicate_percent / 100;
    if (reorder_percent) link.reordering = *reorder_percent / 100;
    if (rate_kbps) link.rate_bytes_per_s = *rate_kbps * 1000 / 8;
    return link;
  }
};

Result<> run_netsim(NetsimArguments& given) {
  const auto server = choose_receiver_argument(given.server, {});
  if (!server) return server.error();
  const io::LinkProfile link = given.profile();
  given.emulator.server = *server;
  if (given.direction != "down") given.emulator.upstream = link;
  if (given.direction != "up") given.emulator.downstream = link;
  io::EventLoop loop;
  loop.stop_on_interrupt();
  const auto emulator = io::LinkEmulator::open(loop, given.emulator);
  if (!emulator) return emulator.error();
  io::tell("netsim listening on {} for {}: delay {:g} ms, jitter {:g} ms, loss {:g}%, seed {}\n",
           to_string((*emulator)->local()), to_string(*server), to_seconds(link.delay) * 1e3,
           to_seconds(link.jitter) * 1e3, link.loss * 100, given.emulator.seed);
  loop.run(deadline_after(given.seconds));
  const io::LinkCounters total = (*emulator)->counters();
  io::tell("{} datagrams came: {} lost, {} over the rate, {} duplicated, {} delivered, {} from too many clients\n",
           total.offered, total.lost, total.overflowed, total.duplicated, total.delivered, (*emulator)->refused());
  return {};
}

}  // namespace

void add_netsim_command(Command& program) {
  Command& command = program.subcommand("netsim", "Relay UDP through a simulated bad link");
  command.is_live = true;
  command.examples = {"flockwire netsim --listen 127.0.0.1:5100 --to 127.0.0.1:5000 --preset wifi",
                      "flockwire netsim --to 127.0.0.1:5000 --delay 50 --jitter 5 --loss 5 --burst 3 --seed 7"};
  auto& given = command.arguments<NetsimArguments>();
  std::vector<std::string> presets;
  for (const io::LinkPreset& preset : io::link_presets()) presets.emplace_back(preset.name);
  add_listen_option(command, given.emulator.listen, "Where clients send to (default: 127.0.0.1:5100)");
  command.option("--to", "HOST:PORT", given.server, "The server").required();
  command.option("--preset", "", given.preset, "A kind of link, which the options below adjust").one_of(presets);
  command.option("--delay", "MS", given.delay_ms, "Least delay, each way").between(0, 60000);
  command.option("--jitter", "MS", given.jitter_ms, "Mean extra delay").between(0, 60000);
  command.option("--loss", "PERCENT", given.loss_percent, "Share of datagrams lost").between(0, 100);
  command.option("--burst", "N", given.burst, "Mean number lost in a row").between(1, 10000);
  command.option("--duplicate", "PERCENT", given.duplicate_percent, "Share delivered twice").between(0, 100);
  command.option("--reorder", "PERCENT", given.reorder_percent, "Share held back by 50 ms").between(0, 100);
  command.option("--rate", "KBIT/S", given.rate_kbps, "Cap for each client and direction; 0 is none").between(0, 1e8);
  command.option("--direction", "", given.direction, "Which way is impaired; up is toward the server (default: both)")
      .one_of({"both", "up", "down"});
  command.option("--seed", "N", given.emulator.seed, "The same seed loses the same datagrams (default: 1)");
  add_seconds_option(command, given.seconds);
  command.action = [&given] { return run_netsim(given); };
}

}  // namespace flockwire::cli
