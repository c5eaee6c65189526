#include "server/cluster/registry.hpp"

#include "base/core/text.hpp"
#include "io/process.hpp"

#include <utility>

namespace flockwire::server::cluster {
namespace {

/// Another server's ban is in force here within this.
constexpr std::chrono::milliseconds store_poll_interval{100};
constexpr std::chrono::seconds store_retry_pause{1};
constexpr std::chrono::milliseconds store_farewell_patience{300};
/// An exchange is kept short, so that a newcomer's claim does not wait long for it.
constexpr std::size_t claims_per_exchange = 16;
constexpr std::size_t rules_per_exchange = 64;
/// Rules that have ended count too.
constexpr std::size_t max_stored_rules = 1'000'000;

}  // namespace

Registry::Registry(io::EventLoop& loop, Log& log, ServerControl& server, Options options)
    : log_(log),
      server_(server),
      options_(std::move(options)),
      way_back_(loop),
      timer_(loop, [this] { exchange(); }),
      agreed_store_(
          loop,
          [this] {
            return [file = options_.agreed_file, text = serialise_agreed(options_.agreed)] {
              return io::replace_file(file, text);
            };
          },
          [this](const Result<>& stored) {
            if (!stored) log_.error("{}", stored.error().message);
            return stored;
          }) {}

Registry::~Registry() {
  set_connection(nullptr);
  worker_.wait(store_farewell_patience);
  if (!agreed_store_.finish())
    log_.error("gave up waiting for the disk: {} may be out of date", options_.agreed_file.string());
}

void Registry::set_connection(std::shared_ptr<nats::Connection> connection) {
  drop_store();
  trouble_.clear();
  // Freeing a connection can block.
  if (connection_) worker_.post([former = std::move(connection_)] {});
  connection_ = std::move(connection);
  // Newcomers wait for the store from now on, though it has yet to answer.
  callsigns.set_store_available(connection_ != nullptr);
  timer_.set(connection_ ? io::now() : never);
}

void Registry::drop_store() {
  if (store_) worker_.post([former = std::exchange(store_, nullptr)] {});
  callsigns.set_store_available(false);
  stored_.clear();
  revisions_.clear();
  to_give_.clear();
  must_reconcile_ = true;
}

void Registry::hurry() {
  if (callsigns.has_claims()) exchange();
}

void Registry::note_own_change() {
  must_reconcile_ = true;
}

void Registry::exchange() {
  if (!connection_ || std::exchange(is_exchanging_, true)) return;
  if (!store_) store_ = std::make_shared<Store>(connection_, options_.self, options_.replicas);
  callsigns.set_utc_offset(io::unix_time() - io::now().time_since_epoch());
  Store::Request request{callsigns.take_claims(claims_per_exchange)};
  while (!to_give_.empty() && request.rules.size() < rules_per_exchange) {
    auto rule = to_give_.extract(to_give_.begin());
    const auto revision = revisions_.find(rule.key());
    request.rules.push_back(
        {rule.key(), std::move(rule.mapped()), revision == revisions_.end() ? 0 : revision->second});
  }
  worker_.post([this, post = way_back_.poster(), store = store_, request = std::move(request)] {
    post([this, used = std::weak_ptr(store), request, reply = store->exchange(request)] {
      is_exchanging_ = false;
      const bool is_current = store_ && !used.owner_before(store_) && !store_.owner_before(used);
      if (is_current) return conclude(request, reply);
      exchange();
    });
  });
}

void Registry::conclude(const Store::Request& request, const Store::Reply& reply) {
  for (std::size_t i = 0; i < reply.granted.size(); ++i) {
    if (callsigns.settle(request.claims[i], reply.granted[i], io::now())) on_callsign_lost(request.claims[i].callsign);
  }
  for (const nats::Entry& rule : reply.stored) {
    if (rule.value.empty()) options_.agreed.erase(rule.key);
    if (!rule.value.empty()) options_.agreed[rule.key] = rule.value;
    stored_[rule.key] = rule.value;
    revisions_[rule.key] = rule.revision;
  }
  if (!reply.stored.empty() && to_give_.empty()) agreed_store_.request([](const Result<>& /*already_logged*/) {});
  if (reply.failure) {
    if (std::exchange(trouble_, reply.failure->message).empty())
      log_.warning("cluster: callsigns, bans and invitations are not shared for now: {}", trouble_);
    drop_store();
    return timer_.set(io::now() + store_retry_pause);
  }
  if (!std::exchange(trouble_, {}).empty()) log_.info("cluster: callsigns, bans and invitations are shared again");
  callsigns.set_store_available(true);
  take_changes(reply.changes.entries);
  if (reply.changes.is_complete && to_give_.empty() && std::exchange(must_reconcile_, false)) reconcile_rules();
  const bool has_more = callsigns.has_claims() || !to_give_.empty();
  timer_.set(io::now() + (has_more ? Duration{} : store_poll_interval));
}

void Registry::take_changes(const std::vector<nats::Entry>& entries) {
  for (const nats::Entry& entry : entries) {
    if (revisions_.size() >= max_stored_rules && !revisions_.contains(entry.key)) continue;
    std::uint64_t& revision = revisions_[entry.key];
    if (entry.revision <= revision) continue;
    revision = entry.revision;
    // What was to be given must first be reconciled with this.
    to_give_.erase(entry.key);
    if (is_sound_rule(entry.key, entry.value)) {
      stored_[entry.key] = entry.value;
      must_reconcile_ = true;
    } else {
      log_.warning("cluster: the store's entry {} is neither a ban nor an invitation, and is ignored", entry.key);
    }
  }
}

void Registry::reconcile_rules() {
  Rules own = rules_of(server_.bans(), server_.access().invitations());
  const Rules agreed_before = options_.agreed;
  Reconciliation changes = reconcile(own, stored_, options_.agreed);
  to_give_ = std::move(changes.to_give);
  if (!changes.to_take.empty()) {
    if (!adopt(std::move(own), changes.to_take)) options_.agreed = agreed_before;
  } else if (options_.agreed != agreed_before) {
    agreed_store_.request([](const Result<>& /*already_logged*/) {});
  }
}

bool Registry::adopt(Rules own, const Rules& changes) {
  for (const auto& [key, line] : changes) own[key] = line;
  Bans bans = server_.bans();
  Result<> changed = set_bans(own, bans);
  if (changed) changed = server_.access().edit(std::bind_front(set_invitations, std::cref(own)));
  if (!changed) {
    log_.error("cluster: cannot take the other servers' bans and invitations: {}", changed.error().message);
    return false;
  }
  server_.bans() = std::move(bans);
  // If cluster.txt were stored first, a crash would make what was taken look as if it had been ended here.
  server_.commit_rules(fmt::format("cluster: other servers changed {} ban(s) or invitation(s)", changes.size()),
                       [this, post = way_back_.poster()](const Result<>& stored) {
                         if (stored) post([this] { agreed_store_.request([](const Result<>& /*already_logged*/) {}); });
                       });
  return true;
}

}  // namespace flockwire::server::cluster
