#include "protocols/native/gateway/settings.hpp"

#include "base/core/text.hpp"

#include <algorithm>

namespace flockwire::server {

bool NativeSettings::may_publish(const native::ClientInfo& client) const {
  const Address& address = client.address.address;
  return publish || std::ranges::count(publisher_keys, client.key) > 0 ||
         std::ranges::any_of(publisher_subnets, [&](const Subnet& subnet) {
           return subnet.base.is_v4() == address.is_v4() && address.prefix(subnet.bits) == subnet.base;
         });
}

NativeSettings read_native_settings(Config& config, const ServerSettings& server) {
  NativeSettings settings;
  Section section = config.section("native");
  settings.start.port = server.read_port(section, "port", server.options.native_port, 3);
  section.read("key_file", settings.start.key_file);
  if (settings.start.port.number != 0 && settings.start.port.number == server.port && !server.options.native_port) {
    section.fail("port", "must differ from the FlightGear port");
  }
  // As `watch` reads it from a file.
  if (std::string secret; section.read("secret", secret)) settings.start.secret = trim(secret);
  section.read("announce", settings.start.announce);
  section.read("rate_hz", settings.start.rate_hz, 1, 240);
  section.read("max_clients", settings.start.max_clients, 1, 65536);
  section.read("max_clients_per_address", settings.start.max_clients_per_address, 1, 65536);
  section.read("publish", settings.publish);
  section.read_each("publishers", [&](const std::string& text) -> Result<> {
    if (const auto key = native::parse_key(text)) {
      settings.publisher_keys.push_back(*key);
    } else if (const auto subnet = Subnet::parse(text)) {
      settings.publisher_subnets.push_back(*subnet);
    } else {
      return Error{"expected an address, a subnet, or a client's key of 64 hex digits"};
    }
    return {};
  });
  section.read("max_entities_per_client", settings.max_entities_per_client, 1, 4096);
  section.read("bytes_per_s", settings.bytes_per_s, 1000, 1e9);
  return settings;
}

}  // namespace flockwire::server
