#include <flockwire/native/server.hpp>

#include "protocols/native/discovery.hpp"
#include "protocols/native/gate.hpp"
#include "protocols/native/member.hpp"

#include <fmt/core.h>
#include <glm/common.hpp>

#include <stdexcept>

namespace flockwire::native {
namespace {

/// A round serves this many clients and then returns, so that datagrams are read in between.
constexpr std::size_t clients_per_slice = 32;
/// A caller that takes this long to come back, such as a game's frame loop, gets the rest of the round at once.
constexpr Duration slow_return = std::chrono::milliseconds{8};
constexpr double offers_per_s = 100;

Result<> check_allowance(const Allowance& allowance) {
  if (!in_range(allowance.bytes_per_s, 1, 1e12)) return Error{"allowance.bytes_per_s is not from 1 to 1e12"};
  if (!in_range(allowance.max_range_m.value_or(0), 0, 1e15))
    return Error{"allowance.max_range_m is not from 0 to 1e15"};
  return {};
}

const ServerOptions& checked(const ServerOptions& options) {
  const auto require = [](std::string_view name, double value, double low, double high) {
    if (in_range(value, low, high)) return;
    throw std::invalid_argument(fmt::format("ServerOptions: {} is {}, not from {} to {}", name, value, low, high));
  };
  require("position_step_m", options.position_step_m, min_position_step_m, max_position_step_m);
  require("rate_hz", options.rate_hz, min_rate_hz, max_rate_hz);
  require("cell_m", options.cell_m, 1e-3, 1e12);
  require("max_clients", options.max_clients, 0, 65536);
  require("max_message_bytes", options.max_message_bytes, 0, message_ceiling_bytes);
  require("timeout in seconds", to_seconds(options.timeout), min_timeout_s, max_timeout_s);
  require("the length of lan_name", static_cast<double>(options.lan_name.size()), 0, max_name_bytes);
  if (const auto usable = check_allowance(options.allowance); !usable) {
    throw std::invalid_argument("ServerOptions: " + usable.error().message);
  }
  return options;
}

Error no_such_client(ClientId id) {
  return {fmt::format("there is no client {}", static_cast<std::uint32_t>(id))};
}

}  // namespace

class Server::State final : public Authority {
 public:
  explicit State(const ServerOptions& given)
      : Authority(checked(given)),
        key(given.key ? *given.key : KeyPair::generate()),
        digest_(template_digest(messages)),
        gate_({key, given.secret, describe(), [this](const Address& address) { return has_room(address); }}, counters),
        interval_(from_seconds(1 / given.rate_hz)) {}

  void receive(const Endpoint& from, ByteView datagram, DatagramSink& out) {
    if (const auto connection = packet_connection(datagram)) {
      Member* member = find_connection(*connection);
      if (member == nullptr) {
        ++counters.unknown_connection;
        return;
      }
      member->connection().receive(from, datagram, now, out);
      return schedule(*member);
    }
    const auto envelope = open_envelope(datagram);
    if (envelope && (envelope->kind == DatagramKind::hello || envelope->kind == DatagramKind::confirm)) {
      if (const auto admission = gate_.receive(from, *envelope, now, out)) admit(from, *admission);
    } else if (envelope && envelope->kind == DatagramKind::search && datagram.size() >= question_bytes) {
      answer_search(from, envelope->token, out);
    } else {
      ++counters.malformed;
    }
  }

  void advance(DatagramSink& out) {
    const bool slow_caller = now - std::exchange(last_advance_, now) >= slow_return;
    if (slow_caller) serve_round(round_.size(), out);
    if (round_.empty() && now >= next_round_ && needs_rounds()) begin_round();
    serve_round(clients_per_slice, out);
    while (!timers_.empty() && timers_.top().first <= now) {
      const auto [time, connection] = timers_.top();
      timers_.pop();
      if (Member* member = find_connection(connection); member != nullptr && member->scheduled == time) {
        member->scheduled = never;
        flush(*member, out);
      }
    }
  }

  Time next_deadline() const {
    if (!round_.empty()) return Time::min();
    return std::min(needs_rounds() ? next_round_ : never, timers_.empty() ? never : timers_.top().first);
  }

  /// Every round flushes every client, so only what is due sooner needs a timer.
  void schedule(Member& member) {
    const Time deadline = member.connection().next_deadline();
    if (deadline >= std::min(member.scheduled, next_round_)) return;
    member.scheduled = deadline;
    timers_.emplace(deadline, member.connection().id());
  }

