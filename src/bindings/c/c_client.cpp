#include <flockwire/session/c_client.h>

#include <flockwire/session/session.hpp>

#include <exception>

namespace native = flockwire::native;
using flockwire::Error;
using flockwire::Result;

struct flockwire_client {  // NOLINT(readability-identifier-naming)
  std::unique_ptr<flockwire::session::Guest> guest;
  flockwire::schema::Template messages;
  /// The template's names, by index, terminated as C needs.
  std::vector<std::string> type_names;
  native::Payload outgoing;
};

static_assert(FLOCKWIRE_MESSAGE == static_cast<int>(native::Event::Kind::message));

namespace {

thread_local std::string last_error;

/// Runs `call`, which returns a Result, so that neither its error nor an exception crosses into C.
template <class Call>
bool succeeds(const Call& call) noexcept {
  try {
    const Result<> result = call();
    if (!result) last_error = result.error().message;
    return result.ok();
  } catch (const std::exception& exception) {
    last_error = exception.what();
    return false;
  }
}

const char* or_empty(const char* text) {
  return text != nullptr ? text : "";
}

flockwire::Time to_time(std::int64_t nanoseconds) {
  return flockwire::Time{flockwire::Duration{nanoseconds}};
}

flockwire::Vec3 to_vec3(const double* parts) {
  return {parts[0], parts[1], parts[2]};
}

flockwire::Kinematics from_c(const flockwire_pose& pose) {
  return {to_vec3(pose.position_m),
          {pose.attitude[0], pose.attitude[1], pose.attitude[2], pose.attitude[3]},
          to_vec3(pose.velocity_mps),
          to_vec3(pose.body_rate_radps)};
}

flockwire_pose to_c(const flockwire::Kinematics& state) {
  const auto& [p, q, v, r] = state;
  return {{p.x, p.y, p.z}, {q.w, q.x, q.y, q.z}, {v.x, v.y, v.z}, {r.x, r.y, r.z}};
}

flockwire_payload to_c(const flockwire_client& client, const native::Payload& payload) {
  return {payload.type != nullptr ? client.type_names[payload.type->index].c_str() : nullptr, payload.bytes.data(),
          payload.bytes.size()};
}

Result<> load_outgoing(flockwire_client& client, const flockwire_payload& payload) {
  client.outgoing.type = payload.type != nullptr ? client.messages.find(payload.type) : nullptr;
  if (payload.type != nullptr && client.outgoing.type == nullptr) {
    return Error{std::string(payload.type) + " is not in the template"};
  }
  client.outgoing.bytes.assign(payload.bytes, payload.bytes + payload.size);
  return {};
}

Error unknown_entity(std::uint64_t entity) {
  return {"there is no entity " + std::to_string(entity)};
}

Result<> give_pose(const std::optional<flockwire::Kinematics>& state, std::uint64_t entity, flockwire_pose& pose) {
  if (!state) return Error{unknown_entity(entity).message + ", or that moment is no longer kept"};
  pose = to_c(*state);
  return {};
}

Result<native::ClientOptions> from_c(const flockwire_options& given) {
  native::ClientOptions options{.name = or_empty(given.name), .secret = or_empty(given.secret)};
  options.report_updates = given.report_updates;
  options.any_template = given.template_text == nullptr;
  if (given.connect_timeout_s > 0) options.connect_timeout = flockwire::from_seconds(given.connect_timeout_s);
  if (given.server_key != nullptr) {
    const auto key = native::parse_key(given.server_key);
    if (!key) return Error{"server_key: " + key.error().message};
    options.server_key = *key;
  }
  if (given.key_file != nullptr) {
    const auto key = flockwire::session::load_or_make_key(given.key_file);
    if (!key) return key.error();
    options.key = *key;
  }
  if (given.template_text != nullptr) {
    const auto messages = flockwire::schema::Template::parse(given.template_text);
    if (!messages) return messages.error();
    options.messages = *messages;
  }
  return options;
}

}  // namespace

const char* flockwire_error(void) {
  return last_error.c_str();
}

int64_t flockwire_now(void) {
  return flockwire::io::now().time_since_epoch().count();
}

flockwire_client* flockwire_join(const char* server, const flockwire_options* options) {
  std::unique_ptr<flockwire_client> client;
  const bool joined = succeeds([&]() -> Result<> {
    const auto converted = from_c(options != nullptr ? *options : flockwire_options{});
    if (!converted) return converted.error();
    auto guest = flockwire::session::Guest::join(or_empty(server), *converted);
    if (!guest) return guest.error();
    client = std::make_unique<flockwire_client>(flockwire_client{std::move(*guest), converted->messages});
    for (const auto& message : client->messages.messages()) client->type_names.emplace_back(message.name);
    return {};
  });
  return joined ? client.release() : nullptr;
}

