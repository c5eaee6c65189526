#include "server/access/access.hpp"

#include "base/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace flockwire::server {
namespace {

Result<std::vector<Subnet>> parse_owner(const std::string& callsign, std::string addresses) {
  if (const auto checked = check_callsign(callsign); !checked) return checked.error();
  std::vector<Subnet> subnets;
  addresses = with_plain_spaces(addresses);
  std::ranges::replace_if(
      addresses, [](char c) { return c == ',' || c == ';'; }, ' ');
  for (const std::string_view text : split(addresses, ' ')) {
    if (text.empty()) continue;
    const auto subnet = Subnet::parse(text);
    if (!subnet) return Error{fmt::format("{}: {}", callsign, subnet.error().message)};
    subnets.push_back(*subnet);
  }
  return subnets;
}

}  // namespace

bool is_private(const Config& config) {
  const Setting* stated = config.find("access.private");
  if (const bool* value = stated != nullptr ? std::get_if<bool>(&stated->value) : nullptr) return *value;
  // Whoever lists addresses means to keep the others out.
  const Setting* allow = config.find("access.allow");
  const auto* list = allow != nullptr ? std::get_if<std::vector<Setting::Item>>(&allow->value) : nullptr;
  return list != nullptr ? !list->empty() : allow != nullptr;
}

AccessRules read_access_rules(Config& config) {
  AccessRules rules;
  Section section = config.section("access");
  std::vector<Subnet> allowed;
  section.read("allow", allowed);
  rules.allowed = SubnetSet(allowed);
  rules.is_private = is_private(config);
  section.read("private", rules.is_private);
  std::map<std::string, std::string> reserved;
  section.read("reserved", reserved);
  for (const auto& [callsign, addresses] : reserved) {
    auto owner = parse_owner(callsign, addresses);
    if (owner) rules.owners[callsign_key(callsign)] = SubnetSet(*owner);
    if (!owner) section.fail("reserved." + callsign, owner.error().message);
  }
  return rules;
}

Access::Verdict Access::judge(std::string_view callsign, const Address& address) const {
  const auto owner = rules_.owners.find(callsign_key(callsign));
  const Invitation* invitation = invitations_.find(callsign);
  if (owner != rules_.owners.end() && owner->second.contains(address)) return Verdict::admitted;
  if (invitation != nullptr && invitation->admits(address)) return Verdict::admitted;
  if (owner != rules_.owners.end() || invitation != nullptr) return Verdict::callsign_reserved;
  return !is_private() || rules_.allowed.contains(address) ? Verdict::admitted : Verdict::stranger;
}

bool Access::is_reserved(std::string_view callsign) const {
  return has_rules() && (rules_.owners.contains(callsign_key(callsign)) || invitations_.find(callsign) != nullptr);
}

void Access::set_rules(AccessRules rules) {
  rules_ = std::move(rules);
  reindex();
}

bool Access::admit(const TokenHash& invitation, Admitted whose, const Address& address) {
  if (!invitations_.admit(invitation, whose, address, unix_time_)) return false;
  reindex();
  if (on_admission) on_admission(*invitations_.find(invitation), address);
  return true;
}

bool Access::expire(Duration unix_time) {
  unix_time_ = unix_time;
  const bool changed = invitations_.expire(unix_time);
  if (changed) reindex();
  return changed;
}

void Access::reindex() {
  members_ = rules_.allowed;
  for (const auto& [key, owner] : rules_.owners) members_.insert(owner);
  for (const auto& [key, invitation] : invitations_.all()) {
    for (const auto& admission : invitation.admissions) {
      if (admission) members_.insert({admission->address, admission->address.is_v4() ? 32U : 128U});
    }
  }
}

}  // namespace flockwire::server