  Result<> send_encoded(Member& member, Delivery delivery) {
    auto sent = member.connection().send(scratch, delivery);
    schedule(member);
    return sent;
  }

  const KeyPair key;

 private:
  using Timer = std::pair<Time, ConnectionId>;

  ServerInfo describe() const {
    return {key.public_key,  !options.key,    !options.secret.empty(),  options.on_globe,
            position_step_m, options.rate_hz, options.max_message_bytes};
  }

  Member* find_connection(ConnectionId id) const {
    const auto found = members_.find(id);
    return found == members_.end() ? nullptr : found->second.get();
  }

  bool has_room(const Address& address) const {
    const auto sharing = members_by_host_.find(host_of(address));
    return members_.size() < options.max_clients &&
           (sharing == members_by_host_.end() ? 0 : sharing->second) < options.max_clients_per_address;
  }

  void answer_search(const Endpoint& from, const Token& token, DatagramSink& out) {
    if (options.lan_name.empty()) return;
    if (!offers_.take(now)) {
      ++counters.rate_limited;
      return;
    }
    out.send(from, make_offer(token, {options.lan_name, key.public_key, !options.secret.empty(),
                                      static_cast<std::uint32_t>(ready_members.size()), options.max_clients}));
  }

  void admit(const Endpoint& from, const Gate::Admission& admission) {
    // Two handshakes drew the same id. The client starts again after a while.
    if (members_.contains(admission.connection)) return;
    do {
      ++last_client_;
    } while (last_client_ == 0 || ready_members.contains(ClientId{last_client_}));
    const ClientInfo info{ClientId{last_client_}, admission.greeting.name, admission.client_key, from,
                          options.allowance};
    const Connection::Setup setup{.id = admission.connection,
                                  .keys = admission.keys,
                                  .peer = from,
                                  .follows_peer = true,
                                  .timeout = options.timeout,
                                  .max_sent_message_bytes = options.max_message_bytes,
                                  .max_received_message_bytes = options.max_message_bytes};
    Member& member = *(members_[setup.id] = std::make_unique<Member>(*this, info, setup));
    ++members_by_host_[host_of(from.address)];

    Allowance allowance = options.allowance;
    Result<> admitted = options.admit ? options.admit(info, allowance) : Result<>{};
    if (admitted) admitted = check_allowance(allowance);
    if (!admitted) {
      member.refuse(control::Refuse{admitted.error().message});
    } else if (admission.greeting.template_digest.value_or(digest_) != digest_) {
      member.refuse(control::Mismatch{messages.canonical_text()});
    } else {
      member.accept(allowance);
    }
    schedule(member);
  }

  void on_ready(Member& member) override {
    if (options.announce_clients) {
      control::Roster present;
      for (const auto& [id, other] : ready_members) present.entries.push_back({id, other->info().name});
      if (!present.entries.empty()) member.connection().send_control(control::encode(present));
      news_.entries.push_back({member.id(), member.info().name});
    }
    ready_members[member.id()] = &member;
    report_client(Event::Kind::joined, member);
  }

  Event& report_client(Event::Kind kind, const Member& member) {
    Event& event = events.push(kind);
    event.client = member.id();
    event.name = member.info().name;
    return event;
  }

  void drop(Member& member) {
    if (member.ready()) {
      member.release_entities();
      report_client(Event::Kind::left, member).reason = member.connection().reason();
      if (options.announce_clients) news_.entries.push_back({member.id(), std::nullopt});
      ready_members.erase(member.id());
    }
    const Address host = host_of(member.first_address());
    if (--members_by_host_[host] == 0) members_by_host_.erase(host);
    members_.erase(member.connection().id());
  }

  void flush(Member& member, DatagramSink& out) {
    member.connection().flush(now, out);
    if (member.connection().closed()) return drop(member);
    schedule(member);
  }

  /// Even with no client, rounds give each entity its history.
  bool needs_rounds() const { return changed || !members_.empty(); }

  void begin_round() {
    const bool on_time = next_round_ > now - interval_;
    round_span_ = on_time ? interval_ : std::clamp<Duration>(now - round_start_, interval_, std::chrono::seconds{1});
    round_start_ = now;
    next_round_ = (on_time ? next_round_ : now) + interval_;
    round_tick_ = next_tick++;
    changed = false;
    // Neighbours see the same entities, so serving them one after another finds those in the processor's cache.
    for (const auto& [connection, member] : members_) {
      const Vec3 cell = glm::floor(member->centre_m() / options.cell_m + 0.5);
      round_.push_back({{cell.x, cell.y, cell.z}, connection});
    }
    std::ranges::sort(round_);
    if (news_.entries.empty()) return;
    const Bytes news = control::encode(std::exchange(news_, {}));
    for (const auto& entry : ready_members) entry.second->connection().send_control(news);
  }

