#include "protocols/flightgear/gateway/source_limits.hpp"

namespace flockwire::server::fg {

void SourceLimits::configure(const Settings& settings) {
  fresh_bucket_ = TokenBucket(settings.max_address_rate_hz, 2 * settings.max_address_rate_hz);
  for (auto& entry : sources_) entry.second.messages = fresh_bucket_;
}

std::size_t SourceLimits::pilots_at(const Address& address) const {
  const auto found = sources_.find(subscriber_of(address));
  return found == sources_.end() ? 0 : found->second.pilots;
}

TokenBucket& SourceLimits::add_pilot(const Address& address) {
  Source& source = sources_.try_emplace(subscriber_of(address), Source{0, fresh_bucket_}).first->second;
  ++source.pilots;
  return source.messages;
}

void SourceLimits::remove_pilot(const Address& address) {
  const auto found = sources_.find(subscriber_of(address));
  if (--found->second.pilots == 0) sources_.erase(found);
}

}  // namespace flockwire::server::fg
