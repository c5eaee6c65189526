// Counts a side's traffic by type, and records it in the clear.

#include "protocols/native/entity_record.hpp"
#include "protocols/native/peer_state.hpp"

namespace flockwire::native {

void Peer::State::count_update(const Replica& replica, ReplicaChange change) {
  ++counters.updates_received;
  const Entry* entry = meter ? table.find(replica.id) : nullptr;
  if (entry != nullptr) count_received(meter->row(Usage::Kind::entity, entry->entity.identity.model), change.bits);
}

void Peer::State::observe(const MessageRoute& route, ByteView payload) {
  if (!meter && !recorder) return;
  Payload decoded;
  decode_payload(payload, messages, clock_offset, decoded);
  if (meter) (route.from == self ? count_sent : count_received)(meter->row(decoded.type), 8 * payload.size());
  if (recorder) recorder(now, encode_message_record({route, to_stamp(now), RecordedPayload::of(decoded)}));
}

void Peer::State::write_record(const Entry& entry, bool removed) const {
  const Entity& entity = entry.entity;
  recorder(now, encode_record({entity.id, entity.owner, on_globe, removed, entity.identity, to_stamp(entity.sampled_at),
                               entity.state, entity.controls, RecordedPayload::of(entity.custom)}));
}

void Peer::measure_usage() {
  State& s = *state_;
  if (s.meter) return s.meter->restart();
  s.meter = std::make_unique<UsageMeter>();
  for (const Entity* entity : s.table.list()) {
    if (const auto& source = s.table.find(entity->id)->source)
      source->usage = &s.meter->row(Usage::Kind::entity, entity->identity.model);
  }
}

std::vector<Usage> Peer::usage() const {
  return state_->meter ? state_->meter->heaviest_first() : std::vector<Usage>();
}

void Peer::set_recorder(std::function<void(Time, ByteView)> write) {
  state_->recorder = std::move(write);
  // What is at rest would otherwise never be in the recording.
  for (const Entity* entity : state_->table.list()) state_->record(*state_->table.find(entity->id));
}

}  // namespace flockwire::native
