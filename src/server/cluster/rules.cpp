#include "server/cluster/rules.hpp"

#include "base/core/text.hpp"
#include "server/state_file.hpp"

#include <fmt/core.h>

#include <set>

namespace flockwire::server::cluster {
namespace {

constexpr std::string_view agreed_heading = "flockwire cluster 1";
constexpr std::string_view ban_prefix = "ban.";
constexpr std::string_view invitation_prefix = "invitation.";
constexpr std::size_t max_rule_bytes = 2048;
constexpr std::size_t max_agreed_bytes = 2 * max_rule_bytes * (Bans::max_bans + Invitations::max_invitations);

/// `subject_of` takes from a line the words that say whom it is about. NATS allows few characters in a key.
template <class SubjectOf>
void add_lines(Rules& rules, std::string_view prefix, const std::string& file_text, SubjectOf subject_of) {
  const std::vector<std::string_view> lines = split(file_text, '\n');
  for (const std::string_view line : std::span(lines).subspan(1)) {
    if (!line.empty()) rules[std::string(prefix) + to_hex(bytes_of(subject_of(line)))] = trim(line);
  }
}

/// `blank` is a file with nothing but its heading.
std::string file_of(const Rules& rules, std::string_view prefix, std::string blank) {
  for (const auto& [key, line] : rules) {
    if (key.starts_with(prefix)) blank.append(line).append("\n");
  }
  return blank;
}

const std::string& line_in(const Rules& rules, const std::string& key) {
  static const std::string none;
  const auto found = rules.find(key);
  return found == rules.end() ? none : found->second;
}

std::string_view token_hash_in(std::string_view invitation) {
  take_word(invitation);
  return take_word(invitation);
}

std::chrono::seconds last_admission_in(const std::string& line) {
  Invitations parsed;
  std::chrono::seconds last{};
  if (!parsed.parse(parsed.serialise() + line) || parsed.all().empty()) return last;
  for (const auto& admission : parsed.all().begin()->second.admissions) {
    if (admission) last = std::max(last, admission->until);
  }
  return last;
}

bool own_change_wins(const std::string& key, const std::string& own, const std::string& stored,
                     const std::string& agreed) {
  if (key.starts_with(ban_prefix)) return stored.empty();
  const auto is_new = [&](const std::string& line) {
    return !line.empty() && token_hash_in(line) != token_hash_in(agreed);
  };
  if (is_new(stored) || is_new(own) || own.empty() || stored.empty())
    return !is_new(stored) && (is_new(own) || own.empty());
  return last_admission_in(own) > last_admission_in(stored);
}

}  // namespace

Rules rules_of(const Bans& bans, const Invitations& invitations) {
  Rules rules;
  add_lines(rules, ban_prefix, bans.serialise(), [](std::string_view line) {
    const std::string_view kind = take_word(line);
    return fmt::format("{} {}", kind, take_word(line));
  });
  add_lines(rules, invitation_prefix, invitations.serialise(),
            [](std::string_view line) { return callsign_key(take_word(line)); });
  return rules;
}

Result<> set_bans(const Rules& rules, Bans& bans) {
  Bans changed;
  changed.set_blacklist({bans.blacklist().begin(), bans.blacklist().end()});
  Result<> parsed = changed.parse(file_of(rules, ban_prefix, changed.serialise()));
  if (parsed) bans = std::move(changed);
  return parsed;
}

Result<> set_invitations(const Rules& rules, Invitations& invitations) {
  Invitations changed;
  Result<> parsed = changed.parse(file_of(rules, invitation_prefix, changed.serialise()));
  if (parsed) invitations = std::move(changed);
  return parsed;
}

bool is_sound_rule(const std::string& key, const std::string& line) {
  if (key.size() > max_rule_bytes || line.size() > max_rule_bytes) return false;
  if (line.empty()) return true;
  const Rules alone{{key, line}};
  Bans bans;
  Invitations invitations;
  return set_bans(alone, bans) && set_invitations(alone, invitations) && rules_of(bans, invitations) == alone;
}

Reconciliation reconcile(const Rules& own, const Rules& stored, Rules& agreed) {
  std::set<std::string> keys;
  for (const Rules* rules : std::array<const Rules*, 3>{&own, &stored, &agreed}) {
    for (const auto& entry : *rules) keys.insert(entry.first);
  }
  Reconciliation changes;
  for (const std::string& key : keys) {
    const std::string& ours = line_in(own, key);
    const std::string& theirs = line_in(stored, key);
    const std::string& before = line_in(agreed, key);
    // Another server may still have a rule that was ended here, and would give it to a store that has lost its data.
    const bool is_missing = !stored.contains(key);
    const bool is_our_change = ours != before && (theirs == before || own_change_wins(key, ours, theirs, before));
    if (is_missing || (ours != theirs && is_our_change)) {
      changes.to_give[key] = ours;
      continue;
    }
    if (ours != theirs) changes.to_take[key] = theirs;
    if (theirs.empty()) agreed.erase(key);
    if (!theirs.empty()) agreed[key] = theirs;
  }
  return changes;
}

std::string serialise_agreed(const Rules& agreed) {
  std::string text = fmt::format("{}\n", agreed_heading);
  for (const auto& [key, line] : agreed) text += fmt::format("{} {}\n", key, line);
  return text;
}

Result<Rules> parse_agreed(std::string_view text) {
  Rules agreed;
  const Result<> parsed = parse_state_file(text, agreed_heading, [&](std::string_view line) -> Result<> {
    const std::string key = to_lower(take_word(line));
    if (line.empty() || !is_sound_rule(key, std::string(line)))
      return Error{"this is not a ban or an invitation as the server wrote it; the file can be deleted"};
    agreed[key] = line;
    return {};
  });
  return parsed ? Result<Rules>(std::move(agreed)) : parsed.error();
}

Result<Rules> load_agreed(const std::filesystem::path& file) {
  Rules agreed;
  const Result<> loaded = load_state_file(file, max_agreed_bytes, [&](std::string_view text) -> Result<> {
    auto parsed = parse_agreed(text);
    if (!parsed) return parsed.error();
    agreed = *std::move(parsed);
    return {};
  });
  return loaded ? Result<Rules>(std::move(agreed)) : loaded.error();
}

}  // namespace flockwire::server::cluster
