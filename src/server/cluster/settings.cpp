#include "server/cluster/settings.hpp"

#include "base/core/text.hpp"
#include "io/host_and_port.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace flockwire::server::cluster {
namespace {

constexpr std::uint16_t usual_nats_port = 4222;
/// JetStream's own limit.
constexpr int max_replicas = 5;

bool is_host_name(std::string_view host) {
  return !host.empty() && std::ranges::all_of(host, [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '.' || c == '-' || c == '_' || c == ':';
  });
}

}  // namespace

Result<NatsUrl> NatsUrl::parse(std::string_view text) {
  const std::string plain = with_plain_spaces(text);
  text = trim(plain);
  NatsUrl url;
  if (const std::size_t scheme_end = text.find("://"); scheme_end != std::string_view::npos) {
    const std::string scheme = to_lower(text.substr(0, scheme_end));
    if (scheme != "nats" && scheme != "tls") return Error{"the address must start with nats:// or tls://"};
    url.tls = scheme == "tls";
    text.remove_prefix(scheme_end + 3);
  }
  if (text.find("://") != std::string_view::npos)
    return Error{"give several addresses as a list in the configuration, such as [\"nats://a\", \"nats://b\"]"};
  if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
    const std::string_view credentials = text.substr(0, at);
    const std::size_t colon = credentials.find(':');
    url.user = percent_decode(credentials.substr(0, colon));
    if (colon != std::string_view::npos) url.password = percent_decode(credentials.substr(colon + 1));
    text.remove_prefix(at + 1);
  }
  if (text.ends_with('/')) text.remove_suffix(1);
  const auto where = io::split_host_and_port(text, usual_nats_port);
  if (!where || !is_host_name(where->host))
    return Error{"expected nats://HOST or nats://HOST:PORT, with a port from 1 to 65535"};
  const bool is_v6 = where->host.find(':') != std::string_view::npos;
  url.address = fmt::format("{}://{}{}{}:{}", url.tls ? "tls" : "nats", is_v6 ? "[" : "", where->host, is_v6 ? "]" : "",
                            where->port);
  return url;
}

Settings read_settings(Config& config) {
  Settings settings;
  Section section = config.section("cluster");
  // Section::read_each() would quote a wrong address, with its password.
  std::vector<std::string> texts;
  section.read("url", texts);
  for (const std::string& text : texts) {
    if (trim(text).empty()) continue;
    const auto url = NatsUrl::parse(text);
    if (url) settings.urls.push_back(*url);
    if (!url) section.fail("url", url.error().message);
  }
  section.read("credentials_file", settings.credentials_file);
  section.read("ca_file", settings.ca_file);
  section.read("cert_file", settings.cert_file);
  section.read("key_file", settings.key_file);
  if (settings.cert_file.empty() != settings.key_file.empty())
    section.fail(settings.cert_file.empty() ? "key_file" : "cert_file", "cert_file and key_file go together");
  section.read("replicas", settings.replicas, 1, max_replicas);
  return settings;
}

}  // namespace flockwire::server::cluster
