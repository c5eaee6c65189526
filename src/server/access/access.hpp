#pragma once

#include "server/access/invitations.hpp"
#include "server/config/config.hpp"

#include <functional>

namespace flockwire::server {

/// The section [access].
struct AccessRules {
  /// Whether only those who are allowed, own a callsign or are invited may take part.
  bool is_private = false;
  SubnetSet allowed;
  /// The addresses of each reserved callsign's owner, by callsign_key().
  std::map<std::string, SubnetSet> owners;
};

AccessRules read_access_rules(Config& config);
/// For a service that needs to know before the rules are in force.
bool is_private(const Config& config);

/// Who may take part, and under which callsigns. Bans come on top of this.
class Access {
 public:
  enum class Verdict : std::uint8_t { admitted, stranger, callsign_reserved };

  bool is_private() const { return rules_.is_private; }
  /// If not, everyone is admitted.
  bool has_rules() const { return is_private() || !rules_.owners.empty() || !invitations_.all().empty(); }
  Verdict judge(std::string_view callsign, const Address& address) const;
  bool is_reserved(std::string_view callsign) const;
  /// Whether that address may see who is flying.
  bool knows(const Address& address) const { return !is_private() || members_.contains(address); }
  /// The addresses that a private server knows.
  const SubnetSet& members() const { return members_; }
  const Invitations& invitations() const { return invitations_; }

  void set_rules(AccessRules rules);
  /// Changes the invitations and gives what `change` does. The caller enforces and stores them.
  template <class Change>
  auto edit(Change change) {
    auto result = change(invitations_);
    reindex();
    return result;
  }
  /// An invited pilot's own doing. It is false if the invitation has ended.
  bool admit(const TokenHash& invitation, Admitted whose, const Address& address);
  /// Says whether any invitation or admission has ended.
  bool expire(Duration unix_time);

  /// Hears of each admission, so that it can be enforced and stored.
  std::function<void(const Invitation& invitation, const Address& address)> on_admission;

 private:
  void reindex();

  AccessRules rules_;
  Invitations invitations_;
  SubnetSet members_;
  /// As of the last expire().
  Duration unix_time_{};
};

}  // namespace flockwire::server
