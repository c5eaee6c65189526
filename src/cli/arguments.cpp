#include "cli/arguments.hpp"

#include "base/core/text.hpp"
#include "io/host_and_port.hpp"

#include <flockwire/io/event_loop.hpp>
#include <flockwire/io/network.hpp>

namespace flockwire::cli {

Option& add_listen_option(Command& command, Endpoint& endpoint, std::string help) {
  return command.custom("--listen", "ADDR:PORT", std::move(help), [&endpoint](const std::string& text) -> Result<> {
    if (const auto port = parse_number<std::uint16_t>(text)) {
      endpoint.port = *port;
      return {};
    }
    const auto numeric = Endpoint::parse(text);
    const auto parsed = numeric ? numeric : io::resolve(text);
    if (!parsed) return parsed.error();
    endpoint = *parsed;
    return {};
  });
}

Result<std::vector<Endpoint>> resolve_argument(const std::string& text, std::uint16_t default_port) {
  const auto parts = io::split_host_and_port(text, default_port);
  return parts ? io::resolve_all(text, default_port) : usage_error(parts.error().message);
}

Result<Endpoint> choose_receiver_argument(const std::string& text, ByteView request, std::uint16_t default_port) {
  const auto all = resolve_argument(text, default_port);
  if (!all) return all.error();
  return io::choose_receiver(*all, request);
}

void add_seconds_option(Command& command, std::optional<Duration>& seconds) {
  command.option("--seconds", "SECONDS", seconds, "Stop after this long (default: run until interrupted)")
      .between(0, 1e9);
}

Time deadline_after(std::optional<Duration> seconds) {
  return seconds ? io::now() + *seconds : never;
}

std::pair<std::string, std::string> split_assignment(const std::string& text) {
  const std::size_t sign = text.rfind('=');
  if (sign == std::string::npos) return {"", std::string(trim(text))};
  return {std::string(trim(text.substr(0, sign))), std::string(trim(text.substr(sign + 1)))};
}

Result<> append_list(const std::string& text, std::vector<std::string>& items) {
  for (const std::string_view item : split(text, ',')) {
    if (!trim(item).empty()) items.emplace_back(trim(item));
  }
  return {};
}

}  // namespace flockwire::cli
