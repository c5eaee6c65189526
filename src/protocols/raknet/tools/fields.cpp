#include "protocols/raknet/tools/fields.hpp"

#include "base/core/text.hpp"
#include "protocols/raknet/control.hpp"

#include <nlohmann/json.hpp>

#include <map>

namespace flockwire::tools {
namespace {

void add_raknet_name(raknet::Id id, Json& fields) {
  using raknet::Id;
  static const std::map<Id, std::string_view> names{{Id::connected_ping, "connected_ping"},
                                                    {Id::unconnected_ping, "unconnected_ping"},
                                                    {Id::unconnected_ping_if_open, "unconnected_ping_if_open"},
                                                    {Id::connected_pong, "connected_pong"},
                                                    {Id::detect_lost_connections, "detect_lost_connections"},
                                                    {Id::open_request_1, "open_request_1"},
                                                    {Id::open_reply_1, "open_reply_1"},
                                                    {Id::open_request_2, "open_request_2"},
                                                    {Id::open_reply_2, "open_reply_2"},
                                                    {Id::connection_request, "connection_request"},
                                                    {Id::public_key_required, "public_key_required"},
                                                    {Id::out_of_band, "out_of_band"},
                                                    {Id::request_accepted, "request_accepted"},
                                                    {Id::attempt_failed, "attempt_failed"},
                                                    {Id::already_connected, "already_connected"},
                                                    {Id::new_incoming_connection, "new_incoming_connection"},
                                                    {Id::no_free_connections, "no_free_connections"},
                                                    {Id::disconnect, "disconnect"},
                                                    {Id::banned, "banned"},
                                                    {Id::invalid_password, "invalid_password"},
                                                    {Id::incompatible_version, "incompatible_version"},
                                                    {Id::recently_connected, "recently_connected"},
                                                    {Id::unconnected_pong, "unconnected_pong"}};
  fields["message"] = names.contains(id) ? names.at(id) : "reserved";
  fields["id"] = static_cast<int>(id);
}

/// As text, because many JSON readers round 64-bit numbers.
std::string raknet_guid_text(raknet::Guid guid) {
  return std::to_string(static_cast<std::uint64_t>(guid));
}

void add_raknet_control(const raknet::ControlMessage& message, Json& fields) {
  using raknet::Id;
  const bool is_handshake_reply = message.id == Id::request_accepted || message.id == Id::new_incoming_connection;
  const bool is_reply = is_handshake_reply || message.id == Id::connected_pong;
  if (message.id == Id::connection_request) {
    fields["guid"] = raknet_guid_text(message.guid);
    // Decoded captures get pasted into bug reports.
    fields["password_bytes"] = message.password.size();
  }
  if (message.id == Id::request_accepted) fields["player"] = static_cast<int>(message.player);
  if (is_handshake_reply) {
    fields["address"] = to_string(message.address);
    fields["address_count"] = message.address_count;
  }
  if (is_reply) fields["echoed_ms"] = message.echoed_ms;
  if (is_reply || message.id == Id::connected_ping || message.id == Id::connection_request) {
    fields["time_ms"] = message.time_ms;
  }
}

}  // namespace

void add_raknet_fields(const raknet::OfflineMessage& message, Json& fields) {
  using raknet::Id;
  add_raknet_name(message.id, fields);
  if (message.id != Id::open_request_1) fields["guid"] = raknet_guid_text(message.guid);
  if (message.id <= Id::unconnected_ping_if_open || message.id == Id::unconnected_pong) {
    fields["time_ms"] = message.time_ms;
  }
  if (message.id == Id::open_request_1 || message.id == Id::incompatible_version) fields["version"] = message.version;
  if (message.id == Id::open_request_2 || message.id == Id::open_reply_2)
    fields["address"] = to_string(message.address);
  if (message.mtu != 0) fields["mtu"] = message.mtu;
  if (message.cookie) fields["cookie"] = *message.cookie;
  if (!message.data.empty()) fields["data"] = printable(text_of(message.data));
}

void add_raknet_fields(const raknet::Delivery& message, Json& fields) {
  if (const raknet::Id id{message.data.bytes[0]}; id < raknet::Id::timestamp) {
    add_raknet_name(id, fields);
    if (const auto control = raknet::read_control(message.data.bytes)) add_raknet_control(*control, fields);
    return;
  }
  constexpr std::array modes{"UNRELIABLE", "UNRELIABLE_SEQUENCED", "RELIABLE", "RELIABLE_ORDERED",
                             "RELIABLE_SEQUENCED"};
  const auto [content, stamp_ms] = raknet::split_timestamp(message.data);
  fields["message"] = "application";
  fields["id"] = content.bytes[0];
  fields["reliability"] = modes.at(static_cast<std::size_t>(message.reliability));
  fields["channel"] = message.channel;
  if (stamp_ms) fields["timestamp_ms"] = *stamp_ms;
  fields["bits"] = message.data.size_bits;
  fields["hex"] = to_hex(message.data.bytes);
}

}  // namespace flockwire::tools
