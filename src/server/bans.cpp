// bans.txt has a heading with its version, and then one ban on each line. Odd bytes are written %XX, as in a URL.
//
//   flockwire bans 1
//   address 192.0.2.0/24 1767225600 the reason, to the end of the line
//   name TROLL forever

#include "server/bans.hpp"

#include "base/core/text.hpp"
#include "server/state_file.hpp"

#include <fmt/core.h>

namespace flockwire::server {
namespace {

constexpr std::string_view bans_heading = "flockwire bans 1";
constexpr std::size_t max_ban_text = 200;

/// Keeps a field to one word of visible ASCII, as in a URL.
std::string escape_ban_field(std::string_view text, bool keep_spaces = false) {
  std::string out;
  for (const std::uint8_t byte : bytes_of(text)) {
    const bool plain = (byte > ' ' && byte < 0x7f && byte != '%') || (byte == ' ' && keep_spaces);
    out += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02x}", byte);
  }
  return out;
}

Result<Ban> parse_ban_line(std::string_view line) {
  const std::string kind = to_lower(take_word(line));
  const std::string_view target = take_word(line);
  const std::string_view until = take_word(line);
  Ban ban{.target = percent_decode(target), .reason = percent_decode(line)};
  if (kind == "address") {
    const auto subnet = Subnet::parse(target);
    if (!subnet) return subnet.error();
    ban.target = *subnet;
  } else if (kind != "name") {
    return Error{fmt::format("a ban starts with 'address' or 'name', not '{}'", escape_ban_field(kind))};
  }
  if (equal_ignoring_case(until, "forever")) return ban;
  const auto seconds = parse_number<std::uint32_t>(until);
  if (!seconds) return Error{fmt::format("'{}' is neither 'forever' nor a Unix time", escape_ban_field(until))};
  ban.until = std::chrono::seconds{*seconds};
  return ban;
}

}  // namespace

Result<BanTarget> parse_ban_target(std::string_view text) {
  text = trim(text);
  if (text.find_first_of(".:") == std::string_view::npos) return BanTarget{from_printable(text)};
  // `admin` lists a source with its port, which a ban has no use for.
  const auto source = Endpoint::parse(text);
  const auto subnet = Subnet::parse(source ? to_string(source->address) : std::string(text));
  if (!subnet)
    return Error{subnet.error().message + "; write a subnet as 192.0.2.0/24, or add --callsign if it is one"};
  return BanTarget{*subnet};
}

std::string to_string(const BanTarget& target) {
  const auto* subnet = std::get_if<Subnet>(&target);
  return subnet != nullptr ? to_string(*subnet) : std::get<std::string>(target);
}

void Bans::set_blacklist(std::vector<Subnet> blacklist) {
  blacklist_ = std::move(blacklist);
  reindex();
}

Result<> Bans::add(Ban ban) {
  const std::string target = to_string(ban.target);
  if (target.empty()) return Error{"a ban needs an address, a subnet or a callsign"};
  if (std::max(target.size(), ban.reason.size()) > max_ban_text) {
    return Error{fmt::format("a ban's name and reason may each have at most {} bytes", max_ban_text)};
  }
  if (bans_.size() >= max_bans && !bans_.contains(ban.target)) {
    return Error{fmt::format("the limit of {} bans is reached", max_bans)};
  }
  // The file would not keep spaces around it.
  ban.reason = std::string(trim(ban.reason));
  index(ban.target);
  Ban& stored = bans_[ban.target];
  stored = std::move(ban);
  return {};
}

bool Bans::remove(const BanTarget& target) {
  if (bans_.erase(target) == 0) return false;
  reindex();
  return true;
}

void Bans::expire(Duration unix_time) {
  const auto over = [&](const auto& entry) { return entry.second.until && *entry.second.until <= unix_time; };
  if (std::erase_if(bans_, over) > 0) reindex();
}

std::vector<Ban> Bans::list() const {
  std::vector<Ban> all;
  all.reserve(bans_.size());
  for (const auto& entry : bans_) all.push_back(entry.second);
  return all;
}

std::string Bans::serialise() const {
  std::string text = fmt::format("{}\n", bans_heading);
  for (const auto& [target, ban] : bans_) {
    text += fmt::format("{} {} {} {}\n", std::holds_alternative<Subnet>(target) ? "address" : "name",
                        escape_ban_field(to_string(target)), ban.until ? std::to_string(ban.until->count()) : "forever",
                        escape_ban_field(ban.reason, true));
  }
  return text;
}

Result<> Bans::parse(std::string_view text) {
  return parse_state_file(text, bans_heading, [this](std::string_view line) -> Result<> {
    auto ban = parse_ban_line(line);
    return ban ? add(*std::move(ban)) : ban.error();
  });
}

Result<> Bans::load(const std::filesystem::path& file) {
  // A line has two texts, each of which escaping can make three times as long, and some short fields.
  return load_state_file(file, max_bans * 8 * max_ban_text, std::bind_front(&Bans::parse, this));
}

void Bans::index(const BanTarget& target) {
  if (const auto* subnet = std::get_if<Subnet>(&target)) {
    subnets_.insert(*subnet);
  } else {
    names_.insert(std::get<std::string>(target));
  }
}

void Bans::reindex() {
  subnets_ = {};
  names_.clear();
  for (const Subnet& subnet : blacklist_) subnets_.insert(subnet);
  for (const auto& entry : bans_) index(entry.first);
}

}  // namespace flockwire::server
