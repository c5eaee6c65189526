// The packed motion of objects, all little-endian. A vector is 3 x f32, q16 is a quantised u16, and only an avatar has
// the foot plane (4 x f32).
//
//   full        | [plane] | position | velocity | acceleration | rotation xyz | angular velocity |
//   terse       | local id u32 | state u8 | has plane u8 | [plane] | position | velocity 3 x q16 |
//               | acceleration 3 x q16 | rotation xyzw 4 x q16 | angular velocity 3 x q16 |
//   compressed  | UUID | local id u32 | PCode u8 | state u8 | CRC u32 | material u8 | click action u8 | scale |
//               | position | rotation xyz | flags u32 | owner UUID | [angular velocity] | [parent id u32] | ...

#include <flockwire/lludp/object_motion.hpp>

#include "protocols/lludp/compressed_update.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <cmath>

namespace flockwire::lludp {
namespace {

constexpr std::size_t plane_bytes = 16;
constexpr std::size_t full_bytes = 60;
/// A reserved longer form starts like the usual one.
constexpr std::size_t extension_bytes = 64;

// Terse values run from minus these to plus these.
constexpr double velocity_range = 128;
constexpr double rate_range = 64;
constexpr double rotation_range = 1;

/// Not wire::Quantiser: this one rounds down, and reads both codes around zero as zero.
double read_quantised(wire::ByteReader& in, double range) {
  const double step = 2 * range / 65535;
  const double value = -range + in.le<std::uint16_t>() * step;
  return std::abs(value) < step ? 0 : value;
}

void write_quantised(wire::ByteWriter& out, double value, double range) {
  const double clamped = std::isnan(value) ? 0 : std::clamp(value, -range, range);
  out.le(static_cast<std::uint16_t>((clamped + range) / (2 * range) * 65535));
}

Vec3 read_quantised_vector(wire::ByteReader& in, double range) {
  return {read_quantised(in, range), read_quantised(in, range), read_quantised(in, range)};
}

void write_quantised_vector(wire::ByteWriter& out, const Vec3& vector, double range) {
  for (const double part : {vector.x, vector.y, vector.z}) write_quantised(out, part, range);
}

Vec3 read_floats(wire::ByteReader& in) {
  return {in.le<float>(), in.le<float>(), in.le<float>()};
}

void write_floats(wire::ByteWriter& out, const Vec3& vector) {
  for (const double part : {vector.x, vector.y, vector.z}) out.le(static_cast<float>(part));
}

Quat read_rotation(wire::ByteReader& in) {
  const schema::Quaternion sent{in.le<float>(), in.le<float>(), in.le<float>()};
  return {sent.w(), sent.x, sent.y, sent.z};
}

schema::Vector4 read_plane(wire::ByteReader& in) {
  return {in.le<float>(), in.le<float>(), in.le<float>(), in.le<float>()};
}

void write_plane(wire::ByteWriter& out, const std::optional<schema::Vector4>& plane) {
  if (!plane) return;
  for (const float part : {plane->x, plane->y, plane->z, plane->w}) out.le(part);
}

bool all_finite(const ObjectMotion& motion) {
  return geo::is_finite(motion.acceleration_mps2) &&
         geo::is_finite(
             Kinematics{motion.position_m, motion.rotation, motion.velocity_mps, motion.angular_velocity_radps});
}

}  // namespace

std::optional<ObjectMotion> read_full_motion(std::string_view data) {
  const std::size_t size = data.size() > full_bytes + plane_bytes ? data.size() - extension_bytes : data.size();
  if (data.size() < full_bytes || (size != full_bytes && size != full_bytes + plane_bytes)) return std::nullopt;
  wire::ByteReader in(bytes_of(data));
  ObjectMotion motion;
  if (size > full_bytes) motion.foot_plane = read_plane(in);
  motion.position_m = read_floats(in);
  motion.velocity_mps = read_floats(in);
  motion.acceleration_mps2 = read_floats(in);
  motion.rotation = read_rotation(in);
  motion.angular_velocity_radps = read_floats(in);
  return all_finite(motion) ? std::optional(motion) : std::nullopt;
}

void write_full_motion(const ObjectMotion& motion, std::string& data) {
  std::array<std::uint8_t, full_bytes + plane_bytes> room{};
  wire::ByteWriter out(room);
  write_plane(out, motion.foot_plane);
  write_floats(out, motion.position_m);
  write_floats(out, motion.velocity_mps);
  write_floats(out, motion.acceleration_mps2);
  const Quat& q = motion.rotation;
  const auto sent = schema::Quaternion::from_xyzw(q.x, q.y, q.z, q.w);
  write_floats(out, {sent.x, sent.y, sent.z});
  write_floats(out, motion.angular_velocity_radps);
  data = text_of(out.written());
}

std::optional<TerseUpdate> read_terse_update(std::string_view data) {
  wire::ByteReader in(bytes_of(data));
  TerseUpdate update{.local_id = in.le<std::uint32_t>(), .state = in.u8()};
  ObjectMotion& motion = update.motion;
  if (in.u8() != 0) motion.foot_plane = read_plane(in);
  motion.position_m = read_floats(in);
  motion.velocity_mps = read_quantised_vector(in, velocity_range);
  motion.acceleration_mps2 = read_quantised_vector(in, rate_range);
  const Vec3 xyz = read_quantised_vector(in, rotation_range);
  motion.rotation = {read_quantised(in, rotation_range), xyz.x, xyz.y, xyz.z};
  motion.angular_velocity_radps = read_quantised_vector(in, rate_range);
  return in.ok() && in.remaining() == 0 && all_finite(motion) ? std::optional(update) : std::nullopt;
}

void write_terse_update(const TerseUpdate& update, std::string& data) {
  const ObjectMotion& motion = update.motion;
  std::array<std::uint8_t, 44 + plane_bytes> room{};
  wire::ByteWriter out(room);
  out.le(update.local_id);
  out.u8(update.state);
  out.u8(motion.foot_plane ? 1 : 0);
  write_plane(out, motion.foot_plane);
  write_floats(out, motion.position_m);
  write_quantised_vector(out, motion.velocity_mps, velocity_range);
  write_quantised_vector(out, motion.acceleration_mps2, rate_range);
  write_quantised_vector(out, {motion.rotation.x, motion.rotation.y, motion.rotation.z}, rotation_range);
  write_quantised(out, motion.rotation.w, rotation_range);
  write_quantised_vector(out, motion.angular_velocity_radps, rate_range);
  data = text_of(out.written());
}

std::optional<FullUpdate> read_compressed_update(std::string_view data) {
  constexpr std::uint32_t has_parent = 0x20;
  constexpr std::uint32_t has_angular_velocity = 0x80;
  wire::ByteReader in(bytes_of(data));
  FullUpdate update;
  for (std::uint8_t& byte : update.full_id.bytes) byte = in.u8();
  update.local_id = in.le<std::uint32_t>();
  update.kind = in.u8();
  in.skip(1 + 4 + 1 + 1 + 12);  // State, CRC, material, click action and scale.
  update.motion.position_m = read_floats(in);
  update.motion.rotation = read_rotation(in);
  const auto parts = in.le<std::uint32_t>();
  in.skip(16);  // The owner.
  if ((parts & has_angular_velocity) != 0) update.motion.angular_velocity_radps = read_floats(in);
  if ((parts & has_parent) != 0) update.parent_id = in.le<std::uint32_t>();
  return in.ok() && all_finite(update.motion) ? std::optional(update) : std::nullopt;
}

}  // namespace flockwire::lludp
