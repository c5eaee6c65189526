#pragma once

// The steps from a name that a user typed to the address that answers. io::resolve() serves where nothing answers.

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/io/event_loop.hpp>

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace flockwire::io {

struct HostAndPort {
  std::string_view host;
  std::uint16_t port = 0;
};

/// The part of resolve() that needs no look-up.
Result<HostAndPort> split_host_and_port(std::string_view host_and_port, std::uint16_t default_port);

/// Every address of the name, in the order of resolve()'s preference. The list is never empty.
Result<std::vector<Endpoint>> resolve_all(std::string_view host_and_port, std::uint16_t default_port);

/// Runs the loop and repeats `request` until one of `candidates` sends something back, for at most `wait`. Each
/// candidate has a head start of 250 ms over the next, as in RFC 8305. A lone one is returned without being asked.
std::optional<Endpoint> first_to_answer(EventLoop& loop, std::span<const Endpoint> candidates, ByteView request,
                                        Duration wait);

/// Whether the system, or the machine at `to`, says within `wait` that nothing there takes `datagram`. It blocks.
bool is_refused(const Endpoint& to, ByteView datagram, Duration wait);

/// For a receiver that need not answer. It is the first of `candidates` to answer `request`, else the first that does
/// not refuse it, else the very first. No answer is awaited to an empty request. With several candidates, it blocks.
Endpoint choose_receiver(std::span<const Endpoint> candidates, ByteView request);

}  // namespace flockwire::io
