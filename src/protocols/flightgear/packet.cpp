// Writes a message into a buffer of its own. layout.hpp draws the message.

#include "protocols/flightgear/layout.hpp"

#include <algorithm>

namespace flockwire::flightgear {
namespace {

template <class Component>
void write_vector(wire::ByteWriter& out, const Vec3& vector) {
  for (const double component : {vector.x, vector.y, vector.z}) out.be(static_cast<Component>(component));
}

}  // namespace

Packet::Packet(const MessageView& message) : size_(message.bytes().size()) {
  std::memcpy(buffer_.data(), message.bytes().data(), size_);
}

Packet::Packet(const Header& header) {
  set_header(header);
  set_size(header_size);
}

Packet::Packet(const Header& header, const ModelPath& model, const Motion& motion, std::uint32_t pad) : Packet(header) {
  set_size(position_size);
  set_model(model);
  set_motion(motion);
  write_at(buffer_, offset::pad, pad);
}

void Packet::set_header(const Header& header) {
  write_at(buffer_, offset::magic, header.relayed ? relay_magic : client_magic);
  write_at(buffer_, offset::version, wire_version);
  write_at(buffer_, offset::id, header.id);
  write_at(buffer_, offset::range, header.range_field);
  write_at(buffer_, offset::reply_port, header.reply_port);
  set_callsign(header.callsign);
}

void Packet::set_callsign(const Callsign& callsign) {
  std::memcpy(&buffer_[offset::callsign], callsign.raw.data(), callsign.raw.size());
}

void Packet::set_model(const ModelPath& model) {
  if (size_ >= position_size) std::memcpy(&buffer_[offset::model], model.raw.data(), model.raw.size());
}

void Packet::set_motion(const Motion& motion) {
  if (size_ < position_size) return;
  wire::ByteWriter out(ByteSpan(buffer_).subspan(offset::motion));
  out.be(motion.time_s);
  out.be(motion.lag_s);
  write_vector<double>(out, motion.ecef_m);
  write_vector<float>(out, motion.orientation_rad);
  write_vector<float>(out, motion.velocity_body_mps);
  write_vector<float>(out, motion.rate_body_radps);
  write_vector<float>(out, motion.acceleration_body_mps2);
  write_vector<float>(out, motion.angular_acceleration_radps2);
}

bool Packet::append(const Record& record) {
  wire::ByteWriter out(ByteSpan(buffer_).subspan(size_));
  if (!write_record(record, out)) return false;
  set_size(size_ + out.size());
  return true;
}

bool Packet::append(ByteView bytes) {
  if (bytes.size() > buffer_.size() - size_) return false;
  std::copy(bytes.begin(), bytes.end(), buffer_.data() + size_);
  set_size(size_ + bytes.size());
  return true;
}

void Packet::resize(std::size_t size) {
  size = std::clamp(size, header_size, max_datagram_size);
  if (size > size_) std::memset(&buffer_[size_], 0, size - size_);
  set_size(size);
}

void Packet::set_size(std::size_t size) {
  size_ = size;
  write_at(buffer_, offset::length, static_cast<std::uint32_t>(size));
}

Packet make_ping(const Callsign& callsign, ByteView payload) {
  Packet ping(Header{.id = MessageId::ping, .range_field = 0, .callsign = callsign});
  ping.append(payload.first(std::min(payload.size(), max_datagram_size - header_size)));
  return ping;
}

}  // namespace flockwire::flightgear
