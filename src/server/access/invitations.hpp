#pragma once

#include "server/access/secrets.hpp"

#include <flockwire/core/address.hpp>
#include <flockwire/core/time.hpp>

#include <filesystem>
#include <map>
#include <optional>

namespace flockwire::server {

/// Callsigns that pilots would take for one another have one key: FlightGear shows 7 letters, and people mind no case.
std::string callsign_key(std::string_view callsign);
/// Fails unless a pilot can give FlightGear that callsign.
Result<> check_callsign(std::string_view callsign);

/// Whose address an admission names. They are kept apart, so that a phone does not displace a flying simulator.
enum class Admitted : std::uint8_t { browser, simulator };

/// The right to a callsign, for whoever has the link. Times are Unix times.
struct Invitation {
  struct Admission {
    Address address;
    std::chrono::seconds until{};
  };

  bool admits(const Address& address) const;

  std::string callsign;
  TokenHash token_hash{};
  std::chrono::seconds until{};
  /// By Admitted.
  std::array<std::optional<Admission>, 2> admissions;
};

/// At most one for each callsign.
class Invitations {
 public:
  static constexpr std::size_t max_invitations = 10'000;
  static constexpr std::chrono::days usual_lifetime{30};
  static constexpr std::chrono::hours admission_time{12};

  /// Replaces an earlier one for that callsign. It gives the link's token, which is kept nowhere.
  Result<std::string> add(std::string_view callsign, std::chrono::seconds until);
  /// These three say whether they changed anything.
  bool remove(std::string_view callsign) { return by_key_.erase(callsign_key(callsign)) > 0; }
  bool admit(const TokenHash& token_hash, Admitted whose, const Address& address, Duration unix_time);
  bool expire(Duration unix_time);

  const Invitation* find(std::string_view callsign) const;
  const Invitation* find(const TokenHash& token_hash) const;
  const std::map<std::string, Invitation>& all() const { return by_key_; }

  /// Errors of parse() start with the line's number.
  std::string serialise() const;
  Result<> parse(std::string_view text);
  /// A missing file holds none.
  Result<> load(const std::filesystem::path& file);

 private:
  Result<> insert(Invitation invitation);

  std::map<std::string, Invitation> by_key_;
};

}  // namespace flockwire::server
