#pragma once

// Options and kinds of value that several commands have.

#include "cli/command.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/core/bytes.hpp>
#include <flockwire/core/time.hpp>

namespace flockwire::cli {

/// `--listen ADDR:PORT`. A bare port keeps the address that `endpoint` already has.
Option& add_listen_option(Command& command, Endpoint& endpoint, std::string help);

/// As io::resolve_all(), but a missing or impossible port is wrong usage.
Result<std::vector<Endpoint>> resolve_argument(const std::string& text, std::uint16_t default_port = 0);
/// The same, but of several addresses it takes the one that io::choose_receiver() finds with `request`.
Result<Endpoint> choose_receiver_argument(const std::string& text, ByteView request, std::uint16_t default_port = 0);

/// `--seconds`, for a command that otherwise runs until interrupted.
void add_seconds_option(Command& command, std::optional<Duration>& seconds);
Time deadline_after(std::optional<Duration> seconds);

/// Splits `NAME=VALUE` at its last equals sign. The name is empty if there is none.
std::pair<std::string, std::string> split_assignment(const std::string& text);

/// Appends the parts of a comma-separated list.
Result<> append_list(const std::string& text, std::vector<std::string>& items);

}  // namespace flockwire::cli