  void serve_round(std::size_t clients, DatagramSink& out) {
    for (; clients > 0 && !round_.empty(); --clients, round_.pop_back()) {
      if (Member* member = find_connection(round_.back().second)) {
        member->begin_round(round_tick_, round_span_);
        flush(*member, out);
      }
    }
  }

  Key digest_;
  Gate gate_;
  TokenBucket offers_{offers_per_s, offers_per_s};
  std::unordered_map<ConnectionId, std::unique_ptr<Member>> members_;
  std::map<Address, std::uint32_t> members_by_host_;
  std::uint32_t last_client_ = 0;
  /// Joins and leaves are announced once a round, so that a crowd arriving costs each client few messages.
  control::Roster news_;
  std::priority_queue<Timer, std::vector<Timer>, std::greater<>> timers_;

  Duration interval_;
  Time next_round_ = Time::min();
  Time round_start_{};
  Duration round_span_{};
  Tick round_tick_ = 0;
  /// Those who are yet to be served in this round.
  std::vector<std::pair<std::array<double, 3>, ConnectionId>> round_;
  Time last_advance_{};
};

Server::Server(const ServerOptions& options) : Peer(std::make_unique<State>(options)) {}

Server::State& Server::state() const {
  return static_cast<State&>(common());
}

void Server::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& out) {
  state().now = now;
  state().receive(from, datagram, out);
}

void Server::advance(Time now, DatagramSink& out) {
  state().now = now;
  state().advance(out);
}

Time Server::next_deadline() const {
  return state().next_deadline();
}

const Key& Server::public_key() const {
  return state().key.public_key;
}

std::vector<ClientInfo> Server::clients() const {
  std::vector<ClientInfo> all;
  for (const auto& entry : state().ready_members) all.push_back(entry.second->info());
  return all;
}

std::optional<ClientInfo> Server::client(ClientId id) const {
  const Member* member = state().find_member(id);
  return member != nullptr ? std::optional(member->info()) : std::nullopt;
}

std::optional<LinkStats> Server::link(ClientId client) const {
  Member* member = state().find_member(client);
  return member != nullptr ? std::optional(member->connection().stats()) : std::nullopt;
}

Result<> Server::send(ClientId to, const Payload& message, Delivery delivery) {
  State& s = state();
  Member* member = s.find_member(to);
  if (member == nullptr) return no_such_client(to);
  if (auto encoded = encode_payload(message, s.messages, s.scratch); !encoded) return encoded;
  return s.send_encoded(*member, delivery);
}

Result<> Server::broadcast(const Payload& message, Delivery delivery) {
  State& s = state();
  Result<> result = encode_payload(message, s.messages, s.scratch);
  if (!result) return result;
  for (const auto& [id, member] : s.ready_members) {
    if (!member->connection().open()) continue;
    if (const auto sent = s.send_encoded(*member, delivery); !sent) {
      result = Error{fmt::format("client {}: {}", static_cast<std::uint32_t>(id), sent.error().message)};
    }
  }
  return result;
}

Result<> Server::transfer(EntityId id, ClientId to) {
  State& s = state();
  Item* item = s.find(id);
  if (item == nullptr) return s.find_owned(id).error();
  if (item->entity.owner == to) return {};
  if (to != ClientId::server) {
    const Member* member = s.find_member(to);
    if (member == nullptr) return no_such_client(to);
    if (!member->can_own_more()) return Error{"the client owns as many entities as its allowance permits"};
  }
  s.hand_over(*item, to);
  return {};
}

Result<> Server::set_priority(EntityId id, double priority) {
  const Item* item = state().find(id);
  if (item == nullptr) return state().find_owned(id).error();
  if (!in_range(priority, 0.01, 100)) return Error{"a priority is from 0.01 to 100"};
  item->source->priority = static_cast<float>(priority);
  return {};
}

Result<> Server::set_interest(ClientId client, const Interest& interest) {
  Member* member = state().find_member(client);
  if (member == nullptr) return no_such_client(client);
  if (auto usable = control::check(interest); !usable) return usable;
  member->set_interest(interest, true);
  return {};
}

void Server::disconnect(ClientId client, std::string_view reason) {
  if (Member* member = state().find_member(client)) {
    member->connection().close(reason, parting_patience);
    state().schedule(*member);
  }
}

}  // namespace flockwire::native
