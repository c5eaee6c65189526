#pragma once

#include "server/subnet.hpp"

#include <flockwire/core/time.hpp>

#include <filesystem>
#include <optional>
#include <set>
#include <span>
#include <variant>
#include <vector>

namespace flockwire::server {

/// Addresses, or one name in its exact spelling.
using BanTarget = std::variant<Subnet, std::string>;

/// An address or subnet if `text` looks like one, else a name. Either may be written as `admin` lists it.
Result<BanTarget> parse_ban_target(std::string_view text);
std::string to_string(const BanTarget& target);

struct Ban {
  BanTarget target;
  /// Unix time; absent means for good.
  std::optional<std::chrono::seconds> until;
  std::string reason;
};

/// Who may not take part, in any protocol: the configuration's blacklist, and the bans made while running.
class Bans {
 public:
  static constexpr std::size_t max_bans = 100'000;

  bool blocks(const Address& address) const { return !subnets_.empty() && subnets_.contains(address); }
  bool blocks_name(std::string_view name) const { return names_.contains(name); }

  const SubnetSet& subnets() const { return subnets_; }

  void set_blacklist(std::vector<Subnet> blacklist);
  std::span<const Subnet> blacklist() const { return blacklist_; }

  /// Replaces an earlier ban of the same target.
  Result<> add(Ban ban);
  /// False if there was no such ban.
  bool remove(const BanTarget& target);
  void expire(Duration unix_time);
  std::vector<Ban> list() const;

  /// The stored form, which leaves out the blacklist. Errors of parse() start with the line's number.
  std::string serialise() const;
  Result<> parse(std::string_view text);
  /// A missing file holds no bans.
  Result<> load(const std::filesystem::path& file);

 private:
  void index(const BanTarget& target);
  void reindex();

  std::vector<Subnet> blacklist_;
  std::map<BanTarget, Ban> bans_;
  SubnetSet subnets_;
  std::set<std::string, std::less<>> names_;
};

}  // namespace flockwire::server
