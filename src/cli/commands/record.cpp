#include "cli/arguments.hpp"
#include "cli/capture_input.hpp"
#include "cli/recording.hpp"
#include "io/console.hpp"
#include "protocols/registry.hpp"

namespace flockwire::cli {
namespace {

struct RecordArguments {
  capture::RecorderOptions recording;
  Endpoint listen{Address{}, 5000};
  std::string protocol;
  tools::ProtocolOptions protocol_options;
  std::optional<Duration> seconds;
};

Result<std::shared_ptr<void>> listen_for_recording(io::EventLoop& loop, const RecordArguments& given,
                                                   const io::Tap& tap) {
  for (const tools::Protocol& protocol : tools::protocols()) {
    if (protocol.name != given.protocol || protocol.listen == nullptr) continue;
    auto listening = protocol.listen(loop, given.protocol_options, tap);
    if (listening) io::tell("record listening for {}; stop with Ctrl-C\n", protocol.name);
    return listening;
  }
  auto socket = io::UdpSocket::open(loop, {.bind = given.listen, .max_datagram = 65535, .buffer_bytes = 4 << 20});
  if (!socket) return socket.error();
  (*socket)->set_tap(tap);
  (*socket)->on_receive({});
  io::tell("record listening on {}; stop with Ctrl-C\n", to_string((*socket)->local()));
  return std::shared_ptr<void>(std::move(*socket));
}

}  // namespace

void add_record_command(Command& program) {
  Command& command = program.subcommand("record", "Listen, and write what arrives to a pcap file");
  command.is_live = true;
  command.examples = {"flockwire record flight.pcap --listen 127.0.0.1:5000",
                      "flockwire record lan.pcap --protocol xpmp2 --rotate-minutes 60"};
  auto& given = command.arguments<RecordArguments>();

  add_recording_name(command, "FILE", given.recording, "The file to write; - is standard output").required();
  add_listen_option(command, given.listen, "Where to listen (default: port 5000 on every address)");
  command
      .option("--protocol", "P", given.protocol,
              "Needed only where listening takes more than an open port, as with multicast")
      .one_of(protocol_names());
  command.option("--interface", "NAME", given.protocol_options.interface_name, "For multicast: only this interface");
  add_recorder_options(command, given.recording);
  add_seconds_option(command, given.seconds);
  command.action = [&given] {
    return with_recording(given.recording, [&given](const io::Tap& tap) -> Result<> {
      io::EventLoop loop;
      loop.stop_on_interrupt();
      const auto listening = listen_for_recording(loop, given, tap);
      if (!listening) return listening.error();
      loop.run(deadline_after(given.seconds));
      return {};
    });
  };
}

}  // namespace flockwire::cli
