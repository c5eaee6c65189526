#include "protocols/flightgear/gateway/present/present_runner.hpp"

#include "io/process.hpp"

namespace flockwire::server::fg {
namespace {

constexpr std::chrono::milliseconds load_interval{250};

}  // namespace

PresentRunner::PresentRunner(io::EventLoop& loop, Server& server)
    : loop_(loop),
      server_(server),
      measured_at_(io::now()),
      worked_(io::thread_cpu_time()),
      prober_(server, [this](const Address& to, std::uint64_t nonce) { echoes_->send(to, nonce); }) {
  load_timer_.set(measured_at_ + load_interval);
}

Result<> PresentRunner::set_icmp(bool wanted) {
  if (!wanted) echoes_.reset();
  if (!wanted || echoes_) return {};
  auto opened = io::EchoSocket::open(
      loop_, [this](const Address& from, std::uint64_t nonce) { prober_.take_reply(from, nonce, io::now()); });
  if (!opened) return opened.error();
  echoes_ = *std::move(opened);
  probe();
  return {};
}

void PresentRunner::measure_load() {
  const Time now = io::now();
  const Duration worked = io::thread_cpu_time();
  server_.note_load(to_seconds(worked - std::exchange(worked_, worked)) /
                    to_seconds(now - std::exchange(measured_at_, now)));
  load_timer_.set(now + load_interval);
}

void PresentRunner::probe() {
  if (!echoes_) return;
  prober_.probe(io::now());
  probe_timer_.set(io::now() + LinkProber::interval);
}

}  // namespace flockwire::server::fg
