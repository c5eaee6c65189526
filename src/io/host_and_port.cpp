#include "io/host_and_port.hpp"

#include <flockwire/io/udp_socket.hpp>

#include <algorithm>
#include <memory>

namespace flockwire::io {

std::optional<Endpoint> first_to_answer(EventLoop& loop, std::span<const Endpoint> candidates, ByteView request,
                                        Duration wait) {
  constexpr Duration head_start = std::chrono::milliseconds{250};
  constexpr Duration check_interval = std::chrono::milliseconds{2};
  if (candidates.size() == 1) return candidates.front();
  std::optional<Endpoint> winner;
  // Each has a socket of its own, since the families differ and a server may answer from another of its addresses.
  std::vector<std::pair<Endpoint, std::unique_ptr<UdpSocket>>> asked;
  const auto add_next_candidate = [&] {
    const Endpoint candidate = candidates.front();
    candidates = candidates.subspan(1);
    auto socket = UdpSocket::open(loop, {.bind = any_port_toward(candidate)});
    if (!socket) return;
    (*socket)->on_receive([&winner, candidate](auto /*batch*/, Time /*now*/) { winner = winner.value_or(candidate); });
    asked.emplace_back(candidate, std::move(*socket));
  };
  const Time end = now() + std::clamp<Duration>(wait, {}, std::chrono::years{1});
  for (Time ask_at = now(); !winner && now() < end && !loop.stopped(); loop.run(now() + check_interval)) {
    if (now() < ask_at) continue;
    ask_at = now() + head_start;
    if (!candidates.empty()) add_next_candidate();
    for (const auto& [candidate, socket] : asked) socket->send(candidate, request);
  }
  return winner;
}

Endpoint choose_receiver(std::span<const Endpoint> candidates, ByteView request) {
  constexpr Duration answer_patience = std::chrono::seconds{2};
  constexpr Duration refusal_patience = std::chrono::milliseconds{250};
  if (candidates.size() == 1) return candidates.front();
  EventLoop loop;
  if (const auto answered =
          request.empty() ? std::nullopt : first_to_answer(loop, candidates, request, answer_patience))
    return *answered;
  const auto open = std::find_if_not(candidates.begin(), candidates.end(),
                                     [&](const Endpoint& to) { return is_refused(to, request, refusal_patience); });
  return open != candidates.end() ? *open : candidates.front();
}

}  // namespace flockwire::io
