#include "protocols/native/datagrams.hpp"
#include "protocols/native/entity_record.hpp"
#include "protocols/native/message_record.hpp"
#include "protocols/native/tools/payload_fields.hpp"
#include "protocols/native/tools/watch_source.hpp"
#include "tools/state_fields.hpp"

#include <flockwire/flightgear/message.hpp>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

namespace flockwire::tools {
namespace {

constexpr std::array<std::string_view, 8> native_kind_names{"hello",   "challenge", "welcome", "confirm",
                                                            "refusal", "search",    "offer",   "entity"};

/// Gives each recorded entity an id that no other has at the same time: its name, if that is free.
class NativeNames {
 public:
  /// Null once too many are alive, and for a record that another of the capture's files has given.
  const std::string* id_of(const native::EntityRecord& record, const capture::Datagram& datagram) {
    const Time now = datagram.time;
    if (std::chrono::abs(now - swept_) > forget_after) sweep(now);
    auto known = by_entity_.find(record.id);
    if (known == by_entity_.end()) {
      if (by_entity_.size() >= max_entities) {
        ++over_limit_;
        return nullptr;
      }
      std::string id = record.identity.name;
      while (id.empty() || !taken_.insert(id).second) id += fmt::format("#{}", static_cast<std::uint64_t>(record.id));
      known = by_entity_.emplace(record.id, Entry{std::move(id)}).first;
    } else if (datagram.part != known->second.part && record.stamp == known->second.stamp && !record.removed) {
      return nullptr;
    }
    known->second.heard = now;
    known->second.stamp = record.stamp;
    known->second.part = datagram.part;
    return &known->second.id;
  }

  void forget(native::EntityId entity) {
    if (const auto entry = by_entity_.extract(entity)) taken_.erase(entry.mapped().id);
  }

  void add_warnings(std::vector<std::string>& lines) const {
    warn_of(over_limit_,
            fmt::format("records were left out, because at most {} entities are followed at once", max_entities),
            lines);
  }

 private:
  struct Entry {
    std::string id;
    Time heard{};
    Duration stamp{};
    std::size_t part = 0;
  };
  static constexpr std::size_t max_entities = 65536;
  static constexpr Duration forget_after = std::chrono::seconds{60};

  void sweep(Time now) {
    swept_ = now;
    std::erase_if(by_entity_, [&](const auto& entry) {
      return std::chrono::abs(now - entry.second.heard) > forget_after && taken_.erase(entry.second.id) > 0;
    });
  }

  std::map<native::EntityId, Entry> by_entity_;
  std::set<std::string> taken_;
  Time swept_{};
  std::uint64_t over_limit_ = 0;
};

class NativeDissector final : public Dissector {
 public:
  explicit NativeDissector(schema::Template messages) : messages_(std::move(messages)) {}

  Recognition recognise(const capture::Datagram& datagram) override {
    if (text_of(datagram.bytes).starts_with(native::envelope_magic)) {
      if (kind_of_envelope(datagram.bytes) == native::DatagramKind::welcome) remember_server(datagram.from);
      return {Match::certain};
    }
    const bool shook_hands = servers_.contains(datagram.from) || servers_.contains(datagram.to);
    return {shook_hands && native::packet_connection(datagram.bytes) ? Match::certain : Match::no};
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    const std::size_t length = datagram.bytes.size();
    if (const auto connection = native::packet_connection(datagram.bytes)) {
      wire::ByteReader number(datagram.bytes.subspan(5));
      return emit({{"kind", "encrypted"},
                   {"connection", *connection},
                   {"number", native::get_u24(number)},
                   {"length", length}});
    }
    const auto envelope = native::open_envelope(datagram.bytes);
    if (!envelope) return emit({{"error", "malformed"}, {"length", length}});
    if (envelope->kind == native::DatagramKind::record) return emit(record_fields(datagram.bytes));
    if (envelope->kind == native::DatagramKind::message_record) return emit(message_fields(datagram.bytes));
    emit({{"kind", native_kind_names.at(static_cast<std::size_t>(envelope->kind) - 1)},
          {"version", envelope->version},
          {"length", length}});
  }

  void observe(const capture::Datagram& datagram, world::Gateway& gateway) override {
    const auto record = native::decode_record(datagram.bytes);
    if (!record && kind_of_envelope(datagram.bytes) == native::DatagramKind::record) ++bad_records_;
    const std::string* id = record ? names_.id_of(*record, datagram) : nullptr;
    if (id == nullptr) return;
    const auto key = static_cast<world::Key>(record->id);
    if (record->removed) {
      gateway.withdraw(key);
      return names_.forget(record->id);
    }
    gateway.publish(key,
                    {.name = *id,
                     .model = record->identity.model,
                     .handle = *id,
                     .traits = {.on_globe = record->on_globe, .lifetime = usual_lifetime}},
                    {{record->stamp, record->state}, Time{record->stamp}, record->controls}, datagram.time);
  }

  /// The server records an entity when it changes, so a gap is rest and never loss.
  std::optional<double> counted_loss(world::Key /*entity*/) const override { return 0; }

