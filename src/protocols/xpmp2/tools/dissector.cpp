#include "base/core/text.hpp"
#include "io/console.hpp"
#include "protocols/xpmp2/incoming.hpp"
#include "protocols/xpmp2/records.hpp"
#include "protocols/xpmp2/tools/fields.hpp"
#include "protocols/xpmp2/tools/lan.hpp"
#include "protocols/xpmp2/tools/replayer.hpp"
#include "protocols/xpmp2/tools/watch_source.hpp"
#include "tools/protocol.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <numeric>

namespace flockwire::tools {
namespace {

/// The protocol has no magic number, so away from its port only an exact fit counts.
bool fits_exactly(const xpmp2::Header& header, ByteView datagram) {
  if (datagram[1] > 1 || (!header.sender.is_extended() && (header.sender.session != 0 || header.stamp != 0))) {
    return false;
  }
  const std::size_t body = datagram.size() - xpmp2::header_size;
  const auto holds = [body](std::size_t record) { return body > 0 && body % record == 0; };
  switch (header.type) {
    case xpmp2::MessageType::beacon:
      return body == 0;
    case xpmp2::MessageType::settings:
      return body == xpmp2::settings_size;
    case xpmp2::MessageType::details:
      return holds(xpmp2::details_size(header.version));
    case xpmp2::MessageType::position:
      return holds(xpmp2::position_size);
    case xpmp2::MessageType::animation:
      return holds(2) && body >= xpmp2::animation_size(1);
    case xpmp2::MessageType::removal:
      return holds(xpmp2::removal_size);
  }
  return false;
}

/// Other traffic often has a fitting length: one in five of WireGuard's packets reads as a list of positions.
bool is_plausible(const xpmp2::Message& message) {
  const auto is_id = [](xpmp2::AircraftId id) { return id != 0 && id <= xpmp2::max_aircraft_id; };
  const auto has_id = [&](const auto& record) { return is_id(record.id); };
  const std::string_view name = message.settings.name.view();
  if (message.header.type == xpmp2::MessageType::settings) return !name.empty() && printable(name) == name;
  return std::ranges::all_of(message.details, has_id) && std::ranges::all_of(message.positions, has_id) &&
         std::ranges::all_of(message.animations, has_id) && std::ranges::all_of(message.removals, is_id);
}

class Xpmp2Dissector final : public Dissector {
 public:
  Xpmp2Dissector() {
    receiver_.on_update([this](const xpmp2::RemoteAircraft& aircraft) { publish(aircraft); });
    receiver_.on_remove([this](const xpmp2::RemoteAircraft& aircraft) { gateway_->withdraw(aircraft.local_id); });
  }

  Recognition recognise(const capture::Datagram& datagram) override {
    const bool usual_port = datagram.to.port == xpmp2::default_group.port;
    const bool multicast = datagram.to.address.is_multicast();
    const auto header = xpmp2::decode_header(datagram.bytes);
    // The usual port lies among those that systems hand out to clients of anything, so alone it proves little.
    if (usual_port && multicast) return {header ? Match::certain : Match::possible};
    if (!header) return {Match::no};
    if (!fits_exactly(*header, datagram.bytes) || !xpmp2::decode(datagram.bytes, message_) || !is_plausible(message_)) {
      return {Match::damaged};
    }
    // A beacon is little more than zeros, and a removal or an animation little more than a number.
    const bool says_little = header->type == xpmp2::MessageType::beacon || header->type > xpmp2::MessageType::position;
    return {says_little && !usual_port && !multicast ? Match::possible : Match::likely};
  }

  void decode(const capture::Datagram& datagram, const MessageSink& emit) override {
    const auto decoded = xpmp2::decode(datagram.bytes, message_);
    emit(decoded ? xpmp2_fields(message_) : Json::object({{"error", to_string(decoded.error())}}));
  }

  void observe(const capture::Datagram& datagram, world::Gateway& gateway) override {
    gateway_ = &gateway;
    now_ = std::max(now_, datagram.time);
    NoDatagrams nowhere;
    receiver_.receive(datagram.from, datagram.bytes, now_, nowhere);
    receiver_.advance(now_, nowhere);
  }

  void replay(const capture::Datagram& datagram, Playback& playback) override { replayer_.replay(datagram, playback); }

  std::string describe(const Json& fields) const override { return describe_xpmp2(fields); }

  void add_warnings(std::vector<std::string>& lines) const override {
    const xpmp2::ReceiverCounters& counters = receiver_.counters();
    warn_of(std::accumulate(counters.undecodable.begin(), counters.undecodable.end(), counters.invalid),
            "bad XPMP2 datagrams or records were left out; decode shows them", lines);
    warn_of(counters.unknown_aircraft,
            "XPMP2 records were left out, because no full record of their aircraft came before", lines);
    warn_of(counters.over_limit, over_limit_warning(options_), lines);
  }

 private:
  void publish(const xpmp2::RemoteAircraft& aircraft) {
    const xpmp2::Description& description = aircraft.reported.description;
    if (!description.visible) return gateway_->withdraw(aircraft.local_id);
    gateway_->publish(aircraft.local_id,
                      {.name = description.label.view(),
                       .model = description.type.view(),
                       .handle = std::to_string(aircraft.local_id),
                       .traits = {.tracking = xpmp2::tracker_options, .lifetime = options_.stale_after}},
                      {aircraft.sample, aircraft.sampled_at}, now_);
  }

  const xpmp2::ReceiverOptions options_{.track_motion = false};
  xpmp2::Receiver receiver_{options_};
  Xpmp2Replayer replayer_;
  xpmp2::Message message_;
  world::Gateway* gateway_ = nullptr;
  Time now_{};
};

Result<std::shared_ptr<void>> listen_to_xpmp2(io::EventLoop& loop, const ProtocolOptions& options, const io::Tap& tap) {
  auto lan = Xpmp2Lan::open(
      loop, {.interface_name = options.interface_name, .say = [](const std::string& line) { io::tell("{}\n", line); }});
  if (!lan) return lan.error();
  (*lan)->socket->set_tap(tap);
  return std::shared_ptr<void>(std::move(*lan));
}

}  // namespace

Protocol xpmp2_protocol() {
  return {.name = "xpmp2",
          .make_dissector = [](const ProtocolOptions& /*options*/) -> Result<std::unique_ptr<Dissector>> {
            return {std::make_unique<Xpmp2Dissector>()};
          },
          .can_replay = true,
          .listen = listen_to_xpmp2,
          .watch = open_xpmp2_source};
}

}  // namespace flockwire::tools