void flockwire_leave(flockwire_client* client) {
  delete client;
}

bool flockwire_run_for(flockwire_client* client, double seconds) {
  return succeeds([&]() -> Result<> {
    if (client->guest->run_for(flockwire::from_seconds(seconds))) return {};
    return Error{client->guest->reason()};
  });
}

bool flockwire_poll(flockwire_client* client, flockwire_event* event) {
  const native::Event* next = client->guest->poll();
  if (next == nullptr) return false;
  *event = {static_cast<flockwire_event_kind>(next->kind),
            static_cast<uint32_t>(next->client),
            static_cast<uint64_t>(next->entity),
            next->name.c_str(),
            next->reason.c_str(),
            next->channel,
            to_c(*client, next->payload)};
  return true;
}

uint32_t flockwire_client_id(const flockwire_client* client) {
  return static_cast<uint32_t>(client->guest->id());
}

int64_t flockwire_clock_offset_ns(const flockwire_client* client) {
  return client->guest->clock_offset().count();
}

uint64_t flockwire_spawn(flockwire_client* client, const char* name, const char* model, const flockwire_pose* pose,
                         int64_t sampled_at_ns) {
  native::EntityId id{};
  succeeds([&]() -> Result<> {
    const auto spawned = client->guest->spawn({or_empty(name), or_empty(model)}, from_c(*pose), to_time(sampled_at_ns));
    if (!spawned) return spawned.error();
    id = *spawned;
    return {};
  });
  return static_cast<uint64_t>(id);
}

bool flockwire_update(flockwire_client* client, uint64_t entity, const flockwire_pose* pose, int64_t sampled_at_ns) {
  return succeeds(
      [&] { return client->guest->update(native::EntityId{entity}, from_c(*pose), to_time(sampled_at_ns)); });
}

bool flockwire_set_custom(flockwire_client* client, uint64_t entity, const flockwire_payload* custom) {
  return succeeds([&] {
    const Result<> loaded = load_outgoing(*client, *custom);
    return loaded ? client->guest->set_custom(native::EntityId{entity}, client->outgoing) : loaded;
  });
}

bool flockwire_remove(flockwire_client* client, uint64_t entity) {
  return succeeds([&] { return client->guest->remove(native::EntityId{entity}); });
}

size_t flockwire_entities(const flockwire_client* client, uint64_t* ids, size_t capacity) {
  const auto all = client->guest->entities();
  for (std::size_t i = 0; i < std::min(all.size(), capacity); ++i) ids[i] = static_cast<uint64_t>(all[i]->id);
  return all.size();
}

bool flockwire_find(const flockwire_client* client, uint64_t entity, flockwire_entity* found) {
  return succeeds([&]() -> Result<> {
    const native::Entity* known = client->guest->find(native::EntityId{entity});
    if (known == nullptr) return unknown_entity(entity);
    *found = {entity,
              static_cast<uint32_t>(known->owner),
              known->identity.name.c_str(),
              known->identity.model.c_str(),
              to_c(known->state),
              known->sampled_at.time_since_epoch().count(),
              to_c(*client, known->custom)};
    return {};
  });
}

bool flockwire_pose_now(flockwire_client* client, uint64_t entity, int64_t now_ns, flockwire_pose* pose) {
  return succeeds(
      [&] { return give_pose(client->guest->pose(native::EntityId{entity}, to_time(now_ns)), entity, *pose); });
}

bool flockwire_pose_at(const flockwire_client* client, uint64_t entity, int64_t when_ns, flockwire_pose* pose) {
  return succeeds(
      [&] { return give_pose(client->guest->pose_at(native::EntityId{entity}, to_time(when_ns)), entity, *pose); });
}

bool flockwire_set_interest(flockwire_client* client, double range_m, const double* centre_m, uint64_t around) {
  native::Interest interest{range_m, centre_m != nullptr ? to_vec3(centre_m) : flockwire::Vec3{0},
                            native::EntityId{around}};
  if (range_m < 0) interest.range_m.reset();
  return succeeds([&] { return client->guest->set_interest(interest); });
}

bool flockwire_send(flockwire_client* client, const flockwire_payload* message, uint8_t channel, bool reliable) {
  return succeeds([&] {
    const Result<> loaded = load_outgoing(*client, *message);
    return loaded ? client->guest->send(client->outgoing, {channel, reliable}) : loaded;
  });
}
