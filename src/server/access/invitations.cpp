// invitations.txt has a heading with its version, and then one invitation on each line: the callsign, the hash of the
// link's token, when it ends, and the addresses that it admits now, each with its own end. Times are Unix seconds.
//
//   flockwire invitations 1
//   LEAD 9f2c...e1 1769904000 browser 192.0.2.7 1767268800 simulator 198.51.100.9 1767268860

#include "server/access/invitations.hpp"

#include "base/core/files.hpp"
#include "base/core/text.hpp"
#include "server/state_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

namespace flockwire::server {
namespace {

constexpr std::string_view invitations_heading = "flockwire invitations 1";
constexpr std::array<std::string_view, 2> admitted_names{"browser", "simulator"};
constexpr std::size_t longest_callsign = 7;
/// That is 134 bits, in letters that no chat program takes for markup.
constexpr std::string_view token_alphabet = "abcdefghijklmnopqrstuvwxyz0123456789";
constexpr std::size_t token_length = 26;
constexpr std::size_t longest_invitation_line = 512;

Result<std::chrono::seconds> take_unix_time(std::string_view& line) {
  const std::string_view word = take_word(line);
  const auto seconds = parse_number<std::uint32_t>(word);
  if (!seconds) return Error{fmt::format("'{}' is not a Unix time", printable(word))};
  return std::chrono::seconds{*seconds};
}

Result<Invitation> parse_invitation(std::string_view line) {
  Invitation invitation{.callsign = std::string(take_word(line))};
  const auto hash = from_hex(take_word(line));
  if (!hash || hash->size() != invitation.token_hash.size()) return Error{"the hash must have 64 hexadecimal digits"};
  std::ranges::copy(*hash, invitation.token_hash.begin());
  const auto until = take_unix_time(line);
  if (!until) return until.error();
  invitation.until = *until;
  while (!line.empty()) {
    const std::string whose = to_lower(take_word(line));
    const auto* name = std::ranges::find(admitted_names, whose);
    if (name == admitted_names.end())
      return Error{fmt::format("expected 'browser' or 'simulator', not '{}'", printable(whose))};
    const auto address = Address::parse(take_word(line));
    if (!address) return address.error();
    const auto end = take_unix_time(line);
    if (!end) return end.error();
    invitation.admissions.at(static_cast<std::size_t>(name - admitted_names.begin())) = {{*address, *end}};
  }
  return invitation;
}

}  // namespace

std::string callsign_key(std::string_view callsign) {
  return to_lower(trim(callsign.substr(0, longest_callsign)));
}

Result<> check_callsign(std::string_view callsign) {
  const auto is_plain = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '-' || c == '_'; };
  if (!callsign.empty() && callsign.size() <= longest_callsign && std::ranges::all_of(callsign, is_plain)) return {};
  return Error{fmt::format("'{}' is no callsign for FlightGear, which takes 1 to {} letters, digits, - and _",
                           printable(callsign), longest_callsign)};
}

bool Invitation::admits(const Address& address) const {
  return std::ranges::any_of(admissions,
                             [&](const auto& admission) { return admission && admission->address == address; });
}

Result<std::string> Invitations::add(std::string_view callsign, std::chrono::seconds until) {
  std::string token = random_text(token_alphabet, token_length);
  if (const auto added = insert({std::string(callsign), hash_token(token), until}); !added) return added.error();
  return token;
}

Result<> Invitations::insert(Invitation invitation) {
  if (auto checked = check_callsign(invitation.callsign); !checked) return checked;
  const std::string key = callsign_key(invitation.callsign);
  if (by_key_.size() >= max_invitations && !by_key_.contains(key)) {
    return Error{fmt::format("the limit of {} invitations is reached", max_invitations)};
  }
  by_key_[key] = std::move(invitation);
  return {};
}

bool Invitations::admit(const TokenHash& token_hash, Admitted whose, const Address& address, Duration unix_time) {
  const Invitation* found = find(token_hash);
  if (found == nullptr) return false;
  const auto until = std::chrono::ceil<std::chrono::seconds>(unix_time + admission_time);
  by_key_[callsign_key(found->callsign)].admissions.at(static_cast<std::size_t>(whose)) = {
      {address, std::min(until, found->until)}};
  return true;
}

bool Invitations::expire(Duration unix_time) {
  bool changed = std::erase_if(by_key_, [&](const auto& entry) { return entry.second.until <= unix_time; }) > 0;
  for (auto& [key, invitation] : by_key_) {
    for (auto& admission : invitation.admissions) {
      if (!admission || admission->until > unix_time) continue;
      admission.reset();
      changed = true;
    }
  }
  return changed;
}

const Invitation* Invitations::find(std::string_view callsign) const {
  const auto found = by_key_.find(callsign_key(callsign));
  return found == by_key_.end() ? nullptr : &found->second;
}

const Invitation* Invitations::find(const TokenHash& token_hash) const {
  const auto found =
      std::ranges::find_if(by_key_, [&](const auto& entry) { return entry.second.token_hash == token_hash; });
  return found == by_key_.end() ? nullptr : &found->second;
}

std::string Invitations::serialise() const {
  std::string text = fmt::format("{}\n", invitations_heading);
  for (const auto& [key, invitation] : by_key_) {
    text += fmt::format("{} {} {}", invitation.callsign, to_hex(invitation.token_hash), invitation.until.count());
    for (std::size_t i = 0; i < admitted_names.size(); ++i) {
      const auto& admission = invitation.admissions.at(i);
      if (!admission) continue;
      text += fmt::format(" {} {} {}", admitted_names.at(i), to_string(admission->address), admission->until.count());
    }
    text += '\n';
  }
  return text;
}

Result<> Invitations::parse(std::string_view text) {
  return parse_state_file(text, invitations_heading, [this](std::string_view line) -> Result<> {
    auto invitation = parse_invitation(line);
    return invitation ? insert(*std::move(invitation)) : invitation.error();
  });
}

Result<> Invitations::load(const std::filesystem::path& file) {
  return load_state_file(file, max_invitations * longest_invitation_line, std::bind_front(&Invitations::parse, this));
}

}  // namespace flockwire::server
