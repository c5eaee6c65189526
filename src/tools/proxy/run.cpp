#include "tools/proxy/run.hpp"

#include "io/console.hpp"
#include "io/receive_queue.hpp"
#include "tools/proxy/dashboard.hpp"

#include <fmt/core.h>

#include <flockwire/io/node_runner.hpp>

#include <random>

namespace flockwire::proxy {
namespace {

/// The simulator's side usually listens on loopback alone, so the server needs a socket of its own.
class TwoSockets final : public DatagramSink {
 public:
  TwoSockets(io::EventLoop& loop, Proxy& proxy, io::UdpSocket& simulator_side, io::UdpSocket& server_side)
      : proxy_(proxy), simulator_side_(simulator_side), server_side_(server_side), timer_(loop, [this] { advance(); }) {
    for (io::UdpSocket* socket : {&simulator_side, &server_side}) {
      socket->on_receive([this, socket](std::span<const io::Received> batch, Time now) {
        for (const io::Received& datagram : batch) {
          if (&side_of(datagram.from) == socket) proxy_.receive(datagram.from, datagram.bytes, now, *this);
        }
        advance();
      });
    }
    timer_.set(io::now());
  }

  void send(const Endpoint& to, ByteView datagram) override { side_of(to).send(to, datagram); }

 private:
  io::UdpSocket& side_of(const Endpoint& peer) { return peer == proxy_.server() ? server_side_ : simulator_side_; }

  void advance() {
    if (!simulator_side_.catch_up() || !server_side_.catch_up()) return;
    proxy_.advance(io::now(), *this);
    simulator_side_.flush();
    server_side_.flush();
    timer_.set(proxy_.next_deadline());
  }

  Proxy& proxy_;
  io::UdpSocket& simulator_side_;
  io::UdpSocket& server_side_;
  io::Timer timer_;
};

/// Keeps the proxy's idea of UTC fresh: from the time server while that answers, and else from this computer's clock.
class UtcSource {
 public:
  UtcSource(io::EventLoop& loop, Proxy& proxy) : loop_(loop), proxy_(proxy), timer_(loop, [this] { refresh(); }) {
    refresh();
  }

  Result<> ask(const std::vector<Endpoint>& time_server) {
    // Several addresses may be of both families.
    auto socket = io::UdpSocket::open(
        loop_, {.bind = time_server.size() == 1 ? io::any_port_toward(time_server[0]) : Endpoint{}});
    if (!socket) return socket.error();
    socket_ = *std::move(socket);
    std::random_device random;
    runner_.emplace(loop_, *socket_, ntp_.emplace(time_server, std::uint64_t{random()} << 32 | random()));
    return {};
  }

  const NtpClient* ntp() const { return ntp_ ? &*ntp_ : nullptr; }

 private:
  void refresh() {
    const UtcOffset unchecked{io::unix_time() - io::now().time_since_epoch()};
    proxy_.set_utc(ntp_ ? ntp_->utc(io::now()).value_or(unchecked) : unchecked);
    timer_.set(io::now() + std::chrono::milliseconds{500});
  }

  io::EventLoop& loop_;
  Proxy& proxy_;
  io::Timer timer_;
  std::unique_ptr<io::UdpSocket> socket_;
  std::optional<NtpClient> ntp_;
  std::optional<io::NodeRunner> runner_;
};

}  // namespace

std::string flightgear_options(const Endpoint& listening) {
  const Address address = listening.address.is_any() ? Address::loopback() : listening.address;
  return fmt::format("--multiplay=out,10,{},{} --multiplay=in,10,,5010", to_string(address), listening.port);
}

Result<> run(const RunOptions& options) {
  if (io::reaches(options.server, options.listen)) {
    return Error{"--listen and --server are the same place, so the proxy would talk to itself"};
  }
  io::EventLoop loop;
  loop.stop_on_interrupt();
  const auto simulator_side = io::UdpSocket::open(loop, {.bind = options.listen});
  if (!simulator_side) return simulator_side.error();
  const auto server_side =
      io::UdpSocket::open(loop, {.bind = io::any_port_toward(options.server), .buffer_bytes = 1 << 20});
  if (!server_side) return server_side.error();
  (*server_side)->set_tap(options.server_tap);

  Proxy proxy(options.server, options.view, io::make_queue_probe(), options.release);
  if (options.server_tap) {
    proxy.on_delay_record = [&options](const flightgear::DelayRecord& record, Time now) {
      options.server_tap(now, flightgear::delay_record_endpoint, flightgear::delay_record_endpoint,
                         encode_delay_record(record));
    };
  }
  UtcSource utc(loop, proxy);
  if (!options.time_server.empty()) {
    if (auto asking = utc.ask(options.time_server); !asking) return asking;
  }
  TwoSockets sockets(loop, proxy, **simulator_side, **server_side);
  io::tell("proxy listening on {}; start FlightGear with\n  {}\n", to_string((*simulator_side)->local()),
           flightgear_options((*simulator_side)->local()));
  Dashboard dashboard(loop, proxy, utc.ntp());
  loop.run();
  return {};
}

}  // namespace flockwire::proxy
