#include "protocols/flightgear/gateway/socket_health.hpp"

#include <utility>

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::seconds drop_check_interval{1};
/// Drops are logged this seldom, and stay on the page for as long.
constexpr std::chrono::seconds drop_memory{60};
constexpr int bytes_per_kibibyte = 1024;

}  // namespace

SocketHealth::SocketHealth(io::EventLoop& loop, const io::UdpSocket& socket, Log& log)
    : socket_(socket), log_(log), timer_(loop, [this] { check(); }) {
  check();
}

void SocketHealth::check() {
  const Time now = io::now();
  timer_.set(now + drop_check_interval);
  const std::uint64_t drops = socket_.buffers().receive_drops;
  if (std::exchange(drops_seen_, drops) != drops) alerts_until_ = now + drop_memory;
  if (drops == drops_logged_ || now < logs_again_at_) return;
  log_.warning("the system dropped {} datagram(s) from pilots, because the server did not read them in time",
               drops - std::exchange(drops_logged_, drops));
  logs_again_at_ = now + drop_memory;
}

void SocketHealth::report(Report& report) const {
  const io::UdpBuffers buffers = socket_.buffers();
  report.counter("flightgear_kernel_drops_total", "Datagrams that the system dropped before the server could read them",
                 buffers.receive_drops);
  report.counter("flightgear_send_failures_total", "Datagrams that the system refused to send",
                 socket_.counters().send_failures);
  if (std::min(buffers.receive_bytes, buffers.send_bytes) < wanted_buffer_bytes) {
    report.status.push_back(
        fmt::format("the system granted socket buffers of {} KiB to receive and {} KiB to send, not {}; for more than "
                    "100 pilots, set the sysctls net.core.rmem_max and net.core.wmem_max to {}",
                    buffers.receive_bytes / bytes_per_kibibyte, buffers.send_bytes / bytes_per_kibibyte,
                    wanted_buffer_bytes / bytes_per_kibibyte, wanted_buffer_bytes));
  }
  if (io::now() >= alerts_until_) return;
  report.alerts.push_back(fmt::format(
      "The system has lately dropped datagrams before the server could read them, {} in all", buffers.receive_drops));
  report.status.push_back(report.alerts.back());
}

}  // namespace flockwire::server::fg
