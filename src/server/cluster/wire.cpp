#include "server/cluster/wire.hpp"

#include <flockwire/wire/bytes.hpp>

#include <algorithm>
#include <cmath>

namespace flockwire::server::cluster {
namespace {

using std::chrono::microseconds;
using wire::ByteReader;
using wire::ByteWriter;

constexpr std::size_t max_text_bytes = 255;
constexpr std::size_t max_entity_bytes = 1536;
constexpr std::size_t max_outline_bytes = 64;
constexpr double outline_velocity_step_mps = 0.25;
constexpr double outline_rotation_step_rad = std::numbers::pi / 127;
/// No clock reads more, and sums of such readings cannot overflow.
constexpr Duration largest_reading{std::numeric_limits<std::int64_t>::max() / 3};
constexpr Duration longest_nats_delay = std::chrono::seconds{1};

constexpr std::array control_ratios{
    &world::Controls::gear,        &world::Controls::flaps,  &world::Controls::slats,     &world::Controls::spoilers,
    &world::Controls::speed_brake, &world::Controls::thrust, &world::Controls::engine_rpm};
constexpr std::array control_switches{&world::Controls::nav_lights,  &world::Controls::beacon,
                                      &world::Controls::strobes,     &world::Controls::landing_lights,
                                      &world::Controls::taxi_lights, &world::Controls::on_ground};
constexpr std::array identity_texts{&world::Identity::name, &world::Identity::model, &world::Identity::type,
                                    &world::Identity::airline};
enum SampleFlag : std::uint8_t { has_velocity = 1, has_body_rate = 2, has_acceleration = 4 };

void put_text(ByteWriter& out, std::string_view text) {
  text = text.substr(0, max_text_bytes);
  out.u8(static_cast<std::uint8_t>(text.size()));
  out.bytes(bytes_of(text));
}

std::string get_text(ByteReader& in, std::size_t max_bytes = max_text_bytes) {
  const std::size_t size = in.u8();
  if (size > max_bytes) in.fail();
  return std::string(text_of(in.bytes(size)));
}

/// A value that the type cannot hold becomes the nearest that it can.
template <class Number>
void put_vector(ByteWriter& out, const Vec3& vector, double step = 1) {
  for (const double value : {vector.x, vector.y, vector.z}) {
    const double steps = std::is_integral_v<Number> ? std::round(value / step) : value;
    out.le(static_cast<Number>(
        std::clamp<double>(steps, std::numeric_limits<Number>::lowest(), std::numeric_limits<Number>::max())));
  }
}

template <class Number>
double get_finite(ByteReader& in) {
  const auto value = static_cast<double>(in.le<Number>());
  if (!std::isfinite(value)) in.fail();
  return in.ok() ? value : 0;
}

template <class Number>
Vec3 get_vector(ByteReader& in, double step = 1) {
  return step * Vec3{get_finite<Number>(in), get_finite<Number>(in), get_finite<Number>(in)};
}

Duration get_reading(ByteReader& in) {
  const Duration reading{in.le<std::int64_t>()};
  if (reading > largest_reading || reading < -largest_reading) in.fail();
  return reading;
}

void put_sample(ByteWriter& out, const motion::Sample& sample) {
  const Kinematics& state = sample.state;
  put_vector<double>(out, state.position_m);
  out.le(static_cast<float>(state.attitude.w));
  put_vector<float>(out, {state.attitude.x, state.attitude.y, state.attitude.z});
  put_vector<float>(out, state.velocity_mps);
  put_vector<float>(out, state.body_rate_radps);
  out.u8(static_cast<std::uint8_t>((sample.has_velocity ? has_velocity : 0) |
                                   (sample.has_body_rate ? has_body_rate : 0) |
                                   (sample.acceleration_mps2 ? has_acceleration : 0)));
  put_vector<float>(out, sample.acceleration_mps2.value_or(Vec3{0}));
}

void get_sample(ByteReader& in, motion::Sample& sample) {
  Kinematics& state = sample.state;
  state.position_m = get_vector<double>(in);
  const double w = get_finite<float>(in);
  state.attitude = glm::normalize(Quat{w, get_vector<float>(in)});
  state.velocity_mps = get_vector<float>(in);
  state.body_rate_radps = get_vector<float>(in);
  const std::uint8_t flags = in.u8();
  sample.has_velocity = (flags & has_velocity) != 0;
  sample.has_body_rate = (flags & has_body_rate) != 0;
  if (const Vec3 acceleration = get_vector<float>(in); (flags & has_acceleration) != 0)
    sample.acceleration_mps2 = acceleration;
}

template <class Write>
Bytes written_by(std::size_t max_bytes, Write write) {
  Bytes bytes(max_bytes);
  ByteWriter out(bytes);
  write(out);
  bytes.resize(out.size());
  return bytes;
}

}  // namespace

void write_envelope(const Envelope& envelope, ByteSpan message) {
  ByteWriter out(message);
  out.le(envelope.server);
  out.le(envelope.sequence);
  out.le<std::int64_t>(envelope.sent_at.time_since_epoch().count());
  out.le(static_cast<std::uint32_t>(envelope.nats_delay / microseconds{1}));
}

std::optional<Envelope> take_envelope(ByteView& message) {
  ByteReader in(message);
  const Envelope envelope{in.le<ServerId>(), in.le<std::uint64_t>(), Time{get_reading(in)},
                          std::min<Duration>(microseconds{in.le<std::uint32_t>()}, longest_nats_delay)};
  message = in.rest();
  return in.ok() && envelope.sent_at >= Time{} ? std::optional(envelope) : std::nullopt;
}

void append_record(const Record& record, Bytes& message) {
  std::array<std::uint8_t, 3> heading{};
  ByteWriter out(heading);
  out.le(record.kind);
  out.le(static_cast<std::uint16_t>(record.bytes.size()));
  message.insert(message.end(), heading.begin(), heading.end());
  message.insert(message.end(), record.bytes.begin(), record.bytes.end());
}

std::optional<Record> take_record(ByteView& body) {
  ByteReader in(body);
  const Record record{in.le<RecordKind>(), in.bytes(in.le<std::uint16_t>())};
  body = in.rest();
  return in.ok() ? std::optional(record) : std::nullopt;
}

Bytes encode_entity(const world::Track& entity) {
  return written_by(max_entity_bytes, [&](ByteWriter& out) {
    const world::Update& update = entity.latest;
    out.le(entity.id);
    put_text(out, entity.owner.protocol);
    for (const auto text : identity_texts) put_text(out, entity.identity.*text);
    out.le(entity.traits.tracking.trust);
    out.le<std::int64_t>(update.sample.stamp.count());
    out.le<std::int64_t>(update.sampled_at.time_since_epoch().count());
    put_sample(out, update.sample);
    for (const auto ratio : control_ratios) out.le(update.controls.*ratio);
    unsigned switches = 0;
    for (std::size_t i = 0; i < control_switches.size(); ++i)
      switches |= update.controls.*control_switches[i] ? 1U << i : 0;
    out.u8(static_cast<std::uint8_t>(switches));
    out.le(static_cast<std::int32_t>(update.link.delay ? *update.link.delay / microseconds{1} : -1));
    out.le(static_cast<float>(update.link.loss));
  });
}

std::optional<EntityRecord> decode_entity(ByteView bytes) {
  ByteReader in(bytes);
  EntityRecord record{.id = in.le<world::EntityId>(), .protocol = get_text(in)};
  for (const auto text : identity_texts) record.identity.*text = get_text(in);
  record.trust = std::min(in.le<motion::Trust>(), motion::Trust::everything);
  world::Update& update = record.update;
  update.sample.stamp = get_reading(in);
  update.sampled_at = Time{get_reading(in)};
  get_sample(in, update.sample);
  for (const auto ratio : control_ratios) update.controls.*ratio = static_cast<float>(get_finite<float>(in));
  const unsigned switches = in.u8();
  for (std::size_t i = 0; i < control_switches.size(); ++i)
    update.controls.*control_switches[i] = (switches >> i & 1U) != 0;
  if (const auto delay_us = in.le<std::int32_t>(); delay_us >= 0) update.link.delay = microseconds{delay_us};
  update.link.loss = std::clamp(get_finite<float>(in), 0.0, 1.0);
  return in.ok() ? std::optional(std::move(record)) : std::nullopt;
}

Bytes encode_removal(world::EntityId id) {
  return written_by(sizeof id, [&](ByteWriter& out) { out.le(id); });
}

std::optional<world::EntityId> decode_removal(ByteView bytes) {
  ByteReader in(bytes);
  const auto id = in.le<world::EntityId>();
  return in.ok() ? std::optional(id) : std::nullopt;
}

Outline Outline::of(const world::Track& entity) {
  std::string_view model = entity.identity.model.empty() ? entity.identity.type : entity.identity.model;
  model.remove_prefix(model.rfind('/') + 1);
  return {.id = static_cast<std::uint16_t>(entity.id),
          .name = entity.identity.name.substr(0, max_name_bytes),
          .model = std::string(model.substr(0, max_model_bytes)),
          .state = entity.latest.sample.state};
}

Bytes encode_summary(const Summary& summary) {
  constexpr std::size_t max_heading_bytes = 1024;
  return written_by(max_heading_bytes + max_outline_bytes * summary.outlines.size(), [&](ByteWriter& out) {
    out.zeros(Envelope::size);
    put_text(out, summary.server_name);
    out.le(summary.round);
    out.u8(summary.is_last ? 1 : 0);
    put_text(out, summary.protocol);
    for (const Outline& outline : summary.outlines) {
      out.le(outline.id);
      put_text(out, outline.name);
      put_text(out, outline.model);
      put_vector<float>(out, outline.state.position_m);
      put_vector<std::int16_t>(out, outline.state.velocity_mps, outline_velocity_step_mps);
      put_vector<std::int8_t>(out, geo::to_rotation_vector(outline.state.attitude), outline_rotation_step_rad);
    }
  });
}

std::optional<Summary> decode_summary(ByteView body) {
  ByteReader in(body);
  Summary summary{get_text(in), in.le<std::uint32_t>(), in.u8() != 0, get_text(in)};
  while (in.remaining() > 0 && summary.outlines.size() < Summary::max_outlines) {
    Outline& outline = summary.outlines.emplace_back(
        Outline{in.le<std::uint16_t>(), get_text(in, Outline::max_name_bytes), get_text(in, Outline::max_model_bytes)});
    outline.state.position_m = get_vector<float>(in);
    outline.state.velocity_mps = get_vector<std::int16_t>(in, outline_velocity_step_mps);
    outline.state.attitude = geo::from_rotation_vector(get_vector<std::int8_t>(in, outline_rotation_step_rad));
  }
  return in.ok() && in.remaining() == 0 ? std::optional(std::move(summary)) : std::nullopt;
}

}  // namespace flockwire::server::cluster
