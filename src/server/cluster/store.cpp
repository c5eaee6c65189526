#include "server/cluster/store.hpp"

#include "base/core/text.hpp"
#include "server/cluster/grid.hpp"

#include <flockwire/io/event_loop.hpp>

#include <fmt/core.h>

namespace flockwire::server::cluster {
namespace {

/// If an entry ends while its pilot flies on, the next dispute puts it back.
constexpr std::chrono::hours callsign_entry_lifetime{24};
constexpr std::chrono::seconds holder_patience{1};
constexpr std::chrono::seconds silent_holder_memory{2};
/// Each further attempt means that another server was quicker again.
constexpr int claim_attempts = 3;

}  // namespace

std::string holder_subject(ServerId server) {
  return fmt::format("{}.holds.{}", subject_prefix, static_cast<std::uint64_t>(server));
}

Store::Reply Store::exchange(const Request& request) {
  Reply reply;
  if (const Result<> done = carry_out(request, reply); !done) reply.failure = done.error();
  return reply;
}

Result<> Store::open() {
  if (rules_) return {};
  auto callsigns = nats::Bucket::open(
      connection_, {.name = "flockwire_callsigns", .lifetime = callsign_entry_lifetime, .replicas = replicas_});
  if (!callsigns) return callsigns.error();
  auto rules = nats::Bucket::open(connection_, {.name = "flockwire_rules", .on_disk = true, .replicas = replicas_});
  if (!rules) return rules.error();
  callsigns_.emplace(*std::move(callsigns));
  rules_.emplace(*std::move(rules));
  return {};
}

Result<> Store::carry_out(const Request& request, Reply& reply) {
  if (auto opened = open(); !opened) return opened;
  for (const Claim& wanted : request.claims) {
    const Result<bool> granted = claim(wanted);
    if (!granted) return granted.error();
    reply.granted.push_back(*granted);
  }
  for (const nats::Entry& rule : request.rules) {
    const auto revision = rules_->replace(rule);
    if (!revision) return revision.error();
    if (*revision) reply.stored.push_back({rule.key, rule.value, **revision});
  }
  auto changes = rules_->take_changes();
  if (!changes) return changes.error();
  reply.changes = *std::move(changes);
  return {};
}

Result<bool> Store::claim(const Claim& claim) {
  nats::Entry own{to_hex(bytes_of(claim.callsign)), std::to_string(static_cast<std::uint64_t>(self_))};
  for (int attempt = 0; attempt < claim_attempts; ++attempt) {
    const auto found = callsigns_->get(own.key);
    if (!found) return found.error();
    const nats::Entry current = found->value_or(nats::Entry{});
    if (current.value == own.value) return true;
    const Result<bool> yields = must_yield(claim, current.value);
    if (!yields) return yields.error();
    if (*yields) return false;
    own.revision = current.revision;
    const auto revision = callsigns_->replace(own);
    if (!revision) return revision.error();
    if (*revision) return true;
  }
  return claim.is_flying;
}

Result<bool> Store::must_yield(const Claim& claim, std::string_view entry) {
  const auto number = parse_number<std::uint64_t>(entry);
  if (!number) return false;
  const ServerId holder{*number};
  std::erase_if(silent_, [now = io::now()](const auto& server) { return server.second <= now; });
  if (silent_.contains(holder)) return false;
  const auto answer = connection_->request(holder_subject(holder), claim.callsign, holder_patience);
  if (!answer) return answer.error();
  if (!*answer) silent_[holder] = io::now() + silent_holder_memory;
  const auto since_ns = parse_number<std::int64_t>(answer->value_or(""));
  return since_ns && !(claim.is_flying && std::pair(claim.since, self_) < std::pair(Duration{*since_ns}, holder));
}

}  // namespace flockwire::server::cluster