  void add_warnings(std::vector<std::string>& lines) const override {
    names_.add_warnings(lines);
    warn_of(bad_records_, "bad entity records were left out", lines);
    if (too_many_servers_) {
      lines.push_back(fmt::format("encrypted packets are recognised only for the first {} servers", max_servers));
    }
  }

  /// A native server takes nothing without a handshake, so each entity is played as a FlightGear pilot.
  void replay(const capture::Datagram& datagram, Playback& playback) override {
    const auto record = native::decode_record(datagram.bytes);
    if (record && !record->on_globe)
      playback.warn("entities in a local frame cannot be played as aircraft, and are left out");
    const std::string* id = record && record->on_globe ? names_.id_of(*record, datagram) : nullptr;
    if (id == nullptr) return;
    if (record->removed) return names_.forget(record->id);
    const Edits* edits = playback.edits(*id);
    if (edits == nullptr) return;

    Kinematics state = record->state;
    state.position_m += state.attitude * edits->offset_m;
    state.velocity_mps += state.attitude * glm::cross(state.body_rate_radps, edits->offset_m);
    state.velocity_mps *= playback.speed();
    state.body_rate_radps *= playback.speed();
    // The recording server stamped it on the capture's own clock.
    const Time sampled = std::clamp(Time{record->stamp}, datagram.time - std::chrono::milliseconds{900}, datagram.time);
    const flightgear::Packet packet(
        flightgear::Header{.callsign = callsign_for(*edits, *record)}, record->identity.model,
        flightgear::to_motion({playback.time_of_day(sampled), state}, from_seconds(0.1 / playback.speed())));
    playback.send(*id, playback.removes_jitter() ? sampled : datagram.time, packet.bytes());
  }

 private:
  static constexpr std::size_t max_servers = 1024;

  static std::optional<native::DatagramKind> kind_of_envelope(ByteView bytes) {
    const auto envelope = native::open_envelope(bytes);
    return envelope ? std::optional(envelope->kind) : std::nullopt;
  }

  void remember_server(const Endpoint& server) {
    if (servers_.size() < max_servers) servers_.insert(server);
    too_many_servers_ = too_many_servers_ || !servers_.contains(server);
  }

  Json message_fields(ByteView bytes) const {
    const auto record = native::decode_message_record(bytes);
    if (!record) return {{"error", "malformed message record"}, {"length", bytes.size()}};
    const native::MessageRoute& route = record->route;
    Json fields{{"kind", route.tick ? "input" : "message"},
                {"sender", static_cast<std::uint32_t>(route.from)},
                {"receiver", static_cast<std::uint32_t>(route.to)},
                {"stamp_s", to_seconds(record->stamp)}};
    fields[route.tick ? "tick" : "channel"] = route.tick.value_or(route.channel);
    fields["payload"] = native_payload_fields(record->payload, messages_);
    return fields;
  }

  Json record_fields(ByteView bytes) const {
    const auto record = native::decode_record(bytes);
    if (!record) return {{"error", "malformed entity record"}, {"length", bytes.size()}};
    const auto entity = static_cast<std::uint64_t>(record->id);
    Json fields{{"kind", record->removed ? "removed" : "entity"},
                {"id", record->identity.name.empty() ? std::to_string(entity) : record->identity.name},
                {"entity", entity},
                {"owner", static_cast<std::uint32_t>(record->owner)},
                {"stamp_s", to_seconds(record->stamp)}};
    JsonLine state;
    add_state_fields(state, record->identity, record->state, record->controls, record->on_globe);
    fields.update(Json::parse(state.finish()));
    if (!record->custom.blank()) fields["custom"] = native_payload_fields(record->custom, messages_);
    return fields;
  }

  /// A callsign has seven bytes. Cutting a longer name could make two alike, so it ends in digits of the entity's id.
  static std::string callsign_for(const Edits& edits, const native::EntityRecord& record) {
    if (edits.renamed || edits.name.size() <= 7) return edits.name;
    const auto entity = static_cast<std::uint64_t>(record.id);
    return fmt::format("{}{:03x}", edits.name.substr(0, 4), ((entity >> 32) * 61 + entity) & 0xfff);
  }

  schema::Template messages_;
  std::set<Endpoint> servers_;
  bool too_many_servers_ = false;
  NativeNames names_;
  std::uint64_t bad_records_ = 0;
};

std::optional<capture::SenderStamp> read_native_stamp(ByteView datagram) {
  const auto record = native::decode_record(datagram);
  if (!record) return std::nullopt;
  return capture::SenderStamp{static_cast<std::uint64_t>(record->id), record->stamp};
}

}  // namespace

Protocol native_protocol() {
  return {.name = "native",
          .make_dissector = [](const ProtocolOptions& options) -> Result<std::unique_ptr<Dissector>> {
            // Standard input can be read only once, and LLUDP has it.
            const auto messages = options.template_file.empty() || options.template_file == "-"
                                      ? schema::Template()
                                      : schema::Template::load(options.template_file);
            if (!messages) return messages.error();
            return {std::make_unique<NativeDissector>(*messages)};
          },
          .can_replay = true,
          .watch = open_native_source,
          .read_stamp = read_native_stamp};
}

}  // namespace flockwire::tools
