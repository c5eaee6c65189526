#include "server/cluster/node.hpp"

#include <utility>

namespace flockwire::server::cluster {
namespace {

constexpr std::chrono::milliseconds cluster_tick_interval{250};
/// With many clients, what they can see is worked out less often.
constexpr std::chrono::microseconds tick_interval_per_view{200};
constexpr std::chrono::seconds summary_interval{5};
/// A server that joins is sent a summary at once, but many that join share one.
constexpr std::chrono::seconds least_summary_interval{1};
/// NATS takes 1 MiB at most.
constexpr std::size_t max_gathered_bytes = 32 * 1024;
constexpr std::chrono::milliseconds slow_round_trip{500};
/// NATS is said to be slow until this long after the last sign of it.
constexpr std::chrono::seconds slowness_memory{10};

const std::string summary_subject = std::string(subject_prefix) + ".summary";

}  // namespace

ClusterNode::ClusterNode(Context& context, ServerControl& server, const Settings& settings, Registry::Options options)
    : context_(context),
      self_(options.self),
      link_(context.loop, settings, context.server.name, {summary_subject, holder_subject(self_)},
            {.changed = [this] { on_link_change(); },
             .received = std::bind_front(&ClusterNode::receive, this),
             .received_all =
                 [this] {
                   if (member_ != nullptr) member_->on_messages_end();
                 }}),
      registry_(context.loop, context.log, server, std::move(options)) {
  registry_.on_callsign_lost = [this](std::string_view callsign) {
    if (member_ != nullptr) member_->on_callsign_lost(callsign);
  };
  tick_timer_.set(io::now());
}

ClusterNode::~ClusterNode() {
  publish_gathered();
  publish_summary({outlines_.farewell(context_.server.name)});
}

void ClusterNode::join(std::string_view protocol, Member* member) {
  member_protocol_ = protocol;
  outlines_.set_protocol_with_unique_names(protocol);
  member_ = member;
}

Grant ClusterNode::ask_for(std::string_view callsign, Time now) {
  const Grant grant = registry_.callsigns.ask_for(callsign, now);
  registry_.hurry();
  return grant;
}

void ClusterNode::gather(const Region& cube, const Record& record) {
  if (!link_.connection()) return;
  if (gathered_.empty()) publish_timer_.set(Time::min());
  Bytes& message = gathered_.try_emplace(cube, Envelope::size).first->second;
  append_record(record, message);
  if (message.size() > max_gathered_bytes) publish_gathered();
}

void ClusterNode::seal(Bytes& message) {
  write_envelope({self_, ++sequence_, io::now(), link_.delay()}, message);
}

void ClusterNode::publish_gathered() {
  std::vector<Link::Message> messages;
  for (auto& [cube, bytes] : std::exchange(gathered_, {})) {
    seal(bytes);
    sent_.full_rate_bytes += bytes.size();
    messages.push_back({cube.subject(), std::move(bytes)});
  }
  if (!messages.empty()) link_.publish(std::move(messages));
}

void ClusterNode::publish_summary(const std::vector<Summary>& parts) {
  std::vector<Link::Message> messages;
  for (const Summary& part : parts) {
    Bytes& bytes = messages.emplace_back(Link::Message{summary_subject, encode_summary(part)}).bytes;
    seal(bytes);
    sent_.summary_bytes += bytes.size();
  }
  link_.publish(std::move(messages));
}

void ClusterNode::on_link_change() {
  registry_.set_connection(link_.connection());
  summary_at_ = link_.connection() ? io::now() : never;
  if (link_.connection()) {
    context_.log.info("cluster: joined through {}", link_.address());
    tick();
  } else if (!has_told_of_absence_) {
    context_.log.warning("cluster: going on with this server's own pilots, and trying NATS again: {}", link_.trouble());
  }
  has_told_of_absence_ = !link_.connection();
}

void ClusterNode::receive(const Link::Message& message, Time now) {
  if (!message.reply_to.empty()) {
    const std::optional<Duration> since = registry_.callsigns.ours_since(text_of(message.bytes));
    const std::string answer = since ? std::to_string(since->count()) : "no";
    if (message.subject == holder_subject(self_)) link_.publish({{message.reply_to, {answer.begin(), answer.end()}}});
    return;
  }
  const bool is_summary = message.subject == summary_subject;
  (is_summary ? received_.summary_bytes : received_.full_rate_bytes) += message.bytes.size();
  ByteView body = message.bytes;
  const std::optional<Envelope> envelope = take_envelope(body);
  if (!envelope || envelope->server == self_) {
    ++unsound_;
    return;
  }
  using Kind = Peers::Verdict::Kind;
  auto [kind, arrival] = peers_.note(*envelope, link_.delay(), message.arrived_at);
  if (kind == Kind::late) ++late_;
  if (kind == Kind::first_heard && link_.connection())
    summary_at_ = std::min(summary_at_, summarised_at_ + least_summary_interval);
  if (kind != Kind::first_heard && kind != Kind::fresh) return;
  arrival.waited = now - std::min(now, message.arrived_at);
  if (!(is_summary ? take_summary(arrival, body, now) : take_records(arrival, body, now))) ++unsound_;
}

bool ClusterNode::take_records(const Arrival& arrival, ByteView body, Time now) {
  bool is_sound = true;
  while (!body.empty()) {
    const std::optional<Record> record = take_record(body);
    if (!record) return false;
    if (record->kind == RecordKind::member && member_ != nullptr) member_->on_message(arrival, record->bytes, now);
    if (record->kind == RecordKind::entity) is_sound = mirror_.take_entity(arrival, record->bytes, now) && is_sound;
    if (record->kind == RecordKind::removal) is_sound = mirror_.take_removal(arrival, record->bytes) && is_sound;
  }
  return is_sound;
}

bool ClusterNode::take_summary(const Arrival& arrival, ByteView body, Time now) {
  const std::optional<Summary> summary = decode_summary(body);
  if (!summary) return false;
  peers_.set_name(arrival.server, summary->server_name);
  outlines_.take(arrival.server, "cluster " + name_of(arrival.server), *summary, now);
  if (summary->protocol != member_protocol_) return true;
  for (const Outline& outline : summary->outlines) dispute(outline.name, now);
  return true;
}

void ClusterNode::tick() {
  const Time now = io::now();
  std::vector<world::View> views = context_.views();
  tick_timer_.set(now +
                  std::max<Duration>(cluster_tick_interval, tick_interval_per_view * static_cast<int>(views.size())));
  link_.look_at(std::move(views));
  mirror_.tick(now);
  registry_.callsigns.expire(now);
  for (const ServerId dead : peers_.expire(now)) outlines_.forget(dead);
  watch_lateness(now);
  if (now < summary_at_) return;
  summarised_at_ = now;
  summary_at_ = std::max(summary_at_ + summary_interval, now + least_summary_interval);
  publish_summary(outlines_.summarise(context_.server.name));
}

void ClusterNode::watch_lateness(Time now) {
  const std::uint64_t late_or_dropped = late_ + link_.dropped();
  const bool has_lost = std::exchange(late_or_dropped_, late_or_dropped) != late_or_dropped;
  if (has_lost || link_.latest_round_trip() > slow_round_trip) slow_until_ = now + slowness_memory;
  // A connection that is lost drops messages too, and is reported by itself.
  if (!link_.connection()) slow_until_ = Time::min();
  if (!std::exchange(is_slow_, now < slow_until_) && is_slow_)
    context_.log.warning("cluster: NATS is slow, so positions that come too late are left out");
}

void ClusterNode::report(Report& report) const {
  const bool is_connected = link_.connection() != nullptr;
  if (is_connected) {
    report.status.push_back(fmt::format("cluster: {} other server(s) through {}, {:.1f} ms away", peers_.all().size(),
                                        link_.address(), 1e3 * to_seconds(link_.delay())));
  }
  const auto alert = [&](const std::string& what, const std::string& why) {
    report.alerts.push_back(what);
    report.status.push_back(why.empty() ? what : fmt::format("{}: {}", what, why));
  };
  if (!is_connected && link_.trouble().empty()) report.status.push_back("cluster: connecting to " + link_.address());
  if (!link_.trouble().empty())
    alert(is_connected ? "The cluster works only in part"
                       : "The cluster is out of reach, so only this server's own pilots are here",
          link_.trouble());
  if (is_slow_) alert("The cluster is slow, so some positions from other servers are left out", "");
  if (!registry_.trouble().empty())
    alert("Callsigns, bans and invitations are not shared with the cluster", registry_.trouble());
  if (outlines_.left_out() > 0)
    report.status.push_back(
        fmt::format("the map and lists hold at most {} of the cluster's distant entities", Outlines::max_outlines));

  report.gauge("cluster_connected", "1 while NATS is reached", is_connected ? 1 : 0);
  report.gauge("cluster_servers", "Other servers that are heard", peers_.all().size());
  report.gauge("cluster_regions", "Regions that are received at the full rate", link_.regions());
  for (const auto& [name, help, traffic] :
       {std::tuple("cluster_sent_bytes_total", "Published to NATS", sent_),
        std::tuple("cluster_received_bytes_total", "Received from NATS", received_)}) {
    report.counter(name, help, traffic.full_rate_bytes, {{"kind", "full_rate"}});
    report.counter(name, help, traffic.summary_bytes, {{"kind", "summary"}});
  }
  for (const auto& [reason, count] : {std::pair("late", late_ + link_.dropped()), std::pair("malformed", unsound_)})
    report.counter("cluster_dropped_total", "Messages to or from NATS that were dropped", count, {{"reason", reason}});
  for (const auto& [server, peer] : peers_.all()) {
    report.peers.push_back({.kind = "cluster",
                            .name = name_of(server),
                            .state = "through NATS",
                            .pilots = outlines_.count(server),
                            .received = peer.received,
                            .heard_at = peer.heard_at});
  }
}

}  // namespace flockwire::server::cluster
