// Bans and invitations as the cluster shares them. Each is one key, whose value is its line of bans.txt or
// invitations.txt. A server may change them while NATS is away, so it remembers what it last agreed on with the store,
// and can then tell its own changes from the others'.
#pragma once

#include "server/access/invitations.hpp"
#include "server/bans.hpp"

#include <map>

namespace flockwire::server::cluster {

/// Lines by key. A rule that does not exist is absent, or has an empty line.
using Rules = std::map<std::string, std::string>;

Rules rules_of(const Bans& bans, const Invitations& invitations);
/// Whether the line is one that rules_of() would give under that key, or is empty.
bool is_sound_rule(const std::string& key, const std::string& line);
/// These replace all but the blacklist.
Result<> set_bans(const Rules& rules, Bans& bans);
Result<> set_invitations(const Rules& rules, Invitations& invitations);

struct Reconciliation {
  /// What this server must change, and what the store must.
  Rules to_take;
  Rules to_give;
};

/// Where both sides have changed a rule, a ban and a revocation win over their opposites, and a new invitation over
/// all. Of two admissions the later wins. A key that the store has never had is given to it, so a store that has lost
/// its data is filled again. `agreed` is brought up to date, but for what is still to be given.
Reconciliation reconcile(const Rules& own, const Rules& stored, Rules& agreed);

/// cluster.txt has a heading with its version, and then the line of each agreed rule, after its key.
std::string serialise_agreed(const Rules& agreed);
Result<Rules> parse_agreed(std::string_view text);
/// A missing file holds none.
Result<Rules> load_agreed(const std::filesystem::path& file);

}  // namespace flockwire::server::cluster
