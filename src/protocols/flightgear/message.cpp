// Message, the form that owns its content, and the conversions between Motion and the library's Sample.

#include "protocols/flightgear/layout.hpp"

namespace flockwire::flightgear {
namespace {

bool encodes_as(const Record& record, ByteView original) {
  std::array<std::uint8_t, max_datagram_size> buffer;
  wire::ByteWriter out(buffer);
  return write_record(record, out) && text_of(out.written()) == text_of(original);
}

}  // namespace

motion::Sample to_sample(const Motion& motion) {
  const Quat attitude = geo::from_rotation_vector(motion.orientation_rad);
  motion::Sample sample{
      .stamp = from_seconds(motion.time_s),
      .state = {motion.ecef_m, attitude, attitude * motion.velocity_body_mps, motion.rate_body_radps}};
  if (motion.acceleration_body_mps2 != Vec3{0}) sample.acceleration_mps2 = attitude * motion.acceleration_body_mps2;
  return sample;
}

Motion to_motion(const motion::Sample& sample, Duration send_interval) {
  const Quat to_body = glm::conjugate(sample.state.attitude);
  return {.time_s = to_seconds(sample.stamp),
          .lag_s = to_seconds(send_interval),
          .ecef_m = sample.state.position_m,
          .orientation_rad = geo::to_rotation_vector(sample.state.attitude),
          .velocity_body_mps = to_body * sample.state.velocity_mps,
          .rate_body_radps = sample.state.body_rate_radps,
          .acceleration_body_mps2 = sample.acceleration_mps2 ? to_body * *sample.acceleration_mps2 : Vec3{0}};
}

Message to_message(const MessageView& view) {
  Message message{.header = view.header()};
  ByteView rest = view.payload();
  if (view.is_position()) {
    text_of(rest).copy(message.model.raw.data(), message.model.raw.size());
    message.motion = view.motion();
    rest = view.property_bytes();
    message.pad = rest.size() + position_size == view.bytes().size() ? std::optional(view.pad()) : std::nullopt;
  }
  for (const RecordView record : view.records()) {
    Record owned = record.record();
    // Bytes that a Record cannot hold, such as junk between the characters of a text, stay as they are.
    if (!encodes_as(owned, record.bytes())) break;
    message.records.push_back(std::move(owned));
    rest = rest.subspan(record.bytes().size());
  }
  message.trailing.assign(rest.begin(), rest.end());
  return message;
}

Result<Message, Fault> decode(ByteView datagram) {
  const auto view = MessageView::parse(datagram);
  if (!view) return view.error();
  return to_message(*view);
}

Result<Bytes> encode(const Message& message) {
  Packet packet(message.header);
  if (message.header.id == MessageId::position) {
    packet = Packet(message.header, message.model, message.motion, message.pad.value_or(0));
    if (!message.pad) packet.resize(offset::pad);
    for (const Record& record : message.records) {
      if (packet.append(record)) continue;
      return Error{"property " + std::to_string(record.id) +
                   " is unknown, has a value of the wrong type, or makes the message longer than 1200 bytes"};
    }
  }
  if (!packet.append(ByteView(message.trailing))) return Error{"the message is longer than 1200 bytes"};
  if (const auto view = MessageView::parse(packet.bytes()); !view) {
    return Error{"the message is not valid: " + std::string(to_string(view.error()))};
  }
  return Bytes(packet.bytes().begin(), packet.bytes().end());
}

}  // namespace flockwire::flightgear
