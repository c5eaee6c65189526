#include <flockwire/flightgear/client.hpp>

#include "protocols/flightgear/message_reader.hpp"

#include <flockwire/motion/follower.hpp>

namespace flockwire::flightgear {
namespace {

constexpr std::chrono::seconds chat_lifetime{10};
constexpr std::chrono::seconds silence_limit{10};

struct HeardAircraft {
  motion::Follower follower;
  std::string model;
  Bytes records;
  Bytes chat_record;
  double newest_s = 0;
  Time heard_at{};
};

}  // namespace

struct Client::State {
  /// Rebuilds the outgoing packet with this property, or changes nothing if that fails.
  Result<> set(PropertyId id, Value value) {
    PropertyValues changed = values;
    changed[id] = std::move(value);
    const auto records = to_records(changed, options.version);
    if (!records) return records.error();
    Packet rebuilt(Header{.range_field = options.range_nm, .callsign = options.callsign}, options.model, {},
                   options.version == PropertyVersion::v2 ? pad_v2 : pad_v1);
    for (const Record& record : *records) {
      if (!rebuilt.append(record)) return Error{"the properties would not fit in a message of 1200 bytes"};
    }
    values = std::move(changed);
    packet = rebuilt;
    return {};
  }

  void send(Time now, DatagramSink& out) {
    // FlightGear's clock starts at the UTC time of day. Ours does too, where `now` is Unix time.
    if (!midnight) midnight = std::chrono::floor<std::chrono::days>(now);
    packet.set_motion(to_motion({.stamp = now - *midnight, .state = flight(now)}, options.interval));
    // A state that is not finite would stall every receiver.
    if (MessageView::parse(packet.bytes())) out.send(options.server, packet.bytes());
  }

  void notice_chat(const MessageView& message, HeardAircraft& sender) const {
    for (const RecordView record : message.records()) {
      if (record.id() != chat_property || text_of(record.bytes()) == text_of(sender.chat_record)) continue;
      sender.chat_record.assign(record.bytes().begin(), record.bytes().end());
      const std::string text = std::get<std::string>(record.record().value);
      if (chat_handler && !text.empty()) chat_handler(message.full_callsign(), text);
    }
  }

  ClientOptions options;
  Flight flight;
  ChatHandler chat_handler;
  PropertyValues values;
  Packet packet{Header{}};
  std::optional<Time> midnight;
  Time next_send = Time::min();
  Time chat_ends = never;
  std::map<std::string, HeardAircraft, std::less<>> heard;
  MessageReader reader;
};

Client::Client(const ClientOptions& options, Flight flight) : state_(new State{options, std::move(flight)}) {
  state_->options.interval = std::max<Duration>(options.interval, std::chrono::milliseconds{1});
  state_->values = {{protocol_version_property, 2}, {chat_property, std::string{}}};
  std::ignore = state_->set(clock_mode_property, 1);
}

Client::Client(Client&&) noexcept = default;
Client& Client::operator=(Client&&) noexcept = default;
Client::~Client() = default;

Result<> Client::set_property(PropertyId id, Value value) {
  return state_->set(id, std::move(value));
}

Result<> Client::set_property(std::string_view path, Value value) {
  const PropertyInfo* info = find_property(path);
  if (info == nullptr) return Error{std::string(path) + " is not among the properties that FlightGear sends"};
  return state_->set(info->id, std::move(value));
}

Result<> Client::say(std::string text, Time now) {
  Result<> result = state_->set(chat_property, std::move(text));
  if (result) state_->chat_ends = now + chat_lifetime;
  return result;
}

void Client::on_chat(ChatHandler handler) {
  state_->chat_handler = std::move(handler);
}

std::vector<OtherAircraft> Client::others(Time now) {
  std::vector<OtherAircraft> all;
  all.reserve(state_->heard.size());
  for (auto& [callsign, aircraft] : state_->heard)
    all.push_back({callsign, aircraft.model, aircraft.follower.show(now)});
  return all;
}

PropertyValues Client::properties_of(std::string_view callsign) const {
  PropertyValues values;
  if (const auto found = state_->heard.find(callsign); found != state_->heard.end()) {
    for (const RecordView record : RecordRange(found->second.records)) record.add_to(values);
  }
  return values;
}

void Client::receive(const Endpoint& from, ByteView datagram, Time now, DatagramSink& /*out*/) {
  const auto message = state_->reader.read(datagram);
  if (from != state_->options.server || !message || !message->is_position() || message->header().relayed) return;
  auto found = state_->heard.find(message->full_callsign());
  const bool is_new = found == state_->heard.end();
  if (is_new) {
    if (state_->heard.size() >= state_->options.max_others) return;
    found = state_->heard.try_emplace(std::string(message->full_callsign())).first;
    found->second.follower.set_lead(state_->options.lead);
  }
  HeardAircraft& sender = found->second;
  const Motion motion = message->motion();
  sender.follower.receive(to_sample(motion), now);
  sender.heard_at = now;
  // A message that is up to a second older than the newest came late. An older one means that the clock was set back.
  const bool overtaken = motion.time_s < sender.newest_s && motion.time_s > sender.newest_s - 1;
  if (overtaken && !is_new) return;
  sender.newest_s = motion.time_s;
  sender.model = message->model();
  const ByteView records = message->property_bytes();
  sender.records.assign(records.begin(), records.end() - std::ssize(message->trailing()));
  state_->notice_chat(*message, sender);
}

void Client::advance(Time now, DatagramSink& out) {
  if (now < state_->next_send) return;
  if (now >= state_->chat_ends) {
    std::ignore = state_->set(chat_property, std::string{});
    state_->chat_ends = never;
  }
  std::erase_if(state_->heard, [&](const auto& entry) { return now - entry.second.heard_at > silence_limit; });
  state_->send(now, out);
  const Time on_schedule = state_->next_send + state_->options.interval;
  state_->next_send = on_schedule > now ? on_schedule : now + state_->options.interval;
}

Time Client::next_deadline() const {
  return state_->next_send;
}

}  // namespace flockwire::flightgear
