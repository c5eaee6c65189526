#include "protocols/flightgear/gateway/page/join_codes.hpp"

#include "base/core/text.hpp"
#include "server/access/secrets.hpp"

#include <algorithm>

namespace flockwire::server::fg {
namespace {

/// It lacks those that are mistaken for one another, such as O and 0.
constexpr std::string_view code_alphabet = "23456789ABCDEFGHJKMNPQRSTVWXYZ";
constexpr std::size_t code_group = 4;

std::string code_key(std::string_view typed) {
  std::string key = to_lower(typed);
  std::erase(key, '-');
  return key;
}

}  // namespace

std::string JoinCodes::issue(Ticket ticket, const Address& browser, Time now) {
  std::erase_if(entries_, [now](const auto& entry) { return now >= entry.second.expires_at; });
  const Address subscriber = subscriber_of(browser);
  const auto is_own = [&](const auto& entry) { return entry.second.subscriber == subscriber; };
  const bool has_too_many = static_cast<std::size_t>(std::ranges::count_if(entries_, is_own)) >= max_codes_per_address;
  if (has_too_many || entries_.size() >= max_codes) {
    entries_.erase(std::ranges::min_element(entries_, {}, [&](const auto& entry) {
      return std::tuple(has_too_many && !is_own(entry), entry.second.ticket.invitation.has_value(),
                        entry.second.expires_at);
    }));
  }
  std::string code = random_text(code_alphabet, code_group) + '-' + random_text(code_alphabet, code_group);
  entries_[code_key(code)] = {std::move(ticket), now + lifetime, subscriber};
  return code;
}

std::optional<JoinCodes::Redeemed> JoinCodes::redeem(std::string_view typed, std::string_view callsign,
                                                     const Address& from, Time now) {
  if (!attempts_.take(from, now)) return std::nullopt;
  const auto found = entries_.find(code_key(typed));
  if (found == entries_.end()) return std::nullopt;
  Entry& entry = found->second;
  const bool is_own =
      callsign_key(callsign) == callsign_key(entry.ticket.callsign) && entry.redeemer.value_or(from) == from;
  if (!is_own || now >= entry.expires_at) return std::nullopt;
  return Redeemed{entry.ticket, std::exchange(entry.redeemer, from).has_value()};
}

std::optional<Address> JoinCodes::redeemer(std::string_view code) const {
  const auto found = entries_.find(code_key(code));
  return found == entries_.end() ? std::nullopt : found->second.redeemer;
}

}  // namespace flockwire::server::fg
